"""The scheme of Kilgarriff (1997), Table 1, and that scheme scaled to a smaller corpus."""

import numpy as np

from sensetag.records.scheme import ALL_CLASSES, Grid, IntegerMatrix, Scheme
from sensetag.sampling.methods.grid_filling import Lexicon, fill_grid

_PAPER_BAND_SIZES = (200, 1000, 5000)
_PAPER_POLYSEMY_BOUNDS = (1, 4, 9)
_PAPER_QUOTAS = ((0, 10, 15, 20), (0, 25, 20, 20), (10, 25, 15, 0), (15, 15, 10, 0))
_PAPER_SAMPLE_SIZE = sum(map(sum, _PAPER_QUOTAS))
_PAPER_LINE_STEP = 40
_PAPER_ELIGIBLE_LEMMAS = 7000
"""The approximate number of WordNet nouns with 160 lines in the BNC, the paper's smallest line count."""

_MIN_STEP_COUNT = 4
"""The lines per lemma, in steps, of the least frequent and least polysemous cell."""
_CANDIDATE_LINE_STEPS = (_PAPER_LINE_STEP, 30, 25, 20, 15, 10, 5, 4, 3, 2, 1)
_SUFFICIENT_LEMMA_COUNT = 1000
_SUFFICIENT_LEMMA_PROPORTION = 0.8
_MAX_UNROUNDED_LINE_COUNT = 20
_LINE_COUNT_MULTIPLE = 5


def build_stepped_line_counts(step: int, row_count: int = 4, column_count: int = 4) -> IntegerMatrix:
    """Return the lines per lemma of each cell, as multiples of `step`.

    The least frequent and least polysemous cell has four steps. Each higher band on either axis adds one.
    """
    line_counts = []
    for row in range(row_count):
        min_step_count = _MIN_STEP_COUNT + row
        step_counts = reversed(range(min_step_count, min_step_count + column_count))
        line_counts.append(tuple(step * step_count for step_count in step_counts))
    return tuple(line_counts)


def _build_paper_grid(word_class: str, band_sizes: tuple[int, ...], step: int) -> Grid:
    return Grid(
        word_class=word_class,
        frequency=band_sizes,
        polysemy=_PAPER_POLYSEMY_BOUNDS,
        quotas=_PAPER_QUOTAS,
        lines=build_stepped_line_counts(step),
    )


def build_paper_scheme() -> Scheme:
    """Return the scheme of the paper's Table 1: 200 nouns and 54,800 lines."""
    grid = _build_paper_grid("n", _PAPER_BAND_SIZES, _PAPER_LINE_STEP)
    return Scheme((grid,))


def _count_eligible_lemmas(frequencies: np.ndarray, step: int) -> int:
    """Return the number of lemmas that have enough lines for the cell with the smallest line count."""
    return int(np.count_nonzero(frequencies >= _MIN_STEP_COUNT * step))


def _select_line_step(frequencies: np.ndarray) -> int:
    """Return the largest candidate step at which sufficient lemmas are eligible, or else 1."""
    min_eligible_count = min(_SUFFICIENT_LEMMA_COUNT, _SUFFICIENT_LEMMA_PROPORTION * len(frequencies))
    for step in _CANDIDATE_LINE_STEPS:
        if _count_eligible_lemmas(frequencies, step) >= min_eligible_count:
            return step
    return 1


def _scale_band_sizes(eligible_count: int) -> tuple[int, ...]:
    """Return the paper's band sizes, reduced in proportion to `eligible_count`, to two significant figures."""
    scale = min(1.0, eligible_count / _PAPER_ELIGIBLE_LEMMAS)
    rounded_sizes = [float(f"{size * scale:.2g}") for size in _PAPER_BAND_SIZES]
    return tuple(max(1, int(size)) for size in rounded_sizes)


def build_scaled_grid(lexicon: Lexicon, word_class: str) -> Grid:
    """Return the paper's grid for `word_class`, with bands, quotas and line counts reduced to fit `lexicon`.

    A class with no more lemmas than the paper's sample is sampled exhaustively, in four bands of equal size.
    """
    frequencies = lexicon.get_class_frequencies(word_class)
    step = _select_line_step(frequencies)
    is_exhaustive = len(frequencies) <= _PAPER_SAMPLE_SIZE
    if is_exhaustive:
        band_count = len(_PAPER_BAND_SIZES) + 1
        band_size = max(1, len(frequencies) // band_count)
        band_sizes = (band_size,) * len(_PAPER_BAND_SIZES)
    else:
        band_sizes = _scale_band_sizes(_count_eligible_lemmas(frequencies, step))
    grid = _build_paper_grid(word_class, band_sizes, step)

    for cell in fill_grid(Scheme((grid,)), lexicon).cells:
        top_members = cell.members if is_exhaustive else cell.members[: cell.quota]
        usable_frequencies = [entry.frequency for entry in top_members if entry.frequency >= step]
        line_count = min([cell.lines_per_lemma, *usable_frequencies])
        if line_count > _MAX_UNROUNDED_LINE_COUNT:
            line_count -= line_count % _LINE_COUNT_MULTIPLE
        grid = grid.replace_cell(cell.row, cell.column, len(usable_frequencies), line_count)
    return grid


def build_scaled_scheme(lexicon: Lexicon) -> Scheme:
    """Return a scheme with one scaled grid, for nouns as in the paper.

    A dictionary with few nouns is assumed to have been chosen for its lemmas, so the grid then covers all classes.
    """
    noun_count = len(lexicon.find_class_indices("n"))
    word_class = "n" if noun_count >= _SUFFICIENT_LEMMA_COUNT else ALL_CLASSES
    return Scheme((build_scaled_grid(lexicon, word_class),))
