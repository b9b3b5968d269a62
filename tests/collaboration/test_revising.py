"""Sense revisions, and their effect on tags, rules and packs."""

from functools import partial

import pytest

from sensetag import LEAD, SensetagError
from tests.support.teams import BANK, dump_merge_tables, get_senses_by_line, list_line_ids

ORIGINAL_LABELS = [("money",), ("store",), ("river",), ("store", "money"), ("U",)]
MERGED_LABELS = [("money",), ("money",), ("river",), ("money",), ("U",)]
REOPENED_LABELS = [("money",), (), ("river",), (), ("U",)]
REVISIONS = {
    "add": (lambda reviser: reviser.add("a tilt of an aircraft"), ORIGINAL_LABELS),
    "reword": (lambda reviser: reviser.reword("store", "a supply", ["a blood bank"]), ORIGINAL_LABELS),
    "nest": (lambda reviser: reviser.nest("store", "money"), ORIGINAL_LABELS),
    "merge": (lambda reviser: reviser.merge("store", "money"), MERGED_LABELS),
    "split": (lambda reviser: reviser.split("store", ["of things", "of data"]), REOPENED_LABELS),
    "retire": (lambda reviser: reviser.retire("store"), REOPENED_LABELS),
}


@pytest.fixture
def reviser(project):
    return project.revise(BANK)


@pytest.fixture
def proposed_sense_id(project, ann_pack):
    """The id of a sense that Ann proposed and applied to her first line, in a pack that has been merged."""
    sheet = ann_pack.sheet(BANK, "Ann")
    sheet.add_sense("a tilt of an aircraft")
    sense_id = sheet.senses[-1].id
    sheet.tag(sheet.lines[:1], [sense_id])
    assert project.merge(ann_pack.path).files[0].senses == 1
    return sense_id


def tag_first_lines(project):
    line_ids = list_line_ids(project)[: len(ORIGINAL_LABELS)]
    for line_id, senses in zip(line_ids, ORIGINAL_LABELS, strict=True):
        project.tag(line_id, senses, "Ann")


def list_annotator_labels(project):
    return [row.tag.senses for row in project.sheet(BANK, "Ann").rows()[: len(ORIGINAL_LABELS)]]


def list_gold_labels(project):
    return [row.tag.senses for row in project.lines(BANK)[: len(ORIGINAL_LABELS)]]


def get_parent_map(project):
    return {sense.id: sense.parent for sense in project.senses(BANK) if sense.parent}


@pytest.mark.parametrize(("apply_revision", "expected"), REVISIONS.values(), ids=REVISIONS)
def test_revision_supports_undo_and_redo(project, reviser, apply_revision, expected):
    tag_first_lines(project)
    original_senses = project.senses(BANK)
    judgements = dump_merge_tables(project)["judgements"]
    assert apply_revision(reviser).senses
    revised_senses = project.senses(BANK)
    assert revised_senses != original_senses
    for _ in range(2):
        assert project.senses(BANK) == revised_senses
        assert list_annotator_labels(project) == list_gold_labels(project) == expected
        assert project.undo(LEAD).senses
        assert project.senses(BANK) == original_senses
        assert list_annotator_labels(project) == list_gold_labels(project) == ORIGINAL_LABELS
        assert project.redo(LEAD).senses
    assert dump_merge_tables(project)["judgements"] == judgements


@pytest.mark.parametrize(("apply_revision", "expected"), REVISIONS.values(), ids=REVISIONS)
def test_merge_applies_revision_to_older_pack(project, reviser, ann_pack, project_copies, apply_revision, expected):
    tag_first_lines(ann_pack)
    apply_revision(reviser)
    revised_senses = project.senses(BANK)
    project.merge(ann_pack.path)
    assert project.senses(BANK) == revised_senses
    assert list_annotator_labels(project) == expected

    ann_pack.merge(project_copies.open_pack(project, "Ann").path)
    assert ann_pack.senses(BANK) == revised_senses
    assert list_annotator_labels(ann_pack) == expected

    project.undo(LEAD)
    ann_pack.merge(project_copies.open_pack(project, "Ann").path)
    assert ann_pack.senses(BANK) == project.senses(BANK)
    assert list_annotator_labels(ann_pack) == list_annotator_labels(project) == ORIGINAL_LABELS


def test_undo_reverses_sequence_of_revisions(project, reviser):
    tag_first_lines(project)
    states = []
    for apply_revision in (
        partial(reviser.nest, "row", "store"),
        partial(reviser.merge, "store", "money"),
        partial(reviser.merge, "money", "river"),
        partial(reviser.split, "river", ["left", "right"]),
    ):
        states.append((project.senses(BANK), list_annotator_labels(project)))
        apply_revision()
    _, labels_before_split = states[-1]
    assert labels_before_split == [("river",)] * 4 + [("U",)]
    assert list_annotator_labels(project) == [()] * 4 + [("U",)]
    for senses, labels in reversed(states):
        project.undo(LEAD)
        assert project.senses(BANK) == senses
        assert list_annotator_labels(project) == labels


def test_split_preserves_position_parent_and_notes(project, reviser):
    tag_first_lines(project)
    line_id = list_line_ids(project)[1]
    sense_index = [sense.id for sense in project.senses(BANK)].index("store")
    project.mark(line_id, "Ann", note="blood")
    reviser.nest("store", "money")
    reviser.split("store", ["of things", " ", "of data"])
    new_senses = project.senses(BANK)[sense_index : sense_index + 2]
    assert [(sense.gloss, sense.parent) for sense in new_senses] == [("of things", "money"), ("of data", "money")]
    project.tag(line_id, new_senses[0].id, "Ann")
    tag = project.sheet(BANK, "Ann").rows()[1].tag
    assert tag.senses == (new_senses[0].id,)
    assert tag.note == "blood"


def test_revision_reparents_subsenses_without_cycles(project, reviser):
    reviser.nest("store", "money")
    reviser.nest("row", "store")
    reviser.nest("mass", "money")
    with pytest.raises(SensetagError, match="cannot be nested under"):
        reviser.nest("money", "row")
    reviser.merge("money", "row")
    assert get_parent_map(project) == {"row": "store", "mass": "row"}
    reviser.retire("row")
    assert get_parent_map(project) == {"mass": "store"}


def test_sense_merge_updates_rules_and_tag_counts(project, reviser):
    tag_first_lines(project)
    project.sheet(BANK, "Ann").add_rule('[word="blood"]', "store")
    reviser.merge("store", "money")
    assert {sense.id: tag_count for sense, tag_count in reviser.senses() if tag_count} == {"money": 3, "river": 1}
    assert project.sheet(BANK, "Ann").rules[0].sense == "money"


def test_invalid_revision_changes_nothing(project, reviser):
    original_tables = dump_merge_tables(project)
    for apply_revision, message in (
        (partial(reviser.merge, "money", "money"), "another sense"),
        (partial(reviser.merge, "money", "U"), "an escape"),
        (partial(reviser.retire, "nonesuch"), "no sense 'nonesuch'"),
        (partial(reviser.split, "money", ["one"]), "two or more"),
        (partial(reviser.split, "money", ["same", "same"]), "already has"),
        (partial(reviser.approve, "money"), "not waiting"),
        (partial(reviser.add, " "), "Say what"),
    ):
        with pytest.raises(SensetagError, match=message):
            apply_revision()
    assert dump_merge_tables(project) == original_tables
    assert project.undo(LEAD) is None


def test_proposed_sense_requires_approval(project, reviser, ann_pack, proposed_sense_id):
    original_gold_count = project.gold_counts().gold

    def list_pending_senses():
        return [(lemma, sense.id, sense.author) for lemma, sense in project.proposed_senses()]

    def assert_pending():
        assert list_pending_senses() == [(BANK, proposed_sense_id, "Ann")]
        assert proposed_sense_id not in [sense.id for sense in project.sheet(BANK, "Bo").senses]
        assert project.gold_counts().unapproved == 1
        assert project.gold_counts().gold == original_gold_count

    def assert_approved():
        assert list_pending_senses() == []
        assert proposed_sense_id in [sense.id for sense in project.sheet(BANK, "Bo").senses]
        assert project.gold_counts().unapproved == 0
        assert project.gold_counts().gold == original_gold_count + 1

    assert_pending()
    reviser.approve(proposed_sense_id)
    project.merge(ann_pack.path)
    assert_approved()
    project.undo(LEAD)
    assert_pending()
    project.redo(LEAD)
    assert_approved()


@pytest.mark.parametrize("merge_target", ["row", None])
def test_rejected_sense_stays_rejected_after_merge(
    project, reviser, ann_pack, proposed_sense_id, project_copies, merge_target
):
    if merge_target:
        reviser.merge(proposed_sense_id, merge_target)
        expected = {list_line_ids(ann_pack)[0]: (merge_target,)}
    else:
        reviser.retire(proposed_sense_id)
        expected = {}
    project.merge(ann_pack.path)
    ann_pack.merge(project_copies.open_pack(project, "Ann").path)
    assert project.proposed_senses() == ann_pack.proposed_senses() == []
    assert get_senses_by_line(project) == get_senses_by_line(ann_pack) == expected
    assert proposed_sense_id.encode() not in project_copies.open_pack(project, "Bo").path.read_bytes()


def test_add_reuses_undone_label_without_dictionary(blank, write):
    blank.import_files(write("lines.csv", f"id,lemma,left,keyword,right\na,{BANK},by the,bank,today\n"))
    reviser = blank.revise(BANK)
    reviser.add("a slpoe", "river")
    blank.undo(LEAD)
    reviser.add("a slope", "river")
    assert [(sense.id, sense.gloss) for sense in blank.senses(BANK)] == [("river", "a slope")]
    blank.undo(LEAD)
    assert blank.senses(BANK) == []


def test_split_of_disputed_sense_does_not_resolve_dispute(project, reviser):
    line_id = list_line_ids(project)[0]
    original_gold_count = project.gold_counts().gold
    project.tag(line_id, ["money"], "Ann")
    project.tag(line_id, ["store"], "Bo")
    reviser.split("store", ["of things", "of data"])
    assert project.gold_counts().gold == original_gold_count
    assert project.gold_counts().awaiting == 1
    project.tag(line_id, ["money"], "Bo")
    assert project.gold_counts().gold == original_gold_count + 1


def test_ruling_stays_valid_after_overruled_sense_is_retired(project, reviser):
    line_id = list_line_ids(project)[0]
    for annotator, sense in (("Ann", "money"), ("Bo", "store"), (LEAD, "money")):
        project.tag(line_id, [sense], annotator)
    expected = project.gold_counts()
    reviser.retire("store")
    assert project.gold_counts() == expected


def test_reworded_gloss_is_preserved_when_dictionary_is_reattached(project, reviser, write):
    extended_glosses = {sense.id: f"{sense.gloss} too" for sense in project.senses(BANK)}
    reviser.reword("store", "a supply")
    rows = [f'{BANK},{sense_id},"{extended_glosses[sense_id]}"\n' for sense_id in ("store", "money")]
    project.attach(inventory=write("d.csv", "lemma,sense,gloss\n" + "".join(rows)))
    glosses = {sense.id: sense.gloss for sense in project.senses(BANK)}
    assert glosses["store"] == "a supply"
    assert glosses["money"] == extended_glosses["money"]
