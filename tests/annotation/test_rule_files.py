"""Exporting and importing rules, and exporting the silver data that they produce."""

import json

import pytest

from sensetag import SensetagError
from sensetag.store.tables import line_table


def read_json_lines(path):
    return [json.loads(row) for row in path.read_text("utf-8").splitlines()]


def collect_project_sentences(project):
    """Return the keyword's sentence of every line, including the reserves."""
    lemmas = project.lemmas()
    with project._workspace.read_transaction() as db:
        lines = [line for lemma in lemmas for line in line_table.get_lemma_lines(db, lemma, include_inactive=True)]
    return {line.get_sentence_text() for line in lines}


def test_import_rules_ignores_duplicates(project, tmp_path):
    path = tmp_path / "rules.json"
    assert project.export_rules(path, "Tutorial") == 1
    assert project.import_rules(path, "Bo").added == 1
    assert project.import_rules(path, "Bo").added == 0
    assert project.sheet("interest.n", "Bo").rules[0].sense == "money"


def test_import_rules_skips_unknown_lemma_and_sense(project, write):
    rules = [{"lemma": "zebra.n", "pattern": "@[]", "sense": "a"}, {"lemma": "bank", "pattern": "@[]", "sense": 1}]
    path = write("rules.json", json.dumps({"rules": rules}))
    assert len(project.import_rules(path, "Bo").skipped) == 2


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [("{", "line 1: is not JSON"), ('[{"lemma": "bank", "pattern": "[", "sense": "U"}]', "rule 1")],
)
def test_import_rules_rejects_malformed_file(project, write, text, expected_message):
    with pytest.raises(SensetagError, match=expected_message):
        project.import_rules(write("invalid.json", text), "Bo")


@pytest.mark.usefixtures("small_sheet")
def test_import_rules_stores_nothing_after_timeout(blank, write, monkeypatch):
    rules = [{"lemma": "bank.n", "pattern": f'"w{index}" @[]', "sense": "money"} for index in range(3)]
    clock_readings = iter(range(0, 1000, 8))
    monkeypatch.setattr("sensetag.annotation.rule_editing.thread_time", lambda: next(clock_readings))
    with pytest.raises(SensetagError, match=r"rules\.json.*rule 3.*Split"):
        blank.import_rules(write("rules.json", json.dumps(rules)), "Ann")
    assert not blank.sheet("bank.n", "Ann").rules


def test_export_silver_excludes_project_lines_and_preserves_gold(project, tmp_path):
    sheet = project.sheet("line.n", "Ann")
    gold_count = project.gold_counts().gold
    sheet.add_rule('"the"%c @[]', "rail")

    report = project.export_silver(tmp_path, "Ann")

    [path] = report.files
    records = read_json_lines(path)
    corpus_lines = project.corpus().kwic('"the"%c [lemma="line" & class="n"]', 1000).lines
    project_sentences = collect_project_sentences(project)
    assert report.lines == len(records) > 0
    assert report.lines == sum(line.get_sentence_text() not in project_sentences for line in corpus_lines)

    project_ids = {line.id for line in sheet.lines}
    for record in records:
        assert record["id"] not in project_ids
        assert record["silver"]
        assert not any(sentence in record["text"] for sentence in project_sentences)
        assert record["text"][record["start"] : record["end"]].lower().startswith("line")
        left_context = record["text"][: record["start"]]
        assert left_context.lower().endswith("the ")
    assert path.name == "t.silver.jsonl"
    assert project.gold_counts().gold == gold_count


def test_exports_resolve_merged_senses_and_disable_retired_ones(project, tmp_path):
    sheet = project.sheet("line.n", "Ann")
    merged_id, successor_id, retired_id = (sense.id for sense in sheet.senses[:3])
    sheet.add_rule('"the"%c @[]', merged_id)
    sheet.add_rule("@[]", retired_id)
    project.revise("line.n").merge(merged_id, successor_id)
    project.revise("line.n").retire(retired_id)

    [silver_path] = project.export_silver(tmp_path, "Ann").files
    assert {record["senses"][0] for record in read_json_lines(silver_path)} == {successor_id}

    rules_path = tmp_path / "rules.json"
    project.export_rules(rules_path, "Ann")
    rules = json.loads(rules_path.read_text("utf-8"))["rules"]
    assert [(rule["sense"], rule["enabled"]) for rule in rules] == [(successor_id, True), (retired_id, False)]
