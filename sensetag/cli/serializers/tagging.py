"""JSON objects for senses, progress, proposals and rules."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sensetag.annotation.records import TaggingRate
    from sensetag.records.lexicon import Sense
    from sensetag.records.proposals import ProposalSettings, RuleOffer, RuleReport, SketchEntry
    from sensetag.records.tags import LemmaProgress
    from sensetag.suggestions.records import AnchoringStatistics


def serialize_sense(sense: Sense) -> dict[str, Any]:
    """Return the JSON object for one sense."""
    return {
        "id": sense.id,
        "gloss": sense.gloss,
        "examples": sense.examples,
        "synonyms": sense.synonyms,
        "parent": sense.parent,
        "source": sense.source,
        "status": sense.status,
        "into": sense.into,
        "author": sense.author,
    }


def serialize_lemma_progress(progress: LemmaProgress) -> dict[str, Any]:
    """Return the JSON object for one lemma's tagging progress."""
    return {"lemma": progress.lemma, "cell": progress.cell, "lines": progress.lines, "tagged": progress.tagged}


def serialize_tagging_rate(rate: TaggingRate) -> dict[str, Any]:
    """Return the JSON object for the tagging rate."""
    return {"hours": rate.hours, "lines_per_hour": rate.lines_per_hour, "hours_left": rate.hours_left}


def serialize_proposal_settings(settings: ProposalSettings) -> dict[str, Any]:
    """Return the JSON object for the proposal settings."""
    return {"enabled": settings.enabled, "hidden_share": settings.hidden_share, "encoder": settings.encoder}


def serialize_anchoring(anchoring: AnchoringStatistics) -> dict[str, Any]:
    """Return the JSON object for the agreement with shown and with hidden suggestions."""
    return {
        "annotator": anchoring.annotator,
        "shown": anchoring.shown,
        "shown_agreement": anchoring.shown_agreement,
        "hidden": anchoring.hidden,
        "hidden_agreement": anchoring.hidden_agreement,
        "gap": anchoring.gap,
        "low": anchoring.low,
        "high": anchoring.high,
    }


def serialize_rule_report(report: RuleReport) -> dict[str, Any]:
    """Return the JSON object for a rule and its statistics."""
    return {
        "number": report.number,
        "description": report.description,
        "matches": report.matches,
        "waiting": report.waiting,
        "accepted": report.accepted,
        "checked": report.checked,
        "precision": report.precision,
        "low": report.low,
        "high": report.high,
        "conflicts": report.conflicts,
        "id": report.rule.id,
        "lemma": report.rule.lemma,
        "pattern": report.rule.pattern,
        "sense": report.rule.sense,
        "enabled": report.rule.enabled,
    }


def serialize_sketch_entry(entry: SketchEntry) -> dict[str, Any]:
    """Return the JSON object for one pattern of a lemma's sketch."""
    return {
        "slot": entry.slot,
        "word": entry.word,
        "pattern": entry.pattern,
        "lines": entry.lines,
        "log_dice": entry.log_dice,
    }


def serialize_offer(offer: RuleOffer) -> dict[str, Any]:
    """Return the JSON object for one offered rule."""
    return {
        "pattern": offer.pattern,
        "description": offer.description,
        "sense": offer.sense,
        "right": offer.right,
        "wrong": offer.wrong,
        "untagged": offer.untagged,
    }
