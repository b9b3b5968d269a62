"""The lead's dialogs that configure proposals: the on/off switch, the anchoring check and the encoder."""

from PySide6.QtWidgets import QCheckBox, QLayout, QLineEdit, QWidget

from sensetag import api
from sensetag.errors import SensetagError
from sensetag.files.installation import format_missing_extra_message
from sensetag.gui.common.forms import FormDialog
from sensetag.gui.common.messages import choose_directory
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.tasks import BackgroundRunner, TaskDialog
from sensetag.gui.common.widgets import (
    IntegerSpinBox,
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
)
from sensetag.suggestions.records import AnchoringStatistics

_DEFAULT_ENCODER = "english"
_NO_ENCODER = "none"

_PROPOSALS_DESCRIPTION = (
    "People tend to agree with what they are shown. Switch proposals off for a round that must be blind, "
    "or hide a few suggestions and compare."
)
_ENCODER_DESCRIPTION = (
    "An encoder is a small language model that runs on this computer; no text leaves it. Suggestions get better, "
    "most of all where the dictionary has glosses. It reads each lemma's lines once, in the background."
)


def _format_gap_interval(statistics: AnchoringStatistics) -> str | None:
    """Return the confidence interval of the agreement gap in percentage points, or None if there is none."""
    if statistics.gap is None or statistics.low is None or statistics.high is None:
        return None
    return f"{100 * statistics.low:+.0f} to {100 * statistics.high:+.0f}"


_ANCHORING_COLUMNS = [
    TableColumn("Annotator", lambda row: row.annotator or "Everyone"),
    TableColumn(
        "Shown", lambda row: row.shown, width=64, numeric=True, tooltip="Lines tagged with their suggestion in sight"
    ),
    TableColumn("Agreed", lambda row: row.shown_agreement, width=64, numeric=True),
    TableColumn("Hidden", lambda row: row.hidden, width=64, numeric=True, tooltip="Lines tagged without it"),
    TableColumn("Agreed", lambda row: row.hidden_agreement, width=64, numeric=True),
    TableColumn("Gap, 95%", _format_gap_interval, width=90, numeric=True),
]


def open_proposals_dialog(parent: QWidget, session: ProjectSession) -> None:
    """Open the dialog that enables proposals, sets the proportion hidden and shows the anchoring statistics."""
    settings = session.info.proposals
    enabled_checkbox = QCheckBox("Rules and suggestions propose senses")
    enabled_checkbox.setChecked(settings.enabled)
    initial_percentage = round(100 * settings.hidden_share)
    hidden_spin_box = IntegerSpinBox("Hidden suggestions in 100", maximum=100)
    hidden_spin_box.setValue(initial_percentage)
    table = RecordTable("Agreement with suggestions", _ANCHORING_COLUMNS)
    table.setFixedHeight(150)
    verdict_label = create_label("Counting…", wrap=True)

    def save_settings() -> None:
        # An unedited spin box must not overwrite the stored proportion with its rounded value.
        hidden_proportion = None
        if hidden_spin_box.value() != initial_percentage:
            hidden_proportion = hidden_spin_box.value() / 100
        session.project.set_proposals(enabled=enabled_checkbox.isChecked(), hidden_share=hidden_proportion)
        session.reload_project()

    def show_statistics(rows: list[AnchoringStatistics]) -> None:
        table.show_records(rows)
        verdict_label.setText(rows[0].verdict)

    fields: dict[str, QWidget | QLayout] = {
        "This round": enabled_checkbox,
        "Hide": create_hbox(hidden_spin_box, create_label("suggestions in 100, at random"), None),
        "Anchoring": create_vbox(table, verdict_label),
    }
    dialog = FormDialog(parent, "Proposals", fields, "Save", save_settings, _PROPOSALS_DESCRIPTION)
    dialog.resize(680, 430)
    BackgroundRunner(dialog).run_task(lambda _: session.project.anchoring(), show_statistics)
    dialog.open()


def _create_encoder_combo(current_encoder: str | None, directory_field: QLineEdit) -> ValueComboBox:
    """Create the list of encoders. Its value is None when the model in `directory_field` is selected."""
    options: list[tuple[str, str | None]] = []
    for name, model in api.ENCODERS.items():
        options.append((f"{model.languages} ({model.size_megabytes} MB from Hugging Face)", name))
    options.append(("My own, from the folder below", None))
    options.append(("None", _NO_ENCODER))
    combo = ValueComboBox("Encoder", lambda: None, options)

    if current_encoder and current_encoder not in api.ENCODERS:
        directory_field.setText(current_encoder)
        combo.select_value(None)
    else:
        combo.select_value(current_encoder or _DEFAULT_ENCODER)
    directory_field.textChanged.connect(lambda: combo.select_value(None))
    return combo


def open_encoder_dialog(parent: QWidget, session: ProjectSession) -> None:
    """Open the dialog that selects the project's encoder and downloads it if necessary."""
    directory_field = create_line_edit("Model folder", "A folder with tokenizer.json and model.onnx")
    encoder_combo = _create_encoder_combo(session.info.proposals.encoder, directory_field)

    def choose_model_directory() -> None:
        if directory := choose_directory(parent, "The model's folder"):
            directory_field.setText(str(directory))

    def apply_encoder() -> None:
        encoder = encoder_combo.value or directory_field.text().strip()
        if not encoder:
            raise SensetagError("Choose the model's folder.")
        if encoder != _NO_ENCODER and not api.is_encoder_installed():
            raise SensetagError(format_missing_extra_message("The encoder", "encoder"))
        TaskDialog(
            parent,
            "Getting the encoder",
            lambda progress: session.project.set_proposals(encoder=encoder, progress=progress),
            lambda _: session.reload_project(),
        )

    fields: dict[str, QWidget | QLayout] = {
        "Model": encoder_combo,
        "Folder": create_hbox((directory_field, 1), create_button("Choose…", choose_model_directory)),
    }
    FormDialog(parent, "Better suggestions", fields, "Use this", apply_encoder, _ENCODER_DESCRIPTION).open()
