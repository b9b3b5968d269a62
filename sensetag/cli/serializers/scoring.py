"""JSON objects for scores, comparisons and prediction errors."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sensetag.evaluation.records.scores import (
        BootstrapDifference,
        PopulationEstimates,
        PredictionError,
        RecallStatistic,
        ScoreRange,
        SystemComparison,
        SystemScore,
    )
    from sensetag.evaluation.score_results import ScoringResults


def serialize_recall(recall: RecallStatistic) -> dict[str, Any]:
    """Return the JSON object for a recall and its confidence interval."""
    return {
        "value": recall.value,
        "low": recall.low,
        "high": recall.high,
        "lemmas": recall.lemmas,
        "lines": recall.lines,
    }


def _serialize_score_range(score_range: ScoreRange | None) -> dict[str, float] | None:
    if score_range is None:
        return None
    return {"low": score_range.low, "high": score_range.high}


def serialize_system_score(score: SystemScore) -> dict[str, Any]:
    """Return the JSON object for a system's overall score and the faults in its answers."""
    return {
        "unknown_ids": score.faults.unknown_ids,
        "unknown_senses": score.faults.unknown_senses,
        "repeats": score.faults.repeats,
        "unanswered": score.faults.unanswered,
        "partial": score.faults.partial,
        "unscored": score.faults.unscored,
        "name": score.name,
        "kind": score.kind,
        "precision": score.precision,
        "recall": score.recall,
        "low": score.low,
        "high": score.high,
        "correct": score.correct,
        "attempted": score.attempted,
        "lines": score.lines,
        "is_gold": score.is_gold,
        "with_disputed": _serialize_score_range(score.with_disputed),
    }


def serialize_estimate_coverage(estimates: PopulationEstimates) -> dict[str, Any]:
    """Return the JSON object for the coverage of the population estimates."""
    return {
        "summary": estimates.summary,
        "lemma_share": estimates.lemma_share,
        "token_share": estimates.token_share,
        "uncovered": estimates.uncovered,
    }


def serialize_difference(difference: BootstrapDifference | None) -> dict[str, Any] | None:
    """Return the JSON object for a bootstrap interval and its p-value, or None."""
    if difference is None:
        return None
    return {"low": difference.low, "high": difference.high, "p": difference.p}


def serialize_comparison(comparison: SystemComparison) -> dict[str, Any]:
    """Return the JSON object for a paired comparison of two systems."""
    return {
        "first": comparison.first,
        "second": comparison.second,
        "difference": comparison.difference,
        "over_lemmas": serialize_difference(comparison.over_lemmas),
        "over_lines": serialize_difference(comparison.over_lines),
        "wins": comparison.wins,
        "losses": comparison.losses,
        "cells": [{"name": name, **serialize_recall(recall)} for name, recall in comparison.cells.items()],
        "disputed": comparison.disputed,
        "with_disputed": _serialize_score_range(comparison.with_disputed),
    }


def serialize_prediction_error(error: PredictionError) -> dict[str, Any]:
    """Return the JSON object for one line that a system got wrong."""
    return {"lemma": error.lemma, "id": error.id, "gold": error.gold, "answer": error.answer, "credit": error.credit}


def _serialize_system_details(results: ScoringResults, score: SystemScore) -> dict[str, Any]:
    estimates_by_name = {estimate.name: estimate for estimate in results.estimates.systems}
    estimate = estimates_by_name.get(score.name)
    return {
        **serialize_system_score(score),
        "cells": [{"name": name, **serialize_recall(recall)} for name, recall in results.cells(score.name).items()],
        "lemmas": [
            {"lemma": lemma, "cell": results.cell_by_lemma.get(lemma), **serialize_recall(recall)}
            for lemma, recall in results.lemmas(score.name).items()
        ],
        "lexicon": serialize_recall(estimate.lexicon) if estimate else None,
        "text": serialize_recall(estimate.text) if estimate else None,
    }


def serialize_scores(results: ScoringResults) -> dict[str, Any]:
    """Return the JSON object for the scores of all systems and bounds."""
    return {
        "systems": [_serialize_system_details(results, score) for score in results.systems],
        "bounds": [_serialize_system_details(results, score) for score in results.bounds],
        "grain": results.grain,
        "part": results.part or "all",
        "estimates": serialize_estimate_coverage(results.estimates),
        "notes": results.notes,
    }
