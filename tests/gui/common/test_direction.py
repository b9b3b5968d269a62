"""The painted order of numbers and English messages in a right-to-left project, as Qt lays them out."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextLayout, QTextOption
from PySide6.QtWidgets import QStyleOptionViewItem

from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.text_language import set_text_language
from sensetag.gui.common.widgets import create_label
from sensetag.gui.tag.sort_menu import format_sort_order
from sensetag.records.desk import SortOrder


def assert_painted_in_order(text, parts, direction=Qt.LayoutDirection.LeftToRight):
    """Assert that the `parts` of `text` are painted from left to right in a paragraph with `direction`."""
    option = QTextOption()
    option.setTextDirection(direction)
    layout = QTextLayout(text)
    layout.setTextOption(option)
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    x_coordinates = [line.cursorToX(text.index(part) + 1)[0] for part in parts]
    assert x_coordinates == sorted(x_coordinates)


@pytest.mark.parametrize(
    ("text", "is_message", "parts"),
    [
        ("17% → 90%", False, ["17", "90"]),
        ("72–78%", False, ["72", "78"]),
        ("كتاب: 12 and 34", True, ["كتاب", "12", "34"]),
        ("preceded by “ظهر”", True, ["preceded", "ظهر"]),
        ("ظهر قال كتب", False, ["كتب", "قال", "ظهر"]),
    ],
)
def test_cell_order_in_arabic_project(qtbot, text, is_message, parts):
    table = RecordTable("Values", [TableColumn("Value", str, is_message=is_message)])
    qtbot.addWidget(table)
    set_text_language(table, "ar")
    table.show_records([text])
    option = QStyleOptionViewItem()
    table.itemDelegate().initStyleOption(option, table.model().index(0, 0))
    assert_painted_in_order(option.text, parts)


def test_label_that_starts_with_lemma_runs_from_left_to_right(qtbot):
    label = create_label("✓ كتاب.n is finished. Enter goes on to قلم.n.")
    qtbot.addWidget(label)
    assert_painted_in_order(label.text(), ["كتاب", "finished", "قلم"], Qt.LayoutDirection.LayoutDirectionAuto)


@pytest.mark.parametrize(("is_right_to_left", "expected"), [(False, "Right 2"), (True, "Left 2")])
def test_sort_label_names_painted_side(is_right_to_left, expected):
    assert format_sort_order(SortOrder.parse_spec("R2"), is_right_to_left) == expected
