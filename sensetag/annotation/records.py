"""The effect of an edit of several lines, computed before the edit is applied."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sensetag.records.formatting import format_count
from sensetag.records.gold import Vote
from sensetag.records.lexicon import DictionaryInfo
from sensetag.records.proposals import ProposalSettings
from sensetag.records.text.lines import Line


class EditPlan(NamedTuple):
    """The lines that an edit applies to, classified by its effect on them."""

    lines: Sequence[Line]
    off_screen_count: int
    """The number of `lines` that the user cannot see."""
    overwritten_lines: Sequence[Line] = ()
    """The lines whose existing senses would change."""
    untagged_lines: Sequence[Line] = ()
    """The lines that would get their first tag."""
    is_adjudication: bool = False

    @property
    def requires_confirmation(self) -> bool:
        """Whether the edit has several lines, of which at least one is overwritten or off screen."""
        return len(self.lines) > 1 and bool(self.overwritten_lines or self.off_screen_count)

    @property
    def tag_noun(self) -> str:
        """The noun for a tag in the confirmation dialog."""
        return "ruling" if self.is_adjudication else "tag"

    @property
    def untagged_adjective(self) -> str:
        """The description of an untagged line in the confirmation dialog."""
        return "without a ruling" if self.is_adjudication else "untagged"

    @property
    def summary(self) -> str:
        """The text of the confirmation dialog."""
        sentences = [f"This applies to {format_count(len(self.lines), 'line')}."]
        if self.overwritten_lines:
            overwritten_text = format_count(len(self.overwritten_lines), f"existing {self.tag_noun}")
            sentences.append(f"It would change {overwritten_text}.")
        if self.off_screen_count:
            verb = "is" if self.off_screen_count == 1 else "are"
            sentences.append(f"{self.off_screen_count:,} of the lines {verb} not on screen.")
        return " ".join(sentences)


MIN_HOURS_FOR_RATE = 1 / 60
"""The active time below which no rate is shown. A few quick keystrokes would give thousands of lines an hour."""


class TaggingRate(NamedTuple):
    """An annotator's tagging rate, computed from the active time that the window records with each judgement."""

    hours: float
    """The total active time."""
    lines_per_hour: float | None
    hours_left: float | None
    """The estimated time to tag the remaining lines."""

    @property
    def summary(self) -> str:
        """The rate and the remaining time as text. Empty if too little time has been recorded."""
        if self.lines_per_hour is None or self.hours_left is None or self.hours < MIN_HOURS_FOR_RATE:
            return ""
        remaining_time = f"{self.hours_left:.1f} h"
        if self.hours_left < 1:
            remaining_time = f"{60 * self.hours_left:.0f} min"
        return f"{self.lines_per_hour:,.0f} lines an hour; {remaining_time} left"


@dataclass(frozen=True)
class ProjectInfo:
    """A summary of a project's sources and settings."""

    corpus: str | None
    """The name of the corpus."""
    tokens: int
    """The number of tokens in the corpus."""
    dictionary: DictionaryInfo | None
    frequency_list: str | None
    """The name of the frequency list."""
    polysemy: str | None
    """The source of sense counts, if it is not the dictionary."""
    axis: str | None
    """The name of the further sampling axis."""
    can_sample: bool
    """Whether the project has the sources that sampling requires."""
    lemmas: int
    """The number of lemmas in the project."""
    seed: int | None
    """The seed of the latest draw."""
    annotators: list[str]
    last_annotator: str | None
    proposals: ProposalSettings
    owner: str | None
    """The annotator whose pack this is, or None for the lead's file."""
    shared_desk: bool
    """Whether several annotators tag in this file."""
    about: str
    """A message from the project's creator, shown when the project is opened."""
    language: str = "und"
    """The BCP 47 tag of the text's language."""

    @property
    def for_lead(self) -> bool:
        """Whether the file is for the lead's use: it is neither a pack nor a shared desk."""
        return not (self.owner or self.shared_desk)


class LineOutcome(NamedTuple):
    """A line's verdict under a policy, with the votes that it is based on."""

    verdict: str
    """A key of `GOLD_VERDICTS`."""
    senses: tuple[str, ...]
    is_ruled: bool
    """Whether the lead's ruling determined the verdict."""
    votes: tuple[Vote, ...]
    has_pending_annotators: bool
    """Whether an assignee, or the owner of a pack that has not come back, has yet to tag the line."""


class RuleImportReport(NamedTuple):
    """The number of rules imported, and messages about those that were skipped."""

    added: int
    skipped: list[str]

    @property
    def summary(self) -> str:
        """The result as a message for the user."""
        return f"Added {format_count(self.added, 'rule')}."
