"""Read a key or an answer file that has named columns: a table, JSON Lines or Parquet."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sensetag.errors import InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common import json_text
from sensetag.formats.common.table_reader import normalize_heading, read_table, split_at_pipes
from sensetag.formats.gold import record_reader
from sensetag.records.answers import AnswerRow

ID_HEADINGS = ("id", "instance", "instance id", "line id")
LEMMA_HEADINGS = ("lemma", "item", "lexelt")
SENSE_HEADINGS = ("sense", "senses", "sense id", "answer", "answers")
"""The headings that a key and a system's answers both use."""

_TABLE_COLUMNS = {"id": ID_HEADINGS, "lemma": LEMMA_HEADINGS, "sense": (), "prediction": ()}
_RECORD_PROBLEM = 'write one object per line, with one id and one list of senses: {"id": "x", "senses": ["1"]}.'
_VALUE_ERRORS = (ValueError, TypeError, AttributeError, LookupError, OverflowError)


class TableRecord(NamedTuple):
    """One row, with its unparsed cells other than the id and the lemma."""

    line_number: int
    item: str
    id: str
    cells: Mapping[str, Any]


class AnswerTable(NamedTuple):
    """The rows of a file in which any of several columns may hold the senses."""

    file_name: str
    records: list[TableRecord]
    headings: list[str]
    """The keys of the records' `cells`, in file order."""
    has_json_values: bool

    def parse_tags(self, record: TableRecord, heading: str) -> tuple[str, ...]:
        """Return the senses in one cell. Raises `InputError` if a JSON value is missing or has another type."""
        if not self.has_json_values:
            return split_at_pipes(record.cells.get(heading, ""))
        try:
            return _parse_json_tags(record.cells[heading])
        except _VALUE_ERRORS as error:
            raise InputError(self.file_name, _RECORD_PROBLEM, record.line_number) from error

    def build_rows(self, heading: str) -> list[AnswerRow]:
        """Return every row, with the senses in the column `heading`."""
        return [
            AnswerRow(record.line_number, record.item, record.id, self.parse_tags(record, heading))
            for record in self.records
        ]


@lru_cache(maxsize=1024)
def normalize_known_heading(heading: str) -> str:
    """Normalize the heading of an id, a lemma or a sense. Any other keeps its case, which may delimit its words."""
    normalized_heading = normalize_heading(heading)
    return normalized_heading if normalized_heading in (*ID_HEADINGS, *LEMMA_HEADINGS, *SENSE_HEADINGS) else heading


def read_delimited_table(source: InputFile) -> AnswerTable:
    """Read a CSV file, a TSV file or a workbook that has an id column."""
    return build_text_table(source, read_table(source, ("id",), _TABLE_COLUMNS))


def build_text_table(source: InputFile, numbered_rows: Iterable[tuple[int, dict[str, str]]]) -> AnswerTable:
    """Build a table from each row's line number and its cells by heading."""
    records = []
    for line_number, cells in numbered_rows:
        line_id = _pop_first_cell(cells, ID_HEADINGS)
        if not line_id:
            raise InputError(source.name, "the id is empty. Fill it in on every row.", line_number)
        item = _pop_first_cell(cells, LEMMA_HEADINGS)
        records.append(TableRecord(line_number=line_number, item=item or "", id=line_id, cells=cells))
    return AnswerTable(source.name, records, _list_headings(records), has_json_values=False)


def read_record_table(source: InputFile) -> AnswerTable:
    """Read a JSON Lines or Parquet file."""
    records = []
    for line_number, row in _iter_numbered_rows(source):
        try:
            records.append(_parse_record(line_number, row))
        except _VALUE_ERRORS as error:
            raise InputError(source.name, _RECORD_PROBLEM, line_number) from error
    return AnswerTable(source.name, records, _list_headings(records), has_json_values=True)


def _iter_numbered_rows(source: InputFile) -> Iterator[tuple[int, str | Mapping[str, Any]]]:
    """Yield each Parquet row, or each non-blank line of unparsed JSON, with its number."""
    if record_reader.is_parquet(source):
        yield from enumerate(record_reader.iter_parquet_rows(source), 1)
        return
    text = source.read_decoded_text().replace("\ufeff", "")
    for line_number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield line_number, line


def _parse_record(line_number: int, row: str | Mapping[str, Any]) -> TableRecord:
    """Parse a record. If exactly one of its keys is in `SENSE_HEADINGS`, that key becomes `sense`."""
    record = json_text.parse_json(row) if isinstance(row, str) else row
    cells = {normalize_known_heading(key): value for key, value in record.items()}
    line_id = _format_identifier(_pop_first_cell(cells, ID_HEADINGS))
    item = _pop_first_cell(cells, LEMMA_HEADINGS)
    sense_headings = [heading for heading in SENSE_HEADINGS if heading in cells]
    if len(sense_headings) == 1:
        cells["sense"] = cells.pop(sense_headings[0])
    return TableRecord(line_number=line_number, item=str(item or ""), id=line_id, cells=cells)


def _pop_first_cell(cells: dict[str, Any], headings: Sequence[str]) -> Any:
    """Remove and return the cell of the first of `headings` that `cells` has, or None."""
    for heading in headings:
        if heading in cells:
            return cells.pop(heading)
    return None


def _list_headings(records: Iterable[TableRecord]) -> list[str]:
    headings: dict[str, Any] = {}
    for record in records:
        headings.update(record.cells)
    return list(headings)


def _parse_json_tags(value: Any) -> tuple[str, ...]:
    """Parse a sense, a list of senses, or an object that maps senses to weights. Null and NaN are no answer."""
    if isinstance(value, dict):
        # Parquet stores such objects as a struct, with a null for each sense that a row lacks.
        return tuple(f"{sense}/{float(weight)}" for sense, weight in value.items() if weight is not None)
    if isinstance(value, float) and math.isnan(value):
        return ()
    return tuple(map(_format_identifier, json_text.coerce_to_list(value)))


def _format_identifier(value: object) -> str:
    """Return an id as a string. pandas writes 12.0 for 12 in a column that has a missing value."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if type(value) not in (str, int):
        raise TypeError("an id must be a string or an integer")
    return str(value)
