"""The state that `Project` shares with its mixins."""

from functools import partial
from pathlib import Path

from sensetag.files.open_observer import get_observer
from sensetag.files.sources import FileName
from sensetag.progress import Progress, ignore_progress
from sensetag.project.recovery import LoggedWorkspace
from sensetag.project.workspace import Workspace
from sensetag.store import settings


def _store_legacy_splits(workspace: Workspace) -> None:
    from sensetag.gold.export_splits import store_legacy_splits

    store_legacy_splits(workspace)


def open_workspace(path: Path, upgrade_progress: Progress) -> Workspace:
    """Open a project file with a write log. Its splits from format 2 are stored before any write upgrades it."""
    workspace = LoggedWorkspace(path, upgrade_progress)
    workspace.before_upgrade = partial(_store_legacy_splits, workspace)
    return workspace


class ProjectBase:
    """An open project file. Each mixin of `Project` derives from this class and adds one feature's methods."""

    def __init__(self, path: FileName, *, progress: Progress = ignore_progress) -> None:
        observer = get_observer()
        if observer and progress is ignore_progress:
            progress = observer.report_upgrade_progress
        self.path = Path(path)
        self._workspace = open_workspace(self.path.absolute(), progress)
        if observer:
            observer.handle_open(self)

    @property
    def language(self) -> str:
        """The project's BCP 47 language tag, such as `pt-BR`. It is `und` if the language is unknown."""
        with self._workspace.read_transaction() as db:
            return settings.get_project_language(db).tag
