"""The staging directory of a file set: its new files, the files that they replace, and a journal."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sensetag.files.temporary_paths import delete_temporary_path, move_path


def _read_signature(path: Path) -> list[int]:
    """Return the size and the modification time, which a rename preserves."""
    status = path.lstat()
    return [status.st_size, status.st_mtime_ns]


class StagingDirectory:
    """A hidden subdirectory of the output directory. The move of the last new file is the commit point."""

    def __init__(self, path: Path) -> None:
        """Refer to the staging directory at `path`, which need not exist."""
        self.new_directory = path / "new"
        self._path = path
        self._output_directory = path.parent
        self._old_directory = path / "old"
        self._journal_path = path / "journal.json"

    def create_directories(self) -> None:
        """Create the empty staging directory."""
        self.new_directory.mkdir(parents=True)
        self._old_directory.mkdir()

    def commit_files(self, names: Sequence[str], obsolete_names: Sequence[str]) -> None:
        """Move the old files out, the last of `names` first. Then move the new files in, the last of `names` last."""
        signature_by_name = {name: _read_signature(self.new_directory / name) for name in names}
        draft_journal_path = self._journal_path.with_suffix(".draft")
        draft_journal_path.write_text(json.dumps(signature_by_name), "ascii")
        move_path(draft_journal_path, self._journal_path)

        for name in [*reversed(names), *obsolete_names]:
            if os.path.lexists(self._output_directory / name):
                move_path(self._output_directory / name, self._old_directory / name)
        for name in names:
            move_path(self.new_directory / name, self._output_directory / name)

    def _read_journal(self) -> dict[str, object]:
        """Return each new file's signature by name, in commit order. It is empty if no commit has begun."""
        with suppress(FileNotFoundError, NotADirectoryError, ValueError):
            journal = json.loads(self._journal_path.read_bytes())
            if isinstance(journal, dict) and all(Path(name).name == name for name in journal):
                return journal
        return {}

    def _roll_back(self, signature_by_name: dict[str, object], last_name: str) -> None:
        """Restore the old files. A file that another program has written since the commit began is kept."""
        for name, signature in signature_by_name.items():
            output_path = self._output_directory / name
            was_moved = not os.path.lexists(self.new_directory / name)
            if was_moved and output_path.is_file() and _read_signature(output_path) == signature:
                move_path(output_path, self.new_directory / name)

        for old_path in sorted(self._old_directory.iterdir(), key=lambda path: path.name == last_name):
            output_path = self._output_directory / old_path.name
            if not os.path.lexists(output_path):
                move_path(old_path, output_path)

    def finish_transaction(self) -> None:
        """Roll back an incomplete commit, then delete the staging directory. An interrupted call can be repeated.

        Raises:
            OSError: If the rollback fails. The staging directory is then kept for the next attempt.
        """
        # A directory from an archive may contain links, which a rollback must not follow.
        has_links = any(path.is_symlink() for path in (self._path, self.new_directory, self._old_directory))
        if not has_links and (signature_by_name := self._read_journal()):
            last_name = next(reversed(signature_by_name))
            if (self.new_directory / last_name).exists():
                self._roll_back(signature_by_name, last_name)
        delete_temporary_path(self._path)
