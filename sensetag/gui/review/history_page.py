"""The History page: who did what and when, with the commands that withdraw an import or a merge."""

from collections.abc import Callable
from functools import partial

from sensetag.gui.common.messages import ask_question
from sensetag.gui.common.session import BaseProjectView, ProjectSession
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.tasks import BackgroundRunner, TaskDialog
from sensetag.gui.common.widgets import create_button, create_hbox, create_label, create_panel, create_vbox
from sensetag.gui.review.conflicts_panel import ConflictsPanel
from sensetag.progress import Progress
from sensetag.records.formatting import format_local_time
from sensetag.records.history import IMPORT, MERGE, Conflict, HistoryEntry
from sensetag.records.roles import Role

_NAME_BY_ROLE = {Role.LEAD.value: "Lead", Role.CHECKER.value: "Spot check"}


def _describe_entry(entry: HistoryEntry) -> str:
    return f"Withdrawn: {entry.summary}" if entry.is_withdrawn else entry.summary


_HISTORY_COLUMNS = [
    TableColumn("When", lambda entry: entry.time, width=115, formatter=format_local_time),
    TableColumn("Who", lambda entry: _NAME_BY_ROLE.get(entry.author, entry.author), width=100),
    TableColumn("What", _describe_entry, is_message=True),
    TableColumn("Merged from", lambda entry: entry.arrival, width=180),
]


class HistoryPage(BaseProjectView):
    """Any conflicts between merged copies, above the project's history."""

    def __init__(self, session: ProjectSession) -> None:
        super().__init__(session)
        self._runner = BackgroundRunner(self)
        self.conflicts_panel = ConflictsPanel(session)
        self.table = RecordTable("History", _HISTORY_COLUMNS, sortable=True)
        self.table.record_selected.connect(self._show_entry)
        self.table.record_activated.connect(self._activate_entry)
        self._detail_label = create_label(role="muted", wrap=True)
        self.withdraw_button = create_button("Withdraw…", self._ask_to_withdraw, tooltip="Select an import or a merge.")
        self.reinstate_button = create_button("Reinstate", self._reinstate_entry)

        footer = create_hbox((self._detail_label, 1), self.withdraw_button, self.reinstate_button)
        self.set_content(create_panel(create_vbox(self.conflicts_panel, (self.table, 1), footer, margin=14)))
        self.setFocusProxy(self.table)
        self._show_entry(None)
        session.changed.connect(self.mark_stale)

    def refresh_content(self) -> None:
        """Read the history and the conflicts in the background."""
        self._runner.run_task(self._read_history, self._show_history)

    def _read_history(self, _progress: Progress) -> tuple[list[HistoryEntry], list[Conflict]]:
        return self.project.history(), self.project.conflicts()

    def _show_history(self, result: tuple[list[HistoryEntry], list[Conflict]]) -> None:
        entries, conflicts = result
        previous_entry = self.table.selected_record
        self.conflicts_panel.show_conflicts(conflicts)
        self.table.show_records(entries)
        entry_ids = [entry.id for entry in self.table.records]
        row_index = 0
        if previous_entry and previous_entry.id and previous_entry.id in entry_ids:
            row_index = entry_ids.index(previous_entry.id)
        self.table.select_row_silently(row_index)
        self._show_entry(self.table.selected_record)

    def _show_entry(self, entry: HistoryEntry | None) -> None:
        self._detail_label.setText(_describe_entry(entry) if entry else "")
        self.withdraw_button.setEnabled(entry is not None and entry.is_withdrawable)
        self.reinstate_button.setEnabled(entry is not None and entry.is_withdrawn and entry.kind in (IMPORT, MERGE))

    def _activate_entry(self, entry: HistoryEntry) -> None:
        if entry.is_withdrawable:
            self._ask_to_withdraw()

    def _run_and_reload(self, title: str, change_entry: Callable[[str], object], entry: HistoryEntry) -> None:
        TaskDialog(self, title, lambda _: change_entry(entry.id), lambda _: self.session.reload_project())

    def _ask_to_withdraw(self) -> None:
        entry = self.table.selected_record
        if entry is None:
            return
        text = (
            f"{entry.summary}\n\nAll that this {entry.kind} added leaves the work and the gold standard. "
            "What you have changed or chosen since then stays, as do releases frozen in this file. "
            "Nothing is deleted, so you can reinstate it."
        )
        withdraw_entry = partial(self._run_and_reload, "Withdrawing", self.project.withdraw, entry)
        ask_question(self, f"Withdraw the {entry.kind}", text, {"Withdraw": withdraw_entry})

    def _reinstate_entry(self) -> None:
        if entry := self.table.selected_record:
            self._run_and_reload("Reinstating", self.project.reinstate, entry)
