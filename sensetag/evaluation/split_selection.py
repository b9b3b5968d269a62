"""Determine the split and the partition to score, and the lines that the systems may have been trained on."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from sensetag.evaluation.records.scores import ALL_PARTITIONS, AUTO_PARTITION
from sensetag.gold.records import SplitAssignment, SplitParameters
from sensetag.records.gold import DEV, TEST

type AnsweredIds = Collection[str]
"""The ids of the lines that one system answered."""


class SplitRequest(NamedTuple):
    """The user's options, and the project's splits."""

    partition: str
    parameters: SplitParameters | None
    """None unless the user gave proportions or a seed."""
    exported_splits: Sequence[SplitParameters]
    """Latest first."""
    compute_assignment: Callable[[SplitParameters], SplitAssignment]


class SplitSelection(NamedTuple):
    """A partition of one split."""

    parameters: SplitParameters
    partition: str
    """`ALL_PARTITIONS` if the lines are scored regardless of their partitions."""
    partition_by_line_id: Mapping[str, str] = {}
    training_ids: frozenset[str] = frozenset()
    """The exported training lines of every split that any of the systems may have been trained on."""


def select_split(request: SplitRequest, answered_ids: Sequence[AnsweredIds], is_complete: bool) -> SplitSelection:
    """Select the split that most systems' answers fit, and the partition of it to score.

    `is_complete` is whether every system answered nearly all gold lines. Once a split has been exported, the automatic
    partition is never all lines, because a system that answered its training lines is indistinguishable from one
    that was not trained.
    """
    assignments = {split: request.compute_assignment(split) for split in request.exported_splits}
    assignments = {split: assignment for split, assignment in assignments.items() if assignment.partition_by_line_id}
    if not assignments and not request.parameters:
        return _select_unexported_split(request, answered_ids, is_complete)

    fitting_splits = []
    for line_ids in answered_ids:
        fitting_splits.append([split for split, assignment in assignments.items() if _fits(assignment, line_ids)])
    if request.parameters:
        exported_split = next((split for split in assignments if split.key == request.parameters.key), None)
        parameters = exported_split or request.parameters
    else:
        parameters = max(assignments, key=lambda split: sum(split in splits for splits in fitting_splits))
    assignment = assignments.get(parameters) or request.compute_assignment(parameters)

    training_splits = set()
    if parameters in assignments:
        training_splits.add(parameters)
    for splits in fitting_splits:
        if parameters in splits:
            continue
        if splits:
            training_splits.add(splits[0])
        elif not request.parameters or parameters not in assignments:
            training_splits.update(assignments)

    partition = request.partition
    if partition == AUTO_PARTITION:
        partition = _select_held_out_partition(assignment, answered_ids)
    return SplitSelection(
        parameters=parameters,
        partition=partition,
        partition_by_line_id=assignment.partition_by_line_id,
        training_ids=frozenset().union(*(assignments[split].training_ids for split in training_splits)),
    )


def _select_unexported_split(
    request: SplitRequest, answered_ids: Sequence[AnsweredIds], is_complete: bool
) -> SplitSelection:
    """Select all lines, unless a partition of the default split is requested or is all that a system answered."""
    parameters = SplitParameters()
    partition = request.partition
    if partition == ALL_PARTITIONS or (partition == AUTO_PARTITION and is_complete):
        return SplitSelection(parameters, ALL_PARTITIONS)
    assignment = request.compute_assignment(parameters)
    if partition == AUTO_PARTITION:
        partition = _detect_answered_partition(assignment, answered_ids)
    return SplitSelection(parameters, partition, assignment.partition_by_line_id)


def _compute_coverage(assignment: SplitAssignment, line_ids: AnsweredIds) -> dict[str, float]:
    """Return the proportion of each non-empty partition that `line_ids` include."""
    partition_by_line_id = assignment.partition_by_line_id
    answer_counts = Counter(map(partition_by_line_id.get, line_ids))
    partition_sizes = Counter(partition_by_line_id.values())
    return {name: answer_counts[name] / size for name, size in partition_sizes.items()}


def _fits(assignment: SplitAssignment, line_ids: AnsweredIds) -> bool:
    """Return whether `line_ids` include most of some partitions, and no line of the others."""
    coverages = _compute_coverage(assignment, line_ids).values()
    return min(coverages) == 0 and any(coverages) and all(coverage > 0.5 for coverage in coverages if coverage)


def _select_held_out_partition(assignment: SplitAssignment, answered_ids: Sequence[AnsweredIds]) -> str:
    """Return `DEV` if there is no test partition, or if a system answered dev and not test. Otherwise return `TEST`."""
    partitions = set(assignment.partition_by_line_id.values())
    if DEV not in partitions:
        return TEST
    if TEST not in partitions:
        return DEV
    coverages = [_compute_coverage(assignment, line_ids) for line_ids in answered_ids]
    all_answered_dev = all(coverage[DEV] > 0.5 for coverage in coverages)
    any_omitted_test = any(coverage[TEST] == 0 for coverage in coverages)
    return DEV if all_answered_dev and any_omitted_test else TEST


def _detect_answered_partition(assignment: SplitAssignment, answered_ids: Sequence[AnsweredIds]) -> str:
    """Return `TEST` or `DEV` if every system answered most of it and some system answered nothing else.

    Otherwise return `ALL_PARTITIONS`.
    """
    coverages = [_compute_coverage(assignment, line_ids) for line_ids in answered_ids]
    for partition in (TEST, DEV):
        all_answered_majority = all(coverage.get(partition, 0) > 0.5 for coverage in coverages)
        any_answered_exclusively = any(sum(map(bool, coverage.values())) == 1 for coverage in coverages)
        if all_answered_majority and any_answered_exclusively:
            return partition
    return ALL_PARTITIONS
