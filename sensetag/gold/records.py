"""Records that only the gold feature and scoring use."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sensetag.records.gold import DEFAULT_SPLIT_PERCENTAGES, PARTITIONS

DEFAULT_SPLIT_SEED = 1


class _ExportResult(NamedTuple):
    lines: int
    files: list[Path]


class ExportReport(_ExportResult):
    """The number of lines exported, and the files written. It unpacks as that pair."""

    notes: tuple[str, ...] = ()
    """Messages for the user, such as the number of lines that a split leaves out."""


class SplitParameters(NamedTuple):
    """The proportions of the train, dev and test partitions, and the seed that assigns documents to them."""

    proportions: tuple[float, float, float] = DEFAULT_SPLIT_PERCENTAGES
    seed: int = DEFAULT_SPLIT_SEED

    def __str__(self) -> str:
        proportions = "/".join(f"{proportion:g}" for proportion in self.proportions)
        return f"{proportions}, seed {self.seed}"

    @property
    def key(self) -> str:
        """The identity of the split. It is equal for equivalent proportions, such as 8/1/1 and 80/10/10."""
        total = sum(self.proportions)
        percentages = "/".join(f"{100 * (proportion / total):g}" for proportion in self.proportions)
        return f"{percentages} seed {self.seed}"

    def list_partition_names(self) -> list[str]:
        """Return the partitions that have a nonzero proportion."""
        return [name for name, proportion in zip(PARTITIONS, self.proportions, strict=True) if proportion]


class SplitAssignment(NamedTuple):
    """The partitions of the gold lines of one snapshot."""

    partition_by_line_id: Mapping[str, str]
    """It lacks the lines in `excluded_ids`."""
    excluded_ids: frozenset[str]
    """The gold lines that are in no partition, because they would put a sentence or a document in two."""
    training_ids: frozenset[str]
    """Every line that has been in the train partition, including lines that are excluded or no longer gold."""
    is_stored: bool
    """Whether the split has been exported."""


@dataclass
class PartitionMembers:
    """Everything that has ever been assigned to one partition. It outlives the lines, which a restore can remove."""

    line_ids: set[str] = field(default_factory=set)
    documents: set[str] = field(default_factory=set)
    sentence_digests: set[str] = field(default_factory=set)
    """The digests of the keywords' sentences."""


@dataclass
class SplitState:
    """The stored form of a split. Its sets only grow, so the states of two copies merge by union."""

    partitions: dict[str, PartitionMembers]
    """In the order train, dev, test."""
    excluded_ids: set[str] = field(default_factory=set)

    def collect_line_ids(self) -> set[str]:
        """Return the id of every line that is assigned or excluded."""
        return self.excluded_ids.union(*(members.line_ids for members in self.partitions.values()))

    def build_partition_map(self) -> dict[str, str]:
        """Return the partition of each line that is not excluded and has been assigned to exactly one."""
        partition_by_line_id: dict[str, str] = {}
        omitted_ids = set(self.excluded_ids)
        for name, members in self.partitions.items():
            omitted_ids |= members.line_ids & partition_by_line_id.keys()
            partition_by_line_id |= dict.fromkeys(members.line_ids, name)
        for line_id in omitted_ids:
            partition_by_line_id.pop(line_id, None)
        return partition_by_line_id
