"""Find the annotated documents in a project that INCEpTION has exported.

Its archive has `source/DOCUMENT`, `annotation/DOCUMENT/USER.zip` and `curation/DOCUMENT/CURATION_USER.zip`. Each inner
archive has an XMI document and its type system. `annotation_ser` and `curation_ser` hold Java objects.
"""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from sensetag.errors import InputError
from sensetag.files.sources import InputFile, open_nested_archive
from sensetag.records.formatting import format_count

_CURATOR_NAME = "curation"
_ANNOTATION_DIRECTORY = "annotation"
_CURATION_DIRECTORY = "curation"
_SERIALIZED_DIRECTORIES = ("annotation_ser", "curation_ser")
_SOURCE_DIRECTORY = "source"
_INITIAL_USER = "INITIAL_CAS"
_CURATION_USER = "CURATION_USER"
_DOCUMENT_SUFFIX = ".xmi"


class AnnotatedDocument(NamedTuple):
    """One user's version of a document."""

    file: InputFile
    annotator: str
    original_file: InputFile | None
    """The document as it was imported into INCEpTION, if the export has it."""


class InceptionFiles(NamedTuple):
    """The files of an import, with those of INCEpTION's projects replaced by their annotated documents."""

    documents: list[AnnotatedDocument]
    other_files: list[InputFile]
    notes: list[str]


def _get_category(source: InputFile) -> str:
    """Return the name of the directory that contains the directory of a user's file, or "" for any other file."""
    if source.path.parent.suffix.lower() != _DOCUMENT_SUFFIX:
        return ""
    category = source.path.parent.parent.name
    return category if category in (_ANNOTATION_DIRECTORY, _CURATION_DIRECTORY, *_SERIALIZED_DIRECTORIES) else ""


def _list_xmi_files(source: InputFile) -> list[InputFile]:
    files = open_nested_archive(source) if source.path.suffix.lower() == ".zip" else [source]
    return [file for file in files if file.path.suffix.lower() == _DOCUMENT_SUFFIX]


def _list_documents(root: PurePosixPath, category: str, sources: Sequence[InputFile]) -> list[AnnotatedDocument]:
    """Return the documents in the directory `category` of the project at `root`."""
    source_by_path = {source.path: source for source in sources}
    documents = []
    for source in sources:
        user = source.path.stem
        if _get_category(source) == category and source.path.parents[2] == root and user != _INITIAL_USER:
            original_file = source_by_path.get(root / _SOURCE_DIRECTORY / source.path.parent.name)
            annotator = _CURATOR_NAME if user == _CURATION_USER else user
            for file in _list_xmi_files(source):
                documents.append(AnnotatedDocument(file, annotator, original_file))
    return documents


def _is_project_file(source: InputFile, root: PurePosixPath) -> bool:
    """Return whether `source` is part of the export at `root`. Other files may be beside an unpacked one."""
    if not source.path.is_relative_to(root):
        return False
    top_name = source.path.relative_to(root).parts[0]
    directories = (_SOURCE_DIRECTORY, _ANNOTATION_DIRECTORY, _CURATION_DIRECTORY, *_SERIALIZED_DIRECTORIES)
    return root.suffix.lower() == ".zip" or top_name in directories or top_name.startswith("exportedproject")


def separate_inception_files(sources: Sequence[InputFile]) -> InceptionFiles:
    """Find INCEpTION's projects among `sources`."""
    documents = []
    notes = []
    roots = dict.fromkeys(source.path.parents[2] for source in sources if _get_category(source))
    for root in roots:
        annotated_documents = _list_documents(root, _ANNOTATION_DIRECTORY, sources)
        curated_documents = _list_documents(root, _CURATION_DIRECTORY, sources)
        if not annotated_documents and not curated_documents:
            problem = (
                "is an INCEpTION project with no annotator's documents in XMI. "
                "Export it again, with UIMA CAS XMI as the secondary format."
            )
            raise InputError(root, problem)
        if annotated_documents and curated_documents:
            notes.append(
                f"Left out {format_count(len(curated_documents), 'curated document')}, because the curator would count "
                "as one more annotator. To import them, export the curated documents from INCEpTION."
            )
        documents += annotated_documents or curated_documents
    other_files = [source for source in sources if not any(_is_project_file(source, root) for root in roots)]
    return InceptionFiles(documents=documents, other_files=other_files, notes=notes)
