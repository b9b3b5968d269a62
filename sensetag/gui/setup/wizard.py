"""Create a project in three steps: corpus, dictionary, grid."""

from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QStackedWidget, QWidget

from sensetag.api import Project
from sensetag.errors import Cancelled, SensetagError
from sensetag.files.app_paths import parse_typed_path
from sensetag.gui.common.messages import choose_save_path, get_default_directory, show_message
from sensetag.gui.common.public_data import run_with_data_prompt
from sensetag.gui.common.tasks import ResultHandler, TaskFunction
from sensetag.gui.common.text_language import set_text_language
from sensetag.gui.common.widgets import (
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    create_panel,
    create_vbox,
    set_style_role,
)
from sensetag.gui.sample.editor import SchemeEditor
from sensetag.gui.sample.view import show_sample_summary
from sensetag.gui.setup.attach_notes import AttachNotes, show_notes_in_label
from sensetag.gui.setup.corpus_form import CorpusForm
from sensetag.gui.setup.dictionary_form import DictionaryForm
from sensetag.gui.setup.source_forms import AttachTask, SourceForm
from sensetag.progress import Progress
from sensetag.sampling.records import Sample

_PROJECT_SUFFIX = ".sensetag"
_MAX_NOTE_COUNT = 4
_SKIP_TOOLTIP = "A project can also start from ready-made lines, with no corpus or dictionary."


class _Step(IntEnum):
    """The wizard's steps. Each value is the index of the step's page."""

    CORPUS = 0
    DICTIONARY = 1
    GRID = 2


class _StepResult(NamedTuple):
    project: Project
    notes: AttachNotes


def _find_unused_path() -> Path:
    directory = get_default_directory()
    path = directory / f"My project{_PROJECT_SUFFIX}"
    copy_number = 1
    while path.exists():
        copy_number += 1
        path = directory / f"My project {copy_number}{_PROJECT_SUFFIX}"
    return path


def _create_project(path: Path, attach_source: AttachTask, progress: Progress) -> _StepResult:
    """Create a project at `path` and attach a source to it. If that fails, delete the new file."""
    project = Project.new(path)
    try:
        notes = attach_source(project, progress)
    except BaseException:
        project.close()
        path.unlink()
        raise
    return _StepResult(project=project, notes=notes)


class NewProjectWizard(QDialog):
    """Creates the project file at the first step, and adds to it at each later step.

    Closing the wizard before any step has succeeded leaves no file. Closing it later passes the project, as far
    as it is set up, to `show_project`.
    """

    def __init__(self, parent: QWidget, show_project: Callable[[Project], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("New project")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._parent_window = parent
        self._show_project = show_project
        self.project: Project | None = None
        self.editor: SchemeEditor | None = None

        self.file_field = create_line_edit("Project file", text=str(_find_unused_path()))
        self.corpus_form = CorpusForm()
        self.dictionary_form = DictionaryForm()
        choose_button = create_button("Choose…", self._choose_project_path)
        path_row = create_hbox(create_label("Save the project as"), (self.file_field, 1), choose_button)
        self._path_panel = create_panel(path_row)
        self._pages = QStackedWidget()
        self._pages.addWidget(create_panel(create_vbox((self.corpus_form, 1), self._path_panel, spacing=12)))
        self._pages.addWidget(self.dictionary_form)
        self._step_labels = {step: create_label(f"{step + 1}  {step.name.title()}") for step in _Step}
        self.message_label = create_label(wrap=True)
        self.coverage_label = create_label(role="warning", wrap=True)

        self.back_button = create_button("Back", lambda: self.show_step(self._pages.currentIndex() - 1))
        self.skip_button = create_button("Skip", self._skip_step, tooltip=_SKIP_TOOLTIP)
        self.next_button = create_button("Next", self._submit_step, "primary")
        self.next_button.setDefault(True)
        self._close_button = create_button("Cancel", self.reject)

        header = create_hbox(create_label("New project", "title"), None, *self._step_labels.values(), spacing=22)
        button_row = create_hbox(self._close_button, None, self.back_button, self.skip_button, self.next_button)
        self.setLayout(
            create_vbox(
                header, (self._pages, 1), self.coverage_label, self.message_label, button_row, margin=18, spacing=14
            )
        )
        self.resize(1160, 660)
        self.message_label.hide()
        self.show_step(_Step.CORPUS)

    def done(self, result: int) -> None:
        """Close the wizard, and pass the project, if one was created, to `show_project`."""
        super().done(result)
        if project := self.project:
            self.project = None
            self._show_project(project)

    def _choose_project_path(self) -> None:
        file_name = Path(self.file_field.text()).name
        if path := choose_save_path(self, "Save the project as", file_name, "sensetag projects (*.sensetag)"):
            self.file_field.setText(str(path))

    def _get_project_path(self) -> Path:
        path = parse_typed_path(self.file_field.text())
        if path is None:
            raise SensetagError("The project's path is empty. Enter the file to save the project as.")
        file_name = str(path).removesuffix(_PROJECT_SUFFIX) + _PROJECT_SUFFIX
        return get_default_directory() / file_name

    def _set_message(self, text: str, role: str = "muted") -> None:
        self.message_label.setText(text)
        self.message_label.setToolTip("")
        self.message_label.setVisible(bool(text))
        set_style_role(self.message_label, role)

    def show_step(self, step_index: int) -> None:
        """Show the step at `step_index`. For a project without frequencies, the grid step closes the wizard."""
        if step_index == _Step.GRID and self.project:
            if not self.project.info().can_sample:
                self._finish_without_grid()
                return
            self._load_editor(self.project)
        self._pages.setCurrentIndex(step_index)
        self._update_controls(_Step(step_index))

    def _finish_without_grid(self) -> None:
        notes = self.message_label.text()
        self.accept()
        if notes:
            show_message(self._parent_window, "Dictionary", notes)

    def _load_editor(self, project: Project) -> None:
        if self.editor is None:
            self.editor = SchemeEditor(project)
            self._pages.addWidget(self.editor)
            self.setGeometry(self._parent_window.geometry().adjusted(16, 16, -16, -16))
        self.editor.reload_grid()

    def _update_controls(self, current_step: _Step) -> None:
        for step, label in self._step_labels.items():
            set_style_role(label, "strong" if step == current_step else "muted")
        self._path_panel.setEnabled(self.project is None)
        # On an earlier step, the warning would seem to be about the source that is being previewed.
        self.coverage_label.setVisible(current_step == _Step.GRID and bool(self.coverage_label.text()))
        self._close_button.setText("Finish later" if self.project else "Cancel")
        self.back_button.setEnabled(current_step != _Step.CORPUS)
        self.skip_button.setVisible(current_step != _Step.GRID)
        self.next_button.setText("Draw the sample" if current_step == _Step.GRID else "Next")
        focus_widget = self._get_form(current_step) or self.next_button
        focus_widget.setFocus()

    def _get_form(self, step: _Step) -> SourceForm | None:
        match step:
            case _Step.CORPUS:
                return self.corpus_form
            case _Step.DICTIONARY:
                return self.dictionary_form
            case _Step.GRID:
                return None

    def _skip_step(self) -> None:
        language = self.corpus_form.get_named_language() if self.project is None else None

        def set_language(project: Project, progress: Progress) -> AttachNotes:
            if language:
                project.attach(language=language, progress=progress)
            return AttachNotes()

        self._run_attach_task("Making the project", set_language)

    def _submit_step(self) -> None:
        step = _Step(self._pages.currentIndex())
        if form := self._get_form(step):
            self._run_form_task(form, form.build_attach_task())
        elif self.editor:
            self._run_task("Drawing the sample", self.editor.build_sampling_task(), self._handle_sample_drawn)

    def _run_task(self, title: str, task: TaskFunction, on_success: ResultHandler) -> None:
        self._set_message("")
        run_with_data_prompt(self, title, task, on_success, self._show_error)

    def _show_error(self, error: SensetagError) -> None:
        form = self._get_form(_Step(self._pages.currentIndex()))
        if form and form.prompt_for_options(lambda task, _: self._run_form_task(form, task), error):
            return
        if form:
            error = form.reword_error(error)
        text = "" if isinstance(error, Cancelled) else str(error)
        self._set_message(text, "warning")

    def _run_form_task(self, form: SourceForm, attach_source: AttachTask) -> None:
        self._run_attach_task(f"Reading the {form.title.lower()}", attach_source)

    def _run_attach_task(self, title: str, attach_source: AttachTask) -> None:
        project = self.project
        path = self._get_project_path()

        def run_step(progress: Progress) -> _StepResult:
            if project is None:
                return _create_project(path, attach_source, progress)
            notes = attach_source(project, progress)
            return _StepResult(project=project, notes=notes)

        self._run_task(title, run_step, self._handle_step_finished)

    def _handle_step_finished(self, result: _StepResult) -> None:
        if self.project is None:
            self.dictionary_form.select_default_source(None, result.project.language)
        self.project = result.project
        set_text_language(self, result.project.language)
        show_notes_in_label(self.message_label, result.notes.messages, _MAX_NOTE_COUNT)
        self.coverage_label.setText(result.notes.warning)
        self.show_step(self._pages.currentIndex() + 1)

    def _handle_sample_drawn(self, sample: Sample) -> None:
        self.accept()
        if sample.shortfalls:
            show_sample_summary(self._parent_window, sample)
