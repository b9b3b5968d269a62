"""The dialog in which the lead chooses the successors of senses in a new dictionary."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QPushButton, QWidget

from sensetag import api
from sensetag.gui.common import theme
from sensetag.gui.common.messages import ask_question, choose_file, choose_save_path
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.widgets import create_button, create_hbox, create_label, create_text_edit, create_vbox
from sensetag.inventory.records import (
    KEEP,
    RETIRE,
    AmbiguousSensesError,
    ExportedIdFunction,
    SenseCandidate,
    SenseMapping,
    SenseQuestion,
    build_map_rows,
)
from sensetag.records.formatting import CTRL_KEY_LABEL, format_count
from sensetag.records.lexicon import Sense

_TITLE = "Match the old senses to the new"
_DESCRIPTION = (
    "These senses are in use, and have no certain successor in the new dictionary. Nothing changes until you attach it."
)
_KEY_HINT = f"↑ ↓ choose · K keep · R retire · Enter next · Shift+Enter previous · {CTRL_KEY_LABEL}Enter attach"
_MAP_FILTER = "Sense maps (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"
_PREFERRED_WIDTH = 1200
_PREFERRED_HEIGHT = 660
_MAX_SCREEN_PROPORTION = 0.92
_LABEL_BY_ANSWER = {KEEP: "Keep it as it is", RETIRE: "Retire it"}
_EXPLANATION_BY_ANSWER = {
    KEEP: "The sense stays in the project with its gloss and its tags, marked as not in the dictionary.",
    RETIRE: "The sense can no longer be chosen, and its lines are reopened for tagging.",
}
_ANSWER_BY_KEY = {Qt.Key.Key_K: KEEP, Qt.Key.Key_R: RETIRE}


@dataclass
class _QuestionRow:
    question: SenseQuestion
    answer: str
    is_reviewed: bool


class _Option(NamedTuple):
    """A possible answer. `candidate` is None for `KEEP` and `RETIRE`."""

    answer: str
    candidate: SenseCandidate | None = None
    remark: str = ""


def _describe_sense(sense: Sense) -> str:
    return " ".join((sense.gloss or sense.label).split())


def _describe_answer(row: _QuestionRow) -> str:
    for candidate in row.question.candidates:
        if candidate.sense.id == row.answer:
            return _describe_sense(candidate.sense)
    return _LABEL_BY_ANSWER[row.answer]


def _describe_option(option: _Option) -> str:
    if option.candidate is None:
        return _LABEL_BY_ANSWER[option.answer]
    return _describe_sense(option.candidate.sense)


def _list_sense_details(sense: Sense) -> list[str]:
    details = []
    if sense.synonyms:
        details.append(f"Synonyms: {', '.join(sense.synonyms)}")
    details += [f"“{example}”" for example in sense.examples]
    return details


def _describe_unseen_rows(unseen_rows: list[_QuestionRow], question_count: int) -> str:
    matched_rows = [row for row in unseen_rows if row.answer != KEEP]
    text = f"You have not seen {len(unseen_rows):,} of the {question_count:,} questions."
    if matched_rows:
        tag_count = sum(row.question.tag_count for row in matched_rows)
        text += (
            f" Attaching now would move {format_count(len(matched_rows), 'sense')}, with "
            f"{format_count(tag_count, 'tag')}, to a likely match that may have another meaning."
        )
    if kept_count := len(unseen_rows) - len(matched_rows):
        text += f" {format_count(kept_count, 'sense')} would be kept without a successor."
    return text


def _append_text(view: QPlainTextEdit, text: str, is_bold: bool = False) -> None:
    """Append plain `text` to `view`, without scrolling."""
    text_format = QTextCharFormat()
    if is_bold:
        text_format.setFont(theme.make_bold_font(view.font()))
    cursor = QTextCursor(view.document())
    cursor.movePosition(QTextCursor.MoveOperation.End)
    cursor.insertText(text, text_format)
    view.moveCursor(QTextCursor.MoveOperation.Start)


class SenseMapDialog(QDialog):
    """Shows each question's old sense beside its candidates. `on_submit` receives the answers, or a map's path.

    The dialog stays open after `on_submit`, so that the answers survive an error. The caller closes it.
    """

    _compute_exported_id: ExportedIdFunction

    def __init__(self, parent: QWidget, on_submit: Callable[[Path | SenseMapping], None]) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(_TITLE)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._on_submit = on_submit
        self._rows: list[_QuestionRow] = []
        self._row_index = 0
        self._create_widgets()
        self._build_layout()
        for key in ("Return", "Enter"):
            QShortcut(QKeySequence(f"Ctrl+{key}"), self, self.submit_button.click)
            QShortcut(QKeySequence(f"Shift+{key}"), self, partial(self._move_question, -1))
        available_size = self.screen().availableSize() * _MAX_SCREEN_PROPORTION
        self.resize(min(_PREFERRED_WIDTH, available_size.width()), min(_PREFERRED_HEIGHT, available_size.height()))

    def _create_widgets(self) -> None:
        question_columns = [
            TableColumn("Seen", lambda row: "✓" if row.is_reviewed else "", width=30),
            TableColumn("Lemma", lambda row: row.question.lemma, width=110),
            TableColumn("Tags", lambda row: row.question.tag_count, width=50, numeric=True),
            TableColumn("Old sense", lambda row: _describe_sense(row.question.sense)),
            TableColumn("Becomes", _describe_answer),
            TableColumn("Id in exports", self._get_exported_id, width=170),
        ]
        self.question_table = RecordTable("Senses in question", question_columns)
        self.question_table.record_selected.connect(self._handle_question_selected)
        self.question_table.key_handler = self._handle_key

        option_columns = [
            TableColumn("New sense, most similar first", _describe_option),
            TableColumn("Note", lambda option: option.remark, width=100),
        ]
        self.option_table = RecordTable("Successor", option_columns)
        self.option_table.record_selected.connect(self._choose_option)
        self.option_table.record_activated.connect(self._confirm_answer)
        self.option_table.key_handler = self._handle_key
        self.question_table.record_activated.connect(lambda _: self.option_table.setFocus())

        self.old_sense_label = create_label(role="strong")
        self.old_sense_view = create_text_edit("Old sense")
        self.new_sense_view = create_text_edit("Chosen successor")
        for view in (self.old_sense_view, self.new_sense_view):
            view.setReadOnly(True)
        self.progress_label = create_label(role="muted")
        self.submit_button = create_button("Attach with these matches", self._submit_answers, "primary")

    def _build_layout(self) -> None:
        old_column = create_vbox(self.old_sense_label, self.old_sense_view, spacing=4)
        new_column = create_vbox(
            create_label("Its successor", "strong"), (self.option_table, 2), (self.new_sense_view, 1), spacing=4
        )
        button_row = create_hbox(
            create_button("Use a map file…", self._submit_map_file),
            create_button("Save as a map…", self._save_map_file),
            self.progress_label,
            None,
            create_button("Cancel", self.reject),
            self.submit_button,
        )
        layout = create_vbox(
            create_label(_TITLE, "heading"),
            create_label(_DESCRIPTION, "muted", wrap=True),
            (self.question_table, 1),
            (create_hbox((old_column, 2), (new_column, 3), spacing=12), 2),
            create_label(_KEY_HINT, "muted"),
            button_row,
            margin=14,
        )
        self.setLayout(layout)

    def show_questions(self, error: AmbiguousSensesError) -> None:
        """List the open questions with their default answers, and then those that a map has answered."""
        self._compute_exported_id = error.compute_exported_id
        self._rows = []
        for questions, is_reviewed in ((error.questions, False), (error.answered_questions, True)):
            self._rows += [_QuestionRow(question, question.default_answer, is_reviewed) for question in questions]
        self.question_table.show_records(self._rows)
        self._show_question(0)
        self.option_table.setFocus()

    def _get_exported_id(self, current_row: _QuestionRow) -> str:
        """Return the id that the sense's tags will have under the present answers. It is empty if it is retired."""
        if current_row.answer == RETIRE:
            return ""
        lemma = current_row.question.lemma
        answers = {row.question.sense.id: row.answer for row in self._rows if row.question.lemma == lemma}
        return self._compute_exported_id(lemma, current_row.question.sense.id, answers)

    def _list_options(self, current_row: _QuestionRow) -> list[_Option]:
        """Return the answers to one question. A candidate that another sense also becomes is marked as a merge."""
        question = current_row.question
        lemma_rows = [row for row in self._rows if row.question.lemma == question.lemma]
        listed_ids = {row.question.sense.id for row in lemma_rows}
        other_answers = {row.answer for row in lemma_rows if row is not current_row}
        options = [_Option(KEEP), _Option(RETIRE)]
        for candidate in question.candidates:
            remarks = []
            if candidate.sense.id == question.likely_id:
                remarks.append("likely")
            has_predecessor = candidate.matched_id != "" and candidate.matched_id not in listed_ids
            if has_predecessor or candidate.sense.id in other_answers:
                remarks.append("merges")
            options.append(_Option(candidate.sense.id, candidate, ", ".join(remarks)))
        return options

    def _show_question(self, row_index: int) -> None:
        self._row_index = row_index
        row = self._rows[row_index]
        row.is_reviewed = True
        self.question_table.select_row_silently(row_index)
        self._show_old_sense(row.question)
        self.option_table.show_records(self._list_options(row))
        self.option_table.scrollToTop()
        self._select_answer(row.answer)
        reviewed_count = sum(row.is_reviewed for row in self._rows)
        self.progress_label.setText(f"{reviewed_count:,} of {len(self._rows):,} seen")

    def _show_old_sense(self, question: SenseQuestion) -> None:
        self.old_sense_label.setText(f"Old sense, with {format_count(question.tag_count, 'tag')}")
        view = self.old_sense_view
        view.clear()
        _append_text(view, f"{question.lemma}: {_describe_sense(question.sense)}\n", is_bold=True)
        _append_text(view, "\n".join([f"Id: {question.sense.id}", *_list_sense_details(question.sense)]))
        if question.tagged_examples:
            _append_text(view, "\n\nTagged lines:")
        for example in question.tagged_examples:
            _append_text(view, f"\n• {example.left}")
            _append_text(view, example.keyword, is_bold=True)
            _append_text(view, example.right)

    def _select_answer(self, answer: str) -> None:
        answers = [option.answer for option in self.option_table.records]
        option_index = answers.index(answer)
        self.option_table.select_row_silently(option_index)
        self._choose_option(self.option_table.records[option_index])

    def _choose_option(self, option: _Option) -> None:
        self._rows[self._row_index].answer = option.answer
        self.question_table.viewport().update()
        if option.candidate is None:
            details = [_EXPLANATION_BY_ANSWER[option.answer]]
        else:
            details = _list_sense_details(option.candidate.sense)
            if "merges" in option.remark:
                details.insert(0, "Another old sense becomes this one too, so their tags will count as one sense.")
        if exported_id := self._get_exported_id(self._rows[self._row_index]):
            details.insert(0, f"Id in exports: {exported_id}")
        self.new_sense_view.clear()
        _append_text(self.new_sense_view, f"{_describe_option(option)}\n", is_bold=True)
        _append_text(self.new_sense_view, "\n".join(details))

    def _handle_question_selected(self, selected_row: _QuestionRow) -> None:
        self._show_question(next(index for index, row in enumerate(self._rows) if row is selected_row))

    def _move_question(self, offset: int) -> None:
        if 0 <= self._row_index + offset < len(self._rows):
            self._show_question(self._row_index + offset)

    def _confirm_answer(self) -> None:
        """Go to the next question or, after the last, to the button that attaches."""
        if self._row_index == len(self._rows) - 1:
            self.submit_button.setFocus()
        self._move_question(1)

    def _handle_key(self, event: QKeyEvent) -> bool:
        """Handle K and R. Consume other characters, because the table's type-ahead search would change the answer."""
        if not event.text().isprintable() or not event.text():
            return False
        if answer := _ANSWER_BY_KEY.get(Qt.Key(event.key())):
            self._select_answer(answer)
        return True

    def _submit_answers(self) -> None:
        """Attach with the answers. Ask first if the lead has not seen every question."""
        answers = {(row.question.lemma, row.question.sense.id): row.answer for row in self._rows}
        unseen_rows = [row for row in self._rows if not row.is_reviewed]
        if not unseen_rows:
            self._on_submit(answers)
            return
        actions: dict[str, Callable[[], object]] = {
            "Show the next": self._show_first_unseen_question,
            "Attach anyway": partial(self._on_submit, answers),
        }
        ask_question(self, _TITLE, _describe_unseen_rows(unseen_rows, len(self._rows)), actions)

    def _show_first_unseen_question(self) -> None:
        self._show_question(next(index for index, row in enumerate(self._rows) if not row.is_reviewed))
        self.option_table.setFocus()

    def _submit_map_file(self) -> None:
        if path := choose_file(self, "The sense map", _MAP_FILTER):
            self._on_submit(path)

    def _save_map_file(self) -> None:
        if path := choose_save_path(self, "Save the sense map", "sense map.csv", "CSV (*.csv)"):
            answered_questions = [row.question._replace(likely_id=row.answer) for row in self._rows]
            api.write_csv(build_map_rows(answered_questions), path)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Click the focused button on Enter, unless the key is still held down from going through the questions."""
        focus_widget = self.focusWidget()
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif isinstance(focus_widget, QPushButton) and not event.isAutoRepeat():
            focus_widget.click()

    def reject(self) -> None:
        """Close the dialog without attaching. Ask first if any answer has been changed."""
        changed_count = sum(row.answer != row.question.default_answer for row in self._rows)
        if not changed_count:
            super().reject()
            return
        text = f"Discard {format_count(changed_count, 'changed answer')}? The project keeps its present dictionary."
        ask_question(self, _TITLE, text, {"Discard": partial(self.done, QDialog.DialogCode.Rejected)})
