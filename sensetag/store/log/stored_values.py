"""Values that are stored when they are made, and that have no table: splits, blind checks and records of exports."""

from collections.abc import Mapping
from typing import Any

from sqlite_utils import Database

from sensetag.records.history import CHANGE
from sensetag.store import blobs
from sensetag.store.json_validation import require_mapping
from sensetag.store.log import operations
from sensetag.store.registers import stored_registers
from sensetag.store.registers.register import Register
from sensetag.store.tables import version_table
from sensetag.store.tables.operation_table import ItemKind


class StoredValues:
    """The JSON objects of one kind of register, by key."""

    def __init__(self, register: Register) -> None:
        self._register = register

    def get_value(self, db: Database, key: str) -> dict[str, Any]:
        """Return the object under `key`, which is empty if there is none."""
        with blobs.translate_shape_errors(f"The stored {self._register.kind} is damaged. Restore a backup."):
            value = self._register.read_logged_values(db, [key])[key]
            return require_mapping(value or {}, lambda item: item)

    def set_value(self, db: Database, key: str, value: Mapping[str, Any], summary: str = "") -> None:
        """Store `value` under `key`. If `summary` is not empty, it is a line in the project's history."""
        changes = operations.append_versions(db, self._register, {key: value}, version_table.get_version_time())
        if changes.version_ids:
            operations.log_operation(db)
            operations.append_operation(db, CHANGE, summary, {ItemKind.VERSIONS: changes.version_ids})

    def list_keys(self, db: Database) -> list[str]:
        """Return the keys that have a value, oldest first."""
        keys = version_table.list_keys(db, self._register.kind)
        return [key for key, heads in self._register.get_heads(db, keys).items() if heads]


SPLIT = StoredValues(stored_registers.SPLIT)
BLIND_CHECK = StoredValues(stored_registers.BLIND_CHECK)
LINE_LOCATIONS = StoredValues(stored_registers.LINE_LOCATIONS)
EXPORT = StoredValues(stored_registers.EXPORT)
