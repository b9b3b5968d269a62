"""Sense confusion matrices, and the effect of merging two senses on agreement."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import chain, combinations, product

import numpy as np

from sensetag.collaboration.methods.agreement_measures import (
    compute_alpha,
    compute_chance_disagreement,
    correct_for_chance,
)
from sensetag.collaboration.methods.ratings import LemmaRatings, compute_masi_distance
from sensetag.collaboration.records import ConfusionMatrix, SenseMerge, SensePair
from sensetag.records.lexicon import ESCAPES

_ROUNDING_DECIMALS = 9


def build_confusion_matrix(ratings: LemmaRatings, sense_order: Sequence[str] = ()) -> ConfusionMatrix:
    """Return the matrix of the senses in use: first those in `sense_order`, then the others, sorted."""
    ordered_senses = dict.fromkeys([*sense_order, *ratings.senses])
    senses = [sense for sense in ordered_senses if sense in ratings.senses]
    index_by_sense = {sense: index for index, sense in enumerate(senses)}
    counts = np.zeros((len(senses), len(senses)), int)
    line_indices_by_pair: defaultdict[SensePair, set[int]] = defaultdict(set)

    coincidences = np.triu(ratings.coincidences.round(_ROUNDING_DECIMALS))
    for first_label, second_label in np.argwhere(coincidences).tolist():
        pair_counts = _count_pairs_per_line(ratings, first_label, second_label)
        for first_sense, second_sense in _list_sense_pairs(ratings.labels[first_label], ratings.labels[second_label]):
            row_index = index_by_sense[first_sense]
            column_index = index_by_sense[second_sense]
            counts[row_index, column_index] += int(pair_counts.sum())
            counts[column_index, row_index] = counts[row_index, column_index]
            line_indices_by_pair[first_sense, second_sense].update(np.flatnonzero(pair_counts).tolist())

    line_ids_by_pair = {}
    for sense_pair in sorted(line_indices_by_pair):
        line_indices = sorted(line_indices_by_pair[sense_pair])
        line_ids_by_pair[sense_pair] = tuple(ratings.line_ids[index] for index in line_indices)
    count_rows = tuple(tuple(row) for row in counts.tolist())
    return ConfusionMatrix(lemma=ratings.lemma, senses=tuple(senses), counts=count_rows, squares=line_ids_by_pair)


def find_most_confused_pair(labels: Sequence[Sequence[str]]) -> SensePair:
    """Return the off-diagonal sense pair with the highest count among one line's `labels`.

    Ties are broken by sort order. For an undisputed line, return its first sense twice.
    """
    pair_counts: Counter[SensePair] = Counter()
    for first_label, second_label in combinations(labels, 2):
        pair_counts.update(_list_sense_pairs(first_label, second_label))
    disputed_pairs = [(first, second) for first, second in pair_counts if first != second]
    if disputed_pairs:
        return min(disputed_pairs, key=lambda pair: (-pair_counts[pair], pair))
    sense = min(chain.from_iterable(labels))
    return sense, sense


def find_best_merges(ratings: LemmaRatings, max_count: int = 5) -> list[SenseMerge]:
    """Return up to `max_count` merges of two senses, in descending order of the gain in observed agreement.

    Each merge is evaluated independently. Escapes are never merged.
    """
    first_labels, second_labels = np.nonzero(np.triu(ratings.coincidences, 1))
    if not len(first_labels):
        return []
    first_senses, second_senses = _list_merge_candidates(ratings, first_labels, second_labels)
    weights = 2 * ratings.coincidences[first_labels, second_labels]
    disagreement_before = float(ratings.label_distances[first_labels, second_labels] @ weights)
    candidate_distances = _compute_merged_distances(ratings, first_senses, second_senses, first_labels, second_labels)
    disagreements_after = candidate_distances @ weights

    gains = (disagreement_before - disagreements_after).round(_ROUNDING_DECIMALS)
    merge_count = min(max_count, int((gains > 0).sum()))
    best_indices = np.argsort(-gains, kind="stable")[:merge_count]

    shape = ratings.label_distances.shape
    row_labels, column_labels = np.indices(shape).reshape(2, -1)
    distance_matrices = _compute_merged_distances(
        ratings, first_senses[best_indices], second_senses[best_indices], row_labels, column_labels
    ).reshape(-1, *shape)

    label_count = len(ratings.label_indices)
    alpha_before = compute_alpha(ratings)
    merges = []
    for index, distances in zip(best_indices.tolist(), distance_matrices, strict=True):
        disagreement_after = float(disagreements_after[index])
        merge = SenseMerge(
            lemma=ratings.lemma,
            first=ratings.senses[first_senses[index]],
            second=ratings.senses[second_senses[index]],
            before=1 - disagreement_before / label_count,
            after=1 - disagreement_after / label_count,
            alpha_before=alpha_before,
            alpha_after=correct_for_chance(disagreement_after, compute_chance_disagreement(ratings, distances)),
            lines=_count_improved_lines(ratings, distances),
        )
        merges.append(merge)
    return merges


def _list_sense_pairs(first_label: Collection[str], second_label: Collection[str]) -> list[SensePair]:
    """Return the matrix cells that a pair of labels contributes to.

    A sense in both labels is on the diagonal. A sense in only one is paired with each sense that is only in the other
    or, if there is none, with each common sense.
    """
    common_senses = set(first_label) & set(second_label)
    only_first = set(first_label) - common_senses
    only_second = set(second_label) - common_senses
    sense_pairs = [(sense, sense) for sense in common_senses]
    if only_first or only_second:
        for pair in product(only_first or common_senses, only_second or common_senses):
            sense_pairs.append((min(pair), max(pair)))
    return sense_pairs


def _count_pairs_per_line(ratings: LemmaRatings, first_label: int, second_label: int) -> np.ndarray:
    """Return each line's number of unordered rating pairs with these two label indices."""
    first_counts = ratings.label_counts[:, first_label]
    if first_label == second_label:
        return first_counts * (first_counts - 1) / 2
    return first_counts * ratings.label_counts[:, second_label]


def _list_merge_candidates(
    ratings: LemmaRatings, first_labels: np.ndarray, second_labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of every two senses, other than escapes, that occur in one of the label pairs."""
    is_mergeable = [sense not in ESCAPES for sense in ratings.senses]
    membership = ratings.sense_membership
    occurrences = (membership[first_labels] + membership[second_labels]) * is_mergeable
    first_senses, second_senses = np.nonzero(np.triu(occurrences.T @ occurrences, 1))
    return first_senses, second_senses


def _compute_merged_distances(
    ratings: LemmaRatings,
    first_senses: np.ndarray,
    second_senses: np.ndarray,
    first_labels: np.ndarray,
    second_labels: np.ndarray,
) -> np.ndarray:
    """Return a (sense pair, label pair) matrix: the distance between the two labels after merging the two senses."""
    membership = ratings.sense_membership
    has_first = membership.T[first_senses]
    has_second = membership.T[second_senses]
    has_merged = np.maximum(has_first, has_second)
    label_sizes = membership.sum(axis=1) - has_first * has_second

    original_intersections = (membership @ membership.T)[first_labels, second_labels]
    intersections = original_intersections + has_merged[:, first_labels] * has_merged[:, second_labels]
    intersections -= has_first[:, first_labels] * has_first[:, second_labels]
    intersections -= has_second[:, first_labels] * has_second[:, second_labels]
    return compute_masi_distance(intersections, label_sizes[:, first_labels], label_sizes[:, second_labels])


def _count_improved_lines(ratings: LemmaRatings, merged_distances: np.ndarray) -> int:
    """Return the number of lines with a label pair whose distance is smaller in `merged_distances`."""
    is_closer = merged_distances < ratings.label_distances
    closer_pair_counts = ratings.label_counts @ is_closer * ratings.label_counts
    return int(closer_pair_counts.any(axis=1).sum())
