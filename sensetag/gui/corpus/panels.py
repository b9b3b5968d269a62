"""The side panels of the Corpus view: the frequency list and the collocates."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from sensetag.corpus.records import DEFAULT_WINDOW_TOKENS, Collocate
from sensetag.errors import SensetagError
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.tasks import BackgroundRunner, TaskFunction
from sensetag.gui.common.widgets import ValueComboBox, create_hbox, create_label, create_line_edit, create_vbox
from sensetag.progress import Progress
from sensetag.records.formatting import format_count
from sensetag.records.lexicon import WORD_CLASSES

if TYPE_CHECKING:
    from sensetag.corpus.searching import SearchResults
    from sensetag.index.frequency import FrequencyList

_COUNT_COLUMN_INDEX = 1
_COUNT_COLUMN_PADDING_PIXELS = 16
_MIN_FITTED_COUNT = 10_000
"""The count column is at least wide enough for this number."""

_WORD_CLASS_OPTIONS = [
    ("All words", ""),
    *((f"{name.title()}s", word_class) for word_class, name in WORD_CLASSES.items()),
]
_WINDOW_OPTIONS = [
    *((f"±{size}", (size, size)) for size in (1, 2, 3, DEFAULT_WINDOW_TOKENS, 10)),
    *((f"{size} left", (size, 0)) for size in (1, 3)),
    *((f"{size} right", (0, size)) for size in (1, 3)),
]
"""Each value is the number of tokens to the left and to the right of a hit."""

_FREQUENCY_COLUMNS = [
    TableColumn("Lemma", lambda entry: entry.lemma),
    TableColumn("Uses", lambda entry: entry.frequency, width=66, numeric=True),
]
_COLLOCATE_COLUMNS = [
    TableColumn("Collocate", lambda collocate: collocate.lemma),
    TableColumn(
        "Times",
        lambda collocate: collocate.count,
        width=52,
        numeric=True,
        tooltip="How often it stands in the window of a hit",
    ),
    TableColumn(
        "logDice",
        lambda collocate: collocate.log_dice,
        width=40,
        numeric=True,
        tooltip="14 for words that only occur together",
        formatter="{:.1f}".format,
    ),
]


class _CountPanel(QWidget):
    """A table of lemmas and counts, with a word class filter and a status line."""

    def __init__(self, table: RecordTable, on_word_class_changed: Callable[[], None]) -> None:
        super().__init__()
        self.table = table
        self.task_runner = BackgroundRunner(self)
        self.status_label = create_label(role="muted", wrap=True)
        self.word_class_combo = ValueComboBox("Word class", on_word_class_changed, _WORD_CLASS_OPTIONS)

    def _show_records(self, records: Sequence[object], max_count: int, selected_index: int | None = None) -> None:
        self.table.show_records(records, selected_index)
        widest_text = f"{max(max_count, _MIN_FITTED_COUNT):,}"
        text_width = self.fontMetrics().horizontalAdvance(widest_text)
        self.table.setColumnWidth(_COUNT_COLUMN_INDEX, text_width + _COUNT_COLUMN_PADDING_PIXELS)

    def _show_error(self, error: SensetagError) -> None:
        self.status_label.setText(str(error))


class FrequencyPanel(_CountPanel):
    """The corpus's frequency list, filtered by text and word class."""

    def __init__(self) -> None:
        super().__init__(RecordTable("Frequency list", _FREQUENCY_COLUMNS), self._apply_filters)
        self._frequency_list: FrequencyList | None = None
        self.filter_field = create_line_edit("Filter the lemmas", "Filter")
        self.filter_field.textEdited.connect(self._apply_filters)
        filter_row = create_hbox((self.filter_field, 1), self.word_class_combo, spacing=4)
        self.setLayout(create_vbox(filter_row, (self.table, 1), self.status_label))

    def load_frequencies(self, task: TaskFunction, *later_tasks: TaskFunction) -> None:
        """Run the tasks in order, and show each one's `FrequencyList`. Each is more complete than the previous."""

        def show_list(frequency_list: FrequencyList) -> None:
            self._frequency_list = frequency_list
            self._apply_filters()
            if later_tasks:
                self.load_frequencies(*later_tasks)

        self.status_label.setText("Counting…")
        self.task_runner.run_task(task, show_list, self._show_error)

    def _apply_filters(self) -> None:
        if self._frequency_list is None:
            return
        entries = self._frequency_list.filter_lemmas(self.word_class_combo.value, self.filter_field.text())
        max_frequency = entries[0].frequency if entries else 0
        selected_index = None
        if selected_entry := self.table.selected_record:
            selected_index = entries.find_lemma_index(selected_entry.lemma)
        self._show_records(entries, max_frequency, selected_index)
        self.status_label.setText(format_count(len(entries), "lemma"))


class CollocatePanel(_CountPanel):
    """The collocates of a search's hits."""

    def __init__(self) -> None:
        super().__init__(RecordTable("Collocates", _COLLOCATE_COLUMNS, sortable=True), self._load_collocates)
        self._search: SearchResults | None = None
        self.window_combo = ValueComboBox(
            "How many words from the hit, within its sentence", self._load_collocates, _WINDOW_OPTIONS
        )
        self.window_combo.select_value((DEFAULT_WINDOW_TOKENS, DEFAULT_WINDOW_TOKENS))
        filter_row = create_hbox(self.window_combo, (self.word_class_combo, 1), spacing=4)
        self.setLayout(create_vbox(filter_row, (self.table, 1), self.status_label))

    def set_search(self, search: SearchResults | None) -> None:
        """Count the collocates of `search` in the background, or clear the table if it is None."""
        self._search = search
        self._load_collocates()

    def cancel_counting(self) -> None:
        """Stop counting collocates, if that is in progress."""
        if self.task_runner.is_busy:
            self.task_runner.cancel_task()
            self.status_label.setText("Stopped.")

    def _load_collocates(self) -> None:
        self.task_runner.cancel_task()
        self.table.show_records([])
        search = self._search
        if search is None:
            self.status_label.clear()
            return
        window = self.window_combo.value
        word_class = self.word_class_combo.value

        def count_collocates(progress: Progress) -> list[Collocate]:
            return search.collocates(window, word_class=word_class, progress=progress)

        self.status_label.setText("Counting…")
        self.task_runner.run_task(count_collocates, self._show_collocates, self._show_error)

    def _show_collocates(self, collocates: list[Collocate]) -> None:
        max_count = max((collocate.count for collocate in collocates), default=0)
        self._show_records(collocates, max_count)
        self.table.scrollToTop()
        self.status_label.setText("Pick one to see its lines." if collocates else "No collocates.")
