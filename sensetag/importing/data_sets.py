"""Recover the ids that lines had in their data sets' own files."""

from collections.abc import Container, Iterable

from sqlite_utils import Database

from sensetag.importing.line_ids import get_original_id
from sensetag.records.history import IMPORT
from sensetag.store.tables import operation_table
from sensetag.store.tables.operation_table import ItemKind

type LineIdsByKeyId = dict[str, list[str]]


def list_id_variants(line_ids: Iterable[str], key_ids: Container[str]) -> dict[str, LineIdsByKeyId]:
    """Return the lines that each of `key_ids` may denote, by the data set prefix that the import added.

    The prefix is empty for the lines that have none. An id denotes several lines under one prefix if files gave it to
    different text.
    """
    variants: dict[str, LineIdsByKeyId] = {}
    for line_id in line_ids:
        key_id = line_id if line_id in key_ids else get_original_id(line_id)
        prefix = ""
        while key_id:
            if key_id in key_ids:
                variants.setdefault(prefix, {}).setdefault(key_id, []).append(line_id)
            component, separator, key_id = key_id.partition(".")
            prefix += component + separator
    return variants


def _select_lines(line_ids_by_key_id: LineIdsByKeyId, selected_ids: Container[str]) -> LineIdsByKeyId:
    selection = {}
    for key_id, line_ids in line_ids_by_key_id.items():
        if selected_line_ids := [line_id for line_id in line_ids if line_id in selected_ids]:
            selection[key_id] = selected_line_ids
    return selection


def split_by_import(db: Database, line_ids_by_key_id: LineIdsByKeyId) -> list[LineIdsByKeyId]:
    """If an id denotes several lines, return the lines of each import apart, and then those of no recorded import."""
    if all(len(line_ids) == 1 for line_ids in line_ids_by_key_id.values()):
        return [line_ids_by_key_id]
    remaining_ids = {line_id for line_ids in line_ids_by_key_id.values() for line_id in line_ids}
    subsets = []
    for operation in operation_table.list_operations(db):
        if operation.kind == IMPORT:
            imported_ids = operation_table.read_items(db, operation.id).get(ItemKind.LINES, set())
            subsets.append(_select_lines(line_ids_by_key_id, imported_ids))
            remaining_ids -= imported_ids
    subsets.append(_select_lines(line_ids_by_key_id, remaining_ids))
    return [subset for subset in subsets if subset]
