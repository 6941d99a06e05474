"""The files that an assignment hands out, and all those that its grades depend on."""

import ast
import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from grader.assignment.author_files import closest, imported_packages, nodes_of, read_bytes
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
    shared = (path for path in _entries(assignment.folder.parent) if not (path / SETTINGS).exists())
    waiting = [assignment.folder, *shared]
    # All else on the import path, such as other assignments, counts only once it is used.
    roots = (root for root in assignment.import_paths if root != assignment.folder)
    others = {path for root in roots for path in _entries(root)}.difference(waiting)
    while waiting:
        path = waiting.pop()
        if path.is_dir():
            waiting += _entries(path)
        elif path.is_file():
            yield path
            used = _used_by(path, others)
            others.difference_update(used)
            waiting += used


def _entries(folder: Path) -> list[Path]:
    is_ours = folder.name == SOLUTIONS or (folder / SETTINGS).exists()
    left_out = _NEVER_GRADED_WITH if is_ours else ()
    return [
        path for path in folder.iterdir() if not (path.name in left_out or is_litter(path.name))
    ]


def _used_by(path: Path, others: Iterable[Path]) -> list[Path]:
    """What a module imports, and the assignments that its strings name, as a path to data does."""
    code = read_bytes(path) if path.suffix == ".py" else b""
    # Parsing every file would add to the start of each run.
    mentioned = [other for other in others if os.fsencode(other.stem) in code]
    nodes = nodes_of(code) if mentioned else []
    imported = imported_packages(nodes)
    strings = (node.value for node in nodes if isinstance(node, ast.Constant))
    named = {part for text in strings if isinstance(text, str) for part in re.split(r"[/.]", text)}
    return [
        other
        for other in mentioned
        if other.name.removesuffix(".py") in imported
        or (other.name in named and (other / SETTINGS).exists())
    ]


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
