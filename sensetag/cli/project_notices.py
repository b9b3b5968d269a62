"""The notes and the progress bar, on stderr, that concern the project file of any command."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

from sensetag.cli.common import output
from sensetag.errors import SensetagError
from sensetag.files.open_observer import use_observer
from sensetag.progress import Progress
from sensetag.records.backups import format_lost_work

if TYPE_CHECKING:
    from sensetag.api import Project


class _NoticePrinter:
    def __init__(self) -> None:
        self._projects: list[Project] = []
        self._bar_stack = ExitStack()
        self._update_bar: Progress | None = None

    def report_upgrade_progress(self, stage: str, proportion: float) -> None:
        if self._update_bar is None:
            self._update_bar = self._bar_stack.enter_context(output.show_progress())
        self._update_bar(stage, proportion)
        if proportion >= 1:
            self.close_bar()

    def close_bar(self) -> None:
        self._bar_stack.close()
        self._update_bar = None

    def handle_open(self, project: Project) -> None:
        self.close_bar()
        self._projects.append(project)
        with suppress(SensetagError):
            if lost_work := project.lost_work():
                note = f"This computer has newer work than {project.path}: {format_lost_work(lost_work)}."
                remedy = f'`sensetag recover "{project.path}"` merges it back, and with --dismiss ends this note.'
                output.print_warnings([f"{note} {remedy}"])

    def print_upgrade_notes(self) -> None:
        for path in dict.fromkeys(project.path for project in self._projects if project.needs_upgrade()):
            note = f"{path} is from an older sensetag, and has not been changed."
            output.print_warnings([f'{note} `sensetag upgrade "{path}"` makes it faster to open.'])


@contextmanager
def print_project_notices() -> Iterator[None]:
    """Report migrations, lost work and older formats for each project that the block opens."""
    printer = _NoticePrinter()
    try:
        with use_observer(printer):
            yield
    finally:
        printer.close_bar()
    printer.print_upgrade_notes()
