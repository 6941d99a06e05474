"""Folders and archives as one lazy tree, in which nothing leads outside."""

import os
import stat
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from grader.errors import UnreadableError

_LITTER = frozenset({"__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini"})
# Windows has neither flag.
_OPEN_SAFELY = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


@dataclass(frozen=True, slots=True)
class Node:
    """By itself, something that is never opened: a link, a device, a name with `..` in it."""

    name: str
    # The whole path, for messages.
    origin: str


class FileNode(Node):
    __slots__ = ()

    def size(self) -> int:
        raise NotImplementedError

    def read(self, limit_bytes: int) -> bytes:
        """The start of the file, up to the limit."""
        raise NotImplementedError


class FolderNode(Node):
    __slots__ = ()

    def children(self) -> Iterator[Node]:
        """In no order, and without what tools leave behind."""
        raise NotImplementedError

    def child(self, name: str) -> Node | None:
        raise NotImplementedError


@dataclass(frozen=True, slots=True)
class DiskFile(FileNode):
    path: str

    def size(self) -> int:
        try:
            return os.lstat(self.path).st_size
        except OSError as error:
            raise cannot_read(self, error) from error

    def read(self, limit_bytes: int) -> bytes:
        try:
            with self.open() as file:
                return file.read(min(limit_bytes, os.fstat(file.fileno()).st_size))
        except OSError as error:
            raise cannot_read(self, error) from error

    def open(self) -> IO[bytes]:
        return open(self.path, "rb", opener=_open_safely)


@dataclass(frozen=True, slots=True)
class DiskFolder(FolderNode):
    path: str
    # Real paths that are treated as if they were not there.
    ignored: frozenset[str]

    def children(self) -> Iterator[Node]:
        try:
            with os.scandir(self.path) as entries:
                for entry in entries:
                    if not (is_litter(entry.name) or entry.path in self.ignored):
                        yield self._node(entry.name, entry.stat(follow_symlinks=False).st_mode)
        except OSError as error:
            raise cannot_read(self, error) from error

    def child(self, name: str) -> Node | None:
        path = os.path.join(self.path, name)
        try:
            return None if path in self.ignored else self._node(name, os.lstat(path).st_mode)
        except (OSError, ValueError):
            return None

    def _node(self, name: str, mode: int) -> Node:
        text = disk_name(name)
        origin = os.path.join(self.origin, text)
        return _disk_node(text, origin, os.path.join(self.path, name), mode, self.ignored)


def open_path(path: Path, ignored: frozenset[str] = frozenset()) -> Node:
    """The user named this path, so it alone may be a link. Raises OSError."""
    name = disk_name(os.path.basename(os.path.abspath(path)))
    mode = path.stat().st_mode
    return _disk_node(name, disk_name(str(path)), os.path.realpath(path), mode, ignored)


def disk_name(name: str) -> str:
    return name if name.isascii() else decode_name(os.fsencode(name))


def decode_name(raw: bytes) -> str:
    # macOS writes decomposed UTF-8 without saying so. The zip format's default is code page 437.
    try:
        return unicodedata.normalize("NFC", raw.decode())
    except UnicodeDecodeError:
        return raw.decode("cp437")


def _disk_node(name: str, origin: str, path: str, mode: int, ignored: frozenset[str]) -> Node:
    if stat.S_ISDIR(mode):
        return DiskFolder(name, origin, path, ignored)
    return DiskFile(name, origin, path) if stat.S_ISREG(mode) else Node(name, origin)


def is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _LITTER


def _open_safely(path: str, flags: int) -> int:
    return os.open(path, flags | _OPEN_SAFELY)


def cannot_read(node: Node, error: OSError) -> UnreadableError:
    return UnreadableError(f"Cannot read {node.name}: {error.strerror}.")
