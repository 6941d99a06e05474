"""From the paths on the command line to the submissions in them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile
from pathlib import Path

from grader.archives import can_be_opened, refuse_other_archive
from grader.errors import AmbiguousError, GraderError, UnreadableError
from grader.intake.downloads.companions import read_with_companions
from grader.intake.downloads.evidence import Evidence
from grader.intake.downloads.layout import Layout, entries, files_submission, is_handed_in, join
from grader.intake.files.contents import MAX_FILES, is_work, read_files
from grader.intake.files.names import (
    Names,
    is_a_title,
    is_surely_a_student,
    looks_like_an_id,
    names_a_class,
    stem,
    surely_names_a_class,
)
from grader.intake.files.tree import FileNode, FolderNode, Node, disk_name, open_path
from grader.intake.files.unpacking import unpack
from grader.intake.model import Download, Submission
from grader.intake.platforms.named import receipt_name
from grader.intake.platforms.tools import NBGRADER_TIMESTAMP, nbgrader_submission, read_nbgrader

# How far above a file its student's folder may be.
_MAX_CLIMB = 3


def read_download(
    paths: Sequence[Path],
    *,
    assignment: str,
    ignore: Sequence[Path] = (),
    student: str | None = None,
    graded: Iterable[str] = (),
    known: Iterable[str] = (),
) -> Download:
    """List the submissions in the paths, ordered by student. No submission's files are kept.

    The folders in `ignore` are neither a student nor a part of anyone's work. A folder that is
    named `student` is taken for one student's, unless it is plainly a class. `graded` has the names
    that the assignment asks for, and `known` the ids and names of students. Both help to tell a
    class from one student's work.
    """
    ignored = frozenset(str(folder) for path in ignore for folder in _with_bare_parents(path))
    names = Names(assignment)
    # A file graded by itself can leave a student who is called like any folder.
    known = frozenset(
        name.casefold() for name in known if not (names.is_impersonal(name) or names_a_class(name))
    )
    layout = Layout(names, Evidence(names, frozenset(graded), student, known), ignored)
    siblings: dict[Path, dict[Path, Node]] = defaultdict(dict)
    for path in paths:
        absolute = Path(os.path.abspath(path))
        siblings[absolute.parent][absolute] = _open(path, ignored)
    download = join(
        download
        for parent, nodes in siblings.items()
        for download in _read_siblings(parent, nodes, layout, alone=len(paths) == 1)
    )
    if not download.submissions:
        raise GraderError(f"{paths[0]} holds no submission." if paths else "No path to grade.")
    by_student = defaultdict(list)
    for submission in download.submissions:
        by_student[submission.student].append(submission)
    return Download(
        submissions=tuple(_one_of(by_student[student]) for student in sorted(by_student)),
        strays=tuple(sorted(set(download.strays))),
    )


def _with_bare_parents(path: Path) -> Iterator[Path]:
    """A folder, and those above it that hold nothing else."""
    path = Path(os.path.realpath(path))
    yield path
    with suppress(OSError):
        while os.listdir(path.parent) == [path.name]:
            path = path.parent
            yield path


def _open(path: Path, ignored: frozenset[str] = frozenset()) -> Node:
    try:
        node = open_path(path, ignored)
    except OSError as error:
        raise GraderError(f"Cannot read {path}: {error.strerror}.") from error
    if not isinstance(node, FileNode | FolderNode):
        raise GraderError(f"{path} is neither a file nor a folder.")
    return node


def _read_siblings(
    parent: Path, nodes: dict[Path, Node], layout: Layout, *, alone: bool
) -> Iterator[Download]:
    """Paths in one folder are read together, since `download/*` names a student's files singly."""
    folder = _open(parent)
    assert isinstance(folder, FolderNode)
    given = list(nodes.values())
    download = layout.read_named(folder, [*given, *_receipts(folder, given)])
    if download:
        yield replace(download, strays=())
    others = set(download.strays) if download else {node.origin for node in given}
    for path, node in nodes.items():
        if node.origin not in others:
            continue
        if (
            len(nodes) > 1
            and isinstance(node, FileNode)
            and not (is_work(node) or (is_handed_in(node) and layout.names.owner(node.name)))
        ):
            yield Download(submissions=(), strays=(node.origin,))
        else:
            yield _read_path(path, node, layout, alone=alone)


def _receipts(parent: FolderNode, nodes: list[Node]) -> list[Node]:
    """Blackboard's receipts, which alone say for sure where a username starts."""
    given = {node.name for node in nodes}
    wanted = {receipt_name(name) for name in given} - given
    return [node for name in wanted if name and (node := parent.child(name))]


def _read_path(path: Path, node: Node, layout: Layout, *, alone: bool) -> Download:
    try:
        if alone and isinstance(node, FileNode):
            refuse_other_archive(node.name)
        folder = unpack(node) if isinstance(node, FileNode) and can_be_opened(node.name) else node
        if isinstance(folder, FolderNode):
            if not any(entries(folder)):
                raise UnreadableError(f"{node.name} is empty.")
            if download := layout.read_class(folder):
                return download
    except UnreadableError as error:
        # Among several paths it is one student's, who gets this message when the files are read.
        if alone or not (looks_like_an_id(stem(node.name)) or can_be_opened(node.name)):
            raise GraderError(f"{node.origin}: {error}") from error
    return Download(submissions=tuple(_one_students(path, node, layout)))


def _one_students(path: Path, node: Node, layout: Layout) -> list[Submission]:
    """Work given by itself goes to the student who would get it in a run of the whole class."""
    names = layout.names
    if isinstance(node, FolderNode):
        read = partial(read_files, {"": node})
    else:
        assert isinstance(node, FileNode)
        read = partial(read_with_companions, path, node, layout)
    above = [path, *path.parents[:-1]][: _MAX_CLIMB + 1]
    for place in above:
        if named := _named_by_platform(place, layout):
            return [s if place == path else replace(s, read_files=read) for s in named]

    owner = names.owner(node.name) if isinstance(node, FileNode) else ""
    is_certain = is_surely_a_student(owner) or layout.evidence.is_known(owner)
    if not owner or (not is_certain and _lies_with_a_student(path, layout)):
        home = _students_folder(above if isinstance(node, FolderNode) else above[1:], layout)
        if home and (home == path or not names_a_class(home.name)):
            folder = _open(home)
            assert isinstance(folder, FolderNode)
            submission = layout.folder_submission(folder, parent=disk_name(home.parent.name))
            return [replace(submission, read_files=read, origin=node.origin)]
    student = owner or (stem(node.name) if isinstance(node, FileNode) else node.name)
    return [replace(files_submission(student, {node.name: node}), read_files=read)]


def _lies_with_a_student(file: Path, layout: Layout) -> bool:
    """Then a name like softmax.ipynb is that of a topic, and not of a person."""
    folders = file.parents[:_MAX_CLIMB]
    home = next((f for f in folders if not layout.names.is_impersonal(f.name)), file.parent)
    above, inside = home.parent, file.relative_to(home)
    if looks_like_an_id(home.name) or layout.evidence.is_known(home.name):
        return True
    if not (layout.names.may_be_a_person(home.name) or is_surely_a_student(home.name)):
        return False
    with suppress(OSError):
        beside = (folder for folder in islice(above.iterdir(), MAX_FILES) if folder != home)
        is_topic = is_a_title(stem(file.name)) or surely_names_a_class(above.name)
        if is_topic or any(os.path.isfile(folder / inside) for folder in beside):
            return _may_be_one_students(home, layout)
    return False


def _named_by_platform(path: Path, layout: Layout) -> Sequence[Submission]:
    """The submissions that this folder is, if a platform or nbgrader has made it."""
    folder, parent = _open(path), _open(path.parent)
    if not (isinstance(folder, FolderNode) and isinstance(parent, FolderNode)):
        return ()
    if download := layout.read_named(parent, [folder]):
        return download.submissions
    if path.parent.parent.name == "submitted" and folder.child(NBGRADER_TIMESTAMP):
        return [nbgrader_submission(parent.name, folder)]
    if path.parent.name == "submitted" and (download := read_nbgrader([folder], layout.names)):
        return download.submissions
    return ()


def _students_folder(upward: list[Path], layout: Layout) -> Path | None:
    """Of a folder and those above it, the one that is named after a student."""
    below_class = upward[:1] + list(takewhile(lambda p: not names_a_class(p.name), upward[1:]))
    known = [place for place in below_class if layout.evidence.is_known(place.name)]
    ids = [place for place in below_class if looks_like_an_id(place.name)]
    personal = [place for place in below_class if not layout.names.is_impersonal(place.name)]
    if len(personal) > 1 and not (known or ids) and len(below_class) < len(upward):
        # As in submissions/ada/regression.
        in_class = surely_names_a_class(upward[len(below_class)].name)
        top = personal[-1]
        if (
            in_class
            and layout.names.may_be_a_person(top.name)
            and _may_be_one_students(top, layout)
        ):
            return top
    return next(iter(known or ids or personal or upward), None)


def _may_be_one_students(path: Path, layout: Layout) -> bool:
    folder = _open(path)
    assert isinstance(folder, FolderNode)
    try:
        return layout.read_class(folder) is None
    except GraderError:
        return True


def _one_of(claims: list[Submission]) -> Submission:
    if len(claims) == 1:
        return claims[0]
    return replace(claims[0], read_files=partial(_read_if_equal, claims))


def _read_if_equal(claims: list[Submission]) -> dict[str, bytes]:
    first, *others = claims
    files = first.read_files()
    for other in others:
        if (other.submitted_at, other.marked_late, other.read_files()) != (
            first.submitted_at,
            first.marked_late,
            files,
        ):
            raise AmbiguousError(
                f"Both {first.origin} and {other.origin} are by {first.student}, and they differ. "
                "Grade the one that counts by itself."
            )
    return files
