"""Read a table with one document in each row. One column holds the text, and the others hold metadata."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common import table_reader
from sensetag.formats.common.bad_rows import BadRowLog
from sensetag.formats.common.workbooks import count_hidden_worksheets, get_sheet_name, is_workbook, read_worksheets
from sensetag.formats.corpora import plain_text
from sensetag.formats.corpora.corpus_items import ParsedItem
from sensetag.formats.corpora.omissions import Omission, report_metadata_text
from sensetag.formats.corpora.verticals.column_detection import find_commonest_width
from sensetag.records.text.lines import Document
from sensetag.records.text.reader_options import DetectedFormat, Paragraph, ReaderOptions

type TableRows = list[list[str]]

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
TEXT_HEADINGS = ("text", "full text", "content", "body", "sentence", "utterance", "transcript", "tweet", "message")
_ID_HEADINGS = ("id", "doc id", "docid", "document id", "text id")
_FILE_HEADINGS = ("file", "filename", "file name")
_SAMPLE_ROWS = 200
_SAMPLE_LINES = 10 * _SAMPLE_ROWS
_HEADER_SEARCH_ROWS = 10
_CHARACTERS_PER_WORD = 6
"""Used to estimate word counts in scripts that have no spaces."""
_MAX_HEADING_WORDS = 4
# The thresholds for a column that has one of `TEXT_HEADINGS`, and for one that has any other heading.
_MIN_WORDS_WITH_TEXT_HEADING = 1.5
_MIN_REGULAR_PROPORTION_WITH_TEXT_HEADING = 0.8
_MIN_WORDS_WITH_OTHER_HEADING = 4
_MIN_REGULAR_PROPORTION_WITH_OTHER_HEADING = 0.6


class _HeadingCell(NamedTuple):
    rows: TableRows
    row_index: int
    column_index: int


class _TextColumnCandidate(NamedTuple):
    """The larger tuple is the better candidate."""

    table_width: int
    mean_word_count: float
    heading: str


class _DeferredRowLog(BadRowLog):
    """Holds the errors of bad rows until the reader yields them."""

    def __init__(self) -> None:
        super().__init__(should_skip=True)
        self._errors: list[BadRowError] = []

    def report_row(self, error: BadRowError) -> None:
        self._errors.append(error)

    def pop_errors(self) -> list[BadRowError]:
        errors = self._errors
        self._errors = []
        return errors


def has_table_suffix(source: InputFile) -> bool:
    """Return whether `source` has the suffix `.csv`, `.tsv` or `.xlsx`."""
    return source.path.suffix.lower() in _TABLE_SUFFIXES


def matches_format(source: InputFile) -> bool:
    """Return whether `source` is a table with a column of running text."""
    return _detect_text_heading(source) is not None


def read_corpus_file(
    source: InputFile, options: ReaderOptions, detected_format: DetectedFormat
) -> Iterator[ParsedItem]:
    """Yield a document and its paragraphs for each row. Raise `InputError` if there is no text column."""
    heading = options.text_column or _detect_text_heading(source)
    if not heading:
        problem = "no column holds running text. Give it the heading `text`, or specify it (--text-column)."
        raise InputError(source.name, problem)
    detected_format.record_options(text_column=heading)
    text_column = table_reader.normalize_heading(heading)
    bad_rows = _DeferredRowLog()
    numbered_rows = table_reader.read_table(
        source, [text_column], {text_column: ()}, all_sheets=True, bad_rows=bad_rows
    )
    sheet_names = set()
    for row_number, (line_number, row) in enumerate(numbered_rows, 1):
        yield from bad_rows.pop_errors()
        sheet_names.add(get_sheet_name(line_number))
        text = row.pop(text_column, "")
        document_id = pop_document_id(row) or f"{source.path.stem}-{row_number}"
        if not text:
            yield Omission("with no text", 1, unit="row")
        yield from report_metadata_text(row)
        yield Paragraph("", Document(document_id, _drop_empty_cells(row)))
        yield from plain_text.split_paragraphs(text)
    yield from bad_rows.pop_errors()
    if is_workbook(source):
        yield from _report_unread_sheets(source, sheet_names, heading)


def _report_unread_sheets(source: InputFile, read_sheet_names: set[str], heading: str) -> Iterator[Omission]:
    yield Omission("hidden in workbooks", count_hidden_worksheets(source), unit="sheet")
    if "" in read_sheet_names:
        return
    for rows in read_worksheets(source):
        line_numbers = [line_number for line_number, cells in rows if any(cells)]
        if line_numbers and (sheet_name := get_sheet_name(line_numbers[0])) not in read_sheet_names:
            description = f"in the sheet {sheet_name!r}, which has no column {heading!r}"
            yield Omission(description, len(line_numbers), unit="row")


def read_file_metadata(source: InputFile) -> dict[str, dict[str, str]]:
    """Return each file's metadata by file name, if `source` is a table with a `file` column and no `text` column."""
    if not has_table_suffix(source):
        return {}
    samples = _read_samples(source)
    if not any(_find_headings(samples, _FILE_HEADINGS)) or any(_find_headings(samples, TEXT_HEADINGS)):
        return {}
    metadata_by_file_name = {}
    for _, row in table_reader.read_table(source, ["file"], {"file": _FILE_HEADINGS}):
        file_name = row.pop("file", "").replace("\\", "/")
        if file_name:
            metadata_by_file_name[file_name] = _drop_empty_cells(row)
    return metadata_by_file_name


def pop_document_id(row: dict[str, str]) -> str:
    """Remove the first id column from `row` and return its value, or return "" if there is none."""
    for heading in row:
        if table_reader.normalize_heading(heading) in _ID_HEADINGS:
            return row.pop(heading)
    return ""


def _drop_empty_cells(row: dict[str, str]) -> dict[str, str]:
    return {heading: cell for heading, cell in row.items() if cell}


def _read_samples(source: InputFile) -> list[TableRows]:
    """Return the first non-empty rows of each worksheet, or of the text as each possible separator splits it."""
    samples = []
    if not is_workbook(source):
        lines = source.head_lines[:_SAMPLE_LINES]
        for separator in table_reader.SEPARATORS:
            samples.append(_sample_rows(csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    elif source.path.suffix.lower() == ".xlsx":
        for worksheet in read_worksheets(source):
            samples.append(_sample_rows(cells for _, cells in worksheet))
    return samples


def _sample_rows(rows: Iterable[Sequence[str]]) -> TableRows:
    """Return the first non-empty rows, with their cells trimmed."""
    return [list(map(str.strip, row)) for row in islice(filter(any, rows), _SAMPLE_ROWS)]


def _find_headings(samples: Sequence[TableRows], headings: Sequence[str]) -> Iterator[_HeadingCell]:
    """Yield the cells in the first rows of `samples` that hold one of `headings`, in the order of `headings`."""
    for heading in headings:
        for rows in samples:
            for row_index, row in enumerate(rows[:_HEADER_SEARCH_ROWS]):
                row_headings = list(map(table_reader.normalize_heading, row))
                if heading in row_headings:
                    yield _HeadingCell(rows=rows, row_index=row_index, column_index=row_headings.index(heading))


def _compute_mean_word_count(rows: TableRows, column_index: int) -> float:
    """Return the mean number of words in the non-empty cells of a column."""
    cells = [row[column_index] for row in rows if column_index < len(row) and row[column_index]]
    return sum(map(_estimate_word_count, cells)) / max(1, len(cells))


def _estimate_word_count(cell: str) -> float:
    word_count = len(cell.split())
    if cell.isascii():
        return word_count
    return max(word_count, len(cell) / _CHARACTERS_PER_WORD)


def _detect_text_heading(source: InputFile) -> str | None:
    """Return the heading of the text column, or None.

    It is one of `TEXT_HEADINGS` above running text or, in a file with a table suffix, that of the longest text.
    """
    samples = _read_samples(source)
    is_table = has_table_suffix(source)
    for cell in _find_headings(samples, TEXT_HEADINGS):
        header = cell.rows[cell.row_index]
        body_rows = cell.rows[cell.row_index + 1 :]
        regular_count = sum(len(row) == len(header) > 1 for row in body_rows)
        is_regular = is_table or regular_count >= _MIN_REGULAR_PROPORTION_WITH_TEXT_HEADING * len(body_rows)
        if is_regular and _compute_mean_word_count(body_rows, cell.column_index) >= _MIN_WORDS_WITH_TEXT_HEADING:
            return header[cell.column_index]
    if not is_table:
        return None
    candidates: list[_TextColumnCandidate] = []
    for rows in filter(None, samples):
        candidates += _iter_text_column_candidates(rows)
    best_candidate = max(candidates, default=None)
    if best_candidate and best_candidate.mean_word_count >= _MIN_WORDS_WITH_OTHER_HEADING:
        return best_candidate.heading
    return None


def _iter_text_column_candidates(rows: TableRows) -> Iterator[_TextColumnCandidate]:
    """Yield each column that has a heading, if most `rows` have one width and the header has no sentence."""
    width, regular_count = find_commonest_width(rows)
    if regular_count < _MIN_REGULAR_PROPORTION_WITH_OTHER_HEADING * len(rows):
        return
    filled_counts = [min(width, sum(map(bool, row))) for row in rows[:_HEADER_SEARCH_ROWS]]
    header_index = filled_counts.index(max(filled_counts))
    header = rows[header_index]
    if any(len(heading.split()) > _MAX_HEADING_WORDS or heading.endswith(".") for heading in header):
        return
    for column_index, heading in enumerate(header):
        if heading:
            mean_word_count = _compute_mean_word_count(rows[header_index + 1 :], column_index)
            yield _TextColumnCandidate(table_width=width, mean_word_count=mean_word_count, heading=heading)
