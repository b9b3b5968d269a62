"""Records of system scores, and the formatting of their values.

Each `low` and `high` is an endpoint of a 95% confidence interval. An undefined statistic is None.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sensetag.errors import SensetagError
from sensetag.records.formatting import format_count, format_percent, format_truncated_list
from sensetag.records.gold import PARTITIONS

# These are plain strings because they are released values: options of the API and fields of its results.
FINE = "fine"
MIXED = "mixed"
COARSE = "coarse"
GRAINS = (FINE, MIXED, COARSE)
AUTO_GRAIN = "auto"
GRAIN_CHOICES = (AUTO_GRAIN, *GRAINS)

AUTO_PARTITION = "auto"
ALL_PARTITIONS = "all"
PARTITION_CHOICES = (AUTO_PARTITION, ALL_PARTITIONS, *PARTITIONS)

SYSTEM = "system"
LOWER_BOUND = "lower bound"
UPPER_BOUND = "upper bound"
AGREEMENT_BOUND = "annotators' agreement"

MAX_QUOTED_ID_LENGTH = 60
"""The number of characters of a line id or sense id that a message quotes."""

_MAX_EXAMPLE_COUNT = 3
_SIGNIFICANCE_LEVEL = 0.05
_MIN_DISPLAYED_P_VALUE = 0.001

type Answer = tuple[tuple[str, float], ...]
"""Pairs of a sense id and its weight. The weights sum to at most 1. Empty for an unanswered line."""


class SystemExistsError(SensetagError):
    """The project already stores answers under each of the system `names`."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        super().__init__(
            f"The project already has {', '.join(names)}. Rename the file, or pass --overwrite to replace the system."
        )


def format_interval(low: float | None, high: float | None, decimals: int = 1) -> str:
    """Format an interval of proportions as a range of percentages, or as a dash if it is undefined."""
    if low is None or high is None:
        return "–"
    return f"{100 * low:.{decimals}f}–{format_percent(high, decimals)}"


def format_points(difference: float | None) -> str:
    """Format a difference of proportions as signed percentage points, or as a dash if it is undefined."""
    if difference is None:
        return "–"
    return f"{100 * difference:+z.1f}".replace("-", "−")


def format_points_interval(low: float | None, high: float | None) -> str:
    """Format the interval of a difference in percentage points, or as a dash if it is undefined."""
    if low is None:
        return "–"
    return f"{format_points(low)} to {format_points(high)}"


def _format_example_ids(ids: Sequence[str]) -> str:
    truncated_ids = [identifier[:MAX_QUOTED_ID_LENGTH] for identifier in ids]
    return format_truncated_list(truncated_ids, _MAX_EXAMPLE_COUNT)


class RecallStatistic(NamedTuple):
    """Recall, or a difference in recall, with the number of lemmas and lines that it was computed from."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    lemmas: int = 0
    lines: int = 0


class ScoreRange(NamedTuple):
    """The lowest and the highest value that rulings on the disputed lines can give. It is no confidence interval."""

    low: float
    high: float


class AnswerFileIssues(NamedTuple):
    """Problems in a system's answer file. Line ids and sense ids are spelled as in the file."""

    unknown_ids: tuple[str, ...] = ()
    unknown_senses: tuple[str, ...] = ()
    repeats: tuple[str, ...] = ()
    """The ids of lines that have more than one answer."""
    unanswered: int = 0
    partial: int = 0
    """The number of answers whose weights sum to less than 1."""
    unscored: int = 0
    """The number of answers to lines that are in another partition or have no gold tag."""

    @property
    def sentences(self) -> list[str]:
        """One message for each type of problem that occurred."""
        messages = []
        if self.unanswered:
            messages.append(f"{format_count(self.unanswered, 'line')} unanswered.")
        if self.unknown_ids:
            count_text = format_count(len(self.unknown_ids), "id")
            examples = _format_example_ids(self.unknown_ids)
            messages.append(f"{count_text} not in the gold standard, and left out: {examples}")
        if self.unknown_senses:
            count_text = format_count(len(self.unknown_senses), "sense")
            examples = _format_example_ids(self.unknown_senses)
            messages.append(f"{count_text} not in the gold standard, and so wrong: {examples}")
        if self.repeats:
            count_text = format_count(len(self.repeats), "line")
            examples = _format_example_ids(self.repeats)
            messages.append(f"{count_text} answered again; the first answer counts: {examples}")
        if self.partial:
            count_text = format_count(self.partial, "answer")
            messages.append(f"{count_text} with weights that sum to under 1, so partly attempted.")
        if self.unscored:
            count_text = format_count(self.unscored, "answer")
            messages.append(f"{count_text} left out, for lines that are not being scored.")
        return messages


class SystemScore(NamedTuple):
    """The overall score of a system or of a bound."""

    name: str
    kind: str
    """`SYSTEM`, `LOWER_BOUND` or `UPPER_BOUND`."""
    precision: float | None
    recall: float
    low: float | None
    high: float | None
    correct: float
    attempted: float
    lines: int
    faults: AnswerFileIssues = AnswerFileIssues()
    is_gold: bool = False
    """Whether the answers are a copy of the gold standard."""
    with_disputed: ScoreRange | None = None
    """The recall on the gold and the disputed lines together. None unless many lines are disputed and answered."""

    @property
    def title(self) -> str:
        """The name, followed by the kind for a bound, or by a warning for a copy of the gold standard."""
        if self.is_gold:
            return f"{self.name} (the gold itself)"
        if self.kind == SYSTEM:
            return self.name
        return f"{self.name} ({self.kind})"


class ScoreCell(NamedTuple):
    """A grid cell, with the gold standard's lemmas that belong to it."""

    name: str
    lemmas: tuple[str, ...]


class ScoreGrid(NamedTuple):
    """A grid whose cells contain the gold standard's lemmas."""

    title: str
    columns: list[str]
    """The labels of the frequency bands."""
    rows: list[str]
    """The labels of the polysemy bands."""
    cells: list[list[ScoreCell]]
    """The cells, indexed by row and then by column."""


class BootstrapDifference(NamedTuple):
    """The result of a paired bootstrap test of a difference in recall."""

    low: float
    high: float
    p: float
    """The two-sided p-value."""

    @property
    def text(self) -> str:
        """The interval in percentage points, and the p-value."""
        interval = format_points_interval(self.low, self.high)
        if self.p < _MIN_DISPLAYED_P_VALUE:
            return f"{interval}, p < {_MIN_DISPLAYED_P_VALUE}"
        return f"{interval}, p = {self.p:.3f}"


class SystemComparison(NamedTuple):
    """The first system's recall minus the second's, with paired bootstrap tests."""

    first: str
    second: str
    difference: float
    over_lemmas: BootstrapDifference | None
    """Generalizes to other lemmas of the same type. None if there are too few lemmas."""
    over_lines: BootstrapDifference | None
    """Generalizes to other lines of the same lemmas. None if there are too few lines."""
    wins: int
    """The number of lemmas on which the first system scores higher."""
    losses: int
    """The number of lemmas on which the first system scores lower."""
    cells: dict[str, RecallStatistic]
    disputed: int = 0
    """The number of disputed lines that are left out, or 0 if they are few."""
    with_disputed: ScoreRange | None = None
    """The difference on the gold and the disputed lines together."""

    @property
    def summary(self) -> str:
        """The difference and the conclusion of each test, as a paragraph."""
        difference_text = (
            f"{self.first} less {self.second} is {format_points(self.difference)} points: "
            f"ahead on {format_count(self.wins, 'lemma')}, and behind on {self.losses:,}."
        )
        disputed_text = f"That leaves out {format_count(self.disputed, 'disputed line')}"
        if self.with_disputed and self.with_disputed.low < 0 < self.with_disputed.high:
            interval = format_points_interval(*self.with_disputed)
            return (
                f"{difference_text} {disputed_text}. Rulings on them could make it anything from {interval}, "
                "so neither is shown to be better."
            )
        sentences = [
            difference_text,
            self._format_conclusion(self.over_lemmas, "lemmas", "other lemmas like these"),
            self._format_conclusion(self.over_lines, "lines", "other lines of these lemmas"),
        ]
        if self.with_disputed:
            sentences.append(f"{disputed_text}; with them it is {format_points_interval(*self.with_disputed)}.")
        elif self.disputed:
            sentences.append(f"{disputed_text}, so it holds only for lines on which annotators agree.")
        return " ".join(sentences)

    def _format_conclusion(self, bootstrap: BootstrapDifference | None, unit_name: str, population: str) -> str:
        if bootstrap is None:
            return f"There are too few {unit_name} to say what would happen on {population}."
        if bootstrap.p < _SIGNIFICANCE_LEVEL:
            better_system = self.first if self.difference > 0 else self.second
            return f"On {population}, {better_system} is better ({bootstrap.text})."
        return f"On {population}, neither is shown to be better ({bootstrap.text})."


class SystemEstimate(NamedTuple):
    """A system's estimated recall on the population from which the lemmas were drawn."""

    name: str
    lexicon: RecallStatistic
    """Every lemma has the same weight."""
    text: RecallStatistic
    """Every lemma is weighted by its frequency."""


class PopulationEstimates(NamedTuple):
    """Every system's estimates for the lexicon and for running text, with their coverage."""

    systems: list[SystemEstimate]
    """Empty if no estimate is possible."""
    summary: str
    """What the estimates exclude, or why there are none."""
    lemma_share: float | None = None
    """The proportion of the grid's lemmas that the estimates cover."""
    token_share: float | None = None
    """The proportion of the grid's tokens that the estimates cover."""
    uncovered: tuple[str, ...] = ()
    """The names of non-empty cells in which no lemma was scored."""


class PredictionError(NamedTuple):
    """A line on which a system did not get full credit."""

    lemma: str
    id: str
    gold: tuple[str, ...]
    answer: Answer
    credit: float
