"""Map the corpus's types to the word ids of some phrases.

A token has a reading as the match key of its word form, and a second as its lemma if that differs.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.index.arrays import convert_to_numpy_mask
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.phrases.index_cache import cache_per_index
from sensetag.index.phrases.tokenisations import HEADED_WORD_CLASSES, PHRASE_CLASSES, Phrases, find_indices

BIT_BY_WORD_CLASS = {word_class: 1 << index for index, word_class in enumerate((*HEADED_WORD_CLASSES, ""))}
"""The classes whose tokens may be inflected. In a corpus without word classes, that is every token."""


class Readings(NamedTuple):
    """Parallel arrays with one element per reading of some tokens."""

    token_indices: np.ndarray
    """The token that has the reading, as an index into the requested types."""
    word_ids: np.ndarray
    class_bits: np.ndarray
    """The bit of the token's word class."""
    inflected_bits: np.ndarray
    """The same bit if the token is read as its lemma, and otherwise 0."""


def _list_inflecting_classes(index: CorpusIndex) -> tuple[str, ...]:
    return HEADED_WORD_CLASSES if index.manifest["tagset"] else ("",)


@cache_per_index
def _get_class_bits(index: CorpusIndex) -> np.ndarray:
    """Return the bit of each type's word class."""
    classes = index.get_attribute("class")
    masks = [
        classes.compute_equality_mask(word_class) * np.uint8(BIT_BY_WORD_CLASS[word_class])
        for word_class in _list_inflecting_classes(index)
    ]
    return np.bitwise_or.reduce(masks)


@cache_per_index
def _get_phrasal_verb_types(index: CorpusIndex) -> list[int]:
    """Return the types of the form `pick` with the lemma `pick_up`. They are uses already, and start no string."""
    entries = index.get_attribute("entry")
    is_multiword = convert_to_numpy_mask(pc.match_substring(entries.values, "_"))
    types = np.flatnonzero(is_multiword.take(entries.value_index_by_type))
    forms = index.get_match_keys("word").take(index.get_attribute("word").value_index_by_type.take(types))
    rows = zip(types.tolist(), forms.to_pylist(), entries.get_type_values(types).to_pylist(), strict=True)
    return [type_id for type_id, form, entry in rows if entry.startswith(f"{form}_") and entry.endswith(".v")]


class TypeTable:
    """The readings of each type of `index`, as ids in `vocabulary`."""

    def __init__(self, index: CorpusIndex, vocabulary: pa.Array) -> None:
        words = index.get_attribute("word")
        entries = index.get_attribute("entry")
        self._type_counts = index.type_counts
        self._class_bit_by_type = _get_class_bits(index)
        self.word_id_count = len(vocabulary) + 1
        self.word_id_by_type = (find_indices(index.get_match_keys("word"), vocabulary) + 1).take(
            words.value_index_by_type
        )
        self.word_id_by_type[_get_phrasal_verb_types(index)] = 0

        # The entry names are one copy of the vocabulary per class, so an index modulo its length identifies a word.
        entry_names = [
            pc.binary_join_element_wise(vocabulary, word_class, ".") if word_class else vocabulary
            for word_class in _list_inflecting_classes(index)
        ]
        name_indices = find_indices(entries.values, pa.concat_arrays(entry_names))
        lemma_id_by_entry = np.where(name_indices < 0, 0, name_indices % len(vocabulary) + 1)
        self.lemma_id_by_type = lemma_id_by_entry.take(entries.value_index_by_type)
        """The word id of each type's lemma, or 0."""

    def list_readings(self, types: np.ndarray) -> Readings:
        """Return the word-form reading of each of `types`, followed by the lemma readings of those that have one."""
        word_ids = self.word_id_by_type.take(types)
        lemma_ids = self.lemma_id_by_type.take(types)
        class_bits = self._class_bit_by_type.take(types)
        inflected_indices = np.flatnonzero((lemma_ids > 0) & (lemma_ids != word_ids))
        token_indices = np.concatenate([np.arange(len(types)), inflected_indices])
        return Readings(
            token_indices=token_indices,
            word_ids=np.concatenate([word_ids, lemma_ids[inflected_indices]]),
            class_bits=class_bits.take(token_indices),
            inflected_bits=np.concatenate([np.zeros(len(types), np.uint8), class_bits[inflected_indices]]),
        )

    def find_word_types(self, word_id: int) -> np.ndarray:
        """Return the types that have a reading as `word_id`."""
        return np.flatnonzero((self.word_id_by_type == word_id) | (self.lemma_id_by_type == word_id))

    def count_word_tokens(self, phrases: Phrases) -> np.ndarray:
        """Return, for each of `phrases.word_ids`, the number of tokens that match the word in its phrase's class."""
        types = np.flatnonzero(self.word_id_by_type | self.lemma_id_by_type)
        readings = self.list_readings(types)
        reading_counts = self._type_counts.take(types).take(readings.token_indices)
        counts_by_class = []
        for word_class in PHRASE_CLASSES:
            class_bit = BIT_BY_WORD_CLASS.get(word_class, 0)
            is_allowed = (readings.inflected_bits | class_bit) == class_bit
            counts_by_class.append(np.bincount(readings.word_ids, reading_counts * is_allowed, self.word_id_count))
        return np.array(counts_by_class)[np.repeat(phrases.class_codes, phrases.lengths), phrases.word_ids]
