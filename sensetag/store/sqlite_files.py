"""Connect to and copy SQLite files, and translate SQLite's errors into errors for the user."""

import math
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.records.backups import CorruptProjectError, ProjectWriteError
from sensetag.store.statements import RecordingConnection


class OpenMode(StrEnum):
    """The `mode` parameter of an SQLite URI."""

    READ_ONLY = "ro"
    READ_WRITE = "rw"
    CREATE = "rwc"


class FileProblem(NamedTuple):
    """The parts of the message "<path> <problem>. <remedy>."."""

    problem: str
    remedy: str


LOCKED = FileProblem(problem="is in use by another program", remedy="Try again in a moment")
MOVED = FileProblem(problem="was moved, deleted or replaced while open", remedy="Open it from its new place")
OVERWRITTEN = FileProblem(
    problem="was overwritten by another version while open",
    remedy="Open it again, and merge back the work that it lacks (`sensetag recover`)",
)
CHANGED = FileProblem(problem="was changed by another program during this write", remedy="Try again")
READ_ONLY = FileProblem(problem="is read-only", remedy="Copy it to a folder that you can write to")
NOT_A_PROJECT = FileProblem(problem="is not a sensetag project", remedy="Choose a .sensetag file")
CORRUPT_OR_TRUNCATED = "is damaged or cut short"

_PROBLEM_BY_ERROR_PREFIX = {
    "SQLITE_BUSY": LOCKED,
    "SQLITE_FULL": FileProblem(problem="cannot grow, because the disk is full", remedy="Free some space and try again"),
    "SQLITE_READONLY_DBMOVED": MOVED,
    "SQLITE_READONLY": READ_ONLY,
    "SQLITE_CANTOPEN": FileProblem(
        problem="cannot be opened", remedy="Check that it exists, and that its directory is writable and has free space"
    ),
    "SQLITE_IOERR": FileProblem(
        problem="cannot be read or written", remedy="Check the disk or the network drive, and that it has room"
    ),
}
"""The first prefix that matches the error's name applies."""

_COPY_PAGES_PER_STEP = 256
_COPY_RETRY_SECONDS = 0.02
_COPY_STALL_TIMEOUT_SECONDS = 30


def _build_uri(path: Path, mode: str) -> str:
    url = urlsplit(path.resolve().as_uri())
    uri_path = url.path
    if url.netloc:
        # SQLite accepts no host in a URI, so a Windows share goes in the path: file:////server/share.
        uri_path = f"//{url.netloc}{url.path}"
    return f"file://{uri_path}?mode={mode}"


def connect_database(path: Path, mode: str, timeout_seconds: float = 5) -> Database:
    """Open an autocommit connection that any thread may use.

    `mode` is a value of `OpenMode`. `timeout_seconds` is how long a statement waits for a lock.
    """
    connection = sqlite3.connect(
        _build_uri(path, mode),
        timeout=timeout_seconds,
        uri=True,
        isolation_level=None,
        check_same_thread=False,
        factory=RecordingConnection,
    )
    connection.execute("PRAGMA trusted_schema = OFF")
    return Database(connection, execute_plugins=False)


def read_pragma(db: Database, name: str) -> Any:
    """Return the value of the single-valued PRAGMA `name`."""
    return db.execute(f"PRAGMA {name}").fetchone()[0]


def get_sqlite_error_name(error: sqlite3.Error) -> str:
    """Return the name of SQLite's result code, or "" if the error came from Python's `sqlite3` module itself."""
    return getattr(error, "sqlite_errorname", "")


def is_decode_error(error: sqlite3.Error) -> bool:
    """Return whether `error` reports stored text that is not valid UTF-8."""
    return str(error).startswith("Could not decode")


@contextmanager
def translate_sqlite_errors(path: Path, change_lost: bool = False) -> Iterator[None]:
    """Raise CorruptProjectError or ProjectWriteError for an SQLite error that is caused by the file at `path`.

    If `change_lost` is true, the message of a ProjectWriteError adds that the last change was not saved.
    """
    try:
        yield
    except UnicodeDecodeError as error:
        # SQLite's message quotes the corrupt bytes, which Python then fails to decode.
        if error.object.startswith(b"malformed database"):
            raise CorruptProjectError(path, CORRUPT_OR_TRUNCATED) from error
        raise
    except sqlite3.Error as error:
        error_name = get_sqlite_error_name(error)
        if error_name == "SQLITE_NOTADB" or str(error) == "unsupported file format":
            raise CorruptProjectError(path, *NOT_A_PROJECT) from error
        if error_name.startswith("SQLITE_CORRUPT") or is_decode_error(error):
            raise CorruptProjectError(path, CORRUPT_OR_TRUNCATED) from error
        for prefix, (problem, remedy) in _PROBLEM_BY_ERROR_PREFIX.items():
            if error_name.startswith(prefix):
                raise ProjectWriteError(path, problem, remedy, change_lost) from error
        raise


def copy_database(source: Database, output_path: Path, display_path: Path, durable: bool = True) -> None:
    """Copy `source`, page by page, to the new file `output_path`. Error messages name `display_path`.

    Unless `source` is in a transaction, a writer waits for at most one step, and the copy then restarts.
    If `durable` is true, the copy is flushed to disk.
    """
    deadline = time.monotonic() + _COPY_STALL_TIMEOUT_SECONDS
    min_remaining_pages = math.inf

    def check_progress(status: int, remaining_pages: int, total_pages: int) -> None:
        nonlocal deadline, min_remaining_pages
        if status == sqlite3.SQLITE_OK and remaining_pages < min_remaining_pages:
            deadline = time.monotonic() + _COPY_STALL_TIMEOUT_SECONDS
            min_remaining_pages = remaining_pages
        elif status != sqlite3.SQLITE_DONE and time.monotonic() > deadline:
            raise SensetagError(f"Cannot write {display_path}: the project is in constant use. Try again in a moment.")

    try:
        with translate_sqlite_errors(display_path), closing(connect_database(output_path, OpenMode.CREATE)) as target:
            target.execute("PRAGMA journal_mode = OFF")
            target.execute("PRAGMA synchronous = OFF")
            source.conn.backup(
                target.conn, pages=_COPY_PAGES_PER_STEP, progress=check_progress, sleep=_COPY_RETRY_SECONDS
            )
        if durable:
            # SQLite would flush in the last step, while it blocks writers.
            with output_path.open("r+b") as stream:
                os.fsync(stream.fileno())
    except OSError as error:
        raise SensetagError(f"Cannot write {display_path}: {error.strerror}. Choose another directory.") from error
    except ProjectWriteError as error:
        raise SensetagError(f"Cannot write {display_path}: it {error.problem}. Choose another directory.") from error
