"""The edits that an annotator makes through a sheet: tags, marks, senses and rules."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from sensetag.annotation import entry_editing, rule_editing, tagging
from sensetag.annotation.records import EditPlan
from sensetag.annotation.rule_editing import RuleReference
from sensetag.annotation.sheet_state import SheetState
from sensetag.records.desk import NO_LINE_FILTER, LineFilter
from sensetag.records.proposals import RuleOffer, RuleReport, SketchEntry
from sensetag.records.roles import Role
from sensetag.records.tags import UNTAGGED, Change, Proposal, Rule
from sensetag.records.text.lines import Line
from sensetag.suggestions import discovery


class Sheet(SheetState):
    """One annotator's view of one lemma, held in memory. Create it with `Project.sheet`.

    Each method that writes commits one undoable action, updates the sheet and returns a `Change`.
    Pass a change that was made through another object to `apply`.

    Args:
        workspace: The open project.
        lemma: The lemma, such as `bank.n`.
        annotator: The annotator's name, or a role.
    """

    def plan_edit(self, lines: Sequence[Line], visible_ids: Collection[str]) -> EditPlan:
        """Plan an edit that changes no existing senses.

        Args:
            lines: The lines to edit.
            visible_ids: The ids of the lines that are on screen.
        """
        off_screen_count = sum(line.id not in visible_ids for line in lines)
        return EditPlan(lines=lines, off_screen_count=off_screen_count, is_adjudication=self.role is Role.LEAD)

    def plan_tag(self, lines: Sequence[Line], senses: Sequence[str], visible_ids: Collection[str]) -> EditPlan:
        """Compute the effect of `tag` without writing.

        Args:
            lines: The lines to tag.
            senses: The new sense ids. Sense numbers are not resolved.
            visible_ids: The ids of the lines that are on screen.
        """
        old_senses = self._read_senses(lines)
        new_senses = dict.fromkeys(old_senses, tuple(senses))
        return self._plan_sense_edit(lines, old_senses, new_senses, visible_ids)

    def plan_toggle(self, lines: Sequence[Line], sense: str, visible_ids: Collection[str]) -> EditPlan:
        """Compute the effect of `toggle` without writing.

        Args:
            lines: The lines to change.
            sense: The sense id to add or remove. A sense number is not resolved.
            visible_ids: The ids of the lines that are on screen.
        """
        old_senses = self._read_senses(lines)
        new_senses = tagging.compute_toggled_senses(old_senses, sense)
        return self._plan_sense_edit(lines, old_senses, new_senses, visible_ids)

    def _read_senses(self, lines: Sequence[Line]) -> dict[str, tuple[str, ...]]:
        """Return senses by line id. A bulk edit reads the file, because another process may have tagged `lines`."""
        tags = self._tags
        if len(lines) > 1:
            with self._workspace.read_transaction() as db:
                tags = self._read_tags(db)
        return {line.id: tags.get(line.id, UNTAGGED).senses for line in lines}

    def _plan_sense_edit(
        self,
        lines: Sequence[Line],
        old_senses: Mapping[str, tuple[str, ...]],
        new_senses: Mapping[str, tuple[str, ...]],
        visible_ids: Collection[str],
    ) -> EditPlan:
        """Classify `lines` by the change in their senses. A line that is absent from `new_senses` is unchanged."""
        overwritten_lines = []
        untagged_lines = []
        for line in lines:
            old_ids = old_senses[line.id]
            new_ids = new_senses.get(line.id, old_ids)
            if line.id in self.conflicts or (old_ids and new_ids != old_ids):
                overwritten_lines.append(line)
            elif new_ids and not old_ids:
                untagged_lines.append(line)
        plan = self.plan_edit(lines, visible_ids)
        return plan._replace(overwritten_lines=overwritten_lines, untagged_lines=untagged_lines)

    def tag(self, lines: Iterable[Line], senses: Sequence[str]) -> Change:
        """Replace the senses of lines.

        Args:
            lines: The lines to tag.
            senses: Sense ids, sense numbers or escapes, first choice first. An empty sequence clears the senses.
        """
        line_ids = [line.id for line in lines]
        self._require_current_senses()
        proposals = self.collect_proposals(line_ids)
        decision_seconds = self.get_decision_seconds()
        change = tagging.tag_lines(self._workspace, line_ids, senses, self.annotator, proposals, decision_seconds)
        return self.apply(change)

    def toggle(self, lines: Iterable[Line], sense: str) -> Change:
        """Add a sense to the tags of lines or, if they all have it, remove it.

        Args:
            lines: The lines to change.
            sense: A sense id, a sense number or an escape.
        """
        line_ids = [line.id for line in lines]
        self._require_current_senses()
        change = tagging.toggle_sense(self._workspace, line_ids, sense, self.annotator, self.get_decision_seconds())
        return self.apply(change)

    def mark(
        self,
        lines: Iterable[Line],
        *,
        note: str | None = None,
        unsure: bool | None = None,
        example: bool | None = None,
        append: bool = False,
    ) -> Change:
        """Set the note or the flags of lines. None leaves a value unchanged.

        Args:
            lines: The lines to mark.
            note: The note's text. An empty string deletes the note.
            unsure: Whether the lines are flagged as unsure.
            example: Whether each line is pinned as an example of its first sense, which must not be an escape.
            append: Whether `note` extends each line's existing note instead of replacing it.
        """
        line_ids = [line.id for line in lines]
        change = tagging.mark_lines(self._workspace, line_ids, self.annotator, note, unsure, example, append)
        return self.apply(change)

    def accept(self, lines: Iterable[Line]) -> Change:
        """Accept the visible proposals of lines.

        Args:
            lines: The lines to tag. Those with no visible proposal are skipped.
        """
        proposals = {}
        for line in lines:
            if proposal := self.proposal(line):
                proposals[line.id] = proposal
        return self._accept_proposals(proposals)

    def _accept_proposals(self, proposals: Mapping[str, Proposal]) -> Change:
        self._require_current_senses()
        decision_seconds = self.get_decision_seconds()
        change = tagging.accept_proposals(self._workspace, self.lemma, proposals, self.annotator, decision_seconds)
        return self.apply(change)

    def add_sense(self, gloss: str, name: str = "") -> Change:
        """Add a sense that the entry lacks. It becomes the last item of `senses`.

        Args:
            gloss: The definition. It may be empty if `name` is not.
            name: A short name. In a project with no dictionary, it is the sense's id.
        """
        change = entry_editing.add_sense(self._workspace, self.lemma, gloss, name, self.annotator)
        return self.apply(change)

    def describe(self, pattern: str) -> str:
        """Return an English description of a pattern, such as "preceded by “river”".

        Args:
            pattern: A CQL pattern.
        """
        return self.proposal_provider.rule_engine.describe_pattern(pattern)

    def list_pattern_problems(self, pattern: str) -> list[str]:
        """Return a message for each attribute, metadata field and tag that a pattern names and the lines lack.

        Args:
            pattern: A CQL pattern.
        """
        return self.proposal_provider.rule_engine.list_pattern_problems(pattern)

    def rule_reports(self) -> list[RuleReport]:
        """Return the match counts and the precision of each of `rules`."""
        pending_proposals = self.get_pending_proposals()
        return self.proposal_provider.rule_engine.build_rule_reports(self.rules, self._tags, pending_proposals)

    def get_pending_proposals(self, rule: RuleReference | None = None) -> dict[str, Proposal]:
        """Return the proposals that rules make for untagged lines, by line id.

        Args:
            rule: A rule's 1-based number or its id, or None for all rules.
        """
        rule_id = None if rule is None else self.get_rule(rule).id
        return self.proposal_provider.get_pending_proposals(rule_id)

    def get_rule(self, rule: RuleReference) -> Rule:
        """Return one of `rules`, or raise `SensetagError` if there is no such rule.

        Args:
            rule: The rule's 1-based number or its id.
        """
        return self.rules[rule_editing.find_rule_index(self.rules, rule)]

    def get_rule_lines(self, rule: RuleReference | None = None, only: LineFilter = NO_LINE_FILTER) -> list[Line]:
        """Return the lines that `accept_rule` would tag. A line with conflicting tags shows no proposal.

        Args:
            rule: A rule's 1-based number or its id, or None for all rules.
            only: The conditions that a line must satisfy.
        """
        pending_proposals = self.get_pending_proposals(rule)
        lines = self.list_sorted_lines(line_filter=only)
        return [line for line in lines if line.id in pending_proposals and line.id not in self.conflicts]

    def accept_rule(self, rule: RuleReference | None = None, only: LineFilter = NO_LINE_FILTER) -> Change:
        """Accept the pending proposals of one rule or of all rules.

        Args:
            rule: A rule's 1-based number or its id, or None for all rules.
            only: The conditions that a line must satisfy to be tagged.
        """
        pending_proposals = self.get_pending_proposals(rule)
        lines = self.get_rule_lines(rule, only)
        return self._accept_proposals({line.id: pending_proposals[line.id] for line in lines})

    def add_rule(self, pattern: str, sense: str) -> Change:
        """Append a rule to `rules`. It proposes a sense, and tags nothing until its proposals are accepted.

        Args:
            pattern: A CQL pattern.
            sense: The sense to propose for matching lines: an id, a number or an escape.
        """
        # A pattern that fails on these lines raises here, before it is stored.
        self.matches(pattern)
        change = rule_editing.add_rule(self._workspace, self.lemma, pattern, sense, self.annotator)
        return self.apply(change)

    def edit_rule(
        self,
        rule: RuleReference,
        *,
        pattern: str | None = None,
        sense: str | None = None,
        enabled: bool | None = None,
        number: int | None = None,
    ) -> Change:
        """Change a rule. None leaves a value unchanged, and tags already accepted from the rule are kept.

        Args:
            rule: The rule's 1-based number or its id.
            pattern: The new CQL pattern.
            sense: The new sense: an id, a number or an escape.
            enabled: Whether the rule makes proposals.
            number: The rule's new 1-based position in `rules`.
        """
        change = rule_editing.edit_rule(
            self._workspace,
            self.lemma,
            rule,
            self.annotator,
            pattern=pattern,
            sense=sense,
            enabled=enabled,
            position=number,
        )
        return self.apply(change)

    def remove_rule(self, rule: RuleReference, take_back: bool = False) -> Change:
        """Remove a rule.

        Args:
            rule: The rule's 1-based number or its id.
            take_back: Whether to clear the tags that were accepted from the rule and have not been changed since.
        """
        change = rule_editing.remove_rule(self._workspace, self.lemma, rule, self.annotator, clear_tags=take_back)
        return self.apply(change)

    def sketch(self) -> list[SketchEntry]:
        """Return the lemma's recurring patterns, sorted by slot and then by logDice. It may run on any thread."""
        return discovery.build_sketch_entries(self._workspace, self.lines, self.proposal_provider.rule_engine)

    def offers(self) -> list[RuleOffer]:
        """Return candidate rules that the annotator's tags support. It may run on any thread."""
        provider = self.proposal_provider
        if not provider.settings.enabled:
            return []
        return discovery.find_rule_offers(provider.learner, provider.rule_engine, self._tags.copy(), self.rules)
