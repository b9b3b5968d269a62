"""The kinds of register that have no table. `log.stored_values` reads and writes them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlite_utils import Database

from sensetag.records.gold import PARTITIONS
from sensetag.store.registers.register import Register, rename_line_keys


class ObjectRegister(Register):
    """A JSON object. Concurrent objects are united, and the earlier one's member wins."""

    reports_conflicts = False

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def update_tables(self, db: Database, keys: Collection[str]) -> None:
        """Do nothing, because the value is read from the log."""

    def combine_values(self, values: Sequence[Any]) -> Any:
        """Return the union of the objects."""
        combined: dict[str, Any] = {}
        for value in reversed(values):
            combined.update(value or {})
        return combined


class LineMapRegister(ObjectRegister):
    """A JSON object whose keys are line ids."""

    def rename_lines(self, value: Any, line_ids: Mapping[str, str]) -> Any:
        """Rename the keys."""
        return rename_line_keys(value, line_ids)


class SplitRegister(LineMapRegister):
    """Each line's partition."""

    def combine_values(self, values: Sequence[Any]) -> Any:
        """Return every copy's lines. A line that any copy gave out for training is never tested on."""
        combined: dict[str, str] = {}
        for value in filter(None, values):
            for line_id, partition in value.items():
                combined[line_id] = min(partition, combined.get(line_id, partition), key=PARTITIONS.index)
        return combined


SPLIT = SplitRegister("split")
BLIND_CHECK = LineMapRegister("blind check")
LINE_LOCATIONS = LineMapRegister("line locations")
EXPORT = ObjectRegister("export")
