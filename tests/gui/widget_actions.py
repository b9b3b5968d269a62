"""Actions on particular kinds of widget, for tests that drive the window."""

from PySide6.QtCore import QPoint

from sensetag.gui.common.tables import RecordTable

_CHECKBOX_INDICATOR_X = 8


def toggle_checkbox(user, checkbox):
    """Click the indicator of `checkbox`. The widget's centre may be beyond its clickable text."""
    user.click_widget(checkbox, QPoint(_CHECKBOX_INDICATOR_X, checkbox.height() // 2))


def select_tab(user, tab_bar, tab_index):
    """Click the tab at `tab_index`."""
    user.click_widget(tab_bar, tab_bar.tabRect(tab_index).center())


def read_row_texts(table: RecordTable, row_index):
    """Return the text that each column of `table` displays at `row_index`."""
    model = table.model()
    return [model.data(model.index(row_index, column_index)) for column_index in range(model.columnCount())]
