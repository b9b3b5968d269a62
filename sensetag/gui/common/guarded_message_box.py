"""Message boxes that keys typed ahead cannot answer."""

import time

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from sensetag.gui.common.messages import Answers, run_with_error_dialog

KEYBOARD_IDLE_SECONDS = 1.5

_KEY_EVENT_TYPES = (QEvent.Type.ShortcutOverride, QEvent.Type.Shortcut, QEvent.Type.KeyPress, QEvent.Type.KeyRelease)


class _KeyFilteringBox(QMessageBox):
    """Drops every key event until the keyboard has been idle for `KEYBOARD_IDLE_SECONDS`.

    A key meant for the next line must neither close the box nor reach the window behind it.
    """

    def __init__(self, parent: QWidget, icon: QMessageBox.Icon, text: str, answers: Answers) -> None:
        super().__init__(icon, "sensetag", text, parent=parent.window())
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setOption(QMessageBox.Option.DontUseNativeDialog)
        self._actions_by_button = {}
        for label, action in answers.items():
            button = self.addButton(label, QMessageBox.ButtonRole.ActionRole)
            self._actions_by_button[button] = action
        self.finished.connect(self._run_answer)
        self._last_key_time = time.monotonic()
        if application := QApplication.instance():
            application.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Consume key events until the keyboard has been idle."""
        if event.type() not in _KEY_EVENT_TYPES:
            return False
        if time.monotonic() - self._last_key_time > KEYBOARD_IDLE_SECONDS:
            self._remove_key_filter()
            return False
        self._last_key_time = time.monotonic()
        event.accept()
        return True

    def _remove_key_filter(self) -> None:
        if application := QApplication.instance():
            application.removeEventFilter(self)

    def _run_answer(self) -> None:
        self._remove_key_filter()
        window = self.parentWidget()
        for button, action in self._actions_by_button.items():
            if window and button is self.clickedButton():
                run_with_error_dialog(window, action)


class GuardedMessageBox(_KeyFilteringBox):
    """Reports a failure. It opens at once, and its first answer is the default."""

    def __init__(self, parent: QWidget, text: str, answers: Answers, details: str = "") -> None:
        super().__init__(parent, QMessageBox.Icon.Critical, text, answers)
        self.setDetailedText(details)
        ok_button = self.addButton(QMessageBox.StandardButton.Ok)
        self.setEscapeButton(ok_button)
        self.setDefaultButton(next(iter(self._actions_by_button), ok_button))
        self.open()
        QApplication.beep()


class ConfirmationBox(_KeyFilteringBox):
    """Asks before a bulk edit. It opens at once.

    Cancel is the default, and no answer has a mnemonic, because letters are sense keys.
    """

    def __init__(self, parent: QWidget, text: str, answers: Answers) -> None:
        super().__init__(parent, QMessageBox.Icon.Question, text, answers)
        cancel_button = self.addButton(QMessageBox.StandardButton.Cancel)
        self.setEscapeButton(cancel_button)
        self.setDefaultButton(cancel_button)
        self.open()


def is_error_box_visible(window: QWidget) -> bool:
    """Return whether `window` is showing a `GuardedMessageBox`."""
    return any(box.isVisible() for box in window.findChildren(GuardedMessageBox))
