"""The form for choosing a dictionary."""

from collections import Counter
from functools import partial
from pathlib import Path

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QRadioButton

from sensetag.api import Project
from sensetag.api.dictionaries import wordnets
from sensetag.api.previews import preview_dictionary
from sensetag.errors import SensetagError
from sensetag.files.app_paths import parse_typed_path
from sensetag.gui.common.messages import choose_directory, choose_file, show_error
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import (
    ValueComboBox,
    create_button,
    create_debounce_timer,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
)
from sensetag.gui.setup.attach_notes import AttachNotes, list_sense_changes
from sensetag.gui.setup.sense_map_dialog import SenseMapDialog
from sensetag.gui.setup.source_forms import AttachRunner, AttachTask, SourceForm, create_encoding_combo
from sensetag.gui.setup.source_preview import SENSE_COLUMNS, SourcePreviewPanel
from sensetag.inventory.records import AmbiguousSensesError, SenseMapping
from sensetag.language.rules import get_language
from sensetag.language.tags import ENGLISH_TAG, UNDETERMINED_TAG
from sensetag.progress import Progress
from sensetag.records.entries.wordnet import WordnetInfo
from sensetag.records.lexicon import DictionaryInfo

_SCAN_DEBOUNCE_MILLISECONDS = 400
_FILE_FILTER = (
    "Dictionaries (*.csv *.tsv *.txt *.xlsx *.xls *.ods *.xml *.tei *.lift *.jsonl *.json *.lmf *.tab *.map "
    "*.gz *.xz *.zip *.tgz *.tar);;All files (*)"
)
_WORDNET_DESCRIPTION = "English nouns, verbs, adjectives and adverbs, with WordNet's sense keys."
_CUSTOM_FILE_DESCRIPTION = (
    "A table (CSV, TSV or a spreadsheet) has a row for each sense, under headings such as Headword and Definition. "
    "It may also have Part of speech, Sense (1, 1a, 2) and Example.\n"
    "A wordnet may be in any language: a WN-LMF or OMW file, or a folder in Princeton's format. "
    "TEI (Lex-0, FreeDict), LIFT (FieldWorks, WeSay), Wiktionary (kaikki.org) and Senseval files are read too."
)
_NONE_INSTALLED_MESSAGE = "The Python package wn has none on this computer."


def _indent_layout(layout: QLayout) -> QLayout:
    layout.setContentsMargins(22, 0, 0, 2)
    return layout


def _list_wordnet_options(wordnet_infos: list[WordnetInfo]) -> list[tuple[str, str]]:
    """Return each wordnet's label and id. A label includes the id if its title is not unique."""
    title_counts = Counter(info.title for info in wordnet_infos)
    options = []
    if any(info.extends == wordnet_infos[0].id for info in wordnet_infos):
        options.append((f"{wordnet_infos[0].title} with its extensions", ""))
    for info in wordnet_infos:
        label = info.title
        if title_counts[info.title] > 1:
            label += f", {info.id}"
        options.append((label, info.id))
    return options


def _should_preselect_wordnet(current_dictionary: DictionaryInfo | None, language: str) -> bool:
    if current_dictionary:
        return current_dictionary.wordnet == "wordnet"
    return get_language(language).primary_subtag in (ENGLISH_TAG, UNDETERMINED_TAG)


class DictionaryForm(SourceForm):
    """A choice between WordNet 3.0, the user's own file, and a wordnet installed with wn."""

    title = "Dictionary"
    dialog_size = (980, 660)

    def __init__(self, current_dictionary: DictionaryInfo | None = None, language: str = "") -> None:
        super().__init__()
        self._current_dictionary = current_dictionary
        self._language = language
        self._installed_runner = BackgroundRunner(self)
        self._scan_runner = BackgroundRunner(self)
        self._sense_map_dialog: SenseMapDialog | None = None
        self._scan_timer = create_debounce_timer(self, _SCAN_DEBOUNCE_MILLISECONDS, self._scan_path)

        self.current_dictionary_label = create_label(wrap=True)
        self.wordnet_radio = QRadioButton("WordNet 3.0")

        self.custom_file_radio = QRadioButton("A dictionary or wordnet of my own")
        self.file_field = create_line_edit("Dictionary file", "A dictionary's file or folder")
        self.file_field.textChanged.connect(self._handle_path_changed)
        self.encoding_combo = create_encoding_combo()
        self.encoding_combo.activated.connect(self._scan_path)
        self.file_contents_label = create_label(role="muted")
        self.file_wordnet_combo = ValueComboBox("Which of its wordnets", self._select_file_wordnet)
        self.preview = SourcePreviewPanel(SENSE_COLUMNS, "The first senses are shown here, as they will be read.")
        self.custom_file_radio.toggled.connect(self.preview.setEnabled)

        self.installed_wordnet_radio = QRadioButton("A wordnet installed with wn")
        self.installed_wordnet_combo = ValueComboBox(
            "Installed wordnets", lambda: self.installed_wordnet_radio.setChecked(True)
        )
        self._installed_status_label = create_label("Looking…", "muted")

        self._build_layout()
        self.select_default_source(current_dictionary, language)
        if current_dictionary:
            self.current_dictionary_label.setText(f"Now in use: {current_dictionary.summary}")
        else:
            self.current_dictionary_label.hide()
        self.installed_wordnet_radio.setEnabled(False)
        self.installed_wordnet_combo.hide()
        self._show_file_wordnets([])

    def select_default_source(self, current_dictionary: DictionaryInfo | None, language: str) -> None:
        """Select WordNet 3.0 if it suits the project, and otherwise the user's own file."""
        self._language = language
        self.preview.setEnabled(not _should_preselect_wordnet(current_dictionary, language))
        if _should_preselect_wordnet(current_dictionary, language):
            self.wordnet_radio.setChecked(True)
            self.setFocusProxy(self.wordnet_radio)
        else:
            self.custom_file_radio.setChecked(True)
            self.setFocusProxy(self.file_field)

    def build_attach_task(self, sense_map: Path | SenseMapping | None = None) -> AttachTask:
        """Return a task that attaches the chosen dictionary, and returns its summary, its notes and its changes."""
        inventory = self._get_inventory()
        options = {"encoding": self.encoding_combo.value, **self.preview.reader_options}

        def attach_dictionary(project: Project, progress: Progress) -> AttachNotes:
            report = project.attach(inventory=inventory, sense_map=sense_map, progress=progress, **options)
            changes = report.senses
            dictionary = project.info().dictionary
            if dictionary is None or changes is None:
                return AttachNotes()
            notes = [dictionary.summary, *dictionary.notes, changes.summary, *changes.notes]
            return AttachNotes(list(filter(None, notes)), list_sense_changes(changes), report.warning)

        return attach_dictionary

    def offer_row_skipping(self) -> str:
        """Show the control that skips bad rows, and return a sentence that names it."""
        return self.preview.offer_row_skipping()

    def handle_attach_error(self, run_task: AttachRunner, error: SensetagError) -> None:
        """Ask for the successors that are uncertain, and attach again with the answers. Show any other error."""
        if not isinstance(error, AmbiguousSensesError):
            if self._sense_map_dialog:
                show_error(self._sense_map_dialog, error)
            else:
                super().handle_attach_error(run_task, error)
            return
        if self._sense_map_dialog is None:
            self._sense_map_dialog = SenseMapDialog(self, partial(self._attach_with_map, run_task))
            self._sense_map_dialog.finished.connect(self._release_sense_map_dialog)
        self._sense_map_dialog.show_questions(error)
        self._sense_map_dialog.open()

    def hideEvent(self, event: QHideEvent) -> None:
        """Close the sense map dialog with the form's own dialog, once the dictionary is attached."""
        super().hideEvent(event)
        if self._sense_map_dialog and not event.spontaneous():
            self._sense_map_dialog.accept()

    def _attach_with_map(self, run_task: AttachRunner, sense_map: Path | SenseMapping) -> None:
        run_task(self.build_attach_task(sense_map), self._sense_map_dialog or self)

    def _release_sense_map_dialog(self) -> None:
        self._sense_map_dialog = None

    def showEvent(self, event: QShowEvent) -> None:
        """List the installed wordnets in the background."""
        super().showEvent(event)
        self._installed_runner.run_task(
            lambda _: wordnets(),
            self._show_installed_wordnets,
            lambda error: self._show_installed_wordnets([], str(error)),
        )

    def _build_layout(self) -> None:
        file_row = create_hbox(
            (self.file_field, 1),
            create_button("File…", self._choose_file),
            create_button("Folder…", self._choose_directory),
            create_label("Encoding"),
            self.encoding_combo,
        )
        contents_row = create_hbox(self.file_contents_label, self.file_wordnet_combo, None)
        wordnet_row = create_hbox(self.wordnet_radio, create_label(_WORDNET_DESCRIPTION, "muted"), None)
        file_details = create_vbox(create_label(_CUSTOM_FILE_DESCRIPTION, "muted", wrap=True), file_row, contents_row)
        installed_row = create_hbox(
            self.installed_wordnet_radio, self.installed_wordnet_combo, (self._installed_status_label, 1)
        )
        layout = create_vbox(
            self.current_dictionary_label,
            wordnet_row,
            installed_row,
            self.custom_file_radio,
            _indent_layout(file_details),
            (self.preview, 1),
        )
        self.setLayout(layout)

    def _show_installed_wordnets(self, wordnet_infos: list[WordnetInfo], error_message: str = "") -> None:
        self.installed_wordnet_combo.set_options((info.title, f"wn:{info.id}") for info in wordnet_infos)
        self.installed_wordnet_combo.setVisible(bool(wordnet_infos))
        self.installed_wordnet_radio.setEnabled(bool(wordnet_infos))
        if wordnet_infos:
            self._installed_status_label.clear()
        else:
            self._installed_status_label.setText(error_message or _NONE_INSTALLED_MESSAGE)
        self._installed_status_label.setWordWrap(bool(error_message))

    def _get_path(self) -> Path | None:
        return parse_typed_path(self.file_field.text())

    def _handle_path_changed(self) -> None:
        self.custom_file_radio.setChecked(True)
        self._scan_runner.cancel_task()
        self._show_file_wordnets([])
        self.preview.clear_preview()
        self._scan_timer.stop()
        # A directory is scanned only when chosen in the dialog: a partly typed path may contain a whole disk.
        path = self._get_path()
        # A language or a wordnet's id may follow the file's name, after `#`.
        if path and (path.is_file() or Path(str(path).rpartition("#")[0]).is_file()):
            self._scan_timer.start()

    def _scan_path(self) -> None:
        """Preview the entered path, and list its wordnets. Only the preview shows errors."""
        if path := self._get_path():
            self._load_preview()
            encoding = self.encoding_combo.value
            self._scan_runner.run_task(
                lambda _: wordnets(path, encoding=encoding), self._show_file_wordnets, lambda error: None
            )

    def _select_file_wordnet(self) -> None:
        self.custom_file_radio.setChecked(True)
        self._load_preview()

    def _load_preview(self) -> None:
        read_preview = partial(
            preview_dictionary,
            self._get_file_inventory(),
            encoding=self.encoding_combo.value,
            language=self._language,
            replaces=self._current_dictionary,
        )
        self.preview.load_preview(read_preview)

    def _show_file_wordnets(self, wordnet_infos: list[WordnetInfo]) -> None:
        options = []
        match wordnet_infos:
            case []:
                text = ""
            case [info]:
                text = f"It holds {info.title}."
            case _:
                text = f"It holds {len(wordnet_infos)} wordnets. Use"
                options = _list_wordnet_options(wordnet_infos)
        self.file_wordnet_combo.set_options(options)
        self.file_wordnet_combo.setVisible(bool(options))
        self.file_contents_label.setText(text)
        self.file_contents_label.setVisible(bool(text))

    def _choose_file(self) -> None:
        if path := choose_file(self, "The dictionary", _FILE_FILTER):
            self.file_field.setText(str(path))

    def _choose_directory(self) -> None:
        if directory := choose_directory(self, "The dictionary's folder"):
            self.file_field.setText(str(directory))
            self._scan_path()

    def _get_inventory(self) -> str | Path:
        """Return the `inventory` argument of `Project.attach`."""
        if self.installed_wordnet_radio.isChecked():
            return str(self.installed_wordnet_combo.value)
        if not self.custom_file_radio.isChecked():
            return "wordnet"
        return self._get_file_inventory()

    def _get_file_inventory(self) -> Path:
        path = self._get_path()
        if path is None:
            raise SensetagError("No dictionary is selected. Choose the dictionary's file.")
        if wordnet_id := self.file_wordnet_combo.value:
            return Path(f"{path}#{wordnet_id}")
        return path
