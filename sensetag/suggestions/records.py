"""Records that only the suggestions feature uses."""

from typing import NamedTuple


class AnchoringStatistics(NamedTuple):
    """Agreement with suggestions on lines where they were shown, and on lines where they were hidden."""

    annotator: str | None
    """None for all annotators pooled."""
    shown: int
    """The number of tagged lines whose suggestion was shown."""
    shown_agreement: float | None
    """The proportion of those lines whose tag agrees with the suggestion."""
    hidden: int
    """The number of tagged lines whose suggestion was hidden."""
    hidden_agreement: float | None
    gap: float | None
    """`shown_agreement` minus `hidden_agreement`."""
    low: float | None
    """The lower bound of the 95% confidence interval of `gap`."""
    high: float | None
    """The upper bound of that interval."""

    @property
    def verdict(self) -> str:
        """A sentence that states whether `gap` is significantly above zero."""
        if self.gap is None or self.low is None or self.high is None:
            return "There is nothing to compare until lines with shown and with hidden suggestions have been tagged."
        gap_text = f"{100 * self.gap:+.0f} points; 95% interval {100 * self.low:+.0f} to {100 * self.high:+.0f}"
        if self.low > 0:
            return f"Suggestions are agreed with more often when they are shown ({gap_text}): a sign of anchoring."
        return f"There is no clear sign of anchoring so far (shown minus hidden: {gap_text})."
