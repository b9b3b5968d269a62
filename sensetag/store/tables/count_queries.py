"""Aggregate queries over lines, tags and judgements."""

from typing import NamedTuple

from sqlite_utils import Database

from sensetag.records.tags import IMPORTED
from sensetag.store.tables.judgement_table import IS_ANNOTATOR_SQL

_JUDGEMENT_BATCH_SIZE = 4000


class JudgementRange(NamedTuple):
    """The judgements for which `after_id < id <= last_id`."""

    after_id: str
    last_id: str


class SuggestionAgreement(NamedTuple):
    """How often one annotator's current tag includes the suggested sense, for shown and for hidden suggestions."""

    annotator: str
    shown_count: int
    shown_agreed_count: int
    hidden_count: int
    hidden_agreed_count: int


def count_active_lines(db: Database, lemma: str) -> int:
    """Count the lines of `lemma`, excluding inactive reserve lines."""
    return db.execute("SELECT count(*) FROM lines WHERE lemma = ? AND active", [lemma]).fetchone()[0]


def count_tagged_lines(db: Database, lemma: str, annotator: str) -> int:
    """Count the lines of `lemma` that `annotator` has tagged."""
    sql = "SELECT count(*) FROM tags WHERE lemma = ? AND annotator = ? AND senses != ''"
    return db.execute(sql, [lemma, annotator]).fetchone()[0]


def has_tags(db: Database, lemma: str, annotator: str) -> bool:
    """Return whether `annotator` has a row in `tags` for `lemma`, with or without senses."""
    row = db.execute("SELECT 1 FROM tags WHERE lemma = ? AND annotator = ?", [lemma, annotator]).fetchone()
    return row is not None


def compute_lemma_fingerprint(db: Database, lemma: str) -> int:
    """Return a hash of the lemma's tags, assignments, packs and senses. It is far cheaper than reading them."""
    sql = """SELECT (SELECT group_concat(judgement || senses) FROM tags WHERE lemma = :lemma),
        (SELECT group_concat(annotator || line || kind) FROM assignments WHERE lemma = :lemma),
        (SELECT group_concat(id || status) FROM senses WHERE lemma = :lemma),
        (SELECT group_concat(pack) FROM packed_lines WHERE lemma = :lemma),
        (SELECT group_concat(key) FROM conflicts WHERE kind = 'sense')"""
    return hash(db.execute(sql, {"lemma": lemma}).fetchone())


def get_next_judgement_range(db: Database, after_id: str) -> JudgementRange | None:
    """Return the id range of the batch of judgements that follows `after_id`, or None at the end of the log."""
    sql = "SELECT max(id) FROM (SELECT id FROM judgements WHERE id > ? ORDER BY id LIMIT ?)"
    [last_id] = db.execute(sql, [after_id, _JUDGEMENT_BATCH_SIZE]).fetchone()
    if last_id is None:
        return None
    return JudgementRange(after_id=after_id, last_id=last_id)


def get_judgement_durations(
    db: Database, id_range: JudgementRange, annotator: str | None
) -> list[tuple[float, str | None]]:
    """Return (seconds, key) for each timed judgement in `id_range` by `annotator`, or by any annotator if None.

    The key identifies the annotator and the line. It is None if that line is no longer tagged.
    """
    sql = f"""SELECT seconds, iif(tags.senses != '', annotator || char(10) || line, NULL) FROM judgements AS j
        CROSS JOIN lines ON lines.id = j.line CROSS JOIN tags USING (lemma, annotator, line)
        WHERE j.id > ? AND j.id <= ? AND seconds IS NOT NULL
            AND annotator = coalesce(?, annotator) AND {IS_ANNOTATOR_SQL}"""
    return db.execute(sql, [id_range.after_id, id_range.last_id, annotator]).fetchall()


def count_judged_lines_by_day(db: Database) -> list[tuple[str, str, int]]:
    """Return (annotator, last time, number of lines) for each day on which someone judged lines, not by importing."""
    sql = f"""SELECT annotator, max(time), count(DISTINCT line) FROM judgements
        WHERE origin != '{IMPORTED}' AND id NOT IN (SELECT id FROM withdrawn WHERE kind = 'judgements')
        GROUP BY annotator, substr(time, 1, 10)"""
    return db.execute(sql).fetchall()


def count_suggestion_agreement(db: Database) -> list[SuggestionAgreement]:
    """Return each annotator's agreement with suggestions, sorted by annotator.

    A line counts as shown or hidden by its first judgement that had a suggestion: after an undo it is no longer blind.
    """
    rows = db.execute(
        """WITH first AS (
            SELECT annotator, line, proposed, hidden, min(time) FROM judgements
            WHERE proposed IS NOT NULL GROUP BY annotator, line
        ), decided AS (
            SELECT first.annotator, hidden,
                instr(char(10) || senses || char(10), char(10) || coalesce(
                    (SELECT id FROM senses WHERE lemma = lines.lemma AND identity = proposed), proposed
                ) || char(10)) > 0 AS agreed
            FROM first JOIN lines ON lines.id = first.line
            JOIN tags ON (tags.lemma, tags.annotator, tags.line) = (lines.lemma, first.annotator, first.line)
            WHERE senses != ''
        )
        SELECT annotator, sum(NOT hidden), sum(agreed AND NOT hidden), sum(hidden), sum(agreed AND hidden)
        FROM decided GROUP BY annotator ORDER BY annotator"""
    )
    return list(map(SuggestionAgreement._make, rows))
