"""Tags, rules and proposals, and the records of editing and importing them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sensetag.records.entries.joint_senses import has_joint_identity, resolve_stored_identity
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.lexicon import SenseSuccessors
from sensetag.records.text.lines import Line

TYPED = "typed"
RULE = "rule"
SUGGESTION = "suggestion"
IMPORTED = "imported"
ORIGINS = {TYPED: "typed", RULE: "accepted from a rule", SUGGESTION: "accepted from a suggestion", IMPORTED: "imported"}
"""The description of each value of `Tag.origin`."""
ADVICE = "advice"
"""The origin of a proposal for a ruling, which is estimated from the annotators' tags."""

_NOTE_SEPARATOR = " · "


class Tag(NamedTuple):
    """One annotator's current annotation of one line."""

    senses: tuple[str, ...] = ()
    """Sense ids and escapes, in order of preference. Empty for an untagged line."""
    origin: str = ""
    """A key of `ORIGINS`. Empty for an untagged line."""
    rule: str = ""
    """The id of the rule that the tag was accepted from. In a ruling, a digest of the tags that it resolved."""
    note: str = ""
    unsure: bool = False
    example: bool = False
    """Whether the line is pinned as an example of its first sense."""

    def replace_senses(self, senses: tuple[str, ...], origin: str, rule: str = "") -> Tag:
        """Return a copy with other senses. It keeps `note`, `unsure` and, if the first sense is unchanged, `example`.

        Args:
            senses: The new sense ids and escapes.
            origin: The new origin. It is ignored if `senses` is empty.
            rule: The id of the rule that the senses were accepted from.
        """
        is_example = self.example and senses[:1] == self.senses[:1]
        if not senses:
            origin = ""
        return self._replace(senses=senses, origin=origin, rule=rule, example=is_example)

    def map_senses(self, mapping: Mapping[str, str]) -> Tag:
        """Return a copy with each sense replaced by its value in `mapping`, if it has one.

        Args:
            mapping: Sense identities by id, or ids by identity.
        """
        return self._replace(senses=tuple([mapping.get(sense, sense) for sense in self.senses]))


UNTAGGED = Tag()


class CurrentJudgement(NamedTuple):
    """The heads of one annotator's judgement history on a line. Work in two copies of a project gives two heads."""

    judgement_ids: tuple[str, ...] = ()
    tag: Tag = UNTAGGED
    """The tag that the heads resolve to under the current sense inventory."""
    original_tags: tuple[Tag, ...] = ()
    """Each head's tag as it was stored, with sense identities, in the order of `judgement_ids`."""

    @property
    def heads(self) -> dict[str, Tag]:
        """The stored tag by judgement id."""
        return dict(zip(self.judgement_ids, self.original_tags, strict=True))

    @property
    def conflicting_senses(self) -> list[tuple[str, ...]]:
        """The distinct sense sets of the heads if they conflict, and otherwise an empty list."""
        if self.tag.senses or len(self.original_tags) < 2:
            return []
        senses_by_set = {frozenset(tag.senses): tag.senses for tag in self.original_tags if tag.senses}
        if len(senses_by_set) < 2:
            return []
        return list(senses_by_set.values())


def resolve_current_tag(head_tags: Sequence[Tag], successors: SenseSuccessors) -> Tag:
    """Combine the heads of one annotator's judgement history into one tag.

    A merged sense is replaced by its successor, and a retired sense clears its head's senses. Heads without senses
    are then ignored, and the result is untagged if the other heads disagree. The notes of all heads are kept.
    """
    if len(head_tags) == 1 and not successors and not has_joint_identity(head_tags[0].senses):
        return head_tags[0]
    resolved_tags = []
    for tag in head_tags:
        # The empty string marks a retired sense.
        sense_ids = [resolve_stored_identity(identity, successors) or "" for identity in tag.senses]
        if "" in sense_ids:
            resolved_tags.append(tag.replace_senses((), ""))
        else:
            resolved_tags.append(tag._replace(senses=tuple(dict.fromkeys(sense_ids))))
    tags_with_senses = [tag for tag in resolved_tags if tag.senses]
    sense_sets = {frozenset(tag.senses) for tag in tags_with_senses}
    base_tag = tags_with_senses[0] if len(sense_sets) == 1 else resolved_tags[0].replace_senses((), "")
    distinct_notes = dict.fromkeys(tag.note for tag in resolved_tags if tag.note)
    is_unsure = any(tag.unsure for tag in resolved_tags)
    return base_tag._replace(note=_NOTE_SEPARATOR.join(distinct_notes), unsure=is_unsure)


class Rule(NamedTuple):
    """A rule that proposes `sense` for the lines of `lemma` that match `pattern`."""

    id: str
    lemma: str
    pattern: str
    """A CQL pattern."""
    sense: str
    enabled: bool = True

    def resolve_sense(self, successors: SenseSuccessors) -> Rule:
        """Return a copy in which a merged sense is replaced by its successor, or disabled if the sense is retired.

        Args:
            successors: The successor of each merged or retired sense.
        """
        successor_id = successors.get(self.sense, self.sense)
        if successor_id is None:
            return self._replace(enabled=False)
        return self._replace(sense=successor_id)


class Proposal(NamedTuple):
    """A sense proposed for an untagged line. It is not a tag until an annotator accepts it."""

    sense: str
    origin: str
    """`RULE`, `SUGGESTION` or `ADVICE`."""
    rule: str = ""
    """The id of the rule that proposes it."""
    confidence: float | None = None
    """The estimated probability of `sense`. None for a rule's proposal."""
    conflict: bool = False
    """Whether a later rule proposes a different sense."""
    hidden: bool = False
    """Whether it is withheld from the annotator in order to measure anchoring."""


@dataclass(frozen=True)
class Change:
    """The effects of one action, from which views determine what to refresh."""

    lemma: str
    annotator: str
    label: str
    """The description of the action."""
    tags: Mapping[str, Tag] = field(default_factory=dict)
    """The new tag of each changed line, by line id."""
    rules: bool = False
    """Whether the lemma's rules changed."""
    lines: bool = False
    """Whether the lemma's set of lines changed: a reserve line was activated or deactivated."""
    senses: bool = False
    """Whether the lemma's senses changed."""


class LemmaProgress(NamedTuple):
    """The number of a lemma's lines, and the number of those that are tagged."""

    lemma: str
    cell: str | None
    """The name of its sampling cell, or None if it is in none."""
    lines: int
    tagged: int


class ImportedLabel(NamedTuple):
    """One annotator's senses for one line, as read from a file."""

    line_id: str
    annotator: str
    senses: tuple[str, ...]
    note: str = ""
    has_exact_ids: bool = False
    """Whether `senses` are exact sense ids, as opposed to user input that must be parsed."""
    file_name: str = ""
    """The file that it was read from."""


class StandoffLine(NamedTuple):
    """A line without its text, identified by its position in a document."""

    id: str
    lemma: str
    document: str
    """The document id."""
    token_position: int
    """The position of the keyword's first token, from 1. It is 0 if unknown."""
    token_count: int
    """The number of tokens in the keyword."""
    checksum: str
    """Verifies that the text at that position is the text that was exported."""
    token_spans: str = ""
    """The spans of a discontinuous keyword, such as `0-1 4-5`, in tokens from its first."""


@dataclass
class ImportedLines:
    """The content of a file of concordance lines or labels."""

    lines: list[Line] = field(default_factory=list)
    labels: list[ImportedLabel] = field(default_factory=list)
    annotator: str = ""
    """The author of the labels, if the format specifies one."""
    skipped_name_count: int = 0
    """The number of proper names that were skipped."""
    standoff_lines: list[StandoffLine] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    """The line id by the instance id that a key file would use."""
    id_prefix: str = ""
    """The prefix to add to the line ids if they collide with another file's."""
    has_export_layout: bool = False
    """Whether the file has the marker or the columns that sensetag's exports have."""
    has_raw_labels: bool = False
    """Whether the file has the layout of an export of every annotator's labels."""


@dataclass
class ImportReport:
    """The number of new lines and tags that an import added, and its warnings."""

    lines: int = 0
    tags: int = 0
    unknown_senses: list[tuple[str, str]] = field(default_factory=list)
    """A (lemma, sense id) pair for each imported sense that the dictionary lacks. Its tags are kept."""
    notes: list[str] = field(default_factory=list)
    """Other messages for the user."""
    replaced: int = 0
    """The number of earlier imported tags that were replaced. They are not counted in `tags`."""

    @property
    def summary(self) -> str:
        """The counts as a message for the user."""
        summary = f"Imported {format_count(self.lines, 'new line')} and {format_count(self.tags, 'new tag')}."
        if self.replaced:
            summary += f" Replaced {format_count(self.replaced, 'tag')}."
        return summary

    @property
    def warnings(self) -> list[str]:
        """`notes`, followed by a message about any `unknown_senses`."""
        if not self.unknown_senses:
            return self.notes
        sense_names = [f"{sense_id} ({lemma})" for lemma, sense_id in self.unknown_senses]
        count_text = format_count(len(sense_names), "sense id")
        sense_list = format_truncated_list(sense_names, max_count=10)
        return [*self.notes, f"Kept {count_text} that the dictionary lacks: {sense_list}"]
