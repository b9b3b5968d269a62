"""Find the table in each worksheet of a file, and match its columns to a schema."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sensetag.files.sources import InputFile
from sensetag.formats.common import column_roles, table_reader, table_shape
from sensetag.formats.common.column_roles import TableSchema
from sensetag.formats.common.table_reader import HeaderMatch
from sensetag.formats.common.workbooks import NumberedRow, Worksheet, is_workbook, read_named_worksheets
from sensetag.records.table_options import ColumnRole, TableOptions

type RoleInference = Callable[[Sequence[list[str]]], Sequence[str]]
"""Returns the roles of a table with no header from its first rows, or none if it does not recognize them."""


class SheetMatch(NamedTuple):
    """The position and the column roles of the table in one worksheet."""

    sheet: Worksheet
    schema: TableSchema
    first_line: int
    has_header: bool
    headings: list[str]
    roles: list[str]

    @property
    def is_complete(self) -> bool:
        """Whether the columns have every role that the schema requires, and none that it lacks."""
        has_missing_roles = bool(column_roles.list_missing_roles(self.roles, self.schema))
        return not has_missing_roles and not column_roles.list_foreign_roles(self.roles, self.schema)

    @property
    def body_rows(self) -> list[NumberedRow]:
        """The rows below the header."""
        first_body_line = self.first_line + 1 if self.has_header else self.first_line
        return [row for row in self.sheet.rows if row[0] >= first_body_line]


def _build_heading_map(schema: TableSchema, options: TableOptions) -> dict[str, str]:
    """Return the role of each heading that the user or `schema` names."""
    assigned_roles = {
        table_reader.normalize_heading(column): role for column, role in options.columns if isinstance(column, str)
    }
    name_by_heading = dict(assigned_roles)
    for heading, role in table_reader.build_heading_map(schema.aliases).items():
        name_by_heading.setdefault(heading, role)
    return name_by_heading


def _is_header(header: HeaderMatch, cells: Sequence[str], schema: TableSchema, options: TableOptions) -> bool:
    """Return whether a row has all the required headings. One known word alone may also be a cell of data."""
    if options.header is False or header.required_column_count < len(schema.required):
        return False
    return len(schema.required) > 1 or table_shape.resembles_header(cells)


def load_sheets(source: InputFile, schemas: Sequence[TableSchema], options: TableOptions) -> list[Worksheet]:
    """Return the worksheets of a workbook, or the one table of a text file."""
    if is_workbook(source):
        return list(read_named_worksheets(source))
    text = source.read_decoded_text()
    separator, first_line = table_shape.detect_separator(text)
    for schema in schemas:
        name_by_heading = _build_heading_map(schema, options)
        header_separator, header = table_reader.find_text_header(text, schema.required, name_by_heading)
        header_text = text.split("\n", header.line_number)[header.line_number - 1]
        if _is_header(header, header_text.split(header_separator), schema, options):
            separator = header_separator
            first_line = header.line_number
            break
    # Offsets count a cell's leading spaces, unless the file has spaces after its separators for legibility.
    first_row_text = text.split("\n", first_line)[max(0, first_line - 1)]
    has_spaced_header = first_row_text.count(f"{separator} ") == first_row_text.count(separator)
    has_spaced_quotes = re.search(f'{re.escape(separator)} +"(?!")', text) is not None
    rows = table_reader.parse_table_text(text, separator, first_line, has_spaced_header or has_spaced_quotes)
    return [Worksheet(name="", rows=rows)]


def _get_row_cells(sheet: Worksheet, line_number: int) -> list[str]:
    return dict(sheet.rows[:line_number]).get(line_number, [])


def _build_match(
    sheet: Worksheet, schema: TableSchema, first_line: int, has_header: bool, assignment: Sequence[ColumnRole]
) -> SheetMatch:
    first_cells = sheet.headings or _get_row_cells(sheet, first_line)
    headings = [cell.strip() if has_header else "" for cell in first_cells]
    roles = column_roles.assign_roles(headings, schema, assignment)
    return SheetMatch(sheet, schema, first_line, has_header, headings, roles)


def match_by_headings(sheet: Worksheet, schema: TableSchema, options: TableOptions) -> SheetMatch | None:
    """Return the match if a row of `sheet` has a heading for each required role."""
    if sheet.headings:
        return _build_match(sheet, schema, 0, True, options.columns)
    header = table_reader.find_header(sheet.rows, schema.required, _build_heading_map(schema, options))
    if not _is_header(header, _get_row_cells(sheet, header.line_number), schema, options):
        return None
    return _build_match(sheet, schema, header.line_number, True, options.columns)


def match_first_sheet(
    sheets: Sequence[Worksheet],
    schemas: Sequence[TableSchema],
    options: TableOptions,
    infer_roles: RoleInference | None,
) -> SheetMatch:
    """Return the first complete match, or else the nearest one."""
    heading_matches = []
    for schema in schemas:
        for sheet in sheets:
            if match := match_by_headings(sheet, schema, options):
                if match.is_complete:
                    return match
                heading_matches.append(match)

    assignment = options.columns
    if heading_matches:
        sheet = heading_matches[0].sheet
        first_line = heading_matches[0].first_line
        has_header = True
    else:
        sheet = max(sheets, key=lambda sheet: len(sheet.rows))
        first_line = table_shape.find_first_table_line(sheet.rows)
        sample = [cells for line, cells in table_shape.select_sample_rows(sheet.rows) if line >= first_line]
        inferred_roles = infer_roles(sample) if infer_roles and sample and not options.header else ()
        has_header = bool(options.header)
        if options.header is None and sample and not inferred_roles:
            has_header = table_shape.resembles_header(sample[0])
        assignment = assignment or tuple(ColumnRole(*pair) for pair in enumerate(inferred_roles, 1))
    matches = [_build_match(sheet, schema, first_line, has_header, assignment) for schema in schemas]
    return max((match for match in matches if match.schema.is_assignable or match.is_complete), key=_rank_match)


def _rank_match(match: SheetMatch) -> tuple[bool, int, int, int]:
    foreign_count = len(column_roles.list_foreign_roles(match.roles, match.schema))
    required_count = sum(role in match.roles for role in match.schema.required)
    return match.is_complete, -foreign_count, required_count, -len(match.schema.required)


def match_other_sheet(sheet: Worksheet, first_match: SheetMatch, options: TableOptions) -> SheetMatch | None:
    """Return the match if `sheet` has the required headings. Assigned columns are known by their headings."""
    if not sheet.is_visible or not first_match.has_header:
        return None
    assignment = []
    for column, role in options.columns:
        index = column_roles.find_column_index(column, first_match.headings)
        if index is not None:
            assignment.append(ColumnRole(column_roles.get_column_reference(index, first_match.headings), role))
    match = match_by_headings(sheet, first_match.schema, options._replace(columns=tuple(assignment)))
    return match if match and match.is_complete else None
