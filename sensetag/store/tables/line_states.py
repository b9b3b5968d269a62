"""Which stored lines are active: reserves, dropped lines and withdrawn lines."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.records.lexicon import NOT_THIS_LEMMA
from sensetag.store.tables.line_table import DROPPED, LINE_ORDER_SQL, REGULAR, RESERVE

_WITHDRAWN_LINES_SQL = "SELECT id FROM withdrawn WHERE kind = 'lines'"
_IS_VISIBLE_SQL = "NOT EXISTS (SELECT 1 FROM withdrawn AS w WHERE w.kind = 'lines' AND w.id = lines.id)"


class _ReserveDemand(NamedTuple):
    """The tags that determine which reserve lines are active."""

    rejected_count: int
    """The number of lines tagged `NOT_THIS_LEMMA`."""
    annotated_line_ids: set[str]


def get_withdrawn_line_ids(db: Database) -> set[str]:
    """Return the ids of the lines whose import was withdrawn. They are stored, and inactive."""
    return {line_id for (line_id,) in db.execute(_WITHDRAWN_LINES_SQL)}


def filter_withdrawn_line_ids(db: Database, line_ids: Sequence[str]) -> set[str]:
    """Return those of `line_ids` whose import was withdrawn."""
    sql = f"{_WITHDRAWN_LINES_SQL} AND id IN (SELECT value FROM json_each(?))"
    return {line_id for (line_id,) in db.execute(sql, [json.dumps(list(line_ids))])}


def get_reserve_flags(db: Database, lemma: str) -> dict[str, bool]:
    """Return whether each line of `lemma` is a reserve, by line id in their random order.

    Withdrawn lines are omitted, as are dropped lines that nobody has annotated.
    """
    sql = f"""SELECT id, reserve = {RESERVE} FROM lines WHERE lemma = ? AND (active OR reserve != {DROPPED})
        AND {_IS_VISIBLE_SQL} ORDER BY {LINE_ORDER_SQL}"""
    return dict(db.execute(sql, [lemma]))


def promote_reserve_lines(db: Database, line_ids: Iterable[str]) -> None:
    """Convert the reserves among `line_ids` to ordinary active lines."""
    parameters = [(line_id,) for line_id in line_ids]
    db.conn.executemany("UPDATE lines SET reserve = 0, active = 1 WHERE id = ? AND reserve", parameters)


def _get_lines_in_state(db: Database, lemma: str, state: int) -> list[tuple[str, int]]:
    """Return (line id, whether it is active) for each line of `lemma` that has `state`, in their random order."""
    sql = f"""SELECT id, active FROM lines WHERE lemma = ? AND reserve = ? AND {_IS_VISIBLE_SQL}
        ORDER BY {LINE_ORDER_SQL}"""
    return db.execute(sql, [lemma, state]).fetchall()


def _get_reserve_demand(
    db: Database, lemma: str, lines: Iterable[tuple[str, int]], annotator: str | None = None
) -> _ReserveDemand:
    """Return the demand for `lines` from the tags of `annotator`, or from all tags if it is None."""
    tags_sql = "tags WHERE lemma = :lemma AND annotator = coalesce(:annotator, annotator)"
    parameters = {"lemma": lemma, "annotator": annotator, "rejection": NOT_THIS_LEMMA}
    [rejected_count] = db.execute(
        f"SELECT count(DISTINCT line) FROM {tags_sql} AND senses = :rejection", parameters
    ).fetchone()
    rows = db.execute(
        f"""SELECT line FROM {tags_sql} AND line IN (SELECT value FROM json_each(:line_ids))
        AND (senses != '' OR note != '' OR unsure OR given IS NOT NULL)""",
        parameters | {"line_ids": json.dumps([line_id for line_id, _ in lines])},
    )
    return _ReserveDemand(rejected_count=rejected_count, annotated_line_ids={line_id for (line_id,) in rows})


def are_regular_lines(db: Database, line_ids: Iterable[str]) -> bool:
    """Return whether none of `line_ids` is a reserve or dropped, so that annotating it cannot make it active."""
    sql = f"SELECT 1 FROM json_each(?) CROSS JOIN lines ON lines.id = value WHERE reserve != {REGULAR}"
    return db.execute(sql, [json.dumps(list(line_ids))]).fetchone() is None


def activate_reserve_lines(db: Database, lemma: str) -> bool:
    """Activate one reserve per line tagged `NOT_THIS_LEMMA`, and every annotated reserve or dropped line.

    Deactivate the others, and return whether any line changed.
    """
    reserves = _get_lines_in_state(db, lemma, RESERVE)
    dropped_lines = _get_lines_in_state(db, lemma, DROPPED)
    if not reserves and not dropped_lines:
        return False
    demand = _get_reserve_demand(db, lemma, reserves + dropped_lines)
    required_count = min(demand.rejected_count, len(reserves))
    parameters = []
    for index, (line_id, is_active) in enumerate(reserves + dropped_lines):
        should_be_active = index < required_count or line_id in demand.annotated_line_ids
        if is_active != should_be_active:
            parameters.append((line_id,))
    db.conn.executemany("UPDATE lines SET active = NOT active WHERE id = ?", parameters)
    return bool(parameters)


def get_pack_reserve_ids(db: Database, lemma: str, annotator: str) -> set[str]:
    """Return the ids of the lines that remain reserves in the pack of `annotator`.

    A reserve that other annotators' tags have activated is an ordinary line there, because the pack lacks those tags.
    """
    reserves = _get_lines_in_state(db, lemma, RESERVE)
    if not reserves:
        return set()
    total_demand = _get_reserve_demand(db, lemma, reserves)
    annotator_demand = _get_reserve_demand(db, lemma, reserves, annotator)
    rejected_by_others_count = total_demand.rejected_count - annotator_demand.rejected_count
    reserve_ids = set()
    for index, (line_id, is_active) in enumerate(reserves):
        if index < rejected_by_others_count:
            continue
        if index < total_demand.rejected_count or not is_active or line_id in annotator_demand.annotated_line_ids:
            reserve_ids.add(line_id)
    return reserve_ids


def set_line_states(db: Database, lemma: str, states: Mapping[str, int], only_drawn: bool) -> None:
    """Set the state of each line of `lemma` from `states`, and drop the others. `only_drawn` skips imported lines."""
    rows = db.execute("SELECT id, reserve FROM lines WHERE lemma = ? AND (drawn OR NOT ?)", [lemma, only_drawn])
    parameters = []
    for line_id, state in rows.fetchall():
        new_state = states.get(line_id, DROPPED)
        if new_state != state:
            parameters.append((new_state, line_id))
    db.conn.executemany("UPDATE lines SET reserve = ?, active = 1 WHERE id = ?", parameters)
    activate_reserve_lines(db, lemma)


def set_lines_withdrawn(db: Database, line_ids: Iterable[str]) -> None:
    """Update whether `line_ids` are active, after they were withdrawn or reinstated."""
    sql = f"UPDATE lines SET active = {_IS_VISIBLE_SQL} WHERE id = ?"
    db.conn.executemany(sql, [(line_id,) for line_id in line_ids])


def delete_dropped_lines(db: Database) -> None:
    """Delete the dropped lines that nobody has judged, so that they can be drawn again."""
    is_unused = f"reserve = {DROPPED} AND NOT active AND id NOT IN (SELECT line FROM judgements)"
    line_ids = db.execute(f"DELETE FROM lines WHERE {is_unused} RETURNING id").fetchall()
    if line_ids:
        db.execute("DELETE FROM assignments WHERE line NOT IN (SELECT id FROM lines)")
