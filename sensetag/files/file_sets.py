"""Replacement of several files in one directory as one transaction."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sensetag.errors import InputError, SensetagError
from sensetag.files import temporary_paths
from sensetag.files.atomic_write import build_write_error, require_writable_target
from sensetag.files.staging import StagingDirectory
from sensetag.files.write_recovery import recover_directory


def _require_writable_files(paths: list[Path], overwrite: bool) -> None:
    for path in paths:
        if path.is_dir():
            raise InputError(path, "is a directory; expected a file. Move it, or choose another output directory.")
        require_writable_target(path, overwrite)


def _finish_transaction(staging: StagingDirectory, directory: Path) -> None:
    try:
        staging.finish_transaction()
    except OSError as error:
        raise SensetagError(
            f"Cannot write to {directory}, or restore its earlier files: {error.strerror or error}. Its files are "
            "incomplete. The next output to this directory restores the earlier ones."
        ) from error


@contextmanager
def replace_file_set(
    paths: Iterable[Path], overwrite: bool, obsolete_paths: Iterable[Path] = ()
) -> Iterator[dict[Path, Path]]:
    """Yield a temporary path for each of `paths`. The block must create a file at each.

    If the block succeeds, these files replace `paths`, and `obsolete_paths` are deleted. After any error, the earlier
    files are unchanged. After a kill, the last of `paths` exists only beside a complete set, old and new files are
    never present together, and the next output to the directory restores the earlier set.

    Raises:
        SensetagError: If one of `paths` or `obsolete_paths` is protected or is a directory, if one exists and
            `overwrite` is false, or in place of any `OSError`.
        ValueError: If `paths` is empty, or if the paths are not all in one directory.
    """
    output_paths = list(dict.fromkeys(paths))
    deleted_paths = [path for path in obsolete_paths if path not in output_paths]
    affected_paths = [*output_paths, *deleted_paths]
    directories = {path.parent.resolve() for path in affected_paths}
    if not output_paths or len(directories) != 1:
        raise ValueError(f"paths must be non-empty and in one directory, got {affected_paths}")
    [directory] = directories
    names = [path.name for path in output_paths]

    try:
        recover_directory(directory, names)
        _require_writable_files(affected_paths, overwrite)
        directory.mkdir(parents=True, exist_ok=True)
        with temporary_paths.register_writer(directory) as writer_id, ExitStack() as locks:
            staging = StagingDirectory(temporary_paths.build_staging_path(directory, writer_id))
            try:
                staging.create_directories()
                yield {path: staging.new_directory / path.name for path in output_paths}
                # Another writer may have been killed during the block.
                recover_directory(directory)
                locks.enter_context(temporary_paths.hold_commit_lock(directory))
                _require_writable_files(affected_paths, overwrite)
                staging.commit_files(names, [path.name for path in deleted_paths])
            finally:
                _finish_transaction(staging, directory)
    except OSError as error:
        failed_name = Path(error.filename or "").name
        failed_path = next((path for path in affected_paths if path.name == failed_name), directory)
        raise build_write_error(failed_path, error) from error
