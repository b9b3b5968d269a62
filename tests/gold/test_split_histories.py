"""Stored splits through merges and restores, and splits from project format 2."""

import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from sensetag import LEAD, Project
from sensetag.gold import gold_standard
from sensetag.gold.methods.document_splits import split_gold_lines
from sensetag.store.tables import release_table
from tests.gold.split_helpers import (
    build_row,
    build_rows,
    export_partitions,
    get_document,
    import_rows,
    list_partition_ids,
)


def freeze_as_format_2(project, name):
    """Store a release without the metadata that format 2 lacks, and return 0.2.0's default split of it."""
    snapshot = gold_standard.load_gold_snapshot(project._workspace)
    del snapshot.metadata["revisions"]
    snapshot.metadata.update(release=name, frozen="2026-01-01T00:00:00Z")
    with project._workspace.write_transaction() as db:
        release_table.insert_release(db, name, snapshot)
    return split_gold_lines(snapshot.lemmas)


@pytest.fixture
def split_project(blank, tmp_path):
    import_rows(blank, build_rows(range(30)), tmp_path)
    return blank


def test_merged_copies_never_move_a_line_to_another_partition(split_project, tmp_path):
    with Project(shutil.copy(split_project.path, tmp_path / "copy.sensetag")) as project_copy:
        import_rows(
            project_copy, [*build_rows(range(30, 45)), *(build_row(f"d{n}-x", f"d{n}") for n in range(15))], tmp_path
        )
        copy_partitions, _ = export_partitions(project_copy, tmp_path)
        original, _ = export_partitions(split_project, tmp_path)
        split_project.merge(project_copy.path)
        project_copy.merge(split_project.path)
        merged, manifest = export_partitions(split_project, tmp_path)
        assert export_partitions(project_copy, tmp_path)[0] == merged

    agreed = {line_id: name for line_id, name in original.items() if copy_partitions[line_id] == name}
    assert agreed != original
    assert {line_id: name for line_id, name in merged.items() if line_id in original} == agreed
    assert merged.items() < copy_partitions.items()
    assert manifest["excluded_from_split"] == len(copy_partitions) - len(merged)
    training_documents = set(map(get_document, list_partition_ids(original, "train")))
    assert training_documents.isdisjoint(map(get_document, list_partition_ids(merged, "test")))


def test_restore_keeps_a_split_that_is_newer_than_the_backup(split_project, tmp_path):
    backup = split_project.back_up()
    import_rows(split_project, build_rows(range(30, 45)), tmp_path)
    original, _ = export_partitions(split_project, tmp_path)
    split_project.restore(backup)
    restored, _ = export_partitions(split_project, tmp_path)
    assert len(restored) == 90
    assert restored.items() < original.items()


def test_format_2_release_keeps_its_split_and_the_project_follows_it(split_project, tmp_path):
    expected = freeze_as_format_2(split_project, "old")
    import_rows(split_project, build_rows(range(30, 45)), tmp_path)
    assert export_partitions(split_project, tmp_path, release="old")[0] == expected
    assert export_partitions(split_project, tmp_path)[0].items() > expected.items()


def test_format_2_release_reports_that_the_projects_split_differs(split_project, tmp_path):
    expected = freeze_as_format_2(split_project, "old")
    import_rows(split_project, build_rows(range(30, 45)), tmp_path)
    original, _ = export_partitions(split_project, tmp_path)
    assert export_partitions(split_project, tmp_path, release="old")[0] == expected
    [note] = split_project.export("csv", tmp_path / "csv", split=True, release="old").notes
    assert f"has {len(expected.items() - original.items())} lines of this release in another partition" in note
    assert export_partitions(split_project, tmp_path)[0] == original


def test_format_2_release_loses_only_held_out_duplicates(blank, tmp_path):
    import_rows(blank, [*build_rows(range(30)), *(build_row(f"d{n}-x", f"d{n}", "Same") for n in range(30))], tmp_path)
    legacy_partitions = freeze_as_format_2(blank, "old")
    expected = {line_id: name for line_id, name in legacy_partitions.items() if name == "train" or "x" not in line_id}
    assert export_partitions(blank, tmp_path, release="old")[0] == expected


@pytest.fixture
def format_2_path(tmp_path):
    """Return a format 2 project that has been exported with the split 2/0/1."""
    with zipfile.ZipFile(Path(__file__).parents[1] / "released/format-2.zip") as archive:
        archive.extractall(tmp_path / "old")
    path = tmp_path / "old/t.sensetag"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("""INSERT OR REPLACE INTO settings VALUES ('splits', '[{"shares": [2, 0, 1], "seed": 1}]')""")
    return path


def test_plain_export_does_not_change_a_format_2_file(format_2_path, tmp_path):
    original_bytes = format_2_path.read_bytes()
    with Project(format_2_path) as project:
        assert project.export("csv", tmp_path / "out").lines
    assert format_2_path.read_bytes() == original_bytes


def test_format_2_split_is_stored_before_the_first_change(format_2_path, tmp_path):
    with Project(format_2_path) as project:
        snapshot = gold_standard.load_gold_snapshot(project._workspace)
        original = split_gold_lines(snapshot.lemmas, proportions=(2, 0, 1))
        project.tag(list_partition_ids(original, "test"), "X", LEAD)
    with Project(format_2_path) as project:
        remaining, _ = export_partitions(project, tmp_path, split=(2, 0, 1))
        snapshot = gold_standard.load_gold_snapshot(project._workspace)
    assert remaining.items() < original.items()
    assert not remaining.items() <= split_gold_lines(snapshot.lemmas, proportions=(2, 0, 1)).items()


def test_restored_format_2_backup_keeps_a_later_split(format_2_path, tmp_path):
    with Project(format_2_path) as project:
        import_rows(project, build_rows(range(30)), tmp_path)
        original, _ = export_partitions(project, tmp_path)
        project.restore(next(backup for backup in project.backups() if backup.occasion == "upgrade"))
        assert export_partitions(project, tmp_path)[0].items() < original.items()


def test_gold_export_reports_lines_added_after_silver(project, tmp_path):
    project.export_silver(tmp_path / "silver", "Tutorial")
    assert project.export("csv", tmp_path / "before").notes == ()
    import_rows(project, build_rows([0]), tmp_path)
    assert "after the silver data" in project.export("csv", tmp_path / "after").notes[0]
