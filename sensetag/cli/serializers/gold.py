"""JSON objects for gold counts and releases."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sensetag.records.gold import GoldCounts, GoldRelease


def serialize_gold_counts(counts: GoldCounts) -> dict[str, Any]:
    """Return the JSON object for the counts of gold and excluded lines."""
    return {
        "gold": counts.gold,
        "lemmas": counts.lemmas,
        "untagged": counts.untagged,
        "awaiting": counts.awaiting,
        "disputed": counts.disputed,
        "stale": counts.stale,
        "unapproved": counts.unapproved,
        "not_this_lemma": counts.not_this_lemma,
        "proposed": counts.proposed,
    }


def serialize_release(release: GoldRelease) -> dict[str, Any]:
    """Return the JSON object for one frozen release."""
    return {"name": release.name, "time": release.time, "policy": release.policy, "lines": release.lines}
