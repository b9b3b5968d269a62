"""Record the SQL statements of a write transaction as JSON, and execute them again."""

import base64
import json
import sqlite3
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

MAX_RECORDED_ROWS = 20_000
"""A transaction with more parameter rows is not recorded, because a snapshot of the file is cheaper."""

_BLOB_KEY = "$blob"


def _may_write(sql: str) -> bool:
    """Return whether `sql` may change the file, or the way in which later statements do."""
    statement = sql.lstrip()
    if statement.startswith("PRAGMA"):
        return "=" in statement
    return not statement.startswith("SELECT")


def _serialize_blob(value: Any) -> dict[str, str]:
    return {_BLOB_KEY: base64.b64encode(value).decode("ascii")}


def _deserialize_blob(document: dict[str, Any]) -> object:
    return base64.b64decode(document[_BLOB_KEY]) if _BLOB_KEY in document else document


_encoder = json.JSONEncoder(default=_serialize_blob, separators=(",", ":"), check_circular=False)


class RecordingConnection(sqlite3.Connection):
    """A connection that can record what it executes. Statements that are run through `cursor()` are not seen."""

    _entries: list[str] | None = None
    _row_count = 0

    def start_recording(self) -> None:
        """Record each statement that may write, until `stop_recording` is called."""
        self._entries = []
        self._row_count = 0

    def stop_recording(self) -> str | None:
        """Return the recorded statements as JSON, or None if the recording is absent or incomplete."""
        entries = self._entries
        self._entries = None
        return None if entries is None else f"[{','.join(entries)}]"

    def _record_statement(self, sql: str, rows: list[Any]) -> None:
        self._row_count += len(rows)
        if self._entries is None or self._row_count > MAX_RECORDED_ROWS:
            self._entries = None
        elif rows:
            self._entries.append(_encoder.encode([sql, rows]))

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        """Execute and record one statement."""
        cursor = super().execute(sql, parameters)
        if self._entries is not None and _may_write(sql):
            self._record_statement(sql, [parameters])
        return cursor

    def executemany(self, sql: str, parameters: Iterable[Any], /) -> sqlite3.Cursor:
        """Execute and record one statement for each row of `parameters`."""
        if self._entries is None:
            return super().executemany(sql, parameters)
        remaining_rows = iter(parameters)
        first_rows = list(islice(remaining_rows, MAX_RECORDED_ROWS + 1))
        try:
            cursor = super().executemany(sql, chain(first_rows, remaining_rows))
        except sqlite3.Error:
            # An unknown number of the rows has been written.
            self._entries = None
            raise
        self._record_statement(sql, first_rows)
        return cursor


def replay_statements(connection: sqlite3.Connection, statements: str) -> None:
    """Execute `statements`, a result of `stop_recording`."""
    for sql, rows in json.loads(statements, object_hook=_deserialize_blob):
        for row in rows:
            connection.execute(sql, row).fetchall()
