"""What was handed in, before anything is known about its content."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Protocol


class Platform(StrEnum):
    """The platforms that other code asks for by name. A new one needs no member here."""

    FOLDER = "folder"
    CANVAS = "canvas"
    MOODLE = "moodle"
    BLACKBOARD = "blackboard"
    BRIGHTSPACE = "brightspace"
    GRADESCOPE = "gradescope"
    AUTOLAB = "autolab"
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
    # The platform's own name for it, which returned feedback has to repeat. On Autolab, the
    # number of the version.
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
    # The rest is from Moodle's worksheet, since its download has only files. Times have no zone.
    submitted_at: datetime | None = None
    # The end of an extension, or else the due date that Moodle shows this student.
    due: datetime | None = None
    # Such a date, as the worksheet has it, if it cannot be read.
    unread_due: str = ""
    # Uploaded, and never submitted for grading.
    is_draft: bool = False

    @property
    def groups(self) -> list[str]:
        prefix = IdKind.GROUP.of("")
        return [id_.removeprefix(prefix) for id_ in self.ids if id_.startswith(prefix)]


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


@dataclass(frozen=True)
class RosterGroup:
    name: str
    # Without those who have a submission of their own.
    members: tuple[RosterEntry, ...]


@dataclass(frozen=True, kw_only=True)
class RosterMatch:
    # By Submission.student.
    entries: Mapping[str, RosterEntry]
    # For the submissions that are named after a group. These have no entry.
    groups: Mapping[str, RosterGroup]
    # Their `student` differs from that of every other submission, and so does a member's.
    missing: tuple[RosterEntry, ...]
    not_on_roster: tuple[str, ...]
