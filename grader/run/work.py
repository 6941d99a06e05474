"""The unit of work: all that a worker needs to grade one submission."""

from dataclasses import dataclass
from typing import NamedTuple

from grader.result import Flag, FlagKind, Outline, Status, SubmissionResult


@dataclass(frozen=True, kw_only=True)
class Work:
    student: str
    files: dict[str, bytes]
    # The file to grade. None leaves it to be found by what it defines.
    path: str | None = None
    # None stands for the assignment's own.
    seed: int | None = None
    feedback: bool = True
    # End at the first check that loses points.
    stop_early: bool = False
    # Grade only what `<name>.py` ends with, and look for no better answer.
    only_last: bool = False
    # Grade only these exercises, and with no stand-ins. None stands for all, as usual.
    alone: tuple[str, ...] | None = None


class Survey(NamedTuple):
    """How the reference of an imported assignment fares. The seconds are CPU time."""

    # Why each test that it fails does, and what each of its own cells that fails raised.
    failures: dict[str, str]
    errors: dict[str, str]
    # The longest stretch from the end of one test to the end of the next.
    slowest_seconds: float
    total_seconds: float


def withheld(work: Work, outline: Outline, status: Status, reason: str) -> SubmissionResult:
    """No grade, and why. A fault's details may quote a test, so they are for the instructor."""
    is_ours = status is Status.GRADER_ERROR
    return SubmissionResult(
        student=work.student,
        status=status,
        score=None,
        max_score=outline.max_score,
        problem="Grading failed, through no fault of this submission." if is_ours else reason,
        flags=(Flag(FlagKind.GRADER_FAULT, reason),) if is_ours else (),
    )
