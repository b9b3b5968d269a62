"""A dialog of labelled fields, and a field for paths."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QFormLayout, QLayout, QWidget

from sensetag.errors import Cancelled, SensetagError
from sensetag.files.app_paths import parse_typed_path
from sensetag.gui.common.messages import choose_directory, choose_files
from sensetag.gui.common.widgets import create_button, create_hbox, create_label, create_line_edit, create_vbox

_PATH_SEPARATOR = " | "
_MAX_PATHS_TEXT_LENGTH = 10**8


class FormDialog(QDialog):
    """A dialog of `fields`, by label, with a submit button and Cancel.

    If `on_submit` raises `SensetagError`, the message is shown under the fields, which keep their values. Otherwise
    the dialog closes, unless `stays_open` is set: then the task that `on_submit` starts must close it.
    """

    def __init__(
        self,
        parent: QWidget,
        title: str,
        fields: Mapping[str, QWidget | QLayout],
        submit_label: str,
        on_submit: Callable[[], object],
        description: str = "",
        stays_open: bool = False,
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(540)
        self.fields = fields
        self._on_submit = on_submit
        self._stays_open = stays_open
        self._build_layout(title, description, submit_label)
        QShortcut(QKeySequence("Ctrl+Return"), self, self.submit_form)
        first_field = next(iter(fields.values()), None)
        if isinstance(first_field, QWidget):
            first_field.setFocus()

    def _build_layout(self, title: str, description: str, submit_label: str) -> None:
        form = QFormLayout()
        for label, field in self.fields.items():
            form.addRow(create_label(label), field)
        heading = create_label(title, "heading")
        description_label = create_label(description, "muted", wrap=True)
        self.error_label = create_label(role="warning", wrap=True)
        submit_button = create_button(submit_label, self.submit_form, "primary")
        button_row = create_hbox(None, create_button("Cancel", self.reject), submit_button)
        self._main_layout = create_vbox(
            heading, description_label, form, self.error_label, button_row, margin=18, spacing=10
        )
        self.setLayout(self._main_layout)
        description_label.setVisible(bool(description))
        self.error_label.hide()
        submit_button.setDefault(True)

    def add_panel(self, panel: QWidget) -> None:
        """Put `panel` under the fields. It takes the dialog's remaining height."""
        self._main_layout.insertWidget(self._main_layout.indexOf(self.error_label), panel, 1)

    def show_submit_error(self, error: SensetagError) -> None:
        """Show `error` under the fields, unless it is `Cancelled`."""
        self.error_label.setText(str(error))
        self.error_label.setVisible(not isinstance(error, Cancelled))
        # A window does not grow automatically to fit wrapped text.
        self._main_layout.activate()
        required_height = self.heightForWidth(self.width())
        self.resize(self.width(), max(self.height(), required_height))

    def submit_form(self) -> None:
        """Call `on_submit`, and close the dialog or show the error."""
        try:
            self._on_submit()
        except SensetagError as error:
            self.show_submit_error(error)
            return
        if not self._stays_open:
            self.accept()


class PathsField(QWidget):
    """A field for paths, which can be typed, pasted or selected in a file chooser."""

    def __init__(self, name: str, placeholder: str, allow_directories: bool = False) -> None:
        super().__init__()
        self._chooser_title = name
        self.line_edit = create_line_edit(name, placeholder)
        self.line_edit.setMaxLength(_MAX_PATHS_TEXT_LENGTH)
        buttons = [create_button("Files…", self._choose_files)]
        if allow_directories:
            buttons.append(create_button("Folder…", self._choose_directory))
        self.setLayout(create_hbox((self.line_edit, 1), *buttons))
        self.setFocusProxy(self.line_edit)

    def _choose_files(self) -> None:
        self.set_paths(choose_files(self, self._chooser_title))

    def _choose_directory(self) -> None:
        if directory := choose_directory(self, self._chooser_title):
            self.set_paths([directory])

    def set_paths(self, paths: Iterable[Path]) -> None:
        """Show `paths` in the field. If there are none, keep its text."""
        if text := _PATH_SEPARATOR.join(str(path) for path in paths):
            self.line_edit.setText(text)

    @property
    def paths(self) -> list[Path]:
        """The paths in the field, without surrounding quotes and with `~` expanded."""
        paths = []
        for entry in self.line_edit.text().split(_PATH_SEPARATOR):
            if path := parse_typed_path(entry):
                paths.append(path)
        return paths
