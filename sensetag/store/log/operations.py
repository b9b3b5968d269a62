"""Log the changes of a transaction as an operation."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.records.history import CHANGE, MERGE
from sensetag.records.roles import Role
from sensetag.store import settings
from sensetag.store.log import change_tracking, withdrawals
from sensetag.store.registers.catalog import REGISTER_BY_KIND
from sensetag.store.registers.register import Register
from sensetag.store.registers.sense_registers import SENSE
from sensetag.store.tables import annotator_table, operation_table, version_table
from sensetag.store.tables.judgement_table import generate_unique_id
from sensetag.store.tables.operation_table import ItemKind, Items, Operation
from sensetag.store.tables.sample_table import get_utc_timestamp
from sensetag.store.tables.version_table import Version

_KINDS_THAT_CHANGE_SENSES = frozenset({"rounds", "overrides", "dictionary"})


class LoggedChanges(NamedTuple):
    """The versions that were appended."""

    version_ids: set[str]
    values_by_kind: dict[str, dict[str, tuple[Any, Any]]]
    """The old and the new value, by kind and then by key."""


def compute_value_digest(register: Register, value: Any, content: bytes | None = None) -> str:
    """Return the digest of a version with `value`. `content` is the serialized value, if that is at hand."""
    signature = register.get_signature(value)
    if content is None or signature is not value:
        content = version_table.serialize_value(signature)
    return version_table.compute_digest(content)


def append_versions(
    db: Database, register: Register, values: Mapping[str, Any], time: str, force: bool = False
) -> LoggedChanges:
    """Append a version for each of `values`, by key, that differs from the logged one. `force` appends them all."""
    rows: list[tuple[Version, bytes]] = []
    changes = {}
    for key, heads in register.get_heads(db, values).items():
        value = values[key]
        content = version_table.serialize_value(value)
        digest = compute_value_digest(register, value, content)
        if not force and [head.digest for head in heads] == [digest]:
            continue
        old_value = register.compute_value(db, heads)
        if not force and (value is None or heads) and digest == compute_value_digest(register, old_value):
            continue
        if not force and register.must_resolve_first and value and len({head.digest for head in heads}) > 1:
            subject = register.describe_subject(db, key)
            raise SensetagError(f"Two merged copies are in conflict over {subject}. Resolve that first, in History.")
        version = version_table.build_version(register.kind, key, heads, digest, time)
        rows.append((version, version_table.compress_content(content)))
        changes[key] = (old_value, value)
    version_table.insert_versions(db, rows)
    version_table.set_conflicts(db, register.kind, dict.fromkeys(changes, False))
    version_ids = {version.id for version, _ in rows}
    return LoggedChanges(version_ids=version_ids, values_by_kind={register.kind: changes} if changes else {})


def log_tracked_changes(db: Database, time: str = "") -> LoggedChanges:
    """Append a version for each register whose tables have changed. A pack has no history, so it gets none."""
    logged_changes = LoggedChanges(version_ids=set(), values_by_kind={})
    keys_by_kind = change_tracking.take_changed_keys(db)
    if not keys_by_kind or settings.PACK_OWNER.get_value(db):
        return logged_changes
    time = time or version_table.get_version_time()
    for register in REGISTER_BY_KIND.values():
        if keys := register.select_changed_keys(db, keys_by_kind):
            changes = append_versions(db, register, register.read_values(db, keys), time)
            logged_changes.version_ids.update(changes.version_ids)
            logged_changes.values_by_kind.update(changes.values_by_kind)
    return logged_changes


def log_missing_dictionary(db: Database) -> None:
    """If a new project has no dictionary, log that. Its copies may then attach different ones, with the same ids."""
    register = REGISTER_BY_KIND["dictionary"]
    if register.read_value(db, "") is None:
        append_versions(db, register, {"": None}, time="", force=True)


def append_operation(db: Database, kind: str, summary: str, items: Items, author: str = Role.LEAD) -> Operation:
    """Append an operation that added `items`. Any of them that were withdrawn earlier are reinstated."""
    operation = Operation(
        id=generate_unique_id(),
        time=get_utc_timestamp(),
        author=annotator_table.get_identity(db, author),
        kind=kind,
        summary=summary,
    )
    operation_table.insert_operation(db, operation, items)
    # A merge may bring items that are already withdrawn, and they stay so.
    if kind != MERGE:
        withdrawals.reinstate_items(db, items)
    return operation


def _describe_changes(db: Database, changes: LoggedChanges) -> str:
    described_kinds: Collection[str] = changes.values_by_kind.keys()
    if not _KINDS_THAT_CHANGE_SENSES.isdisjoint(described_kinds):
        described_kinds = changes.values_by_kind.keys() - {SENSE.kind, "scheme", "plan"}
    sentences = []
    for kind, register in REGISTER_BY_KIND.items():
        if kind in described_kinds:
            sentences.append(register.describe_changes(db, changes.values_by_kind[kind]))
    return " ".join(filter(None, sentences))


def log_operation(db: Database, author: str = Role.LEAD) -> None:
    """Log the tracked changes, if there are any, as one operation by `author`."""
    changes = log_tracked_changes(db)
    if changes.version_ids:
        append_operation(db, CHANGE, _describe_changes(db, changes), {ItemKind.VERSIONS: changes.version_ids}, author)
