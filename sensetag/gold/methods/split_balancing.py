"""Move groups of lines between partitions until the partitions' sizes are near their proportions.

Stratification alone puts nearly everything in the largest partition if most lemmas have one or two lines, as in an
all-words corpus.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

from sensetag.gold.methods.document_splits import DocumentKey, IndexedLine, LineGroups, stratify_groups
from sensetag.project.methods.seeded_random import hash_to_unit_interval
from sensetag.records.gold import PARTITIONS

MAX_DEVIATION = 0.02
"""A stratified split is kept if no partition's share of the lines differs from its proportion by more than this."""
_TARGET_DEVIATION = 0.005
_MAX_GROUPS_FOR_SWAPS = 200
_EMPTY_PARTITION_COST = 1e9
_MIN_COST_REDUCTION = 1e-12


class PartitionSizes:
    """The number of lines in each partition that has a nonzero proportion."""

    def __init__(self, proportions: Sequence[float], line_counts: Mapping[str, int]) -> None:
        named_proportions = zip(PARTITIONS, proportions, strict=True)
        self.shares = {name: proportion / sum(proportions) for name, proportion in named_proportions if proportion}
        self._line_counts = {name: line_counts.get(name, 0) for name in self.shares}
        self._total_count = max(1, sum(self._line_counts.values()))

    def compute_deviation(self) -> float:
        """Return the largest difference between a partition's share and its proportion, or 1 if one is empty."""
        if not all(self._line_counts.values()):
            return 1
        return max(abs(self._line_counts[name] / self._total_count - share) for name, share in self.shares.items())

    def _compute_cost(self, name: str, added_count: int) -> float:
        """Return the chi-squared term of a partition that has `added_count` more lines."""
        line_count = self._line_counts[name] + added_count
        if not line_count:
            return _EMPTY_PARTITION_COST
        share = self.shares[name]
        return (line_count / self._total_count - share) ** 2 / max(share, _MIN_COST_REDUCTION**0.5)

    def try_transfer(self, source: str, target: str, line_count: int) -> bool:
        """Move `line_count` lines from `source` to `target` if that reduces the cost, and return whether it did."""
        if source == target:
            return False
        current_cost = self._compute_cost(source, 0) + self._compute_cost(target, 0)
        new_cost = self._compute_cost(source, -line_count) + self._compute_cost(target, line_count)
        if current_cost - new_cost < _MIN_COST_REDUCTION:
            return False
        self._line_counts[source] -= line_count
        self._line_counts[target] += line_count
        return True


def assign_groups(
    groups: LineGroups, assigned_lines: Mapping[IndexedLine, str], seed: int, proportions: Sequence[float]
) -> tuple[dict[DocumentKey, str], float]:
    """Return the partition of each of `groups`, and the resulting deviation. `assigned_lines` never move."""
    partition_by_group = stratify_groups(groups, assigned_lines, seed, proportions)
    line_counts = Counter(assigned_lines.values())
    for document_key, name in partition_by_group.items():
        line_counts[name] += len(groups[document_key])
    sizes = PartitionSizes(proportions, line_counts)

    if sizes.compute_deviation() > MAX_DEVIATION:
        shuffled_keys = sorted(groups, key=lambda key: hash_to_unit_interval(seed, "balance", *key))
        group_sizes = {key: len(groups[key]) for key in shuffled_keys}
        has_improved = True
        while has_improved and sizes.compute_deviation() > _TARGET_DEVIATION:
            has_improved = _move_groups(partition_by_group, group_sizes, sizes)
            if not has_improved and len(groups) <= _MAX_GROUPS_FOR_SWAPS:
                has_improved = _swap_groups(partition_by_group, group_sizes, sizes)
    return partition_by_group, sizes.compute_deviation()


def _move_groups(
    partition_by_group: dict[DocumentKey, str], group_sizes: Mapping[DocumentKey, int], sizes: PartitionSizes
) -> bool:
    """Move each group whose move reduces the cost, and return whether any moved."""
    has_moved = False
    for key, line_count in group_sizes.items():
        for target in sizes.shares:
            if sizes.try_transfer(partition_by_group[key], target, line_count):
                partition_by_group[key] = target
                has_moved = True
        if sizes.compute_deviation() <= _TARGET_DEVIATION:
            break
    return has_moved


def _swap_groups(
    partition_by_group: dict[DocumentKey, str], group_sizes: Mapping[DocumentKey, int], sizes: PartitionSizes
) -> bool:
    """Swap each pair of groups whose swap reduces the cost, and return whether any were swapped."""
    has_swapped = False
    for first_key, second_key in combinations(group_sizes, 2):
        first_partition = partition_by_group[first_key]
        second_partition = partition_by_group[second_key]
        if sizes.try_transfer(first_partition, second_partition, group_sizes[first_key] - group_sizes[second_key]):
            partition_by_group[first_key] = second_partition
            partition_by_group[second_key] = first_partition
            has_swapped = True
    return has_swapped
