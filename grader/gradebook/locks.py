"""Locks for work that lasts longer than a transaction. They go with the process that holds them."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.errors import GraderError


@contextmanager
def locked(folder: Path, name: str, *, refusal: str = "") -> Iterator[None]:
    """Wait for the lock of this name. With a `refusal`, raise that instead of waiting."""
    path = folder / f".{name}.lock"
    while True:
        try:
            file = path.open("ab")
        except OSError as error:
            raise GraderError(f"Cannot write {folder}: {error.strerror}.") from error
        with file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (fcntl.LOCK_NB if refusal else 0))
            except BlockingIOError:
                raise GraderError(refusal) from None
            # The last holder removes the file, and a lock on a removed file keeps nobody out.
            if _is_at(path, file.fileno()):
                try:
                    yield
                finally:
                    with suppress(OSError):
                        path.unlink()
                return


def _is_at(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except FileNotFoundError:
        return False
