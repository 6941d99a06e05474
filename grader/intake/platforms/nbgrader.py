"""nbgrader's folder `submitted/<student>/<assignment>/`."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from grader.errors import GraderError, UnreadableError
from grader.intake.files.code import peek
from grader.intake.files.contents import read_files
from grader.intake.files.names import NameRules
from grader.intake.files.tree import FileNode, FolderNode, Node
from grader.intake.model import Download, IdKind, Platform, Submission
from grader.intake.times import read_time
from grader.text import decode_text

NBGRADER_TIMESTAMP = "timestamp.txt"


def read_nbgrader(nodes: Sequence[Node], names: NameRules) -> Download | None:
    """This assignment's folder of each student, whose other assignments lie alongside."""
    handed_in = {node.name: _assignments(node) for node in nodes if isinstance(node, FolderNode)}
    if not any(handed_in.values()):
        return None
    known = {folder.name for folders in handed_in.values() for folder in folders}
    wanted = {name for name in known if names.is_assignment(name)}
    if not wanted:
        if not any(f.child(NBGRADER_TIMESTAMP) for fs in handed_in.values() for f in fs):
            return None
        if len(known) > 1:
            raise GraderError(
                f"nbgrader's folder has {', '.join(sorted(known))}, and none is named like the "
                "assignment. Name the folders to grade, as in submitted/*/NAME."
            )
        wanted = known
    submissions = []
    strays = []
    for node in nodes:
        folders = handed_in.get(node.name, [])
        own = [folder for folder in folders if folder.name in wanted]
        is_other_work = folders and all(folder.child(NBGRADER_TIMESTAMP) for folder in folders)
        if isinstance(node, FolderNode) and (own or not is_other_work):
            submissions.append(nbgrader_submission(node.name, own[0] if own else node))
        else:
            strays.append(node.origin)
    return Download(submissions=tuple(submissions), strays=tuple(strays))


def nbgrader_submission(student: str, folder: FolderNode) -> Submission:
    stamp = folder.child(NBGRADER_TIMESTAMP)
    return Submission(
        student=student,
        read_files=partial(_without_timestamp, folder),
        origin=folder.origin,
        platform=Platform.NBGRADER,
        submitted_at=read_time(decode_text(peek(stamp))) if isinstance(stamp, FileNode) else None,
        ids=(IdKind.UNKNOWN.of(student),),
    )


def _without_timestamp(folder: FolderNode) -> dict[str, bytes]:
    # Handing in the same work again changes the time, not the work.
    return read_files({n.name: n for n in folder.children() if n.name != NBGRADER_TIMESTAMP})


def _assignments(student: FolderNode) -> list[FolderNode]:
    with suppress(UnreadableError):
        return [node for node in student.children() if isinstance(node, FolderNode)]
    return []
