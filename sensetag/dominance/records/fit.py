"""The fit of the dominance model to a set of lemmas."""

from typing import NamedTuple


class ClassMean(NamedTuple):
    """The mean dominance of the lemmas in one class of attested sense count and line count."""

    senses: str
    """The range of sense counts."""
    size: str
    """The range of line counts, or `all`."""
    lemmas: int
    mean_lines: float
    observed: float
    low: float | None
    high: float | None
    """With `low`, the 95% confidence interval of `observed`. None for a single lemma."""
    expected: float


class ModelFit(NamedTuple):
    """The deviation of the observed proportions from the model's predictions."""

    lemmas: int
    residual: float | None
    """The mean of observed minus expected."""
    low: float | None
    high: float | None
    """With `low`, the 95% confidence interval of `residual`."""
    inside: float | None
    """The proportion of lemmas inside the model's 90% band."""
    summary: str
