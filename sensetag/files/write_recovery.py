"""Recovery of an output directory from writers that were killed."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sensetag.files import temporary_paths
from sensetag.files.staging import StagingDirectory
from sensetag.files.temporary_paths import DRAFT_SUFFIX, MAX_NAME_CHARACTERS, PREVIOUS_SUFFIX, STAGING_SUFFIX

_MAX_UNLOCKED_DRAFT_AGE_SECONDS = 3600


def _recover_path(directory: Path, match: re.Match[str], target_name_by_prefix: dict[str, str]) -> None:
    """Roll back or delete one temporary path of a dead writer."""
    path = directory / match.string
    if match["suffix"] == STAGING_SUFFIX:
        with temporary_paths.hold_commit_lock(directory):
            StagingDirectory(path).finish_transaction()
    elif match["suffix"] == DRAFT_SUFFIX:
        temporary_paths.delete_temporary_path(path)
    elif match["suffix"] == PREVIOUS_SUFFIX and path.is_dir():
        name_prefix = match["target_name"]
        # A truncated name is known only to a writer of the same target.
        if len(name_prefix) == MAX_NAME_CHARACTERS and name_prefix not in target_name_by_prefix:
            return
        target = directory / target_name_by_prefix.get(name_prefix, name_prefix)
        if target.exists():
            temporary_paths.delete_temporary_path(path)
        else:
            path.rename(target)


def _is_abandoned(directory: Path, match: re.Match[str], target_name_by_prefix: dict[str, str]) -> bool:
    """Return whether a path that has no lock file is ours and unused. Its name alone may be a coincidence."""
    if match["target_name"] in {*target_name_by_prefix, temporary_paths.DIRECTORY_WIDE_NAME}:
        return True
    age_seconds = time.time() - (directory / match.string).lstat().st_mtime
    return match["suffix"] == DRAFT_SUFFIX and age_seconds > _MAX_UNLOCKED_DRAFT_AGE_SECONDS


def _group_temporary_names(directory: Path) -> dict[str, list[re.Match[str]]]:
    """Return the parsed temporary names in `directory` by writer id, with drafts first."""
    matches_by_writer_id = defaultdict(list)
    with suppress(OSError):
        names = os.listdir(directory)  # noqa: PTH208
        matches = filter(None, map(temporary_paths.TEMPORARY_NAME_PATTERN.fullmatch, names))
        for match in sorted(matches, key=lambda match: match["suffix"] != DRAFT_SUFFIX):
            matches_by_writer_id[match["writer_id"]].append(match)
    return matches_by_writer_id


def recover_directory(directory: Path, target_names: Iterable[str] = ()) -> None:
    """Delete dead writers' temporary paths in `directory`, and restore what they had moved aside.

    `target_names` are the names that the caller is about to write. A path that cannot be recovered is left for the
    next call.
    """
    target_name_by_prefix = {name[:MAX_NAME_CHARACTERS]: name for name in target_names}
    for writer_id, matches in _group_temporary_names(directory).items():
        lock_path = temporary_paths.build_writer_lock_path(directory, writer_id)
        # A live writer's lock raises `TimeoutError`, which is an `OSError`.
        with suppress(OSError, NotImplementedError):
            if lock_path.exists():
                with temporary_paths.hold_lock_file(lock_path, timeout_seconds=0):
                    for match in matches:
                        _recover_path(directory, match, target_name_by_prefix)
                continue
            for match in matches:
                if _is_abandoned(directory, match, target_name_by_prefix):
                    _recover_path(directory, match, target_name_by_prefix)

    commit_lock_path = temporary_paths.build_commit_lock_path(directory)
    if commit_lock_path.exists():
        # Releasing the lock deletes its file.
        with suppress(OSError, NotImplementedError), temporary_paths.hold_lock_file(commit_lock_path, 0):
            pass
