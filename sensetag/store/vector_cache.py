"""A cache of encoder vectors in the user's data directory. Errors are ignored, since vectors can be recomputed."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlite_utils import Database

from sensetag.store.sqlite_files import OpenMode, connect_database


@contextmanager
def _open_cache(path: Path) -> Iterator[Database]:
    with connect_database(path, OpenMode.CREATE) as db:
        db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
        yield db


def get_cached_vectors(path: Path, keys: Sequence[bytes]) -> dict[bytes, bytes]:
    """Return the vector of each of `keys` that is cached. An unreadable cache is treated as empty."""
    vectors: dict[bytes, bytes] = {}
    try:
        with _open_cache(path) as db:
            for key in keys:
                vectors.update(db.execute("SELECT key, vector FROM vectors WHERE key = ?", [key]))
    except sqlite3.Error:
        return {}
    return vectors


def save_cached_vectors(path: Path, vectors: Mapping[bytes, bytes]) -> None:
    """Store `vectors` by key, in one transaction."""
    with suppress(sqlite3.Error), _open_cache(path) as db, db.atomic():
        db.conn.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", vectors.items())
