"""The Adjudicate page: disputed lines with every annotator's tag, ruled on with the tagging keys."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter

from sensetag.gui.common import theme
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import create_button, create_empty_state, create_hbox, create_label, create_panel
from sensetag.gui.tag.desk_view import DeskView
from sensetag.gui.tag.keys import draw_chip
from sensetag.gui.tag.line_delegate import TagLineDelegate
from sensetag.gui.tag.line_list import TaggingConcordance
from sensetag.progress import Progress
from sensetag.records.desk import LineFilter
from sensetag.records.formatting import format_count
from sensetag.records.roles import Role
from sensetag.records.tags import LemmaProgress
from sensetag.records.text.lines import Line

if TYPE_CHECKING:
    from sensetag.collaboration.ruling_sheet import RulingSheet

_MAX_VOTE_CHIPS = 3
_CHIP_PADDING = 4
_NOTE_ICON_WIDTH = 16


class DisputedLineDelegate(TagLineDelegate):
    """Paints, after each line, the senses that it was given and their vote counts."""

    sheet: RulingSheet

    def _count_votes(self, line: Line) -> dict[str, int]:
        """Return the vote count by sense id for the senses with the most votes, in the entry's order."""
        vote_counts = Counter[str]()
        for sense_ids in self.sheet.get_votes(line):
            for sense_id in sense_ids:
                if sense_id in self.chips:
                    vote_counts[sense_id] += 1
        top_counts = dict(vote_counts.most_common(_MAX_VOTE_CHIPS))
        return {sense_id: top_counts[sense_id] for sense_id in self.chips if sense_id in top_counts}

    def update_groups(self, grouped: bool) -> None:
        """Start a group wherever the disputed pair of senses changes, and size the trailer for the votes."""
        pairs = [self.sheet.pair(line) for line in self.lines]
        self.groups = {}
        for row_index, pair in enumerate(pairs):
            if row_index == 0 or pair != pairs[row_index - 1]:
                self.groups[row_index] = None
        self._update_trailer_width()

    def _update_trailer_width(self) -> None:
        max_vote_count = 1
        max_chip_count = 0
        for line in self.lines:
            vote_counts = self._count_votes(line)
            max_vote_count = max([max_vote_count, *vote_counts.values()])
            max_chip_count = max(max_chip_count, len(vote_counts))
        self._vote_width = self.row_height + _CHIP_PADDING
        if max_vote_count > 1:
            self._vote_width += QFontMetrics(QFont()).horizontalAdvance(f"×{max_vote_count}")
        self.trailer_width = self._vote_width * max_chip_count + self.row_height

    def paint_trailer(self, painter: QPainter, rect: QRect, row_index: int) -> None:
        """Paint a chip and a count for each sense with votes, and an icon if an annotator left a note."""
        line = self.lines[row_index]
        muted_colour = theme.get_theme_colours().muted
        painter.setFont(QFont())
        painter.setPen(QColor(muted_colour))
        chip_top = rect.top() + _CHIP_PADDING
        chip_height = rect.height() - 2 * _CHIP_PADDING
        for chip_index, (sense_id, vote_count) in enumerate(self._count_votes(line).items()):
            chip = self.chips[sense_id]
            chip_left = rect.left() + chip_index * self._vote_width
            chip_rect = QRect(chip_left, chip_top, self.row_height - 2, chip_height)
            draw_chip(painter, chip_rect, chip.key, chip.colour)
            if vote_count > 1:
                count_rect = QRect(chip_rect.right() + 2, chip_top, self._vote_width, chip_height)
                painter.drawText(count_rect, Qt.AlignmentFlag.AlignVCenter, f"×{vote_count}")
        if any(opinion.tag.note for opinion in self.sheet.opinions(line)):
            icon_rect = QRect(rect.right() + 2 - _NOTE_ICON_WIDTH, rect.top(), _NOTE_ICON_WIDTH, rect.height())
            theme.load_icon("note", muted_colour).paint(painter, icon_rect)


class RulingPage(DeskView):
    """The lead's desk. It shows the disputed lines, or a subset of lines that another page has requested."""

    def __init__(self, session: ProjectSession, show_team_page: Callable[[], None]) -> None:
        super().__init__(session, TaggingConcordance(DisputedLineDelegate()), "ruled")
        self._show_team_page = show_team_page
        self._progress_runner = BackgroundRunner(self)
        self._subset_ids_by_lemma: Mapping[str, Collection[str]] = {}
        self.desk.read_sheet = lambda lemma, _annotator: self._read_ruling_sheet(lemma)
        self.desk.sheet_opened.connect(self._apply_subset_filter)

        self._subset_label = create_label(role="strong")
        back_button = create_button("Back to the disputes", self._return_to_disputes, "flat")
        self.banner = create_panel(create_hbox(self._subset_label, None, back_button, margin=4), "banner")
        self.header_layout.addWidget(self.banner)

    def set_line_subset(self, title: str, line_ids_by_lemma: Mapping[str, Collection[str]]) -> None:
        """Show only the given lines, whether disputed or not. `line_ids_by_lemma` must not be empty."""
        self._subset_ids_by_lemma = line_ids_by_lemma
        line_count = sum(len(line_ids) for line_ids in line_ids_by_lemma.values())
        self._subset_label.setText(f"  {title}: {format_count(line_count, 'line')}. A sense's key rules on a line.")
        first_lemma = next(iter(line_ids_by_lemma))
        self.go_to_lemma(first_lemma)

    def clear_line_subset(self) -> None:
        """Show the disputed lines again."""
        self._subset_ids_by_lemma = {}
        self.mark_stale()

    def _read_ruling_sheet(self, lemma: str) -> RulingSheet:
        return self.project.disputes(lemma, self._subset_ids_by_lemma.get(lemma, ()))

    def _apply_subset_filter(self) -> None:
        if self._subset_ids_by_lemma:
            line_ids = self._subset_ids_by_lemma[self.desk.sheet.lemma]
            self.desk.line_filter = LineFilter(ids=frozenset(line_ids))

    def _return_to_disputes(self) -> None:
        self._subset_ids_by_lemma = {}
        self.go_to_lemma(self.desk.sheet.lemma)

    def _get_line_counts(self) -> tuple[int, int]:
        """Return the number of lines and the number ruled on, within the subset if there is one."""
        if not self._subset_ids_by_lemma:
            return super()._get_line_counts()
        sheet = self.desk.sheet
        subset_ids = set(self._subset_ids_by_lemma[sheet.lemma])
        ruled_count = sum(line.id in subset_ids for line in sheet.lines if sheet.get_tag(line).senses)
        return len(subset_ids), ruled_count

    def refresh_content(self) -> None:
        """Open the desk on the subset if there is one. Otherwise find the disputed lines in the background."""
        self.banner.setVisible(bool(self._subset_ids_by_lemma))
        if self._subset_ids_by_lemma:
            self._progress_runner.cancel_task()
            self.open_annotator_desk(Role.LEAD, self._build_subset_progress())
        else:
            self.close_desk(create_empty_state("Looking for disputed lines…", ""))
            self._progress_runner.run_task(self._read_dispute_progress, self._show_disputes)

    def _build_subset_progress(self) -> list[LemmaProgress]:
        return [
            LemmaProgress(lemma=lemma, cell="", lines=len(line_ids), tagged=0)
            for lemma, line_ids in self._subset_ids_by_lemma.items()
        ]

    def _read_dispute_progress(self, progress: Progress) -> list[LemmaProgress]:
        return self.project.status(Role.LEAD, progress=progress)

    def _show_disputes(self, lemma_progress: list[LemmaProgress]) -> None:
        if lemma_progress:
            self.open_annotator_desk(Role.LEAD, lemma_progress)
            return
        text = "Lines come here when annotators tag them differently."
        team_button = create_button("See the team", self._show_team_page, "primary")
        self.close_desk(create_empty_state("Nothing is disputed", text, team_button))

    def show_all(self) -> None:
        """Handle Esc: return from a subset to the disputes, unless the note field is open."""
        if self._subset_ids_by_lemma and not self.note_field.isVisible():
            self._return_to_disputes()
        else:
            super().show_all()
