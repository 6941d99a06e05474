"""What was handed in, before anything is known about its content."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class Submission:
    # The platform's id, so that two students with one name stay two.
    student: str
    name: str = ""
    # Every file by its relative POSIX path, inner zips unpacked. Raises UnreadableError.
    read_files: Callable[[], dict[str, bytes]]
    # Where it came from: a folder, a file, or the zip that holds it.
    origin: str
    platform: str = "folder"
    # The platform's record. It has no zone where the platform gives none.
    submitted_at: datetime | None = None
    # Canvas says only that it was late.
    marked_late: bool = False
    # The platform's own name for it, which returned feedback has to repeat.
    platform_key: str = ""


@dataclass(frozen=True, kw_only=True)
class Download:
    submissions: tuple[Submission, ...]
    # Files that belong to nobody.
    strays: tuple[str, ...] = ()
