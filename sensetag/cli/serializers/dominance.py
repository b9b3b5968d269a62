"""JSON objects for the dominance model, sense profiles and domain studies."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sensetag.dominance.records.domains import DomainBaselines, DomainChange, DomainSense
    from sensetag.dominance.records.fit import ClassMean, ModelFit
    from sensetag.dominance.records.paper_tables import PaperTable
    from sensetag.dominance.records.points import DominancePrediction, LemmaDominance, MonosemousLemma, MonosemyReport
    from sensetag.dominance.records.sense_profile import SenseProfile, SenseProportion


def serialize_prediction(prediction: DominancePrediction) -> dict[str, Any]:
    """Return the JSON object for the model's prediction."""
    return {
        "expected": prediction.expected,
        "low": prediction.low,
        "high": prediction.high,
        "sparse": prediction.sparse,
    }


def serialize_dominance(point: LemmaDominance) -> dict[str, Any]:
    """Return the JSON object for one lemma's observed and expected dominance."""
    return {
        "lemma": point.lemma,
        "lines": point.lines,
        "senses": point.senses,
        "observed": point.observed,
        "finished": point.finished,
        "expected": point.expected,
        "low": point.low,
        "high": point.high,
        "sparse": point.sparse,
    }


def serialize_class_mean(mean: ClassMean) -> dict[str, Any]:
    """Return the JSON object for the mean dominance of a class of lemmas."""
    return {
        "senses": mean.senses,
        "size": mean.size,
        "lemmas": mean.lemmas,
        "mean_lines": mean.mean_lines,
        "observed": mean.observed,
        "low": mean.low,
        "high": mean.high,
        "expected": mean.expected,
    }


def serialize_fit(fit: ModelFit) -> dict[str, Any]:
    """Return the JSON object for the model's fit."""
    return {
        "lemmas": fit.lemmas,
        "residual": fit.residual,
        "low": fit.low,
        "high": fit.high,
        "inside": fit.inside,
        "summary": fit.summary,
    }


def serialize_monosemous_lemma(lemma: MonosemousLemma) -> dict[str, Any]:
    """Return the JSON object for one monosemous lemma."""
    return {"lemma": lemma.lemma, "lines": lemma.lines, "unassignable": lemma.unassignable}


def serialize_monosemous(monosemous: MonosemyReport) -> dict[str, Any]:
    """Return the JSON object for the report on monosemous lemmas."""
    return {
        "lemmas": [serialize_monosemous_lemma(lemma) for lemma in monosemous.lemmas],
        "lines": monosemous.lines,
        "unassignable": monosemous.unassignable,
        "share": monosemous.share,
        "low": monosemous.low,
        "high": monosemous.high,
    }


def serialize_paper_table(table: PaperTable) -> dict[str, Any]:
    """Return the JSON object for a table of the 2004 paper."""
    return {"title": table.title, "note": table.note, "rows": table.rows}


def serialize_sense_share(sense: SenseProportion) -> dict[str, Any]:
    """Return the JSON object for one sense's proportion of a lemma's lines."""
    return {"sense": sense.sense, "lines": sense.lines, "share": sense.share, "low": sense.low, "high": sense.high}


def serialize_sense_profile(profile: SenseProfile) -> dict[str, Any]:
    """Return the JSON object for a lemma's sense distribution and discovery curve."""
    return {
        "lines": profile.lines,
        "shares": [serialize_sense_share(sense) for sense in profile.shares],
        "found": profile.found,
        "expected": profile.expected,
        "new_sense": profile.new_sense,
        "more_lines": profile.more_lines,
    }


def serialize_domain_sense(sense: DomainSense) -> dict[str, Any]:
    """Return the JSON object for a lemma's commonest sense in one domain."""
    return {
        "lemma": sense.lemma,
        "domain": sense.domain,
        "sense": sense.sense,
        "sense_lines": sense.sense_lines,
        "lines": sense.lines,
        "share": sense.share,
        "documents": sense.documents,
        "tied": sense.tied,
        "overall": sense.overall,
    }


def serialize_domain_change(change: DomainChange) -> dict[str, Any]:
    """Return the JSON object for the test of whether a lemma's commonest sense changes by domain."""
    return {
        "lemma": change.lemma,
        "lines": change.lines,
        "overall": change.overall,
        "domain": change.domain,
        "sense": change.sense,
        "p_depends": change.p_depends,
        "q_depends": change.q_depends,
        "p_changes": change.p_changes,
        "q_changes": change.q_changes,
        "verdict": change.verdict,
    }


def serialize_domain_baselines(baselines: DomainBaselines) -> dict[str, Any]:
    """Return the JSON object for the overall and per-domain baselines."""
    return {
        "lines": baselines.lines,
        "documents": baselines.documents,
        "overall": baselines.overall,
        "by_domain": baselines.by_domain,
        "gain": baselines.gain,
        "low": baselines.low,
        "high": baselines.high,
    }
