"""The panel beside the concordance: the lead's guidelines, the dictionary entry and the escapes."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QFont, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QScrollArea, QWidget

from sensetag.gui.common.forms import FormDialog
from sensetag.gui.common.guidelines import open_guidelines_dialog
from sensetag.gui.common.widgets import create_button, create_hbox, create_label, create_line_edit, create_vbox
from sensetag.gui.tag.desk import Desk
from sensetag.gui.tag.panels.sense_list import PinnedExample, SenseList
from sensetag.records.desk import LineFilter
from sensetag.records.lexicon import ESCAPES
from sensetag.records.text.layout import to_single_line

_MAX_GUIDELINES_HEIGHT = 160
_MIN_GUIDELINES_WIDTH = 300
_EXAMPLE_CONTEXT_TOKEN_COUNT = 7


class EntryPanel(QWidget):
    """Shows the open lemma's senses, with their keys and counts."""

    sense_clicked = Signal(str, bool)
    """Forwards `SenseList.sense_clicked` from both lists."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.sense_list = self._create_sense_list("Dictionary entry")
        self.escape_list = self._create_sense_list("Escapes")
        self.escape_list.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.guidelines_label = create_label(role="note", wrap=True, is_message=False)
        self.guidelines_label.setAccessibleName("Guidelines")
        self._guidelines_area = QScrollArea(widgetResizable=True)
        self._guidelines_area.setWidget(self.guidelines_label)
        add_button = create_button("Add a sense…", self.add_sense, "flat")
        self._guidelines_button = create_button("Guidelines…", self.edit_guidelines, "flat")
        for widget in (self._guidelines_area, add_button, self._guidelines_button):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button_row = create_hbox(add_button, None, self._guidelines_button)
        layout = create_vbox(self._guidelines_area, (self.sense_list, 1), self.escape_list, button_row, spacing=5)
        self.setLayout(layout)
        desk.sheet_opened.connect(self.show_entry)

    def _create_sense_list(self, accessible_name: str) -> SenseList:
        sense_list = SenseList(accessible_name)
        sense_list.sense_clicked.connect(self.sense_clicked)
        sense_list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        sense_list.customContextMenuRequested.connect(partial(self._show_sense_menu, sense_list))
        return sense_list

    def set_text_font(self, font: QFont) -> None:
        """Set the font of both lists. The next `show_entry` applies it."""
        self.sense_list.text_font = font
        self.escape_list.text_font = font

    def show_entry(self) -> None:
        """Display the open sheet's senses and guidelines."""
        chips = list(self._desk.lines.chips.values())
        sense_count = len(chips) - len(ESCAPES)
        self.sense_list.show_chips(chips[:sense_count])
        self.escape_list.show_chips(chips[sense_count:])
        self._fit_escape_list()
        self._guidelines_button.setVisible(self._desk.session.info.for_lead)
        self._show_guidelines()

    def _show_guidelines(self) -> None:
        project_guidelines, lemma_guidelines = self._desk.sheet.guidelines
        text = "\n".join(filter(None, (lemma_guidelines, project_guidelines)))
        self.guidelines_label.setText(text)
        self._guidelines_area.setVisible(bool(text))
        text_width = max(self.width(), _MIN_GUIDELINES_WIDTH) - 4
        text_height = self.guidelines_label.heightForWidth(text_width)
        self._guidelines_area.setFixedHeight(min(_MAX_GUIDELINES_HEIGHT, text_height + 2))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Refit the escape list, whose text wraps."""
        self._fit_escape_list()

    def _fit_escape_list(self) -> None:
        row_count = len(self.escape_list.chips)
        content_height = sum(self.escape_list.sizeHintForRow(index) for index in range(row_count))
        self.escape_list.setFixedHeight(content_height + 4)

    def show_counts_and_highlights(self, highlighted_ids: tuple[str, ...]) -> None:
        """Refresh the counts and the pinned examples, and highlight the senses in `highlighted_ids`."""
        sheet = self._desk.sheet
        examples = []
        for sense_id, line in sheet.list_examples():
            text = "".join(line.split_at_keyword(_EXAMPLE_CONTEXT_TOKEN_COUNT))
            examples.append(PinnedExample(sense_id=sense_id, text=to_single_line(text).strip()))
        self.sense_list.show_pinned_examples(examples)
        counts = sheet.count_senses()
        for sense_list in (self.sense_list, self.escape_list):
            sense_list.show_counts_and_highlights(counts, highlighted_ids)

    def filter_by_sense(self, sense_id: str) -> None:
        """Display only the lines that are tagged with `sense_id`."""
        self._desk.set_line_filter(LineFilter(sense=sense_id))

    def _show_sense_menu(self, sense_list: SenseList, position: QPoint) -> None:
        index = sense_list.indexAt(position)
        if not index.isValid():
            return
        chip = sense_list.chips[index.row()]
        menu = QMenu(self)
        menu.addAction(f"Review this sense's lines\t/ {chip.key}", partial(self.filter_by_sense, chip.sense.id))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(sense_list.viewport().mapToGlobal(position))

    def add_sense(self) -> None:
        """Open the dialog that adds a sense to the open lemma."""
        gloss_field = create_line_edit("Meaning", "What it means")
        name_field = create_line_edit("Short name", "Optional")
        title = f"Add a sense to {self._desk.sheet.lemma}"
        save_sense = partial(self._save_new_sense, gloss_field, name_field)
        FormDialog(self, title, {"Meaning": gloss_field, "Short name": name_field}, "Add", save_sense).open()

    def _save_new_sense(self, gloss_field: QLineEdit, name_field: QLineEdit) -> None:
        desk = self._desk
        change = desk.sheet.add_sense(gloss_field.text(), name_field.text())
        desk.apply_saved_change(change)
        chip = desk.lines.chips[desk.sheet.senses[-1].id]
        desk.session.message_posted.emit(f"Press {chip.key} to give a line the new sense.")
        self.sense_list.scrollToBottom()

    def edit_guidelines(self) -> None:
        """Open the editor of the project's and the open lemma's guidelines."""
        open_guidelines_dialog(self, self._desk.session.project, self._desk.sheet.lemma, self._reload_guidelines)

    def _reload_guidelines(self) -> None:
        project = self._desk.session.project
        sheet = self._desk.sheet
        sheet.guidelines = [project.guidelines(), project.guidelines(sheet.lemma)]
        self.show_entry()
