"""The toolbar above the concordance: the lemma, its progress, and the filter, sort and page controls."""

from collections import defaultdict
from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from sensetag.gui.common.widgets import (
    ValueComboBox,
    create_button,
    create_debounce_timer,
    create_hbox,
    create_label,
    create_line_edit,
)
from sensetag.gui.tag.desk import Desk
from sensetag.gui.tag.sort_menu import SortMenu, format_sort_order
from sensetag.records.desk import NO_LINE_FILTER, LineFilter, SortOrder
from sensetag.records.formatting import CTRL_KEY_LABEL
from sensetag.records.tags import ORIGINS
from sensetag.records.text.lines import Line

type _FilterOption = tuple[str, LineFilter]

_MAX_METADATA_VALUE_COUNT = 30
_MAX_TITLE_WIDTH = 260
_SEARCH_DELAY_MS = 150


def _list_metadata_options(lines: Iterable[Line]) -> list[_FilterOption]:
    """Return an option for each value of each metadata field, except fields with too many values to list."""
    values_by_field = defaultdict(set)
    for line in lines:
        for field, value in line.document.metadata.items():
            values_by_field[field].add(value)
    options = []
    for field, values in values_by_field.items():
        if len(values) > _MAX_METADATA_VALUE_COUNT:
            continue
        for value in sorted(values):
            line_filter = LineFilter(metadata=((field, value),))
            options.append((f"{field}: {value}", line_filter))
    return options


def _list_filter_options(desk: Desk) -> list[_FilterOption]:
    options = [
        ("All lines", NO_LINE_FILTER),
        ("Untagged", LineFilter(untagged=True)),
        ("Flagged unsure", LineFilter(unsure=True)),
        ("With a note", LineFilter(noted=True)),
    ]
    for sense_id, chip in desk.lines.chips.items():
        options.append((f"Sense {chip.title}", LineFilter(sense=sense_id)))
    for origin, label in ORIGINS.items():
        options.append((label.capitalize(), LineFilter(origin=origin)))
    return options + _list_metadata_options(desk.sheet.lines)


class DeskToolbar(QWidget):
    """Shows and changes the desk's filter, order and mode. `done_label` is the word for a completed line."""

    def __init__(self, desk: Desk, done_label: str) -> None:
        super().__init__()
        self._desk = desk
        self._done_label = done_label
        self.title = create_label(role="title")
        self.count_label = create_label(role="muted")
        self.count_label.setMinimumWidth(1)
        self.count_label.setIndent(6)
        self._create_filter_controls()
        self.sort_button = QPushButton()
        self.sort_button.setAccessibleName("Sort")
        self.sort_button.setMenu(SortMenu(desk, self.sort_button))
        page_tooltip = f"Group lines by proposal, and accept a screenful at a time ({CTRL_KEY_LABEL}P)"
        self.page_mode_button = create_button("Pages", desk.toggle_pages, tooltip=page_tooltip)
        self.page_mode_button.setCheckable(True)
        controls = (self.filter_combo, self.sort_button, self.page_mode_button)
        for control in controls:
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(create_hbox(self.title, (self.count_label, 1), self.search_field, *controls, spacing=6))
        desk.sheet_opened.connect(self._show_lemma)
        desk.changed.connect(self._show_desk_state)

    def _create_filter_controls(self) -> None:
        self.search_field = create_line_edit("Find in the lines", "Find text")
        self.search_field.setMaximumWidth(120)
        search_timer = create_debounce_timer(self, _SEARCH_DELAY_MS, self._apply_filter)
        self.search_field.textEdited.connect(lambda: search_timer.start())
        self.search_field.returnPressed.connect(self._desk.lines.setFocus)
        self.filter_combo = ValueComboBox("Which lines to show", self._handle_filter_selected)
        self.filter_combo.setMaximumWidth(9 * self.fontMetrics().height())
        self.filter_combo.view().setMinimumWidth(300)

    def focus_search_field(self) -> None:
        """Focus the search field, and select its text."""
        self.search_field.setFocus()
        self.search_field.selectAll()

    def open_filter_list(self) -> None:
        """Open the drop-down list of filters."""
        self.filter_combo.showPopup()

    def _apply_filter(self) -> None:
        line_filter: LineFilter = self.filter_combo.value
        self._desk.set_line_filter(line_filter._replace(text=self.search_field.text()))

    def _handle_filter_selected(self) -> None:
        self._apply_filter()
        self._desk.lines.setFocus()

    def _show_lemma(self) -> None:
        metrics = self.title.fontMetrics()
        self.title.setText(metrics.elidedText(self._desk.sheet.lemma, Qt.TextElideMode.ElideMiddle, _MAX_TITLE_WIDTH))
        self.filter_combo.set_options(_list_filter_options(self._desk))

    def _show_desk_state(self) -> None:
        desk = self._desk
        self.count_label.setText(f"{desk.sheet.tagged_count} of {len(desk.sheet.lines)} {self._done_label}")
        self.filter_combo.select_value(desk.line_filter._replace(text=""))
        if not self.search_field.hasFocus():
            self.search_field.setText(desk.line_filter.text)
        order_label = format_sort_order(SortOrder.parse_spec(desk.order), desk.lines.is_right_to_left)
        self.sort_button.setText(f"{order_label}  ")
        self.sort_button.setEnabled(not desk.is_showing_page)
        self.page_mode_button.setChecked(desk.is_page_mode)
        self.page_mode_button.setEnabled(desk.sheet.proposal_provider.settings.enabled)
