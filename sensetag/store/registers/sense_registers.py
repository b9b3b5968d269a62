"""The registers of a lemma's entry: one for each sense, and one for their order."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlite_utils import Database

from sensetag.records.entries import sense_links
from sensetag.records.formatting import format_count
from sensetag.records.lexicon import ACTIVE, ESCAPES, MERGED, PROPOSED, RETIRED, Sense, find_root_sense
from sensetag.store.registers.register import Register, SilentRegister, Watch, get_key_lemma, shorten_text
from sensetag.store.tables import (
    annotator_table,
    judgement_table,
    operation_table,
    rule_table,
    sample_table,
    sense_table,
    version_table,
)
from sensetag.store.tables.operation_table import ItemKind
from sensetag.store.tables.version_table import Version

_MAX_DESCRIBED_SENSES = 4


def build_sense_key(lemma: str, identity: str) -> str:
    """Return the key of a sense's register."""
    return f"{lemma}\n{identity}"


def get_entry_sort_key(sense: Sense) -> tuple[int, int, str, str]:
    """Sort bare labels, then proposed senses, after the others and by id, so that the merge order is irrelevant."""
    if sense.status == PROPOSED:
        return 2, len(sense.id), sense.id, sense.identity
    if sense.source == "label":
        return 1, len(sense.id), sense.id, sense.identity
    return 0, 0, "", ""


def read_exchanged_senses(db: Database, lemma: str) -> list[Sense]:
    """Return the entry of `lemma` in the form that copies exchange, with authors' identities instead of names."""
    senses = sense_links.link_by_identity(sense_table.get_lemma_senses(db, lemma))
    for index, sense in enumerate(senses):
        if sense.author:
            senses[index] = replace(sense, author=annotator_table.get_identity(db, sense.author))
    return senses


def write_exchanged_senses(db: Database, lemma: str, exchanged_senses: Sequence[Sense]) -> None:
    """Replace the entry of `lemma` with the inverse of `read_exchanged_senses`, and resolve its tags again."""
    senses = sense_links.link_by_id(exchanged_senses)
    for index, sense in enumerate(senses):
        if sense.author:
            senses[index] = replace(sense, author=annotator_table.AnnotatorNames(db).register_identity(sense.author))
    stored_senses = sense_table.get_lemma_senses(db, lemma)
    if senses != stored_senses:
        sense_table.write_entry(db, lemma, senses, stored_senses)
        judgement_table.recompute_current_tags(db, lemma)


def _describe_sense(sense: Sense) -> str:
    return shorten_text(sense.mnemonic or sense.gloss or sense.label, max_length=60)


class SenseOrderRegister(SilentRegister):
    """The identities of one lemma's senses, in order. The lemma is the key."""

    kind = "sense order"
    watches = (Watch("senses", "{row}.lemma", updated_columns="position"),)

    def select_changed_keys(self, db: Database, keys_by_kind: Mapping[str, Sequence[str]]) -> Collection[str]:
        """Omit deleted lemmas. Another copy may still have them, and needs their entries."""
        return sample_table.filter_existing_lemmas(db, list(keys_by_kind.get(self.kind, ())))

    def read_value(self, db: Database, key: str) -> Any:
        """Return the identities."""
        rows = db.execute("SELECT identity FROM senses WHERE lemma = ? ORDER BY position", [key])
        return [identity for (identity,) in rows] or None

    def combine_values(self, values: Sequence[Any]) -> Any:
        """Return the latest order, followed by the senses that only the others have."""
        identities: list[str] = []
        for value in reversed(values):
            identities += value or ()
        return list(dict.fromkeys(identities))

    def update_tables(self, db: Database, keys: Collection[str]) -> None:
        """Rebuild the entries."""
        rebuild_entries(db, keys)


class SenseRegister(Register):
    """One sense, in the form that copies exchange."""

    kind = "sense"
    watches = (Watch("senses", "{row}.lemma || char(10) || {row}.identity"),)
    must_resolve_first = True

    def select_changed_keys(self, db: Database, keys_by_kind: Mapping[str, Sequence[str]]) -> Collection[str]:
        """Omit the senses of deleted lemmas. If a lemma was added again, include the senses that it no longer has."""
        stored_lemmas = SENSE_ORDER.select_changed_keys(db, keys_by_kind)
        lemma_set = set(stored_lemmas)
        keys = [key for key in keys_by_kind.get(self.kind, ()) if get_key_lemma(key) in lemma_set]
        for lemma, order in SENSE_ORDER.read_logged_values(db, stored_lemmas).items():
            if order:
                removed_identities = set(order).difference(SENSE_ORDER.read_value(db, lemma) or ())
                keys += [build_sense_key(lemma, identity) for identity in sorted(removed_identities)]
        return keys

    def read_values(self, db: Database, keys: Collection[str]) -> dict[str, Any]:
        """Read each lemma's entry once."""
        values = dict.fromkeys(keys)
        for lemma in dict.fromkeys(map(get_key_lemma, keys)):
            for sense in read_exchanged_senses(db, lemma):
                key = build_sense_key(lemma, sense.identity)
                if key in values:
                    values[key] = sense_table.serialize_sense(sense)
        return values

    def combine_values(self, values: Sequence[Any]) -> Any:
        """Return the latest sense. It stays selectable if the copies disagree on merging or retiring it."""
        senses = [sense_table.deserialize_sense(value) for value in values if value]
        sense = senses[-1]
        if len({(candidate.status, candidate.into) for candidate in senses}) > 1:
            is_private = all(candidate.is_private for candidate in senses)
            sense = replace(sense, status=PROPOSED if is_private else ACTIVE, into="")
            sense = sense if is_private else replace(sense, author="")
        return sense_table.serialize_sense(sense)

    def update_tables(self, db: Database, keys: Collection[str]) -> None:
        """Rebuild the entries."""
        rebuild_entries(db, set(map(get_key_lemma, keys)))

    def describe_subject(self, db: Database, key: str) -> str:
        """Name the lemma, and the sense as it was before the copies' changes."""
        versions = version_table.get_versions(db, self.kind, [key])[key]
        replaced_ids = {version.id: version.replaces.split() for version in versions}
        heads = self.get_heads(db, [key])[key]
        ancestor_sets = [version_table.find_ancestor_ids(replaced_ids, [head.id]) for head in heads]
        common_versions = [version for version in versions if all(version.id in ids for ids in ancestor_sets)]
        sense = _read_last_sense(db, common_versions) or _read_last_sense(db, versions)
        return f"the sense {_describe_sense(sense)} of {get_key_lemma(key)}" if sense else key

    def _describe_identity(self, db: Database, lemma: str, identity: str) -> str:
        for sense in sense_table.get_lemma_senses(db, lemma):
            if sense.identity == identity:
                return _describe_sense(sense)
        return shorten_text(identity)

    def describe_value(self, db: Database, key: str, value: Any) -> str:
        """Give the sense's status, id, gloss, examples and parent."""
        if value is None:
            return "removed with its lemma"
        lemma = get_key_lemma(key)
        sense = sense_table.deserialize_sense(value)
        description = f"{sense.id}: {sense.gloss}".removesuffix(": ")
        if sense.examples:
            description += f", as in {', '.join(map(shorten_text, sense.examples))}"
        if sense.parent:
            description += f", under {self._describe_identity(db, lemma, sense.parent)}"
        if sense.status == MERGED:
            return f"merged into {self._describe_identity(db, lemma, sense.into)} ({description})"
        return description if sense.status == ACTIVE else f"{sense.status} ({description})"

    def _describe_change(self, db: Database, lemma: str, old_value: Any, new_value: Any) -> str:
        sense = sense_table.deserialize_sense(new_value)
        name = _describe_sense(sense)
        if old_value is None:
            return f"{'proposed' if sense.status == PROPOSED else 'added'} {name}"
        old_sense = sense_table.deserialize_sense(old_value)
        if sense.status == old_sense.status:
            if sense.gloss != old_sense.gloss:
                return f"reworded {_describe_sense(old_sense)} as {shorten_text(sense.gloss)}"
            return f"{'edited' if sense.parent == old_sense.parent else 'moved'} {name}"
        if sense.status == MERGED:
            return f"merged {name} into {self._describe_identity(db, lemma, sense.into)}"
        if sense.status == RETIRED:
            return f"retired {name}"
        return f"{'approved' if old_sense.status == PROPOSED else 'restored'} {name}"

    def describe_changes(self, db: Database, changes: Mapping[str, tuple[Any, Any]]) -> str:
        """Describe a few changes to one lemma, or count many."""
        lemmas = set(map(get_key_lemma, changes))
        is_any_removed = any(new_value is None for _, new_value in changes.values())
        if len(lemmas) > 1 or len(changes) > _MAX_DESCRIBED_SENSES or is_any_removed:
            return f"Updated {format_count(len(changes), 'sense')} of {format_count(len(lemmas), 'lemma')}."
        [lemma] = lemmas
        descriptions = [self._describe_change(db, lemma, *change) for change in changes.values()]
        return f"In {lemma}, {', '.join(descriptions)}."


SENSE = SenseRegister()
SENSE_ORDER = SenseOrderRegister()


def _read_last_sense(db: Database, versions: Sequence[Version]) -> Sense | None:
    """Return the latest state of a sense that was withdrawn, or removed with its lemma."""
    values = {version.id: version_table.read_value(db, version) for version in versions}
    removal_ids = {version_id for version_id, value in values.items() if value is None}
    heads = version_table.select_heads(versions, removal_ids)
    return sense_table.deserialize_checked_sense(values[heads[-1].id]) if heads else None


def _read_logged_senses(db: Database, lemma: str, hidden_ids: Collection[str]) -> tuple[list[Sense], list[Sense]]:
    """Return the senses of `lemma` that the log holds, and those that were withdrawn or removed."""
    senses = []
    absent_senses = []
    versions_by_key = version_table.get_versions_in_range(db, SENSE.kind, f"{lemma}\n", f"{lemma}\v")
    for _, versions in sorted(versions_by_key.items()):
        if value := SENSE.compute_value(db, version_table.select_heads(versions, hidden_ids)):
            senses.append(sense_table.deserialize_checked_sense(value))
        elif sense := _read_last_sense(db, versions):
            absent_senses.append(sense)
    return senses, absent_senses


def _select_required_senses(db: Database, lemma: str, senses: list[Sense], absent_senses: list[Sense]) -> list[Sense]:
    """Return those of `absent_senses` that tags, rules or `senses` refer to, and a label for each unknown tag."""
    tagged_identities = judgement_table.get_used_identities(db, lemma)
    used_identities = tagged_identities | rule_table.get_rule_identities(db, lemma)
    required_senses = []
    for sense in senses:
        used_identities.update((sense.parent, sense.into))
    pending_senses = {sense.identity: sense for sense in absent_senses}
    while required_identities := used_identities & pending_senses.keys():
        for identity in sorted(required_identities):
            sense = pending_senses.pop(identity)
            required_senses.append(sense)
            used_identities.update((sense.parent, sense.into))
    known_identities = {sense.identity for sense in (*senses, *required_senses)}
    unknown_identities = tagged_identities.difference(known_identities, ESCAPES)
    return required_senses + [Sense(id=identity, source="label") for identity in sorted(unknown_identities)]


def _find_cycle_roots(target_by_identity: Mapping[str, str]) -> set[str]:
    """Return the smallest identity of each cycle of links."""
    roots = set()
    for identity in target_by_identity:
        root = find_root_sense(identity, target_by_identity)
        if root in target_by_identity:
            roots.add(root)
    return roots


def _break_cycles(senses: Sequence[Sense]) -> list[Sense]:
    """Unlink one sense of each cycle. One arises if two copies merge or nest senses in opposite directions."""
    unmerged = _find_cycle_roots({sense.identity: sense.into for sense in senses if sense.status == MERGED})
    unnested = _find_cycle_roots({sense.identity: sense.parent for sense in senses if sense.parent})
    acyclic_senses = []
    for sense in senses:
        if sense.identity in unmerged:
            sense = replace(sense, status=ACTIVE, into="")
        if sense.identity in unnested:
            sense = replace(sense, parent="")
        acyclic_senses.append(sense)
    return acyclic_senses


def has_changed_nesting(db: Database, lemma: str) -> bool:
    """Return whether any sense of `lemma` has had two different parents."""
    for versions in version_table.get_versions_in_range(db, SENSE.kind, f"{lemma}\n", f"{lemma}\v").values():
        if len(versions) > 1:
            values = [version_table.read_value(db, version) for version in versions]
            if len({sense_table.deserialize_sense(value).parent for value in values if value}) > 1:
                return True
    return False


def rebuild_entries(db: Database, lemmas: Iterable[str]) -> None:
    """Make the entries of those of `lemmas` that are stored agree with the log, and with the tags that use them."""
    hidden_ids = operation_table.get_withdrawn_ids(db, ItemKind.VERSIONS)
    stored_lemmas = sample_table.filter_existing_lemmas(db, sorted(lemmas))
    for lemma, order in SENSE_ORDER.read_logged_values(db, stored_lemmas).items():
        senses, absent_senses = _read_logged_senses(db, lemma, hidden_ids)
        senses += _select_required_senses(db, lemma, senses, absent_senses)
        index_by_identity = {identity: index for index, identity in enumerate(order or ())}
        senses.sort(key=lambda sense: index_by_identity.get(sense.identity, len(index_by_identity)))
        write_exchanged_senses(db, lemma, _break_cycles(senses))
