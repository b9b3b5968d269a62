"""Remove run-dependent content from recorded values, and abbreviate long values."""

import hashlib
import json
import math
import re
from pathlib import Path

MAX_FULL_ITEM_COUNT = 2
MAX_FULL_LIST_LENGTH = 250
MAX_FULL_MAPPING_SIZE = 24
MAX_FULL_STRING_LENGTH = 200
MAX_LINE_LENGTH = 200

TIMESTAMP_PATTERN = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|\+00:00)?"
RANDOM_ID_PATTERN = r"\b[0-9a-f]{20}\b"
PLACEHOLDER_BY_PATTERN = {
    r"(?<=/data/backups/).+": "<backup>",
    r"(?<=before restoring )[\d -]+": "<time>",
    TIMESTAMP_PATTERN: "<time>",
    RANDOM_ID_PATTERN: "<id>",
    r"\bnew-[0-9a-f]{12}\b": "new-<id>",
}
# Only the type of these members is recorded: they hold elapsed times, SQLite file sizes or error messages.
TYPE_ONLY_KEYS = {"hours", "lines_per_hour", "hours_left", "problem", "remedy"}
# These members are computed in float32, so their sixth digit depends on the CPU's BLAS kernel.
SINGLE_PRECISION_KEY_PATTERN = r"confidence|accuracy|(observed|alpha|kappa)_(low|high)"
BACKUP_SIZE_KEYS = {"bytes", "size"}
MESSAGE_LIST_KEYS = {"faults", "skipped"}


def compute_checksum(content):
    return hashlib.sha256(content).hexdigest()[:16]


def normalize_text(text):
    """Replace the working directory, timestamps and random ids with placeholders."""
    text = text.replace(str(Path.cwd()), "<cwd>")
    if text.endswith(".sensetag") or "<cwd>" in text or re.fullmatch(r"[\w.-]+(\\[\w. -]+)+", text):
        text = text.replace("\\", "/")
    for pattern, placeholder in PLACEHOLDER_BY_PATTERN.items():
        text = re.sub(pattern, placeholder, text)
    return text


def round_float(value):
    if not math.isfinite(value):
        return str(value)
    # The first rounding removes floating-point noise, which would otherwise decide ties in the second.
    return float(f"{round(value, 11):.6g}") + 0.0


def normalize_member(mapping, key):
    value = mapping[key]
    is_backup_size = key in BACKUP_SIZE_KEYS and "occasion" in mapping
    if key in TYPE_ONLY_KEYS or is_backup_size:
        return f"<{type(value).__name__}>"
    if isinstance(value, float) and re.fullmatch(SINGLE_PRECISION_KEY_PATTERN, key):
        return round(round(value, 5), 3) + 0.0
    if key in MESSAGE_LIST_KEYS and isinstance(value, list):
        return "<messages>" if value else []
    return normalize(value)


def normalize(value):
    """Return a copy of the JSON value `value` that is equal across runs."""
    if isinstance(value, str):
        return normalize_text(value)
    if isinstance(value, float):
        return round_float(value)
    if isinstance(value, list):
        return [normalize(item) for item in value]
    if isinstance(value, dict):
        return {normalize_text(key): normalize_member(value, key) for key in value}
    return value


def abbreviate(value):
    """Replace each long list, mapping or string in `value` with its first items, its length and its checksum."""
    if not isinstance(value, str | list | dict):
        return value
    serialized = json.dumps(value, sort_keys=True)
    summary = f"<length {len(value)}, checksum {compute_checksum(serialized.encode())}>"
    if isinstance(value, str):
        return value if len(value) <= MAX_FULL_STRING_LENGTH else value[:MAX_FULL_STRING_LENGTH] + summary
    if isinstance(value, dict):
        if len(value) <= MAX_FULL_MAPPING_SIZE:
            return {key: abbreviate(item) for key, item in value.items()}
        first_keys = sorted(value)[:MAX_FULL_ITEM_COUNT]
        return {key: abbreviate(value[key]) for key in first_keys} | {"...": summary}
    if len(value) <= 1 or len(serialized) <= MAX_FULL_LIST_LENGTH:
        return [abbreviate(item) for item in value]
    has_large_items = len(json.dumps(value[0])) > MAX_FULL_LIST_LENGTH
    item_count = 1 if has_large_items else MAX_FULL_ITEM_COUNT
    return [*map(abbreviate, value[:item_count]), summary]


def format_json(value, indent=""):
    """Serialize `value` with sorted keys, and with each short container on one line."""
    single_line = json.dumps(value, ensure_ascii=False, sort_keys=True)
    if len(single_line) <= MAX_LINE_LENGTH or not isinstance(value, list | dict):
        return single_line
    inner_indent = indent + " "
    if isinstance(value, list):
        items = [format_json(item, inner_indent) for item in value]
        brackets = "[]"
    else:
        items = [f"{json.dumps(key)}: {format_json(value[key], inner_indent)}" for key in sorted(value)]
        brackets = "{}"
    body = ",\n".join(inner_indent + item for item in items)
    return f"{brackets[0]}\n{body}\n{indent}{brackets[1]}"
