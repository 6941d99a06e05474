"""A zip or a tar as a folder of the tree. Nothing is ever extracted under its own name."""

import io
import os
import re
import stat
import tempfile
import threading
import unicodedata
import weakref
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import IO

from grader.archives import (
    MAX_BYTES,
    ZIP_DAMAGE,
    count_zip_entries,
    read_zip,
    reads_as_tar,
    submission_allowance,
    without_archive_ending,
)
from grader.errors import UnreadableError
from grader.intake.files.tree import (
    DiskFile,
    FileNode,
    FolderNode,
    Node,
    cannot_read,
    decode_name,
    is_litter,
)
from grader.tars import Allowance, tar_entries

_MAX_PATH_CHARACTERS = 1000
_UTF8_NAME = 0x800
_ENCRYPTED = 0x1
# A tar must be unpacked to be listed, and a class's may be of any size. What tells it from a bomb
# is how much it grows.
_MAX_GROWTH = 100
_MIN_PACKED_ENTRY_BYTES = 20
_IN_MEMORY_BYTES = 4 * 2**20


def unpack(file: FileNode) -> FolderNode:
    """An archive that may hold a whole class. It stays open while one of its files is in use."""
    size = file.size()
    allowance = submission_allowance()
    allowance.size_bytes = max(allowance.size_bytes, size * _MAX_GROWTH)
    allowance.entries = max(allowance.entries, size // _MIN_PACKED_ENTRY_BYTES)
    if not isinstance(file, DiskFile):
        if size > MAX_BYTES:
            raise UnreadableError(f"{file.name} is too large for an archive inside an archive.")
        return unpack_content(file, file.read(size), allowance)
    try:
        if not reads_as_tar(file.name, file.read(512)):
            return _open_zip(file, file.path)
        with file.open() as packed:
            return _open_tar(file, packed, allowance)
    except OSError as error:
        raise cannot_read(file, error) from error


def unpack_content(file: FileNode, content: bytes, allowance: Allowance) -> FolderNode:
    if reads_as_tar(file.name, content):
        return _open_tar(file, io.BytesIO(content), allowance)
    count_zip_entries(file.name, content, allowance)
    return _open_zip(file, io.BytesIO(content))


@dataclass(frozen=True, slots=True)
class _PackedFolder(FolderNode):
    entries: dict[str, Node] = field(default_factory=dict)

    def children(self) -> Iterator[Node]:
        return (node for name, node in self.entries.items() if not is_litter(name))

    def child(self, name: str) -> Node | None:
        return self.entries.get(name)


@dataclass(frozen=True, slots=True)
class _ZippedFile(FileNode):
    archive: zipfile.ZipFile
    info: zipfile.ZipInfo

    def size(self) -> int:
        return self.info.file_size

    def read(self, limit_bytes: int) -> bytes:
        if self.info.flag_bits & _ENCRYPTED:
            raise UnreadableError(f"{self.name} is in a zip that needs a password.")
        # zipfile unpacks bzip2 and LZMA without any bound on memory.
        if self.info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableError(f"{self.name} is zipped by an unusual method. Unpack it first.")
        try:
            with self.archive.open(self.info) as file:
                return file.read(limit_bytes)
        except (*ZIP_DAMAGE, OSError) as error:
            raise UnreadableError(f"{self.name} is damaged in its zip.") from error


class _Store:
    """The contents of a tar's files, end to end. On disk once they are many."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def add(self, chunks: Iterable[bytes]) -> range:
        start = self._file.seek(0, os.SEEK_END)
        return range(start, start + sum(map(self._file.write, chunks)))

    def read(self, place: range) -> bytes:
        with self._lock:
            self._file.seek(place.start)
            return self._file.read(len(place))


@dataclass(frozen=True, slots=True)
class _TarredFile(FileNode):
    store: _Store
    place: range

    def size(self) -> int:
        return len(self.place)

    def read(self, limit_bytes: int) -> bytes:
        return self.store.read(self.place[:limit_bytes])


def _open_zip(file: FileNode, source: str | io.BytesIO) -> FolderNode:
    archive = read_zip(file.name, source)
    root = _PackedFolder(without_archive_ending(file.name), file.origin)
    for info in archive.infolist():
        if info.flag_bits & _UTF8_NAME or info.filename != info.orig_filename:
            path = unicodedata.normalize("NFC", info.filename)
        else:
            path = decode_name(info.filename.encode("cp437"))
        # Only links matter: whatever else an entry claims to be, it is read as plain bytes.
        link = stat.S_IFMT((info.external_attr >> 16) & 0xFFFF) == stat.S_IFLNK
        _insert(root, path, Node if link else partial(_ZippedFile, archive=archive, info=info))
    return root


def _open_tar(file: FileNode, packed: IO[bytes], allowance: Allowance) -> FolderNode:
    root = _PackedFolder(without_archive_ending(file.name), file.origin)
    store = _Store()
    try:
        for entry in tar_entries(file.name, packed, allowance):
            make: Callable[[str, str], Node] = Node
            if entry.chunks is not None:
                make = partial(_TarredFile, store=store, place=store.add(entry.chunks))
            _insert(root, decode_name(entry.path.partition(b"\0")[0]), make)
    except OSError as error:
        raise UnreadableError(f"Cannot unpack {file.name}: {error.strerror}.") from error
    return root


def _insert(root: _PackedFolder, path: str, make: Callable[[str, str], Node]) -> None:
    path = path.replace("\\", "/")
    # Anything deeper is past the limit of a submission, so its structure does not matter.
    parts = [part for part in path.split("/", 64) if part not in ("", ".")]
    if not parts:
        return
    leads_out = ".." in path.split("/") or re.match("/|[A-Za-z]:/", path)
    if leads_out or len(path) > _MAX_PATH_CHARACTERS:
        root.entries[f"/{path}"] = Node(path, f"{root.origin}/{path}")
        return
    name = "" if path.endswith("/") else parts.pop()
    folder = root
    for part in parts:
        inner = folder.entries.get(part)
        if not isinstance(inner, _PackedFolder):
            inner = folder.entries[part] = _PackedFolder(part, f"{folder.origin}/{part}")
        folder = inner
    if name and not isinstance(folder.entries.get(name), FolderNode):
        folder.entries[name] = make(name, f"{folder.origin}/{name}")
