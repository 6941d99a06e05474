"""Finds a student's work on their own machine, as a class run would find it in a hand-in."""

from pathlib import Path

from grader.assignment import Assignment
from grader.errors import GraderError
from grader.intake.contents import read_files
from grader.intake.tree import open_path
from grader.source import Program, find_programs, read_program


def find_own_work(assignment: Assignment, file: Path | None = None) -> list[Program]:
    """The code in `file`, or else the script or notebook of the handout that holds work."""
    home = file.parent if file else assignment.folder
    files = read_files({"": open_path(home.resolve())})
    names, given = assignment.names, assignment.given
    if file is None:
        return find_programs(
            files, name=assignment.name, names=names, stub=assignment.stub, given=given
        )
    try:
        files[file.name] = file.read_bytes()
    except OSError as error:
        raise GraderError(f"Cannot read {file}: {error.strerror}.") from error
    return [read_program(file.name, files, names=names, given=given)]
