"""Conditions on the tokens around a keyword, and their translation to CQL."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sensetag.records.text.lines import Line

type CueAttribute = Literal["lemma", "word", "pos"]

CUE_WINDOW_TOKENS = 5
"""The default width of a window cue, in tokens on each side of the keyword."""

# The sign of an offset on each side of the keyword.
_LEFT = -1
_RIGHT = 1


def escape_cql_literal(text: str) -> str:
    """Escape `text` so that it matches literally inside a quoted CQL value."""
    return re.sub(r'([\\.^$|?*+()\[\]{}"])', r"\\\1", text)


@dataclass(frozen=True, order=True)
class Cue:
    """The condition that `attribute` equals `value` on some token from `first_offset` to `last_offset` inclusive.

    The keyword has offset 0, the next token 1 and the previous token -1. A cue with several offsets is a window cue.
    A window that spans the keyword excludes the keyword itself.
    """

    attribute: CueAttribute
    value: str
    first_offset: int
    last_offset: int

    def __post_init__(self) -> None:
        if self.first_offset > self.last_offset:
            raise ValueError(
                f"Invalid offset range from {self.first_offset} to {self.last_offset}: the first exceeds the last."
            )

    @property
    def has_fixed_offset(self) -> bool:
        """Whether the cue applies to exactly one offset."""
        return self.first_offset == self.last_offset


def _compute_keyword_offset(line: Line, token_index: int) -> int:
    """Return a token's offset from the nearest span of the keyword. Every token of the keyword has offset 0."""
    offsets = []
    for start, stop in line.spans:
        if token_index < start:
            offsets.append(token_index - start)
        else:
            offsets.append(max(0, token_index - stop + 1))
    return min(offsets, key=abs)


def list_token_cues(line: Line, token_index: int) -> list[Cue]:
    """Return the cues that a click on a token could select, most likely first.

    The first is a fixed cue for the keyword or an adjacent token, and a window cue for any other token.
    """
    offset = _compute_keyword_offset(line, token_index)
    tag = line.tags[token_index]
    tag_cues = []
    if tag:
        tag_cues.append(Cue(attribute="pos", value=tag, first_offset=offset, last_offset=offset))
    if offset == 0:
        word_cue = Cue(attribute="word", value=line.words[token_index].lower(), first_offset=0, last_offset=0)
        return [word_cue, *tag_cues]

    width = max(CUE_WINDOW_TOKENS, abs(offset))
    fixed_cue = Cue(attribute="lemma", value=line.lemmas[token_index], first_offset=offset, last_offset=offset)
    window_cue = replace(fixed_cue, first_offset=-width, last_offset=width)
    one_sided_cue = replace(window_cue, first_offset=1) if offset > 0 else replace(window_cue, last_offset=-1)
    if abs(offset) == 1:
        return [fixed_cue, window_cue, one_sided_cue, *tag_cues]
    return [window_cue, fixed_cue, one_sided_cue, *tag_cues]


def toggle_token_cue(cues: Sequence[Cue], line: Line, token_index: int) -> list[Cue]:
    """Return `cues` without the token's cues if it has any, and otherwise with its most likely cue added."""
    token_cues = list_token_cues(line, token_index)
    if any(cue in token_cues for cue in cues):
        return [cue for cue in cues if cue not in token_cues]
    has_window_cue = any(not cue.has_fixed_offset for cue in cues)
    if has_window_cue:
        # A pattern has at most one window cue.
        token_cues = [cue for cue in token_cues if cue.has_fixed_offset]
    return [*cues, token_cues[0]]


def _format_condition(cue: Cue) -> str:
    condition = f'{cue.attribute}="{escape_cql_literal(cue.value)}"'
    has_cased_letters = cue.value.lower() != cue.value.upper()
    if cue.attribute != "pos" and has_cased_letters:
        condition += "%c"
    return condition


def _format_gap(min_length: int, max_length: int) -> list[str]:
    """Return the CQL elements that skip `min_length` to `max_length` tokens: one element, or none for no gap."""
    if min_length != max_length:
        return [f"[]{{{min_length},{max_length}}}"]
    if max_length == 0:
        return []
    if max_length == 1:
        return ["[]"]
    return [f"[]{{{max_length}}}"]


def _format_token(fixed_cues: Sequence[Cue], offset: int) -> str:
    """Return the CQL token that satisfies all the cues at `offset`."""
    conditions = [_format_condition(cue) for cue in fixed_cues if cue.first_offset == offset]
    return f"[{' & '.join(conditions)}]"


def _list_distances(fixed_cues: Sequence[Cue], side: int) -> list[int]:
    """Return the distinct distances from the keyword of the cues on `side`, in ascending order."""
    distances = {cue.first_offset * side for cue in fixed_cues}
    return sorted(distance for distance in distances if distance > 0)


def _format_side(fixed_cues: Sequence[Cue], window_cue: Cue | None, side: int) -> list[str]:
    """Return the CQL elements on one side of the keyword, nearest first."""
    elements = []
    previous_distance = 0
    for distance in _list_distances(fixed_cues, side):
        gap_length = distance - previous_distance - 1
        elements.extend(_format_gap(gap_length, gap_length))
        elements.append(_format_token(fixed_cues, distance * side))
        previous_distance = distance
    if window_cue and window_cue.first_offset * side > 0:
        min_distance, max_distance = sorted((abs(window_cue.first_offset), abs(window_cue.last_offset)))
        elements.extend(_format_gap(min_distance - previous_distance - 1, max_distance - previous_distance - 1))
        elements.append(f"[{_format_condition(window_cue)}]")
    return elements


def _format_sequence(fixed_cues: Sequence[Cue], window_cue: Cue | None = None) -> str:
    """Return one CQL token sequence. `window_cue` must lie on one side, beyond all the fixed cues on that side."""
    left_elements = _format_side(fixed_cues, window_cue, _LEFT)
    keyword_element = "@" + _format_token(fixed_cues, 0)
    right_elements = _format_side(fixed_cues, window_cue, _RIGHT)
    return " ".join([*reversed(left_elements), keyword_element, *right_elements])


def _format_window_alternatives(fixed_cues: Sequence[Cue], window_cue: Cue, side: int) -> list[str]:
    """Return the sequences that together cover the offsets of `window_cue` on `side`.

    Each offset up to the furthest fixed cue needs its own sequence. One more sequence covers all offsets beyond it.
    """
    max_fixed_distance = max(_list_distances(fixed_cues, side), default=0)
    alternatives = []
    outer_offsets = []
    for offset in range(window_cue.first_offset, window_cue.last_offset + 1):
        distance = offset * side
        if distance > max_fixed_distance:
            outer_offsets.append(offset)
        elif distance > 0:
            inner_cue = replace(window_cue, first_offset=offset, last_offset=offset)
            distinct_cues = list(dict.fromkeys([*fixed_cues, inner_cue]))
            alternatives.append(_format_sequence(distinct_cues))
    if outer_offsets:
        outer_cue = replace(window_cue, first_offset=outer_offsets[0], last_offset=outer_offsets[-1])
        alternatives.append(_format_sequence(fixed_cues, outer_cue))
    return alternatives


def build_cql_pattern(cues: Sequence[Cue]) -> str:
    """Return the CQL pattern of the lines that satisfy all `cues`.

    Raises:
        ValueError: `cues` has more than one window cue.
    """
    distinct_cues = dict.fromkeys(cues)
    fixed_cues = [cue for cue in distinct_cues if cue.has_fixed_offset]
    window_cues = [cue for cue in distinct_cues if not cue.has_fixed_offset]
    if not window_cues:
        return _format_sequence(fixed_cues)
    if len(window_cues) > 1:
        raise ValueError(f"cues has {len(window_cues)} window cues; expected at most one window cue.")
    left_alternatives = _format_window_alternatives(fixed_cues, window_cues[0], _LEFT)
    right_alternatives = _format_window_alternatives(fixed_cues, window_cues[0], _RIGHT)
    return " | ".join(left_alternatives + right_alternatives)
