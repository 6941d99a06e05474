"""Zips and tars, read alike and within limits. Nothing is ever extracted under its own name."""

import io
import re
from collections.abc import Iterator
from typing import IO

from grader.archives.entries import Allowance, ArchiveEntry
from grader.archives.tars import is_tar, tar_entries
from grader.archives.zips import zip_entries
from grader.errors import UnreadableError

# Canvas and browsers number a second upload before the last dot: lab.tar-1.gz, lab.tar (1).gz.
_TAR = r"\.tar(?:-\d+| ?\(\d+\))?"
_OPENED = re.compile(rf"(?:\.zip|\.tar|\.t(?:gz|bz2?|xz)|{_TAR}\.(?:gz|bz2|xz))$", re.IGNORECASE)
# Only some Pythons can read zstd, and a grade must not depend on the Python.
_OTHER = re.compile(rf"(?:\.rar|\.7z|\.zipx|\.tzst|{_TAR}\.(?:zst|lz|lz4|lzma|z))$", re.IGNORECASE)
_CODE = re.compile(r"\.(?:(?:py|ipynb)(?:\.txt|\.json)?|rmd|qmd)$", re.IGNORECASE)


def is_archive(name: str) -> bool:
    """Of any kind, whether or not it can be opened."""
    return can_be_opened(name) or bool(_OTHER.search(name))


def can_be_opened(name: str) -> bool:
    return bool(_OPENED.search(name))


def without_archive_ending(name: str) -> str:
    return (_OPENED if can_be_opened(name) else _OTHER).sub("", name)


def refuse_other_archive(name: str) -> None:
    if _OTHER.search(name):
        raise UnreadableError(
            f"{name} is a kind of archive that is not opened. Unpack it, or make it a zip."
        )


def refuse_hidden_work(name: str, content: bytes) -> None:
    """For a file of a submission: raise if it is an archive that may hold an answer.

    Intake leaves an archive whole if it holds only data, or if it cannot be unpacked.
    """
    refuse_other_archive(name)
    if not can_be_opened(name):
        return
    for path, *_ in read_archive(name, io.BytesIO(content), Allowance()):
        is_litter = re.search(r"(?:^|/)(?:\.[^./]|__MACOSX/)", path)
        if not is_litter and (_CODE.search(path) or is_archive(path)):
            raise UnreadableError(
                f"{name} holds {path}, but is damaged, locked or too large. Unpack it yourself."
            )


def read_archive(name: str, packed: IO[bytes], allowance: Allowance) -> Iterator[ArchiveEntry]:
    """Closes `packed` when it is no longer needed. Raises UnreadableError."""
    try:
        start = packed.read(512)
        packed.seek(0)
        # The content decides where it can: `tar -cf lab.zip` makes a tar.
        if start.startswith(b"PK\x03\x04") or (name.lower().endswith(".zip") and not is_tar(start)):
            yield from zip_entries(name, packed, allowance)
        else:
            with packed:
                yield from tar_entries(name, packed, allowance)
    except OSError as error:
        raise UnreadableError(f"Cannot unpack {name}: {error.strerror}.") from error
