"""Split multiword lemmas into phrases. A phrase is one tokenisation of a multiword."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.index.arrays import convert_to_numpy_mask
from sensetag.language.arrays import build_match_key_array
from sensetag.language.rules import Language
from sensetag.records.lexicon import WORD_CLASSES

HEADED_WORD_CLASSES = ("n", "v")
"""The classes of the multiwords whose tokens may be inflected, if they have that class."""
PHRASE_CLASSES = ("", *WORD_CLASSES)
"""The word classes that a phrase can have. A class code is an index into this tuple."""
_MULTIWORD_PATTERN = r"^[^_]+(_[^_]+){1,19}$"
"""From 2 to 20 non-empty words, joined by underscores."""


class Phrases(NamedTuple):
    """Phrases as sequences of word ids. Phrase n is `word_ids[starts[n] : starts[n] + lengths[n]]`."""

    vocabulary: pa.Array
    """The distinct words. The word with id n is at index n - 1; id 0 stands for any other word."""
    word_ids: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    class_codes: np.ndarray
    lemma_indices: np.ndarray
    """For each phrase, the lemma that it is a tokenisation of."""


def find_indices(values: pa.Array | np.ndarray, lookup_values: pa.Array | np.ndarray | Sequence[str]) -> np.ndarray:
    """Return the index of each of `values` in `lookup_values`, or -1 if it is absent."""
    return pc.index_in(values, pa.array(lookup_values)).fill_null(-1).to_numpy()


def encode_multiwords(lemmas: Sequence[str], language: Language) -> Phrases:
    """Return the phrases of the multiwords among `lemmas`, whose words are match keys.

    A multiword with a possessive has a second phrase, in which `'s` is a separate token.
    """
    lemma_indices = np.array([index for index, lemma in enumerate(lemmas) if "_" in lemma], np.int64)
    names = pa.array([lemmas[index] for index in lemma_indices.tolist()], pa.string())
    names = build_match_key_array(names, language)
    class_suffixes = pa.array([f".{word_class}" for word_class in WORD_CLASSES])
    has_class = pc.is_in(pc.utf8_slice_codeunits(names, -2), class_suffixes)
    headwords = pc.if_else(has_class, pc.utf8_slice_codeunits(names, 0, -2), names)
    word_classes = pc.if_else(has_class, pc.utf8_slice_codeunits(names, -1), "")

    multiword_rows = np.flatnonzero(convert_to_numpy_mask(pc.match_substring_regex(headwords, _MULTIWORD_PATTERN)))
    has_possessive = convert_to_numpy_mask(pc.match_substring_regex(headwords.take(multiword_rows), "[^_]'s_"))
    possessive_rows = multiword_rows[has_possessive]
    split_possessives = pc.replace_substring_regex(headwords.take(possessive_rows), "([^_])'s_", r"\1_'s_")
    all_rows = np.concatenate([multiword_rows, possessive_rows])

    word_lists = pc.split_pattern(pa.concat_arrays([headwords.take(multiword_rows), split_possessives]), "_")
    encoded_words = pc.dictionary_encode(word_lists.flatten())
    offsets = word_lists.offsets.to_numpy()
    return Phrases(
        vocabulary=encoded_words.dictionary,
        word_ids=encoded_words.indices.to_numpy() + 1,
        starts=offsets[:-1],
        lengths=np.diff(offsets),
        class_codes=find_indices(word_classes.take(all_rows), PHRASE_CLASSES),
        lemma_indices=lemma_indices[all_rows],
    )
