"""Helpers for the tests of files that are overwritten, moved and upgraded."""

import os
import sqlite3
from contextlib import closing

import pytest

from sensetag import Project
from tests.support.teams import list_line_ids


@pytest.fixture(autouse=True)
def isolate_data_directory(tutorial_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("SENSETAG_DATA", str(tmp_path / "data"))


def tag_lines(project, indices, sense="money", annotator="Ann"):
    """Tag each line in a transaction of its own, and return the expected senses by line id."""
    line_ids = list_line_ids(project)
    for index in indices:
        project.tag(line_ids[index], sense, annotator)
    return {line_ids[index]: (sense,) for index in indices}


def overwrite_in_place(path, content):
    """Replace the bytes of `path`, keeping its inode and its modification time."""
    status = path.stat()
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def create_other_project(path, write):
    """Create and open a project with one line, which shares nothing with the tutorial."""
    project = Project.new(path)
    project.import_files(write("other.csv", "lemma,left,keyword,right\nbank.n,beside the,bank,yesterday\n"))
    return project


def dump_tables(path, skipped_tables=("places",)):
    with closing(sqlite3.connect(path)) as db:
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: set(db.execute(f"SELECT * FROM {name}")) for name in names if name not in skipped_tables}
