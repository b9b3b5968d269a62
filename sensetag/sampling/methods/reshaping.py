"""Change a scheme's bands and levels, preserving its quotas and line counts where possible."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from sensetag.errors import SensetagError
from sensetag.records.scheme import BY_RANK, MAX_BAND_COUNT, Grid, IntegerMatrix, Scheme
from sensetag.sampling.methods.grid_filling import Lexicon, fill_grid

_DEFAULT_FREQUENCY_BOUND = 200
_NEW_POLYSEMY_BAND_WIDTH = 5
_EMPTY_BAND_MIN_FREQUENCY = 10**9


def _resize_frequency_bounds(grid: Grid, bound_count: int) -> tuple[int, ...]:
    """Truncate or extend `grid.frequency`. A new band repeats the previous size, or halves the previous count."""
    bounds = list(grid.frequency[:bound_count])
    while len(bounds) < bound_count:
        last_bound = bounds[-1] if bounds else _DEFAULT_FREQUENCY_BOUND
        if grid.frequency_by == BY_RANK:
            bounds.append(last_bound)
        else:
            bounds.append(max(1, last_bound // 2))
    return tuple(bounds)


def _resize_polysemy_bounds(grid: Grid, bound_count: int) -> tuple[int, ...]:
    bounds = list(grid.polysemy[:bound_count])
    while len(bounds) < bound_count:
        next_bound = bounds[-1] + _NEW_POLYSEMY_BAND_WIDTH if bounds else 1
        bounds.append(next_bound)
    return tuple(bounds)


def _resize_matrix(matrix: IntegerMatrix, column_count: int, row_count: int, repeat_edge: bool) -> IntegerMatrix:
    """Truncate or pad `matrix`. The padding is zeros or, with `repeat_edge`, copies of the last column and row."""
    rows = []
    for row in matrix[:row_count]:
        padding_value = row[-1] if repeat_edge else 0
        padding = (padding_value,) * (column_count - len(row))
        rows.append(row[:column_count] + padding)
    padding_row = rows[-1] if repeat_edge else (0,) * column_count
    rows += [padding_row] * (row_count - len(rows))
    return tuple(rows)


def resize_grid(grid: Grid, column_count: int, row_count: int) -> Grid:
    """Return `grid` with `column_count` frequency bands and `row_count` polysemy bands.

    Bands are added and removed at the low-frequency end and at the high-polysemy end. A new cell has quota 0.
    """
    for band_count in (column_count, row_count):
        if not 1 <= band_count <= MAX_BAND_COUNT:
            raise SensetagError(f"An axis has 1 to {MAX_BAND_COUNT} bands, but `bands` specifies {band_count}.")
    return replace(
        grid,
        frequency=_resize_frequency_bounds(grid, column_count - 1),
        polysemy=_resize_polysemy_bounds(grid, row_count - 1),
        quotas=_resize_matrix(grid.quotas, column_count, row_count, repeat_edge=False),
        lines=_resize_matrix(grid.lines, column_count, row_count, repeat_edge=True),
    )


def _convert_counts_to_sizes(min_counts: Sequence[int], frequencies: np.ndarray) -> tuple[int, ...]:
    """Return the number of lemmas, at least 1, in each band that starts at one of `min_counts`."""
    band_ends = [int(np.count_nonzero(frequencies >= min_count)) for min_count in min_counts]
    return tuple(max(1, end - start) for start, end in pairwise([0, *band_ends]))


def _convert_sizes_to_counts(band_sizes: Sequence[int], frequencies: np.ndarray) -> tuple[int, ...]:
    """Return the lowest frequency in each band, raised where necessary to make the sequence strictly decreasing."""
    min_counts = []
    for band_end in accumulate(band_sizes):
        min_count = frequencies[:band_end].min(initial=_EMPTY_BAND_MIN_FREQUENCY)
        min_counts.append(int(min_count))
    for index in reversed(range(len(min_counts) - 1)):
        min_counts[index] = max(min_counts[index], min_counts[index + 1] + 1)
    return tuple(min_counts)


def convert_frequency_bands(grid: Grid, lexicon: Lexicon, frequency_by: str) -> Grid:
    """Return `grid` with the same bands, as nearly as ties allow, specified by rank or by count (`frequency_by`)."""
    if frequency_by == grid.frequency_by:
        return grid
    frequencies = lexicon.get_class_frequencies(grid.word_class)
    if frequency_by == BY_RANK:
        bounds = _convert_counts_to_sizes(grid.frequency, frequencies)
    else:
        bounds = _convert_sizes_to_counts(grid.frequency, frequencies)
    return replace(grid, frequency=bounds, frequency_by=frequency_by)


def merge_level_grids(scheme: Scheme) -> Scheme:
    """Return `scheme` with one grid per word class: its first, with the summed quotas of all that have its shape."""
    merged_grids = []
    for word_class in scheme.classes:
        class_grids = [grid for grid in scheme.grids if grid.word_class == word_class]
        first_grid = class_grids[0]
        quota_matrices = [grid.quotas for grid in class_grids if grid.shape == first_grid.shape]
        quota_rows = np.sum(quota_matrices, axis=0).tolist()
        merged_grids.append(replace(first_grid, level="", quotas=tuple(map(tuple, quota_rows))))
    return replace(scheme, grids=tuple(merged_grids))


def _divide_quota(quota: int, capacities: Sequence[int]) -> list[int]:
    """Divide `quota` as evenly as `capacities` allow, since the purpose of a further axis is to compare its levels."""
    quotas = [0] * len(capacities)
    for _ in range(min(quota, sum(capacities))):
        open_indices = [index for index, capacity in enumerate(capacities) if quotas[index] < capacity]
        next_index = min(open_indices, key=lambda index: (quotas[index], -capacities[index]))
        quotas[next_index] += 1
    return quotas


def _split_grid(grid: Grid, lexicon: Lexicon) -> list[Grid]:
    """Return a copy of `grid` for each level in its word class, with each cell's quota divided among the copies."""
    class_indices = lexicon.find_class_indices(grid.word_class)
    levels = sorted(set(lexicon.levels[class_indices]))
    level_grids = [replace(grid, level=level) for level in levels] or [grid]

    cells = fill_grid(Scheme(tuple(level_grids)), lexicon).cells
    cells_per_grid = len(cells) // len(level_grids)
    for cell_index in range(cells_per_grid):
        level_cells = cells[cell_index::cells_per_grid]
        capacities = [cell.eligible for cell in level_cells]
        quotas = _divide_quota(level_cells[0].quota, capacities)
        for cell, quota in zip(level_cells, quotas, strict=True):
            level_grid = level_grids[cell.grid]
            level_grids[cell.grid] = level_grid.replace_cell(cell.row, cell.column, quota, cell.lines_per_lemma)
    return level_grids


def split_grids_by_level(scheme: Scheme, lexicon: Lexicon) -> Scheme:
    """Return `scheme` with one grid for each word class and each level of the further axis."""
    level_grids = []
    for grid in merge_level_grids(scheme).grids:
        level_grids.extend(_split_grid(grid, lexicon))
    return replace(scheme, grids=tuple(level_grids))
