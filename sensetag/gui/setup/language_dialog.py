"""The field in which a language is typed, and the dialog that changes an open project's language."""

from PySide6.QtWidgets import QLineEdit, QWidget

from sensetag.gui.common.forms import FormDialog
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.widgets import create_label, create_line_edit, format_tooltip
from sensetag.gui.setup.attach_notes import AttachNotes, show_attach_notes
from sensetag.language.rules import get_language
from sensetag.language.tags import UNDETERMINED_TAG, normalize_language_tag, parse_language_tag

_DESCRIPTION = (
    "It decides alphabetical order, capital letters and the direction of text, and exports state it. "
    "Lemmas and tags do not change."
)


def create_language_field(tag: str) -> QLineEdit:
    """Create a field that shows `tag`, or is empty if that is undetermined."""
    field = create_line_edit("Language", "de, pt-BR, Thai…", text="" if tag == UNDETERMINED_TAG else tag)
    field.setToolTip(format_tooltip("A BCP 47 tag such as de or pt-BR, or a name such as German."))
    return field


def get_changed_language(field: QLineEdit, initial_tag: str) -> str | None:
    """Return the tag in `field`, or None if it is still `initial_tag`. Raise `SensetagError` if it is invalid."""
    tag = parse_language_tag(field.text().strip() or UNDETERMINED_TAG)
    return None if tag == initial_tag else tag


def _describe_language(text: str) -> str:
    tag = normalize_language_tag(text)
    return f"{get_language(tag).name} ({tag})" if tag else ""


def open_language_dialog(parent: QWidget, session: ProjectSession) -> None:
    """Open the dialog that sets the project's language."""
    field = create_language_field(session.info.language)
    name_label = create_label(_describe_language(field.text()), "muted")
    field.textChanged.connect(lambda text: name_label.setText(_describe_language(text)))
    field.selectAll()

    def set_language() -> None:
        report = session.project.attach(language=field.text().strip() or UNDETERMINED_TAG)
        session.reload_project()
        session.message_posted.emit(f"The project's language is {_describe_language(session.info.language)}.")
        show_attach_notes(parent, "Language", AttachNotes(warning=report.warning))

    fields = {"Language": field, "": name_label}
    FormDialog(parent, "The project's language", fields, "Set", set_language, _DESCRIPTION).open()
