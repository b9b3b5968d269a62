"""Read concordance tables that have a header: AntConc 4, Sketch Engine and CQPweb exports."""

import re
from collections.abc import Iterator

from sensetag.errors import BadRowError
from sensetag.files.sources import InputFile
from sensetag.formats.common import table_reader
from sensetag.formats.common.column_roles import TableSchema, list_roles
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.role_table import CELL_SEPARATOR, TableRow, read_role_table
from sensetag.formats.common.workbooks import is_workbook
from sensetag.formats.concordances.hits import (
    ConcordanceHit,
    ConcordanceLayout,
    KwicText,
    ParsedConcordance,
    iterate_marked_hits,
)
from sensetag.formats.dictionaries.dictionary_table import LEMMA_COLUMNS
from sensetag.language.segmentation import has_unspaced_letters
from sensetag.records.table_options import IGNORED_ROLE

_TEXT_COLUMNS = {
    "left": ("left context", "context before"),
    "keyword": ("kwic", "hit", "query item", "node"),
    "right": ("right context", "context after"),
    "sentence": ("concordance line",),
}
_LABEL_COLUMNS = dict.fromkeys(("sense", "annotator", "note"), ())
_KWIC_SCHEMA = TableSchema(
    aliases=_TEXT_COLUMNS | _LABEL_COLUMNS,
    required=("left", "keyword", "right"),
    verbatim=("keyword",),
    keeps_metadata=True,
)
_ANTCONC_TOKEN_SCHEMA = TableSchema(
    aliases={"left": (), "keyword": ("r0",), "right": (), "hit size": (), **_LABEL_COLUMNS},
    required=("keyword", "hit size"),
    repeatable={
        "left": re.compile(r"l\d+"),
        "right": re.compile(r"r\d+"),
        IGNORED_ROLE: re.compile(r"s\d|kwic id|doc (token )?id"),
    },
    verbatim=("left", "keyword", "right"),
    keeps_metadata=True,
    is_assignable=False,
)
"""The table that AntConc 4 saves from its database. Each token has a column, and includes the characters after it."""
_SENTENCE_SCHEMA = TableSchema(
    aliases={"sentence": _TEXT_COLUMNS["sentence"], **_LABEL_COLUMNS}, required=("sentence",), keeps_metadata=True
)
_SCHEMAS = (_KWIC_SCHEMA, _ANTCONC_TOKEN_SCHEMA, _SENTENCE_SCHEMA)
ROLES = list_roles(_SCHEMAS)
ASSIGNABLE_ROLES = list_roles([_KWIC_SCHEMA])
_NAME_BY_HEADING = table_reader.build_heading_map(_TEXT_COLUMNS)
_CONCORDANCE_COLUMN_NAMES = {*_TEXT_COLUMNS, "reference", "text id", "r0", "hit size"}
_LEMMA_HEADINGS = {"lemma", *LEMMA_COLUMNS["lemma"]}
_CQPWEB_COLUMN_LIST = re.compile(r"^Order of tab-delimited text:\s*\n((?:\d+\. .*\n)+)", re.MULTILINE)
_QUERY_ROW = re.compile(r'"?(query)"?[,;\t](.*)', re.IGNORECASE)
_MAX_HEADING_WORDS = 8
_MAX_PREAMBLE_LINES = 12
_MAX_PREAMBLE_CHARACTERS = 100_000


def has_lemma_column(source: InputFile) -> bool:
    """Return whether `source` is a table of at least three columns, one of which contains lemmas."""
    column_names = _detect_column_names(source)
    return len(column_names) > 2 and not column_names.isdisjoint(_LEMMA_HEADINGS)


def is_sentence_table(source: InputFile) -> bool:
    """Return whether `source` has a column of sentences, and none of the signs of a concordancer's sentence view."""
    column_names = _detect_column_names(source)
    if "sentence" not in column_names or not column_names.isdisjoint(("left", "reference")):
        return False
    top_text = "".join("".join(cells) for rows in table_reader.read_top_rows(source) for cells in rows)
    return "<coll>" not in top_text and "<<<" not in top_text


def matches_layout(source: InputFile) -> bool:
    """Return whether `source` has the header of a concordance, or CQPweb's numbered list of columns."""
    if len(_detect_column_names(source) & _CONCORDANCE_COLUMN_NAMES) > 1:
        return True
    if is_workbook(source):
        return False
    return _CQPWEB_COLUMN_LIST.search("\n".join(source.head_lines)) is not None


def read_concordance(source: InputFile, headword: str, context: ReadContext) -> ParsedConcordance:
    """Return the preamble and the hits. `headword` is unused, because the header identifies the keyword."""
    text = "" if is_workbook(source) else source.read_decoded_text()
    if column_list := _CQPWEB_COLUMN_LIST.search(text, 0, _MAX_PREAMBLE_CHARACTERS):
        hits = _iterate_cqpweb_hits(source, context, text, column_list)
        return ParsedConcordance(preamble=text[: column_list.start()], hits=hits)
    table = read_role_table(source, _SCHEMAS, context)
    hits = (hit for row in table.rows for hit in _iterate_table_hits(source, context, row))
    return ParsedConcordance(preamble=_read_preamble(source), hits=hits)


LAYOUT = ConcordanceLayout(matches_source=matches_layout, read_concordance=read_concordance)


def _detect_column_names(source: InputFile) -> set[str]:
    """Return the column names in the most probable header row."""
    candidates = []
    for rows in table_reader.read_top_rows(source):
        for cells in rows:
            if all(len(cell.split()) <= _MAX_HEADING_WORDS for cell in cells):
                headings = map(table_reader.normalize_heading, cells)
                candidates.append({_NAME_BY_HEADING.get(heading, heading) for heading in headings})
    known_names = _CONCORDANCE_COLUMN_NAMES | _LEMMA_HEADINGS
    return max(candidates, key=lambda names: len(names & known_names), default=set())


def _iterate_table_hits(source: InputFile, context: ReadContext, row: TableRow) -> Iterator[ConcordanceHit]:
    """Yield the hit in `row`, unless it is a bad row."""
    cells = dict(row.cells)
    if "hit size" in cells:
        hit_size = cells.pop("hit size")
        if not re.fullmatch(r"[1-9][0-9]?", hit_size):
            problem = f"hit_size is {hit_size!r}; expected the number of tokens in the hit. Correct it."
            context.bad_rows.report_row(BadRowError(source.name, problem, row.line_number))
            return
        cells |= _join_antconc_tokens(cells, int(hit_size))._asdict()
    yield from _iterate_row_hits(source, context, row.line_number, row.metadata | cells)


def _join_antconc_tokens(cells: dict[str, str], hit_size: int) -> KwicText:
    """Join the tokens of AntConc 4's columns. A hit of several tokens starts at R0 and continues at R1."""
    left_tokens = cells.get("left", "").split(CELL_SEPARATOR)
    right_tokens = cells.get("right", "").split(CELL_SEPARATOR)
    extra_count = max(0, hit_size - len(cells["keyword"].split()))
    keyword_tokens = [cells["keyword"], *right_tokens[:extra_count]]
    text = "".join([*left_tokens, cells["keyword"], *right_tokens])
    # A program that trims cells has removed the tokens' spaces.
    separator = "" if " " in text or has_unspaced_letters(text) else " "
    return KwicText(
        left=separator.join(left_tokens),
        keyword=separator.join(keyword_tokens),
        right=separator.join(right_tokens[extra_count:]),
    )


def _iterate_row_hits(
    source: InputFile, context: ReadContext, line_number: int, row: dict[str, str]
) -> Iterator[ConcordanceHit]:
    """Remove the text columns from `row`, and yield a hit whose references are the remaining columns."""
    if "sentence" in row and "keyword" not in row:
        sentence = row.pop("sentence")
        yield from iterate_marked_hits(source, context, line_number, sentence, row)
        return
    left = row.pop("left", "")
    keyword = row.pop("keyword", "")
    right = row.pop("right", "")
    yield ConcordanceHit(line_number=line_number, text=KwicText(left, keyword, right), references=row)


def _iterate_cqpweb_hits(
    source: InputFile, context: ReadContext, text: str, column_list: re.Match[str]
) -> Iterator[ConcordanceHit]:
    """Yield the hits that follow `column_list`, a match of `_CQPWEB_COLUMN_LIST` in `text`."""
    column_names = []
    for list_item in column_list[1].splitlines():
        heading = list_item.partition(". ")[2].strip()
        column_names.append(_NAME_BY_HEADING.get(table_reader.normalize_heading(heading), heading))
    first_line_number = text.count("\n", 0, column_list.end()) + 1
    lines = text[column_list.end() :].split("\n")
    for line_number, line in enumerate(lines, first_line_number):
        if line.strip():
            # A row may have more or fewer cells than the list has columns.
            cells = line.split("\t")
            row = dict(zip(column_names, cells, strict=False))
            row |= {f"column {index + 1}": cells[index] for index in range(len(column_names), len(cells))}
            yield from _iterate_row_hits(source, context, line_number, row)


def _read_preamble(source: InputFile) -> str:
    """Return the rows above the header in which Sketch Engine may write the query."""
    lines: list[str] = []
    if is_workbook(source):
        for rows in table_reader.read_top_rows(source):
            lines.extend("\t".join(cells).strip() for cells in rows)
        return "\n".join(lines)
    for line in source.head_lines[:_MAX_PREAMBLE_LINES]:
        if match := _QUERY_ROW.match(line.rstrip(",;\t")):
            label, query = match.groups()
            if query.startswith('"'):
                query = query[1:-1].replace('""', '"')
            lines.append(f"{label}\t{query}")
    return "\n".join(lines)
