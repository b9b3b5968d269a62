"""Decide whether two consecutive tokens are written as one word."""

import unicodedata

import numpy as np
import pyarrow.compute as pc

from sensetag.index.arrays import compute_membership_mask, convert_to_numpy_mask
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.query.search_keys import get_search_keys
from sensetag.index.query.searchable_text import find_region_indices
from sensetag.language.segmentation import has_unspaced_letters


def has_punctuation(word: str) -> bool:
    """Return whether `word` has an apostrophe, a hyphen or another punctuation mark."""
    return any(unicodedata.category(character).startswith("P") for character in word)


def _compute_unknown_spacing_mask(index: CorpusIndex, positions: np.ndarray) -> np.ndarray:
    """Return a mask of the `positions` whose document records no spacing."""
    document_indices = find_region_indices(index.document_bounds, positions)
    count_unspaced_before = index.unspaced_positions.searchsorted
    start_counts = count_unspaced_before(index.document_bounds[document_indices])
    stop_counts = count_unspaced_before(index.document_bounds[document_indices + 1])
    return (start_counts == stop_counts) & ~index.layout.compute_exact_spacing_mask(positions)


def _compute_contraction_mask(index: CorpusIndex, positions: np.ndarray, adjacent_characters: str) -> np.ndarray:
    """Return a mask of the `positions` that continue a written form which lacks `adjacent_characters`."""
    form_keys = get_search_keys(index).written_forms.values
    is_spelled = convert_to_numpy_mask(pc.match_substring(form_keys, adjacent_characters))
    first_positions, last_positions = index.written_forms.find_ranges(~is_spelled)
    positions = positions.astype(np.uint32)
    # Forms do not overlap, so a position is inside one if more forms start before it than end before it.
    return first_positions.searchsorted(positions) > last_positions.searchsorted(positions)


def compute_join_mask(index: CorpusIndex, positions: np.ndarray, word: str, adjacent_characters: str) -> np.ndarray:
    """Return a mask of the `positions` whose token may form part of `word` with the token before it.

    `adjacent_characters` are the two characters of `word` at the join. German *im* has the tokens *in* and *dem*, but
    they do not spell *indem*.
    """
    if has_unspaced_letters(adjacent_characters):
        # Some segmented corpora have spaces between their words.
        is_joined = np.ones(len(positions), bool)
    else:
        is_joined = compute_membership_mask(index.unspaced_positions, positions)
        is_plausible = ~is_joined
        if not has_punctuation(adjacent_characters):
            is_plausible &= index.spacing_masks.closing.take(index.token_types.take(positions))
        is_joined[is_plausible] = _compute_unknown_spacing_mask(index, positions[is_plausible])
    is_joined[is_joined] = ~compute_membership_mask(index.sentence_bounds, positions[is_joined])
    if is_joined.any() and not has_punctuation(word):
        is_joined[is_joined] = ~_compute_contraction_mask(index, positions[is_joined], adjacent_characters)
    return is_joined
