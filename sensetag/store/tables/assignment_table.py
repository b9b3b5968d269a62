"""The `assignments` table: which annotator is to tag which line."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.records.team import ASSIGNED, REFERRED

_ANNOTATOR_LINES_SQL = """SELECT line FROM assignments WHERE lemma = :lemma AND annotator = :annotator
    UNION SELECT line FROM tags WHERE lemma = :lemma AND annotator = :annotator
        AND (senses != '' OR note != '' OR given IS NOT NULL)"""


class AssignmentRow(NamedTuple):
    """A row of `assignments`, in column order."""

    lemma: str
    annotator: str
    line_id: str
    kind: str
    """The reason for the assignment, such as `ASSIGNED` or `REFERRED`."""


def insert_assignments(db: Database, rows: Iterable[tuple[str, str, str, str]]) -> None:
    """Insert `rows`, which have the fields of `AssignmentRow`. An existing assignment is unchanged."""
    db.conn.executemany("INSERT OR IGNORE INTO assignments VALUES (?, ?, ?, ?)", rows)


def assign_stored_lines(db: Database, lemma: str, annotator: str, line_ids: Sequence[str], kind: str) -> None:
    """Assign those of `line_ids` that are stored lines of `lemma`. An existing assignment is unchanged."""
    db.execute(
        """INSERT OR IGNORE INTO assignments SELECT lemma, ?, lines.id, ?
        FROM json_each(?) CROSS JOIN lines ON lines.id = value WHERE lemma = ?""",
        [annotator, kind, json.dumps(line_ids), lemma],
    )


def delete_assignments(db: Database, team: Iterable[str] | None = None) -> None:
    """Delete the planned assignments, and stop awaiting the referrals and packs of annotators who are not in `team`.

    A tagged referral stays, because it is what lets a majority resolve its line. If `team` is None, delete every row.
    """
    if team is None:
        db.execute("DELETE FROM assignments")
        return
    annotators = list(team)
    placeholders = ", ".join("?" for _ in annotators)
    is_obsolete_referral = f"""kind = '{REFERRED}' AND annotator NOT IN ({placeholders}) AND NOT EXISTS (
        SELECT 1 FROM tags WHERE (lemma, annotator, line) = (a.lemma, a.annotator, a.line) AND senses != '')"""
    db.execute(f"DELETE FROM assignments AS a WHERE kind = '{ASSIGNED}' OR ({is_obsolete_referral})", annotators)
    team_identities_sql = f"SELECT identity FROM annotators WHERE name IN ({placeholders})"
    obsolete_packs_sql = f"SELECT id FROM packs WHERE annotator NOT IN ({team_identities_sql})"
    db.execute(f"DELETE FROM packed_lines WHERE pack IN ({obsolete_packs_sql})", annotators)


def get_annotator_assignments(db: Database, annotator: str) -> list[AssignmentRow]:
    """Return the assignments of `annotator`, for all lemmas."""
    rows = db.execute("SELECT lemma, annotator, line, kind FROM assignments WHERE annotator = ?", [annotator])
    return list(map(AssignmentRow._make, rows))


def get_assignments_by_line(db: Database, lemma: str) -> dict[str, dict[str, str]]:
    """Return the kind of each assignment of `lemma`, by line id and then by annotator."""
    assignments: defaultdict[str, dict[str, str]] = defaultdict(dict)
    rows = db.execute("SELECT annotator, line, kind FROM assignments WHERE lemma = ?", [lemma])
    for annotator, line_id, kind in rows:
        assignments[line_id][annotator] = kind
    return assignments


def get_annotator_line_ids(db: Database, lemma: str, annotator: str) -> set[str]:
    """Return the ids of the lines that `annotator` is assigned or has annotated."""
    rows = db.execute(_ANNOTATOR_LINES_SQL, {"lemma": lemma, "annotator": annotator})
    return {line_id for (line_id,) in rows}


def get_annotator_lemmas(db: Database, annotator: str) -> set[str]:
    """Return the lemmas for which `get_annotator_line_ids` may be non-empty."""
    rows = db.execute(
        """SELECT lemma FROM lemmas AS l
        WHERE EXISTS (SELECT 1 FROM assignments WHERE lemma = l.lemma AND annotator = :annotator)
            OR EXISTS (SELECT 1 FROM tags WHERE lemma = l.lemma AND annotator = :annotator)""",
        {"annotator": annotator},
    )
    return {lemma for (lemma,) in rows}


def count_annotator_lines(db: Database, lemma: str, annotator: str) -> int:
    """Count the lines of `get_annotator_line_ids`, excluding inactive reserve lines."""
    sql = f"""SELECT count(*) FROM ({_ANNOTATOR_LINES_SQL}
        EXCEPT SELECT id FROM lines WHERE lemma = :lemma AND NOT active)"""
    return db.execute(sql, {"lemma": lemma, "annotator": annotator}).fetchone()[0]


def count_unassigned_lines(db: Database, lemma: str) -> int:
    """Count the active lines of `lemma` that are neither assigned nor tagged."""
    sql = """SELECT count(*) FROM lines WHERE lemma = :lemma AND active
        AND id NOT IN (SELECT line FROM assignments WHERE lemma = :lemma)
        AND id NOT IN (SELECT line FROM tags WHERE lemma = :lemma AND senses != '')"""
    return db.execute(sql, {"lemma": lemma}).fetchone()[0]
