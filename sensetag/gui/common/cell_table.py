"""A read-only grid whose cells are activated by a click or by Enter."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTableWidget


class CellTable(QTableWidget):
    """A subclass fills the cells and implements `activate_cell`."""

    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.cellClicked.connect(self.activate_cell)

    def activate_cell(self, row_index: int, column_index: int, /) -> None:
        """Respond to a click or Enter on a cell."""
        raise NotImplementedError

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Activate the current cell on Enter."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentRow() >= 0:
            self.activate_cell(self.currentRow(), self.currentColumn())
        else:
            super().keyPressEvent(event)
