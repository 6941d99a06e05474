"""What was handed in, before anything is known about its content."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Protocol


class Platform(StrEnum):
    FOLDER = "folder"
    CANVAS = "canvas"
    MOODLE = "moodle"
    BLACKBOARD = "blackboard"
    BRIGHTSPACE = "brightspace"
    GRADESCOPE = "gradescope"
    NBGRADER = "nbgrader"
    GIT = "git"


class IdKind(StrEnum):
    """What an id is an id of. In `ids` it is written `kind:value`, such as `login:aokafor`."""

    # A folder's name, or a column that is headed just "id".
    UNKNOWN = "id"
    NUMBER = "number"
    LOGIN = "login"
    EMAIL = "email"
    GITHUB = "github"
    GROUP = "group"
    # A platform's own counters, which can equal another student's number by chance.
    CANVAS = "canvas"
    MOODLE = "moodle"
    BRIGHTSPACE = "brightspace"

    def of(self, value: str) -> str:
        return f"{self}:{value}"


@dataclass(frozen=True, kw_only=True)
class Submission:
    # The platform's id, so that two students with one name stay two.
    student: str
    name: str = ""
    # Every file by its relative POSIX path, inner zips unpacked.
    # Raises UnreadableError, or AmbiguousError when two different submissions have this id.
    read_files: Callable[[], dict[str, bytes]]
    # Where it came from: a folder, a file, or the zip that holds it.
    origin: str
    platform: str = Platform.FOLDER
    # The platform's record. It has no zone where the platform gives none.
    submitted_at: datetime | None = None
    # Canvas says only that it was late.
    marked_late: bool = False
    # The platform's own name for it, which returned feedback has to repeat.
    platform_key: str = ""
    # Every id that the download gives for this student: see IdKind.
    ids: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Download:
    submissions: tuple[Submission, ...]
    # Files that belong to nobody.
    strays: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class RosterEntry:
    # The id under which the student is listed while nothing is handed in.
    student: str
    name: str = ""
    # Every id in the student's row: see IdKind.
    ids: tuple[str, ...] = ()
    # From Moodle's worksheet, since its download has no times. It has no zone.
    submitted_at: datetime | None = None


@dataclass(frozen=True)
class Roster:
    entries: tuple[RosterEntry, ...]


class Person(Protocol):
    """A Submission, or what a gradebook remembers of one."""

    @property
    def student(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def ids(self) -> tuple[str, ...]: ...


@dataclass(frozen=True, kw_only=True)
class RosterMatch:
    # By Submission.student.
    entries: Mapping[str, RosterEntry]
    # Their `student` differs from that of every submission.
    missing: tuple[RosterEntry, ...]
    not_on_roster: tuple[str, ...]
