"""Generators of BNC XML, TEI and plain-text documents, with Zipfian words and the markup and size of real files."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, cycle, islice, product
from typing import NamedTuple

import numpy as np

TOKENS_PER_DOCUMENT = 25_000

_WORDS_PER_DOCUMENT = TOKENS_PER_DOCUMENT * 9 // 10
"""The other tokens are punctuation."""
_SENTENCES_PER_DOCUMENT = TOKENS_PER_DOCUMENT // 20
_SENTENCES_PER_PARAGRAPH = 5
_COMMA_PROBABILITY = 0.06
_GENERATED_WORD_COUNT = 300_000
_FUNCTION_WORDS = (
    "the of and to a in that it is was for on with he be you by at have are this not but had his they from she"
)
_CONTENT_TAGS = ("NN1", "NN2", "VVB", "VVD", "AJ0", "AV0", "NP0")
_SUFFIX_BY_TAG = {"NN2": "s", "VVD": "ed"}
_PUNCTUATION_TAG = "PUN"


class _Token(NamedTuple):
    word: str
    tag: str
    lemma: str
    """Empty for punctuation."""


_COMMA = _Token(word=",", tag=_PUNCTUATION_TAG, lemma="")
_FULL_STOP = _Token(word=".", tag=_PUNCTUATION_TAG, lemma="")


@cache
def _build_vocabulary() -> list[_Token]:
    """Return the word types in order of descending frequency."""
    vocabulary = [_Token(word=word, tag="PRP", lemma=word) for word in _FUNCTION_WORDS.split()]
    syllables = [consonant + vowel for consonant, vowel in product("bcdfghlmnprstv", "aeiou")]
    syllable_sequences = chain(product(syllables, repeat=2), product(syllables, repeat=3))
    tags = cycle(_CONTENT_TAGS)
    for sequence in islice(syllable_sequences, _GENERATED_WORD_COUNT):
        stem = "".join(sequence)
        tag = next(tags)
        vocabulary.append(_Token(word=stem + _SUFFIX_BY_TAG.get(tag, ""), tag=tag, lemma=stem))
    return vocabulary


def _generate_sentences(seed: int) -> Iterator[list[_Token]]:
    generator = np.random.default_rng(seed)
    vocabulary = _build_vocabulary()
    # A log-uniform distribution of ranks follows Zipf's law.
    log_ranks = generator.random(_WORDS_PER_DOCUMENT) * np.log(len(vocabulary))
    word_indices = np.exp(log_ranks).astype(int) - 1
    has_comma = generator.random(_WORDS_PER_DOCUMENT) < _COMMA_PROBABILITY
    for positions in np.array_split(np.arange(_WORDS_PER_DOCUMENT), _SENTENCES_PER_DOCUMENT):
        tokens = []
        for position in positions:
            tokens.append(vocabulary[word_indices[position]])
            if has_comma[position] and position != positions[-1]:
                tokens.append(_COMMA)
        tokens[0] = tokens[0]._replace(word=tokens[0].word.title())
        tokens.append(_FULL_STOP)
        yield tokens


def _pair_with_spaces(sentence: list[_Token]) -> Iterator[tuple[_Token, str]]:
    """Yield each token and the space after it, which is empty before punctuation and after the last token."""
    next_tokens = [*sentence[1:], _FULL_STOP]
    for token, next_token in zip(sentence, next_tokens, strict=True):
        space = "" if next_token.tag == _PUNCTUATION_TAG else " "
        yield token, space


def generate_bnc_document(seed: int) -> str:
    """Return a document in BNC XML."""
    parts = []
    for sentence_index, sentence in enumerate(_generate_sentences(seed)):
        parts.append(f'\n<s n="{sentence_index}">')
        for token, space in _pair_with_spaces(sentence):
            if token.lemma:
                parts.append(f'<w c5="{token.tag}" hw="{token.lemma}" pos="SUBST">{token.word}{space}</w>')
            else:
                parts.append(f'<c c5="PUN">{token.word}{space}</c>')
        parts.append("</s>")
    body = "".join(parts)
    return f'<bncDoc xml:id="T{seed}"><teiHeader/><wtext type="NEWS"><p>{body}</p></wtext></bncDoc>'


def _format_tei_sentence(sentence_index: int, sentence: list[_Token]) -> str:
    elements = []
    for token_index, (token, space) in enumerate(_pair_with_spaces(sentence)):
        attributes = f'xml:id="s{sentence_index}.{token_index}" pos="{token.tag}" lemma="{token.lemma or token.word}"'
        if not space:
            attributes += ' join="right"'
        elements.append(f"<w {attributes}>{token.word}</w>")
    content = "\n".join(elements)
    return f"<s>{content}</s>\n"


def generate_tei_document(seed: int) -> str:
    """Return a document in TEI, with a `<w>` element for each token."""
    sentences = _generate_sentences(seed)
    body = "".join(_format_tei_sentence(index, sentence) for index, sentence in enumerate(sentences))
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader/><text><body><p>{body}</p></body></text></TEI>'


def generate_text_document(seed: int) -> str:
    """Return a plain-text document with one paragraph per line."""
    parts = []
    for sentence_number, sentence in enumerate(_generate_sentences(seed), start=1):
        for token, space in _pair_with_spaces(sentence):
            parts.append(token.word + space)
        ends_paragraph = sentence_number % _SENTENCES_PER_PARAGRAPH == 0
        parts.append("\n" if ends_paragraph else " ")
    return "".join(parts)
