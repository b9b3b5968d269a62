"""Adding, ordering, accepting and removing rules."""

import pytest

from sensetag import SensetagError


def test_accept_rule_is_one_action_and_preserves_typed_tags(blank, small_sheet):
    blank.tag("b", "money", "Ann")
    small_sheet.add_rule('"river"', "slope")
    assert [row.line.id for row in blank.lines("bank.n", "Ann") if row.tag.senses] == ["b"]

    assert sorted(small_sheet.accept_rule().tags) == ["a", "c"]
    tags = {row.line.id: row.tag for row in blank.lines("bank.n", "Ann")}
    assert tags["a"].origin == "rule"
    assert tags["a"].rule == small_sheet.rules[0].id
    assert tags["b"].senses == ("money",)

    assert sorted(blank.undo("Ann").tags) == ["a", "c"]
    proposed_ids = [row.line.id for row in blank.lines("bank.n", "Ann") if row.proposal and row.proposal.rule]
    assert sorted(proposed_ids) == ["a", "c"]


def test_first_rule_has_priority_and_removal_is_undoable(blank, small_sheet):
    small_sheet.add_rule('@[] "rate"', "money")
    small_sheet.add_rule('"river"', "slope")
    proposal = small_sheet.get_pending_proposals()["b"]
    assert proposal.sense == "money"
    assert proposal.conflict is True

    small_sheet.remove_rule(1)
    assert small_sheet.get_pending_proposals()["b"].sense == "slope"

    small_sheet.apply(blank.undo("Ann"))
    assert [rule.sense for rule in small_sheet.rules] == ["money", "slope"]
    assert blank.sheet("bank.n", "Bo").rules == []


def test_add_rule_rejects_invalid_pattern(blank, small_sheet):
    with pytest.raises(SensetagError):
        small_sheet.add_rule('[word="("]', "slope")
    assert blank.sheet("bank.n", "Ann").rules == []


def test_rule_reports_reflect_typed_tags_reordering_and_disabling(blank, small_sheet):
    small_sheet.add_rule('"river"', "slope")
    small_sheet.add_rule('@[] "rate"', "money")
    small_sheet.apply(blank.tag("a", "slope", "Ann"))
    small_sheet.apply(blank.tag("b", "money", "Ann"))
    small_sheet.accept_rule(1)

    river_report, rate_report = small_sheet.rule_reports()
    assert river_report.matches == 3
    assert river_report.accepted == 1
    assert river_report.checked == 2
    assert river_report.precision == 0.5
    assert river_report.conflicts == 1
    assert (river_report.low, river_report.high) == pytest.approx((0.0945, 0.9055), abs=1e-4)

    small_sheet.apply(blank.tag("b", [], "Ann"))
    small_sheet.edit_rule(rate_report.rule.id, number=1)
    assert small_sheet.get_pending_proposals()["b"].sense == "money"

    small_sheet.edit_rule(1, enabled=False)
    assert small_sheet.get_pending_proposals()["b"].sense == "slope"
    assert small_sheet.rule_reports()[1].conflicts == 0


def test_remove_rule_clears_only_its_own_tags(blank, small_sheet):
    small_sheet.add_rule('@"banks"', "slope")
    small_sheet.add_rule('"river"', "slope")
    small_sheet.accept_rule()
    small_sheet.apply(blank.tag("b", "money", "Ann"))

    change = small_sheet.remove_rule(2, take_back=True)
    assert list(change.tags) == ["a"]
    assert sorted(row.line.id for row in small_sheet.rows() if row.tag.senses) == ["b", "c"]

    small_sheet.apply(blank.undo("Ann"))
    assert small_sheet.tagged_count == 3
    assert len(small_sheet.rules) == 2
