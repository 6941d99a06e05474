"""Reads the groups of like answers, and keeps two markers from getting the same one."""

import time
from sqlite3 import Connection
from typing import NamedTuple

from msgspec import json

from grader.errors import GraderError
from grader.marking.model import Mark

# An open page renews its hold every minute, so a closed one frees its answer after this time.
_HOLD_SECONDS = 180


class AnswerGroup(NamedTuple):
    id: int
    exercise: str
    mark: Mark
    # Counts the changes, so that a change made on an outdated page can be told.
    version: int
    marker: str | None
    is_split: bool


class Member(NamedTuple):
    id: int
    student: str
    work: str
    group: int
    # Equal for equal answers.
    digest: str
    # What the checks gave. None for an exercise that is marked by hand.
    checked: float | None
    summary: str


class QueueEntry(NamedTuple):
    group: int
    size: int
    is_marked: bool


_GROUPS = """SELECT g.id, exercise, mark, version, name, is_split
    FROM answer_groups g LEFT JOIN markers ON markers.id = marker"""
_MEMBERS = "SELECT id, student, work, answer_group, digest, checked, summary FROM answers"


def read_group(database: Connection, group: int) -> AnswerGroup:
    if found := _groups(database, "g.id = ?", group):
        return found[group]
    raise GraderError("There is no such answer.")


def groups_of(database: Connection, exercise: str) -> dict[int, AnswerGroup]:
    return _groups(database, "exercise = ?", exercise)


def used_comments(database: Connection, exercise: str, most: int) -> list[str]:
    """What any marker has written on this exercise, the most used first."""
    query = """SELECT json_extract(value, '$.text')
        FROM answer_groups, json_each(mark, '$.comments')
        WHERE exercise = ? GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?"""
    return [text for (text,) in database.execute(query, (exercise, most))]


def members(database: Connection, group: int) -> list[Member]:
    query = f"{_MEMBERS} WHERE answer_group = ? AND is_current ORDER BY digest, id"
    return [Member(*row) for row in database.execute(query, (group,))]


def answers_to(database: Connection, exercise: str) -> list[Member]:
    query = f"{_MEMBERS} WHERE exercise = ? AND is_current ORDER BY digest, id"
    return [Member(*row) for row in database.execute(query, (exercise,))]


def earlier_mark(database: Connection, member: Member, exercise: str) -> AnswerGroup | None:
    """The group of the marked answer that this student has since replaced."""
    query = """SELECT g.id FROM answers a JOIN answer_groups g ON g.id = answer_group
        WHERE student = ? AND a.exercise = ? AND is_marked AND g.id != ? ORDER BY a.id DESC"""
    row = database.execute(query, (member.student, exercise, member.group)).fetchone()
    return row and read_group(database, row[0])


def queue(database: Connection, exercise: str) -> list[QueueEntry]:
    """The groups in the order of marking.

    Failed code need not be marked to the end, so there the largest groups come first.
    """
    query = """SELECT g.id, count(*), is_marked
        FROM answer_groups g JOIN answers ON answer_group = g.id
        WHERE g.exercise = ? AND is_current
        GROUP BY g.id ORDER BY count(checked) DESC, position, g.id"""
    return [QueueEntry(*row) for row in database.execute(query, (exercise,))]


def holders(database: Connection, *, but: int) -> dict[int, str]:
    """The groups that other markers have open, with the markers' names."""
    query = "SELECT open_group, name FROM markers WHERE id != ? AND open_until > ? AND open_group"
    return dict(database.execute(query, (but, time.time())))


def is_held_by(database: Connection, marker: int, group: int) -> bool:
    """Whether the hold lasts until the page renews it."""
    query = "SELECT 1 FROM markers WHERE id = ? AND open_group = ? AND open_until > ?"
    until = time.time() + _HOLD_SECONDS / 2
    return bool(database.execute(query, (marker, group, until)).fetchone())


def hold(database: Connection, marker: int, group: int | None) -> None:
    """A marker holds at most one group, and none that another holds."""
    database.execute(
        "UPDATE markers SET open_group = ?, open_until = ? WHERE id = ?",
        (
            None if group in holders(database, but=marker) else group,
            time.time() + _HOLD_SECONDS,
            marker,
        ),
    )


def take_next(database: Connection, marker: int, exercise: str, after: int | None) -> int | None:
    """Hold the next unmarked group that nobody has open. Skipped ones come round again."""
    entries = queue(database, exercise)
    start = next((index + 1 for index, entry in enumerate(entries) if entry.group == after), 0)
    held = holders(database, but=marker)
    waiting = (entry.group for entry in entries[start:] + entries[:start] if not entry.is_marked)
    group = next((group for group in waiting if group not in held and group != after), None)
    hold(database, marker, group)
    return group


def _groups(database: Connection, condition: str, value: object) -> dict[int, AnswerGroup]:
    rows = database.execute(f"{_GROUPS} WHERE {condition}", (value,))
    return {
        group: AnswerGroup(group, exercise, json.decode(mark, type=Mark), *rest)
        for group, exercise, mark, *rest in rows
    }
