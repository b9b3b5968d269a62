"""A published table with its recomputed values."""

from typing import NamedTuple

type PaperTableCell = int | float | str | None
"""A float is a proportion from 0 to 1."""
type PaperTableRow = dict[str, PaperTableCell]


def _format_cell(value: PaperTableCell) -> PaperTableCell:
    if isinstance(value, float):
        return f"{100 * value:6.2f}"
    return value


class PaperTable(NamedTuple):
    """A table of Kilgarriff (2004). Each row has printed and recomputed values."""

    title: str
    note: str
    """Where and why the computed values differ from the printed ones."""
    rows: list[PaperTableRow]

    @property
    def text_rows(self) -> list[PaperTableRow]:
        """`rows`, with proportions formatted as in the paper: percentages with two decimals."""
        formatted_rows = []
        for row in self.rows:
            formatted_rows.append({column: _format_cell(value) for column, value in row.items()})
        return formatted_rows
