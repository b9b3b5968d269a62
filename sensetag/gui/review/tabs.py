"""The tabs of the Review view."""

from enum import StrEnum


class ReviewTab(StrEnum):
    """A tab of the Review view, in display order. The value is its title."""

    TEAM = "Team"
    AGREEMENT = "Agreement"
    ADJUDICATE = "Adjudicate"
    SPOT_CHECK = "Spot check"
    SENSES = "Senses"
    HISTORY = "History"
