"""Find, copy or download the NLTK data packages that sensetag uses."""

import os
import shutil
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sensetag.errors import InputError, MissingDataError, SensetagError
from sensetag.files.app_paths import get_data_directory
from sensetag.files.atomic_write import replace_atomically
from sensetag.files.downloads import DownloadError, download_bytes, download_file
from sensetag.formats.common import xml_files
from sensetag.progress import Progress

PUNKT_PACKAGE = "punkt_tab"
TAGGER_PACKAGE = "averaged_perceptron_tagger_eng"
PACKAGE_TITLES = {
    "wordnet": "WordNet 3.0",
    "semcor": "SemCor",
    "senseval": "NLTK's Senseval data",
    PUNKT_PACKAGE: "the Punkt sentence splitter",
    TAGGER_PACKAGE: "NLTK's English tagger",
}
PLAIN_TEXT_PACKAGES = (TAGGER_PACKAGE, PUNKT_PACKAGE, "wordnet")

_MARKER_BY_PACKAGE = {
    "wordnet": "data.noun",
    "semcor": "brown1",
    "senseval": "hard.pos",
    PUNKT_PACKAGE: "english/ortho_context.tab",
    TAGGER_PACKAGE: f"{TAGGER_PACKAGE}.weights.json",
}
"""A relative path that identifies each package's extracted directory."""
_SUBDIRECTORY_BY_PACKAGE = {PUNKT_PACKAGE: "tokenizers", TAGGER_PACKAGE: "taggers"}
_MAX_INDEX_BYTES = 1 << 24


class _IndexEntry(NamedTuple):
    url: str
    size_bytes: int
    expected_hash: str


def _get_install_directory() -> Path:
    return get_data_directory() / "nltk_data" / "corpora"


def _is_package(path: Path, package: str) -> bool:
    if path.is_dir():
        return (path / _MARKER_BY_PACKAGE[package]).exists()
    return zipfile.is_zipfile(path)


def _search_directories(directories: Iterable[Path], package: str) -> Path | None:
    subdirectory = _SUBDIRECTORY_BY_PACKAGE.get(package, "corpora")
    relative_paths = (f"{subdirectory}/{package}.zip", f"{subdirectory}/{package}", f"{package}.zip", package)
    for directory in directories:
        for relative_path in relative_paths:
            if _is_package(directory / relative_path, package):
                return directory / relative_path
    return None


def find_package(package: str) -> Path | None:
    """Search for `package` in the user's data directory, NLTK_DATA and NLTK's default directories."""
    nltk_data_paths = os.environ.get("NLTK_DATA", "").split(os.pathsep)
    configured_directories = [Path(directory) for directory in nltk_data_paths if directory]
    if path := _search_directories([_get_install_directory(), *configured_directories], package):
        return path
    import nltk.data

    return _search_directories(map(Path, nltk.data.path), package)


def require_packages(package: str, *other_packages: str) -> Path:
    """Return the path of `package`.

    Raises:
        MissingDataError: If any package is missing. It names them all, so that they are downloaded together.
    """
    path_by_package = {name: find_package(name) for name in (package, *other_packages)}
    missing_titles = {name: PACKAGE_TITLES[name] for name, path in path_by_package.items() if path is None}
    package_path = path_by_package[package]
    if package_path is None or missing_titles:
        raise MissingDataError(missing_titles)
    return package_path


def _install_package(source_path: Path, package: str) -> None:
    with replace_atomically(_get_install_directory() / f"{package}.zip") as draft_path:
        if source_path.is_dir():
            archive_path = shutil.make_archive(str(draft_path), "zip", source_path)
            Path(archive_path).replace(draft_path)
        else:
            shutil.copyfile(source_path, draft_path)


def copy_packages(directory: Path) -> list[str]:
    """Copy the packages that `directory` contains, or is, to the user's data directory. Return their names."""
    copied_packages = []
    for package in PACKAGE_TITLES:
        is_package_directory = directory.is_dir() and _is_package(directory, package)
        source_path = directory if is_package_directory else _search_directories([directory], package)
        if source_path:
            _install_package(source_path, package)
            copied_packages.append(package)
    if not copied_packages:
        file_names = ", ".join(f"{package}.zip" for package in PACKAGE_TITLES)
        problem = f"holds neither WordNet nor SemCor nor NLTK's tagger. Choose a folder with any of {file_names}."
        raise InputError(directory, problem)
    return copied_packages


def _parse_index_entry(attributes: Mapping[str, str]) -> _IndexEntry:
    """Parse a `package` element. Its MD5 `checksum` is used only if it has no `sha256_checksum`."""
    if sha256_digest := attributes.get("sha256_checksum"):
        expected_hash = f"sha256:{sha256_digest}"
    else:
        expected_hash = f"md5:{attributes['checksum']}"
    return _IndexEntry(url=attributes["url"], size_bytes=int(attributes["size"]), expected_hash=expected_hash)


def _download_index_entries(packages: Sequence[str]) -> dict[str, _IndexEntry]:
    from nltk.downloader import Downloader

    index_url = os.environ.get("SENSETAG_NLTK_INDEX", Downloader.DEFAULT_URL)
    content = download_bytes(index_url, _MAX_INDEX_BYTES)
    try:
        root = xml_files.parse_xml(content)
    except (SyntaxError, ValueError) as error:
        raise DownloadError(f"the package index is not valid XML: {error}") from error
    attributes_by_package = {element.get("id"): element.attrib for element in root.iter("package")}
    entry_by_package = {}
    for package in packages:
        try:
            entry_by_package[package] = _parse_index_entry(attributes_by_package[package])
        except (KeyError, ValueError) as error:
            raise DownloadError(f"the package index has no valid entry for {package}") from error
    return entry_by_package


def _download_package(package: str, entry: _IndexEntry, progress: Progress) -> None:
    if package not in PACKAGE_TITLES:
        raise DownloadError(f"sensetag does not use a package called {package}")
    report_progress = partial(progress, f"Downloading {PACKAGE_TITLES[package]}")
    with replace_atomically(_get_install_directory() / f"{package}.zip") as draft_path:
        download_file(entry.url, draft_path, entry.size_bytes, entry.expected_hash, report_progress)


def download_packages(packages: Sequence[str], progress: Progress) -> None:
    """Download and verify `packages` from NLTK's index. SENSETAG_NLTK_INDEX names a mirror of that index."""
    progress("Asking NLTK's data server", 0)
    try:
        for package, entry in _download_index_entries(packages).items():
            _download_package(package, entry, progress)
    except DownloadError as error:
        file_names = " and ".join(f"{package}.zip" for package in packages)
        raise SensetagError(
            f"The download failed ({error}). Get {file_names} from "
            "https://www.nltk.org/nltk_data/ on any computer, and choose the folder that you put them in "
            "(`sensetag data --folder FOLDER`)."
        ) from error
