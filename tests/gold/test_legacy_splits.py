"""A split that sensetag 0.2.0 exported is recovered from its files."""

import shutil

import pytest

from sensetag import Project
from sensetag.gold import export_splits
from sensetag.gold.records import SplitParameters
from tests.gold.split_helpers import build_rows, export_partitions, import_rows, list_partition_ids

WARNING = "without storing it"


@pytest.fixture
def exported_partitions(blank, tmp_path, monkeypatch):
    """The partitions of an export in `old/out`, of which `blank` knows only the parameters. Its gold has changed."""
    import_rows(blank, build_rows(range(30)), tmp_path)
    with Project(shutil.copy(blank.path, tmp_path / "copy.sensetag")) as copy:
        partitions, _ = export_partitions(copy, tmp_path / "old")
    import_rows(blank, build_rows(range(30, 45)), tmp_path)
    monkeypatch.setattr(export_splits, "list_legacy_splits", lambda db: [SplitParameters()])
    export_splits.store_legacy_splits(blank._workspace)
    return partitions


@pytest.fixture
def training_answers(exported_partitions, write):
    return write("system", "".join(f"{line_id} 1\n" for line_id in list_partition_ids(exported_partitions, "train")))


def test_score_warns_until_the_exported_split_is_imported(blank, exported_partitions, training_answers, tmp_path):
    results = blank.score(training_answers)
    assert results.systems[0].correct > 0
    assert any(WARNING in note for note in results.notes)

    blank.import_files(tmp_path / "old" / "out")

    results = blank.score(training_answers)
    assert results.systems[0].correct == 0
    assert not any(WARNING in note for note in results.notes)
    assert export_partitions(blank, tmp_path)[0].items() > exported_partitions.items()


def test_export_into_the_same_directory_keeps_the_exported_split(blank, exported_partitions, tmp_path):
    assert export_partitions(blank, tmp_path / "old")[0].items() > exported_partitions.items()


def test_recovered_split_is_united_with_a_later_export(blank, exported_partitions, tmp_path):
    assert WARNING in blank.export("jsonl", tmp_path / "out", split=True).notes[0]
    later_partitions, _ = export_partitions(blank, tmp_path)
    blank.import_files(tmp_path / "old" / "out")
    test_ids = set(list_partition_ids(export_partitions(blank, tmp_path)[0], "test"))
    assert test_ids.isdisjoint(list_partition_ids(exported_partitions, "train"))
    assert test_ids.isdisjoint(list_partition_ids(later_partitions, "train"))


def test_modified_export_is_not_recovered(blank, training_answers, tmp_path):
    [path] = (tmp_path / "old" / "out").glob("*.train.jsonl")
    path.write_text(path.read_text("utf-8").partition("\n")[2], "utf-8")
    blank.import_files(path.parent)
    assert any(WARNING in note for note in blank.score(training_answers).notes)


def test_training_answers_are_not_called_the_gold_of_the_test_part(blank, tmp_path):
    import_rows(blank, build_rows(range(30)), tmp_path)
    export_partitions(blank, tmp_path)
    [system] = blank.score(next((tmp_path / "out").glob("*.train.jsonl"))).systems
    assert (system.attempted, system.is_gold) == (0, False)
