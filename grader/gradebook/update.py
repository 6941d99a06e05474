"""A run, as the gradebook sees it: what has to be graded, and the results as they come in."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from grader.errors import GraderError
from grader.gradebook.attempts import describe, take_in
from grader.gradebook.basis import differences
from grader.gradebook.book import Gradebook
from grader.gradebook.model import Basis, Settings
from grader.gradebook.owners import under_known_ids
from grader.gradebook.store import Store
from grader.gradebook.students import by_work, enrol
from grader.intake import Download, Roster
from grader.result import Outline, SubmissionResult

# Each commit waits for the disk, so results are saved in batches.
_COMMIT_SECONDS = 0.5


def is_void(store: Store, basis: Basis) -> bool:
    """Whether no result in the gradebook holds on this basis."""
    settings = store.setting(Settings)
    return settings is None or settings.basis != basis


def most_to_grade(store: Store, download: Download, basis: Basis) -> int:
    """How many submissions a run may have to grade, as far as is known before reading them."""
    void = is_void(store, basis)
    ungraded = {h.student for h in store.hand_ins() if void or not store.is_graded(h.student)}
    return len(ungraded.union(submission.student for submission in download.submissions))


def refuse_other_gradebook(folder: Path, settings: Settings | None, assignment: str) -> None:
    if settings and settings.outline.assignment != assignment:
        raise GraderError(
            f"{folder} holds the grades of {settings.outline.assignment}, not of {assignment}. "
            "Choose another --out."
        )


def adopt_basis(
    folder: Path, store: Store, basis: Basis, outline: Callable[[], Outline]
) -> Gradebook:
    """A new basis voids every result, so that a class never mixes two versions of the tests."""
    settings = store.setting(Settings)
    if settings is None:
        settings = Settings(outline=outline(), basis=basis)
    elif settings.basis != basis:
        causes = differences(settings.basis, basis)
        settings = replace(settings, outline=outline(), basis=basis)
        store.drop_results(causes)
    return Gradebook(folder, store, settings)


class Update:
    def __init__(
        self,
        book: Gradebook,
        download: Download,
        paths: Sequence[Path],
        roster: Roster | None,
        *,
        even_if_older: bool = False,
    ) -> None:
        self._book = book
        self._even_if_older = even_if_older
        self._committed_at = time.monotonic()
        # Students for whom the gradebook has a later attempt than the download.
        self.older: list[str] = []

        places = tuple(_text(path) for path in paths)
        # The paths of an interrupted run that this one does not resume.
        self.abandoned = tuple(sorted(set(book.settings.unfinished) - set(places)))
        strays = {**book.settings.strays, "\n".join(sorted(places)): download.strays}
        strays = {place: names for place, names in strays.items() if names}
        book.save_settings(replace(book.settings, strays=strays, unfinished=places))
        self._listed_times = {
            key: s.listed.submitted_at for key, s in by_work(book.students()).items() if s.listed
        }
        if roster is not None:
            book.store.save_setting(roster)

        roster = book.store.setting(Roster)
        hand_ins = {hand_in.student: hand_in for hand_in in book.store.hand_ins()}
        download = under_known_ids(download, list(hand_ins.values()), roster)
        self._submissions = {s.student: s for s in download.submissions}
        for student, submission in self._submissions.items():
            hand_ins[student] = describe(submission, hand_ins.get(student))
        self._students = by_work(enrol(list(hand_ins.values()), roster))

    def __len__(self) -> int:
        return len(self._students)

    def pending(self, skipped: Callable[[], None]) -> Iterator[tuple[str, dict[str, bytes]]]:
        """Read the submissions one by one, and yield the students to grade, with their files."""
        store = self._book.store
        for student in self._students:
            submission = self._submissions.get(student)
            if submission and not take_in(
                store,
                submission,
                listed_time=self._listed_times.get(student),
                even_if_older=self._even_if_older,
            ):
                self.older.append(student)
            hand_in = store.hand_in(student)
            assert hand_in is not None
            if hand_in.problem or store.is_graded(student):
                skipped()
            else:
                yield student, store.files(hand_in.work)

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Within this, the gradebook counts as unfinished, and Ctrl-C loses no result."""
        self._book.store.commit()
        try:
            yield
        except (KeyboardInterrupt, GraderError):
            self._book.store.commit()
            raise
        self._book.store.commit()

    def save(self, result: SubmissionResult) -> SubmissionResult:
        """Keep what the checks found, and return the result that counts."""
        store = self._book.store
        store.save_result(result)
        if time.monotonic() - self._committed_at > _COMMIT_SECONDS:
            store.commit()
            self._committed_at = time.monotonic()
        student = replace(self._students[result.student], hand_in=store.hand_in(result.student))
        return self._book.result(student)

    def finish(self) -> None:
        self._book.save_settings(replace(self._book.settings, unfinished=()))


def _text(path: Path) -> str:
    return os.fsencode(os.path.abspath(path)).decode(errors="replace")
