"""A student's report."""

from typing import Literal, NamedTuple

from grader.reports.pages import render
from grader.reports.plots import Figure, lay_out
from grader.result import ExerciseResult, Outcome, Outline, Status, SubmissionResult

Standing = Literal["full", "partial", "zero", "blank"]


class Section(NamedTuple):
    anchor: str
    exercise: ExerciseResult
    standing: Standing
    figures: list[Figure]


class FirstFix(NamedTuple):
    section: Section
    # The best that is known about the cause. Empty when the assignment reveals only scores.
    cause: str
    # Later exercises that earned all or some of their points with the reference standing in.
    kept_all: list[str]
    kept_some: list[str]


def render_report(outline: Outline, result: SubmissionResult) -> str:
    # After a grader error the exercises are incomplete, and their points would read like a grade.
    exercises = () if result.status is Status.GRADER_ERROR else result.exercises
    sections = [_section(number, exercise) for number, exercise in enumerate(exercises, 1)]
    return render(
        "report.html",
        outline=outline,
        result=result,
        sections=sections,
        first=_first_fix(sections),
        exercises_total=result.points_so_far,
    )


def standing(exercise: ExerciseResult) -> Standing:
    outcomes = {check.outcome for check in exercise.checks}
    score = exercise.score or 0
    # An exercise that is worth nothing is still right or wrong.
    if score >= exercise.max_score and (score or outcomes <= {Outcome.PASSED}):
        return "full"
    if score > 0:
        return "partial"
    return "blank" if outcomes == {Outcome.NOT_ATTEMPTED} else "zero"


def _section(number: int, exercise: ExerciseResult) -> Section:
    return Section(
        anchor=f"exercise-{number}",
        exercise=exercise,
        standing=standing(exercise),
        figures=[figure for plot in exercise.plots if (figure := lay_out(plot))],
    )


def _first_fix(sections: list[Section]) -> FirstFix | None:
    """The earliest exercise that lost points, since later ones build on it."""
    first = next((s for s in sections if s.exercise.points_lost), None)
    if first is None:
        return None
    exercise = first.exercise
    causes = [
        exercise.diagnosis,
        exercise.example.problem if exercise.example else "",
        *(check.message for check in exercise.checks if check.outcome is not Outcome.PASSED),
    ]
    helped = [s for s in sections if exercise.name in s.exercise.stand_ins]
    return FirstFix(
        section=first,
        cause=next(filter(None, causes), ""),
        kept_all=[s.exercise.name for s in helped if s.standing == "full"],
        kept_some=[s.exercise.name for s in helped if s.standing == "partial"],
    )
