"""The files that an assignment hands out, and all those that its grades depend on."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from grader.assignment.course import (
    ALTERNATIVES,
    EQUIVALENTS,
    MISTAKES,
    SAMPLES,
    SETTINGS,
    SOLUTIONS,
    absolute,
    files_under,
    is_litter,
)
from grader.assignment.model import Assignment
from grader.assignment.reading import closest, read_bytes
from grader.assignment.settings import TomlFile, read_settings

# `results` is where `grade run` writes by default, whichever folder it is called in.
_NEVER_GRADED_WITH = (SAMPLES, EQUIVALENTS, "results")


def given_paths(file: TomlFile, entries: Sequence[str]) -> dict[str, Path]:
    """Each file behind the `files` setting, by its path in the handout."""
    folder = file.path.parent
    paths: dict[str, Path] = {}
    for entry in entries:
        source = absolute(folder / entry)
        if not source.exists():
            neighbours = (path.name for path in source.parent.glob("*"))
            match = closest(source.name, neighbours)
            fix = f" Did you mean {match!r}?" if match else ""
            raise file.error("files", entry, problem=f"there is no file {source}.{fix}")
        base = folder if source.is_relative_to(folder) else source.parent
        for path in files_under(source):
            name = path.relative_to(base).as_posix()
            if paths.setdefault(name, path) != path:
                problem = f"{paths[name]} and {path} would both be handed out as {name}."
                raise file.error("files", entry, problem=problem)
    return paths


def refuse_private_files(file: TomlFile, paths: dict[str, Path], course: Path) -> None:
    own = file.path.parent.name
    for name, path in paths.items():
        if not path.is_relative_to(course):
            raise file.error("files", problem=f"{path} is outside the course. Copy it in.")
        if name in (SETTINGS, f"{own}.py", f"{own}.ipynb") or name.startswith("test_public"):
            problem = f"leave out {name}: `grade build` writes the handout's own."
            raise file.error("files", name, problem=problem)
        if _is_private(path, course / SOLUTIONS):
            raise file.error("files", name, problem=f"{path} must stay private. Leave it out.")


def _is_private(path: Path, solutions: Path) -> bool:
    if not path.is_relative_to(solutions):
        return False
    folder, *inner = path.relative_to(solutions).parts
    if not (solutions / folder / SETTINGS).exists():
        return False
    private = (SETTINGS, MISTAKES, ALTERNATIVES, EQUIVALENTS, SAMPLES, f"{folder}.ipynb")
    return inner[0] in private or Path(inner[0]).match("test_*.py")


def bundle(assignment: Assignment) -> dict[str, bytes]:
    """Every file needed to load the assignment elsewhere, by its path in the course."""
    root = assignment.course or assignment.folder
    paths = sorted(set(_needed(assignment)))
    return {path.relative_to(root).as_posix(): read_bytes(path) for path in paths}


def _needed(assignment: Assignment) -> Iterator[Path]:
    file = TomlFile(assignment.folder / SETTINGS)
    yield from given_paths(file, read_settings(file).files).values()
    if assignment.course is None:
        yield from (file.path, *assignment.public_tests)
        return
    shared = (path for path in assignment.folder.parent.iterdir() if not (path / SETTINGS).exists())
    for path in (*assignment.folder.iterdir(), *shared):
        if path.name not in _NEVER_GRADED_WITH and not is_litter(path.name):
            yield from files_under(path)


def fingerprint(assignment: Assignment) -> str:
    """Changes whenever something changes that grades depend on, but not when the course moves."""
    # A caller may have replaced these since the files were read.
    settings = (
        assignment.seed,
        assignment.cpu_seconds,
        assignment.memory_megabytes,
        assignment.reveal,
    )
    return hashlib.sha256(msgspec.msgpack.encode((settings, bundle(assignment)))).hexdigest()
