"""Tests for mining rules from tagged lines."""

from sensetag.records.text.cues import Cue
from sensetag.suggestions.methods.classifier import Suggestions
from sensetag.suggestions.methods.rule_mining import compute_m_estimate, mine_rules
from tests.support.synthetic_lines import make_line


def build_labelled_lines(*groups):
    """Return lines and their labels. Each (template, labels) group gives one line per label, then two untagged lines.

    A label lists sense ids, separated by spaces. Each `*` in a template becomes a word unique to the line.
    """
    lines = []
    labels = {}
    for template, group_labels in groups:
        for label in [*group_labels, None, None]:
            if label is not None:
                labels[len(lines)] = label.split()
            unique_word = "x" * (len(lines) + 1)
            lines.append(make_line(template.replace("*", unique_word)))
    return lines, labels


def test_m_estimate_shrinks_precision_towards_prior():
    assert compute_m_estimate(0, 0, prior=0.3, smoothing=2) == 0.3
    assert compute_m_estimate(3, 4, prior=0.5, smoothing=2) == 4 / 6


def test_mine_rules_sorts_by_precision_and_omits_redundant_rules():
    lines, labels = build_labelled_lines(("* the River [bank] *", "r" * 6), ("* [bank] loan rate *", "m" * 12))
    loan_rule, river_rule = mine_rules(lines, labels)
    assert loan_rule.cues == (Cue("lemma", "loan", 1, 1),)
    assert loan_rule.sense == "m"
    assert loan_rule.correct_count == 12
    assert loan_rule.incorrect_count == 0
    assert river_rule.cues == (Cue("lemma", "river", -1, -1),)
    assert river_rule.sense == "r"
    assert river_rule.untagged_indices == (6, 7)
    assert mine_rules(lines, labels, max_count=1) == [loan_rule]


def test_mine_rules_rejects_low_precision_and_low_support():
    lines, labels = build_labelled_lines(("big [bank] *", "mrmrmm"), ("river [bank] *", "rr"))
    assert mine_rules(lines, labels) == []


def test_mine_rules_combines_cues_that_are_imprecise_alone():
    lines, labels = build_labelled_lines(
        ("on [bank] of", "r" * 8), ("on [bank] *", "mrmrmm"), ("* [bank] of", "mrmrmm")
    )
    (rule,) = mine_rules(lines, labels)
    assert rule.cues == (Cue("lemma", "on", -1, -1), Cue("lemma", "of", 1, 1))


def test_mine_rules_counts_multiple_senses_as_correct_and_empty_label_as_incorrect():
    lines, labels = build_labelled_lines(("river [bank] *", [*"r" * 14, "m r", ""]), ("* [bank] *", "m" * 9))
    (rule,) = mine_rules(lines, labels)
    assert rule.correct_count == 15
    assert rule.incorrect_count == 1


def test_mine_rules_returns_nothing_without_labels_or_untagged_lines():
    lines = [make_line("river [bank]")] * 6
    assert mine_rules([], {}) == []
    assert mine_rules(lines, {}) == []
    assert mine_rules(lines, dict.fromkeys(range(6), ("r",))) == []
    assert mine_rules(lines, dict.fromkeys(range(5), ())) == []


def test_mine_rules_drops_rule_with_low_classifier_confidence():
    lines, labels = build_labelled_lines(("river [bank] *", "r" * 6), ("* [bank] loan", "m" * 6))
    suggestions = Suggestions(senses=tuple("r" * 8 + "m" * 8), confidences=(0.5,) * 8 + (0.9,) * 8)
    assert len(mine_rules(lines, labels)) == 2
    assert [rule.sense for rule in mine_rules(lines, labels, suggestions)] == ["m"]
