"""The columns that a table of lines may have."""

import re
from collections.abc import Sequence

from sensetag.formats.common.column_roles import TableSchema
from sensetag.formats.dictionaries.dictionary_table import LEMMA_COLUMNS
from sensetag.formats.line_tables.keyword_markers import has_marker
from sensetag.formats.line_tables.word_evidence import fold_word, is_similar
from sensetag.records.table_options import IGNORED_ROLE

ORIGIN_COLUMN = "tag origin"
"""An informational column, which the import ignores."""
EXACT_TEXT_COLUMNS = ("text", "spans")
"""An export's passage as written, and the keyword's spans in it. The three context cells are stripped."""
TOKEN_SPANS_COLUMN = "token_spans"

_CONTEXT_ROLES = ("left", "right", "text")
KWIC_ALIASES = {
    **LEMMA_COLUMNS,
    "left": ("left context",),
    "keyword": ("kwic", "node"),
    "right": ("right context",),
    "id": ("line id",),
    "annotator": (),
    "sense": ("senses",),
    "note": (),
    ORIGIN_COLUMN: (),
}
# fmt: off
SENTENCE_ALIASES = {
    "sentence": (
        "context", "text", "sent", "usage", "example", "marked sentence", "sentence1", "sentence 1", "context1",
        "example 1", "tokens", "words",
    ),
    "lemma": (*LEMMA_COLUMNS["lemma"], "target lemma", "lexeme", "lexelt", "lempos"),
    "class": (*LEMMA_COLUMNS["class"], "upos", "target pos"),
    "keyword": ("word form", "wordform", "form", "surface", "target word", "target token", "target", "word"),
    "offsets": (
        "indexes target token", "spans", "span", "positions", "position", "offset", "char offsets", "char span",
        "target span", "target offsets", "target position", "target index", "target indices", "target idx",
        "token index", "token idx", "word index", "word idx", "indices", "indexes", "location", "loc",
    ),
    "start": (
        "begin", "start offset", "offset start", "char start", "start char", "target start", "word start",
        "span start", "token start", "start index", "start idx", "index start", "start pos", "start1", "start 1",
    ),
    "end": (
        "stop", "end offset", "offset end", "char end", "end char", "target end", "word end", "span end", "token end",
        "end index", "end idx", "index end", "end pos", "end1", "end 1",
    ),
    "length": ("len", "target length"),
    "id": ("line id", "identifier", "context id", "instance id", "usage id"),
    "sense": ("senses", "sense id", "senseid", "gold sense id", "gold sense", "sense key", "synset", "gold", "label"),
    "annotator": (),
    "note": (),
    "document": ("document id", "doc id"),
    "sentence2": ("sentence 2", "context2", "example 2"),
    "start2": ("start 2",),
    "end2": ("end 2",),
}
# fmt: on
"""The roles that end in 2 belong to the second sentence of a word-in-context pair."""

STANDOFF_SCHEMA = TableSchema(
    aliases=KWIC_ALIASES | dict.fromkeys(("token", "tokens", "check", "document", TOKEN_SPANS_COLUMN), ()),
    required=("id", "lemma", "token", "tokens", "check"),
    keeps_metadata=True,
    is_assignable=False,
)
EXPORT_SCHEMA = TableSchema(
    aliases=KWIC_ALIASES | dict.fromkeys(EXACT_TEXT_COLUMNS, ()),
    required=("lemma", "left", "keyword", "right", *EXACT_TEXT_COLUMNS),
    verbatim=("text",),
    unchecked=_CONTEXT_ROLES,
    keeps_metadata=True,
    is_assignable=False,
)
KWIC_SCHEMA = TableSchema(
    aliases=KWIC_ALIASES, required=("left", "keyword", "right"), unchecked=_CONTEXT_ROLES, keeps_metadata=True
)
_DWUG_TOKENIZED_HEADING = re.compile(r"context (tokenized|lemmatized|pos)|indexes target \w+ tokenized")
SENTENCE_SCHEMA = TableSchema(
    aliases=SENTENCE_ALIASES,
    required=("sentence",),
    repeatable={IGNORED_ROLE: _DWUG_TOKENIZED_HEADING},
    verbatim=("sentence", "sentence2"),
    keeps_metadata=True,
)
LINE_SCHEMAS = (EXPORT_SCHEMA, KWIC_SCHEMA, STANDOFF_SCHEMA, SENTENCE_SCHEMA)
"""In detection order."""

_CELL_SHAPES = {"n": re.compile(r"\d+"), "p": re.compile(r"\d+-\d+"), "c": re.compile(r"[NVAR]")}
_ROLES_BY_SHAPES = {
    # FEWS
    "m": ("sentence",),
    "mw": ("sentence", "sense"),
    # CoarseWSD-20
    "nt": ("offsets", "sentence"),
    # WiC
    "wcptt": ("lemma", "class", "offsets", "sentence", "sentence2"),
    # XL-WiC, with and without labels
    "wcnnnntt": ("lemma", "class", "start", "end", "start2", "end2", "sentence", "sentence2"),
    "wcnnnnttn": ("lemma", "class", "start", "end", "start2", "end2", "sentence", "sentence2", "sense"),
}
"""The roles of the data sets that have no header. A letter is a column: a number (n), a pair of numbers (p), a word
class (c), a marked sentence (m), other text (t) or a word (w)."""


def infer_published_roles(rows: Sequence[list[str]]) -> Sequence[str]:
    """Return the roles of a data set that is published with no header, if `rows` have its columns."""
    full_rows = [cells for cells in rows if len(cells) == len(rows[0])]
    shapes = "".join(_get_column_shape(cells) for cells in zip(*full_rows, strict=True))
    if shapes == "wnt" and 2 * sum(_is_word_at_index(*cells) for cells in full_rows) > len(full_rows):
        # WiC-TSV. In another table of this shape, the number may be a sense.
        return ("lemma", "offsets", "sentence")
    return _ROLES_BY_SHAPES.get(shapes, ())


def _is_word_at_index(word: str, index_cell: str, sentence: str) -> bool:
    token_by_index = {str(index): token for index, token in enumerate(sentence.split())}
    return is_similar(fold_word(token_by_index.get(index_cell.strip(), "")), fold_word(word))


def _get_column_shape(cells: Sequence[str]) -> str:
    for shape, pattern in _CELL_SHAPES.items():
        if all(pattern.fullmatch(cell.strip()) for cell in cells):
            return shape
    if all(map(has_marker, cells)):
        return "m"
    has_long_cells = any(len(cell.split()) > 2 or len(cell.encode()) > 40 for cell in cells)
    return "t" if has_long_cells else "w"
