"""Export options, the manifest and data card, releases, and atomic output."""

import csv
import hashlib
import json
import shutil
from collections import Counter, defaultdict
from contextlib import closing

import pyarrow.parquet
import pytest

from sensetag import LEAD, Project, SensetagError
from sensetag.errors import Cancelled
from sensetag.records.export import EXPORT_FORMATS
from sensetag.records.lexicon import Sense
from sensetag.store.database import ProjectStore
from sensetag.store.tables import sense_table
from tests.gold.export_contents import read_export_bytes, read_gold_lines, read_json_lines
from tests.support.nltk_packages import build_line_table


def test_coarse_export_replaces_subsenses_with_roots(subsense_project, tmp_path):
    lines_path, senses_path, *_ = subsense_project.export("jsonl", tmp_path, coarse=True).files
    assert [record["senses"] for record in read_json_lines(lines_path)] == [["1"], ["2"]]
    assert "x.n,2" not in senses_path.read_text("utf-8")


def test_split_is_seeded_stratified_by_lemma_and_disjoint_by_document(blank, write, tmp_path):
    rows = [f"w{index % 7}.n,{index},a{index},w,b,Ann,{index % 2},doc{index // 12}" for index in range(1400)]
    table = build_line_table(*rows, header="lemma,id,left,keyword,right,annotator,sense,document")
    blank.import_files(write("l.csv", table))

    def export_partitions(seed):
        paths = blank.export("csv", tmp_path / "out", split=(70, 10, 20), seed=seed, overwrite=True).files
        return [list(csv.DictReader(path.read_text("utf-8-sig").splitlines())) for path in paths[:3]]

    partitions = export_partitions(seed=1)
    partition_indexes_by_document = defaultdict(set)
    for partition_index, (partition, proportion) in enumerate(zip(partitions, (0.7, 0.1, 0.2), strict=True)):
        line_counts = Counter(row["lemma"] for row in partition)
        assert list(line_counts.values()) == pytest.approx([200 * proportion] * 7, abs=5)
        for row in partition:
            partition_indexes_by_document[row["document"]].add(partition_index)
    assert sum(map(len, partitions)) == 1400
    assert {len(indexes) for indexes in partition_indexes_by_document.values()} == {1}
    assert export_partitions(seed=1) == partitions
    assert export_partitions(seed=2) != partitions


def test_split_rejects_too_few_documents_and_negative_proportions(subsense_project, tmp_path):
    with pytest.raises(SensetagError, match="2 documents, and there are too few"):
        subsense_project.export("jsonl", tmp_path / "out", split=True)
    with pytest.raises(SensetagError, match="three shares"):
        subsense_project.export("jsonl", tmp_path / "out", split=(1, -1, 1))


@pytest.mark.parametrize("format_name", ["jsonl", "parquet", "xlsx", "senseval"])
def test_raw_export_includes_all_votes_on_disputed_lines(format_name, escaping_project, target_project, tmp_path):
    escaping_project.tag("a", "other", "Bo")
    default_report = escaping_project.export(format_name, tmp_path / "plain")
    for content in read_export_bytes(default_report).values():
        assert b"Ann" not in content.replace(b"Annotators", b"")

    raw_report = escaping_project.export(format_name, tmp_path / "raw", raw=True)
    [labels_path] = [path for path in raw_report.files if ".labels." in path.name]
    assert target_project.import_files(labels_path).tags == 5
    assert target_project.gold_counts().disputed == 1
    assert target_project.lines("km/h", "Bo")[0].tag.senses == ("other",)


def test_raw_parquet_export_writes_empty_labels_file_when_there_are_no_votes(blank, write, tmp_path):
    blank.import_files(write("l.csv", build_line_table("w.n,a,left,w,right,,")))
    blank.tag("a", "U", LEAD)
    report = blank.export("parquet", tmp_path / "out", raw=True)
    [labels_path] = [path for path in report.files if ".labels." in path.name]
    assert report.lines == 1
    assert pyarrow.parquet.read_table(labels_path).num_rows == 0


@pytest.mark.parametrize("format_name", ["senseval", "unified", "jsonl", "parquet", "csv"])
def test_standoff_export_omits_text_and_import_restores_it(format_name, project, target_project, tmp_path):
    report = project.export(format_name, tmp_path / "out", standoff=True)
    gold_lines = read_gold_lines(project)
    exported_text = b"".join(read_export_bytes(report).values()).decode("utf-8", "ignore").replace(" ", "")
    for line in gold_lines.values():
        if len(line.left) > 25:
            assert line.left[-25:] + line.keyword not in exported_text

    with pytest.raises(SensetagError, match="has no corpus"):
        target_project.import_files(tmp_path / "out")
    target_project.attach(project.corpus())
    target_project.import_files(tmp_path / "out")
    assert read_gold_lines(target_project) == gold_lines


def test_standoff_import_rejects_checksum_mismatch(project, target_project, tmp_path):
    path = project.export("jsonl", tmp_path, standoff=True).files[0]
    record = read_json_lines(path)[0]
    record["token"] += 1
    path.write_text(json.dumps(record))
    target_project.attach(project.corpus())
    with pytest.raises(SensetagError, match="other words there"):
        target_project.import_files(path)


def test_standoff_export_rejects_format_that_requires_text(project, tmp_path):
    with pytest.raises(SensetagError, match="cannot leave out the text"):
        project.export("conllu", tmp_path, standoff=True)


def compute_commonest_sense_accuracy(project, training_records, test_records):
    """Compute the commonest-sense baseline from exported records, independently of the product's code."""
    sense_counts_by_lemma = defaultdict(Counter)
    for record in training_records:
        sense_counts_by_lemma[record["lemma"]].update(set(record["senses"]) - {"U", "P"})
    predictions = {}
    for lemma, sense_counts in sense_counts_by_lemma.items():
        sense_ids = [sense.id for sense in project.senses(lemma)]
        predictions[lemma] = max(sense_ids, key=sense_counts.__getitem__)
    correct_count = sum(predictions[record["lemma"]] in record["senses"] for record in test_records)
    return correct_count / len(test_records)


def test_manifest_and_card_describe_the_export(project, tmp_path):
    tagged_line_ids = [row.line.id for row in project.lines("bark.n") if row.tag.senses]
    project.tag(tagged_line_ids[:4], "U", "Bo")
    *data_paths, manifest_path, card_path = project.export("jsonl", tmp_path, split=True).files
    manifest_text = manifest_path.read_text("utf-8")
    manifest = json.loads(manifest_text)

    expected_checksums = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in data_paths}
    assert {file["name"]: file["sha256"] for file in manifest["files"]} == expected_checksums
    assert manifest["counts"]["disputed"] == 4
    assert manifest["origins"] == {"imported": project.gold_counts().gold}
    assert manifest["policy"] == "all"
    assert manifest["agreement"]["observed"] == project.agreement().report.overall.observed
    assert manifest["sample"]["seed"] == 1
    assert manifest["dictionary"]["version"] == project.info().dictionary.version

    training_records, _, test_records = map(read_json_lines, data_paths[:3])
    expected_accuracy = compute_commonest_sense_accuracy(project, training_records, test_records)
    assert manifest["baselines"]["commonest sense"] == round(expected_accuracy, 4)

    card_text = card_path.read_text("utf-8")
    assert manifest["files"][0]["sha256"] in card_text
    assert '"split": "validation", "path": "t.dev.jsonl"' in card_text
    assert str(tmp_path) not in card_text + manifest_text


def test_release_export_is_byte_identical_after_project_changes(project, write, tmp_path):
    def export_all_formats(source_project, output_directory):
        options = {"release": "V1/ß", "raw": True, "split": (3, 0, 1)}
        reports = [source_project.export(name, output_directory, **options) for name in EXPORT_FORMATS]
        return [read_export_bytes(report) for report in reports]

    release = project.freeze(" v1/ß ")
    assert release.name == "v1/ß"
    assert release.policy == "all"
    expected_contents = export_all_formats(project, tmp_path / "before")

    line_ids = [row.line.id for row in project.lines("bark.n")]
    project.tag(line_ids[:5], "U", "Tutorial")
    project.revise("bark.n").merge("1", "2")
    table = build_line_table("bark.n,z,a,bat,b,Bo,1,1999", header="lemma,id,left,keyword,right,annotator,sense,year")
    project.import_files(write("l.csv", table))
    project.set_policy("union")
    project.sample(7)

    with Project(shutil.copy(project.path, tmp_path / "renamed.sensetag")) as renamed_project:
        assert export_all_formats(renamed_project, tmp_path / "after") == expected_contents
        with pytest.raises(SensetagError, match="never changes"):
            renamed_project.freeze("V1/ß")
        with pytest.raises(SensetagError, match="The releases are: v1/ß"):
            renamed_project.export("jsonl", tmp_path, release="v2")


def test_export_is_atomic_and_overwrites_only_on_request(escaping_project, tmp_path):
    def cancel_while_writing(stage, proportion):
        if stage.startswith("Writing") and proportion:
            raise Cancelled

    output_directory = tmp_path / "out"
    with pytest.raises(Cancelled):
        escaping_project.export("senseval", output_directory, progress=cancel_while_writing)
    assert not list(output_directory.iterdir())

    card_path = escaping_project.list_export_paths("jsonl", output_directory)[-1]
    card_path.write_text("mine")
    with pytest.raises(SensetagError, match="already exists"):
        escaping_project.export("jsonl", output_directory)
    assert list(output_directory.iterdir()) == [card_path]
    assert card_path.read_text() == "mine"
    assert escaping_project.export("jsonl", output_directory, overwrite=True).lines == 4


def test_export_lists_lines_in_random_order_of_lemma(project, tmp_path):
    records = read_json_lines(project.export("jsonl", tmp_path).files[0])
    exported_ids = [record["id"] for record in records if record["lemma"] == "bark.n"]
    assert exported_ids == [row.line.id for row in project.lines("bark.n") if row.tag.senses]


def test_split_keeps_each_corpus_document_in_one_partition(project, tmp_path):
    document_by_line_id = {}
    for lemma in project.lemmas():
        document_by_line_id |= {row.line.id: row.line.document.id for row in project.lines(lemma) if row.tag.senses}
    training_path, test_path, *_ = project.export("jsonl", tmp_path, split=(1, 0, 1)).files
    training_documents = {document_by_line_id[record["id"]] for record in read_json_lines(training_path)}
    test_documents = {document_by_line_id[record["id"]] for record in read_json_lines(test_path)}
    assert len(training_documents | test_documents) < len(document_by_line_id)
    assert training_documents.isdisjoint(test_documents)


def test_split_manifest_has_own_name_partition_sizes_and_stable_format(blank, write, tmp_path):
    blank.import_files(write("l.csv", build_line_table(*(f"w.n,{index},a{index},w,b,Ann,1" for index in range(4)))))
    blank.freeze("é")
    *_, manifest_path, _ = blank.export("jsonl", tmp_path, release="é", split=(3, 0, 1)).files
    manifest_text = manifest_path.read_text("utf-8")
    assert manifest_path.name == "blank-é.split.jsonl.manifest.json"
    assert json.loads(manifest_text)["parts"] == {"train": 3, "test": 1}
    assert '\n "release": "é",\n' in manifest_text


def test_split_in_fractions_rejects_too_few_documents(subsense_project, tmp_path):
    with pytest.raises(SensetagError, match=r"too few.* to fill 3 partitions"):
        subsense_project.export("jsonl", tmp_path, split=(0.8, 0.1, 0.1))


def test_coarse_export_has_own_file_name(subsense_project, tmp_path):
    assert subsense_project.export("jsonl", tmp_path, coarse=True).files[0].name == "n.coarse.jsonl"


def test_coarse_export_ignores_parent_that_was_retired_before_merge(subsense_project, tmp_path):
    with Project(shutil.copy(subsense_project.path, tmp_path / "copy.sensetag")) as project_copy:
        project_copy.revise("y.n").add("a subsense")
        subsense_id = project_copy.senses("y.n")[-1].id
        project_copy.revise("y.n").nest(subsense_id, "1")
        project_copy.tag("q", subsense_id, "Ann")
    subsense_project.revise("y.n").retire("1")
    subsense_project.merge(project_copy.path)
    lines_path = subsense_project.export("jsonl", tmp_path, coarse=True).files[0]
    assert [record["senses"] for record in read_json_lines(lines_path)] == [["1"], [subsense_id]]


@pytest.mark.parametrize("stored_parent", ["2", "unknown"])
def test_export_omits_parent_that_is_not_another_active_sense(subsense_project, tmp_path, stored_parent):
    with closing(ProjectStore(subsense_project.path)) as store, store.write_transaction() as db:
        sense_table.save_senses(db, [("y.n", [Sense("1"), Sense("2", parent=stored_parent)])])
    senses_path = subsense_project.export("jsonl", tmp_path).files[1]
    rows = csv.DictReader(senses_path.read_text("utf-8-sig").splitlines())
    assert [row["parent"] for row in rows if row["lemma"] == "y.n"] == ["", ""]
