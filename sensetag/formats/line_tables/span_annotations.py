"""Convert the span annotations that doccano, Prodigy and spaCy write to a record for each keyword."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sensetag.formats.common.table_reader import normalize_heading
from sensetag.formats.line_tables.schemas import SENTENCE_ALIASES

_ANNOTATION_KEYS = ("spans", "label", "labels", "entities")
_POSITION_ROLES = ("start", "offsets")


class _SpanAnnotation(NamedTuple):
    start: int
    end: int
    label: Any
    """None if the span has no label."""


def _parse_annotation(item: object) -> _SpanAnnotation | None:
    """Parse `[4, 8, "money"]`, or an object with `start` and `end` or with `start_offset` and `end_offset`."""
    match item:
        case [int(start), int(end), str(label)]:
            return _SpanAnnotation(start, end, label)
        case {"start": int(start), "end": int(end), **fields}:
            return _SpanAnnotation(start, end, fields.get("label"))
        case {"start_offset": int(start), "end_offset": int(end), **fields}:
            return _SpanAnnotation(start, end, fields.get("label"))
    return None


def _find_role_key(record: Mapping[str, Any], role: str) -> str | None:
    headings = (role, *SENTENCE_ALIASES[role])
    return next((key for key in record if normalize_heading(key) in headings), None)


def split_span_annotations(record: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Return a record with `start`, `end` and `sense` for each span that `record` lists, or else `record` itself.

    If `record` gives its keyword's position in another field, the spans are of something else, such as named entities.
    """
    for key in _ANNOTATION_KEYS:
        items = record.get(key)
        if not isinstance(items, list) or not items:
            continue
        annotations = list(filter(None, map(_parse_annotation, items)))
        other_fields = {name: value for name, value in record.items() if name != key}
        if len(annotations) == len(items) and not any(_find_role_key(other_fields, role) for role in _POSITION_ROLES):
            return _build_keyword_records(other_fields, annotations)
    return [record]


def _build_keyword_records(fields: Mapping[str, Any], annotations: list[_SpanAnnotation]) -> list[Mapping[str, Any]]:
    """Return a record for each distinct span. Several labels on one span are several senses."""
    labels_by_span: dict[tuple[int, int], list[Any]] = {}
    for start, end, label in annotations:
        labels = labels_by_span.setdefault((start, end), [])
        if label is not None:
            labels.append(label)
    id_key = _find_role_key(fields, "id")
    # Prodigy keeps the spans of a task that the annotator rejected or ignored.
    uses_labels = fields.get("answer") not in ("reject", "ignore") and not _find_role_key(fields, "sense")
    records: list[Mapping[str, Any]] = []
    for (start, end), labels in labels_by_span.items():
        record = {**fields, "start": start, "end": end}
        if uses_labels:
            record["sense"] = [str(label) for label in labels]
        if id_key and len(labels_by_span) > 1:
            record[id_key] = f"{fields[id_key]}:{start}"
        records.append(record)
    return records
