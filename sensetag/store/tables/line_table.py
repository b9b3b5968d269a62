"""The `lines` table of concordance lines, and the `sentences` and `documents` that they refer to."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.records.text.fingerprints import compute_line_fingerprint
from sensetag.records.text.layout import Span, are_spans_ordered, compute_hull, format_spans, parse_spans
from sensetag.records.text.lines import Document, Line, Sentence
from sensetag.store import settings

# The values of the column `reserve`.
REGULAR = 0
RESERVE = 1
DROPPED = 2
"""A line of a draw that another has replaced, or that the lead no longer sends. It is active only if annotated."""

LINE_ORDER_SQL = "position, fingerprint, lines.id"
_EDITION_LENGTH = 8
_SENTENCE_COLUMNS = "words, tags, lemmas, syntax, layout, annotation"
_MAX_SENTENCES_PER_LINE = 10_000
_parse_metadata = lru_cache(maxsize=4096)(json.loads)

type SentenceColumns = tuple[str, str, str, str, str, str]
"""(words, tags, lemmas, syntax, layout, annotation). A plain tuple for speed, because there is one per sentence."""


type LineIdentity = tuple[str, str, str]
"""(line id, lemma, fingerprint)."""


class LineAttributes(NamedTuple):
    """What a row of `lines` holds besides the text."""

    lemma: str
    fingerprint: str
    is_drawn: bool
    state: int
    """`REGULAR`, `RESERVE` or `DROPPED`."""
    position: int
    edition: str


def serialize_sentence(sentence: Sentence) -> SentenceColumns:
    """Return the stored columns of `sentence`."""
    return sentence.words, sentence.tags, sentence.lemmas, sentence.syntax, sentence.layout, sentence.annotation


def deserialize_sentence(row: SentenceColumns) -> Sentence:
    """Return the sentence for the stored columns in `row`."""
    words, tags, lemmas, syntax, layout, annotation = row
    # Positional arguments, because this runs once per sentence.
    return Sentence(words, tags, lemmas, syntax, layout, annotation)


def _build_damage_error(lemma: str) -> SensetagError:
    return SensetagError(f"The lines of {lemma} are damaged. Check the file (`sensetag check`), or ask for it again.")


def parse_stored_spans(text: str, start: int, stop: int) -> tuple[Span, ...] | None:
    """Return the spans in the column `spans`, or None unless they are in order and run from `start` to `stop`."""
    try:
        spans = parse_spans(text)
    except ValueError:
        return None
    is_valid = len(spans) > 1 and are_spans_ordered(spans, stop) and compute_hull(spans) == (start, stop)
    return tuple(spans) if is_valid else None


def _deserialize_spans(lemma: str, text: str, start: int, stop: int) -> tuple[Span, ...]:
    spans = parse_stored_spans(text, start, stop)
    if spans is None:
        raise _build_damage_error(lemma)
    return spans


def _save_document(db: Database, document: Document) -> int:
    """Insert `document` unless it exists, and return its row number."""
    key = [document.id, json.dumps(document.metadata, ensure_ascii=False)]
    db.execute("INSERT OR IGNORE INTO documents (id, metadata) VALUES (?, ?)", key)
    return db.execute("SELECT number FROM documents WHERE id = ? AND metadata = ?", key).fetchone()[0]


def _count_overlap(sentences: list[Sentence], passage: list[Sentence]) -> int:
    """Return the length of the longest suffix of `sentences` that is a prefix of `passage`."""
    for length in range(len(passage), 0, -1):
        if sentences[-length:] == passage[:length]:
            return length
    return 0


def _insert_passages(db: Database, lines: Sequence[Line]) -> dict[str, tuple[int, int]]:
    """Insert the documents and sentences of `lines`. Overlapping passages share rows.

    Return (document number, first sentence number) by line id.
    """
    [base_number] = db.execute("SELECT coalesce(max(number), 0) + 1 FROM sentences").fetchone()
    sentences: list[Sentence] = []
    locations = {}
    document = None
    document_number = 0
    for line in sorted(lines, key=lambda line: (line.document.id, line.offset)):
        if line.document != document:
            document = line.document
            document_number = _save_document(db, document)
        passage = list(line.sentences)
        overlap_count = _count_overlap(sentences, passage)
        first_sentence = base_number + len(sentences) - overlap_count
        locations[line.id] = (document_number, first_sentence)
        sentences += passage[overlap_count:]
    numbered_sentences = enumerate(sentences, base_number)
    rows = ((sentence_number, *serialize_sentence(sentence)) for sentence_number, sentence in numbered_sentences)
    db.conn.executemany(f"INSERT INTO sentences (number, {_SENTENCE_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    return locations


def _get_last_rank(db: Database, lemma: str) -> int:
    return db.execute("SELECT coalesce(max(rank), 0) FROM lines WHERE lemma = ?", [lemma]).fetchone()[0]


def _get_last_position(db: Database, lemma: str) -> int:
    return db.execute("SELECT coalesce(max(position), 0) FROM lines WHERE lemma = ?", [lemma]).fetchone()[0]


def get_corpus_edition(db: Database) -> str:
    """Return the `edition` of a line that is drawn now."""
    corpus = settings.CORPUS.get_value(db)
    return corpus.fingerprint[:_EDITION_LENGTH] if corpus else ""


def insert_lines(db: Database, lines: Sequence[Line], drawn: bool, reserve_ids: Collection[str] = ()) -> None:
    """Append `lines` to the random order of their lemmas.

    `drawn` is true for sampled lines and false for imported ones. Lines in `reserve_ids` start as inactive reserves.
    """
    edition = get_corpus_edition(db) if drawn else ""
    last_positions = {lemma: _get_last_position(db, lemma) for lemma in {line.lemma for line in lines}}
    attributes = []
    for line in lines:
        last_positions[line.lemma] += 1
        state = RESERVE if line.id in reserve_ids else REGULAR
        # Positional arguments, because this runs once per line.
        attributes.append(
            LineAttributes(
                line.lemma, compute_line_fingerprint(line), drawn, state, last_positions[line.lemma], edition
            )
        )
    insert_line_rows(db, lines, attributes)


def insert_line_rows(db: Database, lines: Sequence[Line], attributes: Sequence[LineAttributes]) -> None:
    """Store `lines`, each with its element of `attributes`."""
    locations = _insert_passages(db, lines)
    last_ranks = {lemma: _get_last_rank(db, lemma) for lemma in {line.lemma for line in lines}}
    rows = []
    for line, line_attributes in zip(lines, attributes, strict=True):
        last_ranks[line.lemma] += 1
        document_number, first_sentence = locations[line.id]
        last_sentence = first_sentence + len(line.sentences) - 1
        is_active = line_attributes.state == REGULAR
        row = (
            line.lemma,
            last_ranks[line.lemma],
            line.id,
            line_attributes.is_drawn,
            line_attributes.state,
            is_active,
            document_number,
            line.offset,
            first_sentence,
            last_sentence,
            line.start,
            line.stop,
            line_attributes.fingerprint,
            line_attributes.position,
            line_attributes.edition,
            format_spans(line.discontinuous_spans),
        )
        rows.append(row)
    db.conn.executemany("INSERT INTO lines VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def get_line_attributes(db: Database, lemma: str) -> dict[str, LineAttributes]:
    """Return the attributes of every stored line of `lemma`, by line id."""
    sql = "SELECT id, lemma, fingerprint, drawn, reserve, position, edition FROM lines WHERE lemma = ?"
    return {line_id: LineAttributes._make(columns) for line_id, *columns in db.execute(sql, [lemma])}


def get_line_fingerprints(db: Database, lemma: str) -> dict[str, str]:
    """Return the fingerprint of every stored line of `lemma`, by line id."""
    return dict(db.execute("SELECT id, fingerprint FROM lines WHERE lemma = ?", [lemma]))


def get_line_keys(db: Database) -> set[str]:
    """Return a key for every stored line, for `parse_line_key`. One string is read several times faster than rows."""
    sql = "SELECT group_concat(id || char(31) || lemma || char(31) || fingerprint, char(30)) FROM lines"
    [text] = db.execute(sql).fetchone()
    return set(text.split("\x1e")) if text else set()


def parse_line_key(key: str) -> LineIdentity:
    """Return the id, lemma and fingerprint in an element of `get_line_keys`."""
    line_id, lemma, fingerprint = key.rsplit("\x1f", 2)
    return line_id, lemma, fingerprint


def get_imported_line_ids(db: Database) -> set[str]:
    """Return the ids of the lines that were not drawn from the corpus."""
    return {line_id for (line_id,) in db.execute("SELECT id FROM lines WHERE NOT drawn")}


def _read_sentences(db: Database, sentence_numbers: list[int]) -> tuple[Sentence, ...]:
    sql = f"SELECT {_SENTENCE_COLUMNS} FROM json_each(?) CROSS JOIN sentences ON number = value"
    rows = db.execute(sql, [json.dumps(sentence_numbers)])
    return tuple(map(deserialize_sentence, rows))


def get_lemma_lines(db: Database, lemma: str, include_inactive: bool = False) -> list[Line]:
    """Return the lines of `lemma` in their random order. `include_inactive` adds reserves and withdrawn lines."""
    rows = db.execute(
        f"""SELECT first_sentence, last_sentence, lines.id, documents.id, metadata, start, stop, offset, spans
        FROM lines JOIN documents ON number = document WHERE lemma = ? AND (active OR ?) ORDER BY {LINE_ORDER_SQL}""",
        [lemma, include_inactive],
    ).fetchall()

    required_numbers: set[int] = set()
    for first_sentence, last_sentence, *_ in rows:
        if not 0 <= last_sentence - first_sentence < _MAX_SENTENCES_PER_LINE:
            raise _build_damage_error(lemma)
        required_numbers.update(range(first_sentence, last_sentence + 1))
    sentence_numbers = sorted(required_numbers)
    sentences = _read_sentences(db, sentence_numbers)
    index_by_number = {sentence_number: index for index, sentence_number in enumerate(sentence_numbers)}

    documents: dict[tuple[str, str], Document] = {}
    lines = []
    for first_sentence, last_sentence, line_id, document_id, metadata_json, start, stop, offset, spans_text in rows:
        document = documents.get((document_id, metadata_json))
        if document is None:
            document = Document(id=document_id, metadata=_parse_metadata(metadata_json))
            documents[document_id, metadata_json] = document
        passage = sentences[index_by_number[first_sentence] : index_by_number[last_sentence] + 1]
        spans = _deserialize_spans(lemma, spans_text, start, stop) if spans_text else ()
        lines.append(Line(line_id, lemma, document, passage, start, stop, offset, spans))
    return lines


def get_text_only_lines(db: Database, lemma: str) -> list[Line]:
    """Return all lines of `lemma`, for their text and keyword only.

    Unless a sentence has a layout, each line is one sentence without tags, which takes a third of the time.
    """
    rows = db.execute(
        """SELECT lines.id, documents.id, metadata, start, stop, offset, spans, (
            SELECT iif(max(layout) > '', NULL, coalesce(group_concat(words, char(9)), '')) FROM (
                SELECT words, layout FROM sentences WHERE number BETWEEN first_sentence AND last_sentence
                ORDER BY number LIMIT ?
        )) FROM lines JOIN documents ON number = document WHERE lemma = ?""",
        [_MAX_SENTENCES_PER_LINE, lemma],
    )
    lines = []
    for line_id, document_id, metadata_json, start, stop, offset, spans_text, words in rows:
        if words is None:
            rows.close()
            return get_lemma_lines(db, lemma, include_inactive=True)
        document = Document(id=document_id, metadata=_parse_metadata(metadata_json))
        passage = (Sentence(words=words, tags="", lemmas=""),)
        spans = _deserialize_spans(lemma, spans_text, start, stop) if spans_text else ()
        lines.append(Line(line_id, lemma, document, passage, start, stop, offset, spans))
    return lines


def get_active_line_ids(db: Database, lemma: str) -> list[str]:
    """Return the ids of the active lines of `lemma`, in their random order."""
    rows = db.execute(f"SELECT id FROM lines WHERE lemma = ? AND active ORDER BY {LINE_ORDER_SQL}", [lemma])
    return [line_id for (line_id,) in rows]


def get_lemmas_for_line_ids(db: Database, line_ids: Iterable[str]) -> dict[str, str]:
    """Return the lemma of each of `line_ids` that exists."""
    sql = "SELECT lines.id, lemma FROM json_each(?) CROSS JOIN lines ON lines.id = value"
    return dict(db.execute(sql, [json.dumps(list(line_ids))]))


def get_all_line_lemmas(db: Database) -> dict[str, str]:
    """Return the lemma of every line, by line id."""
    return dict(db.execute("SELECT id, lemma FROM lines"))


def count_lines_by_lemma(db: Database) -> dict[str, int]:
    """Return the number of active lines of each lemma that has lines."""
    return dict(db.execute("SELECT lemma, sum(active) FROM lines GROUP BY lemma"))


def get_line_positions(db: Database) -> dict[str, int]:
    """Return each line's position in its lemma's random order, by line id."""
    return dict(db.execute("SELECT id, position FROM lines"))


def set_line_positions(db: Database, positions: Mapping[str, int]) -> None:
    """Set the position of each line id in `positions`."""
    db.conn.executemany("UPDATE lines SET position = ?2 WHERE id = ?1 AND position != ?2", positions.items())


def get_documents(db: Database) -> dict[int, Document]:
    """Return every document, by row number."""
    documents = {}
    for document_number, document_id, metadata_json in db.execute("SELECT number, id, metadata FROM documents"):
        documents[document_number] = Document(id=document_id, metadata=json.loads(metadata_json))
    return documents


def get_document_numbers(db: Database, lemma: str) -> dict[str, int]:
    """Return the row number of each line's document, by line id."""
    return dict(db.execute("SELECT id, document FROM lines WHERE lemma = ?", [lemma]))


def get_varying_metadata_fields(db: Database) -> list[str]:
    """Return the metadata fields that have at least two distinct values, those with the fewest values first."""
    rows = db.execute(
        """SELECT key FROM documents, json_each(metadata) GROUP BY key HAVING count(DISTINCT value) > 1
        ORDER BY count(DISTINCT value), key"""
    )
    return [field for (field,) in rows]
