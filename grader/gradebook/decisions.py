"""The instructor's decisions, for the commands and the server alike.

Each takes a gradebook that is open for writing, checks and saves the decision with its line of
history, and returns a sentence on what it did. A wrong one raises GraderError.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from fnmatch import fnmatchcase
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.dates import read_moment, read_zone, write_moment
from grader.gradebook.lateness import describe_deadline
from grader.gradebook.model import Deadline, Decisions, Overruling, Period, ReceivedTime
from grader.gradebook.students import Student
from grader.intake import Roster
from grader.text import counted, with_name

_CANVAS_NOTE = (
    "Canvas gives no times, only a LATE mark by its own due date: keep that date the same as this "
    "one, and leave Canvas's own late policy off."
)


def overrule(
    book: Gradebook,
    student: Student,
    score: float,
    *,
    reason: str,
    exercise: str | None = None,
    bonus: bool = False,
) -> str:
    maxima = {outlined.name: outlined.max_score for outlined in book.outline.exercises}
    if exercise is not None and exercise not in maxima:
        raise GraderError(f"No exercise '{exercise}'. There are: {', '.join(maxima)}.")
    maximum = book.outline.max_score if exercise is None else maxima[exercise]
    if not math.isfinite(score) or score < 0:
        raise GraderError(f"A score is a number from 0 upward, not {score:g}.")
    if score > maximum and not bonus:
        raise GraderError(f"{score:g} is above the maximum of {maximum:g}. If meant, add --bonus.")
    if not reason.strip():
        raise GraderError("Give a reason with --reason. The student sees it in the report.")
    decisions = book.decisions(student)
    if decisions.excuse is not None:
        raise GraderError(f"{student.student} is excused. Undo that first.")
    overruling = Overruling(score=score, max_score=maximum, reason=reason, work=student.work)
    if exercise is None:
        decisions = replace(decisions, total=overruling)
    elif decisions.total:
        raise GraderError(f"The total of {student.student} is overruled. Undo that first.")
    elif not book.result(student).exercises and not book.awaits_grading(student):
        raise GraderError(f"{student.student} has no grade to change. Overrule the total instead.")
    else:
        decisions = replace(decisions, exercises={**decisions.exercises, exercise: overruling})
    return _save(book, student, decisions, f"{exercise or 'total'} set to {score:g}: {reason}")


def undo_overrule(book: Gradebook, student: Student, *, exercise: str | None = None) -> str:
    decisions = book.decisions(student)
    if exercise is None:
        if decisions.total is None and decisions.exercises:
            raise GraderError(f"Say which with --exercise: {', '.join(decisions.exercises)}.")
        return _undo(book, student, replace(decisions, total=None), "overruled total")
    others = {name: made for name, made in decisions.exercises.items() if name != exercise}
    return _undo(book, student, replace(decisions, exercises=others), f"overruling of {exercise}")


def comment(book: Gradebook, student: Student, text: str) -> str:
    if not text.strip():
        raise GraderError("The comment is empty.")
    decisions = book.decisions(student)
    comments = tuple(dict.fromkeys([*decisions.comments, text]))
    return _save(book, student, replace(decisions, comments=comments), f"comment: {text}")


def undo_comment(book: Gradebook, student: Student) -> str:
    decisions = book.decisions(student)
    return _undo(book, student, replace(decisions, comments=decisions.comments[:-1]), "comment")


def excuse(book: Gradebook, student: Student, *, reason: str = "") -> str:
    decisions = replace(book.decisions(student), excuse=reason)
    return _save(book, student, decisions, f"excused: {reason}" if reason else "excused")


def undo_excuse(book: Gradebook, student: Student) -> str:
    return _undo(book, student, replace(book.decisions(student), excuse=None), "excuse")


def extend(book: Gradebook, student: Student, until: str | timedelta) -> str:
    deadline = _deadline(book)
    zone = ZoneInfo(deadline.zone)
    if isinstance(until, timedelta):
        # On the wall clock, so that it ends at the same hour after a change to summer time.
        due = deadline.due.astimezone(zone) + until
    else:
        due = read_moment(until, zone)
    if due <= deadline.due:
        wanted = write_moment(deadline.due, deadline.zone)
        raise GraderError(f"An extension must end after the deadline, which is {wanted}.")
    decisions = replace(book.decisions(student), extension=due)
    return _save(book, student, decisions, f"extended to {write_moment(due, deadline.zone)}")


def undo_extend(book: Gradebook, student: Student) -> str:
    return _undo(book, student, replace(book.decisions(student), extension=None), "extension")


def received(book: Gradebook, student: Student, when: str) -> str:
    if student.attempt is None:
        raise GraderError(f"{student.student} has handed in nothing.")
    zone = _deadline(book).zone
    time = ReceivedTime(at=read_moment(when, ZoneInfo(zone)), work=student.work)
    decisions = replace(book.decisions(student), received=time)
    return _save(book, student, decisions, f"received {write_moment(time.at, zone)}")


def undo_received(book: Gradebook, student: Student) -> str:
    return _undo(book, student, replace(book.decisions(student), received=None), "time of receipt")


def set_deadline(
    book: Gradebook,
    when: str | None,
    *,
    zone: str | None = None,
    penalty_percent: float | None = None,
    per: Period | None = None,
    limit_percent: float | None = None,
    grace_minutes: int | None = None,
) -> str:
    """What is None stays as it was."""
    old = book.settings.deadline
    if when is not None:
        if (zone := zone or (old.zone if old else None)) is None:
            raise GraderError("Give the deadline's time zone, such as --zone Europe/Zurich.")
        place = read_zone(zone)
        due = read_moment(when, place)
        deadline = (
            replace(old, due=due, zone=place.key) if old else Deadline(due=due, zone=place.key)
        )
    elif zone is not None:
        raise GraderError("Give the deadline's date and time again with its new zone.")
    else:
        deadline = _deadline(book)
    policy = {
        "penalty_percent": penalty_percent,
        "per": per,
        "limit_percent": limit_percent,
        "grace_minutes": grace_minutes,
    }
    deadline = replace(deadline, **{key: new for key, new in policy.items() if new is not None})
    _save_deadline(book, deadline)
    if any(attempt.marked_late is not None for attempt in book.store.attempts()):
        return f"{describe_deadline(deadline)}\n{_CANVAS_NOTE}"
    return describe_deadline(deadline)


def undo_deadline(book: Gradebook) -> str:
    _deadline(book)
    _save_deadline(book, None)
    return "There is no deadline now."


def settle(book: Gradebook, entries: Mapping[str, str]) -> str:
    """Take entries off the to-do list for good. Each is a key, and what it was about."""
    for key, text in entries.items():
        book.store.save_settled(key, book.signed(text))
    return f"Settled {counted(len(entries), 'item')}."


def unsettle(book: Gradebook, keys: Collection[str]) -> str:
    for key in keys:
        book.store.drop_settled(key)
    return f"Reopened {counted(len(keys), 'item')}."


def set_roster(book: Gradebook, roster: Roster | None) -> str:
    if roster is None:
        book.store.drop_setting(Roster)
    else:
        book.store.save_setting(roster)
    book.record_moves("the roster changed")
    return f"The class has {counted(len(book.students()), 'student')}."


def forget(book: Gradebook, names: Sequence[str]) -> str:
    """Take submissions out of the class. A name may be a pattern, such as `sample_*`."""
    book.require_complete()
    handed_in = [attempt.student for attempt in book.store.attempts()]
    chosen: set[str] = set()
    for name in names:
        matches = [name] if name in handed_in else [s for s in handed_in if fnmatchcase(s, name)]
        chosen.update(matches or [book.find(name).student])
    if only_listed := sorted(chosen.difference(handed_in)):
        if group := book.find(only_listed[0]).group:
            raise GraderError(f"That is the work of a group. Give its name: {group.name}.")
        raise GraderError(f"{only_listed[0]} is only on the roster. Use `grade roster`.")
    for student in chosen:
        book.store.drop_attempt(student)
    book.record_moves("the submission was taken out")
    return f"Submissions taken out: {len(chosen)}."


def _save_deadline(book: Gradebook, deadline: Deadline | None) -> None:
    book.save_settings(replace(book.settings, deadline=deadline))
    book.record_moves("the deadline or the late policy changed")


def _deadline(book: Gradebook) -> Deadline:
    if book.settings.deadline is None:
        raise GraderError(
            f"{book.folder} has no deadline. `grade deadline WHEN --zone ZONE` sets it."
        )
    return book.settings.deadline


def _undo(book: Gradebook, student: Student, decisions: Decisions, what: str) -> str:
    if decisions == book.decisions(student):
        raise GraderError(f"{student.student} has no {what} to undo.")
    return _save(book, student, decisions, f"{what} undone")


def _save(book: Gradebook, student: Student, decisions: Decisions, cause: str) -> str:
    for key in student.decision_keys:
        book.store.save_decisions(key, decisions)
    book.record([student], cause)
    return f"{with_name(student.student, student.name)}: {cause}"
