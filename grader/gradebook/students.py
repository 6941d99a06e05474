"""Who is in the class, and which of them the instructor means."""

import difflib
import re
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from grader.errors import GraderError
from grader.gradebook.model import HandIn
from grader.intake import Roster, RosterEntry, match_roster
from grader.intake.model import IdKind
from grader.text import with_name


class Student(Struct, frozen=True, kw_only=True):
    student: str
    # None for someone who is only on the roster.
    hand_in: HandIn | None = None
    listed: RosterEntry | None = None
    not_on_roster: bool = False

    @property
    def name(self) -> str:
        return (self.listed.name if self.listed else "") or (
            self.hand_in.name if self.hand_in else ""
        )

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(id_ for source in (self.hand_in, self.listed) if source for id_ in source.ids)

    @property
    def platform(self) -> str:
        return self.hand_in.platform if self.hand_in else ""

    @property
    def platform_key(self) -> str:
        return self.hand_in.platform_key if self.hand_in else ""

    @property
    def work(self) -> str:
        return self.hand_in.work if self.hand_in else ""

    @property
    def submitted_at(self) -> datetime | None:
        """Moodle has the time in its worksheet, which serves as the roster, and not in its zip."""
        if self.hand_in is None:
            return None
        listed = self.listed.submitted_at if self.listed else None
        return self.hand_in.submitted_at or (
            None if listed == self.hand_in.outdated_time else listed
        )

    @property
    def decision_keys(self) -> list[str]:
        """An extension comes before the work does, under an id that only the roster has."""
        keys = [self.student] if self.hand_in else []
        if self.listed:
            personal = (id_ for id_ in self.listed.ids if not id_.startswith(IdKind.GROUP))
            keys += [f"roster/{id_}" for id_ in (self.listed.student, *personal)]
        return keys


def enrol(hand_ins: Sequence[HandIn], roster: Roster | None) -> list[Student]:
    if roster is None:
        return [Student(student=hand_in.student, hand_in=hand_in) for hand_in in hand_ins]
    match = match_roster(roster, hand_ins)
    strangers = set(match.not_on_roster)
    students = [
        Student(
            student=hand_in.student,
            hand_in=hand_in,
            listed=match.entries.get(hand_in.student),
            not_on_roster=hand_in.student in strangers,
        )
        for hand_in in hand_ins
    ]
    students += [Student(student=entry.student, listed=entry) for entry in match.missing]
    return sorted(students, key=lambda student: student.student)


def find_student(students: Sequence[Student], who: str) -> Student:
    """By the id in the results, or else by any other id or the full name, if only one has it."""
    found = [student for student in students if student.student == who]
    found = found or [student for student in students if _words(who) in _labels(student)]
    if len(found) == 1:
        return found[0]
    if found:
        ids = ", ".join(student.student for student in found[:10])
        raise GraderError(f"'{who}' fits several students. Give one of their ids: {ids}.")
    by_label = {label: student for student in students for label in _labels(student)}
    close = difflib.get_close_matches(_words(who), by_label, n=1)
    close += [label for label in by_label if _words(who) in label.split()]
    if close:
        student = by_label[close[0]]
        advice = f"Did you mean {with_name(student.student, student.name)}?"
    else:
        advice = "Someone who handed in nothing is known only from a roster."
    raise GraderError(f"No student '{who}' in the gradebook. {advice}")


def _labels(student: Student) -> set[str]:
    values = (id_.partition(":")[2] for id_ in student.ids)
    return {_words(text) for text in (student.student, student.name, *values) if text}


def _words(text: str) -> str:
    """Equal for `Ada Okafor` and `okafor, ada`."""
    return " ".join(sorted(re.split(r"[\s,]+", text.strip().casefold())))
