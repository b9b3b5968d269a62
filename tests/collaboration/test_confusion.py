"""Confusion matrices and sense merge suggestions."""

from itertools import combinations

import pytest
from pytest import approx

from sensetag.collaboration.methods.agreement_measures import compute_alpha, compute_observed_agreement
from sensetag.collaboration.methods.confusion import build_confusion_matrix, find_best_merges, find_most_confused_pair
from sensetag.collaboration.methods.ratings import LemmaRatings
from tests.support.synthetic_ratings import parse_ratings, simulate_ratings


def test_confusion_matrix_counts_pairs_and_lists_their_lines():
    ratings = LemmaRatings("x.n", parse_ratings(A="1 1 2 3", B="1 2 1 -", C="1 2 - -"))
    matrix = build_confusion_matrix(ratings, sense_order=("2", "9"))
    assert matrix.senses == ("2", "1")
    assert matrix.counts == ((1, 3), (3, 3))
    assert matrix.get_line_ids("2", "1") == matrix.get_line_ids("1", "2") == ("line1", "line2")
    assert matrix.get_line_ids("1", "1") == ("line0",)
    assert matrix.get_line_ids("1", "3") == ()


def test_confusion_matrix_pairs_differing_senses_of_multi_sense_labels():
    matrix = build_confusion_matrix(LemmaRatings("x.n", parse_ratings(A="1|2 1|2", B="1|3 1")))
    assert matrix.squares == {("1", "1"): ("line0", "line1"), ("1", "2"): ("line1",), ("2", "3"): ("line0",)}


@pytest.mark.parametrize(
    ("labels", "expected"), [("2 1", "12"), ("1 3 3 2 2", "23"), ("12 13", "23"), ("1 1U", "1U"), ("2 2", "22")]
)
def test_find_most_confused_pair_returns_most_frequent_pair(labels, expected):
    assert find_most_confused_pair([tuple(label) for label in labels.split()]) == tuple(expected)


@pytest.mark.parametrize("seed", range(6))
def test_find_best_merges_matches_brute_force(seed):
    multi_sense_probability = 0.3 if seed % 2 else 0.0
    rows, _ = simulate_ratings(
        seed, sense_count=6, multi_sense_probability=multi_sense_probability, missing_probability=0.2
    )
    ratings = LemmaRatings("x.n", rows)
    _, observed_before = compute_observed_agreement(ratings)
    observed_by_pair = {}
    alpha_by_pair = {}
    for first, second in combinations("123456", 2):
        merged_ratings = LemmaRatings("x.n", rows, {second: first})
        _, observed_by_pair[first, second] = compute_observed_agreement(merged_ratings)
        alpha_by_pair[first, second] = compute_alpha(merged_ratings)
    improved_values = [observed for observed in observed_by_pair.values() if observed > observed_before + 1e-9]

    merges = find_best_merges(ratings, max_count=99)
    assert [merge.after for merge in merges] == approx(sorted(improved_values, reverse=True))
    assert find_best_merges(ratings) == merges[:5]
    for merge in merges:
        assert merge.before == approx(observed_before)
        assert merge.after == approx(observed_by_pair[merge.first, merge.second])
        assert merge.alpha_before == approx(compute_alpha(ratings))
        assert merge.alpha_after == approx(alpha_by_pair[merge.first, merge.second])
        if not multi_sense_probability:
            assert merge.lines == len(build_confusion_matrix(ratings).get_line_ids(merge.first, merge.second))


def test_find_best_merges_returns_undefined_alpha_if_one_sense_remains():
    [merge] = find_best_merges(LemmaRatings("x.n", parse_ratings(A="1 1", B="1 2")))
    assert (merge.before, merge.after, merge.alpha_after, merge.lines) == (0.5, 1, None, 1)


@pytest.mark.parametrize(
    "rows", [[], parse_ratings(A="1 2", B="1 2"), parse_ratings(A="1 1 1", B="U P not-this-lemma")]
)
def test_find_best_merges_is_empty_without_confused_senses(rows):
    ratings = LemmaRatings("x.n", rows)
    assert find_best_merges(ratings) == []
    assert len(build_confusion_matrix(ratings).counts) == len(ratings.senses)
