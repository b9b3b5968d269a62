"""Tests of attaching a changed dictionary to a project that has tags."""

import shutil

import pytest

import sensetag
from sensetag import LEAD, AmbiguousSensesError, Project
from tests.inventory.helpers import get_sense_ids, get_senses_by_id, get_tagged_glosses
from tests.support.crane_project import (
    BIRD,
    CAMERA,
    GLOSS_BY_LINE,
    HOIST,
    MACHINE,
    SIPHON,
    build_dictionary,
    populate_crane_project,
)


@pytest.fixture(params=[True, False], ids=["explicit ids", "no ids"])
def has_ids(request):
    return request.param


@pytest.fixture
def crane(blank, write, has_ids):
    return populate_crane_project(blank, write, has_ids)


@pytest.fixture
def attach(crane, write, has_ids):
    """Provide a function that attaches a dictionary of the given glosses to `crane`."""

    def attach_glosses(*glosses, lemma="crane.n", **options):
        dictionary = build_dictionary(*glosses, has_ids=has_ids, lemma=lemma)
        return crane.attach(inventory=write("next.csv", dictionary), **options).senses

    return attach_glosses


def list_all_senses(project):
    return [sense for sense, _ in project.revise("crane.n").senses()]


def test_tags_follow_glosses_in_reordered_and_repunctuated_dictionary(crane, attach, has_ids):
    changes = attach(*(f"{gloss.capitalize()}." for gloss in (CAMERA, BIRD, MACHINE)))
    assert get_tagged_glosses(crane) == {name: f"{gloss.capitalize()}." for name, gloss in GLOSS_BY_LINE.items()}
    assert get_sense_ids(crane, "crane.n") == (["1", "2", "3"] if has_ids else ["3", "1", "2"])
    assert len(changes.renumbered) == (3 if has_ids else 0)
    assert len(changes.reworded) == 3


def test_replaced_sense_raises_question_and_changes_nothing(crane, attach):
    content = crane.path.read_bytes()
    with pytest.raises(AmbiguousSensesError, match=r"1 sense in use \(crane\.n\)") as error_info:
        attach(BIRD, SIPHON, CAMERA)
    [question] = error_info.value.questions
    assert question.sense.gloss == MACHINE
    assert question.tag_count == 1
    assert question.likely_id == ""
    assert [example.left for example in question.tagged_examples] == ["harbour "]
    assert {candidate.sense.gloss: candidate.matched_id for candidate in question.candidates} == {
        SIPHON: "",
        BIRD: "1",
        CAMERA: "3",
    }
    assert crane.path.read_bytes() == content
    assert get_tagged_glosses(crane) == GLOSS_BY_LINE


@pytest.mark.parametrize(
    ("answer", "expected_gloss"), [("keep", MACHINE), ("2", HOIST), ("3", CAMERA), ("retire", None)]
)
def test_answer_decides_successor_and_same_call_again_changes_nothing(crane, attach, answer, expected_gloss):
    sense_map = {"crane.n": {"2": answer}}
    attach(BIRD, HOIST, CAMERA, sense_map=sense_map)
    assert get_tagged_glosses(crane).get("harbour") == expected_gloss
    assert get_tagged_glosses(crane)["studio"] == CAMERA
    senses = list_all_senses(crane)
    assert attach(BIRD, HOIST, CAMERA, sense_map=sense_map).summary == ""
    assert list_all_senses(crane) == senses


def test_dropped_sense_keeps_tags_and_returns_with_its_row(crane, attach, has_ids):
    changes = attach(BIRD, CAMERA)
    assert get_tagged_glosses(crane) == GLOSS_BY_LINE
    assert [change.after.id for change in changes.kept] == (["2-old"] if has_ids else ["2"])
    assert attach(BIRD, CAMERA, SIPHON).kept == []
    attach(MACHINE, BIRD, CAMERA, SIPHON)
    assert get_tagged_glosses(crane) == GLOSS_BY_LINE
    assert [sense.source for sense in crane.senses("crane.n")] == ["dictionary"] * 4


def test_leads_revisions_survive_same_and_reordered_dictionary(crane, attach):
    attach(BIRD, MACHINE, CAMERA, SIPHON, HOIST)
    reviser = crane.revise("crane.n")
    reviser.reword("1", "Gruidae")
    reviser.reword("2", "a derrick")
    reviser.merge("3", "2")
    reviser.split("4", ["a wine tube", "a water pipe"])
    reviser.nest("5", "2")
    senses = list_all_senses(crane)
    assert attach(BIRD, MACHINE, CAMERA, SIPHON, HOIST).summary == ""
    assert list_all_senses(crane) == senses

    for glosses in ((HOIST, SIPHON, CAMERA, MACHINE, BIRD), (MACHINE, BIRD, HOIST, SIPHON, CAMERA)):
        attach(*glosses)
        assert get_tagged_glosses(crane) == {"nesting": "Gruidae", "harbour": "a derrick", "studio": "a derrick"}
    selectable_senses = crane.senses("crane.n")
    expected_glosses = [f"a derrick; {CAMERA}", "Gruidae", HOIST, "a wine tube", "a water pipe"]
    assert [sense.gloss for sense in selectable_senses] == expected_glosses
    assert selectable_senses[2].parent == selectable_senses[0].id


def test_undo_and_redo_of_merge_follow_renumbered_senses(crane, attach):
    crane.revise("crane.n").merge("3", "2")
    attach(MACHINE, CAMERA, BIRD)
    crane.undo(LEAD)
    assert get_tagged_glosses(crane) == GLOSS_BY_LINE
    attach(CAMERA, BIRD, MACHINE)
    crane.redo(LEAD)
    assert get_tagged_glosses(crane) == GLOSS_BY_LINE | {"studio": MACHINE}


def test_added_sense_becomes_dictionary_row_with_same_gloss(crane, attach):
    crane.revise("crane.n").add(SIPHON)
    crane.tag("studio", get_sense_ids(crane, "crane.n")[-1], "Ann")
    attach(SIPHON, BIRD, MACHINE, CAMERA)
    assert get_tagged_glosses(crane)["studio"] == SIPHON
    assert [sense.source for sense in crane.senses("crane.n")] == ["dictionary"] * 4


@pytest.mark.parametrize("usage", ["ruling", "rule", "replaced tag", "revision", "pack"])
def test_sense_without_current_annotators_tags_is_in_question_if_used(crane, attach, usage, tmp_path):
    attach(BIRD, MACHINE, CAMERA, SIPHON)
    match usage:
        case "ruling":
            crane.tag("studio", "4", LEAD)
        case "rule":
            crane.sheet("crane.n", "Ann").add_rule('"wine"', "4")
        case "replaced tag":
            crane.tag("studio", "4", "Ann")
            crane.tag("studio", "3", "Ann")
        case "revision":
            crane.revise("crane.n").nest("4", "2")
        case "pack":
            crane.assign(["Bo", "Cy"])
            crane.pack("Bo", tmp_path / "bo.sensetag")
    with pytest.raises(AmbiguousSensesError) as error_info:
        attach(BIRD, MACHINE, CAMERA, HOIST)
    assert [question.sense.gloss for question in error_info.value.questions] == [SIPHON]


def test_tag_from_another_copy_keeps_meaning_of_sense_that_was_unused(crane, attach, tmp_path):
    attach(BIRD, MACHINE, CAMERA, SIPHON)
    copy_path = shutil.copy(crane.path, tmp_path / "copy.sensetag")
    with Project(copy_path) as copy:
        copy.tag("studio", "4", "Ann")
    attach(BIRD, MACHINE, CAMERA, HOIST)
    crane.merge(copy_path)
    assert get_tagged_glosses(crane)["studio"] == SIPHON


def test_missing_lemma_keeps_senses(crane, attach):
    changes = attach(BIRD, lemma="stork.n")
    assert get_tagged_glosses(crane) == GLOSS_BY_LINE
    assert len(changes.kept) == 3
    assert "lacks 1 lemma" in changes.notes[0]


def test_respelled_lemma_takes_entry_that_shares_gloss(crane, attach):
    changes = attach(CAMERA, MACHINE, BIRD, SIPHON, lemma="Crâne.n")
    assert get_tagged_glosses(crane) == GLOSS_BY_LINE
    assert [sense.gloss for sense in crane.senses("crane.n")] == [CAMERA, MACHINE, BIRD, SIPHON]
    assert "crâne.n for crane.n" in changes.notes[0]
    assert attach(CAMERA, MACHINE, BIRD, SIPHON, lemma="Crâne.n").summary == ""


def test_parent_follows_new_dictionary(blank, write):
    header = "lemma,id,gloss,parent\n"
    populate_crane_project(blank, write)
    rows = f"crane.n,a,{MACHINE},\ncrane.n,b,{CAMERA},a\ncrane.n,c,{BIRD},\n"
    blank.attach(inventory=write("nested.csv", header + rows))
    assert get_senses_by_id(blank, "crane.n")["b"].parent == "a"
    blank.attach(inventory=write("flat.csv", header + rows.replace(",a\n", ",\n")))
    assert get_senses_by_id(blank, "crane.n")["b"].parent == ""


def test_bare_labels_are_mapped_to_first_dictionary(blank, write):
    lines = "lemma,id,left,keyword,right,sense\ncrane.n,a,nesting,crane,,bird\ncrane.n,b,harbour,crane,,2\n"
    blank.import_files(write("lines.csv", lines), "Ann")
    dictionary_path = write("d.csv", build_dictionary(BIRD, MACHINE))
    with pytest.raises(AmbiguousSensesError) as error_info:
        blank.attach(inventory=dictionary_path)
    blank.attach(
        inventory=dictionary_path,
        sense_map={question.sense.id: question.likely_id for question in error_info.value.questions},
    )
    assert get_tagged_glosses(blank) == {"nesting": BIRD, "harbour": MACHINE}


def test_lemma_that_left_sample_is_updated(project, write):
    line = project.lines("bank.n")[0].line
    project.tag(line.id, "river", "Ann")
    river_gloss = get_senses_by_id(project, "bank.n")["river"].gloss
    project.exclude("bank.n", "too common")
    project.attach(inventory=write("d.csv", build_dictionary(river_gloss, lemma="bank.n")))
    assert project.lines("bank.n", "Ann")[0].tag.senses == ("1",)


def test_senses_mapped_to_one_take_only_the_new_gloss(crane, write):
    dictionary_path = write("next.csv", build_dictionary(BIRD, HOIST))
    crane.attach(inventory=dictionary_path, sense_map={"crane.n": {"2": "2", "3": "2"}})
    for _ in range(2):
        assert [sense.gloss for sense in crane.sheet("crane.n", "Ann").senses] == [BIRD, HOIST]
        assert get_tagged_glosses(crane) == {"nesting": BIRD, "harbour": HOIST, "studio": HOIST}
        crane.attach(inventory=dictionary_path)


def test_backup_before_attach_takes_back_a_wrong_map(crane, write, tmp_path):
    expected_glosses = get_tagged_glosses(crane)
    crane.attach(
        inventory=write("next.csv", build_dictionary(BIRD, HOIST)), sense_map={"crane.n": {"2": "1", "3": "1"}}
    )
    backup, *_ = sensetag.backups(crane.path)
    assert backup.occasion == "attach"
    with sensetag.Project(sensetag.restore(crane.path, backup, out=tmp_path / "restored.sensetag").path) as restored:
        assert get_tagged_glosses(restored) == expected_glosses
