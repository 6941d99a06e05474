"""A class as the gradebook has it: its students and the results that count."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from grader.errors import GraderError
from grader.gradebook.database import FILE_NAME, connect, find_results
from grader.gradebook.final import final_result, with_groups
from grader.gradebook.model import Decisions, Settings
from grader.gradebook.store import Store
from grader.gradebook.students import Student, enrol, find_student
from grader.intake import Roster
from grader.result import Flag, FlagKind, Outline, Status, SubmissionResult


class Gradebook:
    def __init__(self, folder: Path, store: Store, settings: Settings) -> None:
        self.folder = folder
        self.store = store
        self.settings = settings
        # The outputs that this command found edited, or found to be another's, and their copies.
        self.kept: dict[Path, Path] = {}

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
        self.store.save_setting(settings)
        self.settings = settings

    def students(self) -> list[Student]:
        """Everyone who handed in or is on the roster, ordered by id."""
        return enrol(self.store.hand_ins(), self.store.setting(Roster))

    def find(self, who: str) -> Student:
        return find_student(self.students(), who)

    def results(self) -> Iterator[SubmissionResult]:
        """The final results, one at a time, in the order of `students`."""
        return map(self.result, self.students())

    def result(self, student: Student) -> SubmissionResult:
        checked = self.store.result(student.hand_in.student) if student.hand_in else None
        checked = checked or self._without_checks(student)
        decisions = self.decisions(student)
        if student.group:
            decisions = with_groups(decisions, self.decisions(student.group))
        flags = checked.flags
        if student.not_on_roster:
            flags += (Flag(FlagKind.NOT_ON_ROSTER, "No row of the roster fits this submission."),)
        return final_result(
            replace(checked, name=student.name, flags=flags),
            student,
            decisions,
            self.settings.deadline,
        )

    def decisions(self, student: Student) -> Decisions:
        return next(filter(None, map(self.store.decisions, student.decision_keys)), Decisions())

    def _without_checks(self, student: Student) -> SubmissionResult:
        status, problem = Status.MISSING, ""
        if hand_in := student.hand_in:
            status = Status.AMBIGUOUS if hand_in.ambiguous else Status.UNREADABLE
            problem = hand_in.problem
        return SubmissionResult(
            student=student.student,
            status=status,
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
            first, *others = settings.unfinished
            raise GraderError(
                f"The last run in {folder} did not finish, so some grades are not there yet. "
                f"Repeat `grade run` on {first}{' and the rest' * bool(others)} to resume it."
            )
        yield Gradebook(folder, store, settings)
