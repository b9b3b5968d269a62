"""A project file that is replaced by another version, while it is open or closed."""

import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import sensetag
from sensetag import Project, SensetagError
from sensetag.records.backups import ProjectWriteError
from sensetag.store import backups, connections, statements
from sensetag.store.recovery import tracking
from sensetag.store.tables import history_table
from tests.compatibility.test_released import extract_fixture
from tests.store.test_write_failures import only_posix
from tests.support.file_versions import (
    create_other_project,
    dump_tables,
    isolate_data_directory,  # noqa: F401
    overwrite_in_place,
    tag_lines,
)
from tests.support.teams import BANK, ProjectCopies, get_senses_by_line, list_line_ids, list_rule_patterns

CHANGE_COUNTER_SLICES = (slice(24, 28), slice(92, 96))


def count_lost_tags(project):
    return sum(item.tags for item in project.lost_work())


def edit_on_other_computer(content, indices, tmp_path, monkeypatch):
    """Return `content` after Bo has tagged lines in it, with a data directory of his own."""
    path = tmp_path / "remote.sensetag"
    path.write_bytes(content)
    with monkeypatch.context() as patch:
        patch.setenv("SENSETAG_DATA", str(tmp_path / "remote data"))
        with Project(path) as remote:
            tag_lines(remote, indices, "river", "Bo")
    return path.read_bytes()


@pytest.mark.parametrize("method", ["in place", pytest.param("renamed", marks=only_posix)])
def test_older_version_over_open_project_is_detected_and_tags_are_recovered(method, project, tmp_path):
    expected = tag_lines(project, [0])
    older_content = project.path.read_bytes()
    expected |= tag_lines(project, range(1, 8))
    line_id = list_line_ids(project)[9]
    if method == "in place":
        overwrite_in_place(project.path, older_content)
    else:
        (tmp_path / "older").write_bytes(older_content)
        (tmp_path / "older").replace(project.path)

    with pytest.raises(ProjectWriteError, match=r"while open.*not saved"):
        project.tag(line_id, "river", "Ann")
    assert project.path.read_bytes() == older_content
    assert project.is_replaced()
    assert get_senses_by_line(project) == expected
    assert project.back_up() is None

    assert [item.tags for item in project.recover()] == [7]
    expected |= tag_lines(project, [9])
    assert get_senses_by_line(project) == expected
    assert project.lost_work() == []
    assert project.check() == []


def test_overwrite_with_same_size_counter_and_times_receives_no_cached_page(project, tmp_path, monkeypatch):
    tag_lines(project, [0])
    shared_content = project.path.read_bytes()
    expected = tag_lines(project, [1])
    other_content = bytearray(edit_on_other_computer(shared_content, [2], tmp_path, monkeypatch))
    current_content = project.path.read_bytes()
    for counter_slice in CHANGE_COUNTER_SLICES:
        other_content[counter_slice] = current_content[counter_slice]
    assert len(other_content) == len(current_content)
    line_id = list_line_ids(project)[3]
    signature = project._workspace._connections.read_signature()

    with monkeypatch.context() as patch:
        patch.setattr(connections.ConnectionPool, "read_signature", lambda _: signature)
        overwrite_in_place(project.path, other_content)
        with pytest.raises(ProjectWriteError, match="overwritten"):
            project.tag(line_id, "money", "Ann")
    assert project.path.read_bytes() == other_content
    project.recover()
    assert expected.items() <= get_senses_by_line(project).items()
    assert len(get_senses_by_line(project, "Bo")) == 1


def test_diverged_version_with_more_writes_is_detected(project, tmp_path, monkeypatch):
    shared_content = project.path.read_bytes()
    expected = tag_lines(project, [0])
    overwrite_in_place(project.path, edit_on_other_computer(shared_content, range(5), tmp_path, monkeypatch))
    assert "overwritten" in str(project.obstacle())
    project.recover()
    assert get_senses_by_line(project) == expected
    assert len(get_senses_by_line(project, "Bo")) == 5


def test_later_version_from_other_computer_is_accepted_and_work_stays_protected(project, tmp_path, monkeypatch):
    older_content = project.path.read_bytes()
    expected = tag_lines(project, [0])
    overwrite_in_place(project.path, edit_on_other_computer(project.path.read_bytes(), [1], tmp_path, monkeypatch))
    assert project.obstacle() is None
    assert project.has_external_changes()
    assert project.lost_work() == []
    project.close(back_up=False)
    overwrite_in_place(project.path, older_content)
    with Project(project.path) as reopened:
        reopened.recover()
        assert get_senses_by_line(reopened) == expected


def test_writes_by_other_stores_and_threads_are_not_overwrites(project):
    with Project(project.path) as other, ThreadPoolExecutor() as executor:
        jobs = [(project, "Ann"), (project, "Bo"), (other, "Cy")]
        futures = [executor.submit(tag_lines, store, range(12), "money", name) for store, name in jobs]
        for future, (_, name) in zip(futures, jobs, strict=True):
            assert future.result() == get_senses_by_line(project, name)
        assert project.lost_work() == other.lost_work() == []


def test_overwrite_is_detected_after_another_store_has_written_on_top_of_it(project):
    older_content = project.path.read_bytes()
    expected = tag_lines(project, [0])
    overwrite_in_place(project.path, older_content)
    with Project(project.path) as other:
        tag_lines(other, range(4), "river", "Bo")
    assert "overwritten" in str(project.obstacle())
    assert get_senses_by_line(project) == expected


def test_overwrite_during_transaction_is_not_written_into(project, monkeypatch):
    older_content = project.path.read_bytes()
    expected = tag_lines(project, [0])
    push_undo_step = history_table.push_undo_step

    def overwrite_after_push(*arguments, **options):
        push_undo_step(*arguments, **options)
        project.path.write_bytes(older_content)
        os.utime(project.path, (1, 1))

    with monkeypatch.context() as patch:
        patch.setattr(history_table, "push_undo_step", overwrite_after_push)
        with pytest.raises(ProjectWriteError, match="not saved"):
            tag_lines(project, [1])
    assert project.path.read_bytes() == older_content
    project.recover()
    assert get_senses_by_line(project) == expected


@pytest.mark.parametrize("replacement", ["other project", "older format", "partial copy"])
def test_work_is_written_to_new_file_after_unrelated_content_replaces_project(
    replacement, project, tmp_path, write, cli
):
    expected = tag_lines(project, range(3))
    line_id = list_line_ids(project)[5]
    if replacement == "other project":
        create_other_project(tmp_path / "other.sensetag", write).close()
        content = (tmp_path / "other.sensetag").read_bytes()
    elif replacement == "older format":
        extract_fixture(1, tmp_path / "released")
        content = (tmp_path / "released/t.sensetag").read_bytes()
    else:
        content = project.path.read_bytes()[:9000]
    overwrite_in_place(project.path, content)

    with pytest.raises(ProjectWriteError, match="overwritten"):
        project.tag(line_id, "money", "Ann")
    with pytest.raises(SensetagError, match=r"another project|damaged"):
        project.recover()
    project.save_copy(tmp_path / "copy.sensetag")
    project.close()
    cli("recover", project.path, "--out", tmp_path / "recovered.sensetag")
    assert project.path.read_bytes() == content
    for name in ("copy", "recovered"):
        with Project(tmp_path / f"{name}.sensetag") as copy:
            assert get_senses_by_line(copy) == expected


@pytest.mark.parametrize("max_recorded_rows", [statements.MAX_RECORDED_ROWS, 30])
def test_log_rebuilds_every_table(max_recorded_rows, project, tmp_path, write, monkeypatch):
    monkeypatch.setattr(statements, "MAX_RECORDED_ROWS", max_recorded_rows)
    tag_lines(project, range(3))
    project.undo("Ann")
    project.sheet(BANK, "Ann").add_rule('"river" "bank"', "river")
    project.set_guidelines("Tag the noun’s sense.")
    project.import_files(write("more.csv", "lemma,left,keyword,right,sense\nbank.n,by the,bank,today,river\n"))
    project.sample(seed=2)
    with ProjectCopies(tmp_path) as copies:
        pack = copies.open_pack(project, "Bo")
        tag_lines(pack, range(4), "river", "Bo")
        project.merge(pack.path, preview=True)
        project.merge(pack.path)
    project.freeze("1.0")
    project.rename_annotator("Bo", "Bob")
    project.assign(["Ann", "Bob"])
    project.withdraw(next(entry.id for entry in project.history() if entry.is_withdrawable))
    tag_lines(project, [5])
    project.close(back_up=False)
    expected_tables = dump_tables(project.path)
    project.path.unlink()
    sensetag.save_lost_version(project.path, tmp_path / "rebuilt.sensetag")
    assert dump_tables(tmp_path / "rebuilt.sensetag") == expected_tables


def test_older_copy_over_closed_project_is_reported_and_merged_by_command(project, cli, write):
    older_content = project.path.read_bytes()
    project.import_files(write("more.csv", "lemma,left,keyword,right\nbank.n,by the,bank,today\n"))
    expected = tag_lines(project, range(len(list_line_ids(project))))
    project.close(back_up=False)
    overwrite_in_place(project.path, older_content)

    note = cli.run_command("status", project.path).stderr
    assert f"newer work than {project.path}: {len(expected)} tags" in note
    assert f'sensetag recover "{project.path}"' in note
    assert cli("recover", project.path, "--preview")["lost_work"][0]["tags"] == len(expected)
    assert project.path.read_bytes() == older_content
    assert cli("recover", project.path)["lost_work"][0]["tags"] == len(expected)
    assert cli.run_command("status", project.path).stderr == ""
    with Project(project.path) as reopened:
        assert get_senses_by_line(reopened) == expected


def test_lost_rule_is_offered_until_dismissed(project, cli):
    older_content = project.path.read_bytes()
    project.sheet(BANK, "Ann").add_rule('"no" "match"', "river")
    project.close()
    overwrite_in_place(project.path, older_content)
    with Project(project.path) as reopened:
        tag_lines(reopened, [0])
        [item] = reopened.lost_work()
    assert item.tags == 0
    cli("recover", project.path, "--dismiss")
    assert cli("recover", project.path)["lost_work"] == []
    with Project(item.backup.path) as backup:
        assert list_rule_patterns(backup) == ['"no" "match"']


def test_newer_backup_is_offered_for_file_that_was_never_written_here(project, tmp_path, monkeypatch):
    older_content = project.path.read_bytes()
    project.close()
    overwrite_in_place(project.path, edit_on_other_computer(older_content, range(2), tmp_path, monkeypatch))
    with Project(project.path) as newer:
        backup = newer.back_up()
    overwrite_in_place(project.path, older_content)
    with Project(project.path) as reopened:
        assert [(item.backup, item.tags) for item in reopened.lost_work()] == [(backup, 2)]


def test_restore_and_second_copy_report_no_lost_work(project, tmp_path, monkeypatch):
    tag_lines(project, [0])
    first_backup = project.back_up()
    copy_path = shutil.copy(project.path, tmp_path / "copy.sensetag")
    tag_lines(project, [1])
    project.back_up()
    tag_lines(project, [2])
    result = project.restore(first_backup)
    assert project.lost_work() == []
    overwrite_in_place(project.path, edit_on_other_computer(project.path.read_bytes(), [5], tmp_path, monkeypatch))
    for path in (project.path, copy_path, result.set_aside):
        with Project(path) as other:
            assert other.lost_work() == []


@pytest.mark.parametrize("has_backup", [True, False])
def test_tags_since_last_backup_survive_deletion(has_backup, project):
    expected = tag_lines(project, [0])
    if has_backup:
        project.back_up()
    expected |= tag_lines(project, [1, 2])
    project.close(back_up=False)
    project.path.unlink()
    project.restore()
    project.recover()
    assert get_senses_by_line(project) == expected


def test_long_log_is_shortened_on_close(project, tmp_path, monkeypatch):
    monkeypatch.setattr(tracking, "MAX_LOG_DEPTH", 3)
    older_content = project.path.read_bytes()
    tag_lines(project, range(6))
    project.close(back_up=False)
    [log_path] = tmp_path.glob("data/backups/*/writes.log")
    with closing(sqlite3.connect(log_path)) as db:
        assert db.execute("SELECT count(statements) FROM writes").fetchone() == (0,)
    overwrite_in_place(project.path, older_content)
    with Project(project.path) as reopened:
        assert count_lost_tags(reopened) == 6


@pytest.mark.parametrize("pattern", ["writes.log", "*.snapshot"])
def test_corrupt_log_falls_back_to_newest_backup(pattern, project, tmp_path):
    older_content = project.path.read_bytes()
    tag_lines(project, range(2))
    project.close()
    [damaged_path] = tmp_path.glob(f"data/backups/*/{pattern}")
    damaged_path.write_bytes(b"x" * 5000)
    overwrite_in_place(project.path, older_content)
    with Project(project.path) as reopened:
        assert count_lost_tags(reopened) == 2


def test_full_data_directory_warns_once_and_tagging_continues(project, monkeypatch, caplog):
    monkeypatch.setattr(backups, "MIN_FREE_BYTES", 10**18)
    assert tag_lines(project, range(3)) == get_senses_by_line(project)
    assert caplog.text.count("not logged for recovery") == 1


def test_lead_changes_and_drawn_lines_are_recovered(project):
    older_content = project.path.read_bytes()
    project.set_guidelines("Newer.")
    project.sample(seed=2)
    expected_status = project.status()
    expected_senses = {}
    for row in expected_status:
        project.tag(list_line_ids(project, row.lemma)[-1], "U", "Ann")
        expected_senses[row.lemma] = get_senses_by_line(project, lemma=row.lemma)
    overwrite_in_place(project.path, older_content)
    [item] = project.recover()
    assert item.changes == 2
    assert project.guidelines() == "Newer."
    assert {row.lemma: get_senses_by_line(project, lemma=row.lemma) for row in project.status()} == expected_senses


def test_pack_keeps_backups_and_log_when_its_owner_is_renamed(project, tmp_path):
    with ProjectCopies(tmp_path) as copies:
        pack = copies.open_pack(project, "Ann")
        expected = tag_lines(pack, [0])
        backup = pack.back_up()
        older_content = pack.path.read_bytes()
        project.rename_annotator("Ann", "Anna")
        pack.merge(copies.open_pack(project, "Anna").path)
        expected |= tag_lines(pack, [1], annotator="Anna")
        assert backup in pack.backups()
        overwrite_in_place(pack.path, older_content)
        pack.recover()
        assert get_senses_by_line(pack, "Anna") == expected


def test_copy_that_has_merged_all_work_replaces_project_without_notice(project, tmp_path):
    with ProjectCopies(tmp_path) as copies:
        copy = copies.open_copy(project)
        pack = copies.open_pack(project, "Bo")
        tag_lines(pack, [0], annotator="Bo")
        project.merge(pack.path)
        project.set_guidelines("Newer.")
        copy.merge(project.path)
        project.close()
        overwrite_in_place(project.path, copy.path.read_bytes())
    with Project(project.path) as reopened:
        assert reopened.lost_work() == []


def test_updated_pack_saved_over_working_pack_offers_only_unsent_work(project, tmp_path):
    path = tmp_path / "Ann.sensetag"
    project.pack("Ann", path)
    with Project(path) as pack:
        tag_lines(pack, [0])
    project.merge(path)
    project.pack("Ann", path, overwrite=True)
    with Project(path) as pack:
        assert pack.lost_work() == []
        pack.sheet(BANK, "Ann").add_sense("a bench of rowers")
    project.pack("Ann", tmp_path / "update.sensetag")
    overwrite_in_place(path, (tmp_path / "update.sensetag").read_bytes())
    with Project(path) as pack:
        assert [(item.tags, item.changes) for item in pack.recover()] == [(0, 1)]
        assert pack.senses(BANK)[-1].gloss == "a bench of rowers"
