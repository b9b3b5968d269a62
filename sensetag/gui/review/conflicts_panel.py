"""The part of the History page where the lead chooses between the values that merged copies gave one thing."""

from collections.abc import Sequence
from os.path import commonprefix

from PySide6.QtWidgets import QFrame

from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.tasks import TaskDialog
from sensetag.gui.common.widgets import create_button, create_hbox, create_label, create_text_edit, create_vbox
from sensetag.records.formatting import format_count, format_local_time
from sensetag.records.history import Conflict, ConflictOption

_CONTENT_HEIGHT = 210
_SHARED_CONTEXT_LENGTH = 20
_CONFLICT_COLUMNS = [TableColumn("Changed in both copies", lambda conflict: conflict.subject, is_message=True)]
_OPTION_COLUMNS = [
    TableColumn("Copy", lambda option: option.arrival or "This file", width=130),
    TableColumn("Set", lambda option: format_local_time(option.time), width=115),
    TableColumn("Applies now", lambda option: "yes" if option.is_current else "", width=70),
]


class ConflictsPanel(QFrame):
    """The conflicts, beside the options of the selected one. It is hidden while there are none."""

    def __init__(self, session: ProjectSession) -> None:
        super().__init__()
        self._session = session
        self.setProperty("role", "card")
        self._title_label = create_label(role="strong")
        self.conflict_table = RecordTable("Conflicts", _CONFLICT_COLUMNS)
        self.conflict_table.record_selected.connect(self._show_options)
        self.option_table = RecordTable("Options", [TableColumn("Value", self._abbreviate_option), *_OPTION_COLUMNS])
        self.option_table.record_selected.connect(self._show_option)
        self.conflict_table.setFixedHeight(_CONTENT_HEIGHT)
        self.option_table.setFixedHeight(_CONTENT_HEIGHT // 2)
        self.value_field = create_text_edit("The selected value")
        self.value_field.setReadOnly(True)
        self.value_field.setPlaceholderText("Select the value to keep.")
        self.value_field.setMaximumHeight(_CONTENT_HEIGHT // 2 - 8)
        self._keep_button = create_button("Keep this value", self._keep_selected_option, "primary")

        advice = "Lines tagged with a sense that is in conflict stay out of the gold standard until you choose."
        header = create_hbox(self._title_label, create_label(advice, "muted"), None, self._keep_button)
        options = create_vbox(self.option_table, self.value_field)
        self.setLayout(create_vbox(header, create_hbox((self.conflict_table, 2), (options, 3)), margin=12))
        self.hide()

    def show_conflicts(self, conflicts: Sequence[Conflict]) -> None:
        """List `conflicts`, and select the first."""
        self.setVisible(bool(conflicts))
        self._title_label.setText(format_count(len(conflicts), "conflict"))
        self.conflict_table.show_records(conflicts, selected_index=0)
        if conflicts:
            self._show_options(conflicts[0])

    def _abbreviate_option(self, option: ConflictOption) -> str:
        """Return the option's summary on one line, from shortly before the point where the options differ."""
        summaries = [other_option.summary for other_option in self.option_table.records]
        shared_text = commonprefix(summaries)  # noqa: RUF071 (these are not paths)
        start = shared_text[:-_SHARED_CONTEXT_LENGTH].rfind(" ") + 1
        text = " ".join(option.summary[start:].split())
        return f"…{text}" if start else text

    def _show_options(self, conflict: Conflict) -> None:
        self.option_table.show_records(conflict.options)
        # Nothing is preselected, so that a second click cannot resolve a conflict that the lead has not read.
        self.value_field.clear()
        self._keep_button.setEnabled(False)

    def _show_option(self, option: ConflictOption) -> None:
        self.value_field.setPlainText(option.summary)
        self._keep_button.setEnabled(True)

    def _keep_selected_option(self) -> None:
        conflict = self.conflict_table.selected_record
        option = self.option_table.selected_record
        if conflict is None or option is None:
            return
        TaskDialog(
            self,
            "Resolving the conflict",
            lambda _: self._session.project.resolve_conflict(conflict.id, option.id),
            lambda _: self._session.reload_project(),
        )
