"""The `operations` table, which says who did what, and the `withdrawn` table that is derived from it."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.store import blobs
from sensetag.store.json_validation import require_mapping, require_string_list
from sensetag.store.tables import version_table


class ItemKind(StrEnum):
    """What an operation can add, and a withdrawal can hide."""

    ANNOTATORS = "annotators"
    JUDGEMENTS = "judgements"
    LEMMAS = "lemmas"
    LINES = "lines"
    OPERATIONS = "operations"
    RULES = "rules"
    VERSIONS = "versions"


type Items = dict[ItemKind, set[str]]
"""Ids by kind. An annotator is named by identity."""


class Operation(NamedTuple):
    """A row of `operations` without its items, in column order."""

    id: str
    time: str
    author: str
    """An annotator's identity, or a role."""
    kind: str
    summary: str
    target: str = ""
    """For a withdrawal, the id of the import or merge. For a reinstatement, the id of the withdrawal."""
    source: str = ""
    """The name of the file that it was merged from."""


def intersect_items(first: Items, second: Items) -> Items:
    """Return the items that are in both arguments, without empty kinds."""
    common_items = {kind: ids & second.get(kind, set()) for kind, ids in first.items()}
    return {kind: ids for kind, ids in common_items.items() if ids}


def subtract_items(items: Items, excluded_items: Items) -> Items:
    """Return `items` without `excluded_items`, and without empty kinds."""
    remaining_items = {kind: ids - excluded_items.get(kind, set()) for kind, ids in items.items()}
    return {kind: ids for kind, ids in remaining_items.items() if ids}


def unite_items(item_sets: Iterable[Items]) -> Items:
    """Return the union of `item_sets`."""
    united_items: Items = {}
    for items in item_sets:
        for kind, ids in items.items():
            united_items.setdefault(kind, set()).update(ids)
    return united_items


def insert_operation(db: Database, operation: Operation, items: Mapping[ItemKind, Iterable[str]]) -> None:
    """Append `operation`, which added `items`."""
    content = version_table.encode_value({kind: list(ids) for kind, ids in items.items()})
    db.execute("INSERT INTO operations VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [*operation, content])


def list_operations(db: Database) -> list[Operation]:
    """Return every operation, in the order in which this file got them."""
    rows = db.execute("SELECT id, time, author, kind, summary, target, source FROM operations ORDER BY rowid")
    return list(map(Operation._make, rows))


def read_items(db: Database, operation_id: str) -> Items:
    """Return the items of the stored operation `operation_id`. Raise SensetagError if they are corrupt."""
    [content] = db.execute("SELECT items FROM operations WHERE id = ?", [operation_id]).fetchone()
    with blobs.translate_shape_errors(f"The operation {operation_id} in the project's history is damaged."):
        ids_by_kind = require_mapping(version_table.decode_value(content), require_string_list)
        return {ItemKind(kind): set(ids) for kind, ids in ids_by_kind.items()}


def get_withdrawn_ids(db: Database, kind: ItemKind) -> set[str]:
    """Return the ids of `kind` that a withdrawal hides."""
    return {item_id for (item_id,) in db.execute("SELECT id FROM withdrawn WHERE kind = ?", [kind])}


def get_withdrawn_items(db: Database) -> Items:
    """Return all that withdrawals hide."""
    return {kind: ids for kind in ItemKind if (ids := get_withdrawn_ids(db, kind))}


def replace_withdrawn_items(db: Database, items: Items) -> Items:
    """Store `items` as all that is hidden. Return the items whose visibility changed."""
    old_items = get_withdrawn_items(db)
    revealed_items = subtract_items(old_items, items)
    hidden_items = subtract_items(items, old_items)
    for kind, ids in revealed_items.items():
        db.conn.executemany("DELETE FROM withdrawn WHERE kind = ? AND id = ?", [(kind, item_id) for item_id in ids])
    for kind, ids in hidden_items.items():
        db.conn.executemany("INSERT INTO withdrawn VALUES (?, ?)", [(kind, item_id) for item_id in sorted(ids)])
    return unite_items([revealed_items, hidden_items])
