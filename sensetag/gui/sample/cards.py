"""The widgets inside a sampling grid: one for a cell, and one for a total."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QProgressBar

from sensetag.gui.common.widgets import (
    IntegerSpinBox,
    create_hbox,
    create_label,
    create_vbox,
    format_tooltip,
    set_style_role,
)
from sensetag.records.formatting import format_count, format_percent
from sensetag.records.sampling import Cell, CellProgress, CellTotals

_STATISTICS_TOOLTIP = "Agreement between annotators; the mean share of the commonest sense"
_MILLION = 1_000_000
_MAX_QUOTA = 99_999
_MAX_LINES_PER_LEMMA = 99_999


def _format_size(lemma_count: int, token_count: int) -> str:
    if token_count >= _MILLION:
        token_text = f"{token_count / _MILLION:.2f}M tokens"
    else:
        token_text = format_count(token_count, "token")
    return f"{format_count(lemma_count, 'lemma')}\n{token_text}"


def is_cell_short(cell: Cell, progress: CellProgress | None) -> bool:
    """Return whether too few lemmas can be drawn in `cell`, and the sample does not already meet its quota."""
    sampled_count = progress.sampled if progress else 0
    return bool(cell.shortfall) and sampled_count < cell.quota


def _format_eligible_count(cell: Cell, progress: CellProgress | None) -> str:
    if not cell.lemmas and not cell.quota:
        return ""
    text = f"{cell.eligible:,} can be drawn"
    if is_cell_short(cell, progress):
        return f"⚠ only {text}"
    if cell.shortfall and progress:
        return f"{progress.sampled:,} already drawn"
    return text


def _format_statistics(progress: CellProgress) -> str:
    parts = []
    if progress.agreement is not None:
        parts.append(f"agree {format_percent(progress.agreement)}")
    if progress.dominance is not None:
        parts.append(f"top {format_percent(progress.dominance)}")
    return ", ".join(parts)


class CellCard(QFrame):
    """One cell: its size, its editable quota and lines per lemma, and its tagging progress."""

    clicked = Signal()

    def __init__(self, cell_name: str) -> None:
        super().__init__()
        self.name_label = create_label(cell_name, "heading")
        self.size_label = create_label(role="muted")
        self.size_label.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.line_total_label = create_label()
        self.line_total_label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.quota_spin_box = IntegerSpinBox(f"{cell_name}: lemmas to draw", maximum=_MAX_QUOTA, width=48)
        self.lines_spin_box = IntegerSpinBox(f"{cell_name}: lines per lemma", 1, _MAX_LINES_PER_LEMMA, width=54)
        self.eligible_label = create_label()
        self.progress_bar = QProgressBar(textVisible=False)
        self.progress_bar.setAccessibleName(f"{cell_name}: lines tagged")
        self.progress_label = create_label(role="muted")
        self.statistics_label = create_label(role="muted")
        self.statistics_label.setToolTip(format_tooltip(_STATISTICS_TOOLTIP))
        self.statistics_label.setMinimumWidth(1)

        title_row = create_hbox(self.name_label, None, self.size_label)
        quota_row = create_hbox(
            self.quota_spin_box, create_label("×"), self.lines_spin_box, (self.line_total_label, 1), spacing=3
        )
        progress_row = create_hbox((self.progress_bar, 1), self.progress_label)
        layout = create_vbox(
            title_row, quota_row, self.eligible_label, progress_row, self.statistics_label, None, spacing=0
        )
        layout.setContentsMargins(6, 2, 6, 2)
        self.setLayout(layout)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_cell(self, cell: Cell, is_selected: bool) -> None:
        """Show the size and quota of `cell`."""
        self.size_label.setText(_format_size(cell.lemmas, cell.tokens))
        self.quota_spin_box.set_value_silently(cell.quota)
        self.lines_spin_box.set_value_silently(cell.lines_per_lemma)
        self.line_total_label.setText(f"= {cell.lines:,}")
        set_style_role(self, "chosen" if is_selected else "card")

    def show_progress(self, cell: Cell, progress: CellProgress | None) -> None:
        """Show any shortfall of `cell`, and its tagging progress if it has lines."""
        shortfall = cell.shortfall if is_cell_short(cell, progress) else None
        self.eligible_label.setText(_format_eligible_count(cell, progress))
        self.setToolTip(format_tooltip(shortfall or ""))
        set_style_role(self.eligible_label, "warning" if shortfall else "muted")
        if progress is None or not progress.lines:
            self._set_progress_visible(False)
            return
        self._set_progress_visible(True)
        self.progress_bar.setRange(0, progress.lines)
        self.progress_bar.setValue(progress.tagged)
        self.progress_bar.setToolTip(f"{progress.tagged:,} of {progress.lines:,} lines tagged")
        self.progress_label.setText(f"{100 * progress.tagged // progress.lines}% done")
        self.statistics_label.setText(_format_statistics(progress))

    def _set_progress_visible(self, is_visible: bool) -> None:
        for widget in (self.progress_bar, self.progress_label, self.statistics_label):
            widget.setVisible(is_visible)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Emit `clicked`."""
        self.clicked.emit()


class TotalsCard(QFrame):
    """The totals of a row, a column or a whole grid."""

    def __init__(self) -> None:
        super().__init__()
        self._size_label = create_label(role="muted")
        self._size_label.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._quota_label = create_label(role="strong")
        self._quota_label.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setLayout(create_vbox(self._size_label, self._quota_label, None, margin=2, spacing=0))

    def show_totals(self, cells: Sequence[Cell]) -> None:
        """Show the sums over `cells`."""
        totals = CellTotals.from_cells(cells)
        self._size_label.setText(_format_size(totals.lemmas, totals.tokens))
        self._quota_label.setText(f"draw {totals.quota:,}\n{format_count(totals.lines, 'line')}")
