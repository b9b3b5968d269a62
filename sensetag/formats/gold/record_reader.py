"""Read the records that `record_writer` writes, from JSON Lines or Parquet."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import MAX_IN_MEMORY_BYTES, InputFile, check_compression_ratio
from sensetag.formats.common import json_text
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.concordances import concordance_text
from sensetag.formats.corpora.rows import json_records
from sensetag.language.rules import Language
from sensetag.records.lexicon import build_lemma_name
from sensetag.records.tags import ImportedLabel, ImportedLines, StandoffLine
from sensetag.records.text.layout import are_spans_ordered, compute_hull
from sensetag.records.text.lines import Document, Line
from sensetag.records.text.running_text import build_line_from_spans

type _RawRecord = Mapping[str, Any]
"""A JSON object or a Parquet row, not yet validated."""

_EXPORT_KEYS = frozenset(("annotators", "check", "silver", "sense1"))
_RECORD_ARRAY_START = re.compile(r'\s*\[\s*\{\s*"')
_DETECTION_LINES = 3
_MAX_PARQUET_BATCH_ROWS = 1000


class _KeywordOffsetError(Exception):
    """A record's `start` and `end` do not delimit its keyword, or do not enclose its `spans`."""


def is_parquet(source: InputFile) -> bool:
    """Return whether `source` starts with Parquet's magic number."""
    return source.head_bytes.startswith(b"PAR1")


def _is_record_array(source: InputFile) -> bool:
    return bool(_RECORD_ARRAY_START.match("".join(source.head_lines[:_DETECTION_LINES])))


def is_record_file(source: InputFile) -> bool:
    """Return whether `source` is Parquet, a JSON array of objects, or JSON Lines other than a KonText concordance."""
    if is_parquet(source) or _is_record_array(source):
        return True
    first_line = "".join(source.head_lines[:1])
    return first_line.lstrip().startswith("{") and not concordance_text.is_kontext_jsonl(source)


def is_exported_file(source: InputFile) -> bool:
    """Return whether the first record has a key that only sensetag's exports have, or there is no record."""
    for _, row in iter_numbered_rows(source):
        try:
            record = json_text.parse_json(row) if isinstance(row, str) else row
        except ValueError:
            continue
        match record:
            case {"labels": [{"annotator": _}, *_]}:
                return True
        return isinstance(record, Mapping) and not _EXPORT_KEYS.isdisjoint(record)
    return True


def read_record_file(source: InputFile, context: ReadContext) -> ImportedLines:
    """Read the lines and labels of a JSON Lines or Parquet file. WiC pairs and silver data are rejected."""
    imported = ImportedLines()
    for row_number, row in iter_numbered_rows(source):
        try:
            record = json_text.parse_json(row) if isinstance(row, str) else row
            if "sense1" in record or "sentence1" in record:
                raise InputError(source.name, "holds WiC pairs, which are not whole lines. Import another export.")
            if record.get("silver"):
                raise InputError(source.name, "is silver data, which is unchecked and cannot be imported as tags.")
            _add_record(record, imported, context.get_language())
        except _KeywordOffsetError:
            message = "start and end do not mark the keyword in the text. Count them in code points, from 0."
            context.bad_rows.report_row(BadRowError(source.name, message, row_number))
        except ValueError, TypeError, KeyError, AttributeError, OverflowError:
            message = "a line is an object with an id, a lemma, its text, and the start and end of its keyword."
            context.bad_rows.report_row(BadRowError(source.name, f"{message} Correct this record.", row_number))
    return imported


def iter_numbered_rows(source: InputFile) -> Iterator[tuple[int, str | _RawRecord]]:
    """Yield each record of Parquet or of a JSON document, or each non-blank line of unparsed JSON, with its number."""
    if is_parquet(source):
        yield from enumerate(iter_parquet_rows(source), 1)
        return
    if _is_record_array(source) or not json_records.has_record_per_line(source):
        yield from _read_document_records(source)
        return
    for line_number, line in source.iter_numbered_lines():
        if line.strip():
            yield line_number, line.lstrip("\ufeff")


def _read_document_records(source: InputFile) -> list[tuple[int, _RawRecord]]:
    text = source.read_decoded_text()
    try:
        if _is_record_array(source):
            return json_text.parse_numbered_items(text)
        return list(enumerate(json_records.split_document(json_text.parse_json(text)), 1))
    except ValueError as error:
        problem = f"this is not valid JSON ({getattr(error, 'msg', error)}). Correct it."
        raise InputError(source.name, problem, getattr(error, "lineno", None)) from error


def iter_parquet_rows(source: InputFile) -> Iterator[_RawRecord]:
    """Yield the rows of a Parquet file, within the limit on its compression ratio.

    A dictionary-encoded value is stored once but may occur in every row, so the decoded batches are measured as well
    as the declared column sizes.
    """
    import pyarrow as pa
    import pyarrow.parquet as pq

    compressed_size = source.size * source.compressed_proportion
    try:
        parquet_file = pq.ParquetFile(pa.BufferReader(source.read_bytes()))
        # The initial 1 keeps the maximum defined and nonzero.
        column_sizes = [1]
        for group_index in range(parquet_file.num_row_groups):
            row_group = parquet_file.metadata.row_group(group_index)
            for column_index in range(row_group.num_columns):
                column = row_group.column(column_index)
                column_sizes.append(column.total_uncompressed_size + column.num_values)
        check_compression_ratio(source.name, compressed_size, sum(column_sizes))

        batch_size = min(_MAX_PARQUET_BATCH_ROWS, MAX_IN_MEMORY_BYTES // max(column_sizes))
        decoded_size = 0
        for batch in parquet_file.iter_batches(max(1, batch_size)):
            decoded_size += batch.nbytes
            check_compression_ratio(source.name, compressed_size, decoded_size)
            yield from batch.to_pylist()
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(source.name, "is not a readable Parquet file. Get a fresh copy.") from error


def _add_record(record: _RawRecord, imported: ImportedLines, language: Language) -> None:
    """Add a record's line and labels to `imported`. A record with no text is a stand-off line."""
    line_id = _parse_string(record["id"])
    lemma = build_lemma_name(_parse_string(record["lemma"]), language=language)
    document_id = _parse_string(record["document"]) if record.get("document") else ""
    labels = _parse_labels(record, line_id)
    if "text" in record:
        imported.lines.append(_build_line(record, line_id, lemma, document_id))
    else:
        standoff_line = StandoffLine(
            id=line_id,
            lemma=lemma,
            document=document_id,
            token_position=_parse_integer(record["token"] or 0),
            token_count=_parse_integer(record["tokens"]),
            checksum=record["check"],
            token_spans=record.get("token_spans") or "",
        )
        imported.standoff_lines.append(standoff_line)

    if "annotators" in record:
        imported.has_export_layout = True
        imported.has_raw_labels = "labels" in record
    imported.labels += labels


def _parse_labels(record: _RawRecord, line_id: str) -> list[ImportedLabel]:
    labels = []
    votes = [(_parse_string(vote["annotator"]), vote["senses"]) for vote in record.get("labels") or ()]
    if not votes:
        votes = [("", record.get("senses", record.get("sense")))]
    for annotator, raw_senses in votes:
        if senses := _parse_senses(raw_senses):
            label = ImportedLabel(line_id=line_id, annotator=annotator, senses=senses, has_exact_ids=True)
            labels.append(label)
    return labels


def _build_line(record: _RawRecord, line_id: str, lemma: str, document_id: str) -> Line:
    """Build a line from a record's text, keyword offsets and metadata."""
    text = _parse_string(record["text"])
    start = _parse_integer(record["start"])
    end = _parse_integer(record["end"])
    keyword = text[start:end]
    if not 0 <= start < end <= len(text) or not keyword.strip():
        raise _KeywordOffsetError
    if _parse_string(record.get("keyword", keyword)) != keyword:
        raise _KeywordOffsetError
    raw_spans = record.get("spans")
    # Other tools use this key for a list of objects.
    if not isinstance(raw_spans, list) or not raw_spans or not isinstance(raw_spans[0], list):
        raw_spans = [(start, end)]
    spans = [(_parse_integer(span_start), _parse_integer(span_stop)) for span_start, span_stop in raw_spans]
    if not are_spans_ordered(spans, end) or compute_hull(spans) != (start, end):
        raise _KeywordOffsetError

    metadata = {}
    for name, value in (record.get("metadata") or {}).items():
        if value and str(value).strip():
            metadata[_parse_string(name)] = _parse_string(str(value))
    document = Document(id=document_id, metadata=metadata)
    return build_line_from_spans(line_id, lemma, document, text, spans)


def _parse_string(value: object) -> str:
    """Return a non-blank string or an integer as a string, with NUL characters replaced."""
    text = str(value) if type(value) in (str, int) else ""
    if not text.strip():
        raise TypeError("expected a non-blank string or an integer")
    return text.replace("\0", "\ufffd")


def _parse_integer(value: Any) -> int:
    """Return `value` as an integer. pandas writes 12.0 for 12 in a column that has a missing value."""
    float_value = float(value)
    if not float_value.is_integer():
        raise ValueError(f"expected an integer; got {float_value}")
    return int(float_value)


def _parse_senses(value: object) -> tuple[str, ...]:
    """Return the distinct sense ids in a list, a single value or None, with whitespace collapsed."""
    sense_ids = [" ".join(_parse_string(sense).split()) for sense in json_text.coerce_to_list(value)]
    return tuple(dict.fromkeys(sense_ids))
