"""The dialog in which an annotator says that a line's keyword belongs to a phrasal verb or an idiom."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QVBoxLayout, QWidget

from sensetag.errors import SensetagError
from sensetag.gui.common.context_view import ContextPane
from sensetag.gui.common.forms import FormDialog
from sensetag.gui.common.text_language import find_text_language
from sensetag.gui.common.widgets import create_line_edit
from sensetag.records.lexicon import Sense
from sensetag.records.text.lines import Line

_CONTEXT_HEIGHT = 130
_LIST_HEIGHT = 260
_WIDTH = 760


class PhraseDialog(FormDialog):
    """Lists the senses of the dictionary's phrases that fit `line`, and takes a phrase that the dictionary lacks.

    Args:
        parent: The desk's widget.
        line: The line to tag.
        senses: The result of `Project.list_phrase_senses`.
        tag_sense: Takes the id of one of `senses`.
        tag_new_phrase: Takes the typed phrase and its gloss.
    """

    def __init__(
        self,
        parent: QWidget,
        line: Line,
        senses: Sequence[Sense],
        tag_sense: Callable[[str], None],
        tag_new_phrase: Callable[[str, str], None],
    ) -> None:
        self._senses = senses
        self._tag_sense = tag_sense
        self._tag_new_phrase = tag_new_phrase
        self.sense_list = self._create_sense_list(parent)
        self.phrase_field = create_line_edit("Phrase", "Its words, such as: kick the bucket")
        self.gloss_field = create_line_edit("Meaning", "What it means")
        context_pane = ContextPane()
        context_pane.setFixedHeight(_CONTEXT_HEIGHT)
        fields: dict[str, QWidget | QVBoxLayout] = {"Line": context_pane}
        if senses:
            fields["Sense"] = self.sense_list
            description = "Choose the phrase's sense. If none fits, type the phrase and its meaning."
        else:
            description = "The dictionary has no phrase with this line's words. Type the phrase and its meaning."
        fields["Other phrase" if senses else "Phrase"] = self.phrase_field
        fields["Meaning"] = self.gloss_field
        super().__init__(parent, "Phrasal verb or idiom", fields, "Tag", self._tag_line, description)
        self.setMinimumWidth(_WIDTH)
        context_pane.show_line(line)
        self.sense_list.itemDoubleClicked.connect(self.submit_form)
        self.phrase_field.textEdited.connect(self.sense_list.clearSelection)
        self.gloss_field.textEdited.connect(self.sense_list.clearSelection)
        first_widget = self.sense_list if senses else self.phrase_field
        first_widget.setFocus()

    def _create_sense_list(self, parent: QWidget) -> QListWidget:
        language = find_text_language(parent)
        sense_list = QListWidget()
        sense_list.setAccessibleName("Senses of phrases")
        sense_list.setWordWrap(True)
        sense_list.setSpacing(2)
        sense_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        sense_list.setMinimumHeight(_LIST_HEIGHT)
        sense_list.addItems([language.embed_text(sense.gloss) for sense in self._senses])
        sense_list.setCurrentRow(0)
        return sense_list

    def _tag_line(self) -> None:
        if self.sense_list.selectedItems():
            self._tag_sense(self._senses[self.sense_list.currentRow()].id)
        elif self.phrase_field.text() or self.gloss_field.text() or not self._senses:
            self._tag_new_phrase(self.phrase_field.text(), self.gloss_field.text())
        else:
            raise SensetagError("Choose a sense, or type a phrase.")
