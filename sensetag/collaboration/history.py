"""List a project's history, withdraw an import or a merge, and resolve conflicts between copies."""

from collections.abc import Mapping
from typing import Any

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.project.workspace import Workspace, require_lead
from sensetag.records.formatting import format_count
from sensetag.records.history import CHANGE, IMPORT, MERGE, TAGGING, Conflict, ConflictOption, HistoryEntry
from sensetag.records.roles import Role
from sensetag.store.log import operations, replay, withdrawals
from sensetag.store.registers.catalog import REGISTER_BY_KIND
from sensetag.store.registers.register import get_key_lemma, shorten_text
from sensetag.store.registers.sense_registers import SENSE, build_sense_key
from sensetag.store.tables import count_queries, operation_table, sense_table, version_table
from sensetag.store.tables.annotator_table import AnnotatorNames
from sensetag.store.tables.operation_table import ItemKind, Operation
from sensetag.store.tables.version_table import RegisterKey, Version

_SHORT_ID_LENGTH = 8
_VERB_BY_ROLE = {Role.LEAD.value: "Ruled on", Role.CHECKER.value: "Checked"}


def _list_tagging_entries(db: Database) -> list[HistoryEntry]:
    entries = []
    for annotator, time, line_count in count_queries.count_judged_lines_by_day(db):
        summary = f"{_VERB_BY_ROLE.get(annotator, 'Tagged')} {format_count(line_count, 'line')} on this day."
        entries.append(HistoryEntry(id="", time=time, author=annotator, kind=TAGGING, summary=summary))
    return entries


def _list_operation_entries(db: Database) -> list[HistoryEntry]:
    logged_operations = operation_table.list_operations(db)
    withdrawn_ids = withdrawals.list_withdrawn_operation_ids(db, logged_operations)
    names = AnnotatorNames(db)
    entries: list[HistoryEntry] = []
    for operation in logged_operations:
        if not operation.summary:
            continue
        # A change that is repeated, as when a scheme is edited step by step, is listed once.
        if (
            entries
            and operation.kind == CHANGE
            and (entries[-1].summary, entries[-1].arrival) == (operation.summary, operation.source)
        ):
            entries.pop()
        is_withdrawn = operation.id in withdrawn_ids
        entry = HistoryEntry(
            id=operation.id[:_SHORT_ID_LENGTH],
            time=operation.time,
            author=names.get_name(operation.author),
            kind=operation.kind,
            summary=operation.summary,
            arrival=operation.source,
            is_withdrawable=operation.kind in (IMPORT, MERGE) and not is_withdrawn,
            is_withdrawn=is_withdrawn,
        )
        entries.append(entry)
    return entries


def list_history(workspace: Workspace) -> list[HistoryEntry]:
    """Return the lead's operations and each person's tagging by day, the latest first."""
    with workspace.read_transaction() as db:
        entries = _list_operation_entries(db)
    with workspace.read_transaction() as db:
        entries = _list_tagging_entries(db) + entries
    entries.sort(key=lambda entry: entry.time)
    return entries[::-1]


def _resolve_arrival(db: Database, entry_id: str) -> tuple[Operation, bool]:
    """Return the import or merge whose id starts with `entry_id`, and whether it is withdrawn."""
    require_lead(db)
    logged_operations = operation_table.list_operations(db)
    prefix = entry_id.strip().lower()
    matches = [operation for operation in logged_operations if prefix and operation.id.startswith(prefix)]
    if len(matches) != 1:
        raise SensetagError(f"{len(matches)} entries of the history have the id {entry_id!r}; expected 1.")
    [operation] = matches
    if operation.kind not in (IMPORT, MERGE):
        raise SensetagError(f"The entry {entry_id} is neither an import nor a merge: {operation.summary}")
    return operation, operation.id in withdrawals.list_withdrawn_operation_ids(db, logged_operations)


def _get_entry(db: Database, operation: Operation) -> HistoryEntry:
    return next(entry for entry in _list_operation_entries(db) if operation.id.startswith(entry.id))


def withdraw_arrival(workspace: Workspace, entry_id: str) -> HistoryEntry:
    """Hide all that an import or a merge added. Return its entry, with the withdrawal's summary."""
    with workspace.write_transaction() as db:
        operation, is_withdrawn = _resolve_arrival(db, entry_id)
        if is_withdrawn:
            raise SensetagError(f"The {operation.kind} {entry_id} is already withdrawn.")
        summary = withdrawals.withdraw_operation(db, operation)
        return _get_entry(db, operation)._replace(summary=summary)


def reinstate_arrival(workspace: Workspace, entry_id: str) -> HistoryEntry:
    """Reverse `withdraw_arrival`, and return the entry."""
    with workspace.write_transaction() as db:
        operation, is_withdrawn = _resolve_arrival(db, entry_id)
        if operation.id in operation_table.get_withdrawn_ids(db, ItemKind.OPERATIONS):
            raise SensetagError(f"The {operation.kind} {entry_id} arrived in a withdrawn merge. Reinstate that merge.")
        if not is_withdrawn:
            raise SensetagError(f"The {operation.kind} {entry_id} is not withdrawn.")
        withdrawals.reinstate_operation(db, operation)
        return _get_entry(db, operation)


def _build_conflict_id(register_key: RegisterKey) -> str:
    return version_table.compute_digest("\0".join(register_key).encode(errors="replace"))[:_SHORT_ID_LENGTH]


def _list_distinct_heads(db: Database, kind: str, key: str) -> list[Version]:
    """Return one head for each value, the latest first."""
    heads = REGISTER_BY_KIND[kind].get_heads(db, [key])[key]
    latest_heads = {head.digest: head for head in heads}
    return [head for head in reversed(heads) if head in latest_heads.values()]


def _get_version_sources(db: Database) -> dict[str, str]:
    """Return the file that each version was merged from, by id. A version that was also made here has none."""
    sources: dict[str, str] = {}
    for operation in operation_table.list_operations(db):
        if operation.kind != MERGE:
            for version_id in operation_table.read_items(db, operation.id).get(ItemKind.VERSIONS, ()):
                sources.setdefault(version_id, operation.source)
    return sources


def _build_conflict(db: Database, kind: str, key: str, sources: Mapping[str, str]) -> Conflict:
    register = REGISTER_BY_KIND[kind]
    current_digest = operations.compute_value_digest(register, register.read_logged_values(db, [key])[key])
    options = [
        ConflictOption(
            id=head.id[:_SHORT_ID_LENGTH],
            time=head.time,
            summary=register.describe_value(db, key, version_table.read_value(db, head)),
            is_current=head.digest == current_digest,
            arrival=sources.get(head.id, ""),
        )
        for head in _list_distinct_heads(db, kind, key)
    ]
    return Conflict(id=_build_conflict_id((kind, key)), subject=register.describe_subject(db, key), options=options)


def list_conflicts(workspace: Workspace) -> list[Conflict]:
    """Return what two copies of the lead's file changed differently."""
    with workspace.read_transaction() as db:
        registers = version_table.list_conflicts(db)
        sources = _get_version_sources(db) if registers else {}
        return [_build_conflict(db, kind, key, sources) for kind, key in registers]


def _read_companion_senses(db: Database, chosen_head: Version) -> dict[str, Any]:
    """Return, by key, the values that the operation of `chosen_head` gave the lemma's other senses in conflict.

    They are chosen together, because half of an exchange of two senses would lose one of them.
    """
    lemma = get_key_lemma(chosen_head.key)
    keys = [build_sense_key(lemma, identity) for identity in sense_table.get_conflicting_identities(db, lemma)]
    values = {}
    for key, heads in SENSE.get_heads(db, keys).items():
        for head in heads:
            if head.time == chosen_head.time and key != chosen_head.key:
                values[key] = version_table.read_value(db, head)
    return values


def resolve_conflict(workspace: Workspace, conflict_id: str, option_id: str) -> None:
    """Append a version that has the chosen option's value, and that replaces every option."""
    with workspace.write_transaction() as db:
        require_lead(db)
        registers = {
            _build_conflict_id(register_key): register_key for register_key in version_table.list_conflicts(db)
        }
        if conflict_id not in registers:
            raise SensetagError(f"There is no conflict {conflict_id!r}. It may have been resolved.")
        kind, key = registers[conflict_id]
        heads = {head.id[:_SHORT_ID_LENGTH]: head for head in _list_distinct_heads(db, kind, key)}
        if option_id not in heads:
            raise SensetagError(f"The conflict has no option {option_id!r}. Its options are {', '.join(heads)}.")

        register = REGISTER_BY_KIND[kind]
        chosen_head = heads[option_id]
        values = {key: version_table.read_value(db, chosen_head)}
        if register is SENSE:
            values |= _read_companion_senses(db, chosen_head)
        description = shorten_text(register.describe_value(db, key, values[key]), max_length=100)
        summary = f"Resolved the conflict over {register.describe_subject(db, key)}: {description}."
        changes = operations.append_versions(db, register, values, version_table.get_version_time(), force=True)
        replay.update_registers(db, [(kind, resolved_key) for resolved_key in values])
        operations.append_operation(db, CHANGE, summary, {ItemKind.VERSIONS: changes.version_ids})
