"""Read vertical files: one token per line in tab-separated columns, with XML-like tags for structure."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.errors import BadRowError
from sensetag.files.sources import InputFile
from sensetag.formats.corpora.corpus_items import ParsedItem
from sensetag.formats.corpora.omissions import Omission
from sensetag.formats.corpora.token_rows import convert_mask_to_numpy, match_rows, prefetch_row_blocks, unquote_rows
from sensetag.formats.corpora.verticals.column_detection import ColumnRole
from sensetag.formats.corpora.verticals.vertical_layout import VerticalLayout, is_vertical
from sensetag.formats.corpora.verticals.vertical_structures import (
    INLINE_TEXT_PATTERN,
    STRUCTURE_TAG_PATTERN,
    RowKind,
    VerticalStructures,
)
from sensetag.formats.corpora.word_counts import count_words, strip_tags
from sensetag.records.text.reader_options import DetectedFormat, ReaderOptions
from sensetag.records.text.tokens import TokenBlock

_BAD_ROW_REMEDY = "Correct the line, or specify the columns (--columns)."


def matches_format(source: InputFile) -> bool:
    """Return whether `source` has the suffix or the content of a vertical file."""
    return source.path.suffix.lower() in (".vrt", ".vert") or is_vertical(source)


def read_corpus_file(
    source: InputFile, options: ReaderOptions, detected_format: DetectedFormat
) -> Iterator[ParsedItem]:
    """Yield the file's tokens. A row that has too few columns or no word gives an error instead."""
    layout = VerticalLayout(source, options)
    detected_format.record_options(
        columns=layout.column_description,
        document=layout.structures.document_element,
        sentence=",".join(sorted(layout.structures.sentence_elements)),
    )
    # Each block is dictionary-encoded, so that every distinct row is parsed once.
    for first_line_number, encoded_rows in prefetch_row_blocks(source, pc.dictionary_encode):
        distinct_rows = pc.ascii_rtrim(encoded_rows.dictionary, "\n")
        if layout.spreadsheet_separator:
            distinct_rows = unquote_rows(distinct_rows, layout.spreadsheet_separator)
        row_indices = encoded_rows.indices.to_numpy()
        row_kinds = _classify_rows(layout, distinct_rows)
        is_type = row_kinds == RowKind.TOKEN
        _record_seen_structures(row_kinds[~is_type], options, detected_format)

        fields = layout.split_fields(distinct_rows.filter(is_type))
        if problem_by_type := _find_invalid_types(layout, fields):
            invalid_row_indices = np.flatnonzero(is_type)[list(problem_by_type)]
            problem_by_row = dict(zip(invalid_row_indices.tolist(), problem_by_type.values(), strict=True))
            for line_index in np.flatnonzero(np.isin(row_indices, invalid_row_indices)).tolist():
                problem = f"{problem_by_row[row_indices[line_index]]}. {_BAD_ROW_REMEDY}"
                yield BadRowError(source.name, problem, first_line_number + line_index)
            row_kinds[invalid_row_indices] = RowKind.IGNORED
            is_type[invalid_row_indices] = False
            fields = layout.split_fields(distinct_rows.filter(is_type))

        is_token = is_type[row_indices]
        type_index_by_row = np.cumsum(is_type, dtype=np.int32) - 1
        # These arrays have one element for each line that is not a token. An offset is that of the next token.
        markup_line_indices = np.flatnonzero(~is_token)
        markup_offsets = markup_line_indices - np.arange(len(markup_line_indices))
        markup_row_indices = row_indices[markup_line_indices]
        markup_kinds = row_kinds[markup_row_indices]

        distinct_markup_indices = np.flatnonzero(~is_type)
        has_inline_text = match_rows(distinct_rows.take(distinct_markup_indices), INLINE_TEXT_PATTERN)
        if has_inline_text.any():
            is_inline = np.isin(markup_row_indices, distinct_markup_indices[has_inline_text])
            inline_row_indices = markup_row_indices[is_inline]
            yield Omission("between tags on one line", _count_inline_words(distinct_rows, inline_row_indices))

        has_metadata = (markup_kinds == RowKind.DOCUMENT) | (markup_kinds == RowKind.OUTER_ELEMENT)
        metadata_rows = distinct_rows.take(markup_row_indices[has_metadata]).to_pylist()
        start_tags = zip(markup_offsets[has_metadata].tolist(), metadata_rows, strict=True)
        yield TokenBlock(
            types=layout.build_types(fields),
            type_indices=type_index_by_row[row_indices[is_token]],
            sentence_starts=_find_sentence_starts(layout.structures, markup_kinds, markup_offsets, first_line_number),
            documents=list(layout.structures.parse_documents(start_tags, source.path.stem)),
            no_space_offsets=markup_offsets[markup_kinds == RowKind.GLUE],
        )


def _classify_rows(layout: VerticalLayout, rows: pa.Array) -> np.ndarray:
    """Return the `RowKind` of each row. Only tags, blank rows and the preamble are classified in Python."""
    is_markup = match_rows(rows, rf"{STRUCTURE_TAG_PATTERN}|^\s*$")
    if layout.preamble:
        is_markup = is_markup | convert_mask_to_numpy(pc.is_in(rows, pa.array(layout.preamble)))
    row_kinds = np.full(len(rows), RowKind.TOKEN, np.uint8)
    row_kinds[is_markup] = list(map(layout.structures.classify_row, rows.filter(is_markup).to_pylist()))
    return row_kinds


def _record_seen_structures(row_kinds: np.ndarray, options: ReaderOptions, detected_format: DetectedFormat) -> None:
    """Record which of the elements that `options` names occur in `row_kinds`."""
    if options.document and RowKind.DOCUMENT in row_kinds:
        detected_format.seen_structures.add(options.document)
    if options.sentence and (RowKind.SENTENCE_BREAK in row_kinds or options.sentence == options.document):
        detected_format.seen_structures.add(options.sentence)


def _find_invalid_types(layout: VerticalLayout, fields: pa.Array) -> dict[int, str]:
    """Return the problem of each invalid row of `fields`, by its index."""
    is_complete = pc.list_value_length(fields).to_numpy() >= layout.column_count
    short_indices = np.flatnonzero(~is_complete).tolist()
    problem_by_index = dict.fromkeys(short_indices, f"expected the columns {layout.column_description}")
    complete_fields = fields.filter(is_complete) if short_indices else fields
    words = pc.list_element(complete_fields, layout.column_indices[ColumnRole.WORD])
    is_empty = convert_mask_to_numpy(pc.equal(words, ""))
    if is_empty.any():
        problem_by_index |= dict.fromkeys(np.flatnonzero(is_complete)[is_empty].tolist(), "the word is empty")
    return problem_by_index


def _count_inline_words(rows: pa.Array, row_indices: np.ndarray) -> int:
    """Return the number of words in the lines `row_indices`, which are markup such as `<head>A title</head>`."""
    return sum(count_words(strip_tags(row)) for row in rows.take(row_indices).to_pylist())


def _find_sentence_starts(
    structures: VerticalStructures, markup_kinds: np.ndarray, markup_offsets: np.ndarray, first_line_number: int
) -> np.ndarray:
    """Return the offsets at which markup starts a sentence. Blank rows before the file's first token do not."""
    starts_sentence = markup_kinds == RowKind.SENTENCE_BREAK
    if structures.document_element in structures.sentence_elements:
        starts_sentence |= markup_kinds == RowKind.DOCUMENT
    follows_token = (markup_offsets > 0) | (first_line_number > 1)
    starts_sentence |= (markup_kinds == RowKind.BLANK) & follows_token
    return markup_offsets[starts_sentence]
