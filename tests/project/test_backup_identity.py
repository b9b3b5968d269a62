"""Backups follow one copy of one project, in an order that is independent of the clock."""

import shutil
import sqlite3
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import sensetag
from sensetag import Project, SensetagError
from sensetag.records.backups import CorruptProjectError
from sensetag.store import backups, integrity_checks
from sensetag.store.catalog import directories, pruning
from tests.support.file_versions import (
    create_other_project,
    isolate_data_directory,  # noqa: F401
    overwrite_in_place,
    tag_lines,
)
from tests.support.teams import get_senses_by_line

KILLED_COMMIT_SCRIPT = """
import os, sys
import sensetag
from sensetag.store.recovery.content_source import ContentSource

commit_to_source = ContentSource.commit_to_source

def commit_and_exit(*arguments):
    commit_to_source(*arguments)
    os._exit(0)

ContentSource.commit_to_source = commit_and_exit
project = sensetag.Project(sys.argv[1])
project.tag([line.id for line in project.sheet("bank.n", "Bo").lines], "river", "Bo")
"""
KILLED_SPILL_SCRIPT = """
import os, sqlite3, sys

db = sqlite3.connect(sys.argv[1])
db.execute("PRAGMA cache_size = 1")
db.execute("UPDATE sentences SET words = words || words")
os._exit(0)
"""
PAGE_BYTES = 4096


def tag_and_back_up(project, line_index):
    tag_lines(project, [line_index])
    return project.back_up()


def add_legacy_backup(source_path, project_path, day):
    """Store `source_path` as sensetag 0.2.0 stored a backup of `project_path`."""
    directory = directories.get_legacy_directory(project_path)
    directory.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(source_path, directory / f"202601{day:02}T000000.000000Z close 0 0123456789ab.sensetag"))


def test_new_project_at_same_path_has_only_its_own_backups(project, write):
    tag_and_back_up(project, 0)
    project.close()
    project.path.unlink()
    with create_other_project(project.path, write) as other:
        assert other.backups() == other.lost_work() == []
        with pytest.raises(SensetagError, match="no backups"):
            other.restore()
        backup = other.back_up()
    project.path.unlink()
    assert sensetag.backups(project.path) == [backup]


def test_pack_at_path_of_lead_file_has_none_of_its_backups(project, tmp_path):
    project.pack("Ann", tmp_path / "pack.sensetag")
    project.back_up()
    project.close()
    overwrite_in_place(project.path, (tmp_path / "pack.sensetag").read_bytes())
    assert sensetag.backups(project.path) == []


@pytest.mark.parametrize("keeps_inode", [True, False])
def test_moved_file_keeps_backups_and_log(keeps_inode, project, tmp_path, write):
    backup = tag_and_back_up(project, 0)
    older_content = project.path.read_bytes()
    tag_lines(project, [1])
    project.close()
    moved_path = tmp_path / "renamed.sensetag"
    if keeps_inode:
        project.path.rename(moved_path)
        create_other_project(project.path, write).close()
    else:
        shutil.copy(project.path, moved_path)
        project.path.unlink()
    assert sensetag.backups(moved_path) == [backup]
    Project(moved_path).close()
    assert backup not in sensetag.backups(project.path)
    overwrite_in_place(moved_path, older_content)
    with Project(moved_path) as moved:
        assert [item.tags for item in moved.lost_work()] == [1]


def test_copies_neither_share_nor_prune_backups(project, tmp_path, monkeypatch):
    monkeypatch.setattr(pruning, "MAX_BACKUP_COUNT", 3)
    backup = tag_and_back_up(project, 0)
    with Project(shutil.copy(project.path, tmp_path / "copy.sensetag")) as copy:
        assert copy.backups() == []
        copy_backups = [tag_and_back_up(copy, line_index) for line_index in range(1, 6)]
        assert copy.restore().backup == copy_backups[-1]
    assert project.backups() == [backup]


def test_legacy_backups_are_filtered_by_identity_and_follow_the_file(project, tmp_path, write):
    create_other_project(tmp_path / "other.sensetag", write).close()
    foreign_path = add_legacy_backup(tmp_path / "other.sensetag", project.path, 1)
    own_paths = [add_legacy_backup(project.path, project.path, day) for day in (3, 2)]
    assert [backup.path for backup in project.backups()] == own_paths
    tag_and_back_up(project, 0)
    project.close()
    moved_path = project.path.rename(tmp_path / "moved.sensetag")
    assert [backup.time.day for backup in sensetag.backups(moved_path)[1:]] == [3, 2]
    assert foreign_path.exists()


def test_newer_legacy_backup_is_offered_and_restores_deleted_file(project):
    older_content = project.path.read_bytes()
    expected = tag_lines(project, [0, 1])
    project.close(back_up=False)
    shutil.rmtree(directories.get_root_directory())
    add_legacy_backup(project.path, project.path, 1)
    overwrite_in_place(project.path, older_content)
    with Project(project.path) as reopened:
        assert [item.tags for item in reopened.lost_work()] == [2]
    project.path.unlink()
    project.restore()
    assert get_senses_by_line(project) == expected


def test_order_and_pruning_are_independent_of_clock(tutorial_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(pruning, "MAX_BACKUP_COUNT", 6)

    def list_retained_tag_counts(name, offsets_days):
        with Project(shutil.copy(tutorial_folder / "t.sensetag", tmp_path / name)) as project:
            for line_index, offset_days in enumerate(offsets_days):
                now = datetime.now(UTC) + timedelta(days=offset_days)
                monkeypatch.setattr(backups, "datetime", type("Clock", (), {"now": lambda _, now=now: now}))
                assert tag_and_back_up(project, line_index).time == now
            return [backup.tags for backup in project.backups()]

    expected = list_retained_tag_counts("steady.sensetag", [0] * 16)
    assert expected == sorted(expected, reverse=True)
    assert list_retained_tag_counts("skewed.sensetag", [0] * 4 + [365] * 4 + [0] * 4 + [-365] * 4) == expected


def assert_backup_is_offered_and_restores(path, backup, expected):
    for _ in range(2):
        with pytest.raises(CorruptProjectError) as error_info:
            Project(path)
        assert error_info.value.backup == backup
    sensetag.restore(path)
    with Project(path) as restored:
        restored.recover()
        assert get_senses_by_line(restored) == expected
        assert restored.check() == []


@pytest.mark.parametrize("written_proportion", [0.1, 0.5, 0.8])
def test_partly_committed_file_without_journal_offers_backup(written_proportion, project, tmp_path):
    backup = tag_and_back_up(project, 0)
    expected = tag_lines(project, [0, 1])
    project.close(back_up=False)
    content_before = project.path.read_bytes()
    subprocess.run([sys.executable, "-c", KILLED_COMMIT_SCRIPT, project.path], check=True)
    content_after = project.path.read_bytes()
    # SQLite writes the changed pages in ascending order.
    pages = [slice(offset, offset + PAGE_BYTES) for offset in range(0, len(content_after), PAGE_BYTES)]
    changed_pages = [page for page in pages if content_before[page] != content_after[page]]
    split_offset = changed_pages[int(written_proportion * len(changed_pages))].stop
    project.path.write_bytes(content_after[:split_offset] + content_before[split_offset:])
    assert_backup_is_offered_and_restores(project.path.rename(tmp_path / "moved.sensetag"), backup, expected)


def test_file_moved_away_from_hot_journal_offers_backup(project, tmp_path):
    expected = tag_lines(project, [0])
    backup = project.back_up()
    project.close()
    subprocess.run([sys.executable, "-c", KILLED_SPILL_SCRIPT, project.path], check=True)
    assert_backup_is_offered_and_restores(project.path.rename(tmp_path / "moved.sensetag"), backup, expected)


def test_complete_unconfirmed_write_is_checked_once(project, monkeypatch):
    tag_lines(project, [0])
    project.close()
    subprocess.run([sys.executable, "-c", KILLED_COMMIT_SCRIPT, project.path], check=True)
    checked_connections = []
    monkeypatch.setattr(integrity_checks, "list_integrity_errors", lambda db: checked_connections.append(db.conn))
    for _ in range(2):
        with Project(project.path) as reopened:
            assert reopened.lost_work() == []
            assert get_senses_by_line(reopened, "Bo")
    assert [isinstance(connection, sqlite3.Connection) for connection in checked_connections] == [True]


def test_save_copy_refuses_to_replace_another_project(project, tmp_path, write):
    other_path = tmp_path / "other.sensetag"
    create_other_project(other_path, write).close()
    content = other_path.read_bytes()
    with pytest.raises(SensetagError, match="another sensetag project"):
        project.save_copy(other_path, overwrite=True)
    assert other_path.read_bytes() == content
