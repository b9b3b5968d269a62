"""The `rules` table: each annotator's pattern rules."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.records.tags import Rule

_IS_VISIBLE_SQL = "NOT EXISTS (SELECT 1 FROM withdrawn AS w WHERE w.kind = 'rules' AND w.id = rules.id)"
IS_CURRENT_RULE_SQL = f"position IS NOT NULL AND {_IS_VISIBLE_SQL}"


class RuleRow(NamedTuple):
    """A row of `rules`, with its stored values in column order."""

    id: str
    lemma: str
    annotator: str
    pattern: str
    sense: str
    enabled: int
    position: int | None
    """None for a removed rule. Its row stays, because tags refer to it."""
    version: int
    """Incremented by each edit. A merge keeps the higher version."""


def get_lemma_rules(db: Database, lemma: str, annotator: str) -> list[Rule]:
    """Return the rules of `annotator` for `lemma` in priority order, excluding removed ones."""
    rows = db.execute(
        f"""SELECT id, pattern, sense, enabled FROM rules
        WHERE lemma = ? AND annotator = ? AND {IS_CURRENT_RULE_SQL} ORDER BY position, id""",
        [lemma, annotator],
    )
    return [
        Rule(id=rule_id, lemma=lemma, pattern=pattern, sense=sense, enabled=bool(enabled))
        for rule_id, pattern, sense, enabled in rows
    ]


def get_rule_identities(db: Database, lemma: str) -> set[str]:
    """Return the sense identities that all annotators' current rules for `lemma` propose."""
    rows = db.execute(f"SELECT sense FROM rules WHERE lemma = ? AND {IS_CURRENT_RULE_SQL}", [lemma])
    return {identity for (identity,) in rows}


def list_lemmas_with_rules(db: Database, annotator: str) -> list[str]:
    """Return the sorted lemmas for which `annotator` has rules."""
    sql = f"SELECT DISTINCT lemma FROM rules WHERE annotator = ? AND {IS_CURRENT_RULE_SQL} ORDER BY lemma"
    return [lemma for (lemma,) in db.execute(sql, [annotator])]


def replace_lemma_rules(db: Database, lemma: str, annotator: str, rules: Sequence[Rule]) -> None:
    """Store `rules` in order, and mark the annotator's other rules for `lemma` as removed.

    Only a changed rule gets a new version, and a rule keeps its position if the order allows. Otherwise, in a merge,
    an edit to one rule here would override an edit to another rule in another file.
    """
    sql = f"SELECT * FROM rules WHERE lemma = ? AND annotator = ? AND {_IS_VISIBLE_SQL}"
    cursor = db.execute(sql, [lemma, annotator])
    old_rows = {row.id: row for row in map(RuleRow._make, cursor)}
    new_rows = {row.id: row._replace(position=None) for row in old_rows.values()}
    position = -1
    for rule in rules:
        position += 1
        version = 0
        if old_row := old_rows.get(rule.id):
            position = max(position, old_row.position or 0)
            version = old_row.version
        new_rows[rule.id] = RuleRow(
            id=rule.id,
            lemma=lemma,
            annotator=annotator,
            pattern=rule.pattern,
            sense=rule.sense,
            enabled=rule.enabled,
            position=position,
            version=version,
        )
    changed_rows = [row for row in new_rows.values() if row != old_rows.get(row.id)]
    save_rule_rows(db, [row._replace(version=row.version + 1) for row in changed_rows])


def get_rule_rows(db: Database, annotator: str | None) -> list[RuleRow]:
    """Return the rows of `annotator`, or all rows if it is None, including removed rules."""
    rows = db.execute("SELECT * FROM rules WHERE annotator = coalesce(?, annotator)", [annotator])
    return list(map(RuleRow._make, rows))


def save_rule_rows(db: Database, rows: Iterable[Sequence[object]]) -> None:
    """Insert or replace `rows`, which have the fields of `RuleRow`."""
    db.conn.executemany("INSERT OR REPLACE INTO rules VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
