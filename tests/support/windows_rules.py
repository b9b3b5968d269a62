"""Windows cannot move, replace or delete a file that is open or mapped. This makes Linux refuse too.

`pytest -p tests.support.windows_rules` applies the restriction to every test.
"""

import errno
import os
import sys
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import pytest

_PROCESS_DIRECTORY = Path("/proc/self")
_active_scopes = []


def list_open_files():
    """Return the files that this process has open or mapped."""
    names = [row.split(None, 5)[-1] for row in (_PROCESS_DIRECTORY / "maps").read_text("utf-8").splitlines()]
    for link in (_PROCESS_DIRECTORY / "fd").iterdir():
        with suppress(OSError):
            names.append(str(link.readlink()))
    return names


def _refuse_if_open(event, arguments):
    if _active_scopes and event in ("os.rename", "os.remove"):
        # shutil.rmtree names argument file within its open directory.
        directory = _PROCESS_DIRECTORY / ("cwd" if arguments[-1] == -1 else f"fd/{arguments[-1]}")
        for name in (
            str((directory / os.fsdecode(argument)).resolve()) for argument in arguments[: len(arguments) // 2]
        ):
            if any(file == name or file.startswith(f"{name}/") for file in list_open_files()):
                raise PermissionError(errno.EACCES, "Access is denied", name)


@contextmanager
def enforce_windows_file_locks():
    if _PROCESS_DIRECTORY.exists():
        _add_hook()
        _active_scopes.append(True)
    try:
        yield
    finally:
        del _active_scopes[-1:]


@cache
def _add_hook():
    sys.addaudithook(_refuse_if_open)


@pytest.fixture(autouse=True)
def windows_rules():
    with enforce_windows_file_locks():
        yield
