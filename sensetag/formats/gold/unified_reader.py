"""Read the unified all-words format of Raganato, Camacho-Collados and Navigli (2017). Its senses are in a key file."""

from collections import defaultdict
from typing import NamedTuple

from lxml import etree

from sensetag.errors import InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common import xml_files
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.safe_names import decode_name
from sensetag.language.rules import Language
from sensetag.records.lexicon import build_lemma_name, parse_word_class
from sensetag.records.tags import ImportedLines
from sensetag.records.text.layout import Span, WrittenToken, align_words, parse_spans
from sensetag.records.text.lines import Document, Line, Sentence
from sensetag.records.text.passages import DocumentText, build_sentence, build_written_sentence

SENSETAG_SOURCE = "sensetag"
"""The `source` attribute of the `<corpus>` element in a file that sensetag exported."""

_DETECTION_LINES = 40
_CHUNK_BYTES = 1 << 20


class _Instance(NamedTuple):
    """An `<instance>` element."""

    encoded_id: str
    lemma: str
    token_index: int


def is_unified_xml(source: InputFile) -> bool:
    """Return whether the start of `source` has a `<corpus>` and a `<sentence>`."""
    head_text = "\n".join(source.head_lines[:_DETECTION_LINES])
    return "<corpus" in head_text and "<sentence" in head_text


def read_unified_xml(source: InputFile, context: ReadContext) -> ImportedLines:
    """Return an untagged line for each `<instance>`."""
    imported = ImportedLines()
    try:
        for text_element in xml_files.iterate_xml_elements(source.iter_chunks(_CHUNK_BYTES), "text"):
            _add_text_lines(source, text_element, imported, context)
    except SyntaxError as error:
        raise xml_files.build_malformed_xml_error(source.name, error) from error
    return imported


def _add_text_lines(
    source: InputFile, text_element: etree._Element, imported: ImportedLines, context: ReadContext
) -> None:
    """Add the lines of one `<text>` element to `imported`."""
    corpus_element = next(text_element.iterancestors(), text_element)
    language = context.get_language(corpus_element.get("lang", ""))
    sentences = []
    instances = []
    part_indices_by_id = defaultdict(list)
    token_count = 0
    for sentence_element in text_element.iter("sentence"):
        tokens = list(sentence_element.iter("wf", "instance"))
        for token_index, token in enumerate(tokens, token_count):
            if token.tag == "instance":
                instances.append(_parse_instance(source, token, token_index, language))
            elif instance_id := token.get("part_of"):
                part_indices_by_id[instance_id].append(token_index)
        if tokens:
            sentences.append(_parse_sentence(sentence_element, tokens))
            token_count += len(tokens)

    corpus_name = corpus_element.get("source", "")
    document = Document(id=_build_document_id(text_element, corpus_name), metadata=_read_text_metadata(text_element))
    document_text = DocumentText(document, sentences)
    for instance in instances:
        line_id = decode_name(instance.encoded_id)
        imported.aliases[instance.encoded_id] = line_id
        line = document_text.build_line(line_id, instance.lemma, instance.token_index)
        if part_indices := part_indices_by_id.get(instance.encoded_id):
            line = _add_keyword_tokens(line, part_indices)
        imported.lines.append(line)
    imported.has_export_layout = corpus_name == SENSETAG_SOURCE
    imported.id_prefix = "" if corpus_name in ("", SENSETAG_SOURCE) else f"{corpus_name}."


def _parse_instance(source: InputFile, element: etree._Element, token_index: int, language: Language) -> _Instance:
    """Parse an `<instance>` element, which must have an id and a lemma."""
    if not element.get("id") or not _collapse_whitespace(element.get("lemma")):
        raise InputError(source.name, "an instance needs an id and a lemma. Add the attribute.", element.sourceline)
    word_class = parse_word_class(element.get("pos", "")) or ""
    lemma = build_lemma_name(element.get("lemma"), word_class, language)
    return _Instance(encoded_id=element.get("id"), lemma=lemma, token_index=token_index)


def _add_keyword_tokens(line: Line, token_indices: list[int]) -> Line:
    """Return `line` with those of the document's `token_indices` that are in its passage added to its keyword."""
    passage_indices = [token_index - line.offset for token_index in token_indices]
    spans = [(index, index + 1) for index in passage_indices if 0 <= index < len(line.tags)]
    return line.with_spans([*line.spans, *spans])


def _find_token_spans(text: str, spans_attribute: str | None, tokens: list[etree._Element]) -> list[Span] | None:
    """Return the span of each of `tokens` in its sentence's `text`, or None if they do not fit it."""
    if spans_attribute is None:
        return align_words(text, [token.text or "" for token in tokens])
    try:
        stated_spans = parse_spans(spans_attribute)
    except ValueError:
        return None
    spans: list[Span] = []
    offset = 0
    for start, stop in stated_spans:
        if not start <= stop <= len(text) or stop < offset:
            return None
        # A token that overlaps the one before it is a part of the same contraction.
        is_contraction = start < offset and stop == offset
        spans.append(spans[-1] if is_contraction else (max(start, offset), stop))
        offset = stop
    return spans if len(spans) == len(tokens) else None


def _parse_sentence(element: etree._Element, tokens: list[etree._Element]) -> Sentence:
    """Build a sentence from its `<wf>` and `<instance>` elements, and from its text as written if it has that."""
    words = [_collapse_whitespace(token.text) or "_" for token in tokens]
    tags = [_collapse_whitespace(token.get("pos")) for token in tokens]
    lemmas = [_collapse_whitespace(token.get("lemma")) for token in tokens]
    text = element.get("text")
    spans = _find_token_spans(text, element.get("spans"), tokens) if text else None
    if spans is None:
        return build_sentence(words, tags, lemmas)
    written_tokens = [
        WrittenToken(word, tag, lemma, start, stop)
        for word, tag, lemma, (start, stop) in zip(words, tags, lemmas, spans, strict=True)
    ]
    return build_written_sentence(text, written_tokens, element.get("after", " "))


def _build_document_id(text_element: etree._Element, corpus_name: str) -> str:
    """Return the text's `source`, or else its id prefixed with `corpus_name`: every data set starts at d000."""
    if "source" in text_element.attrib:
        return text_element.get("source")
    if corpus_name == SENSETAG_SOURCE:
        return ""
    return f"{corpus_name}.{text_element.get('id', '')}".strip(".")


def _read_text_metadata(text_element: etree._Element) -> dict[str, str]:
    """Return the attributes of a `<text>` element, such as `domain`, except those that identify it."""
    metadata = {}
    for qualified_name, value in text_element.items():
        name = etree.QName(qualified_name).localname
        if name not in ("id", "source") and value.strip():
            metadata[name] = _collapse_whitespace(value)
    return metadata


def _collapse_whitespace(text: str | None) -> str:
    """Return `text` with single spaces, or an empty string for None."""
    return " ".join((text or "").split())
