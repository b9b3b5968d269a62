"""Three-way merges that apply an undo or redo step without discarding later changes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sensetag.records.entries.sense_links import link_by_id, link_by_identity
from sensetag.records.lexicon import RETIRED, Sense
from sensetag.records.tags import Rule

_FIELDS_THAT_CHANGE_TOGETHER = (("gloss", "examples", "synonyms", "source"), ("status", "into", "author"), ("parent",))


def _merge_sense(current: Sense, source: Sense | None, target: Sense | None) -> Sense:
    """Return `current` with each field that the step changed, and that still has its `source` value, from `target`."""
    if source is None or target is None:
        existing = source or target or current
        retired = replace(existing, status=RETIRED)
        source = source or retired
        target = target or retired
    changes: dict[str, Any] = {}
    for field_names in _FIELDS_THAT_CHANGE_TOGETHER:
        if all(getattr(current, name) == getattr(source, name) for name in field_names):
            changes.update({name: getattr(target, name) for name in field_names})
    return replace(current, **changes)


def merge_sense_changes(current: Sequence[Sense], source: Sequence[Sense], target: Sequence[Sense]) -> list[Sense]:
    """Return `current` with the change from `source` to `target` applied, even if the senses were renumbered since.

    A sense that is absent from `source` or `target` counts as retired in that list.
    """
    source_senses = {sense.identity: sense for sense in link_by_identity(source)}
    target_senses = {sense.identity: sense for sense in link_by_identity(target)}
    merged_senses = [
        _merge_sense(sense, source_senses.get(sense.identity), target_senses.get(sense.identity))
        for sense in link_by_identity(current)
    ]
    return link_by_id(merged_senses)


def merge_rule_changes(current: Sequence[Rule], source: Sequence[Rule], target: Sequence[Rule]) -> list[Rule]:
    """Return `target`, preserving every difference between `source` and `current`.

    Such differences are rules that were added, changed or removed on another laptop after the step.
    """
    current_by_id = {rule.id: rule for rule in current}
    source_by_id = {rule.id: rule for rule in source}
    merged_rules = []
    for target_rule in target:
        current_rule = current_by_id.get(target_rule.id)
        if current_rule == source_by_id.get(target_rule.id):
            merged_rules.append(target_rule)
        elif current_rule is not None:
            merged_rules.append(current_rule)

    target_ids = {rule.id for rule in target}
    for rule in current:
        if rule.id not in target_ids and rule != source_by_id.get(rule.id):
            merged_rules.append(rule)
    return merged_rules
