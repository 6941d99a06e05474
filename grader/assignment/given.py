"""The `files` setting: what students get beside the master, and what they must not get."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.assignment.author_files import closest
from grader.assignment.course import (
    ALTERNATIVES,
    EQUIVALENTS,
    HINTS,
    MISTAKES,
    SAMPLES,
    SETTINGS,
    SOLUTIONS,
    absolute,
    files_under,
)
from grader.assignment.settings import TomlFile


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


def refuse_outside_files(file: TomlFile, given: Mapping[str, Path]) -> None:
    """A handout may come back from a student, with any settings."""
    for path in given.values():
        if not path.resolve().is_relative_to(file.path.parent.resolve()):
            raise file.error("files", problem=f"{path} leads out of the handout's folder.")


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
    private = (SETTINGS, HINTS, MISTAKES, ALTERNATIVES, EQUIVALENTS, SAMPLES, f"{folder}.ipynb")
    return inner[0] in private or Path(inner[0]).match("test_*.py")
