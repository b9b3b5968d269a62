"""Sense keys work after a click on any widget of the desk that is not a text field."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QSplitterHandle


def open_tab(user, tab_index):
    tab_bar = user.tag_view.tool_tabs.tabBar()
    user.click_widget(tab_bar, tab_bar.tabRect(tab_index).center())


@pytest.mark.parametrize("tab_index", [0, 1, 3, 4], ids=["context", "rules", "offered", "plot"])
def test_sense_key_tags_after_a_click_in_a_tab(annotator, tab_index):
    open_tab(annotator, tab_index)
    page = annotator.tag_view.tool_tabs.currentWidget()
    position = QPoint(30, page.height() - 30)
    target = page.childAt(position) or page
    annotator.click_widget(target, target.mapFrom(page, position))
    annotator.press_keys("1")
    assert annotator.read_saved_senses(1) == ["money"]
    assert annotator.tag_view.lines.hasFocus()


def test_click_outside_a_text_field_returns_the_focus_to_the_list(annotator):
    view = annotator.tag_view
    handles = [handle for handle in view.findChildren(QSplitterHandle) if handle.isVisible()]
    for widget in (*handles, view.hint_label, view.toolbar.title, view.entry_panel, view.tool_tabs.tabBar()):
        annotator.click_widget(view.toolbar.search_field)
        annotator.click_widget(widget, QPoint(1, 1))
        assert view.lines.hasFocus(), widget


@pytest.mark.parametrize("key", ["Ctrl+F", "Ctrl+L", "Ctrl+R", "Ctrl+Shift+R", "Ctrl+K"])
def test_escape_returns_the_focus_to_the_list(annotator, key):
    annotator.press_keys(key, "Esc")
    assert annotator.tag_view.lines.hasFocus()
