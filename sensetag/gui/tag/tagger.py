"""Apply the annotator's commands to the desk's lines, and advance the cursor."""

import time
from collections.abc import Callable, Collection, Sequence
from functools import partial

from sensetag.gui.tag.desk import Desk, PatternPreview
from sensetag.gui.tag.edit_guard import Edit, EditGuard
from sensetag.gui.tag.phrase_dialog import PhraseDialog
from sensetag.records.desk import NO_LINE_FILTER, LineFilter
from sensetag.records.formatting import CTRL_KEY_LABEL, format_count
from sensetag.records.tags import Change
from sensetag.records.text.lines import Line

_NO_PROPOSAL_REASON = "Enter had no proposal to accept."


class TaggingController:
    """Turns commands into edits of the desk's sheet, each checked by an `EditGuard`."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._view = desk.lines
        self._guard = EditGuard(desk)
        self._show_message = desk.session.message_posted.emit
        self._last_tagged_lines: Sequence[Line] = []
        self._selection_after_tagging: list[Line] = []
        self._last_page: Sequence[Line] = []
        self._decision_start_time = time.monotonic()
        desk.sheet_opened.connect(self._attach_sheet)

    def _attach_sheet(self) -> None:
        self._desk.sheet.get_decision_seconds = self._measure_decision_time
        self._last_tagged_lines = []

    def restart_decision_timer(self) -> None:
        """Start timing the next decision now, to exclude the time spent outside the desk."""
        self._decision_start_time = time.monotonic()

    def _measure_decision_time(self) -> float:
        start_time = self._decision_start_time
        self.restart_decision_timer()
        return self._decision_start_time - start_time

    def _advance_cursor(self, tagged_lines: Sequence[Line], is_correction: bool = False) -> None:
        """Select the next untagged line or, after a correction, the next line.

        If there is none, the selection is cleared, so that an accidental key changes nothing.
        """
        last_row = max(self._view.selected_rows, default=-1)
        if is_correction and last_row + 1 < len(self._view.displayed_lines):
            next_row: int | None = last_row + 1
        else:
            next_row = self._desk.find_next_untagged_row(last_row)
        self._view.select_rows([] if next_row is None else [next_row])
        self._last_tagged_lines = tagged_lines
        self._selection_after_tagging = self._view.selected_lines

    def get_target_lines(self, prefer_last_tagged: bool) -> Sequence[Line]:
        """Return the selected lines or, with `prefer_last_tagged`, those just tagged if the cursor has not moved."""
        selected_lines = self._view.selected_lines
        if prefer_last_tagged and self._last_tagged_lines and selected_lines == self._selection_after_tagging:
            return self._last_tagged_lines
        return selected_lines

    def apply_sense(self, sense_id: str, is_adding: bool) -> None:
        """Save the draft as a rule for `sense_id`, or else tag the lines. `is_adding` toggles it in their tags."""
        desk = self._desk
        if desk.has_pattern_error:
            self._show_message("The pattern has an error. Correct it, or press Esc to go back to tagging.")
            return
        if desk.preview and desk.is_drafting:
            self._save_rule(desk.preview, sense_id)
            return
        lines = self.get_target_lines(is_adding)
        displayed_ids = set(self._view.get_displayed_proposals())
        if not lines:
            self._view.reject_key("No line was selected.")
        elif is_adding:
            create_plan = partial(desk.sheet.plan_toggle, lines, sense_id, displayed_ids)
            is_removal = all(sense_id in desk.sheet.get_tag(line).senses for line in lines)
            effect = self._format_effect("Remove" if is_removal else "Add", [sense_id])
            self._guard.run_edit(create_plan, partial(self._toggle_sense, sense_id), "Tag", "Change", effect)
        else:
            create_plan = partial(desk.sheet.plan_tag, lines, [sense_id], displayed_ids)
            effect = self._format_effect("Store", [sense_id])
            self._guard.run_edit(create_plan, partial(self._tag_lines, sense_id), "Tag", "Replace", effect)

    def _format_effect(self, verb: str, sense_ids: Collection[str]) -> str:
        """Return the sentence of a confirmation that names `sense_ids`, as in "Store sense 1: money?"."""
        titles = [chip.title for sense_id, chip in self._view.chips.items() if sense_id in sense_ids]
        noun = "sense" if len(titles) == 1 else "senses"
        return f"{verb} {noun} {'; '.join(titles)}?"

    def _toggle_sense(self, sense_id: str, lines: Sequence[Line]) -> None:
        change = self._desk.sheet.toggle(lines, sense_id)
        self._desk.apply_saved_change(change)

    def _tag_lines(self, sense_id: str, lines: Sequence[Line]) -> None:
        sheet = self._desk.sheet
        is_correction = all(sheet.get_tag(line).senses for line in lines)
        change = sheet.tag(lines, [sense_id])
        self._desk.apply_saved_change(change)
        self._advance_cursor(lines, is_correction)

    def choose_phrase(self) -> None:
        """Open the dialog that tags the selected line with a sense of a phrasal verb or an idiom."""
        lines = self._view.selected_lines
        if len(lines) != 1:
            self._show_message("Select one line, to say which phrase it belongs to.")
            return
        [line] = lines
        project = self._desk.session.project
        annotator = self._desk.sheet.annotator
        is_correction = bool(self._desk.sheet.get_tag(line).senses)

        def show_change(change: Change) -> None:
            self._desk.apply_saved_change(self._desk.sheet.apply(change))
            self._advance_cursor(lines, is_correction)

        def tag_sense(sense_id: str) -> None:
            show_change(project.tag_phrase(line.id, sense_id, annotator))

        def tag_new_phrase(phrase: str, gloss: str) -> None:
            show_change(project.tag_new_phrase(line.id, phrase, gloss, annotator))

        PhraseDialog(self._view, line, project.list_phrase_senses(line.id), tag_sense, tag_new_phrase).open()

    def _save_rule(self, preview: PatternPreview, sense_id: str) -> None:
        sheet = self._desk.sheet
        if preview.rule_id:
            change = sheet.edit_rule(preview.rule_id, pattern=preview.pattern, sense=sense_id)
        else:
            change = sheet.add_rule(preview.pattern, sense_id)
        rule_id = preview.rule_id or sheet.rules[-1].id
        self._desk.preview = PatternPreview(pattern=preview.pattern, is_draft=False, rule_id=rule_id)
        self._desk.apply_saved_change(change)

    def accept_current(self) -> None:
        """Save the drafted rule, or accept the displayed proposals of the page or the selection."""
        desk = self._desk
        if desk.preview and desk.is_drafting:
            if desk.preview.sense_id:
                self._save_rule(desk.preview, desk.preview.sense_id)
            else:
                self._show_message("Press a sense's key to make this pattern a rule, or Esc to cancel.")
        elif desk.is_showing_page:
            self._accept_page()
        elif self._view.selected_rows:
            self._accept_selection()

    def _accept_selection(self) -> None:
        sheet = self._desk.sheet
        selected_lines = self._view.selected_lines
        on_screen = set(self._view.viewport_lines)
        visible_lines = [line for line in selected_lines if line in on_screen]
        if not self._guard.check_displayed(visible_lines or selected_lines, check_proposals=True):
            return
        proposals = {}
        for line in visible_lines:
            if proposal := sheet.proposal(line):
                proposals[line] = proposal
        if not proposals:
            self._view.reject_key(_NO_PROPOSAL_REASON)
            return

        def accept_proposals() -> None:
            lines = [line for line, proposal in proposals.items() if sheet.proposal(line) == proposal]
            change = sheet.accept(lines)
            self._desk.apply_saved_change(change)
            self._desk.select_lines_by_id([visible_lines[0].id])
            self._advance_cursor(lines)

        plan = sheet.plan_edit(selected_lines, {line.id for line in visible_lines})
        if plan.requires_confirmation:
            effect = self._format_effect("Store", {proposal.sense for proposal in proposals.values()})
            text = f"{effect}\n\n{plan.summary} Only proposals that are on screen can be accepted."
            self._guard.ask_confirmation(text, {f"Accept the {len(proposals)} on screen": accept_proposals})
        else:
            accept_proposals()

    def _accept_page(self) -> None:
        desk = self._desk
        visible_lines = self._view.viewport_lines
        if not desk.is_page_ready or (visible_lines and self._view.is_page_unread):
            self._view.reject_key("Read the new page before Enter.")
            return
        if not self._guard.check_displayed(visible_lines, check_proposals=True):
            return
        page = self._view.displayed_lines
        change = desk.sheet.accept(visible_lines)
        self._last_tagged_lines = []
        desk.apply_saved_change(change)
        untagged_row = desk.find_next_untagged_row(-1)
        if change.tags:
            self._last_page = page
            desk.sheet.proposal_provider.save_page()
        elif untagged_row is not None:
            self._view.select_rows([untagged_row])
            if not desk.sheet.proposal(page[untagged_row]):
                self._view.reject_key(_NO_PROPOSAL_REASON)
            return
        if skipped_count := sum(desk.sheet.proposal(line) is not None for line in page):
            self._show_message(f"Left {format_count(skipped_count, 'line')} untagged: not on screen.")
        self._view.select_rows([])
        desk.refresh_lines()

    def accept_rules(self, rule_id: str | None = None) -> None:
        """Accept the proposals of `rule_id`, or else of the previewed rule, or else of every rule."""
        desk = self._desk
        if desk.is_drafting:
            self.accept_current()
            return
        line_filter = NO_LINE_FILTER if desk.preview else desk.line_filter
        if rule_id is None and desk.preview:
            rule_id = desk.preview.rule_id
        lines = desk.sheet.get_rule_lines(rule_id, line_filter)
        plan = desk.sheet.plan_edit(lines, self._view.get_displayed_proposals())
        accept_proposals = partial(self._accept_rule_proposals, rule_id, line_filter)
        if plan.off_screen_count:
            label = f"Accept {format_count(len(lines), 'proposal')}"
            pending_proposals = desk.sheet.get_pending_proposals(rule_id)
            effect = self._format_effect("Store", {pending_proposals[line.id].sense for line in lines})
            self._guard.ask_confirmation(f"{effect}\n\n{plan.summary}", {label: accept_proposals})
        elif self._guard.check_displayed(lines, check_proposals=True):
            accept_proposals()

    def _accept_rule_proposals(self, rule_id: str | None, line_filter: LineFilter) -> None:
        desk = self._desk
        change = desk.sheet.accept_rule(rule_id, line_filter)
        desk.apply_saved_change(change)
        message = f"Accepted {format_count(len(change.tags), 'proposal')}."
        if change.tags:
            message += f" {CTRL_KEY_LABEL}Z undoes it."
        self._show_message(message)
        desk.end_preview()
        current_line = self._view.current_line
        if not desk.is_showing_page and current_line and desk.sheet.get_tag(current_line).senses:
            self._advance_cursor([])

    def clear_tag(self) -> None:
        """Clear the selected lines' tags. On a page, also dismiss their proposals, so that Enter skips them."""
        if lines := self._view.selected_lines:
            displayed_ids = set(self._view.get_displayed_proposals())
            create_plan = partial(self._desk.sheet.plan_tag, lines, [], displayed_ids)
            self._guard.run_edit(create_plan, self._clear_lines, "Clear", "Clear")

    def _clear_lines(self, lines: Sequence[Line]) -> None:
        desk = self._desk
        change = desk.sheet.tag(lines, [])
        dismissed_lines = []
        if desk.is_showing_page:
            previous_ids = {line.id for line in desk.page_history.dismissed_lines}
            dismissed_lines = [line for line in lines if line.id not in previous_ids]
            desk.sheet.proposal_provider.dismiss_proposals(dismissed_lines)
            self._view.viewport().update()
        desk.apply_saved_change(change, dismissed_lines)

    def _mark_lines(self, lines: Sequence[Line], edit: Edit, verb: str) -> None:
        if lines:
            plan = self._desk.sheet.plan_edit(lines, self._view.get_displayed_proposals())
            self._guard.run_edit(lambda: plan, edit, verb)

    def start_note(self, open_editor: Callable[[list[Line]], None], on_last_tagged: bool) -> None:
        """Open the note editor. The key is never rejected: the note's text would then be read as sense keys."""
        lines = list(self.get_target_lines(on_last_tagged))
        plan = self._desk.sheet.plan_edit(lines, {line.id for line in self._view.viewport_lines})
        if plan.requires_confirmation:
            label = f"Write a note on {format_count(len(lines), 'line')}"
            self._guard.ask_confirmation(plan.summary, {label: partial(open_editor, lines)})
        elif lines:
            open_editor(lines)
            self._view.scroll_to_line(lines[0])

    def flag_unsure(self, on_last_tagged: bool = False) -> None:
        """Toggle the unsure flag of the selected lines or, with `on_last_tagged`, of those just tagged."""
        lines = self.get_target_lines(on_last_tagged)
        is_unsure = not all(self._desk.sheet.get_tag(line).unsure for line in lines)
        verb = "Flag" if is_unsure else "Unflag"
        self._mark_lines(lines, partial(self._save_unsure_flag, is_unsure), verb)

    def _save_unsure_flag(self, is_unsure: bool, lines: Sequence[Line]) -> None:
        change = self._desk.sheet.mark(lines, unsure=is_unsure)
        self._desk.apply_saved_change(change)

    def pin_example(self) -> None:
        """Pin or unpin the selected lines or, while the cursor is on an untagged one, the line just tagged."""
        sheet = self._desk.sheet
        has_tagged_selection = any(sheet.get_tag(line).senses for line in self._view.selected_lines)
        lines = self.get_target_lines(prefer_last_tagged=not has_tagged_selection)
        is_example = not all(sheet.get_tag(line).example for line in lines)
        verb = "Pin" if is_example else "Unpin"
        self._mark_lines(lines, partial(self._save_example_flag, is_example), verb)

    def _save_example_flag(self, is_example: bool, lines: Sequence[Line]) -> None:
        change = self._desk.sheet.mark(lines, example=is_example)
        self._desk.apply_saved_change(change)

    def select_next_untagged(self) -> None:
        """Move the cursor to the next untagged line, wrapping around."""
        next_row = self._desk.find_next_untagged_row(self._view.currentIndex().row())
        if next_row is None:
            self._show_message("Every line here is tagged.")
        else:
            self._view.select_rows([next_row])

    def undo(self) -> None:
        """Undo the annotator's last action, in any lemma, or the last dismissal of a proposal."""
        self._traverse_history(is_undo=True)

    def redo(self) -> None:
        """Redo the annotator's last undone action or dismissal."""
        self._traverse_history(is_undo=False)

    def _traverse_history(self, is_undo: bool) -> None:
        desk = self._desk
        project = desk.session.project
        participle = "Undone" if is_undo else "Redone"
        step = desk.page_history.get_next_step(is_undo)
        change = None
        if step.is_stored:
            change = project.undo(desk.sheet.annotator) if is_undo else project.redo(desk.sheet.annotator)
            if change is None and not step.dismissed_lines:
                self._show_message(f"There is nothing to {'undo' if is_undo else 'redo'}.")
                return
        desk.page_history.complete_step(is_undo)
        if step.dismissed_lines:
            self._show_dismissal(step.dismissed_lines, participle)
        if change:
            self._show_history_change(change, participle)

    def _show_dismissal(self, lines: Sequence[Line], participle: str) -> None:
        """Go to `lines`, whose dismissal was undone or redone, and update their proposals."""
        desk = self._desk
        desk.end_preview()
        self._reveal_lines({line.id for line in lines})
        if desk.is_showing_page:
            desk.sync_dismissed_proposals()
        desk.select_lines_by_id([lines[0].id])
        self._last_tagged_lines = []
        self._show_message(f"{participle}: drop {format_count(len(lines), 'proposal')}.")

    def _show_history_change(self, change: Change, participle: str) -> None:
        """Go to the lines that an undo or a redo changed, so that the user sees them."""
        desk = self._desk
        if change.lemma != desk.sheet.lemma:
            desk.open_lemma(desk.sheet.annotator, change.lemma)
        if change.rules:
            desk.end_preview()
        applied_change = desk.sheet.apply(change)
        desk.show_change(applied_change)
        self._reveal_lines(set(change.tags))
        # Select one line only: the next key must not retag every restored line.
        if changed_ids := [line.id for line in self._view.displayed_lines if line.id in change.tags]:
            desk.select_lines_by_id(changed_ids[:1])
        self._last_tagged_lines = []
        self._show_message(f"{participle}: {change.label}.")

    def _reveal_lines(self, line_ids: set[str]) -> None:
        """Ensure that `line_ids` are listed, by restoring the last accepted page or else the unfiltered list."""
        desk = self._desk
        if line_ids <= {line.id for line in self._view.displayed_lines}:
            return
        if desk.is_showing_page and line_ids <= {line.id for line in self._last_page}:
            desk.sheet.proposal_provider.restore_page(self._last_page)
            desk.show_page(self._last_page)
        else:
            desk.is_page_mode = False
            desk.set_line_filter(NO_LINE_FILTER)
