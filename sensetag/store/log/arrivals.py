"""Record what an import adds, so that it can be withdrawn."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlite_utils import Database

from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.history import IMPORT
from sensetag.store.log import operations
from sensetag.store.tables import annotator_table, judgement_table, line_states, line_table, operation_table
from sensetag.store.tables.operation_table import ItemKind


class ImportArrival:
    """What an import's files hold, whether or not it is new. It stays while any import that holds it does."""

    def __init__(self) -> None:
        self.line_ids: set[str] = set()
        self.repeated_judgement_ids: set[str] = set()

    def add_judgements(self, judgement_ids: Iterable[str]) -> None:
        """Record that the files repeat the stored judgements `judgement_ids`."""
        self.repeated_judgement_ids.update(judgement_ids)

    def add_lines(self, line_ids: Iterable[str]) -> None:
        """Record that the files hold `line_ids`."""
        self.line_ids.update(line_ids)


def _select_imported_ids(db: Database, judgement_ids: set[str]) -> set[str]:
    """Return those of `judgement_ids` that a logged import made. No withdrawal of this one may hide the others."""
    imported_ids: set[str] = set()
    for operation in operation_table.list_operations(db):
        if judgement_ids and operation.kind == IMPORT:
            imported_ids |= judgement_ids & operation_table.read_items(db, operation.id).get(ItemKind.JUDGEMENTS, set())
    return imported_ids


@contextmanager
def record_import(db: Database, file_names: Sequence[str | Path]) -> Iterator[ImportArrival]:
    """Log all that the block adds as one import. An import that adds nothing is not logged."""
    operations.log_operation(db)
    old_judgement_ids = judgement_table.get_judgement_ids(db)
    old_line_ids = line_table.get_imported_line_ids(db) - line_states.get_withdrawn_line_ids(db)
    old_annotators = set(annotator_table.list_annotators(db))
    arrival = ImportArrival()
    yield arrival

    line_ids = arrival.line_ids & line_table.get_imported_line_ids(db)
    judgement_ids = judgement_table.get_judgement_ids(db) - old_judgement_ids
    version_ids = operations.log_tracked_changes(db).version_ids
    if not (line_ids - old_line_ids or judgement_ids or version_ids):
        return
    new_annotators = set(annotator_table.list_annotators(db)) - old_annotators
    items = {
        ItemKind.LINES: line_ids,
        ItemKind.JUDGEMENTS: judgement_ids | _select_imported_ids(db, arrival.repeated_judgement_ids),
        ItemKind.VERSIONS: version_ids,
        ItemKind.ANNOTATORS: {annotator_table.get_identity(db, name) for name in new_annotators},
    }
    names = format_truncated_list([Path(file_name).name for file_name in file_names], max_count=3)
    counts = f"{format_count(len(line_ids - old_line_ids), 'line')} and {format_count(len(judgement_ids), 'tag')}"
    operations.append_operation(db, IMPORT, f"Imported {names}: {counts}.", operation_table.subtract_items(items, {}))
