"""Withdraw an import or a merge, and reinstate it.

Nothing is deleted. A withdrawal is an operation that names the items that it hides, and a reinstatement names those
that one withdrawal no longer hides. Both therefore reach other copies as any operation does.
"""

from collections.abc import Collection, Mapping, Sequence

from sqlite_utils import Database

from sensetag.records.formatting import format_truncated_list
from sensetag.records.history import IMPORT, REINSTATEMENT, UPGRADE, WITHDRAWAL
from sensetag.records.roles import Role
from sensetag.store import settings
from sensetag.store.log import replay
from sensetag.store.registers.catalog import REGISTER_BY_KIND
from sensetag.store.registers.register import get_key_lemma
from sensetag.store.registers.sample_registers import DRAWN_LINES, ROUNDS
from sensetag.store.registers.sense_registers import SENSE, SENSE_ORDER
from sensetag.store.tables import judgement_table, line_states, line_table, operation_table, sense_table, version_table
from sensetag.store.tables.operation_table import ItemKind, Items, Operation
from sensetag.store.tables.sample_table import get_utc_timestamp
from sensetag.store.tables.version_table import RegisterKey, Version


def compute_hidden_items(db: Database, operations: Sequence[Operation]) -> dict[Operation, Items]:
    """Return what each withdrawal in force still hides. One that arrived in a withdrawn merge is not in force."""
    items_by_withdrawal = {}
    for withdrawal in operations:
        if withdrawal.kind != WITHDRAWAL:
            continue
        items = operation_table.read_items(db, withdrawal.id)
        is_reinstated = False
        for operation in operations:
            if operation.kind == REINSTATEMENT and operation.target == withdrawal.id:
                # A reinstatement with no summary reveals only versions that a later change made again.
                is_reinstated = is_reinstated or bool(operation.summary)
                items = operation_table.subtract_items(items, operation_table.read_items(db, operation.id))
        if not is_reinstated:
            items_by_withdrawal[withdrawal] = items

    # A withdrawal can hide only earlier ones, so each pass settles at least one more.
    in_force = items_by_withdrawal
    for _ in items_by_withdrawal:
        hidden_ids: set[str] = set()
        for items in in_force.values():
            hidden_ids.update(items.get(ItemKind.OPERATIONS, ()))
        in_force = {key: items for key, items in items_by_withdrawal.items() if key.id not in hidden_ids}
    return in_force


def apply_hidden_items(db: Database, items: Items) -> set[str]:
    """Hide exactly `items`, and update the lines and the current tags. Return the lemmas whose tags were replayed."""
    changed_items = operation_table.replace_withdrawn_items(db, items)
    changed_line_ids = changed_items.get(ItemKind.LINES, set())
    line_states.set_lines_withdrawn(db, changed_line_ids)
    judged_line_ids = judgement_table.get_judged_line_ids(db, changed_items.get(ItemKind.JUDGEMENTS, ()))
    lemmas = set(line_table.get_lemmas_for_line_ids(db, changed_line_ids | judged_line_ids).values())
    replay.replay_judgements(db, lemmas)
    return lemmas


def _list_withdrawn_operation_ids(hidden_items: Mapping[Operation, Items]) -> set[str]:
    operation_ids = {withdrawal.target for withdrawal in hidden_items}
    return operation_ids.union(*(items.get(ItemKind.OPERATIONS, ()) for items in hidden_items.values()))


def list_withdrawn_operation_ids(db: Database, operations: Sequence[Operation]) -> set[str]:
    """Return the ids of the operations that are withdrawn, or that arrived in a withdrawn merge."""
    return _list_withdrawn_operation_ids(compute_hidden_items(db, operations))


def _compute_withdrawn_items(db: Database) -> Items:
    """Return what withdrawals hide, except the lines and tags that an import in force also holds."""
    operations = operation_table.list_operations(db)
    hidden_items = compute_hidden_items(db, operations)
    withdrawn_ids = _list_withdrawn_operation_ids(hidden_items)
    items = operation_table.unite_items(hidden_items.values())
    for operation in operations:
        if items and operation.kind in (IMPORT, UPGRADE) and operation.id not in withdrawn_ids:
            held_items = operation_table.read_items(db, operation.id)
            held_items.pop(ItemKind.VERSIONS, None)
            items = operation_table.subtract_items(items, held_items)
    return items


def refresh_withdrawn_items(db: Database) -> None:
    """Make the tables agree with the withdrawals and reinstatements in the log."""
    old_version_ids = operation_table.get_withdrawn_ids(db, ItemKind.VERSIONS)
    lemmas = apply_hidden_items(db, _compute_withdrawn_items(db))
    registers = [(SENSE_ORDER.kind, lemma) for lemma in lemmas]
    if changed_ids := old_version_ids ^ operation_table.get_withdrawn_ids(db, ItemKind.VERSIONS):
        versions = version_table.list_all_versions(db)
        registers += [(version.kind, version.key) for version in versions if version.id in changed_ids]
    replay.update_registers(db, registers)


def _append_operation(db: Database, kind: str, summary: str, target: Operation, items: Items) -> None:
    operation = Operation(
        id=judgement_table.generate_unique_id(),
        time=get_utc_timestamp(),
        author=Role.LEAD,
        kind=kind,
        summary=summary,
        target=target.id,
    )
    operation_table.insert_operation(db, operation, items)


def reinstate_items(db: Database, items: Items) -> None:
    """Reinstate the withdrawn versions among `items`, which an operation has made again, and its lines."""
    withdrawn_items = operation_table.intersect_items(operation_table.get_withdrawn_items(db), items)
    if not withdrawn_items:
        return
    versions = {ItemKind.VERSIONS: withdrawn_items.get(ItemKind.VERSIONS, set())}
    for withdrawal, hidden_items in compute_hidden_items(db, operation_table.list_operations(db)).items():
        if reinstated_items := operation_table.intersect_items(hidden_items, versions):
            _append_operation(db, REINSTATEMENT, "", withdrawal, reinstated_items)
    refresh_withdrawn_items(db)


def reinstate_operation(db: Database, operation: Operation) -> None:
    """Reverse the withdrawal of `operation`."""
    for withdrawal, hidden_items in compute_hidden_items(db, operation_table.list_operations(db)).items():
        if withdrawal.target == operation.id:
            _append_operation(db, REINSTATEMENT, f"Reinstated: {operation.summary}", withdrawal, hidden_items)
    refresh_withdrawn_items(db)


def _list_dictionary_entry_versions(db: Database, versions: Sequence[Version]) -> set[str]:
    """Return those of `versions` that gave a new lemma its senses from the project's dictionary.

    They are the same for whoever else adds the lemma, and have no effect while it has no lines.
    """
    if settings.DICTIONARY.get_value(db) is None:
        return set()
    root_versions = [version for version in versions if not version.replaces]
    version_ids = {version.id for version in root_versions if version.kind == SENSE_ORDER.kind}
    new_lemmas = {version.key for version in root_versions if version.kind == SENSE_ORDER.kind}
    for version in root_versions:
        if version.kind == SENSE.kind and get_key_lemma(version.key) in new_lemmas:
            sense = sense_table.deserialize_sense(version_table.read_value(db, version))
            if sense.source == "dictionary":
                version_ids.add(version.id)
    return version_ids


def _list_extended_registers(db: Database, version_ids: Collection[str]) -> list[RegisterKey]:
    """Return the registers in which a later version, which stays, replaces one of `version_ids`."""
    hidden_ids = operation_table.get_withdrawn_ids(db, ItemKind.VERSIONS)
    registers = []
    for version in version_table.list_all_versions(db):
        is_later = version.id not in version_ids and version.id not in hidden_ids
        if is_later and any(replaced_id in version_ids for replaced_id in version.replaces.split()):
            registers.append((version.kind, version.key))
    return list(dict.fromkeys(registers))


def _describe_withdrawal(db: Database, operation: Operation, extended_registers: Sequence[RegisterKey]) -> str:
    subjects = []
    for kind, key in extended_registers:
        if REGISTER_BY_KIND[kind].reports_conflicts:
            subjects.append(REGISTER_BY_KIND[kind].describe_subject(db, key))
    summary = f"Withdrew: {operation.summary}"
    if subjects:
        summary += f" What was changed or chosen since then stays as it is: {format_truncated_list(subjects)}."
    return summary


def withdraw_operation(db: Database, operation: Operation) -> str:
    """Hide what the import or merge `operation` added, and return a summary. A later change keeps its effect."""
    items = operation_table.read_items(db, operation.id)
    version_ids = items.get(ItemKind.VERSIONS, set())
    versions = [version for version in version_table.list_all_versions(db) if version.id in version_ids]
    extended_registers = _list_extended_registers(db, version_ids)
    retained_ids = _list_dictionary_entry_versions(db, versions)
    if (ROUNDS.kind, "") in extended_registers:
        retained_ids.update(version.id for version in versions if version.kind == DRAWN_LINES.kind)
    summary = _describe_withdrawal(db, operation, extended_registers)
    hidden_items = operation_table.subtract_items(items, {ItemKind.VERSIONS: retained_ids})
    _append_operation(db, WITHDRAWAL, summary, operation, hidden_items)
    refresh_withdrawn_items(db)
    return summary
