"""The check that every edit at the desk passes: its lines are displayed, or the user confirms it."""

from collections.abc import Callable, Sequence
from functools import partial

from sensetag.annotation.records import EditPlan
from sensetag.gui.common.guarded_message_box import ConfirmationBox
from sensetag.gui.tag.desk import Desk
from sensetag.records.formatting import format_count
from sensetag.records.text.lines import Line

type Edit = Callable[[Sequence[Line]], object]


class EditGuard:
    """Runs an edit only if its lines are displayed or the user confirms it."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._view = desk.lines

    def check_displayed(self, lines: Sequence[Line], check_proposals: bool = False) -> bool:
        """Return whether a key may change `lines` now. If not, scroll to the first that is off screen and say why.

        With `check_proposals`, each line's proposal must also be the one that was painted."""
        on_screen = set(self._view.viewport_lines)
        if off_screen := [line for line in lines if line not in on_screen]:
            self._view.scroll_to_line(off_screen[0])
            self._view.reject_key("The line was off screen.")
            return False
        displayed = self._view.get_displayed_proposals()
        is_painted = all(line.id in displayed for line in lines)
        if is_painted and check_proposals:
            is_painted = all(displayed[line.id] == self._desk.sheet.proposal(line) for line in lines)
        if not is_painted or self._view.is_type_ahead_blocked:
            self._view.reject_key("The key came too soon.")
            return False
        return True

    def run_edit(
        self, create_plan: Callable[[], EditPlan], edit: Edit, verb: str, replace_verb: str = "", effect: str = ""
    ) -> None:
        """Run `edit` on the plan's lines, after confirmation if the plan requires it.

        The confirming button is labelled with `verb`, or with `replace_verb` if existing tags would change.
        `effect` is the question's first paragraph, which names the sense."""
        plan = create_plan()
        if not plan.requires_confirmation:
            if self.check_displayed(plan.lines):
                edit(plan.lines)
            return

        def run_confirmed_edit(lines: Sequence[Line]) -> None:
            # Another program may have tagged some of the lines while the question was open.
            if create_plan().overwritten_lines == plan.overwritten_lines:
                edit(lines)
            else:
                self.run_edit(create_plan, edit, verb, replace_verb, effect)

        answers: dict[str, Callable[[], object]] = {}
        if plan.overwritten_lines:
            if plan.untagged_lines:
                label = f"Only the {len(plan.untagged_lines):,} {plan.untagged_adjective}"
                answers[label] = partial(run_confirmed_edit, plan.untagged_lines)
            label = f"{replace_verb} {format_count(len(plan.overwritten_lines), plan.tag_noun)}"
        else:
            label = f"{verb} {format_count(len(plan.lines), 'line')}"
        answers[label] = partial(run_confirmed_edit, plan.lines)
        self.ask_confirmation(f"{effect}\n\n{plan.summary}".lstrip(), answers)

    def ask_confirmation(self, text: str, answers: dict[str, Callable[[], object]]) -> None:
        """Show `text` with a button for each of `answers`. An answer is rejected if the sheet has been reloaded."""
        sheet = self._desk.sheet

        def run_answer(action: Callable[[], object]) -> None:
            if self._desk.sheet is sheet:
                action()
            else:
                self._view.reject_key("The lines were reloaded while the question was open.")

        ConfirmationBox(self._view, text, {label: partial(run_answer, action) for label, action in answers.items()})
