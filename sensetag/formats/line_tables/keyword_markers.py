"""Find the keyword of a sentence that marks it, as in `the <b>bank</b>`, `the **bank**` or `the [TGT] bank [TGT]`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sensetag.formats.line_tables.word_evidence import (
    Fit,
    Target,
    fold_word,
    is_similar,
    is_word_character,
    measure_fit,
    shares_prefix,
)
from sensetag.formats.line_tables.word_search import find_keyword_candidates
from sensetag.language.segmentation import Span

_TAG_NAME = re.compile(r"</([A-Za-z][\w.:-]{0,30})>")
_BRACKET_TAG_NAME = re.compile(r"\[/([A-Za-z]\w{0,30})\]|\[([A-Z]\w{0,30})\](?=.{1,200}\[\2\])")
_REPEATED_DELIMITERS = ("<<< >>>", "<< >>", "[[ ]]", "{{ }}", "** **", "__ __", "## ##", "@@ @@", "$$ $$", "|| ||")
_SINGLE_DELIMITERS = ("[ ]", "{ }", "< >", "* *", "_ _", "| |", "【 】", "⟦ ⟧", "⟨ ⟩")
_SENTENCE_TAG_NAMES = ("s", "p", "doc", "text", "context", "sentence")
_MAX_KEYWORD_CHARACTERS = 200


class Marker(NamedTuple):
    """One way of marking keywords."""

    name: str
    pattern: re.Pattern[str]
    """Its first group is the marked text."""
    occurs_in_prose: bool = False
    """Whether ordinary text has it too, as in `[sic]`."""


class MarkedText(NamedTuple):
    """A sentence without its markers, and the spans that they enclosed."""

    text: str
    spans: list[Span]
    has_literal_markers: bool = False
    """Whether other bracketed text was left as it is."""


class AmbiguousMarkerError(Exception):
    """Two kinds of marker fit a table's sentences equally well. The arguments are their names."""


def _build_tag_marker(name: str) -> Marker:
    tag = re.escape(name)
    pattern = rf"<{tag}(?:\s[^<>]*)?>(.{{1,{_MAX_KEYWORD_CHARACTERS}}}?)</{tag}>"
    return Marker(name=f"<{name}>…</{name}>", pattern=re.compile(pattern, re.IGNORECASE | re.DOTALL))


def _build_bracket_tag_marker(name: str) -> Marker:
    pattern = rf"\[{name}\](.{{1,{_MAX_KEYWORD_CHARACTERS}}}?)\[/?{name}\]"
    return Marker(name=f"[{name}]", pattern=re.compile(pattern, re.DOTALL))


def _build_delimiter_marker(delimiters: str) -> Marker:
    opening, closing = delimiters.split()
    characters = re.escape(opening[0] + closing[0])
    content = rf"([^{characters}]{{1,{_MAX_KEYWORD_CHARACTERS}}})"
    pattern = rf"(?<!{re.escape(opening[0])}){re.escape(opening)}{content}{re.escape(closing)}"
    return Marker(name=f"{opening}…{closing}", pattern=re.compile(pattern), occurs_in_prose=len(opening) == 1)


_REPEATED_MARKERS = [_build_delimiter_marker(delimiters) for delimiters in _REPEATED_DELIMITERS]
_SINGLE_MARKERS = [_build_delimiter_marker(delimiters) for delimiters in _SINGLE_DELIMITERS]


def _list_explicit_markers(sentences: Sequence[str]) -> list[Marker]:
    """Return the markers that ordinary text does not have, including the tags that occur in `sentences`."""
    tag_names = {name.lower() for sentence in sentences for name in _TAG_NAME.findall(sentence)}
    bracket_names = {"".join(names) for sentence in sentences for names in _BRACKET_TAG_NAME.findall(sentence)}
    return [
        *map(_build_tag_marker, sorted(tag_names.difference(_SENTENCE_TAG_NAMES))),
        *map(_build_bracket_tag_marker, sorted(bracket_names)),
        *_REPEATED_MARKERS,
    ]


def has_marker(sentence: str) -> bool:
    """Return whether `sentence` has a marker that ordinary text does not have."""
    return any(marker.pattern.search(sentence) for marker in _list_explicit_markers([sentence]))


def detect_marker(sentences: Sequence[str], targets: Sequence[Target]) -> Marker | None:
    """Return the marker that encloses the keywords, or None if the sentences are not marked.

    A marker counts if at least half of the sentences have it, or if it encloses the headword in most that have it.
    """
    for markers in (_list_explicit_markers(sentences), _SINGLE_MARKERS):
        scores = [(_score_marker(marker, sentences, targets), marker) for marker in markers]
        ranking = sorted((pair for pair in scores if pair[0]), key=lambda pair: -pair[0])
        if not ranking:
            continue
        if len(ranking) > 1 and ranking[0][0] == ranking[1][0]:
            raise AmbiguousMarkerError(ranking[0][1].name, ranking[1][1].name)
        return ranking[0][1]
    return None


def _score_marker(marker: Marker, sentences: Sequence[str], targets: Sequence[Target]) -> int:
    fits = []
    for sentence, target in zip(sentences, targets, strict=True):
        if marked_text := remove_markers(sentence, marker, target):
            fits.append(max(measure_fit(marked_text.text, marked_text.spans, target), Fit.WHOLE_WORDS))
    is_common = 2 * len(fits) >= len(sentences)
    encloses_headword = 2 * sum(fit >= Fit.STEM for fit in fits) > len(fits)
    return sum(fits) if is_common or encloses_headword else 0


def remove_markers(sentence: str, marker: Marker, target: Target) -> MarkedText | None:
    """Return `sentence` without `marker`, or None if it marks nothing."""
    all_matches = [match for match in marker.pattern.finditer(sentence) if match[1].strip()]
    matches = _select_keyword_matches(all_matches, target) if marker.occurs_in_prose else all_matches
    if marker.occurs_in_prose and _is_keyword_unmarked(sentence, matches, target):
        return None
    if not matches:
        return None
    text = ""
    spans = []
    offset = 0
    for match in matches:
        content = match[1]
        keyword = content.strip()
        text += sentence[offset : match.start()]
        offset = match.end()
        # Spaces inside the markers are padding, unless nothing else separates the keyword from the next word.
        if content[0].isspace() and text and is_word_character(text[-1]):
            text += " "
        spans.append((len(text), len(text) + len(keyword)))
        text += keyword
        if content[-1].isspace() and offset < len(sentence) and is_word_character(sentence[offset]):
            text += " "
    return MarkedText(text=text + sentence[offset:], spans=spans, has_literal_markers=matches != all_matches)


def _is_keyword_unmarked(sentence: str, matches: Sequence[re.Match[str]], target: Target) -> bool:
    """Return whether no match resembles the headword, although the sentence has it, as in `the bank [sic]`."""
    words = " ".join(fold_word(match[1]) for match in matches).split()
    if not words or any(is_similar(word, part) for word in words for part in " ".join(target).split()):
        return False
    return bool(find_keyword_candidates(sentence, target))


def _select_keyword_matches(matches: list[re.Match[str]], target: Target) -> list[re.Match[str]]:
    """Return the matches that are not ordinary bracketed text, such as `[1]`, or `[sic]` beside the headword."""
    matches = [match for match in matches if any(map(str.isalpha, match[1]))]
    words = [fold_word(match[1]) for match in matches]
    headword_parts = target.headword.split()
    is_complete = [
        word == target.form or (shares_prefix(word, target.headword) and len(word) >= len(target.headword) - 1)
        for word in words
    ]
    if len(headword_parts) == 1 and any(is_complete):
        return [match for match, is_keyword in zip(matches, is_complete, strict=True) if is_keyword]
    if len(headword_parts) > 1 and len(matches) > len(headword_parts):
        return [
            match
            for match, word in zip(matches, words, strict=True)
            if any(shares_prefix(word, part) for part in headword_parts)
        ]
    return matches
