"""The reports as a zip, named so that a platform hands each student their own."""

import io
import re
import zipfile
from pathlib import Path

from grader.errors import GraderError
from grader.exports.model import Exported, Grades, LeftOut, Student
from grader.files import write_whole
from grader.intake.model import IdKind, Platform
from grader.reports import render_report, report_name
from grader.result import Status

_RETURNS_FILES = (Platform.CANVAS, Platform.MOODLE, Platform.BRIGHTSPACE)
_FILE_NAME = "feedback.html"


def platform_of_class(book: Grades) -> Platform | None:
    """The platform that the submissions came from, if it can return files."""
    sources = {student.platform for student in book.students()}
    platforms = [platform for platform in _RETURNS_FILES if platform in sources]
    if len(platforms) > 1:
        formats = " and ".join(f"{platform}-feedback" for platform in platforms)
        raise GraderError(f"The submissions came from several platforms. Export {formats}.")
    return platforms[0] if platforms else None


def write_feedback_zip(book: Grades, platform: Platform | None, *, to: Path) -> Exported:
    names = {student.student: _name(student, platform) for student in book.students()}
    if platform and not any(names.values()):
        raise GraderError(
            f"No submission came from {platform.title()}, so it could not tell whose a report is. "
            "Export `reports` instead."
        )
    content = io.BytesIO()
    unmatched = []
    written = set()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for result in book.results():
            name = names[result.student]
            if result.status is Status.MISSING and result.score is None:
                continue
            if name and name not in written:
                written.add(name)
                archive.writestr(name, render_report(book.outline, result))
            elif result.status not in (Status.MISSING, Status.EXCUSED):
                reason = "the download has no file of theirs to attach it to"
                unmatched.append(LeftOut(result.student, result.name, reason))
    write_whole(to, content.getvalue())
    notes = (f"The files are named for upload to {platform.title()}.",) if platform else ()
    return Exported(path=to, count=len(written), notes=notes, unmatched=tuple(unmatched))


def _name(student: Student, platform: Platform | None) -> str:
    if platform is None:
        return report_name(student.student)
    if student.platform == platform:
        # Canvas ignores a name without an attachment's number after the user's.
        attached = re.search(rf"{re.escape(student.student)}_\d+_$", student.platform_key)
        if platform is Platform.CANVAS and not attached:
            return ""
        return student.platform_key + _FILE_NAME
    # Work that came by mail still has its participant number, if the worksheet was the roster.
    numbers = [id_.partition(":")[2] for id_ in student.ids if id_.startswith(IdKind.MOODLE.of(""))]
    if platform is Platform.MOODLE and numbers:
        name = re.sub(r"[\W_]+", " ", student.name).strip() or "Participant"
        return f"{name}_{numbers[0]}_assignsubmission_file/{_FILE_NAME}"
    return ""
