"""The Sample view: design the grid, and draw the sample."""

from functools import partial

from PySide6.QtWidgets import QWidget

from sensetag.gui.common.command_names import CommandName
from sensetag.gui.common.messages import ask_question, show_message
from sensetag.gui.common.public_data import run_with_data_prompt
from sensetag.gui.common.session import BaseProjectView, ProjectSession
from sensetag.gui.common.widgets import create_button, create_empty_state, create_label, create_panel, create_vbox
from sensetag.gui.sample.editor import SchemeEditor
from sensetag.gui.sample.members import format_choice_result
from sensetag.records.formatting import format_count
from sensetag.sampling.records import Sample

_MAX_LISTED_SHORTFALLS = 16
_EMPTY_STATE_TEXT = (
    "The grid places lemmas by their frequency, in a corpus or in a frequency list, and their number of senses."
)
_REDRAW_QUESTION = (
    "Top up keeps the sample, and adds the lemmas and lines that the grid still lacks.\n\n"
    "Draw afresh makes a new sample. Earlier lemmas stay only if they have tags, notes or rules.\n\n"
    "No tag is lost either way."
)


def show_sample_summary(parent: QWidget, sample: Sample, is_top_up: bool = False) -> None:
    """Show the summary and shortfalls of `sample`. A long list of shortfalls goes in the box's details."""
    text_lines = [sample.summary]
    if is_top_up and sample.has_lines:
        text_lines.append(f"The top-up added {format_count(sample.added_line_count, 'line')}.")
    if sample.shortfalls:
        text_lines += ["", "Shortfalls:", *sample.shortfalls[:_MAX_LISTED_SHORTFALLS]]
    message_box = show_message(parent, "The sample", "\n".join(text_lines))
    if len(sample.shortfalls) > _MAX_LISTED_SHORTFALLS:
        message_box.setDetailedText("\n".join(sample.shortfalls))


class SampleView(BaseProjectView):
    """The scheme editor, with the button that draws the sample."""

    def __init__(self, session: ProjectSession) -> None:
        super().__init__(session)
        self.editor = SchemeEditor(self.project)
        self.draw_button = create_button("Draw the sample", self._confirm_draw, "primary")
        self.editor.toolbar_layout.insertWidget(0, create_label("Sample", "title"))
        self.editor.toolbar_layout.addWidget(self.draw_button)
        self.editor.sample_changed.connect(self._handle_override)
        session.changed.connect(self.mark_stale)
        self.set_content(create_panel(create_vbox(self.editor, margin=14)))

    def refresh_content(self) -> None:
        """Reload the grid, or show the empty state if the project has no frequencies."""
        info = self.session.info
        if not info.can_sample:
            choose_corpus = self.make_command_callback(CommandName.CHOOSE_CORPUS)
            add_button = create_button("Add a corpus or a list…", choose_corpus, "primary")
            self.set_empty_state(create_empty_state("The grid needs frequencies", _EMPTY_STATE_TEXT, add_button))
            return
        self.set_empty_state(None)
        self.editor.reload_grid()
        self.draw_button.setText("Draw the sample" if info.seed is None else "Draw again…")

    def _confirm_draw(self) -> None:
        if self.session.info.seed is None:
            self._draw_sample(top_up=False)
            return
        handler_by_answer = {
            "Top up": partial(self._draw_sample, top_up=True),
            "Draw afresh": partial(self._draw_sample, top_up=False),
        }
        ask_question(self, "Draw again", _REDRAW_QUESTION, handler_by_answer)

    def _draw_sample(self, top_up: bool) -> None:
        task = self.editor.build_sampling_task(top_up)
        run_with_data_prompt(self, "Drawing the sample", task, partial(self._handle_sample_drawn, top_up))

    def _handle_sample_drawn(self, is_top_up: bool, sample: Sample) -> None:
        self.session.reload_project()
        show_sample_summary(self, sample, is_top_up)

    def _handle_override(self, sample: Sample | None) -> None:
        self.session.reload_project()
        self.session.message_posted.emit(format_choice_result(sample))
