"""What an archive holds, whatever its kind, and how much of that may be unpacked."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from grader.errors import UnreadableError

# The size of one submission, unpacked.
MAX_MEGABYTES = 100
MAX_BYTES = MAX_MEGABYTES * 2**20
# Counts what is never read too, such as .git, because listing an archive takes time.
MAX_ENTRIES = 50_000


class ArchiveEntry(NamedTuple):
    # A folder's path ends in a slash.
    path: str
    size: int = 0
    # Gives the start of the file, up to a number of bytes. None for a link or a device.
    read: Callable[[int], bytes] | None = None


@dataclass
class Allowance:
    """By default, for all the archives of one submission. A refused archive uses it up too."""

    # A tar's .git is unpacked as well, only to be dropped.
    size_bytes: int = 2 * MAX_BYTES
    entries: int = MAX_ENTRIES
    _spent_bytes: int = 0
    _spent_entries: int = 0

    def spend(self, name: str, *, size_bytes: int = 0, entries: int = 0) -> None:
        if self._spent_bytes + size_bytes > self.size_bytes:
            raise UnreadableError(f"{name} is larger than {self.size_bytes >> 20} MB unpacked.")
        if self._spent_entries + entries > self.entries:
            raise UnreadableError(f"{name} has more than {self.entries} entries.")
        self._spent_bytes += size_bytes
        self._spent_entries += entries


def decode_name(raw: bytes) -> str:
    # macOS writes decomposed UTF-8 without saying so. The zip format's default is code page 437.
    try:
        return unicodedata.normalize("NFC", raw.decode())
    except UnicodeDecodeError:
        return raw.decode("cp437")
