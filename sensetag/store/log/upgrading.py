"""Give a file of format 2 the identities and the history of format 3.

A sense's identity is its id, and an annotator's is their name. Judgements, rulings' digests, hidden suggestions, undo
steps and releases therefore stay valid as they are. The exception is a named sense that a pack's owner added.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from sqlite_utils import Database

from sensetag.progress import Progress
from sensetag.records.entries.sense_links import subtract_senses
from sensetag.records.history import UPGRADE
from sensetag.records.lexicon import MERGED, RETIRED, Sense, build_sense_identity
from sensetag.records.roles import Role
from sensetag.records.text.fingerprints import compute_line_fingerprint
from sensetag.store import settings
from sensetag.store.log import change_tracking, handouts, operations, replay
from sensetag.store.registers.catalog import REGISTER_BY_KIND
from sensetag.store.registers.register import Register
from sensetag.store.registers.sense_registers import SENSE, SENSE_ORDER, build_sense_key
from sensetag.store.tables import (
    history_table,
    judgement_table,
    line_table,
    operation_table,
    pack_table,
    release_table,
    sample_table,
    sense_table,
    version_table,
)
from sensetag.store.tables.operation_table import ItemKind, Operation
from sensetag.store.tables.pack_table import HandoutRow

_STAGE = "Upgrading the project"
_LINES_PROPORTION = 0.8
"""The part of the progress bar that the lines take."""


class _SenseStep(NamedTuple):
    """A row of `history` that changed the senses of `lemma`."""

    row_number: int
    is_undone: bool
    lemma: str
    before: list[Sense]
    after: list[Sense]


def _identify_lines(db: Database, progress: Progress) -> None:
    edition = line_table.get_corpus_edition(db)
    lemmas = sample_table.list_stored_lemmas(db)
    for index, lemma in enumerate(lemmas):
        progress(_STAGE, _LINES_PROPORTION * index / len(lemmas))
        lines = line_table.get_lemma_lines(db, lemma, include_inactive=True)
        db.conn.executemany(
            "UPDATE lines SET fingerprint = ?, position = rank, edition = iif(drawn, ?, '') WHERE id = ?",
            [(compute_line_fingerprint(line), edition, line.id) for line in lines],
        )


def _identify_releases(db: Database) -> None:
    for name, metadata_json in db.execute("SELECT name, about FROM releases").fetchall():
        identity = release_table.compute_release_identity(metadata_json, release_table.read_release_contents(db, name))
        db.execute("UPDATE releases SET identity = ? WHERE name = ?", [identity, name])


def _get_last_activity_time(db: Database) -> str:
    """Return the time for the first versions. Of two copies that differ, the one used last then applies."""
    [time] = db.execute(
        "SELECT max(time) FROM (SELECT time FROM judgements UNION ALL SELECT time FROM rounds)"
    ).fetchone()
    return time or settings.CREATED_AT.get_value(db)


def _read_sense_steps(db: Database) -> list[_SenseStep]:
    """Return the undo and redo steps that changed senses, oldest first."""
    steps = []
    sql = "SELECT number, undone, lemma, senses FROM history WHERE senses IS NOT NULL ORDER BY number"
    for row_number, is_undone, lemma, snapshots_json in db.execute(sql).fetchall():
        before, after = json.loads(snapshots_json)
        step = _SenseStep(
            row_number=row_number,
            is_undone=bool(is_undone),
            lemma=lemma,
            before=list(map(sense_table.deserialize_checked_sense, before)),
            after=list(map(sense_table.deserialize_checked_sense, after)),
        )
        steps.append(step)
    return steps


def _iterate_earlier_entries(db: Database) -> Iterator[tuple[Register, dict[str, Any]]]:
    """Yield the values of the sense registers before and after each step that has not been undone."""
    for step in _read_sense_steps(db):
        stored_ids = {sense.id for sense in sense_table.get_lemma_senses(db, step.lemma)}
        if step.is_undone or not stored_ids:
            continue
        for snapshot in (step.before, step.after):
            senses = [sense for sense in snapshot if sense.id in stored_ids]
            yield SENSE, {build_sense_key(step.lemma, sense.id): sense_table.serialize_sense(sense) for sense in senses}
            if senses:
                yield SENSE_ORDER, {step.lemma: [sense.id for sense in senses]}


def _iterate_earlier_samples(db: Database) -> Iterator[tuple[Register, dict[str, Any]]]:
    """Yield each proper prefix of the rounds, and of each lemma's overrides. Both were only ever appended to."""
    overridden_lemmas = sorted({override.lemma for override in sample_table.get_sampling_overrides(db)})
    for kind, keys in (("rounds", [""]), ("overrides", overridden_lemmas)):
        register = REGISTER_BY_KIND[kind]
        for key, value in register.read_values(db, keys).items():
            for length in range(1, len(value or ())):
                yield register, {key: value[:length]}


def _list_undone_sense_keys(db: Database) -> list[str]:
    keys: set[str] = set()
    for step in _read_sense_steps(db):
        if step.is_undone:
            keys.update(build_sense_key(step.lemma, sense.id) for sense in set(step.before).difference(step.after))
    return sorted(keys)


def _start_history(db: Database) -> None:
    """Log the present state as one operation, which is the same whenever this file is upgraded.

    The earlier values that the file still holds are logged first. The versions of a backup or an earlier copy are
    then ancestors of this file's, so merging the two gives no conflict. A sense with an undone revision gets a
    further version, so that a copy that still has the revision conflicts with it, and does not reapply it.
    """
    time = _get_last_activity_time(db)
    version_ids: set[str] = set()
    for register, values in chain(_iterate_earlier_entries(db), _iterate_earlier_samples(db)):
        version_ids.update(operations.append_versions(db, register, values, time).version_ids)
    change_tracking.mark_all_changed(db)
    version_ids.update(operations.log_tracked_changes(db, time).version_ids)
    undone_values = SENSE.read_values(db, _list_undone_sense_keys(db))
    stored_values = {key: value for key, value in undone_values.items() if value}
    version_ids.update(operations.append_versions(db, SENSE, stored_values, time, force=True).version_ids)
    items = {ItemKind.VERSIONS: sorted(version_ids), ItemKind.LINES: sorted(line_table.get_imported_line_ids(db))}
    operation = Operation(
        id=version_table.compute_digest(version_table.serialize_value(items)),
        time=time,
        author=Role.LEAD,
        kind=UPGRADE,
        summary="The history starts here. The lead's earlier changes were made with an older sensetag.",
    )
    operation_table.insert_operation(db, operation, items)


def _find_own_named_senses(db: Database) -> dict[str, dict[str, str]]:
    """Return, by lemma and id, new identities for the senses that a pack's owner added with a name and a gloss.

    If a later pack has changed the gloss, the sense is the lead's, and is left out.
    """
    identities_by_lemma: dict[str, dict[str, str]] = {}
    for step in _read_sense_steps(db):
        gloss_by_id = {sense.id: sense.gloss for sense in sense_table.get_lemma_senses(db, step.lemma)}
        for sense in subtract_senses(step.after, step.before):
            if sense.source == "label" and sense.gloss and sense.gloss == gloss_by_id.get(sense.id):
                identities_by_lemma.setdefault(step.lemma, {})[sense.id] = build_sense_identity(sense.id, sense.gloss)
    return identities_by_lemma


def _identify_judgement_senses(db: Database, identities_by_lemma: Mapping[str, Mapping[str, str]]) -> None:
    lemma_by_line = line_table.get_all_line_lemmas(db)
    rows = []
    for row in judgement_table.get_judgement_rows(db, None):
        if identity_by_id := identities_by_lemma.get(lemma_by_line.get(row.line_id, "")):
            identified_row = row.map_senses(identity_by_id)
            rows.append((identified_row.senses, identified_row.suggested_sense, row.id))
    db.conn.executemany("UPDATE judgements SET senses = ?, proposed = ? WHERE id = ?", rows)


def _identify_undo_senses(db: Database, identities_by_lemma: Mapping[str, Mapping[str, str]]) -> None:
    for step in _read_sense_steps(db):
        identity_by_id = identities_by_lemma.get(step.lemma, {})
        snapshots = []
        for snapshot in (step.before, step.after):
            senses = [replace(sense, identity=identity_by_id.get(sense.id, sense.id)) for sense in snapshot]
            snapshots.append(list(map(sense_table.serialize_sense, senses)))
        db.execute("UPDATE history SET senses = ? WHERE number = ?", [json.dumps(snapshots), step.row_number])


def _identify_undo_rules(db: Database, lemma: str, identity_by_id: Mapping[str, str]) -> None:
    rows = db.execute("SELECT number, rules FROM history WHERE lemma = ? AND rules IS NOT NULL", [lemma]).fetchall()
    for row_number, snapshots_json in rows:
        snapshots = []
        for snapshot in json.loads(snapshots_json):
            rules = map(history_table.deserialize_rule, snapshot)
            identified_rules = [rule._replace(sense=identity_by_id.get(rule.sense, rule.sense)) for rule in rules]
            snapshots.append(list(map(history_table.serialize_rule, identified_rules)))
        db.execute("UPDATE history SET rules = ? WHERE number = ?", [json.dumps(snapshots), row_number])


def _identify_own_named_senses(db: Database) -> None:
    """Keep apart the senses that two annotators gave one name and different glosses."""
    identities_by_lemma = _find_own_named_senses(db)
    if not identities_by_lemma:
        return
    _identify_judgement_senses(db, identities_by_lemma)
    _identify_undo_senses(db, identities_by_lemma)
    for lemma, identity_by_id in identities_by_lemma.items():
        for sense_id, identity in identity_by_id.items():
            db.execute("UPDATE senses SET identity = ? WHERE lemma = ? AND id = ?", [identity, lemma, sense_id])
            db.execute("UPDATE rules SET sense = ? WHERE lemma = ? AND sense = ?", [identity, lemma, sense_id])
        _identify_undo_rules(db, lemma, identity_by_id)
    replay.replay_judgements(db, identities_by_lemma.keys())


def _select_lead_senses(senses: Sequence[Sense], applied_ids: Collection[str]) -> list[Sense]:
    """Return those of a pack's `senses` whose state the lead gave them.

    `applied_ids` holds the senses that the owner added and has not undone, or still uses. Only the lead can have
    retired those.
    """
    lead_senses = []
    for sense in senses:
        is_own = sense.is_private or sense.identity != sense.id
        is_revised_by_lead = sense.status == MERGED or (sense.status == RETIRED and sense.id in applied_ids)
        if not is_own or is_revised_by_lead:
            lead_senses.append(sense)
    return lead_senses


def _record_handout(db: Database, owner: str) -> None:
    """Store what the lead sent: the pack's content, without its owner's own senses."""
    applied_ids_by_lemma: defaultdict[str, set[str]] = defaultdict(set)
    for step in _read_sense_steps(db):
        if not step.is_undone:
            applied_ids_by_lemma[step.lemma].update(sense.id for sense in subtract_senses(step.after, step.before))
    handout = handouts.build_handout(db, owner, shareable_encoders=())
    for lemma, lemma_handout in handout.lemmas.items():
        applied_ids = applied_ids_by_lemma[lemma] | judgement_table.get_used_identities(db, lemma)
        senses = _select_lead_senses(lemma_handout.senses, applied_ids)
        handout.lemmas[lemma] = lemma_handout._replace(senses=senses)
    handout_id = f"{handouts.LEGACY_ID_PREFIX}{settings.PACK_ISSUE.get_value(db):09}"
    row = HandoutRow(id=handout_id, earlier="", time="", content=handouts.encode_handout(handout))
    pack_table.save_handouts(db, [row])


def fill_format_3_tables(db: Database, progress: Progress) -> None:
    """Fill in the columns and tables that the migration to format 3 added."""
    db.execute("UPDATE senses SET identity = id")
    db.execute("UPDATE annotators SET identity = name")
    _identify_releases(db)
    _identify_lines(db, progress)
    progress(_STAGE, _LINES_PROPORTION)
    change_tracking.start_tracking(db)
    if owner := settings.PACK_OWNER.get_value(db):
        _identify_own_named_senses(db)
        _record_handout(db, owner)
        change_tracking.discard_changes(db)
    else:
        _start_history(db)
    progress(_STAGE, 1)
