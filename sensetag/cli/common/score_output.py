"""The text output of `sensetag score`."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from sensetag.cli.common.output import BLANK_LINE, Row, Section
from sensetag.evaluation.records import score_tables
from sensetag.evaluation.records.scores import AGREEMENT_BOUND, SYSTEM, ScoreGrid
from sensetag.records.gold import COMMONEST_SENSE_BOUND

if TYPE_CHECKING:
    from sensetag.evaluation.score_results import ScoringResults

# The bounds that are broken down by cell and by lemma, together with the systems.
_DETAILED_BOUNDS = (COMMONEST_SENSE_BOUND, AGREEMENT_BOUND)


def build_score_sections(results: ScoringResults, breakdowns: Collection[str]) -> list[Section]:
    """Return the overall scores, the requested `breakdowns` (`cell`, `class`, `lemma`) and any estimates."""
    scores = [*results.systems, *results.bounds]
    system_names = [score.name for score in scores if score.kind == SYSTEM or score.name in _DETAILED_BOUNDS]
    sections: list[Section] = [results.summary, score_tables.build_system_rows(scores)]
    if "class" in breakdowns:
        sections += _build_grid_sections(results, system_names, results.grids)
    elif "cell" in breakdowns:
        sections += _build_grid_sections(results, system_names, results.grids[:1])
    if "lemma" in breakdowns:
        sections += [BLANK_LINE, _build_lemma_rows(results, system_names)]
    if results.estimates.systems:
        sections += [BLANK_LINE, score_tables.build_estimate_rows(results.estimates), results.estimates.summary]
    return sections


def _build_grid_sections(
    results: ScoringResults, system_names: Sequence[str], grids: Sequence[ScoreGrid]
) -> list[Section]:
    """Return, for each grid, a table of lemma counts and a table of recall for each system."""
    cell_scores_by_system = {name: results.cells(name) for name in system_names}
    sections: list[Section] = []
    for grid in grids:
        lemma_count_rows = score_tables.build_grid_rows(grid, lambda cell: len(cell.lemmas) or None)
        sections += [BLANK_LINE, f"{grid.title}: lemmas", lemma_count_rows]
        for name in system_names:
            recall_rows = score_tables.build_recall_grid_rows(grid, cell_scores_by_system[name])
            sections += [BLANK_LINE, f"{grid.title}: {name}", recall_rows]
    return sections


def _build_lemma_rows(results: ScoringResults, system_names: Sequence[str]) -> list[Row]:
    """Return a row for each of the first system's lemmas and each system that has a score on it."""
    lemma_scores_by_system = {name: results.lemmas(name) for name in system_names}
    rows: list[Row] = []
    for lemma in lemma_scores_by_system[system_names[0]]:
        for name in system_names:
            recall = lemma_scores_by_system[name].get(lemma)
            if recall is None:
                continue
            rows.append(
                {
                    "lemma": lemma,
                    "cell": results.cell_by_lemma.get(lemma),
                    "system": name,
                    "lines": recall.lines,
                    "recall": score_tables.format_with_interval(recall),
                }
            )
    return rows
