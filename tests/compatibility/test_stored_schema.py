"""A file's schema is validated by its structure, whatever the layout of its SQL."""

import re
import sqlite3
from contextlib import closing

import pytest

import sensetag
from sensetag import Project, SensetagError
from tests.compatibility.stored_snapshots import query_database


@pytest.fixture
def project_path(tmp_path):
    Project.new(tmp_path / "p.sensetag").close()
    return tmp_path / "p.sensetag"


def rewrite_schema(path, transform):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.create_function("transform", 2, transform)
        connection.execute("PRAGMA writable_schema = ON")
        connection.execute("UPDATE sqlite_master SET sql = transform(name, sql) WHERE sql IS NOT NULL")


def replace_in_schema(path, object_name, old_sql, new_sql):
    def replace_in_object(name, sql):
        if name != object_name:
            return sql
        assert old_sql in sql
        return sql.replace(old_sql, new_sql, 1)

    rewrite_schema(path, replace_in_object)


def test_reformatted_schema_opens_without_repair(project_path):
    def reformat_sql(name, sql):
        single_line = " ".join(re.sub("--.*", "", sql).split())
        return single_line.replace("NOT NULL", "not null /* as a check */").replace("lemma TEXT", '"lemma" TEXT')

    rewrite_schema(project_path, reformat_sql)
    with Project(project_path) as project:
        assert project.check() == []
    assert sensetag.backups(project_path) == []


@pytest.mark.parametrize(
    ("table", "old_sql", "new_sql"),
    [
        ("rules", "sense TEXT NOT NULL", "sense TEXT NOT NULL CHECK (length(sense))"),
        ("rules", "sense TEXT NOT NULL", "sense TEXT NOT NULL /* -- */ check (length(sense))"),
        ("rules", "sense TEXT NOT NULL", "sense TEXT NOT NULL ON CONFLICT IGNORE"),
        ("rules", "sense TEXT NOT NULL", "sense TEXT NOT NULL COLLATE NOCASE"),
        ("rules", "sense TEXT NOT NULL", "sense TEXT NOT NULL DEFAULT (random())"),
        ("rules", "sense TEXT NOT NULL", "sense TEXT NOT NULL AS (upper(pattern))"),
        ("rules", "sense TEXT NOT NULL", "sense TEXT"),
        ("rules", "sense TEXT", "sense INTEGER"),
        ("rules", "REFERENCES lemmas", "REFERENCES lemmas ON DELETE CASCADE"),
        ("rules", "REFERENCES lemmas", "REFERENCES lemmas DEFERRABLE INITIALLY DEFERRED"),
        ("documents", "UNIQUE (id, metadata)", "UNIQUE (id)"),
        ("releases", " COLLATE NOCASE, about TEXT", ", about TEXT COLLATE NOCASE"),
        ("places", " WITHOUT ROWID", ""),
    ],
)
def test_altered_table_is_rejected(project_path, table, old_sql, new_sql):
    replace_in_schema(project_path, table, old_sql, new_sql)
    with pytest.raises(SensetagError, match=f"altered its table `{table}`"):
        Project(project_path)


@pytest.mark.parametrize("columns", ["(lemma, upper(annotator))", "(lemma, annotator) WHERE length(sense)", "(lemma)"])
def test_altered_index_is_dropped(project_path, columns):
    replace_in_schema(project_path, "rules_of_lemma", "(lemma, annotator)", columns)
    with Project(project_path) as project:
        project.set_guidelines("The first write repairs the file.")
    index_names = query_database(project_path, "SELECT name FROM sqlite_master WHERE type = 'index'")
    assert ("rules_of_lemma",) not in index_names
    assert ("history_of_annotator",) in index_names
