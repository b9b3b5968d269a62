"""Reconstruct from the log the ids and the order that the senses had before each renumbering."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.records.lexicon import Sense
from sensetag.store import blobs
from sensetag.store.json_validation import require_string_list
from sensetag.store.registers.sense_registers import SENSE, SENSE_ORDER, get_key_lemma
from sensetag.store.tables import operation_table, sense_table, version_table
from sensetag.store.tables.operation_table import ItemKind
from sensetag.store.tables.version_table import Version

type Numbering = Mapping[str, Sequence[Sense]]
"""Entries by lemma. A lemma that was never renumbered or reordered is absent."""


class _EntryChange(NamedTuple):
    """One version of a sense, or of an entry's order."""

    lemma: str
    sense: Sense | None = None
    identities: Sequence[str] = ()


def _list_changed_lemmas(db: Database) -> set[str]:
    """Return the lemmas whose entry was ever changed or withdrawn."""
    sql = """SELECT key FROM versions WHERE kind IN (?, ?)
        AND (replaces != '' OR id IN (SELECT id FROM withdrawn WHERE kind = ?))"""
    return {get_key_lemma(key) for (key,) in db.execute(sql, [SENSE.kind, SENSE_ORDER.kind, ItemKind.VERSIONS])}


def _read_entry_changes(db: Database, lemma: str) -> dict[str, _EntryChange]:
    """Return the changes to the entry of `lemma`, by version id."""
    versions: list[Version] = version_table.get_versions(db, SENSE_ORDER.kind, [lemma]).get(lemma, [])
    for sense_versions in version_table.get_versions_in_range(db, SENSE.kind, f"{lemma}\n", f"{lemma}\v").values():
        versions += sense_versions
    changes = {}
    with blobs.translate_shape_errors(f"The history of the senses of {lemma} is damaged. Restore a backup."):
        for version in versions:
            value = version_table.read_value(db, version)
            if value and version.kind == SENSE.kind:
                changes[version.id] = _EntryChange(lemma, sense=sense_table.deserialize_checked_sense(value))
            elif value:
                changes[version.id] = _EntryChange(lemma, identities=require_string_list(value))
    return changes


def _has_ambiguous_ids(senses: Iterable[Sense]) -> bool:
    """Return whether two of `senses` share an id or an identity, but not both."""
    pairs = {(sense.id, sense.identity) for sense in senses}
    sense_ids = {sense_id for sense_id, _ in pairs}
    identities = {identity for _, identity in pairs}
    return len(sense_ids) < len(pairs) or len(identities) < len(pairs)


def _is_renumbered(old_entry: Sequence[Sense], new_entry: Sequence[Sense]) -> bool:
    """Return whether any id or position of `old_entry` denotes another sense in `new_entry`."""
    is_reordered = any(old.identity != new.identity for old, new in zip(old_entry, new_entry, strict=False))
    return is_reordered or _has_ambiguous_ids([*old_entry, *new_entry])


def _may_be_renumbered(changes: Iterable[_EntryChange], entry: Sequence[Sense]) -> bool:
    senses = list(entry)
    for change in changes:
        if change.sense:
            senses.append(change.sense)
        if any(identity != sense.identity for identity, sense in zip(change.identities, entry, strict=False)):
            return True
    return _has_ambiguous_ids(senses)


def _apply_changes(entry: Sequence[Sense], changes: Sequence[_EntryChange]) -> list[Sense]:
    """Return `entry` after one operation. A sense whose id another sense has taken was withdrawn, and is omitted."""
    changed_senses = {change.sense.identity: change.sense for change in changes if change.sense}
    taken_ids = {sense.id for sense in changed_senses.values()}
    kept_senses = [sense for sense in entry if sense.identity in changed_senses or sense.id not in taken_ids]
    sense_by_identity = {sense.identity: sense for sense in kept_senses} | changed_senses
    ordered_identities = [identity for change in changes for identity in change.identities]
    identities = dict.fromkeys([*ordered_identities, *sense_by_identity])
    return [sense_by_identity[identity] for identity in identities if identity in sense_by_identity]


def list_former_numberings(db: Database) -> list[Numbering]:
    """Return the entries as they were before each operation that renumbered or reordered any, latest first."""
    current_entries = {}
    change_by_version_id: dict[str, _EntryChange] = {}
    for lemma in sorted(_list_changed_lemmas(db)):
        entry = sense_table.get_lemma_senses(db, lemma)
        changes = _read_entry_changes(db, lemma)
        if _may_be_renumbered(changes.values(), entry):
            current_entries[lemma] = entry
            change_by_version_id |= changes
    if not current_entries:
        return []

    numberings: list[Numbering] = []
    entries: dict[str, list[Sense]] = {}
    for operation in operation_table.list_operations(db):
        version_ids = operation_table.read_items(db, operation.id).get(ItemKind.VERSIONS, set())
        changes_by_lemma = defaultdict(list)
        for version_id in sorted(version_ids & change_by_version_id.keys()):
            change = change_by_version_id.pop(version_id)
            changes_by_lemma[change.lemma].append(change)
        new_entries = {}
        for lemma, lemma_changes in changes_by_lemma.items():
            new_entries[lemma] = _apply_changes(entries.get(lemma, ()), lemma_changes)
        if any(_is_renumbered(entries.get(lemma, ()), entry) for lemma, entry in new_entries.items()):
            numberings.append(dict(entries))
        entries |= new_entries
    # The tables differ from the last operation after a withdrawal, and within a transaction.
    if any(_is_renumbered(entry, current_entries[lemma]) for lemma, entry in entries.items()):
        numberings.append(entries)
    return numberings[::-1]


def list_sense_versions(db: Database, lemma: str) -> list[Sense]:
    """Return each sense of `lemma` with every id and gloss that it has had, in no particular order."""
    return [change.sense for change in _read_entry_changes(db, lemma).values() if change.sense]
