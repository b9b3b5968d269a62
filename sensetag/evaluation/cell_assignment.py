"""Assign a gold standard's lemmas to grid cells, whether or not they were drawn from the grid."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.evaluation.records.scores import ScoreCell, ScoreGrid
from sensetag.project.workspace import Workspace, list_lemma_candidates
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.gold import GoldLemma
from sensetag.records.lexicon import WORD_CLASSES, split_lemma
from sensetag.records.scheme import ALL_CLASSES, Grid, Scheme, SchemeSpec
from sensetag.sampling import sample_design
from sensetag.sampling.lexicon import load_lexicon
from sensetag.sampling.methods.grid_filling import Lexicon, fill_grid
from sensetag.store import settings
from sensetag.store.tables import sample_table


class GridPlacement(NamedTuple):
    """The assignment of a gold standard's lemmas to cells. Empty if there are no frequencies to build a grid from."""

    grids: Sequence[ScoreGrid] = ()
    cell_by_lemma: Mapping[str, str] = {}
    notes: Sequence[str] = ()


class _CellPosition(NamedTuple):
    grid_index: int
    row_index: int
    column_index: int


type _LemmasByPosition = Mapping[_CellPosition, list[str]]


def assign_lemmas_to_cells(
    workspace: Workspace, db: Database, lemmas: Sequence[GoldLemma], scheme_spec: SchemeSpec
) -> GridPlacement:
    """Assign each lemma to a cell of the scheme, by its frequency and polysemy in the project's lexicon.

    If the project has no dictionary and no sense counts, polysemy is the number of senses in the gold standard.
    """
    if settings.LEXICON_REVISION.get_value(db) is None:
        return GridPlacement()
    scheme = sample_design.resolve_scheme(workspace, db, scheme_spec)
    lexicon = load_lexicon(workspace, db, scheme.draw.where)
    frequency_by_lemma = {entry.lemma: entry.frequency for entry in lexicon.entries.tolist()}
    lexicon_names = [_resolve_lexicon_name(lemma.lemma, frequency_by_lemma) for lemma in lemmas]
    filled_grid = fill_grid(_add_missing_grids(scheme, lexicon_names, lexicon), lexicon)
    has_dictionary = settings.DICTIONARY.get_value(db) is not None
    use_gold_polysemy = not has_dictionary and not sample_table.get_lemma_attributes(db, "polysemy")

    lemmas_by_position = defaultdict(list)
    cell_by_lemma = {}
    unassigned_lemmas = []
    for lemma, lexicon_name in zip(lemmas, lexicon_names, strict=True):
        cell = filled_grid.cell_by_lemma.get(lexicon_name)
        if cell is None:
            unassigned_lemmas.append(lemma.lemma)
            continue
        grid = filled_grid.scheme.grids[cell.grid]
        row_index = cell.row
        if use_gold_polysemy:
            row_index = bisect_left(grid.polysemy, len(lemma.senses))
        position = _CellPosition(grid_index=cell.grid, row_index=row_index, column_index=cell.column)
        lemmas_by_position[position].append(lemma.lemma)
        cell_by_lemma[lemma.lemma] = filled_grid.scheme.format_cell_name(grid, row_index, cell.column)

    return GridPlacement(
        grids=_build_score_grids(filled_grid.scheme, lemmas_by_position),
        cell_by_lemma=cell_by_lemma,
        notes=_build_placement_notes(use_gold_polysemy, unassigned_lemmas),
    )


def format_band_labels(grid: Grid) -> tuple[list[str], list[str]]:
    """Return the column labels (frequency bands) and the row labels (polysemy bands)."""
    column_labels = [
        f"{letter}: {grid.format_frequency_band(index)}" for index, letter in enumerate(grid.frequency_letters)
    ]
    row_labels = [
        f"{letter}: {grid.format_polysemy_band(index)} senses" for index, letter in enumerate(grid.polysemy_letters)
    ]
    return column_labels, row_labels


def _resolve_lexicon_name(lemma: str, frequency_by_lemma: Mapping[str, int]) -> str:
    """Return the lexicon's name for a lemma of the gold standard.

    If only one of the two has word classes, this is the most frequent lemma with the same headword.
    """
    if lemma in frequency_by_lemma:
        return lemma
    return max(list_lemma_candidates(lemma), key=lambda candidate: frequency_by_lemma.get(candidate, -1))


def _add_missing_grids(scheme: Scheme, lemma_names: Sequence[str], lexicon: Lexicon) -> Scheme:
    """Add a grid for each word class of the lemmas that has none: the first grid's bands, with its own ranks."""
    if ALL_CLASSES in scheme.classes:
        return scheme
    gold_classes = {split_lemma(name)[1] for name in lemma_names}
    shared_classes = gold_classes & set(lexicon.word_classes.tolist())
    grids = list(scheme.grids)
    for word_class in WORD_CLASSES:
        if word_class in shared_classes and word_class not in scheme.classes:
            grids.append(replace(scheme.grids[0], word_class=word_class, level=""))
    return replace(scheme, grids=tuple(grids))


def _build_score_grids(scheme: Scheme, lemmas_by_position: _LemmasByPosition) -> list[ScoreGrid]:
    """Return each non-empty grid, preceded by their union if there are several and all have the same bands."""
    grid_indices = sorted({position.grid_index for position in lemmas_by_position})
    score_grids = []
    for grid_index in grid_indices:
        title = scheme.grids[grid_index].title
        score_grids.append(_build_score_grid(title, scheme, [grid_index], lemmas_by_position))
    if len(score_grids) > 1:
        first_grid = score_grids[0]
        if all(grid.columns == first_grid.columns and grid.rows == first_grid.rows for grid in score_grids):
            score_grids.insert(0, _build_score_grid("All together", scheme, grid_indices, lemmas_by_position))
    return score_grids


def _build_score_grid(
    title: str, scheme: Scheme, grid_indices: Sequence[int], lemmas_by_position: _LemmasByPosition
) -> ScoreGrid:
    """Return the union of the scheme's grids at `grid_indices`, which must have the same bands."""
    grid = scheme.grids[grid_indices[0]]
    cell_rows = []
    for row_index, polysemy_letter in enumerate(grid.polysemy_letters):
        cells = []
        for column_index, frequency_letter in enumerate(grid.frequency_letters):
            if len(grid_indices) > 1:
                cell_name = frequency_letter + polysemy_letter
            else:
                cell_name = scheme.format_cell_name(grid, row_index, column_index)
            lemmas: list[str] = []
            for grid_index in grid_indices:
                position = _CellPosition(grid_index=grid_index, row_index=row_index, column_index=column_index)
                lemmas += lemmas_by_position.get(position, ())
            cells.append(ScoreCell(name=cell_name, lemmas=tuple(lemmas)))
        cell_rows.append(cells)
    column_labels, row_labels = format_band_labels(grid)
    return ScoreGrid(title=title, columns=column_labels, rows=row_labels, cells=cell_rows)


def _build_placement_notes(use_gold_polysemy: bool, unassigned_lemmas: list[str]) -> list[str]:
    notes = []
    if use_gold_polysemy:
        notes.append("With no dictionary, the grid counts the senses that the gold standard uses.")
    if unassigned_lemmas:
        count_text = format_count(len(unassigned_lemmas), "lemma")
        examples = format_truncated_list(unassigned_lemmas)
        notes.append(f"Off the grid, for want of a frequency or a dictionary entry: {count_text} ({examples}).")
    return notes
