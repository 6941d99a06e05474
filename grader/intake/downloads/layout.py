"""Telling a class from one student's work, where only the shape of a folder can say."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from grader.archives import can_be_opened, is_archive
from grader.errors import GraderError, UnreadableError
from grader.intake.downloads.evidence import (
    FILES_TO_COMPARE,
    FILES_TO_SEARCH,
    Evidence,
    alike,
    code_in,
)
from grader.intake.files.code import answers, definitions, holds_code, imported_modules, peek
from grader.intake.files.contents import MAX_FILES, glance, is_work, read_files
from grader.intake.files.names import (
    Names,
    is_hand_in,
    is_program,
    looks_like_an_id,
    may_be_text_notebook,
    names_a_class,
    stem,
    surely_names_a_class,
    without_version,
)
from grader.intake.files.tree import FileNode, FolderNode, Node
from grader.intake.files.unpacking import unpack
from grader.intake.model import Download, IdKind, Platform, Submission
from grader.intake.platforms.named import read_platform
from grader.intake.platforms.tools import (
    GRADESCOPE_METADATA,
    Records,
    gradescope_records,
    read_gradescope,
    read_nbgrader,
)

_MAX_WRAPPERS = 6


@dataclass(frozen=True)
class Layout:
    names: Names
    evidence: Evidence
    # Real paths that are treated as if they were not there.
    ignored: frozenset[str] = frozenset()
    _gradescope: dict[str, Records] = field(default_factory=dict)

    def read_class(self, folder: FolderNode, *, depth: int = 0) -> Download | None:
        """The students in a folder, or None if all of it is one student's work.

        Raises GraderError where it could be either.
        """
        nodes = sorted(entries(folder), key=lambda node: node.name)
        if download := self.read_named(folder, nodes):
            return download
        if folder.name == "submitted" and (download := read_nbgrader(nodes, self.names)):
            return download
        holders = [node for node in nodes if _holds_work(node)]
        # nbgrader's course folder also has source/, release/ and autograded/.
        submitted = [node for node in holders if node.name == "submitted"]
        has_students = sum(looks_like_an_id(node.name) for node in nodes) > max(1, len(holders))
        programs = [node for node in nodes if isinstance(node, FileNode) and holds_code(node)]
        has_package = len(holders) == 1 and _is_package(holders[0], programs)
        may_wrap = depth < _MAX_WRAPPERS and not (has_students or has_package)
        if may_wrap and (inner := self._unwrap(submitted or holders, depth)):
            wrapped = {node.origin for node in submitted or holders}
            strays = tuple(node.origin for node in nodes if node.origin not in wrapped)
            found = join([*inner, Download(submissions=(), strays=strays)])
            is_named = any(names_a_class(node.name) for node in holders)
            if is_named or not self.evidence.is_a_part(folder, programs, found):
                return found
        flat = self._is_flat_class(folder, programs, beside_folders=bool(holders))
        if flat or self._is_class_of_folders(folder, nodes, holders, programs):
            download = self._students(folder, nodes, flat=flat)
            return download if self.evidence.are_students(download, folder, nodes) else None
        return None

    def read_named(self, parent: FolderNode, nodes: Sequence[Node]) -> Download | None:
        """The submissions among some of a folder's entries, if a platform says whose they are."""
        metadata = parent.child(GRADESCOPE_METADATA)
        if isinstance(metadata, FileNode):
            if metadata.origin not in self._gradescope:
                self._gradescope[metadata.origin] = gradescope_records(metadata)
            if download := read_gradescope(self._gradescope[metadata.origin], nodes):
                return download
        return read_platform(nodes, self.names)

    def folder_submission(self, folder: FolderNode, *, parent: str) -> Submission:
        student = folder.name
        # GitHub Classroom clones <slug>-<login> into <slug>-submissions.
        slug = parent.removesuffix("submissions") if parent.endswith("-submissions") else ""
        login = student.removeprefix(slug) if slug and student.startswith(slug) else ""
        is_clone = bool(login or folder.child(".git"))
        if is_clone:
            student = login or self.names.after_assignment(student) or student
        return Submission(
            student=student,
            read_files=partial(read_files, {"": folder}),
            origin=folder.origin,
            platform=Platform.GIT if is_clone else Platform.FOLDER,
            ids=(IdKind.UNKNOWN.of(student),),
        )

    def _unwrap(self, holders: Sequence[Node], depth: int) -> list[Download]:
        """The classes inside a wrapper: its only folder, or a download for each section."""
        downloads = []
        for node in holders:
            try:
                inner = unpack(node) if isinstance(node, FileNode) else node
                assert isinstance(inner, FolderNode)
                download = self.read_class(inner, depth=depth + 1)
            except GraderError as error:
                # Beside others, it may be one student's, whose files must not stop the class.
                if len(holders) > 1 or isinstance(error, UnreadableError):
                    return []
                raise
            if download is None:
                return []
            plain = all(s.platform == Platform.FOLDER for s in download.submissions)
            several = not plain and len(download.submissions) > 1
            if len(holders) > 1 and not (several or names_a_class(inner.name)):
                return []
            downloads.append(download)
        return downloads

    def _is_flat_class(
        self, folder: FolderNode, programs: list[FileNode], *, beside_folders: bool
    ) -> bool:
        by_owner = {self.names.owner(file.name): file for file in programs}
        has_unowned = by_owner.pop("", None) is not None
        if len(by_owner) > 1 and all(map(looks_like_an_id, by_owner)):
            return True
        if len(set(map(without_version, by_owner))) < 2:
            alone = not (beside_folders or has_unowned)
            return bool(by_owner) and alone and names_a_class(folder.name)
        # Students' files give the same answers, and one student's files import each other.
        first = [
            self.evidence.answers_in(file) for file in islice(by_owner.values(), FILES_TO_COMPARE)
        ]
        if len(first) == FILES_TO_COMPARE and set.intersection(*first):
            return True
        texts = {owner: peek(file) for owner, file in islice(by_owner.items(), FILES_TO_SEARCH)}
        drivers = (file for file in programs if not self.names.owner(file.name))
        imported = imported_modules(*texts.values(), *map(peek, islice(drivers, FILES_TO_COMPARE)))
        given = {owner: answers(text, self.evidence.graded) for owner, text in texts.items()}
        if not (beside_folders or any(given.values())):
            given = {owner: definitions(text) for owner, text in texts.items()}
        rivals = [given[owner] for owner in texts if owner not in imported]
        if imported & by_owner.keys():
            # A module that was handed out may lie among a class's files, and one may copy another.
            is_named = surely_names_a_class(folder.name)
            mostly = alike(rivals) > 1 and 2 * sum(map(bool, rivals)) > len(given)
            return bool(self.evidence.graded) and (
                mostly or (is_named and alike(given.values()) > 0)
            )
        pairs = alike(rivals)
        if self._is_a_students(folder) or folder.child(".git"):
            return pairs > 1
        return pairs > 0 or not (beside_folders or has_unowned)

    def _is_class_of_folders(
        self, folder: FolderNode, nodes: list[Node], holders: list[Node], programs: list[FileNode]
    ) -> bool:
        if not holders:
            return not programs and self._is_class_without_code(nodes)
        personal = [node for node in holders if not self.names.is_impersonal(_label(node))]
        personal = self._without_packages(personal, holders)
        has_ids = any(
            looks_like_an_id(label) for label in set(map(_label, personal)) - {folder.name}
        )
        if self._is_a_students(folder):
            return has_ids or sum(map(self._has_own_file, personal[:FILES_TO_COMPARE])) > 1
        if not programs:
            if personal or names_a_class(folder.name):
                return True
            rivals = [node for node in holders if without_version(_label(node))]
            return sum(map(self._has_own_file, rivals[:FILES_TO_COMPARE])) > 1
        if has_ids:
            return True
        # A script at the top is a stray unless the folders beside it are only its packages.
        if any(self.names.is_own_file(file.name) for file in programs):
            return any(self._has_own_file(node) for node in personal)
        imported = imported_modules(*map(peek, programs[:FILES_TO_COMPARE]))
        return any(node.name not in imported for node in personal)

    def _without_packages(self, personal: list[Node], holders: list[Node]) -> list[Node]:
        """A package is nobody's folder if only folders like `notebooks` lie beside it."""
        if len(personal) > FILES_TO_COMPARE:
            return personal
        drivers = [node for node in holders if node not in personal][:FILES_TO_COMPARE]
        imported = imported_modules(*(text for node in drivers for text in code_in(node)))
        return [] if all(node.name in imported for node in personal) else personal

    def _is_class_without_code(self, nodes: list[Node]) -> bool:
        folders = (node for node in nodes if isinstance(node, FolderNode))
        owners = {self.names.owner(node.name) for node in nodes if is_archive(node.name)}
        return len(owners - {""}) > 1 or any(not self.names.is_impersonal(f.name) for f in folders)

    def _is_a_students(self, folder: FolderNode) -> bool:
        """Going by its name, which a class's folder can have too."""
        return looks_like_an_id(folder.name) or folder.name == self.evidence.student

    def _has_own_file(self, node: Node) -> bool:
        if isinstance(node, FileNode):
            with suppress(UnreadableError):
                node = unpack(node)
        return isinstance(node, FolderNode) and any(
            self.names.is_own_file(f.name) and holds_code(f) for f in glance(node)
        )

    def _students(self, folder: FolderNode, nodes: list[Node], *, flat: bool) -> Download:
        submissions = []
        strays = []
        files: dict[str, dict[str, Node]] = defaultdict(dict)
        # Beside folders only an archive is a student's: a loose script may be the instructor's.
        flat = flat or not any(isinstance(node, FolderNode) for node in nodes)
        for node in nodes:
            if isinstance(node, FolderNode) and not (flat and self.names.is_impersonal(node.name)):
                submissions.append(self.folder_submission(node, parent=folder.name))
            elif isinstance(node, FileNode) and (owner := self._file_owner(node, flat=flat)):
                files[owner][node.name] = node
            else:
                strays.append(node.origin)
        submissions += [files_submission(owner, parts) for owner, parts in files.items()]
        return Download(submissions=tuple(submissions), strays=tuple(strays))

    def _file_owner(self, file: FileNode, *, flat: bool) -> str:
        counts = is_handed_in(file) if flat else is_archive(file.name)
        return self.names.owner(file.name) if counts else ""


def files_submission(student: str, parts: dict[str, Node]) -> Submission:
    return Submission(
        student=student,
        read_files=partial(read_files, parts),
        origin=next(iter(parts.values())).origin,
        ids=(IdKind.UNKNOWN.of(student),),
    )


def entries(folder: FolderNode) -> Iterator[Node]:
    return (node for node in folder.children() if not is_results(node))


def join(downloads: Iterable[Download]) -> Download:
    downloads = list(downloads)
    return Download(
        submissions=tuple(s for download in downloads for s in download.submissions),
        strays=tuple(stray for download in downloads for stray in download.strays),
    )


def is_handed_in(file: FileNode) -> bool:
    """Text without code, such as notes.md, is nobody's hand-in."""
    return holds_code(file) if may_be_text_notebook(file.name) else is_hand_in(file.name)


def _is_package(node: Node, programs: list[FileNode]) -> bool:
    if not isinstance(node, FolderNode) or names_a_class(node.name):
        return False
    drivers = map(peek, programs[:FILES_TO_COMPARE])
    return bool(node.child("__init__.py")) or node.name in imported_modules(*drivers)


def _label(node: Node) -> str:
    return stem(node.name) if isinstance(node, FileNode) else node.name


def _holds_work(node: Node) -> bool:
    if isinstance(node, FolderNode):
        return any(map(is_work, glance(node)))
    return isinstance(node, FileNode) and can_be_opened(node.name)


def is_results(node: Node) -> bool:
    """Our own output folder, or the folder that holds one for each assignment."""
    if not isinstance(node, FolderNode):
        return False
    with suppress(UnreadableError):
        if node.child("gradebook.sqlite"):
            return not any(is_program(n.name) for n in islice(node.children(), MAX_FILES))
        first = next(node.children(), None)
        if isinstance(first, FolderNode) and first.child("gradebook.sqlite"):
            return all(map(is_results, node.children()))
    return False
