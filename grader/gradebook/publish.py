"""Ends a change to the gradebook: puts the scores on record and brings the outputs up to date."""

from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from grader.gradebook.book import Gradebook
from grader.gradebook.model import Event
from grader.gradebook.outputs import Outputs
from grader.result import WITHHELD, Flag, FlagKind, Outline, Status, SubmissionResult


class Standing(Struct, frozen=True, kw_only=True):
    """A student's final result, without the checks."""

    student: str
    name: str
    status: Status
    score: float | None
    problem: str
    flags: tuple[Flag, ...]

    @property
    def is_withheld(self) -> bool:
        return self.status in WITHHELD and self.score is None

    @property
    def needs_instructor(self) -> bool:
        kinds = {flag.kind for flag in self.flags}
        return self.is_withheld or FlagKind.OVERRULED_WORK_CHANGED in kinds


class Move(Struct, frozen=True):
    """A change of a student's score or status. `after.cause` says why."""

    before: Event
    after: Event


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


def publish(book: Gradebook, *, cause: str | None = None) -> Summary:
    """`cause` stands for a score that moves while nothing happened to that student alone."""
    # The change itself is safe, even if an output cannot be written.
    book.store.commit()
    outputs = Outputs(book)
    students = book.students()
    now = datetime.now(UTC).replace(microsecond=0)
    standings, moves = [], []
    for result in map(book.result, students):
        outputs.write_report(result)
        standings.append(_standing(result))
        if move := _record(book, result, now, cause or "graded again"):
            moves.append(move)
    outputs.write_class(students)
    return Summary(
        folder=book.folder,
        outline=book.outline,
        standings=tuple(standings),
        moves=tuple(moves),
        strays=book.strays,
        kept=tuple(book.kept.items()),
    )


def _record(book: Gradebook, result: SubmissionResult, now: datetime, cause: str) -> Move | None:
    before = book.store.last_event(result.student)
    causes = book.store.causes(result.student)
    after = Event(
        at=now,
        student=result.student,
        status=result.status,
        score=result.score,
        max_score=result.max_score,
        exercises={exercise.name: exercise.score for exercise in result.exercises},
        cause="; ".join(causes) or (cause if before else "on the roster"),
    )
    moved = before is not None and (before.status, before.score) != (after.status, after.score)
    if before is None or causes or moved:
        book.store.save_event(after)
    return Move(before, after) if before and moved else None


def _standing(result: SubmissionResult) -> Standing:
    return Standing(
        student=result.student,
        name=result.name,
        status=result.status,
        score=result.score,
        problem=result.problem,
        flags=result.flags,
    )
