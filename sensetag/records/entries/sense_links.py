"""Convert an entry between the form that users see and the form that copies of a project exchange.

In the first, ids are unique, and `parent` and `into` hold ids. In the second they hold identities, and each sense has
the id that it was given, which another sense may share.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sensetag.records.lexicon import Sense, get_sense_identities

_SUFFIX_SEPARATOR = "~"
_SUFFIX_DIGEST_BYTES = 2


def _build_id_suffix(sense: Sense) -> str:
    content = sense.identity.encode(errors="replace")
    return _SUFFIX_SEPARATOR + hashlib.blake2b(content, digest_size=_SUFFIX_DIGEST_BYTES).hexdigest()


def _relink_sense(sense: Sense, sense_id: str, parent: str, into: str) -> Sense:
    if (sense_id, parent, into) == (sense.id, sense.parent, sense.into):
        return sense
    return replace(sense, id=sense_id, parent=parent, into=into)


def link_by_identity(senses: Sequence[Sense]) -> list[Sense]:
    """Return `senses` in the form that copies exchange."""
    identity_by_id = get_sense_identities(senses)
    linked_senses = []
    for sense in senses:
        sense_id = sense.id
        if _SUFFIX_SEPARATOR in sense_id:
            sense_id = sense_id.removesuffix(_build_id_suffix(sense))
        parent = identity_by_id.get(sense.parent, sense.parent)
        into = identity_by_id.get(sense.into, sense.into)
        linked_senses.append(_relink_sense(sense, sense_id, parent, into))
    return linked_senses


def _select_id_owner(senses: Sequence[Sense]) -> Sense | None:
    """Return the one of `senses` that keeps their common id. If none has the better claim, the id is not used."""
    candidates = [sense for sense in senses if sense.is_selectable]
    if len(candidates) > 1:
        candidates = [sense for sense in candidates if sense.source in ("dictionary", "reworded")]
    return candidates[0] if len(candidates) == 1 else None


def link_by_id(senses: Sequence[Sense]) -> list[Sense]:
    """Return `senses` in the form that users see. The ids do not depend on the order of `senses`."""
    senses_by_id = defaultdict(list)
    for sense in senses:
        senses_by_id[sense.id].append(sense)

    id_by_identity = {}
    for sense_id, claimants in senses_by_id.items():
        owner = claimants[0] if len(claimants) == 1 else _select_id_owner(claimants)
        for sense in claimants:
            id_by_identity[sense.identity] = sense_id if sense is owner else sense_id + _build_id_suffix(sense)

    linked_senses = []
    for sense in senses:
        parent = id_by_identity.get(sense.parent, sense.parent)
        into = id_by_identity.get(sense.into, sense.into)
        linked_senses.append(_relink_sense(sense, id_by_identity[sense.identity], parent, into))
    return linked_senses


def subtract_senses(senses: Iterable[Sense], excluded_senses: Iterable[Sense]) -> list[Sense]:
    """Return those of `senses` whose identity is not among `excluded_senses`."""
    excluded_identities = {sense.identity for sense in excluded_senses}
    return [sense for sense in senses if sense.identity not in excluded_identities]
