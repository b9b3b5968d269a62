"""Paths of the application's resources and per-user data."""

import os
from pathlib import Path

import platformdirs

_PACKAGE_DIRECTORY = Path(__file__).resolve().parent.parent


def get_resource_path(name: str) -> Path:
    """Return the path of a bundled resource: inside the package in a wheel, beside it in a checkout."""
    installed_directory = _PACKAGE_DIRECTORY / "_resources"
    if installed_directory.is_dir():
        return installed_directory / name
    return _PACKAGE_DIRECTORY.parent / "resources" / name


def get_data_directory() -> Path:
    """Return the user's directory for downloads, converted dictionaries, preferences and the log, creating it."""
    directory = Path(os.environ.get("SENSETAG_DATA") or platformdirs.user_data_dir("sensetag", appauthor=False))
    directory.mkdir(parents=True, exist_ok=True)
    return directory


def parse_typed_path(text: str) -> Path | None:
    """Return the path that a user typed, without surrounding quotes and with `~` expanded. None if `text` is blank."""
    path_text = text.strip().strip('"')
    if not path_text:
        return None
    # `Path.expanduser` raises for an unknown user, as in a partly typed "~name".
    return Path(os.path.expanduser(path_text))  # noqa: PTH111
