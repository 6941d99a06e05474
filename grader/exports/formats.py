"""One entry point for every format."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from grader.errors import GraderError
from grader.exports.model import Exported, Format
from grader.exports.plain import grades_csv, grades_json, grades_xlsx
from grader.files import write_whole
from grader.gradebook import Gradebook
from grader.intake.model import Platform
from grader.keeping import replacing

_SHEETS = (Format.CANVAS, Format.MOODLE, Format.BLACKBOARD, Format.BRIGHTSPACE)
_PLAIN: dict[Format, Callable[[Gradebook], str | bytes]] = {
    Format.CSV: lambda book: grades_csv(book.outline, book.results()),
    Format.XLSX: grades_xlsx,
    Format.JSON: lambda book: b"".join(grades_json(book)),
}


def export(
    book: Gradebook,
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
    book.require_complete()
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
        return _keeping(path, lambda: fill_sheet(sheet, book, to=path, column=column))
    if file or column:
        raise GraderError(f"The format {format} fills in no file. To name its output, use --to.")
    if format in _PLAIN:
        path = _destination(book, to, f".{format}")
        with replacing(path) as notes:
            write_whole(path, _PLAIN[format](book))
        return Exported(path=path, count=len(book.students()), notes=tuple(notes))
    if format is Format.REPORTS:
        platform = platform_of_class(book)
    else:
        platform = Platform(format.removesuffix("-feedback"))
    path = _destination(book, to, f"-{format}.zip")
    return _keeping(path, lambda: write_feedback_zip(book, platform, to=path))


def _keeping(path: Path, write: Callable[[], Exported]) -> Exported:
    with replacing(path) as notes:
        done = write()
    return replace(done, notes=(*done.notes, *notes))


def _destination(book: Gradebook, to: Path | None, ending: str) -> Path:
    if to and to.suffix == ".sqlite":
        raise GraderError(f"{to} is the name of a gradebook. Name another file with --to.")
    if to and not to.is_dir():
        return to
    return (to or book.folder / "exports") / f"{book.outline.assignment}{ending}"
