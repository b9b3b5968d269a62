"""The sense distribution estimated from one lemma's tagged lines."""

from typing import NamedTuple

from sensetag.records.formatting import format_count, format_percent


class SenseProportion(NamedTuple):
    """One sense's line count and proportion."""

    sense: str
    lines: int
    share: float
    low: float
    high: float
    """With `low`, the 95% confidence interval of `share`."""


class SenseProfile(NamedTuple):
    """A lemma's sense proportions and sense accumulation curve."""

    lines: int
    shares: list[SenseProportion]
    """Commonest first."""
    found: list[int]
    """The number of distinct senses in the first 1, 2, ... lines."""
    expected: list[float]
    """`found`, averaged over all permutations of the lines."""
    new_sense: float | None
    """The estimated probability that the next line has an unattested sense."""
    more_lines: int | None
    """The additional lines needed to estimate the commonest sense's proportion within 5 percentage points."""

    @property
    def summary(self) -> str:
        """The commonest sense's proportion, its precision and the probability of a new sense, as a paragraph."""
        if not self.shares:
            return "No lines count yet. Tag the lemma from the first line of its random order on."
        commonest = self.shares[0]
        interval = f"{format_percent(commonest.low)} to {format_percent(commonest.high)}"
        if self.more_lines:
            precision = f"About {format_count(self.more_lines, 'more line')} would pin it to ± 5 points."
        else:
            precision = "That already pins it to ± 5 points."
        return (
            f"{format_count(len(self.shares), 'sense')} in {format_count(self.lines, 'line')}. "
            f"The commonest has {format_percent(commonest.share)} ({interval}). {precision} "
            f"The chance that the next line shows a new sense is about {format_percent(self.new_sense, 1)}."
        )
