"""Validate and repair an untrusted project file, so that it has sensetag's schema and nothing that executes."""

import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from sqlite_utils import Database

from sensetag.errors import InputError, SensetagError
from sensetag.progress import Progress, ignore_progress
from sensetag.records.backups import CorruptProjectError
from sensetag.store import blobs, settings
from sensetag.store.log import upgrading
from sensetag.store.schema import APPLICATION_ID, SCHEMA_VERSION, migrations
from sensetag.store.sqlite_files import CORRUPT_OR_TRUNCATED, NOT_A_PROJECT, read_pragma
from sensetag.store.table_structure import (
    IndexStructure,
    TableStructure,
    count_unreported_keywords,
    quote_identifier,
    read_indexes,
    read_table_structure,
)

_EXECUTABLE_CLAUSE_PATTERN = re.compile(r"\b(AS|CHECK|DEFAULT|REFERENCES|VIRTUAL)\b", re.IGNORECASE)
_BUILTIN_NAME_PATTERN = re.compile("json|pragma_", re.IGNORECASE)
"""A table or view with such a name would shadow one of SQLite's table-valued functions."""
_MIGRATION_LOG_COLUMNS = frozenset({"migration_set", "name", "applied_at"})


@dataclass(frozen=True)
class ValidationResult:
    """The state of a file that is usable."""

    needs_repair: bool
    """Whether `repair_database` must run before the file is used."""


@dataclass(frozen=True, order=True)
class _SchemaObject:
    """A row of `sqlite_master`."""

    kind: str
    name: str
    table: str
    sql: str


@dataclass(frozen=True)
class _ExpectedTable:
    structure: TableStructure
    keyword_counts: Counter[str]
    explicit_indexes: dict[str, IndexStructure]


def _read_schema_objects(db: Database) -> list[_SchemaObject]:
    rows = db.execute(
        """SELECT CAST(lower(type) AS TEXT), CAST(name AS TEXT), CAST(lower(tbl_name) AS TEXT), CAST(sql AS TEXT)
        FROM sqlite_master WHERE sql IS NOT NULL"""
    )
    return [_SchemaObject(kind=kind, name=name, table=table, sql=sql) for kind, name, table, sql in rows]


@cache
def _build_expected_tables(schema_version: int) -> dict[str, _ExpectedTable]:
    """Return, by name, the tables that the migrations up to `schema_version` create."""
    expected_tables = {}
    with closing(Database(memory=True, execute_plugins=False)) as db:
        migrations.apply(db, stop_before=f"format_{schema_version + 1}")
        for table in _read_schema_objects(db):
            # The migration log is defined by sqlite-utils, and may change.
            if table.kind != "table" or table.name == migrations.migrations_table:
                continue
            expected_tables[table.name] = _ExpectedTable(
                structure=read_table_structure(db, table.name),
                keyword_counts=count_unreported_keywords(table.sql),
                explicit_indexes=read_indexes(db, table.name, explicit=True),
            )
    return expected_tables


def list_schema_tables(db: Database) -> list[str]:
    """Return the sorted names of sensetag's tables in the schema version of `db`."""
    schema_version = read_pragma(db, "user_version")
    return sorted(_build_expected_tables(schema_version))


def _is_table_intact(db: Database, name: str, expected: _ExpectedTable, objects: list[_SchemaObject]) -> bool:
    definitions = [item for item in objects if item.kind in ("table", "view") and item.name.lower() == name]
    if [(item.kind, item.name) for item in definitions] != [("table", name)]:
        return False
    # This comes first, so that a virtual table is never inspected.
    if count_unreported_keywords(definitions[0].sql) != expected.keyword_counts:
        return False
    return read_table_structure(db, name) == expected.structure


def _is_index_allowed(db: Database, index: _SchemaObject, expected_tables: dict[str, _ExpectedTable]) -> bool:
    if index.table not in expected_tables:
        # A second parenthesis may be a function call.
        return index.sql.count("(") <= 1
    expected = expected_tables[index.table].explicit_indexes.get(index.name)
    return expected is not None and read_indexes(db, index.table, explicit=True).get(index.name) == expected


def _check_extra_table(table: _SchemaObject, path: Path) -> None:
    if _EXECUTABLE_CLAUSE_PATTERN.search(table.sql) or _BUILTIN_NAME_PATTERN.match(table.name):
        problem = f"has a table {table.name!r} that another program made, and that is more than data"
        raise CorruptProjectError(path, problem)


def _build_drop_statements(db: Database, path: Path, schema_version: int) -> list[str]:
    """Return statements that drop the schema objects that sensetag's own statements would execute.

    An extra plain table or view stays, because it is never read. Raise CorruptProjectError for an unsafe table.
    """
    objects = sorted(_read_schema_objects(db))
    expected_tables = _build_expected_tables(schema_version)
    for name in sorted(expected_tables):
        if not _is_table_intact(db, name, expected_tables[name], objects):
            raise CorruptProjectError(path, f"is damaged: another program has altered its table `{name}`")
    statements = []
    for schema_object in objects:
        if schema_object.kind == "table":
            if schema_object.name not in expected_tables:
                _check_extra_table(schema_object, path)
            continue
        if schema_object.kind == "index" and _is_index_allowed(db, schema_object, expected_tables):
            continue
        if schema_object.kind == "view" and not _BUILTIN_NAME_PATTERN.match(schema_object.name):
            continue
        statements.append(f"DROP {schema_object.kind} {quote_identifier(schema_object.name)}")
    return statements


def _check_settings(db: Database, path: Path) -> None:
    for key, text in db.execute("SELECT key, value FROM settings").fetchall():
        if not settings.is_valid_row(key, text):
            raise CorruptProjectError(path, f"is damaged: its setting `{key}` has an invalid value")


def _is_migration_log_intact(db: Database, schema_version: int) -> bool:
    table = migrations.migrations_table
    columns = {column for _, column, *_ in db.execute(f"PRAGMA table_info({table})")}
    if table not in db.table_names() or not columns > _MIGRATION_LOG_COLUMNS:
        return False
    return len(migrations.pending(db)) == SCHEMA_VERSION - schema_version


def _is_pack_with_paths(db: Database) -> bool:
    """Return whether `db` is a pack that holds a corpus or wordnet path.

    A pack needs neither, so such a path can only refer to a file on the recipient's computer.
    """
    if not settings.PACK_OWNER.get_value(db):
        return False
    if settings.CORPUS.get_value(db) is not None:
        return True
    dictionary = settings.DICTIONARY.get_value(db)
    return bool(dictionary and dictionary.wordnet)


def _remove_paths(db: Database) -> None:
    if settings.CORPUS.get_value(db):
        settings.CORPUS.set_value(db, None)
    dictionary = settings.DICTIONARY.get_value(db)
    if dictionary and dictionary.wordnet:
        settings.DICTIONARY.set_value(db, replace(dictionary, wordnet=""))


def validate_database(db: Database, path: Path, file_size: int | None = None) -> ValidationResult:
    """Validate the header, schema and settings of the project file at `path`.

    `file_size`, in bytes, enables the check for truncation. Raise CorruptProjectError if the file is unusable, and
    InputError if its schema version is newer than `SCHEMA_VERSION`.
    """
    schema_version = read_pragma(db, "user_version")
    if read_pragma(db, "application_id") != APPLICATION_ID or schema_version < 1:
        raise CorruptProjectError(path, *NOT_A_PROJECT)
    if schema_version > SCHEMA_VERSION:
        raise InputError(path, "was saved by a newer sensetag. Upgrade to open it.")
    # SQLite pads a truncated last page with zeros, and reports no error.
    if file_size and file_size % read_pragma(db, "page_size"):
        raise CorruptProjectError(path, CORRUPT_OR_TRUNCATED)
    drop_statements = _build_drop_statements(db, path, schema_version)
    _check_settings(db, path)
    needs_migration = schema_version < SCHEMA_VERSION
    if needs_migration and not _is_migration_log_intact(db, schema_version):
        raise CorruptProjectError(path, "is damaged: another program has altered its migration log")
    if drop_statements or needs_migration or _is_pack_with_paths(db):
        return ValidationResult(needs_repair=True)
    return ValidationResult(needs_repair=read_pragma(db, "journal_mode") == "wal")


def repair_database(db: Database, path: Path, progress: Progress = ignore_progress) -> None:
    """Remove executable schema objects and a pack's paths, then migrate the file to `SCHEMA_VERSION`."""
    schema_version = read_pragma(db, "user_version")
    for statement in _build_drop_statements(db, path, schema_version):
        db.execute(statement)
    if _is_pack_with_paths(db):
        _remove_paths(db)
    if schema_version < SCHEMA_VERSION:
        migrations.apply(db)
        _fill_migrated_tables(db, path, progress)


def _fill_migrated_tables(db: Database, path: Path, progress: Progress) -> None:
    """Derive the new columns from rows that have not been checked, and so may be corrupt."""
    try:
        with blobs.translate_shape_errors("a value of the wrong kind"):
            upgrading.fill_format_3_tables(db, progress)
    except SensetagError as error:
        raise CorruptProjectError(path, f"is damaged, and cannot be upgraded ({str(error).rstrip('.')})") from error
