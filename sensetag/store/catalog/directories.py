"""Find the directory that holds one project file's backups and write log.

A directory belongs to one copy of one identity. `owner.json` in it names both, and follows the file when it is moved.
A file in `paths` lists the directories that one path has had, the most recent first.
"""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from sensetag.files.app_paths import get_data_directory
from sensetag.files.atomic_write import replace_atomically
from sensetag.store.catalog.file_state import FileIdentity, FileState, compute_digest, read_file_state
from sensetag.store.catalog.write_log import WriteLog

_OWNER_NAME = "owner.json"
_MAX_STEM_LENGTH = 30


class DirectoryOwner(NamedTuple):
    """The project file that a directory belongs to, as it was when it last claimed the directory."""

    path: str
    inode: int
    project_id: str
    pack_owner: str | None
    write_token: str

    @property
    def identity(self) -> FileIdentity:
        """The file's project id and pack owner."""
        return FileIdentity(self.project_id, self.pack_owner)


def get_root_directory() -> Path:
    """Return the parent of all backup directories."""
    return get_data_directory() / "backups"


def _normalize_path(path: Path) -> str:
    return os.path.normcase(path.resolve())


def _build_stem(path: Path) -> str:
    return re.sub(r"\W+", "-", path.resolve().stem)[:_MAX_STEM_LENGTH]


def _read_inode(path: Path | str) -> int:
    try:
        return os.stat(path).st_ino  # noqa: PTH116
    except OSError:
        return 0


def get_legacy_directory(path: Path) -> Path:
    """Return the directory in which sensetag 0.2.0 kept the backups of every file at `path`."""
    return get_root_directory() / f"{_build_stem(path)}-{compute_digest(_normalize_path(path))}"


def read_owner(directory: Path) -> DirectoryOwner | None:
    """Return the owner of `directory`, or None if it has none."""
    try:
        return DirectoryOwner(**json.loads((directory / _OWNER_NAME).read_bytes()))
    except OSError, ValueError, TypeError:
        return None


def _get_path_record(path: Path) -> Path:
    return get_root_directory() / "paths" / compute_digest(_normalize_path(path))


def list_path_directories(path: Path) -> list[tuple[Path, DirectoryOwner]]:
    """Return the directories of the files that were last seen at `path`, the most recent first."""
    try:
        names = _get_path_record(path).read_text("utf-8").splitlines()
    except OSError, ValueError:
        return []
    directories = [get_root_directory() / name for name in names]
    owners = [(directory, read_owner(directory)) for directory in directories]
    return [(directory, owner) for directory, owner in owners if owner and owner.path == _normalize_path(path)]


def iterate_directories(project_id: str | None) -> Iterator[tuple[Path, DirectoryOwner]]:
    """Yield the directories of every copy and pack of the project `project_id`, or of all projects if it is None."""
    pattern = "*" if project_id is None else f"*-{compute_digest(project_id)}-*"
    for directory in sorted(get_root_directory().glob(pattern)):
        if owner := read_owner(directory):
            yield directory, owner


def is_vacated(owner: DirectoryOwner) -> bool:
    """Return whether `owner.path` is now absent, or holds a file with another identity."""
    inode = _read_inode(owner.path)
    if inode in (0, owner.inode):
        return not os.path.exists(owner.path)  # noqa: PTH110
    state = read_file_state(Path(owner.path))
    return state is not None and state.identity != owner.identity


def _is_continuation(directory: Path, owner: DirectoryOwner, state: FileState, is_same_file: bool) -> bool:
    """Return whether `state` is the last that `directory` knows of or, if `is_same_file`, is not an earlier one."""
    with suppress(sqlite3.Error), closing(WriteLog(directory)) as log:
        head = log.read_head()
        if head.matches_token(state.write_token) if head else owner.write_token == state.write_token:
            return True
        return is_same_file and not log.contains_token(state.write_token)
    return False


def _find_previous_directory(path: Path, state: FileState) -> Path | None:
    """Return the directory of a file that has been moved to `path`."""
    inode = _read_inode(path)
    candidates = sorted(iterate_directories(state.identity.project_id), key=lambda item: item[1].inode != inode)
    for directory, owner in candidates:
        is_available = owner.identity == state.identity and is_vacated(owner)
        if is_available and _is_continuation(directory, owner, state, is_same_file=owner.inode == inode):
            return directory
    return None


def _find_unreadable_file_directory(path: Path) -> Path | None:
    if path_directories := list_path_directories(path):
        return path_directories[0][0]
    if inode := _read_inode(path):
        for directory, owner in iterate_directories(None):
            if owner.inode == inode and is_vacated(owner):
                return directory
    return None


def find_directory(path: Path, state: FileState | None) -> Path | None:
    """Return the directory of the file at `path`, or None. `state` is None if the file is absent or unreadable."""
    if state is None:
        return _find_unreadable_file_directory(path)
    for directory, owner in list_path_directories(path):
        if owner.identity == state.identity:
            return directory
    return _find_previous_directory(path, state)


def is_owned_by_path(directory: Path, path: Path) -> bool:
    """Return whether `directory` was last claimed from `path`."""
    owner = read_owner(directory)
    return owner is not None and owner.path == _normalize_path(path)


def _choose_new_directory(path: Path, identity: FileIdentity) -> Path:
    """Return an unused directory. Two processes that claim one at the same time get the same result."""
    prefix = f"{_build_stem(path)}-{compute_digest(identity.project_id)}"
    keys = (f"{_normalize_path(path)} {identity.pack_owner} {attempt}" for attempt in count())
    directories = (get_root_directory() / f"{prefix}-{compute_digest(key)}" for key in keys)
    return next(item for item in directories if read_owner(item) is None or _has_owner(item, path, identity))


def _has_owner(directory: Path, path: Path, identity: FileIdentity) -> bool:
    owner = read_owner(directory)
    return owner is not None and (owner.path, owner.identity) == (_normalize_path(path), identity)


def _write_text(path: Path, text: str) -> None:
    with replace_atomically(path) as draft_path:
        draft_path.write_text(text, "utf-8")


def claim_directory(path: Path, state: FileState, directory: Path | None = None) -> Path:
    """Record that `directory` belongs to the file at `path`, and return it. By default it is found or created."""
    directory = directory or find_directory(path, state) or _choose_new_directory(path, state.identity)
    previous_owner = read_owner(directory)
    inode = _read_inode(path) or (previous_owner.inode if previous_owner else 0)
    owner = DirectoryOwner(_normalize_path(path), inode, *state.identity, state.write_token)
    if owner != previous_owner:
        _write_text(directory / _OWNER_NAME, json.dumps(owner._asdict()))
    names = [item.name for item, _ in list_path_directories(path)]
    if names[:1] != [directory.name]:
        _write_text(_get_path_record(path), "\n".join(dict.fromkeys([directory.name, *names])))
    return directory
