"""A tag on a sense into which others are merged. The annotator chose their joint gloss, not any one of them.

The judgement stores all their identities, so it counts only while they remain one sense.
"""

from collections.abc import Iterable, Sequence

from sensetag.records.lexicon import Sense, SenseSuccessors, extends_merge_target, resolve_merged_ids

_SEPARATOR = "\x1f"


def build_stored_identities(senses: Sequence[Sense]) -> dict[str, str]:
    """Return what a judgement stores for each sense, by id. A merged sense whose gloss is not shown is omitted."""
    identity_by_id = {sense.id: sense.identity for sense in senses}
    merged_senses = [sense for sense in senses if extends_merge_target(sense) and sense.gloss]
    if merged_senses:
        target_ids = resolve_merged_ids(senses)
        for sense in sorted(merged_senses, key=lambda sense: sense.identity):
            if (target_id := target_ids[sense.id]) and target_id in identity_by_id:
                identity_by_id[target_id] += _SEPARATOR + sense.identity
    return identity_by_id


def split_identities(stored_identities: Iterable[str]) -> list[str]:
    """Return the identity of every sense that `stored_identities` name. The chosen sense precedes those merged in."""
    text = _SEPARATOR.join(stored_identities)
    return text.split(_SEPARATOR) if text else []


def has_joint_identity(stored_identities: Iterable[str]) -> bool:
    """Return whether any of `stored_identities` names several senses."""
    return _SEPARATOR in "".join(stored_identities)


def resolve_stored_identity(stored_identity: str, successors: SenseSuccessors) -> str | None:
    """Return the id of the sense that a judgement counts for. It is None if that is retired, or is no longer one."""
    if _SEPARATOR not in stored_identity:
        return successors.get(stored_identity, stored_identity)
    sense_ids = {successors.get(identity, identity) for identity in stored_identity.split(_SEPARATOR)}
    return sense_ids.pop() if len(sense_ids) == 1 else None
