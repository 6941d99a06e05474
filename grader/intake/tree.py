"""Folders and zips as one lazy tree, in which nothing leads outside."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import UnreadableError

_LITTER = frozenset({"__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini"})
_MAX_PATH_CHARACTERS = 1000
_UTF8_NAME = 0x800
_ENCRYPTED = 0x1
# What zipfile raises on damaged input.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)
# Windows has neither flag.
_OPEN_SAFELY = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


@dataclass(frozen=True, slots=True)
class Node:
    """By itself, something that is never opened: a link, a device, a name with `..` in it."""

    name: str
    # The whole path, for messages.
    origin: str


class File(Node):
    __slots__ = ()

    def size(self) -> int:
        raise NotImplementedError

    def read(self, limit_bytes: int) -> bytes:
        """The start of the file, up to the limit."""
        raise NotImplementedError

    def unzip(self, limit_bytes: int) -> "Folder":
        if self.size() > limit_bytes:
            raise UnreadableError(f"{self.name} is too large for a zip inside a zip.")
        return open_zip(self, io.BytesIO(self.read(limit_bytes)))


class Folder(Node):
    __slots__ = ()

    def children(self) -> Iterator[Node]:
        """In no order, and without what tools leave behind."""
        raise NotImplementedError

    def child(self, name: str) -> Node | None:
        raise NotImplementedError


@dataclass(frozen=True, slots=True)
class DiskFile(File):
    path: str

    def size(self) -> int:
        try:
            return os.lstat(self.path).st_size
        except OSError as error:
            raise _cannot_read(self, error) from error

    def read(self, limit_bytes: int) -> bytes:
        try:
            with open(self.path, "rb", opener=_open_safely) as file:
                return file.read(min(limit_bytes, os.fstat(file.fileno()).st_size))
        except OSError as error:
            raise _cannot_read(self, error) from error

    def unzip(self, limit_bytes: int) -> Folder:
        return open_zip(self, self.path)


@dataclass(frozen=True, slots=True)
class DiskFolder(Folder):
    path: str
    # Real paths that are treated as if they were not there.
    ignored: frozenset[str]

    def children(self) -> Iterator[Node]:
        try:
            with os.scandir(self.path) as entries:
                for entry in entries:
                    if not (_is_litter(entry.name) or entry.path in self.ignored):
                        yield self._node(entry.name, entry.stat(follow_symlinks=False).st_mode)
        except OSError as error:
            raise _cannot_read(self, error) from error

    def child(self, name: str) -> Node | None:
        try:
            return self._node(name, os.lstat(os.path.join(self.path, name)).st_mode)
        except (OSError, ValueError):
            return None

    def _node(self, name: str, mode: int) -> Node:
        text = disk_name(name)
        origin = os.path.join(self.origin, text)
        return _disk_node(text, origin, os.path.join(self.path, name), mode, self.ignored)


@dataclass(frozen=True, slots=True)
class ZippedFile(File):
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
        except (*_DAMAGE, OSError) as error:
            raise UnreadableError(f"{self.name} is damaged in its zip.") from error


@dataclass(frozen=True, slots=True)
class ZippedFolder(Folder):
    entries: dict[str, Node] = field(default_factory=dict)

    def children(self) -> Iterator[Node]:
        return (node for name, node in self.entries.items() if not _is_litter(name))

    def child(self, name: str) -> Node | None:
        return self.entries.get(name)


def open_path(path: Path, ignored: frozenset[str] = frozenset()) -> Node:
    """The user named this path, so it alone may be a link. Raises OSError."""
    name = disk_name(os.path.basename(os.path.abspath(path)))
    mode = path.stat().st_mode
    return _disk_node(name, disk_name(str(path)), os.path.realpath(path), mode, ignored)


def open_zip(file: File, source: str | io.BytesIO) -> Folder:
    """The zip stays open for as long as one of its files is referred to."""
    try:
        archive = zipfile.ZipFile(source)
    except _DAMAGE as error:
        raise UnreadableError(f"{file.name} is not a zip, or is cut off or damaged.") from error
    except OSError as error:
        raise _cannot_read(file, error) from error
    root = ZippedFolder(file.name[: -len(".zip")], file.origin)
    for info in archive.infolist():
        _insert(root, archive, info)
    return root


def disk_name(name: str) -> str:
    return name if name.isascii() else _decode_name(os.fsencode(name))


def _insert(root: ZippedFolder, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> None:
    if info.flag_bits & _UTF8_NAME or info.filename != info.orig_filename:
        path = unicodedata.normalize("NFC", info.filename)
    else:
        path = _decode_name(info.filename.encode("cp437"))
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
        if not isinstance(inner, ZippedFolder):
            inner = folder.entries[part] = ZippedFolder(part, f"{folder.origin}/{part}")
        folder = inner
    if name and not isinstance(folder.entries.get(name), Folder):
        origin = f"{folder.origin}/{name}"
        # Only links matter: whatever else an entry claims to be, it is read as plain bytes.
        link = stat.S_IFMT((info.external_attr >> 16) & 0xFFFF) == stat.S_IFLNK
        folder.entries[name] = (
            Node(name, origin) if link else ZippedFile(name, origin, archive, info)
        )


def _decode_name(raw: bytes) -> str:
    # macOS writes decomposed UTF-8 without saying so. The zip format's default is code page 437.
    try:
        return unicodedata.normalize("NFC", raw.decode())
    except UnicodeDecodeError:
        return raw.decode("cp437")


def _disk_node(name: str, origin: str, path: str, mode: int, ignored: frozenset[str]) -> Node:
    if stat.S_ISDIR(mode):
        return DiskFolder(name, origin, path, ignored)
    return DiskFile(name, origin, path) if stat.S_ISREG(mode) else Node(name, origin)


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _LITTER


def _open_safely(path: str, flags: int) -> int:
    return os.open(path, flags | _OPEN_SAFELY)


def _cannot_read(node: Node, error: OSError) -> UnreadableError:
    return UnreadableError(f"Cannot read {node.name}: {error.strerror}.")
