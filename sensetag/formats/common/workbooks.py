"""Read spreadsheet workbooks: xlsx, xls and ods."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from sensetag.errors import InputError
from sensetag.files.sources import READ_ERRORS, InputFile

type NumberedRow = tuple[int, list[str]]
"""A row's 1-based line number and its cells."""

MAX_EMPTY_CELLS = 20_000_000
_ZIP_SIGNATURE = b"PK\x03\x04"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_CELL_REFERENCE = re.compile(rb"""r=["']([A-Z]{1,7})(\d{1,10})["']""")
_DISTANT_CELL_REFERENCE = re.compile(rb"""r=["'][A-Z](?:[A-Z]|\d{6})""")
"""A reference beyond column Z or row 99,999."""
_CHUNK_BYTES = 1 << 20
_CHUNK_OVERLAP_BYTES = 30
"""Longer than any match of `_CELL_REFERENCE`."""


class Worksheet(NamedTuple):
    """The rows of one worksheet, or of a file that has only one table. The latter has no name."""

    name: str
    rows: list[NumberedRow]
    is_visible: bool = True
    headings: list[str] | None = None
    """The keys of a file of records. Any other table has its headings among `rows`."""


class SheetRowNumber(int):
    """A row number that includes the name of its worksheet when it is formatted in a message."""

    sheet = ""

    def __str__(self) -> str:
        return f"{int(self)} of the sheet {self.sheet}"


def get_sheet_name(line_number: int) -> str:
    """Return the worksheet name of a row's `line_number`, or "" unless the file has several worksheets."""
    return line_number.sheet if isinstance(line_number, SheetRowNumber) else ""


def is_workbook(source: InputFile) -> bool:
    """Return whether `source` starts with the signature of a workbook container."""
    return source.head_bytes.startswith((_ZIP_SIGNATURE, _OLE_SIGNATURE))


def read_worksheets(source: InputFile, max_row_count: int | None = None) -> Iterator[list[NumberedRow]]:
    """Yield the rows of each visible worksheet, as text. Raise `InputError` if the workbook is unreadable."""
    for worksheet in read_named_worksheets(source, max_row_count):
        if worksheet.is_visible:
            yield worksheet.rows


def read_named_worksheets(source: InputFile, max_row_count: int | None = None) -> Iterator[Worksheet]:
    """Yield every worksheet, including the hidden ones. Raise `InputError` if the workbook is unreadable."""
    import python_calamine as calamine

    content = source.read_bytes()
    _check_sheet_dimensions(source, content)
    try:
        workbook = calamine.load_workbook(io.BytesIO(content))
        visibility_by_name = {
            sheet.name: sheet.visible == calamine.SheetVisibleEnum.Visible
            for sheet in workbook.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        }
        visible_count = sum(visibility_by_name.values())
        for sheet_name, is_visible in visibility_by_name.items():
            worksheet = workbook.get_sheet_by_name(sheet_name, load_merged_cells=False)
            values: Any = worksheet.to_python(False, max_row_count, preserve_errors=True)
            row_number_type = _create_row_number_type(sheet_name) if visible_count > 1 else int
            rows = []
            for row_number, row in enumerate(values, 1):
                cells = [value if type(value) is str else format_cell(value) for value in row]
                rows.append((row_number_type(row_number), cells))
            yield Worksheet(name=sheet_name, rows=rows, is_visible=is_visible)
    except calamine.PasswordError as error:
        raise InputError(source.name, "has a password. Save it without one.") from error
    except (calamine.CalamineError, OSError) as error:
        raise InputError(source.name, f"is not a readable workbook ({error}). Save it as xlsx or CSV.") from error


def count_hidden_worksheets(source: InputFile) -> int:
    """Return the number of worksheets that `read_worksheets` skips in a workbook that it has read."""
    import python_calamine as calamine

    workbook = calamine.load_workbook(io.BytesIO(source.read_bytes()))
    return sum(sheet.visible != calamine.SheetVisibleEnum.Visible for sheet in workbook.sheets_metadata)


def _create_row_number_type(sheet_name: str) -> type[int]:
    """Return a subclass that stores `sheet_name` once, instead of in every row number."""

    class NamedSheetRowNumber(SheetRowNumber):
        """A row number in one worksheet."""

        sheet = sheet_name

    return NamedSheetRowNumber


def format_cell(value: object) -> str:
    """Return a cell's value as text. A whole number has no decimal point."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    # calamine stores the text of an error cell, such as #NAME?, in its `value` attribute.
    return str(getattr(value, "value", value))


def _check_sheet_dimensions(source: InputFile, content: bytes) -> None:
    """Reject a sparse worksheet with very large dimensions.

    calamine allocates every cell up to the most distant one, and aborts the process if the allocation fails.
    """
    with suppress(*READ_ERRORS, RuntimeError), zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in archive.infolist():
            if not member.filename.endswith(".xml"):
                continue
            if not any(map(_DISTANT_CELL_REFERENCE.search, _iterate_overlapping_chunks(archive, member))):
                continue
            cell_count = _count_spanned_cells(archive, member)
            if cell_count > MAX_EMPTY_CELLS + member.file_size:
                problem = f"a sheet spans {cell_count:,} cells, nearly all empty. Delete the cells outside the table."
                raise InputError(source.name, problem)


def _count_spanned_cells(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> int:
    """Return the area of the range from A1 that contains every cell reference in `member`."""
    column_count = 0
    row_count = 0
    for chunk in _iterate_overlapping_chunks(archive, member):
        if references := _CELL_REFERENCE.findall(chunk):
            column_names, row_numbers = zip(*references, strict=True)
            column_count = max(column_count, *map(_parse_column_name, set(column_names)))
            row_count = max(row_count, *map(int, set(row_numbers)))
    return column_count * row_count


def _parse_column_name(name: bytes) -> int:
    """Return the 1-based number of a column: 1 for A, 27 for AA."""
    column_number = 0
    for letter in name:
        column_number = column_number * 26 + letter - ord("A") + 1
    return column_number


def _iterate_overlapping_chunks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """Yield the content of `member` in chunks that overlap, so that each cell reference is complete in one."""
    chunk = b""
    with archive.open(member) as stream:
        while new_bytes := stream.read(_CHUNK_BYTES):
            chunk = chunk[-_CHUNK_OVERLAP_BYTES:] + new_bytes
            yield chunk
