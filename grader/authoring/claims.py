"""What `grade verify` claims of an assignment, and its words for a graded submission."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from grader.result import ExerciseResult, Outcome, SubmissionResult

# Told how many submissions have been graded, and out of how many.
Progress = Callable[[int, int], None]


class Claim(Struct, frozen=True):
    """Something that should be true of an assignment, and all that speaks against it."""

    text: str
    problems: tuple[str, ...] = ()


def losses(result: SubmissionResult) -> Iterator[ExerciseResult]:
    return (exercise for exercise in result.exercises if exercise.points_lost)


def first_failure(exercise: ExerciseResult) -> str:
    for check in exercise.checks:
        if check.outcome is not Outcome.PASSED:
            return f'"{check.name}" ({check.message or check.outcome})'
    return ""


def why_withheld(result: SubmissionResult) -> str:
    return " ".join(flag.text for flag in result.flags) or result.problem


def points(exercise: ExerciseResult) -> str:
    return f"{exercise.score:.3g} of {exercise.max_score:g} points on {exercise.name}"
