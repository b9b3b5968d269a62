"""The Score view: the list of systems, and the pages that show the selected one."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from sensetag.errors import Cancelled, SensetagError
from sensetag.evaluation.records.score_tables import format_disputed_range
from sensetag.evaluation.records.scores import (
    AGREEMENT_BOUND,
    ALL_PARTITIONS,
    AUTO_GRAIN,
    AUTO_PARTITION,
    GRAINS,
    SYSTEM,
    ScoreCell,
    SystemExistsError,
    SystemScore,
    format_interval,
)
from sensetag.gui.common.command_names import CommandName
from sensetag.gui.common.messages import ask_question, choose_files, show_error
from sensetag.gui.common.session import BaseProjectView, ProjectSession
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.tasks import BackgroundRunner, TaskDialog
from sensetag.gui.common.widgets import (
    ValueComboBox,
    create_button,
    create_empty_state,
    create_hbox,
    create_label,
    create_panel,
    create_text_edit,
    create_vbox,
)
from sensetag.gui.score.dialogs import SplitSettings, open_column_dialog, open_frequencies_dialog, open_split_dialog
from sensetag.gui.score.errors_page import PredictionErrorsPage
from sensetag.gui.score.estimates_page import EstimatesPage
from sensetag.gui.score.grid_page import ComparePage, GridPage
from sensetag.gui.score.lemmas_page import LemmaScoresPage
from sensetag.gui.score.report import save_report
from sensetag.progress import Progress
from sensetag.records.answers import AnswerColumnError
from sensetag.records.formatting import format_percent
from sensetag.records.gold import COMMONEST_SENSE_BOUND, DEFAULT_SPLIT_PERCENTAGES, PARTITIONS

if TYPE_CHECKING:
    from sensetag.evaluation.score_results import ScoringResults

type _ScorePage = GridPage | LemmaScoresPage | PredictionErrorsPage | ComparePage | EstimatesPage

_DEFAULT_SPLIT = SplitSettings(percentages=DEFAULT_SPLIT_PERCENTAGES, seed=1)
_GRAIN_OPTIONS = [("Senses as exported", AUTO_GRAIN), *((f"{grain.title()} senses", grain) for grain in GRAINS)]
_PARTITION_OPTIONS = [
    ("Lines not trained on", AUTO_PARTITION),
    ("All lines", ALL_PARTITIONS),
    *((f"The {partition} part", partition) for partition in PARTITIONS),
]
_DESCRIPTION_BY_BOUND = {
    COMMONEST_SENSE_BOUND: (
        "A lower bound: each lemma's commonest sense, learned from lines other than those that it is scored on."
    ),
    AGREEMENT_BOUND: (
        "The upper bound: one annotator's tag with another's as the key, on all lines that were tagged twice."
    ),
}
_DICTIONARY_BOUND_DESCRIPTION = "A lower bound, from the dictionary alone."
_EMPTY_STATE_TEXT = (
    "Export the gold standard, run a system on it, and add the file of its answers. A row is “item id sense” or "
    "“id sense”; JSON Lines and tables with id and prediction columns also work."
)


def _format_recall(score: SystemScore) -> str:
    recall = score.recall if score.lines else None
    return format_percent(recall, 1)


def _format_recall_interval(score: SystemScore) -> str:
    return format_interval(score.low, score.high, 0)


def _format_precision(score: SystemScore) -> str:
    return format_percent(score.precision, 1)


_SYSTEM_COLUMNS = [
    TableColumn("System", lambda score: score.title),
    TableColumn("Recall", _format_recall, width=48, numeric=True, tooltip="Credit over all lines"),
    TableColumn("95%", _format_recall_interval, width=60, numeric=True, tooltip="For other lemmas like these"),
    TableColumn("Precision", _format_precision, width=48, numeric=True, tooltip="Credit over the lines attempted"),
]


def _build_empty_score(system_name: str) -> SystemScore:
    return SystemScore(
        name=system_name, kind=SYSTEM, precision=None, recall=0, low=None, high=None, correct=0, attempted=0, lines=0
    )


def _format_notes(scores: ScoringResults, score: SystemScore) -> str:
    paragraphs = [scores.summary]
    if score.kind != SYSTEM:
        paragraphs.append(_DESCRIPTION_BY_BOUND.get(score.name, _DICTIONARY_BOUND_DESCRIPTION))
    if score.with_disputed:
        paragraphs.append(f"With disputed lines, the recall of {score.name} is {format_disputed_range(score)}.")
    paragraphs.extend(f"{score.name}: {issue}" for issue in score.faults.sentences)
    paragraphs.extend(scores.notes)
    return "\n\n".join(paragraphs)


class ScoreView(BaseProjectView):
    """Scores the project's systems against its gold standard."""

    def __init__(self, session: ProjectSession) -> None:
        super().__init__(session)
        self.scores: ScoringResults | None = None
        self._runner = BackgroundRunner(self)
        self._split: SplitSettings | None = None
        """The split that the user entered, if any."""
        self._added_system_name = ""
        """The system to select when the list is next filled."""

        self.grain_combo = ValueComboBox("Grain", self.refresh_content, _GRAIN_OPTIONS)
        self.release_combo = ValueComboBox("Gold standard", self.refresh_content)
        self.part_combo = ValueComboBox("Lines", self.refresh_content, _PARTITION_OPTIONS)
        self.table = RecordTable("Systems", _SYSTEM_COLUMNS)
        self.notes_text = create_text_edit("About these scores")
        self.notes_text.setReadOnly(True)
        self.remove_button = create_button("Remove…", self._confirm_removal)

        add_frequencies = partial(open_frequencies_dialog, self, session)
        self.grid_page = GridPage(self._open_cell, add_frequencies)
        self.compare_page = ComparePage(self._open_cell, add_frequencies)
        self.lemmas_page = LemmaScoresPage(session, self._open_lemma)
        self.errors_page = PredictionErrorsPage(session)
        self.estimates_page = EstimatesPage()

        self.tabs = QTabBar(drawBase=False)
        self.tabs.setAccessibleName("Views of the scores")
        self._stack = QStackedWidget()
        self._pages: list[_ScorePage] = []
        self._add_page("Grid", self.grid_page)
        self._add_page("Lemmas", self.lemmas_page)
        self._add_page("Misses", self.errors_page)
        self._add_page("Compare", self.compare_page)
        self._add_page("Estimates", self.estimates_page)

        self.tabs.currentChanged.connect(self._show_selected_system)
        self.table.record_selected.connect(self._show_selected_system)
        self.set_content(self._create_content())
        self.setFocusProxy(self.table)
        session.changed.connect(self.mark_stale)

    def get_score_options(self) -> dict[str, Any]:
        """Return the selected options, as keyword arguments of `Project.score` and `Project.report`."""
        options = {"grain": self.grain_combo.value, "release": self.release_combo.value, "part": self.part_combo.value}
        if self._split:
            options["split"] = self._split.percentages
            options["seed"] = self._split.seed
        return options

    def refresh_content(self) -> None:
        """Score the systems in the background, or show the empty state if there are none."""
        release_options = [(f"Release {release.name}", release.name) for release in self.project.releases()]
        self.release_combo.set_options([("Gold as it stands", None), *release_options])
        self.release_combo.setVisible(bool(release_options))
        if not self.project.systems():
            self._runner.cancel_task()
            self.set_empty_state(self._create_empty_state())
            return
        self.set_empty_state(None)
        self.notes_text.setPlainText("Scoring…")
        options = self.get_score_options()

        def score_systems(progress: Progress) -> ScoringResults:
            scores = self.project.score(progress=progress, **options)
            # Fill this cached property here, so that it is not computed on the main thread.
            _ = scores.estimates
            return scores

        self._runner.run_task(score_systems, self._show_scores, self._show_scoring_error)

    def _add_page(self, title: str, page: _ScorePage) -> None:
        self.tabs.addTab(title)
        self._stack.addWidget(page)
        self._pages.append(page)

    def _create_content(self) -> QWidget:
        split_tooltip = "The shares and seed that the export was split with"
        toolbar = create_hbox(
            create_label("Score", "title"),
            self.tabs,
            None,
            self.grain_combo,
            self.release_combo,
            self.part_combo,
            create_button("Split…", self._prompt_for_split, tooltip=split_tooltip),
        )
        button_row = create_hbox(
            create_button("Add answers…", self._choose_answer_files),
            self.remove_button,
            None,
            create_button("Save a report…", self._save_report),
        )
        system_column = create_vbox((self.table, 5), (self.notes_text, 3), button_row)
        body = create_hbox((system_column, 2), (self._stack, 3), spacing=12)
        return create_panel(create_vbox(toolbar, (body, 1), margin=14, spacing=10))

    def _create_empty_state(self) -> QWidget:
        if self.session.info.lemmas:
            buttons = [
                create_button("Add answers…", self._choose_answer_files, "primary"),
                create_button("Save a report…", self._save_report),
            ]
        else:
            import_lines = self.make_command_callback(CommandName.IMPORT_LINES)
            buttons = [create_button("Import a gold standard…", import_lines, "primary")]
        return create_empty_state("No system to score yet", _EMPTY_STATE_TEXT, *buttons)

    def _list_systems(self, system_scores: list[SystemScore]) -> None:
        """Fill the table, and select the system just added, or else the one that was selected."""
        selected_name = self._added_system_name
        self._added_system_name = ""
        if not selected_name and self.table.selected_record:
            selected_name = self.table.selected_record.name
        names = [score.name for score in system_scores]
        selected_index = names.index(selected_name) if selected_name in names else 0
        self.table.show_records(system_scores, selected_index)

    def _show_scores(self, scores: ScoringResults) -> None:
        self.scores = scores
        self._stack.show()
        self._list_systems([*scores.systems, *scores.bounds])
        self._show_selected_system()

    def _show_scoring_error(self, error: SensetagError) -> None:
        """Show `error`. The systems stay listed, so that one that causes it can be removed."""
        self.scores = None
        self._stack.hide()
        self._list_systems([_build_empty_score(name) for name in self.project.systems()])
        self.remove_button.setEnabled(True)
        self.notes_text.setPlainText("" if isinstance(error, Cancelled) else str(error))

    def _show_selected_system(self) -> None:
        page = self._pages[self.tabs.currentIndex()]
        self._stack.setCurrentWidget(page)
        score: SystemScore | None = self.table.selected_record
        if self.scores is None or score is None:
            return
        self.remove_button.setEnabled(score.kind == SYSTEM)
        self.notes_text.setPlainText(_format_notes(self.scores, score))
        page.show_system(self.scores, score.name)

    def _select_page(self, page: _ScorePage) -> None:
        self.tabs.setCurrentIndex(self._pages.index(page))
        page.setFocus()

    def _open_cell(self, cell: ScoreCell) -> None:
        self.lemmas_page.filter_by_cell(cell)
        self._select_page(self.lemmas_page)

    def _open_lemma(self, lemma: str) -> None:
        self._select_page(self.errors_page)
        self.errors_page.show_lemma(lemma)

    def _choose_answer_files(self) -> None:
        if paths := choose_files(self, "Add systems' answers"):
            self._add_systems(paths, column_by_file={}, overwrite=False)

    def _add_systems(self, paths: Sequence[Path], column_by_file: Mapping[str, str], overwrite: bool) -> None:
        def read_answers(progress: Progress) -> list[str]:
            return self.project.add_systems(paths, overwrite=overwrite, column=column_by_file, progress=progress)

        def retry_with_column(file_name: str, heading: str) -> None:
            self._add_systems(paths, {**column_by_file, file_name: heading}, overwrite)

        def handle_error(error: SensetagError) -> None:
            if isinstance(error, SystemExistsError):
                question = f"The project already has answers from {', '.join(error.names)}."
                replace_systems = partial(self._add_systems, paths, column_by_file, overwrite=True)
                ask_question(self, "Add answers", question, {"Replace": replace_systems})
            elif isinstance(error, AnswerColumnError) and error.columns:
                open_column_dialog(self, error, partial(retry_with_column, error.file_name))
            else:
                show_error(self, error)

        TaskDialog(self, "Reading the answers", read_answers, self._handle_systems_added, handle_error)

    def _handle_systems_added(self, names: list[str]) -> None:
        self._added_system_name = names[0] if len(names) == 1 else ""
        self.session.message_posted.emit(f"Added {', '.join(names)}.")
        self.refresh_content()

    def _confirm_removal(self) -> None:
        if score := self.table.selected_record:
            question = f"Take the answers of {score.name} out of the project?"
            ask_question(self, "Remove a system", question, {"Remove": partial(self._remove_system, score.name)})

    def _remove_system(self, system_name: str) -> None:
        self.project.remove_system(system_name)
        self.refresh_content()

    def _prompt_for_split(self) -> None:
        if self.scores:
            percentages, seed = self.scores.split
            split = SplitSettings(percentages=percentages, seed=seed)
        else:
            split = self._split or _DEFAULT_SPLIT
        open_split_dialog(self, split, self._set_split)

    def _set_split(self, split: SplitSettings) -> None:
        self._split = split
        self.refresh_content()

    def _save_report(self) -> None:
        save_report(self, self.session, **self.get_score_options())
