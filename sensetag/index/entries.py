"""Derive each type's entry: its lemma as a dictionary lists it, such as `bank.n`."""

import pyarrow as pa
import pyarrow.compute as pc

from sensetag.index.attribute import TokenAttribute
from sensetag.language.arrays import build_match_key_array
from sensetag.language.rules import Language
from sensetag.language.tags import ENGLISH_TAG
from sensetag.records.lexicon import WORD_CLASSES

_WHITESPACE_PATTERN = r"[\s\pZ]"
_STEM_PREFIX_LENGTH = 3


def _build_headwords(lemmas: pa.Array, language: Language) -> pa.Array:
    """Return `lexicon.build_lemma_key` of each of `lemmas`."""
    match_keys = build_match_key_array(lemmas, language)
    has_whitespace = pc.match_substring_regex(match_keys, _WHITESPACE_PATTERN)
    joined_keys = ["_".join(key.split()) for key in match_keys.filter(has_whitespace).to_pylist()]
    return pc.replace_with_mask(match_keys, has_whitespace, pa.array(joined_keys, pa.string()))


def _close_compound(headword: str, word: str) -> str:
    """Return the spelling of a compound whose lemma marks its parts (`staat_secretaris`), given a form of it."""
    first_part, *_, last_part = headword.split("_")
    if not first_part or not last_part or not word.startswith(first_part) or not word.isalpha():
        return headword
    # The form supplies any linking letters.
    last_part_offset = word.rfind(last_part[:_STEM_PREFIX_LENGTH], len(first_part))
    if last_part_offset >= 0:
        return word[:last_part_offset] + last_part
    return headword.replace("_", "") if len(word) >= len(first_part) + len(last_part) else headword


def _close_compounds(headwords: pa.Array, words: pa.Array, word_classes: pa.Array, language: Language) -> pa.Array:
    """Apply `_close_compound` to each type but verbs, whose marked part is a separable particle."""
    is_marked = pc.and_(pc.match_substring(headwords, "_"), pc.not_equal(word_classes, "v"))
    marked_words = build_match_key_array(words.filter(is_marked), language).to_pylist()
    closed_headwords = map(_close_compound, headwords.filter(is_marked).to_pylist(), marked_words, strict=True)
    return pc.replace_with_mask(headwords, is_marked, pa.array(closed_headwords, pa.string()))


def build_entry_attribute(
    lemmas: TokenAttribute, words: pa.Array, word_classes: pa.Array, language: Language
) -> TokenAttribute:
    """Return the `entry` attribute, given each type's word and class. Only a content word has a class suffix."""
    headwords = _build_headwords(lemmas.values, language).take(lemmas.value_index_by_type)
    if language.primary_subtag != ENGLISH_TAG:
        headwords = _close_compounds(headwords, words, word_classes, language)
    is_content_word = pc.is_in(word_classes, pa.array(list(WORD_CLASSES)))
    entries = pc.if_else(is_content_word, pc.binary_join_element_wise(headwords, word_classes, "."), headwords)
    return TokenAttribute.encode_strings(entries)
