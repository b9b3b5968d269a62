"""WordNet 3.0, SemCor and the English tagger, which come from NLTK's data packages."""

from collections.abc import Sequence
from pathlib import Path

from sensetag.files.sources import FileName
from sensetag.progress import Progress, ignore_progress
from sensetag.project import nltk_data

_DEFAULT_PACKAGES = ("wordnet", "semcor")


def missing_data(*, for_plain_text: bool = False) -> list[str]:
    """Return which of the packages `wordnet` and `semcor` are not installed.

    Args:
        for_plain_text: Check the packages that tag English plain text instead.
    """
    packages = nltk_data.PLAIN_TEXT_PACKAGES if for_plain_text else _DEFAULT_PACKAGES
    return [package for package in packages if nltk_data.find_package(package) is None]


def download_data(packages: Sequence[str] = _DEFAULT_PACKAGES, *, progress: Progress = ignore_progress) -> None:
    """Download NLTK data packages into the user's data directory.

    Args:
        packages: Package names, as `missing_data` returns them.
        progress: The progress callback.
    """
    nltk_data.download_packages(packages, progress)


def use_data_folder(folder: FileName) -> list[str]:
    """Copy NLTK data packages into the user's data directory, and return their names.

    Args:
        folder: The directory that contains the packages.
    """
    return nltk_data.copy_packages(Path(folder))
