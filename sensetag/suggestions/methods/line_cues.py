"""Index lines by the cues that they match, and detect function words."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sensetag.records.text.cues import CUE_WINDOW_TOKENS, CueAttribute
from sensetag.records.text.lines import Line

_FUNCTION_WORD_THRESHOLDS = ((500, 3), (1500, 2))
"""Pairs (N, R). A function word is at least 1 in N distant tokens, and under R times as frequent near the keyword."""
_MIN_FUNCTION_WORD_COUNT = 4
_DISTANT_WINDOW_TOKENS = 30


def is_word(token: str) -> bool:
    """Return whether `token` contains a letter."""
    return any(map(str.isalpha, token))


def _list_indices_near_spans(line: Line, first_offset: int, last_offset: int) -> list[int]:
    """Return the context tokens from `first_offset` to `last_offset` of any span of the keyword, in text order."""
    indices: set[int] = set()
    for start, stop in line.spans:
        for edge in (start, stop - 1):
            indices.update(range(max(0, edge + first_offset), min(len(line.words), edge + last_offset + 1)))
    return sorted(indices.difference(line.keyword_indices))


def extract_cue_values(line: Line, attribute: CueAttribute, first_offset: int, last_offset: int) -> list[str]:
    """Return the values of `attribute` from `first_offset` to `last_offset`, clipped to the line's passage.

    Offsets count from the edges of each span of the keyword, which is included only if both are 0. Words and lemmas
    are lowercased.
    """
    match attribute:
        case "lemma":
            tokens = line.lemmas
        case "word":
            tokens = line.words
        case _:
            tokens = line.tags

    if first_offset == last_offset == 0:
        # A pattern marks one token as the keyword, so a multiword keyword has no form to test.
        if line.stop - line.start != 1:
            return []
        values = tokens[line.start : line.stop]
    elif line.discontinuous_spans:
        values = [tokens[index] for index in _list_indices_near_spans(line, first_offset, last_offset)]
    else:
        left_start = max(0, line.start + first_offset)
        left_stop = max(0, line.start + min(last_offset + 1, 0))
        right_start = line.stop + max(first_offset - 1, 0)
        right_stop = line.stop + max(last_offset, 0)
        values = tokens[left_start:left_stop] + tokens[right_start:right_stop]

    if attribute == "pos":
        return values
    return list(map(str.lower, values))


def build_cue_postings(
    lines: Sequence[Line], attribute: CueAttribute, first_offset: int, last_offset: int
) -> dict[str, list[int]]:
    """Map each value to the indices of the lines that match `Cue(attribute, value, first_offset, last_offset)`."""
    postings = defaultdict(list)
    for line_index, line in enumerate(lines):
        values = extract_cue_values(line, attribute, first_offset, last_offset)
        for value in dict.fromkeys(values):
            postings[value].append(line_index)
    postings.pop("", None)
    return dict(postings)


def find_function_words(lines: Sequence[Line]) -> set[str]:
    """Return the lemmas that are frequent far from the keyword, and not much more frequent near it.

    This replaces a list of function words, in any language.
    """
    nearby_lemmas: list[str] = []
    distant_counts: defaultdict[str, int] = defaultdict(int)
    for line in lines:
        nearby_lemmas += extract_cue_values(line, "lemma", -CUE_WINDOW_TOKENS, CUE_WINDOW_TOKENS)
        left_lemmas = extract_cue_values(line, "lemma", -_DISTANT_WINDOW_TOKENS, -CUE_WINDOW_TOKENS - 1)
        right_lemmas = extract_cue_values(line, "lemma", CUE_WINDOW_TOKENS + 1, _DISTANT_WINDOW_TOKENS)
        for lemma in left_lemmas + right_lemmas:
            distant_counts[lemma] += 1
    nearby_counts = Counter(nearby_lemmas)
    nearby_total = len(nearby_lemmas)
    distant_total = sum(distant_counts.values())

    function_words = set()
    for tokens_per_occurrence, max_ratio in _FUNCTION_WORD_THRESHOLDS:
        min_count = max(_MIN_FUNCTION_WORD_COUNT, distant_total / tokens_per_occurrence)
        for lemma, count in distant_counts.items():
            if count >= min_count and nearby_counts[lemma] * distant_total < max_ratio * count * nearby_total:
                function_words.add(lemma)
    return function_words
