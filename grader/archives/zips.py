"""Listing a zip, whose files are unpacked only when they are read."""

import io
import stat
import unicodedata
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO

from grader.archives.entries import Allowance, ArchiveEntry, decode_name
from grader.errors import UnreadableError

_ENTRY_MARK = b"PK\x01\x02"
_UTF8_NAME = 0x800
_ENCRYPTED = 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)


def zip_entries(name: str, packed: IO[bytes], allowance: Allowance) -> Iterator[ArchiveEntry]:
    """`packed` is closed once no entry is in use any more."""
    if isinstance(packed, io.BytesIO):
        # zipfile lists without a bound. A zip on disk may be a whole class, so it has none.
        allowance.spend(name, entries=packed.getvalue().count(_ENTRY_MARK))
    try:
        archive = zipfile.ZipFile(packed)
    except _DAMAGE as error:
        packed.close()
        raise UnreadableError(f"{name} is not a zip, or is cut off or damaged.") from error
    weakref.finalize(archive, packed.close)
    for info in archive.infolist():
        if info.flag_bits & _UTF8_NAME or info.filename != info.orig_filename:
            path = unicodedata.normalize("NFC", info.filename)
        else:
            path = decode_name(info.filename.encode("cp437"))
        # Only links matter: whatever else an entry claims to be, it is read as plain bytes.
        is_link = stat.S_ISLNK((info.external_attr >> 16) & 0xFFFF)
        read = partial(_read, archive, info, path)
        yield ArchiveEntry(path, info.file_size, None if is_link else read)


def _read(archive: zipfile.ZipFile, info: zipfile.ZipInfo, path: str, limit_bytes: int) -> bytes:
    name = path.replace("\\", "/").rpartition("/")[2]
    if info.flag_bits & _ENCRYPTED:
        raise UnreadableError(f"{name} is in a zip that needs a password.")
    # zipfile unpacks bzip2 and LZMA without any bound on memory.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError(f"{name} is zipped by an unusual method. Unpack it first.")
    try:
        with archive.open(info) as file:
            return file.read(limit_bytes)
    except (*_DAMAGE, OSError) as error:
        raise UnreadableError(f"{name} is damaged in its zip.") from error
