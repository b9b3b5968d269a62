"""Find the keyword of a sentence that has neither offsets nor markers, from its row's keyword or lemma."""

from sensetag.formats.line_tables.word_evidence import Target, fold_word
from sensetag.language.segmentation import Span, find_word_spans, has_unspaced_letters

_MIN_STEM_LENGTH = 3
_MAX_SUFFIX_LENGTH = 3
_POSSESSIVE_SUFFIXES = ("'s", "’s")


def find_keyword_candidates(text: str, target: Target) -> list[Span]:
    """Return every occurrence of the row's keyword or, if it gives none, of a regular form of its headword."""
    word = target.form or target.headword
    if has_unspaced_letters(word):
        return [(offset, offset + len(word)) for offset in range(len(text)) if text.startswith(word, offset)]
    token_spans = find_word_spans(text, "und")
    tokens = [fold_word(text[start:stop]) for start, stop in token_spans]
    parts = [word[start:stop] for start, stop in find_word_spans(word, "und")]
    exact_spans = []
    suffixed_spans = []
    stem_spans = []
    for index in range(len(tokens) - len(parts) + 1 if parts else 0):
        span = (token_spans[index][0], token_spans[index + len(parts) - 1][1])
        pairs = list(zip(tokens[index : index + len(parts)], parts, strict=True))
        if all(token == part for token, part in pairs):
            exact_spans.append(span)
        elif all(_extends_stem(token, part) for token, part in pairs):
            suffixed_spans.append(span)
        elif all(token == part or _extends_stem(token, part[:-1]) for token, part in pairs):
            stem_spans.append(span)
    if exact_spans and target.form not in ("", target.headword):
        return exact_spans
    return sorted(exact_spans + suffixed_spans) or stem_spans


def _extends_stem(token: str, stem: str) -> bool:
    """Return whether `token` is `stem`, with or without a short suffix."""
    if token == stem:
        return True
    is_short = len(token) <= len(stem) + _MAX_SUFFIX_LENGTH or token.endswith(_POSSESSIVE_SUFFIXES)
    return len(stem) >= _MIN_STEM_LENGTH and token.startswith(stem) and is_short
