"""The history, and withdrawing and reinstating imports and merges."""

import pytest

from sensetag import LEAD, SensetagError
from tests.support.nltk_packages import build_line_table
from tests.support.teams import BANK, CRANE, get_senses_by_line, list_line_ids, list_rule_patterns, read_lead_state


def find_latest_entry(project, kind):
    return next(entry for entry in project.history() if entry.kind == kind)


@pytest.fixture
def worked_pack(project, line_ids, project_copies):
    """Ann's pack, with a changed tag, a new tag with a proposed sense, and a rule."""
    pack = project_copies.open_pack(project, "Ann")
    sheet = pack.sheet(BANK, "Ann")
    sheet.add_sense("a tilt")
    sheet.tag(sheet.lines[12:13], [sheet.senses[-1].id])
    sheet.tag(sheet.lines[:1], ["store"])
    sheet.add_rule('[word="a"]', "money")
    return pack


def test_history_says_who_did_what(project, line_ids, project_copies):
    lead_copy = project_copies.open_copy(project)
    project.revise(BANK).merge("store", "money")
    project.sheet(BANK, "Bo").add_sense("a tilt")
    project.tag(line_ids[:3], "money", "Cy")
    project.assign(["Ann", "Bo"])
    project_copies.open_pack(project, "Ann")
    project.tag(line_ids[2], "money", LEAD)
    project.exclude(CRANE, "too easy")
    project.freeze("1.0")
    lead_copy.set_guidelines("Read it all.")
    project.merge(lead_copy.path)

    entries = project.history()
    for author, text in [
        ("Cy", "Tagged 3 lines"),
        (LEAD, "In bank.n, merged “store” into “money”."),
        ("Bo", "In bank.n, proposed “a tilt”."),
        (LEAD, "for Ann, Bo (every line is tagged twice)"),
        (LEAD, "Made a pack of"),
        (LEAD, "Ruled on 1 line"),
        (LEAD, "Excluded crane.n: “too easy”"),
        (LEAD, "Froze the release 1.0"),
        (LEAD, f"Merged {lead_copy.path.name}"),
    ]:
        assert [entry.author for entry in entries if text in entry.summary] == [author], text
    assert [entry.summary for entry in entries if entry.arrival] == ["Set the guidelines: “Read it all.”."]
    assert [entry.time for entry in entries] == sorted((entry.time for entry in entries), reverse=True)


def test_withdrawn_pack_merge_leaves_nothing_and_can_be_reinstated(project, worked_pack):
    state_before = read_lead_state(project)
    project.merge(worked_pack.path)
    state_after = read_lead_state(project)
    entry_id = find_latest_entry(project, "merge").id

    assert project.withdraw(entry_id).is_withdrawn
    assert read_lead_state(project) == state_before != state_after
    assert list_rule_patterns(project) == []
    with pytest.raises(SensetagError, match="already withdrawn"):
        project.withdraw(entry_id)
    assert project.reinstate(entry_id).is_withdrawable
    assert read_lead_state(project) == state_after
    with pytest.raises(SensetagError, match="not withdrawn"):
        project.reinstate(entry_id)


def test_withdrawn_tags_stay_out_when_their_pack_comes_back_again(project, line_ids, worked_pack, project_copies):
    tags_before = get_senses_by_line(project)
    project.merge(worked_pack.path)
    project.withdraw(find_latest_entry(project, "merge").id)
    new_id = list_line_ids(worked_pack)[20]
    worked_pack.tag(new_id, "river", "Ann")
    [report] = project.merge(worked_pack.path).files
    assert (report.tags, report.withdrawn_tags) == (1, 2)
    assert "Tags on 2 lines are withdrawn" in report.summary
    assert get_senses_by_line(project) == tags_before | {new_id: ("river",)}

    worked_pack.merge(project_copies.open_pack(project, "Ann").path)
    assert get_senses_by_line(worked_pack) == get_senses_by_line(project)
    assert worked_pack.check() == []


def test_withdrawal_reaches_copies_and_is_not_undone_by_them(project, worked_pack, project_copies):
    state_before = read_lead_state(project)
    project.merge(worked_pack.path)
    lead_copy = project_copies.open_copy(project)
    project.withdraw(find_latest_entry(project, "merge").id)
    project.merge(lead_copy.path)
    lead_copy.merge(project.path)
    assert read_lead_state(project) == read_lead_state(lead_copy) == state_before


def test_withdrawal_reaches_copy_that_lacked_withdrawn_work(project, worked_pack, project_copies):
    lead_copy = project_copies.open_copy(project)
    state_before = read_lead_state(project)
    project.merge(worked_pack.path)
    project.withdraw(find_latest_entry(project, "merge").id)
    lead_copy.merge(project.path)
    project.merge(lead_copy.path)
    assert read_lead_state(project) == read_lead_state(lead_copy) == state_before


def test_later_tag_survives_withdrawal_of_tag_that_it_replaced(project, line_ids, worked_pack):
    project.merge(worked_pack.path)
    project.tag(line_ids[0], "river", "Ann")
    project.withdraw(find_latest_entry(project, "merge").id)
    assert get_senses_by_line(project)[line_ids[0]] == ("river",)
    assert project.check() == []


def test_withdrawn_merge_of_copy_is_reported_there_and_can_be_reinstated_there(project, project_copies):
    lead_copy = project_copies.open_copy(project)
    lead_copy.tag(list_line_ids(lead_copy)[:3], "money", "Cy")
    lead_copy.revise(BANK).retire("store")
    lead_copy.freeze("1.0")
    copy_state = read_lead_state(lead_copy)
    state_before = read_lead_state(project)
    project.merge(lead_copy.path)
    entry_id = find_latest_entry(project, "merge").id
    project.withdraw(entry_id)
    assert project.merge(lead_copy.path).files[0].withdrawn_tags == 3
    assert lead_copy.merge(project.path).files[0].withdrawn_tags == 3
    assert read_lead_state(project) == read_lead_state(lead_copy) == state_before

    lead_copy.reinstate(entry_id)
    project.merge(lead_copy.path)
    assert read_lead_state(project) == read_lead_state(lead_copy) == copy_state


def test_withdrawal_names_what_was_changed_since_and_keeps_it(project, project_copies):
    lead_copy = project_copies.open_copy(project)
    lead_copy.set_guidelines("Theirs.")
    project.merge(lead_copy.path)
    project.set_guidelines("Theirs, and mine.")
    assert project.withdraw(find_latest_entry(project, "merge").id).summary.endswith("as it is: the guidelines.")
    assert project.guidelines() == "Theirs, and mine."


def test_withdrawn_import_keeps_line_of_another_copys_import(project, project_copies, write):
    lead_copy = project_copies.open_copy(project)
    path = write("r.csv", build_line_table(f"{BANK},r,a,bank,b,Cy,river"))
    project.import_files(path)
    project.withdraw(find_latest_entry(project, "import").id)
    lead_copy.import_files(path)
    project.merge(lead_copy.path)
    assert get_senses_by_line(project, "Cy") == {"r": ("river",)}


def test_undo_brings_back_withdrawn_label_that_it_needs(unlabelled, write):
    unlabelled.import_files(write("r.csv", build_line_table(f"{BANK},r,e,bank,f,Cy,river")))
    unlabelled.tag("p", "river", "Ann")
    unlabelled.tag("p", "money", "Ann")
    unlabelled.withdraw(find_latest_entry(unlabelled, "import").id)
    assert [sense.id for sense in unlabelled.senses(BANK)] == ["money"]
    unlabelled.undo("Ann")
    assert get_senses_by_line(unlabelled) == {"p": ("river",)}
    assert unlabelled.check() == []


def test_withdrawn_import_takes_out_its_lines_tags_senses_and_annotator(project, line_ids, write, project_copies):
    state_before = read_lead_state(project)
    path = write("wrong.csv", build_line_table(f"{BANK},w1,a,bank,b,Cy,tilt", "zebra.n,w2,a,zebra,b,Cy,animal"))
    project.import_files(path)
    state_after = read_lead_state(project)
    pack = project_copies.open_pack(project, "Cy")
    project.withdraw(find_latest_entry(project, "import").id)
    project.merge(pack.path)
    project.unassign()
    assert read_lead_state(project) == state_before
    with pytest.raises(SensetagError, match="no line 'w1'"):
        project.tag("w1", "money", "Ann")

    assert project.import_files(path).lines == 2
    assert read_lead_state(project) == state_after


def test_withdrawn_import_keeps_lines_that_another_import_holds(blank, write):
    blank.import_files(
        write("ann.csv", build_line_table(f"{BANK},p,a,bank,b,Ann,money", f"{BANK},q,c,bank,d,Ann,river"))
    )
    first_id = find_latest_entry(blank, "import").id
    blank.import_files(write("bo.csv", build_line_table(f"{BANK},p,a,bank,b,Bo,money")))
    blank.withdraw(first_id)
    assert [(row.line.id, row.tag.senses) for row in blank.lines(BANK)] == [("p", ("money",))]
    assert [sense.id for sense in blank.senses(BANK)] == ["money"]
    assert blank.info().annotators == ["Bo"]


def test_withdrawn_import_leaves_pack_with_next_update(unlabelled, write, project_copies):
    unlabelled.import_files(
        write("wrong.csv", build_line_table(f"{BANK},p,a,bank,b,Ann,x", f"{BANK},w,e,bank,f,Ann,x"))
    )
    pack = project_copies.open_pack(unlabelled, "Ann")
    unlabelled.withdraw(find_latest_entry(unlabelled, "import").id)
    pack.merge(project_copies.open_pack(unlabelled, "Ann").path)
    assert sorted(list_line_ids(pack)) == ["p", "q"]
    assert get_senses_by_line(pack) == {}
    assert pack.senses(BANK) == []
    assert pack.check() == []


def test_withdraw_rejects_unknown_id_and_other_kinds_of_entry(project):
    with pytest.raises(SensetagError, match="0 entries"):
        project.withdraw("nothing")
    with pytest.raises(SensetagError, match="neither an import nor a merge"):
        project.withdraw(find_latest_entry(project, "change").id)
