"""Allocate a budget of lemmas and lines to cells, under the constraints of Kilgarriff (1997), section 6.1."""

import heapq
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sensetag.errors import SensetagError
from sensetag.records.formatting import format_count
from sensetag.records.sampling import Cell, CellTotals, FilledGrid
from sensetag.records.scheme import Scheme
from sensetag.sampling.methods.preset_schemes import build_stepped_line_counts

QUOTA_MULTIPLE = 5
MIN_QUOTA_LEMMAS = 10
NEGLIGIBLE_CELL_PROPORTION = 1 / 6
"""A cell gets no quota if its lemma count and its token count are both below this proportion of the grid's mean."""
_MAX_SAMPLE_SIZE_TRIALS = 20


class _WeightedCell(NamedTuple):
    cell: Cell
    weight: float
    step_count: int
    """The cell's lines per lemma, in steps."""

    def compute_capacity(self, lines_per_lemma: int) -> int:
        """Return the largest valid quota that the lemmas with a frequency of at least `lines_per_lemma` can fill."""
        eligible_count = bisect_right(self.cell.members, -lines_per_lemma, key=lambda entry: -entry.frequency)
        if eligible_count < MIN_QUOTA_LEMMAS:
            return 0
        return eligible_count - eligible_count % QUOTA_MULTIPLE


class _Allocation(NamedTuple):
    """The quota and the lines per lemma of each cell."""

    quotas: list[int]
    line_counts: list[int]

    @property
    def total_lemmas(self) -> int:
        return sum(self.quotas)

    @property
    def total_lines(self) -> int:
        return sum(quota * line_count for quota, line_count in zip(self.quotas, self.line_counts, strict=True))


def _compute_cell_weight(cell: Cell, grid_cells: Sequence[Cell]) -> float:
    """Return the square root of the cell's lemma count times the cube root of its band's mean frequency.

    These simple powers approximate the quotas that the paper set manually. A negligible cell has weight 0.
    """
    grid_totals = CellTotals.from_cells(grid_cells)
    min_proportion = NEGLIGIBLE_CELL_PROPORTION / len(grid_cells)
    has_few_lemmas = cell.lemmas < min_proportion * grid_totals.lemmas
    has_few_tokens = cell.tokens < min_proportion * grid_totals.tokens
    if not cell.lemmas or (has_few_lemmas and has_few_tokens):
        return 0
    band_cells = [grid_cell for grid_cell in grid_cells if grid_cell.column == cell.column]
    band_totals = CellTotals.from_cells(band_cells)
    mean_frequency = band_totals.tokens / band_totals.lemmas
    return cell.lemmas ** (1 / 2) * mean_frequency ** (1 / 3)


def _build_weighted_cell(cell: Cell, filled_grid: FilledGrid) -> _WeightedCell:
    grid_cells = [grid_cell for grid_cell in filled_grid.cells if grid_cell.grid == cell.grid]
    column_count, row_count = filled_grid.scheme.grids[cell.grid].shape
    step_counts = build_stepped_line_counts(1, row_count, column_count)
    return _WeightedCell(
        cell=cell, weight=_compute_cell_weight(cell, grid_cells), step_count=step_counts[cell.row][cell.column]
    )


def _allocate_remainder(quotas: list[int], capacities: Sequence[int], ranked_indices: Sequence[int]) -> None:
    """Add a last `QUOTA_MULTIPLE` lemmas to `quotas`, in place, when no cell with a quota has capacity for them.

    A cell without a quota takes them, together with enough lemmas from another cell to reach `MIN_QUOTA_LEMMAS`.
    `ranked_indices` lists the cells in descending order of weight.
    """
    empty_indices = [index for index in ranked_indices if not quotas[index]]
    filled_indices = [index for index in ranked_indices if quotas[index]]
    if not empty_indices or not filled_indices:
        return
    if donor_indices := [index for index in filled_indices if quotas[index] > MIN_QUOTA_LEMMAS]:
        quotas[donor_indices[-1]] -= QUOTA_MULTIPLE
        quotas[empty_indices[0]] = MIN_QUOTA_LEMMAS
    elif recipient_indices := [index for index in empty_indices if capacities[index] > MIN_QUOTA_LEMMAS]:
        quotas[filled_indices[-1]] = 0
        quotas[recipient_indices[0]] = MIN_QUOTA_LEMMAS + QUOTA_MULTIPLE


def _apportion_quotas(weights: Sequence[float], capacities: Sequence[int], lemma_count: int) -> list[int]:
    """Divide `lemma_count` among cells by the Sainte-Laguë method.

    A cell's first increment is `MIN_QUOTA_LEMMAS`, and each later one is `QUOTA_MULTIPLE`. The total is less than
    `lemma_count` only if `capacities` make it unreachable.
    """
    ranked_indices = [index for index, weight in enumerate(weights) if weight and capacities[index]]
    ranked_indices.sort(key=lambda index: -weights[index])
    # The quotients are negated for the min-heap. A sorted list is already a heap.
    heap = [(-weights[index] / (MIN_QUOTA_LEMMAS / 2), index) for index in ranked_indices]

    quotas = [0] * len(weights)
    remaining_count = lemma_count
    while heap and remaining_count:
        _, index = heapq.heappop(heap)
        increment = QUOTA_MULTIPLE if quotas[index] else MIN_QUOTA_LEMMAS
        if increment <= min(remaining_count, capacities[index] - quotas[index]):
            quotas[index] += increment
            remaining_count -= increment
            quotient = weights[index] / (quotas[index] + QUOTA_MULTIPLE / 2)
            heapq.heappush(heap, (-quotient, index))
    if remaining_count:
        _allocate_remainder(quotas, capacities, ranked_indices)
    return quotas


def _build_allocation(cells: Sequence[_WeightedCell], lemma_count: int, step: int, extra_lines: int) -> _Allocation:
    """Apportion `lemma_count` when a cell's lines per lemma are its step count times `step`, plus `extra_lines`."""
    weights = [cell.weight for cell in cells]
    line_counts = [step * cell.step_count + extra_lines for cell in cells]
    capacities = [cell.compute_capacity(line_count) for cell, line_count in zip(cells, line_counts, strict=True)]
    return _Allocation(quotas=_apportion_quotas(weights, capacities, lemma_count), line_counts=line_counts)


def _find_largest_integer(predicate: Callable[[int], bool], low: int, high: int) -> int:
    """Return by bisection the largest integer up to `high` that satisfies `predicate`, or else `low`."""
    while low < high:
        middle = (low + high + 1) // 2
        if predicate(middle):
            low = middle
        else:
            high = middle - 1
    return low


def _maximize_line_counts(cells: Sequence[_WeightedCell], lemma_count: int, line_budget: int) -> _Allocation:
    """Use the largest step that `line_budget` and the corpus allow, then add equal extra lines to every lemma."""

    def is_feasible(step: int, extra_lines: int) -> bool:
        allocation = _build_allocation(cells, lemma_count, step, extra_lines)
        return allocation.total_lemmas == lemma_count and allocation.total_lines <= line_budget

    max_token_count = max(weighted_cell.cell.tokens for weighted_cell in cells)
    max_lines_per_lemma = min(line_budget // lemma_count, max_token_count)
    step = _find_largest_integer(lambda candidate: is_feasible(candidate, 0), 0, max_lines_per_lemma)
    min_extra_lines = 0 if step else 1
    extra_lines = _find_largest_integer(
        lambda candidate: is_feasible(step, candidate), min_extra_lines, max_lines_per_lemma
    )
    return _build_allocation(cells, lemma_count, step, extra_lines)


def _list_sample_sizes(cells: Sequence[_WeightedCell], lemma_budget: int) -> Sequence[int]:
    """Return the lemma counts to try: `lemma_budget` if the lexicon can supply it, or else several smaller ones."""
    max_size = _build_allocation(cells, lemma_budget, step=0, extra_lines=1).total_lemmas
    if not max_size:
        raise SensetagError(
            f"No cell has {MIN_QUOTA_LEMMAS} lemmas in the corpus. Use fewer bands, or set the quotas manually."
        )
    if max_size == lemma_budget:
        return [lemma_budget]
    # Sampling every lemma of a small lexicon would limit all of them to the line count of the rarest.
    stride = QUOTA_MULTIPLE * (max_size // QUOTA_MULTIPLE // _MAX_SAMPLE_SIZE_TRIALS + 1)
    return range(max_size, MIN_QUOTA_LEMMAS - 1, -stride)


def allocate_budget(filled_grid: FilledGrid, lemma_budget: int, line_budget: int) -> Scheme:
    """Return the scheme of `filled_grid` with a new quota and line count in every cell.

    `lemma_budget` is rounded down to a multiple of `QUOTA_MULTIPLE`. Raise `SensetagError` if either budget is too
    small, or if no cell has `MIN_QUOTA_LEMMAS` lemmas.
    """
    if lemma_budget < MIN_QUOTA_LEMMAS:
        raise SensetagError(
            f"The budget of {format_count(lemma_budget, 'lemma')} is below a cell's minimum quota. "
            f"Allow at least {MIN_QUOTA_LEMMAS} lemmas."
        )
    lemma_budget -= lemma_budget % QUOTA_MULTIPLE
    if line_budget < lemma_budget:
        raise SensetagError(
            f"{lemma_budget:,} lemmas cannot share {format_count(line_budget, 'line')}. "
            "Allow more lines or fewer lemmas."
        )

    cells = [_build_weighted_cell(cell, filled_grid) for cell in filled_grid.cells]
    sample_sizes = _list_sample_sizes(cells, lemma_budget)
    allocations = [_maximize_line_counts(cells, sample_size, line_budget) for sample_size in sample_sizes]
    best = max(allocations, key=lambda allocation: allocation.total_lemmas * allocation.total_lines)

    scheme = filled_grid.scheme
    for cell, quota, line_count in zip(filled_grid.cells, best.quotas, best.line_counts, strict=True):
        grid = scheme.grids[cell.grid].replace_cell(cell.row, cell.column, quota, line_count)
        scheme = scheme.replace_grid(cell.grid, grid)
    return scheme
