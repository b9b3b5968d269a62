"""The invariants of a project file. Each `check_` function yields one message per kind of violation."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator

from sqlite_utils import Database

from sensetag.records.formatting import format_count
from sensetag.records.lexicon import ESCAPES, resolve_sense_ids
from sensetag.records.tags import resolve_current_tag
from sensetag.records.text.layout import is_valid_layout
from sensetag.store import validation
from sensetag.store.log import replay
from sensetag.store.tables import judgement_table, line_table, sample_table, sense_table

_STORAGE_CLASS_BY_TYPE = {"TEXT": "text", "INTEGER": "integer", "REAL": "real", "BLOB": "blob"}
_JSON_COLUMN_BY_TABLE = {
    "documents": "metadata",
    "rounds": "scheme",
    "places": "place",
    "pages": "proposals",
    "releases": "about",
}
_INVALID_LINE_CONDITIONS = {
    "without a document": "document NOT IN (SELECT number FROM documents)",
    "without all their sentences": """last_sentence < first_sentence OR last_sentence - first_sentence + 1 !=
        (SELECT count(*) FROM sentences WHERE number BETWEEN first_sentence AND last_sentence)""",
    "without a keyword": "start < 0 OR stop <= start",
}


def _count_rows(db: Database, table: str, condition: str) -> int:
    return db.execute(f"SELECT count(*) FROM {table} WHERE {condition}").fetchone()[0]


def _run_check_pragma(db: Database, pragma: str) -> Iterator[str]:
    for (message,) in db.execute(f"PRAGMA {pragma}").fetchall():
        if message != "ok":
            yield f"SQLite reports: {message.splitlines()[-1]}"


def check_pages(db: Database) -> Iterator[str]:
    """Yield the first five errors that SQLite's `quick_check` finds."""
    return _run_check_pragma(db, "quick_check(5)")


def check_column_types(db: Database, tables: Iterable[str]) -> Iterator[str]:
    """Check each value against its column's declared type, which SQLite does not enforce."""
    for table in tables:
        conditions = []
        for _, column, declared_type, *_ in db.execute(f"PRAGMA table_info({table})").fetchall():
            if declared_type:
                storage_class = _STORAGE_CLASS_BY_TYPE[declared_type]
                conditions.append(f"typeof({column}) != '{storage_class}' AND {column} IS NOT NULL")
        if json_column := _JSON_COLUMN_BY_TABLE.get(table):
            conditions.append(f"iif(json_valid({json_column}), json_type({json_column}), '') != 'object'")
        if table == "packed_lines":
            conditions.append("iif(json_valid(lines), json_type(lines), '') != 'array'")
        if row_count := _count_rows(db, table, " OR ".join(conditions)):
            yield f"{format_count(row_count, 'row')} of `{table}` with a value of the wrong kind"


def check_passages(db: Database) -> Iterator[str]:
    """Check that every line has its document, its sentences and a keyword."""
    for description, condition in _INVALID_LINE_CONDITIONS.items():
        if line_count := _count_rows(db, "lines", condition):
            yield f"{format_count(line_count, 'line')} {description}"


def check_written_text(db: Database) -> Iterator[str]:
    """Check that each discontinuous keyword and each sentence's layout can be decoded."""
    rows = db.execute("SELECT spans, start, stop FROM lines WHERE spans != ''")
    if line_count := sum(line_table.parse_stored_spans(*row) is None for row in rows):
        yield f"{format_count(line_count, 'line')} with invalid keyword spans"
    rows = db.execute("SELECT words, layout FROM sentences WHERE layout != ''")
    if sentence_count := sum(not is_valid_layout(*row) for row in rows):
        yield f"{format_count(sentence_count, 'sentence')} with invalid text"


def check_references(db: Database) -> Iterator[str]:
    """Check the foreign keys, and the references to lines, which the schema does not declare."""
    violating_tables = {table for table, *_ in db.execute("PRAGMA foreign_key_check")}
    for table in sorted(violating_tables):
        yield f"rows of `{table}` that name something missing"
    if judgement_count := _count_rows(db, "judgements", "line NOT IN (SELECT id FROM lines)"):
        yield f"{format_count(judgement_count, 'judgement')} on a line that is missing"
    is_orphaned = "NOT EXISTS (SELECT 1 FROM lines WHERE id = a.line AND lemma = a.lemma)"
    if assignment_count := _count_rows(db, "assignments AS a", is_orphaned):
        yield f"{format_count(assignment_count, 'assignment')} of a line that is missing"


def check_current_tags(db: Database) -> Iterator[str]:
    """Check that the `tags` table equals the result of replaying the judgement log."""
    rows = judgement_table.get_judgement_rows(db, None)
    replaced_ids: set[str] = set()
    for row in rows:
        replaced_ids.update(row.replaced_ids)
    if missing_ids := replaced_ids - {row.id for row in rows}:
        yield f"{format_count(len(missing_ids), 'judgement')} missing from the log"

    heads_by_key = replay.compute_current_heads(db, None)

    mismatch_count = 0
    unknown_sense_count = 0
    for lemma in sample_table.list_stored_lemmas(db):
        senses = sense_table.get_lemma_senses(db, lemma)
        successors = resolve_sense_ids(senses)
        valid_sense_ids = {sense.id for sense in senses}.union(ESCAPES)
        for line_id, annotator, judgement in judgement_table.get_lemma_judgements(db, lemma):
            expected_heads = {row.id: row.tag for row in heads_by_key.pop((lemma, annotator, line_id), ())}
            heads_differ = judgement.heads != expected_heads
            if heads_differ or judgement.tag != resolve_current_tag(judgement.original_tags, successors):
                mismatch_count += 1
            if not valid_sense_ids.issuperset(judgement.tag.senses):
                unknown_sense_count += 1
    # The remaining heads have no row in `tags`.
    mismatch_count += len(heads_by_key)

    if mismatch_count:
        yield f"{format_count(mismatch_count, 'tag')} at odds with the log of judgements"
    if unknown_sense_count:
        yield f"{format_count(unknown_sense_count, 'tag')} with a sense that the lemma lacks"


def _run_quick_checks(db: Database, skipped_tables: Collection[str]) -> Iterator[str]:
    tables = [table for table in validation.list_schema_tables(db) if table not in skipped_tables]
    if skipped_tables:
        for table in tables:
            yield from _run_check_pragma(db, f"quick_check({table})")
    else:
        yield from check_pages(db)
    yield from check_column_types(db, tables)
    if "sentences" not in skipped_tables:
        yield from check_passages(db)


def find_first_integrity_error(db: Database, skipped_tables: Collection[str] = ()) -> str | None:
    """Run the quick checks, and return the first error message.

    If the result is None, every table that is not in `skipped_tables` is safe to read.
    """
    return next(_run_quick_checks(db, skipped_tables), None)


def list_integrity_errors(db: Database) -> list[str]:
    """Run every check, and return the error messages. Corrupt pages or wrong types end the checks early."""
    if errors := list(_run_check_pragma(db, "integrity_check(5)")):
        return errors
    tables = validation.list_schema_tables(db)
    if errors := list(check_column_types(db, tables)):
        return errors
    # Invalid UTF-8 raises only when it is read, so read and discard every row.
    for table in tables:
        deque(db.execute(f"SELECT * FROM {table}"), maxlen=0)
    errors = [*check_passages(db), *check_written_text(db), *check_references(db)]
    try:
        tag_errors = list(check_current_tags(db))
    except ValueError, TypeError:
        tag_errors = ["tags that cannot be read"]
    return errors + tag_errors
