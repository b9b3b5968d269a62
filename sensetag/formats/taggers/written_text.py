"""Run a tagger on cleaned text, and record how its tokens are written in the source."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.records.text import layout
from sensetag.records.text.cleaning import CleanText
from sensetag.records.text.reader_options import Paragraph
from sensetag.records.text.tokens import TokenBlock

type TaggerFunction = Callable[[Sequence[Paragraph]], Iterable[TokenBlock]]
"""Takes paragraphs with single spaces, and yields one block whose words and spacing reproduce them."""

_GAP_PARTS = re.compile(r"(\S*)(.*\s|)(\S*)", re.DOTALL)
"""Splits a gap into what is attached to the previous token, the separator, and what is attached to the next token."""


def tag_written_paragraphs(tag_paragraphs: TaggerFunction, paragraphs: Sequence[Paragraph]) -> Iterable[TokenBlock]:
    """Yield one block with the tokens of `paragraphs`, and the layout of their text as written."""
    clean_text = CleanText([paragraph.separated_text for paragraph in paragraphs])
    clean_paragraphs = [
        Paragraph(text, paragraph.document) for text, paragraph in zip(clean_text.paragraphs, paragraphs, strict=True)
    ]
    [block] = tag_paragraphs(clean_paragraphs)
    entries = sorted(_iter_layout_entries(clean_text, block), key=itemgetter(0)) if clean_text.text else []
    yield replace(block, layout=entries, has_exact_spacing=True)


def _compute_token_spans(block: TokenBlock) -> tuple[np.ndarray, np.ndarray]:
    """Return the start and stop offsets of the tokens of `block` in the text that they reproduce."""
    words = pc.list_element(pc.split_pattern(pa.array(block.types, pa.string()), "\t", max_splits=1), 0)
    lengths = pc.utf8_length(words).to_numpy().astype(np.int64)[np.asarray(block.type_indices)]
    has_space_before = np.ones(len(lengths), bool)
    has_space_before[np.asarray(block.no_space_offsets, np.intp)] = False
    has_space_before[0] = False
    stops = np.cumsum(lengths + has_space_before)
    return stops - lengths, stops


def _iter_layout_entries(clean_text: CleanText, block: TokenBlock) -> Iterator[tuple[int, str]]:
    """Yield the entries of the tokens that are in or before an edit of `clean_text`."""
    starts, stops = _compute_token_spans(block)
    if stops[-1] + 1 != len(clean_text.text):
        raise RuntimeError(f"The tagger's tokens have {stops[-1] + 1} characters; expected {len(clean_text.text)}.")
    first_indices = starts.searchsorted(clean_text.edit_starts) - 1
    stop_indices = starts.searchsorted(clean_text.edit_stops)
    edits = zip(first_indices.tolist(), stop_indices.tolist(), clean_text.list_replaced_gaps(), strict=True)
    # Most edits only replace a line break, and need no comparison of a token with its written form.
    gap_by_token = {}
    edited_indices: set[int] = set()
    for first_index, stop_index, gap in edits:
        if gap:
            gap_by_token[first_index] = gap
        else:
            edited_indices.update(range(first_index, stop_index))
    yield from _iter_edited_token_entries(clean_text, starts, stops, edited_indices)
    for index, gap in gap_by_token.items():
        if index not in edited_indices:
            yield index, layout.encode_gap(gap)


def _iter_edited_token_entries(
    clean_text: CleanText, starts: np.ndarray, stops: np.ndarray, token_indices: set[int]
) -> Iterator[tuple[int, str]]:
    """Yield the entries for `token_indices` and the gaps after them. The index -1 stands for the start of the text."""
    text = clean_text.text
    written_text = clean_text.written_text
    if -1 in token_indices:
        first_start, _ = clean_text.find_written_span(0, int(stops[0]))
        if prefix := written_text[:first_start].lstrip():
            yield 0, layout.encode_prefix(prefix)
    indices = np.array(sorted(token_indices - {-1}), np.intp)
    next_starts = np.append(starts, len(text))[indices + 1]
    rows = zip(indices.tolist(), starts[indices].tolist(), stops[indices].tolist(), next_starts.tolist(), strict=True)
    for index, start, stop, next_start in rows:
        written_start, written_stop = clean_text.find_written_span(start, stop)
        if written_text[written_start:written_stop] != text[start:stop]:
            yield index, layout.encode_form(written_text[written_start:written_stop])
        next_written_start, _ = clean_text.find_written_span(next_start, next_start)
        yield from _iter_gap_entries(index, written_text[written_stop:next_written_start], text[stop:next_start])


def _iter_gap_entries(token_index: int, gap: str, default_gap: str) -> Iterator[tuple[int, str]]:
    """Yield the entries for `gap`, which follows a token. Its parts stay with their tokens if a sentence ends there."""
    match = _GAP_PARTS.fullmatch(gap)
    assert match
    suffix, separator, prefix = match.groups()
    if suffix:
        yield token_index, layout.encode_suffix(suffix)
    if separator != default_gap:
        yield token_index, layout.encode_gap(separator)
    if prefix:
        yield token_index + 1, layout.encode_prefix(prefix)
