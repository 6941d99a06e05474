"""An answer that may lie in a file that could not be read withholds the grade."""

import posixpath
from collections.abc import Iterator

from grader.archives import refuse_hidden_work
from grader.errors import UnreadableError
from grader.judge.search import Found
from grader.result import Outcome
from grader.source import SubmissionCode
from grader.text import listing

# Beside code with work they are its printout, or a report.
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".html", ".htm", ".url", ".webloc")


def require_all_read(submission: SubmissionCode, graded: list[Found]) -> None:
    """Call it when points were lost."""
    has_work = not all(found.scored.is_blank for found in graded)
    for doubt in _doubts(submission, graded, has_work):
        score = round(sum(found.scored.score for found in graded), 6)
        rest = f" It may hold better work: the other files score {score:g}." if has_work else ""
        raise UnreadableError(doubt + rest)
    if not (has_work or _is_about_task(submission)):
        paths = listing([entry.path for entry in submission.entries])
        raise UnreadableError(
            f"Nothing that {submission.task.name} asks for is defined in {paths}."
        )


def _is_about_task(submission: SubmissionCode) -> bool:
    names = submission.task.names
    return bool(submission.misplaced or submission.answering(names)) or any(
        submission.is_named(entry.path) or not names.isdisjoint(entry.script.binders)
        for entry in submission.entries
    )


def _doubts(submission: SubmissionCode, graded: list[Found], has_work: bool) -> Iterator[str]:
    task = submission.task
    lost = [found.scored for found in graded if not found.scored.is_full]
    is_missing = any(scored.has(Outcome.NOT_ATTEMPTED) for scored in lost)
    names = [name.encode() for scored in lost for name in scored.names]
    handed_out = {posixpath.basename(path) for path in task.given}
    for path, data in submission.files.items():
        if posixpath.basename(path) in handed_out and path not in submission.unread:
            continue
        is_named = submission.is_named(path)
        if reason := submission.unread.get(path):
            text = data.replace(b"\0", b"")
            mentions = any(name in text for name in names)
            if not has_work or (text.strip() and (is_named or mentions or is_missing)):
                yield reason
        elif not has_work and path.lower().endswith(_DOCUMENTS):
            yield f"The code holds no answer, and {path} is not a script or a notebook."
        elif is_missing or is_named:
            try:
                refuse_hidden_work(path, data)
            except UnreadableError as error:
                yield str(error)
