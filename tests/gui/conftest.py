import gc

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QMessageBox

from sensetag import Project
from sensetag.gui.common import preferences, theme
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.shell.main_window import MainWindow
from sensetag.gui.tag import line_list
from sensetag.gui.tag.suggestion_updater import SuggestionUpdater


class GuiDriver:
    """Drives the window with key and mouse events, sent to the focus widget."""

    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = None

    def launch_app(self, path=None):
        self.window = MainWindow(path and Project(path))
        self.window.resize(1366, 740)
        self.window.show()
        self.wait_until_idle()
        return self

    def quit_app(self):
        self.wait_until_idle()
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.window = None

    def restart_app(self):
        path = self.window.page.project.path
        self.quit_app()
        return self.launch_app(path)

    def _is_idle(self):
        updaters = self.window.findChildren(SuggestionUpdater)
        if self.window.isVisible() and any(updater.is_update_pending for updater in updaters):
            return False
        return not any(runner.is_busy for runner in self.window.findChildren(BackgroundRunner))

    def wait_until_idle(self):
        """Wait for background work, then activate the modal dialog or the window."""
        for _ in range(3):
            QApplication.processEvents()
            self.qtbot.waitUntil(self._is_idle, timeout=90_000)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if not self.active_window.isActiveWindow():
            self.active_window.activateWindow()
            self.qtbot.waitUntil(self.active_window.isActiveWindow)

    @property
    def active_window(self):
        return QApplication.activeModalWidget() or self.window

    @property
    def tag_view(self):
        return self.window.page.get_view("Tag")

    def get_view(self, name):
        return self.window.page.get_view(name)

    def press_keys(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(
                self.active_window.focusWidget() or self.active_window,
                combination.key(),
                combination.keyboardModifiers(),
            )
            if self.window.isVisible():
                self.wait_until_idle()

    def type_text(self, text):
        for character in text:
            QTest.keyClicks(self.active_window.focusWidget(), character)
            QApplication.processEvents()
        self.wait_until_idle()

    def fill_field(self, field, text):
        self.click_widget(field)
        self.press_keys("Ctrl+A")
        self.type_text(str(text))

    def click_widget(self, target, position=None, modifiers=Qt.KeyboardModifier.NoModifier):
        """Click `target`: a widget, or the text of a button in the active window."""
        if isinstance(target, str):
            buttons = self.active_window.findChildren(QAbstractButton)
            [target] = [button for button in buttons if button.isVisible() and button.text() == target]
        assert target.isVisible()
        assert target.isEnabled()
        QTest.mouseClick(target, Qt.MouseButton.LeftButton, modifiers, position or target.rect().center())
        self.wait_until_idle()

    def click_row(self, view, row_index, modifiers=Qt.KeyboardModifier.NoModifier):
        self.click_widget(view.viewport(), view.visualRect(view.model().index(row_index, 0)).center(), modifiers)

    def trigger_menu_action(self, text):
        actions = []
        for menu_action in self.window.menuBar().actions():
            actions += menu_action.menu().actions()
        [action] = [action for action in actions if action.text() == text]
        assert action.isEnabled()
        action.trigger()
        self.wait_until_idle()

    def answer_message_box(self, answer="OK"):
        """Click the button `answer` in the open message box, and return the box's text."""
        assert isinstance(self.active_window, QMessageBox)
        text = self.active_window.text()
        self.click_widget(answer)
        return text

    def read_saved_tags(self):
        """Return the stored tag of each listed line."""
        sheet = self.tag_view.desk.sheet
        with Project(self.window.page.project.path) as stored:
            saved = {row.line.id: row.tag for row in stored.lines(sheet.lemma, sheet.annotator)}
        return [saved[line.id] for line in self.tag_view.lines.displayed_lines]

    def read_saved_senses(self, count):
        return ["+".join(tag.senses) for tag in self.read_saved_tags()[:count]]


@pytest.fixture(autouse=True)
def empty_recent_projects():
    """Otherwise a pack would open in an earlier test's copy of the tutorial."""
    preferences.set_preference("recent", "")


@pytest.fixture(autouse=True)
def disable_reading_delays(monkeypatch):
    """Tests press keys faster than anyone reads. Tests of the delays set them themselves."""
    monkeypatch.setattr(line_list, "REJECTED_KEY_SECONDS", 0)
    monkeypatch.setattr(line_list, "PAGE_READING_SECONDS", 0)
    monkeypatch.setattr(line_list, "TYPE_AHEAD_SECONDS", 0)


@pytest.fixture
def restore_text_size(qapp):
    yield
    preferences.set_preference("text size", qapp.font().pointSize() + 1)


@pytest.fixture(scope="session")
def themed(qapp):
    theme.apply_system_theme(qapp)


@pytest.fixture
def user(qtbot, themed):
    gc.disable()
    driver = GuiDriver(qtbot)
    yield driver
    if driver.window:
        assert not isinstance(driver.active_window, QMessageBox), driver.active_window.text()
        driver.quit_app()
    gc.enable()
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


@pytest.fixture
def annotator(user, project):
    """A driver whose window is at the first line of bank.n in the tutorial."""
    return user.launch_app(project.path)
