"""Build the entry to store from a lemma's stored senses, its new rows, and the successor of each stored sense."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count

from sensetag.inventory.methods.sense_matching import DICTIONARY_SOURCES, EntryUpdate
from sensetag.inventory.records import KEEP, RETIRE
from sensetag.records.answers import list_ancestors
from sensetag.records.lexicon import (
    ACTIVE,
    MERGED,
    PROPOSED,
    RETIRED,
    SUPERSEDED,
    Sense,
    assign_unused_identities,
    build_parent_map,
)

_DISPLACED_ID_SUFFIX = "-old"


def _find_unused_number(preferred_id: str, used_ids: Collection[str]) -> str:
    """Return `preferred_id` or, if it is in `used_ids`, the smallest positive integer that is not."""
    if preferred_id not in used_ids:
        return preferred_id
    return next(str(number) for number in count(1) if str(number) not in used_ids)


def _find_displaced_id(sense_id: str, used_ids: Collection[str]) -> str:
    """Return the first of `2-old`, `2-old2`, `2-old3`... that is not in `used_ids`."""
    candidate = sense_id + _DISPLACED_ID_SUFFIX
    suffix_numbers = count(2)
    while candidate in used_ids:
        candidate = f"{sense_id}{_DISPLACED_ID_SUFFIX}{next(suffix_numbers)}"
    return candidate


class EntryBuilder:
    """Builds one lemma's new entry. Every stored identity is in it, and keeps its meaning.

    Args:
        update: The stored senses and the dictionary's rows.
        certain_matches: The row id of each stored sense that has a certain successor.
        answers: The lead's row id, `KEEP` or `RETIRE` by stored id. An answer overrides a certain match.
    """

    def __init__(self, update: EntryUpdate, certain_matches: Mapping[str, str], answers: Mapping[str, str]) -> None:
        self._update = update
        self._certain_matches = certain_matches
        self._successors = {**certain_matches, **answers}
        self._predecessor_by_row_id = self._select_predecessors()
        self._carried_ids = {sense.id for sense in self._predecessor_by_row_id.values()}
        self._final_id_by_row_id = self._assign_row_ids()
        self._final_id_by_stored_id = self._assign_stored_ids()

    @property
    def carried_identities(self) -> set[str]:
        """The identities of the stored senses that continue as a row."""
        return {sense.identity for sense in self._predecessor_by_row_id.values()}

    def get_exported_id(self, stored_id: str) -> str:
        """Return the id that exports give the tags of the stored sense `stored_id`, unless it is retired."""
        successor = self._successors.get(stored_id, KEEP)
        return self._final_id_by_row_id.get(successor) or self._final_id_by_stored_id[stored_id]

    def _select_predecessors(self) -> dict[str, Sense]:
        """Return the stored sense that continues as each row. Others with the same successor are merged into it."""

        def get_priority(sense: Sense) -> tuple[bool, bool, bool]:
            is_certain = self._certain_matches.get(sense.id) == self._successors.get(sense.id)
            return not sense.is_selectable, not is_certain, sense.source not in DICTIONARY_SOURCES

        row_ids = {row.id for row in self._update.new_rows}
        predecessor_by_row_id: dict[str, Sense] = {}
        for sense in sorted(self._update.stored_senses, key=get_priority):
            if (row_id := self._successors.get(sense.id)) in row_ids:
                predecessor_by_row_id.setdefault(row_id, sense)
        return predecessor_by_row_id

    def _list_stored_names(self) -> set[str]:
        stored_senses = self._update.stored_senses
        return {sense.id for sense in stored_senses} | {sense.identity for sense in stored_senses}

    def _assign_row_ids(self) -> dict[str, str]:
        """Return each row's id in the project: its explicit id, or else its predecessor's, or else an unused number."""
        if self._update.has_explicit_ids:
            return {row.id: row.id for row in self._update.new_rows}
        used_ids = self._list_stored_names()
        final_ids = {}
        for row in self._update.new_rows:
            if predecessor := self._predecessor_by_row_id.get(row.id):
                final_ids[row.id] = predecessor.id
            else:
                final_ids[row.id] = _find_unused_number(row.id, used_ids)
                used_ids.add(final_ids[row.id])
        return final_ids

    def _assign_stored_ids(self) -> dict[str, str]:
        """Return each stored sense's new id. A sense whose id now belongs to another sense's row gets a free one."""
        final_ids = {}
        for row_id, sense in self._predecessor_by_row_id.items():
            final_ids[sense.id] = self._final_id_by_row_id[row_id]
        row_ids = set(self._final_id_by_row_id.values())
        used_ids = row_ids | self._list_stored_names()
        for sense in self._update.stored_senses:
            if sense.id in final_ids:
                continue
            final_ids[sense.id] = _find_displaced_id(sense.id, used_ids) if sense.id in row_ids else sense.id
            used_ids.add(final_ids[sense.id])
        return final_ids

    def _select_parent_id(self, sense: Sense, row: Sense) -> str:
        """Return the parent that the lead gave `sense` or, if the lead gave none, the parent of its new `row`."""
        row_parent_id = self._final_id_by_row_id.get(row.parent, "")
        stored_parent_id = self._final_id_by_stored_id.get(sense.parent, "")
        previous_row_by_id = self._update.previous_row_by_id
        if sense.id not in previous_row_by_id:
            return row_parent_id or stored_parent_id
        previous_parent_id = previous_row_by_id[sense.id].parent
        if sense.parent:
            parent_row = previous_row_by_id.get(sense.parent)
            is_edited = parent_row is None or parent_row.id != previous_parent_id
        else:
            is_edited = bool(previous_parent_id)
        return stored_parent_id if is_edited else row_parent_id

    def _carry_sense(self, sense: Sense, row: Sense) -> Sense:
        """Return `sense` with the text of `row`. The lead's rewording, nesting, merging and retirement are kept."""
        carried = sense if sense.source == "reworded" else replace(row, identity=sense.identity)
        return replace(
            carried,
            id=self._final_id_by_row_id[row.id],
            parent=self._select_parent_id(sense, row),
            status=ACTIVE if sense.status == PROPOSED else sense.status,
            into=self._final_id_by_stored_id.get(sense.into, ""),
        )

    def _build_row_senses(self) -> list[Sense]:
        """Return a sense for each row, in the dictionary's order."""
        sense_by_row_id = {}
        new_sense_by_row_id = {}
        for row in self._update.new_rows:
            if predecessor := self._predecessor_by_row_id.get(row.id):
                sense_by_row_id[row.id] = self._carry_sense(predecessor, row)
            else:
                final_id = self._final_id_by_row_id[row.id]
                parent_id = self._final_id_by_row_id.get(row.parent, "")
                new_sense_by_row_id[row.id] = replace(row, id=final_id, identity=final_id, parent=parent_id)
        new_senses = assign_unused_identities(list(new_sense_by_row_id.values()), self._update.stored_senses)
        sense_by_row_id.update(zip(new_sense_by_row_id, new_senses, strict=True))
        return [sense_by_row_id[row.id] for row in self._update.new_rows]

    def _build_leftover_sense(self, sense: Sense) -> Sense:
        """Return a stored sense that does not continue as a row: it is kept, merged or retired."""
        leftover = replace(
            sense,
            id=self._final_id_by_stored_id[sense.id],
            parent=self._final_id_by_stored_id.get(sense.parent, ""),
            into=self._final_id_by_stored_id.get(sense.into, ""),
        )
        if sense.source == "dictionary" and not self._update.is_unchanged:
            leftover = replace(leftover, source="label")
        successor = self._successors.get(sense.id, KEEP)
        if successor == KEEP or not sense.is_selectable:
            return leftover
        if successor == RETIRE:
            return replace(leftover, status=RETIRED)
        source = sense.source if sense.is_private else SUPERSEDED
        return replace(leftover, source=source, status=MERGED, into=self._final_id_by_row_id[successor])

    def _order_senses(self, row_senses: Sequence[Sense], leftovers: Mapping[str, Sense]) -> list[Sense]:
        """Return the rows, then `leftovers`, which are keyed by stored id. The parts of a split sense follow it."""
        stored_senses = self._update.stored_senses
        if self._update.is_unchanged and len(row_senses) == len(self._carried_ids):
            index_by_identity = {sense.identity: index for index, sense in enumerate(stored_senses)}
            return sorted([*row_senses, *leftovers.values()], key=lambda sense: index_by_identity[sense.identity])

        parts_by_identity: dict[str, list[Sense]] = {}
        other_leftovers = []
        split_identity = None
        for sense in stored_senses:
            if sense.id in self._carried_ids:
                split_identity = sense.identity if sense.status == RETIRED else None
            elif split_identity and sense.source == "added":
                parts_by_identity.setdefault(split_identity, []).append(leftovers[sense.id])
            else:
                other_leftovers.append(leftovers[sense.id])
        ordered_senses = []
        for sense in row_senses:
            ordered_senses += [sense, *parts_by_identity.get(sense.identity, ())]
        return ordered_senses + other_leftovers

    def build_entry(self) -> list[Sense]:
        """Return the whole entry, including merged and retired senses."""
        leftovers = {}
        for sense in self._update.stored_senses:
            if sense.id not in self._carried_ids:
                leftovers[sense.id] = self._build_leftover_sense(sense)
        return _repair_parents(self._order_senses(self._build_row_senses(), leftovers))


def _find_active_parent_id(sense: Sense, sense_by_id: Mapping[str, Sense]) -> str:
    """Return the parent of `sense`. A merged parent is replaced by its target, and a retired one by its own parent."""
    visited_ids = {sense.id}
    parent_id = sense.parent
    while parent_id in sense_by_id and parent_id not in visited_ids:
        parent = sense_by_id[parent_id]
        if parent.is_selectable:
            return parent_id
        visited_ids.add(parent_id)
        parent_id = parent.into or parent.parent
    return ""


def _repair_parents(senses: Sequence[Sense]) -> list[Sense]:
    """Return `senses` with no active sense under an inactive one, and with no cycle of parents."""
    if not build_parent_map(senses):
        return list(senses)
    sense_by_id = {sense.id: sense for sense in senses}
    parent_by_id: dict[str, str] = {}
    for sense in senses:
        parent_id = _find_active_parent_id(sense, sense_by_id) if sense.is_selectable else sense.parent
        if parent_id and sense.id not in (parent_id, *list_ancestors(parent_id, parent_by_id)):
            parent_by_id[sense.id] = parent_id
    return [replace(sense, parent=parent_by_id.get(sense.id, "")) for sense in senses]
