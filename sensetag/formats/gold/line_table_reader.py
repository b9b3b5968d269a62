"""Read a table of lines, which has one row per line and annotator."""

import re
from collections.abc import Sequence

from sensetag.errors import BadRowError, InputError, ReaderOptionError
from sensetag.files.sources import InputFile
from sensetag.formats.common.content_ids import ContentIdGenerator
from sensetag.formats.common.csv_writer import unescape_formula_cell
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.role_table import TableRow, describe_preamble, read_role_table
from sensetag.formats.common.safe_names import encode_key_field
from sensetag.formats.common.spreadsheet_errors import describe_spreadsheet_error, is_spreadsheet_error
from sensetag.formats.common.table_reader import build_heading_map, normalize_heading, split_at_pipes
from sensetag.formats.common.workbooks import Worksheet, is_workbook
from sensetag.formats.dictionaries.dictionary_table import parse_row_lemma
from sensetag.formats.line_tables import schemas
from sensetag.formats.line_tables.record_sheet import METADATA_PREFIX
from sensetag.formats.line_tables.schemas import ORIGIN_COLUMN
from sensetag.formats.line_tables.sentence_table import SentenceLine, parse_list_cell, read_sentence_lines
from sensetag.records.table_options import METADATA_ROLE, TableLayout
from sensetag.records.tags import ImportedLabel, ImportedLines, StandoffLine
from sensetag.records.text.layout import Span, are_spans_ordered, compute_hull, parse_spans
from sensetag.records.text.lines import Document
from sensetag.records.text.running_text import build_line_from_spans, build_line_from_text

ESCAPED_PIPE = "_x007C_"
"""The escape for `|` inside a sense id."""

_RESERVED_HEADINGS = set(build_heading_map(schemas.EXPORT_SCHEMA.aliases))
_EXPORT_COLUMNS = ["id", "lemma", "left", "keyword", "right", "sense", "document"]
_KWIC_ROLES = ("left", "keyword", "right")
_TOKEN_POSITION = re.compile(r"\d{1,10}")
_TOKEN_COUNT = re.compile(r"\d{1,3}")
_SENSE_WITH_LEMMA = re.compile(r".+(%\d:.*|\.[a-z]{3,}\.\d+)")


def is_reserved_column(field_name: str) -> bool:
    """Return whether a metadata field needs `METADATA_PREFIX` to be read back as metadata."""
    return normalize_heading(field_name) in _RESERVED_HEADINGS or field_name.startswith(METADATA_PREFIX)


def read_line_table(
    source: InputFile,
    context: ReadContext,
    lemma: str | None = None,
    record_sheet: Worksheet | None = None,
    row_senses: Sequence[str] = (),
) -> ImportedLines:
    """Read the lines and labels of a table that has concordance lines, sentences or stand-off positions.

    `lemma` is that of the rows that name none. `record_sheet` is the content of a JSON Lines or Parquet file.
    `row_senses` has the sense for each line of the file, if they are published in a separate file.
    """
    sheets = [record_sheet] if record_sheet else []
    table = read_role_table(source, schemas.LINE_SCHEMAS, context, schemas.infer_published_roles, sheets)
    context.notes += describe_preamble(source, table)
    bad_row_count = len(context.bad_rows.messages)
    rows = list(table.rows)
    if not rows and len(context.bad_rows.messages) == bad_row_count:
        raise InputError(source.name, "has no lines under its header. Add a row for each line.")
    has_sentences = table.schema is schemas.SENTENCE_SCHEMA
    if not has_sentences and not record_sheet and not is_workbook(source):
        rows = [_unescape_row(row) for row in rows]
    if row_senses:
        _add_row_senses(source, rows, row_senses)
    if rows and not lemma:
        _require_lemma_source(source, rows, has_sentences)

    # Classes that are numbered from 0 are not the numbers of a dictionary's senses.
    has_class_numbers = has_sentences and any(row.cells.get("sense") == "0" for row in rows)
    has_exact_ids = bool(record_sheet or row_senses or has_class_numbers)
    parser = _LineTableParser(source, context, lemma or "", has_exact_ids)
    if has_sentences:
        parser.add_sentence_lines(read_sentence_lines(source, rows, lemma or "", context))
    else:
        parser.imported.has_raw_labels = any(column.role == ORIGIN_COLUMN for column in context.layout.columns)
        parser.imported.has_export_layout = _has_export_columns(context.layout)
        parser.add_rows(rows)
    return parser.imported


def _unescape_row(row: TableRow) -> TableRow:
    cells = {role: unescape_formula_cell(cell) for role, cell in row.cells.items()}
    metadata = {unescape_formula_cell(heading): unescape_formula_cell(cell) for heading, cell in row.metadata.items()}
    return row._replace(cells=cells, metadata=metadata)


def _add_row_senses(source: InputFile, rows: Sequence[TableRow], row_senses: Sequence[str]) -> None:
    line_count = len(source.read_decoded_text().rstrip().split("\n"))
    if len(row_senses) != line_count:
        problem = f"has {line_count:,} lines, but its file of labels has {len(row_senses):,}. Each line needs one."
        raise InputError(source.name, problem)
    for row in rows:
        row.cells["sense"] = row_senses[row.line_number - 1].strip()


def _require_lemma_source(source: InputFile, rows: Sequence[TableRow], has_sentences: bool) -> None:
    """Raise unless the table has lemmas. A sentence table may have them as its keywords, or within its senses."""
    roles = rows[0].cells
    if "lemma" in roles or (has_sentences and "keyword" in roles):
        return
    if has_sentences and any(_SENSE_WITH_LEMMA.fullmatch(row.cells.get("sense", "")) for row in rows):
        return
    problem = "no column is headed lemma, so the lemma of its lines must be given."
    raise ReaderOptionError(source.name, problem, "Give it with --lemma, or name its column with --columns.")


def _has_export_columns(layout: TableLayout) -> bool:
    """Return whether the columns include those of an export. A person may have inserted others, such as `note`."""
    names = [column.heading if column.role == METADATA_ROLE else column.role for column in layout.columns]
    if ORIGIN_COLUMN in names or "keyword" not in names:
        return True
    return [name for name in names if name in _EXPORT_COLUMNS] == _EXPORT_COLUMNS


def _find_exported_spans(row: TableRow) -> list[Span]:
    """Return the spans in an export's row, or none unless its text has the row's keyword and contexts there.

    The two disagree if a person has corrected the keyword or a context.
    """
    text = row.cells.get("text", "")
    try:
        spans = parse_spans(row.cells.get("spans", ""))
    except ValueError:
        return []
    if not spans or not are_spans_ordered(spans, len(text)):
        return []
    start, stop = compute_hull(spans)
    for part, role in zip((text[:start], text[start:stop], text[stop:]), _KWIC_ROLES, strict=True):
        cell = row.cells[role]
        if part.split() != cell.split() and not is_spreadsheet_error(cell):
            return []
    return spans


def _build_document(row: TableRow, document_id: str = "") -> Document:
    metadata = {heading.removeprefix(METADATA_PREFIX): cell for heading, cell in row.metadata.items()}
    return Document(id=document_id, metadata=metadata)


class _LineTableParser:
    """Accumulates the rows of one table, and checks that rows with the same line id are consistent."""

    def __init__(self, source: InputFile, context: ReadContext, default_lemma: str, has_exact_ids: bool) -> None:
        self.imported = ImportedLines()
        self._source = source
        self._bad_rows = context.bad_rows
        self._stored_line_ids = context.stored_line_ids
        self._default_lemma = default_lemma
        self._language = context.get_language()
        self._has_exact_ids = has_exact_ids
        self._id_generator = ContentIdGenerator()
        # The first row number and content, by line id.
        self._first_contents: dict[str, tuple[int, str]] = {}
        # The first row number and senses, by line id and case-folded annotator.
        self._first_senses: dict[tuple[str, str], tuple[int, tuple[str, ...]]] = {}

    def add_rows(self, rows: Sequence[TableRow]) -> None:
        """Add the lines and labels of concordance rows or stand-off rows."""
        for row in rows:
            try:
                self._add_row(row)
            except BadRowError as error:
                self._bad_rows.report_row(error)

    def add_sentence_lines(self, sentence_lines: Sequence[SentenceLine]) -> None:
        """Add the lines and labels of a sentence table."""
        for row, lemma, text, spans in sentence_lines:
            try:
                line_id, is_new_line = self._register_line(row, f"{lemma}\t{text}\t{list(spans)}")
                self._add_label(row, line_id, parse_list_cell(row.cells.get("sense", "")))
            except BadRowError as error:
                self._bad_rows.report_row(error)
                continue
            if is_new_line:
                document = _build_document(row, row.cells.get("document", ""))
                self.imported.lines.append(build_line_from_spans(line_id, lemma, document, text, spans))

    def _register_line(self, row: TableRow, content: str) -> tuple[str, bool]:
        """Return the id of the row's line, and whether no earlier row had it."""
        line_id = row.cells.get("id") or self._id_generator.generate_id(content, row.cells.get("annotator", ""))
        is_new_line = line_id not in self._first_contents
        first_row_number, first_content = self._first_contents.setdefault(line_id, (row.line_number, content))
        if first_content != content:
            message = f"the id {line_id!r} is also on line {first_row_number}, with other text. Use unique ids."
            raise BadRowError(self._source.name, message, row.line_number)
        return line_id, is_new_line

    def _add_row(self, row: TableRow) -> None:
        """Add the row's line, unless an earlier row had it, and the row's label."""
        cells = row.cells
        lemma_cells = cells | {"lemma": cells.get("lemma") or self._default_lemma}
        lemma = parse_row_lemma(self._source, row.line_number, lemma_cells, self._language)
        left, keyword, right = (" ".join(cells.get(role, "").split()) for role in _KWIC_ROLES)
        is_standoff = "keyword" not in cells
        if not keyword and not is_standoff:
            raise BadRowError(self._source.name, "the keyword is empty. Fill it in on every row.", row.line_number)
        spans = _find_exported_spans(row)
        if not spans and not is_standoff:
            self._reject_error_cells(row)

        line_id, is_new_line = self._register_line(row, f"{lemma}\t{left}\t{keyword}\t{right}")
        if is_standoff:
            self._add_standoff_line(row, line_id, lemma)
        elif is_new_line:
            document = _build_document(row)
            if spans:
                line = build_line_from_spans(line_id, lemma, document, cells["text"], spans)
            else:
                parts = (cells["left"], cells["keyword"], cells["right"])
                line = build_line_from_text(line_id, lemma, document, parts)
            self.imported.lines.append(line)
        self._add_label(row, line_id)

    def _reject_error_cells(self, row: TableRow) -> None:
        """Raise if a context is a spreadsheet's error, unless the row is a returned export of a stored line."""
        if self.imported.has_export_layout and row.cells.get("id", "") in self._stored_line_ids:
            return
        for role in ("left", "right"):
            if is_spreadsheet_error(row.cells[role]):
                problem = describe_spreadsheet_error(f"the {role} cell", row.cells[role])
                raise BadRowError(self._source.name, problem, row.line_number)

    def _add_standoff_line(self, row: TableRow, line_id: str, lemma: str) -> None:
        """Add a line that has a position instead of text."""
        token_position = row.cells["token"] or "0"
        token_count = row.cells["tokens"]
        if not _TOKEN_POSITION.fullmatch(token_position) or not _TOKEN_COUNT.fullmatch(token_count):
            message = f"token and tokens must be whole numbers; got {token_position!r} and {token_count!r}."
            raise BadRowError(self._source.name, message, row.line_number)
        line = StandoffLine(
            id=line_id,
            lemma=lemma,
            document=row.cells.get("document", ""),
            token_position=int(token_position),
            token_count=int(token_count),
            checksum=row.cells["check"],
            token_spans=row.cells.get(schemas.TOKEN_SPANS_COLUMN, ""),
        )
        self.imported.standoff_lines.append(line)
        self.imported.aliases[encode_key_field(line_id)] = line_id
        if instance_id := row.metadata.get("instance"):
            self.imported.aliases[instance_id] = line_id

    def _add_label(self, row: TableRow, line_id: str, listed_senses: Sequence[str] | None = None) -> None:
        """Add the row's senses and note, if it has either. `listed_senses` are those of a cell that is a list."""
        annotator = row.cells.get("annotator", "")
        escaped_senses = listed_senses or split_at_pipes(row.cells.get("sense", ""))
        senses = tuple(dict.fromkeys(" ".join(sense.split()).replace(ESCAPED_PIPE, "|") for sense in escaped_senses))
        if senses:
            label_key = (line_id, annotator.casefold())
            first_row_number, first_senses = self._first_senses.setdefault(label_key, (row.line_number, senses))
            if set(first_senses) != set(senses):
                message = (
                    f"line {first_row_number} gives {line_id!r} another sense from this annotator. Join them with |."
                )
                raise BadRowError(self._source.name, message, row.line_number)

        note = row.cells.get("note", "")
        if senses or note:
            label = ImportedLabel(line_id, annotator, senses, note=note, has_exact_ids=self._has_exact_ids)
            self.imported.labels.append(label)
