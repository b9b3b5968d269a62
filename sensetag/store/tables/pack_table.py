"""The lead's record of the packs that were made, and a pack's record of what the lead sent."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlite_utils import Database


class HandoutRow(NamedTuple):
    """A row of `handouts`, in column order."""

    id: str
    """The id of the pack that it was sent in."""
    earlier: str
    """Pack ids, separated by spaces."""
    time: str
    content: bytes
    """Empty once a later handout has superseded this one."""


def add_pack(db: Database, pack_id: str, identity: str, line_ids_by_lemma: Mapping[str, Sequence[str]]) -> None:
    """Record a pack of the annotator with `identity`. The lines in `line_ids_by_lemma` are awaited from it."""
    db.execute("INSERT OR IGNORE INTO packs VALUES (?, ?)", [pack_id, identity])
    rows = [(lemma, pack_id, json.dumps(line_ids)) for lemma, line_ids in line_ids_by_lemma.items()]
    db.conn.executemany("INSERT INTO packed_lines VALUES (?, ?, ?)", rows)


def close_packs(db: Database, pack_ids: Iterable[str]) -> None:
    """Stop awaiting the lines of `pack_ids`."""
    db.execute("DELETE FROM packed_lines WHERE pack IN (SELECT value FROM json_each(?))", [json.dumps(list(pack_ids))])


def delete_pack(db: Database, pack_id: str) -> None:
    """Delete the record of a pack."""
    close_packs(db, [pack_id])
    db.execute("DELETE FROM packs WHERE id = ?", [pack_id])


def get_pack_owners(db: Database) -> dict[str, str]:
    """Return the identity of each pack's annotator, by pack id."""
    return dict(db.execute("SELECT id, annotator FROM packs ORDER BY id"))


def get_packed_lines(db: Database, pack_id: str) -> dict[str, list[str]]:
    """Return the ids of the lines that are awaited from `pack_id`, by lemma."""
    rows = db.execute("SELECT lemma, lines FROM packed_lines WHERE pack = ? ORDER BY lemma", [pack_id])
    return {lemma: json.loads(line_ids) for lemma, line_ids in rows}


def list_awaited_lines(db: Database, lemma: str) -> list[tuple[str, str]]:
    """Return (annotator, line id) for each line of `lemma` that is in a pack that has not come back."""
    sql = """SELECT name, value FROM packed_lines JOIN packs ON packs.id = pack
        JOIN annotators ON identity = annotator, json_each(lines) WHERE lemma = ?"""
    return db.execute(sql, [lemma]).fetchall()


def get_handouts(db: Database) -> list[HandoutRow]:
    """Return every handout that a pack has received, the latest last."""
    return list(map(HandoutRow._make, db.execute("SELECT * FROM handouts ORDER BY time, id")))


def save_handouts(db: Database, rows: Iterable[HandoutRow]) -> None:
    """Insert or replace `rows`."""
    db.conn.executemany("INSERT OR REPLACE INTO handouts VALUES (?, ?, ?, ?)", rows)
