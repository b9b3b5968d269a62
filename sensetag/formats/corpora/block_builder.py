"""Build a `TokenBlock` one token at a time, for the readers that cannot operate on whole columns."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np

from sensetag.records.text.layout import WrittenToken, compute_token_layout, encode_form
from sensetag.records.text.lines import Document
from sensetag.records.text.tokens import TokenBlock

_INVISIBLE_CHARACTER = re.compile("[\x00-\x08\x0e-\x1b\x1f\x7f\xad\u200b\ufeff]")
_MARKUP_WHITESPACE = re.compile("[ \t\r\n\f]+")


def collapse_markup_whitespace(text: str) -> str:
    """Collapse the white space that is insignificant in HTML and XML. No-break and other spaces are kept."""
    return _MARKUP_WHITESPACE.sub(" ", text).strip(" ")


def normalize_text(text: str) -> str:
    """Collapse white space to single spaces, and remove control characters and soft hyphens.

    U+001E, which Word writes for a non-breaking hyphen, becomes `-`.
    """
    visible_text = _INVISIBLE_CHARACTER.sub("", text).replace("\x1e", "-")
    return " ".join(visible_text.split())


def encode_marked_up_form(text: str, word: str) -> str:
    """Return the layout entry of the token `word` whose element has `text`, or "" if it is written as `word`."""
    if text == word:
        return ""
    written_form = collapse_markup_whitespace(text).strip()
    return encode_form(written_form) if written_form and written_form != word else ""


def create_id_map[Key]() -> defaultdict[Key, int]:
    """Return a dictionary that assigns the next integer, from 0, to each new key."""
    return defaultdict(count().__next__)


class TokenBlockBuilder:
    """Accumulates the fields of a `TokenBlock`. Offsets count tokens from the start of the block."""

    def __init__(self) -> None:
        self.index_by_type: defaultdict[str, int] = create_id_map()
        self.type_indices: list[int] = []
        self.sentence_starts: list[int] = []
        self.documents: list[tuple[int, Document]] = []
        self.no_space_offsets: list[int] = []
        self.arcs: list[str] = []
        """One encoded dependency for each token, or empty if the text is not parsed."""
        self.layout: list[tuple[int, str]] = []
        self.has_exact_spacing = False
        self.annotations: list[str] = []
        self.annotation_offsets: list[int] = []

    def start_sentence(self, document: Document | None = None) -> None:
        """Start a sentence at the next token, and also `document` if it is passed."""
        offset = len(self.type_indices)
        self.sentence_starts.append(offset)
        if document:
            self.documents.append((offset, document))

    def add_token(self, word: str, tag: str, lemma: str, no_space_before: bool = False) -> None:
        """Append a token."""
        if no_space_before:
            self.no_space_offsets.append(len(self.type_indices))
        self.type_indices.append(self.index_by_type[f"{word}\t{tag}\t{lemma}"])

    def add_marked_up_token(self, text: str, tag: str, lemma: str) -> None:
        """Append the token whose element or value has `text`. Its word is normalized, and its written form is kept."""
        word = normalize_text(text) or "_"
        if entry := encode_marked_up_form(text, word):
            self.layout.append((len(self.type_indices), entry))
        self.add_token(word, tag, lemma)

    def add_written_tokens(
        self, text: str, tokens: Sequence[WrittenToken], separator: str = " ", annotation: str = ""
    ) -> None:
        """Append the `tokens` of a sentence that is written as `text`, and is followed by `separator`."""
        if not tokens:
            return
        offset = len(self.type_indices)
        token_layout = compute_token_layout(text, tokens, separator)
        self.no_space_offsets += [offset + index for index in token_layout.no_space_indices]
        self.layout += [(offset + index, entry) for index, entry in token_layout.entries]
        self.has_exact_spacing = True
        self.type_indices += [self.index_by_type[f"{word}\t{tag}\t{lemma}"] for word, tag, lemma, _, _ in tokens]
        if annotation:
            self.annotations.append(annotation)
            self.annotation_offsets.append(offset)

    def build_block(self) -> TokenBlock:
        """Return the accumulated tokens as a block."""
        index_by_arc: defaultdict[str, int] = create_id_map()
        arc_indices = np.fromiter(map(index_by_arc.__getitem__, self.arcs), np.int32)
        return TokenBlock(
            types=list(self.index_by_type),
            type_indices=np.array(self.type_indices, np.int32),
            sentence_starts=self.sentence_starts,
            documents=self.documents,
            no_space_offsets=self.no_space_offsets,
            arcs=list(index_by_arc),
            token_arcs=arc_indices,
            layout=self.layout,
            has_exact_spacing=self.has_exact_spacing,
            annotations=self.annotations,
            annotation_offsets=self.annotation_offsets,
        )
