"""The write log of one project file: a snapshot, and the statements of each write since then.

Together they rebuild the file's last state after its bytes are gone. A write is appended before the project's
transaction commits, and confirmed afterwards. The log is not flushed to disk, because the project file is.
"""

import logging
import secrets
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from sensetag.files.atomic_write import remove_path
from sensetag.store import commit_hooks, sqlite_files
from sensetag.store.catalog.file_state import read_file_state
from sensetag.store.sqlite_files import OpenMode
from sensetag.store.statements import replay_statements

LOG_NAME = "writes.log"
SNAPSHOT_PATTERN = "*.snapshot"

_LOCK_TIMEOUT_SECONDS = 30
_RETAINED_TOKEN_COUNT = 2000
_SETUP_SQL = """
PRAGMA synchronous = OFF;
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS writes (
    number INTEGER PRIMARY KEY, previous_token TEXT, token TEXT NOT NULL, is_confirmed INTEGER NOT NULL,
    depth INTEGER, snapshot TEXT, statements TEXT
);
"""


class LogEntry(NamedTuple):
    """One write, or one state that was written elsewhere."""

    number: int
    previous_token: str | None
    token: str
    is_confirmed: bool
    depth: int | None
    """The number of writes since the snapshot, or None if this state cannot be rebuilt."""

    def matches_token(self, token: str) -> bool:
        """Return whether a file with `token` is up to date. An unconfirmed write may or may not have committed."""
        return token == self.token or (not self.is_confirmed and token == self.previous_token)


class WriteLog:
    """The log in `directory`, which is created on first use. Any thread or process may use it."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.directory / LOG_NAME, timeout=_LOCK_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            connection.executescript(_SETUP_SQL)
        except BaseException:
            connection.close()
            raise
        return connection

    def _delete_log_files(self) -> None:
        for log_path in self.directory.glob(f"{LOG_NAME}*"):
            remove_path(log_path)

    def _get_connection(self) -> sqlite3.Connection:
        if self._connection is None:
            try:
                self._connection = self._connect()
            except sqlite3.OperationalError:
                raise
            except sqlite3.DatabaseError:
                self._delete_log_files()
                self._connection = self._connect()
        return self._connection

    def _execute(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Execute one statement, and return its rows. A corrupt log is deleted before the error is raised."""
        with self._lock:
            try:
                return self._get_connection().execute(sql, parameters).fetchall()
            except sqlite3.DatabaseError as error:
                if sqlite_files.get_sqlite_error_name(error).startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                    self.close()
                    self._delete_log_files()
                raise

    @contextmanager
    def open_transaction(self) -> Iterator[None]:
        """Run the block in one transaction, or in the enclosing one."""
        with self._lock:
            if self._get_connection().in_transaction:
                yield
                return
            self._execute("BEGIN IMMEDIATE")
            try:
                yield
                self._execute("COMMIT")
            finally:
                if self._connection:
                    self._connection.rollback()

    def read_head(self) -> LogEntry | None:
        """Return the last entry, or None if the log is empty."""
        sql = "SELECT number, previous_token, token, is_confirmed, depth FROM writes ORDER BY number DESC LIMIT 1"
        rows = self._execute(sql)
        return LogEntry(*rows[0]) if rows else None

    def contains_token(self, token: str) -> bool:
        """Return whether `token` is a recent state in the logged history."""
        sql = "SELECT 1 FROM writes WHERE ? IN (token, previous_token) ORDER BY number DESC LIMIT 1"
        return bool(self._execute(sql, [token]))

    def resolve_head(self, token: str) -> LogEntry | None:
        """Confirm or delete an unconfirmed last entry, given that the file has `token`. Return the last entry."""
        head = self.read_head()
        if head is None or head.is_confirmed:
            return head
        self.finish_write(head.token, is_committed=head.token == token)
        return self.read_head()

    def append_write(self, previous_token: str, token: str, statements: str | None) -> int | None:
        """Append an unconfirmed write, and return its depth. The caller holds the project's write lock."""
        head = self.resolve_head(previous_token)
        depth = None
        if statements and head and head.token == previous_token and head.depth is not None:
            depth = head.depth + 1
        row = [previous_token, token, depth, statements if depth else None]
        self._execute("INSERT INTO writes VALUES (NULL, ?, ?, 0, ?, NULL, ?)", row)
        return depth

    def finish_write(self, token: str, is_committed: bool) -> None:
        """Confirm or delete the write `token`, unless a later write has already done so."""
        action = "UPDATE writes SET is_confirmed = 1" if is_committed else "DELETE FROM writes"
        self._execute(f"{action} WHERE number = (SELECT max(number) FROM writes) AND token = ?", [token])

    def append_state(self, token: str) -> None:
        """Record that the file has `token`, which was not written through this log."""
        self._execute("INSERT INTO writes VALUES (NULL, NULL, ?, 1, NULL, NULL, NULL)", [token])

    def clear_entries(self) -> None:
        """Delete every entry, and the snapshot."""
        with self.open_transaction():
            self._execute("DELETE FROM writes")
            self._delete_snapshots()

    def _delete_snapshots(self, retained_name: str = "") -> None:
        for snapshot_path in self.directory.glob(SNAPSHOT_PATTERN):
            if snapshot_path.name != retained_name:
                remove_path(snapshot_path)

    def save_snapshot(self, project_path: Path) -> None:
        """Replace the snapshot with a copy of `project_path`, unless its state is not among the entries."""
        name = f"{secrets.token_hex(4)}.snapshot"
        draft_path = self.directory / f".{name}.part"
        try:
            with closing(sqlite_files.connect_database(project_path, OpenMode.READ_WRITE)) as db:
                sqlite_files.copy_database(db, draft_path, self.directory / name, durable=False)
            if state := read_file_state(draft_path):
                self._register_snapshot(draft_path, name, state.write_token)
        finally:
            remove_path(draft_path)

    def _register_snapshot(self, draft_path: Path, name: str, token: str) -> None:
        with self.open_transaction():
            head = self.read_head()
            if head is None or not head.matches_token(token):
                return
            number = head.number if head.token == token else head.number - 1
            draft_path.rename(self.directory / name)
            self._execute("DELETE FROM writes WHERE number < ?", [number - _RETAINED_TOKEN_COUNT])
            self._execute("UPDATE writes SET snapshot = NULL, statements = NULL WHERE number <= ?", [number])
            self._execute("UPDATE writes SET snapshot = ?, depth = 0 WHERE number = ?", [name, number])
            self._delete_snapshots(retained_name=name)

    def rebuild_file(self, output_path: Path) -> bool:
        """Write the last confirmed state to `output_path`. Return False if there is no readable snapshot."""
        with self.open_transaction():
            rows = self._execute("SELECT number, snapshot FROM writes WHERE snapshot IS NOT NULL")
            if not rows:
                return False
            number, name = rows[0]
            if read_file_state(self.directory / name) is None:
                return False
            sql = "SELECT statements FROM writes WHERE number > ? AND is_confirmed ORDER BY number"
            transactions = [statements for (statements,) in self._execute(sql, [number])]
            (self.directory / name).copy(output_path)
        _replay_transactions(output_path, transactions)
        return True

    def close(self) -> None:
        """Close the connection. A later call opens another."""
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None


def _replay_transactions(path: Path, transactions: list[str | None]) -> None:
    """Apply `transactions` to the file at `path`, up to the first that is unrecorded or does not apply."""
    with closing(sqlite_files.connect_database(path, OpenMode.READ_WRITE)) as db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA journal_mode = MEMORY")
        db.execute("PRAGMA foreign_keys = ON")
        for index, statements in enumerate(transactions):
            if statements is None:
                return
            try:
                db.execute("BEGIN")
                # The statements may use the temporary tables that this creates.
                commit_hooks.begin_write(db)
                replay_statements(db.conn, statements)
                db.execute("COMMIT")
            except sqlite3.DatabaseError as error:
                # A full disk is no fault of the log, which must be kept for another attempt.
                if sqlite_files.get_sqlite_error_name(error).startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                    raise
                message = "Only %d of %d logged writes could be rebuilt: %s"
                logging.getLogger("sensetag").warning(message, index, len(transactions), error)
                return
