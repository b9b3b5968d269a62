"""Build concordance lines from running text that has no tokens, tags or lemmas."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from sensetag.language.rules import UNDETERMINED
from sensetag.language.segmentation import has_unspaced_letters
from sensetag.records.lexicon import split_lemma
from sensetag.records.text.cleaning import CleanText, is_clean
from sensetag.records.text.layout import (
    PREFIX_ENTRY_START,
    Span,
    WrittenToken,
    compute_hull,
    compute_token_layout,
    encode_layout,
    join_words,
    merge_spans,
)
from sensetag.records.text.lines import NO_SPACE_SEPARATOR, SPACE_SEPARATOR, Document, Line, Sentence, infer_spacing

_PLACEHOLDER_WORD = "_"
"""The word of a keyword that has only invisible characters."""
_EDGE_CHARACTERS = 100
"""The part of a text that is tokenised to find its first or last token."""
_MIN_SEGMENTED_SPACE_PROPORTION = 0.2
"""With this proportion of spaces, text in a script without spaces has been segmented into words."""


class _TokenRun(NamedTuple):
    """Consecutive tokens that are written as their stored words, or any one token.

    Most of a text needs no cleaning, and is processed a run at a time instead of a token at a time.
    """

    written_token: WrittenToken
    """The run as if it were one token, whose word is its cleaned text."""
    words: str
    """In the form of `Sentence.words`."""
    token_count: int


@lru_cache(maxsize=1 << 14)
def _split_chunk(chunk: str) -> str:
    """Return the stored words of `chunk`, which has no white space."""
    return NO_SPACE_SEPARATOR.join([chunk[start:stop] for start, stop in UNDETERMINED.split_words(chunk)])


def _build_run(text: str, start: int, stop: int) -> _TokenRun:
    """Return the tokens of `text[start:stop]`, which is clean, and starts and ends with a token."""
    run_text = text[start:stop]
    chunks = [chunk if chunk.isalpha() and chunk.isascii() else _split_chunk(chunk) for chunk in run_text.split()]
    words = SPACE_SEPARATOR.join(chunks)
    return _TokenRun(WrittenToken(run_text, "", "", start, stop), words, len(chunks) + words.count(NO_SPACE_SEPARATOR))


def _iter_cleaned_runs(text: str, start: int, stop: int) -> Iterator[_TokenRun]:
    """Yield the tokens of `text[start:stop]`, which are found in its cleaned text."""
    clean_text = CleanText([f"{text[start:stop]} "])

    def locate_token(clean_start: int, clean_stop: int) -> WrittenToken:
        written_start, written_stop = clean_text.find_written_span(clean_start, clean_stop)
        word = clean_text.text[clean_start:clean_stop]
        return WrittenToken(word, "", "", start + written_start, start + written_stop)

    for run_start, run_stop in clean_text.split_at_edited_spaces():
        run = locate_token(run_start, run_stop)
        if text[run.start : run.stop] == run.word:
            yield _build_run(text, run.start, run.stop)
            continue
        for token_start, token_stop in UNDETERMINED.split_words(run.word):
            token = locate_token(run_start + token_start, run_start + token_stop)
            yield _TokenRun(token, token.word, 1)


def _tokenize_span(text: str, start: int, stop: int) -> list[_TokenRun]:
    """Return the untagged tokens of `text[start:stop]`."""
    part = text[start:stop]
    if part.strip() and is_clean(part):
        return [_build_run(text, start + part.startswith(" "), stop - part.endswith(" "))]
    return list(_iter_cleaned_runs(text, start, stop))


def _build_sentence(text: str, runs: Sequence[_TokenRun], lemma_by_index: Mapping[int, str]) -> Sentence:
    """Build the sentence that is written as `text`. A lemma that is not in `lemma_by_index` is a lower-case word."""
    run_layout = compute_token_layout(text, [run.written_token for run in runs])
    words = join_words([run.words for run in runs], run_layout.no_space_indices)
    lemmas = words.replace(NO_SPACE_SEPARATOR, SPACE_SEPARATOR).lower().split(SPACE_SEPARATOR)
    for token_index, lemma in lemma_by_index.items():
        lemmas[token_index] = lemma

    # The text's prefix belongs to its first token, and any other entry to the last token of its run.
    run_stops = list(accumulate(run.token_count for run in runs))
    entries = [
        (0 if entry.startswith(PREFIX_ENTRY_START) else run_stops[run_index] - 1, entry)
        for run_index, entry in run_layout.entries
    ]
    return Sentence(
        words=words,
        tags=SPACE_SEPARATOR * (len(lemmas) - 1),
        lemmas=SPACE_SEPARATOR.join(lemmas),
        layout=encode_layout(entries),
    )


def build_line_from_spans(line_id: str, lemma: str, document: Document, text: str, spans: Iterable[Span]) -> Line:
    """Build a line that is written as `text`. `spans` are the keyword's offsets in it, in code points.

    The tokens have no tags. Their lemmas are their words in lower case, except that a one-token keyword has the
    headword of `lemma`. Spans that have only white space between them become one.
    """
    runs: list[_TokenRun] = []
    run_spans = []
    offset = 0
    for start, stop in merge_spans(spans):
        runs += _tokenize_span(text, offset, start)
        keyword_runs = _tokenize_span(text, start, stop)
        if start < stop and not keyword_runs:
            keyword_runs = [_TokenRun(WrittenToken(_PLACEHOLDER_WORD, "", "", start, stop), _PLACEHOLDER_WORD, 1)]
        run_spans.append((len(runs), len(runs) + len(keyword_runs)))
        runs += keyword_runs
        offset = stop
    runs += _tokenize_span(text, offset, len(text))

    run_starts = list(accumulate([run.token_count for run in runs], initial=0))
    token_spans = [(run_starts[start], run_starts[stop]) for start, stop in run_spans]
    keyword_start, keyword_stop = compute_hull(token_spans)
    headword, _ = split_lemma(lemma)
    lemma_by_index = {keyword_start: headword} if headword and keyword_stop - keyword_start == 1 else {}
    sentences = (_build_sentence(text, runs, lemma_by_index),)
    line = Line(id=line_id, lemma=lemma, document=document, sentences=sentences, start=keyword_start, stop=keyword_stop)
    return line.with_spans(token_spans) if len(token_spans) > 1 else line


def _is_unspaced_character(character: str) -> bool:
    """Return whether `character` is a letter of a script without spaces, or wide punctuation."""
    is_wide_punctuation = unicodedata.east_asian_width(character) in "WF" and unicodedata.category(character)[0] == "P"
    return is_wide_punctuation or has_unspaced_letters(character)


def _infer_gap(left: str, right: str, is_segmented: bool) -> str:
    """Return the space, if any, between two parts of a text that have been stripped."""
    if not left or not right:
        return ""
    if not is_segmented and (_is_unspaced_character(left[-1]) or _is_unspaced_character(right[0])):
        return ""
    left_edge = left[-_EDGE_CHARACTERS:].rsplit(maxsplit=1)[-1]
    right_edge = right[:_EDGE_CHARACTERS].split(maxsplit=1)[0]
    if (left_edge + right_edge).isalpha():
        return " "
    last_word = _split_chunk(left_edge).rpartition(NO_SPACE_SEPARATOR)[-1]
    first_word = _split_chunk(right_edge).partition(NO_SPACE_SEPARATOR)[0]
    return " " if SPACE_SEPARATOR in infer_spacing(last_word + SPACE_SEPARATOR + first_word) else ""


def _insert_gaps(parts: tuple[str, str, str]) -> tuple[str, str, str]:
    """Return `parts` with the inferred spacing around the keyword in place of the white space at their ends."""
    stripped_parts = [part.strip() for part in parts]
    left, keyword, right = stripped_parts
    context = left + right
    is_segmented = context.count(" ") > _MIN_SEGMENTED_SPACE_PROPORTION * len(context)
    left_gap, right_gap = [_infer_gap(first, second, is_segmented) for first, second in pairwise(stripped_parts)]
    return left + left_gap, keyword, right_gap + right


def build_line_from_text(
    line_id: str, lemma: str, document: Document, parts: tuple[str, str, str], has_spacing: bool = False
) -> Line:
    """Build a line from `parts`: the running text before, of and after its keyword.

    If `has_spacing` is true, the parts concatenate to the text. Otherwise the spacing around the keyword is inferred
    from the script and the punctuation.
    """
    left, keyword, right = parts if has_spacing else _insert_gaps(parts)
    keyword_span = (len(left), len(left) + len(keyword))
    return build_line_from_spans(line_id, lemma, document, left + keyword + right, [keyword_span])
