"""The reader for each corpus format, and the detection of a file's format."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from sensetag.files.sources import InputFile
from sensetag.formats.common.workbooks import is_workbook
from sensetag.formats.corpora import bnc, plain_text, semcor, tagged_text, tei, text_table, unified, unsupported_formats
from sensetag.formats.corpora.conllu import corpus_reader as conllu_reader
from sensetag.formats.corpora.conllu import row_blocks as conllu_rows
from sensetag.formats.corpora.corpus_items import CorpusItem
from sensetag.formats.corpora.documents import html_files, pdf_files
from sensetag.formats.corpora.rows import json_records, json_texts, numbered_lines
from sensetag.formats.corpora.unsupported_formats import UnsupportedFormat
from sensetag.formats.corpora.verticals import vertical
from sensetag.records.text.reader_options import DetectedFormat, ReaderOptions

type ReadFunction = Callable[[InputFile, ReaderOptions, DetectedFormat], Iterator[CorpusItem]]

_COLUMN_CHECK_LINES = 200
_MIN_COMPLETE_ROW_PROPORTION = 0.9


class CorpusFormat(StrEnum):
    """The keys of `CORPUS_FORMATS`."""

    BNC = "bnc"
    TEI = "tei"
    SEMCOR = "semcor"
    UNIFIED = "unified"
    JSONL = "jsonl"
    HTML = "html"
    PDF = "pdf"
    NUMBERED = "numbered"
    CONLLU = "conllu"
    TABLE = "table"
    TAGGED = "tagged"
    VERTICAL = "vertical"
    TEXT = "text"


@dataclass(frozen=True)
class FormatReader:
    """The functions that recognize and read one corpus format."""

    matches_format: Callable[[InputFile], bool]
    read_file: ReadFunction


def _ignore_options(read_file: Callable[[InputFile], Iterator[CorpusItem]]) -> ReadFunction:
    """Adapt a reader that has no options to the signature of `ReadFunction`."""
    return lambda source, _options, _detected_format: read_file(source)


READERS = {
    CorpusFormat.BNC: FormatReader(bnc.matches_format, _ignore_options(bnc.read_corpus_file)),
    CorpusFormat.TEI: FormatReader(tei.matches_format, _ignore_options(tei.read_corpus_file)),
    CorpusFormat.UNIFIED: FormatReader(unified.matches_format, _ignore_options(unified.read_corpus_file)),
    CorpusFormat.PDF: FormatReader(pdf_files.matches_format, _ignore_options(pdf_files.read_corpus_file)),
    CorpusFormat.HTML: FormatReader(html_files.has_html_suffix, _ignore_options(html_files.read_corpus_file)),
    CorpusFormat.JSONL: FormatReader(json_records.is_json, json_texts.read_corpus_file),
    CorpusFormat.SEMCOR: FormatReader(semcor.matches_format, _ignore_options(semcor.read_corpus_file)),
    CorpusFormat.CONLLU: FormatReader(conllu_rows.matches_format, _ignore_options(conllu_reader.read_corpus_file)),
    CorpusFormat.TABLE: FormatReader(text_table.matches_format, text_table.read_corpus_file),
    CorpusFormat.TAGGED: FormatReader(tagged_text.matches_format, _ignore_options(tagged_text.read_corpus_file)),
    CorpusFormat.NUMBERED: FormatReader(numbered_lines.matches_format, numbered_lines.read_corpus_file),
    CorpusFormat.VERTICAL: FormatReader(vertical.matches_format, vertical.read_corpus_file),
    CorpusFormat.TEXT: FormatReader(plain_text.matches_format, _ignore_options(plain_text.read_corpus_file)),
}
"""Detection tries the formats in this order."""


def detect_format(source: InputFile, options: ReaderOptions) -> CorpusFormat | UnsupportedFormat | None:
    """Return the format of `source` from its name, its content and `options`, or None if it is unknown."""
    if pdf_files.matches_format(source):
        return CorpusFormat.PDF
    if plain_text.is_word_document(source):
        return CorpusFormat.TEXT
    if is_workbook(source) and source.path.suffix.lower() == ".xlsx":
        return CorpusFormat.TABLE
    if binary_format := unsupported_formats.identify_binary_format(source):
        return binary_format
    if options.format:
        return CorpusFormat(options.format)
    if options.text_column and text_table.has_table_suffix(source):
        return CorpusFormat.TABLE
    if html_files.is_html_document(source):
        return CorpusFormat.HTML
    if markup_format := unsupported_formats.identify_text_format(source):
        return markup_format

    for corpus_format, reader in READERS.items():
        if corpus_format == CorpusFormat.NUMBERED and options.columns:
            continue
        if corpus_format != CorpusFormat.TEXT and reader.matches_format(source):
            return corpus_format
    return _detect_fallback_format(source, options)


def _detect_fallback_format(source: InputFile, options: ReaderOptions) -> CorpusFormat | UnsupportedFormat | None:
    """Return the format of a file that no reader of a structured format recognizes. `options` may imply one."""
    if options.columns and (source.is_explicit or _has_columns(source, len(options.columns))):
        return CorpusFormat.VERTICAL
    if options.text_column and source.is_explicit:
        return CorpusFormat.TABLE
    if html_files.is_html_fragment(source):
        return CorpusFormat.HTML
    if not plain_text.matches_format(source):
        return unsupported_formats.identify_xml_format(source)
    if text_table.has_table_suffix(source):
        return CorpusFormat.TABLE
    return unsupported_formats.identify_misleading_text(source) or CorpusFormat.TEXT


def _has_columns(source: InputFile, column_count: int) -> bool:
    """Return whether nearly all of the first rows, markup excepted, have at least `column_count` cells."""
    rows = [line for line in source.head_lines[:_COLUMN_CHECK_LINES] if line[0] != "<"]
    complete_row_count = 0
    for row in rows:
        cells = row.split("\t") if "\t" in row else row.split()
        if len(cells) >= column_count:
            complete_row_count += 1
    return complete_row_count > _MIN_COMPLETE_ROW_PROPORTION * len(rows)
