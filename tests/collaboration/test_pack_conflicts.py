"""Merging two copies of one annotator's pack."""

import pytest

from sensetag import LEAD
from tests.support.teams import BANK, get_senses_by_line, list_line_ids, list_rule_patterns


@pytest.fixture
def conflict(ann_pack, project_copies):
    """The id of a line that is tagged differently in `ann_pack` and in a copy of it, and that copy."""
    line_id = list_line_ids(ann_pack)[0]
    pack_copy = project_copies.open_copy(ann_pack)
    ann_pack.tag(line_id, "money", "Ann")
    pack_copy.tag(line_id, "river", "Ann")
    return line_id, pack_copy


def get_conflicts(project):
    return {line_id: sorted(labels) for line_id, labels in project.sheet(BANK, "Ann").conflicts.items()}


def test_conflict_persists_until_line_is_retagged(project, ann_pack, conflict):
    line_id, pack_copy = conflict
    assert project.merge([ann_pack.path, pack_copy.path]).conflicts == 1
    sheet = project.sheet(BANK, "Ann")
    assert get_conflicts(project) == {line_id: [("money",), ("river",)]}
    assert {opinion.tag.senses for opinion in sheet.opinions(sheet.lines[0])} == {("money",), ("river",)}
    assert not project.lines(BANK)[0].tag.senses
    assert project.gold_counts().disputed == 1

    assert ann_pack.merge(pack_copy.path).conflicts == 1
    ann_pack.tag(line_id, "river", "Ann")
    assert project.merge([ann_pack.path, pack_copy.path]).conflicts == 0
    assert get_conflicts(project) == {}
    assert project.lines(BANK)[0].tag.senses == ("river",)


def test_merge_omits_conflict_resolved_by_later_file(project, ann_pack, conflict, project_copies):
    line_id, pack_copy = conflict
    snapshot_path = project_copies.copy_project_file(ann_pack)
    ann_pack.merge(pack_copy.path)
    ann_pack.tag(line_id, "row", "Ann")
    assert project.merge([snapshot_path, pack_copy.path, ann_pack.path]).conflicts == 0


@pytest.mark.parametrize("senses", [["money"], []])
def test_undo_restores_resolved_conflict(project, ann_pack, conflict, senses):
    line_id, pack_copy = conflict
    ann_pack.merge(pack_copy.path)
    sheet = ann_pack.sheet(BANK, "Ann")
    sheet.tag(sheet.lines[:1], senses)
    assert get_conflicts(ann_pack) == {}

    sheet.apply(ann_pack.undo("Ann"))
    project.merge(ann_pack.path)
    assert list(sheet.conflicts) == [line_id]
    assert get_conflicts(ann_pack) == get_conflicts(project) == {line_id: [("money",), ("river",)]}

    ann_pack.redo("Ann")
    assert get_conflicts(ann_pack) == {}
    assert get_senses_by_line(ann_pack).get(line_id, ()) == tuple(senses)


def test_merge_joins_notes_of_agreeing_copies(project, ann_pack, conflict):
    line_id, pack_copy = conflict
    pack_copy.tag(line_id, "money", "Ann")
    ann_pack.mark(line_id, "Ann", note="here")
    pack_copy.mark(line_id, "Ann", note="there")
    assert project.merge([ann_pack.path, pack_copy.path]).conflicts == 0
    tag = project.sheet(BANK, "Ann").rows()[0].tag
    assert tag.senses == ("money",)
    assert sorted(tag.note.split(" · ")) == ["here", "there"]


def test_mark_preserves_conflicting_tag_whose_sense_is_active(project, ann_pack, conflict, project_copies):
    line_id, pack_copy = conflict
    project.merge([ann_pack.path, pack_copy.path])
    for retired_sense, active_sense in (("money", "river"), ("river", "money")):
        lead = project_copies.open_copy(project)
        lead.revise(BANK).retire(retired_sense)
        lead.mark(line_id, "Ann", note="noted")
        assert get_senses_by_line(lead) == {line_id: (active_sense,)}


def test_merge_combines_rule_edits_of_both_copies(ann_pack, project_copies):
    sheet = ann_pack.sheet(BANK, "Ann")
    sheet.add_rule('[word="a"]', "money")
    sheet.add_rule('[word="b"]', "money")
    pack_copy = project_copies.open_copy(ann_pack)
    copy_sheet = pack_copy.sheet(BANK, "Ann")
    sheet.edit_rule(2, pattern='[word="edited"]')
    copy_sheet.remove_rule(1)
    copy_sheet.add_rule('[word="c"]', "river")
    ann_pack.merge(pack_copy.path)
    assert list_rule_patterns(ann_pack) == ['[word="edited"]', '[word="c"]']
    ann_pack.undo("Ann")
    assert list_rule_patterns(ann_pack) == ['[word="b"]', '[word="c"]']


def test_merge_reinstates_proposed_sense_withdrawn_in_one_copy(ann_pack, project_copies):
    ann_pack.sheet(BANK, "Ann").add_sense("her own idea")
    sense_id = ann_pack.senses(BANK)[-1].id
    pack_copy = project_copies.open_copy(ann_pack)
    pack_copy.tag(list_line_ids(pack_copy)[0], sense_id, "Ann")
    ann_pack.undo("Ann")
    ann_pack.merge(pack_copy.path)
    assert list(get_senses_by_line(ann_pack).values()) == [(sense_id,)]


def test_conflicting_rulings_exclude_line_from_gold_until_lead_rules_again(project, project_copies):
    line_id = list_line_ids(project)[0]
    project.tag(line_id, "money", "Ann")
    lead_copy = project_copies.open_copy(project)
    project.tag(line_id, "river", LEAD)
    lead_copy.tag(line_id, "store", LEAD)
    assert project.merge(lead_copy.path).conflicts == 1

    assert project.counted_lines("gold", [BANK]) == {}
    assert project.counted_lines("stale") == {BANK: [line_id]}
    sheet = project.disputes(BANK)
    [line] = sheet.lines
    assert {opinion.tag.senses for opinion in sheet.opinions(line)} == {("money",), ("river",), ("store",)}

    sheet.tag([line], ["river"])
    assert project.lines(BANK)[0].tag.senses == ("river",)
