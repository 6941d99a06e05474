"""A library that this machine lacks is no fault of the student's, if they could count on it."""

import importlib.util

from grader.assignment import Assignment
from grader.errors import GraderError
from grader.judge.failures import NO_MODULE
from grader.judge.search import Found
from grader.libraries import EXPECTED_LIBRARIES, how_to_install


def require_libraries(assignment: Assignment, graded: list[Found]) -> None:
    """Withhold the grade if points were lost for want of a well-known or a handout's library."""
    missing = {
        name: found.candidate.path
        for found in graded
        for raised in found.exceptions()
        for name in NO_MODULE.findall(raised.text)
    }
    for name, path in sorted(missing.items()):
        is_expected = name in EXPECTED_LIBRARIES or name in _imported_by_stub(assignment)
        if is_expected and importlib.util.find_spec(name) is None:
            raise GraderError(
                f"{path} imports {name}, which is not installed. {how_to_install(name)} "
                "Then repeat `grade run`."
            )


def _imported_by_stub(assignment: Assignment) -> set[str]:
    imports = (
        one for statement in assignment.task.stub_statements for one in statement.facts.imports
    )
    own = {part.removesuffix(".py") for path in assignment.given for part in path.split("/")}
    return {one.module.partition(".")[0] for one in imports} - own
