"""Build concordance lines from corpus positions, decoding the sentences of all the lines in one batch."""

from itertools import repeat
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.index.arrays import compute_membership_mask, concatenate_ranges
from sensetag.index.corpus_index import CorpusIndex
from sensetag.records.text.layout import Span, encode_gap, encode_layout
from sensetag.records.text.lines import (
    NO_SPACE_SEPARATOR,
    SPACE_SEPARATOR,
    Line,
    Sentence,
    build_line_id,
    compute_passage_range,
)

MAX_CONTEXT_TOKENS = 400
"""The maximum number of tokens kept on each side of the keyword: some corpora have no sentence boundaries."""


class _PassageSentences(NamedTuple):
    """The sentences of a batch of lines, ordered by line. Each array has one element per sentence."""

    starts: np.ndarray
    stops: np.ndarray
    line_indices: np.ndarray
    """The line to which the sentence belongs."""


def _join_tokens(
    values: pa.Array, value_indices: np.ndarray, last_tokens: np.ndarray, no_space_after: np.ndarray | None = None
) -> list[str]:
    """Return the tokens `values[value_indices]`, joined into one string per sentence.

    `last_tokens` holds the index of each sentence's last token, and `no_space_after` is a mask of the tokens that
    have no space after them. Once each token ends in a separator, Arrow's data buffer is already the joined text,
    and only needs new offsets.
    """
    tokens = pc.binary_join_element_wise(values, "", SPACE_SEPARATOR).take(value_indices)
    _, offset_buffer, data_buffer = tokens.buffers()
    token_stops = np.frombuffer(offset_buffer, np.int32)[1 : len(tokens) + 1]
    text_bytes = np.frombuffer(data_buffer, np.uint8)[: token_stops[-1]].copy()
    if no_space_after is not None:
        text_bytes[token_stops[no_space_after] - 1] = ord(NO_SPACE_SEPARATOR)

    # The new offsets delimit each sentence and then its trailing separator, so every second string is discarded.
    sentence_stops = token_stops[last_tokens]
    offsets = np.concatenate([[0], np.column_stack([sentence_stops - 1, sentence_stops]).ravel()], dtype=np.int32)
    strings = pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text_bytes))
    return strings.to_pylist()[::2]


def _decode_sentences(
    index: CorpusIndex, starts: np.ndarray, stops: np.ndarray, has_recorded_spacing: np.ndarray
) -> list[Sentence]:
    """Decode each range `start:stop` of the corpus as a sentence.

    `has_recorded_spacing` is a mask of the ranges whose document records its spacing. In the others, spacing is
    inferred from punctuation.
    """
    positions = concatenate_ranges(starts, stops)
    # Strings are read once per distinct type. `type_indices` holds each token's index into `distinct_types`.
    encoded = pc.dictionary_encode(index.token_types.take(positions))
    distinct_types = encoded.dictionary.to_numpy().astype(np.intp)
    type_indices = encoded.indices.to_numpy().astype(np.intp)
    last_tokens = np.cumsum(stops - starts) - 1

    no_space_after = compute_membership_mask(index.unspaced_positions, positions + 1)
    layouts = _decode_layouts(index, starts, stops, no_space_after[last_tokens])
    if not has_recorded_spacing.all():
        is_closing = index.spacing_masks.closing.take(distinct_types).take(type_indices)
        is_opening = index.spacing_masks.opening.take(distinct_types).take(type_indices)
        no_space_after |= (np.roll(is_closing, -1) | is_opening) & np.repeat(~has_recorded_spacing, stops - starts)

    words = index.get_attribute("word").get_type_values(distinct_types)
    tags = index.get_attribute("pos").get_type_values(distinct_types)
    lemmas = index.get_attribute("lemma").get_type_values(distinct_types)
    rows = zip(
        _join_tokens(words, type_indices, last_tokens, no_space_after),
        _join_tokens(tags, type_indices, last_tokens),
        _join_tokens(lemmas, type_indices, last_tokens),
        _decode_arcs(index, positions, last_tokens),
        layouts,
        _decode_annotations(index, starts, stops),
        strict=True,
    )
    # `tuple.__new__` avoids a call to the NamedTuple's Python constructor for each sentence.
    return list(map(tuple.__new__, repeat(Sentence, len(starts)), rows, strict=True))


def _decode_layouts(index: CorpusIndex, starts: np.ndarray, stops: np.ndarray, no_space_after: np.ndarray) -> list[str]:
    """Return each sentence's layout. `no_space_after` is a mask of the sentences that the next follows directly."""
    layouts = index.layout.read_layouts(starts, stops)
    # In format 1, the mark on a sentence's first token has no meaning.
    if index.manifest["format"] > 1:
        last_indices = (stops - starts - 1)[no_space_after].tolist()
        for sentence_index, last_index in zip(np.flatnonzero(no_space_after).tolist(), last_indices, strict=True):
            separator_item = encode_layout([(last_index, encode_gap(""))])
            layouts[sentence_index] = f"{separator_item},{layouts[sentence_index]}".rstrip(",")
    return layouts


def _decode_annotations(index: CorpusIndex, starts: np.ndarray, stops: np.ndarray) -> list[str]:
    """Return each sentence's annotation. A truncated sentence has none, because it describes the whole sentence."""
    if index.annotations.is_empty:
        return [""] * len(starts)
    annotations = index.annotations.read_annotations(starts)
    for sentence_index in np.flatnonzero(~compute_membership_mask(index.sentence_bounds, stops)).tolist():
        annotations[sentence_index] = ""
    return annotations


def _decode_arcs(index: CorpusIndex, positions: np.ndarray, last_tokens: np.ndarray) -> list[str]:
    """Return each sentence's joined dependency arcs, or an empty string for a sentence that was not parsed."""
    syntax = index.syntax
    if syntax is None:
        return [""] * len(last_tokens)
    joined_arcs = _join_tokens(syntax.arcs, syntax.arc_index_by_token[positions], last_tokens)
    return [arcs if arcs.strip() else "" for arcs in joined_arcs]


def _find_passage_sentences(
    index: CorpusIndex, starts: np.ndarray, stops: np.ndarray, document_starts: np.ndarray, document_stops: np.ndarray
) -> _PassageSentences:
    """Return the sentences around each keyword `start:stop`, truncated to `MAX_CONTEXT_TOKENS` on each side.

    `starts` must have the dtype of `index.sentence_bounds`, or the binary search would convert all the bounds.
    """
    bounds = index.sentence_bounds
    keyword_sentences = index.find_sentence_indices(starts)
    document_sentence_limits = (bounds.searchsorted(document_starts), bounds.searchsorted(document_stops))
    first_sentences, stop_sentences = compute_passage_range(bounds, keyword_sentences, document_sentence_limits)
    starts = starts.astype(np.int64)
    if (stops > bounds[stop_sentences]).any():
        # A keyword that spans several sentences extends its passage.
        stop_sentences = np.maximum(stop_sentences, bounds.searchsorted(stops.astype(np.uint32)))

    sentence_indices = concatenate_ranges(first_sentences, stop_sentences)
    line_indices = np.repeat(np.arange(len(starts)), stop_sentences - first_sentences)
    sentence_starts = np.maximum(bounds[sentence_indices], starts[line_indices] - MAX_CONTEXT_TOKENS)
    sentence_stops = np.minimum(bounds[sentence_indices + 1], stops[line_indices] + MAX_CONTEXT_TOKENS)
    is_nonempty = sentence_starts < sentence_stops
    return _PassageSentences(
        starts=sentence_starts[is_nonempty], stops=sentence_stops[is_nonempty], line_indices=line_indices[is_nonempty]
    )


def _remove_gaps(line: Line, gaps: list[list[int]]) -> Line:
    """Return `line` without the tokens of `gaps`, which are relative to its first token, in its keyword."""
    spans: list[Span] = []
    span_start = line.start
    for gap_start, gap_stop in gaps:
        if gap_start < gap_stop:
            spans.append((span_start, line.start + gap_start))
            span_start = line.start + gap_stop
    return line.with_spans([*spans, (span_start, line.stop)]) if spans else line


def build_concordance_lines(
    index: CorpusIndex, starts: np.ndarray, stops: np.ndarray, lemma: str = "", gaps: np.ndarray | None = None
) -> list[Line]:
    """Return a line of `lemma` for each keyword `start:stop`, given as corpus positions, with `HitSpans.gaps`."""
    if not len(starts):
        return []
    starts = starts.astype(np.uint32)
    stops = stops.astype(np.int64)
    document_indices = index.document_bounds.searchsorted(starts, "right") - 1
    document_starts = index.document_bounds[document_indices]
    document_stops = index.document_bounds[document_indices + 1]
    # A document records its spacing if any token after its first is marked as having no space before it.
    unspaced = index.unspaced_positions
    has_recorded_spacing = unspaced.searchsorted(document_starts, "right") < unspaced.searchsorted(document_stops)
    has_recorded_spacing |= index.layout.compute_exact_spacing_mask(starts)

    passages = _find_passage_sentences(index, starts, stops, document_starts, document_stops)
    sentences = tuple(
        _decode_sentences(index, passages.starts, passages.stops, has_recorded_spacing[passages.line_indices])
    )
    # Line n has `sentences[line_bounds[n] : line_bounds[n + 1]]`.
    line_bounds = passages.line_indices.searchsorted(np.arange(len(starts) + 1))
    passage_starts = passages.starts[line_bounds[:-1]]
    rows = zip(
        index.read_documents(document_indices),
        line_bounds[:-1].tolist(),
        line_bounds[1:].tolist(),
        (starts - passage_starts).tolist(),
        (stops - passage_starts).tolist(),
        (passage_starts - document_starts).tolist(),
        strict=True,
    )
    lines = []
    for document, first_sentence, stop_sentence, start, stop, offset in rows:
        multiword = lemma if stop - start > 1 else ""
        line_id = build_line_id(document.id, offset + start, multiword)
        # Positional arguments, because keywords make each of these many calls slower.
        lines.append(Line(line_id, lemma, document, sentences[first_sentence:stop_sentence], start, stop, offset))
    if gaps is not None:
        return list(map(_remove_gaps, lines, gaps.tolist(), strict=True))
    return lines
