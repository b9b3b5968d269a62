"""Find the local project that a pack, opened directly from an email, should be merged into."""

import os
from pathlib import Path

from sensetag.api import Project
from sensetag.gui.common import preferences


def find_recent_merge_target(pack_path: Path) -> Path | None:
    """Return the recent project that `pack_path` merges into, or None if it should be opened by itself.

    A file that has been opened on this computer before is a working file, unless it is a read-only attachment.
    """
    working_paths = [path for path in preferences.list_recent_projects() if os.access(path, os.W_OK)]
    if not working_paths or pack_path.resolve() in working_paths:
        return None
    return Project.home_of(pack_path, working_paths)
