"""Convert the records of a JSON, JSON Lines or Parquet file to a table, whose headings are their keys."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from sensetag.errors import BadRowError
from sensetag.files.sources import InputFile
from sensetag.formats.common import json_text
from sensetag.formats.common.bad_rows import BadRowLog
from sensetag.formats.common.workbooks import Worksheet, format_cell
from sensetag.formats.line_tables.span_annotations import split_span_annotations

METADATA_PREFIX = "meta:"
"""The prefix for a metadata field whose name is a reserved column heading."""


def build_record_sheet(
    source: InputFile, records: Iterable[tuple[int, str | Mapping[str, Any]]], bad_rows: BadRowLog
) -> Worksheet:
    """Return a sheet with a row for each of the numbered `records`, which are mappings or unparsed JSON."""
    numbered_cells = []
    headings: dict[str, None] = {}
    for line_number, raw_record in records:
        try:
            record = json_text.parse_json(raw_record) if isinstance(raw_record, str) else raw_record
        except ValueError:
            record = None
        if not isinstance(record, Mapping):
            problem = "this is not a JSON object. Each line must be one. Correct this record."
            bad_rows.report_row(BadRowError(source.name, problem, line_number))
            continue
        for cells in map(_flatten_record, split_span_annotations(record)):
            headings.update(dict.fromkeys(cells))
            numbered_cells.append((line_number, cells))
    rows = [(line_number, [cells.get(heading, "") for heading in headings]) for line_number, cells in numbered_cells]
    return Worksheet(name="", rows=rows, headings=list(headings))


def _flatten_record(record: Mapping[str, Any]) -> dict[str, str]:
    """Return the cells by heading. The fields of a nested object are columns too."""
    cells = {}
    for key, value in record.items():
        if not isinstance(value, Mapping):
            cells[key] = _format_value(value)
            continue
        prefix = METADATA_PREFIX if key == "metadata" else f"{key} "
        for nested_key, nested_value in value.items():
            cells[f"{prefix}{nested_key}"] = _format_value(nested_value)
    return cells


def _format_value(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, list | Mapping):
        return json.dumps(value, ensure_ascii=False, default=str) if value else ""
    return format_cell(value).replace("\0", "\ufffd")
