"""Write rows as a single-sheet xlsx workbook. The same rows always produce the same bytes."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from sensetag.errors import SensetagError

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

MAX_WORKSHEET_ROWS = 1_048_576
MAX_WORKSHEET_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 32_767
"""In UTF-16 code units, as Excel counts them."""

_SHEET_NAME = "Lines"
_CREATION_DATE = datetime(2000, 1, 1, tzinfo=UTC)
_STRING_TRUNCATED = -2
"""The status that `Worksheet.write_string` returns for a string longer than `MAX_CELL_CHARACTERS`."""
_AMBIGUOUS_ESCAPE = re.compile(r"_x[0-9A-Fa-f]{4}[\x00-\x08\x0b-\x1f\ufffe\uffff]|(?:_x[0-9A-Fa-f]{4}){2}_")
"""XlsxWriter escapes control characters and literal `_xHHHH_` sequences, but not a sequence whose last underscore
starts another escape. A reader would decode such text to different characters."""


def write_xlsx_rows(rows: Iterable[Sequence[object]], path: Path, column_widths: Sequence[int]) -> None:
    """Write `rows` to `path`, with the first row as a frozen header.

    A string is always stored as text, never as a formula, URL or number. `None` is an empty cell, and any other value
    is a number. `column_widths` are the widths of the leading columns, in characters.

    Raises `SensetagError` if the rows exceed a limit of the format, and `OSError` if a file cannot be written.
    """
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # In constant_memory mode the rows are buffered in temporary files, which XlsxWriter leaves behind after an error.
    with TemporaryDirectory(prefix="sensetag-xlsx-", ignore_cleanup_errors=True) as temporary_directory:
        options = {"constant_memory": True, "tmpdir": temporary_directory, "use_zip64": True}
        try:
            with Workbook(path, options) as workbook:
                workbook.set_properties({"created": _CREATION_DATE})
                worksheet = workbook.add_worksheet(_SHEET_NAME)
                worksheet.freeze_panes(1, 0)
                for column_index, width in enumerate(column_widths):
                    worksheet.set_column(column_index, column_index, width)
                for row_index, row in enumerate(rows):
                    _write_row(worksheet, row_index, row)
        except FileCreateError as error:
            # XlsxWriter wraps the OSError that callers handle.
            raise error.args[0] from None


def _write_row(worksheet: Worksheet, row_index: int, row: Sequence[object]) -> None:
    """Write one row. XlsxWriter drops or truncates what exceeds a limit without raising, so each limit is checked."""
    if row_index >= MAX_WORKSHEET_ROWS:
        raise SensetagError(f"The export exceeds the {MAX_WORKSHEET_ROWS:,} rows of a worksheet. Export as CSV.")
    if len(row) > MAX_WORKSHEET_COLUMNS:
        raise SensetagError(f"The export exceeds the {MAX_WORKSHEET_COLUMNS:,} columns of a worksheet. Export as CSV.")

    for column_index, value in enumerate(row):
        if value is None:
            continue
        if not isinstance(value, str):
            worksheet.write_number(row_index, column_index, value)
            continue
        if "_x" in value and (match := _AMBIGUOUS_ESCAPE.search(value)):
            raise SensetagError(
                f"Row {row_index + 1} contains {match[0]!r}, which a spreadsheet would decode as an escape sequence. "
                "Export as CSV."
            )
        status = worksheet.write_string(row_index, column_index, value)
        if status == _STRING_TRUNCATED:
            raise SensetagError(
                f"Row {row_index + 1}, column {column_index + 1} exceeds the {MAX_CELL_CHARACTERS:,} characters of a "
                "cell. Export as CSV."
            )
