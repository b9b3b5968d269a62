"""Parse untrusted JSON. Every reader of a user's JSON file uses this module."""

import json
import re
from typing import Any

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_ITEM_SEPARATOR = re.compile(r"\s*[\[,]\s*")


def parse_json(text: str) -> Any:
    """Parse `text`. Raise `ValueError` for invalid syntax, excessive nesting or an unpaired surrogate."""
    try:
        value = json.loads(text)
        if _SURROGATE_ESCAPE.search(text):
            # JSON can escape half of a surrogate pair, which is not valid Unicode. Encoding it raises.
            json.dumps(value, ensure_ascii=False).encode()
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return value


def parse_numbered_items(text: str) -> list[tuple[int, Any]]:
    """Parse a JSON array. Return each item with its first line's number, or with its position if items share a line."""
    items = parse_json(text)
    decoder = json.JSONDecoder()
    line_numbers = []
    line_number = 1
    start = 0
    stop = 0
    while separator := _ITEM_SEPARATOR.match(text, stop):
        line_number += text.count("\n", start, separator.end())
        line_numbers.append(line_number)
        start = separator.end()
        _, stop = decoder.raw_decode(text, start)
    if len(set(line_numbers)) < len(items):
        return list(enumerate(items, 1))
    return list(zip(line_numbers, items, strict=True))


def coerce_to_list(value: Any) -> list[Any]:
    """Return as a list a field that may be a list, a scalar, null or an empty string."""
    if isinstance(value, list):
        return value
    if value in (None, ""):
        return []
    return [value]
