"""Tests of allocating a budget of lemmas and lines to cells."""

import random
from itertools import combinations, pairwise, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag import SensetagError
from sensetag.records.sampling import Cell, FilledGrid, LexiconEntry
from sensetag.records.scheme import Grid, Scheme
from sensetag.sampling.methods.allocation import _apportion_quotas, allocate_budget
from sensetag.sampling.methods.grid_filling import Lexicon, fill_grid
from sensetag.sampling.methods.preset_schemes import build_paper_scheme, build_stepped_line_counts

PAPER_LEMMA_COUNTS = ((3, 76, 1365, 10141), (30, 335, 2436, 5077), (77, 419, 1043, 471), (90, 170, 156, 29))
PAPER_TOKEN_MILLIONS = (
    (0.10, 0.40, 0.94, 0.52),
    (0.80, 2.27, 2.20, 0.40),
    (2.20, 3.22, 1.22, 0.05),
    (3.08, 1.26, 0.24, 0.003),
)


def build_paper_filled_grid():
    """Return a grid with the paper's counts, in which every lemma is frequent enough to be drawn."""
    cells = []
    for row, lemma_counts in enumerate(PAPER_LEMMA_COUNTS):
        for column, lemma_count in enumerate(lemma_counts):
            members = [LexiconEntry(lemma="", frequency=999, senses=1)] * lemma_count
            cell = Cell(
                name="",
                grid=0,
                row=row,
                column=column,
                tokens=int(1e6 * PAPER_TOKEN_MILLIONS[row][column]),
                quota=0,
                lines_per_lemma=1,
                members=members,
                pool=members,
            )
            cells.append(cell)
    return FilledGrid(build_paper_scheme(), tuple(cells))


def build_zipfian_lexicon(size, seed=0):
    generator = random.Random(seed)
    entries = []
    for rank in range(1, size + 1):
        word_class = generator.choice("nnv")
        sense_count = generator.randint(1, 12)
        entries.append(LexiconEntry(lemma=f"w{rank}.{word_class}", frequency=50 * size // rank, senses=sense_count))
    return Lexicon(entries)


def build_grid_without_quotas(word_class, row_count, column_count):
    return Grid(
        word_class=word_class,
        frequency=(20, 60, 150, 300)[: column_count - 1],
        polysemy=(1, 4, 9)[: row_count - 1],
        quotas=((0,) * column_count,) * row_count,
        lines=build_stepped_line_counts(1, row_count, column_count),
    )


def assert_matrices_close(actual, expected, tolerance):
    for actual_row, expected_row in zip(actual, expected, strict=True):
        assert actual_row == pytest.approx(expected_row, abs=tolerance)


def collect_line_steps(line_counts):
    """Return the differences between adjacent cells, in descending order of frequency and of polysemy."""
    columns = zip(*reversed(line_counts), strict=True)
    steps = set()
    for sequence in (*line_counts, *columns):
        steps.update(higher - lower for higher, lower in pairwise(sequence))
    return steps


def is_total_reachable(capacities, lemma_count):
    """Return whether some subset of cells can hold `lemma_count` lemmas, with at least 10 in every cell."""
    nonzero_capacities = [capacity for capacity in capacities if capacity]
    for subset_size in range(len(nonzero_capacities) + 1):
        for subset in combinations(nonzero_capacities, subset_size):
            if 10 * subset_size <= lemma_count <= sum(subset):
                return True
    return False


def test_allocate_budget_approximates_paper_table():
    [grid] = allocate_budget(build_paper_filled_grid(), 200, 54_800).grids
    [paper_grid] = build_paper_scheme().grids
    assert_matrices_close(grid.quotas, paper_grid.quotas, tolerance=10)
    assert_matrices_close(grid.lines, paper_grid.lines, tolerance=12)
    assert sum(map(sum, grid.quotas)) == 200
    assert grid.quotas[0][0] == grid.quotas[2][3] == grid.quotas[3][3] == 0


@given(
    row_count=st.integers(1, 4),
    column_count=st.integers(1, 5),
    word_classes=st.sampled_from(["n", "nv"]),
    lemma_budget=st.integers(10, 300),
    lines_per_lemma=st.integers(1, 50),
)
def test_allocate_budget_satisfies_constraints(row_count, column_count, word_classes, lemma_budget, lines_per_lemma):
    lexicon = build_zipfian_lexicon(2000, seed=lemma_budget)
    line_budget = lemma_budget * lines_per_lemma
    grids = tuple(build_grid_without_quotas(word_class, row_count, column_count) for word_class in word_classes)

    scheme = allocate_budget(fill_grid(Scheme(grids), lexicon), lemma_budget, line_budget)

    filled_grid = fill_grid(scheme, lexicon)
    assert sum(cell.quota for cell in filled_grid.cells) == lemma_budget - lemma_budget % 5
    assert 0.9 * line_budget - lemma_budget <= filled_grid.total_lines <= line_budget
    for cell in filled_grid.cells:
        assert cell.quota % 5 == 0
        assert cell.quota != 5
        assert cell.quota <= cell.eligible
    for cell, other_cell in permutations(filled_grid.cells, 2):
        is_as_frequent = cell.grid == other_cell.grid and cell.column <= other_cell.column
        has_capacity = cell.eligible >= max(10, other_cell.quota)
        if is_as_frequent and has_capacity and cell.lemmas > other_cell.lemmas:
            assert cell.quota >= other_cell.quota
    min_step = 1 if lines_per_lemma > 12 else 0
    for grid in scheme.grids:
        steps = collect_line_steps(grid.lines)
        assert len(steps) <= 1
        assert all(step >= min_step for step in steps)


@given(
    cells=st.lists(st.tuples(st.integers(1, 99), st.sampled_from([0, 10, 10, 15, 30])), max_size=6),
    increment_count=st.integers(2, 20),
)
def test_apportion_quotas_meets_every_reachable_total(cells, increment_count):
    weights = [weight for weight, _ in cells]
    capacities = [capacity for _, capacity in cells]
    lemma_count = 5 * increment_count

    quotas = _apportion_quotas(weights, capacities, lemma_count)

    assert (sum(quotas) == lemma_count) == is_total_reachable(capacities, lemma_count)
    for quota, capacity in zip(quotas, capacities, strict=True):
        assert quota != 5
        assert quota <= capacity


def test_allocate_budget_limits_oversized_budget_to_lexicon():
    lexicon = build_zipfian_lexicon(100)
    initial_scheme = Scheme((build_grid_without_quotas("all", 2, 2),))
    scheme = allocate_budget(fill_grid(initial_scheme, lexicon), 10**9, 10**12)
    filled_grid = fill_grid(scheme, lexicon)
    assert not filled_grid.shortfalls
    assert 50 <= sum(cell.quota for cell in filled_grid.cells) <= 100


@pytest.mark.parametrize(
    ("lexicon_size", "lemma_budget", "line_budget", "message"),
    [
        (500, 9, 1000, "at least 10"),
        (500, 50, 49, "cannot share 49 lines"),
        (8, 50, 999, "No cell"),
        (0, 50, 99, "No cell"),
    ],
)
def test_allocate_budget_rejects_infeasible_input(lexicon_size, lemma_budget, line_budget, message):
    filled_grid = fill_grid(build_paper_scheme(), build_zipfian_lexicon(lexicon_size))
    with pytest.raises(SensetagError, match=message):
        allocate_budget(filled_grid, lemma_budget, line_budget)
