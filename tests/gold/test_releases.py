"""What a release stores, and its independence of other releases and of later changes."""

import json

import pytest

from sensetag import LEAD, SensetagError
from tests.gold.export_contents import read_export_bytes, read_json_lines
from tests.support.nltk_packages import build_line_table
from tests.support.teams import list_line_ids


@pytest.fixture
def small_project(blank, write):
    """Return a project with two gold lines that have the same votes, one of them ruled, and one stale ruling."""
    rows = ["w.n,agreed,a,w,b,Ann,1", "w.n,ruled,c,w,d,Ann,1", "w.n,stale,e,w,f,Ann,1"]
    blank.import_files(write("l.csv", build_line_table(*rows)))
    blank.tag(["ruled", "stale"], "1", LEAD)
    blank.tag("stale", "U", "Ann")
    return blank


def export_senses(project, output_directory, release):
    lines_path = project.export("jsonl", output_directory, release=release).files[0]
    return {record["id"]: record["senses"] for record in read_json_lines(lines_path)}


def test_each_release_exports_its_own_lines_and_senses(small_project, write, tmp_path):
    small_project.freeze("9")
    small_project.tag("agreed", "P", "Ann")
    small_project.import_files(write("m.csv", build_line_table("v.n,later,a,v,b,Ann,2")))

    assert small_project.freeze("10").name == "10"
    assert [(release.name, release.lines) for release in small_project.releases()] == [("9", 2), ("10", 3)]
    assert export_senses(small_project, tmp_path, "9") == {"agreed": ["1"], "ruled": ["1"]}
    assert export_senses(small_project, tmp_path, "10") == {"agreed": ["P"], "ruled": ["1"], "later": ["2"]}


def test_release_stores_rulings_and_verdict_counts(small_project, tmp_path):
    small_project.freeze("1.0")
    *_, manifest_path, _ = small_project.export("jsonl", tmp_path, release="1.0").files
    manifest = json.loads(manifest_path.read_text("utf-8"))
    assert manifest["settled_by"] == {"one annotator": 1, "ruling": 1}
    nonzero_counts = {name: count for name, count in manifest["counts"].items() if count}
    assert nonzero_counts == {"gold": 2, "lemmas": 1, "stale": 1}


def test_release_name_has_1_to_60_characters(small_project):
    assert small_project.freeze("x" * 60).name == "x" * 60
    for name in (" ", "x" * 61):
        with pytest.raises(SensetagError, match="up to 60 characters"):
            small_project.freeze(name)


def test_release_keeps_reserve_line_that_was_later_deactivated(project, tmp_path):
    original_ids = list_line_ids(project)
    project.tag(original_ids[0], "X", "Ann")
    reserve_id = list_line_ids(project)[-1]
    project.tag(reserve_id, "money", "Ann")
    project.freeze("1.0")
    expected_contents = read_export_bytes(project.export("conllu", tmp_path / "before", release="1.0"))

    project.undo("Ann")
    project.undo("Ann")

    assert list_line_ids(project) == original_ids
    assert read_export_bytes(project.export("conllu", tmp_path / "after", release="1.0")) == expected_contents
    lines_by_id, _ = project.get_lines_and_senses("bank.n")
    assert reserve_id in lines_by_id
