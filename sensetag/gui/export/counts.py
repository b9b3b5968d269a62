"""Cards that count the lines included in and excluded from the gold standard."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from sensetag.gui.common.widgets import create_button, create_hbox, create_label, create_vbox, set_style_role
from sensetag.records.gold import GOLD_VERDICTS, GoldCounts

_DESCRIPTION_BY_VERDICT = {
    "gold": "Ruled on, or settled by the policy",
    "untagged": "Nobody has tagged them",
    "proposed": "Untagged, though a rule matches",
    "awaiting": "Another annotator has yet to tag them",
    "disputed": "Left out until you rule",
    "stale": "A tag changed after your ruling",
    "unapproved": "An annotator proposed their sense",
    "not_this_lemma": "The corpus tagger's mistakes",
}
_COLUMN_COUNT = 4


class GoldCountCards(QWidget):
    """A card for each of `GOLD_VERDICTS`. A click on a card calls `open_lines` with its verdict."""

    def __init__(self, open_lines: Callable[[str], None]) -> None:
        super().__init__()
        self.count_labels = {verdict: create_label("…", "title") for verdict in GOLD_VERDICTS}
        self._title_labels = {verdict: create_label(title, "strong") for verdict, title in GOLD_VERDICTS.items()}
        self.cards = {verdict: self._create_card(verdict, open_lines) for verdict in GOLD_VERDICTS}

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for card_index, card in enumerate(self.cards.values()):
            row_index, column_index = divmod(card_index, _COLUMN_COUNT)
            grid.addWidget(card, row_index, column_index)
            grid.setColumnStretch(column_index, 1)

    def _create_card(self, verdict: str, open_lines: Callable[[str], None]) -> QPushButton:
        card = create_button("", partial(open_lines, verdict), "card", "Show these lines")
        description_label = create_label(_DESCRIPTION_BY_VERDICT[verdict], "muted")
        labels = create_vbox(self.count_labels[verdict], self._title_labels[verdict], description_label, spacing=0)
        layout = create_hbox(labels, margin=8)
        card.setLayout(layout)
        card.setMinimumSize(layout.sizeHint())
        card.setCursor(Qt.CursorShape.PointingHandCursor)
        return card

    def show_counts(self, counts: GoldCounts) -> None:
        """Show `counts`, and disable each card whose count is zero."""
        count_by_verdict = asdict(counts)
        for verdict, card in self.cards.items():
            line_count = count_by_verdict[verdict]
            self.count_labels[verdict].setText(f"{line_count:,}")
            set_style_role(self._title_labels[verdict], "strong" if line_count else "muted")
            card.setAccessibleName(f"{GOLD_VERDICTS[verdict]}: {line_count:,}")
            card.setEnabled(line_count > 0)
