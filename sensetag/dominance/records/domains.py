"""Senses by domain: a genre, or any other field of the documents' metadata."""

from collections import Counter
from enum import StrEnum
from typing import NamedTuple

from sensetag.records.formatting import format_count, format_percent


class DomainVerdict(StrEnum):
    """The strongest conclusion that the tests support for a lemma."""

    CHANGES = "changes"
    DEPENDS = "depends"
    UNPROVEN = "unproven"


DOMAIN_VERDICTS = {
    DomainVerdict.CHANGES: "The commonest sense changes with the domain",
    DomainVerdict.DEPENDS: "The senses depend on the domain; a change of commonest sense is seen but not proven",
    DomainVerdict.UNPROVEN: "The difference could be chance",
}


class DomainSense(NamedTuple):
    """A lemma's commonest sense in one domain."""

    lemma: str
    domain: str
    sense: str
    sense_lines: int
    lines: int
    share: float
    """`sense_lines / lines`."""
    documents: int
    tied: bool
    """Whether another sense has the same line count in this domain."""
    overall: str
    """The lemma's commonest sense over all domains."""


class DomainChange(NamedTuple):
    """A tested lemma whose commonest sense differs between domains of the sample.

    Each q-value is the corresponding p-value, corrected for the number of lemmas tested.
    """

    lemma: str
    lines: int
    overall: str
    """The commonest sense over all domains."""
    domain: str
    """The domain in which another sense exceeds `overall` by the largest margin."""
    sense: str
    """The commonest sense in `domain`."""
    p_depends: float
    """For the null hypothesis that the sense is independent of the domain."""
    q_depends: float
    p_changes: float
    """For the null hypothesis that one sense leads in every domain."""
    q_changes: float
    verdict: DomainVerdict


class DomainBaselines(NamedTuple):
    """The accuracy of always predicting the commonest sense, overall or by domain, on held-out documents."""

    lines: int
    documents: int
    overall: float | None
    by_domain: float | None
    gain: float | None
    """`by_domain - overall`."""
    low: float | None
    high: float | None
    """With `low`, the 95% confidence interval of `gain`."""


class DomainStudy(NamedTuple):
    """The commonest senses by domain, with significance tests and baseline accuracies."""

    senses: list[DomainSense]
    changes: list[DomainChange]
    """Strongest evidence first."""
    tested: int
    """The number of lemmas that have enough documents to test."""
    baselines: DomainBaselines

    @property
    def summary(self) -> str:
        """The baselines and the verdict counts, as a paragraph."""
        baselines = self.baselines
        if baselines.gain is None:
            return "There are too few tagged lines with this field to compare domains."
        gain = f"{100 * baselines.gain:+.2f} points"
        if baselines.low is not None and baselines.high is not None:
            gain += f" ({100 * baselines.low:+.2f} to {100 * baselines.high:+.2f})"
        verdict_counts = Counter(change.verdict for change in self.changes)
        return (
            f"On unseen documents, the commonest sense overall is right for {format_percent(baselines.overall, 1)} "
            f"of {format_count(baselines.lines, 'line')}, "
            f"and the commonest in the domain for {format_percent(baselines.by_domain, 1)}: {gain}. "
            f"Of {format_count(self.tested, 'lemma')} with enough documents to test, "
            f"the commonest sense is shown to change in {verdict_counts[DomainVerdict.CHANGES]:,}; "
            f"in {verdict_counts[DomainVerdict.DEPENDS]:,} more the senses depend on the domain."
        )
