"""Identify a line without its text: by its position in its document, and a checksum of the words at that position."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

from sensetag.records.gold import GoldTag
from sensetag.records.text.layout import are_spans_ordered, compute_hull, format_spans, parse_spans, shift_spans
from sensetag.records.text.lines import Line, build_line_id
from sensetag.records.text.locations import MovedLine

_CHECKSUM_CONTEXT_TOKENS = 3


class StandoffPosition(NamedTuple):
    """The position of a keyword. The fields are named after the exported columns."""

    token: int | None
    """The keyword's position in its document, counting from 1. None for a line that was not drawn from a corpus."""
    tokens: int
    """The keyword's length in tokens."""
    check: str
    """The context checksum, prefixed with a letter so that a spreadsheet does not parse it as a number."""
    token_spans: str = ""
    """The spans of a discontinuous keyword, in tokens from its first, as `format_token_spans` gives them."""


def compute_context_checksum(line: Line) -> str:
    """Hash the keyword's words and those next to it, without whitespace. 32 bits are too few to recover them."""
    context = "".join(line.split_stored_words(_CHECKSUM_CONTEXT_TOKENS))
    characters = "".join(context.split())
    return hashlib.blake2b(characters.encode(), digest_size=4).hexdigest()


def format_token_spans(line: Line) -> str:
    """Return the keyword's spans relative to its first token, such as `0-1 4-5`, or "" if it has only one."""
    return format_spans(shift_spans(line.discontinuous_spans, -line.start))


def apply_token_spans(line: Line, token_spans: str) -> Line:
    """Return `line` with the keyword that `format_token_spans` described. Raise `ValueError` if it does not fit."""
    if not token_spans:
        return line
    spans = shift_spans(parse_spans(token_spans), line.start)
    if not are_spans_ordered(spans, line.stop) or compute_hull(spans) != (line.start, line.stop):
        raise ValueError(
            f"token_spans is {token_spans!r}; expected ascending spans from 0 to {line.stop - line.start}."
        )
    return line.with_spans(spans)


def compute_standoff_position(line: Line) -> StandoffPosition:
    """Return the stand-off position of the keyword of `line`."""
    token_index = line.offset + line.start
    corpus_line_id = build_line_id(line.document.id, token_index)
    is_from_corpus = f"{line.id}:".startswith(f"{corpus_line_id}:")
    token_position = token_index + 1 if is_from_corpus else None
    checksum = compute_context_checksum(line)
    return StandoffPosition(
        token=token_position, tokens=line.stop - line.start, check=f"x{checksum}", token_spans=format_token_spans(line)
    )


def locate_gold_line(
    tag: GoldTag, line: Line, moved_lines: Mapping[str, MovedLine | None]
) -> tuple[str, StandoffPosition]:
    """Return the document id and the position of `line` in the corpus that `moved_lines` describes."""
    if moved_line := moved_lines.get(line.id):
        return moved_line.document, StandoffPosition(
            moved_line.token, moved_line.tokens, moved_line.check, moved_line.token_spans
        )
    position = compute_standoff_position(line)
    if line.id in moved_lines:
        position = position._replace(token=None)
    return tag.document, position
