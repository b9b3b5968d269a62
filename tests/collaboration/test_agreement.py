"""Observed agreement, alpha, kappa and their intervals."""

import random
from itertools import combinations
from operator import attrgetter

import pytest
from nltk.metrics.agreement import AnnotationTask
from nltk.metrics.distance import masi_distance
from pytest import approx

from benchmarks import crowd_sets
from sensetag.collaboration.methods.agreement_measures import (
    build_agreement_report,
    compute_agreement,
    compute_alpha,
    compute_observed_agreement,
)
from sensetag.collaboration.methods.ratings import LemmaRatings
from sensetag.collaboration.records import PairOrigin
from tests.collaboration.helpers import MASC_REFERENCE_STATISTICS, summarize_lemma_statistics
from tests.support.synthetic_ratings import parse_ratings, simulate_ratings

TAG_ORIGINS = ("typed", "imported", "rule", "suggestion")


def compute_lemma_agreement(rows, **options):
    return compute_agreement([LemmaRatings("x.n", rows)], **options)


def build_nltk_task(rows):
    triples = [(annotator, line_id, frozenset(senses)) for line_id, annotator, senses, _ in rows]
    return AnnotationTask(triples, masi_distance)


def test_report_matches_masc_reference(data):
    rows_by_lemma = crowd_sets.group_ratings_by_lemma(crowd_sets.read_masc_rows(data))
    lemmas = [LemmaRatings(lemma, rows) for lemma, rows in rows_by_lemma.items()]
    report = build_agreement_report(lemmas, {})
    assert summarize_lemma_statistics(report) == MASC_REFERENCE_STATISTICS
    assert all(statistics.alpha_low is None for statistics in report.pairs.values())


def test_alpha_matches_nltk_on_erk_data(data):
    rows = crowd_sets.read_erk_rows(data)
    assert len({row.annotator for row in rows}) == 8
    assert all(row.keyword.isalpha() for row in rows)
    for lemma, ratings in crowd_sets.group_ratings_by_lemma(rows).items():
        alpha = compute_agreement([LemmaRatings(lemma, ratings)]).alpha
        if alpha is not None:
            assert alpha == approx(build_nltk_task(ratings).alpha())


def test_agreement_ignores_missing_labels():
    statistics = compute_lemma_agreement(parse_ratings(A="1 1 2", B="1 1 -", C="- 1 2"))
    assert (statistics.items, statistics.labels, statistics.observed, statistics.alpha) == (3, 7, 1, 1)
    assert "too few" in statistics.remark


@pytest.mark.parametrize("with_intervals", [True, False])
def test_item_count_is_line_count_for_three_annotators(with_intervals):
    rows = parse_ratings(A="1 1 2", B="1 2 2", C="1 1 -")
    assert compute_lemma_agreement(rows, with_intervals=with_intervals).items == 3


def test_alpha_is_undefined_for_single_label():
    statistics = compute_lemma_agreement(parse_ratings(A="1 " * 40, B="1 " * 40))
    assert statistics.observed == statistics.commonest == 1
    assert (statistics.alpha, statistics.alpha_low, statistics.kappa) == (None, None, None)
    assert 0.9 < statistics.observed_low < statistics.observed_high == 1
    assert "undefined" in statistics.remark


def test_remark_explains_low_alpha_for_dominant_sense():
    statistics = compute_lemma_agreement(parse_ratings(A="1 " * 100, B="1 " * 99 + "2"))
    assert (statistics.observed, statistics.alpha, statistics.kappa) == approx((0.99, 0, 0))
    assert "one sense dominates" in statistics.remark


@pytest.mark.parametrize("rows", [[], parse_ratings(A="1 2 -", B="- - 1")])
def test_agreement_is_undefined_without_label_pairs(rows):
    ratings = LemmaRatings("x.n", rows)
    report = build_agreement_report([ratings], {"x.n": "AZ"})
    assert report.overall == report.cells["AZ"] == report.lemmas["x.n"] == compute_agreement([])
    assert report.overall == compute_lemma_agreement(rows, pair=("A", "B"))
    assert report.overall.items == 0
    assert report.overall.observed is None
    assert report.pairs == report.origins == {}
    assert compute_observed_agreement(ratings) == (0, None)
    assert compute_alpha(ratings) is None


@pytest.mark.parametrize("seed", range(6))
def test_alpha_matches_nltk(seed):
    multi_sense_probability = 0.3 if seed % 2 else 0.0
    rows, _ = simulate_ratings(
        seed, accuracies=(0.9, 0.8, 0.7, 0.5), multi_sense_probability=multi_sense_probability, missing_probability=0.3
    )
    ratings = LemmaRatings("x.n", rows)
    statistics = compute_agreement([ratings])
    assert statistics.alpha == approx(build_nltk_task(rows).alpha()) == compute_alpha(ratings)
    assert compute_observed_agreement(ratings) == approx((statistics.items, statistics.observed))


@pytest.mark.parametrize("multi_sense_probability", [0, 0.3])
def test_kappa_matches_nltk(multi_sense_probability):
    rows, _ = simulate_ratings(1, multi_sense_probability=multi_sense_probability)
    task = build_nltk_task(rows)
    assert compute_lemma_agreement(rows).observed == approx(task.avg_Ao())
    for pair in combinations("ABC", 2):
        assert compute_lemma_agreement(rows, pair=pair).kappa == approx(task.weighted_kappa_pairwise(*pair))
    if not multi_sense_probability:
        assert compute_lemma_agreement(rows, pair=("B", "A")).kappa == approx(task.kappa_pairwise("A", "B"))
        assert compute_lemma_agreement(rows).kappa == approx(task.multi_kappa())


def test_chance_agreement_is_computed_per_lemma():
    first_lemma = LemmaRatings("x", parse_ratings(A="1 1 2 2", B="1 2 1 2"))
    second_lemma = LemmaRatings("y", parse_ratings(A="3 3 4 4", B="3 4 3 4"))
    pooled = compute_agreement([first_lemma, second_lemma])
    assert pooled.alpha == approx(compute_agreement([first_lemma]).alpha)
    assert (pooled.kappa, pooled.commonest) == approx((0, 0.5))


def test_coarse_ratings_resolve_nested_parents():
    rows = parse_ratings(A="1a 1ai|1b 2 x", B="1b 1 2 y")
    ratings = LemmaRatings("x.n", rows, {"1a": "1", "1b": "1", "1ai": "1a", "2": "", "x": "y", "y": "x"})
    assert ratings.senses == ["1", "2", "x"]
    assert compute_observed_agreement(ratings) == (4, 1)


def test_report_groups_agreement_by_origin():
    rule_rows = parse_ratings(A="1 2", B="1 2", C="- -")
    rows = [(line_id, annotator, senses, "rule") for line_id, annotator, senses, _ in rule_rows]
    rows += parse_ratings(A="- - 1 2", B="- - 2 1", C="1 1")
    report = build_agreement_report([LemmaRatings("x.n", rows)], {})
    assert {origin: (row.items, row.labels, row.observed) for origin, row in report.origins.items()} == {
        PairOrigin.BOTH_MANUAL: (2, 4, 0),
        PairOrigin.ONE_PROPOSED: (2, 6, 0.5),
        PairOrigin.BOTH_PROPOSED: (2, 4, 1),
    }


def test_report_matches_compute_agreement_for_any_row_order():
    rows_by_lemma = {}
    for seed in range(3):
        rows, _ = simulate_ratings(seed, multi_sense_probability=0.1, missing_probability=0.2, origins=TAG_ORIGINS)
        rows_by_lemma[f"w{seed}"] = rows
    lemmas = [LemmaRatings(lemma, rows) for lemma, rows in rows_by_lemma.items()]
    cell_by_lemma = {"w0": "AZ", "w1": "AZ"}
    report = build_agreement_report(lemmas, cell_by_lemma)
    assert report.overall == compute_agreement(lemmas)
    assert report.cells == {"AZ": compute_agreement(lemmas[:2])}
    assert report.lemmas["w2"] == compute_agreement(lemmas[2:])
    for pair in combinations("ABC", 2):
        assert report.pairs[pair] == approx(compute_agreement(lemmas, pair=pair), abs=1e-5)
    for origin in PairOrigin:
        assert report.origins[origin] == approx(compute_agreement(lemmas, origin=origin), abs=1e-5)
    assert not build_agreement_report(lemmas, cell_by_lemma, min_shared_lines=180).pairs

    shuffled_lemmas = []
    for lemma, rows in rows_by_lemma.items():
        shuffled_rows = random.Random(0).sample(rows, len(rows))
        shuffled_lemmas.append(LemmaRatings(lemma, shuffled_rows))
    assert build_agreement_report(shuffled_lemmas, cell_by_lemma) == report


def test_report_omits_pair_intervals_for_many_annotators():
    rows, _ = simulate_ratings(0, accuracies=[0.8] * 14, missing_probability=0.3)
    report = build_agreement_report([LemmaRatings("x.n", rows)], {})
    statistics = compute_lemma_agreement(rows, pair=("A", "N"))
    interval_fields = [field for field in statistics._fields if field.endswith(("low", "high"))]
    expected = statistics._replace(**dict.fromkeys(interval_fields))
    assert report.pairs["A", "N"] == approx(expected)


@pytest.mark.parametrize(("lemma_count", "line_count"), [(1, 100), (8, 40)])
def test_intervals_have_nominal_coverage(lemma_count, line_count):
    population_rows, _ = simulate_ratings(-1, line_count=20000, missing_probability=0.1)
    population = compute_lemma_agreement(population_rows)
    trials = []
    for trial_index in range(150):
        lemmas = []
        for lemma_index in range(lemma_count):
            rows, _ = simulate_ratings(f"{trial_index} {lemma_index}", line_count, missing_probability=0.1)
            lemmas.append(LemmaRatings(f"w{lemma_index}", rows))
        trials.append(compute_agreement(lemmas))
    for measure in ("observed", "alpha", "kappa"):
        true_value = attrgetter(measure)(population)
        get_interval = attrgetter(f"{measure}_low", f"{measure}_high")
        covering_count = sum(low <= true_value <= high for low, high in map(get_interval, trials))
        assert 0.88 <= covering_count / len(trials) <= 0.99
