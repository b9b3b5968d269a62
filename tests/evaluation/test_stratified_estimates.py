"""Check the estimates for the lexicon and for running text by enumeration and simulation."""

from itertools import combinations

import numpy as np
import pytest
from pytest import approx

from sensetag.evaluation.methods.stratified_estimates import (
    LemmaCredit,
    LemmaInclusion,
    Stratum,
    build_strata,
    estimate_stratified_score,
)
from sensetag.records.sampling import LexiconEntry
from sensetag.records.scheme import Grid, Scheme
from sensetag.sampling.methods.grid_filling import Lexicon, compute_inclusion_probabilities, draw_lemmas, fill_grid

LEXICON_SIZE = 600
LINES_PER_LEMMA = 40
SAMPLE_COUNT = 400


def simulate_lexicon(rng):
    """Return lexicon entries and each lemma's true recall, which is lower for frequent and polysemous lemmas."""
    ranks = np.arange(1, LEXICON_SIZE + 1)
    sense_counts = 1 + rng.poisson(12 / ranks**0.3)
    noise = rng.normal(0, 0.08, LEXICON_SIZE)
    recalls = np.clip(0.35 + 0.08 * np.log(ranks) - 0.01 * sense_counts + noise, 0, 1)
    entries = []
    recall_by_lemma = {}
    for rank, sense_count, recall in zip(ranks.tolist(), sense_counts.tolist(), recalls, strict=True):
        lemma = f"w{rank}.n"
        entries.append(LexiconEntry(lemma=lemma, frequency=200_000 // (rank + 5), senses=sense_count))
        recall_by_lemma[lemma] = recall
    return entries, recall_by_lemma


def simulate_sample(rng, filled_grid, recall_by_lemma, seed):
    """Draw and score a sample of lemmas, and return its strata and each lemma's credit."""
    lemmas = []
    for cell in filled_grid.cells:
        lemmas += draw_lemmas(cell, seed)
    inclusion_by_lemma = {}
    for lemma, probability in compute_inclusion_probabilities([filled_grid], lemmas).items():
        inclusion_by_lemma[lemma] = LemmaInclusion(
            cell_name=filled_grid.cell_by_lemma[lemma].name, probability=probability
        )
    credit_by_lemma = {}
    for lemma in lemmas:
        credit = rng.binomial(LINES_PER_LEMMA, recall_by_lemma[lemma])
        credit_by_lemma[lemma] = LemmaCredit(credit=credit, line_count=LINES_PER_LEMMA)
    return build_strata(filled_grid, inclusion_by_lemma, credit_by_lemma), credit_by_lemma


def compute_population_recall(filled_grid, recall_by_lemma, by_frequency):
    """Return the true recall over the lemmas that can be drawn."""
    entries = []
    for cell in filled_grid.cells:
        if cell.quota:
            entries.extend(cell.pool)
    recalls = [recall_by_lemma[entry.lemma] for entry in entries]
    frequencies = [entry.frequency for entry in entries]
    return np.average(recalls, weights=frequencies if by_frequency else None)


@pytest.mark.parametrize("by_frequency", [False, True])
def test_estimate_averaged_over_all_samples_equals_population_recall(by_frequency):
    frequency_by_lemma = {"a": 90, "b": 60, "c": 45, "d": 30, "e": 25, "f": 20}
    credits = {"a": 3, "b": 5, "c": 4, "d": 7, "e": 6, "f": 8}
    credit_by_lemma = {lemma: LemmaCredit(credit=credit, line_count=10) for lemma, credit in credits.items()}
    weights = list(frequency_by_lemma.values()) if by_frequency else None
    expected = np.average([credit / 10 for credit in credits.values()], weights=weights)

    estimates = []
    for lemmas in combinations(frequency_by_lemma, 3):
        stratum = Stratum(
            cell_name="A",
            population_size=6,
            token_count=270,
            squared_frequency_sum=15650,
            scored_lemmas=list(lemmas),
            frequencies=np.array([frequency_by_lemma[lemma] for lemma in lemmas]),
        )
        estimates.append(estimate_stratified_score([stratum], credit_by_lemma, by_frequency).value)

    assert np.mean(estimates) == approx(expected)


@pytest.mark.parametrize("by_frequency", [False, True])
def test_estimate_is_unbiased_where_unweighted_mean_is_biased(by_frequency):
    """Frequent and polysemous lemmas have lower recall, and a much higher inclusion probability."""
    rng = np.random.default_rng(3)
    entries, recall_by_lemma = simulate_lexicon(rng)
    grid = Grid(
        word_class="n",
        frequency=(40, 160),
        polysemy=(3,),
        quotas=((0, 8, 8), (14, 10, 6)),
        lines=((LINES_PER_LEMMA,) * 3,) * 2,
    )
    filled_grid = fill_grid(Scheme((grid,)), Lexicon(entries))
    expected = compute_population_recall(filled_grid, recall_by_lemma, by_frequency)

    estimates = []
    unweighted_means = []
    for seed in range(SAMPLE_COUNT):
        strata, credit_by_lemma = simulate_sample(rng, filled_grid, recall_by_lemma, seed)
        estimates.append(estimate_stratified_score(strata, credit_by_lemma, by_frequency))
        unweighted_means.append(np.mean([credit / line_count for credit, line_count in credit_by_lemma.values()]))

    values = np.array([estimate.value for estimate in estimates])
    standard_error = values.std() / SAMPLE_COUNT**0.5
    coverage = np.mean([estimate.low <= expected <= estimate.high for estimate in estimates])
    assert abs(values.mean() - expected) < 3 * standard_error < 0.005
    assert 0.9 < coverage < 0.99
    assert abs(np.mean(unweighted_means) - expected) > 0.03
