"""Reading one submission's files, within the limits."""

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from grader.archives import can_be_opened
from grader.archives.entries import MAX_BYTES, MAX_MEGABYTES, Allowance
from grader.errors import UnreadableError
from grader.intake.files.code import holds_code
from grader.intake.files.names import is_program
from grader.intake.files.tree import FileNode, FolderNode, Node, unpack_from

MAX_FILES = 2000
MAX_FOLDER_DEPTH = 20
MAX_ARCHIVE_DEPTH = 3
_MAX_NAME_BYTES = 255


def read_files(parts: Mapping[str, Node]) -> dict[str, bytes]:
    """Read files and folders, each under the given path. A folder's path may be empty."""
    reader = _Reader()
    files = reader.read(parts, archive_depth=0)
    if reader.failures and not reader.has_code:
        raise reader.failures[0]
    if not files:
        raise UnreadableError("The submission holds no file that can be read.")
    return dict(sorted(files.items()))


def glance(folder: FolderNode) -> Iterator[FileNode]:
    """A folder's first files, the shallow ones first. Skips what cannot be read."""
    queue: list[Node] = [folder]
    for node in queue:
        if isinstance(node, FileNode):
            yield node
        elif isinstance(node, FolderNode) and not _is_environment(node):
            try:
                queue.extend(islice(node.children(), max(0, MAX_FILES - len(queue))))
            except UnreadableError:
                continue


@dataclass
class _Reader:
    bytes_left: int = MAX_BYTES
    files_left: int = MAX_FILES
    allowance: Allowance = field(default_factory=Allowance)
    has_code: bool = False
    # Why archives stayed whole. That matters only if there is no other work.
    failures: list[UnreadableError] = field(default_factory=list)

    def read(self, parts: Mapping[str, Node], *, archive_depth: int) -> dict[str, bytes]:
        found = dict(self._walk(parts.items(), depth=0))
        size = sum(file.size for file in found.values())
        if size > self.bytes_left:
            raise UnreadableError(f"The submission is larger than {MAX_MEGABYTES} MB unpacked.")
        self.bytes_left -= size
        # A file on disk may have grown since it was listed.
        files = {path: f.read(MAX_BYTES if f.disk_path else f.size) for path, f in found.items()}
        self.has_code = self.has_code or any(map(holds_code, found.values()))
        for path in sorted(filter(can_be_opened, found)):
            alone = len(found) == 1
            # Unpacked under its own name, an archive cannot overwrite a file beside it.
            place = path.rpartition("/")[0] if alone else path
            files_left = self.files_left
            try:
                inside = unpack_from(found[path], io.BytesIO(files[path]), self.allowance)
                # An archive of data stays whole, since the student's code may open it.
                if not (alone or any(map(is_work, glance(inside)))):
                    continue
                if archive_depth == MAX_ARCHIVE_DEPTH:
                    raise UnreadableError(
                        f"The submission nests archives more than {MAX_ARCHIVE_DEPTH} deep."
                    )
                unpacked = self.read({place: inside}, archive_depth=archive_depth + 1)
            except UnreadableError as error:
                self.failures.append(error)
                self.files_left = files_left
            else:
                del files[path]
                files |= unpacked
        return files

    def _walk(
        self, nodes: Iterable[tuple[str, Node]], *, depth: int
    ) -> Iterator[tuple[str, FileNode]]:
        for path, node in nodes:
            self.files_left -= bool(path)
            if self.files_left < 0:
                raise UnreadableError(f"The submission has more than {MAX_FILES} files.")
            if isinstance(node, FileNode) and _can_be_written(path):
                yield path, node
            elif isinstance(node, FolderNode) and not _is_environment(node):
                if depth > MAX_FOLDER_DEPTH:
                    raise UnreadableError(
                        f"The submission nests folders more than {MAX_FOLDER_DEPTH} deep."
                    )
                prefix = f"{path}/" if path else ""
                inner = ((prefix + child.name, child) for child in node.children())
                yield from self._walk(inner, depth=depth + 1)


def is_work(file: FileNode) -> bool:
    return holds_code(file) or can_be_opened(file.name)


def is_results(node: Node) -> bool:
    """Our own output folder, or the folder that holds one for each assignment."""
    if not isinstance(node, FolderNode):
        return False
    with suppress(UnreadableError):
        if node.child("gradebook.sqlite"):
            return not _holds_a_program(node)
        first = next(node.children(), None)
        if isinstance(first, FolderNode) and first.child("gradebook.sqlite"):
            return all(map(is_results, node.children()))
    return False


def _is_environment(folder: FolderNode) -> bool:
    is_marked = folder.child("pyvenv.cfg") or folder.child("conda-meta")
    # Some students make the environment in the folder that they work in.
    return bool(is_marked) and not _holds_a_program(folder)


def _holds_a_program(folder: FolderNode) -> bool:
    return any(is_program(child.name) for child in islice(folder.children(), MAX_FILES))


def _can_be_written(path: str) -> bool:
    return all(
        part not in ("", ".", "..") and len(part.encode()) <= _MAX_NAME_BYTES
        for part in path.split("/")
    )
