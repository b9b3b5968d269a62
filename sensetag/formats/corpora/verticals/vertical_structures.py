"""Detect and interpret the structure tags of a vertical file: documents, sentences and glue."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto

from sensetag.formats.common.xml_text import parse_xml_attributes
from sensetag.records.text.lines import Document
from sensetag.records.text.reader_options import ReaderOptions

STRUCTURE_TAG_PATTERN = r"^\s*<(/?[A-Za-z_][^\t]*|[?!][^\t]*)>\s*$"
"""A string, because both Arrow and `re` use it."""
INLINE_TEXT_PATTERN = r"^\s*<[A-Za-z_][^\t]*>\s*[^<>\s][^<>]*</"
"""Matches a line of markup that contains text, such as `<head>A title</head>`."""

_TAG_START = re.compile(r"\s*<(?P<slash>/?)(?P<name>[\w:.-]*)")
_SENTENCE_ELEMENTS = {"s", "sent", "sentence", "seg"}
_DOCUMENT_ELEMENTS = ("doc", "document", "text", "session", "article", "file")
_CORPUS_ELEMENTS = {"corpus", "vrt", "cwb", "teicorpus"}
_INNER_ELEMENTS = {"p", "head", "g", "u", "name", "hi", "lb", "pb", "gap", "mw"}
_FINAL_PUNCTUATION = {".", "!", "?", "。"}
_MIN_PUNCTUATED_PROPORTION = 0.6
"""The minimum proportion of a sentence element's end tags that follow final punctuation."""
_MIN_END_TAGS_PER_PUNCTUATION_MARK = 0.7


class RowKind(IntEnum):
    """What a row of a vertical file represents. The values are stored in numpy arrays."""

    TOKEN = auto()
    IGNORED = auto()
    BLANK = auto()
    """A blank row in a file with no sentence element, where it separates sentences."""
    SENTENCE_BREAK = auto()
    GLUE = auto()
    """`<g/>`: the next token has no space before it."""
    DOCUMENT = auto()
    OUTER_ELEMENT = auto()
    """A tag of an element that encloses documents."""


@dataclass
class _ElementStatistics:
    """What the first lines of a file show about its elements, by lower-case name."""

    has_attributes: dict[str, bool] = field(default_factory=dict)
    """Whether each element's first start tag has attributes, in order of first occurrence."""
    leading_elements: set[str] = field(default_factory=set)
    """The elements that start before the first token."""
    end_tag_counts: Counter[str] = field(default_factory=Counter)
    punctuated_end_tag_counts: Counter[str] = field(default_factory=Counter)
    final_punctuation_count: int = 0


class VerticalStructures:
    """The elements that mark documents and sentences, from `options` or else detected in `head_lines`."""

    def __init__(self, head_lines: Sequence[str], options: ReaderOptions) -> None:
        statistics = _collect_element_statistics(head_lines)
        if options.sentence:
            self.sentence_elements = {options.sentence.lower()}
        else:
            self.sentence_elements = _SENTENCE_ELEMENTS.intersection(statistics.has_attributes)
        recognized_elements = _INNER_ELEMENTS | _CORPUS_ELEMENTS | _SENTENCE_ELEMENTS | self.sentence_elements
        unknown_elements = [name for name in statistics.has_attributes if name not in recognized_elements]
        self.document_element = (options.document or _detect_document_element(statistics, unknown_elements)).lower()
        if not self.sentence_elements:
            candidates = [name for name in unknown_elements if name != self.document_element]
            self.sentence_elements = _detect_sentence_elements(statistics, candidates)
        enclosing_elements = _find_enclosing_elements(statistics, self.document_element)
        self._outer_elements = enclosing_elements - _INNER_ELEMENTS - _CORPUS_ELEMENTS - self.sentence_elements
        self._blank_row_kind = RowKind.IGNORED if self.sentence_elements else RowKind.BLANK
        self._metadata_by_outer_element: dict[str, dict[str, str]] = {}

    def classify_row(self, row: str) -> RowKind:
        """Return the kind of a `row` that is not a token."""
        tag_match = _TAG_START.match(row)
        if not tag_match:
            return RowKind.IGNORED if row.strip() else self._blank_row_kind
        name = tag_match["name"].lower()
        if name == self.document_element and not tag_match["slash"]:
            return RowKind.DOCUMENT
        if name in (self.sentence_elements or _SENTENCE_ELEMENTS):
            return RowKind.SENTENCE_BREAK
        if name == "g":
            return RowKind.GLUE
        if name in self._outer_elements:
            return RowKind.OUTER_ELEMENT
        return RowKind.IGNORED

    def parse_documents(self, tags: Iterable[tuple[int, str]], default_id: str) -> Iterator[tuple[int, Document]]:
        """Yield each document with its token offset, from the offsets and rows of document and outer tags.

        A document inherits each attribute of an outer element as `element_attribute`.
        """
        for offset, row in tags:
            attributes = parse_xml_attributes(row)
            _, name = _TAG_START.findall(row)[0]
            name = name.lower()
            if name != self.document_element:
                self._metadata_by_outer_element[name] = {f"{name}_{key}": value for key, value in attributes.items()}
                continue
            document_id = attributes.pop("id", "")
            if not document_id:
                document_id = attributes.pop("xml:id", "")
            metadata: dict[str, str] = {}
            for outer_metadata in self._metadata_by_outer_element.values():
                metadata.update(outer_metadata)
            yield offset, Document(document_id or default_id, metadata | attributes)


def _collect_element_statistics(lines: Sequence[str]) -> _ElementStatistics:
    statistics = _ElementStatistics()
    previous_token_row = None
    for line in lines:
        if not _FINAL_PUNCTUATION.isdisjoint(line.split()[:2]):
            statistics.final_punctuation_count += 1
        tag_match = _TAG_START.match(line)
        if not tag_match:
            previous_token_row = line
            continue
        if not re.match(STRUCTURE_TAG_PATTERN, line):
            continue
        name = tag_match["name"].lower()
        if tag_match["slash"]:
            statistics.end_tag_counts[name] += 1
            if previous_token_row and not _FINAL_PUNCTUATION.isdisjoint(previous_token_row.split()):
                statistics.punctuated_end_tag_counts[name] += 1
        elif name and not line.rstrip().endswith("/>"):
            statistics.has_attributes.setdefault(name, "=" in line)
            if previous_token_row is None:
                statistics.leading_elements.add(name)
    return statistics


def _detect_document_element(statistics: _ElementStatistics, unknown_elements: Sequence[str]) -> str:
    """Return a conventional document element, or else an unknown one with attributes before the first token."""
    for name in _DOCUMENT_ELEMENTS:
        if name in statistics.has_attributes:
            return name
    for name in unknown_elements:
        if statistics.has_attributes[name] and name in statistics.leading_elements:
            return name
    return "text"


def _detect_sentence_elements(statistics: _ElementStatistics, candidates: Sequence[str]) -> set[str]:
    """Return the most frequent of `candidates` whose end tags coincide with final punctuation, or an empty set."""
    punctuated_elements = []
    for name in candidates:
        end_tag_count = statistics.end_tag_counts[name]
        if end_tag_count and statistics.punctuated_end_tag_counts[name] >= _MIN_PUNCTUATED_PROPORTION * end_tag_count:
            punctuated_elements.append(name)
    if not punctuated_elements:
        return set()
    name = max(punctuated_elements, key=statistics.end_tag_counts.__getitem__)
    if statistics.end_tag_counts[name] < _MIN_END_TAGS_PER_PUNCTUATION_MARK * statistics.final_punctuation_count:
        return set()
    return {name}


def _find_enclosing_elements(statistics: _ElementStatistics, document_element: str) -> set[str]:
    """Return the elements that start before both the first document and the first token."""
    names = list(statistics.has_attributes)
    if document_element not in names:
        return set()
    return statistics.leading_elements.intersection(names[: names.index(document_element)])
