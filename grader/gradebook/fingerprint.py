"""What a grade depends on besides the work, and how to tell that it has changed."""

import hashlib
import platform
import sys
from functools import cache
from pathlib import Path

from msgspec.structs import replace

import grader
from grader.assignment import Assignment, fingerprint
from grader.files import TEMPLATES
from grader.gradebook.model import Fingerprint


def take_fingerprint(assignment: Assignment, confinement: str) -> Fingerprint:
    return Fingerprint(
        # Without the seed, so that a new seed is not taken for new tests.
        assignment=fingerprint(replace(assignment, seed=0)),
        seed=assignment.seed,
        confinement=confinement,
        grader=grader_fingerprint(),
        libraries=_installed_libraries(),
    )


@cache
def grader_fingerprint() -> str:
    """Of the source and the templates, since a checkout changes without a new version number."""
    files = [*Path(grader.__file__).parent.rglob("*.py"), *TEMPLATES.rglob("*")]
    digests = {hashlib.sha256(path.read_bytes()).digest() for path in files if _is_source(path)}
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()


def _installed_libraries() -> dict[str, str]:
    """All of them: a student may import any, and one that was missing may have been installed."""
    # The folders' names hold the versions. importlib.metadata would parse a file for each.
    folders = (path for entry in reversed(sys.path) for path in Path(entry).glob("*.dist-info"))
    versions = dict(folder.stem.partition("-")[::2] for folder in folders)
    return {"python": platform.python_version(), **versions}


def differences(old: Fingerprint, new: Fingerprint) -> list[str]:
    causes = []
    if old.assignment != new.assignment:
        causes.append("the tests, the reference or the settings changed")
    if old.seed != new.seed:
        causes.append("the seed changed")
    if old.confinement != new.confinement:
        causes.append("the sandbox setting changed")
    if old.grader != new.grader:
        causes.append("the grader changed")
    if names := sorted({name for name, _ in old.libraries.items() ^ new.libraries.items()}):
        causes.append(f"libraries changed ({', '.join(names[:3])}{', ...' * (len(names) > 3)})")
    return causes


def _is_source(path: Path) -> bool:
    return path.is_file() and "__pycache__" not in path.parts
