"""Errors for paths that cannot be opened, or created, as a project."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from sensetag import Project, SensetagError


def execute_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(statement)


def test_project_rejects_invalid_files_without_modifying_them(project, tmp_path, write):
    newer_path = shutil.copy(project.path, tmp_path / "newer.sensetag")
    execute_sql(newer_path, "PRAGMA user_version = 999")
    foreign_path = tmp_path / "other.db"
    execute_sql(foreign_path, "CREATE TABLE t (x)")
    text_path = write("t.txt", "x" * 200)
    truncated_path = write("truncated.sensetag", project.path.read_bytes()[:9000])

    message_by_path = {
        newer_path: "newer",
        foreign_path: "not a sensetag",
        text_path: "not a",
        truncated_path: "damaged",
    }
    for path, expected_message in message_by_path.items():
        original_bytes = path.read_bytes()
        with pytest.raises(SensetagError, match=expected_message):
            Project(path)
        assert path.read_bytes() == original_bytes


def test_project_rejects_missing_path(tmp_path):
    with pytest.raises(SensetagError, match="no such project"):
        Project(tmp_path / "absent.sensetag")


def test_project_new_rejects_existing_path(project):
    with pytest.raises(SensetagError, match="already exists"):
        Project.new(project.path)
