"""Reading a tar once from start to end, at a cost that is known beforehand.

`tarfile` decodes each header. Its own loop is not used: it takes a cut-off archive for a whole one,
and extended headers can cost it any amount of time and memory.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import IO

from grader.errors import UnreadableError

_BLOCK = 512
_CHUNK = 2**20
_MAX_HEADER_BYTES = 2**20
_RECORDS_PER_ENTRY = 20
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ\0": "lzma"}


@dataclass
class Allowance:
    """How much may be unpacked. What was spent on a refused archive stays spent."""

    size_bytes: int
    entries: int
    _spent_bytes: int = 0
    _spent_entries: int = 0

    def spend(self, name: str, *, size_bytes: int = 0, entries: int = 0) -> None:
        if self._spent_bytes + size_bytes > self.size_bytes:
            raise UnreadableError(f"{name} is larger than {self.size_bytes >> 20} MB unpacked.")
        if self._spent_entries + entries > self.entries:
            raise UnreadableError(f"{name} has more than {self.entries} entries.")
        self._spent_bytes += size_bytes
        self._spent_entries += entries


@dataclass(frozen=True)
class TarEntry:
    # A folder's ends in a slash.
    path: bytes
    # None for all but a plain file. It can be read until the next entry is asked for.
    chunks: Iterator[bytes] | None


def is_tar(start: bytes) -> bool:
    return start.startswith(tuple(_COMPRESSIONS)) or start[257:262] == b"ustar"


def tar_entries(name: str, packed: IO[bytes], allowance: Allowance) -> Iterator[TarEntry]:
    import tarfile

    stream = _Stream(name, packed)
    extended: dict[bytes, bytes] = {}
    while (block := stream.read(_BLOCK)) != bytes(_BLOCK):
        try:
            header = tarfile.TarInfo.frombuf(block, "latin-1", "strict")
            extends = header.type in b"xXgLK"
            size = header.size if extends else int(extended.get(b"size", header.size))
        except (tarfile.HeaderError, ValueError) as error:
            raise stream.damaged from error
        if header.isdir() or header.islnk() or header.issym() or header.isdev():
            size = 0
        if size < 0 or (extends and size > _MAX_HEADER_BYTES):
            raise stream.damaged
        allowance.spend(name, size_bytes=size, entries=1)
        if header.type == tarfile.GNUTYPE_SPARSE or _is_sparse(extended):
            raise UnreadableError(f"{name} holds a sparse file. Unpack it first.")
        chunks = stream.chunks(size)
        if header.type == tarfile.GNUTYPE_LONGNAME:
            extended[b"path"] = b"".join(chunks).partition(b"\0")[0]
        elif header.type in (tarfile.XHDTYPE, tarfile.SOLARIS_XHDTYPE):
            extended |= _pax_records(b"".join(chunks), stream, allowance)
        elif not extends:
            path = extended.get(b"path", header.name.encode("latin-1"))
            yield TarEntry(path + b"/" * header.isdir(), chunks if header.isreg() else None)
            extended = {}
        for _ in chunks:
            pass
        stream.read(-size % _BLOCK)
    # The checksum of a compressed stream is at its very end.
    while rest := stream.read_up_to(_CHUNK):
        allowance.spend(name, size_bytes=len(rest))


def _is_sparse(extended: dict[bytes, bytes]) -> bool:
    return b"GNU.sparse.major" in extended or b"GNU.sparse.size" in extended


def _pax_records(data: bytes, stream: "_Stream", allowance: Allowance) -> dict[bytes, bytes]:
    """Each record is `LENGTH KEY=VALUE` and a line break, all of which the length counts."""
    records = {}
    start = count = 0
    while start < len(data) and data[start]:
        digits = data[start : start + 8].partition(b" ")[0]
        if not digits.isdigit() or int(digits) <= len(digits) + 1:
            raise stream.damaged
        key, _, value = data[start + len(digits) + 1 : start + int(digits) - 1].partition(b"=")
        records[key] = value
        start += int(digits)
        count += 1
    allowance.spend(stream.name, entries=count // _RECORDS_PER_ENTRY)
    return records


class _Stream:
    """The tar without its compression. Whatever goes wrong is an UnreadableError."""

    def __init__(self, name: str, packed: IO[bytes]) -> None:
        self.name = name
        self.damaged = UnreadableError(f"{name} is not a tar archive, or is cut off or damaged.")
        self._errors: tuple[type[Exception], ...] = (OSError, EOFError, MemoryError, zlib.error)
        self._file = packed
        start = packed.read(_BLOCK)
        packed.seek(0)
        for magic, library in _COMPRESSIONS.items():
            if start.startswith(magic) and start[257:262] != b"ustar":
                try:
                    module = import_module(library)
                except ImportError as error:
                    raise UnreadableError(
                        f"This Python lacks {library}, which {name} needs. Unpack it first."
                    ) from error
                self._errors += (getattr(module, "LZMAError", OSError),)
                self._file = module.open(packed, "rb")

    def read_up_to(self, size: int) -> bytes:
        try:
            return self._file.read(size)
        except self._errors as error:
            raise self.damaged from error

    def read(self, size: int) -> bytes:
        data = self.read_up_to(size)
        if len(data) < size:
            raise self.damaged
        return data

    def chunks(self, size: int) -> Iterator[bytes]:
        for done in range(0, size, _CHUNK):
            yield self.read(min(_CHUNK, size - done))
