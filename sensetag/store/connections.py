"""A thread-safe pool of connections to one file, with retries while another process holds its lock."""

import os
import sqlite3
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.records.backups import ProjectWriteError
from sensetag.store import sqlite_files
from sensetag.store.sqlite_files import FileProblem, OpenMode

_BUSY_TIMEOUT_SECONDS = 0.15
"""How long SQLite waits for a lock in one attempt."""
_POLL_INTERVAL_SECONDS = 0.01
# Without cache spills, nothing is written to the file before the commit.
_PRAGMAS = ("synchronous = FULL", "foreign_keys = ON", "cell_size_check = ON", "cache_spill = OFF")
_TEMPORARY_FILE_PRAGMAS = ("synchronous = OFF", "cache_spill = ON", "journal_mode = DELETE")
# Each connection has its own page cache, and only a large write benefits from a large one.
_READ_CACHE_KILOBYTES = 4000
_WRITE_CACHE_KILOBYTES = 32000
_WRITE_PERMISSION_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class FileSignature(NamedTuple):
    """The attributes of a file that change when it is written."""

    size: int
    modification_time_ns: int
    change_time_ns: int
    """This changes even if the writer preserves the modification time, and also with the permissions."""

    def has_same_content(self, other: FileSignature) -> bool:
        """Return whether the size and the modification time are equal."""
        return (self.size, self.modification_time_ns) == (other.size, other.modification_time_ns)


def _apply_pragmas(db: Database, is_temporary: bool) -> None:
    for pragma in (*_PRAGMAS, *_TEMPORARY_FILE_PRAGMAS) if is_temporary else _PRAGMAS:
        db.execute(f"PRAGMA {pragma}").fetchall()


class ConnectionPool:
    """Reusable connections to the file at `path`.

    `on_wait` is called with True after each failed attempt to get a lock, and with False when the wait ends.
    Writes are not flushed to disk if `is_temporary` is true.
    """

    def __init__(self, path: Path, on_wait: Callable[[bool], object], is_temporary: bool = False) -> None:
        self.path = path
        self.on_wait = on_wait
        self._is_temporary = is_temporary
        self._is_closed = False
        self._inode = path.stat().st_ino
        # `list.pop` is atomic, so threads pop and catch IndexError instead of testing for emptiness.
        self._idle_connections: list[Database] = []
        self._reusable_connections: set[Database] = set()
        self._has_read_only_connections = False

    def read_signature(self) -> FileSignature | None:
        """Return the file's signature, or None if it is no longer at `path`."""
        try:
            file_status = self.path.stat()
        except OSError:
            return None
        if file_status.st_ino != self._inode:
            return None
        return FileSignature(file_status.st_size, file_status.st_mtime_ns, file_status.st_ctime_ns)

    def find_write_blocker(self) -> FileProblem | None:
        """Return `MOVED` or `READ_ONLY` if the file is in that state, or else None.

        The permission bits are honoured even for an administrator, and even if they were set after the file was opened.
        """
        try:
            file_status = self.path.stat()
        except OSError:
            return sqlite_files.MOVED
        if file_status.st_ino != self._inode:
            return sqlite_files.MOVED
        if not file_status.st_mode & _WRITE_PERMISSION_BITS:
            return sqlite_files.READ_ONLY
        return None

    def retry_while_busy[Result](self, operation: Callable[[], Result], timeout_seconds: float) -> Result:
        """Return the result of `operation`, retrying it on SQLITE_BUSY for up to `timeout_seconds`."""
        deadline = time.monotonic() + timeout_seconds
        has_waited = False
        try:
            while True:
                try:
                    return operation()
                except sqlite3.OperationalError as error:
                    is_busy = sqlite_files.get_sqlite_error_name(error).startswith("SQLITE_BUSY")
                    if not is_busy or time.monotonic() > deadline:
                        raise
                has_waited = True
                self.on_wait(True)
        finally:
            if has_waited:
                self.on_wait(False)

    @contextmanager
    def open_transaction(self, for_writing: bool, timeout_seconds: float) -> Iterator[Database]:
        """Run the block in a transaction, and commit it unless the block has ended it or raises."""
        statement = "BEGIN IMMEDIATE" if for_writing else "BEGIN"
        cache_kilobytes = _WRITE_CACHE_KILOBYTES if for_writing else _READ_CACHE_KILOBYTES
        db = self.acquire_connection(timeout_seconds, for_writing)
        try:
            if for_writing:
                # SQLite trusts its cached pages while the file's change counter is unchanged, as it may be in another
                # version that has been copied over the file.
                db.execute("PRAGMA shrink_memory")
            self.retry_while_busy(lambda: db.execute(statement), timeout_seconds)
            # The first read acquires the shared lock.
            self.retry_while_busy(lambda: sqlite_files.read_pragma(db, "schema_version"), timeout_seconds)
            db.execute(f"PRAGMA cache_size = -{cache_kilobytes}")
            yield db
            self.commit_transaction(db, timeout_seconds)
        finally:
            self.release_connection(db)

    def commit_transaction(self, db: Database, timeout_seconds: float) -> None:
        """Commit the transaction of `db`, if it has one."""
        if db.conn.in_transaction:
            self.retry_while_busy(lambda: db.execute("COMMIT"), timeout_seconds)

    def acquire_connection(self, timeout_seconds: float, for_writing: bool) -> Database:
        """Return an idle connection or a new one. The caller must pass it to `release_connection`."""
        if self.find_write_blocker() == sqlite_files.MOVED:
            return self._wait_for_idle_connection(timeout_seconds)
        # A connection that was opened while the file was read-only stays read-only.
        if for_writing and self._has_read_only_connections:
            self.discard_connections()
            self._has_read_only_connections = False
        with suppress(IndexError):
            return self._idle_connections.pop()
        return self._open_connection(timeout_seconds)

    def _open_connection(self, timeout_seconds: float) -> Database:
        if not os.access(self.path, os.W_OK):
            self._has_read_only_connections = True
        db = sqlite_files.connect_database(self.path, OpenMode.READ_WRITE, _BUSY_TIMEOUT_SECONDS)
        try:
            self.retry_while_busy(lambda: _apply_pragmas(db, self._is_temporary), timeout_seconds)
        except BaseException:
            db.close()
            raise
        self._reusable_connections.add(db)
        return db

    def _wait_for_idle_connection(self, timeout_seconds: float) -> Database:
        """Return a connection that is already open, since only those still reach a moved file.

        Keep waiting while a journal exists at the old path: it belongs to the file that is there now, and SQLite
        would roll it back into the moved file.
        """
        deadline = time.monotonic() + timeout_seconds
        while time.monotonic() < deadline:
            journal_path = Path(f"{self.path.resolve()}-journal")
            if not journal_path.exists():
                with suppress(IndexError):
                    return self._idle_connections.pop()
            time.sleep(_POLL_INTERVAL_SECONDS)
        raise ProjectWriteError(self.path, *sqlite_files.MOVED)

    def release_connection(self, db: Database) -> None:
        """Roll back any open transaction of `db`, and return it to the pool."""
        db.conn.rollback()
        if db in self._reusable_connections and not self._is_closed:
            self._idle_connections.append(db)
        else:
            db.close()

    def discard_connections(self) -> None:
        """Close every idle connection now, and each of the others when it is released."""
        self._reusable_connections = set()
        with suppress(IndexError):
            while True:
                self._idle_connections.pop().close()

    def close(self) -> None:
        """Discard the connections, and keep none that is opened later."""
        self._is_closed = True
        self.discard_connections()
