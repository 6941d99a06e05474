"""What the gradebook remembers of each file that it wrote."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.gradebook.store import Store, digest


class Stamp(NamedTuple):
    # The digest of all that the file was made from.
    source: str
    # Its size and time, which show without reading it that it is untouched.
    size: str
    time: str
    # The digest of its bytes. Empty if they are not known.
    content: str = ""


def size_and_time(path: Path) -> tuple[str, str]:
    try:
        found = path.stat()
    except OSError:
        return "", ""
    return str(found.st_size), str(found.st_mtime_ns)


def read_stamps(store: Store, path_of: Callable[[str], Path]) -> dict[str, Stamp]:
    """A stamp without a digest gains one, if its file shows no sign of an edit."""
    stamps = {name: Stamp(*text.split(" ")) for name, text in store.stamps().items() if text}
    found = {name: size_and_time(path_of(name)) for name, s in stamps.items() if not s.content}
    # Copying a folder gives every file a new time, and an edit only gives one.
    is_copy = not any(time == stamps[name].time for name, (_, time) in found.items())
    for name, (size, time) in found.items():
        stamp = stamps[name]
        # In a table, an edit that keeps the size is as likely as any other.
        if size == stamp.size and (time == stamp.time or (is_copy and name.endswith(".html"))):
            with suppress(OSError):
                stamp = stamp._replace(content=digest(path_of(name).read_bytes()))
        if not stamp.content:
            stamp = stamp._replace(content="unknown")
        stamps[name] = stamp
        save_stamp(store, name, stamp)
    return stamps


def save_stamp(store: Store, name: str, stamp: Stamp) -> None:
    store.save_stamp(name, " ".join(stamp))
