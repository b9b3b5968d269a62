"""Creating, pruning and restoring backups."""

import sqlite3
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import sensetag
from sensetag import Project, SensetagError
from sensetag.records.backups import Backup
from sensetag.store import backups
from sensetag.store.catalog import backup_files, pruning
from tests.support.file_versions import isolate_data_directory  # noqa: F401
from tests.support.teams import ProjectCopies, get_senses_by_line, list_line_ids


def list_occasions(project):
    """Return the occasion of each backup, oldest first."""
    return [backup.occasion for backup in reversed(project.backups())]


def tag_and_back_up(project, line_index):
    project.tag(list_line_ids(project)[line_index], "money", "Ann")
    return project.back_up()


def corrupt_table(path, table="sentences"):
    """Overwrite the root page of `table`, which opening the file does not read."""
    with closing(sqlite3.connect(path)) as db:
        [root_page] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table]).fetchone()
        [page_bytes] = db.execute("PRAGMA page_size").fetchone()
    with path.open("r+b") as file:
        file.seek((root_page - 1) * page_bytes)
        file.write(b"\xff" * page_bytes)


def test_backup_precedes_merge_import_and_draw_and_skips_unchanged_state(project, tmp_path, write):
    with ProjectCopies(tmp_path) as copies:
        pack = copies.open_pack(project, "Ann")
        pack.tag(list_line_ids(pack)[0], "money", "Ann")
        project.merge(pack.path, preview=True)
        assert list_occasions(project) == []
        project.merge(pack.path)
    project.import_files(write("more.csv", "lemma,left,keyword,right\nbank.n,by the,bank,today\n"))
    project.sample(seed=2)
    assert project.back_up()
    assert project.back_up() is None
    assert list_occasions(project) == ["merge", "import", "draw", "request"]
    assert list_occasions(pack) == ["close"]
    assert project.backups()[-1].tags + 1 == project.backups()[-2].tags


def test_commands_create_one_backup_per_interval(project, cli, monkeypatch):
    cli("status", project.path)
    assert list_occasions(project) == []
    line_ids = list_line_ids(project)[:3]
    for line_id in line_ids:
        cli("tag", project.path, line_id, "money", "--annotator", "Ann")
    assert list_occasions(project) == ["close"]
    monkeypatch.setattr("sensetag.project.backup.BACKUP_INTERVAL", timedelta(0))
    cli("tag", project.path, line_ids[-1], "river", "--annotator", "Ann")
    assert [row["number"] for row in cli("backups", project.path)["backups"]] == [1, 2]


@pytest.mark.parametrize(("size_bytes", "expected_count"), [(10**6, 20), (128 * 10**6, 7), (10**9, 3)])
def test_pruning_keeps_recent_backups_dense_and_old_backups_sparse(size_bytes, expected_count):
    now = datetime(2020, 1, 1, tzinfo=UTC)
    retained_backups = []
    for backup_index in range(3000):
        interval_minutes = 10 if backup_index % 48 else 970
        now += timedelta(minutes=interval_minutes)
        path = Path(backup_files.serialize_backup_name(now, "work", 0, "0", backup_index + 1))
        retained_backups.insert(0, Backup(path=path, time=now, occasion="work", tags=0, size=size_bytes))
        pruned_backups = pruning.select_backups_to_prune(retained_backups)
        retained_backups = [backup for backup in retained_backups if backup not in pruned_backups]
    ages_hours = [(now - backup.time) / timedelta(hours=1) for backup in retained_backups]
    assert len(retained_backups) == expected_count
    assert ages_hours[:2] == [0, 1 / 6]
    assert ages_hours[-1] > 60 * 24
    if expected_count == 20:
        for min_age in (0.25, 1, 8, 24, 96, 300):
            assert any(min_age < age <= 4 * min_age for age in ages_hours)


def test_disk_use_is_bounded_per_project_and_in_total(project, tmp_path, monkeypatch):
    monkeypatch.setattr(pruning, "MAX_BACKUP_COUNT", 4)
    created_backups = [tag_and_back_up(project, line_index) for line_index in range(6)]
    assert len(project.backups()) == 4
    assert project.backups()[0] == created_backups[-1]
    assert project.backups()[-1] == created_backups[0]
    monkeypatch.setattr(pruning, "MAX_TOTAL_BYTES", 3.5 * created_backups[0].size)
    monkeypatch.setattr(pruning, "SWEEP_INTERVAL_SECONDS", -1)
    with ProjectCopies(tmp_path) as copies:
        assert copies.open_copy(project).back_up().path.exists()
    assert project.backups() == created_backups[-1:]


def test_close_succeeds_and_warns_when_backup_fails(project, monkeypatch, caplog):
    monkeypatch.setattr(backups, "MIN_FREE_BYTES", 10**18)
    project.tag(list_line_ids(project)[0], "money", "Ann")
    project.close()
    assert "No backup was made" in caplog.text
    assert "nearly full" in caplog.text


def test_restore_preserves_current_file_for_merging(project, cli, tmp_path):
    first_backup = tag_and_back_up(project, 0)
    tag_and_back_up(project, 1)
    project.tag(list_line_ids(project)[2], "river", "Ann")
    latest_senses = get_senses_by_line(project)
    latest_content = project.path.read_bytes()
    output_path = tmp_path / "earlier.sensetag"
    cli("restore", project.path, 2, "--out", output_path)
    assert "already exists" in cli.run_expecting_error("restore", project.path, "--out", output_path)
    assert "no backup 9" in cli.run_expecting_error("restore", project.path, 9)
    result = project.restore(first_backup)
    assert result.set_aside.read_bytes() == latest_content
    expected_line_ids = list_line_ids(project)[:1]
    assert list(get_senses_by_line(project)) == expected_line_ids
    with Project(output_path) as earlier_project:
        assert list(get_senses_by_line(earlier_project)) == expected_line_ids
    assert project.restore().set_aside not in (None, result.set_aside)
    project.merge(result.set_aside)
    assert get_senses_by_line(project) == latest_senses
    assert project.check() == []


def test_pack_issued_after_restore_supersedes_earlier_packs(project, tmp_path):
    project.back_up()
    with ProjectCopies(tmp_path) as copies:
        copies.open_pack(project, "Ann")
        second_pack = copies.open_pack(project, "Ann")
        project.restore()
        project.set_guidelines("Newer.")
        second_pack.merge(copies.open_pack(project, "Ann").path)
        assert second_pack.guidelines() == "Newer."


@pytest.mark.parametrize("truncation_offset", [0, 60, 9000, -10, None])
def test_restore_recovers_truncated_or_deleted_file_from_latest_valid_backup(truncation_offset, project, cli):
    path = project.path
    valid_backup = tag_and_back_up(project, 0)
    corrupt_backup = tag_and_back_up(project, 1)
    project.close()
    corrupt_table(corrupt_backup.path)
    truncated_content = path.read_bytes()[:truncation_offset]
    if truncation_offset is None:
        path.unlink()
    else:
        path.write_bytes(truncated_content)
    expected_hint = f'`sensetag restore "{path}"` brings back its latest good backup, of {valid_backup.when}'
    assert expected_hint in cli.run_expecting_error("status", path)
    assert "is damaged" in cli.run_expecting_error("restore", path, 1)
    result = cli("restore", path)
    assert result["backup"]["file"] == str(valid_backup.path)
    if truncation_offset is None:
        assert result["set_aside"] is None
    else:
        assert Path(result["set_aside"]).read_bytes() == truncated_content
    with Project(path) as restored_project:
        assert len(get_senses_by_line(restored_project)) == 1
        assert restored_project.check() == []


def test_corrupt_page_is_detected_and_never_backed_up(project, cli):
    valid_backup = tag_and_back_up(project, 0)
    project.tag(list_line_ids(project)[1], "river", "Ann")
    project.close(back_up=False)
    corrupt_table(project.path)
    assert valid_backup.when in cli.run_expecting_error("lines", project.path, "bank.n")
    assert valid_backup.when in cli.run_expecting_error("check", project.path)
    with pytest.raises(SensetagError, match=f"damaged.*{valid_backup.when}"):
        project.back_up()
    assert sensetag.backups(project.path) == [valid_backup]
    assert not list(valid_backup.path.parent.glob(".*.part"))


def test_stale_journal_is_not_replayed_into_restored_file_or_copy(project, tmp_path):
    tag_and_back_up(project, 0)
    project.tag(list_line_ids(project), "river", "Ann")
    with closing(sqlite3.connect(project.path)) as db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("DELETE FROM tags")
        journal = Path(f"{project.path}-journal").read_bytes()
    project.close(back_up=False)
    project.path.unlink()
    copy_path = tmp_path / "copy.sensetag"
    for path in (project.path, copy_path):
        Path(f"{path}-journal").write_bytes(journal)
    project.restore()
    project.save_copy(copy_path)
    assert len(get_senses_by_line(project)) == 1
    assert project.check() == []
    assert sensetag.check(copy_path) == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot delete an open file")
def test_close_backs_up_file_deleted_while_open(project):
    project.tag(list_line_ids(project), "river", "Ann")
    project.path.unlink()
    project.close(back_up=False)
    assert sensetag.restore(project.path).set_aside is None
    with Project(project.path) as restored_project:
        assert list(get_senses_by_line(restored_project)) == list_line_ids(restored_project)
