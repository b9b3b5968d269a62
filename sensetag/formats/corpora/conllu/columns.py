"""The columns of CoNLL-U, and the conversion of other layouts to them: CoNLL-U Plus, and re-saved files."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sensetag.formats.common.safe_names import encode_misc_value

COLUMN_NAMES = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(len(COLUMN_NAMES))
UNSPECIFIED = "_"
ID_PATTERN = r"[0-9]{1,9}(?:[-.][0-9]{1,9})?"
HEAD_PATTERN = r"(?:[0-9]{1,9}|_)"

type Row = list[str]
"""One token's cells, indexed by the constants above. A plain list, because there is one per token."""

_COLUMNS_COMMENT = re.compile(r'[\ufeff\s"]*#\s*global\.columns\s*=(.*)', re.IGNORECASE)
_COLUMN_ALIASES = {"UPOSTAG": "UPOS", "XPOSTAG": "XPOS"}
_SENSE_COLUMN = "SENSE"
_ID = re.compile(ID_PATTERN)
_HEAD = re.compile(HEAD_PATTERN)
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
_SEVERAL_SPACES = re.compile(" {2,}")


class RowLayout(NamedTuple):
    """How the rows of a file are written."""

    column_names: tuple[str, ...] = COLUMN_NAMES
    has_quoted_cells: bool = False
    """Whether a spreadsheet has saved the file, and put quotation marks around some cells."""


def parse_columns_comment(line: str) -> tuple[str, ...] | None:
    """Return the column names of a `# global.columns` comment, or None for any other line."""
    match = _COLUMNS_COMMENT.match(line)
    if not match:
        return None
    column_names = []
    for name in match[1].replace('"', " ").split():
        standard_name = _COLUMN_ALIASES.get(name.upper(), name.upper())
        column_names.append(standard_name if standard_name in COLUMN_NAMES else name)
    return tuple(column_names)


def unquote_cells(line: str) -> str:
    """Remove a spreadsheet's quoting from each tab-separated cell of `line`."""
    cells = line.split("\t")
    for index, cell in enumerate(cells):
        if match := _QUOTED_CELL.fullmatch(cell):
            cells[index] = match[1].replace('""', '"')
    return "\t".join(cells)


def convert_token_row(line: str, column_names: Sequence[str], default_id: int) -> Row:
    """Return the ten standard cells of `line`. The values of additional columns become attributes in MISC.

    `default_id` is used if there is no ID column.

    Raises:
        ValueError: The row is malformed. The message describes the problem.
    """
    cells = _split_cells(line, len(column_names))
    row = [str(default_id), *[UNSPECIFIED] * MISC]
    attributes = []
    for name, cell in zip(column_names, cells, strict=True):
        value = cell.strip(" ") or UNSPECIFIED
        if name in COLUMN_NAMES:
            row[COLUMN_NAMES.index(name)] = value
        elif value != UNSPECIFIED:
            attributes.append(_format_extra_attribute(name, value))
    if attributes:
        row[MISC] = join_misc([*split_misc(row[MISC]), *attributes])
    if row[HEAD] == "-":
        row[HEAD] = UNSPECIFIED

    if not _ID.fullmatch(row[ID]):
        raise ValueError(f"the ID is {row[ID]!r}; expected a number, a range such as 3-4, or an empty node's 8.1.")
    if not _HEAD.fullmatch(row[HEAD]):
        raise ValueError(f"the HEAD is {row[HEAD]!r}; expected a word's ID, 0 or _.")
    return row


def _split_cells(line: str, column_count: int) -> list[str]:
    """Split `line` at tabs or, if an editor has replaced them, at spaces. Empty cells beyond the last are dropped."""
    cells = line.split("\t")
    if len(cells) == 1 and column_count > 1:
        for candidate_cells in (_SEVERAL_SPACES.split(line.strip(" ")), line.split()):
            if len(candidate_cells) == column_count:
                return candidate_cells
    while len(cells) > column_count and not cells[-1].strip():
        cells.pop()
    if len(cells) != column_count:
        raise ValueError(f"expected {column_count} tab-separated columns in a CoNLL-U row, but found {len(cells)}.")
    return cells


def _format_extra_attribute(column_name: str, value: str) -> str:
    if column_name.upper() == _SENSE_COLUMN:
        return "Sense=" + ",".join(map(encode_misc_value, value.split(",")))
    return f"{encode_misc_value(column_name)}={encode_misc_value(value)}"


def split_misc(cell: str) -> list[str]:
    """Return the attributes of a MISC cell, each as written."""
    return [] if cell == UNSPECIFIED else cell.split("|")


def join_misc(attributes: Sequence[str]) -> str:
    """Return the MISC cell that has `attributes`."""
    return "|".join(attributes) or UNSPECIFIED


def parse_misc(cell: str) -> dict[str, str]:
    """Return the values of a MISC cell by attribute name."""
    value_by_name = {}
    for attribute in split_misc(cell):
        name, _, value = attribute.partition("=")
        value_by_name[name] = value
    return value_by_name
