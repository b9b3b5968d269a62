"""JSON objects for assignments, merges, agreement and spot checks."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sensetag.collaboration.records import (
        AgreementReport,
        AgreementStatistics,
        AnnotatorReliability,
        ConfusionMatrix,
        MergedFile,
        SenseMerge,
        SpotCheckResult,
        Workload,
    )
    from sensetag.records.desk import Opinion
    from sensetag.records.team import AssignmentPlan


def serialize_plan(plan: AssignmentPlan) -> dict[str, Any]:
    """Return the JSON object for an assignment plan."""
    return {
        "annotators": plan.annotators,
        "overlap": plan.overlap,
        "pilot_lines": plan.pilot_lines,
        "share": plan.share,
    }


def serialize_workload(workload: Workload) -> dict[str, Any]:
    """Return the JSON object for one annotator's workload."""
    return {
        "annotator": workload.annotator,
        "lemmas": workload.lemmas,
        "lines": workload.lines,
        "tagged": workload.tagged,
    }


def serialize_merged_file(merged_file: MergedFile) -> dict[str, Any]:
    """Return the JSON object for the changes merged from one file."""
    return {
        "file": merged_file.file,
        "annotators": merged_file.annotators,
        "tags": merged_file.tags,
        "conflicts": merged_file.conflicts,
        "lines": merged_file.lines,
        "senses": merged_file.senses,
        "rules": merged_file.rules,
        "updated": merged_file.updated,
    }


def serialize_agreement(agreement: AgreementStatistics) -> dict[str, Any]:
    """Return the JSON object for one group's agreement statistics."""
    return {
        "items": agreement.items,
        "labels": agreement.labels,
        "observed": agreement.observed,
        "observed_low": agreement.observed_low,
        "observed_high": agreement.observed_high,
        "alpha": agreement.alpha,
        "alpha_low": agreement.alpha_low,
        "alpha_high": agreement.alpha_high,
        "kappa": agreement.kappa,
        "kappa_low": agreement.kappa_low,
        "kappa_high": agreement.kappa_high,
        "commonest": agreement.commonest,
        "remark": agreement.remark,
    }


def format_annotator_pair(pair: tuple[str, str]) -> str:
    """Return the label of a pair of annotators, such as `Ann & Bo`."""
    return " & ".join(pair)


def serialize_confusion_matrix(matrix: ConfusionMatrix) -> dict[str, Any]:
    """Return the JSON object for a lemma's confusion matrix."""
    cells = [{"senses": sense_pair, "lines": line_ids} for sense_pair, line_ids in matrix.squares.items()]
    return {"senses": matrix.senses, "counts": matrix.counts, "squares": cells}


def serialize_agreement_report(report: AgreementReport) -> dict[str, Any]:
    """Return the JSON object for the agreement overall and by lemma, cell, pair and origin."""
    return {
        "overall": serialize_agreement(report.overall),
        "lemmas": [{"lemma": lemma, **serialize_agreement(row)} for lemma, row in report.lemmas.items()],
        "cells": [{"cell": cell, **serialize_agreement(row)} for cell, row in report.cells.items()],
        "pairs": [
            {"pair": format_annotator_pair(pair), **serialize_agreement(row), "annotators": pair}
            for pair, row in report.pairs.items()
        ],
        "origins": [{"origin": origin, **serialize_agreement(row)} for origin, row in report.origins.items()],
    }


def serialize_sense_merge(merge: SenseMerge) -> dict[str, Any]:
    """Return the JSON object for a candidate merge of two senses."""
    return {
        "lemma": merge.lemma,
        "first": merge.first,
        "second": merge.second,
        "before": merge.before,
        "after": merge.after,
        "alpha_before": merge.alpha_before,
        "alpha_after": merge.alpha_after,
        "lines": merge.lines,
    }


def serialize_reliability(reliability: AnnotatorReliability) -> dict[str, Any]:
    """Return the JSON object for one annotator's Dawid–Skene accuracy."""
    return {"annotator": reliability.annotator, "labels": reliability.labels, "accuracy": reliability.accuracy}


def serialize_opinion(opinion: Opinion) -> dict[str, Any]:
    """Return the JSON object for one annotator's tag on a line."""
    return {
        "annotator": opinion.annotator,
        "senses": opinion.tag.senses,
        "origin": opinion.tag.origin,
        "rule": opinion.tag.rule,
        "note": opinion.tag.note,
        "unsure": opinion.tag.unsure,
        "example": opinion.tag.example,
        "conflict": opinion.conflict,
    }


def serialize_spot_check_result(result: SpotCheckResult) -> dict[str, Any]:
    """Return the JSON object for the spot check of one kind of line."""
    return {
        "kind": result.kind,
        "drawn": result.drawn,
        "checked": result.checked,
        "errors": result.errors,
        "rate": result.rate,
        "low": result.low,
        "high": result.high,
    }
