"""Parse a column of non-negative integers, as spreadsheets format them in any locale."""

import re
from collections.abc import Sequence
from decimal import Decimal

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common.workbooks import is_workbook

_MAX_DIGITS = 18
_MIN_GROUPED_VALUE = 1000
_NUMBER = re.compile(r"[+-]?\d[\d,.'’\s]*([eE][+-]?\d+)?")
_COUNT = re.compile(
    r"\+?(?P<digits>\d{1,18}|[1-9]\d{0,2}(?P<separator>[,.'’\s])(?:\d{2,3}(?P=separator)){0,4}\d{3})"
    r"(?:(?!(?P=separator))[.,]00?)?"
)
_SCIENTIFIC_NOTATION = re.compile(r"\d[.,]?(?P<decimals>\d{0,17})[eE]\+?(?P<exponent>\d\d?)")
_QUOTED_GROUPED_CSV_CELL = re.compile(r',"\d+,\d{3}"|"\d+,\d{3}",')


def is_number(cell: str) -> bool:
    """Return whether `cell` is formatted like a number, in any locale."""
    return _NUMBER.fullmatch(cell) is not None


def _match_count(cell: str) -> re.Match[str] | None:
    return _COUNT.fullmatch(cell) or _COUNT.fullmatch(_expand_scientific_notation(cell))


def is_count(cell: str) -> bool:
    """Return whether `cell` is a non-negative integer, in any locale."""
    return _match_count(cell) is not None


def build_count_error(source: InputFile, line_number: int, cell: str) -> BadRowError:
    """Return the error for a `cell` that is not a count."""
    reason = f"{cell!r} is not a count" if cell else "is empty"
    return BadRowError(source.name, f"the frequency {reason}. Enter an integer, such as 1234.", line_number)


def read_counts(source: InputFile, cells: Sequence[tuple[int, str]]) -> list[int]:
    """Return the value of each of `cells`, which are (line number, text) pairs.

    Raise `InputError` for a cell that is not a count, or whose separator could be a decimal separator.
    """
    if all(cell.isdecimal() and len(cell) <= _MAX_DIGITS for _, cell in cells):
        return [int(cell) for _, cell in cells]
    matches = []
    for line_number, cell in cells:
        match = _match_count(cell)
        if not match:
            raise build_count_error(source, line_number, cell)
        matches.append(match)
    ambiguous_separators = {",", "."} - _detect_thousands_separators(source, matches)
    counts = []
    for (line_number, cell), match in zip(cells, matches, strict=True):
        digits = match["digits"]
        separator = match["separator"]
        if separator in ambiguous_separators:
            problem = f"the frequency {cell!r} could be thousands or a decimal. Save integers with no separators."
            raise InputError(source.name, problem, line_number)
        if separator:
            digits = digits.replace(separator, "")
        counts.append(int(digits))
    return counts


def _expand_scientific_notation(cell: str) -> str:
    """Convert `1.234E+03` to `1234`. Return `1.2E+03` unchanged, because it has lost digits."""
    match = _SCIENTIFIC_NOTATION.fullmatch(cell)
    if not match or len(match["decimals"]) < int(match["exponent"]):
        return cell
    value = Decimal(cell.replace(",", "."))
    return str(int(value)) if value == int(value) else cell


def _detect_thousands_separators(source: InputFile, matches: Sequence[re.Match[str]]) -> set[str]:
    """Return the separators that the file's content proves not to be decimal separators."""
    separators = set()
    for match in matches:
        if separator := match["separator"]:
            has_decimals = match.end("digits") < match.end()
            if has_decimals or match[0].count(separator) > 1:
                separators.add(separator)
    if is_workbook(source):
        return separators
    head_text = "\n".join(source.head_lines)
    if _QUOTED_GROUPED_CSV_CELL.search(head_text):
        separators.add(",")
    # If small values have no decimals and every large value has a separator, the separator groups thousands.
    ungrouped_values = [int(match[0]) for match in matches if match[0].isdecimal()]
    if ungrouped_values and max(ungrouped_values) < _MIN_GROUPED_VALUE:
        has_comma = any(match["separator"] == "," for match in matches)
        if ";" in head_text and not has_comma:
            separators.add(".")
        else:
            separators.add(",")
    return separators
