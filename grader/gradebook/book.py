"""A class as the gradebook has it: its students and the results that count."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import GraderError
from grader.gradebook.database import FILE_NAME, connect, find_results
from grader.gradebook.final import final_result
from grader.gradebook.model import Decisions, HandIn, Settings
from grader.gradebook.store import Store
from grader.result import Outline, Status, SubmissionResult


class Student(Struct, frozen=True, kw_only=True):
    student: str
    name: str = ""
    # None for someone who is only on the roster.
    hand_in: HandIn | None = None

    @property
    def platform(self) -> str:
        return self.hand_in.platform if self.hand_in else ""

    @property
    def platform_key(self) -> str:
        return self.hand_in.platform_key if self.hand_in else ""


class Gradebook:
    def __init__(self, folder: Path, store: Store, settings: Settings) -> None:
        self.folder = folder
        self.store = store
        self.settings = settings

    @property
    def outline(self) -> Outline:
        return self.settings.outline

    @property
    def seed(self) -> int:
        return self.settings.basis.seed

    @property
    def strays(self) -> tuple[str, ...]:
        return tuple(sorted({name for names in self.settings.strays.values() for name in names}))

    def save_settings(self, settings: Settings) -> None:
        if settings != self.settings:
            self.store.save_setting(settings)
            self.settings = settings

    def students(self) -> list[Student]:
        """Everyone who handed in or is on the roster, ordered by id."""
        return [Student(student=h.student, name=h.name, hand_in=h) for h in self.store.hand_ins()]

    def results(self) -> Iterator[SubmissionResult]:
        """The final results, one at a time, in the order of `students`."""
        return map(self.result, self.students())

    def result(self, student: Student) -> SubmissionResult:
        checked = self.store.result(student.student) or self._without_checks(student)
        checked = replace(checked, name=student.name)
        return final_result(
            checked, student.hand_in, self.decisions(student), self.settings.deadline
        )

    def decisions(self, student: Student) -> Decisions:
        return self.store.decisions(student.student) or Decisions()

    def _without_checks(self, student: Student) -> SubmissionResult:
        problem = student.hand_in.problem if student.hand_in else ""
        return SubmissionResult(
            student=student.student,
            status=Status.UNREADABLE if student.hand_in else Status.MISSING,
            score=None,
            max_score=self.outline.max_score,
            problem=problem,
        )


@contextmanager
def open_gradebook(out: Path | None = None, *, write: bool = False) -> Iterator[Gradebook]:
    """Open the gradebook of a finished run. `out` is what a command's --out takes."""
    folder = find_results(out)
    with connect(folder / FILE_NAME, write=write) as database:
        store = Store(database)
        settings = store.setting(Settings)
        if settings is None:
            raise GraderError(f"Nothing has been graded in {folder} yet. Use `grade run` first.")
        if settings.unfinished:
            again = [settings.outline.assignment, *settings.unfinished, "--out", str(folder)]
            raise GraderError(
                f"The last run in {folder} did not finish, so some grades are not there yet. "
                f"Resume it: grade run {shlex.join(again)}"
            )
        yield Gradebook(folder, store, settings)
