"""Save the project's report."""

from typing import Any

from PySide6.QtWidgets import QWidget

from sensetag.gui.common.messages import choose_save_path
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tasks import TaskDialog
from sensetag.progress import Progress


def save_report(parent: QWidget, session: ProjectSession, **score_options: Any) -> None:
    """Ask for a path, and write the report there. `score_options` are passed to `Project.report`."""
    project = session.project
    default_path = project.path.absolute().with_suffix(".html")
    output_path = choose_save_path(parent, "Save the report", str(default_path), "Web page (*.html)")
    if not output_path:
        return

    def write_report(progress: Progress) -> None:
        # The file dialog has already confirmed any overwrite.
        project.report(output_path, overwrite=True, progress=progress, **score_options)

    def post_confirmation(_: object) -> None:
        session.message_posted.emit(f"Saved {output_path}. Open it in a browser.")

    TaskDialog(parent, "Writing the report", write_report, post_confirmation)
