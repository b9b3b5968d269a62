"""The Team page: the assignment of lines to annotators, and their progress."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from sensetag.collaboration.records import Team, Workload
from sensetag.errors import SensetagError
from sensetag.gui.common.command_names import CommandName
from sensetag.gui.common.guidelines import open_guidelines_dialog
from sensetag.gui.common.messages import show_error, show_message
from sensetag.gui.common.session import BaseProjectView, ProjectSession
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.tasks import BackgroundRunner, TaskDialog
from sensetag.gui.common.widgets import (
    IntegerSpinBox,
    ValueComboBox,
    create_button,
    create_empty_state,
    create_hbox,
    create_label,
    create_panel,
    create_text_edit,
    create_vbox,
)
from sensetag.gui.review.annotator_dialogs import list_absent_names, open_edited_names_dialog, open_rename_dialog
from sensetag.gui.review.pending_work import PendingReviewBar
from sensetag.gui.review.tabs import ReviewTab
from sensetag.progress import Progress
from sensetag.records.completion import LemmaCompletion, format_completion
from sensetag.records.formatting import format_count
from sensetag.records.team import OVERLAPS, AssignmentPlan

_MAX_PILOT_LINES = 100_000


def _compute_tagged_proportion(workload: Workload) -> float | None:
    """Return the proportion tagged, rounded down to a whole percent so that 100% means complete."""
    if not workload.lines:
        return None
    tagged_percent = 100 * workload.tagged // workload.lines
    return tagged_percent / 100


_WORKLOAD_COLUMNS = [
    TableColumn("Annotator", lambda workload: workload.annotator),
    TableColumn("Lemmas", lambda workload: workload.lemmas, width=70, numeric=True),
    TableColumn("Lines", lambda workload: workload.lines, width=70, numeric=True),
    TableColumn("Tagged", lambda workload: workload.tagged, width=70, numeric=True),
    TableColumn("Done", _compute_tagged_proportion, width=60, numeric=True),
]


def _create_step_card(title: str, description: str, *buttons: QWidget) -> QWidget:
    title_label = create_label(title, "strong")
    description_label = create_label(description, "muted", wrap=True)
    layout = create_vbox(title_label, description_label, None, create_hbox(*buttons, None), margin=12)
    return create_panel(layout, "card")


def _parse_annotator_names(text: str, overlap: str) -> list[str]:
    """Return one name for each line of `text`.

    A single line is split at commas and semicolons if `overlap` needs more than one annotator.
    """
    names = [name for name in text.splitlines() if name.strip()]
    if len(names) == 1 and overlap != "once":
        comma_separated_names = names[0].replace(";", ",")
        return [name for name in comma_separated_names.split(",") if name.strip()]
    return names


def _describe_unassigned_lines(team: Team) -> str:
    if not team.plan:
        return "Nothing is assigned, so every annotator has every line."
    if team.unassigned:
        return f"{format_count(team.unassigned, 'line')} assigned to nobody."
    return ""


def _describe_referral(referred_count: int, unreferable_count: int) -> str:
    text = f"Referred {format_count(referred_count, 'line')}."
    if referred_count:
        text += " New packs take them to the annotators."
    if unreferable_count:
        text += f"\n\nFor {unreferable_count:,} there is nobody left to ask."
    return f"{text}\n\nA line is not referred while someone has yet to tag it, or if it needs your own ruling."


class TeamPage(BaseProjectView):
    """The assignment form, each annotator's workload, and the commands that distribute and collect work."""

    def __init__(self, session: ProjectSession, open_tab: Callable[[ReviewTab], None]) -> None:
        super().__init__(session)
        self._runner = BackgroundRunner(self)
        self._saved_names: Sequence[str] = ()
        """The names that `names_field` holds until the lead edits it."""
        self.names_field = create_text_edit("Annotators")
        self.names_field.setPlaceholderText("One name on each line")
        overlap_options = [(description, overlap) for overlap, description in OVERLAPS.items()]
        self.overlap_combo = ValueComboBox("Overlap", self._show_overlap_fields, overlap_options)
        self.pilot_lines_spin_box = IntegerSpinBox("Lines per lemma", 1, _MAX_PILOT_LINES)
        self.overlap_percent_spin_box = IntegerSpinBox("Per cent tagged twice", 0, 100)
        pilot_row = create_hbox(self.pilot_lines_spin_box, create_label("lines of each lemma"), None)
        percent_row = create_hbox(self.overlap_percent_spin_box, create_label("% of the lines"), None)
        self._panel_by_overlap = {"pilot": create_panel(pilot_row), "share": create_panel(percent_row)}
        self.assign_button = create_button("Deal the lemmas", self._confirm_names_and_assign, "primary")
        self._unassign_button = create_button("Give everyone every line", self._unassign_lines, "flat")
        self.table = RecordTable("Workloads", _WORKLOAD_COLUMNS, sortable=True)
        self._completion_runner = BackgroundRunner(self)
        self.completion_label = create_label(wrap=True)
        self.status_label = create_label(role="muted", wrap=True)
        self.pending_review_bar = PendingReviewBar(session, open_tab)

        self._build_layout()
        self._show_plan(None, [])
        session.changed.connect(self.mark_stale)

    def _build_layout(self) -> None:
        guidelines_button = create_button("Guidelines…", self._open_guidelines_dialog, "flat")
        status_row = create_hbox((self.status_label, 1), guidelines_button)
        progress_column = create_vbox(
            self.pending_review_bar, (self.table, 1), self.completion_label, status_row, self._build_step_cards()
        )
        layout = create_hbox(self._build_assignment_form(), (progress_column, 1), margin=14, spacing=12)
        self.set_content(create_panel(layout))
        self.setFocusProxy(self.names_field)

    def _build_assignment_form(self) -> QWidget:
        advice = "Merge any packs before you deal again: lemmas stay with whoever began them."
        rename_button = create_button("Rename…", self._open_rename_dialog, "flat")
        layout = create_vbox(
            create_hbox(create_label("Annotators", "strong"), None, rename_button),
            (self.names_field, 1),
            create_label("Overlap", "strong"),
            self.overlap_combo,
            *self._panel_by_overlap.values(),
            create_label(advice, "muted", wrap=True),
            create_hbox(self.assign_button, self._unassign_button, None),
            margin=14,
        )
        return create_panel(layout, "card")

    def _build_step_cards(self) -> QLayout:
        distribute_card = _create_step_card(
            "Hand out",
            "Each annotator gets a file of their own, or a turn at this one.",
            create_button("Make packs…", self.make_command_callback(CommandName.MAKE_PACKS)),
            create_button("Take turns…", self.make_command_callback(CommandName.SHARE_DESK)),
        )
        merge_card = _create_step_card(
            "Take back",
            "You can also drop the files on this window.",
            create_button("Merge packs…", self.make_command_callback(CommandName.MERGE_PACKS)),
        )
        refer_card = _create_step_card(
            "Ask again", "Give each disputed line to one more annotator.", create_button("Refer", self._refer_disputes)
        )
        return create_hbox((distribute_card, 1), (merge_card, 1), (refer_card, 1))

    def refresh_content(self) -> None:
        """Reload the plan and the workloads in the background."""
        if self.session.info.lemmas:
            self.set_empty_state(None)
        else:
            text = "Draw a sample or import lines first."
            button = create_button("Draw a sample", self.make_command_callback(CommandName.SHOW_SAMPLE), "primary")
            self.set_empty_state(create_empty_state("No lines to share out yet", text, button))
        self._runner.run_task(lambda _progress: self.project.team(), self._show_team)

    def _show_completion(self, rows: list[LemmaCompletion]) -> None:
        self.completion_label.setText(format_completion(rows))
        # Without a plan, the button still stops the wait for packs that are out.
        if any(row.awaiting for row in rows):
            self._unassign_button.show()

    def _show_team(self, team: Team) -> None:
        self.table.show_records(team.workloads)
        self.pending_review_bar.refresh_counts()
        self._completion_runner.run_task(lambda _progress: self.project.completion(), self._show_completion)
        self._saved_names = team.plan.annotators if team.plan else self.session.info.annotators
        # Do not overwrite names that the lead is editing.
        if not self.names_field.document().isModified():
            self._show_plan(team.plan, self._saved_names)
        self.assign_button.setText("Deal again" if team.plan else "Deal the lemmas")
        self._unassign_button.setVisible(bool(team.plan))
        self.status_label.setText(_describe_unassigned_lines(team))

    def _show_plan(self, plan: AssignmentPlan | None, annotators: Sequence[str]) -> None:
        """Fill in the form from `plan` or, if it is None, from the class's defaults."""
        settings = plan or AssignmentPlan
        self.names_field.setPlainText("\n".join(annotators))
        self.overlap_combo.select_value(settings.overlap)
        self.pilot_lines_spin_box.setValue(settings.pilot_lines)
        self.overlap_percent_spin_box.setValue(round(100 * settings.share))
        self._show_overlap_fields()

    def _show_overlap_fields(self) -> None:
        for overlap, panel in self._panel_by_overlap.items():
            panel.setVisible(overlap == self.overlap_combo.value)

    def _open_guidelines_dialog(self) -> None:
        open_guidelines_dialog(self, self.project, None, self.session.reload_project)

    def _open_rename_dialog(self) -> None:
        annotators = self.session.info.annotators
        if not annotators:
            raise SensetagError("The project has no annotators yet. Type their names in the list, and deal.")
        workload = self.table.selected_record
        open_rename_dialog(self, annotators, workload.annotator if workload else "", self._start_renaming)

    def _rename_annotators(self, new_names: Mapping[str, str]) -> None:
        for old_name, new_name in new_names.items():
            self.project.rename_annotator(old_name, new_name)

    def _start_renaming(self, new_names: Mapping[str, str]) -> None:
        TaskDialog(self, "Renaming", lambda _progress: self._rename_annotators(new_names), self._handle_plan_changed)

    def _confirm_names_and_assign(self) -> None:
        """Assign the lines. If a name in the list was replaced, first ask whether it is the same person."""
        annotators = _parse_annotator_names(self.names_field.toPlainText(), self.overlap_combo.value)
        added_names = list_absent_names(annotators, self.session.info.annotators)
        removed_names = list_absent_names(self._saved_names, annotators)
        if added_names and removed_names:
            open_edited_names_dialog(self, added_names, removed_names, partial(self._assign_lines, annotators))
        else:
            self._assign_lines(annotators, {})

    def _assign_lines(self, annotators: Sequence[str], new_names: Mapping[str, str]) -> None:
        overlap = self.overlap_combo.value
        pilot_line_count = self.pilot_lines_spin_box.value()
        overlap_proportion = self.overlap_percent_spin_box.value() / 100

        def apply_plan(_progress: Progress) -> Team:
            self._rename_annotators(new_names)
            return self.project.assign(annotators, overlap, pilot_lines=pilot_line_count, share=overlap_proportion)

        def handle_error(error: SensetagError) -> None:
            if new_names:
                self.session.reload_project()
            show_error(self, error)

        TaskDialog(self, "Dealing", apply_plan, self._handle_plan_changed, handle_error)

    def _unassign_lines(self) -> None:
        TaskDialog(
            self,
            "Giving everyone every line",
            task=lambda _progress: self.project.unassign(),
            on_success=self._handle_plan_changed,
        )

    def _handle_plan_changed(self, _result: object) -> None:
        self.names_field.document().setModified(False)
        self.session.reload_project()

    def _refer_disputes(self) -> None:
        TaskDialog(
            self,
            "Referring disputed lines",
            task=lambda _progress: self.project.refer_disputes(),
            on_success=self._report_referral,
        )

    def _report_referral(self, counts: tuple[int, int]) -> None:
        referred_count, unreferable_count = counts
        self.session.reload_project()
        show_message(self, "Refer", _describe_referral(referred_count, unreferable_count))
