"""The markers and their secret links. The gradebook keeps only a hash of each secret."""

import secrets
from sqlite3 import Connection
from typing import NamedTuple

from grader.errors import GraderError
from grader.text import text_digest

_INSTRUCTOR = 1
_LONGEST_NAME = 60
_SELECT = "SELECT id, name, shows_names, id IN (SELECT marker FROM links) FROM markers"


class Marker(NamedTuple):
    id: int
    name: str
    shows_names: bool
    has_link: bool

    @property
    def is_instructor(self) -> bool:
        return self.id == _INSTRUCTOR


def markers(database: Connection) -> list[Marker]:
    return [Marker(*row) for row in database.execute(f"{_SELECT} ORDER BY id")]


def marker_with(database: Connection, secret: str) -> Marker | None:
    query = f"{_SELECT} WHERE id = (SELECT marker FROM links WHERE digest = ?)"
    row = database.execute(query, (text_digest(secret),)).fetchone()
    return row and Marker(*row)


def add_marker(database: Connection, name: str) -> int:
    name = " ".join(name.split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise GraderError(f"Give the marker a name of up to {_LONGEST_NAME} characters.")
    if any(marker.name.casefold() == name.casefold() for marker in markers(database)):
        raise GraderError(f"There is a marker called {name} already.")
    return database.execute("INSERT INTO markers (name) VALUES (?)", (name,)).lastrowid or 0


def add_link(database: Connection, marker: int = _INSTRUCTOR) -> str:
    """Returns the link's secret. The marker's earlier links still work."""
    secret = secrets.token_hex(16)
    database.execute("INSERT INTO links VALUES (?, ?)", (text_digest(secret), marker))
    return secret


def withdraw_links(database: Connection, marker: int, *, but: str) -> None:
    """The marker's marks stay. `but` is the secret in use, so that nobody locks themselves out."""
    database.execute(
        "DELETE FROM links WHERE marker = ? AND digest != ?", (marker, text_digest(but))
    )
    database.execute("UPDATE markers SET open_group = NULL WHERE id = ?", (marker,))


def show_names(database: Connection, marker: int, shown: bool) -> None:
    database.execute("UPDATE markers SET shows_names = ? WHERE id = ?", (shown, marker))
