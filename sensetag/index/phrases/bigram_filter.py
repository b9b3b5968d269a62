"""Eliminate most positions of a text with a hash table of the bigrams with which some phrases can start."""

import numpy as np

from sensetag.index.arrays import concatenate_ranges, sort_unique_values, take_by_indices
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.phrases.tokenisations import Phrases
from sensetag.index.phrases.type_table import TypeTable

_CHUNK_TOKEN_COUNT = 1 << 16
"""The number of tokens that are looked up in the table at once."""

_HASH_BITS = 22
_TYPE_KEY_MULTIPLIER = np.uint32(0x85EBCA6B)
_BIGRAM_MULTIPLIER = np.uint32(0x9E3779B1)

# The flags in the table. A bigram may be a whole phrase, words 1-2 of a longer one, or words 2-3 of it.
_WHOLE_PHRASE_FLAG = 1
_FIRST_BIGRAM_FLAG = 2
_SECOND_BIGRAM_FLAG = 4


def _hash_bigrams(first_keys: np.ndarray, second_keys: np.ndarray) -> np.ndarray:
    """Return a multiplicative hash, of `_HASH_BITS` bits, of each pair of type keys."""
    hashes = first_keys * _BIGRAM_MULTIPLIER
    hashes += second_keys
    hashes >>= np.uint32(32 - _HASH_BITS)
    return hashes


class BigramFilter:
    """The table for `phrases`. It is read-only once built, so threads can share it.

    The table is probed once per token, so each type has a single key: a hash of its lemma's id or, if it has none,
    of its word's id. One word id can therefore occur under several keys.
    """

    def __init__(self, index: CorpusIndex, phrases: Phrases, type_table: TypeTable) -> None:
        self._index = index
        word_ids = type_table.word_id_by_type
        lemma_ids = type_table.lemma_id_by_type
        self._key_by_type = np.where(lemma_ids > 0, lemma_ids, word_ids).astype(np.uint32)
        self._key_by_type *= _TYPE_KEY_MULTIPLIER
        pairs = np.concatenate([word_ids, lemma_ids]).astype(np.int64) << 32
        pairs |= np.tile(self._key_by_type, 2)
        self._word_key_pairs = sort_unique_values(pairs[(pairs >> 32) > 0])
        """The distinct values of `word id << 32 | key`, sorted."""
        self._pair_offsets = self._word_key_pairs.searchsorted(np.arange(type_table.word_id_count + 1) << 32)
        """The index in `_word_key_pairs` at which each word id's pairs start."""
        self._flags = self._build_flags(phrases)

    def _list_word_keys(self, word_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return, for every key of each of `word_ids`, its index into `word_ids` and the key."""
        starts = self._pair_offsets[word_ids]
        stops = self._pair_offsets[word_ids + 1]
        word_indices = np.repeat(np.arange(len(word_ids)), stops - starts)
        keys = self._word_key_pairs[concatenate_ranges(starts, stops)].astype(np.uint32)
        return word_indices, keys

    def _build_flags(self, phrases: Phrases) -> np.ndarray:
        """Return the flags for each bigram hash. A bigram is entered under every combination of its words' keys."""
        flags = np.zeros(1 << _HASH_BITS, np.uint8)
        long_phrase_starts = phrases.starts[phrases.lengths > 2]
        bigram_starts_by_flag = {
            _WHOLE_PHRASE_FLAG: phrases.starts[phrases.lengths == 2],
            _FIRST_BIGRAM_FLAG: long_phrase_starts,
            _SECOND_BIGRAM_FLAG: long_phrase_starts + 1,
        }
        for flag, bigram_starts in bigram_starts_by_flag.items():
            bigram_indices, first_keys = self._list_word_keys(phrases.word_ids[bigram_starts])
            second_word_ids = phrases.word_ids[bigram_starts + 1][bigram_indices]
            first_key_indices, second_keys = self._list_word_keys(second_word_ids)
            flags[_hash_bigrams(first_keys[first_key_indices], second_keys)] |= flag
        return flags

    def find_candidate_positions(self, start: int, stop: int) -> np.ndarray:
        """Return the positions from `start` to `stop` at which a phrase may start."""
        chunk_starts = range(start, stop, _CHUNK_TOKEN_COUNT)
        return np.concatenate([self._filter_chunk(chunk_start) for chunk_start in chunk_starts])

    def _filter_chunk(self, chunk_start: int) -> np.ndarray:
        """Return the positions in one chunk of the text at which the bigram table allows a phrase to start."""
        # Two more tokens are needed to test the two bigrams that follow the chunk's last position.
        types = self._index.token_types[chunk_start : chunk_start + _CHUNK_TOKEN_COUNT + 2]
        keys = take_by_indices(self._key_by_type, types)
        flags = take_by_indices(self._flags, _hash_bigrams(keys[:-1], keys[1:]))
        flags = np.append(flags, np.uint8(0))[: _CHUNK_TOKEN_COUNT + 1]
        may_start_long_phrase = ((flags[:-1] & _FIRST_BIGRAM_FLAG) > 0) & ((flags[1:] & _SECOND_BIGRAM_FLAG) > 0)
        may_be_whole_phrase = (flags[:-1] & _WHOLE_PHRASE_FLAG) > 0
        return chunk_start + np.flatnonzero(may_be_whole_phrase | may_start_long_phrase)
