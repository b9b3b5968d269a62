"""Tagging a line with a sense of a phrasal verb or an idiom."""

import json

import pytest

from sensetag import LEAD, Project
from sensetag.errors import SensetagError
from tests.support.phrase_project import DICTIONARY, PICK, create_phrase_project

LIFT = "pick_up.v@1"


@pytest.fixture
def lead(tmp_path, write):
    with create_phrase_project(tmp_path, write) as project:
        yield project


def read_glosses(project, annotator):
    gloss_by_id = {sense.id: sense.gloss for sense in project.sheet(PICK, annotator).senses}
    rows = project.lines(PICK, annotator)
    return {row.line.id: gloss_by_id[row.tag.senses[0]] for row in rows if row.tag.senses}


def test_only_phrases_whose_words_are_in_the_line_are_offered(lead):
    assert [sense.gloss for sense in lead.list_phrase_senses("up")] == ["pick up: lift", "pick up: learn"]
    assert [sense.gloss for sense in lead.list_phrase_senses("on")] == ["pick on: bully"]
    assert lead.list_phrase_senses("plain") == []
    with pytest.raises(SensetagError, match="No phrase in the line 'plain'"):
        lead.tag_phrase("plain", LIFT, "Ann")


def test_undo_keeps_the_sense_for_other_annotators(lead):
    lead.tag_phrase("up", LIFT, "Ann")
    lead.tag_phrase("up", LIFT, "Bo")
    lead.undo("Ann")
    assert read_glosses(lead, "Ann") == {}
    assert read_glosses(lead, "Bo") == {"up": "pick up: lift"}
    assert [sense.id for sense in lead.senses(PICK)] == ["1", "2", LIFT]


def test_annotators_who_choose_one_sense_in_their_packs_agree(lead, tmp_path):
    pack_paths = [tmp_path / f"{annotator}.sensetag" for annotator in ("Ann", "Bo")]
    for path in pack_paths:
        lead.pack(path.stem, path)
        with Project(path) as pack:
            pack.tag_phrase("up", LIFT, path.stem)
            pack.tag("plain", "1", path.stem)
    lead.merge(pack_paths)
    export_path, *_ = lead.export("jsonl", tmp_path / "gold").files
    records = map(json.loads, export_path.read_text("utf-8").splitlines())
    assert {record["id"]: record["senses"] for record in records} == {"up": [LIFT], "plain": ["1"]}


def test_lead_can_rule_for_a_phrase(lead):
    lead.tag("up", "1", "Ann")
    lead.tag("up", "2", "Bo")
    lead.tag_phrase("up", LIFT, LEAD)
    assert {row.line.id: row.tag.senses for row in lead.lines(PICK)}["up"] == (LIFT,)


def test_phrase_lines_are_not_uses_of_the_lemma_in_dominance(lead):
    lead.tag(["plain", "on"], "1", "Ann")
    lead.tag_phrase("up", LIFT, "Ann")
    [point] = lead.dominance()
    assert (point.lines, point.senses) == (2, 1)


def test_tag_keeps_its_gloss_when_the_dictionary_renumbers_the_phrase(lead, write):
    lead.tag_phrase("up", LIFT, "Ann")
    rows = DICTIONARY.replace("lift", "*").replace("learn", "lift").replace("*", "learn") + "pick.v,pick up: lift\n"
    lead.attach(inventory=write("second.csv", rows))
    lead.tag_phrase("up", LIFT, "Bo")
    lead.tag_phrase("up", "pick_up.v@2", "Cy")
    assert read_glosses(lead, "Ann") == {"up": "pick up: lift"}
    assert read_glosses(lead, "Bo") == {"up": "pick up: learn"}
    assert lead.sheet(PICK, "Cy").count_senses() == lead.sheet(PICK, "Ann").count_senses()


def test_typed_phrase_awaits_approval_and_must_be_in_the_line(lead):
    lead.tag("plain", "1", "Bo")
    with pytest.raises(SensetagError, match="not a phrase of this line"):
        lead.tag_new_phrase("plain", "pick holes", "criticise", "Ann")
    lead.tag_new_phrase("plain", "Pick a fight", "start a quarrel", "Ann")
    assert read_glosses(lead, "Ann") == {"plain": "pick a fight: start a quarrel"}
    assert [sense.status for sense in lead.sheet(PICK, "Ann").senses] == ["active", "active", "proposed"]
    assert len(lead.sheet(PICK, "Bo").senses) == 2


def test_command_lists_and_tags(lead, cli):
    assert [sense["id"] for sense in cli("phrase", lead.path, "up")["senses"]] == [LIFT, "pick_up.v@2"]
    cli("phrase", lead.path, "up", "pick_up.v@2", "--annotator", "Ann")
    cli("phrase", lead.path, "plain", "--new", "pick a fight", "quarrel", "--annotator", "Ann")
    assert read_glosses(lead, "Ann") == {"up": "pick up: learn", "plain": "pick a fight: quarrel"}
