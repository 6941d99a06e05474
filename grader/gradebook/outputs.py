"""The files beside the gradebook. Each is written only when it is not as it should be."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

from msgspec import json

from grader import reports
from grader.errors import GraderError
from grader.exports import grades_csv
from grader.files import PARTIAL_SUFFIX
from grader.gradebook.basis import grader_fingerprint
from grader.gradebook.book import Gradebook
from grader.gradebook.stamps import Stamp, read_stamps, save_stamp, size_and_time
from grader.gradebook.store import digest
from grader.gradebook.students import Student
from grader.keeping import remove_keeping, write_keeping
from grader.reports.names import REPORTS_FOLDER
from grader.result import SubmissionResult

CLASS_PAGE = "index.html"
GRADES = "grades.csv"
SUBMISSIONS_FOLDER = "submissions"


class Outputs:
    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._stamps = read_stamps(book.store, self._path)
        # For each student, the digest of all that their report is made from.
        self._sources: dict[str, str] = {}

    def write_report(self, result: SubmissionResult) -> None:
        book = self._book
        source = digest(json.encode([grader_fingerprint(), book.outline, result]))
        self._sources[result.student] = source
        name = _page(REPORTS_FOLDER, result.student)
        self._update(name, source, lambda: reports.render_report(book.outline, result))

    def write_submission(self, student: Student) -> Path:
        """Render the work as it was handed in."""
        hand_in = student.hand_in
        if hand_in is None:
            raise GraderError(f"{student.student} has handed in nothing.")
        if hand_in.problem:
            raise GraderError(f"Cannot show {hand_in.origin}: {hand_in.problem}")
        name = _page(SUBMISSIONS_FOLDER, student.student)
        files = self._book.store.files(hand_in.work)
        title = f"{self._book.outline.title}: {student.name or student.student}"
        self._update(name, hand_in.work, lambda: reports.render_submission(files, title=title))
        return self._path(name)

    def write_class(self, students: list[Student]) -> None:
        """Write the table and the class page, once every student has a report."""
        book = self._book
        shown = {
            student.student: name
            for student in students
            if student.hand_in
            and self._is_made_from(
                name := _page(SUBMISSIONS_FOLDER, student.student), student.hand_in.work
            )
        }
        sources = [self._sources[student.student] for student in students]
        source = digest(json.encode([book.outline, sources]))
        self._update(GRADES, source, lambda: grades_csv(book.outline, map(book.result, students)))
        self._update(
            CLASS_PAGE,
            digest(json.encode([source, book.strays, shown])),
            lambda: reports.render_class_page(
                book.outline,
                map(book.result, students),
                strays=book.strays,
                handed_in={student: quote(name) for student, name in shown.items()},
            ),
        )
        wanted = {_page(REPORTS_FOLDER, student.student) for student in students}
        self._remove_all_but({GRADES, CLASS_PAGE, *wanted, *shown.values()})

    def _update(self, name: str, source: str, render: Callable[[], str]) -> None:
        path, stamp = self._path(name), self._stamps.get(name)
        # With the file's size and time, since a killed run leaves files that it never recorded.
        if stamp and (stamp.source, stamp.size, stamp.time) == (source, *size_and_time(path)):
            return
        content = render().encode()
        if copy := write_keeping(path, content, partial(self._is_ours, name)):
            self._book.kept[path] = copy
        self._stamps[name] = Stamp(source, *size_and_time(path), digest(content))
        save_stamp(self._book.store, name, self._stamps[name])

    def _path(self, name: str) -> Path:
        # The name on disk is UTF-8, as the links to it are, whatever the locale.
        return self._book.folder / os.fsdecode(name.encode())

    def _is_made_from(self, name: str, source: str) -> bool:
        stamp = self._stamps.get(name)
        return stamp is not None and stamp.source == source and self._path(name).is_file()

    def _is_ours(self, name: str, content: bytes) -> bool:
        return name in self._stamps and self._stamps[name].content == digest(content)

    def _remove_all_but(self, wanted: set[str]) -> None:
        """Of the files that were written here, that is. The instructor's own are left alone."""
        for name in self._stamps.keys() - wanted:
            path = self._path(name)
            with suppress(OSError):
                if copy := remove_keeping(path, partial(self._is_ours, name)):
                    self._book.kept[path] = copy
                self._book.store.drop_stamp(name)
        pages = (f"{folder}/.*.html" for folder in (REPORTS_FOLDER, SUBMISSIONS_FOLDER))
        for pattern in (f".{GRADES}", f".{CLASS_PAGE}", *pages):
            for unfinished in self._book.folder.glob(pattern + PARTIAL_SUFFIX):
                with suppress(OSError):
                    unfinished.unlink()


def _page(folder: str, student: str) -> str:
    return f"{folder}/{reports.report_name(student)}"
