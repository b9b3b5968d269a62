"""Open a project file for the window, migrating an older format behind a progress dialog."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from sensetag import api
from sensetag.gui.common.messages import show_message
from sensetag.gui.common.tasks import TaskDialog
from sensetag.progress import Progress


def _open_and_upgrade(path: Path, progress: Progress) -> api.Project:
    project = api.Project(path, progress=progress)
    try:
        if project.obstacle() is None:
            project.upgrade(progress=progress)
    except BaseException:
        project.close(back_up=False)
        raise
    return project


def open_project_file(window: QWidget, path: Path, on_open: Callable[[api.Project], object]) -> None:
    """Open `path`, and pass the project to `on_open`. A worker migrates an older format, and saves it if it can."""
    if not api.has_older_format(path):
        on_open(api.Project(path))
        return

    def report_upgrade(project: api.Project) -> None:
        on_open(project)
        if not project.needs_upgrade():
            text = (
                f"{path.name} has been upgraded to this version's format. Older versions of sensetag now refuse it.\n\n"
                "The file as it was is among its backups."
            )
            show_message(window, "Upgraded", text)

    TaskDialog(window, f"Upgrading {path.name}", lambda progress: _open_and_upgrade(path, progress), report_upgrade)
