"""The dominance model, against reference values and exact enumeration."""

import time
from itertools import combinations_with_replacement, product
from math import comb, prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sensetag
from sensetag.dominance.methods.dominance_model import (
    compute_dominance_curves,
    compute_dominance_distribution,
    predict_dominance,
    predict_dominance_for_sizes,
)
from sensetag.dominance.methods.spectra import FrequencySpectrum
from sensetag.dominance.observations import load_spectrum

# By line count: percentages for 2, 3 and 4 senses without ties, and then with ties.
BNC_PERCENTAGES = {
    10: (83.21, 61.24, 40.00, 81.89, 67.40, 55.27),
    25: (88.86, 74.28, 59.30, 88.86, 79.22, 70.81),
    50: (92.33, 80.89, 69.04, 92.20, 85.18, 78.86),
    100: (94.60, 86.18, 76.79, 94.55, 89.53, 84.83),
    200: (96.16, 89.96, 82.84, 96.14, 92.50, 89.06),
    500: (97.69, 93.75, 88.94, 97.68, 95.42, 93.23),
}
SMALL_CORPUS_COUNTS = {1: 900, 2: 200, 3: 70, 5: 20, 40: 3} | dict.fromkeys(range(150, 400, 9), 1)
SPECTRA = {
    "zipf": load_spectrum("zipf"),
    "brown": load_spectrum("brown"),
    "bnc": load_spectrum("bnc"),
    "small corpus": FrequencySpectrum.from_counts(SMALL_CORPUS_COUNTS),
}


def predict_percentages(line_count, spectrum, ties):
    """Return the expected percentages for 2, 3 and 4 senses."""
    return [100 * sensetag.model(line_count, sense_count, spectrum, ties=ties).expected for sense_count in (2, 3, 4)]


@pytest.mark.parametrize("line_count", BNC_PERCENTAGES)
def test_model_matches_reference_values_for_bnc(line_count):
    without_ties = predict_percentages(line_count, "bnc", ties=False)
    with_ties = predict_percentages(line_count, "bnc", ties=True)
    assert without_ties + with_ties == pytest.approx(BNC_PERCENTAGES[line_count], abs=0.006)


def test_model_matches_reference_values_for_brown_and_zipf():
    assert predict_percentages(10, "brown", ties=False) == pytest.approx([80.45, 60.30, 40.00], abs=0.006)
    assert predict_percentages(100, "brown", ties=False) == pytest.approx([91.75, 82.35, 73.32], abs=0.006)
    assert predict_percentages(100, "zipf", ties=True) == pytest.approx([95.26, 90.69, 86.31], abs=0.006)
    probabilities = compute_dominance_distribution(FrequencySpectrum(counts=None), 101, 2)
    assert probabilities[100] / probabilities[51] == pytest.approx(334.8, abs=0.05)


def count_words_by_enumeration(item_counts, line_count, sense_count, ties):
    """Count the possible words by their commonest sense's frequency. `item_counts` starts at frequency 1."""
    word_counts = np.zeros(line_count + 1)
    for partition in combinations_with_replacement(range(1, line_count + 1), sense_count):
        frequencies = set(partition)
        has_ties = len(frequencies) < sense_count
        if sum(partition) != line_count or (has_ties and not ties):
            continue
        choice_counts = [comb(item_counts[frequency - 1], partition.count(frequency)) for frequency in frequencies]
        word_counts[max(partition)] += prod(choice_counts)
    return word_counts


@given(st.lists(st.integers(0, 6), min_size=12, max_size=12), st.integers(1, 12), st.integers(1, 5), st.booleans())
def test_model_matches_brute_force(item_counts, line_count, sense_count, ties):
    word_counts = count_words_by_enumeration(item_counts, line_count, sense_count, ties)
    total = word_counts.sum()
    spectrum = FrequencySpectrum.from_counts(dict(enumerate(item_counts, 1)))
    prediction = compute_dominance_curves(spectrum, 12, 5, ties).get_prediction(line_count, sense_count)
    distribution = compute_dominance_distribution(spectrum, line_count, sense_count, ties)
    assert distribution == pytest.approx(word_counts / (total or 1))
    if not total:
        assert (prediction.expected, prediction.low, prediction.high) == (None, None, None)
        return
    assert prediction.expected == pytest.approx(word_counts @ np.arange(line_count + 1) / total / line_count)
    for quantile, bound in ((0.05, prediction.low), (0.95, prediction.high)):
        frequency = round(bound * line_count)
        assert word_counts[:frequency].sum() - 1e-9 <= quantile * total <= word_counts[: frequency + 1].sum() + 1e-9


def test_model_predicts_nothing_for_more_senses_than_lines():
    assert sensetag.model(2, 3).expected is None


def test_model_flags_a_sparse_spectrum():
    assert sensetag.model(1500, 2, "brown").sparse
    assert not sensetag.model(500, 2, "bnc").sparse


def test_model_rejects_a_line_count_above_the_limit():
    with pytest.raises(sensetag.SensetagError, match="5,000 lines"):
        sensetag.model(10**9, 2)


@pytest.mark.parametrize("name", SPECTRA)
def test_prediction_does_not_overflow_or_underflow_at_the_line_limit(name):
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        prediction = predict_dominance(SPECTRA[name], 5000, 30)
    assert 1 / 30 < prediction.low <= prediction.high < 1
    assert 1 / 30 < prediction.expected < 1


def count_words_exactly(item_counts, line_count, sense_count, ties):
    """Count the possible words by their commonest sense's frequency, in arbitrary-precision integers."""
    count_by_size = {(0, 0): 1}
    word_counts = np.zeros(line_count + 1, object)
    for frequency, item_count in item_counts.items():
        previous_count = count_by_size.get((sense_count, line_count), 0)
        max_tied_count = item_count if ties else 1
        for (partial_senses, partial_lines), partial_count in list(count_by_size.items()):
            capacity = min(max_tied_count, sense_count - partial_senses, (line_count - partial_lines) // frequency)
            for tied_count in range(1, capacity + 1):
                size = (partial_senses + tied_count, partial_lines + tied_count * frequency)
                count_by_size[size] = count_by_size.get(size, 0) + partial_count * comb(item_count, tied_count)
        word_counts[frequency] = count_by_size.get((sense_count, line_count), 0) - previous_count
    return word_counts


@pytest.mark.parametrize("ties", [True, False])
def test_distribution_matches_integer_arithmetic_for_30_senses(ties):
    item_counts = {10: 10**12} | dict.fromkeys(range(20, 360, 10), 2)
    word_counts = count_words_exactly(item_counts, 5000, 30, ties)
    expected = (word_counts / word_counts.sum()).astype(float)
    spectrum = FrequencySpectrum.from_counts(item_counts, smoothed=False)
    assert compute_dominance_distribution(spectrum, 5000, 30, ties) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("name", SPECTRA)
def test_predictions_for_sizes_match_the_curves(name):
    curves = compute_dominance_curves(SPECTRA[name], 300, 12)
    sizes = product((1, 2, 13, 77, 300), (1, 2, 5, 12))
    for size, prediction in predict_dominance_for_sizes(SPECTRA[name], sizes).items():
        assert prediction == pytest.approx(curves.get_prediction(*size))
    assert predict_dominance_for_sizes(SPECTRA[name], []) == {}


def test_uncached_curves_take_under_200_ms():
    start_time = time.process_time()
    compute_dominance_curves.__wrapped__(SPECTRA["bnc"], 500, 10)
    assert time.process_time() - start_time < 0.2


def test_smoothing_matches_the_example_in_footnote_2():
    counts = {frequency: frequency**2 % 17 for frequency in range(1, 100)}
    expected = sum(counts[frequency] for frequency in range(59, 68)) / 9
    assert FrequencySpectrum.from_counts(counts).compute_item_counts(63)[63] == pytest.approx(expected)
