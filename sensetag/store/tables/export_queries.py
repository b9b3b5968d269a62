"""The queries of splits and silver data. They read many lines without building `Line` objects."""

import json
from collections.abc import Collection, Sequence

from sqlite_utils import Database

type PassageRow = tuple[str, str, int, int, int]
"""(line id, document id, first sentence number, last sentence number, index of the keyword's first token)."""

type SentenceRow = tuple[int, str, bool]
"""(sentence number, words in stored form, whether the sentence has part-of-speech tags)."""

_MAX_SENTENCES_PER_LINE = 10_000


def get_release_identity(db: Database, name: str) -> str:
    """Return the identity of the existing release `name`, which is the same in every copy of the project."""
    return db.execute("SELECT identity FROM releases WHERE name = ?", [name]).fetchone()[0]


def list_line_ids(db: Database) -> list[str]:
    """Return the id of every stored line, including reserves and the lines of lemmas that left the sample."""
    return [line_id for (line_id,) in db.execute("SELECT id FROM lines")]


def count_lines(db: Database) -> int:
    """Return the number of stored lines."""
    return db.execute("SELECT count(*) FROM lines").fetchone()[0]


def get_passage_rows(db: Database, line_ids: Sequence[str]) -> list[PassageRow]:
    """Return a row for each of `line_ids` that exists and has a valid range of sentences."""
    sql = """SELECT lines.id, coalesce(nullif(documents.id, ''), json_extract(metadata, '$.document'), ''),
            first_sentence, last_sentence, start
        FROM json_each(?) CROSS JOIN lines ON lines.id = value JOIN documents ON number = document
        WHERE last_sentence - first_sentence BETWEEN 0 AND ?"""
    return db.execute(sql, [json.dumps(line_ids), _MAX_SENTENCES_PER_LINE]).fetchall()


def get_sentence_rows(db: Database, sentence_numbers: Collection[int]) -> list[SentenceRow]:
    """Return a row for each of `sentence_numbers` that exists."""
    sql = "SELECT number, words, ltrim(tags, char(9)) != '' FROM json_each(?) CROSS JOIN sentences ON number = value"
    return db.execute(sql, [json.dumps(sorted(sentence_numbers))]).fetchall()
