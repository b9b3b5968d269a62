"""The window's persistent settings, which are independent of any project."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from sensetag.files.app_paths import get_data_directory

_RECENT_PROJECTS_KEY = "recent"
_MAX_RECENT_PROJECTS = 8


def _open_settings() -> QSettings:
    return QSettings(str(get_data_directory() / "preferences.ini"), QSettings.Format.IniFormat)


def get_preference(key: str, default: Any = None) -> Any:
    """Return the value stored under `key`, or `default` if there is none."""
    return _open_settings().value(key, default)


def set_preference(key: str, value: Any) -> None:
    """Store `value` under `key`."""
    _open_settings().setValue(key, value)


def list_recent_projects() -> list[Path]:
    """Return the recently opened project files that still exist, most recent first."""
    path_texts = get_preference(_RECENT_PROJECTS_KEY, "").split("\n")
    paths = [Path(path_text) for path_text in path_texts if path_text]
    return [path for path in paths if path.is_file()]


def add_recent_project(path: Path) -> None:
    """Move `path` to the front of the recent projects."""
    unique_paths = dict.fromkeys([path.resolve(), *list_recent_projects()])
    path_texts = [str(recent_path) for recent_path in unique_paths]
    set_preference(_RECENT_PROJECTS_KEY, "\n".join(path_texts[:_MAX_RECENT_PROJECTS]))
