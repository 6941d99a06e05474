"""From what the checks found and what the instructor decided, to the result that counts."""

from collections.abc import Iterator

from msgspec.structs import asdict, replace

from grader.gradebook.dates import write_moment
from grader.gradebook.lateness import Lateness, in_zone, lateness, penalty_percent
from grader.gradebook.model import Deadline, Decisions, Overruling
from grader.gradebook.students import Student
from grader.result import (
    Adjustment,
    AdjustmentKind,
    Flag,
    FlagKind,
    Overruled,
    Status,
    SubmissionResult,
)
from grader.text import counted


def final_result(
    result: SubmissionResult,
    student: Student,
    decisions: Decisions,
    deadline: Deadline | None,
) -> SubmissionResult:
    """Exercises are overruled first, then lateness is charged. An overruled total is final."""
    result = replace(
        result, student=student.student, name=student.name, comments=decisions.comments
    )
    if student.not_on_roster:
        text = "No row of the roster fits this submission."
        result = _flagged(result, Flag(FlagKind.NOT_ON_ROSTER, text))
    if group := student.group or (student if student.members else None):
        result = replace(result, notes=(f"The work of the group {group.name}.", *result.notes))
    if decisions.excuse is not None:
        return replace(
            result, status=Status.EXCUSED, score=None, problem=decisions.excuse, flags=()
        )
    result = _flagged(result, *_outdated(result, decisions, student.work))
    if not decisions.total:
        result = _flagged(result, *_from_the_roster(student))
    result = _summed(_overrule_exercises(result, decisions.exercises))
    if decisions.total:
        return _overrule_total(result, decisions.total)
    if deadline and result.score is not None:
        return _charge_lateness(result, student, decisions, deadline)
    return result


def with_groups(own: Decisions, groups: Decisions) -> Decisions:
    """A decision about one member comes before the same decision about the whole group."""
    merged = asdict(groups)
    for name, value in asdict(own).items():
        if isinstance(value, dict):
            merged[name] = merged[name] | value
        elif isinstance(value, tuple):
            merged[name] = tuple(dict.fromkeys(merged[name] + value))
        elif value is not None:
            merged[name] = value
    return Decisions(**merged)


def _from_the_roster(student: Student) -> Iterator[Flag]:
    if student.attempt and student.listed and student.listed.is_draft:
        yield Flag(
            FlagKind.DRAFT,
            "Moodle has this as a draft that was never submitted. It is graded all the same: "
            "if it should not count, use `grade overrule`.",
        )
    if student.group_candidates:
        yield Flag(
            FlagKind.GROUP_UNCLEAR,
            f"The group has different submissions: {', '.join(student.group_candidates)}. "
            "`grade forget` all but one, or grade the one that counts with --student.",
        )


def _outdated(result: SubmissionResult, decisions: Decisions, work: str) -> Iterator[Flag]:
    maxima = {exercise.name: exercise.max_score for exercise in result.exercises}
    made: list[tuple[str, Overruling, float | None]] = []
    if decisions.total:
        made = [("the total", decisions.total, result.max_score)]
    elif result.exercises:
        made = [(name, ruling, maxima.get(name)) for name, ruling in decisions.exercises.items()]
    for what, overruling, maximum in made:
        if overruling.work != work:
            changed = "work"
        elif overruling.max_score != maximum:
            changed = "exercise" if maximum is None else "maximum"
        else:
            continue
        yield Flag(
            FlagKind.OVERRULED_WORK_CHANGED,
            f"The {changed} has changed since you set {what} to {overruling.score:g}. "
            "Repeat `grade overrule` to confirm it, or undo it.",
        )


def _overrule_exercises(
    result: SubmissionResult, overrulings: dict[str, Overruling]
) -> SubmissionResult:
    if not overrulings:
        return result
    exercises = []
    for exercise in result.exercises:
        if overruling := overrulings.get(exercise.name):
            overruled = Overruled(exercise.score, overruling.reason)
            exercise = replace(exercise, score=overruling.score, overruled=overruled)
        exercises.append(exercise)
    return replace(result, exercises=tuple(exercises))


def _summed(result: SubmissionResult) -> SubmissionResult:
    """There is no total until every exercise has its score."""
    if result.status not in (Status.GRADED, Status.UNMARKED):
        return result
    if any(exercise.score is None for exercise in result.exercises):
        return replace(result, status=Status.UNMARKED, score=None)
    return replace(result, status=Status.GRADED, score=result.points_so_far)


def _overrule_total(result: SubmissionResult, total: Overruling) -> SubmissionResult:
    if result.status is Status.UNMARKED:
        # No mark could change the total now, so none is missing.
        result = replace(result, status=Status.GRADED, score=result.points_so_far)
    adjustment = Adjustment(
        kind=AdjustmentKind.TOTAL,
        label="Score set by the instructor",
        points=round(total.score - (result.score or 0), 6),
        reason=total.reason,
    )
    return _adjusted(result, adjustment)


def _charge_lateness(
    result: SubmissionResult, student: Student, decisions: Decisions, deadline: Deadline
) -> SubmissionResult:
    received, listed = decisions.received, student.listed
    # No student is charged for meeting the date that the platform showed them.
    dates = (decisions.extension, listed.due if listed else None)
    extension = max((in_zone(date, deadline) for date in dates if date), default=None)
    late = lateness(
        deadline,
        extension=extension,
        submitted_at=received.at
        if received and received.work == student.work
        else student.submitted_at,
        marked_late=student.attempt.marked_late if student.attempt else None,
    )
    if late.periods and listed and listed.unread_due and not decisions.extension:
        late = Lateness(
            doubt=f'Cannot read the date in "{listed.unread_due}", so there is no penalty. '
            "Enter it with `grade extend`."
        )
    if late.doubt and deadline.penalty_percent:
        result = _flagged(result, Flag(FlagKind.LATENESS_UNKNOWN, late.doubt))
    if extension and extension > deadline.due:
        label = f"Deadline extended to {write_moment(extension, deadline.zone)}"
        result = _adjusted(result, Adjustment(kind=AdjustmentKind.EXTENSION, label=label, points=0))
    if not late.periods:
        return result
    percent = penalty_percent(deadline, late.periods)
    penalty = result.max_score * percent / 100
    points = round(min(penalty, result.score or 0), 6)
    label = f"{counted(late.periods, deadline.per)} late"
    cost = f" That costs {percent:g}% of the maximum." if percent else ""
    floor = " A score stops at 0." if points < round(penalty, 6) else ""
    reason = late.reason + cost + floor
    return _adjusted(
        result, Adjustment(kind=AdjustmentKind.LATE, label=label, points=0 - points, reason=reason)
    )


def _flagged(result: SubmissionResult, *flags: Flag) -> SubmissionResult:
    return replace(result, flags=result.flags + flags)


def _adjusted(result: SubmissionResult, adjustment: Adjustment) -> SubmissionResult:
    return replace(
        result,
        score=round((result.score or 0.0) + adjustment.points, 6),
        adjustments=(*result.adjustments, adjustment),
    )
