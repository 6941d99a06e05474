"""What an export is made from, and what it says about itself."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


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
