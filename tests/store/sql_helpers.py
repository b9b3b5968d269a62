"""Modify a project file as another program would, without sensetag's validation."""

import json
import sqlite3
from contextlib import closing


def execute_statements(path, *statements):
    """Execute `statements` on the file at `path`, in autocommit mode."""
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        for statement in statements:
            connection.execute(statement)


def build_setting_statement(key, value):
    """Return the SQL that stores `value`, as JSON, in the setting `key`."""
    return f"INSERT OR REPLACE INTO settings VALUES ('{key}', '{json.dumps(value)}')"
