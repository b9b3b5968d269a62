"""Packs that are out while the lead's file is copied, restored or changed."""

from itertools import permutations

import pytest

from sensetag import LEAD, SensetagError
from tests.support.teams import BANK, CRANE, get_senses_by_line, list_line_ids, read_gold_glosses


def test_pack_from_merged_copy_supersedes_packs_from_original(project, project_copies):
    lead_copy = project_copies.open_copy(project)
    project.assign(["Ann", "Bo"], "pilot", pilot_lines=2)
    project_copies.open_pack(project, "Bo")
    pack = project_copies.open_pack(project, "Ann")
    lead_copy.merge(project.path)
    lead_copy.assign(["Ann", "Bo"], "pilot", pilot_lines=6)
    lead_copy.revise(BANK).reword("money", "a lender")
    pack.merge(project_copies.open_pack(lead_copy, "Ann").path)
    assert list_line_ids(pack) == list_line_ids(lead_copy)
    assert len(list_line_ids(pack)) == 6
    assert pack.senses(BANK)[0].gloss == "a lender"


def test_packs_from_unmerged_copies_combine_in_any_order(project, project_copies):
    lead_copy = project_copies.open_copy(project)
    project.assign(["Ann", "Bo"], "pilot", pilot_lines=9)
    paths = [project_copies.open_pack(project, "Ann").path]
    project.assign(["Ann", "Bo"], "pilot", pilot_lines=5)
    paths.append(project_copies.open_pack(project, "Ann").path)
    lead_copy.assign(["Ann", "Bo"], "pilot", pilot_lines=2)
    lead_copy.set_guidelines("The latest.")
    paths.append(project_copies.open_pack(lead_copy, "Ann").path)
    for first_path, *other_paths in permutations(paths):
        pack = project_copies.open_file_copy(first_path)
        pack.merge(other_paths)
        assert list_line_ids(pack) == list_line_ids(project)
        assert pack.guidelines() == "The latest."


def test_senses_with_one_name_and_different_glosses_stay_apart(unlabelled, project_copies):
    paths = []
    for annotator, glosses in (("Ann", ["a lender", "a shore"]), ("Bo", ["a shore", "a lender"])):
        pack = project_copies.open_pack(unlabelled, annotator)
        for name, gloss in zip("ab", glosses, strict=True):
            pack.sheet(BANK, annotator).add_sense(gloss, name)
        pack.tag("p", "a", annotator)
        pack.tag("q", "b" if annotator == "Ann" else "a", annotator)
        paths.append(pack.path)
    entries = []
    for ordered_paths in permutations(paths):
        lead = project_copies.open_copy(unlabelled)
        lead.merge(ordered_paths)
        assert lead.gold_counts().disputed == 2
        entries.append(lead.senses(BANK))
    assert entries[0] == entries[1]
    assert len(entries[0]) == 4

    source, target = [sense for sense in entries[0] if sense.gloss == "a shore"]
    lead.revise(BANK).merge(source.id, target.id)
    assert read_gold_glosses(lead) == {("c ", "bank", " d"): ["a shore"]}
    lead.undo(LEAD)
    assert lead.senses(BANK) == entries[0]


def test_number_selects_listed_sense_without_dictionary(unlabelled):
    unlabelled.tag("p", "money", "Ann")
    unlabelled.tag("q", "river", "Ann")
    unlabelled.tag("p", "2", "Ann")
    assert get_senses_by_line(unlabelled)["p"] == ("river",)
    with pytest.raises(SensetagError, match="has no sense '3'"):
        unlabelled.tag("p", "3", "Ann")


def test_excluded_lemma_leaves_work_and_gold_and_keeps_its_tags(project, project_copies):
    project.assign(["Ann"], "once")
    pack = project_copies.open_pack(project, "Ann")
    line_id = list_line_ids(pack, CRANE)[0]
    pack.tag(line_id, "1", "Ann")
    pack.tag(list_line_ids(pack)[0], "1", "Ann")
    project.exclude(CRANE, "too easy")
    assert project.merge(pack.path).files[0].summary.endswith(f"count once you pin them: {CRANE}.")
    project.assign(["Ann"], "once")
    new_pack = project_copies.open_pack(project, "Ann")
    pack.merge(new_pack.path)
    for file in (project, pack, new_pack):
        assert CRANE not in [row.lemma for row in file.status("Ann")]
    assert {BANK, CRANE}.intersection(project.counted_lines("gold")) == {BANK}

    project.pin(CRANE, "needed after all")
    assert project.counted_lines("gold")[CRANE] == [line_id]
    project.assign(["Ann"], "once")
    pack.merge(project_copies.open_pack(project, "Ann").path)
    assert CRANE in pack.lemmas()


def test_lines_in_pack_that_is_out_are_awaiting(project, project_copies):
    ann_pack = project_copies.open_pack(project, "Ann")
    bo_pack = project_copies.open_pack(project, "Bo")
    line_ids = list_line_ids(ann_pack)[:2]
    ann_pack.tag(line_ids, "money", "Ann")
    project.merge(ann_pack.path)
    assert project.counted_lines("awaiting", [BANK]) == {BANK: line_ids}

    abandoned = project_copies.open_copy(project)
    abandoned.assign(["Ann"], "once")
    assert abandoned.counted_lines("gold", [BANK]) == {BANK: line_ids}
    project.merge(bo_pack.path)
    assert project.counted_lines("gold", [BANK]) == {BANK: line_ids}


def test_reassigned_lines_are_awaiting_while_their_pack_is_out(project, project_copies):
    project.assign(["Ann", "Bo"], "twice")
    project_copies.open_pack(project, "Bo")
    line_id = list_line_ids(project)[0]
    project.tag(line_id, "money", "Ann")
    project.assign(["Ann", "Bo"], "once")
    assert list_line_ids(project, BANK, "Bo") == []
    assert project.counted_lines("awaiting", [BANK]) == {BANK: [line_id]}


def test_renamed_annotator_keeps_rulings_hidden_suggestions_and_pack(project, line_ids, project_copies):
    project.tag(line_ids[1], "store", LEAD)
    project.set_proposals(hidden_share=0.5)
    pack = project_copies.open_pack(project, "Ann")
    old_copy = project_copies.open_copy(project)
    shown_ids = [row.line.id for row in project.lines(BANK, "Ann") if row.proposal]

    project.rename_annotator("ann", "Zoë")
    assert [row.line.id for row in project.lines(BANK, "Zoë") if row.proposal] == shown_ids
    assert line_ids[1] in project.counted_lines("gold")[BANK]
    project.tag(line_ids[0], "store", "Ann")
    new_id = list_line_ids(pack)[12]
    pack.tag(new_id, "river", "Ann")
    project.merge(pack.path)
    assert get_senses_by_line(project, "Ann") == {line_ids[0]: ("store",)}
    assert get_senses_by_line(project, "Zoë")[new_id] == ("river",)

    old_copy.merge(project.path)
    assert [annotator.name for annotator in old_copy.list_annotators()] == ["Ann", "Bo", "Tutorial", "Zoë"]
    assert get_senses_by_line(old_copy, "Zoë") == get_senses_by_line(project, "Zoë")
    with pytest.raises(SensetagError, match="Only Ann's packs"):
        pack.merge(project_copies.open_pack(project, "Ann").path)
    pack.merge(project_copies.open_pack(project, "Zoë").path)
    assert pack.info().owner == "Zoë"
    assert project.check() == old_copy.check() == pack.check() == []


@pytest.mark.parametrize(
    ("old_name", "new_name", "message"),
    [
        ("Cy", "Di", "Nobody here"),
        ("Ann", "bo", "Another annotator"),
        ("Ann", LEAD, "not a name"),
        ("Ann", " ", "needs"),
    ],
)
def test_rename_rejects_unknown_used_reserved_or_blank_name(project, line_ids, old_name, new_name, message):
    with pytest.raises(SensetagError, match=message):
        project.rename_annotator(old_name, new_name)


def test_send_back_refuses_lead_file(project, tmp_path):
    with pytest.raises(SensetagError, match="everyone's tags"):
        project.send_back(tmp_path / "reply.sensetag")
    assert not (tmp_path / "reply.sensetag").exists()


def test_pack_does_not_overwrite_unmerged_work(project, project_copies):
    pack = project_copies.open_pack(project, "Ann")
    pack.tag(list_line_ids(pack)[0], "money", "Ann")
    pack.close()
    content = pack.path.read_bytes()
    with pytest.raises(SensetagError, match="1 tag"):
        project.pack("Ann", pack.path, overwrite=True)
    assert pack.path.read_bytes() == content
    project.merge(pack.path)
    assert project.pack("Ann", pack.path, overwrite=True).tags == 1


def test_pack_shows_both_glosses_of_merged_senses(project, project_copies):
    glosses = {sense.id: sense.gloss for sense in project.senses(BANK)}
    project.revise(BANK).merge("store", "money")
    [money, *_] = project_copies.open_pack(project, "Ann").sheet(BANK, "Ann").senses
    assert money.gloss == f"{glosses['money']}; {glosses['store']}"


def test_tag_on_joint_gloss_is_reopened_while_merge_is_undone(project, project_copies):
    early_id, joint_id = list_line_ids(project)[:2]
    project.tag(early_id, "money", "Ann")
    project.revise(BANK).merge("river", "money")
    pack = project_copies.open_pack(project, "Ann")
    pack.tag(joint_id, "money", "Ann")
    project.undo(LEAD)
    project.merge(pack.path)
    assert get_senses_by_line(project) == {early_id: ("money",)}
    assert project.check() == []
    project.redo(LEAD)
    project.revise(BANK).merge("money", "store")
    assert get_senses_by_line(project) == {early_id: ("store",), joint_id: ("store",)}


def test_imported_lemma_can_be_excluded_and_released_without_corpus(unlabelled):
    unlabelled.tag("p", "money", "Ann")
    unlabelled.exclude("bank", "the wrong word")
    assert unlabelled.lemmas() == []
    unlabelled.release("bank", "the right word after all")
    assert unlabelled.counted_lines("gold") == {BANK: ["p"]}
