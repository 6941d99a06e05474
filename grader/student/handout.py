"""Finds the handout, and the student's work in it."""

from pathlib import Path

from grader.assignment import Assignment, load_folder
from grader.assignment.author_files import read_bytes
from grader.assignment.course import SETTINGS, SOLUTIONS
from grader.errors import GraderError
from grader.intake.files.contents import read_files
from grader.intake.files.tree import open_path
from grader.run import Work


def find_handout(*starts: Path) -> Assignment:
    """The nearest handout at or above one of `starts`, or else the only one just below the last."""
    above = [folder for start in starts for folder in (start, *start.parents)]
    found = [
        folder
        for folder in above
        # An author's folder has such settings too.
        if (folder / SETTINGS).is_file() and folder.parent.name != SOLUTIONS
    ][:1]
    found = found or [path.parent for path in starts[-1].glob(f"*/{SETTINGS}")]
    if len(found) != 1:
        raise GraderError(
            f"{starts[-1]} is not a handout's folder. Go to the one that has {SETTINGS}."
        )
    return load_folder(found[0])


def own_work(assignment: Assignment, file: Path | None = None) -> Work:
    """The handout's folder as if it were handed in, with `file` as the one to grade."""
    files = read_files({"": open_path(assignment.folder)})
    if file is None:
        return Work(student="", files=files)
    files |= {file.name: read_bytes(file)} | modules_in(file.parent)
    return Work(student="", files=files, path=file.name)


def modules_in(folder: Path) -> dict[str, bytes]:
    """Only these are taken along: a notebook's folder may hold anything, such as a whole drive."""
    return {path.name: read_bytes(path) for path in folder.glob("*.py") if path.is_file()}
