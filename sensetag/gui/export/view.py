"""The Export view: the gold standard's line counts, its releases, and export to files."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QScrollArea, QWidget

from sensetag.errors import SensetagError
from sensetag.files.app_paths import parse_typed_path
from sensetag.gold.records import ExportReport
from sensetag.gui.common.command_names import CommandName
from sensetag.gui.common.forms import FormDialog
from sensetag.gui.common.messages import ask_question, choose_directory, get_output_base_directory
from sensetag.gui.common.session import BaseProjectView, ProjectSession
from sensetag.gui.common.tasks import BackgroundRunner, TaskDialog
from sensetag.gui.common.widgets import (
    ValueComboBox,
    create_button,
    create_empty_state,
    create_hbox,
    create_label,
    create_line_edit,
    create_panel,
    create_vbox,
)
from sensetag.gui.export.counts import GoldCountCards
from sensetag.gui.export.form import ExportForm
from sensetag.records.formatting import format_count
from sensetag.records.gold import GOLD_VERDICTS, POLICIES, GoldCounts, GoldRelease, format_conflict_note

_SILVER_DESCRIPTION = (
    "An annotator's rules, run over the rest of the corpus. Nobody has checked it, so it has a file of its own."
)
_FREEZE_DESCRIPTION = (
    "A release is the gold standard as it now stands. It never changes, and always exports the same bytes."
)
_MAX_PAGE_WIDTH = 1300
_ISO_DATE_LENGTH = len("YYYY-MM-DD")


def _format_release(release: GoldRelease) -> str:
    return f"Release {release.name}: {format_count(release.lines, 'line')}, {release.time[:_ISO_DATE_LENGTH]}"


class ExportView(BaseProjectView):
    """The gold policy and counts, and the forms that freeze a release and export gold or silver data."""

    def __init__(self, session: ProjectSession) -> None:
        super().__init__(session)
        self._runner = BackgroundRunner(self)
        self.count_cards = GoldCountCards(self._open_counted_lines)
        self.conflict_label = create_label(wrap=True)
        self.form = ExportForm()
        policy_options = [(description, policy) for policy, description in POLICIES.items()]
        self.policy_combo = ValueComboBox("Policy", self._apply_selected_policy, policy_options)
        self.release_combo = ValueComboBox("What to export", lambda: None)
        default_directory = get_output_base_directory(self.project.path) / f"{self.project.path.stem} gold"
        self.directory_field = create_line_edit("Export folder", text=str(default_directory))
        self.export_button = create_button("Export", self._export_gold, "primary")
        self.result_label = create_label(wrap=True)
        self._show_directory_button = create_button("Show the folder", self._open_output_directory, "flat")
        self._show_directory_button.hide()
        self.annotator_combo = ValueComboBox("Whose rules", lambda: None)
        self._silver_card = self._build_silver_card()
        self._build_layout()
        session.changed.connect(self.mark_stale)

    def _build_layout(self) -> None:
        policy_label = create_label("Gold is your ruling or, without one,")
        header = create_hbox(create_label("Export", "title"), None, policy_label, self.policy_combo)
        gold_card = self._build_gold_card()
        layout = create_vbox(
            header, self.count_cards, self.conflict_label, gold_card, self._silver_card, None, margin=14, spacing=10
        )
        page = create_panel(layout)
        page.setMaximumWidth(_MAX_PAGE_WIDTH)
        scroll_area = QScrollArea(widgetResizable=True)
        scroll_area.setWidget(page)
        self.set_content(scroll_area)
        self.setFocusProxy(self.export_button)

    def _build_gold_card(self) -> QWidget:
        freeze_button = create_button("Freeze a release…", self._open_freeze_dialog)
        release_row = create_hbox(create_label("What", "strong"), self.release_combo, freeze_button, None)
        directory_row = create_hbox(
            create_label("Folder", "strong"),
            (self.directory_field, 1),
            create_button("Choose…", self._choose_output_directory),
            self.export_button,
        )
        result_row = create_hbox((self.result_label, 1), self._show_directory_button)
        layout = create_vbox(release_row, self.form, directory_row, result_row, margin=12, spacing=10)
        return create_panel(layout, "card")

    def _build_silver_card(self) -> QWidget:
        layout = create_hbox(
            create_label("Silver data", "strong"),
            (create_label(_SILVER_DESCRIPTION, "muted", wrap=True), 1),
            self.annotator_combo,
            create_button("Export silver", self._export_silver),
            margin=10,
        )
        return create_panel(layout, "card")

    def refresh_content(self) -> None:
        """Reload the policy, releases and annotators, and recount the lines in the background."""
        info = self.session.info
        self.policy_combo.select_value(self.project.policy())
        conflict_count = len(self.project.conflicts())
        self.conflict_label.setText(format_conflict_note(conflict_count))
        self.conflict_label.setVisible(conflict_count > 0)
        release_options = [(_format_release(release), release.name) for release in reversed(self.project.releases())]
        self.release_combo.set_options([("The gold standard as it stands", None), *release_options])
        self.annotator_combo.set_options((annotator, annotator) for annotator in info.annotators)
        self.annotator_combo.select_value(info.last_annotator)
        self._silver_card.setVisible(bool(info.corpus and info.annotators))
        self._runner.run_task(lambda progress: self.project.gold_counts(progress=progress), self._show_counts)

    def _show_counts(self, counts: GoldCounts) -> None:
        self.count_cards.show_counts(counts)
        if counts.gold or self.session.info.annotators:
            self.set_empty_state(None)
            return
        text = "A line enters the gold standard once it is tagged, and everyone who tagged it agrees."
        tag_button = create_button("Go and tag", self.make_command_callback(CommandName.SHOW_TAG), "primary")
        import_button = create_button("Import a gold standard…", self.make_command_callback(CommandName.IMPORT_LINES))
        self.set_empty_state(create_empty_state("Nothing to export yet", text, tag_button, import_button))

    def _apply_selected_policy(self) -> None:
        try:
            self.project.set_policy(self.policy_combo.value)
        finally:
            # After a failure, this resets the combo box to the stored policy.
            self.session.reload_project()

    def _open_counted_lines(self, verdict: str) -> None:
        def request_lines(line_ids_by_lemma: dict[str, list[str]]) -> None:
            if line_ids_by_lemma:
                self.session.lines_requested.emit(GOLD_VERDICTS[verdict], line_ids_by_lemma)

        self._runner.run_task(lambda _progress: self.project.counted_lines(verdict), request_lines)

    def _open_freeze_dialog(self) -> None:
        default_name = "" if self.project.releases() else "1.0"
        name_field = create_line_edit("Name", "Such as 1.0", text=default_name)
        name_field.selectAll()

        def select_release(release: GoldRelease) -> None:
            dialog.accept()
            self.session.reload_project()
            self.release_combo.select_value(release.name)

        def freeze_release() -> None:
            release_name = name_field.text()
            TaskDialog(
                dialog,
                "Freezing",
                task=lambda progress: self.project.freeze(release_name, progress=progress),
                on_success=select_release,
                on_error=dialog.show_submit_error,
            )

        fields = {"Name": name_field}
        dialog = FormDialog(
            self, "Freeze a release", fields, "Freeze", freeze_release, _FREEZE_DESCRIPTION, stays_open=True
        )
        dialog.open()

    def _choose_output_directory(self) -> None:
        if directory := choose_directory(self, "Export into"):
            self.directory_field.setText(str(directory))

    def _get_output_directory(self) -> Path:
        directory = parse_typed_path(self.directory_field.text())
        if directory is None:
            raise SensetagError("The Folder field is empty. Enter or choose an output directory.")
        return get_output_base_directory(self.project.path) / directory

    def _open_output_directory(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._get_output_directory()))

    def _start_export(
        self,
        write_files: Callable[..., ExportReport],
        replaced_paths: Sequence[Path],
        line_noun: str,
        obsolete_paths: Sequence[Path] = (),
    ) -> None:
        """Run `write_files` behind a progress dialog, asking first if it would replace or delete a file.

        `write_files` takes the keywords `overwrite` and `progress`. `line_noun` names what the result message counts.
        """

        def run_export(overwrite: bool) -> None:
            TaskDialog(
                self,
                "Exporting",
                task=lambda progress: write_files(overwrite=overwrite, progress=progress),
                on_success=partial(self._show_report, line_noun),
            )

        replaced_names = [path.name for path in replaced_paths if path.exists()]
        deleted_names = [path.name for path in obsolete_paths if path.exists()]
        if replaced_names or deleted_names:
            text = f"{replaced_paths[0].parent} already holds {', '.join(replaced_names) or 'an export'}."
            if deleted_names:
                text += f"\n\nReplacing it deletes these files of the earlier export: {', '.join(deleted_names)}."
            answers = {"Replace": partial(run_export, overwrite=True)}
            ask_question(self, "Export", text, answers, default_to_cancel=bool(deleted_names))
        else:
            run_export(overwrite=False)

    def _show_report(self, line_noun: str, report: ExportReport) -> None:
        file_names = ", ".join(path.name for path in report.files)
        summary = f"Wrote {format_count(report.lines, line_noun)}: {file_names}"
        self.result_label.setText("\n".join([summary, *report.notes]))
        self._show_directory_button.show()
        # An export adds to the history, and changes the default partition and grain of scores.
        self.session.reload_project()

    def _export_gold(self) -> None:
        format_name = self.form.format_name
        directory = self._get_output_directory()
        release_name = self.release_combo.value
        options = self.form.get_export_options()
        output_paths = self.project.list_export_paths(format_name, directory, release=release_name, **options)
        obsolete_paths = self.project.list_obsolete_export_paths(
            format_name, directory, release=release_name, **options
        )
        write_files = partial(self.project.export, format_name, directory, release=release_name, **options)
        self._start_export(write_files, output_paths, "gold line", obsolete_paths)

    def _export_silver(self) -> None:
        directory = self._get_output_directory()
        write_files = partial(self.project.export_silver, directory, self.annotator_combo.value)
        self._start_export(write_files, [self.project.get_silver_path(directory)], "silver line")
