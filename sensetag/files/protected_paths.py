"""The paths that no output may replace: projects, packs, journals, index files and the operation's inputs."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from contextvars import ContextVar
from os import PathLike
from pathlib import Path

from sensetag.errors import InputError

PROJECT_SIGNATURE = b"SnsT"
"""The SQLite application id of every project and pack."""

INDEX_MANIFEST_FILENAME = "sensetag-index.json"
INDEX_ARRAY_SUFFIXES = (".u32", ".arrow", ".zstd_chunks")

_SIGNATURE_OFFSET = 68
_JOURNAL_SUFFIXES = ("-journal", "-wal", "-shm")

_input_paths: ContextVar[set[Path] | None] = ContextVar("input_paths", default=None)


def is_project_file(path: Path) -> bool:
    """Return whether `path` has the header of a project or pack, even a damaged one.

    Raises:
        OSError: If `path` is a file that cannot be read.
    """
    if not path.is_file():
        return False
    # On POSIX, closing a file releases the process's locks on it. SQLite defers its own closes to prevent that.
    uri = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
    with suppress(sqlite3.Error, UnicodeError), closing(sqlite3.connect(uri, uri=True)) as connection:
        [application_id] = connection.execute("PRAGMA application_id").fetchone()
        return bool(application_id == int.from_bytes(PROJECT_SIGNATURE))
    with path.open("rb") as file:
        file.seek(_SIGNATURE_OFFSET)
        return file.read(len(PROJECT_SIGNATURE)) == PROJECT_SIGNATURE


def is_index_file(path: Path) -> bool:
    """Return whether `path` names the manifest or an array of an existing corpus index."""
    name = path.name.lower()
    has_index_name = name == INDEX_MANIFEST_FILENAME or name.endswith(INDEX_ARRAY_SUFFIXES)
    return has_index_name and path.with_name(INDEX_MANIFEST_FILENAME).is_file()


@contextmanager
def _set_input_paths(input_paths: set[Path] | None) -> Iterator[None]:
    token = _input_paths.set(input_paths)
    try:
        yield
    finally:
        _input_paths.reset(token)


def suspend_input_tracking() -> AbstractContextManager[None]:
    """Leave the enclosing operation, for an event loop in which each action is an operation of its own."""
    return _set_input_paths(None)


def track_inputs() -> AbstractContextManager[None]:
    """Delimit one operation, whose outputs may not replace its inputs. A nested block joins the outer one."""
    outer_paths = _input_paths.get()
    return _set_input_paths(set() if outer_paths is None else outer_paths)


def register_input(path: str | PathLike[str]) -> None:
    """Protect the file or directory at `path` until the outermost `track_inputs` block ends."""
    input_paths = _input_paths.get()
    if input_paths is not None:
        input_paths.add(Path(path).absolute())


def _list_contents(path: Path) -> list[Path]:
    """Return `path` and, if it is a directory, everything in it."""
    return [path, *path.rglob("*")] if path.is_dir() else [path]


def _read_file_id(path: Path) -> tuple[int, int] | str | None:
    """Return a value that is equal for every name of one file, or None if there is no file at `path`."""
    try:
        status = path.stat()
    except OSError, ValueError:
        return None
    # Some network drives report 0 as every inode number.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(path.resolve())


def _reject_inputs(target: Path, replaced_paths: list[Path]) -> None:
    replaced_ids = set(map(_read_file_id, replaced_paths)) - {None}
    if not replaced_ids:
        return
    for input_path in _input_paths.get() or ():
        if _read_file_id(input_path) in replaced_ids:
            relation = "is" if _read_file_id(input_path) == _read_file_id(target) else f"contains {input_path.name},"
            raise InputError(target, f"{relation} an input of this operation. Choose another output path.")


def _reject_project_journal(target: Path) -> None:
    resolved_target = target.resolve()
    # Creating an output directory with a journal's name would also break the project.
    for path in (target, resolved_target, *resolved_target.parents):
        name, separator, suffix = path.name.rpartition("-")
        if name and f"{separator}{suffix.lower()}" in _JOURNAL_SUFFIXES and is_project_file(path.with_name(name)):
            raise InputError(target, f"is reserved for the journal of the project {name}. Choose another output path.")


def _reject_index_file(target: Path) -> None:
    if is_index_file(target) or is_index_file(target.resolve()):
        raise InputError(target, "is part of a corpus index. Choose another output path.")


def _reject_projects(target: Path, replaced_paths: list[Path]) -> None:
    for path in replaced_paths:
        if is_project_file(path):
            relation = "is" if path == target else f"contains {path.name},"
            problem = f"{relation} a sensetag project or pack, which no output may replace."
            raise InputError(target, f"{problem} Choose another output path.")


def require_unprotected_path(target: Path, allow_project: bool = False) -> None:
    """Raise `InputError` if writing `target` would replace a protected path, under any of that path's names.

    If `allow_project` is true, `target` itself may be a project or pack.
    """
    try:
        if target.exists() and not target.is_file() and not target.is_dir():
            raise InputError(target, "is a device or a pipe; expected a regular file. Choose another output path.")
        replaced_paths = _list_contents(target)
        _reject_project_journal(target)
        _reject_index_file(target)
        _reject_projects(target, replaced_paths[1:] if allow_project else replaced_paths)
        _reject_inputs(target, replaced_paths)
    except OSError as error:
        problem = f"cannot be read ({error.strerror}), so it may be a project. Choose another output path."
        raise InputError(target, problem) from error
