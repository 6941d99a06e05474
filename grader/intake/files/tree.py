"""Folders and archives as one lazy tree, in which nothing leads outside."""

import io
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from grader.archives import read_archive, without_archive_ending
from grader.archives.entries import MAX_BYTES, Allowance, ArchiveEntry, decode_name
from grader.errors import UnreadableError

_LITTER = frozenset({"__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini"})
# Windows has neither flag.
_OPEN_SAFELY = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_MAX_PATH_CHARACTERS = 1000
# A tar must be unpacked to be listed, and a class's may be of any size. What tells it from a bomb
# is how much it grows.
_MAX_GROWTH = 100
_MIN_PACKED_ENTRY_BYTES = 20


@dataclass(frozen=True, slots=True)
class Node:
    """By itself, something that is never opened: a link, a device, a name with `..` in it."""

    name: str
    # The whole path, for messages.
    origin: str


@dataclass(frozen=True, slots=True)
class FileNode(Node):
    size: int
    # Gives the start of the file, up to a number of bytes. Raises UnreadableError.
    read: Callable[[int], bytes] = field(compare=False)
    # None for a file in an archive.
    disk_path: str | None = None


class FolderNode(Node):
    __slots__ = ()

    def children(self) -> Iterator[Node]:
        """In no order, and without what tools leave behind."""
        raise NotImplementedError

    def child(self, name: str) -> Node | None:
        raise NotImplementedError


@dataclass(frozen=True, slots=True)
class _DiskFolder(FolderNode):
    path: str
    # Real paths that are treated as if they were not there.
    ignored: frozenset[str]

    def children(self) -> Iterator[Node]:
        with _reading(self.name), os.scandir(self.path) as entries:
            for entry in entries:
                if not (is_litter(entry.name) or entry.path in self.ignored):
                    yield self._node(entry.name, entry.stat(follow_symlinks=False))

    def child(self, name: str) -> Node | None:
        path = os.path.join(self.path, name)
        try:
            return None if path in self.ignored else self._node(name, os.lstat(path))
        except (OSError, ValueError):
            return None

    def _node(self, name: str, status: os.stat_result) -> Node:
        text = disk_name(name)
        origin = os.path.join(self.origin, text)
        return _disk_node(text, origin, os.path.join(self.path, name), status, self.ignored)


@dataclass(frozen=True, slots=True)
class _PackedFolder(FolderNode):
    entries: dict[str, Node] = field(default_factory=dict)

    def children(self) -> Iterator[Node]:
        return (node for name, node in self.entries.items() if not is_litter(name))

    def child(self, name: str) -> Node | None:
        return self.entries.get(name)


def open_path(path: Path, ignored: frozenset[str] = frozenset()) -> Node:
    """The user named this path, so it alone may be a link. Raises OSError."""
    name = disk_name(os.path.basename(os.path.abspath(path)))
    return _disk_node(name, disk_name(str(path)), os.path.realpath(path), path.stat(), ignored)


def open_folder(path: Path, ignored: frozenset[str] = frozenset()) -> FolderNode:
    """One of the folders above a path that the user named, by its absolute path."""
    return _DiskFolder(disk_name(path.name), disk_name(str(path)), os.path.realpath(path), ignored)


def unpack(file: FileNode) -> FolderNode:
    """An archive that may hold a whole class. It stays open while one of its files is in use."""
    allowance = Allowance()
    allowance.size_bytes = max(allowance.size_bytes, file.size * _MAX_GROWTH)
    allowance.entries = max(allowance.entries, file.size // _MIN_PACKED_ENTRY_BYTES)
    if file.disk_path:
        with _reading(file.name):
            return unpack_from(file, _open_safely(file.disk_path), allowance)
    if file.size > MAX_BYTES:
        raise UnreadableError(f"{file.name} is too large for an archive inside an archive.")
    return unpack_from(file, io.BytesIO(file.read(file.size)), allowance)


def unpack_from(file: FileNode, packed: IO[bytes], allowance: Allowance) -> FolderNode:
    root = _PackedFolder(without_archive_ending(file.name), file.origin)
    for entry in read_archive(file.name, packed, allowance):
        _insert(root, entry)
    return root


def disk_name(name: str) -> str:
    return name if name.isascii() else decode_name(os.fsencode(name))


def is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _LITTER


def _insert(root: _PackedFolder, entry: ArchiveEntry) -> None:
    path = entry.path.replace("\\", "/")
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
        origin = f"{folder.origin}/{name}"
        folder.entries[name] = (
            FileNode(name, origin, entry.size, entry.read) if entry.read else Node(name, origin)
        )


def _disk_node(
    name: str, origin: str, path: str, status: os.stat_result, ignored: frozenset[str]
) -> Node:
    def read(limit_bytes: int) -> bytes:
        with _reading(name), _open_safely(path) as file:
            # Python sets aside as much memory as is asked for.
            return file.read(min(limit_bytes, os.fstat(file.fileno()).st_size))

    if stat.S_ISDIR(status.st_mode):
        return _DiskFolder(name, origin, path, ignored)
    if stat.S_ISREG(status.st_mode):
        return FileNode(name, origin, status.st_size, read, path)
    return Node(name, origin)


def _open_safely(path: str) -> IO[bytes]:
    return open(path, "rb", opener=lambda path, flags: os.open(path, flags | _OPEN_SAFELY))


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnreadableError(f"Cannot read {name}: {error.strerror}.") from error
