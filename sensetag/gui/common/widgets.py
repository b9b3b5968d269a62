"""Factories and small classes for common widgets. Labels created here never interpret their text as markup."""

import html
from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from sensetag.gui.common.messages import run_with_error_dialog
from sensetag.language.direction import isolate_quoted_text

type LayoutItem = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A widget or layout, optionally with a stretch factor. None is stretchable space."""


def _add_child(box: QBoxLayout, child: QWidget | QLayout, stretch: int) -> None:
    if isinstance(child, QLayout):
        box.addLayout(child, stretch)
    else:
        box.addWidget(child, stretch)


def _populate_box[Box: QBoxLayout](box: Box, items: Iterable[LayoutItem], margin: int, spacing: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for item in items:
        match item:
            case None:
                box.addStretch(1)
            case (child, stretch):
                _add_child(box, child, stretch)
            case _:
                _add_child(box, item, stretch=0)
    return box


def create_hbox(*items: LayoutItem, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    """Create a horizontal layout of `items`. `margin` and `spacing` are in pixels."""
    return _populate_box(QHBoxLayout(), items, margin, spacing)


def create_vbox(*items: LayoutItem, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    """Create a vertical layout of `items`. `margin` and `spacing` are in pixels."""
    return _populate_box(QVBoxLayout(), items, margin, spacing)


def create_panel(layout: QLayout, role: str = "") -> QFrame:
    """Create a frame that contains `layout` and has the style-sheet role `role`."""
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    if role == "banner":
        # A click in a banner must leave the keyboard focus in the view below it.
        for child in frame.findChildren(QPushButton):
            child.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return frame


def set_style_role(widget: QWidget, role: str) -> None:
    """Set the `role` property, which style-sheet rules select on, and restyle `widget` if it has changed."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


class _MessageLabel(QLabel):
    """A label for English text. A `QLabel` would take its direction from a lemma at the start of the text."""

    def setText(self, text: str) -> None:
        """Show `text`, with any right-to-left words in it isolated."""
        super().setText(isolate_quoted_text(text))


def create_label(text: str = "", role: str = "", wrap: bool = False, is_message: bool = True) -> QLabel:
    """Create a plain-text label with the style-sheet role `role`. For a user's own prose, pass `is_message=False`."""
    widget = _MessageLabel() if is_message else QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    return widget


def format_tooltip(text: str) -> str:
    """Escape `text` for use as a tooltip, which Qt interprets as rich text."""
    if not text:
        return ""
    markup = html.escape(text).replace("\n", "<br>")
    return f"<qt>{markup}</qt>"


def escape_mnemonics(text: str) -> str:
    """Escape `&`, which marks a mnemonic in the text of a button or menu."""
    return text.replace("&", "&&")


def create_button(text: str, on_click: Callable[[], object], role: str = "", tooltip: str = "") -> QPushButton:
    """Create a button that calls `on_click` and shows any `SensetagError` that it raises."""
    widget = QPushButton(escape_mnemonics(text))
    widget.setProperty("role", role)
    widget.setToolTip(format_tooltip(tooltip))
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: run_with_error_dialog(widget, on_click))
    return widget


def create_line_edit(name: str, placeholder: str = "", text: str = "") -> QLineEdit:
    """Create a one-line text field. `name` is its accessible name and its default placeholder."""
    widget = QLineEdit(text)
    widget.setAccessibleName(name)
    widget.setPlaceholderText(placeholder or name)
    return widget


def create_text_edit(name: str, text: str = "") -> QPlainTextEdit:
    """Create a multi-line plain-text field with the accessible name `name`. Tab moves the focus."""
    widget = QPlainTextEdit(text)
    widget.setAccessibleName(name)
    widget.setTabChangesFocus(True)
    return widget


class ValueComboBox(QComboBox):
    """A drop-down list of (text, value) options. `on_select` is called when the user selects one."""

    def __init__(self, name: str, on_select: Callable[[], object], options: Iterable[tuple[str, Any]] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(format_tooltip(name))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaxVisibleItems(24)
        self._values: list[Any] = []
        self.set_options(options)
        self.activated.connect(lambda: run_with_error_dialog(self, on_select))

    def set_options(self, options: Iterable[tuple[str, Any]]) -> None:
        """Replace the options. The selected value stays selected if it is among them."""
        previous_value = self.value
        option_list = list(options)
        self.clear()
        self.addItems([text for text, _ in option_list])
        self._values = [value for _, value in option_list]
        self.select_value(previous_value)

    @property
    def value(self) -> Any:
        """The value of the selected option, or None if there are no options."""
        return self._values[self.currentIndex()] if self._values else None

    def select_value(self, value: Any) -> None:
        """Select the option that has `value`, or the first option if none has."""
        index = self._values.index(value) if value in self._values else 0
        self.setCurrentIndex(index)


class IntegerSpinBox(QSpinBox):
    """A fixed-width spin box whose accessible name and tooltip are `name`."""

    def __init__(self, name: str, minimum: int = 0, maximum: int = 2_000_000_000, width: int = 64) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(format_tooltip(name))
        self.setRange(minimum, maximum)
        self.setFixedWidth(width)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Ignore the wheel without the focus, so that scrolling past the box does not change its value."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def set_value_silently(self, value: int) -> None:
        """Set the value without emitting `valueChanged`."""
        if value != self.value():
            self.blockSignals(True)
            self.setValue(value)
            self.blockSignals(False)


class LazyRefreshWidget(QWidget):
    """A widget that defers `refresh_content` until it is visible."""

    _needs_refresh = True

    def mark_stale(self) -> None:
        """Refresh now if the widget is visible, and otherwise when it is next shown."""
        self._needs_refresh = True
        if self.isVisible():
            self.refresh_if_stale()

    def refresh_if_stale(self) -> None:
        """Call `refresh_content` if a refresh is pending, and show any error that it raises."""
        if self._needs_refresh:
            self._needs_refresh = False
            run_with_error_dialog(self, self.refresh_content)

    def showEvent(self, event: QShowEvent) -> None:
        """Run a pending refresh."""
        self.refresh_if_stale()

    def refresh_content(self) -> None:
        """Rebuild the content from the current data."""
        raise NotImplementedError


def create_empty_state(title: str, text: str, *controls: LayoutItem) -> QWidget:
    """Create the placeholder for a view without content: `text` gives the next step, and `controls` perform it."""
    heading = create_label(title, "title")
    body = create_label(text, "muted", wrap=True)
    body.setFixedWidth(480)
    for label in (heading, body):
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    body_row = create_hbox(None, body, None)
    control_row = create_hbox(None, *controls, None)
    return create_panel(create_vbox(None, heading, body_row, control_row, None, spacing=14))


def create_debounce_timer(parent: QWidget, delay_ms: int, action: Callable[[], object]) -> QTimer:
    """Create a timer that calls `action` once, `delay_ms` after it was last started."""
    timer = QTimer(parent)
    timer.setSingleShot(True)
    timer.setInterval(delay_ms)
    timer.timeout.connect(lambda: run_with_error_dialog(parent, action))
    return timer
