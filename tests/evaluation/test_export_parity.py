"""Scores have the grain and the baselines of the export that they are for."""

import json

import pytest
from pytest import approx

import sensetag
from tests.evaluation.helpers import export_file, format_answers, get_gold_senses

KEY_SUFFIXES = {"senseval": ".key", "unified": ".key.txt", "csv": ".csv", "parquet": ".parquet"}


def get_bound_recalls(results):
    return {bound.name: bound.recall for bound in results.bounds}


@pytest.mark.parametrize("coarse", [False, True])
@pytest.mark.parametrize("split", [None, (60, 20, 20)])
@pytest.mark.parametrize("format_name", KEY_SUFFIXES)
def test_card_and_scores_have_same_baselines(gold_project, tmp_path, format_name, split, coarse):
    paths = gold_project.export(format_name, tmp_path / "out", split=split, coarse=coarse).files
    [manifest_path] = [path for path in paths if path.name.endswith(".manifest.json")]
    manifest = json.loads(manifest_path.read_text("utf-8"))
    partition = "test" if split else ""
    file_names = [file["name"] for file in manifest["files"] if file.get("part") == partition]
    [key_path] = [tmp_path / "out" / name for name in file_names if name.endswith(KEY_SUFFIXES[format_name])]

    for results in (gold_project.score(key_path), sensetag.score(key_path, key_path)):
        assert get_bound_recalls(results) == approx(manifest["baselines"], abs=1e-4)
        assert results.grain == ("coarse" if coarse else "fine")
        assert results.systems[0].recall == 1
        assert not any("No sense has a parent" in note for note in results.notes)


def test_answers_to_coarse_export_are_scored_coarse_unless_grain_is_given(gold_project, tmp_path, cli):
    key_path = export_file(gold_project, tmp_path / "out", "senseval", ".key", coarse=True)
    cli("system", "add", gold_project.path, key_path)
    assert cli("score", "--project", gold_project.path)["grain"] == "coarse"
    assert cli("score", "--project", gold_project.path, "--grain", "fine")["systems"][0]["recall"] < 1
    assert "Coarse-grained" in gold_project.report(tmp_path / "report.html").read_text("utf-8")


def test_answers_select_grain_if_both_were_exported(gold_project, tmp_path, write):
    gold_project.export("csv", tmp_path / "fine")
    coarse_path = export_file(gold_project, tmp_path / "coarse", "senseval", ".key", coarse=True)
    subsense_path = write("subsenses", format_answers(dict.fromkeys(get_gold_senses(gold_project), "1a")))
    assert gold_project.score(coarse_path).grain == "coarse"
    assert gold_project.score(subsense_path).grain == "fine"


def test_coarse_key_keeps_its_grain_without_manifest(gold_project, tmp_path, write):
    key_path = export_file(gold_project, tmp_path / "out", "senseval", ".key", coarse=True)
    copy_path = write(f"copy/{key_path.name}", key_path.read_text())
    write("copy/other.manifest.json", '{"files": 1}')
    assert sensetag.score(key_path, copy_path).grain == "coarse"
