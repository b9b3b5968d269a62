"""Read concordance tables with no header, detected by their content: AntConc 3, KonText and some CQPweb exports."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common import table_reader
from sensetag.formats.common.counts import is_number
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.role_table import describe_unread_sheets
from sensetag.formats.common.spreadsheet_errors import describe_spreadsheet_error, is_spreadsheet_error
from sensetag.formats.common.workbooks import NumberedRow, is_workbook, read_named_worksheets
from sensetag.formats.concordances.concordance_tables import ASSIGNABLE_ROLES
from sensetag.formats.concordances.hits import (
    ConcordanceHit,
    ConcordanceLayout,
    KwicText,
    ParsedConcordance,
    iterate_marked_hits,
    matches_headword_prefix,
    name_references,
    split_at_marked_keyword,
)
from sensetag.records.formatting import format_count
from sensetag.records.table_options import IGNORED_ROLE, METADATA_ROLE, LayoutColumn, TableLayout

type _Sample = Sequence[list[str]]
"""Rows of equal width from the start of a file."""

_SAMPLE_ROW_COUNT = 200
_EXAMPLE_ROW_COUNT = 3
_MIN_FILLED_CELLS = 3
_PREAMBLE_ROW_ALLOWANCE = 3
_MIN_MODAL_WIDTH_PROPORTION = 0.7
_MIN_CONTEXT_WORDS = 1.5
_MIN_CONTEXT_TO_KEYWORD_RATIO = 1.4
_MIN_ANTCONC_TEXT_WORDS = 3
_MIN_ALIGNED_PROPORTION = 0.9
_MIN_UNQUOTED_CSV_ROWS = 3
_MAX_HEADING_WORDS = 3
_KEYWORD_WINDOW_CHARACTERS = 20
_NO_QUOTE_CHARACTER = "\0"
_DIALECTS = (("\t", _NO_QUOTE_CHARACTER), ("\t", '"'), (",", '"'), (";", '"'))
"""(separator, quote character) pairs, in order of preference."""
_WORD = re.compile(r"[\s<]*+[^\s\d#:./_]+(?:[\s/_]|$)")
_WORD_START = re.compile(r"(?<!\w)\w")
_FILE_NAME = re.compile(r"\w\.\w{2,4}\s*$")
_PADDED_ANTCONC_LINE = re.compile(r"^\d+\t ", re.MULTILINE)


def matches_layout(source: InputFile) -> bool:
    """Return whether the columns of `source` resemble those of a concordance."""
    if is_workbook(source):
        return any(_is_concordance(_select_sample(rows)) for rows in table_reader.read_top_rows(source))
    return _detect_separator(source) is not None


def read_concordance(source: InputFile, headword: str, context: ReadContext) -> ParsedConcordance:
    """Return the preamble and the hits. `headword` helps to locate the keyword, and may be empty."""
    rows = [(line_number, cells) for line_number, cells in _read_rows(source, context) if "".join(cells).strip()]
    sample = _select_sample([cells for _, cells in rows])
    if not _is_concordance(sample):
        raise InputError(source.name, "has no concordance lines. Export them with the keyword in its own column.")
    candidate_columns = _list_keyword_columns(sample)
    keyword_column = max(
        candidate_columns, key=lambda column: _count_headword_matches(sample, column, headword), default=1
    )
    first_hit_index = _find_first_hit_index(rows, sample, keyword_column)
    preamble_rows = [cells for _, cells in rows[:first_hit_index]]
    if preamble_rows:
        context.notes.append(
            f"Left out {format_count(len(preamble_rows), 'row')} above the hits in {source.path.name}."
        )
    hit_rows = _iterate_valid_rows(source, context, rows[first_hit_index:], len(sample[0]))
    if candidate_columns:
        hits = _iterate_column_hits(source, context, hit_rows, preamble_rows, sample, keyword_column)
    elif split_at_marked_keyword(sample[-1][2]):
        hits = _iterate_cqpweb_hits(source, context, hit_rows)
    else:
        hits = _iterate_antconc_hits(source, hit_rows, sample, headword)
    preamble = "\n".join("\t".join(cells).strip() for cells in preamble_rows)
    return ParsedConcordance(preamble=preamble, hits=hits)


LAYOUT = ConcordanceLayout(matches_source=matches_layout, read_concordance=read_concordance)


def _count_filled_cells(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _count_headword_matches(sample: _Sample, column: int, headword: str) -> int:
    return sum(matches_headword_prefix(cells[column], headword) for cells in sample)


def _select_sample(rows: Sequence[list[str]]) -> _Sample:
    """Return the first rows of the modal width, or none unless most rows below a short preamble have that width."""
    non_empty_rows = [cells for cells in rows[:_SAMPLE_ROW_COUNT] if any(cells)]
    filled_rows = [cells for cells in non_empty_rows if _count_filled_cells(cells) >= _MIN_FILLED_CELLS]
    if not filled_rows:
        return []
    [(modal_width, row_count)] = Counter(map(len, filled_rows)).most_common(1)
    if row_count < _MIN_MODAL_WIDTH_PROPORTION * (len(non_empty_rows) - _PREAMBLE_ROW_ALLOWANCE):
        return []
    return [cells for cells in filled_rows if len(cells) == modal_width]


def _compute_mean_word_counts(sample: _Sample) -> list[float]:
    """Return the mean number of words per cell in each column."""
    means = []
    for column_cells in zip(*sample, strict=True):
        means.append(fmean(len(cell.split()) for cell in column_cells))
    return means


def _list_keyword_columns(sample: _Sample) -> list[int]:
    """Return the indexes of columns of one or two words between columns of running text, most probable first."""
    word_counts = _compute_mean_word_counts(sample)
    context_length_by_column = {}
    for column in range(1, len(word_counts) - 1):
        context_length = min(word_counts[column - 1], word_counts[column + 1])
        min_context_length = max(_MIN_CONTEXT_WORDS, word_counts[column] * _MIN_CONTEXT_TO_KEYWORD_RATIO)
        word_cell_count = sum(bool(_WORD.match(cells[column])) for cells in sample)
        if 2 * word_cell_count > len(sample) and context_length >= min_context_length:
            context_length_by_column[column] = context_length
    return sorted(context_length_by_column, key=lambda column: -context_length_by_column[column])


def _has_number_column(sample: _Sample) -> bool:
    """Return whether most rows start with a number."""
    numbered_row_count = sum(is_number(cells[0].strip()) for cells in sample)
    return 2 * numbered_row_count > len(sample)


def _is_concordance(sample: _Sample) -> bool:
    """Return whether `sample` has a keyword column, or numbered lines from AntConc 3 or with marked keywords."""
    if not sample:
        return False
    if _list_keyword_columns(sample):
        return True
    if not _has_number_column(sample):
        return False
    last_row = sample[-1]
    has_text_column = _compute_mean_word_counts(sample)[1] >= _MIN_ANTCONC_TEXT_WORDS
    has_file_name = any(map(_FILE_NAME.search, last_row[2:]))
    return (has_text_column and has_file_name) or split_at_marked_keyword(last_row[2]) is not None


def _detect_separator(source: InputFile) -> str | None:
    """Return the first separator that splits the start of `source` into a concordance, if any."""
    text = "\n".join(source.head_lines[:_SAMPLE_ROW_COUNT])
    for separator, quote_character in _DIALECTS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, quotechar=quote_character)
        sample = _select_sample(list(reader))
        # The commas in one or two lines of prose can resemble the columns of a concordance.
        may_be_prose = separator != "\t" and len(sample) < _MIN_UNQUOTED_CSV_ROWS and not text.startswith('"')
        if _is_concordance(sample) and not may_be_prose:
            return separator
    return None


def _read_rows(source: InputFile, context: ReadContext) -> list[NumberedRow]:
    """Return the rows of a text file, or of the first worksheet that is a concordance."""
    if is_workbook(source):
        sheets = list(read_named_worksheets(source))
        for sheet in sheets:
            if sheet.is_visible and _is_concordance(_select_sample([cells for _, cells in sheet.rows])):
                context.notes += describe_unread_sheets(source, [other for other in sheets if other is not sheet])
                return sheet.rows
        return []
    text = source.read_decoded_text()
    # AntConc 3 aligns its keywords with leading spaces, which the CSV parser discards.
    if _PADDED_ANTCONC_LINE.search(text) and '""' not in text:
        return table_reader.split_unquoted_rows(text)
    return table_reader.split_delimited_rows(text, _detect_separator(source) or "\t", 1)


def _find_first_hit_index(rows: list[NumberedRow], sample: _Sample, keyword_column: int) -> int:
    """Return the index of the first row below the preamble.

    A preamble row has fewer than three filled cells, or has only short cells and a keyword that no other row has.
    """
    keyword_counts = Counter(cells[keyword_column].casefold() for cells in sample)
    has_long_column = max(_compute_mean_word_counts(sample)) > _MAX_HEADING_WORDS
    for row_index, (_, cells) in enumerate(rows):
        if isinstance(cells, table_reader.MalformedCells):
            return row_index
        if _count_filled_cells(cells) < _MIN_FILLED_CELLS:
            continue
        is_short = has_long_column and all(len(cell.split()) <= _MAX_HEADING_WORDS for cell in cells)
        keyword = cells[keyword_column] if keyword_column < len(cells) else ""
        is_header = is_short and keyword_counts[keyword.casefold()] < 2 and not is_number(cells[0])
        if not is_header:
            return row_index
    return 0


def _iterate_valid_rows(
    source: InputFile, context: ReadContext, rows: list[NumberedRow], expected_width: int
) -> Iterator[NumberedRow]:
    """Yield the rows that have `expected_width` cells and no spreadsheet error, and report the others."""
    for line_number, cells in rows:
        error_cells = [cell.strip() for cell in cells if is_spreadsheet_error(cell.strip())]
        if isinstance(cells, table_reader.MalformedCells):
            context.bad_rows.report_row(table_reader.build_quotation_error(source, line_number))
        elif len(cells) != expected_width:
            problem = f"this row has {len(cells)} cells; expected {expected_width}. Correct or remove it."
            context.bad_rows.report_row(BadRowError(source.name, problem, line_number))
        elif error_cells:
            problem = describe_spreadsheet_error("a cell", error_cells[0])
            context.bad_rows.report_row(BadRowError(source.name, problem, line_number))
        else:
            yield line_number, cells


def _iterate_column_hits(
    source: InputFile,
    context: ReadContext,
    rows: Iterable[NumberedRow],
    preamble_rows: list[list[str]],
    sample: _Sample,
    keyword_column: int,
) -> Iterator[ConcordanceHit]:
    """Yield the hits of a table that has the keyword in its own column."""
    left_column = keyword_column - 1
    right_column = keyword_column + 1
    first_reference_column = 1 if _has_number_column(sample) and left_column > 0 else 0
    if first_reference_column < left_column:
        # KonText writes references before the text, and has headings only for them.
        reference_columns = slice(first_reference_column, left_column)
    else:
        # AntConc writes a file name after the text.
        reference_columns = slice(right_column + 1, right_column + 2)
    has_header = any(_count_filled_cells(cells) == len(sample[0]) for cells in preamble_rows[-1:])
    context.layout = _build_layout(sample, keyword_column, reference_columns, has_header)
    unread_columns = [
        column
        for column in context.layout.columns[first_reference_column:]
        if column.role == IGNORED_ROLE and any(map(str.strip, column.examples))
    ]
    if unread_columns:
        count_text = format_count(len(unread_columns), "column")
        context.notes.append(f"Left out {count_text} of {source.path.name} after the hits.")
    reference_names = []
    for cells in reversed(preamble_rows):
        if all(cells[reference_columns]) and ":" not in cells[0]:
            reference_names = cells[reference_columns]
            break
    for line_number, cells in rows:
        text = KwicText(left=cells[left_column], keyword=cells[keyword_column], right=cells[right_column])
        references = name_references(cells[reference_columns], reference_names)
        yield ConcordanceHit(line_number=line_number, text=text, references=references)


def _build_layout(sample: _Sample, keyword_column: int, reference_columns: slice, has_header: bool) -> TableLayout:
    role_by_index = dict.fromkeys(range(reference_columns.start, reference_columns.stop), METADATA_ROLE)
    role_by_index.update(enumerate(("left", "keyword", "right"), keyword_column - 1))
    columns = []
    for index, cells in enumerate(zip(*sample[-_EXAMPLE_ROW_COUNT:], strict=True)):
        role = role_by_index.get(index, IGNORED_ROLE)
        columns.append(LayoutColumn(reference=index + 1, heading="", role=role, examples=cells))
    return TableLayout(columns=tuple(columns), roles=ASSIGNABLE_ROLES, has_header=has_header)


def _iterate_cqpweb_hits(
    source: InputFile, context: ReadContext, rows: Iterable[NumberedRow]
) -> Iterator[ConcordanceHit]:
    """Yield the hits of CQPweb rows: a hit number, a text id and a line with a marked keyword."""
    for line_number, (_, text_id, text, *_) in rows:
        yield from iterate_marked_hits(source, context, line_number, text, {"text id": text_id})


def _iterate_antconc_hits(
    source: InputFile, rows: Iterable[NumberedRow], sample: _Sample, headword: str
) -> Iterator[ConcordanceHit]:
    """Yield the hits of an AntConc 3 export.

    The end of the keyword is not marked, so the keyword is assumed to have as many words as `headword`.
    """
    leading_word_count = headword.count("_")
    keyword_pattern = re.compile(rf"\s*+(?:\S+\s++){{{leading_word_count}}}\W*\w+(?:[-/]\w+)*")
    has_left_column = len(sample[0]) > 3 and not all(_FILE_NAME.search(cells[2]) for cells in sample)
    keyword_offset = 0
    if not has_left_column:
        keyword_offset = _detect_keyword_offset(source, [cells[1] for cells in sample], headword)
    for line_number, cells in rows:
        if has_left_column:
            _, left, remainder, file_name, *_ = cells
        else:
            _, line, file_name, *_ = cells
            left = line[:keyword_offset]
            remainder = line[keyword_offset:]
        match = keyword_pattern.match(remainder)
        keyword_length = match.end() if match else 0
        text = KwicText(left=left, keyword=remainder[:keyword_length], right=remainder[keyword_length:])
        yield ConcordanceHit(line_number=line_number, text=text, references={"file": file_name.strip()})


def _detect_keyword_offset(source: InputFile, lines: Sequence[str], headword: str) -> int:
    """Return the character offset at which AntConc 3 aligned every keyword in `lines`."""
    word_start_counts = Counter[int]()
    for line in lines:
        word_start_counts.update(match.start() for match in _WORD_START.finditer(line))
    match_count_by_offset = {}
    for offset, line_count in word_start_counts.items():
        if line_count >= _MIN_ALIGNED_PROPORTION * len(lines):
            windows = [line[offset : offset + _KEYWORD_WINDOW_CHARACTERS] for line in lines]
            match_count_by_offset[offset] = sum(matches_headword_prefix(window, headword) for window in windows)
    max_match_count = max(match_count_by_offset.values(), default=0)
    offsets = [offset for offset, match_count in match_count_by_offset.items() if match_count == max_match_count]
    if not offsets or (headword and len(offsets) > 1):
        problem = "does not show where its keywords are. In AntConc, set a delimiter around the hits and save it again."
        raise InputError(source.name, problem)
    return min(offsets)
