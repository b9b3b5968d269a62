"""Assignment plans and referrals in a project."""

from collections import Counter

import pytest

from sensetag import SensetagError
from sensetag.records.team import AssignmentPlan
from tests.support.teams import BANK, CRANE, list_line_ids

ANNOTATORS = ["Ann", "Bo", "Cy"]
UNTAGGED_LEMMAS = [BANK, CRANE, "interest.n", "line.n", "run.v", "sharp.a"]


def count_assignees_per_line(project, lemma, annotators=ANNOTATORS):
    """Return the number of annotators who have each line, in the lemma's line order."""
    assignee_counts = Counter()
    for annotator in annotators:
        assignee_counts.update(list_line_ids(project, lemma, annotator))
    return [assignee_counts[row.line.id] for row in project.lines(lemma)]


def list_assignees(project, lemma, annotators=ANNOTATORS):
    return [annotator for annotator in annotators if list_line_ids(project, lemma, annotator)]


@pytest.mark.parametrize(
    ("overlap", "expected", "unassigned_count"),
    [
        ("pilot", [3] * 10 + [0] * 35, 179),
        ("twice", [2] * 45, 0),
        ("share", [2] * 9 + [1] * 36, 0),
        ("once", [1] * 45, 0),
    ],
)
def test_assign_applies_overlap(project, overlap, expected, unassigned_count):
    team = project.assign(ANNOTATORS, overlap, pilot_lines=10, share=0.2)
    assert count_assignees_per_line(project, BANK) == expected
    assert team.plan == AssignmentPlan(tuple(ANNOTATORS), overlap, pilot_lines=10, share=0.2)
    assert team.unassigned == unassigned_count
    assert project.team() == team
    for workload in team.workloads:
        assert workload.lines == sum(row.lines for row in project.status(workload.annotator))


def test_assign_counts_existing_tags(project):
    project.assign(ANNOTATORS, "twice")
    assert count_assignees_per_line(project, "bark.n") == [1] * 19
    project.assign(ANNOTATORS, "once")
    assert list_assignees(project, "bark.n") == []


def test_unassign_gives_every_annotator_every_line(project):
    project.assign(ANNOTATORS, "once")
    assert project.unassign().plan is None
    assert count_assignees_per_line(project, BANK) == [3] * 45


def test_assign_rejects_invalid_plan_without_changes(project):
    invalid_plans = [(["Ann", " ann"], "twice"), (ANNOTATORS, "thrice"), (["Ann", "(lead)"], "once"), ([], "once")]
    for annotators, overlap in invalid_plans:
        with pytest.raises(SensetagError):
            project.assign(annotators, overlap)
    assert project.team().plan is None
    assert project.info().annotators == ["Tutorial"]


def test_reassignment_preserves_tags_and_started_lemmas(project):
    project.assign(["Ann", "Bo"], "once")
    [assignee] = list_assignees(project, CRANE, ["Ann", "Bo"])
    assigned_ids = list_line_ids(project, CRANE, assignee)
    project.tag(assigned_ids[:3], "bird", assignee)
    team = project.assign(["Di", "Cy", "Bo", "Ann"], "once")
    assert list_line_ids(project, CRANE, assignee) == assigned_ids
    assert project.sheet(CRANE, assignee).tagged_count == 3
    assert all(workload.lines for workload in team.workloads)

    project.assign(["Cy", "Di"], "once")
    assert list_line_ids(project, CRANE, assignee) == assigned_ids[:3]
    assert count_assignees_per_line(project, CRANE, ["Cy", "Di"]) == [0] * 3 + [1] * 16


def test_reassignment_ignores_pilot_tags_when_balancing(project):
    project.assign(ANNOTATORS, "pilot", pilot_lines=4)
    for lemma in UNTAGGED_LEMMAS:
        project.tag(list_line_ids(project, lemma, "Ann"), "1", "Ann")
    for _ in range(2):
        team = project.assign(ANNOTATORS, "once")
        remaining_counts = [workload.lines - workload.tagged for workload in team.workloads[:3]]
        assert max(remaining_counts) - min(remaining_counts) < 30


def test_reassignment_deletes_annotator_without_work(project):
    project.assign(["Ann", "Boo", "Cy"])
    project.tag(project.lines(BANK)[0].line.id, "money", "Cy")
    project.assign(["Ann", "Bo"])
    assert project.info().annotators == ["Ann", "Bo", "Cy", "Tutorial"]


def test_line_is_not_gold_until_second_annotator_tags_it(project):
    project.assign(ANNOTATORS, "twice")
    first, second = list_assignees(project, BANK)
    line_id = list_line_ids(project, BANK, first)[0]
    project.tag(line_id, "money", first)
    assert project.gold_counts().awaiting == 294
    assert project.gold_counts().gold == 0
    project.tag(line_id, "money", second)
    assert project.gold_counts().awaiting == 293
    assert project.gold_counts().gold == 1


def test_refer_disputes_adds_annotators_until_two_agree(project):
    with pytest.raises(SensetagError, match="Assign the work first"):
        project.refer_disputes()
    annotators = [*ANNOTATORS, "Di"]
    project.assign(annotators, "twice")
    first, second = list_assignees(project, BANK, annotators)
    line_ids = list_line_ids(project, BANK, first)[:4]
    project.tag(line_ids, "money", first)
    project.tag(line_ids[:3], "river", second)
    project.tag(line_ids[3], "money", second)
    assert project.refer_disputes() == (3, 0)
    assert project.refer_disputes() == (0, 0)

    [third] = set(list_assignees(project, BANK, annotators)) - {first, second}
    [fourth] = set(annotators) - {first, second, third}
    project.assign(annotators, "twice")
    assert list_line_ids(project, BANK, third) == line_ids[:3]
    project.tag(line_ids[0], "river", third)
    project.tag(line_ids[1:3], "store", third)
    assert project.refer_disputes() == (2, 0)
    project.tag(line_ids[1], "store", fourth)
    project.tag(line_ids[2], "mass", fourth)
    assert project.refer_disputes() == (0, 1)

    def list_gold_senses():
        return [row.tag.senses for row in project.lines(BANK)[:4]]

    expected = [("river",), ("store",), (), ("money",)]
    assert list_gold_senses() == expected
    project.assign([first, second], "twice")
    assert list_gold_senses() == expected
    project.unassign()
    assert list_gold_senses() == expected


def test_sheet_hides_work_of_other_annotators_in_same_file(project):
    project.assign(["Ann", "Bo"], "twice")
    expected = [(row.tag, row.proposal) for row in project.lines(BANK, "Bo")]
    ann_sheet = project.sheet(BANK, "Ann")
    ann_sheet.tag(ann_sheet.lines[:20], ["row"])
    ann_sheet.mark(ann_sheet.lines[:2], note="mine", example=True)
    ann_sheet.add_rule('"river" @[]', "river")
    ann_sheet.add_sense("a bank of my own")

    bo_sheet = project.sheet(BANK, "Bo", suggest=True)
    assert [(row.tag, row.proposal) for row in bo_sheet.rows()] == expected
    assert bo_sheet.rules == []
    assert bo_sheet.list_examples() == []
    assert len(bo_sheet.senses) == 5
    assert bo_sheet.opinions(bo_sheet.lines[0]) == []
    assert project.undo("Bo") is None

    project.set_shared_desk(True)
    assert project.info().shared_desk
