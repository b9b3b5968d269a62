"""The sums from which agreement is computed, which are additive over lemmas, and their bootstrap replicates.

Observed agreement, alpha and kappa are each 1 minus a ratio of two sums over label pairs. Chance disagreement is not
itself such a sum, so each pair is assigned its first-order contribution to it. A bootstrap replicate is then a weighted
sum over lines, and is free of the bias that recomputing chance from repeated lines adds with every lemma.
"""

from enum import IntEnum
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from sensetag.collaboration.methods.ratings import LemmaRatings, build_contingency_table, renumber_codes
from sensetag.collaboration.records import PAIR_ORIGINS, AnnotatorPair, PairOrigin
from sensetag.project.methods.seeded_random import hash_to_unit_interval

AGREEMENT_REPLICATE_COUNT = 1000

_LINES_PER_BLOCK = 512
_COPRIME_STRIDES = np.flatnonzero(np.gcd(np.arange(AGREEMENT_REPLICATE_COUNT), AGREEMENT_REPLICATE_COUNT) == 1)
"""The strides that visit every replicate exactly once."""


class TallyTerm(IntEnum):
    """An index into `AgreementTally.sums` and `AgreementTally.replicates`."""

    LABEL_COUNT = 0
    ALPHA_DISAGREEMENT = 1
    ALPHA_CHANCE = 2
    KAPPA_DISAGREEMENT = 3
    KAPPA_CHANCE = 4


class AgreementTally(NamedTuple):
    """The sums over one group of label pairs."""

    item_count: int
    commonest_label_count: float
    sums: np.ndarray
    """One element per `TallyTerm`."""
    replicates: np.ndarray | None
    """One row per `TallyTerm`, and one column per bootstrap replicate."""

    def add_tally(self, other: AgreementTally) -> AgreementTally:
        """Return the sum of this tally and `other`. It has replicates only if both do."""
        replicates = None
        if self.replicates is not None and other.replicates is not None:
            replicates = self.replicates + other.replicates
        return AgreementTally(
            item_count=self.item_count + other.item_count,
            commonest_label_count=self.commonest_label_count + other.commonest_label_count,
            sums=self.sums + other.sums,
            replicates=replicates,
        )


@cache
def _generate_block_weights(block_index: int) -> np.ndarray:
    """Return the Poisson bootstrap weights of a block: how often each replicate draws each line."""
    generator = np.random.RandomState(block_index)
    return generator.poisson(size=(_LINES_PER_BLOCK, AGREEMENT_REPLICATE_COUNT)).astype(np.uint8)


@cache
def _get_first_block_weights() -> np.ndarray:
    """Return block 0, which every lemma uses, already converted to floats."""
    return _generate_block_weights(0).astype(np.float32)


def _compute_replicates(line_terms: np.ndarray, lemma: str) -> np.ndarray:
    """Return the bootstrap sums of each row of `line_terms`, which has one column per line.

    All lemmas use one table of weights. Each permutes the replicates differently, to be independent of the others.
    """
    line_terms = line_terms.astype(np.float32)
    row_count, line_count = line_terms.shape
    sums = np.zeros((row_count, AGREEMENT_REPLICATE_COUNT), np.float32)
    for block_index, start in enumerate(range(0, line_count, _LINES_PER_BLOCK)):
        block = line_terms[:, start : start + _LINES_PER_BLOCK]
        weights = _generate_block_weights(block_index) if block_index else _get_first_block_weights()
        sums += block @ weights[: block.shape[1]]

    stride_index = int(hash_to_unit_interval("stride", lemma) * len(_COPRIME_STRIDES))
    stride = _COPRIME_STRIDES[stride_index]
    offset = int(hash_to_unit_interval("offset", lemma) * AGREEMENT_REPLICATE_COUNT)
    permutation = (np.arange(AGREEMENT_REPLICATE_COUNT) * stride + offset) % AGREEMENT_REPLICATE_COUNT
    return sums.take(permutation, axis=1)


def _select_rating_pairs(
    ratings: LemmaRatings, pair: AnnotatorPair | None, origin: PairOrigin | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the two rating indices of each label pair that passes the `pair` and `origin` filters."""
    first_ratings, second_ratings = ratings.list_rating_pairs()
    is_selected = np.ones(len(first_ratings), bool)
    if pair is not None:
        annotator_mask = np.array([annotator in pair for annotator in ratings.annotators], bool)
        rating_mask = annotator_mask[ratings.annotator_indices]
        is_selected &= rating_mask[first_ratings] & rating_mask[second_ratings]
    if origin is not None:
        proposed_counts = ratings.proposed_flags[first_ratings] + ratings.proposed_flags[second_ratings]
        is_selected &= proposed_counts == PAIR_ORIGINS.index(origin)
    if is_selected.all():
        return first_ratings, second_ratings
    return first_ratings[is_selected], second_ratings[is_selected]


class LabelPairs:
    """Every pair of labels on the same line of one lemma, optionally filtered by annotator `pair` or by `origin`.

    In the private methods, `groups` holds the group index of each label pair. Each group gets one tally.
    """

    def __init__(
        self, ratings: LemmaRatings, pair: AnnotatorPair | None = None, origin: PairOrigin | None = None
    ) -> None:
        self._ratings = ratings
        self._first_ratings, self._second_ratings = _select_rating_pairs(ratings, pair, origin)
        self._line_indices = ratings.line_indices[self._first_ratings]
        self._first_labels = ratings.label_indices[self._first_ratings]
        self._second_labels = ratings.label_indices[self._second_ratings]
        self._distances = ratings.label_distances[self._first_labels, self._second_labels]

        first_annotators = ratings.annotator_indices[self._first_ratings]
        second_annotators = ratings.annotator_indices[self._second_ratings]
        codes = first_annotators * len(ratings.annotators) + second_annotators
        self._annotator_pair_codes, self._annotator_pair_indices = renumber_codes(codes)

    def compute_overall_tally(self, with_intervals: bool = True) -> AgreementTally | None:
        """Return the tally of all label pairs, or None if there are none."""
        if not len(self._line_indices):
            return None
        groups = np.zeros_like(self._line_indices)
        weights = self._compute_pair_weights(groups, group_count=1)
        [tally] = self._compute_tallies(groups, 1, weights, self._kappa_chance_by_annotator_pair, with_intervals)
        return tally

    def compute_tallies_by_pair(self, with_intervals: bool) -> dict[AnnotatorPair, AgreementTally]:
        """Return one tally for each pair of annotators who have a line in common."""
        annotators = self._ratings.annotators
        annotator_pairs = []
        for code in self._annotator_pair_codes.tolist():
            first_index, second_index = divmod(code, len(annotators))
            first_name, second_name = sorted((annotators[first_index], annotators[second_index]))
            annotator_pairs.append((first_name, second_name))
        if not annotator_pairs:
            return {}
        # Two annotators have one pair, and so two labels, per line.
        weights = np.full(len(self._line_indices), 2.0)
        kappa_chance = self._kappa_chance_by_annotator_pair
        tallies = self._compute_tallies(
            self._annotator_pair_indices, len(annotator_pairs), weights, kappa_chance, with_intervals
        )
        return dict(zip(annotator_pairs, tallies, strict=True))

    def compute_tallies_by_origin(self, overall_tally: AgreementTally) -> dict[PairOrigin, AgreementTally]:
        """Return one tally for each origin that occurs. If only one does, its tally is `overall_tally`."""
        proposed_flags = self._ratings.proposed_flags
        proposed_counts = proposed_flags[self._first_ratings] + proposed_flags[self._second_ratings]
        origin_codes, groups = renumber_codes(proposed_counts)
        origins = [PAIR_ORIGINS[code] for code in origin_codes.tolist()]
        if len(origins) == 1:
            return {origins[0]: overall_tally}
        _, kappa_groups = renumber_codes(self._annotator_pair_indices * len(origins) + groups)
        kappa_chance = self._compute_kappa_chance(kappa_groups)
        weights = self._compute_pair_weights(groups, len(origins))
        tallies = self._compute_tallies(groups, len(origins), weights, kappa_chance, with_intervals=True)
        return dict(zip(origins, tallies, strict=True))

    def _compute_pair_weights(self, groups: np.ndarray, group_count: int) -> np.ndarray:
        """Return each pair's weight. The weights of a line's pairs in a group sum to the number of their labels."""
        ratings = self._ratings
        is_in_group = np.zeros((group_count, len(ratings.line_indices)), bool)
        is_in_group[groups, self._first_ratings] = True
        is_in_group[groups, self._second_ratings] = True
        rating_groups, rating_indices = np.nonzero(is_in_group)

        shape = (group_count, len(ratings.line_ids))
        label_counts = build_contingency_table(rating_groups, ratings.line_indices[rating_indices], shape)
        pair_counts = build_contingency_table(groups, self._line_indices, shape)
        weights = label_counts / np.maximum(pair_counts, 1)
        return weights[groups, self._line_indices]

    @cached_property
    def _kappa_chance_by_annotator_pair(self) -> np.ndarray:
        return self._compute_kappa_chance(self._annotator_pair_indices)

    def _compute_kappa_chance(self, groups: np.ndarray) -> np.ndarray:
        """Return each pair's contribution to the disagreement expected from its annotators' marginals in its group."""
        shape = (int(groups.max()) + 1, len(self._ratings.labels))
        first_counts = build_contingency_table(groups, self._first_labels, shape)
        second_counts = build_contingency_table(groups, self._second_labels, shape)
        group_sizes = first_counts.sum(axis=1, keepdims=True)
        distance_to_first = first_counts / group_sizes @ self._ratings.label_distances
        distance_to_second = second_counts / group_sizes @ self._ratings.label_distances
        distance_to_second -= (distance_to_second * first_counts).sum(axis=1, keepdims=True) / group_sizes
        return distance_to_second[groups, self._first_labels] + distance_to_first[groups, self._second_labels]

    def _compute_alpha_chance(self, groups: np.ndarray, label_counts: np.ndarray) -> np.ndarray:
        """Return each pair's unweighted contribution to the disagreement expected from its group's `label_counts`."""
        group_sizes = label_counts.sum(axis=1, keepdims=True)
        contributions = label_counts @ self._ratings.label_distances / (group_sizes - 1)
        contributions -= (contributions * label_counts).sum(axis=1, keepdims=True) / (2 * group_sizes)
        return contributions[groups, self._first_labels] + contributions[groups, self._second_labels]

    def _compute_tallies(
        self, groups: np.ndarray, group_count: int, weights: np.ndarray, kappa_chance: np.ndarray, with_intervals: bool
    ) -> list[AgreementTally]:
        shape = (group_count, len(self._ratings.labels))
        first_counts = build_contingency_table(groups, self._first_labels, shape, weights)
        second_counts = build_contingency_table(groups, self._second_labels, shape, weights)
        label_counts = (first_counts + second_counts) / 2
        alpha_chance = weights * self._compute_alpha_chance(groups, label_counts)
        # In the order of `TallyTerm`.
        terms = [weights, weights * self._distances, alpha_chance, self._distances, kappa_chance]

        replicates = None
        if with_intervals:
            line_count = len(self._ratings.line_ids)
            line_shape = (group_count, line_count)
            tables = [build_contingency_table(groups, self._line_indices, line_shape, term) for term in terms]
            line_terms = np.stack(tables, axis=1)
            sums = line_terms.sum(axis=2)
            item_counts = np.count_nonzero(line_terms[:, TallyTerm.LABEL_COUNT], axis=1)
            replicates = _compute_replicates(line_terms.reshape(-1, line_count), self._ratings.lemma)
            replicates = replicates.reshape(group_count, len(terms), -1)
        else:
            sums = np.stack([np.bincount(groups, term) for term in terms], axis=1)
            # A line with three or more labels has several pairs, but is one item.
            has_pair = np.zeros((group_count, len(self._ratings.line_ids)), bool)
            has_pair[groups, self._line_indices] = True
            item_counts = np.count_nonzero(has_pair, axis=1)

        commonest_label_counts = label_counts.max(axis=1).tolist()
        return [
            AgreementTally(
                item_count=item_count,
                commonest_label_count=commonest_label_counts[group_index],
                sums=sums[group_index],
                replicates=None if replicates is None else replicates[group_index],
            )
            for group_index, item_count in enumerate(item_counts.tolist())
        ]
