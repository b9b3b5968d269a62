"""Preview a corpus's first lines as they will be read, and let the user map its tags to word classes."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from sensetag.api import Corpus
from sensetag.corpus.records import CorpusPreviewResult, PreviewLine, PreviewTag, PreviewToken
from sensetag.errors import BadRowError, MissingDataError, SensetagError
from sensetag.gui.common.messages import choose_files
from sensetag.gui.common.public_data import MissingDataDialog
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import (
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
    format_tooltip,
)
from sensetag.gui.setup.attach_notes import show_notes_in_label
from sensetag.progress import Progress
from sensetag.records.text.tagsets import CLASS_NAMES

_PREVIEW_LINE_COUNT = 40
_MAX_LINE_LENGTH = 300
_MAX_WARNING_COUNT = 4
_MAX_METADATA_LENGTH = 44
_TRUNCATED_METADATA_LENGTH = 40
_METADATA_SEPARATOR = " · "
_DOWNLOAD_ADVICE_PREFIX = " Get the data ("
"""Starts a note's advice for the command line, which the download button replaces."""
_COMMAND_LINE_OPTION = re.compile(r" \(--(format|encoding|columns|text-column)\)")
"""Matches the name of an option for which the form has a control."""
_SKIP_LABEL = "Skip bad rows and files"
_TAG_PATTERN_TOOLTIP = "Pick a tag above, or type one. * stands for anything, so NC* is every tag that starts NC."


def _format_word_class(record: PreviewToken | PreviewTag) -> str:
    return CLASS_NAMES[record.word_class] if record.word_class else ""


def _truncate_metadata(text: str) -> str:
    if len(text) > _MAX_METADATA_LENGTH:
        return f"{text[:_TRUNCATED_METADATA_LENGTH]}…"
    return text


_TAG_COLUMN = TableColumn("Tag", lambda record: record.tag, width=68)
_CLASS_COLUMN = TableColumn("Class", _format_word_class, width=84)
_LINE_COLUMNS = [TableColumn("First lines", lambda line: line.text[:_MAX_LINE_LENGTH])]
_TOKEN_COLUMNS = [
    TableColumn("Word", lambda token: token.word),
    _TAG_COLUMN,
    _CLASS_COLUMN,
    TableColumn("Lemma", lambda token: token.lemma),
]
_TAG_COLUMNS = [_TAG_COLUMN, _CLASS_COLUMN, TableColumn("Examples", lambda tag: " ".join(tag.examples))]


class CorpusPreviewPanel(QWidget):
    """Tables of the first lines, the selected line's tokens, and the tags.

    `request_refresh` is called when the preview must be loaded again.
    """

    preview_changed = Signal(object)
    """The argument is the `CorpusPreviewResult`, or None if a message is shown instead."""

    def __init__(self, request_refresh: Callable[[], object]) -> None:
        super().__init__()
        self._request_refresh = request_refresh
        self._runner = BackgroundRunner(self)
        self._missing_packages: dict[str, str] = {}
        self.has_failed = False
        self.suggested_option: str | None = None
        """The reader option that the error message asks for, if any."""
        self.tag_classes: dict[str, str] | Path = {}
        """The user's word class for each tag pattern, or a file of them that has not been read yet."""

        self.summary = create_label(role="strong")
        self.metadata_label = create_label(role="muted")
        for label in (self.summary, self.metadata_label):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.warning_label = create_label(role="warning", wrap=True)
        self.download_button = create_button("Get it…", self._open_download_dialog, "primary")
        self.skip_checkbox = QCheckBox(_SKIP_LABEL)
        self.skip_checkbox.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.skip_checkbox.toggled.connect(lambda: request_refresh())

        self.line_table = RecordTable("First lines", _LINE_COLUMNS)
        self.line_table.record_selected.connect(self._show_line)
        self.token_table = RecordTable("Its tokens", _TOKEN_COLUMNS)
        self.tag_table = RecordTable("Tags", _TAG_COLUMNS)
        self.tag_table.record_selected.connect(self._handle_tag_selected)

        self.tag_pattern_field = create_line_edit("Tag", "A tag, or NC*")
        self.tag_pattern_field.setToolTip(format_tooltip(_TAG_PATTERN_TOOLTIP))
        class_options = [(name, word_class) for word_class, name in CLASS_NAMES.items()]
        self.word_class_combo = ValueComboBox("Its word class", self._map_tag, [("is a…", None), *class_options])
        self.reset_button = create_button(
            "Reset", lambda: self._set_tag_classes({}), tooltip="Forget the classes that you gave."
        )
        self._build_layout()
        self.skip_checkbox.hide()
        self.show_message("")

    def show_message(self, summary: str, note: str = "", missing_packages: dict[str, str] | None = None) -> None:
        """Show text instead of a preview. `missing_packages` gives the title of each package to offer for download."""
        self._runner.cancel_task()
        self.has_failed = bool(note) and not missing_packages
        option_match = _COMMAND_LINE_OPTION.search(note)
        self.suggested_option = option_match[1].replace("-", "_") if option_match else None
        self._show_status(summary, [note], missing_packages or {})
        self._show_tables([], [])
        self.preview_changed.emit(None)

    def load_preview(self, paths: list[Path], reader_options: dict[str, Any]) -> None:
        """Read the first lines of `paths` in the background. `reader_options` are passed to `Corpus.preview`."""

        def read_preview(progress: Progress) -> CorpusPreviewResult:
            return Corpus.preview(paths, _PREVIEW_LINE_COUNT, progress=progress, **reader_options)

        self.summary.setText("Reading the first lines…")
        self._runner.run_task(read_preview, self._show_preview, self._show_error)

    def offer_row_skipping(self) -> str:
        """Show the check box that skips bad rows, and return a sentence that names it."""
        self.skip_checkbox.show()
        return f"To continue without it, tick “{_SKIP_LABEL}”."

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Make Enter in the tag field open the list of classes, instead of submitting the dialog."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.tag_pattern_field.hasFocus():
            self.word_class_combo.showPopup()
        else:
            super().keyPressEvent(event)

    def _build_layout(self) -> None:
        load_button = create_button("Load…", self._load_tag_classes, tooltip="A table with the columns tag and class.")
        mapping_row = create_hbox(
            (self.tag_pattern_field, 1), self.word_class_combo, load_button, self.reset_button, spacing=6
        )
        tag_column = create_vbox((self.tag_table, 1), mapping_row, spacing=6)
        tables_row = create_hbox((self.line_table, 10), (self.token_table, 10), (tag_column, 11))
        warning_row = create_hbox((self.warning_label, 1), self.download_button, self.skip_checkbox)
        self.setLayout(create_vbox(self.summary, warning_row, (tables_row, 1), self.metadata_label, spacing=6))

    def _open_download_dialog(self) -> None:
        MissingDataDialog(self, MissingDataError(self._missing_packages), self._retry_preview).open()

    def _retry_preview(self) -> None:
        self.show_message("")
        self._request_refresh()

    def _show_preview(self, result: CorpusPreviewResult) -> None:
        if isinstance(self.tag_classes, Path):
            self.tag_classes = result.tag_classes
        self._show_status(result.summary, result.notes, result.missing)
        self._show_tables(result.lines, result.tags)
        self.preview_changed.emit(result)

    def _show_error(self, error: SensetagError) -> None:
        if isinstance(self.tag_classes, Path):
            self.tag_classes = {}
        if isinstance(error, MissingDataError):
            self.show_message("", f"This needs {error.joined_titles}.", error.title_by_package)
        elif isinstance(error, BadRowError):
            self.show_message("This cannot be read yet", f"{error} {self.offer_row_skipping()}")
        else:
            self.show_message("This cannot be read yet", str(error))

    def _show_status(self, summary: str, notes: Sequence[str], missing_packages: dict[str, str]) -> None:
        warnings = [note.partition(_DOWNLOAD_ADVICE_PREFIX)[0] for note in notes if note]
        warnings = [_COMMAND_LINE_OPTION.sub("", warning) for warning in warnings]
        self._missing_packages = missing_packages
        self.summary.setText(summary)
        self.summary.setToolTip(format_tooltip(summary))
        show_notes_in_label(self.warning_label, warnings, _MAX_WARNING_COUNT)
        self.download_button.setVisible(bool(missing_packages))

    def _show_tables(self, lines: Sequence[PreviewLine], tags: Sequence[PreviewTag]) -> None:
        """Fill the tables, keeping the selected tag and the index of the selected line."""
        tag_names = [tag.tag for tag in tags]
        selected_tag: PreviewTag | None = self.tag_table.selected_record
        tag_index = None
        if selected_tag and selected_tag.tag in tag_names:
            tag_index = tag_names.index(selected_tag.tag)
        self.tag_table.show_records(tags, tag_index)

        line_index = None
        if lines:
            line_index = max(0, self.line_table.currentIndex().row())
        self.line_table.show_records(lines, line_index)
        self._show_line(self.line_table.selected_record)

        self.tag_pattern_field.setEnabled(bool(tags))
        self.word_class_combo.setEnabled(bool(tags))
        self.reset_button.setEnabled(bool(self.tag_classes))

    def _show_line(self, line: PreviewLine | None) -> None:
        self.token_table.show_records(line.tokens if line else [])
        fields = line.about.split(_METADATA_SEPARATOR) if line else []
        self.metadata_label.setText(_METADATA_SEPARATOR.join(_truncate_metadata(field) for field in fields))
        self.metadata_label.setToolTip(format_tooltip("\n".join(fields)))

    def _handle_tag_selected(self, tag: PreviewTag) -> None:
        self.tag_pattern_field.setText(tag.tag)
        self.word_class_combo.select_value(None)

    def _map_tag(self) -> None:
        pattern = self.tag_pattern_field.text().strip()
        word_class = self.word_class_combo.value
        self.word_class_combo.select_value(None)
        if not pattern:
            raise SensetagError("The tag field is empty. Select a tag in the table, or type one.")
        if word_class is None or isinstance(self.tag_classes, Path):
            return
        tag_classes = dict(self.tag_classes)
        # Tags that differ from the pattern only in letter case keep their classes.
        for tag in self.tag_table.records:
            if tag.tag.lower() == pattern.lower():
                tag_classes[tag.tag] = tag.word_class
        tag_classes[pattern] = word_class
        self._set_tag_classes(tag_classes)

    def _load_tag_classes(self) -> None:
        if paths := choose_files(self, "A table with the columns tag and class"):
            self._set_tag_classes(paths[0])

    def _set_tag_classes(self, tag_classes: dict[str, str] | Path) -> None:
        self.tag_classes = tag_classes
        self._request_refresh()
