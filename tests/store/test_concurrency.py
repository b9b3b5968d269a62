"""Access to a project file while other connections lock, write or copy it."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import sensetag
from sensetag import Project
from tests.store.sql_helpers import execute_statements
from tests.support.teams import ProjectCopies, get_senses_by_line, list_line_ids

TAGGING_SCRIPT = """
import sys
import sensetag

path, *line_ids = sys.argv[1:]
project = sensetag.Project(path)
print("ready", flush=True)
for line_id in line_ids:
    project.tag(line_id, "river", "Bo")
"""


@pytest.mark.parametrize("lock_sql", ["BEGIN IMMEDIATE", "BEGIN EXCLUSIVE", "BEGIN; SELECT count(*) FROM lines"])
def test_write_waits_for_lock_and_notifies_listener(lock_sql, project):
    line_id = list_line_ids(project)[0]
    locking_connection = sqlite3.connect(project.path, isolation_level=None)
    for statement in lock_sql.split(";"):
        locking_connection.execute(statement).fetchall()
    notifications = []

    def release_lock(is_waiting):
        notifications.append(is_waiting)
        locking_connection.close()

    project.set_lock_wait_listener(release_lock)
    project.tag(line_id, "money", "Ann")
    assert notifications == [True, False]
    assert get_senses_by_line(project) == {line_id: ("money",)}


def test_file_copy_of_open_project_has_all_tags_after_wal_was_enabled(project, tmp_path):
    project.close()
    execute_statements(project.path, "PRAGMA journal_mode = WAL")
    with Project(project.path) as reopened, ProjectCopies(tmp_path) as copies:
        line_ids = list_line_ids(reopened)
        for line_id in line_ids:
            reopened.tag(line_id, "money", "Ann")
        copy = copies.open_copy(reopened)
        assert get_senses_by_line(copy) == dict.fromkeys(line_ids, ("money",))


def test_two_processes_tag_concurrently_during_backup(project):
    line_ids = list_line_ids(project)
    command = [sys.executable, "-c", TAGGING_SCRIPT, project.path, *line_ids]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process, ThreadPoolExecutor() as executor:
        process.stdout.readline()
        backup_future = executor.submit(project.back_up)
        for line_id in line_ids:
            project.tag(line_id, "money", "Ann")
    assert process.returncode == 0
    assert project.has_external_changes()
    for annotator in ("Ann", "Bo"):
        assert set(get_senses_by_line(project, annotator)) == set(line_ids)
    assert project.check() == []
    assert sensetag.check(backup_future.result().path) == []
