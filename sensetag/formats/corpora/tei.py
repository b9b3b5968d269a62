"""Read TEI P5, with or without <w> tokens. The parser streams, so a file may hold any number of documents."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain
from pathlib import PurePosixPath

from lxml import etree

from sensetag.errors import InputError
from sensetag.files.sources import InputFile, build_decode_error
from sensetag.formats.common import xml_files
from sensetag.formats.corpora import tei_header
from sensetag.formats.corpora.corpus_items import CorpusItem, ParsedItem
from sensetag.formats.corpora.tei_text import WORD_JOIN_MARKER, XML_ID, TeiDocumentBuilder, remove_join_markers

type ParseFunction = Callable[[str, str, Sequence[bytes]], Iterator[ParsedItem]]
"""Takes a file's name, encoding and chunks."""

MAX_NESTING_DEPTH = 200
MAX_JOB_BYTES = 32 << 20
"""A larger file is streamed, instead of being loaded whole and passed to a worker."""

_CHUNK_BYTES = 1 << 21
_DETECTION_BYTES = 50_000
_DETECTION_LINES = 2000
_MIN_VERTICAL_ROW_PROPORTION = 0.25
_ROOT_START_TAG = re.compile(
    r"\s*(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\])?\s*>)\s*)*+<(?:\w+:)?([\w.]+)", re.DOTALL
)
_VERTICAL_ROW = re.compile(r"[^<>\s][^\t<>]*\t\S")
_DOCUMENT_ELEMENTS = frozenset(("TEI", "TEI.2", "bncDoc"))
_MODE_BY_ELEMENT = {"wtext": "written", "stext": "spoken"}
_TEXT_ELEMENTS = frozenset(("text", *_MODE_BY_ELEMENT))
_TOKEN_ELEMENTS = frozenset(("w", "pc", "c", "mw"))
_BLOCK_ELEMENTS = {
    "p", "head", "ab", "u", "sp", "stage", "item", "cell", "lg", "div", "body", "front", "back", "quote", "label",
    "trailer", "byline",
}  # fmt: skip
_SKIPPED_ELEMENTS = frozenset(
    ["note", "fw", "speaker", "desc", "figDesc", "del", "rdg", "standOff", "facsimile", "sourceDoc", "fs", "spanGrp"]
)
"""Elements outside the running text. They are not skipped in the BNC, which counts the words of its notes."""
_SKIPPED_CHOICE_ELEMENTS = frozenset(("sic", "orig", "abbr"))
"""In a <choice>, these are skipped in favour of the other reading."""
_BREAK_ELEMENTS = frozenset(("lb", "pb", "cb"))
_SPACE_ELEMENTS = frozenset((*_BREAK_ELEMENTS, "l", "gap", "space"))


def get_root_element_name(source: InputFile) -> str:
    """Return the root element's local name, or "" if `source` is not XML or is a vertical file wrapped in XML."""
    text = source.head_bytes[:_DETECTION_BYTES].decode(source.encoding, "replace")
    match = _ROOT_START_TAG.match(text)
    if not match:
        return ""
    lines = text.splitlines()[:_DETECTION_LINES]
    vertical_rows = list(filter(_VERTICAL_ROW.match, lines))
    if len(vertical_rows) >= _MIN_VERTICAL_ROW_PROPORTION * len(lines):
        return ""
    return match[1]


def matches_format(source: InputFile) -> bool:
    """Return whether the root element of `source` is a TEI document or corpus."""
    return get_root_element_name(source) in ("TEI", "teiCorpus", "TEI.2")


@lru_cache(1000)
def _strip_namespace(tag: str) -> str:
    return tag.rpartition("}")[2]


class _ParserTarget:
    """Converts parser events to items. lxml prescribes the methods `start`, `data`, `end` and `close`."""

    def __init__(self, file_name: str) -> None:
        self._file_name = file_name
        self._finished_items: list[ParsedItem] = []
        self._document_count = 0
        self._document = TeiDocumentBuilder(PurePosixPath(file_name).stem)
        self._header_builder: etree.TreeBuilder | None = None
        self._open_elements: list[str] = []
        self._open_text_count = 0
        self._open_tokens: list[tuple[Mapping[str, str], list[str]]] = []
        """The attributes and text fragments of each open token element, outermost first."""
        self._has_nested_tokens = False
        self._skip_depth = 0
        """The depth of the element that is being skipped, or 0."""

    def pop_finished_items(self) -> list[ParsedItem]:
        """Return the items that were finished since the previous call."""
        items = self._finished_items
        self._finished_items = []
        return items

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = _strip_namespace(tag)
        open_elements = self._open_elements
        open_elements.append(name)
        attributes = attributes or {}
        if len(open_elements) > MAX_NESTING_DEPTH:
            raise InputError(self._file_name, f"has elements nested over {MAX_NESTING_DEPTH} deep, which is the limit.")
        if self._skip_depth:
            if self._header_builder:
                self._header_builder.start(name, attributes)
        elif name in _TOKEN_ELEMENTS and self._open_text_count:
            self._open_tokens.append((attributes, []))
        elif name == "teiHeader":
            self._skip_depth = len(open_elements)
            self._header_builder = etree.TreeBuilder()
            self._header_builder.start(name, attributes)
        elif (name in _SKIPPED_ELEMENTS and open_elements[0] != "bncDoc") or (
            name in _SKIPPED_CHOICE_ELEMENTS and open_elements[-2:-1] == ["choice"]
        ):
            self._skip_depth = len(open_elements)
        elif self._open_tokens:
            if attributes.get("break") == "no":
                self._join_split_token()
        elif name == "link":
            self._document.add_dependency_link(attributes)
        elif name in _DOCUMENT_ELEMENTS:
            self._start_document(attributes)
        elif name in _TEXT_ELEMENTS:
            self._start_text(name, attributes)
        elif attributes.get("break") == "no":
            self._document.join_split_word()
        else:
            self._add_boundary(name)

    def data(self, text: str) -> None:
        if self._skip_depth:
            if self._header_builder:
                self._header_builder.data(text)
            else:
                self._document.omit_text(text, f"in <{self._open_elements[self._skip_depth - 1]}>")
        elif self._open_tokens:
            _, fragments = self._open_tokens[-1]
            fragments.append(text)
            if self._open_elements[-1] == "mw" and text.isspace():
                self._document.add_text(text)
        elif self._open_text_count:
            if not text.isspace():
                self._document.add_text(text, is_in_sentence="s" in self._open_elements)
            elif self._open_elements[-1] != "choice":
                self._document.add_text(text)
        else:
            self._document.omit_text(text, "outside <text>")

    def end(self, tag: str) -> None:
        depth = len(self._open_elements)
        name = self._open_elements.pop()
        if self._skip_depth:
            if self._header_builder:
                self._header_builder.end(name)
            if depth == self._skip_depth:
                self._end_skipped_element()
        elif name in _TOKEN_ELEMENTS and self._open_tokens:
            self._end_token(name)
        elif name in _TEXT_ELEMENTS:
            self._open_text_count -= 1
        elif name not in _BREAK_ELEMENTS and not self._open_tokens:
            self._add_boundary(name)

    def close(self) -> None:
        self._finished_items += self._document.finish_document()
        # Release the text now: only the cycle collector frees lxml's parser and its target, maybe 100 files later.
        self._document = TeiDocumentBuilder("")

    def _start_document(self, attributes: Mapping[str, str]) -> None:
        self._finished_items += self._document.finish_document()
        self._document_count += 1
        default_id = PurePosixPath(self._file_name).stem
        if len(self._open_elements) > 1:
            default_id += f"-{self._document_count}"
        self._document = TeiDocumentBuilder(attributes.get(XML_ID) or attributes.get("id") or default_id)

    def _start_text(self, name: str, attributes: Mapping[str, str]) -> None:
        self._open_text_count += 1
        if mode := _MODE_BY_ELEMENT.get(name):
            self._document.metadata["mode"] = mode
        if text_type := attributes.get("type"):
            self._document.metadata["type"] = text_type

    def _add_boundary(self, name: str) -> None:
        """Add the sentence boundary, paragraph boundary or space that the element `name` implies."""
        if name == "s" or (name in _BLOCK_ELEMENTS and "s" not in self._open_elements):
            self._document.add_boundary(is_sentence=name == "s")
        elif name in _SPACE_ELEMENTS:
            self._document.add_text(" ")

    def _join_split_token(self) -> None:
        """Remove the hyphen and white space around a line break inside the open token."""
        _, fragments = self._open_tokens[-1]
        text = "".join(fragments).rstrip().removesuffix("-")
        fragments[:] = [text, WORD_JOIN_MARKER]

    def _end_skipped_element(self) -> None:
        if self._header_builder:
            header = self._header_builder.close()
            self._document.metadata.update(tei_header.parse_header_metadata(header))
        self._skip_depth = 0
        self._header_builder = None

    def _end_token(self, name: str) -> None:
        """Close a token element. A nested word is a token if it has text; if not, its parent inherits its tags."""
        attributes, fragments = self._open_tokens.pop()
        text = "".join(fragments)
        if WORD_JOIN_MARKER in text:
            text = remove_join_markers(text)
        if not self._open_tokens:
            if not self._has_nested_tokens or text.strip():
                self._document.add_token(text, attributes)
            self._has_nested_tokens = False
            return
        parent_attributes, parent_fragments = self._open_tokens[-1]
        if name != "w" and self._open_elements[-1] != "mw":
            parent_fragments.append(text)
        elif text.strip():
            self._document.add_token(text, attributes)
            self._has_nested_tokens = True
        else:
            self._open_tokens[-1] = ({**attributes, **parent_attributes}, parent_fragments)


def parse_tei(file_name: str, encoding: str, chunks: Iterable[bytes]) -> Iterator[ParsedItem]:
    """Yield a `TokenBlock` for each tokenized document, and the paragraphs of each other document.

    Raise `InputError` if `chunks` are not well-formed XML in `encoding`.
    """
    target = _ParserTarget(file_name)
    decoder = codecs.getincrementaldecoder(encoding)()
    parser = xml_files.create_xml_parser(target=target, encoding="utf-8", collect_ids=False)
    try:
        for chunk in chunks:
            parser.feed(decoder.decode(chunk).encode())
            yield from target.pop_finished_items()
        parser.close()
    except UnicodeError as error:
        raise build_decode_error(file_name, encoding) from error
    except etree.XMLSyntaxError as error:
        raise xml_files.build_malformed_xml_error(file_name, error) from error
    yield from target.pop_finished_items()


def read_corpus_file(source: InputFile, parse_file: ParseFunction = parse_tei) -> Iterator[CorpusItem]:
    """Yield a job that runs `parse_file` in a worker. If `source` is too large for a job, stream its documents."""
    max_job_bytes = min(MAX_JOB_BYTES, source.max_chunk_bytes * 4)
    chunks = source.iter_chunks(_CHUNK_BYTES)
    buffered_chunks = []
    buffered_bytes = 0
    for chunk in chunks:
        buffered_chunks.append(chunk)
        buffered_bytes += len(chunk)
        if buffered_bytes > max_job_bytes:
            yield from parse_tei(str(source.path), source.encoding, chain(buffered_chunks, chunks))
            return
    yield partial(parse_file, str(source.path), source.encoding, buffered_chunks)
