"""Compare the wording of two senses."""

import unicodedata
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

import regex

from sensetag.records.lexicon import Sense

_WORD = regex.compile(
    r"""
    [\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]  # scripts without spaces: one character
    | (?<!\w)-\d+ | \d+(?:[.,/]\d+)+                                      # a sign or separator changes a number
    | [\p{L}\p{M}\p{N}]+
    | [\p{S}\#%]
    """,
    regex.VERBOSE,
)
_IGNORED_CHARACTERS = str.maketrans("", "", "`´\u00ad")
_ARTICLES = frozenset({"a", "an", "the"})
_FUNCTION_WORDS = _ARTICLES | {
    "and", "any", "are", "as", "at", "be", "by", "especially", "for", "from", "in", "into", "is", "it", "its", "of",
    "on", "one", "or", "s", "some", "someone", "something", "that", "to", "usually", "which", "who", "with",
}  # fmt: skip
_NEGATIONS = frozenset({
    "anti", "cannot", "except", "excluding", "false", "former", "formerly", "lack", "lacking", "neither", "never",
    "no", "non", "nor", "not", "opposite", "t", "unlike", "without",
    "bez", "brez", "değil", "ei", "geen", "ikke", "inte", "kein", "keine", "ne", "nem", "ni", "nicht", "nie", "niet",
    "não", "ohne", "pas", "sans", "sem", "senza", "sin",
    "δεν", "без", "не", "לא", "غير", "لا", "नहीं", "不", "无", "未", "没", "無", "非",
})  # fmt: skip
"""Words whose insertion reverses a gloss, in common languages. `t` is the end of `isn't`."""
_DECISIVE_WORDS = _NEGATIONS | {"male", "female"}
_MIN_RETAINED_PROPORTION = 0.6
_MIN_MISSPELLED_LENGTH = 6
_STEM_LENGTH = 5
_CONTEXT_WEIGHT = 0.5
_MIN_COMPATIBLE_SIMILARITY = 0.5
_CACHE_SIZE = 4096


@lru_cache(maxsize=_CACHE_SIZE)
def split_words(text: str) -> tuple[str, ...]:
    """Return the case-folded words, numbers and symbols of `text`, without punctuation."""
    normalized_text = unicodedata.normalize("NFKC", text.translate(_IGNORED_CHARACTERS))
    return tuple(_WORD.findall(normalized_text.casefold()))


def normalize_gloss(text: str) -> str:
    """Return a key that is equal for texts that differ only in letter case, punctuation and spacing."""
    return "".join(split_words(text))


def normalize_texts(texts: Iterable[str]) -> frozenset[str]:
    """Return the non-empty keys of `texts`, such as examples or synonyms."""
    return frozenset(filter(None, map(normalize_gloss, texts)))


def _is_spelling_variant(first: str, second: str) -> bool:
    """Return whether two words differ by a plural `s`, or are long and differ by one typing error.

    The first two letters must be equal, because a prefix can reverse a word: `typical`, `atypical`.
    """
    shorter, longer = sorted((first, second), key=len)
    if not (shorter.isalpha() and longer.isalpha()):
        return False
    if longer == f"{shorter}s":
        return True
    if len(longer) < _MIN_MISSPELLED_LENGTH or shorter[:2] != longer[:2]:
        return False
    for index in range(len(longer)):
        prefix = longer[:index]
        is_omission = shorter == prefix + longer[index + 1 :]
        is_transposition = shorter == prefix + longer[index : index + 2][::-1] + longer[index + 2 :]
        if is_omission or is_transposition:
            return True
    # A replaced letter usually makes another word (`inward`, `onward`), except in `-ise` and `-ize`.
    return shorter.replace("z", "s") == longer.replace("z", "s")


def _is_subsequence(shorter: Sequence[str], longer: Sequence[str]) -> bool:
    """Return whether `longer` has the words of `shorter` in order, allowing for spelling variants."""
    remaining_words = iter(longer)
    for word in shorter:
        is_found = any(word == other or _is_spelling_variant(word, other) for other in remaining_words)
        if not is_found:
            return False
    return True


def has_same_decisive_words(first: str, second: str) -> bool:
    """Return whether the two glosses have the same words of negation and of sex."""
    return _DECISIVE_WORDS.intersection(split_words(first)) == _DECISIVE_WORDS.intersection(split_words(second))


def is_light_edit(first: str, second: str) -> bool:
    """Return whether one gloss is the other with corrected spelling, or with a few words added.

    Replacing a word is never a light edit, because one word can decide the meaning: `a male deer`, `a female deer`.
    """
    first_words = [word for word in split_words(first) if word not in _ARTICLES]
    second_words = [word for word in split_words(second) if word not in _ARTICLES]
    shorter, longer = sorted((first_words, second_words), key=len)
    if not shorter or len(shorter) < _MIN_RETAINED_PROPORTION * len(longer):
        return False
    return has_same_decisive_words(first, second) and _is_subsequence(shorter, longer)


@lru_cache(maxsize=_CACHE_SIZE)
def _extract_stems(text: str) -> frozenset[str]:
    """Return the first letters of each content word of `text`."""
    content_words = [word for word in split_words(text) if word not in _FUNCTION_WORDS]
    return frozenset(word.removesuffix("s")[:_STEM_LENGTH] for word in content_words)


def _compute_dice(first: frozenset[str], second: frozenset[str]) -> float:
    if not first or not second:
        return 0.0
    return 2 * len(first & second) / (len(first) + len(second))


def compute_gloss_similarity(first: str, second: str) -> float:
    """Return the overlap of the content words of two glosses, from 0 to 1."""
    return _compute_dice(_extract_stems(first), _extract_stems(second))


def compute_context_similarity(first: Sense, second: Sense) -> float:
    """Return the overlap of the senses' examples or of their synonyms, whichever is greater, from 0 to 1."""
    example_overlap = _compute_dice(normalize_texts(first.examples), normalize_texts(second.examples))
    synonym_overlap = _compute_dice(normalize_texts(first.synonyms), normalize_texts(second.synonyms))
    return max(example_overlap, synonym_overlap)


def compute_sense_similarity(stored: Sense, new: Sense) -> float:
    """Return the similarity of two senses, from 0 to 1. Shared examples or synonyms add to that of the glosses."""
    similarity = compute_gloss_similarity(stored.gloss, new.gloss)
    if stored.mnemonic and not stored.gloss:
        # A bare label such as `river` is described only by its name.
        new_text = " ".join([new.mnemonic, new.gloss, *new.synonyms])
        label_stems = _extract_stems(stored.mnemonic)
        if label_stems and label_stems <= _extract_stems(new_text):
            similarity = _CONTEXT_WEIGHT
    return similarity + (1 - similarity) * _CONTEXT_WEIGHT * compute_context_similarity(stored, new)


def is_compatible(stored: Sense, new: Sense) -> bool:
    """Return whether `new` could be a rewording of `stored`. This confirms other evidence, and is not proof."""
    if not has_same_decisive_words(stored.gloss, new.gloss):
        return False
    shares_example = not normalize_texts(stored.examples).isdisjoint(normalize_texts(new.examples))
    shares_word = compute_gloss_similarity(stored.gloss, new.gloss) > 0
    return (shares_example or shares_word) and compute_sense_similarity(stored, new) >= _MIN_COMPATIBLE_SIMILARITY


def compute_spelling_similarity(first: str, second: str) -> float:
    """Return the similarity of two headwords, from 0 to 1, ignoring diacritics and separators."""
    first_letters = regex.sub(r"[\p{Mn}\p{P}]", "", unicodedata.normalize("NFD", first))
    second_letters = regex.sub(r"[\p{Mn}\p{P}]", "", unicodedata.normalize("NFD", second))
    return SequenceMatcher(None, first_letters, second_letters).ratio()
