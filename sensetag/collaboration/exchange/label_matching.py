"""Recognise a named sense that one file has under the identity of project format 2.

Upgrading a pack gives each sense that its owner named an identity with a digest of its gloss. If the lead had merged
that sense before upgrading, its identity in the lead's file and in later packs is the bare name.
"""

from sqlite_utils import Database

from sensetag.records.history import UPGRADE
from sensetag.records.lexicon import Sense, build_sense_identity
from sensetag.store import settings
from sensetag.store.registers.sense_registers import SENSE, build_sense_key, read_exchanged_senses
from sensetag.store.tables import judgement_table, operation_table, sense_table, version_table
from sensetag.store.tables.operation_table import ItemKind


def _read_upgrade_version_ids(db: Database) -> set[str]:
    version_ids: set[str] = set()
    for operation in operation_table.list_operations(db):
        if operation.kind == UPGRADE:
            version_ids.update(operation_table.read_items(db, operation.id).get(ItemKind.VERSIONS, ()))
    return version_ids


def list_known_glosses(db: Database, lemma: str, sense: Sense) -> list[str]:
    """Return the gloss of `sense`, and each earlier one that the log has.

    A gloss that a dictionary replaced under format 2 is left out, because it may be that of another sense.
    """
    key = build_sense_key(lemma, sense.identity)
    versions = version_table.get_versions(db, SENSE.kind, [key]).get(key, [])
    upgrade_ids = _read_upgrade_version_ids(db) if len(versions) > 1 else set()
    gloss_by_version = {}
    overwritten_ids: set[str] = set()
    for version in versions:
        if value := version_table.read_value(db, version):
            logged_sense = sense_table.deserialize_checked_sense(value)
            gloss_by_version[version.id] = logged_sense.gloss
            if version.id in upgrade_ids and logged_sense.source == "dictionary":
                overwritten_ids.update(version.replaces.split())
    logged_glosses = [gloss for version_id, gloss in gloss_by_version.items() if version_id not in overwritten_ids]
    return [sense.gloss, *logged_glosses]


def _has_shared_judgement(pack: Database, identity: str, other: Database, other_identity: str) -> bool:
    """Return whether one judgement names `identity` in `pack` and `other_identity` in `other`."""
    ids = {row.id for row in judgement_table.get_judgement_rows(pack, None) if identity in row.tag.senses}
    other_rows = judgement_table.get_judgement_rows(other, None)
    return any(row.id in ids and other_identity in row.tag.senses for row in other_rows)


def match_labels(pack: Database, other: Database, lemma: str) -> dict[str, str]:
    """Return, by identity, the bare name under which `other` has each of the senses of `lemma` in `pack`."""
    other_senses = {sense.identity: sense for sense in sense_table.get_lemma_senses(other, lemma)}
    names = {}
    for sense in read_exchanged_senses(pack, lemma):
        candidate = other_senses.get(sense.id)
        if sense.source != "label" or sense.identity in other_senses or not candidate or candidate.source != "label":
            continue
        identities = {build_sense_identity(sense.id, gloss) for gloss in list_known_glosses(other, lemma, candidate)}
        # A pack has no log of glosses, so only its tags can show that the lead has reworded the sense.
        is_other_pack = bool(settings.PACK_OWNER.get_value(other))
        if sense.identity in identities or (
            is_other_pack and _has_shared_judgement(pack, sense.identity, other, sense.id)
        ):
            names[sense.identity] = sense.id
    return names
