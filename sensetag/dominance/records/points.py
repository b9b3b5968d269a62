"""The observed and predicted proportion of a lemma's commonest sense."""

from typing import NamedTuple

from sensetag.records.formatting import format_count, format_percent

SPECTRA = {"bnc": "BNC", "brown": "Brown", "zipf": "Zipf", "corpus": "This corpus"}
"""The label of each named spectrum."""


class DominancePrediction(NamedTuple):
    """The model's mean proportion and its 5th and 95th percentiles. None if no word of that size exists."""

    expected: float | None
    low: float | None
    high: float | None
    sparse: bool = False
    """Whether the spectrum has too few items near this frequency for a reliable prediction."""


class LemmaDominance(NamedTuple):
    """One lemma's observed dominance, followed by the fields of its `DominancePrediction`."""

    lemma: str
    lines: int
    senses: int
    """The number of senses attested in the counted lines."""
    observed: float
    """The proportion of those lines that have the commonest sense."""
    finished: bool
    """Whether all of the lemma's lines are tagged."""
    expected: float | None = None
    low: float | None = None
    high: float | None = None
    sparse: bool = False


class Layers(NamedTuple):
    """The layers that a dominance chart shows."""

    lemmas: bool = True
    bands: bool = True
    means: bool = True
    semcor: bool = False
    senses: str | None = None
    """Restricts the chart to one class of attested sense count: "1", "2", "3", "4" or "5+"."""


DEFAULT_LAYERS = Layers()


class MonosemousLemma(NamedTuple):
    """A lemma with one dictionary sense, and the number of its lines that this sense did not fit."""

    lemma: str
    lines: int
    unassignable: int


class MonosemyReport(NamedTuple):
    """The rate of unassignable lines over all monosemous lemmas."""

    lemmas: list[MonosemousLemma]
    lines: int
    unassignable: int
    share: float | None
    """`unassignable / lines`, or None if there are no lines."""
    low: float | None
    high: float | None
    """With `low`, the 95% confidence interval of `share`."""

    @property
    def summary(self) -> str:
        """The rate and its interval, as a sentence."""
        if self.share is None:
            return "No lemma with a single dictionary sense has been tagged yet."
        affected_count = sum(row.unassignable > 0 for row in self.lemmas)
        interval = f"{format_percent(self.low, 1)} to {format_percent(self.high, 1)}"
        return (
            f"A dictionary's only sense did not fit {self.unassignable:,} of {format_count(self.lines, 'line')}: "
            f"{format_percent(self.share, 1)} ({interval}), "
            f"in {affected_count:,} of {format_count(len(self.lemmas), 'lemma')}."
        )
