"""A row of a table's columns, each with its heading, its first cells and a list of roles."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QWidget

from sensetag.gui.common.widgets import (
    ValueComboBox,
    create_hbox,
    create_label,
    create_panel,
    create_vbox,
    format_tooltip,
)
from sensetag.records.table_options import IGNORED_ROLE, METADATA_ROLE, ColumnReference, LayoutColumn, TableLayout

type ColumnsByRole = dict[str, list[ColumnReference]]

_COLUMN_WIDTH = 132
_EXAMPLE_COUNT = 2
_SHARED_ROLES = (IGNORED_ROLE, METADATA_ROLE, "examples")
"""The roles that several columns may have."""
_TITLE_BY_ROLE = {
    "class": "Word class",
    "left": "Left context",
    "right": "Right context",
    "sentence2": "Second sentence",
    "start2": "Second start",
    "end2": "Second end",
    IGNORED_ROLE: "(not used)",
}


class ColumnStrip(QScrollArea):
    """Shows a `TableLayout`. When the user changes a role, `on_assign` receives the roles of all the columns."""

    def __init__(self, on_assign: Callable[[ColumnsByRole], object]) -> None:
        super().__init__()
        self._on_assign = on_assign
        self._table_layout = TableLayout()
        self.role_combos: list[ValueComboBox] = []
        self.setAccessibleName("Columns")
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_layout(self, table_layout: TableLayout) -> None:
        """Show the columns. If only their roles have changed, the widgets stay, and so does the focus."""
        contents = [(column.heading, column.examples) for column in table_layout.columns]
        previous_contents = [(column.heading, column.examples) for column in self._table_layout.columns]
        self._table_layout = table_layout
        if contents != previous_contents:
            self._build_columns()
        options = [(_TITLE_BY_ROLE.get(role, role.capitalize()), role) for role in table_layout.roles]
        for combo, column in zip(self.role_combos, table_layout.columns, strict=True):
            combo.set_options(options)
            combo.select_value(column.role)
        self.setVisible(bool(table_layout.columns))

    def _build_columns(self) -> None:
        self.role_combos = []
        panels = [self._build_column(index, column) for index, column in enumerate(self._table_layout.columns)]
        content = create_panel(create_hbox(*panels, None))
        self.setWidget(content)
        self.setFixedHeight(content.sizeHint().height() + self.horizontalScrollBar().sizeHint().height())
        previous_widget: QWidget = self
        for combo in self.role_combos:
            # A new widget is otherwise last in the dialog's tab order.
            _insert_in_tab_order(previous_widget, combo)
            previous_widget = combo

    def _build_column(self, index: int, column: LayoutColumn) -> QWidget:
        title = column.heading or f"Column {index + 1}"
        combo = ValueComboBox(f"Role of {title}", partial(self._assign_role, index))
        self.role_combos.append(combo)
        examples = (*column.examples, *[""] * _EXAMPLE_COUNT)[:_EXAMPLE_COUNT]
        example_labels = [self._create_cell_label(example, "muted") for example in examples]
        panel = create_panel(create_vbox(self._create_cell_label(title, "strong"), combo, *example_labels, spacing=3))
        panel.setFixedWidth(_COLUMN_WIDTH)
        return panel

    def _create_cell_label(self, text: str, role: str) -> QLabel:
        single_line = " ".join(text.split())
        label = create_label(
            self.fontMetrics().elidedText(single_line, Qt.TextElideMode.ElideRight, _COLUMN_WIDTH - 8), role
        )
        label.setToolTip(format_tooltip(text))
        return label

    def _assign_role(self, changed_index: int) -> None:
        """Take the chosen role from any other column that has it, unless it can be shared."""
        chosen_role = self.role_combos[changed_index].value
        free_role = METADATA_ROLE if METADATA_ROLE in self._table_layout.roles else IGNORED_ROLE
        columns_by_role: ColumnsByRole = {}
        for index, (combo, column) in enumerate(zip(self.role_combos, self._table_layout.columns, strict=True)):
            if index != changed_index and combo.value == chosen_role and chosen_role not in _SHARED_ROLES:
                combo.select_value(free_role)
            columns_by_role.setdefault(combo.value, []).append(column.reference)
        self._on_assign(columns_by_role)


def _insert_in_tab_order(previous_widget: QWidget, widget: QWidget) -> None:
    """Put `widget` after `previous_widget`. Qt ignores the request while that one takes no focus."""
    focus_policy = previous_widget.focusPolicy()
    previous_widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    QWidget.setTabOrder(previous_widget, widget)
    previous_widget.setFocusPolicy(focus_policy)
