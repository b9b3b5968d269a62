"""The structure of tables and indexes, independent of the layout, comments and quoting of their SQL."""

import re
from collections import Counter
from dataclasses import dataclass

from sqlite_utils import Database

_SQL_TOKEN = re.compile(
    r"""--[^\n]* | /\*.*?(?:\*/|\Z) | '[^']*' | "[^"]*" | `[^`]*` | \[[^\]]*\]?
    | (?P<word>[A-Za-z_\x80-\U0010ffff][0-9A-Za-z_$\x80-\U0010ffff]*)""",
    re.DOTALL | re.VERBOSE,
)
"""A comment, a string, a quoted name or a bare word, delimited as SQLite's tokenizer delimits them."""

_UNREPORTED_KEYWORDS = frozenset(
    {"AS", "AUTOINCREMENT", "CHECK", "COLLATE", "CONFLICT", "DEFERRABLE", "STRICT", "VIRTUAL"}
)
"""Keywords of the clauses that change a table's behaviour and that the PRAGMAs used here do not fully report."""


@dataclass(frozen=True)
class IndexStructure:
    """The definition of an index, without its name."""

    is_unique: bool
    is_partial: bool
    columns: tuple[tuple[object, ...], ...]
    """The rows of `PRAGMA index_xinfo`. For a primary key, they also show whether the table has a rowid."""


@dataclass(frozen=True)
class TableStructure:
    """The columns and constraints of a table."""

    columns: tuple[tuple[object, ...], ...]
    """The rows of `PRAGMA table_xinfo`, which include generated columns."""
    foreign_keys: Counter[tuple[object, ...]]
    constraint_indexes: Counter[IndexStructure]
    """The indexes of the PRIMARY KEY and UNIQUE constraints."""


def quote_identifier(name: str) -> str:
    """Return `name` as a quoted SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def count_unreported_keywords(sql: str) -> Counter[str]:
    """Count the clauses of a CREATE TABLE statement that `read_table_structure` cannot see."""
    words = (token["word"].upper() for token in _SQL_TOKEN.finditer(sql) if token["word"])
    return Counter(word for word in words if word in _UNREPORTED_KEYWORDS)


def _query_pragma(db: Database, pragma: str, name: str) -> tuple[tuple, ...]:
    """Use the statement form, because a table in the file can shadow a `pragma_` function."""
    return tuple(db.execute(f"PRAGMA {pragma}({quote_identifier(name)})"))


def read_indexes(db: Database, table: str, *, explicit: bool) -> dict[str, IndexStructure]:
    """Return, by name, the indexes made by CREATE INDEX if `explicit` is true, or else those made by constraints."""
    indexes = {}
    for _, name, is_unique, origin, is_partial in _query_pragma(db, "index_list", table):
        is_explicit = origin == "c"
        if is_explicit == explicit:
            columns = _query_pragma(db, "index_xinfo", name)
            indexes[name] = IndexStructure(is_unique=bool(is_unique), is_partial=bool(is_partial), columns=columns)
    return indexes


def read_table_structure(db: Database, table: str) -> TableStructure:
    """Return the structure of `table`.

    It must be an ordinary table: inspecting a view compiles it, and inspecting a virtual table connects it.
    """
    foreign_keys = Counter(tuple(definition) for _, *definition in _query_pragma(db, "foreign_key_list", table))
    return TableStructure(
        columns=_query_pragma(db, "table_xinfo", table),
        foreign_keys=foreign_keys,
        constraint_indexes=Counter(read_indexes(db, table, explicit=False).values()),
    )
