"""Write CSV that spreadsheets decode correctly and do not evaluate as formulas."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from sensetag.files.atomic_write import replace_atomically

_match_formula = re.compile(r"'*[=+\-@\t\r]").match


def unescape_formula_cell(cell: str) -> str:
    """Remove the apostrophe that `write_csv_rows` adds to text that resembles a formula."""
    if cell.startswith("'") and _match_formula(cell):
        return cell[1:]
    return cell


def write_csv_rows(rows: Iterable[Sequence[object]], path: Path) -> None:
    """Write `rows` as UTF-8 with a byte order mark. Text that resembles a formula is prefixed with an apostrophe."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        for row in rows:
            writer.writerow([f"'{cell}" if type(cell) is str and _match_formula(cell) else cell for cell in row])


def write_csv_records(rows: Sequence[Mapping[str, object]], path: Path, overwrite: bool = True) -> None:
    """Write `rows` to `path` atomically, with the first row's keys as the header."""
    table: list[Sequence[object]] = []
    if rows:
        table.append(list(rows[0]))
    table.extend(list(row.values()) for row in rows)
    with replace_atomically(path, overwrite) as temporary_path:
        write_csv_rows(table, temporary_path)
