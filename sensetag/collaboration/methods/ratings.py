"""One lemma's labels as arrays, which are the input to the agreement measures."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from sensetag.records.lexicon import find_root_sense
from sensetag.records.tags import RULE, SUGGESTION

type Label = tuple[str, ...]
type RatingRow = tuple[str, str, Label, str]
"""A `Rating`, or a plain tuple of its fields."""

_PROPOSAL_ORIGINS = frozenset((RULE, SUGGESTION))


class LemmaRatings:
    """The labels on those of a lemma's lines that have two or more. A label is a set of senses.

    `line_indices`, `annotator_indices` and `label_indices` index the lists `line_ids`, `annotators` and `labels`.
    They and `proposed_flags` have one element per rating, sorted by line and then by annotator, so the order of the
    input is irrelevant. If an annotator rates a line twice, the last rating is used.

    `line_ids` and `labels` are sorted. `annotators` is ordered by their ratings and not by name: the order decides
    rounding errors, and those decide ties between estimates.

    `parents` maps each sense to its parent. If it is passed, each sense is replaced by its root ancestor.
    """

    def __init__(self, lemma: str, ratings: Iterable[RatingRow], parents: Mapping[str, str] | None = None) -> None:
        rows = list(ratings)
        line_column = [line_id for line_id, _, _, _ in rows]
        annotator_column = [annotator for _, annotator, _, _ in rows]
        senses_column = [senses for _, _, senses, _ in rows]
        proposed_column = [origin in _PROPOSAL_ORIGINS for _, _, _, origin in rows]

        label_by_senses = {senses: _normalize_label(senses, parents or {}) for senses in set(senses_column)}
        if () in label_by_senses:
            raise ValueError(f"A rating of {lemma} has no sense. Omit the rating of a missing label.")

        line_ids = sorted(set(line_column))
        annotators = sorted(set(annotator_column))
        labels = sorted(set(label_by_senses.values()))
        index_by_label = _build_index_map(labels)
        index_by_senses = {senses: index_by_label[label] for senses, label in label_by_senses.items()}

        line_indices = _encode_values(line_column, _build_index_map(line_ids))
        annotator_indices = _encode_values(annotator_column, _build_index_map(annotators))
        label_indices = _encode_values(senses_column, index_by_senses)
        selection = _select_comparable_ratings(line_indices, annotator_indices, len(annotators))

        self.lemma = lemma
        self.line_ids, self.line_indices = _drop_unused_values(line_ids, line_indices[selection])
        self.annotators, self.annotator_indices = _drop_unused_values(annotators, annotator_indices[selection])
        self.labels, self.label_indices = _drop_unused_values(labels, label_indices[selection])
        self.proposed_flags = np.array(proposed_column, np.intp)[selection]
        self.senses: list[str] = sorted(set().union(*self.labels))
        self._sort_annotators_by_ratings()

    def _sort_annotators_by_ratings(self) -> None:
        """Order `annotators` by their ratings, and sort the arrays by line and then by annotator again."""
        rating_codes = (self.line_indices * len(self.labels) + self.label_indices) * 2 + self.proposed_flags
        sort_keys = [rating_codes[self.annotator_indices == index].tolist() for index in range(len(self.annotators))]
        annotator_order = sorted(range(len(self.annotators)), key=sort_keys.__getitem__)
        self.annotators = [self.annotators[index] for index in annotator_order]
        annotator_indices = np.argsort(annotator_order)[self.annotator_indices]
        rating_order = np.argsort(self.line_indices * len(self.annotators) + annotator_indices, kind="stable")
        self.annotator_indices = annotator_indices[rating_order]
        self.label_indices = self.label_indices[rating_order]
        self.proposed_flags = self.proposed_flags[rating_order]

    @cached_property
    def sense_membership(self) -> np.ndarray:
        """Return a (label, sense) matrix that is 1 where the label contains the sense."""
        index_by_sense = _build_index_map(self.senses)
        membership = np.zeros((len(self.labels), len(self.senses)))
        for label_index, label in enumerate(self.labels):
            for sense in label:
                membership[label_index, index_by_sense[sense]] = 1
        return membership

    @cached_property
    def label_distances(self) -> np.ndarray:
        """Return the (label, label) matrix of MASI distances."""
        label_sizes = self.sense_membership.sum(axis=1)
        intersection_sizes = self.sense_membership @ self.sense_membership.T
        return compute_masi_distance(intersection_sizes, label_sizes[:, None], label_sizes)

    @cached_property
    def label_counts(self) -> np.ndarray:
        """Return the (line, label) matrix of annotator counts."""
        shape = (len(self.line_ids), len(self.labels))
        return build_contingency_table(self.line_indices, self.label_indices, shape).astype(float)

    @cached_property
    def coincidences(self) -> np.ndarray:
        """Return the (label, label) matrix of ordered pairs on a line. Each rating has a total weight of 1."""
        ratings_per_line = self.label_counts.sum(axis=1, keepdims=True)
        weighted_counts = self.label_counts / (ratings_per_line - 1)
        self_pairs = np.diag(weighted_counts.sum(axis=0))
        return weighted_counts.T @ self.label_counts - self_pairs

    def list_rating_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the two rating indices of every pair on the same line. The first has the lower annotator index."""
        rating_indices = np.arange(len(self.line_indices))
        line_ends = np.cumsum(np.bincount(self.line_indices))
        # Each rating is paired with every later rating of its line.
        pair_counts = line_ends[self.line_indices] - rating_indices - 1
        pair_starts = np.cumsum(pair_counts) - pair_counts
        first_indices = np.repeat(rating_indices, pair_counts)
        offsets = np.repeat(rating_indices + 1 - pair_starts, pair_counts)
        second_indices = np.arange(len(first_indices)) + offsets
        return first_indices, second_indices


def compute_masi_distance(
    intersection_sizes: np.ndarray, first_sizes: np.ndarray, second_sizes: np.ndarray
) -> np.ndarray:
    """Return the MASI distances between sets, from their sizes and the sizes of their intersections.

    The distance is 1 minus the Jaccard index, which is scaled by 2/3 for a subset and by 1/3 for any other partial
    overlap.
    """
    scale_in_thirds = 1.0 + (intersection_sizes == first_sizes) + (intersection_sizes == second_sizes)
    union_sizes = first_sizes + second_sizes - intersection_sizes
    return 1 - intersection_sizes * scale_in_thirds / (3 * union_sizes)


def renumber_codes(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted distinct values of `codes`, and each element's index among them."""
    is_used = np.bincount(codes) > 0
    new_codes = np.cumsum(is_used) - 1
    return np.flatnonzero(is_used), new_codes[codes]


def build_contingency_table(
    row_indices: np.ndarray, column_indices: np.ndarray, shape: tuple[int, int], weights: np.ndarray | None = None
) -> np.ndarray:
    """Return the count, or the sum of `weights`, for each row and column."""
    row_count, column_count = shape
    flat_indices = row_indices * column_count + column_indices
    return np.bincount(flat_indices, weights, row_count * column_count).reshape(shape)


def _normalize_label(senses: Iterable[str], parents: Mapping[str, str]) -> Label:
    root_senses = {find_root_sense(sense, parents) for sense in senses}
    return tuple(sorted(root_senses))


def _build_index_map[Value](values: Iterable[Value]) -> dict[Value, int]:
    return {value: index for index, value in enumerate(values)}


def _encode_values[Value](values: Sequence[Value], code_by_value: Mapping[Value, int]) -> np.ndarray:
    return np.fromiter(map(code_by_value.__getitem__, values), np.intp, len(values))


def _select_comparable_ratings(
    line_indices: np.ndarray, annotator_indices: np.ndarray, annotator_count: int
) -> np.ndarray:
    """Return the sorted indices of each annotator's last rating on each line that has two or more annotators."""
    sort_keys = line_indices * annotator_count + annotator_indices
    order = np.argsort(sort_keys, kind="stable")
    is_last = np.diff(sort_keys[order], append=-1) != 0
    last_ratings = order[is_last]
    rated_lines = line_indices[last_ratings]
    is_comparable = np.bincount(rated_lines)[rated_lines] > 1
    return last_ratings[is_comparable]


def _drop_unused_values[Value](values: list[Value], codes: np.ndarray) -> tuple[list[Value], np.ndarray]:
    """Return the elements of `values` that `codes` refers to, and `codes` as indices into that list."""
    used_codes, new_codes = renumber_codes(codes)
    used_values = [values[code] for code in used_codes.tolist()]
    return used_values, new_codes
