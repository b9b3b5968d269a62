"""The page that lists the lines on which a system lost credit."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtWidgets import QWidget

from sensetag.evaluation.records.score_tables import format_answer
from sensetag.evaluation.records.scores import AGREEMENT_BOUND, PredictionError
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.text_language import find_text_language
from sensetag.gui.common.widgets import ValueComboBox, create_hbox, create_label, create_text_edit, create_vbox
from sensetag.records.formatting import format_count
from sensetag.records.lexicon import ESCAPES
from sensetag.records.text.layout import bracket_spans, compute_hull, to_single_line
from sensetag.records.text.lines import Line

if TYPE_CHECKING:
    from sensetag.evaluation.score_results import ScoringResults

_ROW_LEFT_WORD_COUNT = 4
_ROW_RIGHT_WORD_COUNT = 12
_DETAIL_WORD_COUNT = 30


class _ErrorRow(NamedTuple):
    line: Line
    prediction_error: PredictionError
    gold: str
    answer: str


def _format_context(line: Line, left_word_count: int, right_word_count: int) -> str:
    left_context, _, _ = line.split_at_keyword(left_word_count)
    text, spans = line.compute_text_and_spans(right_word_count)
    keyword_start, _ = compute_hull(spans)
    return to_single_line(left_context + bracket_spans(text, spans)[keyword_start:]).strip()


def _format_gold(error: PredictionError, text_by_sense_id: Mapping[str, str]) -> str:
    return " | ".join(text_by_sense_id.get(sense_id, sense_id) for sense_id in error.gold)


_COLUMNS = [
    TableColumn("Line", lambda row: _format_context(row.line, _ROW_LEFT_WORD_COUNT, _ROW_RIGHT_WORD_COUNT)),
    TableColumn("Gold", lambda row: row.gold, width=130),
    TableColumn("Answer", lambda row: row.answer, width=130),
]


class PredictionErrorsPage(QWidget):
    """A system's errors on one lemma, and the context and glosses of the selected error."""

    def __init__(self, session: ProjectSession) -> None:
        super().__init__()
        self._project = session.project
        self._errors: list[PredictionError] = []
        self._gloss_by_sense_id: dict[str, str] = {}
        self.lemma_combo = ValueComboBox("Lemma", self._show_errors)
        self.heading = create_label(role="strong")
        self.heading.setMinimumWidth(1)
        self.table = RecordTable("Missed lines", _COLUMNS, sortable=True)
        self.table.record_selected.connect(self._show_detail)
        self.detail_text = create_text_edit("The chosen line")
        self.detail_text.setReadOnly(True)
        heading_row = create_hbox((self.heading, 1), self.lemma_combo)
        self.setLayout(create_vbox(heading_row, (self.table, 5), (self.detail_text, 2)))
        self.setFocusProxy(self.table)

    def show_system(self, scores: ScoringResults, system_name: str) -> None:
        """Show the errors of `system_name`. The agreement bound has none to list."""
        if system_name == AGREEMENT_BOUND:
            self._errors = []
            self.heading.setText("The annotators' disagreements are under Review.")
        else:
            self._errors = scores.wrong(system_name)
            self.heading.setText(f"{system_name} lost credit on {format_count(len(self._errors), 'line')}")
        error_counts = Counter(error.lemma for error in self._errors)
        lemmas = scores.lemmas(system_name)
        self.lemma_combo.set_options((f"{lemma} ({error_counts[lemma]:,})", lemma) for lemma in lemmas)
        self._show_errors()

    def show_lemma(self, lemma: str) -> None:
        """Show the errors on `lemma`."""
        self.lemma_combo.select_value(lemma)
        self._show_errors()

    def _show_errors(self) -> None:
        lemma = self.lemma_combo.value
        if not lemma:
            self.table.show_records([])
            self._show_detail(None)
            return
        line_by_id, senses = self._project.get_lines_and_senses(lemma)
        label_by_sense_id = {sense.id: f"{ordinal}: {sense.label}" for ordinal, sense in enumerate(senses, start=1)}
        label_by_sense_id.update(ESCAPES)
        self._gloss_by_sense_id = {sense.id: f"{sense.gloss} ({sense.id})" for sense in senses if sense.gloss}
        self._gloss_by_sense_id.update(ESCAPES)
        rows = []
        for error in self._errors:
            if error.lemma == lemma and error.id in line_by_id:
                row = _ErrorRow(
                    line=line_by_id[error.id],
                    prediction_error=error,
                    gold=_format_gold(error, label_by_sense_id),
                    answer=format_answer(error.answer, label_by_sense_id),
                )
                rows.append(row)
        self.table.show_records(rows, 0)
        self._show_detail(self.table.selected_record)

    def _show_detail(self, row: _ErrorRow | None) -> None:
        if row is None:
            self.detail_text.clear()
            return
        error = row.prediction_error
        context = _format_context(row.line, _DETAIL_WORD_COUNT, _DETAIL_WORD_COUNT)
        gold = _format_gold(error, self._gloss_by_sense_id)
        answer = format_answer(error.answer, self._gloss_by_sense_id)
        embed_text = find_text_language(self).embed_text
        self.detail_text.setPlainText(
            f"{embed_text(context)}\n\nGold: {embed_text(gold)}\nAnswer: {embed_text(answer)}\nLine: {error.id}"
        )
