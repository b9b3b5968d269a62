"""Format scores as table rows for the command line and the report."""

from collections.abc import Callable, Mapping, Sequence

from sensetag.evaluation.records.scores import (
    Answer,
    PopulationEstimates,
    RecallStatistic,
    ScoreCell,
    ScoreGrid,
    SystemScore,
    format_interval,
)
from sensetag.records.formatting import format_percent

type ScoreTableRows = list[dict[str, object]]
"""Each row maps a column heading to a value. A float value is a proportion."""


def format_with_interval(statistic: RecallStatistic | None, decimals: int = 0) -> str:
    """Format a statistic as a percentage, followed by its interval if it has one."""
    if statistic is None or statistic.value is None:
        return "–"
    percentage = format_percent(statistic.value, decimals)
    if statistic.low is None:
        return percentage
    return f"{percentage} ({format_interval(statistic.low, statistic.high, decimals)})"


def format_answer(answer: Answer, sense_labels: Mapping[str, str] | None = None) -> str:
    """Format an answer's senses, with any weight below 1. `sense_labels` maps a sense id to its display text."""
    sense_labels = sense_labels or {}
    labels = []
    for sense_id, weight in answer:
        label = sense_labels.get(sense_id, sense_id)
        if weight < 1:
            label += f" ({weight:.0%})"
        labels.append(label)
    return " | ".join(labels) or "no answer"


def format_disputed_range(score: SystemScore, decimals: int = 1) -> str:
    """Format the range of recall on the gold and the disputed lines, or a dash if it is undefined."""
    if score.with_disputed is None:
        return "–"
    return format_interval(score.with_disputed.low, score.with_disputed.high, decimals)


def build_system_rows(scores: Sequence[SystemScore]) -> ScoreTableRows:
    """Return one row of overall scores for each system or bound."""
    has_disputed_ranges = any(score.with_disputed for score in scores)
    rows: ScoreTableRows = []
    for score in scores:
        row: dict[str, object] = {
            "system": score.title,
            "recall": score.recall,
            "95%": format_interval(score.low, score.high),
            "precision": score.precision,
            "correct": f"{score.correct:>9,.2f}",
            "attempted": f"{score.attempted:>9,.2f}",
        }
        if has_disputed_ranges:
            row["with disputed lines"] = format_disputed_range(score)
        rows.append(row)
    return rows


def build_grid_rows(grid: ScoreGrid, get_value: Callable[[ScoreCell], object]) -> ScoreTableRows:
    """Return one row for each polysemy band, with the result of `get_value` for each of its cells."""
    rows: ScoreTableRows = []
    for row_label, cells in zip(grid.rows, grid.cells, strict=True):
        row: dict[str, object] = {"": row_label}
        for column_label, cell in zip(grid.columns, cells, strict=True):
            row[column_label] = get_value(cell)
        rows.append(row)
    return rows


def build_recall_grid_rows(grid: ScoreGrid, recall_by_cell: Mapping[str, RecallStatistic]) -> ScoreTableRows:
    """Return the grid's rows, with the recall and its interval in each cell."""
    return build_grid_rows(grid, lambda cell: format_with_interval(recall_by_cell.get(cell.name)))


def build_estimate_rows(estimates: PopulationEstimates) -> ScoreTableRows:
    """Return one row for each system, with its estimates for the lexicon and for running text."""
    return [
        {
            "system": estimate.name,
            "on the lexicon": format_with_interval(estimate.lexicon, decimals=1),
            "on running text": format_with_interval(estimate.text, decimals=1),
        }
        for estimate in estimates.systems
    ]
