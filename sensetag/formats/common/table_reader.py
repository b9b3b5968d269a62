"""Read a table from CSV, TSV or a workbook, detecting its separator and its header row."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import MAX_LINE_CHARACTERS, InputFile
from sensetag.formats.common.bad_rows import BadRowLog
from sensetag.formats.common.workbooks import NumberedRow, is_workbook, read_worksheets

SEPARATORS = "\t,;|"
_HEADER_SEARCH_ROWS = 30
"""The header must be among this many non-empty rows."""
_HEADER_SEARCH_LINES = 20 * _HEADER_SEARCH_ROWS
_HEADER_SEARCH_CHARACTERS = 100_000
_QUOTATION_PROBLEM = 'a quotation mark is misplaced. Enclose the cell in "quotes" and double any inside it.'
_HEADING_SEPARATORS = re.compile(r"[\s_-]+")

csv.field_size_limit(MAX_LINE_CHARACTERS)


class MalformedCells(list[str]):
    """The only cell is the first line of a row that has a misplaced quotation mark."""


class HeaderMatch(NamedTuple):
    """A candidate header row. Both fields are 0 for an empty table."""

    required_column_count: int
    line_number: int


def normalize_heading(cell: str) -> str:
    """Return the canonical form of a column heading: lower case, single spaces, no outer punctuation."""
    return _HEADING_SEPARATORS.sub(" ", cell.lower()).strip(' ".:*')


def build_heading_map(columns: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Map each normalized heading to its column name. `columns` maps each column name to its aliases."""
    name_by_heading = {}
    for name, aliases in columns.items():
        for heading in (name, *aliases):
            name_by_heading[normalize_heading(heading)] = name
    return name_by_heading


def split_at_pipes(cell: str) -> tuple[str, ...]:
    """Return the non-empty, stripped values in a cell such as `money | river`."""
    values = map(str.strip, cell.split("|"))
    return tuple(filter(None, values))


def get_table_notes(source: InputFile) -> list[str]:
    """Return the notes about how `source` was decoded. A workbook has none."""
    return [] if is_workbook(source) else source.notes


def read_top_rows(source: InputFile) -> Iterator[list[list[str]]]:
    """Yield the first rows of each worksheet, or of the text split at each separator, for format detection."""
    if is_workbook(source):
        for rows in read_worksheets(source, 2 * _HEADER_SEARCH_ROWS):
            yield [cells for _, cells in rows if any(cells)]
    else:
        lines = source.head_lines[:_HEADER_SEARCH_ROWS]
        for separator in SEPARATORS:
            yield [line.split(separator) for line in lines]


def read_table(
    source: InputFile,
    required: Sequence[str],
    columns: Mapping[str, Sequence[str]],
    all_sheets: bool = False,
    bad_rows: BadRowLog | None = None,
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row's line number and its stripped cells by column name.

    `columns` maps each column name to its aliases; unknown headings are used unchanged. A missing `required` column
    raises `InputError`. From a workbook, read the first visible worksheet that has the required columns, or every
    such worksheet if `all_sheets` is true. A malformed row is reported to `bad_rows`, or raises if that is None.
    """
    name_by_heading = build_heading_map(columns)
    if is_workbook(source):
        tables = list(read_worksheets(source)) or [[]]
    else:
        text = source.read_decoded_text()
        separator, text_header = find_text_header(text, required, name_by_heading)
        tables = [parse_table_text(text, separator, text_header.line_number)]
    headers = [find_header(rows, required, name_by_heading) for rows in tables]
    max_column_count = max(header.required_column_count for header in headers)
    for rows, header in zip(tables, headers, strict=True):
        if header.required_column_count == max_column_count:
            names = _get_validated_names(source, rows, header.line_number, required, name_by_heading)
            body_rows = iterate_body_rows(source, rows, header.line_number, len(names), bad_rows or BadRowLog())
            for line_number, cells in body_rows:
                # A row may omit trailing cells.
                yield line_number, {name: cell.strip() for name, cell in zip(names, cells, strict=False) if name}
            if not all_sheets:
                return


def split_unquoted_rows(text: str) -> list[NumberedRow]:
    """Split tab-separated `text` into rows, preserving quotation marks and spaces."""
    return [(line_number, line.split("\t")) for line_number, line in enumerate(text.split("\n"), 1)]


def parse_delimited_rows(source: InputFile, text: str, separator: str, header_line: int) -> list[NumberedRow]:
    """Split `text` into rows, as `split_delimited_rows` does. Raise `BadRowError` for a malformed row."""
    rows = split_delimited_rows(text, separator, header_line)
    for line_number, cells in rows:
        if isinstance(cells, MalformedCells):
            raise build_quotation_error(source, line_number)
    return rows


def build_quotation_error(source: InputFile, line_number: int) -> BadRowError:
    """Return the error for a row of `MalformedCells`."""
    return BadRowError(source.name, _QUOTATION_PROBLEM, line_number)


def split_delimited_rows(text: str, separator: str, header_line: int, skip_spaces: bool = True) -> list[NumberedRow]:
    """Split `text` into rows, of which some may be `MalformedCells`. The table starts at the line `header_line`.

    In tab-separated files, spreadsheets quote cells but corpus tools write literal quotation marks. The widths of
    the rows determine which interpretation applies. `skip_spaces` discards the spaces after each separator.
    """
    quoted_rows = _parse_quoted_rows(text, separator, skip_spaces)
    if separator != "\t":
        return list(quoted_rows)
    unquoted_rows = split_unquoted_rows(text)
    well_formed_rows = []
    for row in quoted_rows:
        if isinstance(row[1], MalformedCells):
            return unquoted_rows
        well_formed_rows.append(row)
    unquoted_widths = _list_row_widths(unquoted_rows, header_line)
    quoted_widths = _list_row_widths(well_formed_rows, header_line)
    # Literal quotation marks can merge two rows into one row of the correct width.
    has_merged_rows = len(quoted_widths) < len(unquoted_widths)
    if len(set(unquoted_widths)) == 1 and (len(set(quoted_widths)) > 1 or has_merged_rows):
        return unquoted_rows
    return well_formed_rows


def _list_row_widths(rows: list[NumberedRow], header_line: int) -> list[int]:
    """Return the cell count of each non-blank row from `header_line` on."""
    return [len(cells) for line_number, cells in rows if line_number >= header_line and any(map(str.strip, cells))]


def _parse_quoted_rows(text: str, separator: str, skip_spaces: bool) -> Iterator[NumberedRow]:
    """Parse `text` with CSV quoting. A row that spans several lines has the number of its first line.

    After a misplaced quotation mark, parsing resumes on the row's second line.
    """
    lines = io.StringIO(text).readlines()
    line_index = 0
    while line_index < len(lines):
        first_index = line_index
        remaining_lines = map(lines.__getitem__, range(first_index, len(lines)))
        reader = csv.reader(remaining_lines, delimiter=separator, skipinitialspace=skip_spaces, strict=True)
        try:
            for cells in reader:
                yield line_index + 1, cells
                line_index = first_index + reader.line_num
        except csv.Error:
            yield line_index + 1, MalformedCells([lines[line_index]])
            line_index += 1


def resolve_column_names(cells: Sequence[str], name_by_heading: Mapping[str, str]) -> list[str]:
    """Return the column name of each header cell. Of two aliases of one name, the first in `name_by_heading` wins."""
    headings = [normalize_heading(cell) for cell in cells]
    heading_by_name: dict[str, str] = {}
    for heading, name in name_by_heading.items():
        if heading in headings:
            heading_by_name.setdefault(name, heading)
    names = []
    for heading, cell in zip(headings, cells, strict=True):
        if heading in heading_by_name.values():
            names.append(name_by_heading[heading])
        else:
            names.append(cell.strip())
    return names


def _rank_header(header: HeaderMatch) -> tuple[int, int]:
    """Return a sort key that is greatest for the earliest header with the most required columns."""
    return header.required_column_count, -header.line_number


def find_header(
    rows: Iterable[NumberedRow], required: Sequence[str], name_by_heading: Mapping[str, str]
) -> HeaderMatch:
    """Return the most probable header among the first non-empty `rows`."""
    non_empty_rows = ((line_number, cells) for line_number, cells in rows if any(cells))
    candidates = []
    for line_number, cells in islice(non_empty_rows, _HEADER_SEARCH_ROWS):
        required_names = set(required).intersection(resolve_column_names(cells, name_by_heading))
        candidates.append(HeaderMatch(required_column_count=len(required_names), line_number=line_number))
    return max(candidates, key=_rank_header, default=HeaderMatch(required_column_count=0, line_number=0))


def find_text_header(text: str, required: Sequence[str], name_by_heading: Mapping[str, str]) -> tuple[str, HeaderMatch]:
    """Return the separator that gives the best header, and that header."""
    head_text = text[:_HEADER_SEARCH_CHARACTERS].replace('"', "")
    head_lines = head_text.split("\n")[:_HEADER_SEARCH_LINES]
    header_by_separator = {}
    for separator in SEPARATORS:
        rows = ((line_number, line.split(separator)) for line_number, line in enumerate(head_lines, 1))
        header_by_separator[separator] = find_header(rows, required, name_by_heading)
    best_separator = max(SEPARATORS, key=lambda separator: _rank_header(header_by_separator[separator]))
    return best_separator, header_by_separator[best_separator]


def parse_table_text(text: str, separator: str, first_line: int, skip_spaces: bool = True) -> list[NumberedRow]:
    """Return all the rows of `text`, in which a table starts at `first_line`. Each line above it is one cell."""
    # The lines above the table may contain unbalanced quotation marks.
    *title_lines, table_text = text.split("\n", max(0, first_line - 1))
    rows = split_delimited_rows("\n" * len(title_lines) + table_text, separator, first_line, skip_spaces)
    for index, line in enumerate(title_lines):
        rows[index] = (index + 1, [line.strip(f'{separator}" ')])
    return rows


def _get_validated_names(
    source: InputFile,
    rows: list[NumberedRow],
    header_line: int,
    required: Sequence[str],
    name_by_heading: Mapping[str, str],
) -> list[str]:
    """Return the column names in the header. Raise `InputError` if one is missing or repeated."""
    header_cells = dict(rows[:header_line]).get(header_line, [""])
    names = resolve_column_names(header_cells, name_by_heading)
    if missing_names := [name for name in required if name not in names]:
        problem = f"no column is headed {' or '.join(missing_names)}. The header row needs {', '.join(required)}."
        raise InputError(source.name, problem, header_line or None)
    if duplicate_names := [name for name in name_by_heading.values() if names.count(name) > 1]:
        raise InputError(source.name, f"two columns both give the {duplicate_names[0]}. Rename one.", header_line)
    return names


def iterate_body_rows(
    source: InputFile, rows: list[NumberedRow], header_line: int, column_count: int, bad_rows: BadRowLog
) -> Iterator[NumberedRow]:
    """Yield the non-blank, well-formed rows below `header_line`, which is 0 if there is no header."""
    header_cells = dict(rows[:header_line]).get(header_line, [])
    headings = [normalize_heading(cell.lstrip("\ufeff")) for cell in header_cells]
    last_heading = header_cells[-1].strip().lower() if header_cells else None
    for line_number, cells in rows:
        if line_number <= header_line or not any(map(str.strip, cells)):
            continue
        # Concatenated files repeat the header. Comparing the last cell first is an optimization.
        may_be_header = cells[-1].strip().lower() == last_heading
        if may_be_header and [normalize_heading(cell.lstrip("\ufeff")) for cell in cells] == headings:
            continue
        if isinstance(cells, MalformedCells):
            bad_rows.report_row(build_quotation_error(source, line_number))
        elif any(map(str.strip, cells[column_count:])):
            problem = 'the row has more cells than the header. Enclose a cell that contains the separator in "quotes".'
            bad_rows.report_row(BadRowError(source.name, problem, line_number))
        else:
            yield line_number, cells
