"""What an export deletes, what it records, and what its files say about the dictionary and the tags."""

import csv
import json
import re

import pytest

from sensetag import Project
from sensetag.project import export_history
from sensetag.records.entries.entry_text import combine_merged_senses
from sensetag.records.lexicon import MERGED, Sense
from tests.gold.export_contents import read_export_bytes
from tests.gold.split_helpers import build_rows, import_rows
from tests.support.nltk_packages import build_line_table
from tests.support.teams import BANK


def read_csv_records(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def read_front_matter(card_path):
    _, front_matter, _ = card_path.read_text("utf-8").split("---\n", 2)
    return {key: json.loads(value) for key, value in (row.split(": ", 1) for row in front_matter.splitlines())}


@pytest.mark.parametrize("format_name", ["csv", "senseval"])
@pytest.mark.parametrize(("earlier_split", "later_split"), [(True, (3, 0, 1)), (True, None), (None, True)])
def test_overwrite_deletes_the_other_files_of_an_earlier_export(
    format_name, earlier_split, later_split, blank, tmp_path
):
    import_rows(blank, build_rows(range(20)), tmp_path)
    directory = tmp_path / "out"
    other_format_paths = blank.export("jsonl", directory, split=True).files
    blank.export(format_name, directory, split=earlier_split, raw=True)
    report = blank.export(format_name, directory, split=later_split, overwrite=True)
    assert set(directory.iterdir()) == {*report.files, *other_format_paths}
    assert report.notes == ()


def test_overwrite_keeps_and_reports_modified_and_unlisted_files(blank, tmp_path):
    import_rows(blank, build_rows(range(20)), tmp_path)
    directory = tmp_path / "out"
    blank.export("csv", directory, split=True)
    user_paths = [directory / "blank.dev.csv", directory / "blank.csv"]
    for path in user_paths:
        path.write_text("mine")
    [note] = blank.export("csv", directory, split=(3, 0, 1), overwrite=True).notes
    assert [path.read_text() for path in user_paths] == ["mine", "mine"]
    assert note.endswith("not part of this export: blank.csv, blank.dev.csv.")


def test_export_history_matches_tags_after_the_gold_changes(blank, write, tmp_path):
    blank.import_files(write("l.csv", build_line_table("w.n,a,one,w,b,Ann,1.10", "w.n,b,two,w,b,Ann,2")))
    blank.export("csv", tmp_path / "out")
    blank.tag("b", "U", "Ann")
    with blank._workspace.read_transaction() as db:
        [record] = export_history.list_exports(db)
        assert export_history.get_exported_tags(db, record).senses_by_line_id == {"a": ("1.10",), "b": ("2",)}
        assert export_history.find_export_by_tags(db, [("b", ["2"]), ("a", ["1.1"])]) == record
        assert export_history.find_export_by_tags(db, [("b", ["U"]), ("a", ["1.10"])]) is None


def test_unified_key_is_in_the_order_of_the_instances(project, tmp_path):
    xml_path, key_path, *_ = project.export("unified", tmp_path).files
    instance_ids = re.findall(r'<instance id="([^"]+)"', xml_path.read_text("utf-8"))
    assert [row.split()[0] for row in key_path.read_text().splitlines()] == instance_ids
    assert instance_ids != sorted(instance_ids)


def test_csv_card_declares_every_column_as_a_string(blank, tmp_path):
    import_rows(blank, build_rows(range(20)), tmp_path)
    report = blank.export("csv", tmp_path / "out", split=True)
    [config] = read_front_matter(report.files[-1])["configs"]
    assert config["features"] == [{"name": name, "dtype": "string"} for name in read_csv_records(report.files[0])[0]]


def test_merged_sense_keeps_its_gloss_and_the_card_lists_revisions(project, tmp_path):
    glosses = {sense.id: sense.gloss for sense in project.senses(BANK)}
    project.tag(project.lines(BANK)[0].line.id, "store", "Ann")
    project.revise(BANK).merge("store", "money")
    project.revise(BANK).reword("river", "a slope")
    _, senses_path, _, card_path = project.export("jsonl", tmp_path).files
    exported_glosses = {row["id"]: row["gloss"] for row in read_csv_records(senses_path) if row["lemma"] == BANK}
    merged_gloss = glosses.pop("store")
    assert exported_glosses == glosses | {"money": f"{glosses['money']}; {merged_gloss}", "river": "a slope"}
    card_text = card_path.read_text("utf-8")
    assert "with 2 revisions" in card_text
    assert "| bank.n | store | merged into money |" in card_text
    assert "| bank.n | river | reworded |" in card_text


def test_combine_merged_senses_follows_chains_and_ignores_cycles_and_proposals():
    senses = [
        Sense("1", "one", examples=("x",)),
        Sense("2", "two", examples=("x", "y"), status=MERGED, into="3"),
        Sense("3", "One", status=MERGED, into="1"),
        Sense("4", "cyclic", status=MERGED, into="4"),
        Sense("5", "private", status=MERGED, into="1", author="Ann"),
    ]
    assert combine_merged_senses(senses) == [Sense("1", "one; two", examples=("x", "y")), *senses[1:]]


@pytest.mark.parametrize("format_name", ["senseval", "jsonl"])
def test_standoff_export_has_no_dictionary_text(format_name, write, tmp_path):
    dictionary_path = write("d.csv", "lemma,id,gloss,examples\nw.n,1,licensed gloss,licensed example\n")
    with Project.new(tmp_path / "p.sensetag", inventory=dictionary_path) as project:
        import_rows(project, build_rows(range(2)), tmp_path)
        full_contents = read_export_bytes(project.export(format_name, tmp_path / "full"))
        standoff_contents = read_export_bytes(project.export(format_name, tmp_path / "standoff", standoff=True))
    assert b"".join(full_contents.values()).count(b"licensed") == 2
    assert b"licensed" not in b"".join(standoff_contents.values())


def test_card_counts_a_line_with_three_annotators_once(blank, write, tmp_path):
    rows = [f"w.n,{index},a{index},w,b,{name},1" for index in range(4) for name in ("Ann", "Bo", "Cy")[: index + 1]]
    blank.import_files(write("l.csv", build_line_table(*rows)))
    assert "| Lines tagged twice or more | 3 |" in blank.export("jsonl", tmp_path).files[-1].read_text("utf-8")


def test_card_counts_lines_that_await_an_annotator(blank, tmp_path):
    import_rows(blank, build_rows(range(2)), tmp_path)
    blank.assign(["Ann", "Bo"], "twice")
    blank.tag("d0-0", "1", "Bo")
    report = blank.export("jsonl", tmp_path / "out")
    assert report.lines == 1
    assert "awaiting a second tag: 5" in report.files[-1].read_text("utf-8")


def test_export_omits_a_lemma_that_left_the_sample(project, tmp_path):
    project.exclude("bark.n", "not needed")
    report = project.export("csv", tmp_path)
    assert report.lines == project.gold_counts().gold
    for path in report.files[:2]:
        assert "bark.n" not in {row["lemma"] for row in read_csv_records(path)}


@pytest.mark.parametrize("split", [None, True])
def test_card_has_the_baseline_that_score_gives(split, project, tmp_path):
    manifest_path = project.export("jsonl", tmp_path, split=split).files[-2]
    recall_by_name = {bound.name: bound.recall for bound in project.score().bounds}
    baselines = json.loads(manifest_path.read_text("utf-8"))["baselines"]
    assert baselines["commonest sense"] == round(recall_by_name["commonest sense"], 4)
