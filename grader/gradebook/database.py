"""The SQLite file: where it is, its tables, its lock and its errors."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from grader.errors import GraderError

FILE_NAME = "gradebook.sqlite"
RESULTS = Path("results")
FORMAT = 1

_APPLICATION = int.from_bytes(b"grad")
_LOCK_WAIT_SECONDS = 0.3
_SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, record BLOB NOT NULL)",
    "CREATE TABLE contents (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
    "CREATE TABLE works (work TEXT PRIMARY KEY, digests BLOB NOT NULL)",
    "CREATE TABLE attempts (student TEXT, attempt TEXT, PRIMARY KEY (student, attempt))",
    "CREATE TABLE hand_ins (student TEXT PRIMARY KEY, record BLOB NOT NULL)",
    # Only results of the present work on the present basis: any change deletes them first.
    "CREATE TABLE results (student TEXT PRIMARY KEY, status TEXT NOT NULL, record BLOB NOT NULL)",
    "CREATE TABLE decisions (student TEXT PRIMARY KEY, record BLOB NOT NULL)",
    # What has happened to a student since the last line of their history.
    "CREATE TABLE causes (student TEXT, cause TEXT, UNIQUE (student, cause))",
    "CREATE TABLE history (id INTEGER PRIMARY KEY, student TEXT NOT NULL, record BLOB NOT NULL)",
    "CREATE INDEX history_by_student ON history (student)",
    "CREATE TABLE outputs (path TEXT PRIMARY KEY, stamp TEXT NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)


class _InUseError(GraderError):
    """Another command has the lock."""


def find_results(out: Path | None = None) -> Path:
    """The folder of a gradebook, given that folder, an assignment's name, or nothing."""
    if out is not None:
        for folder in (out, RESULTS / out):
            if (folder / FILE_NAME).is_file():
                return folder
        raise GraderError(f"{out} has no gradebook. `grade run` makes one.")
    if Path(FILE_NAME).is_file():
        return Path()
    folders = sorted(path.parent for path in RESULTS.glob(f"*/{FILE_NAME}"))
    if not folders:
        raise GraderError(f"No gradebook in {RESULTS}/. Use `grade run` first, or give --out.")
    if len(folders) > 1:
        raise GraderError(f"Say with --out which results: {', '.join(map(str, folders))}.")
    return folders[0]


@contextmanager
def connect(path: Path | None, *, write: bool) -> Iterator[sqlite3.Connection]:
    """Open a transaction on the file, or on a temporary one. A writer keeps all others out.

    The lock is SQLite's own, so it goes with the process, however that ends.
    """
    try:
        with closing(
            sqlite3.connect(path or "", timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
        ) as database:
            database.execute("BEGIN EXCLUSIVE" if write else "BEGIN")
            if write:
                database.execute("PRAGMA locking_mode = EXCLUSIVE")
            if database.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,):
                for statement in _SCHEMA:
                    database.execute(statement)
            _check_format(database, path)
            yield database
            if write:
                database.commit()
    except sqlite3.DatabaseError as error:
        if isinstance(error, sqlite3.ProgrammingError | sqlite3.IntegrityError):
            raise
        raise _explain(error, path or "a temporary gradebook") from error


@contextmanager
def create(folder: Path) -> Iterator[sqlite3.Connection]:
    """Connect as a writer, to a new gradebook if need be. A failed start leaves nothing behind."""
    path = folder / FILE_NAME
    new_folders: list[Path] = []
    try:
        try:
            new_folders = [place for place in (folder, *folder.parents) if not place.exists()]
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            cause = "It is a file" if isinstance(error, FileExistsError) else error.strerror
            raise GraderError(f"Cannot write {folder}: {cause}.") from error
        with connect(path, write=True) as database:
            yield database
    except _InUseError:
        raise
    except BaseException:
        with suppress(OSError):
            if not path.stat().st_size:
                path.unlink()
        for place in new_folders:
            with suppress(OSError):
                place.rmdir()
        raise


def _check_format(database: sqlite3.Connection, path: Path | None) -> None:
    if database.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
        raise GraderError(f"{path} is not a gradebook. Move it away, or choose another --out.")
    (found,) = database.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise GraderError(
            f"{path} has format {found}, and this grader reads format {FORMAT}. Upgrade the grader."
        )


def _explain(error: sqlite3.DatabaseError, path: Path | str) -> GraderError:
    # The low byte is the primary code.
    match error.sqlite_errorcode & 0xFF:
        case sqlite3.SQLITE_BUSY:
            return _InUseError(f"{path} is in use by another command. Try again when it has ended.")
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return GraderError(
                f"Cannot write {path}: {error}. Make room on the disk and repeat the command."
            )
        case sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_CORRUPT:
            return GraderError(f"Cannot read {path}: {error}. Restore it, or move it away.")
        case _:
            return GraderError(f"Cannot write {path}: {error}.")
