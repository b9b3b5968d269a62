"""The project's link to its corpus index, which may be moved or deleted."""

import os
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.files import trusted_paths
from sensetag.index.corpus_index import CorpusIndex, is_index_directory
from sensetag.language.rules import UNDETERMINED, get_language
from sensetag.language.scripts import LATIN_SCRIPT, find_main_script
from sensetag.language.tags import UNDETERMINED_TAG
from sensetag.project.methods import corpus_language
from sensetag.project.workspace import Workspace
from sensetag.records.settings import CorpusReference
from sensetag.store import settings

_PROJECT_INDEX_SUFFIX_PATTERN = re.compile(r"\.sensetag(-2)?$")
_MAX_LANGUAGE_DOCUMENTS = 1000
_MAX_SCRIPT_TOKENS = 1000


def _get_default_corpus_name(db: Database, index: CorpusIndex) -> str:
    """Return the name of the index's directory, unless that is only a project's file name.

    The corpus then keeps its name if it is already linked, and otherwise takes the project's.
    """
    directory_name = index.directory.resolve().stem
    project_name = _PROJECT_INDEX_SUFFIX_PATTERN.sub("", directory_name)
    linked_corpus = settings.CORPUS.get_value(db)
    if project_name != directory_name and linked_corpus and linked_corpus.fingerprint == index.manifest["fingerprint"]:
        return _PROJECT_INDEX_SUFFIX_PATTERN.sub("", linked_corpus.name)
    return project_name


def _count_function_words(index: CorpusIndex) -> dict[str, int]:
    """Return the frequency of each word of `FUNCTION_WORDS` that occurs, ignoring case."""
    function_words = sorted(set(" ".join(corpus_language.FUNCTION_WORDS.values()).split()))
    words = index.get_attribute("word")
    # All other words share a last bin, which `zip` discards.
    bin_by_word = pc.index_in(pc.utf8_lower(words.values), pa.array(function_words)).fill_null(len(function_words))
    totals = np.bincount(bin_by_word.to_numpy()[words.value_index_by_type], index.type_counts)
    return {word: int(total) for word, total in zip(function_words, totals.tolist(), strict=False) if total}


def _find_index_script(index: CorpusIndex) -> str:
    """Return the main script of a sample of the tokens."""
    types = index.token_types[:: 1 + len(index.token_types) // _MAX_SCRIPT_TOKENS]
    return find_main_script(index.get_attribute("word").get_type_values(types).to_pylist())


def _select_index_language(db: Database, index: CorpusIndex) -> str:
    """Return the language that the user named when indexing, or else the one that the sources indicate."""
    if index.language.tag not in (corpus_language.DEFAULT_LANGUAGE, UNDETERMINED_TAG):
        return index.language.tag
    document_count = len(index.document_bounds) - 1
    documents = index.read_documents(np.arange(0, document_count, 1 + document_count // _MAX_LANGUAGE_DOCUMENTS))
    dictionary_info = settings.DICTIONARY.get_value(db)
    text_language = corpus_language.detect_text_language(_count_function_words(index), index.manifest["tokens"])
    if not text_language and (index.language is UNDETERMINED or _find_index_script(index) not in (LATIN_SCRIPT, "")):
        text_language = UNDETERMINED_TAG
    language = corpus_language.select_language(
        declared_language=corpus_language.find_declared_language(document.metadata for document in documents),
        text_language=text_language,
        dictionary_language=dictionary_info.language if dictionary_info else "",
    )
    return get_language(language).tag


def store_named_language(workspace: Workspace, db: Database, tag: str) -> None:
    """Store the `tag` that the user named, which later sources do not change. With `und`, they decide again."""
    settings.LANGUAGE.set_value(db, tag)
    settings.IS_LANGUAGE_NAMED.set_value(db, tag != UNDETERMINED_TAG)
    update_project_language(workspace, db)


def get_text_language(db: Database, new_index: CorpusIndex | None = None) -> str:
    """Return the language of the project, or the one that it will have with `new_index`. Empty if it is unknown."""
    language = settings.LANGUAGE.get_value(db)
    if new_index and not settings.IS_LANGUAGE_NAMED.get_value(db):
        language = _select_index_language(db, new_index)
    return "" if language == UNDETERMINED_TAG else language


def update_project_language(workspace: Workspace, db: Database) -> None:
    """Choose the project's language from its sources, unless the user has named it."""
    if settings.IS_LANGUAGE_NAMED.get_value(db):
        return
    dictionary_info = settings.DICTIONARY.get_value(db)
    if settings.CORPUS.get_value(db):
        # Without the index, the language stays as it is.
        with suppress(SensetagError):
            settings.LANGUAGE.set_value(db, _select_index_language(db, open_project_index(workspace, db)))
    elif dictionary_info and dictionary_info.language:
        settings.LANGUAGE.set_value(db, get_language(dictionary_info.language).tag)


def save_corpus_link(workspace: Workspace, db: Database, index: CorpusIndex, name: str = "") -> None:
    """Store the relative and absolute paths of `index`, and the settings that derive from it."""
    index_directory = index.directory.resolve()
    absolute_path = str(index_directory)
    if trusted_paths.is_network_path(absolute_path):
        trusted_paths.mark_path_trusted(absolute_path)
    paths = [absolute_path]
    # On Windows there is no relative path to another drive.
    with suppress(ValueError):
        relative_path = os.path.relpath(index_directory, workspace.path.resolve().parent)
        paths.insert(0, Path(relative_path).as_posix())
    corpus = CorpusReference(
        name=name or _get_default_corpus_name(db, index),
        paths=tuple(paths),
        token_count=index.manifest["tokens"],
        fingerprint=index.manifest["fingerprint"],
    )
    settings.CORPUS.set_value(db, corpus)
    if not settings.IS_LANGUAGE_NAMED.get_value(db):
        settings.LANGUAGE.set_value(db, _select_index_language(db, index))
    settings.TAG_CLASSES.set_value(db, index.manifest.get("tag_classes", {}))
    settings.SPECTRUM.set_value(db, index.compute_frequency_spectrum())


def open_project_index(workspace: Workspace, db: Database) -> CorpusIndex:
    """Open the linked index, trying its relative path and then its absolute path.

    Raises:
        SensetagError: If the project has no corpus, or its index is missing, changed or on an untrusted share.
    """
    corpus = settings.CORPUS.get_value(db)
    if corpus is None:
        raise SensetagError("This project has no corpus. Add one (File menu, or `sensetag attach --corpus`).")
    problem = "is not there any more"
    for stored_path in corpus.paths:
        index_directory = workspace.path.resolve().parent / stored_path
        if trusted_paths.is_network_path(stored_path) and not trusted_paths.is_trusted_path(stored_path):
            problem = "is on a network share, and has not been chosen on this computer"
        elif is_index_directory(index_directory):
            index = CorpusIndex(index_directory)
            has_same_classes = index.manifest.get("tag_classes", {}) == settings.TAG_CLASSES.get_value(db)
            if index.manifest["fingerprint"] == corpus.fingerprint and has_same_classes:
                return index
            problem = "has changed since it was added to the project"
    raise SensetagError(
        f"The corpus index {corpus.paths[-1]} {problem}. Tagging and export work without it. "
        "To use it, locate it again (File menu, or `sensetag attach PROJECT --corpus INDEX`)."
    )
