"""The dialog in which the lead writes the guidelines that annotators see above a dictionary entry."""

from collections.abc import Callable

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from sensetag.api import Project
from sensetag.gui.common.forms import FormDialog
from sensetag.gui.common.widgets import create_text_edit


def open_guidelines_dialog(parent: QWidget, project: Project, lemma: str | None, on_save: Callable[[], object]) -> None:
    """Edit the guidelines for all lemmas and, unless it is None, for `lemma`. Call `on_save` after saving them."""
    editors_by_lemma: dict[str | None, QPlainTextEdit] = {}
    description = "They show above the entry. Make new packs to send out a change."
    if lemma is None:
        description += " One lemma's guidelines are under Senses."
    else:
        editors_by_lemma[lemma] = create_text_edit(f"Guidelines for {lemma}", project.guidelines(lemma))
    editors_by_lemma[None] = create_text_edit("Guidelines for all lemmas", project.guidelines(None))

    def save_guidelines() -> None:
        for edited_lemma, editor in editors_by_lemma.items():
            project.set_guidelines(editor.toPlainText(), edited_lemma)
        on_save()

    fields = {edited_lemma or "All lemmas": editor for edited_lemma, editor in editors_by_lemma.items()}
    FormDialog(parent, "Guidelines for annotators", fields, "Save", save_guidelines, description).open()
