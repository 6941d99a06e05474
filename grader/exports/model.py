"""What an export is made from, and what it says about itself."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Protocol

from grader.intake.model import Person, RosterEntry
from grader.result import Outline, SubmissionResult


class Format(StrEnum):
    CANVAS = "canvas"
    MOODLE = "moodle"
    BLACKBOARD = "blackboard"
    BRIGHTSPACE = "brightspace"
    CANVAS_FEEDBACK = "canvas-feedback"
    MOODLE_FEEDBACK = "moodle-feedback"
    BRIGHTSPACE_FEEDBACK = "brightspace-feedback"
    REPORTS = "reports"
    CSV = "csv"
    XLSX = "xlsx"
    JSON = "json"


class Student(Person, Protocol):
    @property
    def platform(self) -> str: ...
    @property
    def platform_key(self) -> str: ...
    @property
    def origin(self) -> str: ...
    @property
    def listed(self) -> RosterEntry | None: ...
    @property
    def has_own_work(self) -> bool: ...
    @property
    def group(self) -> "Student | None": ...
    @property
    def has_groups_name(self) -> bool: ...


class Grades(Protocol):
    """An open gradebook."""

    @property
    def folder(self) -> Path: ...
    @property
    def outline(self) -> Outline: ...
    @property
    def seed(self) -> int: ...
    @property
    def strays(self) -> Sequence[str]: ...
    def results(self) -> Iterable[SubmissionResult]: ...
    def students(self) -> Sequence[Student]: ...
    # It takes one of `students`, or the group of one.
    def result(self, student: Any) -> SubmissionResult: ...


@dataclass(frozen=True)
class LeftOut:
    student: str
    name: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Exported:
    path: Path
    # How many grades or reports the file gained.
    count: int
    # The heading of the column that was filled in.
    column: str = ""
    notes: tuple[str, ...] = ()
    # Students who have no grade to give. Their cells are as they were.
    withheld: tuple[LeftOut, ...] = ()
    # Students whose grade or report will not reach them unless the instructor enters it.
    unmatched: tuple[LeftOut, ...] = ()
