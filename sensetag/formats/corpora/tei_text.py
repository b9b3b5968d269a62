"""Accumulate one TEI document, both as tokens and as running text, until its end shows which form it has."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import starmap

import numpy as np

from sensetag.formats.corpora import plain_text
from sensetag.formats.corpora.block_builder import TokenBlockBuilder, collapse_markup_whitespace, normalize_text
from sensetag.formats.corpora.corpus_items import ParsedItem
from sensetag.formats.corpora.omissions import Omission
from sensetag.formats.corpora.word_counts import count_words
from sensetag.records.text.lines import Document, encode_arc
from sensetag.records.text.reader_options import Paragraph

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
EXPLICIT_SPACING_THRESHOLD = 0.3
"""If more than this proportion of the tokens contain a space, white space between elements is only indentation."""
WORD_JOIN_MARKER = "\0"
"""Marks a line break inside a word. XML text cannot contain this character."""

_MIN_SPACED_PROPORTION = 0.1
_MAX_UNTOKENIZED_RATIO = 4
"""A document is running text if its characters outside tokens exceed those inside by more than this factor."""
_UNIVERSAL_TAG = re.compile(r"UPosTag=(\w+)")
_POINTER_PREFIX = re.compile(r"^\w+:(?=.)|^.*#(?=.)")
_SPACE_AND_WORD = re.compile(r"(\s*)(\S+)")
_JOIN_MARKER_AND_SPACE = re.compile(r"\0\s*")
_SENTENCE_END_TYPE_PREFIXES = (".\t", "!\t", "?\t")


def remove_join_markers(text: str) -> str:
    """Remove each `WORD_JOIN_MARKER` and the white space after it."""
    return _JOIN_MARKER_AND_SPACE.sub("", text)


@lru_cache(20_000)
def _derive_tag(msd: str, ana: str, token_type: str) -> str:
    """Return a tag from the attributes `msd`, `ana` and `type`. `ana` is a pointer such as `#Ncmsn` or `mte:Ncmsn`."""
    if universal_match := _UNIVERSAL_TAG.search(msd):
        return universal_match[1]
    pointers = ana.split()
    pointer_tag = _POINTER_PREFIX.sub("", pointers[0]) if pointers else ""
    return normalize_text(pointer_tag or token_type or msd)


class TeiDocumentBuilder:
    """Receives a document's text, tokens and boundaries in order. Offsets count tokens."""

    def __init__(self, document_id: str) -> None:
        self.metadata: dict[str, str] = {}
        self._document_id = document_id
        self._block = TokenBlockBuilder()
        self._paragraphs: list[str] = []
        self._paragraph_fragments: list[str] = []
        self._tokenized_character_count = 0
        self._untokenized_character_count = 0
        self._outer_space_offsets: list[int] = []
        """The tokens that follow white space between elements."""
        self._inner_space_offsets: list[int] = []
        """The tokens that follow white space inside a token element."""
        self._joined_offsets: list[int] = []
        """The tokens that a `join` attribute attaches to the previous token."""
        self._boundary_offsets: list[int] = []
        self._has_sentence_elements = False
        self._has_space_tokens = False
        self._offset_by_token_id: dict[str, int] = {}
        self._dependency_by_token_id: dict[str, tuple[str, str]] = {}
        """The head's id and the relation of each dependent."""
        self._omitted_word_counts: Counter[str] = Counter()
        self._untokenized_fragments: list[str] = []
        """The text that is left out if the document is tokenized."""

    def omit_text(self, text: str, description: str) -> None:
        """Count the words of text that is left out. `description` is as for `Omission`."""
        if not text.isspace():
            self._omitted_word_counts[description] += count_words(text)

    def add_text(self, text: str, is_in_sentence: bool = False) -> None:
        """Add text that is outside token elements. In a sentence of a tokenized text, it becomes untagged tokens."""
        self._paragraph_fragments.append(text)
        if is_in_sentence and self._tokenized_character_count:
            for space, word in _SPACE_AND_WORD.findall(text.rstrip()):
                if space:
                    self._outer_space_offsets.append(len(self._block.type_indices))
                self._block.add_marked_up_token(word, "", "")
        elif not text.isspace():
            self._untokenized_fragments.append(text)
        if text[-1:].isspace():
            self._outer_space_offsets.append(len(self._block.type_indices))
        if not text.isspace():
            self._untokenized_character_count += len(text.strip())

    def join_split_word(self) -> None:
        """Remove the hyphen and white space around a line break inside a word."""
        text = "".join(self._paragraph_fragments).rstrip().removesuffix("-")
        self._paragraph_fragments = [text, WORD_JOIN_MARKER]

    def add_token(self, text: str, attributes: Mapping[str, str]) -> None:
        """Add a token element. The `isalnum` checks skip normalization for most values."""
        self._paragraph_fragments.append(text)
        offset = len(self._block.type_indices)
        word = text if text.isalnum() else normalize_text(text)
        if word != text:
            if text[:1].isspace():
                self._inner_space_offsets.append(offset)
            if text[-1:].isspace():
                self._inner_space_offsets.append(offset + 1 if word else offset)
        if not word:
            if text:
                self._has_space_tokens = True
            return
        self._tokenized_character_count += len(word)

        get_attribute = attributes.get
        if join_side := get_attribute("join"):
            if join_side in ("left", "both"):
                self._joined_offsets.append(offset)
            if join_side in ("right", "both"):
                self._joined_offsets.append(offset + 1)
        if token_id := get_attribute(XML_ID):
            self._offset_by_token_id[token_id] = offset
        tag = get_attribute("c5") or get_attribute("pos")
        if not tag:
            tag = _derive_tag(get_attribute("msd", ""), get_attribute("ana", ""), get_attribute("type", ""))
        if not tag.isalnum():
            tag = normalize_text(tag)
        lemma = get_attribute("lemma") or get_attribute("hw", "")
        if not lemma.isalnum():
            lemma = normalize_text(lemma)
        if word == text:
            self._block.add_token(word, tag, lemma)
        else:
            self._block.add_marked_up_token(text, tag, lemma)

    def add_dependency_link(self, attributes: Mapping[str, str]) -> None:
        """Add a <link> if it is a Parla-CLARIN dependency. The root's head is its sentence."""
        target_ids = attributes.get("target", "").replace("#", "").split()
        ana = attributes.get("ana", "")
        if len(target_ids) == 2 and "syn:" in ana:
            head_id, dependent_id = target_ids
            relation = normalize_text(ana.partition(":")[2]).replace("_", ":")
            self._dependency_by_token_id[dependent_id] = (head_id, relation)

    def add_boundary(self, is_sentence: bool) -> None:
        """Add the start or end of a sentence or a paragraph."""
        self._boundary_offsets.append(len(self._block.type_indices))
        self._has_sentence_elements |= is_sentence
        if self._paragraph_fragments:
            self._paragraphs.append("".join(self._paragraph_fragments))
            self._paragraph_fragments = []

    def finish_document(self) -> Iterator[ParsedItem]:
        """Yield paragraphs if the document is mostly running text, and otherwise one block if it has tokens."""
        self.add_boundary(is_sentence=False)
        document = Document(self._document_id, self.metadata)
        yield from starmap(Omission, self._omitted_word_counts.items())
        if self._untokenized_character_count > _MAX_UNTOKENIZED_RATIO * self._tokenized_character_count:
            yield Paragraph("", document)
            lines = (collapse_markup_whitespace(remove_join_markers(text)) for text in self._paragraphs)
            yield from plain_text.build_paragraphs(lines)
        elif self._block.type_indices:
            if self._untokenized_fragments:
                yield Omission("outside <w> and <s>", count_words(" ".join(self._untokenized_fragments)))
            self._block.documents = [(0, document)]
            self._block.sentence_starts = self._find_sentence_starts()
            self._block.no_space_offsets = self._find_no_space_offsets().tolist()
            self._block.arcs = self._encode_arcs()
            yield self._block.build_block()

    def _find_sentence_starts(self) -> list[int]:
        """Return the boundaries and, if there is no <s> element, the offsets after sentence-final punctuation."""
        if self._has_sentence_elements:
            return self._boundary_offsets
        punctuation_indices = [
            type_index
            for token_type, type_index in self._block.index_by_type.items()
            if token_type.startswith(_SENTENCE_END_TYPE_PREFIXES)
        ]
        punctuation_offsets = np.flatnonzero(np.isin(self._block.type_indices, punctuation_indices))
        return self._boundary_offsets + (punctuation_offsets + 1).tolist()

    def _find_no_space_offsets(self) -> np.ndarray:
        """Return the offsets of the tokens that have no space before them.

        Editions encode spacing with `join` attributes, with spaces inside tokens, or with spaces between them.
        If they encode almost no space, spacing is unknown, and tokens are assumed to be spaced.
        """
        token_count = len(self._block.type_indices)
        space_offsets = self._inner_space_offsets
        has_explicit_spacing = self._has_space_tokens or len(space_offsets) > EXPLICIT_SPACING_THRESHOLD * token_count
        if not has_explicit_spacing:
            space_offsets = space_offsets + self._outer_space_offsets
        if self._joined_offsets or len(space_offsets) <= _MIN_SPACED_PROPORTION * token_count:
            return np.setdiff1d(self._joined_offsets, [*self._boundary_offsets, token_count]).astype(np.int64)
        return np.setdiff1d(np.arange(token_count), space_offsets + self._boundary_offsets)

    def _encode_arcs(self) -> list[str]:
        """Return each token's arc, or an empty list if the document has no dependency."""
        if not self._dependency_by_token_id:
            return []
        arcs = [""] * len(self._block.type_indices)
        for dependent_id, (head_id, relation) in self._dependency_by_token_id.items():
            offset = self._offset_by_token_id.get(dependent_id)
            if offset is not None:
                head_offset = self._offset_by_token_id.get(head_id, offset)
                arcs[offset] = encode_arc(head_offset - offset, relation)
        return arcs
