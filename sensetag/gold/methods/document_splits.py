"""Assign documents to train, dev and test partitions, so that each lemma's lines are divided in proportion."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sensetag.project.methods.seeded_random import hash_to_unit_interval
from sensetag.records.gold import DEFAULT_SPLIT_PERCENTAGES, PARTITIONS, GoldLemma

type DocumentKey = tuple[str, str]
"""A document id and an empty string; or, for a line with no document, an empty string and the line id."""

type IndexedLine = tuple[int, str]
"""(lemma index, line id)."""

type LineGroups = dict[DocumentKey, list[IndexedLine]]
"""Lines that must be in one partition, by the key of their first document."""


class _Partition(NamedTuple):
    """A partition that is being filled."""

    name: str
    proportion: float
    line_counts: list[int]
    """The number of lines assigned so far, by lemma index."""


def group_lines_by_document(lemmas: Iterable[GoldLemma]) -> LineGroups:
    """Return the gold lines of each document. A line whose document is unknown counts as its own document."""
    lines_by_document: LineGroups = defaultdict(list)
    for lemma_index, lemma in enumerate(lemmas):
        for tag in lemma.gold_tags:
            document_key = (tag.document, "") if tag.document else ("", tag.id)
            lines_by_document[document_key].append((lemma_index, tag.id))
    return dict(lines_by_document)


def split_gold_lines(
    lemmas: Iterable[GoldLemma], seed: int = 1, proportions: Sequence[float] = DEFAULT_SPLIT_PERCENTAGES
) -> dict[str, str]:
    """Return each gold line's partition name, by line id, as sensetag 0.2.0 computed it. It ignores duplicates."""
    groups = group_lines_by_document(lemmas)
    partition_by_line_id = {}
    for document_key, partition_name in stratify_groups(groups, {}, seed, proportions).items():
        for _, line_id in groups[document_key]:
            partition_by_line_id[line_id] = partition_name
    return partition_by_line_id


def stratify_groups(
    groups: LineGroups, assigned_lines: Mapping[IndexedLine, str], seed: int, proportions: Sequence[float]
) -> dict[DocumentKey, str]:
    """Return the partition name of each of `groups`. `assigned_lines` has the partition of every other line.

    Groups are assigned in random order, larger ones first. Each goes to the partition that is least full for its
    lemmas: iterative stratification, after Sechidis, Tsoumakas and Vlahavas (2011).
    """
    lemma_sizes = Counter([lemma_index for lemma_index, _ in assigned_lines])
    for lines in groups.values():
        for lemma_index, _ in lines:
            lemma_sizes[lemma_index] += 1
    lemma_count = max(lemma_sizes, default=0) + 1

    partitions = {}
    for name, proportion in zip(PARTITIONS, proportions, strict=True):
        if proportion:
            partitions[name] = _Partition(name=name, proportion=proportion, line_counts=[0] * lemma_count)
    for (lemma_index, _), name in assigned_lines.items():
        partitions[name].line_counts[lemma_index] += 1

    def compute_sort_key(document_key: DocumentKey) -> tuple[int, float]:
        size_class = len(groups[document_key]).bit_length()
        return -size_class, hash_to_unit_interval(seed, *document_key)

    partition_list = list(partitions.values())
    partition_by_group = {}
    for document_key in sorted(groups, key=compute_sort_key):
        group_line_counts = Counter([lemma_index for lemma_index, _ in groups[document_key]])
        partition = _select_least_full_partition(partition_list, group_line_counts, lemma_sizes)
        for lemma_index, line_count in group_line_counts.items():
            partition.line_counts[lemma_index] += line_count
        partition_by_group[document_key] = partition.name
    return partition_by_group


def _select_least_full_partition(
    partitions: list[_Partition], group_line_counts: Counter[int], lemma_sizes: Counter[int]
) -> _Partition:
    """Return the partition that is least full relative to its proportion, weighted by one group's lemmas."""
    fill_levels = []
    for partition in partitions:
        lemma_terms = []
        for lemma_index, line_count in group_line_counts.items():
            midpoint_count = partition.line_counts[lemma_index] + line_count / 2
            lemma_terms.append(midpoint_count * line_count / lemma_sizes[lemma_index] ** 2)
        # `sum` compensates for rounding and `+=` does not. Changing this could change the split of a release.
        fill_levels.append(sum(lemma_terms) / partition.proportion)
    return partitions[fill_levels.index(min(fill_levels))]
