"""The class after a change, without the checks, for the terminal and the Python API."""

from pathlib import Path

from msgspec import Struct

from grader.gradebook.model import Move
from grader.result import WITHHELD, Flag, FlagKind, Outline, Status


class Standing(Struct, frozen=True, kw_only=True):
    """A student's final result, without the checks."""

    student: str
    name: str
    status: Status
    score: float | None
    problem: str
    flags: tuple[Flag, ...]
    points_so_far: float = 0

    @property
    def is_withheld(self) -> bool:
        return self.status in WITHHELD and self.score is None

    @property
    def needs_instructor(self) -> bool:
        kinds = {flag.kind for flag in self.flags}
        is_unmarked = self.status is Status.UNMARKED
        return self.is_withheld or is_unmarked or FlagKind.OVERRULED_WORK_CHANGED in kinds


class Summary(Struct, frozen=True, kw_only=True):
    """The whole class after a change."""

    folder: Path
    outline: Outline
    standings: tuple[Standing, ...]
    moves: tuple[Move, ...]
    # Files that belong to nobody.
    strays: tuple[str, ...]
    # Each file that was replaced although it was not as we wrote it, and its copy.
    kept: tuple[tuple[Path, Path], ...] = ()

    @property
    def needs_instructor(self) -> bool:
        return any(standing.needs_instructor for standing in self.standings)
