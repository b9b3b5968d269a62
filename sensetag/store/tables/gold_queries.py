"""The inputs of the gold standard, read without the lines' text.

These queries read every tag or line of a project, so their rows are plain tuples, which are faster than NamedTuples.
"""

from collections import defaultdict

from sqlite_utils import Database

from sensetag.records.roles import Role
from sensetag.records.tags import CurrentJudgement
from sensetag.store.tables.judgement_table import parse_current_judgement, parse_tag_columns
from sensetag.store.tables.line_table import LINE_ORDER_SQL
from sensetag.store.tables.rule_table import IS_CURRENT_RULE_SQL

type JudgementRow = tuple[str, str | None, str, str, str]
"""(annotator, original tags as JSON, current senses, origin, digest of the tags that a ruling resolved)."""

type LinePosition = tuple[str, int, str]
"""(line id, rank, document id)."""


def get_judgement_rows_by_line(db: Database, lemma: str) -> dict[str, list[JudgementRow]]:
    """Return the current judgements of `lemma` by line id, sorted by annotator.

    The rows omit ids and notes, so that identically tagged lines compare equal.
    """
    rows_by_line = defaultdict(list)
    rows = db.execute(
        f"""SELECT line, annotator, given, senses, origin, iif(annotator = '{Role.LEAD}', rule, '') FROM tags
        WHERE lemma = ? ORDER BY annotator""",
        [lemma],
    )
    for line_id, annotator, original_tags_json, senses, origin, ruling_digest in rows:
        rows_by_line[line_id].append((annotator, original_tags_json, senses, origin, ruling_digest))
    return rows_by_line


def parse_judgement_row(row: JudgementRow) -> tuple[str, CurrentJudgement]:
    """Return the annotator of `row`, and its judgement without ids, note or flags."""
    annotator, original_tags_json, senses, origin, ruling_digest = row
    tag = parse_tag_columns(senses, origin, ruling_digest, note="", unsure=False, example=False)
    return annotator, parse_current_judgement("", original_tags_json, tag)


def get_line_positions(db: Database, lemma: str) -> list[LinePosition]:
    """Return the active lines of `lemma` in their random order.

    A line that was imported from a table has its document id in the `document` metadata field.
    """
    sql = f"""SELECT lines.id, rank, coalesce(nullif(documents.id, ''), json_extract(metadata, '$.document'), '')
        FROM lines JOIN documents ON number = document WHERE lemma = ? AND active ORDER BY {LINE_ORDER_SQL}"""
    return db.execute(sql, [lemma]).fetchall()


def get_enabled_rule_patterns(db: Database) -> dict[str, list[str]]:
    """Return the patterns of all annotators' enabled rules, by lemma."""
    patterns_by_lemma = defaultdict(list)
    rows = db.execute(f"SELECT DISTINCT lemma, pattern FROM rules WHERE enabled AND {IS_CURRENT_RULE_SQL}")
    for lemma, pattern in rows:
        patterns_by_lemma[lemma].append(pattern)
    return patterns_by_lemma
