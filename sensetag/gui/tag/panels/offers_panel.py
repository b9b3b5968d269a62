"""The Offered tab: rules that the annotator's tags support."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sensetag.gui.common.messages import run_with_error_dialog
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import create_debounce_timer, create_label, create_vbox
from sensetag.gui.tag.desk import Desk, PatternPreview
from sensetag.records.proposals import RuleOffer

_OFFERS_HINT = "Move to a rule to see its lines; Enter makes it yours."
_NO_OFFERS_HINT = "Rules are offered here as your tags come to support them."
_SEARCH_DELAY_MS = 600


def _format_evidence(offer: RuleOffer) -> str:
    return f"{offer.right} of {offer.right + offer.wrong} tagged lines"


def _create_columns(desk: Desk) -> list[TableColumn]:
    untagged_tooltip = "Lines that it would propose a sense for"
    return [
        TableColumn("Rule", lambda offer: offer.description, is_message=True),
        TableColumn("Sense", lambda offer: desk.lines.chips[offer.sense].title, width=150, is_message=True),
        TableColumn("Evidence", _format_evidence, width=150, numeric=True),
        TableColumn("Untagged", lambda offer: offer.untagged, width=60, numeric=True, tooltip=untagged_tooltip),
    ]


class OffersPanel(QWidget):
    """Searches for offers after each edit. `save_draft` saves the desk's draft as a rule."""

    count_changed = Signal(int)

    def __init__(self, desk: Desk, save_draft: Callable[[], None]) -> None:
        super().__init__()
        self._desk = desk
        self._save_draft = save_draft
        self._runner = BackgroundRunner(self)
        self._search_timer = create_debounce_timer(self, _SEARCH_DELAY_MS, self._search_offers)
        self.table = RecordTable("Offered rules", _create_columns(desk))
        self.table.record_selected.connect(self._preview_offer)
        self.table.record_activated.connect(self._handle_offer_activated)
        self.table.key_handler = desk.handle_panel_key
        self.hint_label = create_label(_NO_OFFERS_HINT, "muted")
        self.setLayout(create_vbox((self.table, 1), self.hint_label, spacing=3))
        desk.sheet_opened.connect(self._reset_offers)
        desk.change_saved.connect(lambda: self._search_timer.start())

    def focus_table(self) -> None:
        """Focus and preview the first offer, if there is one."""
        if self.table.records:
            self.table.setFocus()
            self.table.select_row_silently(0)
            self._preview_offer(self.table.selected_record)

    def _preview_offer(self, offer: RuleOffer) -> None:
        self._desk.show_preview(PatternPreview(pattern=offer.pattern, sense_id=offer.sense))

    def _handle_offer_activated(self, offer: RuleOffer) -> None:
        run_with_error_dialog(self, partial(self._save_offer, offer))

    def _save_offer(self, offer: RuleOffer) -> None:
        self._preview_offer(offer)
        self._save_draft()
        self._show_offers([other_offer for other_offer in self.table.records if other_offer != offer])
        self._desk.lines.setFocus()

    def _reset_offers(self) -> None:
        self._runner.cancel_task()
        self._show_offers([])
        self._search_timer.start()

    def _search_offers(self) -> None:
        """Start the search, or postpone it while the user is navigating the table."""
        sheet = self._desk.sheet
        if self.table.hasFocus():
            self._search_timer.start()
        else:
            self._runner.run_task(lambda _: sheet.offers(), self._show_offers)

    def _show_offers(self, offers: list[RuleOffer]) -> None:
        self.table.show_records(offers)
        self.hint_label.setText(_OFFERS_HINT if offers else _NO_OFFERS_HINT)
        self.count_changed.emit(len(offers))
