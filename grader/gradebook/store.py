"""Reads and writes the gradebook's rows.

Each write orders its statements so that the gradebook is sound after any of them. An interrupted
run can therefore commit whatever it has.
"""

import hashlib
import sqlite3
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from msgspec import json

from grader.gradebook.model import Decisions, Event, HandIn
from grader.result import Status, SubmissionResult

Record = TypeVar("Record")


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._execute = database.execute

    def commit(self) -> None:
        self._database.commit()
        self._execute("BEGIN")

    def setting(self, kind: type[Record]) -> Record | None:
        return self._record(kind, "SELECT record FROM settings WHERE name = ?", kind.__name__)

    def save_setting(self, record: object) -> None:
        row = type(record).__name__, json.encode(record)
        self._execute("REPLACE INTO settings VALUES (?, ?)", row)

    def drop_setting(self, kind: type) -> None:
        self._execute("DELETE FROM settings WHERE name = ?", (kind.__name__,))

    def hand_in(self, student: str) -> HandIn | None:
        return self._record(HandIn, "SELECT record FROM hand_ins WHERE student = ?", student)

    def hand_ins(self) -> list[HandIn]:
        rows = self._execute("SELECT record FROM hand_ins ORDER BY student")
        return [json.decode(record, type=HandIn) for (record,) in rows]

    def save_hand_in(self, hand_in: HandIn) -> None:
        student = hand_in.student
        self._execute("REPLACE INTO hand_ins VALUES (?, ?)", (student, json.encode(hand_in)))
        self._execute("INSERT OR IGNORE INTO attempts VALUES (?, ?)", (student, hand_in.attempt))

    def drop_hand_in(self, student: str) -> None:
        self.drop_result(student)
        self._execute("DELETE FROM attempts WHERE student = ?", (student,))
        self._execute("DELETE FROM hand_ins WHERE student = ?", (student,))

    def has_seen(self, hand_in: HandIn) -> bool:
        query = "SELECT 1 FROM attempts WHERE student = ? AND attempt = ?"
        return self._value(query, hand_in.student, hand_in.attempt) is not None

    def files(self, work: str) -> dict[str, bytes]:
        digests = self._record(dict[str, str], "SELECT digests FROM works WHERE work = ?", work)
        query = "SELECT content FROM contents WHERE digest = ?"
        return {name: self._value(query, key) for name, key in (digests or {}).items()}

    def save_files(self, work: str, digests: Mapping[str, str], files: Mapping[str, bytes]) -> None:
        rows = ((key, files[name]) for name, key in digests.items())
        self._database.executemany("INSERT OR IGNORE INTO contents VALUES (?, ?)", rows)
        self._execute("INSERT OR IGNORE INTO works VALUES (?, ?)", (work, json.encode(digests)))

    def result(self, student: str) -> SubmissionResult | None:
        query = "SELECT record FROM results WHERE student = ?"
        return self._record(SubmissionResult, query, student)

    def is_graded(self, student: str) -> bool:
        """A fault of ours does not count: the next run tries again."""
        status = self._value("SELECT status FROM results WHERE student = ?", student)
        return status not in (None, Status.GRADER_ERROR)

    def save_result(self, result: SubmissionResult) -> None:
        row = result.student, result.status.value, json.encode(result)
        self._execute("REPLACE INTO results VALUES (?, ?, ?)", row)

    def drop_result(self, student: str) -> None:
        self._execute("DELETE FROM results WHERE student = ?", (student,))

    def drop_results(self, causes: Iterable[str]) -> None:
        for cause in causes:
            self._execute("INSERT OR IGNORE INTO causes SELECT student, ? FROM hand_ins", (cause,))
        self._execute("DELETE FROM results")

    def decisions(self, student: str) -> Decisions | None:
        return self._record(Decisions, "SELECT record FROM decisions WHERE student = ?", student)

    def save_decisions(self, student: str, decisions: Decisions) -> None:
        self._execute("REPLACE INTO decisions VALUES (?, ?)", (student, json.encode(decisions)))

    def causes(self, student: str) -> list[str]:
        query = "SELECT cause FROM causes WHERE student = ? ORDER BY rowid"
        return [cause for (cause,) in self._execute(query, (student,))]

    def save_cause(self, student: str, cause: str) -> None:
        self._execute("INSERT OR IGNORE INTO causes VALUES (?, ?)", (student, cause))

    def history(self, student: str | None = None) -> list[Event]:
        if student is None:
            rows = self._execute("SELECT record FROM history ORDER BY id")
        else:
            query = "SELECT record FROM history WHERE student = ? ORDER BY id"
            rows = self._execute(query, (student,))
        return [json.decode(record, type=Event) for (record,) in rows]

    def last_event(self, student: str) -> Event | None:
        query = "SELECT record FROM history WHERE student = ? ORDER BY id DESC LIMIT 1"
        return self._record(Event, query, student)

    def save_event(self, event: Event) -> None:
        row = event.student, json.encode(event)
        self._execute("INSERT INTO history (student, record) VALUES (?, ?)", row)
        self._execute("DELETE FROM causes WHERE student = ?", (event.student,))

    def stamps(self) -> dict[str, str]:
        return dict(self._execute("SELECT path, stamp FROM outputs"))

    def save_stamp(self, path: str, stamp: str) -> None:
        self._execute("REPLACE INTO outputs VALUES (?, ?)", (path, stamp))

    def drop_stamp(self, path: str) -> None:
        self._execute("DELETE FROM outputs WHERE path = ?", (path,))

    def _value(self, query: str, *parameters: str) -> Any:
        row = self._execute(query, parameters).fetchone()
        return row[0] if row else None

    def _record(self, kind: type[Record], query: str, key: str) -> Record | None:
        record = self._value(query, key)
        return None if record is None else json.decode(record, type=kind)
