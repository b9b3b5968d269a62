"""Fill a new pack from the lead's file, and merge another of the same annotator's packs into it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlite_utils import Database

from sensetag.collaboration.exchange import line_copying, sense_copying, work_copying
from sensetag.collaboration.exchange.work_copying import Transfer
from sensetag.collaboration.records import MergedFile
from sensetag.errors import SensetagError
from sensetag.formats.encoder import MODELS
from sensetag.records.entries.sense_links import subtract_senses
from sensetag.records.lexicon import RETIRED, Sense
from sensetag.records.team import ASSIGNED, AssignmentPlan
from sensetag.store import settings
from sensetag.store.log import handouts, withdrawals
from sensetag.store.log.handouts import Handout, LemmaHandout
from sensetag.store.registers.sense_registers import read_exchanged_senses, write_exchanged_senses
from sensetag.store.tables import (
    annotator_table,
    assignment_table,
    judgement_table,
    line_states,
    line_table,
    operation_table,
    pack_table,
    sample_table,
    sense_table,
    version_table,
)
from sensetag.store.tables.judgement_table import JudgementLogRow
from sensetag.store.tables.operation_table import ItemKind
from sensetag.store.tables.pack_table import HandoutRow


def select_current_handouts(rows: Sequence[HandoutRow]) -> list[HandoutRow]:
    """Return the handouts that no other supersedes. There are several if copies of the lead's file each made a pack."""
    legacy_rows = [row for row in rows if row.id.startswith(handouts.LEGACY_ID_PREFIX)]
    if len(legacy_rows) == len(rows):
        return sorted(legacy_rows)[-1:]
    superseded_ids = {row.id for row in legacy_rows}
    for row in rows:
        superseded_ids.update(row.earlier.split())
    return [row for row in rows if row.id not in superseded_ids]


def read_current_handouts(db: Database) -> list[Handout]:
    """Return the handouts that apply in a pack, the latest last."""
    rows = select_current_handouts(pack_table.get_handouts(db))
    if not rows:
        raise SensetagError("The pack has no record of what the lead sent. Request a new copy.")
    return [handouts.decode_handout(row.content) for row in rows]


def list_handout_senses(pack_handouts: Sequence[Handout], status: str | None = None) -> set[tuple[str, str]]:
    """Return (lemma, identity) for each sense in `pack_handouts`, or for each that has `status`."""
    senses: set[tuple[str, str]] = set()
    for handout in pack_handouts:
        for lemma, lemma_handout in handout.lemmas.items():
            senses.update((lemma, sense.identity) for sense in lemma_handout.senses if status in (None, sense.status))
    return senses


def _apply_settings(db: Database, handout: Handout, has_plan: bool) -> None:
    """Store the settings that the lead controls. A pack keeps an encoder of its own."""
    owner = settings.PACK_OWNER.get_value(db)
    if owner and owner != handout.owner:
        annotator_table.rename_annotators(db, {owner: handout.owner})
    settings.GUIDELINES.set_value(db, handout.guidelines)
    settings.LANGUAGE.set_value(db, handout.language)
    settings.TAG_CLASSES.set_value(db, handout.tag_classes)
    settings.DICTIONARY.set_value(db, handout.dictionary)
    settings.PLAN.set_value(db, AssignmentPlan(annotators=(handout.owner,), overlap="once") if has_plan else None)
    lead_encoder = handout.proposals.encoder if handout.proposals.encoder in MODELS else None
    encoder = settings.PROPOSALS.get_value(db).encoder or lead_encoder
    settings.PROPOSALS.set_value(db, handout.proposals._replace(encoder=encoder))


def _apply_lemma_handouts(db: Database, lemma: str, lemma_handouts: Sequence[LemmaHandout], owner: str | None) -> None:
    """Give `lemma` the lines and senses of all its handouts. If `owner` is not None, the lines are assigned."""
    states: dict[str, int] = {}
    senses: list[Sense] = []
    for lemma_handout in reversed(lemma_handouts):
        reserve_ids = set(lemma_handout.reserve_ids)
        for line_id in lemma_handout.line_ids:
            states.setdefault(line_id, line_table.RESERVE if line_id in reserve_ids else line_table.REGULAR)
        senses += subtract_senses(lemma_handout.senses, senses)
        if owner:
            # A referral is stored as an ordinary assignment, because it would reveal a dispute.
            assigned_ids = sorted(set(lemma_handout.line_ids).difference(lemma_handout.unassigned_ids))
            assignment_table.assign_stored_lines(db, lemma, owner, assigned_ids, ASSIGNED)
    line_states.set_line_states(db, lemma, states, only_drawn=False)
    if lemma_handouts:
        sample_table.save_lemma_guidelines(db, lemma, lemma_handouts[-1].guidelines)
        write_exchanged_senses(db, lemma, senses + subtract_senses(read_exchanged_senses(db, lemma), senses))


def _apply_handouts(db: Database, pack_handouts: Sequence[Handout]) -> None:
    """Update a pack's tables. It gets the lines of every handout, and all else from the latest."""
    latest = pack_handouts[-1]
    has_plan = any(handout.has_plan for handout in pack_handouts)
    _apply_settings(db, latest, has_plan)
    sense_table.replace_dictionary(db, latest.phrases.items())
    assignment_table.delete_assignments(db)
    for lemma in sample_table.list_stored_lemmas(db):
        lemma_handouts = [handout.lemmas[lemma] for handout in pack_handouts if lemma in handout.lemmas]
        _apply_lemma_handouts(db, lemma, lemma_handouts, latest.owner if has_plan else None)
    hidden_items = {ItemKind.LEMMAS: set(latest.excluded_lemmas), ItemKind.JUDGEMENTS: set(latest.withdrawn_ids)}
    withdrawals.apply_hidden_items(db, hidden_items)


def _select_sendable_judgements(db: Database, owner: str, line_ids: Mapping[str, str]) -> list[JudgementLogRow]:
    """Return the owner's judgements on `line_ids`. A withdrawn one is sent only to complete a chain."""
    rows = [row for row in judgement_table.get_judgement_rows(db, owner) if row.line_id in line_ids]
    hidden_ids = operation_table.get_withdrawn_ids(db, ItemKind.JUDGEMENTS)
    if not hidden_ids:
        return rows
    visible_ids = [row.id for row in rows if row.id not in hidden_ids]
    hidden_ids -= version_table.find_ancestor_ids({row.id: row.replaced_ids for row in rows}, visible_ids)
    return [row for row in rows if row.id not in hidden_ids]


def fill_new_pack(lead: Database, pack: Database, row: HandoutRow, handout: Handout, report: MergedFile) -> None:
    """Write the handout's lines, and its owner's work on them, into the empty file `pack`."""
    owner = handout.owner
    settings.PROJECT_ID.copy_value(lead, pack)
    settings.PROJECT_NAME.copy_value(lead, pack)
    annotator_table.add_identified_annotator(pack, owner, annotator_table.get_identity(lead, owner))
    settings.PACK_OWNER.set_value(pack, owner)
    settings.LAST_ANNOTATOR.set_value(pack, owner)
    pack_table.save_handouts(pack, [row])

    line_ids: set[str] = set()
    for lemma_handout in handout.lemmas.values():
        line_ids.update(lemma_handout.line_ids)
    lines = line_copying.copy_lines(lead, pack, line_table.get_line_keys(lead), line_ids)
    transfer = Transfer(source=lead, target=pack, report=report, lines=lines)
    report.lines = len(transfer.lines.new_ids)
    _apply_handouts(pack, [handout])
    rows = _select_sendable_judgements(lead, owner, transfer.lines.lemma_by_line)
    work_copying.apply_new_judgements(transfer, work_copying.insert_new_judgements(transfer, rows))
    work_copying.copy_rules(transfer, owner, operation_table.get_withdrawn_ids(lead, ItemKind.RULES))
    sense_copying.add_missing_labels(pack, transfer.incomplete_lemmas)
    report.conflicts = len(transfer.conflicts)


def _copy_handouts(transfer: Transfer) -> bool:
    """Store the source's handouts, keep only the current ones' content, and return whether those have changed."""
    target_rows = pack_table.get_handouts(transfer.target)
    known_ids = {row.id for row in target_rows}
    for row in pack_table.get_handouts(transfer.source):
        if row.id in known_ids:
            continue
        if row.content and transfer.lines.renamed_ids:
            handout = handouts.rename_handout_lines(handouts.decode_handout(row.content), transfer.lines.renamed_ids)
            row = row._replace(content=handouts.encode_handout(handout))
        pack_table.save_handouts(transfer.target, [row])
    rows = pack_table.get_handouts(transfer.target)
    current_rows = select_current_handouts(rows)
    obsolete_rows = [row._replace(content=b"") for row in rows if row.content and row not in current_rows]
    pack_table.save_handouts(transfer.target, obsolete_rows)
    return current_rows != select_current_handouts(target_rows)


def _count_new_senses(db: Database, pack_handouts: Sequence[Handout]) -> int:
    """Count the selectable senses that `pack_handouts` add to the entries that the pack already has."""
    new_senses: set[tuple[str, str]] = set()
    for handout in pack_handouts:
        for lemma, lemma_handout in handout.lemmas.items():
            if entry := read_exchanged_senses(db, lemma):
                senses = subtract_senses(lemma_handout.senses, entry)
                new_senses.update((lemma, sense.identity) for sense in senses if sense.is_selectable)
    return len(new_senses)


def _retire_recalled_senses(db: Database, old_handouts: Sequence[Handout], new_handouts: Sequence[Handout]) -> None:
    """Retire the unused senses that the lead sent earlier and no longer has, as after withdrawing an import."""
    recalled_senses = list_handout_senses(old_handouts) - list_handout_senses(new_handouts)
    for lemma in {lemma for lemma, _ in recalled_senses}:
        if not any(lemma in handout.lemmas for handout in new_handouts):
            continue
        used_identities = judgement_table.get_used_identities(db, lemma)
        entry = read_exchanged_senses(db, lemma)
        for index, sense in enumerate(entry):
            if (lemma, sense.identity) in recalled_senses and sense.identity not in used_identities:
                entry[index] = replace(sense, status=RETIRED, into="")
        write_exchanged_senses(db, lemma, entry)


def merge_pack_into_pack(transfer: Transfer) -> None:
    """Merge a newer pack from the lead, or another copy of this one."""
    source = transfer.source
    target = transfer.target
    source_handouts = read_current_handouts(source)
    old_handouts = read_current_handouts(target)
    transfer.report.updated = _copy_handouts(transfer)
    target_handouts = read_current_handouts(target)
    if transfer.report.updated:
        transfer.report.senses += _count_new_senses(target, target_handouts)
        moved_lines = line_copying.find_moved_lines(source, target, transfer.lines)
        line_table.set_line_positions(target, {line_id: position for line_id, (position, _) in moved_lines.items()})
    if transfer.report.updated or transfer.lines.new_ids:
        _apply_handouts(target, target_handouts)

    sense_copying.copy_new_senses(transfer, list_handout_senses(source_handouts))
    if source_handouts == target_handouts:
        sense_copying.reinstate_own_senses(transfer, list_handout_senses(target_handouts, RETIRED))
    owner = settings.PACK_OWNER.get_value(source)
    new_rows = work_copying.insert_new_judgements(transfer, judgement_table.get_judgement_rows(source, owner))
    work_copying.apply_new_judgements(transfer, new_rows)
    work_copying.copy_rules(transfer, owner)
    sense_copying.add_missing_labels(target, transfer.incomplete_lemmas)
    _retire_recalled_senses(target, old_handouts + source_handouts, target_handouts)
