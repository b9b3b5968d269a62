"""Normalize lexicographers' sense numbers, and reverse the conversions that spreadsheets apply to them."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

from sensetag.errors import BadRowError
from sensetag.formats.common.read_context import ReadContext

_REDUNDANT_SUFFIX = re.compile(r"(?<=\d)([.,]0+|[.)])$")
_FLOAT_INTEGER = re.compile(r"([0-9]+)[.,]0+")
_SUBSENSE_ID = re.compile(r"(.*\d)(?:[.,-]\d+|[. ]?[a-z]|\([a-z]\))|(.*\d\.?[a-z])\.\w+")
_NUMERIC_ID = re.compile(r"(?P<sense>\d{1,9})(?:[.,](?P<subsense>\d{1,9}))?")
_LETTER_ID = re.compile(r"\(?[a-z]")
_MONTHS = ("jan", "feb", "mar|mär|mrz", "apr", "may|mai", "jun", "jul", "aug", "sep", "oct|okt", "nov", "dec|dez")
_ANY_MONTH = "|".join(_MONTHS)
_DATE_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:19|20)\d\d-(\d\d)-(\d\d)(?: 00:00:00)?",
        r"(\d\d?)[./](\d\d?)[./](?:19|20)\d\d",
        rf"(\d\d?)(?:-|\. ?)({_ANY_MONTH})\.?",
        rf"({_ANY_MONTH})-(\d\d)",
    )
]


@dataclass(slots=True)
class SenseRow:
    """One sense in a dictionary table. A missing cell is an empty string."""

    line_number: int
    lemma: str
    id: str
    subsense: str
    homograph: str
    parent: str | None
    """None if the row has no parent cell."""
    gloss: str
    examples: list[str]
    synonyms: tuple[str, ...]


def normalize_sense_number(sense_id: str) -> str:
    """Return `1` for `1.`, `1.0` or `1)`. A parent reference may be spelled differently from the parent's id."""
    return _REDUNDANT_SUFFIX.sub("", unicodedata.normalize("NFKC", sense_id).casefold())


def parse_float_integer(sense_id: str) -> str | None:
    """Return `1` for `1.0`, as pandas and R write it in a column that has a missing value. Otherwise return None."""
    match = _FLOAT_INTEGER.fullmatch(sense_id)
    return match[1] if match else None


def infer_parent_id(sense_id: str) -> str:
    """Return `1` for `1a`, `1.2` or `1(b)`, and "" if `sense_id` is not the id of a subsense."""
    match = _SUBSENSE_ID.fullmatch(sense_id)
    if not match:
        return ""
    return match[1] or match[2]


def normalize_sense_ids(file_name: str, rows: list[SenseRow], context: ReadContext) -> list[SenseRow]:
    """Set the full id of each of `rows`, and return those that are not skipped as bad rows.

    Homograph and subsense numbers are added only if the ids are otherwise missing or ambiguous.
    """
    rows_by_lemma: dict[str, list[SenseRow]] = defaultdict(list)
    for row in rows:
        rows_by_lemma[row.lemma].append(row)
    for lemma, lemma_rows in rows_by_lemma.items():
        rows_by_lemma[lemma] = _restore_converted_ids(file_name, lemma_rows, context)
    rows = [row for lemma_rows in rows_by_lemma.values() for row in lemma_rows]
    distinct_ids = {(row.lemma, row.id) for row in rows if row.id}
    if len(distinct_ids) < len(rows):
        for lemma_rows in rows_by_lemma.values():
            _compose_ids(lemma_rows)
    return rows


def _parse_day_and_month(cell: str) -> list[int] | None:
    """Return a date's day and month in ascending order, because the locale is unknown. Return None for other text."""
    for pattern in _DATE_PATTERNS:
        if match := pattern.fullmatch(cell):
            break
    else:
        return None
    numbers = []
    for part in match.groups():
        if part.isdecimal():
            numbers.append(int(part))
        else:
            numbers += [month for month, name in enumerate(_MONTHS, 1) if re.fullmatch(name, part.lower())]
    return sorted(numbers)


def _restore_converted_ids(file_name: str, rows: list[SenseRow], context: ReadContext) -> list[SenseRow]:
    """Reverse a spreadsheet's conversion of 1.10 to 1.1, and of 1.2 to a date, in the `rows` of one lemma.

    An id is restored only if the preceding rows determine it. A row with any other date is a bad row. Return
    the other rows.
    """
    notes = context.notes
    valid_rows = []
    original_ids = {row.id for row in rows}
    preceding_ids: set[str] = set()
    restored_id_by_date = {}
    sense_number = ""
    subsense_number = 0
    for row in rows:
        expected_id = f"{sense_number}.{subsense_number + 1}"
        if day_and_month := _parse_day_and_month(row.id):
            has_parent_row = sense_number != "" and sense_number in preceding_ids
            if not has_parent_row or day_and_month != sorted([int(sense_number), subsense_number + 1]):
                problem = (
                    f"the id {row.id!r} looks like a date that a spreadsheet converted from a sense number. "
                    "Format the column as text, and enter the id again."
                )
                context.bad_rows.report_row(BadRowError(file_name, problem, row.line_number))
                continue
            if not any("into dates" in note for note in notes):
                notes.append(f"Ids that a spreadsheet had made into dates were put back: {row.id} is {expected_id}.")
            restored_id_by_date[row.id] = expected_id
            row.id = expected_id
        elif row.id in preceding_ids:
            padded_id = row.id + "0"
            if padded_id.replace(",", ".") == expected_id and padded_id not in original_ids:
                row.id = padded_id
        preceding_ids.add(row.id)
        if match := _NUMERIC_ID.fullmatch(row.id):
            sense_number = match["sense"]
            subsense_number = int(match["subsense"] or 0)
        if row.parent in restored_id_by_date:
            row.parent = restored_id_by_date[row.parent]
        valid_rows.append(row)
    return valid_rows


def _compose_ids(rows: list[SenseRow]) -> None:
    """Combine the homograph, sense and subsense numbers in the `rows` of one lemma into ids.

    A single letter in the id column is a subsense of the preceding numbered sense.
    """
    has_homographs = len({row.homograph for row in rows}) > 1
    sense_number = ""
    for row in rows:
        row_id = row.id.rstrip(".)")
        subsense = row.subsense.strip("().")
        if sense_number.isdecimal() and _LETTER_ID.fullmatch(row_id) and not subsense:
            subsense = row_id[-1]
        elif row_id:
            sense_number = row_id
        if subsense:
            row.id = _build_subsense_id(sense_number, subsense)
        if has_homographs and row.id:
            prefix = f"{row.homograph or 1}:"
            row.id = prefix + row.id
            if row.parent:
                row.parent = prefix + row.parent


def _build_subsense_id(sense_number: str, subsense: str) -> str:
    """Return `1.2` or `1a`. `subsense` may already include `sense_number`."""
    if subsense.isdecimal():
        return f"{sense_number}.{subsense}"
    if subsense.startswith(sense_number) and len(subsense) > len(sense_number):
        return subsense
    return sense_number + subsense
