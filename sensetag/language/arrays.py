"""Apply a `Language`'s case mapping, match keys and collation to Arrow arrays of strings."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.language.rules import UNDETERMINED, Language

_SEPARATOR = "\0"
_NOT_ASCII_OR_LATIN_1_LETTER = r"[^\x00-\x7fÀ-ÿ]"
_BATCH_SIZE = 1 << 14
_BISECTION_COST = 16
"""The approximate number of sort keys that one binary search computes."""


def _convert_strings(strings: list[str], convert: Callable[[str], str]) -> list[str]:
    """Convert `strings` in one call, unless one of them contains the separator."""
    results = convert(_SEPARATOR.join(strings)).split(_SEPARATOR)
    return results if len(results) == len(strings) else list(map(convert, strings))


def _convert_array(strings: pa.Array, language: Language, convert: Callable[[str], str]) -> pa.Array:
    """Apply `convert` to the strings for which it may differ from Arrow's lower case."""
    results = pc.utf8_lower(strings)
    needs_conversion = pc.invert(pc.string_is_ascii(strings))
    is_beyond_latin_1 = pc.match_substring_regex(strings.filter(needs_conversion), _NOT_ASCII_OR_LATIN_1_LETTER)
    needs_conversion = pc.replace_with_mask(needs_conversion, needs_conversion, is_beyond_latin_1)
    if language.has_special_casing:
        needs_conversion = pc.or_(needs_conversion, pc.not_equal(results, strings))
    selected_strings = strings.filter(needs_conversion)
    if not len(selected_strings):
        return results
    batches = []
    for start in range(0, len(selected_strings), _BATCH_SIZE):
        batch = selected_strings.slice(start, _BATCH_SIZE).to_pylist()
        batches.append(pa.array(_convert_strings(batch, convert), strings.type))
    return pc.replace_with_mask(results, needs_conversion, pa.concat_arrays(batches))


def lowercase_array(strings: pa.Array, language: Language) -> pa.Array:
    """Return `language.lowercase` of each of `strings`."""
    return _convert_array(strings, language, language.lowercase)


def build_match_key_array(strings: pa.Array, language: Language) -> pa.Array:
    """Return `language.build_match_key` of each of `strings`."""
    return _convert_array(strings, language, language.build_match_key)


def _rank_by_sort_keys(strings: pa.Array, language: Language) -> np.ndarray:
    sort_keys = pa.array(map(language.build_sort_key, strings.to_pylist()), pa.binary(), size=len(strings))
    return pc.rank(sort_keys, tiebreaker="dense").to_numpy()


def _rank_ascii_strings(strings: pa.Array) -> np.ndarray:
    """Rank printable lower-case ASCII `strings` in the default collation, in which each character has one weight."""
    characters = sorted(map(chr, range(128)), key=UNDETERMINED.build_sort_key)
    weight_by_byte = np.argsort([ord(character) for character in characters]).astype(np.uint8)
    _, offsets, data = strings.buffers()
    weights = weight_by_byte.take(np.frombuffer(data, np.uint8), mode="clip")
    buffers = [None, offsets, pa.py_buffer(weights)]
    weight_strings = pa.Array.from_buffers(pa.binary(), len(strings), buffers, offset=strings.offset)
    return pc.rank(weight_strings, tiebreaker="dense").to_numpy()


def rank_strings(strings: pa.Array, language: Language) -> np.ndarray:
    """Return a positive integer for each of `strings` that orders their match keys alphabetically.

    If nearly all are ASCII, ICU is called only to insert the others among them.
    """
    match_keys = build_match_key_array(strings, language)
    is_ascii = pc.ascii_is_printable(match_keys).to_numpy(zero_copy_only=False)
    other_count = len(strings) - is_ascii.sum()
    if not language.has_default_collation or other_count * _BISECTION_COST >= len(strings):
        return _rank_by_sort_keys(match_keys, language)

    ascii_keys = match_keys.filter(is_ascii)
    ascii_ranks = _rank_ascii_strings(ascii_keys)
    index_by_rank = np.zeros(ascii_ranks.max() + 1, np.intp)
    index_by_rank[ascii_ranks] = np.arange(len(ascii_ranks))

    @cache
    def get_rank_key(rank: int) -> bytes:
        return language.build_sort_key(ascii_keys[index_by_rank[rank]].as_py())

    other_keys = match_keys.filter(~is_ascii)
    all_ranks = range(len(index_by_rank))
    next_ranks = [
        bisect_right(all_ranks, language.build_sort_key(key), lo=1, key=get_rank_key) for key in other_keys.to_pylist()
    ]
    # The ASCII ranks are spaced out, to leave room for all the other strings between any two of them.
    spacing = other_count + 1
    ranks = np.empty(len(strings), np.int64)
    ranks[is_ascii] = ascii_ranks.astype(np.int64) * spacing
    other_ranks = _rank_by_sort_keys(other_keys, language).astype(np.int64)
    ranks[~is_ascii] = (np.array(next_ranks, np.int64) - 1) * spacing + other_ranks
    return ranks
