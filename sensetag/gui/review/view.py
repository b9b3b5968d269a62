"""The Review view: a tab bar and its pages."""

from collections.abc import Collection, Mapping
from functools import cached_property

from PySide6.QtWidgets import QStackedWidget, QTabBar

from sensetag.gui.common.session import BaseProjectView, ProjectSession
from sensetag.gui.common.widgets import create_hbox, create_label, create_panel, create_vbox
from sensetag.gui.review.agreement_page import AgreementPage
from sensetag.gui.review.history_page import HistoryPage
from sensetag.gui.review.ruling_page import RulingPage
from sensetag.gui.review.senses_page import SensesPage
from sensetag.gui.review.spot_check_page import SpotCheckPage
from sensetag.gui.review.tabs import ReviewTab
from sensetag.gui.review.team_page import TeamPage

_TABS = list(ReviewTab)


class ReviewView(BaseProjectView):
    """The lead's pages. Each except `team` is created on first access."""

    def __init__(self, session: ProjectSession) -> None:
        super().__init__(session)
        self.tabs = QTabBar(drawBase=False)
        self.tabs.setAccessibleName("Parts of the review")
        for tab in _TABS:
            self.tabs.addTab(tab)
        self.tabs.currentChanged.connect(self._show_current_page)
        self._page_stack = QStackedWidget()
        self._tab_by_page: dict[BaseProjectView, ReviewTab] = {}

        header = create_hbox(create_label("Review", "title"), self.tabs, None, spacing=12)
        header.setContentsMargins(14, 12, 14, 0)
        self.set_content(create_panel(create_vbox(header, (self._page_stack, 1), spacing=0)))

        self.team = self._add_page(ReviewTab.TEAM, TeamPage(session, self._open_tab))
        self.setFocusProxy(self.team)

    def _add_page[Page: BaseProjectView](self, tab: ReviewTab, page: Page) -> Page:
        self._tab_by_page[page] = tab
        self._page_stack.addWidget(page)
        return page

    @cached_property
    def agreement(self) -> AgreementPage:
        """The Agreement page."""
        page = AgreementPage(self.session, self._show_team_page)
        page.heat_map.lines_requested.connect(self._show_heat_map_lines)
        return self._add_page(ReviewTab.AGREEMENT, page)

    @cached_property
    def ruling(self) -> RulingPage:
        """The Adjudicate page."""
        return self._add_page(ReviewTab.ADJUDICATE, RulingPage(self.session, self._show_team_page))

    @cached_property
    def check(self) -> SpotCheckPage:
        """The Spot check page."""
        return self._add_page(ReviewTab.SPOT_CHECK, SpotCheckPage(self.session))

    @cached_property
    def senses(self) -> SensesPage:
        """The Senses page."""
        return self._add_page(ReviewTab.SENSES, SensesPage(self.session))

    @cached_property
    def history(self) -> HistoryPage:
        """The History page."""
        return self._add_page(ReviewTab.HISTORY, HistoryPage(self.session))

    def _get_current_page(self) -> BaseProjectView:
        match _TABS[self.tabs.currentIndex()]:
            case ReviewTab.TEAM:
                return self.team
            case ReviewTab.AGREEMENT:
                return self.agreement
            case ReviewTab.ADJUDICATE:
                return self.ruling
            case ReviewTab.SPOT_CHECK:
                return self.check
            case ReviewTab.SENSES:
                return self.senses
            case ReviewTab.HISTORY:
                return self.history

    @property
    def active_desk_view(self) -> BaseProjectView | None:
        """The current page, if lines are being tagged in it."""
        return self._get_current_page().active_desk_view

    def refresh_content(self) -> None:
        """Refresh the current page if it is stale."""
        self._get_current_page().refresh_if_stale()

    def show_page(self, page: BaseProjectView) -> None:
        """Select the tab of `page`."""
        self.tabs.setCurrentIndex(_TABS.index(self._tab_by_page[page]))

    def _show_team_page(self) -> None:
        self.show_page(self.team)

    def _open_tab(self, tab: ReviewTab) -> None:
        """Select `tab`, and reset the Adjudicate page to the disputed lines if it has been created."""
        if ReviewTab.ADJUDICATE in self._tab_by_page.values():
            self.ruling.clear_line_subset()
        self.tabs.setCurrentIndex(_TABS.index(tab))

    def _show_current_page(self) -> None:
        page = self._get_current_page()
        self._page_stack.setCurrentWidget(page)
        self.setFocusProxy(page)
        page.setFocus()
        self.session.desk_changed.emit()

    def _show_heat_map_lines(self, lemma: str, line_ids: Collection[str]) -> None:
        self.show_lines("One square of the heat map", {lemma: line_ids})

    def show_lines(self, title: str, line_ids_by_lemma: Mapping[str, Collection[str]]) -> None:
        """Open the given lines on the Adjudicate page, under `title`."""
        self.ruling.set_line_subset(title, line_ids_by_lemma)
        self.show_page(self.ruling)

    def prepare_to_close(self) -> None:
        """Save the pending state of every page that has been created."""
        for page in list(self._tab_by_page):
            page.prepare_to_close()
