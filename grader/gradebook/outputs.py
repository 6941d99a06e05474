"""The files beside the gradebook. Each is written only when it is not as it should be."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from msgspec import json

from grader import reports
from grader.errors import GraderError
from grader.exports import grades_csv
from grader.files import PARTIAL_SUFFIX, write_whole
from grader.gradebook.basis import grader_fingerprint
from grader.gradebook.book import Gradebook
from grader.gradebook.store import digest
from grader.gradebook.students import Student
from grader.reports.names import REPORTS_FOLDER
from grader.result import SubmissionResult

CLASS_PAGE = "index.html"
GRADES = "grades.csv"
SUBMISSIONS_FOLDER = "submissions"


class Outputs:
    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._stamps = book.store.stamps()
        # For each student, the digest of all that their report is made from.
        self._sources: dict[str, str] = {}

    def write_report(self, result: SubmissionResult) -> None:
        book = self._book
        source = digest(json.encode([grader_fingerprint(), book.outline, result]))
        self._sources[result.student] = source
        name = _page(REPORTS_FOLDER, result.student)
        self._keep(name, source, lambda: reports.render_report(book.outline, result))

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
        self._keep(name, hand_in.work, lambda: reports.render_submission(files, title=title))
        return self._path(name)

    def write_class(self, students: list[Student]) -> None:
        """Write the table and the class page, once every student has a report."""
        book = self._book
        shown = {
            student.student: name
            for student in students
            if student.hand_in
            and self._is_current(
                name := _page(SUBMISSIONS_FOLDER, student.student), student.hand_in.work
            )
        }
        sources = [self._sources[student.student] for student in students]
        source = digest(json.encode([book.outline, sources]))
        self._keep(GRADES, source, lambda: grades_csv(book.outline, map(book.result, students)))
        self._keep(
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

    def _keep(self, name: str, source: str, render: Callable[[], str]) -> None:
        if not self._is_current(name, source):
            write_whole(self._path(name), render())
            self._stamps[name] = self._stamp(name, source)
            self._book.store.save_stamp(name, self._stamps[name])

    def _path(self, name: str) -> Path:
        # The name on disk is UTF-8, as the links to it are, whatever the locale.
        return self._book.folder / os.fsdecode(name.encode())

    def _is_current(self, name: str, source: str) -> bool:
        return name in self._stamps and self._stamps[name] == self._stamp(name, source)

    def _stamp(self, name: str, source: str) -> str:
        """With the file's size and time, since a killed run leaves files that it never recorded."""
        try:
            found = self._path(name).stat()
        except OSError:
            return ""
        return f"{source} {found.st_size} {found.st_mtime_ns}"

    def _remove_all_but(self, wanted: set[str]) -> None:
        """Of the files that were written here, that is. The instructor's own are left alone."""
        folder = self._book.folder
        for name in self._stamps.keys() - wanted:
            with suppress(OSError):
                self._path(name).unlink(missing_ok=True)
                self._book.store.drop_stamp(name)
        for place in (folder, folder / REPORTS_FOLDER, folder / SUBMISSIONS_FOLDER):
            for partial in place.glob(f".*{PARTIAL_SUFFIX}"):
                with suppress(OSError):
                    partial.unlink()


def _page(folder: str, student: str) -> str:
    return f"{folder}/{reports.report_name(student)}"
