"""Loads an assignment's reference and tests, for as long as a worker grades."""

import contextlib
from collections.abc import Callable
from typing import TypeVar

from grader.assignment import Assignment
from grader.assignment.versions import hold_to_versions
from grader.judge.check_runner import CheckRunner, quietly
from grader.judge.reference import Reference, importable
from grader.judge.suite import Check, with_checks
from grader.run.submission import SubmissionGrader
from grader.sandbox import GuestLauncher

Result = TypeVar("Result")


def with_grader(
    assignment: Assignment, launcher: GuestLauncher, action: Callable[[SubmissionGrader], Result]
) -> Result:
    if assignment.solution:
        hold_to_versions(assignment)
    with importable(assignment) as folder, contextlib.chdir(folder), quietly():
        if assignment.notebooks:
            from grader.run.imported import ImportedGrader

            return action(ImportedGrader(CheckRunner(assignment, launcher, None, [])))
        reference = Reference(assignment, folder) if assignment.solution else None

        def with_runner(checks: list[Check]) -> Result:
            return action(SubmissionGrader(CheckRunner(assignment, launcher, reference, checks)))

        return with_checks(assignment, with_runner)
