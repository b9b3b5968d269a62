"""Import ready-made lines: tables, concordances from other tools, and gold standards."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from sensetag.errors import BadRowError, ReaderOptionError, SensetagError
from sensetag.gui.common.forms import FormDialog, PathsField
from sensetag.gui.common.messages import ask_question, show_error, show_message
from sensetag.gui.common.public_data import run_with_data_prompt
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tasks import ErrorHandler
from sensetag.gui.common.widgets import create_debounce_timer, create_hbox, create_label, create_line_edit
from sensetag.gui.setup.language_dialog import create_language_field, get_changed_language
from sensetag.gui.setup.source_forms import create_encoding_combo
from sensetag.gui.setup.source_preview import LINE_COLUMNS, SourcePreviewPanel
from sensetag.importing.records import ImportDecisionError
from sensetag.progress import Progress
from sensetag.records.tags import ImportReport

_DESCRIPTION = (
    "A table of concordance lines, or of sentences with offsets or a marked keyword; a concordance from AntConc, "
    "Sketch Engine, KonText or CQPweb; a gold standard from Senseval, SemCor or the unified all-words sets; or an "
    "export of sensetag's. A key, sense map or dictionary among the files is used too."
)
_PREVIEW_DEBOUNCE_MILLISECONDS = 400
_WITHDRAWAL_HINT = "To take this import out again, withdraw it in Review → History."


def run_import(
    parent: QWidget,
    session: ProjectSession,
    files: str | Sequence[Path],
    on_success: Callable[[], object] | None = None,
    on_error: ErrorHandler | None = None,
    **import_options: Any,
) -> None:
    """Import `files` behind a progress dialog, then reload the project and show the report.

    `files` and `import_options` are passed to `Project.import_files`. If the import would replace or dispute tags, the
    user is asked how to repeat it.
    """
    # `on_success` may close a dialog that is `parent`, so the report needs a parent that outlives it.
    report_parent = parent.parentWidget() if parent.isWindow() else parent
    project = session.project

    def import_files(progress: Progress) -> ImportReport:
        return project.import_files(files, progress=progress, **import_options)

    def show_report(report: ImportReport) -> None:
        if on_success:
            on_success()
        session.reload_project()
        paragraphs = [report.summary, *report.warnings]
        if report.lines or report.tags or report.replaced:
            paragraphs.append(_WITHDRAWAL_HINT)
        show_message(report_parent, "Import", "\n\n".join(paragraphs))

    def repeat_import(**changed_options: Any) -> None:
        run_import(parent, session, files, on_success, on_error, **(import_options | changed_options))

    def handle_error(error: SensetagError) -> None:
        if isinstance(error, ImportDecisionError):
            _ask_for_decision(parent, error, repeat_import)
        elif on_error:
            on_error(error)
        else:
            show_error(parent, error)

    run_with_data_prompt(parent, "Importing", import_files, show_report, handle_error)


def _ask_for_decision(parent: QWidget, error: ImportDecisionError, repeat_import: Callable[..., None]) -> None:
    """Offer each remedy for `error`. `repeat_import` takes the options to change."""
    answers = {}
    paragraphs = [error.problem]
    if error.suggested_annotator:
        answers["Add as another annotator"] = partial(repeat_import, annotator=error.suggested_annotator)
        paragraphs.append(f"As another annotator's, the tags would be under the name “{error.suggested_annotator}”.")
    if error.can_replace:
        answers["Replace the earlier tags"] = partial(repeat_import, replace=True)
    ask_question(parent, "Import", "\n\n".join(paragraphs), answers)


class ImportDialog(FormDialog):
    """The import form, with a preview of the lines."""

    def __init__(self, parent: QWidget, session: ProjectSession) -> None:
        self._session = session
        self.files_field = PathsField("Files", "Files, a folder or a zip archive", allow_directories=True)
        self.key_field = PathsField("Key", "If the tags are in a file of their own")
        self._sense_map_field = PathsField("Sense map", "Optional")
        self.annotator_field = create_line_edit("Annotator", "Whose the tags are, if the files do not say")
        self._lemma_field = create_line_edit("Lemma", "If the files do not say, such as bank.n")
        self._language_field = create_language_field(session.info.language)
        self._encoding_combo = create_encoding_combo()
        self.independent_box = QCheckBox("Count every row: the annotator did not see the exported senses")
        fields: dict[str, QWidget | QLayout] = {
            "Files": self.files_field,
            "Key": create_hbox((self.key_field, 1), create_label("Sense map"), (self._sense_map_field, 1)),
            "Lemma": create_hbox(
                (self._lemma_field, 2),
                create_label("Language"),
                (self._language_field, 1),
                create_label("Encoding"),
                self._encoding_combo,
            ),
            "Annotator": create_hbox((self.annotator_field, 1), self.independent_box),
        }
        title = "Import lines and tags"
        super().__init__(parent, title, fields, "Import", self._start_import, _DESCRIPTION, stays_open=True)
        self.preview = SourcePreviewPanel(LINE_COLUMNS, "The first lines are shown here, as they will be read.")
        self.add_panel(self.preview)
        self.resize(980, 660)

        self._preview_timer = create_debounce_timer(self, _PREVIEW_DEBOUNCE_MILLISECONDS, self.load_preview)
        self.files_field.line_edit.textChanged.connect(self._handle_files_changed)
        self._lemma_field.textChanged.connect(lambda: self._preview_timer.start())
        self._encoding_combo.activated.connect(self.load_preview)
        self.finished.connect(self.preview.clear_preview)

    def load_preview(self) -> None:
        """Preview the files, with the lemma and the encoding that the form has now."""
        self._preview_timer.stop()
        if paths := self.files_field.paths:
            self.preview.load_preview(partial(self._session.project.preview_import, paths, **self._get_file_options()))

    def _handle_files_changed(self) -> None:
        self.preview.clear_preview()
        self._preview_timer.stop()
        # A partly typed path may be a directory that contains a whole disk.
        is_typed = self.files_field.line_edit.isModified()
        if not is_typed or all(path.is_file() for path in self.files_field.paths):
            self._preview_timer.start()

    def _get_file_options(self) -> dict[str, Any]:
        return {"lemma": self._lemma_field.text().strip() or None, "encoding": self._encoding_combo.value}

    def _start_import(self) -> None:
        self.error_label.hide()
        if not (self.files_field.paths or self.key_field.paths or self._sense_map_field.paths):
            raise SensetagError("No file is selected. Choose the files to import.")
        run_import(
            self,
            self._session,
            self.files_field.paths,
            on_success=self.accept,
            on_error=self._show_import_error,
            annotator=self.annotator_field.text().strip() or None,
            key=self.key_field.paths,
            sense_map=self._sense_map_field.paths,
            language=get_changed_language(self._language_field, self._session.info.language),
            independent=self.independent_box.isChecked(),
            **self._get_file_options(),
            **self.preview.reader_options,
        )

    def _show_import_error(self, error: SensetagError) -> None:
        """Show `error`. If a reader option resolves it, the preview has the controls."""
        if isinstance(error, ReaderOptionError):
            self.load_preview()
            error = SensetagError(f"Nothing was imported. {error.description}")
        elif isinstance(error, BadRowError):
            error = SensetagError(f"{error} {self.preview.offer_row_skipping()}")
        self.show_submit_error(error)


def open_import_dialog(parent: QWidget, session: ProjectSession, initial_paths: Sequence[Path] = ()) -> None:
    """Open the import form, with `initial_paths` filled in."""
    dialog = ImportDialog(parent, session)
    dialog.files_field.set_paths(initial_paths)
    dialog.load_preview()
    dialog.open()
