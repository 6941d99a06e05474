"""The versions of Python and of the libraries that an assignment allows."""

import platform
import re
import shlex

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from grader.assignment.course import SETTINGS
from grader.assignment.model import Assignment
from grader.assignment.notebooks import tests_of
from grader.errors import GraderError
from grader.libraries import pip_name

PYTHON = "python"
# A handout that we generate needs the checker, and the checker needs these.
_CHECKER_NEEDS = {PYTHON: ">=3.11", "numpy": ">=1.26"}
_OLD_ALIAS = re.compile(rb"\b(?:np|numpy)\.(?:int|float|complex|object|str|asscalar)\b")
_RELEASES = [Version(f"{major}.{minor}") for major in range(5) for minor in range(40)]


def as_specifier(stated: str) -> str:
    """A bare number stands for all versions that start with it. Raises ValueError."""
    return str(SpecifierSet(f"=={stated}.*" if stated[:1].isdigit() else stated))


def installed(package: str) -> str | None:
    # Slow to load, and few assignments state versions.
    from importlib import metadata

    try:
        return platform.python_version() if package == PYTHON else metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def allows_any(assignment: Assignment, package: str, specifier: str) -> bool:
    """Whether the handout lets students use some version that meets `specifier`."""
    implied = "" if assignment.template else _CHECKER_NEEDS.get(package, "")
    both = SpecifierSet(assignment.versions.get(package, implied)) & specifier
    named = (Version(one.version.removesuffix(".*")) for one in both)
    return any(both.filter([*_RELEASES, *named]))


def needs_old_aliases(assignment: Assignment) -> bool:
    """Whether students may write `np.int`. The grader runs on no numpy that still has it."""
    tests = (test.source.encode() for test in tests_of(assignment.notebooks))
    is_used = any(map(_OLD_ALIAS.search, (*assignment.stub.values(), *tests)))
    return is_used or allows_any(assignment, "numpy", "<1.24")


def how_to_get(package: str, specifier: str) -> str:
    """The start of a sentence."""
    if package != PYTHON:
        return f"Run `python -m pip install {shlex.quote(package + specifier)}`"
    return (
        f"Make an environment with `uv venv --seed --python {shlex.quote(specifier)}`, "
        "install the grader there"
    )


def hold_to_versions(assignment: Assignment) -> None:
    for package, specifier in assignment.versions.items():
        found = installed(package)
        if found is None or not SpecifierSet(specifier).contains(found, prereleases=True):
            raise GraderError(
                f"{assignment.folder / SETTINGS} asks for {package}{specifier}, and this machine "
                f"has {found or 'none'}. {how_to_get(package, specifier)}, and try again."
            )


def by_package(stated: dict[str, str]) -> dict[str, str]:
    """An author may write `sklearn` for scikit-learn, and `Python`."""
    return {pip_name(name).lower(): as_specifier(version) for name, version in stated.items()}
