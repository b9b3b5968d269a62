"""The content of a sheet: loading it from the project, and querying it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping

from sqlite_utils import Database

from sensetag.annotation.methods.filtering import filter_lines, validate_line_filter
from sensetag.annotation.methods.sorting import sort_lines
from sensetag.errors import SensetagError
from sensetag.language.rules import Language
from sensetag.progress import Progress, ignore_progress
from sensetag.project.workspace import Workspace, resolve_annotator, resolve_lemma
from sensetag.records.desk import NO_LINE_FILTER, RANDOM_ORDER, LineFilter, Opinion, TaggedLine
from sensetag.records.entries.entry_text import combine_merged_senses
from sensetag.records.entries.joint_senses import split_identities
from sensetag.records.lexicon import Sense, get_sense_ids, list_selectable_senses, resolve_sense_ids
from sensetag.records.proposals import ProposalSettings
from sensetag.records.roles import Role, get_role
from sensetag.records.tags import UNTAGGED, Change, CurrentJudgement, Proposal, Rule, Tag
from sensetag.records.text.lines import Line
from sensetag.store import settings
from sensetag.store.tables import (
    annotator_table,
    assignment_table,
    judgement_table,
    line_table,
    rule_table,
    sample_table,
    sense_table,
)
from sensetag.suggestions import proposal_settings
from sensetag.suggestions.proposer import ProposalProvider


class SheetState:
    """One annotator's lines, senses, tags, rules and proposals for one lemma. `Sheet` adds the edits."""

    lemma: str
    """The lemma, as the project stores it."""
    annotator: str
    """The annotator's name, as the project stores it."""
    role: Role | None
    """The role that `annotator` denotes, or None for a person."""
    language: Language
    """The rules by which the lines are sorted and searched."""
    guidelines: list[str]
    """The project's guidelines, then the lemma's."""
    lines: list[Line]
    """The annotator's active lines, in their stored random order."""
    senses: list[Sense]
    """The senses that the annotator can select, in entry order."""
    rules: list[Rule]
    """The annotator's rules, in priority order."""
    conflicts: dict[str, list[tuple[str, ...]]]
    """The senses from each laptop, by line id, for lines that the annotator tagged differently on two laptops."""
    proposal_provider: ProposalProvider
    """The source of rule proposals and suggestions."""
    get_decision_seconds: Callable[[], float | None]
    """A callback that returns the active time spent on a decision, or None. It is called once per decision."""

    def __init__(self, workspace: Workspace, lemma: str, annotator: str) -> None:
        self._workspace = workspace
        self._tags: dict[str, Tag] = {}
        self.lines = []
        self.get_decision_seconds = lambda: None
        with workspace.read_transaction() as db:
            self.lemma = resolve_lemma(db, lemma)
            self.annotator = resolve_annotator(db, annotator)
            self.role = get_role(self.annotator)
            self._has_dictionary = settings.DICTIONARY.get_value(db) is not None
            self.guidelines = [settings.GUIDELINES.get_value(db), sample_table.get_lemma_guidelines(db, self.lemma)]
            self.language = settings.get_project_language(db)
            tag_classes = settings.TAG_CLASSES.get_value(db)
            identity = annotator_table.get_identity(db, self.annotator)
            options = ProposalSettings(enabled=False) if self.role else proposal_settings.read_proposal_settings(db)
        self.proposal_provider = ProposalProvider(self.lemma, identity, options, self._tags, tag_classes, self.language)
        self._load_state()

    def _read_allowed_line_ids(self, db: Database) -> Collection[str] | None:
        """Return the ids of the lines that the sheet is restricted to, or None if it has every active line."""
        if self.role is Role.CHECKER or settings.PLAN.get_value(db):
            return assignment_table.get_annotator_line_ids(db, self.lemma, self.annotator)
        return None

    def _read_tags(self, db: Database) -> dict[str, Tag]:
        """Return the annotator's stored tags by line id, and refresh `conflicts`."""
        judgements = judgement_table.get_current_judgements(db, self.lemma, self.annotator)
        self.conflicts = {
            line_id: self._list_conflicting_ids(judgement)
            for line_id, judgement in judgements.items()
            if judgement.conflicting_senses
        }
        return {line_id: judgement.tag for line_id, judgement in judgements.items()}

    def _list_conflicting_ids(self, judgement: CurrentJudgement) -> list[tuple[str, ...]]:
        """Return `judgement.conflicting_senses`, which holds identities, as sense ids."""
        conflicting_ids = []
        for stored_identities in judgement.conflicting_senses:
            identities = [split_identities([stored_identity])[0] for stored_identity in stored_identities]
            conflicting_ids.append(tuple(self._id_by_identity.get(identity, identity) for identity in identities))
        return conflicting_ids

    def _require_current_senses(self) -> None:
        """Raise `SensetagError`, after reloading, if one of the sheet's sense ids now belongs to another sense."""
        with self._workspace.read_transaction() as db:
            current_identities = sense_table.get_identities_by_id(db, self.lemma)
        if any(current_identities.get(sense.id) != sense.identity for sense in self.senses):
            self._load_state()
            raise SensetagError(f"The senses of {self.lemma} have been renumbered. Nothing was stored. Choose again.")

    def _reload_lines(self, db: Database) -> None:
        """Replace `lines` if the line ids have changed. Lines that are already loaded keep their identity."""
        allowed_ids = self._read_allowed_line_ids(db)
        line_ids = line_table.get_active_line_ids(db, self.lemma)
        if allowed_ids is not None:
            line_ids = [line_id for line_id in line_ids if line_id in allowed_ids]
        loaded_lines = {line.id: line for line in self.lines}
        if line_ids != list(loaded_lines):
            line_by_id = {line.id: line for line in line_table.get_lemma_lines(db, self.lemma)}
            line_by_id.update(loaded_lines)
            self.lines = [line_by_id[line_id] for line_id in line_ids]

    def _load_state(self) -> None:
        """Read the lines, senses, rules and tags from the project."""
        with self._workspace.read_transaction() as db:
            self._reload_lines(db)
            stored_senses = sense_table.get_lemma_senses(db, self.lemma)
            self._id_by_identity = get_sense_ids(stored_senses)
            stored_rules = rule_table.get_lemma_rules(db, self.lemma, self.annotator)
            # `proposal_provider` shares this dictionary, so it is updated in place.
            self._tags.clear()
            self._tags.update(self._read_tags(db))
        author = None if self.role is Role.LEAD else self.annotator
        self.senses = list_selectable_senses(combine_merged_senses(stored_senses), author)
        successors = resolve_sense_ids(stored_senses)
        self.rules = [rule.resolve_sense(successors) for rule in stored_rules]
        self.proposal_provider.set_inputs(self.lines, self.senses, self.rules)

    def apply(self, change: Change) -> Change:
        """Update the sheet after a change that was made through another object, and return the change.

        Args:
            change: The result of a write, such as `Project.undo`. It is ignored if it is for another lemma.
        """
        if change.lemma != self.lemma:
            return change
        if change.lines or change.rules or change.senses:
            self._load_state()
        elif change.annotator == self.annotator:
            self._tags.update(change.tags)
            self.conflicts = {
                line_id: senses for line_id, senses in self.conflicts.items() if line_id not in change.tags
            }
        return change

    def opinions(self, line: Line) -> list[Opinion]:
        """Return the competing tags on a line: on this sheet, only the annotator's own from two laptops.

        Args:
            line: One of `lines`.
        """
        return [
            Opinion(annotator=self.annotator, tag=Tag(senses=senses), conflict=True)
            for senses in self.conflicts.get(line.id, ())
        ]

    def get_tag(self, line: Line) -> Tag:
        """Return the annotator's tag on a line. Its `senses` are empty if the line is untagged.

        Args:
            line: One of `lines`.
        """
        return self._tags.get(line.id, UNTAGGED)

    @property
    def tagged_count(self) -> int:
        """The number of lines that the annotator has tagged."""
        return sum(1 for tag in self._tags.values() if tag.senses)

    def count_senses(self) -> Counter[str]:
        """Count the annotator's tagged lines by sense id. A line with several senses counts once for each."""
        sense_ids: list[str] = []
        for tag in self._tags.values():
            sense_ids.extend(tag.senses)
        return Counter(sense_ids)

    def list_examples(self) -> list[tuple[str, Line]]:
        """Return a (sense id, line) pair for each line that the annotator has pinned as an example."""
        sense_by_line = {line_id: tag.senses[0] for line_id, tag in self._tags.items() if tag.example}
        if not sense_by_line:
            return []
        return [(sense_by_line[line.id], line) for line in self.lines if line.id in sense_by_line]

    def list_sorted_lines(self, order: str = RANDOM_ORDER, line_filter: LineFilter = NO_LINE_FILTER) -> list[Line]:
        """Return the lines that pass a filter, sorted.

        Args:
            order: The sort order, as for `rows`.
            line_filter: The conditions that a line must satisfy.
        """
        sense_ids = [sense.id for sense in self.senses]
        line_filter = validate_line_filter(line_filter, self.lines, sense_ids, self._has_dictionary)
        candidate_lines = self.lines
        if line_filter.pattern is not None:
            candidate_lines = self.matches(line_filter.pattern)
        filtered_lines = filter_lines(candidate_lines, line_filter, self._get_filter_tags(), self.language)
        return sort_lines(filtered_lines, order, self._tags, self.senses, self.language)

    def matches(self, pattern: str) -> list[Line]:
        """Return the lines, tagged or not, that a rule with a pattern would match.

        Args:
            pattern: A CQL pattern, such as `"river" @[]`.
        """
        return self.proposal_provider.rule_engine.find_matching_lines(pattern)

    def _get_filter_tags(self) -> Mapping[str, Tag]:
        """Return the tags that a `LineFilter` is evaluated against, by line id."""
        return self._tags

    def build_row(self, line: Line) -> TaggedLine:
        """Return a line with its tag and its visible proposal.

        Args:
            line: One of `lines`.
        """
        return TaggedLine(line=line, tag=self.get_tag(line), proposal=self.proposal(line))

    def rows(self, order: str = RANDOM_ORDER, only: LineFilter = NO_LINE_FILTER) -> list[TaggedLine]:
        """Return the filtered and sorted lines, each with its tag and its visible proposal.

        Args:
            order: `random`, `sense`, `keyword`, or a context position such as `L1`, `R2` or `R1:pos`.
            only: The conditions that a line must satisfy.
        """
        return [self.build_row(line) for line in self.list_sorted_lines(order, only)]

    def proposal(self, line: Line) -> Proposal | None:
        """Return an untagged line's visible proposal: a rule's sense or else, after `suggest`, the suggestion.

        Args:
            line: One of `lines`. The result is None if its suggestion is hidden or its tags conflict.
        """
        proposal = self.proposal_provider.get_proposal(line.id)
        if proposal is None or proposal.hidden or line.id in self.conflicts:
            return None
        return proposal

    def collect_proposals(self, line_ids: Iterable[str]) -> dict[str, Proposal]:
        """Return proposals by line id, including hidden ones, which are recorded to measure anchoring.

        Args:
            line_ids: The lines to look up. Those with no proposal are omitted.
        """
        proposals = {}
        for line_id in line_ids:
            if proposal := self.proposal_provider.get_proposal(line_id):
                proposals[line_id] = proposal
        return proposals

    def evidence(self, line: Line) -> tuple[str, ...]:
        """Return the context words that support a line's suggestion.

        Args:
            line: One of `lines`.
        """
        return self.proposal_provider.get_evidence(line.id)

    def suggest(self, progress: Progress = ignore_progress) -> None:
        """Recompute the suggestions from the annotator's current tags.

        Args:
            progress: A callback that receives the stage and the completed proportion while lines are encoded.
        """
        encode_lines = self.proposal_provider.create_encoding_job()
        encode_lines(progress)
        compute_suggestions = self.proposal_provider.create_suggestion_job()
        self.proposal_provider.set_suggestions(compute_suggestions())

    def page(self, size: int = 20, only: LineFilter = NO_LINE_FILTER) -> list[Line]:
        """Return the next untagged lines, grouped by proposed sense, in descending order of confidence.

        Their proposals are frozen until the next call.

        Args:
            size: The maximum number of lines.
            only: The conditions that a line must satisfy.
        """
        return self.proposal_provider.select_page_lines(self.list_sorted_lines(line_filter=only), size)
