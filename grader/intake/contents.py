"""Reading one submission's files, within the limits."""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from grader.errors import UnreadableError
from grader.intake.names import is_program, is_zip
from grader.intake.tree import File, Folder, Node, open_zip

MAX_MEGABYTES = 100
MAX_BYTES = MAX_MEGABYTES * 2**20
MAX_FILES = 2000
MAX_FOLDER_DEPTH = 20
MAX_ZIP_DEPTH = 3
# Counts what is never read too, such as .git, because listing a zip takes time.
MAX_ZIP_ENTRIES = 50_000
_ZIP_ENTRY_MARK = b"PK\x01\x02"
_MAX_NAME_BYTES = 255


def read_files(parts: Mapping[str, Node]) -> dict[str, bytes]:
    """Read files and folders, each under the given path. A folder's path may be empty."""
    files = _Reader().read(parts, zip_depth=0)
    if not files:
        raise UnreadableError("The submission holds no file that can be read.")
    return dict(sorted(files.items()))


def glance(folder: Folder) -> Iterator[File]:
    """A folder's first files, the shallow ones first. For telling layouts apart: never fails."""
    queue: list[Node] = [folder]
    for node in queue:
        if isinstance(node, File):
            yield node
        elif isinstance(node, Folder) and not _is_environment(node):
            try:
                queue.extend(islice(node.children(), max(0, MAX_FILES - len(queue))))
            except UnreadableError:
                continue


def peek(file: File) -> bytes:
    """The start of a file. For telling layouts apart: never fails."""
    try:
        return file.read(2**20)
    except UnreadableError:
        return b""


@dataclass
class _Reader:
    bytes_left: int = MAX_BYTES
    files_left: int = MAX_FILES
    zip_entries_left: int = MAX_ZIP_ENTRIES

    def read(self, parts: Mapping[str, Node], *, zip_depth: int) -> dict[str, bytes]:
        found = dict(self._walk(parts.items(), depth=0))
        sizes = {path: file.size() for path, file in found.items()}
        self.bytes_left -= sum(sizes.values())
        if self.bytes_left < 0:
            raise UnreadableError(f"The submission is larger than {MAX_MEGABYTES} MB unpacked.")
        files = {}
        for path, file in found.items():
            content = file.read(sizes[path])
            alone = len(found) == 1
            inside = self._open(file, content) if is_zip(path) else None
            # A zip of data stays whole, since the student's code may open it.
            if inside is None or not (alone or any(_is_work(f.name) for f in glance(inside))):
                files[path] = content
            elif zip_depth == MAX_ZIP_DEPTH:
                raise UnreadableError(f"The submission nests zips more than {MAX_ZIP_DEPTH} deep.")
            else:
                # Under the zip's own name, it cannot overwrite a file beside it.
                place = path.rpartition("/")[0] if alone else path
                files |= self.read({place: inside}, zip_depth=zip_depth + 1)
        return files

    def _open(self, file: File, content: bytes) -> Folder:
        self.zip_entries_left -= content.count(_ZIP_ENTRY_MARK)
        if self.zip_entries_left < 0:
            raise UnreadableError(f"{file.name} has more than {MAX_ZIP_ENTRIES} entries.")
        return open_zip(file, io.BytesIO(content))

    def _walk(self, nodes: Iterable[tuple[str, Node]], *, depth: int) -> Iterator[tuple[str, File]]:
        for path, node in nodes:
            self.files_left -= bool(path)
            if self.files_left < 0:
                raise UnreadableError(f"The submission has more than {MAX_FILES} files.")
            if isinstance(node, File) and _can_be_written(path):
                yield path, node
            elif isinstance(node, Folder) and not _is_environment(node):
                if depth > MAX_FOLDER_DEPTH:
                    raise UnreadableError(
                        f"The submission nests folders more than {MAX_FOLDER_DEPTH} deep."
                    )
                prefix = f"{path}/" if path else ""
                inner = ((prefix + child.name, child) for child in node.children())
                yield from self._walk(inner, depth=depth + 1)


def _is_work(name: str) -> bool:
    return is_program(name) or is_zip(name)


def _is_environment(folder: Folder) -> bool:
    if not (folder.child("pyvenv.cfg") or folder.child("conda-meta")):
        return False
    # Some students make the environment in the folder that they work in.
    return not any(is_program(child.name) for child in islice(folder.children(), MAX_FILES))


def _can_be_written(path: str) -> bool:
    return all(
        part not in ("", ".", "..") and len(part.encode()) <= _MAX_NAME_BYTES
        for part in path.split("/")
    )
