"""Blind re-tagging of a sample of gold lines."""

import pytest

from sensetag import CHECKER, SensetagError
from sensetag.project.methods.intervals import compute_wilson_interval
from tests.support.teams import BANK


def test_spot_check_is_blind_and_reports_error_rate(project):
    annotator_sheet = project.sheet(BANK, "Ann")
    annotator_sheet.add_rule('"the" @[]', "money")
    accepted_ids = set(annotator_sheet.accept_rule().tags)
    assert project.spot_check() == []
    assert [(result.kind, result.drawn, result.checked, result.rate) for result in project.draw_spot_check(5)] == [
        ("single", 5, 0, None),
        ("rule", 5, 0, None),
    ]
    assert sum(row.lines for row in project.status(CHECKER)) == 10

    sheet = project.sheet(BANK, CHECKER, suggest=True)
    assert {line.id for line in sheet.lines} < accepted_ids
    assert not any(tag.senses or proposal or sheet.opinions(line) for line, tag, proposal in sheet.rows())
    sheet.tag(sheet.lines[:3], ["money"])
    sheet.tag(sheet.lines[3:4], ["river"])
    result = project.spot_check()[1]
    assert (result.drawn, result.checked, result.errors, result.rate) == (5, 4, 1, 0.25)
    assert (result.low, result.high) == compute_wilson_interval(1, 4)
    assert "1 differed: 25.0%" in result.summary
    assert project.agreement().report.overall.items == 0

    disputes = project.disputes(BANK)
    [disputed_line] = disputes.lines
    assert [opinion.annotator for opinion in disputes.opinions(disputed_line)] == ["Ann", CHECKER]
    disputes.tag([disputed_line], ["money"])
    assert project.spot_check()[1] == result
    assert project.gold_counts().disputed == 0
    assert project.draw_spot_check(5)[0].drawn == 10


def test_draw_spot_check_rejects_empty_project_and_negative_size(project, blank):
    with pytest.raises(SensetagError, match="no agreed lines"):
        blank.draw_spot_check()
    with pytest.raises(SensetagError, match="at least one"):
        project.draw_spot_check(-1)
