"""Group more records than fit in memory by a key, in a temporary database."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter

from sensetag.errors import SensetagError


class RecordSpool:
    """Serialized records, each with a name. Iterating over it yields the names, and can be repeated."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.execute("CREATE TABLE records (key TEXT, name TEXT, content TEXT)")

    def __iter__(self) -> Iterator[str]:
        return map(itemgetter(0), self._connection.execute("SELECT name FROM records"))

    def add_records(self, records: Iterable[tuple[str, str, str]]) -> None:
        """Append `records`, which are (key, name, content)."""
        self._connection.executemany("INSERT INTO records VALUES (?, ?, ?)", records)

    def replace_keys(self, key_by_name: dict[str, str]) -> None:
        """Give the records with each name in `key_by_name` another key."""
        self._connection.create_function("get_key", 1, key_by_name.get)
        self._connection.execute("UPDATE records SET key = get_key(name) WHERE get_key(name) IS NOT NULL")

    def iterate_groups(self) -> Iterator[tuple[str, list[str]]]:
        """Yield each key with its records' contents, in the order in which they were added."""
        self._connection.execute("CREATE INDEX records_by_key ON records (key)")
        rows = self._connection.execute("SELECT key, content FROM records ORDER BY key, rowid")
        for key, group in groupby(rows, itemgetter(0)):
            yield key, [content for _, content in group]


@contextmanager
def open_record_spool() -> Iterator[RecordSpool]:
    """Yield an empty spool. SQLite deletes its file even if the process is killed."""
    with closing(sqlite3.connect("")) as connection:
        try:
            yield RecordSpool(connection)
        except sqlite3.OperationalError as error:
            raise SensetagError(f"Cannot write a temporary file ({error}). Free some disk space.") from error
