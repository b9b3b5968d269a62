"""Tests of sense maps as files and mappings, and of `attach --map`."""

import json

import openpyxl
import pytest

from sensetag import AmbiguousSensesError, SensetagError
from tests.inventory.helpers import get_tagged_glosses
from tests.support.crane_project import (
    BIRD,
    CAMERA,
    GLOSS_BY_LINE,
    HOIST,
    MACHINE,
    build_dictionary,
    populate_crane_project,
)

DOLLY = "a platform that carries a film camera"
EXPECTED_GLOSSES = {"nesting": BIRD, "harbour": HOIST, "studio": CAMERA}


@pytest.fixture
def crane(blank, write):
    return populate_crane_project(blank, write)


@pytest.fixture
def dictionary_path(write):
    """A dictionary that raises questions about the senses 2 and 3."""
    return write("next.csv", build_dictionary(HOIST, BIRD, DOLLY))


@pytest.mark.parametrize(
    "text",
    [
        "lemma,old id,new id\ncrane.n,2,1\ncrane.n,3,keep\n",
        "My map\r\n\r\nNEW_SENSE;Headword;POS;Old Sense;Note\r\n1;Crane;noun;2;sure\r\nKeep as it is;crane;n;3;\r\n",
        "crane.n\t2\t1\ncrane.n\t3\t(keep)",
        "\ufeffcrane,2.0,1.0,checked\ncrane,3.0,KEEP,\n",
        "# lemma, old, new\ncrane.n  2 -> 1\ncrane.n  3 -> keep\n",
        "lemma old new\ncrane.n 2 1\ncrane.n 3 keep\n",
        "sep=;\n;crane.n;;2;1\n;crane.n;;3;keep\n",
        "from|to\n2|1\n3|keep\n",
        "2,1\n3,keep\n2,1\n",
        f"crane.n,{MACHINE},{HOIST}\ncrane.n,{CAMERA},keep\n",
    ],
)
def test_map_is_read_in_common_layouts(crane, dictionary_path, write, text):
    crane.attach(inventory=dictionary_path, sense_map=write("map.txt", text))
    assert get_tagged_glosses(crane) == EXPECTED_GLOSSES


@pytest.mark.parametrize("header", [[], ["Lemma", "Old ID", "New ID"]])
def test_map_is_read_from_workbook(crane, dictionary_path, tmp_path, header):
    workbook = openpyxl.Workbook()
    for row in (header, ["crane.n", 2, 1], ["crane.n", 3, "keep"]):
        workbook.active.append(row)
    workbook.save(tmp_path / "map.xlsx")
    crane.attach(inventory=dictionary_path, sense_map=tmp_path / "map.xlsx")
    assert get_tagged_glosses(crane) == EXPECTED_GLOSSES


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("crane.n,2,1\ncrane.n,3,9\n", r"line 2: the new dictionary has no sense '9' of crane\.n \(its ids: 1, 2, 3\)"),
        ("crane.n,7,1\n", r"line 1: crane\.n has no sense '7' in the project"),
        ("crain.n,2,1\n", r"line 1: the lemma 'crain\.n' is in neither"),
        ("crane.n,2,1\ncrane.n,2,3\n", r"line 2: .* mapped to both '1' and '3'"),
        ("crane.n,2,1\ncrane.n,3\n", "line 2: a row needs a lemma, an old id and a new id"),
        ("lemma,old,new\ncrane.n,,1\n", "line 2: the old id is empty"),
        (f"lemma,old,new,old gloss\ncrane.n,2,1,{CAMERA}\n", "line 2: .* the old gloss is that of .* '3'"),
        ("lemma,old,new\n", "maps no sense"),
    ],
)
def test_invalid_row_is_named_and_nothing_changes(crane, dictionary_path, write, text, expected_message):
    with pytest.raises(SensetagError, match=expected_message):
        crane.attach(inventory=dictionary_path, sense_map=write("map.csv", text))
    assert get_tagged_glosses(crane) == GLOSS_BY_LINE


def test_two_column_map_rejects_id_of_several_lemmas(crane, dictionary_path, write):
    crane.import_files(write("more.csv", "lemma,left,keyword,right,sense\nstork.n,a,stork,flew,2\n"), "Ann")
    with pytest.raises(SensetagError, match=r"several lemmas \(crane\.n, stork\.n\)"):
        crane.attach(inventory=dictionary_path, sense_map={"2": "1"})


def test_map_rejects_id_that_spreadsheet_shortened(crane, write):
    dictionary_path = write("d.csv", f"lemma,id,gloss\ncrane.n,1.1,{BIRD}\ncrane.n,1.10,{HOIST}\n")
    map_path = write("map.csv", f"lemma,old id,new id,new gloss\ncrane.n,2,1.1,{HOIST}\n")
    with pytest.raises(SensetagError, match=r"the new gloss is that of '1\.10'"):
        crane.attach(inventory=dictionary_path, sense_map=map_path)


def test_mapping_rejects_none_and_needs_inventory(crane, dictionary_path):
    with pytest.raises(SensetagError, match="may be 'keep' or 'retire'"):
        crane.attach(inventory=dictionary_path, sense_map={("crane.n", "2"): None})
    with pytest.raises(SensetagError, match="needs the new dictionary"):
        crane.attach(sense_map={("crane.n", "2"): "1"})


def test_map_is_not_applied_again_when_only_another_entry_changes(crane, dictionary_path, write):
    crane.import_files(write("more.csv", "lemma,left,keyword,right\nstork.n,a,stork,flew\n"))
    sense_map = {"crane.n": {"2": "1", "3": "3"}}
    crane.attach(inventory=dictionary_path, sense_map=sense_map)
    longer_dictionary_path = write("third.csv", build_dictionary(HOIST, BIRD, DOLLY) + "stork.n,a white bird,1\n")
    report = crane.attach(inventory=longer_dictionary_path, sense_map=sense_map)
    assert "Skipped 2 rows" in report.senses.notes[0]
    assert get_tagged_glosses(crane) == EXPECTED_GLOSSES | {"studio": DOLLY}


def test_blank_new_id_leaves_question_open(crane, dictionary_path, write):
    with pytest.raises(AmbiguousSensesError) as error_info:
        crane.attach(inventory=dictionary_path, sense_map=write("map.csv", "crane.n,2,1\ncrane.n,3,\n"))
    assert [question.sense.id for question in error_info.value.questions] == ["3"]
    assert [question.likely_id for question in error_info.value.answered_questions] == ["1"]


def test_cli_prints_questions_and_map_that_it_accepts(crane, dictionary_path, cli, write):
    arguments = ["attach", crane.path, "--inventory", dictionary_path]
    result = cli.run_command(*arguments)
    assert result.exit_code == 1
    assert f"crane.n 3: {CAMERA} (1 tag)\n  likely  3: {DOLLY}" in result.stderr
    assert get_tagged_glosses(crane) == GLOSS_BY_LINE

    report = cli(*arguments, "--map", write("map.csv", result.stdout))["senses"]
    assert get_tagged_glosses(crane) == GLOSS_BY_LINE | {"studio": DOLLY}
    assert [(change["old_id"], change["new_id"]) for change in report["renumbered"]] == [("1", "2")]
    assert [(change["old_id"], change["new_id"]) for change in report["kept"]] == [("2", "2-old")]


def test_cli_writes_map_with_earlier_answers_and_never_replaces_file(crane, dictionary_path, cli, write, tmp_path):
    arguments = ["attach", crane.path, "--inventory", dictionary_path]
    map_path = tmp_path / "full.csv"
    partial_arguments = [*arguments, "--map", write("part.csv", "crane.n,2,1\n"), "--write-map", map_path]
    result = cli.run_command(*partial_arguments, "--json")
    assert result.exit_code == 1
    [question] = json.loads(result.stdout)["questions"]
    assert question["likely"] == "3"
    assert "already exists" in cli.run_expecting_error(*partial_arguments)

    assert (
        "Carried 3 senses to the new dictionary; 2 renumbered, 2 reworded."
        in cli.run_command(*arguments, "--map", map_path).stdout
    )
    assert get_tagged_glosses(crane) == EXPECTED_GLOSSES | {"studio": DOLLY}
