"""Store the glosses and sense maps that accompany imported lines. The project's dictionary is not modified."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from sqlite_utils import Database

from sensetag.formats.gold.sense_map import decode_sense_map
from sensetag.records.answers import SenseMap, list_ancestors
from sensetag.records.lexicon import ESCAPES, Sense, assign_unused_identities, list_selectable_senses
from sensetag.store import settings
from sensetag.store.tables import sample_table, sense_table

LABEL_SOURCE = "label"


def normalize_imported_sense(lemma: str, sense: Sense) -> Sense:
    """Remove the `lemma:` prefix from the sense's id and parent. A sense with no gloss becomes a bare label."""
    prefix = f"{lemma}:"
    source = sense.source if sense.gloss else LABEL_SOURCE
    sense_id = sense.id.removeprefix(prefix)
    return replace(sense, id=sense_id, identity=sense_id, parent=sense.parent.removeprefix(prefix), source=source)


def list_numbered_ids(senses: Sequence[Sense]) -> list[str]:
    """Return the ids that sense numbers index. A number past the entry's end, kept by an earlier import, is omitted."""
    selectable_senses = list_selectable_senses(senses)
    entry_length = sum(sense.source != LABEL_SOURCE for sense in selectable_senses)
    sense_ids = []
    for sense in selectable_senses:
        is_number_past_end = sense.source == LABEL_SOURCE and sense.id.isdecimal() and float(sense.id) > entry_length
        if not is_number_past_end:
            sense_ids.append(sense.id)
    return sense_ids


def save_entry(db: Database, lemma: str, senses: Sequence[Sense], stored_senses: Sequence[Sense]) -> None:
    """Replace `stored_senses` with `senses`. A sense keeps the identity that its id has, or gets an unused one."""
    identity_by_id = {sense.id: sense.identity for sense in stored_senses}
    new_senses = [sense for sense in senses if sense.id not in identity_by_id]
    for sense in assign_unused_identities(new_senses, stored_senses):
        identity_by_id[sense.id] = sense.identity
    identified_senses = [replace(sense, identity=identity_by_id[sense.id]) for sense in senses]
    if identified_senses != list(stored_senses):
        sense_table.save_senses(db, [(lemma, identified_senses)])


def apply_imported_entries(db: Database, dictionaries: Iterable[Mapping[str, Sequence[Sense]]]) -> None:
    """Store the longest entry in `dictionaries` for each lemma whose senses are all bare labels.

    An existing label keeps its status and merge target. Labels that the entry lacks are placed after it.
    """
    entries: dict[str, Sequence[Sense]] = {}
    for dictionary_entries in dictionaries:
        for lemma, entry in dictionary_entries.items():
            entries[lemma] = max(entries.get(lemma, ()), entry, key=len)
    for lemma in sample_table.filter_existing_lemmas(db, list(entries)):
        stored_senses = sense_table.get_lemma_senses(db, lemma)
        if any(sense.source != LABEL_SOURCE or sense.gloss for sense in stored_senses):
            continue
        imported_senses = [normalize_imported_sense(lemma, sense) for sense in entries[lemma]]
        sense_by_id = {sense.id: sense for sense in imported_senses}
        for stored_sense in stored_senses:
            sense = sense_by_id.get(stored_sense.id, stored_sense)
            sense_by_id[sense.id] = replace(sense, status=stored_sense.status, into=stored_sense.into)
        save_entry(db, lemma, list(sense_by_id.values()), stored_senses)


def _link_sense_parents(lemma: str, senses: Sequence[Sense], parents: Mapping[str, str]) -> list[Sense]:
    """Return `senses` with empty parents filled in from `parents`, followed by any ancestors that were missing.

    The ids in `parents` may have a `lemma:` prefix.
    """
    prefix = f"{lemma}:"
    sense_by_id = {sense.id: sense for sense in senses}
    mapped_ids: list[str] = []
    for sense_id in sense_by_id:
        mapped_ids.extend(candidate for candidate in (sense_id, prefix + sense_id) if candidate in parents)

    for mapped_id in mapped_ids:
        qualified_path = [mapped_id, *list_ancestors(mapped_id, parents)]
        path_to_root = [qualified_id.removeprefix(prefix) for qualified_id in qualified_path]
        for sense_id, parent_id in pairwise([*path_to_root, ""]):
            if sense_id in ESCAPES:
                continue
            sense = sense_by_id.get(sense_id, Sense(id=sense_id, source=LABEL_SOURCE))
            sense_by_id[sense_id] = replace(sense, parent=sense.parent or parent_id)
    return list(sense_by_id.values())


def apply_sense_map(db: Database, sense_map: SenseMap, lemmas: Collection[str]) -> None:
    """Link the senses of `lemmas` to their parents in `sense_map`, and add the parents that an entry lacks.

    The whole map is stored too, because a system may answer with a sense that no tag uses.
    """
    decoded_map = decode_sense_map(sense_map)
    for lemma in lemmas:
        stored_senses = sense_table.get_lemma_senses(db, lemma)
        save_entry(db, lemma, _link_sense_parents(lemma, stored_senses, decoded_map.parents), stored_senses)
    stored_parents = settings.SENSE_PARENTS.get_value(db)
    stored_counts = settings.SUBSENSE_COUNTS.get_value(db)
    settings.SENSE_PARENTS.set_value(db, {**stored_parents, **decoded_map.parents})
    settings.SUBSENSE_COUNTS.set_value(db, {**stored_counts, **decoded_map.subsense_counts})
