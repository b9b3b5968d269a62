"""Paths that the local user has selected, as opposed to paths that only a project file names."""

import hashlib
import re
from pathlib import Path

from sensetag.files.app_paths import get_data_directory
from sensetag.files.atomic_write import replace_atomically

_NETWORK_PREFIX_PATTERN = re.compile(r"[\\/]([\\/]|\?\?)")


def is_network_path(path: str) -> bool:
    """Return whether `path` can name a network share, without accessing it.

    Windows authenticates to the host as the current user even to test whether such a path exists.
    """
    return _NETWORK_PREFIX_PATTERN.match(path) is not None


def _get_marker_path(path: str) -> Path:
    digest = hashlib.sha256(ascii(path).encode()).hexdigest()
    return get_data_directory() / "chosen" / digest[:32]


def mark_path_trusted(path: str) -> None:
    """Record that the local user selected `path`."""
    with replace_atomically(_get_marker_path(path)) as draft_path:
        draft_path.touch()


def is_trusted_path(path: str) -> bool:
    """Return whether the local user has selected `path`."""
    return _get_marker_path(path).exists()
