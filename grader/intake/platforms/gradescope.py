"""Gradescope's export: a folder for each submission, and one file that says whose each is."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from grader.archives.entries import MAX_BYTES, MAX_MEGABYTES
from grader.errors import GraderError
from grader.intake.files.contents import read_files
from grader.intake.files.tree import FileNode, FolderNode, Node
from grader.intake.model import Download, IdKind, Platform, Submission
from grader.intake.times import read_time
from grader.text import decode_text

GRADESCOPE_METADATA = "submission_metadata.yml"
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

    if metadata.size > MAX_BYTES:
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
