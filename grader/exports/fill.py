"""Writing grades into the instructor's own export from a platform, and changing nothing else."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from grader.errors import GraderError
from grader.exports.columns import Column, find_column
from grader.exports.model import Exported, LeftOut
from grader.files import write_whole
from grader.gradebook import Gradebook, Student
from grader.intake.model import Platform, RosterEntry
from grader.intake.platforms.canvas import TEST_STUDENT, is_anonymous
from grader.intake.rosters.matching import find_rows
from grader.intake.rosters.reading import ClassList, read_class_list
from grader.intake.rosters.table import TextFormat, cell, encode_table
from grader.result import Status, format_points
from grader.text import with_name

_EXCUSED_MARKS = {Platform.CANVAS: "EX"}
_ANONYMOUS = (
    "Canvas hides whose work this is, and imports no grade, while the grading is anonymous. "
    "Turn anonymous grading off or post the grades, grade a new download, take out the old one "
    "with `grade forget 'anon_*'`, and export again."
)
_MAX_NAMES = 10
_EXPORT_NAMES = {
    Platform.CANVAS: "Canvas gradebook export (Grades > Export)",
    Platform.MOODLE: "Moodle grading worksheet (the assignment's Download grading worksheet)",
    Platform.BLACKBOARD: "Blackboard gradebook download (Gradebook > Download)",
    Platform.BRIGHTSPACE: "Brightspace grades export (Grades > Enter Grades > Export)",
}


@dataclass(frozen=True, slots=True)
class _Grade:
    student: str
    name: str
    # None for excused.
    score: float | None
    # The student's row in the roster with which the score was worked out.
    listed: RosterEntry | None

    def left_out(self, reason: str) -> LeftOut:
        return LeftOut(self.student, self.name, reason)


def read_sheet(path: Path | None, platform: Platform) -> ClassList:
    if path is None:
        raise GraderError(f"Name the file to fill in: your {_EXPORT_NAMES[platform]}.")
    sheet = read_class_list(path)
    if sheet.platform is not platform:
        other = f" It looks like {sheet.platform.title()}'s." if sheet.platform else ""
        raise GraderError(f"{path} is not a {_EXPORT_NAMES[platform]}.{other}")
    return sheet


def fill_sheet(sheet: ClassList, book: Gradebook, *, to: Path, column: str | None) -> Exported:
    assert sheet.platform
    target = find_column(sheet, book.outline, wanted=column)
    factor, notes = _scale(sheet, target, book.outline.max_score)
    grades, withheld = _grades(book, sheet.platform)
    if grades and all(is_anonymous(grade.student) for grade in grades):
        raise GraderError(_ANONYMOUS)
    placed, unmatched = _place(grades, sheet, book.students())
    rows = [list(row) for row in sheet.table.rows]
    decimal_mark = "," if _has_decimal_commas(sheet, target) else "."
    count = 0
    replaced, drafts = [], []
    for index, grade in placed.items():
        row = rows[index]
        before = cell(row, target.index)
        if grade.score is not None and before.upper() == _EXCUSED_MARKS.get(sheet.platform):
            withheld.append(grade.left_out(f"excused in {sheet.platform.title()}"))
            continue
        if grade.score is None:
            text = _EXCUSED_MARKS[sheet.platform]
        else:
            points = grade.score if factor == 1 else round(grade.score * factor, 4)
            if refusal := _refusal(sheet, row, target, points) or _news(
                sheet.entries[index], grade
            ):
                unmatched.append(grade.left_out(refusal))
                continue
            text = format_points(points).replace(".", decimal_mark)
        row.extend([""] * (target.index + 1 - len(row)))
        row[target.index] = text
        count += 1
        who = with_name(grade.student, grade.name)
        replaced += [f"{who} from {before} to {text}"] * _is_another_grade(before, text)
        drafts += [who] * sheet.entries[index].is_draft
    notes += _listing("These had another grade on the platform:", replaced)
    notes += _listing("Moodle has these as drafts that were never submitted:", drafts)
    if sheet.table.text_format is None:
        # No platform imports a workbook, whose rows also come without their empty ends.
        rows = [row + [""] * (len(sheet.header) - len(row)) for row in rows if any(row)]
    write_whole(to, encode_table(rows, sheet.table.text_format or TextFormat()))
    return Exported(
        path=to,
        count=count,
        column=target.heading,
        notes=notes,
        withheld=tuple(withheld),
        unmatched=tuple(unmatched),
    )


def _grades(book: Gradebook, platform: Platform) -> tuple[list[_Grade], list[LeftOut]]:
    grades = []
    withheld = []
    for student, result in zip(book.students(), book.results(), strict=True):
        grade = _Grade(result.student, result.name, result.score, student.listed)
        excused = result.status is Status.EXCUSED
        if student.platform == Platform.CANVAS and student.name == TEST_STUDENT:
            withheld.append(grade.left_out("Canvas's test student"))
        elif result.score is not None or (excused and platform in _EXCUSED_MARKS):
            grades.append(grade)
        elif excused:
            withheld.append(grade.left_out(f"excused, which {platform.title()} cannot import"))
        else:
            withheld.append(grade.left_out(result.status.replace("_", " ")))
    return grades, withheld


def _place(
    grades: list[_Grade], sheet: ClassList, students: Sequence[Student]
) -> tuple[dict[int, _Grade], list[LeftOut]]:
    """The grade for each row's index, and the students who have no row of their own."""
    indexes = list(sheet.entries)
    positions = find_rows(list(sheet.entries.values()), students)
    claims = defaultdict(list)
    unmatched = []
    for grade in grades:
        for position in positions.get(grade.student, ()):
            claims[indexes[position]].append(grade)
        if grade.student not in positions:
            hidden = "anonymous: if you have graded it under a name since, `grade forget` it"
            reason = hidden if is_anonymous(grade.student) else "no row is certain to be theirs"
            unmatched.append(grade.left_out(reason))
    for index, rivals in claims.items():
        if len(rivals) > 1:
            reason = f"row {index + 1} fits {' and '.join(grade.student for grade in rivals[:5])}"
            unmatched += [grade.left_out(reason) for grade in rivals]
    return {index: rivals[0] for index, rivals in claims.items() if len(rivals) == 1}, unmatched


def _scale(sheet: ClassList, column: Column, own_maximum: float) -> tuple[float, tuple[str, ...]]:
    maximum = _maximum(sheet, column)
    ours = format_points(own_maximum)
    if not (maximum and own_maximum):
        return 1, (f"The file gives no maximum, so the scores are out of {ours}.",)
    if maximum == own_maximum:
        return 1, ()
    return maximum / own_maximum, (
        f"Scores are scaled from {ours} points to the column's {format_points(maximum)}.",
    )


def _maximum(sheet: ClassList, column: Column) -> float:
    text = column.maximum
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text) and not text.endswith(".000"):
        raise GraderError(
            f'{sheet.table.path}: the maximum "{text}" of "{column.title}" can be read two ways. '
            "Write it with two decimals and no thousands separator."
        )
    # Only the last mark is a decimal one: 1,000.00 and 1.000,00.
    number = re.sub(r"\s|[.,](?=.*[.,])", "", text).replace(",", ".") or "0"
    if not re.fullmatch(r"\d{1,9}(\.\d*)?([eE][+-]?0?\d)?", number):
        raise GraderError(
            f'{sheet.table.path}: the maximum "{text}" of "{column.title}" is not a number.'
        )
    return float(number)


def _has_decimal_commas(sheet: ClassList, column: Column) -> bool:
    cells = [column.maximum, *(cell(sheet.table.rows[i], column.index) for i in sheet.entries)]
    return any(re.fullmatch(r"[\d.]+,\d+", text) for text in cells)


def _refusal(sheet: ClassList, row: list[str], column: Column, points: float) -> str:
    """Why the platform would skip this row, which it does without a word."""
    if sheet.platform is Platform.CANVAS and cell(row, column.index) == "N/A":
        return "Canvas takes no grade: it is not assigned to them, or the grading is anonymous"
    if sheet.worksheet is None:
        return ""
    if sheet.worksheet.is_locked(row):
        return "the grade is locked in Moodle"
    if points < 0 or points > (_maximum(sheet, column) or points):
        return f"Moodle takes no grade of {format_points(points)} out of {column.maximum}"
    return ""


def _news(row: RosterEntry, grade: _Grade) -> str:
    """What a fresh Moodle worksheet says that the one behind the grade did not."""
    known = grade.listed
    if not (known and known.submitted_at and row.submitted_at):
        return ""
    if row.submitted_at > known.submitted_at:
        return "handed in again since: grade a new download, with this worksheet as --roster"
    if row.due and row.due > (known.due or datetime.min):
        return "has a later due date by now: give this worksheet to `grade roster`"
    return ""


def _is_another_grade(before: str, after: str) -> bool:
    numbers = [text.replace(",", ".") for text in (before, after)]
    if not re.fullmatch(r"-?\d+(\.\d+)?", numbers[0]):
        return False
    # Platforms show two decimals.
    return after in _EXCUSED_MARKS.values() or abs(float(numbers[0]) - float(numbers[1])) > 0.0051


def _listing(heading: str, items: list[str]) -> tuple[str, ...]:
    more = [f"and {len(items) - _MAX_NAMES} more"] * (len(items) > _MAX_NAMES)
    return (heading, *(f"  {item}" for item in items[:_MAX_NAMES] + more)) if items else ()
