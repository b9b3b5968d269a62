"""Suggestions, pages and anchoring statistics, through the API and the CLI."""

import pytest

from sensetag import SensetagError
from sensetag.suggestions.methods.anchoring import compute_anchoring
from tests.support.nltk_packages import build_line_table

HINDI_LEMMA = "किनारा"
HINDI_LINE_COUNT = 400
CUE_WORDS = {"money": ("ऋण", "पैसा"), "river": ("नदी", "पानी")}


@pytest.fixture
def hindi_project(blank, write):
    """A project whose lines are tagged by Key, and in which the word before the keyword determines the sense."""
    rows = []
    for index in range(HINDI_LINE_COUNT):
        sense_id = "river" if index % 3 == 2 else "money"
        cue_word = CUE_WORDS[sense_id][index % 2]
        rows.append(f"{HINDI_LEMMA},{index},w{index} {cue_word},{HINDI_LEMMA},v{index},Key,{sense_id}")
    blank.import_files(write("lines.csv", build_line_table(*rows)))
    return blank


def test_suggest_uses_glosses_when_no_line_is_tagged(suggested_sheet):
    loan_lines = suggested_sheet.matches('@[] []{0,3} [lemma="loan"]')
    river_lines = suggested_sheet.matches('"river" @[]')
    outcomes = set()
    for line in loan_lines + river_lines:
        if proposal := suggested_sheet.proposal(line):
            outcomes.add((proposal.sense, line in river_lines))
    assert outcomes == {("money", False), ("river", True)}
    assert suggested_sheet.tagged_count == 0


def test_suggest_trains_only_on_own_tags_in_devanagari(hindi_project):
    key_senses = {row.line.id: row.tag.senses[0] for row in hindi_project.lines(HINDI_LEMMA, "Key")}
    sheet = hindi_project.sheet(HINDI_LEMMA, "Ann")
    training_count = 30
    for line in sheet.lines[:training_count]:
        inverted_sense = "money" if key_senses[line.id] == "river" else "river"
        sheet.tag([line], [inverted_sense])

    sheet.suggest()

    proposed_rows = [row for row in sheet.rows() if row.proposal]
    untagged_count = HINDI_LINE_COUNT - training_count
    assert 0.9 * untagged_count < len(proposed_rows) < untagged_count
    for row in proposed_rows:
        assert row.proposal.sense != key_senses[row.line.id]
        assert row.proposal.confidence > 0.6
        assert sheet.evidence(row.line)[0] == row.line.words[1]


def test_page_groups_lines_by_sense_and_freezes_proposals(suggested_sheet):
    page_lines = suggested_sheet.page(20)
    page_proposals = [suggested_sheet.proposal(line) for line in page_lines]
    visible_proposals = [proposal for proposal in page_proposals if proposal]
    no_proposal_count = len(page_lines) - len(visible_proposals)
    assert page_proposals[no_proposal_count:] == visible_proposals
    sense_order = list(dict.fromkeys(proposal.sense for proposal in visible_proposals))
    expected_order = sorted(
        visible_proposals, key=lambda proposal: (sense_order.index(proposal.sense), -proposal.confidence)
    )
    assert visible_proposals == expected_order

    other_lines = [line for line in suggested_sheet.lines if line not in page_lines]
    suggested_sheet.tag(other_lines, ["row"])
    suggested_sheet.suggest()
    assert [suggested_sheet.proposal(line) for line in page_lines] == page_proposals

    accepted_tags = suggested_sheet.accept(page_lines).tags.values()
    assert [tag.senses for tag in accepted_tags] == [(proposal.sense,) for proposal in visible_proposals]
    assert all(tag.origin == "suggestion" for tag in accepted_tags)


def test_page_command_accepts_only_printed_page(cli, project):
    arguments = (project.path, "bank.n", "--annotator", "Ann")
    assert "No page" in cli.run_expecting_error("page", *arguments, "--accept")
    page_lines = cli("page", *arguments, "--size", 10)["lines"]
    overridden_id = page_lines[-1]["id"]
    cli("tag", project.path, overridden_id, "row", "--annotator", "Ann")

    cli("page", *arguments, "--accept")

    expected_senses = {line["id"]: [line["suggestion"]] for line in page_lines if line["suggestion"]}
    expected_senses[overridden_id] = ["row"]
    stored_lines = cli("lines", *arguments)["lines"]
    assert {line["id"]: line["senses"] for line in stored_lines if line["senses"]} == expected_senses
    overall_statistics = cli("proposals", project.path)["anchoring"][0]
    assert overall_statistics["shown_agreement"] == pytest.approx(1 - 1 / len(expected_senses))


def test_accept_page_skips_line_flagged_after_display(project, suggested_sheet):
    *_, unflagged_row, flagged_row = project.page(suggested_sheet)
    project.sheet("bank.n", "Ann").mark([flagged_row.line], unsure=True)
    accepted_tags = project.accept_page("bank.n", "Ann").tags
    assert unflagged_row.line.id in accepted_tags
    assert flagged_row.line.id not in accepted_tags


def test_anchoring_detects_annotator_who_accepts_every_suggestion(hindi_project):
    hindi_project.set_proposals(hidden_share=0.2)
    sheet = hindi_project.sheet(HINDI_LEMMA, "Ann", suggest=True)
    hidden_lines = [line for line in sheet.lines if not sheet.proposal(line)]
    visible_count = HINDI_LINE_COUNT - len(hidden_lines)
    assert 55 < len(hidden_lines) < 105
    assert not any(sheet.evidence(line) for line in hidden_lines)
    assert len(sheet.accept(sheet.lines).tags) == visible_count
    sheet.tag(hidden_lines, ["U"])

    overall_statistics, ann_statistics = hindi_project.anchoring()

    assert ann_statistics.annotator == "Ann"
    assert ann_statistics.shown == visible_count
    assert ann_statistics.shown_agreement == 1.0
    assert ann_statistics.hidden == len(hidden_lines)
    assert ann_statistics.hidden_agreement == 0.0
    assert "a sign of anchoring" in overall_statistics.verdict


def test_compute_anchoring_returns_confidence_interval_of_gap():
    statistics = compute_anchoring("Ann", 70, 56, 80, 48)
    assert (statistics.gap, statistics.low, statistics.high) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)
    assert "no clear sign" in compute_anchoring("Ann", 20, 18, 5, 4).verdict


def test_disabled_proposals_are_neither_displayed_nor_accepted(project):
    project.set_proposals(enabled=False)
    sheet = project.sheet("interest.n", "Tutorial", suggest=True)
    assert sheet.rules
    assert not any(row.proposal for row in sheet.rows())
    with pytest.raises(SensetagError, match="switched proposals off"):
        sheet.page()
    with pytest.raises(SensetagError, match="switched proposals off"):
        sheet.accept_rule()


def test_missing_encoder_falls_back_to_default_suggester(project, suggested_sheet):
    with project._workspace.write_transaction() as db:
        db.execute("""INSERT INTO settings VALUES ('proposals', '{"encoder": "/no/such/model"}')""")
    expected_proposals = [row.proposal for row in suggested_sheet.rows()]
    assert [row.proposal for row in project.lines("bank.n", "Ann")] == expected_proposals
