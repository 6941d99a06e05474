"""Reading a tar once from start to end, at a cost that is known beforehand.

`tarfile` decodes each header. Its own loop is not used: it takes a cut-off archive for a whole one,
and on some of the Pythons that we support, an extended header can cost it hours.
"""

import os
import tempfile
import threading
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from typing import IO

from grader.archives.entries import Allowance, ArchiveEntry, decode_name
from grader.errors import UnreadableError

_BLOCK = 512
_CHUNK = 2**20
_MAX_HEADER_BYTES = 2**20
_IN_MEMORY_BYTES = 4 * 2**20
# So many records of an extended header take as long to read as one entry.
_RECORDS_PER_ENTRY = 20
_SPARSE_KEYS = {b"GNU.sparse.major", b"GNU.sparse.size"}
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ\0": "lzma"}


def is_tar(start: bytes) -> bool:
    return start.startswith(tuple(_COMPRESSIONS)) or start[257:262] == b"ustar"


def tar_entries(name: str, packed: IO[bytes], allowance: Allowance) -> Iterator[ArchiveEntry]:
    import tarfile

    stream, store = _Stream(name, packed), _Store()
    # What the headers before an entry say about it.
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
        if header.type == tarfile.GNUTYPE_SPARSE or _SPARSE_KEYS & extended.keys():
            raise UnreadableError(f"{name} holds a sparse file. Unpack it first.")
        chunks = stream.chunks(size)
        if header.type == tarfile.GNUTYPE_LONGNAME:
            extended[b"path"] = b"".join(chunks).partition(b"\0")[0]
        elif header.type in (tarfile.XHDTYPE, tarfile.SOLARIS_XHDTYPE):
            extended |= _pax_records(b"".join(chunks), stream, allowance)
        elif not extends:
            path = extended.get(b"path", header.name.encode("latin-1"))
            text = decode_name(path.partition(b"\0")[0]) + "/" * header.isdir()
            yield ArchiveEntry(text, size, store.add(chunks) if header.isreg() else None)
            extended = {}
        for _ in chunks:
            pass
        stream.read(-size % _BLOCK)
    # The checksum of a compressed stream is at its very end.
    while rest := stream.read_up_to(_CHUNK):
        allowance.spend(name, size_bytes=len(rest))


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


class _Store:
    """The contents of a tar's files, end to end: in memory, or on disk once they are large."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def add(self, chunks: Iterable[bytes]) -> Callable[[int], bytes]:
        start = self._file.seek(0, os.SEEK_END)
        return partial(self._read, start, sum(map(self._file.write, chunks)))

    def _read(self, start: int, size: int, limit_bytes: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(min(size, limit_bytes))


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
