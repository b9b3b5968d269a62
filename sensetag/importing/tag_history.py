"""Compare imported labels with every tag that their lines have ever had."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from sqlite_utils import Database

from sensetag.records.entries.joint_senses import split_identities
from sensetag.records.lexicon import Sense
from sensetag.records.roles import get_role
from sensetag.records.tags import ImportedLabel
from sensetag.store.tables import judgement_table, operation_table, sense_table
from sensetag.store.tables.operation_table import ItemKind

_NUMBER = re.compile(r"\d{1,15}([.,]\d{1,15})?", re.ASCII)


@lru_cache(maxsize=4096)
def normalize_sense_ids(sense_ids: tuple[str, ...]) -> frozenset[str]:
    """Return `sense_ids` in a form that survives a spreadsheet, which saves `1.10` as `1.1` and `01` as `1`."""
    normalized_ids = set()
    for sense_id in sense_ids:
        if _NUMBER.fullmatch(sense_id):
            normalized_ids.add(f"{float(sense_id.replace(',', '.')):.15g}")
        else:
            normalized_ids.add(sense_id.lstrip("'"))
    return frozenset(normalized_ids)


def list_chosen_identities(stored_identities: Iterable[str]) -> tuple[str, ...]:
    """Return the identities of a judgement's senses, without those of the senses that were merged into them."""
    return tuple(split_identities([stored_identity])[0] for stored_identity in stored_identities)


def _list_exportable_ids(senses: Sequence[Sense]) -> dict[str, frozenset[str]]:
    """Return, by identity, the ids that an export may have for a sense: its own, its successors' and its ancestors'."""
    sense_by_id = {sense.id: sense for sense in senses}
    ids_by_identity = {}
    for sense in senses:
        related_senses = [sense]
        for related_sense in related_senses:
            for sense_id in (related_sense.into, related_sense.parent):
                if sense_id in sense_by_id and sense_by_id[sense_id] not in related_senses:
                    related_senses.append(sense_by_id[sense_id])
        current_ids = [related_sense.id for related_sense in related_senses]
        # A sense from a file of format 1 or 2 has its id of that time as its identity.
        former_ids = [related_sense.identity for related_sense in related_senses]
        ids_by_identity[sense.identity] = normalize_sense_ids((*current_ids, *former_ids))
    return ids_by_identity


class TagHistory:
    """Every tag and ruling that the project's lines have had, except those that were withdrawn."""

    def __init__(self, db: Database, lemma_by_line: Mapping[str, str]) -> None:
        self._db = db
        self._lemma_by_line = lemma_by_line
        self._exportable_ids_by_lemma: dict[str, dict[str, frozenset[str]]] = {}
        self._tags_by_line: dict[str, list[tuple[str, tuple[str, ...]]]] = {}
        self._withdrawn_keys: set[tuple[str, str]] = set()
        withdrawn_ids = operation_table.get_withdrawn_ids(db, ItemKind.JUDGEMENTS)
        for row in judgement_table.get_judgement_rows(db, None):
            if row.id in withdrawn_ids:
                self._withdrawn_keys.add((row.line_id, row.annotator))
            elif row.senses:
                identities = list_chosen_identities(row.tag.senses)
                self._tags_by_line.setdefault(row.line_id, []).append((row.annotator, identities))

    def list_annotators(self, line_id: str) -> set[str]:
        """Return the annotators and roles that have ever tagged the line."""
        return {annotator for annotator, _ in self._tags_by_line.get(line_id, ())}

    def has_withdrawn_tag(self, line_id: str, annotator: str) -> bool:
        """Return whether a tag of `annotator` on the line was withdrawn."""
        return (line_id, annotator) in self._withdrawn_keys

    def list_repeated_annotators(self, labels: Sequence[ImportedLabel]) -> list[str]:
        """Return the sorted annotators who have given every one of `labels`, which must not be empty."""
        candidates = sorted(name for name in self.list_annotators(labels[0].line_id) if not get_role(name))
        return [name for name in candidates if all(self.has_label(label, [name]) for label in labels)]

    def _get_exportable_ids(self, line_id: str, identities: Iterable[str]) -> list[frozenset[str]]:
        lemma = self._lemma_by_line[line_id]
        if lemma not in self._exportable_ids_by_lemma:
            self._exportable_ids_by_lemma[lemma] = _list_exportable_ids(sense_table.get_lemma_senses(self._db, lemma))
        ids_by_identity = self._exportable_ids_by_lemma[lemma]
        return [ids_by_identity.get(identity) or normalize_sense_ids((identity,)) for identity in identities]

    def has_label(self, label: ImportedLabel, annotators: Collection[str] | None = None) -> bool:
        """Return whether `label` equals a past tag of `annotators` or, if that is None, a possible gold tag."""
        sense_ids = normalize_sense_ids(label.senses)
        pooled_ids: set[str] = set()
        tagging_annotators = set()
        for annotator, identities in self._tags_by_line.get(label.line_id, ()):
            if annotators is not None and annotator not in annotators:
                continue
            id_sets = self._get_exportable_ids(label.line_id, identities)
            tag_ids = frozenset[str]().union(*id_sets)
            if sense_ids <= tag_ids and not any(map(sense_ids.isdisjoint, id_sets)):
                return True
            pooled_ids |= tag_ids
            tagging_annotators.add(annotator)
        # The policies `majority` and `union` pool the senses of several annotators.
        return len(tagging_annotators) > 1 and sense_ids <= pooled_ids
