"""Write the line table and the dictionary table."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from sensetag.formats.common import csv_writer, xlsx_writer
from sensetag.formats.gold.line_table_reader import ESCAPED_PIPE, is_reserved_column
from sensetag.formats.gold.standoff import locate_gold_line
from sensetag.formats.line_tables.record_sheet import METADATA_PREFIX
from sensetag.formats.line_tables.schemas import EXACT_TEXT_COLUMNS, ORIGIN_COLUMN, TOKEN_SPANS_COLUMN
from sensetag.records.export import ExportPartition
from sensetag.records.text.layout import compute_hull, format_spans

_TEXT_COLUMNS = ("left", "keyword", "right")
_STANDOFF_COLUMNS = ("instance", "token", "tokens", "check")
_VOTE_COLUMNS = ("annotator", "sense", ORIGIN_COLUMN)
_TEXT_COLUMN_WIDTHS = (14, 14, 60, 14, 60, 24, 14)
_STANDOFF_COLUMN_WIDTHS = (14, 14)


def write_csv(partition: ExportPartition, path: Path, include_votes: bool = False) -> None:
    """Write the line table as CSV: one row per line, or one per line and annotator if `include_votes` is true."""
    csv_writer.write_csv_rows(_iter_rows(partition, include_votes), path)


def write_xlsx(partition: ExportPartition, path: Path, include_votes: bool = False) -> None:
    """Write the same rows as `write_csv`, as a workbook."""
    column_widths = _STANDOFF_COLUMN_WIDTHS if partition.options.standoff else _TEXT_COLUMN_WIDTHS
    xlsx_writer.write_xlsx_rows(_iter_rows(partition, include_votes), path, column_widths)


def write_senses(partition: ExportPartition, path: Path) -> None:
    """Write the dictionary table as CSV, with one row per sense."""
    rows = [["lemma", "id", "gloss", "parent", "examples"]]
    for lemma in partition.gold_lemmas:
        for sense in lemma.senses:
            rows.append([lemma.lemma, sense.id, sense.gloss, sense.parent, "|".join(sense.examples)])
    csv_writer.write_csv_rows(rows, path)


def list_column_names(partition: ExportPartition) -> list[str]:
    """Return the header of the line table."""
    return _build_header(partition, include_votes=False)


def _list_field_names(partition: ExportPartition) -> list[str]:
    """Return the metadata fields that have a column of their own."""
    if partition.options.standoff:
        return []
    return [name for name in partition.metadata_fields if name != "document"]


def _iter_rows(partition: ExportPartition, include_votes: bool) -> Iterator[Sequence[object]]:
    """Yield the header, and then the data rows."""
    is_standoff = partition.options.standoff
    field_names = _list_field_names(partition)
    yield _build_header(partition, include_votes)

    context_cells: Sequence[object]
    for tag, line in partition.iter_lines():
        document = tag.document
        if is_standoff:
            document, position = locate_gold_line(tag, line, partition.moved_lines)
            context_cells = [tag.instance, position.token, position.tokens, position.check]
            span_cells = [position.token_spans]
        else:
            text, spans = line.compute_text_and_spans()
            start, stop = compute_hull(spans)
            context_cells = [text[:start].strip(), text[start:stop].strip(), text[stop:].strip()]
            span_cells = [text, format_spans(spans)]
        last_cells = [line.document.metadata.get(name, "") for name in field_names]
        if partition.has_span_fields:
            last_cells += span_cells

        if include_votes:
            for vote in tag.votes:
                vote_cells = (vote.annotator, _join_senses(vote.senses), vote.origin)
                yield [line.id, line.lemma, *context_cells, *vote_cells, document, *last_cells]
        else:
            yield [line.id, line.lemma, *context_cells, _join_senses(tag.senses), document, *last_cells]


def _build_header(partition: ExportPartition, include_votes: bool) -> list[str]:
    """Return the column headings, with one per metadata field."""
    is_standoff = partition.options.standoff
    context_columns = _STANDOFF_COLUMNS if is_standoff else _TEXT_COLUMNS
    sense_columns = _VOTE_COLUMNS if include_votes else ("sense",)
    header = ["id", "lemma", *context_columns, *sense_columns, "document"]
    span_columns: Sequence[str] = ()
    if partition.has_span_fields:
        span_columns = (TOKEN_SPANS_COLUMN,) if is_standoff else EXACT_TEXT_COLUMNS
    for name in _list_field_names(partition):
        prefix = METADATA_PREFIX if is_reserved_column(name) else ""
        header.append(prefix + name)
    return [*header, *span_columns]


def _join_senses(sense_ids: Sequence[str]) -> str:
    """Join `sense_ids` with `|`, escaping any `|` inside an id."""
    return "|".join([sense_id.replace("|", ESCAPED_PIPE) for sense_id in sense_ids])
