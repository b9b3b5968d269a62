"""Update the tables from the log, after a merge or a withdrawal has changed which of its entries apply."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.store import blobs
from sensetag.store.log import change_tracking
from sensetag.store.registers.catalog import REGISTER_BY_KIND
from sensetag.store.tables import judgement_table, line_states, line_table, operation_table, version_table
from sensetag.store.tables.judgement_table import JudgementKey, JudgementLogRow
from sensetag.store.tables.operation_table import ItemKind
from sensetag.store.tables.version_table import RegisterKey

_DAMAGE_MESSAGE = "The project's history has a value that sensetag did not write. Nothing was changed."
_LEMMA_KINDS = ("drawn lines", "sense order", "lemma guidelines", "extra assignments")
_PROJECT_KINDS = ("rounds", "plan")


def update_registers(db: Database, registers: Iterable[RegisterKey]) -> None:
    """Make the tables hold the logged values of `registers`, and record which are in conflict.

    Changes that were tracked before the call must already be in the log.
    """
    keys_by_kind = defaultdict(set)
    for kind, key in registers:
        keys_by_kind[kind].add(key)
    for kind, register in REGISTER_BY_KIND.items():
        keys = sorted(keys_by_kind[kind])
        if not keys:
            continue
        try:
            with blobs.translate_shape_errors(_DAMAGE_MESSAGE):
                register.update_tables(db, keys)
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError) as error:
            raise SensetagError(_DAMAGE_MESSAGE) from error
        if register.reports_conflicts:
            heads_by_key = register.get_heads(db, keys)
            is_conflict_by_key = {key: len({head.digest for head in heads}) > 1 for key, heads in heads_by_key.items()}
            version_table.set_conflicts(db, kind, is_conflict_by_key)
    change_tracking.discard_changes(db)


def list_lemma_registers(lemmas: Collection[str]) -> list[RegisterKey]:
    """Return the registers whose rows depend on which lines of `lemmas` are stored."""
    registers = [(kind, lemma) for kind in _LEMMA_KINDS for lemma in lemmas]
    if lemmas:
        registers += [(kind, "") for kind in _PROJECT_KINDS]
    return registers


def compute_current_heads(db: Database, lemmas: Collection[str] | None) -> dict[JudgementKey, list[JudgementLogRow]]:
    """Return the judgements that are neither replaced nor withdrawn, for `lemmas` or, if it is None, for all."""
    lemma_by_line = line_table.get_all_line_lemmas(db)
    withdrawn_line_ids = line_states.get_withdrawn_line_ids(db)
    rows = []
    for row in judgement_table.get_judgement_rows(db, None):
        lemma = lemma_by_line.get(row.line_id)
        if lemma and row.line_id not in withdrawn_line_ids and (lemmas is None or lemma in lemmas):
            rows.append(row)
    hidden_ids = operation_table.get_withdrawn_ids(db, ItemKind.JUDGEMENTS)
    head_ids = set(version_table.find_head_ids({row.id: row.replaced_ids for row in rows}, hidden_ids))
    heads = defaultdict(list)
    for row in rows:
        if row.id in head_ids:
            heads[lemma_by_line[row.line_id], row.annotator, row.line_id].append(row)
    return heads


def replay_judgements(db: Database, lemmas: Collection[str]) -> None:
    """Recompute the current tags and the active lines of `lemmas` from the whole log of judgements."""
    if not lemmas:
        return
    heads = compute_current_heads(db, lemmas)
    judgement_table.delete_current_tags(db, lemmas)
    tags_by_key = ((key, {row.id: row.tag for row in rows}) for key, rows in sorted(heads.items()))
    judgement_table.save_current_judgements(db, tags_by_key)
    for lemma in lemmas:
        line_states.activate_reserve_lines(db, lemma)
