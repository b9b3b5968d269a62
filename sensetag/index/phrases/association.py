"""Decide which strings are uses, from their constructions and from how strongly their words are associated.

Association is measured over the whole corpus, for each phrase alone. A use therefore depends neither on the subcorpus
nor on the dictionary's other lemmas.
"""

from typing import NamedTuple

import numpy as np

from sensetag.index.arrays import pack_uint32_pairs
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.phrases.constructions import Construction
from sensetag.index.phrases.token_roles import Role, read_roles
from sensetag.index.phrases.tokenisations import PHRASE_CLASSES, Phrases
from sensetag.index.phrases.trie import Strings


class _Thresholds(NamedTuple):
    """A phrase must reach either. The second serves small corpora, in which mutual information cannot be high."""

    mutual_information: float
    """Pointwise mutual information, in bits for each word after the first."""
    coverage: float
    """The lower confidence limit of the proportion of its rarest word's tokens that are in the phrase."""


_THRESHOLDS = {
    Construction.EXCLUDED: _Thresholds(np.inf, np.inf),
    Construction.MARKED: _Thresholds(-np.inf, 0),
    Construction.IDIOMATIC: _Thresholds(2.0, 0.1),
    Construction.COMPLETE: _Thresholds(3.0, 0.15),
    Construction.PRODUCTIVE: _Thresholds(6.0, 0.3),
    Construction.INCOMPLETE: _Thresholds(8.0, 0.55),
    Construction.UNTAGGED: _Thresholds(5.5, 0.5),
}
"""The values were tuned on the Brown corpus with WordNet."""
_MIN_CONTINUATION_COUNT = 3
_MIN_CONTINUATION_PROPORTION = 0.4
_IS_MODIFIER_CLASS = np.isin(PHRASE_CLASSES, ["a", "r"])


def _compute_wilson_lower_limits(counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Return the lower limit of each proportion `counts / totals`, at one standard error."""
    counts = np.minimum(counts, totals)
    return (counts + 0.5 - np.sqrt(counts * (totals - counts) / totals + 0.25)) / (totals + 1)


def _find_continued_strings(index: CorpusIndex, phrases: Phrases, strings: Strings) -> np.ndarray:
    """Return the indices of the adjectives and adverbs that start a longer expression: `in order to`, `a lot of`.

    Such a string is followed by a preposition that follows a large proportion of its phrase's strings.
    """
    string_indices = np.flatnonzero(_IS_MODIFIER_CLASS.take(phrases.class_codes).take(strings.phrase_indices))
    modifiers = strings.select_strings(string_indices)
    string_counts = np.bincount(modifiers.phrase_indices)
    next_positions = modifiers.compute_last_positions(phrases) + 1
    is_before_preposition = (read_roles(index, next_positions) == Role.PREPOSITION) & ~modifiers.ends_sentence

    phrase_indices = modifiers.phrase_indices[is_before_preposition]
    next_types = index.token_types.take(next_positions[is_before_preposition])
    next_entries = index.get_attribute("entry").value_index_by_type.take(next_types)
    _, pair_indices, pair_counts = np.unique(
        pack_uint32_pairs(phrase_indices, next_entries), return_inverse=True, return_counts=True
    )
    min_counts = np.maximum(_MIN_CONTINUATION_COUNT, _MIN_CONTINUATION_PROPORTION * string_counts.take(phrase_indices))
    return string_indices[is_before_preposition][pair_counts.take(pair_indices) >= min_counts]


def compute_use_mask(
    index: CorpusIndex, phrases: Phrases, word_counts: np.ndarray, strings: Strings, constructions: np.ndarray
) -> np.ndarray:
    """Return a mask of the `strings` that are uses.

    `strings` must be all those of `phrases` in the corpus, and `word_counts` has the token count of each of
    `phrases.word_ids`.
    """
    constructions = constructions.copy()
    constructions[_find_continued_strings(index, phrases, strings)] = Construction.EXCLUDED
    phrase_count = len(phrases.starts)
    cells = constructions.astype(np.int64) * phrase_count + strings.phrase_indices
    counts = np.bincount(cells, minlength=len(Construction) * phrase_count).reshape(-1, phrase_count)
    possible_counts = counts.sum(axis=0) - counts[Construction.EXCLUDED]
    # Incomplete strings do not vouch for complete ones: `a little boy` says nothing about `a little` alone.
    complete_counts = possible_counts - counts[Construction.INCOMPLETE]

    token_count = len(index.token_types)
    word_counts = np.maximum(word_counts, 1)
    log_chance_probabilities = np.add.reduceat(np.log2(word_counts / token_count), phrases.starts)
    rarest_word_counts = np.minimum.reduceat(word_counts, phrases.starts)
    # It is the verb that governs a preposition, even in a corpus in which the preposition is rarer.
    is_verb = phrases.class_codes == PHRASE_CLASSES.index("v")
    governor_counts = np.where(is_verb, word_counts.take(phrases.starts), rarest_word_counts)

    is_associated = np.zeros(counts.shape, bool)
    for construction, thresholds in _THRESHOLDS.items():
        string_counts = possible_counts if construction is Construction.INCOMPLETE else complete_counts
        totals = governor_counts if construction is Construction.PRODUCTIVE else rarest_word_counts
        # The count is discounted, because mutual information overrates a phrase that occurs once or twice.
        log_probabilities = np.log2(np.maximum(string_counts - 0.5, 0.5) / token_count)
        mutual_information = (log_probabilities - log_chance_probabilities) / (phrases.lengths - 1)
        is_associated[construction] = mutual_information >= thresholds.mutual_information
        is_associated[construction] |= _compute_wilson_lower_limits(string_counts, totals) >= thresholds.coverage
    return is_associated.ravel().take(cells)
