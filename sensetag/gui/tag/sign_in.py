"""The page that asks for the annotator's name."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QWidget

from sensetag.gui.common.widgets import (
    ValueComboBox,
    create_button,
    create_empty_state,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
)

_MAX_ANNOTATOR_BUTTON_COUNT = 5
_EXPLANATION = "Each annotator has their own tags, rules and undo history, and does not see anyone else's."


def create_sign_in_page(
    annotators: Sequence[str], sign_in: Callable[[str], None], show_team: Callable[[], None] | None
) -> QWidget:
    """Create a page that passes a new name, or one of `annotators`, to `sign_in`.

    The link to the team page is omitted if `show_team` is None.
    """
    name_field = create_line_edit("Your name")
    name_field.setFixedWidth(240)
    start_button = create_button("Start tagging", lambda: sign_in(name_field.text()), "primary")
    name_field.returnPressed.connect(start_button.click)
    new_name_row = create_hbox(name_field, start_button)
    controls = create_vbox(new_name_row, _create_annotator_row(annotators, sign_in), spacing=14)
    if show_team:
        team_button = create_button("Others will tag: deal the lines to a team", show_team, "flat")
        controls.addLayout(create_hbox(None, team_button, None))
    page = create_empty_state("Who is tagging?", _EXPLANATION, controls)
    page.setFocusProxy(name_field)
    return page


def _create_annotator_row(annotators: Sequence[str], sign_in: Callable[[str], None]) -> QHBoxLayout:
    """Create a button for each of `annotators`, or a drop-down list if there are too many."""
    prompt = "Or carry on as" if annotators else ""
    row = create_hbox(None, create_label(prompt, "muted"))
    if len(annotators) > _MAX_ANNOTATOR_BUTTON_COUNT:
        options = [(annotator, annotator) for annotator in annotators]
        combo_box: ValueComboBox = ValueComboBox("Annotator", lambda: sign_in(combo_box.value), options)
        row.addWidget(combo_box)
    else:
        for annotator in annotators:
            row.addWidget(create_button(annotator, partial(sign_in, annotator)))
    row.addStretch(1)
    return row
