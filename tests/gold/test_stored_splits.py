"""An exported split never changes, and has no document or sentence in two partitions."""

import shutil
from collections import Counter, defaultdict

import pytest

from sensetag import Project, SensetagError
from sensetag.gold import export_splits, gold_standard
from sensetag.gold.records import SplitParameters
from sensetag.records.export import EXPORT_FORMATS
from tests.gold.split_helpers import (
    build_row,
    build_rows,
    export_partitions,
    get_document,
    import_rows,
    list_partition_ids,
)

EXPECTED_SHARES = {"train": 0.8, "dev": 0.1, "test": 0.1}


@pytest.fixture
def split_project(blank, tmp_path):
    """Return a project of 30 documents with 3 gold lines each."""
    import_rows(blank, build_rows(range(30)), tmp_path)
    return blank


def compute_shares(partitions):
    return {name: count / len(partitions) for name, count in Counter(partitions.values()).items()}


def assert_documents_are_disjoint(partitions):
    names_by_document = defaultdict(set)
    for line_id, name in partitions.items():
        names_by_document[get_document(line_id)].add(name)
    assert {len(names) for names in names_by_document.values()} == {1}


def test_lines_keep_their_partition_when_tags_are_cleared_and_restored(split_project, tmp_path):
    original, _ = export_partitions(split_project, tmp_path)
    cleared_ids = list_partition_ids(original, "train")[:20]
    split_project.tag(cleared_ids, [], "Ann")
    reduced, _ = export_partitions(split_project, tmp_path)
    assert reduced == {line_id: name for line_id, name in original.items() if line_id not in cleared_ids}

    split_project.tag(cleared_ids, "U", "Ann")
    assert export_partitions(split_project, tmp_path, split=(8, 1, 1))[0] == original


def test_new_lines_join_their_document_and_new_documents_fill_the_proportions(split_project, tmp_path):
    original, _ = export_partitions(split_project, tmp_path)
    added_rows = [build_row(f"d{index}-new", f"d{index}", lemma="v.n") for index in range(30)]
    import_rows(split_project, [*added_rows, *build_rows(range(30, 70))], tmp_path)
    extended, _ = export_partitions(split_project, tmp_path)
    assert extended.items() > original.items()
    assert len(extended) == 240
    assert_documents_are_disjoint(extended)
    assert compute_shares(extended) == pytest.approx(EXPECTED_SHARES, abs=0.02)


def test_split_is_near_proportions_when_every_lemma_has_one_line(blank, tmp_path):
    rows = []
    for document_index in range(20):
        for line_index in range(5 + document_index % 4):
            line_id = f"d{document_index}-{line_index}"
            rows.append(build_row(line_id, f"d{document_index}", lemma=f"w{line_id}.n"))
    import_rows(blank, rows, tmp_path)
    partitions, _ = export_partitions(blank, tmp_path)
    assert_documents_are_disjoint(partitions)
    assert compute_shares(partitions) == pytest.approx(EXPECTED_SHARES, abs=0.02)


def test_three_all_words_sets_are_split_near_proportions(blank, data, tmp_path):
    for name in ("senseval2", "senseval3", "semeval2007"):
        blank.import_files(data / "raganato-wsd-eval" / name)
    partitions, _ = export_partitions(blank, tmp_path)
    assert compute_shares(partitions) == pytest.approx(EXPECTED_SHARES, abs=0.03)


@pytest.mark.parametrize("has_documents", [True, False])
def test_duplicates_are_in_one_partition_and_none_is_lost(has_documents, blank, tmp_path):
    rows = []
    for index in range(30):
        for copy_name, left in (("a", f"Café {index} has"), ("b", f"CAFE\u0301  {index} has")):
            rows.append(build_row(f"{copy_name}{index}", f"{copy_name}{index}" if has_documents else "", left))
    import_rows(blank, rows, tmp_path)
    partitions, _ = export_partitions(blank, tmp_path)
    assert len(partitions) == 60
    assert all(partitions[f"a{index}"] == partitions[f"b{index}"] for index in range(30))


def test_sentence_is_not_in_the_context_of_another_partition(blank, tmp_path):
    rows = []
    for index in range(30):
        rows.append(build_row(f"a{index}", f"a{index}", f"Sentence {index} has"))
        rows.append(build_row(f"b{index}", f"b{index}", f"Sentence {index} has w today. Another {index} has"))
    import_rows(blank, rows, tmp_path)
    partitions, _ = export_partitions(blank, tmp_path)
    assert all(partitions[f"a{index}"] == partitions[f"b{index}"] for index in range(30))


def test_boilerplate_does_not_join_all_documents(blank, tmp_path):
    rows = []
    for index in range(30):
        rows += [build_row(f"d{index}-{n}", f"d{index}", right="today. Thank you w kindly.") for n in range(3)]
        rows.append(build_row(f"d{index}-thanks", f"d{index}", "Thank you", "kindly."))
    import_rows(blank, rows, tmp_path)
    partitions, manifest = export_partitions(blank, tmp_path)
    assert {name for line_id, name in partitions.items() if line_id.endswith("thanks")} == {"train"}
    assert manifest["parts"] == {"train": 96, "dev": 9, "test": 9}
    assert manifest["excluded_from_split"] == 6


def test_later_duplicate_in_another_partition_is_excluded_and_reported(split_project, tmp_path, cli):
    original, _ = export_partitions(split_project, tmp_path)
    train_id = list_partition_ids(original, "train")[0]
    test_id = list_partition_ids(original, "test")[0]
    rows = [
        build_row("copy of test", get_document(train_id), f"Sentence {test_id} has"),
        build_row("copy of train", get_document(test_id), f"Sentence {train_id} has"),
        build_row("new document", "new", f"Sentence {test_id} has"),
    ]
    import_rows(split_project, rows, tmp_path)
    extended, manifest = export_partitions(split_project, tmp_path)
    assert extended == original | {"new document": "test"}
    assert manifest["excluded_from_split"] == 2

    result = cli("export", split_project.path, "--format", "csv", "--split", "--out", tmp_path / "csv")
    assert "leaves out 2 gold lines" in result["notes"][0]
    assert "leaves out 2 gold lines" in (tmp_path / "csv/blank.split.csv.card.md").read_text("utf-8")


def test_release_has_the_projects_partitions(split_project, tmp_path):
    original, _ = export_partitions(split_project, tmp_path)
    import_rows(split_project, build_rows(range(30, 40)), tmp_path)
    split_project.freeze("1")
    import_rows(split_project, build_rows(range(40, 50)), tmp_path)
    released, _ = export_partitions(split_project, tmp_path, release="1")
    current, _ = export_partitions(split_project, tmp_path)
    assert original.items() < released.items() < current.items()
    assert export_partitions(split_project, tmp_path, release="1")[0] == released


@pytest.mark.parametrize("format_name", sorted(EXPORT_FORMATS.keys() - {"wic"}))
def test_emptied_partition_is_reported_instead_of_refilled(format_name, split_project, tmp_path):
    original, _ = export_partitions(split_project, tmp_path)
    split_project.tag(list_partition_ids(original, "test"), [], "Ann")
    report = split_project.export(format_name, tmp_path / "later", split=True)
    assert report.lines == 81
    assert "no gold lines in test" in report.notes[0]
    assert '"split": "test"' not in report.files[-1].read_text("utf-8")


def test_compute_split_predicts_the_export_without_storing_it(split_project, tmp_path):
    workspace = split_project._workspace
    assignment = export_splits.compute_split(workspace, gold_standard.load_gold_snapshot(workspace), SplitParameters())
    with workspace.read_transaction() as db:
        assert export_splits.list_exported_splits(db) == []
    assert assignment.partition_by_line_id == export_partitions(split_project, tmp_path)[0]

    for seed in (2, 3, 2):
        export_partitions(split_project, tmp_path, seed=seed)
    with workspace.read_transaction() as db:
        assert [split.seed for split in export_splits.list_exported_splits(db)] == [2, 3, 1]


def test_read_only_project_exports_only_a_stored_split(split_project, tmp_path):
    original, _ = export_partitions(split_project, tmp_path)
    path = tmp_path / "read-only.sensetag"
    shutil.copy(split_project.path, path)
    path.chmod(0o444)
    with Project(path) as project:
        assert export_partitions(project, tmp_path)[0] == original
        assert project.export("csv", tmp_path / "plain").lines == 90
        with pytest.raises(SensetagError, match="must be stored in the project"):
            project.export("jsonl", tmp_path / "other", split=True, seed=2)
    assert not list(tmp_path.glob("other/*"))
