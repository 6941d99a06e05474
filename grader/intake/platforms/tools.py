"""Folders that another grading tool has laid out: Gradescope's export and nbgrader's submitted/."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from grader.errors import GraderError, UnreadableError
from grader.intake.files.contents import MAX_BYTES, MAX_MEGABYTES, peek, read_files
from grader.intake.files.names import Names
from grader.intake.files.tree import FileNode, FolderNode, Node
from grader.intake.model import Download, IdKind, Platform, Submission
from grader.intake.times import read_time
from grader.text import decode_text

GRADESCOPE_METADATA = "submission_metadata.yml"
NBGRADER_TIMESTAMP = "timestamp.txt"
_MAX_YAML_DEPTH = 100

# What Gradescope says about each submission, by the name of its folder.
Records = dict[str, dict[str, Any]]


def read_gradescope(records: Records, nodes: Sequence[Node]) -> Download | None:
    attempts: dict[tuple[str, str], list[Submission]] = {}
    strays = []
    for node in nodes:
        if node.name in records and isinstance(node, FileNode | FolderNode):
            for submission in _gradescope_submissions(node, records[node.name]):
                attempts.setdefault((submission.student, submission.name), []).append(submission)
        elif node.name != GRADESCOPE_METADATA:
            strays.append(node.origin)
    latest = (
        max(own, key=lambda s: s.submitted_at.timestamp() if s.submitted_at else 0)
        for own in attempts.values()
    )
    return Download(submissions=tuple(latest), strays=tuple(strays)) if attempts else None


def gradescope_records(metadata: FileNode) -> Records:
    import yaml

    if metadata.size() > MAX_BYTES:
        raise GraderError(f"{metadata.origin} is larger than {MAX_MEGABYTES} MB.")
    damaged = GraderError(f"{metadata.origin} is damaged. Export the submissions again.")
    # The base loader leaves every value as text, so that an id keeps its leading zeros.
    loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    # Exports have been seen with stray ends of document in the middle.
    text = re.sub(r"(?m)^\.\.\. *$", "", decode_text(metadata.read(MAX_BYTES)))
    try:
        # Deep nesting overflows the loader's stack, which no exception reports.
        depth = 0
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_YAML_DEPTH:
                raise damaged
        documents = [found for found in yaml.load_all(text, loader) if isinstance(found, dict)]
    except yaml.YAMLError as error:
        raise damaged from error
    return {
        name: {key: record.get(key, ()) for key in (":submitters", ":created_at")}
        for document in documents
        for name, record in document.items()
        if isinstance(record, dict)
    }


def _gradescope_submissions(node: Node, record: dict[str, Any]) -> Iterator[Submission]:
    """Each member of a group gets the group's work."""
    submitters = [person for person in record[":submitters"] if isinstance(person, dict)]
    for person in submitters or [{}]:
        number, email, name = (_text(person.get(key)) for key in (":sid", ":email", ":name"))
        ids = {IdKind.NUMBER: number, IdKind.EMAIL: email}
        yield Submission(
            student=number or email or node.name,
            name=name,
            read_files=partial(
                read_files, {"" if isinstance(node, FolderNode) else node.name: node}
            ),
            origin=node.origin,
            platform=Platform.GRADESCOPE,
            submitted_at=read_time(_text(record[":created_at"])),
            platform_key=node.name,
            ids=tuple(kind.of(value) for kind, value in ids.items() if value),
        )


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) and value not in ("~", "null") else ""


def read_nbgrader(nodes: Sequence[Node], names: Names) -> Download | None:
    """`submitted/<student>/<assignment>/`, where a student's other assignments lie alongside."""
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
