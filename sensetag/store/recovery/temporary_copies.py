"""Temporary copies that a store reads in place of its file."""

import tempfile
from pathlib import Path

_RETAINED_COUNT = 2
"""Another thread may still be reading the copy before the current one."""


class TemporaryCopies:
    """Allocates a directory for each copy, and deletes it when it is superseded or the store closes."""

    def __init__(self) -> None:
        self._directories: list[tempfile.TemporaryDirectory[str]] = []

    def allocate_path(self) -> Path:
        """Return an unused path for a new copy."""
        directory = tempfile.TemporaryDirectory(prefix="sensetag-", ignore_cleanup_errors=True)
        self._directories.append(directory)
        return Path(directory.name, "copy.sensetag")

    def delete_superseded(self) -> None:
        """Delete all but the latest copies."""
        while len(self._directories) > _RETAINED_COUNT:
            self._directories.pop(0).cleanup()

    def delete_all(self) -> None:
        """Delete every copy."""
        while self._directories:
            self._directories.pop().cleanup()
