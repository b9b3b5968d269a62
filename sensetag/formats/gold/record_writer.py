"""Write tagged lines as records, in JSON Lines or Parquet."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain, islice
from pathlib import Path

from sensetag.formats.gold.standoff import locate_gold_line
from sensetag.records.export import ExportPartition
from sensetag.records.gold import GoldTag, Vote
from sensetag.records.text.layout import compute_hull
from sensetag.records.text.lines import Line

type JsonObject = dict[str, object]

_encode_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_PARQUET_ROW_GROUP_SIZE = 10_000
_EMPTY_TABLE_COLUMNS = ("id", "lemma", "senses", "labels")


def build_line_record(line: Line, senses: Sequence[str], language: str) -> JsonObject:
    """Return the record of `line`. Its `start` and `end` are the keyword's offsets in `text`, in code points.

    They enclose all the `spans` of a discontinuous keyword.
    """
    text, spans = line.compute_text_and_spans()
    start, stop = compute_hull(spans)
    return {
        "id": line.id,
        "lemma": line.lemma,
        "senses": senses,
        "text": text,
        "start": start,
        "end": stop,
        "keyword": text[start:stop],
        "spans": spans,
        "language": language,
        "document": line.document.id,
        "metadata": line.document.metadata,
    }


def write_records(records: Iterable[JsonObject], path: Path) -> int:
    """Write `records` as JSON Lines, and return how many were written."""
    record_count = 0
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for record in records:
            file.write(_encode_json(record) + "\n")
            record_count += 1
    return record_count


def write_jsonl(partition: ExportPartition, path: Path, include_votes: bool = False) -> None:
    """Write one record per line. With `include_votes`, each lists every annotator's tag under `labels`."""
    write_records(_iter_records(partition, include_votes), path)


def write_parquet(partition: ExportPartition, path: Path, include_votes: bool = False) -> None:
    """Write the same records as `write_jsonl`, as Parquet."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    string_list_type = pa.list_(pa.string())
    vote_type = pa.struct([("annotator", pa.string()), ("senses", string_list_type), ("origin", pa.string())])
    column_types = {
        **dict.fromkeys(("start", "end", "token", "tokens", "annotators"), pa.int64()),
        "senses": string_list_type,
        "spans": pa.list_(pa.list_(pa.int64())),
        "metadata": pa.struct([(name, pa.string()) for name in partition.metadata_fields]),
        "labels": pa.list_(vote_type),
    }

    records = _iter_records(partition, include_votes)
    # The labels file has no records if every line has only the lead's ruling.
    first_records = list(islice(records, 1))
    column_names = list(first_records[0] if first_records else _EMPTY_TABLE_COLUMNS)
    if not partition.metadata_fields:
        # Parquet cannot store a struct with no fields.
        column_names = [name for name in column_names if name != "metadata"]
    schema = pa.schema((name, column_types.get(name, pa.string())) for name in column_names)

    with path.open("wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for row_group in batched(chain(first_records, records), _PARQUET_ROW_GROUP_SIZE, strict=False):
            writer.write_table(pa.Table.from_pylist(list(row_group), schema))


def _iter_records(partition: ExportPartition, include_votes: bool) -> Iterator[JsonObject]:
    """Yield each line's record, with every metadata field: Hugging Face's loader infers columns from the first rows."""
    empty_metadata = dict.fromkeys(partition.metadata_fields, "")
    for tag, line in partition.iter_lines():
        if partition.options.standoff:
            record = _build_standoff_record(tag, line, partition)
        else:
            record = build_line_record(line, tag.senses, partition.language)
            record["metadata"] = {**empty_metadata, **line.document.metadata}
        if not partition.has_span_fields:
            del record["token_spans" if partition.options.standoff else "spans"]
        record["annotators"] = len(tag.votes)
        if include_votes:
            record["labels"] = [_serialize_vote(vote) for vote in tag.votes]
        yield record


def _build_standoff_record(tag: GoldTag, line: Line, partition: ExportPartition) -> JsonObject:
    """Return the record of `line` with a position instead of text."""
    document, position = locate_gold_line(tag, line, partition.moved_lines)
    return {
        "id": line.id,
        "lemma": line.lemma,
        "senses": tag.senses,
        "document": document,
        "token": position.token,
        "tokens": position.tokens,
        "check": position.check,
        "token_spans": position.token_spans,
    }


def _serialize_vote(vote: Vote) -> JsonObject:
    """Return one element of a record's `labels`."""
    return {"annotator": vote.annotator, "senses": vote.senses, "origin": vote.origin}
