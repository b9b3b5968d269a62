"""Links to the items that await the lead's review."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QPushButton, QWidget

from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import create_button, create_hbox, create_label
from sensetag.gui.review.tabs import ReviewTab
from sensetag.progress import Progress
from sensetag.records.formatting import format_count


class _PendingCounts(NamedTuple):
    disputed_line_count: int
    """Includes lines whose ruling is stale."""
    proposed_sense_count: int
    noted_line_count: int
    conflict_count: int


def _update_link(link: QPushButton, count: int, noun: str) -> None:
    link.setText(format_count(count, noun))
    link.setVisible(count > 0)


class PendingReviewBar(QWidget):
    """Counts of conflicts, disputed lines, proposed senses and noted lines, each a link. Hidden while all are zero."""

    def __init__(self, session: ProjectSession, open_tab: Callable[[ReviewTab], None]) -> None:
        super().__init__()
        self._session = session
        self._runner = BackgroundRunner(self)
        self._disputes_link = create_button("", partial(open_tab, ReviewTab.ADJUDICATE), "flat")
        self._senses_link = create_button("", partial(open_tab, ReviewTab.SENSES), "flat")
        self._notes_link = create_button("", self._open_noted_lines, "flat")
        self._conflicts_link = create_button("", partial(open_tab, ReviewTab.HISTORY), "flat")
        title_label = create_label("For you to look at:", "strong")
        links = (self._conflicts_link, self._disputes_link, self._senses_link, self._notes_link)
        self.setLayout(create_hbox(title_label, *links, None))
        self.hide()

    def refresh_counts(self) -> None:
        """Recount the pending items in the background."""
        self._runner.run_task(self._count_pending_items, self._show_counts)

    def _count_pending_items(self, _progress: Progress) -> _PendingCounts:
        project = self._session.project
        gold_counts = project.gold_counts()
        noted_ids_by_lemma = project.noted_lines()
        return _PendingCounts(
            disputed_line_count=gold_counts.disputed + gold_counts.stale,
            proposed_sense_count=len(project.proposed_senses()),
            noted_line_count=sum(len(line_ids) for line_ids in noted_ids_by_lemma.values()),
            conflict_count=len(project.conflicts()),
        )

    def _show_counts(self, counts: _PendingCounts) -> None:
        _update_link(self._disputes_link, counts.disputed_line_count, "disputed line")
        _update_link(self._senses_link, counts.proposed_sense_count, "proposed sense")
        _update_link(self._notes_link, counts.noted_line_count, "noted or flagged line")
        _update_link(self._conflicts_link, counts.conflict_count, "conflict")
        self.setVisible(any(counts))

    def _open_noted_lines(self) -> None:
        self._session.lines_requested.emit("Noted or flagged", self._session.project.noted_lines())
