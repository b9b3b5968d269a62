"""The keys by which plain search compares the words of a query with those of a corpus."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.index.arrays import convert_to_numpy_mask
from sensetag.index.corpus_index import CorpusIndex
from sensetag.language.arrays import build_match_key_array
from sensetag.language.matching import compile_pattern
from sensetag.language.rules import Language

_VARIANTS_BY_KEYBOARD_CHARACTER = {
    "'": "\N{RIGHT SINGLE QUOTATION MARK}\N{LEFT SINGLE QUOTATION MARK}\N{MODIFIER LETTER APOSTROPHE}"
    "\N{MODIFIER LETTER TURNED COMMA}\N{ACUTE ACCENT}\N{HEBREW PUNCTUATION GERESH}",
    '"': "\N{HEBREW PUNCTUATION GERSHAYIM}\N{RIGHT DOUBLE QUOTATION MARK}\N{LEFT DOUBLE QUOTATION MARK}",
    "-": "\N{HYPHEN}\N{NON-BREAKING HYPHEN}\N{HEBREW PUNCTUATION MAQAF}",
}
"""The typographic characters in words for which people type an ASCII character."""


def _hash_keys(keys: pa.Array) -> np.ndarray:
    """Return a 16-bit hash of the length, the first byte and the last byte of each of `keys`."""
    lengths = pc.binary_length(keys).to_numpy()
    stops = np.cumsum(lengths)
    joined_keys = pc.binary_join(pa.ListArray.from_arrays([0, len(keys)], keys.cast(pa.binary())), b"")[0].as_py()
    key_bytes = np.frombuffer(joined_keys + b"\0", np.uint8)
    return (lengths * 1021 + key_bytes[stops - lengths] * np.int32(31) + key_bytes[stops - 1]).astype(np.uint16)


class KeyList:
    """Keys, with a hash of each that excludes most of them from a search without comparing strings."""

    def __init__(self, values: pa.Array) -> None:
        self.values = values
        self._hashes = _hash_keys(values)

    def compute_membership_mask(self, strings: Iterable[str]) -> np.ndarray:
        """Return a mask of the `values` that are among `strings`, none of which may be empty."""
        string_array = pa.array(list(strings), pa.string())
        has_hash = np.zeros(1 << 16, bool)
        has_hash[_hash_keys(string_array)] = True
        mask = has_hash.take(self._hashes)
        candidate_indices = np.flatnonzero(mask)
        mask[candidate_indices] = convert_to_numpy_mask(pc.is_in(self.values.take(candidate_indices), string_array))
        return mask


class SearchKeys(NamedTuple):
    """The key of each distinct word, lemma and written form of a corpus, in the order of those values."""

    words: KeyList
    lemmas: KeyList
    written_forms: KeyList


_keys_by_index: WeakKeyDictionary[CorpusIndex, SearchKeys] = WeakKeyDictionary()


def build_search_keys(strings: pa.Array, language: Language) -> pa.Array:
    """Return the match key of each of `strings`, with its apostrophes, quotation marks and hyphens in ASCII."""
    keys = build_match_key_array(strings, language)
    is_non_ascii = pc.invert(pc.string_is_ascii(keys))
    non_ascii_keys = keys.filter(is_non_ascii)
    for character, variants in _VARIANTS_BY_KEYBOARD_CHARACTER.items():
        non_ascii_keys = pc.replace_substring_regex(non_ascii_keys, f"[{variants}]", character)
    return pc.replace_with_mask(keys, is_non_ascii, non_ascii_keys)


def is_greek_in_capitals(query: str) -> bool:
    """Return whether `query` is in Greek capitals with no acute accent, which words in capitals do not show."""
    has_accent = "\N{COMBINING ACUTE ACCENT}" in unicodedata.normalize("NFD", query)
    return query.isupper() and not has_accent and bool(compile_pattern(r"\p{Greek}").search(query))


def remove_accents(keys: pa.Array) -> pa.Array:
    """Return `keys` in NFD, without their combining marks."""
    return pc.replace_substring_regex(pc.utf8_normalize(keys, "NFD"), r"\p{Mn}", "")


def get_search_keys(index: CorpusIndex) -> SearchKeys:
    """Return the keys of `index`, which are built on first use."""
    if index not in _keys_by_index:
        _keys_by_index[index] = SearchKeys(
            words=KeyList(build_search_keys(index.get_attribute("word").values, index.language)),
            lemmas=KeyList(build_search_keys(index.get_attribute("lemma").values, index.language)),
            written_forms=KeyList(build_search_keys(index.written_forms.values, index.language)),
        )
    return _keys_by_index[index]
