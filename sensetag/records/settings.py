"""The structured values that only a project's settings hold."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CorpusReference:
    """The location and identity of a project's corpus index."""

    name: str
    paths: tuple[str, ...]
    """The index's path relative to the project file, if there is one, and then its absolute path."""
    token_count: int
    fingerprint: str


@dataclass(frozen=True)
class ExportSplit:
    """The parameters of a split that the project was exported with."""

    proportions: tuple[float, float, float]
    """The relative sizes of train, dev and test."""
    seed: int
