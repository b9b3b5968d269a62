"""Index a corpus next to a project file, and attach the index."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from sensetag.corpus.indexing import check_index_target, index_corpus
from sensetag.errors import InputError, SensetagError
from sensetag.files.atomic_write import remove_path
from sensetag.files.sources import FileName
from sensetag.language.tags import ENGLISH_TAG, UNDETERMINED_TAG
from sensetag.progress import Progress
from sensetag.project import corpus_link
from sensetag.project.backup import try_create_backup
from sensetag.project.workspace import Workspace
from sensetag.records.text.locations import LineLocationReport
from sensetag.records.text.reader_options import ReaderOptions
from sensetag.setup.project_sources import ProjectSources, attach_sources

_INDEX_SUFFIXES = (".index", "-2.index")
"""Successive indexes alternate between two directories, so the attached one is never overwritten."""
_COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")


def _list_index_directories(workspace: Workspace) -> list[Path]:
    """Return the project's two index directories. If one of them is attached, it is last."""
    directories = [workspace.path.with_name(workspace.path.name + suffix) for suffix in _INDEX_SUFFIXES]
    with suppress(SensetagError), workspace.read_transaction() as db:
        attached_directory = corpus_link.open_project_index(workspace, db).directory.resolve()
        directories.sort(key=lambda directory: directory.resolve() == attached_directory)
    return directories


def _build_corpus_name(paths: Sequence[Path]) -> str:
    """Return the name of the only input without its file extensions, or else that of the first input's directory."""
    path = paths[0].resolve()
    if len(paths) > 1:
        return path.parent.name
    if path.is_dir():
        return path.name
    if path.suffix.lower() in _COMPRESSION_SUFFIXES:
        path = path.with_suffix("")
    return path.stem


def index_and_attach_corpus(
    workspace: Workspace, paths: Iterable[FileName], options: ReaderOptions, progress: Progress
) -> tuple[Path, LineLocationReport]:
    """Index the corpus in `paths` and attach it. Return its directory, and a report of the drawn lines found in it.

    An index that this function created earlier is deleted only after the new one is attached.
    """
    output_directory, previous_directory = _list_index_directories(workspace)
    is_new_directory = not output_directory.exists()
    input_paths = [Path(path) for path in paths]
    index_corpus(input_paths, output_directory, options, progress)
    # The default language may not have been chosen, so it leaves the project's as it is.
    named_language = None if options.language in (ENGLISH_TAG, UNDETERMINED_TAG) else options.language
    try:
        try_create_backup(workspace, "attach")
        sources = ProjectSources(
            corpus=output_directory, corpus_name=_build_corpus_name(input_paths), language=named_language
        )
        line_report = attach_sources(workspace, sources, progress).lines
    except BaseException:
        if is_new_directory:
            remove_path(output_directory)
        raise
    # A directory that contains anything other than an index is not deleted.
    with suppress(InputError):
        check_index_target(previous_directory)
        remove_path(previous_directory)
    return output_directory, line_report or LineLocationReport()
