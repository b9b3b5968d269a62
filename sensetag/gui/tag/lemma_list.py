"""The list of the project's lemmas, each with its progress."""

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from sensetag.annotation.records import TaggingRate
from sensetag.gui.common import theme
from sensetag.gui.common.tables import ModelIndex, RecordTable, TableColumn
from sensetag.gui.common.text_language import find_text_language
from sensetag.gui.common.widgets import create_label, create_line_edit, create_vbox
from sensetag.language.direction import isolate_direction
from sensetag.records.lexicon import build_lemma_key, sort_lemmas
from sensetag.records.tags import LemmaProgress


def _is_finished(progress: LemmaProgress) -> bool:
    return progress.tagged >= progress.lines


def _paint_labels(painter: QPainter, rect: QRect, metrics: QFontMetrics, progress: LemmaProgress) -> None:
    colours = theme.get_theme_colours()
    if _is_finished(progress):
        count_text = f"✓ {progress.lines}"
        painter.setPen(QColor(colours.good))
    else:
        count_text = f"{progress.tagged}/{progress.lines}"
        painter.setPen(QColor(colours.muted))
    painter.drawText(rect, Qt.AlignmentFlag.AlignRight, count_text)
    available_width = rect.width() - metrics.horizontalAdvance(count_text) - 4
    lemma_text = metrics.elidedText(progress.lemma, Qt.TextElideMode.ElideMiddle, available_width)
    painter.setPen(QColor(colours.text))
    painter.drawText(rect, Qt.AlignmentFlag.AlignLeft, isolate_direction(lemma_text))


def _paint_progress_bar(painter: QPainter, rect: QRect, progress: LemmaProgress) -> None:
    colours = theme.get_theme_colours()
    painter.fillRect(rect, QColor(colours.border))
    filled_rect = QRect(rect)
    filled_rect.setWidth(round(rect.width() * progress.tagged / max(1, progress.lines)))
    colour = colours.good if _is_finished(progress) else colours.accent
    painter.fillRect(filled_rect, QColor(colour))


class _LemmaDelegate(QStyledItemDelegate):
    def __init__(self, lemma_list: LemmaList) -> None:
        super().__init__(lemma_list)
        self._lemma_list = lemma_list

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        """Paint a lemma's name and counts above its progress bar."""
        lemma = self._lemma_list.table.records[index.row()]
        progress = self._lemma_list.progress_by_lemma[lemma]
        text_rect = option.rect.adjusted(8, 5, -8, 0)
        bar_rect = QRect(text_rect.left(), text_rect.bottom() - 6, text_rect.width(), 2)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme.get_theme_colours().selection))
        _paint_labels(painter, text_rect, option.fontMetrics, progress)
        _paint_progress_bar(painter, bar_rect, progress)
        painter.restore()


class LemmaList(QWidget):
    """A searchable list of lemmas, with totals. `done_label` is the word for a completed line."""

    lemma_selected = Signal(object)

    def __init__(self, done_label: str) -> None:
        super().__init__()
        self._done_label = done_label
        self._current_lemma = ""
        self.progress_by_lemma: dict[str, LemmaProgress] = {}
        self.search_field = create_line_edit("Find a lemma")
        self.search_field.setClearButtonEnabled(True)
        self.search_field.textChanged.connect(self._filter_lemmas)
        self.search_field.returnPressed.connect(self._select_first_match)
        self.table = RecordTable("Lemmas", [TableColumn("Lemma", self._describe_lemma)])
        self.table.horizontalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 16)
        self.table.setItemDelegate(_LemmaDelegate(self))
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.record_selected.connect(self.lemma_selected)
        self.total_label = create_label(role="muted", wrap=True)
        self.tagging_rate_label = create_label(role="muted", wrap=True)
        layout = create_vbox(self.search_field, (self.table, 1), self.total_label, self.tagging_rate_label, spacing=4)
        self.setLayout(layout)

    def _describe_lemma(self, lemma: str) -> str:
        progress = self.progress_by_lemma[lemma]
        description = f"{lemma}: {progress.tagged} of {progress.lines} lines {self._done_label}"
        if progress.cell:
            description += f", cell {progress.cell}"
        return description

    def show_progress(self, rows: list[LemmaProgress]) -> None:
        """Replace the listed lemmas with `rows`, in alphabetical order."""
        row_by_lemma = {row.lemma: row for row in rows}
        lemmas = sort_lemmas(row_by_lemma, find_text_language(self))
        self.progress_by_lemma = {lemma: row_by_lemma[lemma] for lemma in lemmas}
        self._filter_lemmas()
        self._show_totals()

    def update_lemma(self, lemma: str, line_count: int, tagged_count: int) -> None:
        """Set the counts of `lemma`, and insert it if it is not listed."""
        progress = self.progress_by_lemma.get(lemma)
        if progress is None:
            new_row = LemmaProgress(lemma=lemma, cell="", lines=line_count, tagged=tagged_count)
            self.show_progress([*self.progress_by_lemma.values(), new_row])
        elif progress.lines != line_count or progress.tagged != tagged_count:
            self.progress_by_lemma[lemma] = progress._replace(lines=line_count, tagged=tagged_count)
            self.table.update(self.table.currentIndex())
            self._show_totals()

    def _show_totals(self) -> None:
        rows = self.progress_by_lemma.values()
        tagged_count = sum(row.tagged for row in rows)
        line_count = sum(row.lines for row in rows)
        self.total_label.setText(f"{tagged_count:,} of {line_count:,} {self._done_label}")

    def show_tagging_rate(self, rate: TaggingRate) -> None:
        """Display `rate` below the totals."""
        self.tagging_rate_label.setText(rate.summary.replace("; ", "\n"))

    def set_current_lemma(self, lemma: str) -> None:
        """Highlight `lemma` without emitting `lemma_selected`."""
        self._current_lemma = lemma
        if lemma in self.table.records:
            self.table.select_row_silently(self.table.records.index(lemma))

    def get_adjacent_lemma(self, offset: int) -> str:
        """Return the lemma at `offset` from the current one, wrapping around."""
        lemmas = list(self.progress_by_lemma)
        index = lemmas.index(self._current_lemma) + offset
        return lemmas[index % len(lemmas)]

    def find_next_unfinished(self) -> str | None:
        """Return the first unfinished lemma at or after the current one, wrapping around, or None."""
        lemmas = list(self.progress_by_lemma)
        start_index = 0
        if self._current_lemma in self.progress_by_lemma:
            start_index = lemmas.index(self._current_lemma)
        for lemma in lemmas[start_index:] + lemmas[:start_index]:
            if not _is_finished(self.progress_by_lemma[lemma]):
                return lemma
        return None

    def focus_search_field(self) -> None:
        """Focus the search field, and select its text."""
        self.search_field.setFocus()
        self.search_field.selectAll()

    def _filter_lemmas(self) -> None:
        """List the lemmas that contain the search text, with prefix matches first."""
        query = build_lemma_key(self.search_field.text(), find_text_language(self))
        matches = [lemma for lemma in self.progress_by_lemma if query in build_lemma_key(lemma)]
        matches.sort(key=lambda lemma: not lemma.startswith(query))
        self.table.show_records(matches)
        self.set_current_lemma(self._current_lemma)

    def _select_first_match(self) -> None:
        if self.table.records:
            lemma = self.table.records[0] if self.search_field.text() else self._current_lemma
            self.search_field.clear()
            self.lemma_selected.emit(lemma)
