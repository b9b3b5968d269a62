"""Integrity checks, copies and backups. The functions take a path, so they work on a file that cannot be opened."""

from collections.abc import Callable
from pathlib import Path

from sensetag.api.base import ProjectBase, open_workspace
from sensetag.files.sources import FileName
from sensetag.progress import Progress, ignore_progress
from sensetag.project import recovery
from sensetag.project.backup import (
    back_up_workspace,
    check_project_file,
    close_workspace,
    find_latest_valid_backup,
    is_replaced,
    list_project_backups,
    restore_backup,
    save_project_copy,
)
from sensetag.records.backups import Backup, LostWork, ProjectWriteError, RestoreResult

type BackupReference = Backup | FileName | int | None


def check(path: FileName) -> list[str]:
    """Return a description of each fault in a project file. The list is empty if the file is valid.

    Args:
        path: The project file.
    """
    return check_project_file(Path(path))


def backups(path: FileName) -> list[Backup]:
    """Return a project's backups, newest first.

    Args:
        path: The project file. It need not exist any more.
    """
    return list_project_backups(Path(path))


def latest_good_backup(path: FileName) -> Backup | None:
    """Return the newest backup that passes the integrity check, or None.

    Args:
        path: The project file.
    """
    return find_latest_valid_backup(Path(path))


def restore(path: FileName, backup: BackupReference = None, *, out: FileName | None = None) -> RestoreResult:
    """Replace a project file with a backup. The replaced file is kept beside it under another name.

    Args:
        path: The project file.
        backup: A backup, its path, or its number (1 is the newest). None selects the latest valid backup.
        out: Write the backup to this path instead, and leave the project file unchanged.
    """
    output_path = Path(out) if out else None
    return restore_backup(Path(path), backup, output_path)


def save_lost_version(path: FileName, out: FileName) -> None:
    """Write the last version that this computer recorded of a file that has since been replaced, damaged or deleted.

    Args:
        path: The project file. It need not exist any more, and may now hold another project.
        out: The path of the new project file.
    """
    recovery.save_lost_version(Path(path), Path(out))


def has_older_format(path: FileName) -> bool:
    """Return whether a project file is from an older sensetag, so that opening it needs a migration.

    Args:
        path: The project file.
    """
    return recovery.has_older_format(Path(path))


class BackupMixin(ProjectBase):
    """The methods of `Project` that check, copy, back up and restore its file."""

    def check(self) -> list[str]:
        """Return a description of each fault in the project file. The list is empty if the file is valid."""
        return check(self._workspace.path)

    def backups(self) -> list[Backup]:
        """Return the project's backups, newest first."""
        return backups(self._workspace.path)

    def back_up(self, occasion: str = "request") -> Backup | None:
        """Create a backup and return it, or return None if nothing has changed since the last one.

        It may be called on any thread, and after `close`.

        Args:
            occasion: The trigger to record with the backup, such as `request`, `work` or `open`.
        """
        return back_up_workspace(self._workspace, occasion)

    def restore(self, backup: BackupReference = None) -> RestoreResult:
        """Replace the project file with a backup, as `sensetag.restore` does. Existing sheets become unusable.

        Args:
            backup: A backup, its path, or its number (1 is the newest). None selects the latest valid backup.
        """
        close_workspace(self._workspace, create_backup=False)
        try:
            return restore(self._workspace.path, backup)
        finally:
            self._workspace = open_workspace(self._workspace.path, self._workspace.upgrade_progress)

    def needs_upgrade(self) -> bool:
        """Return whether the file has an older format or needs a repair. The first change upgrades it."""
        return self._workspace.needs_upgrade

    def upgrade(self, *, progress: Progress = ignore_progress) -> bool:
        """Back up a file from an older sensetag, and save it in the current format. Return whether it needed that.

        Args:
            progress: The progress callback.
        """
        needs_upgrade = self.needs_upgrade()
        self._workspace.upgrade_file(progress)
        return needs_upgrade

    def is_replaced(self) -> bool:
        """Return whether another file has been copied or renamed over the project file since it was opened."""
        return is_replaced(self._workspace)

    def lost_work(self) -> list[LostWork]:
        """Return the work that this computer has recorded and the project file lacks, newest first."""
        return recovery.find_lost_work(self._workspace)

    def recover(self, *, progress: Progress = ignore_progress) -> list[LostWork]:
        """Merge `lost_work()` back into the project, and return it.

        If the file has been replaced since it was opened, it is opened again, and existing sheets become unusable.

        Args:
            progress: The progress callback.
        """
        from sensetag.collaboration.merging import merge_files

        self._workspace = recovery.reopen_if_replaced(self._workspace, open_workspace)
        lost_work = self.lost_work()
        if lost_work:
            paths = [item.backup.path for item in lost_work]
            merge_files(self._workspace, paths, False, progress, display_name="recovered work")
            recovery.mark_work_reviewed(lost_work)
        return lost_work

    def dismiss_lost_work(self) -> list[LostWork]:
        """Stop offering `lost_work()`, and return it. It stays among the backups until they are pruned."""
        lost_work = self.lost_work()
        recovery.mark_work_reviewed(lost_work)
        return lost_work

    def save_copy(self, out: FileName, *, overwrite: bool = False) -> None:
        """Write a working copy of the project, even if its file is read-only, or has been moved or deleted.

        Args:
            out: The path of the copy.
            overwrite: Replace an existing file.
        """
        save_project_copy(self._workspace, Path(out), overwrite)

    def obstacle(self) -> ProjectWriteError | None:
        """Return the error that is known to prevent saving, or None."""
        return self._workspace.find_write_error()

    def set_lock_wait_listener(self, listener: Callable[[bool], object]) -> None:
        """Register a callback for waits on another process's lock on the project file.

        Args:
            listener: Called with True when a thread starts to wait, and with False when the wait ends.
        """
        self._workspace.on_wait = listener
