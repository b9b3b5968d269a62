"""The log of unexpected errors, for bug reports."""

import platform
import traceback
from datetime import datetime
from importlib import metadata
from pathlib import Path

from sensetag.files.app_paths import get_data_directory

_MAX_LOG_BYTES = 10**6


def format_error_report(error: BaseException) -> str:
    """Return the traceback of `error` under a line with the time, the versions and the platform."""
    try:
        version = metadata.version("sensetag")
    except metadata.PackageNotFoundError:
        version = "(version unknown)"
    environment = f"sensetag {version}, Python {platform.python_version()}, {platform.platform()}"
    traceback_text = "".join(traceback.format_exception(error))
    return f"{datetime.now():%Y-%m-%d %H:%M:%S} {environment}\n{traceback_text}"


def log_error(error: BaseException) -> Path | None:
    """Append `error` to the log, and return the log's path, or None if it cannot be written.

    A log over `_MAX_LOG_BYTES` is rotated first. One previous log is kept.
    """
    try:
        log_path = get_data_directory() / "errors.log"
        if log_path.exists() and log_path.stat().st_size > _MAX_LOG_BYTES:
            log_path.replace(log_path.with_suffix(".old.log"))
        with log_path.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"{format_error_report(error)}\n")
    except OSError:
        return None
    return log_path
