"""The single write path for an annotator's work: commit it, record an undo step and report the change."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TypedDict

from sqlite_utils import Database

from sensetag.annotation import blind_checks, line_annotations
from sensetag.annotation.methods.undo_merging import merge_rule_changes, merge_sense_changes
from sensetag.annotation.methods.verdicts import compute_ruling_digest
from sensetag.errors import SensetagError
from sensetag.inventory import dictionary
from sensetag.inventory.methods.sense_names import parse_sense_ids
from sensetag.project.workspace import Workspace, resolve_annotator, resolve_authorized_annotator, resolve_lemma
from sensetag.records.entries.joint_senses import build_stored_identities, split_identities
from sensetag.records.lexicon import (
    ESCAPES,
    NOT_THIS_LEMMA,
    Sense,
    assign_unused_identities,
    get_sense_identities,
    list_selectable_senses,
    resolve_sense_ids,
)
from sensetag.records.roles import Role, get_role
from sensetag.records.tags import SUGGESTION, TYPED, Change, CurrentJudgement, Proposal, Tag, resolve_current_tag
from sensetag.records.team import LineAnnotations
from sensetag.store import settings
from sensetag.store.log import operations, replay
from sensetag.store.registers.sense_registers import SENSE_ORDER
from sensetag.store.tables import (
    annotator_table,
    history_table,
    judgement_table,
    line_states,
    line_table,
    rule_table,
    sense_table,
)
from sensetag.store.tables.history_table import UndoStep
from sensetag.store.tables.judgement_table import Judgement

MAX_DECISION_SECONDS = 60.0
"""The maximum duration recorded for one decision. Any excess counts as idle time."""

_NO_JUDGEMENT = CurrentJudgement()
_NO_ANNOTATIONS = LineAnnotations(opinions={}, assignments={}, reopened={})


class TagMarks(TypedDict, total=False):
    """New values for the fields of a `Tag` that are independent of its senses. An absent key is left unchanged."""

    note: str
    unsure: bool
    example: bool


class AnnotatorAction:
    """One annotator's pending changes to one lemma, inside a write transaction.

    Callers edit `rules` and `senses` in place, and set `label`, which describes the action in the undo history.
    `correctable_check_ids` is the result of `blind_checks.get_correctable_ids`.
    """

    def __init__(self, db: Database, lemma: str, annotator: str, correctable_check_ids: set[str] | None = None) -> None:
        self._correctable_check_ids = correctable_check_ids
        self.db = db
        self.lemma = lemma
        self.annotator = resolve_authorized_annotator(db, annotator)
        self.role = get_role(self.annotator)
        self.label = ""
        self.decision_seconds: float | None = None
        self.rules_before = rule_table.get_lemma_rules(db, lemma, self.annotator)
        self.senses_before = sense_table.get_lemma_senses(db, lemma)
        self.rules = list(self.rules_before)
        self.senses = list(self.senses_before)
        self.change = Change(lemma=lemma, annotator=self.annotator, label="")
        self.current_judgements: dict[str, CurrentJudgement] = {}
        self._pending_judgements: dict[str, list[Judgement]] = {}
        self._has_added_shared_senses = False

    def read_tags(self, line_ids: Iterable[str] | None = None) -> dict[str, Tag]:
        """Return the annotator's tags by line id, for `line_ids` or, if it is None, for every line that has one."""
        requested_ids = None if line_ids is None else list(line_ids)
        judgements = judgement_table.get_current_judgements(self.db, self.lemma, self.annotator, requested_ids)
        self.current_judgements.update(judgements)
        if requested_ids is None:
            requested_ids = list(judgements)
        return {line_id: judgements.get(line_id, _NO_JUDGEMENT).tag for line_id in requested_ids}

    @cached_property
    def _annotations_by_line(self) -> dict[str, LineAnnotations]:
        return line_annotations.read_line_annotations(self.db, self.lemma)

    @property
    def _identity_by_id(self) -> dict[str, str]:
        return get_sense_identities(self.senses)

    def get_sense_identity(self, sense_id: str) -> str:
        """Return what a rule or a suggestion stores for `sense_id`. An escape is stored as it is."""
        return self._identity_by_id.get(sense_id, sense_id)

    def set_tag(self, line_id: str, tag: Tag, proposal: Proposal | None = None) -> None:
        """Replace a tag that was read with `read_tags`. If `proposal` is a suggestion, it is recorded with the tag."""
        if self.role is Role.LEAD and tag.senses:
            annotations = self._annotations_by_line.get(line_id, _NO_ANNOTATIONS)
            tag = tag._replace(origin=TYPED, rule=compute_ruling_digest(annotations))
        current = self.current_judgements.get(line_id, _NO_JUDGEMENT)
        if tag == current.tag and not current.conflicting_senses:
            return
        suggestion = proposal if proposal and proposal.origin == SUGGESTION else None
        self._queue_judgement(line_id, tag.map_senses(build_stored_identities(self.senses)), suggestion)

    def set_marks(self, line_id: str, marks: TagMarks) -> None:
        """Change a line's note or flags. Its sense ids stay as entered, even if since merged or retired."""
        current = self.current_judgements.get(line_id, _NO_JUDGEMENT)
        if current.conflicting_senses:
            raise SensetagError("This line has conflicting tags from two laptops. Tag it with a sense first.")
        if current.tag._replace(**marks) == current.tag:
            return
        successors = resolve_sense_ids(self.senses)

        def rank_tag(tag: Tag) -> tuple[bool, bool]:
            """Rank a tag with valid senses highest, then one with retired senses, then one with none."""
            resolved_tag = resolve_current_tag([tag], successors)
            return bool(resolved_tag.senses), bool(tag.senses)

        original_tag = max(current.original_tags, key=rank_tag, default=current.tag)
        merged_tag = original_tag._replace(note=current.tag.note, unsure=current.tag.unsure)
        self._queue_judgement(line_id, merged_tag._replace(**marks))

    def _queue_judgement(self, line_id: str, tag: Tag, suggestion: Proposal | None = None) -> None:
        """Queue a judgement that replaces the line's current ones."""
        judgement = Judgement(
            lemma=self.lemma,
            annotator=self.annotator,
            line_id=line_id,
            tag=tag,
            replaces=self.current_judgements.get(line_id, _NO_JUDGEMENT).judgement_ids,
        )
        if suggestion:
            suggested_sense = self.get_sense_identity(suggestion.sense)
            judgement = judgement._replace(suggested_sense=suggested_sense, is_suggestion_hidden=suggestion.hidden)
        self._pending_judgements[line_id] = [judgement]

    def restore_tags(self, line_id: str, tags: Sequence[Tag]) -> None:
        """Restore a line's earlier state. `tags` has one tag or, for a conflict, one from each laptop."""
        replaced_ids = self.current_judgements[line_id].judgement_ids
        self._pending_judgements[line_id] = [
            Judgement(lemma=self.lemma, annotator=self.annotator, line_id=line_id, tag=tag, replaces=replaced_ids)
            for tag in tags
        ]

    def parse_sense_inputs(
        self, sense_inputs: Sequence[str], ids_only: bool = False, add_unknown: bool = True
    ) -> tuple[str, ...]:
        """Convert typed senses to ids.

        Args:
            sense_inputs: Sense ids, escapes, or sense numbers in the entry.
            ids_only: Whether to reject sense numbers.
            add_unknown: Whether, in a project with no dictionary, an unknown label is added as a sense.

        Raises:
            SensetagError: An input names no sense and cannot be added.
        """
        author = None if self.role is Role.LEAD else self.annotator
        selectable_ids = [sense.id for sense in list_selectable_senses(self.senses, author)]
        has_dictionary = dictionary.get_dictionary_info(self.db) is not None
        sense_ids = parse_sense_ids(sense_inputs, selectable_ids, has_dictionary, allow_numbers=not ids_only)
        valid_ids = {*selectable_ids, *ESCAPES}
        unknown_ids = [sense_id for sense_id in sense_ids if sense_id not in valid_ids]
        if not unknown_ids:
            return sense_ids
        if has_dictionary or not add_unknown or not all(map(self._is_valid_new_label, unknown_ids)):
            raise SensetagError(
                f"{self.lemma} has no sense {unknown_ids[0]!r}. `sensetag senses` lists those that it has."
            )
        # Sorting by length first puts numeric ids in numeric order.
        labels = [
            Sense(id=label, source="label") for label in sorted(unknown_ids, key=lambda label: (len(label), label))
        ]
        self.add_shared_senses(labels)
        return sense_ids

    def add_shared_senses(self, senses: Sequence[Sense]) -> None:
        """Append `senses` to the entry at once. Undo does not remove them, because other annotators may use them."""
        sense_table.save_senses(self.db, [(self.lemma, self.senses + assign_unused_identities(senses, self.senses))])
        self._has_added_shared_senses = True
        self.senses_before = sense_table.get_lemma_senses(self.db, self.lemma)
        self.senses = list(self.senses_before)

    def _is_valid_new_label(self, label: str) -> bool:
        """Return whether `label` is non-empty, printable and not the id of a sense of any status.

        In an entry whose senses are chosen by number, a number is a mistyped choice and not a label.
        """
        if label.isdigit() and self.senses and not any(sense.id.isdigit() for sense in self.senses):
            return False
        return bool(label) and label.isprintable() and all(sense.id != label for sense in self.senses)

    def _collect_judgements(self) -> list[Judgement]:
        """Return the queued judgements, with `decision_seconds` divided equally among them."""
        judgements = []
        for line_judgements in self._pending_judgements.values():
            judgements.extend(line_judgements)
        if self.decision_seconds is None or not judgements:
            return judgements
        seconds_per_judgement = min(self.decision_seconds, MAX_DECISION_SECONDS) / len(judgements)
        return [judgement._replace(seconds=seconds_per_judgement) for judgement in judgements]

    def _names_missing_sense(self, judgements: Sequence[Judgement]) -> bool:
        """Return whether an undo has restored a tag whose sense went with a withdrawn import or merge."""
        identities = {*self._identity_by_id.values(), *ESCAPES}
        return not all(identities.issuperset(split_identities(judgement.tag.senses)) for judgement in judgements)

    def _rebuild_entry(self) -> None:
        """Log the changes, and derive the entry again: it also depends on other copies' changes and on the tags."""
        if not settings.PACK_OWNER.get_value(self.db):
            operations.log_operation(self.db, self.annotator)
            replay.update_registers(self.db, [(SENSE_ORDER.kind, self.lemma)])

    def _may_change_reserves(self, judgements: Sequence[Judgement]) -> bool:
        """Return whether `judgements` are on a reserve, or change the number of lines that are not this lemma."""
        for judgement in judgements:
            previous = self.current_judgements.get(judgement.line_id, _NO_JUDGEMENT)
            if NOT_THIS_LEMMA in judgement.tag.senses or NOT_THIS_LEMMA in previous.tag.senses:
                return True
        return not line_states.are_regular_lines(self.db, self._pending_judgements)

    def write_changes(self) -> UndoStep | None:
        """Store the changes and set `change`. Return the step that undoes them, or None if there are none."""
        action_id = judgement_table.generate_unique_id()
        judgements = self._collect_judgements()
        rules_changed = self.rules != self.rules_before
        senses_changed = self.senses != self.senses_before

        annotator_table.add_annotator(self.db, self.annotator)
        if senses_changed:
            blind_checks.store_derived_checks(self.db, self.lemma)
            sense_table.save_senses(self.db, [(self.lemma, self.senses)])
            self.senses = sense_table.get_lemma_senses(self.db, self.lemma)
            judgement_table.recompute_current_tags(self.db, self.lemma)
        if senses_changed or self._has_added_shared_senses:
            self._rebuild_entry()
        if rules_changed:
            rule_table.replace_lemma_rules(self.db, self.lemma, self.annotator, self.rules)
        is_spot_check = self.role is Role.CHECKER and bool(judgements)
        if is_spot_check:
            blind_checks.store_derived_checks(self.db, self.lemma, self._pending_judgements)
        updated_judgements = judgement_table.append_judgements(self.db, action_id, judgements)
        if is_spot_check:
            blind_checks.store_new_checks(self.db, self.lemma, self._pending_judgements, self._correctable_check_ids)
        if self._names_missing_sense(judgements):
            self._rebuild_entry()
            self._has_added_shared_senses = True
        reserves_changed = False
        if self._may_change_reserves(judgements):
            reserves_changed = line_states.activate_reserve_lines(self.db, self.lemma)

        # A tag cannot represent a restored conflict, so `Change.lines` makes views reload the lines.
        has_conflict = any(judgement.conflicting_senses for judgement in updated_judgements.values())
        self.change = Change(
            lemma=self.lemma,
            annotator=self.annotator,
            label=self.label,
            tags={line_id: judgement.tag for (_, _, line_id), judgement in updated_judgements.items()},
            rules=rules_changed,
            lines=reserves_changed or has_conflict,
            senses=senses_changed or self._has_added_shared_senses,
        )
        if not (judgements or rules_changed or senses_changed):
            return None
        return UndoStep(
            action=action_id,
            lemma=self.lemma,
            label=self.label,
            rules=(self.rules_before, self.rules) if rules_changed else None,
            senses=(self.senses_before, self.senses) if senses_changed else None,
        )

    def write_with_undo_step(self) -> None:
        """Store the changes and, if there are any, push a step onto the annotator's undo stack."""
        if undo_step := self.write_changes():
            history_table.push_undo_step(self.db, self.annotator, undo_step)


def get_common_lemma(db: Database, line_ids: Sequence[str]) -> str:
    """Return the lemma of `line_ids`, which must exist and belong to exactly one lemma."""
    lemma_by_line = line_table.get_lemmas_for_line_ids(db, line_ids)
    withdrawn_ids = line_states.filter_withdrawn_line_ids(db, line_ids)
    for line_id in line_ids:
        if line_id not in lemma_by_line or line_id in withdrawn_ids:
            raise SensetagError(f"There is no line {line_id!r}. `sensetag lines` lists a lemma's lines with their ids.")
    lemmas = set(lemma_by_line.values())
    if len(lemmas) != 1:
        raise SensetagError(
            f"The line ids belong to {len(lemmas)} lemmas; expected 1. Give one or more lines, all of the same lemma."
        )
    return lemmas.pop()


@contextmanager
def record_action(
    workspace: Workspace,
    annotator: str,
    *,
    lemma: str = "",
    line_ids: Sequence[str] = (),
    decision_seconds: float | None = None,
) -> Iterator[AnnotatorAction]:
    """Yield an undoable action on `lemma` or, if it is empty, on the lemma of `line_ids`.

    The action is written, and its `change` is set, when the block exits.
    """
    with workspace.write_transaction() as db:
        lemma = resolve_lemma(db, lemma) if lemma else get_common_lemma(db, line_ids)
        action = AnnotatorAction(
            db, lemma, resolve_annotator(db, annotator), blind_checks.get_correctable_ids(workspace)
        )
        action.decision_seconds = decision_seconds
        yield action
        action.write_with_undo_step()


def _order_states[State](before: State, after: State, undo: bool) -> tuple[State, State]:
    """Return the source state and the target state of an undo or, if `undo` is false, of a redo."""
    if undo:
        return after, before
    return before, after


def undo_or_redo_action(workspace: Workspace, annotator: str, undo: bool) -> Change | None:
    """Undo or redo one step by appending judgements. Return None if the stack is empty.

    A line that has been changed by other means since the step is left unchanged.
    """
    with workspace.write_transaction() as db:
        annotator = resolve_annotator(db, annotator)
        step = history_table.pop_history_step(db, annotator, undo)
        if step is None:
            return None
        action = AnnotatorAction(db, step.lemma, annotator, blind_checks.get_correctable_ids(workspace))
        action.label = step.label

        line_changes = judgement_table.get_action_changes(db, step.action)
        action.read_tags(line_id for line_id, _, _ in line_changes)
        for line_id, tags_before, tags_after in line_changes:
            source_tags = tags_after if undo else tags_before
            target_tags = tags_before if undo else tags_after
            if action.current_judgements.get(line_id, _NO_JUDGEMENT).original_tags == source_tags:
                action.restore_tags(line_id, target_tags)
        if step.rules:
            source_rules, target_rules = _order_states(*step.rules, undo=undo)
            action.rules = merge_rule_changes(action.rules, source_rules, target_rules)
        if step.senses:
            source_senses, target_senses = _order_states(*step.senses, undo=undo)
            action.senses = merge_sense_changes(action.senses, source_senses, target_senses)
        action.write_changes()
        return action.change
