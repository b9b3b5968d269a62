"""The gold standard: its policies, tags, snapshots and counts."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from sensetag.records.formatting import format_count
from sensetag.records.lexicon import Sense

UNANIMOUS = "all"
MAJORITY = "majority"
UNION = "union"
POLICIES = {UNANIMOUS: "what all annotators say", MAJORITY: "what a majority says", UNION: "the union of their tags"}
"""The description of each policy. The policy determines the gold senses of a line that has no ruling."""

TRAIN = "train"
DEV = "dev"
TEST = "test"
PARTITIONS = (TRAIN, DEV, TEST)
DEFAULT_SPLIT_PERCENTAGES = (80.0, 10.0, 10.0)

PROPOSED_ONLY = "proposed"
GOLD_VERDICTS = {
    "gold": "In the gold standard",
    "untagged": "Untagged",
    PROPOSED_ONLY: "Proposal not accepted",
    "awaiting": "Awaiting a second tag",
    "disputed": "Disputed",
    "stale": "Ruling out of date",
    "unapproved": "Sense not approved",
    "not_this_lemma": "Not this lemma",
}
"""The label of each line count in `GoldCounts`, by field name."""

COMMONEST_SENSE_BOUND = "commonest sense"
"""The name of the most-frequent-sense baseline in scores."""


def format_conflict_note(conflict_count: int) -> str:
    """Return the warning that accompanies the gold standard while a project has unresolved conflicts."""
    return (
        f"The project has {format_count(conflict_count, 'unresolved conflict')} between merged copies, so the gold "
        "standard may change. Resolve conflicts in Review's History tab, or with `sensetag conflicts`."
    )


class Vote(NamedTuple):
    """The senses that one annotator gave a line."""

    annotator: str
    senses: tuple[str, ...]
    origin: str
    """A key of `ORIGINS`."""


class GoldTag(NamedTuple):
    """The gold senses of one line."""

    id: str
    """The line id."""
    instance: str
    """The line's instance id in a Senseval export."""
    document: str
    """The document id. Empty if it is unknown."""
    senses: tuple[str, ...]
    """Empty for a line that is tagged but excluded from the gold standard."""
    ruled: bool
    """Whether the senses come from the lead's ruling."""
    votes: tuple[Vote, ...]


class GoldLemma(NamedTuple):
    """A lemma with its senses and its tagged lines."""

    lemma: str
    senses: list[Sense]
    all_tags: list[GoldTag]
    """Both gold and excluded lines, in the lemma's random order."""

    @property
    def gold_tags(self) -> list[GoldTag]:
        """The tags that are in the gold standard."""
        return [tag for tag in self.all_tags if tag.senses]


class GoldSnapshot(NamedTuple):
    """The gold standard at one point in time, without corpus text."""

    lemmas: list[GoldLemma]
    metadata: dict[str, Any]
    """The name, policy, corpus, dictionary, sample and counts, as JSON values."""
    release_name: str | None = None
    """A release's name in the project. It has a suffix that `metadata` lacks if two merged copies used one name."""


class GoldRelease(NamedTuple):
    """The summary of a frozen gold standard."""

    name: str
    time: str
    """The time at which it was frozen."""
    policy: str
    """A key of `POLICIES`."""
    lines: int
    """The number of gold lines."""


@dataclass
class GoldCounts:
    """The number of lines in the gold standard, and the number excluded for each reason."""

    gold: int = 0
    lemmas: int = 0
    """The number of lemmas with gold lines."""
    untagged: int = 0
    awaiting: int = 0
    """Lines that another annotator has not yet tagged."""
    disputed: int = 0
    stale: int = 0
    """Lines on which a tag changed after the ruling."""
    unapproved: int = 0
    """Lines tagged with a sense that the lead has not approved."""
    not_this_lemma: int = 0
    proposed: int = 0
    """The subset of `untagged` for which any annotator's rule proposes a sense."""
