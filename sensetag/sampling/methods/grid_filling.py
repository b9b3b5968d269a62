"""Assign a lexicon's lemmas to the cells of a frequency × polysemy grid, and draw lemmas from the cells.

The method is from Kilgarriff (1997), "Sample the Lexicon", section 6.1.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from sensetag.project.methods.seeded_random import hash_to_unit_interval
from sensetag.records.lexicon import split_lemma
from sensetag.records.sampling import Cell, FilledGrid, LexiconEntry
from sensetag.records.scheme import ALL_CLASSES, BY_RANK, Grid, Scheme

_NO_ROW = -1


class Lexicon:
    """The lemmas that can be sampled, as parallel arrays in descending order of frequency."""

    def __init__(self, entries: Iterable[LexiconEntry]) -> None:
        ranked_entries = sorted(entries, key=lambda entry: (-entry.frequency, entry.lemma))
        self.entries = np.fromiter(ranked_entries, object, len(ranked_entries))
        self.frequencies = np.array([entry.frequency for entry in ranked_entries], np.int64)
        self.sense_counts = np.array([entry.senses for entry in ranked_entries], np.int64)
        self.word_classes = np.array([split_lemma(entry.lemma)[1] for entry in ranked_entries], "U1")
        self.levels = np.array([entry.level for entry in ranked_entries], object)

    def find_class_indices(self, word_class: str) -> np.ndarray:
        """Return the indices of the lemmas of `word_class`, which may be ALL_CLASSES."""
        if word_class == ALL_CLASSES:
            return np.arange(len(self.entries))
        return np.flatnonzero(self.word_classes == word_class)

    def get_class_frequencies(self, word_class: str) -> np.ndarray:
        """Return the frequencies of the lemmas of `word_class`, in descending order."""
        return self.frequencies[self.find_class_indices(word_class)]


def _assign_columns(grid: Grid, frequencies: np.ndarray) -> np.ndarray:
    """Return the index of the frequency band of each of `frequencies`, which are in descending order."""
    if grid.frequency_by == BY_RANK:
        band_ends = np.cumsum(grid.frequency)
        ranks = np.arange(len(frequencies))
        return np.searchsorted(band_ends, ranks, "right")
    # Both arrays are negated because searchsorted requires ascending order.
    return np.searchsorted(-np.array(grid.frequency), -frequencies)


def _iter_cells(
    scheme: Scheme, grid_index: int, lexicon: Lexicon, overridden_lemmas: Collection[str]
) -> Iterator[Cell]:
    """Yield the cells of one grid of `scheme`, in row-major order."""
    grid = scheme.grids[grid_index]
    class_indices = lexicon.find_class_indices(grid.word_class)
    columns = _assign_columns(grid, lexicon.frequencies[class_indices])
    rows = np.searchsorted(grid.polysemy, lexicon.sense_counts[class_indices])
    if grid.level:
        rows[lexicon.levels[class_indices] != grid.level] = _NO_ROW

    for row, row_quotas in enumerate(grid.quotas):
        for column, quota in enumerate(row_quotas):
            member_indices = class_indices[(rows == row) & (columns == column)]
            members = lexicon.entries[member_indices].tolist()
            frequencies = lexicon.frequencies[member_indices]
            lines_per_lemma = grid.lines[row][column]
            pool = members[: np.count_nonzero(frequencies >= lines_per_lemma)]
            if overridden_lemmas:
                pool = [entry for entry in pool if entry.lemma not in overridden_lemmas]
            yield Cell(
                name=scheme.format_cell_name(grid, row, column),
                grid=grid_index,
                row=row,
                column=column,
                tokens=int(frequencies.sum()),
                quota=quota,
                lines_per_lemma=lines_per_lemma,
                members=members,
                pool=pool,
            )


def fill_grid(scheme: Scheme, lexicon: Lexicon, overridden_lemmas: Collection[str] = ()) -> FilledGrid:
    """Assign the lemmas of `lexicon` to the cells of `scheme`.

    Frequency ranks are computed over a whole word class, across all levels of the further axis.
    `overridden_lemmas` are members of their cells, but cannot be drawn.
    """
    cells: list[Cell] = []
    for grid_index in range(len(scheme.grids)):
        cells.extend(_iter_cells(scheme, grid_index, lexicon, overridden_lemmas))
    return FilledGrid(scheme=scheme, cells=tuple(cells))


def draw_lemmas(cell: Cell, seed: int, drawn_lemmas: Collection[str] = ()) -> list[str]:
    """Return random lemmas from the pool of `cell` that, with its members in `drawn_lemmas`, fill its quota.

    A lemma's sort key depends only on `seed` and its name, so a larger quota draws a superset.
    """
    drawn_count = sum(entry.lemma in drawn_lemmas for entry in cell.members)
    missing_count = cell.quota - drawn_count
    if missing_count <= 0:
        return []
    candidates = [entry.lemma for entry in cell.pool if entry.lemma not in drawn_lemmas]
    candidates.sort(key=lambda lemma: hash_to_unit_interval(seed, "lemma", lemma))
    return candidates[:missing_count]


def _map_eligible_lemmas(filled_grid: FilledGrid) -> dict[str, str]:
    """Return the cell name of each lemma that is in the pool of a cell with a quota."""
    cell_by_lemma = {}
    for cell in filled_grid.cells:
        if cell.quota:
            for entry in cell.pool:
                cell_by_lemma[entry.lemma] = cell.name
    return cell_by_lemma


def compute_inclusion_probabilities(
    filled_grids: Sequence[FilledGrid], drawn_lemmas: Collection[str]
) -> dict[str, float]:
    """Return the inclusion probability of each of `drawn_lemmas`, after a draw and its top-ups on `filled_grids`.

    Lemmas that were eligible in the same cell in every round form a stratum and have equal probability: the
    proportion of the stratum that was drawn. If the bands are unchanged, that is the cell's quota divided by its
    number of eligible lemmas.
    """
    cell_maps = [_map_eligible_lemmas(filled_grid) for filled_grid in filled_grids]
    stratum_by_lemma = {}
    for lemma in set(drawn_lemmas).union(*cell_maps):
        stratum_by_lemma[lemma] = tuple(cell_by_lemma.get(lemma) for cell_by_lemma in cell_maps)
    stratum_sizes = Counter(stratum_by_lemma.values())
    drawn_counts = Counter(stratum_by_lemma[lemma] for lemma in drawn_lemmas)

    probabilities = {}
    for lemma in drawn_lemmas:
        stratum = stratum_by_lemma[lemma]
        probabilities[lemma] = drawn_counts[stratum] / stratum_sizes[stratum]
    return probabilities
