"""A run, as the gradebook sees it. Each step is a short transaction, so others can work too.

1. `take_in` stores the files of new attempts. Nobody sees them yet.
2. `begin` makes them count, and queues everyone who needs grading.
3. `save` stores results as they come in.
4. `finish` writes the history. Until then the gradebook is not complete.
"""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from grader.errors import GraderError
from grader.gradebook.attempts import is_older, read_attempt, replace_attempt
from grader.gradebook.book import open_gradebook
from grader.gradebook.database import FILE_NAME
from grader.gradebook.fingerprint import differences
from grader.gradebook.locks import locked
from grader.gradebook.model import Attempt, Fingerprint, Move, Settings
from grader.gradebook.owners import under_known_ids
from grader.gradebook.store import open_store
from grader.gradebook.students import by_work, enrol
from grader.intake import Download, Roster
from grader.result import Outline, SubmissionResult

Item = TypeVar("Item")

# Each commit waits for the disk, so files and results are saved in batches.
_BATCH_SECONDS = 0.5


class Update:
    def __init__(self, folder: Path, new_roster: Roster | None) -> None:
        self.folder = folder
        self._new_roster = new_roster
        with open_store(folder) as store:
            # As they were before the run. Only a run changes attempts and results.
            self.settings = store.setting(Settings)
            self.attempts = {attempt.student: attempt for attempt in store.attempts()}
            self._graded = store.graded()
            self._earlier_roster = store.setting(Roster)
        self.roster = new_roster or self._earlier_roster
        self._incoming: dict[str, Attempt] = {}
        # Students for whom the gradebook has a later attempt than the download.
        self.older: list[str] = []

    @property
    def attempts_now(self) -> dict[str, Attempt]:
        return self.attempts | self._incoming

    def files(self, attempt: Attempt) -> dict[str, bytes]:
        with open_store(self.folder) as store:
            return store.files(attempt.work)

    def has_changed(self, fingerprint: Fingerprint) -> bool:
        """Then everyone is graded again, so that a class never mixes two versions of the tests."""
        return self.settings is None or self.settings.fingerprint != fingerprint

    def to_grade(self, fingerprint: Fingerprint) -> list[Attempt]:
        graded = set() if self.has_changed(fingerprint) else self._graded
        return [
            attempt
            for student, attempt in sorted(self.attempts_now.items())
            if not attempt.problem
            and (student not in graded or attempt.work != self.attempts[student].work)
        ]

    def take_in(self, download: Download, *, even_if_older: bool) -> None:
        attempts = list(self.attempts.values())
        students = by_work(enrol(attempts, self._earlier_roster))
        listed_times = {key: s.listed.submitted_at for key, s in students.items() if s.listed}
        with in_batches(self._save_files) as save_files, open_store(self.folder) as store:
            for submission in under_known_ids(download, attempts, self.roster).submissions:
                student = submission.student
                earlier = self.attempts.get(student)
                attempt, files = read_attempt(
                    submission, earlier, listed_time=listed_times.get(student)
                )
                if earlier and not even_if_older and is_older(store, attempt, earlier):
                    self.older.append(student)
                elif attempt != earlier:
                    self._incoming[student] = attempt
                    save_files((attempt.work, files))

    def begin(self, new: Settings, handout: Mapping[str, bytes]) -> None:
        """Of `new`, the deadline is not used, and the strays are added to those of other paths."""
        with open_store(self.folder, write=True) as store:
            old = store.setting(Settings) or new
            strays = {place: names for place, names in (old.strays | new.strays).items() if names}
            store.save_setting(replace(new, deadline=old.deadline, strays=strays))
            store.save_handout(handout)
            if self._new_roster:
                store.save_setting(self._new_roster)
            causes = differences(old.fingerprint, new.fingerprint)
            for student in self.attempts:
                for cause in causes:
                    store.save_cause(student, cause)
                if _shape(old.outline) != _shape(new.outline):
                    store.drop_result(student)
            for student, attempt in self._incoming.items():
                replace_attempt(store, attempt, self.attempts.get(student))
            for attempt in self.to_grade(new.fingerprint):
                store.queue(attempt.student)

    def save(self, results: Sequence[SubmissionResult]) -> None:
        with open_store(self.folder, write=True) as store:
            for result in results:
                store.save_result(result)

    def finish(self) -> list[Move]:
        with open_gradebook(self.folder, write=True) as book:
            book.save_settings(replace(book.settings, unfinished=()))
            book.record_moves("graded again, or the roster changed")
            return book.moves

    def _save_files(self, works: Sequence[tuple[str, dict[str, bytes]]]) -> None:
        with open_store(self.folder, write=True) as store:
            for work, files in works:
                store.save_files(work, files)


@contextmanager
def updating(folder: Path, roster: Roster | None) -> Iterator[Update]:
    """One run at a time. A first run that fails before `begin` leaves nothing behind."""
    new_folders: list[Path] = []
    try:
        try:
            new_folders = [place for place in (folder, *folder.parents) if not place.exists()]
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            cause = "It is a file" if isinstance(error, FileExistsError) else error.strerror
            raise GraderError(f"Cannot write {folder}: {cause}.") from error
        refusal = f"{folder} is in use by another `grade run`. Try again when it has ended."
        with locked(folder, "run", refusal=refusal):
            try:
                # An idle connection, since the last one to close stops to tidy up the file.
                with open_store(folder):
                    yield Update(folder, roster)
            except BaseException:
                _remove_if_unused(folder)
                raise
    except BaseException:
        for place in new_folders:
            with suppress(OSError):
                place.rmdir()
        raise


@contextmanager
def in_batches(save: Callable[[list[Item]], None]) -> Iterator[Callable[[Item], None]]:
    """A function that collects items for `save`. The last are saved also after Ctrl-C."""
    batch: list[Item] = []
    saved_at = time.monotonic()

    def add(item: Item) -> None:
        nonlocal saved_at
        batch.append(item)
        if time.monotonic() - saved_at > _BATCH_SECONDS:
            save(batch)
            batch.clear()
            saved_at = time.monotonic()

    try:
        yield add
    finally:
        if batch:
            save(batch)


def path_as_text(path: Path) -> str:
    return os.fsencode(os.path.abspath(path)).decode(errors="replace")


def _shape(outline: Outline) -> list[tuple[str, float]]:
    """While this stays the same, an outdated result can still be shown."""
    return [(exercise.name, exercise.max_score) for exercise in outline.exercises]


def _remove_if_unused(folder: Path) -> None:
    with suppress(GraderError, OSError):
        with open_store(folder) as store:
            is_unused = store.setting(Settings) is None
        if is_unused:
            (folder / FILE_NAME).unlink()
