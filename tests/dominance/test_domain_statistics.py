"""Commonest senses by domain, their verdicts and the two baselines."""

import random
from collections import Counter

import pytest

from sensetag.dominance.methods.domain_statistics import BACKOFF_LINE_COUNT, compute_domain_study
from sensetag.dominance.records.domains import DomainVerdict


def simulate_lemmas(lemma_count, domain_weights, document_count, seed=1):
    """Generate lines by lemma. Each domain has its own sense weights, and each document uses a single sense."""
    generator = random.Random(seed)
    lines_by_lemma = {}
    for lemma_index in range(lemma_count):
        lines = []
        for domain_index, weights in enumerate(domain_weights):
            document_senses = generator.choices("abc"[: len(weights)], weights, k=document_count)
            for document_index, sense in enumerate(document_senses):
                line = (str(domain_index), f"{domain_index}-{document_index}", sense)
                line_count = generator.choice((1, 1, 2, 12))
                lines += [line] * line_count
        lines_by_lemma[f"{seed}-{lemma_index}"] = lines
    return lines_by_lemma


def test_domain_study_breaks_ties_by_overall_frequency():
    lines = [("law", "1", "a"), ("law", "2", "b"), ("art", "3", "b"), ("art", "3", "b"), ("", "4", "a")]
    study = compute_domain_study({"x": lines, "y": []})
    assert study.senses == [("x", "art", "b", 2, 2, 1, 1, False, "b"), ("x", "law", "b", 1, 2, 0.5, 2, True, "b")]
    assert study == compute_domain_study({"x": lines[::-1]})


def test_domain_study_is_empty_without_lemmas():
    assert compute_domain_study({}) == ([], [], 0, (0, 0, None, None, None, None, None))


def test_domain_study_does_not_test_a_lemma_with_two_documents():
    lines = [("law", "1", "a")] * 500 + [("art", "2", "b")] * 500
    study = compute_domain_study({"x": lines})
    assert study.tested == 0
    assert study.changes == []
    assert study.baselines.gain == 0


def test_domain_study_counts_each_line_without_an_id_as_a_document():
    progress_calls = []

    def record_progress(message, fraction):
        progress_calls.append((message, fraction))

    lines = [("law", "", "a")] * 30 + [("art", "", "b")] * 20
    study = compute_domain_study({"x": lines}, record_progress)
    [change] = study.changes
    assert (change.lemma, change.lines, change.overall) == ("x", 50, "a")
    assert (change.domain, change.sense, change.verdict) == ("art", "b", DomainVerdict.CHANGES)
    baselines = study.baselines
    assert (baselines.lines, baselines.documents, baselines.overall, baselines.by_domain) == (50, 50, 0.6, 1)
    assert progress_calls[-1] == ("Comparing domains", 1)


def test_domain_study_limits_false_positives_for_identical_domains():
    study = compute_domain_study(simulate_lemmas(400, [(5, 4, 1)] * 4, document_count=15))
    assert study.tested == 400
    assert sum(change.p_depends <= 0.05 for change in study.changes) <= 0.05 * 400
    assert {change.verdict for change in study.changes} == {DomainVerdict.UNPROVEN}


def test_domain_study_reports_no_change_if_one_sense_leads_in_every_domain():
    study = compute_domain_study(simulate_lemmas(200, [(9, 1), (1, 1), (1, 1)], document_count=30))
    assert sum(change.p_changes <= 0.05 for change in study.changes) <= 0.05 * 200
    assert DomainVerdict.CHANGES not in {change.verdict for change in study.changes}


def test_domain_study_detects_reversals_among_stable_lemmas():
    reversing_lemmas = simulate_lemmas(20, [(17, 3), (3, 17)], document_count=40, seed=1)
    stable_lemmas = simulate_lemmas(80, [(3, 2)] * 2, document_count=40, seed=2)
    study = compute_domain_study(reversing_lemmas | stable_lemmas)
    reversing_verdicts = Counter(change.verdict for change in study.changes if change.lemma in reversing_lemmas)
    stable_verdicts = Counter(change.verdict for change in study.changes if change.lemma in stable_lemmas)
    assert reversing_verdicts[DomainVerdict.CHANGES] >= 16
    assert reversing_verdicts[DomainVerdict.CHANGES] + reversing_verdicts[DomainVerdict.DEPENDS] == 20
    assert stable_verdicts[DomainVerdict.CHANGES] == 0
    assert stable_verdicts[DomainVerdict.DEPENDS] <= 2
    assert study.baselines.low > 0


def predict_held_out_senses(lines, test_domain, test_document):
    """Return the overall and per-domain baselines' predictions, trained without `test_document`."""
    training_pairs = [(domain, sense) for domain, document, sense in lines if document != test_document]
    overall_counts = Counter(sense for _, sense in training_pairs)
    domain_counts = Counter(sense for domain, sense in training_pairs if domain == test_domain)
    scores = {}
    for sense in "abc":
        scores[sense] = domain_counts[sense] * overall_counts.total() + BACKOFF_LINE_COUNT * overall_counts[sense]
    return max("abc", key=lambda sense: overall_counts[sense]), max("abc", key=scores.get)


def test_baselines_match_brute_force():
    lines_by_lemma = simulate_lemmas(5, [(6, 3, 1), (2, 6, 2), (1, 1, 1)], document_count=12)
    line_count = 0
    overall_correct = 0
    domain_correct = 0
    for lines in lines_by_lemma.values():
        for domain, document, sense in lines:
            overall_prediction, domain_prediction = predict_held_out_senses(lines, domain, document)
            line_count += 1
            overall_correct += overall_prediction == sense
            domain_correct += domain_prediction == sense
    baselines = compute_domain_study(lines_by_lemma).baselines
    assert baselines.lines == line_count
    assert baselines.documents == 36
    assert baselines.overall == overall_correct / line_count
    assert baselines.by_domain == domain_correct / line_count
    assert baselines.gain == pytest.approx(baselines.by_domain - baselines.overall)
    assert baselines.low < baselines.gain
