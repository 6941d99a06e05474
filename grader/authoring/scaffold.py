"""Starts an assignment that already verifies, and a course around it if there is none."""

import importlib.util
import keyword
import os
import re
import secrets
import sys
from pathlib import Path

from grader.assignment import load_folder
from grader.assignment.author_files import read_bytes
from grader.assignment.course import ALTERNATIVES, HANDOUTS, MISTAKES, SAMPLES, SETTINGS, SOLUTIONS
from grader.authoring.build import build
from grader.authoring.templating import render
from grader.authoring.wheel import build_wheel
from grader.errors import GraderError
from grader.files import write_whole

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_RESERVED = ("alternatives", "common", "conftest", "grader", "mistakes", "results", "samples")
_PYTEST_SETTINGS = ("pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
_WORKFLOWS = ".github/workflows"


def scaffold(name: str, course: Path) -> list[Path]:
    """Returns the files that it wrote, none of which was there before."""
    _refuse_bad_name(name)
    refuse_taken(name, course)
    folder = course / SOLUTIONS / name
    files = _assignment_files(name)
    new = [*_write_new(folder, files), *write_course_files(course)]
    built = build(load_folder(folder))
    return [*new, *(built.folder / path for path in built.written)]


def refuse_taken(name: str, course: Path) -> None:
    for parent in (course / SOLUTIONS, course / HANDOUTS):
        # Whatever the case, since the course may be copied to Windows or macOS.
        for taken in (path for path in parent.glob("*") if path.name.lower() == name.lower()):
            raise GraderError(f"{taken} is already there. Choose another name.")


def write_course_files(course: Path) -> list[Path]:
    return _write_new(course, _course_files(course))


def new_seed() -> int:
    # Sixteen digits or fewer: JSON readers that use floats still hold it exactly.
    return 2**52 + secrets.randbits(52)


def _write_new(folder: Path, files: dict[str, bytes]) -> list[Path]:
    new = [name for name in files if not os.path.lexists(folder / name)]
    for name in new:
        write_whole(folder / name, files[name])
    return [folder / name for name in new]


def _refuse_bad_name(name: str) -> None:
    if not _NAME.fullmatch(name) or keyword.iskeyword(name):
        raise GraderError(
            f"{name!r} cannot name an assignment, which is also a Python module. "
            "Use up to 64 letters, digits and underscores, and start with a letter: homework_1."
        )
    if name.lower() in _RESERVED or name.lower().startswith("test_") or name.endswith("_test"):
        raise GraderError(f"{name!r} has a meaning of its own in a course. Choose another name.")
    if name in sys.stdlib_module_names or _is_installed(name):
        raise GraderError(
            f"Python already has a module {name!r}, which {name}.py would hide. "
            f"Choose another name, such as {name}_homework."
        )


def _is_installed(module: str) -> bool:
    spec = importlib.util.find_spec(module)
    return spec is not None and spec.origin is not None


def _assignment_files(name: str) -> dict[str, bytes]:
    same = (SETTINGS, "test_public.py", "test_hidden.py", MISTAKES, ALTERNATIVES)
    templates = {
        f"{name}.py": "master.py",
        **{path: path for path in same},
        f"{SAMPLES}/sample_right/{name}.py": "sample_right.py",
        f"{SAMPLES}/sample_mistaken/{name}.py": "sample_mistaken.py",
    }
    values = {"title": name.replace("_", " ").capitalize(), "seed": new_seed()}
    return {path: render(f"scaffold/assignment/{t}", **values) for path, t in templates.items()}


def _course_files(course: Path) -> dict[str, bytes]:
    files = {".gitignore": render("scaffold/course/gitignore")}
    # A new pytest.ini would silently overrule settings in any of the others.
    if not _mentioned(b"pytest", [course / name for name in _PYTEST_SETTINGS]):
        files["pytest.ini"] = render("scaffold/course/pytest.ini")
    workflow = f"{_WORKFLOWS}/grade-verify.yml"
    if not _mentioned(b"grade verify", list((course / _WORKFLOWS).glob("*"))):
        wheel_name, wheel = build_wheel()
        files[f"vendor/{wheel_name}"] = wheel
        files[workflow] = render("scaffold/course/verify.yml", wheel=f"vendor/{wheel_name}")
    return files


def _mentioned(words: bytes, paths: list[Path]) -> bool:
    return any(path.is_file() and words in read_bytes(path) for path in paths)
