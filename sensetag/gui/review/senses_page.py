"""The Senses page, where the lead revises the sense inventory of lemmas that already have tags."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLayout, QWidget

from sensetag.gui.common.command_names import CommandName
from sensetag.gui.common.forms import FormDialog
from sensetag.gui.common.guidelines import open_guidelines_dialog
from sensetag.gui.common.session import BaseProjectView, ProjectSession
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.text_language import find_text_language
from sensetag.gui.common.widgets import (
    ValueComboBox,
    create_button,
    create_empty_state,
    create_hbox,
    create_label,
    create_line_edit,
    create_panel,
    create_text_edit,
    create_vbox,
)
from sensetag.gui.review.sense_rows import SENSE_COLUMNS, SenseRow, build_sense_rows
from sensetag.records.formatting import format_count
from sensetag.records.lexicon import ACTIVE, PROPOSED, build_lemma_key
from sensetag.records.roles import Role
from sensetag.records.tags import Change

_SIDEBAR_WIDTH_IN_FONT_HEIGHTS = 16


def _choose_row_index(rows: list[SenseRow], previous_sense_id: str | None) -> int:
    """Return the index of the previous sense if it is selectable; otherwise of the first proposed sense, or 0."""
    for row_index, row in enumerate(rows):
        if row.number and row.sense.id == previous_sense_id:
            return row_index
    for row_index, row in enumerate(rows):
        if row.sense.status == PROPOSED:
            return row_index
    return 0


def _describe_reopening(row: SenseRow) -> str:
    return f"This reopens its lines, and sets aside {format_count(row.tag_count, 'tag')}. Undo brings them back."


class SensesPage(BaseProjectView):
    """A list of lemmas, the senses of the selected one, and the commands that revise them.

    Undo and redo act on the lead's history, which holds both revisions and rulings.
    """

    def __init__(self, session: ProjectSession) -> None:
        super().__init__(session)
        self.lemma = ""
        self._lemmas: list[str] = []
        self._proposal_count_by_lemma = Counter[str]()

        self.search_field = create_line_edit("Find a lemma")
        proposed_column = TableColumn(
            "Proposed",
            lambda lemma: self._proposal_count_by_lemma[lemma] or "",
            width=50,
            numeric=True,
            tooltip="Senses that wait for you",
        )
        self.lemma_table = RecordTable("Lemmas", [TableColumn("Lemma", str), proposed_column])
        self.table = RecordTable("Senses", SENSE_COLUMNS)
        self.title = create_label(role="title")
        self._reword_button = create_button("Reword…", self.open_reword_dialog)
        self._revision_buttons = [
            self._reword_button,
            create_button("Nest…", self.open_nest_dialog),
            create_button("Merge…", self.open_merge_dialog),
            create_button("Split…", self.open_split_dialog),
            create_button("Retire…", self.open_retire_dialog),
        ]
        self._approve_button = create_button("Approve", self.approve_sense, "primary")
        self._build_layout()

        self.search_field.textChanged.connect(self._show_matching_lemmas)
        self.lemma_table.record_selected.connect(self._open_lemma)
        self.table.record_selected.connect(self._update_buttons)
        self.table.record_activated.connect(lambda: self._reword_button.click())
        session.changed.connect(self.mark_stale)

    def _build_layout(self) -> None:
        sidebar = create_panel(create_vbox(self.search_field, (self.lemma_table, 1), spacing=4))
        sidebar.setFixedWidth(_SIDEBAR_WIDTH_IN_FONT_HEIGHTS * self.fontMetrics().height())
        guidelines_button = create_button("Guidelines…", self._open_guidelines_dialog, "flat")
        header = create_hbox((self.title, 1), guidelines_button)
        entry_column = create_vbox(header, self._build_toolbar(), (self.table, 1))
        self.set_content(create_panel(create_hbox(sidebar, (entry_column, 1), margin=14, spacing=12)))
        self.setFocusProxy(self.table)

    def _build_toolbar(self) -> QLayout:
        add_button = create_button("Add…", self.open_add_dialog)
        undo_button = create_button("Undo", self._undo_change, "flat")
        redo_button = create_button("Redo", self._redo_change, "flat")
        QShortcut(QKeySequence("Ctrl+Z"), self, undo_button.click)
        QShortcut(QKeySequence("Ctrl+Shift+Z"), self, redo_button.click)
        QShortcut(QKeySequence("Ctrl+Y"), self, redo_button.click)
        return create_hbox(add_button, *self._revision_buttons, self._approve_button, None, undo_button, redo_button)

    @property
    def _selected_row(self) -> SenseRow:
        """The selected row. The commands that use it are disabled while there is none."""
        row: SenseRow = self.table.selected_record
        return row

    def refresh_content(self) -> None:
        """Reload the lemmas, listing those with proposed senses first, and reopen the current one."""
        self._proposal_count_by_lemma = Counter(lemma for lemma, _ in self.project.proposed_senses())
        self._lemmas = sorted(self.project.lemmas(), key=lambda lemma: not self._proposal_count_by_lemma[lemma])
        if not self._lemmas:
            show_sample_view = self.make_command_callback(CommandName.SHOW_SAMPLE)
            button = create_button("Draw a sample", show_sample_view, "primary")
            self.set_empty_state(create_empty_state("No lemmas yet", "Draw a sample or import lines first.", button))
            return
        self.set_empty_state(None)
        lemma = self.lemma if self.lemma in self._lemmas else self._lemmas[0]
        self._open_lemma(lemma)
        self._show_matching_lemmas()

    def _show_matching_lemmas(self) -> None:
        search_text = build_lemma_key(self.search_field.text(), find_text_language(self))
        matches = [lemma for lemma in self._lemmas if search_text in build_lemma_key(lemma)]
        selected_index = matches.index(self.lemma) if self.lemma in matches else None
        self.lemma_table.show_records(matches, selected_index)

    def _open_lemma(self, lemma: str) -> None:
        previous_sense_id = None
        if lemma == self.lemma and self.table.selected_record:
            previous_sense_id = self._selected_row.sense.id
        self._reviser = self.project.revise(lemma)
        self.lemma = lemma
        self.title.setText(lemma)
        rows = build_sense_rows(self._reviser.senses())
        self.table.show_records(rows, _choose_row_index(rows, previous_sense_id))
        self._update_buttons()

    def _update_buttons(self) -> None:
        row: SenseRow | None = self.table.selected_record
        is_selectable = row is not None and bool(row.number)
        for button in self._revision_buttons:
            button.setEnabled(is_selectable)
        self._approve_button.setVisible(row is not None and row.sense.status == PROPOSED)

    def _publish_change(self, change: Change, outcome: str = "Done") -> None:
        """Open the changed lemma, notify the other views, and post a message that starts with `outcome`."""
        self.lemma = change.lemma
        self.session.changed.emit(change)
        description = change.label if change.senses else "a ruling or a note"
        self.session.message_posted.emit(f"{outcome}: {description}, in {change.lemma}.")

    def _undo_change(self) -> None:
        if change := self.project.undo(Role.LEAD):
            self._publish_change(change, "Undone")
        else:
            self.session.message_posted.emit("There is nothing to undo.")

    def _redo_change(self) -> None:
        if change := self.project.redo(Role.LEAD):
            self._publish_change(change, "Redone")
        else:
            self.session.message_posted.emit("There is nothing to redo.")

    def _open_guidelines_dialog(self) -> None:
        open_guidelines_dialog(self, self.project, self.lemma, self.session.reload_project)

    def _open_revision_dialog(
        self, verb: str, fields: Mapping[str, QWidget], apply_revision: Callable[[], Change], description: str = ""
    ) -> None:
        """Open a form for the selected sense. Its submit button, labelled `verb`, calls `apply_revision`."""

        def submit_revision() -> None:
            self._publish_change(apply_revision())

        title = f"{verb} sense {self._selected_row.title}"
        FormDialog(self, title, fields, verb, submit_revision, description).open()

    def _list_other_sense_options(self) -> list[tuple[str, str | None]]:
        """Return (title, sense id) for each active sense except the selected one."""
        other_rows: list[SenseRow] = [row for row in self.table.records if row != self._selected_row]
        return [(row.title, row.sense.id) for row in other_rows if row.sense.status == ACTIVE]

    def open_add_dialog(self) -> None:
        """Ask for the gloss and short name of a new sense."""
        gloss_field = create_line_edit("Meaning", "What it means")
        name_field = create_line_edit("Short name", "Optional")

        def add_sense() -> None:
            change = self._reviser.add(gloss_field.text(), name_field.text())
            self._publish_change(change)

        fields = {"Meaning": gloss_field, "Short name": name_field}
        FormDialog(self, f"Add a sense to {self.lemma}", fields, "Add", add_sense).open()

    def open_reword_dialog(self) -> None:
        """Ask for the selected sense's new gloss and examples."""
        sense = self._selected_row.sense
        gloss_field = create_text_edit("Meaning", sense.gloss)
        examples_field = create_text_edit("Examples", "\n".join(sense.examples))

        def reword_sense() -> Change:
            examples = examples_field.toPlainText().splitlines()
            return self._reviser.reword(sense.id, gloss_field.toPlainText(), examples)

        fields = {"Meaning": gloss_field, "Examples,\none per line": examples_field}
        self._open_revision_dialog("Reword", fields, reword_sense)

    def open_nest_dialog(self) -> None:
        """Ask for the selected sense's parent."""
        sense = self._selected_row.sense
        options = [("Nothing: it is a top sense", None), *self._list_other_sense_options()]
        parent_combo = ValueComboBox("Under", lambda: None, options)
        parent_combo.select_value(sense.parent)

        def nest_sense() -> Change:
            return self._reviser.nest(sense.id, parent_combo.value)

        description = "Coarse agreement counts a subsense as the sense at its top."
        self._open_revision_dialog("Nest", {"Under": parent_combo}, nest_sense, description)

    def open_merge_dialog(self) -> None:
        """Ask which sense to merge the selected sense into."""
        row = self._selected_row
        target_combo = ValueComboBox("Into", lambda: None, self._list_other_sense_options())

        def merge_sense() -> Change:
            return self._reviser.merge(row.sense.id, target_combo.value or "")

        tag_count_text = format_count(row.tag_count, "tag")
        description = f"Its {tag_count_text} will count for the other sense, as will any still out in packs."
        self._open_revision_dialog("Merge", {"Into": target_combo}, merge_sense, description)

    def open_split_dialog(self) -> None:
        """Ask for the glosses of the senses that replace the selected sense."""
        row = self._selected_row
        glosses_field = create_text_edit("New senses")

        def split_sense() -> Change:
            return self._reviser.split(row.sense.id, glosses_field.toPlainText().splitlines())

        fields = {"New senses,\none per line": glosses_field}
        self._open_revision_dialog("Split", fields, split_sense, _describe_reopening(row))

    def open_retire_dialog(self) -> None:
        """Ask whether to retire the selected sense."""
        row = self._selected_row
        retire_sense = partial(self._reviser.retire, row.sense.id)
        self._open_revision_dialog("Retire", {}, retire_sense, _describe_reopening(row))

    def approve_sense(self) -> None:
        """Approve the selected sense, which an annotator has proposed."""
        change = self._reviser.approve(self._selected_row.sense.id)
        self._publish_change(change)
