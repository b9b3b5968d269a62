"""The files in `stored` hold what sensetag 0.2.0 wrote for the inputs in `test_stored_*.py`.

They stand for files that users have. If one differs, fix the code; never regenerate the snapshot.
"""

import json
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

SNAPSHOT_DIRECTORY = Path(__file__).parent / "stored"


def assert_matches_snapshot(name, actual):
    expected = (SNAPSHOT_DIRECTORY / f"{name}.txt").read_text("utf-8")
    assert actual.split("\n") == expected.split("\n")


def query_database(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


def format_value(value):
    """A blob is decompressed, because its bytes depend on the build of zlib."""
    if isinstance(value, bytes):
        return f"zlib:{zlib.decompress(value).decode()}"
    if isinstance(value, str):
        escaped = value.replace("\n", "\\n").replace("\t", "\\t").replace("\x1f", "\\x1f")
        return f"'{escaped}'"
    return json.dumps(value)


def dump_rows(path):
    """Return every row of every table, as text."""
    output_lines = []
    for (table,) in query_database(path, "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name"):
        output_lines.append(f"[{table}]")
        for row in query_database(path, f"SELECT * FROM {table}"):
            output_lines.append(" | ".join(map(format_value, row)))
    return "\n".join(output_lines) + "\n"


def dump_schema(path):
    """Return the SQL of every object but the migrations' table, whose text belongs to sqlite-utils."""
    sql = "SELECT sql FROM sqlite_master WHERE sql IS NOT NULL AND tbl_name != '_sqlite_migrations' ORDER BY name"
    return "".join(f"{statement};\n" for (statement,) in query_database(path, sql))
