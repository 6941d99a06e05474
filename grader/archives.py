"""The kinds of archive, and whether one that stayed whole may hide work."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from grader.errors import UnreadableError
from grader.tars import Allowance, is_tar, tar_entries

MAX_MEGABYTES = 100
MAX_BYTES = MAX_MEGABYTES * 2**20
# Counts what is never read too, such as .git, because listing an archive takes time.
MAX_ENTRIES = 50_000
# What zipfile raises on damaged input.
ZIP_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    NotImplementedError,
    OverflowError,
)

# Canvas and browsers number a second upload before the last dot: lab.tar-1.gz, lab.tar (1).gz.
_TAR = r"\.tar(?:-\d+| ?\(\d+\))?"
_OPENED = re.compile(rf"(?:\.zip|\.tar|\.t(?:gz|bz2?|xz)|{_TAR}\.(?:gz|bz2|xz))$", re.IGNORECASE)
# Only some Pythons can read zstd, and a grade must not depend on the Python.
_OTHER = re.compile(rf"(?:\.rar|\.7z|\.zipx|\.tzst|{_TAR}\.(?:zst|lz|lz4|lzma|z))$", re.IGNORECASE)
_CODE = re.compile(r"\.(?:(?:py|ipynb)(?:\.txt|\.json)?|rmd|qmd)$", re.IGNORECASE)
_ZIP_ENTRY_MARK = b"PK\x01\x02"


def is_archive(name: str) -> bool:
    """Of any kind, whether or not it can be opened."""
    return can_be_opened(name) or is_other_archive(name)


def can_be_opened(name: str) -> bool:
    return bool(_OPENED.search(name))


def is_other_archive(name: str) -> bool:
    return bool(_OTHER.search(name))


def without_archive_ending(name: str) -> str:
    return (_OPENED if can_be_opened(name) else _OTHER).sub("", name)


def refuse_other_archive(name: str) -> None:
    if is_other_archive(name):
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
    for path in _paths(name, content):
        is_litter = re.search(r"(?:^|/)(?:\.[^./]|__MACOSX/)", path)
        if not is_litter and (_CODE.search(path) or is_archive(path)):
            raise UnreadableError(
                f"{name} holds {path}, but is damaged, locked or too large. Unpack it yourself."
            )


def submission_allowance() -> Allowance:
    """For all the archives of one submission. A tar's .git is unpacked too, only to be dropped."""
    return Allowance(size_bytes=2 * MAX_BYTES, entries=MAX_ENTRIES)


def reads_as_tar(name: str, start: bytes) -> bool:
    """The content decides where it can: `tar -cf lab.zip` makes a tar."""
    return not start.startswith(b"PK\x03\x04") and (
        is_tar(start) or not name.lower().endswith(".zip")
    )


def count_zip_entries(name: str, content: bytes, allowance: Allowance) -> None:
    """Before zipfile lists them, which it does without a bound."""
    allowance.spend(name, entries=content.count(_ZIP_ENTRY_MARK))


def read_zip(name: str, source: str | io.BytesIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except ZIP_DAMAGE as error:
        raise UnreadableError(f"{name} is not a zip, or is cut off or damaged.") from error


def _paths(name: str, content: bytes) -> Iterator[str]:
    allowance = submission_allowance()
    if reads_as_tar(name, content):
        for entry in tar_entries(name, io.BytesIO(content), allowance):
            yield entry.path.decode(errors="replace")
    else:
        count_zip_entries(name, content, allowance)
        yield from read_zip(name, io.BytesIO(content)).namelist()
