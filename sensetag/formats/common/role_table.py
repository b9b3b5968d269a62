"""Read a dictionary table or a line table, whose columns' roles the user can assign."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sensetag.errors import BadRowError, ReaderOptionError
from sensetag.files.sources import InputFile
from sensetag.formats.common import column_roles, table_reader, table_shape
from sensetag.formats.common.column_roles import TableSchema
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.spreadsheet_errors import describe_spreadsheet_error, is_spreadsheet_error
from sensetag.formats.common.table_matching import (
    RoleInference,
    SheetMatch,
    load_sheets,
    match_by_headings,
    match_first_sheet,
    match_other_sheet,
)
from sensetag.formats.common.workbooks import NumberedRow, Worksheet
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.table_options import IGNORED_ROLE, METADATA_ROLE, LayoutColumn, TableLayout, TableOptions

CELL_SEPARATOR = "\0"
"""No input text has this character."""

_EXAMPLE_ROW_COUNT = 3
_COLUMNS_REMEDY = "Assign the roles with --columns, such as --columns {}=1; --preview shows the columns."


class ColumnRoleError(ReaderOptionError):
    """The roles of a table's columns are incomplete or inconsistent."""


class TableRow(NamedTuple):
    """One row of a table. The cells of a role that several columns have are joined by `CELL_SEPARATOR`."""

    line_number: int
    cells: dict[str, str]
    """By role. Every role that the table has is present."""
    metadata: dict[str, str]
    """The non-empty cells of the metadata columns, by heading."""


class RoleTable(NamedTuple):
    """The rows of a table, and the schema that it matched. Bad rows are reported while `rows` is consumed."""

    schema: TableSchema
    rows: Iterator[TableRow]
    preamble: list[NumberedRow]
    """The non-blank rows above the tables."""


def read_role_table(
    source: InputFile,
    schemas: Sequence[TableSchema],
    context: ReadContext,
    infer_roles: RoleInference | None = None,
    sheets: Sequence[Worksheet] = (),
) -> RoleTable:
    """Read `source` with the first of `schemas` that its columns match, and set `context.layout`.

    Every visible worksheet that matches is read. `sheets` is the content of a file that is neither delimited text nor
    a workbook. Raise `ColumnRoleError` if no schema matches.
    """
    sheets = sheets or load_sheets(source, schemas, context.options)
    visible_sheets = [sheet for sheet in sheets if sheet.is_visible] or [Worksheet(name="", rows=[])]
    first_match = match_first_sheet(visible_sheets, schemas, context.options, infer_roles)
    context.layout = _build_layout(first_match, schemas)
    _validate_roles(source, first_match, schemas, context.options)

    matches = []
    unread_sheets = []
    for sheet in sheets:
        match = first_match if sheet is first_match.sheet else match_other_sheet(sheet, first_match, context.options)
        if match:
            _validate_roles(source, match, schemas, TableOptions())
            matches.append(match)
        else:
            unread_sheets.append(sheet)
    context.notes += describe_unread_sheets(source, unread_sheets)
    preamble = []
    for match in matches:
        context.notes += _describe_interpretation(source, match, context.options)
        title_rows = [row for row in match.sheet.rows[: match.first_line] if row[0] < match.first_line]
        preamble += table_shape.select_sample_rows(title_rows)
    rows = (row for match in matches for row in _iterate_rows(source, match, context))
    return RoleTable(schema=first_match.schema, rows=rows, preamble=preamble)


def describe_preamble(source: InputFile, table: RoleTable) -> list[str]:
    """Return a note if `table` has rows above its header."""
    if not table.preamble:
        return []
    return [f"Left out {format_count(len(table.preamble), 'row')} above the table in {source.path.name}."]


def describe_unread_sheets(source: InputFile, sheets: Sequence[Worksheet]) -> list[str]:
    """Return a note that names those of `sheets` that are not empty."""
    descriptions = []
    for sheet in sheets:
        if row_count := sum(any(cells) for _, cells in sheet.rows):
            reason = "other columns" if sheet.is_visible else "hidden"
            descriptions.append(f"{sheet.name} ({format_count(row_count, 'row')}, {reason})")
    if not descriptions:
        return []
    count_text = format_count(len(descriptions), "sheet")
    return [f"Left out {count_text} of {source.path.name}: {format_truncated_list(descriptions)}"]


def _build_layout(match: SheetMatch, schemas: Sequence[TableSchema]) -> TableLayout:
    example_rows = table_shape.select_sample_rows(match.body_rows)[:_EXAMPLE_ROW_COUNT]
    columns = []
    for index, (heading, role) in enumerate(zip(match.headings, match.roles, strict=True)):
        examples = tuple(cells[index].strip() for _, cells in example_rows if index < len(cells))
        reference = column_roles.get_column_reference(index, match.headings)
        columns.append(LayoutColumn(reference=reference, heading=heading, role=role, examples=examples))
    roles = column_roles.list_roles([schema for schema in schemas if schema.is_assignable or schema is match.schema])
    return TableLayout(columns=tuple(columns), roles=roles, has_header=match.has_header)


def _describe_role_problem(match: SheetMatch, schemas: Sequence[TableSchema], options: TableOptions) -> str:
    """Return why the roles of `match` are invalid, or "" if they are valid."""
    known_roles = column_roles.list_roles([schema for schema in schemas if schema.is_assignable])
    for column, role in options.columns:
        if role not in column_roles.list_roles(schemas):
            return f"there is no role {role!r}. The roles are {', '.join(known_roles)}."
        if column_roles.find_column_index(column, match.headings) is None:
            headings = format_truncated_list(list(filter(None, match.headings)), max_count=20) or "no headings"
            return f"there is no column {column!r}. It has {format_count(len(match.headings), 'column')}: {headings}"
    if missing_roles := column_roles.list_missing_roles(match.roles, match.schema):
        alternatives = "; or ".join(", ".join(schema.required) for schema in schemas if schema.is_assignable)
        return f"no column is headed {' or '.join(missing_roles)}. The header row needs {alternatives}."
    if foreign_roles := column_roles.list_foreign_roles(match.roles, match.schema):
        return f"a table with {', '.join(match.schema.required)} cannot have a column for {foreign_roles[0]} too."
    if repeated_roles := column_roles.list_repeated_roles(match.roles, match.schema):
        return f"two columns both give the {repeated_roles[0]}. Rename one."
    return ""


def _validate_roles(
    source: InputFile, match: SheetMatch, schemas: Sequence[TableSchema], options: TableOptions
) -> None:
    if problem := _describe_role_problem(match, schemas, options):
        remedy = _COLUMNS_REMEDY.format(match.schema.required[0])
        raise ColumnRoleError(source.name, problem, remedy, match.first_line or None)


def _describe_interpretation(source: InputFile, match: SheetMatch, options: TableOptions) -> list[str]:
    """Return notes about a header that was only assumed, and about columns that the user did not choose to ignore."""
    notes = []
    is_positional = any(isinstance(column, int) or column.isdecimal() for column, _ in options.columns)
    is_assumed_header = match.has_header and options.header is None and is_positional
    if is_assumed_header and not match_by_headings(match.sheet, match.schema, TableOptions()):
        headings = format_truncated_list(match.headings)
        notes.append(f"Line {match.first_line} of {source.path.name} was read as the header, not as data: {headings}")
    assigned_indexes = {column_roles.find_column_index(column, match.headings) for column, _ in options.columns}
    unused_names = []
    for index, (heading, role) in enumerate(zip(match.headings, match.roles, strict=True)):
        is_unused = role == IGNORED_ROLE and index not in assigned_indexes
        if is_unused and any("".join(cells[index : index + 1]).strip() for _, cells in match.body_rows):
            unused_names.append(heading or f"column {index + 1}")
    if unused_names:
        count_text = format_count(len(unused_names), "column")
        notes.append(f"Left out {count_text} of {source.path.name} with no role: {format_truncated_list(unused_names)}")
    return notes


def _iterate_rows(source: InputFile, match: SheetMatch, context: ReadContext) -> Iterator[TableRow]:
    header_line = match.first_line if match.has_header else 0
    rows = match.sheet.rows if match.has_header else match.body_rows
    body_rows = table_reader.iterate_body_rows(source, rows, header_line, len(match.roles), context.bad_rows)
    for line_number, cells in body_rows:
        try:
            yield _build_row(source, match, line_number, cells)
        except BadRowError as error:
            context.bad_rows.report_row(error)


def _build_row(source: InputFile, match: SheetMatch, line_number: int, cells: list[str]) -> TableRow:
    """Raise `BadRowError` if a cell that has a role is a spreadsheet's error value."""
    row = TableRow(line_number=line_number, cells={}, metadata={})
    for index, role in enumerate(match.roles):
        # A row may omit trailing cells.
        raw_cell = cells[index] if index < len(cells) else ""
        cell = raw_cell.strip()
        if role == METADATA_ROLE:
            if cell:
                row.metadata[match.headings[index] or f"column {index + 1}"] = cell
        elif role == IGNORED_ROLE:
            continue
        elif is_spreadsheet_error(cell) and role not in match.schema.unchecked:
            problem = describe_spreadsheet_error(f"the {role} cell", cell)
            raise BadRowError(source.name, problem, line_number)
        else:
            value = raw_cell if role in match.schema.verbatim else cell
            row.cells[role] = f"{row.cells[role]}{CELL_SEPARATOR}{value}" if role in row.cells else value
    return row
