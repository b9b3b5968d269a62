"""The commands that distribute work to annotators and collect it."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox, QWidget

from sensetag.collaboration.records import MergedFile, MergeReport
from sensetag.errors import SensetagError
from sensetag.gui.common.command_names import CommandHandlers, CommandName
from sensetag.gui.common.messages import (
    PROJECT_FILTER,
    PROJECT_OR_ANY_FILTER,
    Answers,
    ask_question,
    choose_directory,
    choose_files,
    choose_save_path,
    get_output_base_directory,
    show_message,
)
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tasks import TaskDialog
from sensetag.progress import Progress
from sensetag.records.formatting import format_count

_MAX_LISTED_ITEMS = 12


def _format_truncated_list(items: Sequence[str]) -> str:
    """Return the first `_MAX_LISTED_ITEMS` items, one per line, and the count of the rest."""
    lines = list(items[:_MAX_LISTED_ITEMS])
    if len(items) > _MAX_LISTED_ITEMS:
        lines.append(f"… and {len(items) - _MAX_LISTED_ITEMS} more.")
    return "\n".join(lines)


class PackCommands:
    """Makes, sends and merges packs, and switches the shared desk on and off."""

    def __init__(self, parent: QWidget, session: ProjectSession) -> None:
        self._parent = parent
        self._session = session
        self._project = session.project
        self.command_handlers: CommandHandlers = {
            CommandName.MAKE_PACKS: self.make_packs,
            CommandName.MERGE_PACKS: partial(self._choose_and_merge, "Merge packs that have come back"),
            CommandName.TAKE_UPDATE: partial(self._choose_and_merge, "Take a newer pack from the lead"),
            CommandName.SEND_BACK: self.send_back,
            CommandName.SHARE_DESK: self.share_desk,
            CommandName.UNSHARE_DESK: self.unshare_desk,
        }

    def _show_output_message(self, title: str, text: str, directory: Path) -> None:
        """Show a message with a button that opens `directory` in the file manager."""
        box = show_message(self._parent, title, text)
        directory_button = box.addButton("Show the folder", QMessageBox.ButtonRole.ActionRole)
        directory_button.clicked.connect(lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(directory)))
        ok_button = box.addButton(QMessageBox.StandardButton.Ok)
        box.setDefaultButton(ok_button)
        box.setEscapeButton(ok_button)

    def make_packs(self) -> None:
        """Ask for a directory, and write a pack there for each annotator who has assigned lines."""
        TaskDialog(self._parent, "Making packs", lambda _: self._project.team().working, self._make_packs_for)

    def _make_packs_for(self, annotators: Sequence[str]) -> None:
        if not annotators:
            raise SensetagError("Name the annotators and deal the lines out first, in Review, under Team.")
        directory = choose_directory(self._parent, "Save the packs in", get_output_base_directory(self._project.path))
        if directory is None:
            return

        def write_packs(progress: Progress) -> list[MergedFile]:
            packs = []
            for annotator in annotators:
                pack_path = directory / self._project.pack_name(annotator)
                packs.append(self._project.pack(annotator, pack_path, progress=progress))
            return packs

        def report_packs(packs: list[MergedFile]) -> None:
            pack_count = format_count(len(packs), "pack")
            file_list = _format_truncated_list([pack.file for pack in packs])
            text = f"Wrote {pack_count} in {directory}:\n\n{file_list}\n\nSend each annotator their own."
            self._show_output_message("Packs", text, directory)

        TaskDialog(self._parent, "Making packs", write_packs, report_packs)

    def _choose_and_merge(self, dialog_title: str) -> None:
        self.preview_and_merge(choose_files(self._parent, dialog_title, PROJECT_OR_ANY_FILTER))

    def preview_and_merge(self, paths: Sequence[Path], other_answers: Answers | None = None) -> None:
        """Show what is new in the packs at `paths`, and offer to merge them or to run one of `other_answers`."""
        if not paths:
            return

        def preview_merge(progress: Progress) -> MergeReport:
            return self._project.merge(paths, preview=True, progress=progress)

        def confirm_merge(report: MergeReport) -> None:
            question = f"Merge into “{self._project.path.stem}”?"
            if self._session.info.owner:
                question += " Your work stays, whether you have sent it or not."
            summary_lines = []
            for merged_file in report.files:
                summary_lines += [merged_file.summary, *(f"  • {change}" for change in merged_file.changes)]
            summaries = _format_truncated_list(summary_lines)
            answers: Answers = {"Merge": partial(self._merge_packs, paths), **(other_answers or {})}
            ask_question(self._parent, "Merge", f"{question}\n\n{summaries}", answers)

        TaskDialog(self._parent, "Reading the packs", preview_merge, confirm_merge)

    def _merge_packs(self, paths: Sequence[Path]) -> None:
        def report_merge(report: MergeReport) -> None:
            self._session.reload_project()
            if any(merged_file.lead_conflicts for merged_file in report.files):
                text = "The two copies changed some things differently. Choose between them in Review, under History."
                show_message(self._parent, "Merge", text)
            self._session.message_posted.emit(f"Merged {format_count(len(paths), 'file')}.")

        TaskDialog(
            self._parent, "Merging", lambda progress: self._project.merge(paths, progress=progress), report_merge
        )

    def send_back(self) -> None:
        """Ask for a path, and save a copy of this pack there for the lead."""
        default_name = f"{self._project.path.stem} sent {datetime.now():%Y-%m-%d %H%M}.sensetag"
        output_path = choose_save_path(self._parent, "Save a copy to send to the lead", default_name, PROJECT_FILTER)
        if output_path is None:
            return
        text = f"Nothing has been sent yet. Attach this file to a message to the project lead:\n\n{output_path}"
        if self._project.obstacle() is None:
            text += "\n\nYou can go on tagging here, and send again later."
        TaskDialog(
            self._parent,
            "Saving a copy",
            lambda _: self._project.send_back(output_path, overwrite=True),
            lambda _: self._show_output_message("Send back", text, output_path.parent),
        )

    def _set_shared_desk(self, is_shared: bool) -> None:
        self._project.set_shared_desk(is_shared)
        self._session.reload_project()

    def share_desk(self) -> None:
        """Ask for confirmation, then hide the lead's views."""
        text = (
            "Only the Tag view will show, so that annotators who take turns at this computer stay blind to each other. "
            "The File menu brings your views back."
        )
        ask_question(self._parent, "Take turns", text, {"Hide my views": lambda: self._set_shared_desk(True)})

    def unshare_desk(self) -> None:
        """Ask for confirmation, then restore the lead's views."""
        text = "These views show everyone's tags. They are for the project lead alone."
        ask_question(self._parent, "The lead's views", text, {"I am the lead": lambda: self._set_shared_desk(False)})
