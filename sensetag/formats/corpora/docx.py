"""Extract the text of a Word document."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial

from lxml import etree

from sensetag.errors import InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common import xml_files
from sensetag.formats.corpora.omissions import Omission
from sensetag.formats.corpora.word_counts import count_words

_NAMESPACES = (
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "http://purl.oclc.org/ooxml/wordprocessingml/main",
)
"""The transitional and the strict namespace."""


def _qualify_names(*local_names: str) -> tuple[str, ...]:
    return tuple(f"{{{namespace}}}{name}" for name in local_names for namespace in _NAMESPACES)


_PARAGRAPH_TAGS = _qualify_names("p")
_EMBEDDED_DOCUMENT_TAGS = _qualify_names("altChunk")
_TEXT_TAGS = _qualify_names("t")
_CHARACTER_BY_TAG = {
    **dict.fromkeys(_qualify_names("tab"), "\t"),
    **dict.fromkeys(_qualify_names("br", "cr"), "\n"),
    **dict.fromkeys(_qualify_names("noBreakHyphen"), "-"),
    **dict.fromkeys(_qualify_names("softHyphen"), "\xad"),
}
_DUPLICATE_TEXT_TAGS = (
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
    *_qualify_names("moveFrom"),
)
_DESCRIPTION_BY_OMITTED_TAG = {
    **dict.fromkeys(_qualify_names("del"), "in deletions"),
    **dict.fromkeys(_qualify_names("rt"), "in ruby annotations"),
}
_DESCRIPTION_BY_RELATIONSHIP = {
    "footnotes": "in footnotes",
    "endnotes": "in endnotes",
    "comments": "in comments",
    "header": "in headers and footers",
    "footer": "in headers and footers",
    "diagramData": "in diagrams and charts",
    "chart": "in diagrams and charts",
}
_NON_TEXT_TAGS = (*_DUPLICATE_TEXT_TAGS, *_qualify_names("pPr"))
_DEFAULT_BODY_NAME = "word/document.xml"
_CHUNK_BYTES = 1 << 16


def read_docx_paragraphs(source: InputFile) -> Iterator[str | Omission]:
    """Yield the paragraphs of the body and its text boxes with all tracked changes accepted, and what is left out."""
    try:
        with zipfile.ZipFile(io.BytesIO(source.read_bytes())) as archive:
            body_name = _find_body_name(archive)
            yield from _report_other_parts(archive, body_name)
            for element in _iter_part_elements(archive, body_name, _PARAGRAPH_TAGS + _EMBEDDED_DOCUMENT_TAGS):
                if element.tag in _EMBEDDED_DOCUMENT_TAGS:
                    yield Omission("that Word merges only when it saves the file again", 1, unit="embedded document")
                else:
                    yield from _read_paragraph(element)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, SyntaxError, RuntimeError) as error:
        problem = "is not a readable Word document. Save it as .docx with no password, or as plain text."
        raise InputError(source.name, problem) from error


def _iter_part_elements(archive: zipfile.ZipFile, name: str, tags: tuple[str, ...]) -> Iterator[etree._Element]:
    """Yield the elements of a part that match `tags`, except in an alternative copy of some text."""
    with archive.open(name) as part:
        for element in xml_files.iterate_xml_elements(iter(partial(part.read, _CHUNK_BYTES), b""), tags):
            if next(element.iterancestors(*_DUPLICATE_TEXT_TAGS), None) is None:
                yield element


def _read_relationships(archive: zipfile.ZipFile, part_name: str) -> dict[str, str]:
    """Return the last segment of each relationship's type, by its target part. "" names the package itself."""
    directory, file_name = posixpath.split(part_name)
    # Part names are case-insensitive.
    member_names = {name.lower(): name for name in archive.namelist()}
    relationships_name = member_names.get(posixpath.join(directory, "_rels", f"{file_name}.rels").lower())
    if relationships_name is None:
        return {}
    type_by_name = {}
    for relationship in _iter_part_elements(archive, relationships_name, ("{*}Relationship",)):
        target = posixpath.normpath(posixpath.join(directory, relationship.get("Target", ""))).lstrip("/")
        if name := member_names.get(target.lower()):
            type_by_name[name] = posixpath.basename(relationship.get("Type", ""))
    return type_by_name


def _find_body_name(archive: zipfile.ZipFile) -> str:
    for name, relationship_type in _read_relationships(archive, "").items():
        if relationship_type == "officeDocument":
            return name
    return _DEFAULT_BODY_NAME


def _report_other_parts(archive: zipfile.ZipFile, body_name: str) -> Iterator[Omission]:
    for name, relationship_type in _read_relationships(archive, body_name).items():
        if description := _DESCRIPTION_BY_RELATIONSHIP.get(relationship_type):
            paragraphs = _iter_part_elements(archive, name, ("{*}p",))
            yield Omission(description, sum(map(_count_element_words, paragraphs)))


def _count_element_words(element: etree._Element) -> int:
    return count_words("".join(text_element.text or "" for text_element in element.iter("{*}t", "{*}delText")))


def _read_paragraph(paragraph: etree._Element) -> Iterator[str | Omission]:
    etree.strip_elements(paragraph, *_NON_TEXT_TAGS)
    for element in paragraph.iter(*_DESCRIPTION_BY_OMITTED_TAG):
        yield Omission(_DESCRIPTION_BY_OMITTED_TAG[element.tag], _count_element_words(element))
    etree.strip_elements(paragraph, *_DESCRIPTION_BY_OMITTED_TAG)
    elements = paragraph.iter(*_TEXT_TAGS, *_CHARACTER_BY_TAG)
    yield "".join(_CHARACTER_BY_TAG.get(element.tag) or element.text or "" for element in elements)
