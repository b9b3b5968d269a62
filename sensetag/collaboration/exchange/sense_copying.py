"""Copy the senses that an annotator added in a pack."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from sqlite_utils import Database

from sensetag.collaboration.exchange import renumbered_senses
from sensetag.collaboration.exchange.label_matching import match_labels
from sensetag.collaboration.exchange.work_copying import Transfer
from sensetag.records.entries.sense_links import subtract_senses
from sensetag.records.lexicon import ACTIVE, ESCAPES, MERGED, PROPOSED, RETIRED, Sense, get_sense_ids
from sensetag.store import settings
from sensetag.store.registers.sense_registers import get_entry_sort_key, read_exchanged_senses, write_exchanged_senses
from sensetag.store.tables import judgement_table, sample_table


def _reinstate_sense(sense: Sense) -> Sense:
    """Reverse an annotator's undoing of a proposed sense or a label, because another file may still use it."""
    if sense.status != RETIRED:
        return sense
    return replace(sense, status=PROPOSED if sense.is_private else ACTIVE)


def _unify_with_equal_sense(sense: Sense, entry: Sequence[Sense]) -> Sense:
    """Return a named sense as merged into one of `entry` with the same name and gloss, if there is one."""
    for candidate in entry:
        if sense.gloss and candidate.is_selectable and (candidate.id, candidate.gloss) == (sense.id, sense.gloss):
            return replace(sense, status=MERGED, into=candidate.identity)
    return sense


def _merge_superseded_labels(transfer: Transfer, lemma: str) -> None:
    """In the target, a pack, merge each sense that the source has under its bare name into that one."""
    names = match_labels(transfer.target, transfer.source, lemma)
    if not names:
        return
    entry = read_exchanged_senses(transfer.target, lemma)
    identities = get_sense_ids(entry)
    for index, sense in enumerate(entry):
        if names.get(sense.identity) in identities:
            entry[index] = replace(sense, gloss="", status=MERGED, into=names[sense.identity])
    write_exchanged_senses(transfer.target, lemma, entry)


def _list_displaced_senses(senses: Sequence[Sense], identities: Mapping[str, str]) -> list[Sense]:
    """Return those of `senses` that `identities` maps, as top-level labels with their new identities."""
    return [
        replace(sense, identity=identities[sense.identity], source="label", parent="", status=ACTIVE, into="")
        for sense in senses
        if sense.identity in identities
    ]


def copy_new_senses(
    transfer: Transfer, lead_senses: Collection[tuple[str, str]], skipped_senses: Collection[tuple[str, str]] = ()
) -> None:
    """Add the senses of the source, a pack, that the target lacks.

    Both collections hold (lemma, identity). `lead_senses` came from the lead, so their status is kept.
    """
    source_lemmas = sample_table.list_stored_lemmas(transfer.source)
    is_source_legacy = renumbered_senses.is_legacy_pack(transfer.source)
    is_target_pack = bool(settings.PACK_OWNER.get_value(transfer.target))
    for lemma in sample_table.filter_existing_lemmas(transfer.target, source_lemmas):
        if is_target_pack:
            _merge_superseded_labels(transfer, lemma)
        identities = match_labels(transfer.source, transfer.target, lemma)
        if is_source_legacy:
            identities |= renumbered_senses.match_renumbered_senses(transfer.source, transfer.target, lemma)
        if identities:
            transfer.sense_identities[lemma] = identities
        entry = read_exchanged_senses(transfer.target, lemma)
        source_senses = read_exchanged_senses(transfer.source, lemma)
        new_senses = subtract_senses(_list_displaced_senses(source_senses, identities), entry)
        for sense in subtract_senses(source_senses, entry):
            if (lemma, sense.identity) in skipped_senses or sense.identity in identities:
                continue
            if (lemma, sense.identity) not in lead_senses:
                sense = _unify_with_equal_sense(_reinstate_sense(sense), entry)
            new_senses.append(sense)
        if not new_senses:
            continue
        if entry:
            transfer.report.senses += sum(sense.is_selectable for sense in new_senses)
            write_exchanged_senses(transfer.target, lemma, sorted(entry + new_senses, key=get_entry_sort_key))
        else:
            write_exchanged_senses(transfer.target, lemma, new_senses)


def reinstate_own_senses(transfer: Transfer, retired_by_lead: Collection[tuple[str, str]]) -> None:
    """Reinstate each sense whose addition was undone in the target, a pack, but not in the other copy of it."""
    source_lemmas = sample_table.list_stored_lemmas(transfer.source)
    for lemma in sample_table.filter_existing_lemmas(transfer.target, source_lemmas):
        source_senses = read_exchanged_senses(transfer.source, lemma)
        live_identities = {sense.identity for sense in source_senses if sense.is_selectable}
        entry = read_exchanged_senses(transfer.target, lemma)
        for index, sense in enumerate(entry):
            if sense.identity in live_identities and (lemma, sense.identity) not in retired_by_lead:
                entry[index] = _reinstate_sense(sense)
        write_exchanged_senses(transfer.target, lemma, entry)


def add_missing_labels(db: Database, lemmas: Iterable[str]) -> None:
    """Add a bare label to each of `lemmas` for each sense that its tags name and its entry lacks."""
    for lemma in sorted(lemmas):
        entry = read_exchanged_senses(db, lemma)
        identities = judgement_table.get_used_identities(db, lemma).difference(get_sense_ids(entry), ESCAPES)
        labels = [Sense(id=identity, source="label") for identity in identities]
        write_exchanged_senses(db, lemma, entry + sorted(labels, key=get_entry_sort_key))
