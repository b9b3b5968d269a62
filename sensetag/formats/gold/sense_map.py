"""Read and write Senseval's sense map. A row is a sense id and then, for each ancestor, its subsense count and id."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from sensetag.errors import InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common.safe_names import decode_name, encode_key_field
from sensetag.formats.gold.answers import read_field_rows
from sensetag.records.answers import SenseMap, list_ancestors
from sensetag.records.lexicon import PROPER_NAME, UNASSIGNABLE, Sense, build_parent_map

type SenseIdEncoder = Callable[[str, str], str]
"""Takes a lemma and one of its sense ids, and returns the field that represents the sense in a key."""

_MAX_COUNT_DIGITS = 9


def read_sense_map(source: InputFile) -> SenseMap:
    """Read a sense map, without decoding its ids.

    The distributed maps list some senses twice, once with no parent. The row that has a parent takes precedence.
    """
    parents: dict[str, str] = {}
    subsense_counts: dict[str, int] = {}
    all_sense_ids: set[str] = set()
    for line_number, fields in read_field_rows(source):
        sense_ids = fields[::2]
        count_fields = fields[1::2]
        if len(sense_ids) == len(count_fields) or not all(map(_is_positive_count, count_fields)):
            message = "a row of a sense map is `sense`, or `sense count parent`, as in `bank.1a 2 bank.1`. Correct it."
            raise InputError(source.name, message, line_number)
        all_sense_ids.update(sense_ids)

        for child, count_field, parent in zip(sense_ids[:-1], count_fields, sense_ids[1:], strict=True):
            if child == parent or child in list_ancestors(parent, parents):
                message = f"{child} would be its own ancestor. Give it another parent."
                raise InputError(source.name, message, line_number)
            first_parent = parents.setdefault(child, parent)
            if first_parent != parent:
                message = f"{child} already has the parent {first_parent}. Keep one parent."
                raise InputError(source.name, message, line_number)
            first_count = subsense_counts.setdefault(parent, int(count_field))
            if first_count != int(count_field):
                message = f"an earlier row gives {parent} {first_count} subsenses. Make the counts agree."
                raise InputError(source.name, message, line_number)

    if not all_sense_ids:
        raise InputError(source.name, "lists no sense. Check that it is the sense map.")
    return SenseMap(parents=parents, subsense_counts=subsense_counts, senses=frozenset(all_sense_ids))


def _is_positive_count(field: str) -> bool:
    """Return whether `field` is a valid subsense count."""
    return field.isdecimal() and len(field) <= _MAX_COUNT_DIGITS and int(field) > 0


def decode_sense_map(sense_map: SenseMap) -> SenseMap:
    """Return `sense_map` with an export's escapes decoded in every id."""
    return SenseMap(
        parents={decode_name(child): decode_name(parent) for child, parent in sense_map.parents.items()},
        subsense_counts={decode_name(parent): count for parent, count in sense_map.subsense_counts.items()},
        senses=frozenset(map(decode_name, sense_map.senses)),
    )


def build_entry_sense_map(senses: Sequence[Sense], imported_counts: Mapping[str, int]) -> SenseMap:
    """Build one lemma's sense map. A parent's subsense count is its child count, unless `imported_counts` has more."""
    parents = build_parent_map(senses)
    subsense_counts = {}
    for parent, child_count in Counter(parents.values()).items():
        subsense_counts[parent] = max(child_count, imported_counts.get(parent, 0))
    sense_ids = [sense.id for sense in senses]
    return SenseMap(parents=parents, subsense_counts=subsense_counts, senses=frozenset([*sense_ids, *subsense_counts]))


def encode_unqualified_sense_id(lemma: str, sense_id: str) -> str:
    """Encode `sense_id` for a key, without a lemma prefix."""
    return encode_key_field(sense_id)


def serialize_sense_map(
    entries: Iterable[tuple[str, Sequence[Sense]]],
    imported_counts: Mapping[str, int] | None = None,
    encode_sense_id: SenseIdEncoder = encode_unqualified_sense_id,
    imported_parents: Mapping[str, str] | None = None,
) -> str:
    """Return the sense map of `entries`, each of which is a lemma and its senses.

    `imported_counts` and `imported_parents` come from an imported map: a subsense that is in no entry may still be a
    system's answer. The rows are sorted and complete, because the official scorer finds them by binary search and
    discards any answer whose sense has no row.
    """
    imported_children = defaultdict(list)
    for child, parent in (imported_parents or {}).items():
        imported_children[parent].append(child)

    rows = {UNASSIGNABLE: UNASSIGNABLE, PROPER_NAME: PROPER_NAME}
    for lemma, senses in entries:
        all_senses = _add_imported_subsenses(senses, imported_children)
        sense_map = build_entry_sense_map(all_senses, imported_counts or {})
        for sense_id in sense_map.senses:
            encoded_id = encode_sense_id(lemma, sense_id)
            row = encoded_id
            for ancestor in list_ancestors(sense_id, sense_map.parents):
                row += f" {sense_map.subsense_counts[ancestor]} {encode_sense_id(lemma, ancestor)}"
            rows[encoded_id] = row
    return "".join(row + "\n" for row in sorted(rows.values()))


def _add_imported_subsenses(senses: Sequence[Sense], imported_children: Mapping[str, list[str]]) -> list[Sense]:
    """Return `senses`, followed by their descendants that occur only in `imported_children`."""
    all_senses = list(senses)
    visited_ids = {sense.id for sense in senses}
    # A breadth-first traversal: the loop also visits the senses that it appends.
    for sense in all_senses:
        for child in imported_children.get(sense.id, ()):
            if child not in visited_ids:
                visited_ids.add(child)
                all_senses.append(Sense(child, parent=sense.id))
    return all_senses
