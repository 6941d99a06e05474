"""One entry point for every format."""

import io
from pathlib import Path

from grader.errors import GraderError
from grader.exports.model import Exported, Format, Grades
from grader.exports.plain import write_grades_csv, write_grades_xlsx, write_json
from grader.files import write_whole
from grader.intake.model import Platform

_SHEETS = (Format.CANVAS, Format.MOODLE, Format.BLACKBOARD, Format.BRIGHTSPACE)
_PLAIN = (Format.CSV, Format.XLSX, Format.JSON)


def export(
    book: Grades,
    format: Format | str,
    *,
    file: Path | None = None,
    to: Path | None = None,
    column: str | None = None,
) -> Exported:
    """Write a gradebook's grades or reports in one format.

    `file` is the instructor's own export from the platform, of which a filled-in copy is written,
    and `column` names its column for this assignment. `to` is the file or folder to write to: by
    default `exports/` beside the gradebook.
    """
    from grader.exports.feedback import platform_of_class, write_feedback_zip
    from grader.exports.fill import fill_sheet, read_sheet

    if format not in list(Format):
        raise GraderError(f'There is no format "{format}". Choose from {", ".join(Format)}.')
    format = Format(format)
    if format in _SHEETS:
        sheet = read_sheet(file, Platform(format))
        source = sheet.table.path
        # Blackboard wants its tab-separated text to be called .xls.
        suffix = source.suffix if sheet.table.text_format and source.suffix else ".csv"
        path = _destination(book, to, f"-{format}{suffix}")
        if path != to and path.exists() and path.samefile(source):
            raise GraderError(
                f"Writing {path} would replace your own file. Name another with --to."
            )
        return fill_sheet(sheet, book, to=path, column=column)
    if file or column:
        raise GraderError(f"The format {format} fills in no file. To name its output, use --to.")
    if format in _PLAIN:
        return _write_plain(book, format, _destination(book, to, f".{format}"))
    if format is Format.REPORTS:
        platform = platform_of_class(book)
    else:
        platform = Platform(format.removesuffix("-feedback"))
    return write_feedback_zip(book, platform, to=_destination(book, to, f"-{format}.zip"))


def _destination(book: Grades, to: Path | None, ending: str) -> Path:
    if to and not to.is_dir():
        return to
    return (to or book.folder / "exports") / f"{book.outline.assignment}{ending}"


def _write_plain(book: Grades, format: Format, path: Path) -> Exported:
    if format is Format.JSON:
        content = io.BytesIO()
        write_json(content, book.outline, book.results(), seed=book.seed, strays=book.strays)
        write_whole(path, content.getvalue())
    else:
        write = write_grades_csv if format is Format.CSV else write_grades_xlsx
        write(path, book.outline, book.results())
    return Exported(path=path, count=len(book.students()))
