"""Atomic replacement of one file or directory."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sensetag.errors import InputError, SensetagError
from sensetag.files import temporary_paths
from sensetag.files.protected_paths import require_unprotected_path
from sensetag.files.temporary_paths import DRAFT_SUFFIX, PREVIOUS_SUFFIX, delete_temporary_path, move_path
from sensetag.files.write_recovery import recover_directory


def build_write_error(target: Path, error: OSError) -> SensetagError:
    """Return the user's error for a failure to write `target`."""
    match error:
        case PermissionError():
            remedy = "Close whatever has it open, or choose another path."
        case FileExistsError() | NotADirectoryError():
            remedy = "The path contains a file where a directory is expected. Choose another path."
        case _:
            remedy = "Free some space or choose another path."
    return SensetagError(f"Cannot write {target}: {error.strerror or error}. {remedy}")


def remove_path(path: Path) -> None:
    """Delete a file or directory, ignoring errors.

    Windows cannot delete an open file. A directory is renamed first, so that it is never partly deleted at `path`.
    """
    with suppress(OSError):
        if not path.is_dir():
            path.unlink()
            return
        with temporary_paths.register_writer(path.parent) as writer_id:
            delete_temporary_path(path.rename(temporary_paths.build_temporary_path(path, writer_id, DRAFT_SUFFIX)))


def require_writable_target(target: Path, overwrite: bool, allow_project: bool = False) -> None:
    """Raise `InputError` if `target` is protected, or if it exists and `overwrite` is false."""
    require_unprotected_path(target, allow_project)
    if not overwrite and target.exists():
        raise InputError(target, "already exists. Choose another path, or pass --overwrite to replace it.")


@contextmanager
def replace_atomically(target: Path, overwrite: bool = True, allow_project: bool = False) -> Iterator[Path]:
    """Yield an unused path. The file or directory created there replaces `target` if the block succeeds.

    `target` is checked both before and after the block, which may register inputs. If `allow_project` is true,
    `target` may be a project or pack: the caller has established that none of its work is lost.

    Raises:
        SensetagError: If `target` is protected, if it exists and `overwrite` is false, or in place of any `OSError`.
    """
    resolved_target = target.resolve()
    directory = resolved_target.parent
    try:
        recover_directory(directory, [resolved_target.name])
        require_writable_target(target, overwrite, allow_project)
        directory.mkdir(parents=True, exist_ok=True)
        with temporary_paths.register_writer(directory) as writer_id:
            draft_path = temporary_paths.build_temporary_path(resolved_target, writer_id, DRAFT_SUFFIX)
            previous_path = temporary_paths.build_temporary_path(resolved_target, writer_id, PREVIOUS_SUFFIX)
            try:
                yield draft_path
                require_writable_target(target, overwrite, allow_project)
                if resolved_target.is_dir():
                    if not draft_path.is_dir():
                        raise InputError(target, "is a directory; expected a file. Choose another output path.")
                    move_path(resolved_target, previous_path)
                move_path(draft_path, resolved_target)
            finally:
                if previous_path.exists() and not resolved_target.exists():
                    previous_path.rename(resolved_target)
                delete_temporary_path(draft_path)
                delete_temporary_path(previous_path)
    except OSError as error:
        raise build_write_error(resolved_target, error) from error


@contextmanager
def hold_write_lock(target: Path) -> Iterator[None]:
    """Hold an inter-process lock on `target`, after recovering from any interrupted `replace_atomically`.

    Raises:
        InputError: If another process holds the lock.
    """
    target = target.resolve()
    lock_path = temporary_paths.build_hidden_path(target, ".lock")
    with ExitStack() as stack:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(temporary_paths.hold_lock_file(lock_path, timeout_seconds=0))
        except TimeoutError:
            raise InputError(target, "is being written by another sensetag. Wait for it, or stop it.") from None
        except OSError as error:
            raise build_write_error(target, error) from error
        recover_directory(target.parent, [target.name])
        yield
