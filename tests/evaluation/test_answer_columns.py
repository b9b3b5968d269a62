"""The column of a table that is scored."""

import csv
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sensetag
from sensetag import SensetagError
from tests.evaluation.helpers import export_file, get_gold_senses

KEY_TEXT = "w.1 a\nw.2 b\nw.3 b\nw.4 b\n"
ROWS = [("w.1", "a", "a"), ("w.2", "b", "a"), ("w.3", "b", "a"), ("w.4", "b", "a")]
"""(id, gold, prediction). One prediction is correct."""


def add_column(source_path, output_path, heading, value):
    """Copy an exported file, with one more column whose cells are all `value`."""
    match source_path.suffix:
        case ".csv":
            header, *rows = csv.reader(source_path.read_text("utf-8-sig").splitlines())
            with output_path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([[*header, heading], *([*row, value] for row in rows)])
        case ".xlsx":
            workbook = openpyxl.load_workbook(source_path)
            sheet = workbook.active
            column_number = sheet.max_column + 1
            for row_number in range(1, sheet.max_row + 1):
                sheet.cell(row_number, column_number, heading if row_number == 1 else value)
            workbook.save(output_path)
        case ".jsonl":
            records = [json.loads(line) | {heading: value} for line in source_path.read_text("utf-8").splitlines()]
            output_path.write_text("\n".join(map(json.dumps, records)))
        case ".parquet":
            table = pq.read_table(source_path)
            pq.write_table(table.append_column(heading, pa.array([value] * len(table))), output_path)
    return output_path


def format_table(headings, separator=","):
    return "".join(separator.join(row) + "\n" for row in [("id", *headings), *ROWS])


@pytest.mark.parametrize("standoff", [False, True])
@pytest.mark.parametrize("format_name", ["csv", "xlsx", "jsonl", "parquet"])
def test_prediction_column_of_export_is_scored(gold_project, tmp_path, format_name, standoff):
    options = {"split": (50, 0, 50), "standoff": standoff}
    test_path = export_file(gold_project, tmp_path / "out", format_name, f".test.{format_name}", **options)
    answer_path = add_column(test_path, tmp_path / f"run.{format_name}", "prediction", "2")
    gold_project.add_systems(answer_path)

    for results in (gold_project.score(answer_path), gold_project.score(), sensetag.score(answer_path, answer_path)):
        [system] = results.systems
        assert 0 < system.recall < 0.6
        assert not system.is_gold
        assert {error.answer for error in results.wrong("run")} == {(("2", 1),)}


@pytest.mark.parametrize("format_name", ["csv", "xlsx", "jsonl", "parquet"])
def test_unrecognized_column_of_senses_must_be_chosen(gold_project, tmp_path, cli, format_name):
    export_path = export_file(gold_project, tmp_path / "out", format_name, f"gold.{format_name}")
    answer_path = add_column(export_path, tmp_path / f"run.{format_name}", "BERT_large", "2")
    expected_credit = list(get_gold_senses(gold_project).values()).count("2")

    command = ["score", answer_path, "--project", gold_project.path]
    assert "--column" in cli.run_expecting_error(*command)
    assert cli(*command, "--column", "BERT_large")["systems"][0]["correct"] == expected_credit
    assert cli(*command, "--column", "sense")["systems"][0]["is_gold"]
    assert "no column is headed other" in cli.run_expecting_error(*command, "--column", "other")
    cli("system", "add", gold_project.path, answer_path, "--column", "bert large")
    assert gold_project.score().systems[0].correct == expected_credit


@pytest.mark.parametrize(
    ("format_name", "suffix"), [("csv", "gold.csv"), ("jsonl", "gold.jsonl"), ("senseval", ".key")]
)
def test_unchanged_export_is_identified_as_gold(gold_project, tmp_path, cli, format_name, suffix):
    export_path = export_file(gold_project, tmp_path / "out", format_name, suffix)
    for options in (["--project", gold_project.path], ["--key", export_path]):
        result = cli.run_command("score", export_path, *options)
        assert "(the gold itself)" in result.stdout
        assert "are the gold standard itself" in result.stderr


def test_stored_export_is_identified_as_gold_after_retagging(gold_project, tmp_path):
    gold_project.add_systems(export_file(gold_project, tmp_path / "out", "csv", "gold.csv"))
    gold_project.tag(list(get_gold_senses(gold_project))[:20], "U", "Ann")
    assert gold_project.score().systems[0].is_gold


def test_table_of_annotators_tags_is_refused(gold_project, tmp_path):
    labels_path = export_file(gold_project, tmp_path / "out", "csv", ".labels.csv", raw=True)
    with pytest.raises(SensetagError, match="annotators' tags"):
        gold_project.score(labels_path)


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize(
    "headings",
    [
        ("sense", "Prediction"),
        ("sense", "predictedSense"),
        ("sense", "y_pred"),
        ("sense", "system_output"),
        ("answer", "pred"),
        ("label", "pred.1"),
        ("gold", "sense"),
        ("GoldSense", "answer"),
        ("votes", "sense"),
        ("annotator_1", "bert"),
        ("truth", "label"),
    ],
)
def test_headings_distinguish_predictions_from_gold(write, headings, separator):
    results = sensetag.score(write("run", format_table(headings, separator)), write("key", KEY_TEXT))
    assert results.systems[0].correct == 1


@pytest.mark.parametrize("headings", [("sense", "answer"), ("label", "sense"), ("pred_a", "pred_b"), ("gold", "votes")])
def test_ambiguous_headings_are_refused(write, headings):
    with pytest.raises(SensetagError, match="--column"):
        sensetag.score(write("run", format_table(headings)), write("key", KEY_TEXT))


def test_columns_that_hold_no_senses_are_not_candidates(write):
    table_text = "id,system,sense,prediction score,comment\nw.1,bert,a,0.9,fine\nw.2,bert,a,0.8,\n"
    assert sensetag.score(write("run.csv", table_text), write("key", KEY_TEXT)).systems[0].correct == 1


def test_null_prediction_is_unanswered(write):
    answer_text = '{"id": "w.1", "senses": ["a"], "prediction": null}\n{"id": "w.2", "prediction": "a"}\n'
    [system] = sensetag.score(write("run.jsonl", answer_text), write("key", KEY_TEXT)).systems
    assert (system.correct, system.attempted) == (0, 1)


def test_column_option_requires_table(gold_project, write):
    key_path = write("key", KEY_TEXT)
    with pytest.raises(SensetagError, match="No answer file has a header row"):
        sensetag.score(key_path, key_path, column="prediction")
    with pytest.raises(SensetagError, match="stored system has no columns"):
        gold_project.score(column="prediction")
