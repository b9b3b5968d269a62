"""The progress callback of long-running operations."""

from collections.abc import Callable

type Progress = Callable[[str, float], None]
"""Called with a stage's name and its completed proportion, from 0 to 1. It may raise `Cancelled`."""


def ignore_progress(stage: str, proportion: float) -> None:
    """Discard a progress report. This is the default callback."""
