"""Merging two copies of the lead's file, and the conflicts between them."""

import pytest

from sensetag import CHECKER, LEAD, Project, SensetagError
from tests.support.nltk_packages import build_line_table
from tests.support.teams import BANK, CRANE, get_senses_by_line, list_line_ids, read_gold_glosses, read_lead_state


@pytest.fixture
def lead_copy(project, line_ids, project_copies):
    path = project.path.with_name("copy.sensetag")
    project.save_copy(path)
    return project_copies.enter_context(Project(path))


def merge_both_ways(first, second, project_copies):
    """Merge each file's present state into the other, assert that they converge, and return their state."""
    first_path = project_copies.copy_project_file(first)
    first.merge(second.path)
    second.merge(first_path)
    state = read_lead_state(first)
    assert read_lead_state(second) == state
    assert state["faults"] == []
    for target, source in ((first, second), (second, first)):
        assert target.merge(source.path).files[0].summary.endswith("nothing new.")
        assert read_lead_state(target) == state
    return state


def keep_option(project, text):
    [conflict] = project.conflicts()
    [option] = [option for option in conflict.options if text in option.summary]
    project.resolve_conflict(conflict.id, option.id)


def test_file_set_aside_by_restore_brings_back_all_of_the_leads_work(project, line_ids, write):
    backup = project.back_up()
    project.revise(BANK).merge("store", "money")
    project.revise(BANK).split("river", ["of a stream", "of a lake"])
    project.set_guidelines("Read it all.")
    project.set_guidelines("Mind the birds.", CRANE)
    project.set_policy("majority")
    project.assign(["Ann", "Bo", "Cy"], "pilot", pilot_lines=3)
    project.unassign()
    project.freeze("1.0")
    project.add_systems([write("answers.key", f"{BANK} {line_ids[0]} money\n")])
    project.exclude(CRANE, "too easy")
    expected = read_lead_state(project)

    set_aside = project.restore(backup).set_aside
    assert read_lead_state(project) != expected
    project.merge(set_aside)
    assert read_lead_state(project) == expected
    assert project.systems() == ["answers"]


def test_independent_changes_combine_without_conflict(project, lead_copy, project_copies):
    project.revise(BANK).reword("money", "a lender")
    project.revise(BANK).add("a tilt")
    project.set_guidelines("From the first.", BANK)
    lead_copy.revise(BANK).merge("store", "money")
    lead_copy.revise(BANK).add("a cushion")
    lead_copy.assign(["Ann", "Bo"])
    state = merge_both_ways(project, lead_copy, project_copies)
    assert state["conflicts"] == []
    assert {"a lender", "a tilt", "a cushion"} <= {sense.gloss for sense, _ in state["senses"][BANK]}
    assert state["team"].plan.annotators == ("Ann", "Bo")
    assert "From the first." in state["guidelines"]


def test_same_change_in_both_copies_is_no_conflict(project, lead_copy, project_copies):
    for copy in (project, lead_copy):
        copy.revise(BANK).merge("store", "money")
        copy.set_policy("union")
        copy.exclude(CRANE, "too easy")
    project.merge(lead_copy.path)
    assert project.conflicts() == []


def test_conflicting_guidelines_are_shown_until_lead_chooses(project, lead_copy, project_copies):
    project.set_guidelines("Prefer the concrete sense.")
    lead_copy.set_guidelines("Prefer the first sense.")
    [conflict] = merge_both_ways(project, lead_copy, project_copies)["conflicts"]
    assert conflict.subject == "the guidelines"
    assert sum(option.is_current for option in conflict.options) == 1
    [other_option] = [option for option in conflict.options if not option.is_current]
    project.resolve_conflict(conflict.id, other_option.id)
    lead_copy.merge(project.path)
    assert lead_copy.conflicts() == project.conflicts() == []
    assert other_option.summary == lead_copy.guidelines()
    with pytest.raises(SensetagError, match="no conflict"):
        project.resolve_conflict(conflict.id, other_option.id)


def test_sense_merged_into_different_targets_stays_out_of_gold(project, lead_copy, line_ids, project_copies):
    river_ids = line_ids[8:]
    project.revise(BANK).merge("river", "money")
    lead_copy.revise(BANK).merge("river", "store")
    assert project.merge(lead_copy.path, preview=True).files[0].lead_conflicts == 1
    merge_both_ways(project, lead_copy, project_copies)
    assert project.counted_lines("unapproved") == {BANK: river_ids}
    with pytest.raises(SensetagError, match="conflict over the sense “river” of bank"):
        project.revise(BANK).reword("river", "a shore")
    keep_option(project, "merged into “store”")
    assert {row.tag.senses for row in project.lines(BANK) if row.line.id in river_ids} == {("store",)}


def test_senses_merged_in_opposite_directions_become_one(project, lead_copy, project_copies):
    project.revise(BANK).merge("river", "money")
    lead_copy.revise(BANK).merge("money", "river")
    merge_both_ways(project, lead_copy, project_copies)
    assert set(get_senses_by_line(project).values()) == {("money",)}


def test_releases_frozen_under_one_name_are_both_kept(project, lead_copy, line_ids, project_copies):
    lead_copy.tag(line_ids[1], "money", LEAD)
    line_counts = sorted(copy.freeze("1.0").lines for copy in (project, lead_copy))
    releases = merge_both_ways(project, lead_copy, project_copies)["releases"]
    assert sorted(release.lines for release in releases) == line_counts
    assert line_counts[1] == line_counts[0] + 1
    assert all(release.name.startswith("1.0~") for release in releases)


def test_concurrent_draws_converge_and_both_exclusions_hold(project, lead_copy, project_copies):
    other_lemma = next(lemma for lemma in project.lemmas() if lemma not in (BANK, CRANE))
    project.exclude(CRANE, "too easy")
    lead_copy.exclude(other_lemma, "too rare")
    state = merge_both_ways(project, lead_copy, project_copies)
    assert [conflict.subject for conflict in state["conflicts"]] == ["the sample"]
    assert {CRANE, other_lemma}.isdisjoint(state["lines"])


def test_old_copy_does_not_bring_back_lines_of_replaced_draw(project, lead_copy, project_copies):
    project.sample(seed=9)
    expected = read_lead_state(project)
    assert merge_both_ways(project, lead_copy, project_copies) == expected


def test_one_id_for_different_text_gives_two_lines(unlabelled, project_copies, write):
    other = project_copies.open_copy(unlabelled)
    unlabelled.import_files(write("a.csv", build_line_table(f"{BANK},r,rob the,bank,today,Ann,money")))
    other.import_files(write("b.csv", build_line_table(f"{BANK},r,a muddy,bank,today,Ann,river")))
    other.assign(["Ann"], "once")
    other.freeze("1.0")
    for target, source in ((unlabelled, other), (other, unlabelled), (unlabelled, other)):
        target.merge(source.path)
        gold = {left: glosses for (left, _, _), glosses in read_gold_glosses(target).items()}
        assert gold == {"rob the ": ["money"], "a muddy ": ["river"]}
        assert len(target.lines(BANK)) == 4
    assert next(row for row in unlabelled.lines(BANK) if row.line.id == "r").line.left == "rob the"
    [release_path, *_] = unlabelled.export("jsonl", unlabelled.path.parent / "out", release="1.0").files
    assert "muddy" in release_path.read_text()
    assert "rob" not in release_path.read_text()


@pytest.mark.parametrize("author", [LEAD, CHECKER])
def test_splitting_sense_of_ruling_or_spot_check_returns_line_to_lead(project, author):
    line_id = list_line_ids(project)[0]
    project.assign(["Ann", "Bo"])
    for annotator in ("Ann", "Bo"):
        project.tag(line_id, "money", annotator)
    project.draw_spot_check(1)
    project.tag(line_id, "river", author)
    project.revise(BANK).split("river", ["of a stream", "of a lake"])
    assert project.counted_lines("gold", [BANK]) == {}
    assert [line.id for line in project.disputes(BANK).lines] == [line_id]
    project.tag(line_id, "money", LEAD)
    assert project.counted_lines("gold", [BANK]) == {BANK: [line_id]}


def test_retiring_one_of_two_copies_rulings_does_not_decide_for_the_other(project, lead_copy, line_ids):
    project.tag(line_ids[0], "river", LEAD)
    lead_copy.tag(line_ids[0], "store", LEAD)
    project.merge(lead_copy.path)
    project.revise(BANK).split("river", ["of a stream", "of a lake"])
    assert project.counted_lines("stale") == {BANK: line_ids[:1]}


def test_undo_after_opposite_merges_converges(project, lead_copy, project_copies):
    project.revise(BANK).merge("store", "money")
    lead_copy.revise(BANK).merge("money", "store")
    project.merge(lead_copy.path)
    project.undo(LEAD)
    merge_both_ways(project, lead_copy, project_copies)
    assert [sense.id for sense in project.senses(BANK)].count("money") == 0


def test_senses_nested_in_opposite_directions_have_one_root(project, lead_copy, project_copies):
    project.revise(BANK).nest("store", "money")
    lead_copy.revise(BANK).nest("money", "store")
    merge_both_ways(project, lead_copy, project_copies)
    assert {sense.id: sense.parent for sense in project.senses(BANK) if sense.parent} == {"store": "money"}


def test_proposal_that_copies_removed_differently_stays_private(project, project_copies):
    project.sheet(BANK, "Ann").add_sense("her own idea")
    [(_, proposal)] = project.proposed_senses()
    other = project_copies.open_copy(project)
    project.revise(BANK).retire(proposal.id)
    other.revise(BANK).merge(proposal.id, "money")
    project.merge(other.path)
    assert b"her own idea" not in project_copies.open_pack(project, "Bo").path.read_bytes()
    assert proposal.id not in [sense.id for sense in project_copies.open_pack(project, "Bo").senses(BANK)]


def test_names_that_collide_or_differ_in_case_converge(project, lead_copy, line_ids, project_copies):
    project.rename_annotator("Bo", "Cy")
    project.tag(line_ids[0], "river", "Di")
    lead_copy.tag(line_ids[1], "river", "Cy")
    lead_copy.tag(line_ids[2], "river", "di")
    merge_both_ways(project, lead_copy, project_copies)
    for copy in (project, lead_copy):
        assert get_senses_by_line(copy, "Cy") == {line_ids[1]: ("river",)}
        assert len(get_senses_by_line(copy, "Cy (2)")) == len(line_ids)
        assert len(get_senses_by_line(copy, "Di")) == 2


def test_equal_plans_over_different_text_are_a_conflict(unlabelled, project_copies, write):
    other = project_copies.open_copy(unlabelled)
    for copy, text in ((unlabelled, "rob the"), (other, "a muddy")):
        copy.import_files(write("r.csv", build_line_table(f"{BANK},r,{text},bank,today,,")))
        copy.assign(["Ann"], "once")
    unlabelled.merge(other.path)
    assert [conflict.subject for conflict in unlabelled.conflicts()] == ["the assignments"]


def test_referral_in_one_copy_and_new_plan_in_other_converge(project, line_ids, project_copies):
    project.assign(["Ann", "Bo", "Cy"])
    other = project_copies.open_copy(project)
    project.refer_disputes()
    project.tag(line_ids[2], "money", "Cy")
    other.assign(["Ann", "Bo", "Cy"], "pilot")
    merge_both_ways(project, other, project_copies)
    assert line_ids[2] in project.counted_lines("gold")[BANK]


def test_merge_names_lemma_added_from_replaced_dictionary(blank, project_copies, write):
    blank.attach(inventory=write("1.csv", f"lemma,id,gloss\n{BANK},1,a lender\n{BANK},2,a shore\n"))
    other = project_copies.open_copy(blank)
    new_path = write("2.csv", f"lemma,id,gloss\n{BANK},1,a shore\n{BANK},2,a lender\n")
    blank.attach(inventory=new_path)
    other.import_files(write("l.csv", build_line_table(f"{BANK},p,a,bank,b,Ann,1")))
    assert blank.merge(other.path).files[0].outdated_lemmas == [BANK]
    blank.attach(inventory=new_path)
    assert get_senses_by_line(blank) == {"p": ("2",)}


@pytest.mark.parametrize("option_index", [0, 1])
def test_choosing_one_of_two_exchanged_senses_chooses_both(blank, project_copies, write, option_index):
    blank.attach(inventory=write("1.csv", f"lemma,id,gloss\n{BANK},1,a lender\n{BANK},2,a shore\n"))
    blank.import_files(write("l.csv", build_line_table(f"{BANK},p,a,bank,b,Ann,1", f"{BANK},q,c,bank,d,Ann,2")))
    other = project_copies.open_copy(blank)
    new_path = write("2.csv", f"lemma,id,gloss\n{BANK},3,money house\n{BANK},4,river side\n")
    blank.attach(inventory=new_path, sense_map={(BANK, "1"): "3", (BANK, "2"): "4"})
    other.attach(inventory=new_path, sense_map={(BANK, "1"): "4", (BANK, "2"): "3"})
    blank.merge(other.path)
    conflicts = blank.conflicts()
    assert {conflict.subject for conflict in conflicts} == {
        f"the sense “{gloss}” of {BANK}" for gloss in ("a lender", "a shore")
    }
    blank.resolve_conflict(conflicts[0].id, conflicts[0].options[option_index].id)
    assert blank.conflicts() == []
    assert sorted(read_gold_glosses(blank).values()) == [["money house"], ["river side"]]
