"""Settings and reports of rules and suggestions."""

from typing import NamedTuple

from sensetag.records.tags import Rule

SLOT_TITLES = (
    "object of",
    "subject of",
    "modifies",
    "objects",
    "subjects",
    "modifiers",
    "word before",
    "next word",
    "prepositions",
    "nearby words",
)
"""The titles of a word sketch's slots, in display order."""


class ProposalSettings(NamedTuple):
    """A project's settings for proposals."""

    enabled: bool = True
    hidden_share: float = 0.05
    """The proportion of lines, selected at random for each annotator, whose suggestion is hidden."""
    encoder: str | None = None
    """`english`, `multilingual`, a model directory, or None for no encoder."""


class RuleReport(NamedTuple):
    """The coverage and precision of one rule."""

    number: int
    """The rule's position among the lemma's rules, from 1."""
    rule: Rule
    description: str
    """The pattern in words, or its error message if it is invalid."""
    matches: int
    """The number of lines that the pattern matches."""
    waiting: int
    """The number of its proposals that have not been accepted."""
    accepted: int
    """The number of tags that were accepted from it."""
    checked: int
    """The number of matching lines whose tag was typed or imported."""
    precision: float | None
    """The proportion of the `checked` lines that have the rule's sense. None if there are none."""
    low: float | None
    """The lower bound of the confidence interval of `precision`."""
    high: float | None
    """The upper bound of that interval."""
    conflicts: int
    """The number of matching lines for which another enabled rule gives a different sense."""


class SketchEntry(NamedTuple):
    """One collocate in a word sketch."""

    slot: str
    """The collocate's relation to the keyword."""
    word: str
    """The collocate, with `~` marking the keyword if `slot` does not determine the side."""
    pattern: str
    """The rule pattern that matches the collocation."""
    lines: int
    """The number of lines that contain it."""
    log_dice: float


class RuleOffer(NamedTuple):
    """A candidate rule that the existing tags support."""

    pattern: str
    description: str
    sense: str
    right: int
    """The number of matching lines tagged with `sense`."""
    wrong: int
    """The number of matching lines tagged with another sense."""
    untagged: int
    """The number of matching lines that are untagged."""
