"""Split a JSON Lines or JSON file into records, and flatten each record's nested fields."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common.json_text import parse_json
from sensetag.formats.corpora.word_counts import is_running_text

type Fields = dict[str, Any]
"""A record's values by dotted path. A value is a scalar, or a list of scalars or of such lists."""

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonlines")
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*(?:\[\s*)?"[^"\n]*"\s*[,\]]')
_DETECTION_LINES = 10
_MAX_DEPTH = 20


class JsonRecord(NamedTuple):
    """One record and its 1-based position."""

    fields: Fields
    number: int
    line_number: int | None
    """None unless the file is JSON Lines."""


def is_json(source: InputFile) -> bool:
    """Return whether `source` has a JSON suffix, or starts like a JSON object or array."""
    head_text = "\n".join(source.head_lines[:_DETECTION_LINES])
    return source.path.suffix.lower() in _JSON_SUFFIXES or bool(_JSON_START.match(head_text))


def build_record_error(source: InputFile, record: JsonRecord, problem: str) -> BadRowError:
    """Return an error that names the line of `record`, or its number if the file is not JSON Lines."""
    location = source.name if record.line_number else f"{source.name}, record {record.number}"
    return BadRowError(location, problem, record.line_number)


def iter_records(source: InputFile) -> Iterator[JsonRecord | BadRowError]:
    """Yield each record, or the error of a line that is not JSON. Raise `InputError` for a malformed JSON document."""
    if has_record_per_line(source):
        yield from _iter_line_records(source)
        return
    try:
        value = parse_json(source.read_decoded_text())
    except ValueError as error:
        problem = f"this is not valid JSON ({_get_reason(error)}). Correct it, or write one record on each line."
        raise InputError(source.name, problem, getattr(error, "lineno", None)) from error
    for number, record_value in enumerate(split_document(value), 1):
        yield JsonRecord(fields=_flatten_record(record_value), number=number, line_number=None)


def _get_reason(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at column {error.colno}"
    if isinstance(error, UnicodeError):
        return "it escapes half of a surrogate pair"
    return str(error)


def has_record_per_line(source: InputFile) -> bool:
    """Return whether most of the first lines are complete values. A file with one line is a JSON document."""
    lines = source.head_lines[:_DETECTION_LINES]
    if len(lines) < 2:
        # The head may end inside a long first line.
        _, _, remainder = source.head_bytes.partition(b"\n")
        return source.path.suffix.lower() != ".json" or bool(remainder.strip(b"\0\r\n\t "))
    if lines[0].strip() in ("[", "{") or lines[0].rstrip().endswith("},"):
        return False
    complete_count = sum(line[0] + line.rstrip()[-1] in ("{}", "[]", '""') for line in lines)
    return 2 * complete_count >= len(lines) or source.path.suffix.lower() in _JSON_SUFFIXES[1:]


def _iter_line_records(source: InputFile) -> Iterator[JsonRecord | BadRowError]:
    number = 0
    for line_number, line in source.iter_numbered_lines():
        # Concatenated files may have a byte order mark on any line.
        line = line.strip().removeprefix("\ufeff")
        if not line:
            continue
        try:
            value = parse_json(line)
        except ValueError as error:
            number += 1
            problem = f"this is not valid JSON ({_get_reason(error)}). Correct the line."
            yield BadRowError(source.name, problem, line_number)
            continue
        is_record_array = isinstance(value, list) and any(isinstance(item, dict) for item in value)
        for record_value in value if is_record_array else [value]:
            number += 1
            yield JsonRecord(fields=_flatten_record(record_value), number=number, line_number=line_number)


def split_document(value: Any) -> Iterable[Any]:
    """Return the records of a JSON document: an array, an object of records or of columns, or one record."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        return [value]
    members = list(value.values())
    if len(members) > 1 and all(isinstance(member, dict) for member in members):
        return _split_nested_objects(value)
    arrays = [member for member in members if isinstance(member, list) and member and isinstance(member[0], dict)]
    has_own_text = any(isinstance(member, str) and is_running_text(member) for member in members)
    if len(arrays) == 1 and not has_own_text:
        return arrays[0]
    return [value]


def _split_nested_objects(objects: dict[str, dict[str, Any]]) -> Iterable[Any]:
    """Return the records of pandas' default layout, `{column: {row: value}}`, or of `{id: record}`."""
    first_object, *other_objects = objects.values()
    if first_object and all(map(str.isdecimal, first_object)):
        row_keys = dict.fromkeys(key for column in objects.values() for key in column)
        return ({name: column.get(key) for name, column in objects.items()} for key in row_keys)
    if all(first_object.keys() & other.keys() for other in other_objects):
        return ({"id": key, **record} for key, record in objects.items())
    return [objects]


def _flatten_record(value: Any) -> Fields:
    """Return the fields of a record. A record that is a string or a list is its own `text` field."""
    return _flatten_value(value, "" if isinstance(value, dict) else "text", depth=0)


def _flatten_value(value: Any, path: str, depth: int) -> Fields:
    """Return the fields below `path`. The objects in a list give a list for each of their fields."""
    if depth > _MAX_DEPTH:
        return {path: "…"}
    fields: Fields = {}
    if isinstance(value, dict):
        for name, member in value.items():
            fields.update(_flatten_value(member, f"{path}.{name}" if path else name, depth + 1))
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        for item in value:
            for item_path, item_value in _flatten_value(item, path, depth + 1).items():
                fields.setdefault(item_path, []).append(item_value)
    else:
        fields[path] = value
    return fields
