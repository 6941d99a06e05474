"""Writes a file only if it is not as it should be, and first copies one that somebody edited.

The gradebook notes a file's digest before the file is written. However a process ends, no file
of ours is later taken for an edited one.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from grader.gradebook import Gradebook
from grader.gradebook.store import digest, open_store
from grader.gradebook.update import in_batches
from grader.keeping import remove_keeping, write_keeping

# Takes a file's name, the digest of all that it is made from, and what renders it.
UpdateFile = Callable[[str, str, Callable[[], str]], None]


class _Note(NamedTuple):
    """Stored as its fields with spaces between them."""

    # The digest of all that the file is made from.
    source: str
    # Only format 1 has these, and its first release had no digest of the content.
    size: str = ""
    time: str = ""
    content: str = ""
    # The digest of our earlier version, which is still there if the writing was cut short.
    replaced: str = ""


class _Write(NamedTuple):
    name: str
    source: str
    content: bytes


class WrittenFiles:
    def __init__(self, book: Gradebook, kept: dict[Path, Path]) -> None:
        """`kept` gains each edited file that is replaced or removed, with its copy."""
        self._folder = book.folder
        self._kept = kept
        notes = book.store.written_files()
        self._notes = {name: _Note(*note.split(" ")) for name, note in notes.items()}

    def path(self, name: str) -> Path:
        # The name on disk is UTF-8, as the links to it are, whatever the locale.
        return self._folder / os.fsdecode(name.encode())

    def is_made_from(self, name: str, source: str) -> bool:
        note = self._notes.get(name)
        return note is not None and note.source == source and self.path(name).is_file()

    @contextmanager
    def updating(self) -> Iterator[UpdateFile]:
        with in_batches(self._write) as write:

            def update(name: str, source: str, render: Callable[[], str]) -> None:
                note = self._notes.get(name)
                if not note or (note.source, note.content) != (source, digest(self._read(name))):
                    write(_Write(name, source, render().encode()))

            yield update

    def remove_all_but(self, wanted: set[str]) -> None:
        """Of the files that were written here, that is. The instructor's own are left alone."""
        removed = []
        for name in self._notes.keys() - wanted:
            with suppress(OSError):
                if copy := remove_keeping(self.path(name), partial(self._is_ours, name)):
                    self._kept[self.path(name)] = copy
                removed.append(name)
        if removed:
            with open_store(self._folder, write=True) as store:
                for name in removed:
                    store.drop_written_file(name)

    def _write(self, batch: list[_Write]) -> None:
        notes = {}
        for name, source, content in batch:
            old = self._read(name)
            replaced = digest(old) if self._is_ours(name, old) else ""
            notes[name] = _Note(source, content=digest(content), replaced=replaced)
        with open_store(self._folder, write=True) as store:
            for name, note in notes.items():
                store.save_written_file(name, " ".join(note))
        self._notes |= notes
        for name, _, content in batch:
            if copy := write_keeping(self.path(name), content, partial(self._is_ours, name)):
                self._kept[self.path(name)] = copy

    def _read(self, name: str) -> bytes:
        with suppress(OSError):
            if self.path(name).is_file():
                return self.path(name).read_bytes()
        return b""

    def _is_ours(self, name: str, content: bytes) -> bool:
        note = self._notes.get(name)
        if note is None:
            return False
        if note.content:
            return digest(content) in (note.content, note.replaced)
        # In a table, an edit that keeps the size is as likely as any other.
        is_untouched = self._has_noted_time(name) or (self._is_copy and name.endswith(".html"))
        return is_untouched and note.size == str(len(content))

    @cached_property
    def _is_copy(self) -> bool:
        """Copying a folder gives every file a new time, and an edit gives only one."""
        return not any(map(self._has_noted_time, self._notes))

    def _has_noted_time(self, name: str) -> bool:
        path = self.path(name)
        return path.is_file() and str(path.stat().st_mtime_ns) == self._notes[name].time
