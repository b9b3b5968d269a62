"""Read and write UIMA CAS XMI for INCEpTION: one document per lemma, with one line of text per concordance line.

An annotation extends from the keyword's first character to its last. If the keyword has several spans, or the line
has a line break, the features `spans` and `length` give its offsets in the line and the line's length, in code points.
INCEpTION adds the sentence and token annotations itself.
"""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sensetag.errors import InputError, SensetagError
from sensetag.files.installation import format_missing_extra_message
from sensetag.files.portable_output import sanitize_file_name, write_zip
from sensetag.files.sources import InputFile
from sensetag.formats.common import xml_files
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.safe_names import encode_xml_name
from sensetag.formats.common.xml_text import XML_DECLARATION, quote_xml_attribute
from sensetag.language.rules import Language
from sensetag.records.export import ExportPartition, GoldLines
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.lexicon import build_lemma_name
from sensetag.records.tags import ImportedLabel, ImportedLines
from sensetag.records.text.layout import format_spans, parse_spans
from sensetag.records.text.lines import Document, Line
from sensetag.records.text.running_text import build_line_from_spans

WORD_SENSE_LAYER = "webanno.custom.WordSense"
_NAMESPACES = (
    'xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:custom="http:///webanno/custom.ecore"'
)
_MAX_CONTEXT_BYTES = 20_000
"""How many bytes on either side of a keyword are searched for the ends of its line."""
_MISSING_LINES_PROBLEM = "is not XMI in which each WordSense has its line and lemma. Export it again as UIMA CAS XMI."
_DETECTION_BYTES = 1000
_UTF16_UNIT_BYTES = 2
_FIRST_ANNOTATION_ID = 2
"""The ids 0 and 1 belong to the NULL element and the Sofa."""
_MAX_STEM_LENGTH = 240
_TRUNCATED_STEM_LENGTH = 230


def write_cas(partition: ExportPartition, path: Path) -> None:
    """Write a zip archive with the type system and one XMI document per lemma."""
    write_zip(path, _iter_archive_members(partition))


def _iter_archive_members(partition: ExportPartition) -> Iterator[tuple[str, list[str]]]:
    """Yield the name and the content of each archive member."""
    yield "TypeSystem.xml", [_serialize_type_system(partition.has_span_fields)]
    # A release of 0.2.0 keeps its bytes, which have no language.
    language = partition.language if partition.has_span_fields else None
    for lemma, lines in partition.iter_lemmas():
        yield _build_member_name(lemma.lemma), [_serialize_document(lemma.lemma, lines, language)]


def _serialize_type_system(has_span_features: bool) -> str:
    """Return the XML type system that declares `WORD_SENSE_LAYER`."""
    try:
        import cassis
    except ImportError as error:
        raise SensetagError(format_missing_extra_message("UIMA CAS", "cas")) from error

    type_system = cassis.TypeSystem()
    layer = type_system.create_type(WORD_SENSE_LAYER, "uima.tcas.Annotation")
    span_features = ("spans", "length") if has_span_features else ()
    for feature in ("sense", "lemma", "line", "document", *span_features):
        type_system.create_feature(layer, feature, "uima.cas.String")
    return type_system.to_xml()


def _build_member_name(lemma: str) -> str:
    """Return the file name for `lemma`. A name too long for a file system is truncated and given a checksum."""
    stem = encode_xml_name(lemma)
    if len(stem) > _MAX_STEM_LENGTH:
        checksum = zlib.crc32(stem.encode())
        stem = f"{stem[:_TRUNCATED_STEM_LENGTH]}-{checksum:08x}"
    return sanitize_file_name(f"{stem}.xmi")


def _count_utf16_units(text: str) -> int:
    """Return the length of `text` in UTF-16 code units, the unit of UIMA's offsets."""
    if text.isascii():
        return len(text)
    return len(text.encode("utf-16-le")) // _UTF16_UNIT_BYTES


def _serialize_document(lemma: str, lines: GoldLines, language: str | None) -> str:
    """Return one lemma's XMI document. It is built as a string: cassis takes ten times as long per annotation."""
    quoted_lemma = quote_xml_attribute(lemma)
    line_texts = []
    annotations = []
    offset = 0
    next_annotation_id = _FIRST_ANNOTATION_ID
    for tag, line in lines:
        left, keyword, right = line.split_at_keyword()
        line_text = f"{left}{keyword}{right}"
        begin = offset + _count_utf16_units(left)
        end = begin + _count_utf16_units(keyword)
        line_attributes = f"line={quote_xml_attribute(tag.id)} document={quote_xml_attribute(tag.document)}"
        if line.discontinuous_spans or "\n" in line_text:
            line_attributes += f' spans="{format_spans(line.compute_keyword_spans())}" length="{len(line_text)}"'
        for sense_id in tag.senses:
            annotations.append(
                f'<custom:WordSense xmi:id="{next_annotation_id}" sofa="1" begin="{begin}" end="{end}" '
                f"sense={quote_xml_attribute(sense_id)} {line_attributes} lemma={quoted_lemma}/>\n"
            )
            next_annotation_id += 1
        line_texts.append(f"{line_text}\n")
        offset += _count_utf16_units(line_text) + 1

    quoted_text = quote_xml_attribute("".join(line_texts))
    if language is not None:
        annotations.append(
            f'<tcas:DocumentAnnotation xmlns:tcas="http:///uima/tcas.ecore" xmi:id="{next_annotation_id}" sofa="1" '
            f'begin="0" end="{offset}" language={quote_xml_attribute(language)}/>\n'
        )
    annotation_ids = " ".join(map(str, range(_FIRST_ANNOTATION_ID, _FIRST_ANNOTATION_ID + len(annotations))))
    return (
        f'{XML_DECLARATION}<xmi:XMI {_NAMESPACES} xmi:version="2.0"><cas:NULL xmi:id="0"/>\n'
        f"{''.join(annotations)}"
        f'<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString={quoted_text}/>\n'
        f'<cas:View sofa="1" members="{annotation_ids}"/></xmi:XMI>\n'
    )


def is_cas_xmi(source: InputFile) -> bool:
    """Return whether `source` starts like an XMI document."""
    return b"<xmi:XMI" in source.head_bytes[:_DETECTION_BYTES]


class _Annotation(NamedTuple):
    """A `WordSense` annotation. `begin` and `end` are byte offsets in the UTF-16 text."""

    begin: int
    end: int
    features: Mapping[str, str]

    @property
    def line_id(self) -> str:
        """The id of its line. It is empty in an annotation that an annotator has added."""
        return self.features.get("line", "")


def read_cas(source: InputFile, context: ReadContext, original: InputFile | None = None) -> ImportedLines:
    """Read the lines of an XMI document. Several annotations on one keyword are several senses of one line.

    `original` is the document before it was edited. It identifies the lines whose annotations were replaced.
    """
    utf16_text, annotations = _parse_document(source)
    keywords = [annotation for annotation in annotations if annotation.line_id]
    if original and not all(annotation.line_id for annotation in annotations):
        original_text, original_annotations = _parse_document(original)
        if original_text == utf16_text:
            keywords += [annotation for annotation in original_annotations if annotation.line_id]
    if not keywords and annotations:
        raise InputError(source.name, _MISSING_LINES_PROBLEM)

    keyword_by_line_id: dict[str, _Annotation] = {}
    sense_ids_by_line_id: dict[str, list[str]] = {}
    stray_words = []
    for annotation in annotations:
        keyword = annotation if annotation.line_id else _find_overlapping_keyword(annotation, keywords)
        if keyword is None:
            stray_words.append(utf16_text[annotation.begin : annotation.end].decode("utf-16-le", "replace"))
            continue
        keyword_by_line_id.setdefault(keyword.line_id, keyword)
        if sense_id := annotation.features.get("sense", "").strip():
            sense_ids_by_line_id.setdefault(keyword.line_id, []).append(sense_id)
    if stray_words:
        context.notes.append(
            f"{source.name}: left out {format_count(len(stray_words), 'annotation')} outside the lines' keywords, on: "
            f"{format_truncated_list(stray_words)}"
        )

    language = context.get_language()
    imported = ImportedLines(has_export_layout=True)
    try:
        imported.lines = [_build_line(keyword, utf16_text, language) for keyword in keyword_by_line_id.values()]
    except (KeyError, ValueError) as error:
        raise InputError(source.name, _MISSING_LINES_PROBLEM) from error
    for line_id, sense_ids in sense_ids_by_line_id.items():
        senses = tuple(dict.fromkeys(sense_ids))
        imported.labels.append(ImportedLabel(line_id=line_id, annotator="", senses=senses, has_exact_ids=True))
    return imported


def _parse_document(source: InputFile) -> tuple[bytes, list[_Annotation]]:
    """Return the text of an XMI document in UTF-16, and its annotations."""
    annotations = []
    try:
        root = xml_files.parse_xml(source.read_bytes(), huge_tree=True)
        utf16_text = root.find("{*}Sofa").get("sofaString").encode("utf-16-le")
        for element in root.iterfind("{*}WordSense"):
            begin = _UTF16_UNIT_BYTES * int(element.get("begin", 0))
            end = _UTF16_UNIT_BYTES * int(element.get("end"))
            annotations.append(_Annotation(begin, end, element.attrib))
    except (SyntaxError, AttributeError, TypeError, ValueError) as error:
        raise InputError(source.name, _MISSING_LINES_PROBLEM) from error
    return utf16_text, annotations


def _find_overlapping_keyword(annotation: _Annotation, keywords: Sequence[_Annotation]) -> _Annotation | None:
    """Return the keyword that `annotation` overlaps. INCEpTION extends a selection to the bounds of its own tokens."""
    return next((other for other in keywords if other.begin < annotation.end and annotation.begin < other.end), None)


def _build_line(keyword: _Annotation, utf16_text: bytes, language: Language) -> Line:
    """Build the line of `keyword`. Raise `KeyError` or `ValueError` if its features are missing or invalid."""
    text_before = utf16_text[max(0, keyword.begin - _MAX_CONTEXT_BYTES) : keyword.begin].decode("utf-16-le", "ignore")
    keyword_text = utf16_text[keyword.begin : keyword.end].decode("utf-16-le")
    text_after = utf16_text[keyword.end : keyword.end + _MAX_CONTEXT_BYTES].decode("utf-16-le", "ignore")
    if spans := parse_spans(keyword.features.get("spans", "")):
        left_length, _ = spans[0]
        text = (text_before + keyword_text + text_after)[len(text_before) - left_length :]
        text = text[: int(keyword.features["length"])]
        if left_length > len(text_before) or not all(start < stop <= len(text) for start, stop in spans):
            raise ValueError(f"The spans {spans} are not within the line.")
    else:
        _, _, left = text_before.rpartition("\n")
        right, _, _ = text_after.partition("\n")
        text = left + keyword_text + right
        spans = [(len(left), len(left) + len(keyword_text))]
    lemma = build_lemma_name(keyword.features["lemma"], language=language)
    document = Document(id=keyword.features.get("document", ""), metadata={})
    return build_line_from_spans(keyword.line_id, lemma, document, text, spans)
