"""The Corpus view: the frequency list and a concordancer."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QSplitter, QWidget

from sensetag.api import Corpus
from sensetag.errors import PatternError, SensetagError
from sensetag.gui.common.command_names import CommandName
from sensetag.gui.common.concordance import ConcordanceTable
from sensetag.gui.common.context_view import ContextPane
from sensetag.gui.common.forms import FormDialog
from sensetag.gui.common.session import BaseProjectView, ProjectSession
from sensetag.gui.common.subcorpus_list import SubcorpusList
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import (
    ValueComboBox,
    create_button,
    create_empty_state,
    create_hbox,
    create_label,
    create_line_edit,
    create_panel,
    create_vbox,
    escape_mnemonics,
    set_style_role,
)
from sensetag.gui.corpus.hit_pages import ORDER_OPTIONS, HitPage, LineOrder, format_hit_status, read_hit_page
from sensetag.gui.corpus.panels import CollocatePanel, FrequencyPanel
from sensetag.gui.sample.members import format_choice_result, open_reason_dialog
from sensetag.progress import Progress
from sensetag.records.formatting import format_count
from sensetag.records.sampling import PIN
from sensetag.records.text.lines import Line
from sensetag.records.text.searching import build_lemma_query, is_cql_query
from sensetag.sampling.records import Sample

if TYPE_CHECKING:
    from sensetag.corpus.searching import SearchResults
    from sensetag.index.frequency import FrequencyList

_SEPARATOR = "  ·  "
_MAX_SUBCORPUS_LABEL_LENGTH = 30
_WHOLE_CORPUS_LABEL = "Whole corpus…"
_HINT = 'Type words, such as interest rate, or CQL, such as [pos="JJ.*"] []{0,2} [lemma="bank"], or pick a lemma.'
_NO_CORPUS_TEXT = "A corpus is where the sample's lines are drawn from. A frequency list gives only the grid."
_SUBCORPUS_DESCRIPTION = (
    "A document needs one ticked value of each field that has any. With none ticked, all are searched."
)
_NO_FIELDS_DESCRIPTION = "The documents of this corpus have no field to choose them by."


def _format_corpus_summary(corpus: Corpus) -> str:
    parts = [
        format_count(corpus.token_count, "token"),
        format_count(corpus.sentence_count, "sentence"),
        format_count(corpus.document_count, "document"),
        f"{corpus.tagset} tags" if corpus.tagset else "no word classes",
    ]
    if corpus.is_parsed:
        parts.append("dependencies")
    return _SEPARATOR.join(parts)


def _format_source(line: Line) -> str:
    fields = [f"{name}: {value}" for name, value in line.document.metadata.items()]
    return _SEPARATOR.join([line.document.id, *fields])


def _get_query_lemma(query: str) -> str:
    """Return the lemma that `query` may name, or an empty string if it is CQL."""
    return "" if is_cql_query(query) else query.strip()


class CorpusView(BaseProjectView):
    """Searches the corpus, and shows the hits between the frequency list and their collocates."""

    def __init__(self, session: ProjectSession) -> None:
        super().__init__(session)
        self._corpus: Corpus | None = None
        self._corpus_mtime_ns = 0
        self._subcorpus_filters: list[tuple[str, str]] = []
        self._query = ""
        self._query_lemma = ""
        """The lemma that the pin button adds to the sample."""
        self._collocate = ""
        """The lemma that filters the hits, or empty."""
        self._search: SearchResults | None = None
        self._displayed_search: SearchResults | None = None
        """`_search`, or those of its hits that have `_collocate`."""
        self._runner = BackgroundRunner(self)
        self._runner.progressed.connect(self._show_progress)

        self.frequency_panel = FrequencyPanel()
        self.frequency_panel.table.record_selected.connect(lambda entry: self._search_lemma(entry.lemma))
        self.collocate_panel = CollocatePanel()
        self.collocate_panel.table.record_selected.connect(lambda collocate: self._filter_hits(collocate.lemma))
        self._create_controls()
        self.set_content(self._create_content())
        self.setFocusProxy(self.query_field)

    def refresh_content(self) -> None:
        """Reload the frequency list. If the corpus has changed, also clear the search and the subcorpus."""
        try:
            corpus = self.project.corpus()
        except SensetagError as error:
            self._cancel_tasks()
            self._corpus = None
            self.set_empty_state(self._create_empty_state(error))
            return
        self.set_empty_state(None)
        mtime_ns = corpus.path.stat().st_mtime_ns
        if self._corpus and self._corpus.path == corpus.path and self._corpus_mtime_ns == mtime_ns:
            self._load_frequencies()
            return
        self._corpus = corpus
        self._corpus_mtime_ns = mtime_ns
        self._query = ""
        self._query_lemma = ""
        self._summary_label.setText(_format_corpus_summary(corpus))
        self._set_subcorpus([])

    def prepare_to_close(self) -> None:
        """Cancel all background tasks."""
        self._cancel_tasks()

    def _create_controls(self) -> None:
        self._summary_label = create_label(role="muted")
        self._summary_label.setMinimumWidth(1)
        self.subcorpus_button = create_button(
            _WHOLE_CORPUS_LABEL, self._choose_subcorpus, tooltip="Search only some of the documents"
        )
        self.pin_button = create_button(
            "Add to the sample…", self._pin_lemma, tooltip="Pin the lemma that was searched for"
        )
        self.query_field = create_line_edit("Search", "Words or CQL")
        self.query_field.returnPressed.connect(self._submit_query)
        self.order_combo = ValueComboBox("Order of the lines", self._reload_hits, ORDER_OPTIONS)
        self.lines = ConcordanceTable("Hits")
        self.lines.selectionModel().currentRowChanged.connect(self._handle_row_changed)
        self.status_label = create_label(_HINT, "muted", wrap=True)
        self.stop_button = create_button("Stop", self._stop_search)
        self.all_hits_button = create_button("All hits", lambda: self._filter_hits(""))
        self.more_lines_button = create_button("More lines", lambda: self._reload_hits(append=True))
        self.source_label = create_label(role="strong")
        self.source_label.setMinimumWidth(1)
        self._context_pane = ContextPane()
        self._context_pane.setFixedHeight(112)

    def _create_content(self) -> QWidget:
        search_button = create_button("Search", self._submit_query, "primary")
        search_row = create_hbox((self.query_field, 1), search_button, self.order_combo)
        status_row = create_hbox((self.status_label, 1), self.stop_button, self.all_hits_button, self.more_lines_button)
        status_row.addStrut(self.more_lines_button.sizeHint().height())
        hits_column = create_vbox(search_row, (self.lines, 1), status_row, self.source_label, self._context_pane)

        splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(self.frequency_panel)
        splitter.addWidget(create_panel(hits_column))
        splitter.addWidget(self.collocate_panel)
        splitter.setSizes([220, 780, 250])
        splitter.setStretchFactor(1, 1)

        title_label = create_label("Corpus", "title")
        toolbar = create_hbox(title_label, (self._summary_label, 1), self.subcorpus_button, self.pin_button, spacing=14)
        return create_panel(create_vbox(toolbar, (splitter, 1), margin=14))

    def _create_empty_state(self, error: SensetagError) -> QWidget:
        choose_corpus = self.make_command_callback(CommandName.CHOOSE_CORPUS)
        if self.session.info.corpus is None:
            add_button = create_button("Add a corpus…", choose_corpus, "primary")
            return create_empty_state("No corpus yet", _NO_CORPUS_TEXT, add_button)
        locate_button = create_button("Locate the corpus…", choose_corpus, "primary")
        return create_empty_state("The corpus was not found", str(error), locate_button)

    def _cancel_tasks(self) -> None:
        for runner in (self._runner, self.frequency_panel.task_runner, self.collocate_panel.task_runner):
            runner.cancel_task()

    def _load_frequencies(self) -> None:
        """Load the frequency list twice: counting multiwords takes a pass over the corpus, so they come second."""
        corpus = self._corpus
        filters = self._subcorpus_filters
        if corpus is None:
            return

        def count_single_words(_: Progress) -> FrequencyList:
            return corpus.frequency_list(everything=True, where=filters)

        def count_with_multiwords(progress: Progress) -> FrequencyList:
            multiwords = self.project.multiwords()
            return corpus.frequency_list(everything=True, where=filters, multiwords=multiwords, progress=progress)

        self.frequency_panel.load_frequencies(count_single_words, count_with_multiwords)

    def _choose_subcorpus(self) -> None:
        metadata_fields = self._corpus.fields() if self._corpus else {}
        subcorpus_list = SubcorpusList(metadata_fields, self._subcorpus_filters)
        description = _SUBCORPUS_DESCRIPTION if subcorpus_list.count() else _NO_FIELDS_DESCRIPTION

        def submit_form() -> None:
            self._set_subcorpus(subcorpus_list.checked_filters)

        FormDialog(self, "Subcorpus", {"Documents": subcorpus_list}, "Apply", submit_form, description).open()

    def _set_subcorpus(self, filters: list[tuple[str, str]]) -> None:
        self._subcorpus_filters = filters
        label = _WHOLE_CORPUS_LABEL
        if filters:
            values = ", ".join(value for _, value in filters)
            label = f"Only {values[:_MAX_SUBCORPUS_LABEL_LENGTH]}…"
        self.subcorpus_button.setText(escape_mnemonics(label))
        self._load_frequencies()
        self._start_search(self._query, self._query_lemma)

    def _submit_query(self) -> None:
        self._start_search(self.query_field.text())

    def _search_lemma(self, lemma: str) -> None:
        self._start_search(build_lemma_query(lemma), lemma)

    def _start_search(self, query: str, lemma: str = "") -> None:
        self.query_field.setText(query)
        self._query = query
        self._query_lemma = lemma or _get_query_lemma(query)
        self._collocate = ""
        self._search = None
        self._displayed_search = None
        self.pin_button.setEnabled(bool(self._query_lemma))
        self.collocate_panel.set_search(None)
        self._show_lines([], 0)
        corpus = self._corpus
        filters = self._subcorpus_filters
        if corpus and query.strip():
            self._load_hits(lambda progress: corpus.search(query, where=filters, progress=progress))
        else:
            self._runner.cancel_task()
            self._set_status(_HINT)

    def _filter_hits(self, collocate: str) -> None:
        """Show the hits that have `collocate` in their window, or all hits if it is empty."""
        search = self._search
        if search is None:
            return
        self._collocate = collocate
        self._displayed_search = None
        if collocate:
            window = self.collocate_panel.window_combo.value
            self._load_hits(lambda progress: search.near(collocate, window, progress=progress))
        else:
            self.collocate_panel.table.clearSelection()
            self._load_hits(lambda _: search)

    def _reload_hits(self, append: bool = False) -> None:
        """List the hits again, or their next page if `append`. A search that did not finish is repeated."""
        if displayed_search := self._displayed_search:
            self._load_hits(lambda _: displayed_search, append)
        elif self._search:
            self._filter_hits(self._collocate)
        else:
            self._start_search(self._query, self._query_lemma)

    def _load_hits(self, run_search: Callable[[Progress], SearchResults], append: bool = False) -> None:
        order: LineOrder = self.order_combo.value
        previous_lines = list(self.lines.displayed_lines) if append else []

        def read_page(progress: Progress) -> HitPage:
            search = run_search(progress)
            return read_hit_page(search, order, len(previous_lines), progress)

        self._set_status("Searching…")
        self.stop_button.show()
        self._runner.run_task(read_page, lambda page: self._show_page(page, previous_lines, order), self._show_error)

    def _show_page(self, page: HitPage, previous_lines: list[Line], order: LineOrder) -> None:
        self._displayed_search = page.search
        if self._search is None:
            self._search = page.search
            self.collocate_panel.set_search(page.search)
        lines = previous_lines + page.lines
        hit_count = page.search.hits
        self._show_lines(lines, len(previous_lines))
        status = format_hit_status(hit_count, len(lines), order, self._collocate)
        if page.search.warnings:
            self._set_status(f"{status}. {page.search.warnings[0]}", "warning")
        else:
            self._set_status(status)
        self.more_lines_button.setVisible(len(lines) < hit_count)

    def _show_lines(self, lines: list[Line], selected_index: int) -> None:
        self.lines.show_lines(lines)
        self._show_context(None)
        self.lines.selectRow(selected_index)
        self.lines.verticalScrollBar().setValue(selected_index)

    def _handle_row_changed(self, index: QModelIndex) -> None:
        line = self.lines.displayed_lines[index.row()] if index.isValid() else None
        self._show_context(line)

    def _show_context(self, line: Line | None) -> None:
        self._context_pane.show_line(line)
        self.source_label.setText(_format_source(line) if line else "")

    def _set_status(self, text: str, role: str = "muted") -> None:
        self.status_label.setText(text)
        set_style_role(self.status_label, role)
        self.stop_button.hide()
        self.more_lines_button.hide()
        self.all_hits_button.setVisible(bool(self._collocate))

    def _show_progress(self, stage: str, proportion: float) -> None:
        if self.stop_button.isHidden():
            return
        text = f"{stage}…"
        if proportion:
            text += f" {proportion:.0%}"
        self.status_label.setText(text)

    def _stop_search(self) -> None:
        self._runner.cancel_task()
        self.collocate_panel.cancel_counting()
        self._show_lines([], 0)
        self._set_status("Stopped.")

    def _show_error(self, error: SensetagError) -> None:
        self._set_status(str(error), "warning")
        if isinstance(error, PatternError):
            self.query_field.setCursorPosition(error.position)

    def _pin_lemma(self) -> None:
        open_reason_dialog(self, self.project, PIN, self._query_lemma, self._handle_lemma_pinned)

    def _handle_lemma_pinned(self, sample: Sample | None) -> None:
        self.session.reload_project()
        self.session.message_posted.emit(format_choice_result(sample))
