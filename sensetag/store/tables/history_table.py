"""Per-annotator state: the undo and redo stacks, the cursor, and the proposals of the last printed page."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from sqlite_utils import Database

from sensetag.records.desk import CursorState
from sensetag.records.lexicon import Sense
from sensetag.records.tags import Proposal, Rule
from sensetag.store.tables.sense_table import deserialize_sense, serialize_sense

type Snapshots[Record] = tuple[list[Record], list[Record]]
"""The records before and after a step."""


class UndoStep(NamedTuple):
    """One undoable action. Its tag changes are in the judgement log, under the id `action`."""

    action: str
    lemma: str
    label: str
    rules: Snapshots[Rule] | None
    """None if the step did not change the rules."""
    senses: Snapshots[Sense] | None
    """None if the step did not change the senses."""


def serialize_rule(rule: Rule) -> list[object]:
    """Return the JSON array that the undo history stores for `rule`."""
    return [rule.id, rule.lemma, rule.pattern, rule.sense, rule.enabled]


def deserialize_rule(values: list[Any]) -> Rule:
    """Return the rule for the result of `serialize_rule`."""
    rule_id, lemma, pattern, sense, enabled = values
    return Rule(id=rule_id, lemma=lemma, pattern=pattern, sense=sense, enabled=enabled)


def serialize_proposal(proposal: Proposal) -> list[object]:
    """Return the JSON array that the `pages` table stores for `proposal`."""
    return [proposal.sense, proposal.origin, proposal.rule, proposal.confidence, proposal.conflict, proposal.hidden]


def deserialize_proposal(values: list[Any]) -> Proposal:
    """Return the proposal for the result of `serialize_proposal`."""
    sense, origin, rule, confidence, conflict, hidden = values
    return Proposal(sense=sense, origin=origin, rule=rule, confidence=confidence, conflict=conflict, hidden=hidden)


def serialize_cursor_state(cursor_state: CursorState) -> dict[str, object]:
    """Return the JSON object that the `places` table stores."""
    return {
        "lemma": cursor_state.lemma,
        "line": cursor_state.line,
        "order": cursor_state.order,
        "pages": cursor_state.pages,
    }


def deserialize_cursor_state(values: dict[str, Any]) -> CursorState:
    """Return the cursor state for a stored JSON object. A missing key takes its default."""
    default = CursorState()
    return CursorState(
        lemma=values.get("lemma", default.lemma),
        line=values.get("line", default.line),
        order=values.get("order", default.order),
        pages=values.get("pages", default.pages),
    )


def _serialize_snapshots[Record](
    snapshots: Snapshots[Record] | None, serialize_record: Callable[[Record], object]
) -> str | None:
    if snapshots is None:
        return None
    before, after = snapshots
    serialized_before = [serialize_record(record) for record in before]
    serialized_after = [serialize_record(record) for record in after]
    return json.dumps([serialized_before, serialized_after])


def _deserialize_snapshots[Record](
    text: str | None, deserialize_record: Callable[[list[Any]], Record]
) -> Snapshots[Record] | None:
    if not text:
        return None
    before, after = json.loads(text)
    return list(map(deserialize_record, before)), list(map(deserialize_record, after))


def push_undo_step(db: Database, annotator: str, step: UndoStep) -> None:
    """Push `step` onto the undo stack of `annotator`, and clear the redo stack."""
    db.execute("DELETE FROM history WHERE annotator = ? AND undone = 1", [annotator])
    rules = _serialize_snapshots(step.rules, serialize_rule)
    senses = _serialize_snapshots(step.senses, serialize_sense)
    db.execute(
        "INSERT INTO history (annotator, undone, action, lemma, label, rules, senses) VALUES (?, 0, ?, ?, ?, ?, ?)",
        [annotator, step.action, step.lemma, step.label, rules, senses],
    )


def pop_history_step(db: Database, annotator: str, undo: bool) -> UndoStep | None:
    """Move the top of the undo stack (the redo stack, if `undo` is false) to the other stack, and return it."""
    direction = "DESC" if undo else "ASC"
    row = db.execute(
        f"""SELECT number, action, lemma, label, rules, senses FROM history
        WHERE annotator = ? AND undone = ? ORDER BY number {direction} LIMIT 1""",
        [annotator, not undo],
    ).fetchone()
    if row is None:
        return None
    row_number, action, lemma, label, rules, senses = row
    db.execute("UPDATE history SET undone = ? WHERE number = ?", [undo, row_number])
    return UndoStep(
        action=action,
        lemma=lemma,
        label=label,
        rules=_deserialize_snapshots(rules, deserialize_rule),
        senses=_deserialize_snapshots(senses, deserialize_sense),
    )


def get_cursor_state(db: Database, annotator: str) -> CursorState:
    """Return the saved cursor state of `annotator`, or the default."""
    row = db.execute("SELECT place FROM places WHERE annotator = ?", [annotator]).fetchone()
    if row is None:
        return CursorState()
    return deserialize_cursor_state(json.loads(row[0]))


def upsert_cursor_state(db: Database, annotator: str, cursor_state: CursorState) -> None:
    """Save the cursor state of `annotator`."""
    text = json.dumps(serialize_cursor_state(cursor_state))
    db.execute("INSERT OR REPLACE INTO places VALUES (?, ?)", [annotator, text])


def get_page_proposals(db: Database, annotator: str, lemma: str) -> dict[str, Proposal] | None:
    """Return, by line id, the proposals on the annotator's last printed page, or None if it was not of `lemma`."""
    row = db.execute("SELECT proposals FROM pages WHERE annotator = ? AND lemma = ?", [annotator, lemma]).fetchone()
    if row is None:
        return None
    return {line_id: deserialize_proposal(values) for line_id, values in json.loads(row[0]).items()}


def save_page_proposals(db: Database, annotator: str, lemma: str, proposals: dict[str, Proposal]) -> None:
    """Save the proposals of a printed page, by line id, replacing the annotator's previous page."""
    serialized = {line_id: serialize_proposal(proposal) for line_id, proposal in proposals.items()}
    db.execute("INSERT OR REPLACE INTO pages VALUES (?, ?, ?)", [annotator, lemma, json.dumps(serialized)])
