"""The Rules tab: write a pattern and preview its matches; reorder, check, accept and remove rules."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget

from sensetag.errors import PatternError
from sensetag.gui.common.guarded_message_box import ConfirmationBox
from sensetag.gui.common.messages import choose_file, choose_save_path, run_with_error_dialog, show_message
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.widgets import (
    create_button,
    create_debounce_timer,
    create_hbox,
    create_label,
    create_vbox,
    set_style_role,
)
from sensetag.gui.tag.desk import Desk, PatternPreview
from sensetag.gui.tag.panels.pattern_field import PatternField
from sensetag.records.formatting import CTRL_KEY_LABEL, format_count, format_percent
from sensetag.records.proposals import RuleReport

_RULE_FILE_FILTER = "Rules (*.json)"
_SYNTAX_HINT = 'In CQL, @[] is the keyword: "river" []{0,4} @[] has river just before it.'
_PREVIEW_DELAY_MS = 120
_MAX_LISTED_SKIPPED_RULES = 12


def _format_enabled(report: RuleReport) -> str:
    return "✓" if report.rule.enabled else "off"


def _format_sense(desk: Desk, report: RuleReport) -> str:
    chip = desk.lines.chips.get(report.rule.sense)
    return chip.title if chip else "retired"


def _format_precision(report: RuleReport) -> str:
    if report.low is None:
        return "–"
    interval = f"{100 * report.low:.0f}–{format_percent(report.high)}"
    return f"{format_percent(report.precision)} of {report.checked} ({interval})"


def _create_columns(desk: Desk) -> list[TableColumn]:
    rule_tooltip = "The first rule that matches a line proposes its sense"
    waiting_tooltip = "Proposals not yet accepted"
    precision_tooltip = "On the lines tagged by hand, with a 95% interval"
    conflicts_tooltip = "Lines for which another rule gives another sense"
    return [
        TableColumn("On", _format_enabled, width=30),
        TableColumn("Rule", lambda report: report.description, tooltip=rule_tooltip, is_message=True),
        TableColumn("Sense", partial(_format_sense, desk), width=110, is_message=True),
        TableColumn("Lines", lambda report: report.matches, width=44, numeric=True),
        TableColumn("Waiting", lambda report: report.waiting, width=44, numeric=True, tooltip=waiting_tooltip),
        TableColumn("Precision", _format_precision, width=150, numeric=True, tooltip=precision_tooltip),
        TableColumn("Conflicts", lambda report: report.conflicts, width=44, numeric=True, tooltip=conflicts_tooltip),
    ]


def _create_tool_button(label: str, on_click: Callable[[], object], tooltip: str) -> QPushButton:
    button = create_button(label, on_click, "flat", tooltip)
    button.setAccessibleName(f"{label}: {tooltip}")
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return button


class RulesPanel(QWidget):
    """The pattern editor and the table of rules. `accept_rule` accepts the proposals of a rule id."""

    def __init__(self, desk: Desk, accept_rule: Callable[[str], None]) -> None:
        super().__init__()
        self._desk = desk
        self._accept_rule = accept_rule
        self._displayed_preview: PatternPreview | None = None
        self._preview_timer = create_debounce_timer(self, _PREVIEW_DELAY_MS, self._preview_pattern)
        self.pattern_field = PatternField()
        self.pattern_field.textEdited.connect(lambda: self._preview_timer.start())
        self.pattern_field.returnPressed.connect(lambda: run_with_error_dialog(self, self._finish_pattern))
        self.status_label = create_label(_SYNTAX_HINT, "muted")
        self.status_label.setMinimumWidth(1)
        self.table = RecordTable("Rules", _create_columns(desk))
        self.table.record_selected.connect(self._preview_rule)
        self.table.record_activated.connect(self._edit_rule)
        self.table.key_handler = self._handle_table_key
        self._create_buttons()
        status_row = create_hbox((self.status_label, 1), self._accept_button, *self._edit_buttons, spacing=0)
        self.setLayout(create_vbox(self.pattern_field, status_row, (self.table, 1), spacing=2))
        desk.sheet_opened.connect(self.discard_draft)
        desk.changed.connect(self._refresh_panel)

    def _create_buttons(self) -> None:
        accept_tooltip = f"Accept this rule's proposals ({CTRL_KEY_LABEL}Enter)"
        self._accept_button = _create_tool_button("Accept", self._accept_selected_rule, accept_tooltip)
        self._edit_buttons = [
            _create_tool_button("Edit", self._edit_rule, "Change its pattern or sense (Enter)"),
            _create_tool_button("On/off", self._toggle_rule, "Space"),
            _create_tool_button("↑", partial(self._move_rule, -1), "Apply it earlier (Shift+Up)"),
            _create_tool_button("↓", partial(self._move_rule, 1), "Apply it later (Shift+Down)"),
            _create_tool_button("Remove", self._request_rule_removal, "Delete"),
        ]

    def start_rule(self) -> None:
        """Start a draft, or resume that of a new rule. A saved rule that is previewed or edited stays unchanged."""
        preview = self._desk.preview
        if preview is None or preview.rule_id or not preview.is_draft:
            self._desk.end_preview()
            self.pattern_field.start_pattern()
        self.pattern_field.setFocus()
        self.pattern_field.end(False)

    def export_rules(self) -> None:
        """Ask for a path, and write the annotator's rules to it."""
        session = self._desk.session
        if path := choose_save_path(self, "Export rules", "rules.json", _RULE_FILE_FILTER):
            rule_count = session.project.export_rules(path, self._desk.sheet.annotator, overwrite=True)
            session.message_posted.emit(f"Wrote {format_count(rule_count, 'rule')} to {path}.")

    def import_rules(self) -> None:
        """Ask for a file, and add its rules to the annotator's."""
        session = self._desk.session
        if path := choose_file(self, "Import rules", _RULE_FILE_FILTER):
            report = session.project.import_rules(path, self._desk.sheet.annotator)
            session.reload_project()
            paragraphs = [report.summary, *report.skipped[:_MAX_LISTED_SKIPPED_RULES]]
            show_message(self, "Import rules", "\n".join(paragraphs))

    def discard_draft(self) -> None:
        """Clear the pattern field and its error."""
        self._preview_timer.stop()
        self.pattern_field.clear()
        self._set_error_offset(None)
        self._show_status(_SYNTAX_HINT, "muted")

    def flush_pending_preview(self) -> None:
        """Preview the typed pattern without delay, so that a sense key applies to the latest text."""
        if self._preview_timer.isActive():
            self._preview_pattern()

    def _set_error_offset(self, offset: int | None) -> None:
        self.pattern_field.set_error_offset(offset)
        self._desk.has_pattern_error = offset is not None

    def _show_status(self, text: str, role: str = "") -> None:
        self.status_label.setText(text)
        set_style_role(self.status_label, role)

    def _preview_pattern(self) -> bool:
        """Preview the typed pattern, and return whether it is valid."""
        self._preview_timer.stop()
        desk = self._desk
        pattern = self.pattern_field.text()
        self._set_error_offset(None)
        if desk.preview and desk.is_drafting:
            draft = desk.preview._replace(pattern=pattern, cues=())
        else:
            draft = PatternPreview(pattern=pattern)
        if not pattern.strip() and not draft.rule_id:
            desk.end_preview()
            return False
        try:
            desk.show_preview(draft)
        except PatternError as error:
            self._set_error_offset(error.position)
            self._show_status(f"{error.problem}.", "warning")
            return False
        if problems := desk.sheet.list_pattern_problems(pattern):
            self._show_status(problems[0], "warning")
        else:
            self._show_status(desk.sheet.describe(pattern))
        return True

    def _finish_pattern(self) -> None:
        if self._preview_pattern():
            self._desk.lines.setFocus()

    def _preview_rule(self, report: RuleReport) -> None:
        self._desk.show_preview(PatternPreview(pattern=report.rule.pattern, is_draft=False, rule_id=report.rule.id))

    def _accept_selected_rule(self) -> None:
        self._accept_rule(self.table.selected_record.rule.id)

    def _edit_rule(self) -> None:
        rule = self.table.selected_record.rule
        sense_id = rule.sense if rule.sense in self._desk.lines.chips else None
        self._desk.show_preview(PatternPreview(pattern=rule.pattern, rule_id=rule.id, sense_id=sense_id))
        self.pattern_field.setFocus()

    def _toggle_rule(self) -> None:
        rule = self.table.selected_record.rule
        change = self._desk.sheet.edit_rule(rule.id, enabled=not rule.enabled)
        self._desk.apply_saved_change(change)

    def _move_rule(self, offset: int) -> None:
        report: RuleReport = self.table.selected_record
        change = self._desk.sheet.edit_rule(report.rule.id, number=report.number + offset)
        self._desk.apply_saved_change(change)

    def _request_rule_removal(self) -> None:
        """Remove the selected rule. If tags were accepted from it, first ask whether to remove them too."""
        report: RuleReport = self.table.selected_record
        remove_rule = partial(self._remove_rule, report.rule.id)
        if not report.accepted:
            remove_rule(remove_tags=False)
            return
        answers: dict[str, Callable[[], object]] = {
            "Take them back": partial(remove_rule, remove_tags=True),
            "Keep them": partial(remove_rule, remove_tags=False),
        }
        ConfirmationBox(self, f"{format_count(report.accepted, 'tag')} came from this rule.", answers)

    def _remove_rule(self, rule_id: str, remove_tags: bool) -> None:
        desk = self._desk
        desk.end_preview()
        change = desk.sheet.remove_rule(rule_id, remove_tags)
        desk.apply_saved_change(change)
        desk.lines.setFocus()

    def _handle_table_key(self, event: QKeyEvent) -> bool:
        actions: dict[int, Callable[[], None]]
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            actions = {Qt.Key.Key_Up: partial(self._move_rule, -1), Qt.Key.Key_Down: partial(self._move_rule, 1)}
        else:
            actions = {Qt.Key.Key_Space: self._toggle_rule, Qt.Key.Key_Delete: self._request_rule_removal}
        if self.table.selected_record is None or event.key() not in actions:
            return self._desk.handle_panel_key(event)
        run_with_error_dialog(self, actions[event.key()])
        return True

    def showEvent(self, event: QShowEvent) -> None:
        """Refresh the table, which is not updated while it is hidden."""
        self._refresh_panel()

    def _refresh_panel(self) -> None:
        if self._desk.preview != self._displayed_preview:
            self._show_preview_pattern(self._desk.preview)
        if self.isVisible():
            self._refresh_table()

    def _show_preview_pattern(self, preview: PatternPreview | None) -> None:
        self._displayed_preview = preview
        pattern = preview.pattern if preview else ""
        if self.pattern_field.text() != pattern:
            self.pattern_field.setText(pattern)
        self._set_error_offset(None)
        if preview:
            self._show_status(self._desk.sheet.describe(pattern))
        else:
            self._show_status(_SYNTAX_HINT, "muted")

    def _refresh_table(self) -> None:
        """List the rules, and select the previewed one, or else the one that was selected."""
        reports = self._desk.sheet.rule_reports()
        preview = self._desk.preview
        selected_report: RuleReport | None = self.table.selected_record
        selected_id = selected_report.rule.id if selected_report else None
        target_id = preview.rule_id if preview and preview.rule_id else selected_id
        if reports != self.table.records or selected_id not in (None, target_id):
            row_index = next((index for index, report in enumerate(reports) if report.rule.id == target_id), 0)
            self.table.show_records(reports, row_index)
        has_rules = bool(reports)
        self._accept_button.setEnabled(has_rules and self.table.selected_record.waiting > 0)
        for button in self._edit_buttons:
            button.setEnabled(has_rules)
