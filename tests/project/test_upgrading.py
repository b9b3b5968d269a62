"""A file in an older format is unchanged until its first write."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import sensetag
from sensetag import Project, SensetagError
from sensetag.errors import Cancelled
from sensetag.records.backups import ProjectWriteError
from sensetag.records.desk import CursorState
from sensetag.store import settings
from sensetag.store.schema import SCHEMA_VERSION
from tests.compatibility.test_released import extract_fixture, read_schema_version
from tests.support.file_versions import isolate_data_directory, overwrite_in_place, tag_lines  # noqa: F401
from tests.support.teams import BANK, get_senses_by_line


@pytest.fixture(params=range(1, SCHEMA_VERSION))
def old_path(request, tmp_path):
    extract_fixture(request.param, tmp_path / "released")
    return tmp_path / "released/t.sensetag"


def write_as_older_release(path, guidelines):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("INSERT OR REPLACE INTO settings VALUES ('guidelines', ?)", [f'"{guidelines}"'])
        db.execute("INSERT OR REPLACE INTO settings VALUES ('writer', ?)", [f'"other {guidelines}"'])


def test_reading_previews_and_refused_commands_change_nothing(old_path, cli):
    original_content = old_path.read_bytes()
    assert f'`sensetag upgrade "{old_path}"`' in cli.run_command("status", old_path).stderr
    cli("lines", old_path, BANK)
    cli("merge", old_path, old_path.with_name("pack.sensetag"), "--preview")
    cli.run_expecting_error("tag", old_path, "no such line", "money", "--annotator", "Ann")
    cli("undo", old_path, "--annotator", "Nobody")
    with Project(old_path) as project:
        project.save_cursor_state("Ann", CursorState(BANK))
        assert project.needs_upgrade()
    assert old_path.read_bytes() == original_content
    assert sensetag.backups(old_path) == []


def test_first_write_backs_up_and_upgrades_in_place(old_path):
    inode = old_path.stat().st_ino
    old_version = read_schema_version(old_path)
    stages = []
    with Project(old_path, progress=lambda stage, _: stages.append(stage)) as project:
        expected = tag_lines(project, [0, 1], annotator="Zoe")
        assert not project.needs_upgrade()
        assert not project.has_external_changes()
        [backup] = project.backups()
    assert (backup.occasion, read_schema_version(backup.path)) == ("upgrade", old_version)
    assert (read_schema_version(old_path), old_path.stat().st_ino) == (SCHEMA_VERSION, inode)
    assert "Saving the upgraded project" in stages
    with Project(old_path) as project:
        assert get_senses_by_line(project, "Zoe") == expected
        assert project.check() == project.lost_work() == []


def test_upgrade_command_upgrades_once(old_path, cli):
    assert sensetag.has_older_format(old_path)
    assert cli("upgrade", old_path) == {"upgraded": True}
    assert cli("upgrade", old_path) == {"upgraded": False}
    assert not sensetag.has_older_format(old_path)
    assert cli.run_command("status", old_path).stderr == ""


def test_cancelled_upgrade_leaves_file_unchanged(old_path):
    original_content = old_path.read_bytes()

    def cancel_saving(stage, proportion):
        if stage.startswith("Saving"):
            raise Cancelled

    with Project(old_path) as project:
        with pytest.raises(Cancelled):
            project.upgrade(progress=cancel_saving)
        assert old_path.read_bytes() == original_content
        assert project.upgrade()


def test_write_by_older_release_while_open_is_kept(old_path):
    with Project(old_path) as project:
        write_as_older_release(old_path, "Newer")
        assert project.has_external_changes()
        tag_lines(project, [0], annotator="Zoe")
        assert project.guidelines() == "Newer"


def test_write_by_older_release_during_first_write_is_kept(old_path):
    def write_concurrently(project):
        with project._workspace.write_transaction() as db:
            settings.DESCRIPTION.set_value(db, "Refused")
            write_as_older_release(old_path, "Newer")

    with Project(old_path) as project:
        with pytest.raises(ProjectWriteError, match=r"changed by another program.*not saved"):
            write_concurrently(project)
        assert project.upgrade()
        assert project.guidelines() == "Newer"
    assert b"Refused" not in old_path.read_bytes()


def test_locked_file_refuses_first_write_and_accepts_retry(old_path, monkeypatch):
    monkeypatch.setattr("sensetag.store.database.LOCK_TIMEOUT_SECONDS", 0.01)
    with Project(old_path) as project:
        with closing(sqlite3.connect(old_path, isolation_level=None)) as db:
            db.execute("BEGIN IMMEDIATE")
            with pytest.raises(SensetagError, match="in use"):
                tag_lines(project, [0], annotator="Zoe")
        assert tag_lines(project, [1], annotator="Zoe") == get_senses_by_line(project, "Zoe")


def test_threads_and_second_store_continue_in_upgraded_file(old_path):
    names = ("Xan", "Yu", "Zoe")
    with Project(old_path) as project, Project(old_path) as other, ThreadPoolExecutor() as executor:
        futures = [executor.submit(tag_lines, project, range(4), "money", name) for name in names]
        expected = [future.result() for future in futures]
        tag_lines(other, [0], annotator="Wen")
        assert [get_senses_by_line(other, name) for name in names] == expected
        assert len(get_senses_by_line(project, "Wen")) == 1
    assert [backup.occasion for backup in sensetag.backups(old_path)] == ["upgrade"]


@pytest.mark.parametrize("is_open", [True, False])
def test_older_format_copied_over_upgraded_file_loses_no_tag(is_open, old_path):
    original_content = old_path.read_bytes()
    with Project(old_path) as project:
        expected = tag_lines(project, [0, 1], annotator="Zoe")
        if not is_open:
            project.close()
        overwrite_in_place(old_path, original_content)
        assert not is_open or project.is_replaced()
    with Project(old_path) as project:
        assert [item.tags for item in project.recover()] == [2]
        assert get_senses_by_line(project, "Zoe") == expected


def test_older_format_copied_over_unedited_upgrade_reports_no_lost_work(old_path, cli):
    original_content = old_path.read_bytes()
    cli("upgrade", old_path)
    overwrite_in_place(old_path, original_content)
    assert cli("recover", old_path, "--preview") == {"lost_work": []}
