"""Merge a pack, or another copy of the lead's file, into the lead's file. The merge is logged, and can be withdrawn."""

from collections.abc import Iterable

from sqlite_utils import Database

from sensetag.collaboration.exchange import into_pack, line_copying, sense_copying, work_copying
from sensetag.collaboration.exchange.work_copying import Transfer
from sensetag.errors import InputError
from sensetag.records.history import MERGE, WITHDRAWAL
from sensetag.records.lexicon import DictionaryInfo
from sensetag.store import blobs, settings
from sensetag.store.log import change_tracking, handouts, operations, replay, withdrawals
from sensetag.store.registers.catalog import REGISTER_BY_KIND
from sensetag.store.registers.sense_registers import SENSE, SENSE_ORDER, build_sense_key
from sensetag.store.registers.team_registers import ANNOTATOR_NAME
from sensetag.store.tables import (
    annotator_table,
    judgement_table,
    line_table,
    operation_table,
    pack_table,
    sample_table,
    sense_table,
    version_table,
)
from sensetag.store.tables.annotator_table import AnnotatorNames
from sensetag.store.tables.judgement_table import JudgementLogRow
from sensetag.store.tables.operation_table import ItemKind, Items, Operation, subtract_items
from sensetag.store.tables.version_table import RegisterKey


def _list_visible_annotators(db: Database) -> set[str]:
    identities = annotator_table.get_identities(db)
    return {identities[name] for name in annotator_table.list_annotators(db)}


def _rename_item_lines(items: Items, transfer: Transfer) -> Items:
    renamed_ids = transfer.lines.renamed_ids
    if ItemKind.LINES not in items or not renamed_ids:
        return items
    return items | {ItemKind.LINES: {renamed_ids.get(line_id, line_id) for line_id in items[ItemKind.LINES]}}


def _count_withdrawn_tags(db: Database, judgement_ids: Iterable[str]) -> int:
    """Count the lines on which one of `judgement_ids` is withdrawn."""
    withdrawn_ids = operation_table.get_withdrawn_ids(db, ItemKind.JUDGEMENTS)
    if not withdrawn_ids:
        return 0
    return len(judgement_table.get_judged_line_ids(db, withdrawn_ids.intersection(judgement_ids)))


def _log_merge(transfer: Transfer, items: Items, new_rows: Iterable[JudgementLogRow], old_annotators: set[str]) -> None:
    """Log the merge, unless it added nothing but other copies' records of their merges."""
    target = transfer.target
    new_items = {
        ItemKind.JUDGEMENTS: {row.id for row in new_rows},
        ItemKind.VERSIONS: operations.log_tracked_changes(target).version_ids,
    }
    if transfer.lines.new_ids:
        new_items[ItemKind.LINES] = transfer.lines.new_ids & line_table.get_imported_line_ids(target)
    items = subtract_items(operation_table.unite_items([items, new_items]), {})
    if not items:
        return
    items[ItemKind.ANNOTATORS] = _list_visible_annotators(target) - old_annotators
    transfer.report.conflicts = len(transfer.conflicts)
    transfer.report.unsampled_lemmas = sorted(
        transfer.tagged_lemmas.difference(sample_table.list_sample_lemmas(target))
    )
    operations.append_operation(target, MERGE, f"Merged {transfer.report.summary}", subtract_items(items, {}))


def _record_returned_pack(transfer: Transfer, owner: str) -> None:
    """Stop awaiting the pack. A restored file learns of it too, so that its next pack supersedes it."""
    pack_ids: set[str] = set()
    for row in pack_table.get_handouts(transfer.source):
        if not row.id.startswith(handouts.LEGACY_ID_PREFIX):
            pack_ids.update([row.id, *row.earlier.split()])
    for pack_id in sorted(pack_ids):
        pack_table.add_pack(transfer.target, pack_id, annotator_table.get_identity(transfer.target, owner), {})
    pack_table.close_packs(transfer.target, pack_ids)
    sample_table.mark_lemmas_packed(transfer.target, set(transfer.lines.lemma_by_line.values()))


def _list_logged_senses(transfer: Transfer) -> set[tuple[str, str]]:
    """Return the source's senses, as (lemma, identity), that the target's log knows, even if withdrawn."""
    sense_by_key = {build_sense_key(*sense): sense for sense in sense_table.list_identities(transfer.source)}
    return {sense_by_key[key] for key in version_table.get_versions(transfer.target, SENSE.kind, sense_by_key)}


def _list_extended_lemmas(transfer: Transfer) -> set[str]:
    return {transfer.lines.lemma_by_line[line_id] for line_id in transfer.lines.new_ids}


def merge_pack_into_lead(transfer: Transfer, source_owner: str) -> None:
    """Copy the pack's judgements, rules and new senses. Nothing else in a pack can change the lead's file.

    A drawn line that only the pack has is from another draw than the lead's, so it counts only if it is annotated.
    """
    source = transfer.source
    target = transfer.target
    old_annotators = _list_visible_annotators(target)
    owner = AnnotatorNames(target).register_identity(annotator_table.get_identity(source, source_owner))
    name_registers = [(ANNOTATOR_NAME.kind, annotator_table.get_identity(target, owner).casefold())]
    replay.update_registers(target, name_registers + replay.list_lemma_registers(_list_extended_lemmas(transfer)))
    owner = AnnotatorNames(target).get_name(annotator_table.get_identity(source, source_owner))
    transfer.report.annotators = [owner]
    _record_returned_pack(transfer, owner)
    lead_senses = into_pack.list_handout_senses(into_pack.read_current_handouts(source))
    sense_copying.copy_new_senses(transfer, lead_senses, skipped_senses=_list_logged_senses(transfer))
    version_ids = operations.log_tracked_changes(target).version_ids
    withdrawals.reinstate_items(target, {ItemKind.VERSIONS: version_ids})

    rows = judgement_table.get_judgement_rows(source, source_owner)
    transfer.report.withdrawn_tags = _count_withdrawn_tags(target, (row.id for row in rows))
    new_rows = work_copying.insert_new_judgements(transfer, rows)
    work_copying.apply_new_judgements(transfer, new_rows)
    items = {ItemKind.RULES: work_copying.copy_rules(transfer, source_owner), ItemKind.VERSIONS: version_ids}
    replay.update_registers(target, [(SENSE_ORDER.kind, lemma) for lemma in transfer.incomplete_lemmas])
    _log_merge(transfer, items, new_rows, old_annotators)


def _copy_operations(transfer: Transfer) -> list[Operation]:
    """Copy and return the operations that the target lacks."""
    known_ids = {operation.id for operation in operation_table.list_operations(transfer.target)}
    new_operations = []
    for operation in operation_table.list_operations(transfer.source):
        if operation.id not in known_ids:
            items = _rename_item_lines(operation_table.read_items(transfer.source, operation.id), transfer)
            operation_table.insert_operation(transfer.target, operation._replace(source=transfer.report.file), items)
            new_operations.append(operation)
    return new_operations


def _copy_versions(transfer: Transfer) -> tuple[set[str], set[RegisterKey]]:
    """Copy the versions that the target lacks. Return their ids, and the registers whose values may have changed."""
    time_by_id = {version.id: version.time for version in version_table.list_all_versions(transfer.target)}
    rows = []
    for version in version_table.list_all_versions(transfer.source):
        if version.id in time_by_id and version.time <= time_by_id[version.id]:
            continue
        register = REGISTER_BY_KIND.get(version.kind)
        if register is None:
            raise InputError(transfer.report.file, f"is damaged: its history has the unknown kind {version.kind!r}.")
        blob = version_table.read_blob(transfer.source, version)
        value = version_table.decode_value(blob)
        if transfer.lines.renamed_ids and value is not None:
            with blobs.translate_shape_errors(f"The history of {transfer.report.file} is damaged."):
                value = register.rename_lines(value, transfer.lines.renamed_ids)
                version = version._replace(digest=operations.compute_value_digest(register, value))
            blob = version_table.encode_value(value)
        rows.append((version, blob))
    version_table.insert_versions(transfer.target, rows)
    new_ids = {version.id for version, _ in rows} - time_by_id.keys()
    return new_ids, {(version.kind, version.key) for version, _ in rows}


def _copy_lemmas_and_annotators(transfer: Transfer) -> set[RegisterKey]:
    """Copy the rows that have no history of their own, and return the registers whose tables depend on them."""
    source = transfer.source
    target = transfer.target
    new_lemmas = set(sample_table.list_stored_lemmas(source)).difference(sample_table.list_stored_lemmas(target))
    line_copying.copy_lemmas(source, target, new_lemmas)
    sample_table.mark_lemmas_packed(target, sample_table.list_packed_lemmas(source))
    settings.PACK_ISSUE.set_value(target, max(map(settings.PACK_ISSUE.get_value, (source, target))))
    moved_lines = line_copying.find_moved_lines(source, target, transfer.lines)
    line_table.set_line_positions(target, {line_id: min(positions) for line_id, positions in moved_lines.items()})
    moved_lemmas = {transfer.lines.lemma_by_line[line_id] for line_id in moved_lines}

    annotator_table.unify_identity_spellings(target, annotator_table.get_identities(source).values())
    names = AnnotatorNames(target)
    for identity in sorted(annotator_table.list_involved_identities(source)):
        names.register_identity(identity)
    change_tracking.discard_changes(target)
    changed_lemmas = new_lemmas | moved_lemmas | _list_extended_lemmas(transfer)
    return {(ANNOTATOR_NAME.kind, ""), *replay.list_lemma_registers(changed_lemmas)}


def _list_outdated_lemmas(transfer: Transfer, old_dictionary: DictionaryInfo | None, old_lemmas: set[str]) -> list[str]:
    """Return the lemmas that one copy added from a dictionary that the other had replaced."""
    source_dictionary = settings.DICTIONARY.get_value(transfer.source)
    if source_dictionary == old_dictionary:
        return []
    source_lemmas = {lemma for lemma, _ in sense_table.list_identities(transfer.source)}
    is_source_current = settings.DICTIONARY.get_value(transfer.target) == source_dictionary
    outdated_lemmas = old_lemmas - source_lemmas if is_source_current else source_lemmas - old_lemmas
    return sorted(outdated_lemmas.intersection(sample_table.list_sample_lemmas(transfer.target)))


def merge_lead_into_lead(transfer: Transfer) -> None:
    """Unite the two files' logs, and update the target's tables from the result."""
    source = transfer.source
    target = transfer.target
    report = transfer.report
    old_annotators = _list_visible_annotators(target)
    old_dictionary = settings.DICTIONARY.get_value(target)
    old_senses = set(sense_table.list_identities(target))
    old_conflicts = version_table.list_conflicts(target)
    old_withdrawn_ids = operation_table.get_withdrawn_ids(target, ItemKind.JUDGEMENTS)

    registers = _copy_lemmas_and_annotators(transfer)
    new_operations = _copy_operations(transfer)
    version_ids, changed_registers = _copy_versions(transfer)
    new_rows = work_copying.insert_new_judgements(transfer, judgement_table.get_judgement_rows(source, None))
    rule_ids = work_copying.copy_rules(transfer, None)
    change_tracking.discard_changes(target)
    has_withdrawals = any(operation.kind == WITHDRAWAL for operation in operation_table.list_operations(target))
    work_copying.apply_new_judgements(transfer, new_rows)
    if has_withdrawals:
        withdrawals.refresh_withdrawn_items(target)
        withdrawn_ids = operation_table.get_withdrawn_ids(target, ItemKind.JUDGEMENTS)
        source_withdrawn_ids = operation_table.get_withdrawn_ids(source, ItemKind.JUDGEMENTS)
        target_visible_ids = withdrawn_ids.difference(old_withdrawn_ids, (row.id for row in new_rows))
        source_visible_ids = judgement_table.get_judgement_ids(source) - source_withdrawn_ids
        report.withdrawn_tags = _count_withdrawn_tags(target, target_visible_ids | source_visible_ids)
    rebuilt_lemmas = set(sample_table.list_stored_lemmas(target)) if has_withdrawals else transfer.incomplete_lemmas
    registers.update((SENSE_ORDER.kind, lemma) for lemma in rebuilt_lemmas)
    replay.update_registers(target, registers | changed_registers)

    old_lemmas = {lemma for lemma, _ in old_senses}
    new_senses = set(sense_table.list_selectable_identities(target)) - old_senses
    report.senses = sum(lemma in old_lemmas for lemma, _ in new_senses)
    report.changes = [
        operation.summary for operation in new_operations if operation.kind != MERGE and operation.summary
    ]
    report.lead_conflicts = len(set(version_table.list_conflicts(target)).difference(old_conflicts))
    report.outdated_lemmas = _list_outdated_lemmas(transfer, old_dictionary, old_lemmas)
    items = subtract_items({ItemKind.RULES: rule_ids, ItemKind.VERSIONS: version_ids}, {})
    if items or new_rows or any(operation.kind != MERGE for operation in new_operations):
        items[ItemKind.OPERATIONS] = {operation.id for operation in new_operations}
    _log_merge(transfer, items, new_rows, old_annotators)
