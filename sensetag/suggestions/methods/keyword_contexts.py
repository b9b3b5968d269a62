"""Convert lines, definitions and examples to the token contexts from which features are extracted."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from sensetag.records.entries.entry_text import format_definition, split_at_headword
from sensetag.records.lexicon import Sense
from sensetag.records.text.lines import NO_SPACE_SEPARATOR, SPACE_SEPARATOR, Document, Line
from sensetag.records.text.running_text import build_line_from_text

LOCAL_RADIUS = 3
"""The number of tokens on each side of the keyword in the local window."""
LOCAL_WIDTH = 2 * LOCAL_RADIUS + 1
_TAG_PADDING = [""] * LOCAL_RADIUS

_UNSPACED_SCRIPT_PATTERN = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese, in which a token may be a whole clause."""


class KeywordContext(NamedTuple):
    """The tokens around a keyword. A gloss has no keyword, so its tokens have no position."""

    left: list[str]
    keyword: str
    right: list[str]
    tags: Sequence[str]
    """The part-of-speech tags of the local window, with the keyword's in the middle."""
    document_id: str


def build_line_context(line: Line) -> KeywordContext:
    """Return the context of the keyword in `line`. The tokens between its spans start the right context."""
    # `line.words` and `line.tags` are avoided: they would stay cached on each of many thousand lines.
    words = line.joined.replace(NO_SPACE_SEPARATOR, SPACE_SEPARATOR).split(SPACE_SEPARATOR)
    joined_tags = SPACE_SEPARATOR.join([sentence.tags for sentence in line.sentences])
    padded_tags = [*_TAG_PADDING, *joined_tags.split(SPACE_SEPARATOR), *_TAG_PADDING]
    left_and_keyword_tags = padded_tags[line.start : line.start + LOCAL_RADIUS + 1]
    gap_indices = [index for (_, start), (stop, _) in pairwise(line.spans) for index in range(start, stop)]
    right_tags = [padded_tags[index + LOCAL_RADIUS] for index in gap_indices]
    right_tags += padded_tags[line.stop + LOCAL_RADIUS : line.stop + 2 * LOCAL_RADIUS]
    gap_words = [words[index] for index in gap_indices]
    return KeywordContext(
        left=_split_unspaced_tokens(words[: line.start]),
        keyword=" ".join([words[index] for index in line.keyword_indices]),
        right=_split_unspaced_tokens(gap_words + words[line.stop :]),
        tags=left_and_keyword_tags + right_tags[:LOCAL_RADIUS],
        document_id=line.document.id,
    )


def build_sense_contexts(lemma: str, sense: Sense) -> list[KeywordContext]:
    """Return a context for the definition of `sense`, if it has one, and for each example."""
    split_texts = [("", "", format_definition(sense))]
    for example in sense.examples:
        split_texts.append(split_at_headword(example, lemma) or ("", "", example))

    contexts = []
    for parts in split_texts:
        if any(map(str.isalnum, "".join(parts))):
            line = build_line_from_text("", lemma, Document("", {}), parts)
            contexts.append(build_line_context(line))
    return contexts


def list_subwords(word: str) -> list[str]:
    """Return the character trigrams of `word` or, in a script without spaces, the word and its characters."""
    if _UNSPACED_SCRIPT_PATTERN.match(word):
        return [word, *word]
    return _list_character_ngrams(f"<{word}>", 3)


def _list_character_ngrams(text: str, length: int) -> list[str]:
    """Return the overlapping n-grams of `text`, or `text` itself if it is shorter than `length`."""
    ngram_count = max(1, len(text) - length + 1)
    return [text[offset : offset + length] for offset in range(ngram_count)]


def _is_unspaced_character(token: str) -> bool:
    return len(token) == 1 and bool(_UNSPACED_SCRIPT_PATTERN.match(token))


def _split_unspaced_tokens(tokens: list[str]) -> list[str]:
    """Return `tokens`, with those in scripts without spaces replaced by overlapping character bigrams."""
    text = "".join(tokens)
    if text.isascii() or not _UNSPACED_SCRIPT_PATTERN.search(text):
        return tokens

    split_tokens: list[str] = []
    for is_character_run, run in groupby(tokens, _is_unspaced_character):
        run_tokens = list(run)
        if is_character_run:
            run_tokens = ["".join(run_tokens)]
        for token in run_tokens:
            if _UNSPACED_SCRIPT_PATTERN.search(token):
                split_tokens += _list_character_ngrams(token, 2)
            else:
                split_tokens.append(token)
    return split_tokens
