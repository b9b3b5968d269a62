"""Records of inter-annotator agreement, sense confusion and annotator reliability. An undefined statistic is None."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from sensetag.records.formatting import format_count, format_percent, format_truncated_list
from sensetag.records.team import SPOT_CHECK_KINDS, AssignmentPlan

type SensePair = tuple[str, str]
type AnnotatorPair = tuple[str, str]


class PairOrigin(StrEnum):
    """The kind of a pair of labels, by how many of the two were accepted from a rule or a suggestion."""

    BOTH_MANUAL = "both by hand"
    ONE_PROPOSED = "one from a proposal"
    BOTH_PROPOSED = "both from proposals"


PAIR_ORIGINS = tuple(PairOrigin)
"""Indexed by the number of labels in the pair that were accepted from a proposal."""


class Rating(NamedTuple):
    """One annotator's label for one line. A missing label has no rating."""

    line: str
    annotator: str
    senses: tuple[str, ...]
    """Sense ids and escapes: at least one, in any order."""
    origin: str


class AgreementStatistics(NamedTuple):
    """Agreement on a set of lines. Each `_low` and `_high` field is a bound of a 95% confidence interval."""

    items: int = 0
    """The number of lines with two or more labels."""
    labels: int = 0
    """The number of labels on those lines."""
    observed: float | None = None
    observed_low: float | None = None
    observed_high: float | None = None
    alpha: float | None = None
    alpha_low: float | None = None
    alpha_high: float | None = None
    kappa: float | None = None
    kappa_low: float | None = None
    kappa_high: float | None = None
    commonest: float | None = None
    """The proportion of labels that equal their lemma's most frequent label."""
    remark: str = ""


class AgreementReport(NamedTuple):
    """Agreement overall, and grouped by cell, lemma, annotator pair and pair origin."""

    overall: AgreementStatistics
    cells: dict[str, AgreementStatistics]
    lemmas: dict[str, AgreementStatistics]
    pairs: dict[AnnotatorPair, AgreementStatistics]
    """Keyed by the two annotators' names, in sorted order."""
    origins: dict[str, AgreementStatistics]
    """Keyed by the values of `PairOrigin` that occur."""


class ConfusionMatrix(NamedTuple):
    """The number of label pairs for each pair of a lemma's senses."""

    lemma: str
    senses: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]
    """A symmetric matrix of label pair counts, with rows and columns in the order of `senses`."""
    squares: dict[SensePair, tuple[str, ...]]
    """The line ids of each non-empty matrix cell, keyed by its two senses in sorted order."""

    def get_line_ids(self, first: str, second: str) -> tuple[str, ...]:
        """Return the ids of the lines in one matrix cell.

        Args:
            first: The id of one sense.
            second: The id of the other sense. The order of the two is irrelevant.
        """
        sense_pair = (min(first, second), max(first, second))
        return self.squares.get(sense_pair, ())


class SenseMerge(NamedTuple):
    """The effect that merging senses `first` and `second` would have on a lemma's agreement."""

    lemma: str
    first: str
    second: str
    before: float
    """Observed agreement without the merge."""
    after: float
    """Observed agreement with the merge."""
    alpha_before: float | None
    alpha_after: float | None
    lines: int
    """The number of lines on which the merge would reduce the distance between two labels."""


class AnnotatorReliability(NamedTuple):
    """One annotator's label count and estimated accuracy."""

    annotator: str
    labels: int
    accuracy: float
    """The estimated proportion of those labels that are correct."""


class MostProbableSense(NamedTuple):
    """A line's sense with the highest posterior probability."""

    sense: str
    probability: float


class DawidSkeneEstimate(NamedTuple):
    """Dawid–Skene estimates from one lemma's lines with two or more labels."""

    lemma: str
    annotators: dict[str, AnnotatorReliability]
    lines: dict[str, MostProbableSense]


class Workload(NamedTuple):
    """The number of lemmas and lines assigned to one annotator, and the number of lines tagged."""

    annotator: str
    lemmas: int
    lines: int
    tagged: int


class Team(NamedTuple):
    """The assignment plan and each annotator's workload."""

    plan: AssignmentPlan | None
    """None before any assignment, when every annotator can tag every line."""
    workloads: list[Workload]
    unassigned: int
    """The number of lines that are assigned to no annotator."""

    @property
    def working(self) -> list[str]:
        """The annotators in the plan who have assigned lines, and therefore need a pack."""
        if self.plan is None:
            return []
        annotators_with_lines = [workload.annotator for workload in self.workloads if workload.lines]
        return [annotator for annotator in annotators_with_lines if annotator in self.plan.annotators]


@dataclass
class MergedFile:
    """The changes that merging one file made to a project."""

    file: str
    """The file's name."""
    annotators: list[str]
    tags: int = 0
    """The number of lines whose current tag is new or changed."""
    conflicts: int = 0
    """The number of conflicts between one annotator's tags from different copies."""
    lines: int = 0
    """The number of new lines."""
    senses: int = 0
    """The number of new senses."""
    rules: int = 0
    """The number of new or changed rules."""
    updated: bool = False
    """Whether the file was a newer pack, with the lead's latest senses, guidelines and assignment."""
    changes: list[str] = field(default_factory=list)
    """The summaries of the lead's operations that arrived from a copy of the lead's file."""
    lead_conflicts: int = 0
    """The number of things that the two copies of the lead's file changed differently."""
    unsampled_lemmas: list[str] = field(default_factory=list)
    """The lemmas that have new tags, but are not in the sample."""
    withdrawn_tags: int = 0
    """The number of lines with a tag that counted in one of the files, and that the lead has withdrawn."""
    outdated_lemmas: list[str] = field(default_factory=list)
    """The lemmas that one copy added from a dictionary that the other had replaced."""

    @property
    def summary(self) -> str:
        """The changes as a message for the user."""
        count_by_noun = {
            "new tag": self.tags,
            "new line": self.lines,
            "new sense": self.senses,
            "new or changed rule": self.rules,
            "other change": len(self.changes),
        }
        changes = [format_count(count, noun) for noun, count in count_by_noun.items() if count]
        if self.conflicts:
            changes.append(f"{format_count(self.conflicts, 'conflict')} between one person's laptops")
        if self.lead_conflicts:
            changes.append(f"{format_count(self.lead_conflicts, 'conflict')} for the lead to resolve in History")
        if self.updated:
            changes.append("the lead's latest senses and assignment")
        if not changes:
            changes.append("nothing new")
        source = self.file
        if self.annotators:
            source += f" ({', '.join(self.annotators)})"
        summary = f"{source}: {', '.join(changes)}."
        if self.unsampled_lemmas:
            lemma_list = format_truncated_list(self.unsampled_lemmas)
            summary += f" Tags on lemmas outside the sample are kept, and count once you pin them: {lemma_list}."
        if self.withdrawn_tags:
            line_count = format_count(self.withdrawn_tags, "line")
            summary += f" Tags on {line_count} are withdrawn, and count only if you reinstate them in History."
        if self.outdated_lemmas:
            lemma_list = format_truncated_list(self.outdated_lemmas)
            summary += f" Attach the dictionary again, because these have an earlier one's senses: {lemma_list}."
        return summary


@dataclass
class MergeReport:
    """The changes that merging several files made to a project."""

    files: list[MergedFile] = field(default_factory=list)

    @property
    def tags(self) -> int:
        """The total number of new or changed tags."""
        return sum(file.tags for file in self.files)

    @property
    def conflicts(self) -> int:
        """The total number of conflicts."""
        return sum(file.conflicts for file in self.files)


class SpotCheckResult(NamedTuple):
    """The error rate that one kind of spot check measured."""

    kind: str
    """A key of `SPOT_CHECK_KINDS`."""
    drawn: int
    """The number of lines drawn."""
    checked: int
    """The number of those lines that the checker has tagged."""
    errors: int
    """The number of checked lines on which the checker's senses differ."""
    rate: float | None
    """`errors` divided by `checked`. None if no line has been checked."""
    low: float | None
    """The lower bound of the Wilson interval of `rate`."""
    high: float | None
    """The upper bound of that interval."""

    @property
    def summary(self) -> str:
        """The result as a message for the user."""
        progress_text = f"{SPOT_CHECK_KINDS[self.kind]}: {self.checked:,} of {self.drawn:,} checked"
        if not self.checked:
            return f"{progress_text}."
        rate_text = format_percent(self.rate, decimals=1)
        low_text = format_percent(self.low, decimals=1)
        high_text = format_percent(self.high, decimals=1)
        return f"{progress_text}; {self.errors:,} differed: {rate_text} ({low_text} to {high_text})."
