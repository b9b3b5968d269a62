"""Disputes, rulings, and their effect on the gold standard."""

import json
from dataclasses import astuple

from sensetag import LEAD, LineFilter, Project
from sensetag.records.tags import ADVICE
from tests.collaboration.helpers import list_ruling_progress
from tests.support.teams import BANK


def get_line(sheet, line_id):
    return next(line for line in sheet.lines if line.id == line_id)


def get_gold_senses(project, line_id):
    return next(row.tag.senses for row in project.lines(BANK) if row.line.id == line_id)


def test_disputes_groups_lines_by_confused_pair_and_shows_all_notes(project, line_ids):
    project.mark(line_ids[1], "Bo", note="a blood bank", unsure=True)
    sheet = project.disputes("bank")
    assert [(row.line.id, sheet.pair(row.line)) for row in sheet.rows()] == [
        (line_ids[2], ("money", "river")),
        (line_ids[4], ("money", "river")),
        (line_ids[7], ("money", "river")),
        (line_ids[1], ("money", "store")),
    ]
    opinions = sheet.opinions(get_line(sheet, line_ids[1]))
    assert [(annotator, tag.senses, tag.note, tag.unsure) for annotator, tag, _ in opinions] == [
        ("Ann", ("money",), "", False),
        ("Bo", ("store",), "a blood bank", True),
    ]
    assert [row.proposal for row in sheet.rows()] == [None] * 4
    assert list_ruling_progress(project) == [(BANK, 4, 0)]


def test_bulk_ruling_preserves_annotator_tags_and_is_undoable(project, line_ids):
    def list_annotator_tags():
        return [row.tag for row in project.lines(BANK, "Ann") + project.lines(BANK, "Bo")]

    original_tags = list_annotator_tags()
    original_report = project.agreement().report
    sheet = project.disputes(BANK)
    sorted_lines = sheet.list_sorted_lines()
    sheet.tag(sorted_lines[:3], ["river"])
    assert sheet.tagged_count == 3
    assert sheet.list_sorted_lines() == sorted_lines
    gold_senses = [get_gold_senses(project, line_ids[index]) for index in (1, 2, 4, 7)]
    assert gold_senses == [(), ("river",), ("river",), ("river",)]
    assert list_ruling_progress(project) == [(BANK, 4, 3)]
    assert list_annotator_tags() == original_tags
    assert project.agreement().report == original_report
    assert LEAD not in project.info().annotators

    sheet.apply(project.undo(LEAD))
    assert sheet.tagged_count == 0
    assert project.gold_counts().disputed == 4
    sheet.apply(project.redo(LEAD))
    assert sheet.tagged_count == 3
    assert project.gold_counts().disputed == 1


def test_ruling_overrides_agreed_line(project, line_ids):
    sheet = project.disputes(BANK, also=[line_ids[0]])
    sheet.tag([get_line(sheet, line_ids[0])], ["mass"])
    assert get_gold_senses(project, line_ids[0]) == ("mass",)
    assert line_ids[0] in [line.id for line in project.disputes(BANK).lines]


def test_ruling_becomes_stale_when_annotator_tag_changes(project, line_ids):
    sheet = project.disputes(BANK)
    line = get_line(sheet, line_ids[2])
    sheet.tag([line], ["mass"])
    project.mark(line.id, "Bo", note="a note is no change")
    assert project.gold_counts().stale == 0

    sheet.apply(project.tag(line.id, "store", "Bo"))
    assert project.gold_counts().stale == 1
    assert get_gold_senses(project, line.id) == ()
    assert sheet.get_tag(line).senses == ()
    last_opinion = sheet.opinions(line)[-1]
    assert last_opinion.annotator == "earlier ruling"
    assert last_opinion.tag.senses == ("mass",)
    assert sheet.pair(line) == ("money", "store")

    sheet.toggle([line], "mass")
    assert project.gold_counts().stale == 0
    assert get_gold_senses(project, line.id) == ("mass",)

    sheet.apply(project.undo(LEAD))
    assert project.gold_counts().stale == 1
    assert sheet.tagged_count == 0
    project.undo("Bo")
    assert get_gold_senses(project, line.id) == ("mass",)


def test_ruling_stays_valid_when_all_annotators_agree_with_it(project, line_ids):
    for annotator in (LEAD, "Ann", "Bo"):
        project.tag(line_ids[2], "money", annotator)
    assert project.gold_counts().stale == 0
    assert get_gold_senses(project, line_ids[2]) == ("money",)


def test_ruling_sheet_filters_match_annotator_notes_and_flags(project, line_ids):
    project.mark(line_ids[2], "Bo", note="a hard one", unsure=True)
    sheet = project.disputes(BANK)
    for line_filter in (LineFilter(noted=True), LineFilter(unsure=True), LineFilter(text="hard one")):
        assert line_ids[2] in [line.id for line in sheet.list_sorted_lines(line_filter=line_filter)]


def test_ruling_sheet_excludes_newly_tagged_undisputed_line(project, line_ids):
    sheet = project.disputes(BANK)
    last_line_id = project.lines(BANK)[-1].line.id
    sheet.apply(project.tag(last_line_id, "money", "Ann"))
    assert len(sheet.lines) == 4


def test_ruling_resolves_to_merged_sense(project, line_ids):
    project.tag(line_ids[2], "river", LEAD)
    project.revise(BANK).merge("river", "mass")
    assert get_gold_senses(project, line_ids[2]) == ("mass",)


def test_ruling_sheet_accepts_advice_from_three_annotators(project, line_ids):
    project.tag(line_ids[:7], "money", "Cy")
    project.tag(line_ids[7:], "river", "Cy")
    sheet = project.disputes(BANK)
    assert {row.line.id: (row.proposal.sense, row.proposal.origin) for row in sheet.rows()} == {
        line_ids[1]: ("money", ADVICE),
        line_ids[2]: ("money", ADVICE),
        line_ids[4]: ("money", ADVICE),
        line_ids[7]: ("river", ADVICE),
    }
    assert project.gold_counts().disputed == 4

    sheet.apply(project.revise(BANK).merge("money", "mass"))
    sheet.tag([get_line(sheet, line_ids[1])], ["store"])
    assert sheet.proposal(get_line(sheet, line_ids[2])).sense == "mass"
    project.set_proposals(enabled=False)
    assert len(sheet.accept(sheet.lines).tags) == 3
    assert [get_gold_senses(project, line_ids[index]) for index in (1, 2, 7)] == [("store",), ("mass",), ("river",)]
    assert project.agreement().reliability[0].annotator == "Cy"


def test_gold_counts_and_export_reflect_rulings(project, line_ids, tmp_path):
    project.tag([line_ids[2], line_ids[4]], "river", LEAD)
    project.tag(line_ids[4], "mass", "Bo")
    project.tag(line_ids[7], "X", LEAD)
    sheet = project.sheet(BANK, "Ann")
    sheet.add_sense("a new one")
    proposed_id = sheet.senses[-1].id
    sheet.tag(sheet.lines[20:21], [proposed_id])
    counts = project.gold_counts()
    assert (counts.gold, counts.disputed, counts.stale, counts.unapproved, counts.not_this_lemma) == (300, 1, 1, 1, 1)
    assert sum(astuple(counts)) - counts.lemmas - counts.proposed == sum(row.lines for row in project.status())

    report = project.export("jsonl", tmp_path)
    records = [json.loads(line) for line in report.files[0].read_text("utf-8").splitlines()]
    senses_by_line = {record["id"]: record["senses"] for record in records}
    assert report.lines == len(senses_by_line) == 300
    exported_senses = [senses_by_line.get(line_ids[index]) for index in (0, 1, 2, 4, 7)]
    assert exported_senses == [["money"], None, ["river"], None, None]
    project.revise(BANK).approve(proposed_id)
    assert project.gold_counts().gold == 301


def test_dominance_counts_rulings(project, line_ids):
    project.tag([line_ids[index] for index in (1, 2, 4, 7)], "money", LEAD)
    assert project.dominance(lemmas=[BANK])[0].observed == 0.8
    project.tag([line_ids[2], line_ids[4]], "river", LEAD)
    assert project.dominance(lemmas=[BANK])[0].observed == 0.6


def test_gold_counts_reflect_writes_from_another_connection(project, line_ids):
    assert project.gold_counts().disputed == 4
    assert project.gold_counts().awaiting == 0
    with Project(project.path) as other_project:
        other_project.revise(BANK).merge("river", "money")
        assert list_ruling_progress(project) == [(BANK, 1, 0)]
        other_project.assign(["Cy"], "pilot", pilot_lines=1)
        assert project.gold_counts().awaiting == 12
