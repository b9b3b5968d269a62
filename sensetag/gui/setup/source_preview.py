"""Preview a dictionary's first senses or an import's first lines, and let the user assign the columns' roles."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from sensetag.errors import Cancelled, SensetagError
from sensetag.gui.common.tables import ModelIndex, RecordTable, TableColumn
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import (
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_vbox,
    set_style_role,
)
from sensetag.gui.setup.attach_notes import show_notes_in_label
from sensetag.gui.setup.column_strip import ColumnsByRole, ColumnStrip
from sensetag.records.formatting import format_count
from sensetag.records.table_options import SourcePreview

type PreviewFunction = Callable[..., SourcePreview]
"""`preview_dictionary` or `Project.preview_import`, with its files and the form's options already bound."""

SENSE_COLUMNS = (
    TableColumn("Lemma", itemgetter("lemma"), width=120),
    TableColumn("Id", itemgetter("id"), width=110),
    TableColumn("Parent", itemgetter("parent"), width=60),
    TableColumn("Gloss", itemgetter("gloss")),
    TableColumn("Examples", itemgetter("examples")),
)
LINE_COLUMNS = (
    TableColumn("Lemma", itemgetter("lemma"), width=90),
    TableColumn("Left", itemgetter("left"), numeric=True),
    TableColumn("Keyword", itemgetter("keyword"), width=100),
    TableColumn("Right", itemgetter("right")),
    TableColumn("Sense", itemgetter("sense"), width=80),
    TableColumn("Annotator", itemgetter("annotator"), width=70),
)
_SKIP_ADVICE = "To continue without it, tick “Skip bad rows”."

_ROW_COUNT = 50
_MAX_NOTE_COUNT = 2
_DETECT_OFFSETS_OPTION = ("Detect how offsets are counted", None)


class _ElideLeftDelegate(QStyledItemDelegate):
    """Shortens a left context at its start, so that the keyword's neighbours stay visible."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().initStyleOption(option, index)
        option.textElideMode = Qt.TextElideMode.ElideLeft


class SourcePreviewPanel(QWidget):
    """The columns of a table and the rows that are read from it. It reloads itself when the user changes an option."""

    def __init__(self, columns: Sequence[TableColumn], placeholder: str) -> None:
        super().__init__()
        self._placeholder = placeholder
        self._runner = BackgroundRunner(self)
        self._read_preview: PreviewFunction | None = None
        self._columns_by_role: ColumnsByRole | None = None
        self._has_header: bool | None = None

        self.summary_label = create_label(role="strong")
        self.summary_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.message_label = create_label(wrap=True)
        self.column_strip = ColumnStrip(self._assign_columns)
        self.offsets_combo = ValueComboBox("Offsets", self._reload_preview, [_DETECT_OFFSETS_OPTION])
        self.header_checkbox = QCheckBox("The first row has headings")
        self.header_checkbox.clicked.connect(self._set_has_header)
        self.skip_checkbox = QCheckBox("Skip bad rows")
        self.skip_checkbox.clicked.connect(self._reload_preview)
        self.reset_button = create_button("Reset", self._reset_and_reload, tooltip="Detect the columns' roles again.")
        self.row_table = RecordTable("Preview", columns)
        for column_index, column in enumerate(columns):
            if column.numeric:
                self.row_table.setItemDelegateForColumn(column_index, _ElideLeftDelegate(self))

        option_row = create_hbox(
            (self.summary_label, 1), self.offsets_combo, self.header_checkbox, self.skip_checkbox, self.reset_button
        )
        self.setLayout(create_vbox(self.column_strip, option_row, self.message_label, (self.row_table, 1), spacing=6))
        self.clear_preview()

    @property
    def reader_options(self) -> dict[str, Any]:
        """The user's choices, as keyword arguments for previewing, attaching or importing."""
        options = {
            "columns": self._columns_by_role,
            "header": self._has_header,
            "skip_bad_rows": self.skip_checkbox.isChecked(),
        }
        if offsets := self.offsets_combo.value:
            return options | {"offsets": offsets}
        return options

    def clear_preview(self) -> None:
        """Forget the file and the choices that were made for it."""
        self._runner.cancel_task()
        self._read_preview = None
        self._reset_choices()
        self.skip_checkbox.setChecked(False)
        self._show_preview(SourcePreview(summary=self._placeholder))

    def load_preview(self, read_preview: PreviewFunction) -> None:
        """Call `read_preview` in the background with the user's choices, and show its result."""
        self._read_preview = read_preview
        self._reload_preview()

    def offer_row_skipping(self) -> str:
        """Show the control that skips bad rows, and return a sentence that names it."""
        self.skip_checkbox.show()
        return _SKIP_ADVICE

    def _reload_preview(self) -> None:
        if self._read_preview is None:
            return
        read_preview = partial(self._read_preview, count=_ROW_COUNT, **self.reader_options)
        self.summary_label.setText("Reading…")
        self._runner.run_task(lambda progress: read_preview(progress=progress), self._show_preview, self._show_error)

    def _reset_choices(self) -> None:
        self._columns_by_role = None
        self._has_header = None
        self.offsets_combo.set_options([_DETECT_OFFSETS_OPTION])

    def _reset_and_reload(self) -> None:
        self._reset_choices()
        self._reload_preview()

    def _assign_columns(self, columns_by_role: ColumnsByRole) -> None:
        self._columns_by_role = columns_by_role
        self._has_header = self.header_checkbox.isChecked()
        self._reload_preview()

    def _set_has_header(self, has_header: bool) -> None:
        """Keep the assigned roles, by column number, because the headings come or go."""
        if self._columns_by_role:
            self._columns_by_role = {}
            for number, combo in enumerate(self.column_strip.role_combos, 1):
                self._columns_by_role.setdefault(combo.value, []).append(number)
        self._has_header = has_header
        self._reload_preview()

    def _show_error(self, error: SensetagError) -> None:
        self._show_preview(SourcePreview(problem="" if isinstance(error, Cancelled) else str(error)))

    def _show_preview(self, preview: SourcePreview) -> None:
        has_columns = bool(preview.layout.columns)
        summary = preview.summary or "This cannot be read yet"
        if preview.bad_row_count and not preview.problem:
            summary += f" Skipping {format_count(preview.bad_row_count, 'bad row')}."
        self.summary_label.setText(summary)
        self.column_strip.show_layout(preview.layout)
        self.header_checkbox.setChecked(preview.layout.has_header)
        self.header_checkbox.setVisible(has_columns or self._has_header is not None)
        self.skip_checkbox.setVisible(bool(preview.bad_row_count) or self.skip_checkbox.isChecked())
        if self.offsets_combo.value is None:
            choices = [(f"{name}: {keyword}", name) for name, keyword in preview.offset_choices.items()]
            self.offsets_combo.set_options([_DETECT_OFFSETS_OPTION, *choices])
        self.offsets_combo.setVisible(self.offsets_combo.count() > 1)
        self.reset_button.setVisible(self._columns_by_role is not None or self._has_header is not None)
        self.row_table.show_records(preview.rows)
        self._show_messages(preview)

    def _show_messages(self, preview: SourcePreview) -> None:
        messages = preview.notes
        if preview.problem:
            messages = [f"{preview.problem} {self._suggest_remedy(preview)}"]
        show_notes_in_label(self.message_label, messages, _MAX_NOTE_COUNT)
        set_style_role(self.message_label, "warning" if preview.problem else "muted")

    def _suggest_remedy(self, preview: SourcePreview) -> str:
        """Return the action in this panel that resolves the problem of `preview`, or "" if none does."""
        if preview.bad_row_count and not self.skip_checkbox.isChecked():
            return f"To continue without {format_count(preview.bad_row_count, 'bad row')}, tick “Skip bad rows”."
        if not preview.remedy:
            return ""
        if preview.offset_choices:
            return "Choose how they are counted in the list of offsets."
        return "Choose each column's role under its heading." if "--columns" in preview.remedy else ""
