"""Match the senses of a format 2 pack by their glosses, if 0.2.0 has since attached a renumbered dictionary.

That release identified a sense by its id, so one identity can then have different meanings in the two files.
"""

from pathlib import Path

from sqlite_utils import Database

from sensetag.collaboration.exchange.label_matching import list_known_glosses
from sensetag.errors import InputError
from sensetag.inventory.methods.gloss_comparison import is_compatible, normalize_gloss
from sensetag.records.lexicon import Sense, build_sense_identity
from sensetag.store.log.handouts import LEGACY_ID_PREFIX
from sensetag.store.registers.sense_registers import read_exchanged_senses
from sensetag.store.tables import judgement_table, pack_table, rule_table, sample_table


def is_legacy_pack(db: Database) -> bool:
    """Return whether `db` is a pack whose senses all came from a lead's file of format 2."""
    rows = pack_table.get_handouts(db)
    return bool(rows) and all(row.id.startswith(LEGACY_ID_PREFIX) for row in rows)


def _list_used_identities(pack: Database, lemma: str) -> set[str]:
    rule_identities = {rule.sense for rule in rule_table.get_rule_rows(pack, None) if rule.lemma == lemma}
    return judgement_table.get_used_identities(pack, lemma) | rule_identities


def _find_identity(sense: Sense, counterpart: Sense, glosses_by_identity: dict[str, set[str]]) -> str:
    """Return the other file's identity for `sense`. `counterpart` is the sense that has its identity there."""
    gloss = normalize_gloss(sense.gloss)
    identities = [identity for identity, glosses in glosses_by_identity.items() if gloss in glosses]
    if sense.identity in identities:
        return sense.identity
    if len(identities) == 1:
        return identities[0]
    if counterpart.source == "reworded" or is_compatible(sense, counterpart):
        return sense.identity
    return build_sense_identity(sense.id, sense.gloss)


def match_renumbered_senses(pack: Database, other: Database, lemma: str) -> dict[str, str]:
    """Return, by identity, another identity for each used sense of `pack` whose own means something else in `other`.

    The new identity is that of the sense with the same gloss in `other` or, if there is none, one that `other` lacks.
    """
    counterparts = {sense.identity: sense for sense in read_exchanged_senses(other, lemma)}
    changed_senses = []
    for sense in read_exchanged_senses(pack, lemma):
        counterpart = counterparts.get(sense.identity)
        if sense.source == "dictionary" and sense.gloss and counterpart and counterpart.gloss != sense.gloss:
            changed_senses.append(sense)
    if not changed_senses:
        return {}

    glosses_by_identity = {}
    for identity, counterpart in counterparts.items():
        glosses_by_identity[identity] = set(map(normalize_gloss, list_known_glosses(other, lemma, counterpart)))
    used_identities = _list_used_identities(pack, lemma)
    identities = {}
    for sense in changed_senses:
        identity = _find_identity(sense, counterparts[sense.identity], glosses_by_identity)
        if identity != sense.identity and sense.identity in used_identities:
            identities[sense.identity] = identity
    return identities


def require_same_meanings(source: Database, target: Database, source_path: Path) -> None:
    """Raise `InputError` if `target` is a format 2 pack whose tags would change meaning with the senses of `source`."""
    if not is_legacy_pack(target):
        return
    for lemma in sample_table.list_stored_lemmas(target):
        if match_renumbered_senses(target, source, lemma):
            raise InputError(
                source_path,
                f"numbers the senses of {lemma} differently, so your tags would change their meaning. Nothing was "
                "merged. Send your pack back, ask for a new one, and open that instead of merging it.",
            )
