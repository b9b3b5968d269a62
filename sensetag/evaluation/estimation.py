"""Estimate recall on the lexicon and on running text from a drawn sample, and describe the estimates' coverage."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sensetag.evaluation.methods.stratified_estimates import (
    LemmaCredit,
    LemmaInclusion,
    Stratum,
    build_strata,
    estimate_stratified_score,
)
from sensetag.evaluation.records.scores import PopulationEstimates, SystemEstimate
from sensetag.records.formatting import format_count, format_percent
from sensetag.records.gold import GoldLemma
from sensetag.records.sampling import Cell, CellTotals, FilledGrid

NO_SAMPLE_ESTIMATES = PopulationEstimates(
    systems=[],
    summary=(
        "There are no estimates for the lexicon or for running text: they need lemmas that the project drew at random."
    ),
)
_TOLERANCE = 1e-9


class SamplingDesign(NamedTuple):
    """How the gold standard was sampled."""

    filled_grid: FilledGrid
    drawn_lemmas: Mapping[str, LemmaInclusion]
    """The cell and inclusion probability of each randomly drawn lemma."""
    random_line_ids: frozenset[str]
    """The lines before their lemma's first untagged line. Later lines may have been selected by sorting or a rule."""


class _GridProportions(NamedTuple):
    """Proportions of the entire grid's lemmas and tokens."""

    lemmas: float
    tokens: float


def compute_accuracy_estimates(
    design: SamplingDesign, lemmas: Sequence[GoldLemma], line_credits_by_system: Mapping[str, np.ndarray]
) -> PopulationEstimates:
    """Estimate each system's recall on the lexicon and on running text.

    Each array in `line_credits_by_system` has one credit for each line of `lemmas`, in order.
    """
    lemma_names = [lemma.lemma for lemma in lemmas]
    lemma_indices = np.repeat(np.arange(len(lemmas)), [len(lemma.all_tags) for lemma in lemmas])
    is_random_line = _build_random_line_mask(design, lemmas)
    line_counts = np.bincount(lemma_indices, is_random_line).astype(int).tolist()
    scored_lemmas = {name for name, line_count in zip(lemma_names, line_counts, strict=True) if line_count}
    strata = build_strata(design.filled_grid, design.drawn_lemmas, scored_lemmas)
    if not strata:
        return PopulationEstimates(
            systems=[],
            summary="There are no estimates yet: no drawn lemma has gold lines at the start of its random order.",
        )

    system_estimates = []
    for system_name, line_credits in line_credits_by_system.items():
        lemma_credits = np.bincount(lemma_indices, line_credits * is_random_line).tolist()
        credit_by_lemma = {}
        for lemma_name, credit, line_count in zip(lemma_names, lemma_credits, line_counts, strict=True):
            credit_by_lemma[lemma_name] = LemmaCredit(credit=credit, line_count=line_count)
        estimate = SystemEstimate(
            name=system_name,
            lexicon=estimate_stratified_score(strata, credit_by_lemma, by_frequency=False),
            text=estimate_stratified_score(strata, credit_by_lemma, by_frequency=True),
        )
        system_estimates.append(estimate)
    undrawn_lemma_count = len(set(lemma_names) - set(design.drawn_lemmas))
    return _build_population_estimates(design, strata, system_estimates, undrawn_lemma_count)


def _build_random_line_mask(design: SamplingDesign, lemmas: Sequence[GoldLemma]) -> np.ndarray:
    mask: list[bool] = []
    for lemma in lemmas:
        mask += [tag.id in design.random_line_ids for tag in lemma.all_tags]
    return np.array(mask)


def _build_population_estimates(
    design: SamplingDesign, strata: Sequence[Stratum], system_estimates: list[SystemEstimate], undrawn_lemma_count: int
) -> PopulationEstimates:
    """Combine the systems' estimates with a description of their coverage."""
    filled_grid = design.filled_grid
    totals = CellTotals.from_cells(filled_grid.cells)
    coverage = _GridProportions(
        lemmas=min(1.0, sum(stratum.population_size for stratum in strata) / totals.lemmas),
        tokens=min(1.0, sum(stratum.token_count for stratum in strata) / totals.tokens),
    )
    covered_cell_names = {stratum.cell_name for stratum in strata}
    uncovered_cells = [cell for cell in filled_grid.cells if cell.lemmas and cell.name not in covered_cell_names]
    scored_lemma_count = sum(len(stratum.scored_lemmas) for stratum in strata)
    grid_titles = "; ".join(grid.title.lower() for grid in filled_grid.scheme.grids)
    sentences = [
        f"From {format_count(scored_lemma_count, 'lemma')} drawn at random, the estimates cover "
        f"{format_percent(coverage.lemmas, 1)} of the {format_count(totals.lemmas, 'lemma')} on the grid "
        f"({grid_titles}) and {format_percent(coverage.tokens, 1)} of their tokens."
    ]
    sentences += _describe_coverage_gaps(totals, coverage, uncovered_cells)
    sentences += _describe_sample_limitations(design, scored_lemma_count, undrawn_lemma_count)
    return PopulationEstimates(
        systems=system_estimates,
        summary=" ".join(sentences),
        lemma_share=coverage.lemmas,
        token_share=coverage.tokens,
        uncovered=tuple(cell.name for cell in uncovered_cells),
    )


def _describe_coverage_gaps(totals: CellTotals, coverage: _GridProportions, uncovered_cells: list[Cell]) -> list[str]:
    """Return sentences on the unsampled cells, and on the ineligible lemmas of the sampled cells."""
    uncovered_totals = CellTotals.from_cells(uncovered_cells)
    uncovered = _GridProportions(
        lemmas=uncovered_totals.lemmas / totals.lemmas, tokens=uncovered_totals.tokens / totals.tokens
    )
    ineligible = _GridProportions(
        lemmas=1 - coverage.lemmas - uncovered.lemmas, tokens=1 - coverage.tokens - uncovered.tokens
    )
    sentences = []
    if uncovered_cells:
        cell_names = ", ".join(cell.name for cell in uncovered_cells)
        sentences.append(f"They do not cover the cells {cell_names} ({_format_proportions(uncovered)}).")
    if ineligible.lemmas > _TOLERANCE:
        sentences.append(
            "They leave out the lemmas in sampled cells that were too rare to draw or set aside "
            f"({_format_proportions(ineligible)})."
        )
    return sentences


def _describe_sample_limitations(
    design: SamplingDesign, scored_lemma_count: int, undrawn_lemma_count: int
) -> list[str]:
    """Return sentences on the lemmas that the estimates ignore, and on non-proportional line sampling."""
    sentences = []
    if undrawn_lemma_count:
        count_text = format_count(undrawn_lemma_count, "lemma")
        sentences.append(f"Not used, being pinned or otherwise not drawn: {count_text}.")
    if unscored_lemma_count := len(design.drawn_lemmas) - scored_lemma_count:
        count_text = format_count(unscored_lemma_count, "lemma")
        sentences.append(f"Drawn, but with no random lines to score, and taken to be like their cells: {count_text}.")
    if spread_field := design.filled_grid.scheme.draw.spread:
        sentences.append(f"Lines were spread evenly across {spread_field}, which running text is not.")
    return sentences


def _format_proportions(proportions: _GridProportions) -> str:
    lemma_percentage = format_percent(proportions.lemmas, 1)
    token_percentage = format_percent(max(0.0, proportions.tokens), 1)
    return f"{lemma_percentage} of lemmas, {token_percentage} of tokens"
