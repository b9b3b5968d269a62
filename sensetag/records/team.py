"""Assignments, line verdicts, merge reports and spot checks in a project with several annotators."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import NamedTuple

from sensetag.errors import SensetagError
from sensetag.records.formatting import validate_choice
from sensetag.records.tags import CurrentJudgement

# The reason for an assignment is one of these two values, or a key of `SPOT_CHECK_KINDS`.
ASSIGNED = "dealt"
REFERRED = "referred"
PACKED = "packed"
"""Stands for an assignment in `LineAnnotations`: the line is in a pack that has not come back."""
SPOT_CHECK_KINDS = {"agreed": "Agreed lines", "single": "Lines tagged only once", "rule": "Lines accepted from a rule"}
"""The label of each population that a spot check can draw from."""

OVERLAPS = {
    "pilot": "A pilot: everyone tags the first lines of each lemma",
    "twice": "Every line is tagged twice",
    "share": "A share of the lines is tagged twice",
    "once": "Every line is tagged once",
}
"""The description of each value of `AssignmentPlan.overlap`."""

# The values of `LineResolution.verdict`. `GoldCounts` has a field for each.
GOLD = "gold"
NO_TAG = "untagged"
AWAITING = "awaiting"
DISPUTED = "disputed"
STALE = "stale"
UNAPPROVED = "unapproved"
OTHER_LEMMA = "not_this_lemma"


@dataclass(frozen=True)
class AssignmentPlan:
    """The parameters for assigning lines to annotators."""

    annotators: tuple[str, ...]
    """Duplicate names are removed."""
    overlap: str = "twice"
    """A key of `OVERLAPS`."""
    pilot_lines: int = 50
    """The number of lines per lemma that every annotator tags if `overlap` is `pilot`."""
    share: float = 0.2
    """The proportion of lines that are tagged twice if `overlap` is `share`."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "annotators", tuple(dict.fromkeys(self.annotators)))
        validate_choice("overlap", self.overlap, OVERLAPS)
        if self.overlap in ("twice", "share") and len(self.annotators) < 2:
            raise SensetagError("Name more annotators: tagging a line twice takes two.")
        if not self.annotators:
            raise SensetagError("Name at least one annotator.")
        if self.pilot_lines < 1:
            raise SensetagError(f"The number of pilot lines is {self.pilot_lines}; expected at least 1.")
        if not 0 <= self.share <= 1:
            raise SensetagError(f"The share is {self.share}; expected a proportion from 0 to 1.")

    def rename_annotators(self, new_names: Mapping[str, str]) -> AssignmentPlan:
        """Return a copy with the annotators that are keys of `new_names` replaced by their values.

        Args:
            new_names: The new name, by old name.
        """
        return replace(self, annotators=tuple(new_names.get(name, name) for name in self.annotators))


class LineAnnotations(NamedTuple):
    """Every annotator's current judgement on one line, with its assignments, ruling and spot check."""

    opinions: dict[str, CurrentJudgement]
    """The judgements that have senses or conflicting heads, by annotator in name order."""
    assignments: dict[str, str]
    """The reason for each assignment, by annotator."""
    reopened: dict[str, CurrentJudgement]
    """The judgements that were cleared because their sense was split or retired, by annotator."""
    ruling: CurrentJudgement | None = None
    spot_check: CurrentJudgement | None = None
    is_ruling_retired: bool = False
    """Whether `ruling` names a sense that has since been split or retired."""
    annotator_identities: Mapping[str, str] = MappingProxyType({})
    """The identity of each annotator whose name differs from it, by name."""


class LineResolution(NamedTuple):
    """A line's verdict under a gold policy."""

    verdict: str
    senses: tuple[str, ...] = ()
    is_ruled: bool = False
    """Whether the lead's ruling determined the verdict."""
