"""Find the wordnets in a file, a directory or an archive."""

import re
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sensetag.errors import InputError
from sensetag.files.sources import MAX_IN_MEMORY_BYTES, InputFile, check_compression_ratio, open_input_files
from sensetag.formats.common.workbooks import is_workbook
from sensetag.formats.dictionaries import omw_tab, wn_lmf
from sensetag.formats.dictionaries.princeton import PrincetonDatabase, get_wndb_file_role
from sensetag.records.entries.wordnet import WordnetInfo

_TAR_NAME = re.compile(r".*\.(tar(\.(gz|xz|bz2))?|t[gx]z)", re.IGNORECASE)
_WORDNET_ARCHIVE_NAME = re.compile(r".*(wordnet|wn|omw).*\.(zip|tar(\.(gz|xz|bz2))?|t[gx]z)", re.IGNORECASE)
_SINGLE_FILE_WORDNET_NAME = re.compile(r".*\.(xml|lmf|tab)(\.gz|\.xz)?", re.IGNORECASE)
_MAX_EXTRACTED_BYTES = 8 * MAX_IN_MEMORY_BYTES


class WordnetFormat(StrEnum):
    """The supported file formats of wordnets."""

    PRINCETON = "princeton"
    LMF = "lmf"
    TAB = "tab"


class DiscoveredWordnet(NamedTuple):
    """A wordnet's metadata, and the open files that contain it."""

    choice: WordnetInfo
    format: WordnetFormat
    files: list[InputFile]


def may_contain_wordnets(path: Path, encoding: str | None) -> bool:
    """Return False if `path` can only be a table or a Senseval dictionary."""
    if path.is_dir() or _TAR_NAME.fullmatch(path.name) or get_wndb_file_role(path.name):
        return True
    with open_input_files([path], encoding) as sources:
        if len(sources) != 1:
            return True
        [source] = sources
        if is_workbook(source):
            return False
        return wn_lmf.is_wn_lmf(source) or omw_tab.is_omw_tab(source)


def list_wordnet_files(path: Path) -> list[Path]:
    """Return the files at `path` whose names suggest a wordnet. A directory such as NLTK's has thousands of others.

    If `path` is one file of a Princeton database, return all the files of that database.
    """
    if not path.is_dir():
        if not get_wndb_file_role(path.name):
            return [path]
        return sorted(file for file in path.parent.iterdir() if get_wndb_file_role(file.name)) or [path]
    files = sorted(file for file in path.rglob("[!.]*") if file.is_file())
    database_directories = {file.parent for file in files if _is_wndb_data_file(file.name)}
    if database_directories:
        return [file for file in files if file.parent in database_directories and get_wndb_file_role(file.name)]
    return [
        file
        for file in files
        if _SINGLE_FILE_WORDNET_NAME.fullmatch(file.name) or _WORDNET_ARCHIVE_NAME.fullmatch(file.name)
    ]


@contextmanager
def open_wordnets(path: Path, encoding: str | None) -> Iterator[list[DiscoveredWordnet]]:
    """Open the wordnets at `path`, with extensions and tab files last. Raise `InputError` if there are none."""
    with ExitStack() as stack:
        file_paths = list_wordnet_files(path)
        sources = []
        for file_path in file_paths:
            if _TAR_NAME.fullmatch(file_path.name):
                sources += _extract_tar_members(file_path, encoding, stack)
            else:
                sources += stack.enter_context(open_input_files([file_path], encoding))
        wordnets = list(_discover_databases(sources, path))
        if not wordnets:
            # A file that the user selected explicitly may have any name.
            is_explicit_file = file_paths == [path] and len(sources) == 1
            wordnets = list(_discover_single_file_wordnets(sources, accept_any_name=is_explicit_file))
        if not wordnets:
            problem = "holds no wordnet. Choose a WN-LMF file, or a folder with files such as index.noun and data.noun."
            raise InputError(path, problem)
        wordnets.sort(key=lambda wordnet: (bool(wordnet.choice.extends), wordnet.format is WordnetFormat.TAB))
        yield wordnets


def _is_wndb_data_file(name: str) -> bool:
    return get_wndb_file_role(name).startswith("data.")


def _is_wordnet_member(member: tarfile.TarInfo) -> bool:
    name = PurePosixPath(member.name).name
    if not member.isfile() or name.startswith("."):
        return False
    return bool(get_wndb_file_role(name) or _SINGLE_FILE_WORDNET_NAME.fullmatch(name))


def _extract_tar_members(path: Path, encoding: str | None, stack: ExitStack) -> list[InputFile]:
    """Copy the wordnet files in a tar archive to a temporary directory, and open them until `stack` exits.

    They are copied because a compressed tar archive can only be read sequentially.
    """
    temporary_directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    sources = []
    extracted_bytes = 0
    try:
        with tarfile.open(path, "r|*") as archive:
            for member_index, member in enumerate(archive):
                check_compression_ratio(path, path.stat().st_size, member.offset_data + member.size)
                stream = archive.extractfile(member) if _is_wordnet_member(member) else None
                if stream is None:
                    continue
                extracted_bytes += member.size
                if member.size > MAX_IN_MEMORY_BYTES or extracted_bytes > _MAX_EXTRACTED_BYTES:
                    raise InputError(path, "is too large when unpacked. Extract one wordnet and choose its files.")
                copy_path = temporary_directory / str(member_index)
                copy_path.write_bytes(stream.read())
                [source] = stack.enter_context(open_input_files([copy_path], encoding))
                source.name = f"{path.as_posix()}/{member.name}"
                sources.append(source)
    except (tarfile.TarError, OSError, EOFError) as error:
        raise InputError(path, f"is not a readable tar archive ({error}). Check or replace the file.") from error
    return sorted(sources, key=lambda source: source.name)


def _rank_directory(directory: PurePosixPath) -> tuple[int, list[str]]:
    """Return a sort key that orders directories by depth, then by name without `.zip`."""
    return len(directory.parts), [part.removesuffix(".zip") for part in directory.parts]


def _discover_databases(sources: list[InputFile], root: Path) -> Iterator[DiscoveredWordnet]:
    """Yield each directory that contains a Princeton database. Its id is its path relative to `root`."""
    sources_by_directory: dict[PurePosixPath, list[InputFile]] = defaultdict(list)
    for source in sources:
        if get_wndb_file_role(source.path.name):
            source.explicit_encoding = source.explicit_encoding or "utf-8"
            sources_by_directory[source.path.parent].append(source)
    for directory in sorted(sources_by_directory, key=_rank_directory):
        files = sources_by_directory[directory]
        if any(_is_wndb_data_file(source.path.name) for source in files):
            database = PrincetonDatabase(files, str(directory))
            relative_path = str(directory).removeprefix(root.as_posix()).strip("/")
            choice = database.build_wordnet_choice(relative_path or directory.name)
            yield DiscoveredWordnet(choice=choice, format=WordnetFormat.PRINCETON, files=files)


def _discover_single_file_wordnets(sources: list[InputFile], accept_any_name: bool) -> Iterator[DiscoveredWordnet]:
    """Yield each lexicon in the WN-LMF and tab files among `sources`."""
    for source in sources:
        if not accept_any_name and not _SINGLE_FILE_WORDNET_NAME.fullmatch(PurePosixPath(source.name).name):
            continue
        if wn_lmf.is_wn_lmf(source):
            for choice in wn_lmf.list_lmf_lexicons(source):
                yield DiscoveredWordnet(choice=choice, format=WordnetFormat.LMF, files=[source])
        elif omw_tab.is_omw_tab(source):
            for choice in omw_tab.list_omw_lexicons(source):
                yield DiscoveredWordnet(choice=choice, format=WordnetFormat.TAB, files=[source])
        source.clear_head_cache()
