"""Names of writers' temporary paths, and the locks that distinguish a live writer from a killed one.

Each writer has a random id, which is part of the name of each of its temporary paths. It holds a lock file with that
id in the same directory. The operating system releases the lock when the process ends.
"""

import re
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

DRAFT_SUFFIX = ".part"
PREVIOUS_SUFFIX = ".old"
STAGING_SUFFIX = ".set"
DIRECTORY_WIDE_NAME = "sensetag"
"""Replaces the target's name in a temporary path that belongs to no single target."""
MAX_NAME_CHARACTERS = 80
TEMPORARY_NAME_PATTERN = re.compile(
    r"\.(?P<target_name>.+)\.(?P<writer_id>[0-9a-f]{8})(?P<suffix>\.part|\.old|\.set|\.writer)(-journal|-wal|-shm)?",
    re.DOTALL,
)

_WRITER_ID_BYTES = 4
_RETRY_DELAYS_SECONDS = (0.02, 0.1, 0.3, 0.6)
_COMMIT_TIMEOUT_SECONDS = 30


def build_hidden_path(target: Path, suffix: str) -> Path:
    """Return the path of a hidden sibling of `target`."""
    return target.with_name(f".{target.name[:MAX_NAME_CHARACTERS]}{suffix}")


def build_temporary_path(target: Path, writer_id: str, suffix: str) -> Path:
    """Return the path of a hidden sibling of `target` that belongs to the writer `writer_id`."""
    return build_hidden_path(target, f".{writer_id}{suffix}")


def build_writer_lock_path(directory: Path, writer_id: str) -> Path:
    """Return the path of the lock file that the writer `writer_id` holds in `directory`."""
    return directory / f".{DIRECTORY_WIDE_NAME}.{writer_id}.writer"


def build_staging_path(directory: Path, writer_id: str) -> Path:
    """Return the path of the staging directory of the writer `writer_id`."""
    return directory / f".{DIRECTORY_WIDE_NAME}.{writer_id}{STAGING_SUFFIX}"


def move_path(source: Path, target: Path) -> None:
    """Rename `source`. Retry on Windows, where a virus scanner briefly locks each new file."""
    if sys.platform == "win32":
        for delay_seconds in _RETRY_DELAYS_SECONDS:
            with suppress(PermissionError):
                source.replace(target)
                return
            time.sleep(delay_seconds)
    source.replace(target)


def delete_temporary_path(path: Path) -> None:
    """Delete a temporary file or directory, ignoring errors.

    A directory first becomes a draft of the same writer, so that a partly deleted one is never restored.
    """
    with suppress(OSError):
        if path.is_symlink() or not path.is_dir():
            path.unlink()
            return
        if path.suffix != DRAFT_SUFFIX:
            path = path.rename(path.with_suffix(DRAFT_SUFFIX))
        shutil.rmtree(path, ignore_errors=True)


@contextmanager
def hold_lock_file(lock_path: Path, timeout_seconds: float) -> Iterator[None]:
    """Hold an exclusive lock on `lock_path`, then delete the file. Raise `TimeoutError` if the lock is in use."""
    import filelock

    lock = filelock.FileLock(lock_path, timeout=timeout_seconds)
    lock.acquire()
    try:
        yield
    finally:
        # POSIX: a waiter detects that its file was deleted, and retries. Windows cannot delete an open file.
        if sys.platform == "win32":
            lock.release()
        with suppress(OSError):
            lock_path.unlink()
        lock.release()


@contextmanager
def _hold_lock_if_supported(lock_path: Path) -> Iterator[None]:
    """Wait for the lock, or proceed without it on a file system that has no locks."""
    with ExitStack() as stack:
        try:
            stack.enter_context(hold_lock_file(lock_path, _COMMIT_TIMEOUT_SECONDS))
        except TimeoutError:
            raise
        except OSError, NotImplementedError:
            # The caller's own write reports a full or read-only directory.
            stack.callback(delete_temporary_path, lock_path)
        yield


@contextmanager
def register_writer(directory: Path) -> Iterator[str]:
    """Yield a new writer id. Temporary paths with that id in `directory` are kept until the block ends."""
    writer_id = secrets.token_hex(_WRITER_ID_BYTES)
    with _hold_lock_if_supported(build_writer_lock_path(directory, writer_id)):
        yield writer_id


def build_commit_lock_path(directory: Path) -> Path:
    """Return the path of the lock file of `hold_commit_lock`."""
    return directory / f".{DIRECTORY_WIDE_NAME}.commit"


@contextmanager
def hold_commit_lock(directory: Path) -> Iterator[None]:
    """Serialise the commits and rollbacks of file sets in `directory`."""
    with _hold_lock_if_supported(build_commit_lock_path(directory)):
        yield
