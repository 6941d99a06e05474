"""Grades as CSV, xlsx and JSON, for no platform in particular."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import msgspec

from grader.gradebook import Gradebook
from grader.result import Outline, Status, SubmissionResult, format_points

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet

_Row = list[str | float | None]

_MARKS_HEADER: _Row = ["student", "exercise", "score", "rubric items", "comments"]
_FORMULA_STARTS = ("=", "+", "-", "@")


def grades_csv(outline: Outline, results: Iterable[SubmissionResult]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    for row in _rows(outline, results):
        writer.writerow(map(_csv_cell, row))
    return text.getvalue()


def grades_xlsx(book: Gradebook) -> bytes:
    from openpyxl import Workbook

    workbook = Workbook()
    _fill(workbook.worksheets[0], "Grades", _rows(book.outline, book.results()))
    if marks := list(_marks(book.results())):
        _fill(workbook.create_sheet(), "Marks", [_MARKS_HEADER, *marks])
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def grades_json(book: Gradebook) -> Iterator[bytes]:
    """One JSON document with a line for each submission, in pieces, since it can be large."""
    outline = book.outline
    head = {
        "assignment": outline.assignment,
        "title": outline.title,
        "max_score": outline.max_score,
        "seed": book.seed,
        "strays": book.strays,
    }
    yield msgspec.json.encode(head).removesuffix(b"}") + b',"submissions":['
    for number, result in enumerate(book.results()):
        yield (b",\n" if number else b"\n") + msgspec.json.encode(result)
    yield b"\n]}\n"


def _fill(sheet: "Worksheet", title: str, rows: Iterable[_Row]) -> None:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    sheet.title = title
    sheet.freeze_panes = "B2"
    for number, row in enumerate(rows, start=1):
        for column, value in enumerate(row, start=1):
            if not isinstance(value, str):
                sheet.cell(number, column, value)
                continue
            cell = sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
            # Text even when it starts with "=".
            cell.data_type = "s"
            if number == 1:
                sheet.column_dimensions[cell.column_letter].width = max(14, len(value) + 2)


def _marks(results: Iterable[SubmissionResult]) -> Iterator[_Row]:
    for result in results:
        for one in result.exercises:
            is_marked = one.by_hand or one.rubric_items or one.remarks or one.credit
            if is_marked and one.score is not None:
                items = (f"{item.text} ({item.points:+g})" for item in one.rubric_items)
                comments = (remark.text for remark in one.remarks)
                yield [result.student, one.name, one.score, "\n".join(items), "\n".join(comments)]


def _rows(outline: Outline, results: Iterable[SubmissionResult]) -> Iterator[_Row]:
    names = [exercise.name for exercise in outline.exercises]
    yield ["student", *names, "total", "max", "status"]
    for result in results:
        has_scores = result.score is not None or result.status is Status.UNMARKED
        exercises = result.exercises if has_scores else ()
        scores = {exercise.name: exercise.score for exercise in exercises}
        yield [
            result.student,
            *map(scores.get, names),
            result.score,
            result.max_score,
            result.status.value,
        ]


def _csv_cell(value: str | float | None) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        # A spreadsheet would run it as a formula.
        return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value
    return format_points(value)
