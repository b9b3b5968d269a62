"""The form for choosing a corpus."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QCheckBox, QLayout, QLineEdit, QWidget

from sensetag.api import Corpus, Project
from sensetag.corpus.records import CorpusPreviewResult
from sensetag.errors import SensetagError
from sensetag.files.app_paths import parse_typed_path
from sensetag.gui.common.messages import choose_directory, choose_files
from sensetag.gui.common.widgets import (
    ValueComboBox,
    create_button,
    create_debounce_timer,
    create_hbox,
    create_label,
    create_line_edit,
    create_panel,
    create_vbox,
    format_tooltip,
)
from sensetag.gui.setup.attach_notes import AttachNotes, list_missing_lines
from sensetag.gui.setup.corpus_preview import CorpusPreviewPanel
from sensetag.gui.setup.language_dialog import create_language_field, get_changed_language
from sensetag.gui.setup.source_forms import AttachRunner, AttachTask, SourceForm, create_encoding_combo
from sensetag.gui.setup.word_class_dialog import WordClassDialog
from sensetag.language.tags import ENGLISH_TAG, UNDETERMINED_TAG
from sensetag.progress import Progress
from sensetag.records.entries.word_class_map import UnknownWordClassesError
from sensetag.records.text.locations import LineLocationReport
from sensetag.records.text.reader_options import CORPUS_FORMATS, NLTK_TAGGER, NO_TAGGER

_PATH_SEPARATOR = " | "
_MAX_PATHS_LENGTH = 10**8
_PREVIEW_DEBOUNCE_MILLISECONDS = 350
_MAIN_OPTION_BY_FORMAT = {"table": "text_column", "jsonl": "text_column", "text": "tagger"}
"""The option to offer when reading fails. For any other format it is `columns`."""

_FILE_FILTER = (
    "All files (*);;Documents (*.txt *.md *.docx *.pdf *.html *.htm *.xhtml *.mht *.mhtml);;"
    "Tables and JSON (*.csv *.tsv *.xlsx *.jsonl *.ndjson *.json);;"
    "Tagged corpora (*.vrt *.vert *.conllu *.conllup *.cupt *.conll *.xml);;Archives (*.zip *.gz *.xz)"
)
"""The first filter has no suffixes, because the files of many corpora have none."""
_NO_FILES_MESSAGE = (
    "Choose plain text, Word, HTML or PDF files, a table or JSON Lines, or a tagged corpus. "
    "Its first lines will show here."
)
_FREQUENCY_LIST_MESSAGE = "A frequency list has no lines: sample lemmas now, and import their lines later."
_INDEX_MESSAGE = "This is an index, which will be used as it is."


def _create_option_field(name: str, placeholder: str, max_width: int) -> QLineEdit:
    line_edit = create_line_edit(name, placeholder)
    line_edit.setMaximumWidth(max_width)
    return line_edit


def _create_labelled_row(control: QWidget) -> QLayout:
    return create_hbox(create_label(control.accessibleName()), control)


def _list_tagger_options() -> list[tuple[str, str | None]]:
    options = [("By language", None), ("NLTK (English)", NLTK_TAGGER), ("None: word forms", NO_TAGGER)]
    options.extend((pipeline, pipeline) for pipeline in Corpus.spacy_pipelines())
    return options


def _is_single_index(paths: list[Path]) -> bool:
    return len(paths) == 1 and Corpus.is_index(paths[0])


class CorpusForm(SourceForm):
    """The corpus's files and reader options, above a preview that follows them."""

    title = "Corpus"

    def __init__(self, language: str = UNDETERMINED_TAG) -> None:
        super().__init__()
        self._previewed_paths: list[Path] = []
        self._previewed_options: dict[str, Any] = {}
        self._detected_paths: list[Path] = []
        self._previous_files_text = ""
        self._initial_language = ENGLISH_TAG if language == UNDETERMINED_TAG else language
        self._should_detect_language = language == UNDETERMINED_TAG
        self._create_controls(self._initial_language)
        self._build_layout()
        self.setFocusProxy(self.files_field)
        self.setMinimumSize(QSize(1040, 440))

        self._preview_timer = create_debounce_timer(
            self, _PREVIEW_DEBOUNCE_MILLISECONDS, self._refresh_preview_if_changed
        )
        self.preview.preview_changed.connect(self._show_relevant_options)
        self.preview.preview_changed.connect(self._show_detected_language)
        self.language_field.textEdited.connect(self._stop_language_detection)
        self.files_field.textChanged.connect(self._handle_files_changed)
        self.files_field.editingFinished.connect(self._preview_timer.start)
        for line_edit in (self.language_field, *self._field_by_option.values()):
            line_edit.textEdited.connect(lambda: self._preview_timer.start())
        self.encoding_combo.activated.connect(lambda: self._refresh_preview())
        self.frequency_list_checkbox.toggled.connect(lambda: self._refresh_preview())
        self._refresh_preview()

    def build_attach_task(self, word_classes: dict[str, str] | None = None) -> AttachTask:
        """Return a task that attaches the frequency list or index, or indexes the files."""
        paths = self._get_paths()
        if not paths:
            raise SensetagError("No corpus is selected. Choose the corpus's files or folder.")
        options = self._get_reader_options()
        language = self.get_named_language()
        is_frequency_list = self.frequency_list_checkbox.isChecked()

        def attach_corpus(project: Project, progress: Progress) -> AttachNotes:
            if is_frequency_list:
                report = project.attach(
                    frequencies=paths[0],
                    encoding=options["encoding"],
                    skip_bad_rows=options["skip_bad_rows"],
                    word_classes=word_classes,
                    language=language,
                    progress=progress,
                )
                return AttachNotes(report.notes, warning=report.warning)
            if _is_single_index(paths):
                report = project.attach(corpus=paths[0], language=language, progress=progress)
                line_report = report.lines or LineLocationReport()
                coverage = report.coverage
                # An index that has only been moved needs no message.
                line_messages = [line_report.summary] if line_report.has_changes else []
                messages = [*line_messages, *Corpus(paths[0]).notes]
            else:
                corpus = Corpus.index_for(project, paths, progress=progress, **options)
                line_report = corpus.line_report
                messages = corpus.notes
                coverage = project.coverage()
            return AttachNotes(
                messages, [list_missing_lines(line_report.missing_lines)], coverage.warning if coverage else ""
            )

        return attach_corpus

    def get_named_language(self) -> str | None:
        """Return the tag that the user entered, or None if the field is unchanged. Raise `SensetagError` if invalid."""
        return get_changed_language(self.language_field, self._initial_language)

    def prompt_for_options(self, run_task: AttachRunner, error: SensetagError) -> bool:
        """Ask for the word classes of a frequency list, and attach it again with them."""
        if not isinstance(error, UnknownWordClassesError):
            return False
        WordClassDialog(self, error.labels, lambda classes: run_task(self.build_attach_task(classes), self)).open()
        return True

    def offer_row_skipping(self) -> str:
        """Show the preview's check box, because indexing found a bad row."""
        return self.preview.offer_row_skipping()

    def _create_controls(self, language: str) -> None:
        self.files_field = create_line_edit("Corpus files", "Files, a folder, a zip archive, or an index made earlier")
        self.files_field.setMaxLength(_MAX_PATHS_LENGTH)
        self.frequency_list_checkbox = QCheckBox("It is a frequency list")
        self.frequency_list_checkbox.setToolTip(format_tooltip("Sample lemmas now, and import their lines later."))

        self.language_field = create_language_field(language)
        self.language_field.setFixedWidth(110)
        format_options = [(title, format_name) for format_name, title in CORPUS_FORMATS.items()]
        self.format_combo = ValueComboBox("Format", self._refresh_preview, [("Detect", None), *format_options])
        self.encoding_combo = create_encoding_combo()
        self.tagger_combo = ValueComboBox("Tagger", self._refresh_preview, _list_tagger_options())

        self.columns_field = _create_option_field("Columns", "word,pos,lemma", max_width=170)
        columns_tooltip = "Name them in order, as in -,word,lemma,pos. A - skips a column."
        self.columns_field.setToolTip(format_tooltip(columns_tooltip))
        self._field_by_option = {
            "columns": self.columns_field,
            "document": _create_option_field("Document", "text", max_width=80),
            "sentence": _create_option_field("Sentence", "s", max_width=80),
            "text_column": _create_option_field("Text column", "text", max_width=140),
        }
        self.preview = CorpusPreviewPanel(self._refresh_preview)

    def _build_layout(self) -> None:
        optional_controls: dict[str, QWidget] = {"tagger": self.tagger_combo, **self._field_by_option}
        self._panel_by_option = {
            option: create_panel(_create_labelled_row(control)) for option, control in optional_controls.items()
        }
        files_row = create_hbox(
            create_label("Corpus"),
            (self.files_field, 1),
            create_button("Files…", self._choose_files),
            create_button("Folder…", self._choose_directory),
            self.frequency_list_checkbox,
        )
        options_row = create_hbox(
            _create_labelled_row(self.language_field),
            _create_labelled_row(self.format_combo),
            _create_labelled_row(self.encoding_combo),
            *self._panel_by_option.values(),
            None,
            spacing=14,
        )
        self.setLayout(create_vbox(files_row, options_row, (self.preview, 1), spacing=10))

    def _choose_files(self) -> None:
        if paths := choose_files(self, "The corpus's files", _FILE_FILTER):
            self.files_field.setText(_PATH_SEPARATOR.join(str(path) for path in paths))

    def _choose_directory(self) -> None:
        if directory := choose_directory(self, "The corpus's folder, or an index"):
            self.files_field.setText(str(directory))

    def _handle_files_changed(self, text: str) -> None:
        """Schedule a preview, except of a directory that is being typed: it may contain a whole disk."""
        is_being_typed = self._previous_files_text.startswith(text[:-1])
        self._previous_files_text = text
        if is_being_typed and any(path.is_dir() for path in self._get_paths()):
            self._preview_timer.stop()
        else:
            self._preview_timer.start()

    def _get_paths(self) -> list[Path]:
        paths = []
        for part in self.files_field.text().split(_PATH_SEPARATOR):
            if path := parse_typed_path(part):
                paths.append(path)
        return paths

    def _get_reader_options(self) -> dict[str, Any]:
        """Return the keyword arguments of `Corpus.preview` and `Corpus.index_for`. None requests detection."""
        options = {
            "language": self.language_field.text().strip() or UNDETERMINED_TAG,
            "tags": self.preview.tag_classes,
            "format": self.format_combo.value,
            "encoding": self.encoding_combo.value,
            "tagger": self.tagger_combo.value,
            "skip_bad_rows": self.preview.skip_checkbox.isChecked(),
        }
        for option, line_edit in self._field_by_option.items():
            options[option] = line_edit.text().strip() or None
        return options

    def _refresh_preview_if_changed(self) -> None:
        if self._get_paths() != self._previewed_paths or self._get_reader_options() != self._previewed_options:
            self._refresh_preview()

    def _refresh_preview(self) -> None:
        paths = self._get_paths()
        self._previewed_paths = paths
        self._previewed_options = self._get_reader_options()
        has_filesystem_root = any(path.parent == path for path in paths)
        if self.frequency_list_checkbox.isChecked():
            self.preview.show_message(_FREQUENCY_LIST_MESSAGE)
        elif not paths or has_filesystem_root:
            self.preview.show_message(_NO_FILES_MESSAGE)
        elif _is_single_index(paths):
            self.preview.show_message(_INDEX_MESSAGE)
        else:
            self.preview.load_preview(paths, self._previewed_options)

    def _stop_language_detection(self) -> None:
        self._should_detect_language = False

    def _show_detected_language(self, result: CorpusPreviewResult | None) -> None:
        """Put the previewed text's language in the field, unless the user has edited it. It affects the lemmas."""
        if not self._should_detect_language or (result is None and self.preview.has_failed):
            return
        tag = result.detect_language() if result else ""
        if result and not tag and self._previewed_paths == self._detected_paths:
            # The files were read again in the detected language, which may split them into other tokens.
            return
        self._detected_paths = self._previewed_paths
        self.language_field.setText("" if tag == UNDETERMINED_TAG else tag or self._initial_language)
        if result:
            self._preview_timer.start()

    def _show_relevant_options(self, result: CorpusPreviewResult | None) -> None:
        """Show the options that apply to the files, have a value or have the focus, with the detected values."""
        options = self._get_reader_options()
        detected_values = result.choices if result else {}
        suggested_option = None
        if result is None and self.preview.has_failed:
            suggested_option = _MAIN_OPTION_BY_FORMAT.get(self.format_combo.value, "columns")
            suggested_option = self.preview.suggested_option or suggested_option
        for option, panel in self._panel_by_option.items():
            detected_value = detected_values.get(option)
            is_applicable = detected_value is not None or option == suggested_option
            has_focus = panel.isAncestorOf(self.focusWidget() or self)
            panel.setVisible(is_applicable or bool(options[option]) or has_focus)
            if detected_value is not None and option in self._field_by_option:
                self._field_by_option[option].setPlaceholderText(detected_value or "none")
