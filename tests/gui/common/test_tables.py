"""Sorting a record table."""

import pytest

from sensetag.gui.common.tables import RecordTable, TableColumn


@pytest.mark.parametrize("ascending_values", [[None, "", "a", "b"], [None, -1, 0, 0.5, 2]], ids=["text", "numbers"])
def test_sort_by_column_orders_missing_values_first_and_then_reverses(qtbot, ascending_values):
    table = RecordTable("Values", [TableColumn("Value", lambda value: value)], sortable=True)
    qtbot.addWidget(table)
    descending_values = ascending_values[::-1]
    table.show_records(descending_values)
    table.sort_by_column(0)
    assert table.records == ascending_values
    table.sort_by_column(0)
    assert table.records == descending_values
