"""Sentences and concordance lines."""

import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from sensetag.records.text import layout
from sensetag.records.text.layout import Span, TextPieces

SPACE_SEPARATOR = layout.SPACE_SEPARATOR
NO_SPACE_SEPARATOR = layout.NO_SPACE_SEPARATOR

SHORT_SENTENCE_TOKENS = 20
"""A context sentence with fewer tokens than this is extended by a second sentence."""

CLOSING_TOKEN_PATTERN = r"[,.;:!?%…]+|[)\]}”»]|''|[nN]['’][tT]|['’][sSdDmM]?|['’][rRvV][eE]|['’][lL][lL]"
"""Matches the tokens that have no space before them."""
_OPENING_CHARACTER_PATTERN = r"[(\[{“«$£]"
OPENING_TOKEN_PATTERN = f"{_OPENING_CHARACTER_PATTERN}|``"
"""Matches the tokens that have no space after them."""

_BEFORE_CLOSING_TOKEN = rf"(?=(?:{CLOSING_TOKEN_PATTERN})(?![^\t]))"
_AFTER_OPENING_CHARACTER = rf"(?<={_OPENING_CHARACTER_PATTERN}\t)(?<![^\t].\t)"
_AFTER_OPENING_QUOTES = r"(?<=``\t)"
_NO_SPACE_PATTERN = re.compile(rf"\t(?:{_BEFORE_CLOSING_TOKEN}|{_AFTER_OPENING_CHARACTER}|{_AFTER_OPENING_QUOTES})")


def infer_spacing(words: str) -> str:
    """Insert `NO_SPACE_SEPARATOR` at punctuation and clitics in tab-separated `words` whose spacing is unknown."""
    return _NO_SPACE_PATTERN.sub(NO_SPACE_SEPARATOR, words)


def to_plain_text(words: str) -> str:
    """Convert stored words to running text."""
    return words.replace(SPACE_SEPARATOR, " ").replace(NO_SPACE_SEPARATOR, "")


def encode_arc(distance: int, relation: str) -> str:
    """Return the stored form of a dependency. `distance` is the head's offset from the token, or 0 for the root."""
    return f"{distance}:{relation}"


def decode_arc(text: str) -> tuple[int, str]:
    """Return the distance and relation of a stored arc. The empty arc of an unparsed token gives `(0, "")`."""
    distance, _, relation = text.partition(":")
    return int(distance or 0), relation


class Dependency(NamedTuple):
    """A token's syntactic head and its relation to that head."""

    head: int | None
    """The head's position in the sentence, from 1, or 0 for the root. None if it is unknown or was truncated."""
    relation: str


def encode_dependencies(dependencies: Iterable[tuple[int | None, str]]) -> str:
    """Return `Sentence.syntax` for each token's head and relation. It is empty if no head is known."""
    arcs = []
    for position, (head, relation) in enumerate(dependencies, 1):
        if head is None:
            arcs.append("")
        elif head == 0:
            arcs.append(encode_arc(0, relation))
        else:
            arcs.append(encode_arc(head - position, relation))
    return SPACE_SEPARATOR.join(arcs) if any(arcs) else ""


class Sentence(NamedTuple):
    """A sentence in its stored form: one string per attribute, with the tokens' values joined by separators."""

    words: str
    """The forms that searches match. Only with `layout` do they give the text."""
    tags: str
    """The part-of-speech tags."""
    lemmas: str
    syntax: str = ""
    """Each token's arc, from `encode_arc`. Empty if the sentence was not parsed."""
    layout: str = ""
    """Where the text as written differs from `words`, in the form of `encode_layout`."""
    annotation: str = ""
    """What the corpus file records about the sentence besides these attributes. Only its format's modules read it."""

    def split_into_pieces(self) -> TextPieces:
        """Return the text, cut at the bounds of the tokens."""
        return layout.split_into_pieces(self.words, self.layout)

    @property
    def text(self) -> str:
        """The sentence as written."""
        if not self.layout:
            return to_plain_text(self.words)
        return "".join(self.split_into_pieces().pieces)

    @property
    def separator(self) -> str:
        """The text between this sentence and the next."""
        return self.split_into_pieces().separator if self.layout else " "

    def compute_token_spans(self) -> list[Span]:
        """Return each token's span in `text`, in code points. The tokens of a contraction may share one."""
        return self.split_into_pieces().compute_token_spans()

    @property
    def length(self) -> int:
        """The number of tokens."""
        return self.tags.count(SPACE_SEPARATOR) + 1

    @property
    def arcs(self) -> list[str]:
        """Each token's arc, which is empty for an unparsed token."""
        if not self.syntax:
            return [""] * self.length
        return self.syntax.split(SPACE_SEPARATOR)

    def list_dependencies(self) -> list[Dependency]:
        """Return each token's dependency."""
        arcs = self.arcs
        dependencies = []
        for position, arc in enumerate(arcs, 1):
            distance, relation = decode_arc(arc)
            if not arc or not 1 <= position + distance <= len(arcs):
                head = None
            elif distance == 0:
                head = 0
            else:
                head = position + distance
            dependencies.append(Dependency(head, relation))
        return dependencies


class Document(NamedTuple):
    """A corpus document's id and its metadata values by field name."""

    id: str
    metadata: Mapping[str, str]


class TextSegment(NamedTuple):
    """A part of a line's text: one span of the keyword, or the context next to one."""

    text: str
    is_keyword: bool


def _split_interned(text: str) -> list[str]:
    """Split `text` into interned tokens. Every line caches its tokens, and a lemma's lines may have a million."""
    return list(map(sys.intern, text.split(SPACE_SEPARATOR)))


def _skip_tokens(text: str, start: int, token_count: int) -> int:
    """Return the character offset `token_count` tokens after `start`. Each token in `text` must end with a tab."""
    remainder = text[start:].split(SPACE_SEPARATOR, token_count)[-1]
    return len(text) - len(remainder)


@dataclass(frozen=True, eq=False)
class Line:
    """One occurrence of a lemma, in a passage of a few sentences."""

    id: str
    lemma: str
    document: Document
    sentences: tuple[Sentence, ...]
    start: int
    """The index in the passage of the keyword's first token."""
    stop: int
    """The index after the keyword's last token."""
    offset: int = 0
    """The number of tokens in the document before the passage."""
    discontinuous_spans: tuple[Span, ...] = ()
    """The keyword's ranges of tokens if it has several, as in *pick it up*. `start:stop` then encloses them."""

    @property
    def spans(self) -> tuple[Span, ...]:
        """The keyword's ranges of tokens, in ascending order."""
        return self.discontinuous_spans or ((self.start, self.stop),)

    @property
    def keyword_indices(self) -> list[int]:
        """The index of each of the keyword's tokens."""
        return [index for start, stop in self.spans for index in range(start, stop)]

    def with_spans(self, spans: Iterable[Span]) -> Line:
        """Return a copy whose keyword is the tokens in `spans`, which may touch or be in any order."""
        merged_spans = layout.merge_spans(spans)
        start, stop = layout.compute_hull(merged_spans)
        discontinuous_spans = tuple(merged_spans) if len(merged_spans) > 1 else ()
        return replace(self, start=start, stop=stop, discontinuous_spans=discontinuous_spans)

    @property
    def has_layout(self) -> bool:
        """Whether the text as written may differ from the stored words."""
        return any([sentence.layout for sentence in self.sentences])  # noqa: C419 (a list is faster)

    @property
    def joined(self) -> str:
        """The passage's words in stored form, with their separators."""
        return SPACE_SEPARATOR.join([sentence.words for sentence in self.sentences])

    @cached_property
    def words(self) -> list[str]:
        """The word form of each token."""
        return _split_interned(self.joined.replace(NO_SPACE_SEPARATOR, SPACE_SEPARATOR))

    @cached_property
    def tags(self) -> list[str]:
        """The part-of-speech tag of each token."""
        return _split_interned(SPACE_SEPARATOR.join([sentence.tags for sentence in self.sentences]))

    @cached_property
    def lemmas(self) -> list[str]:
        """The lemma of each token."""
        return _split_interned(SPACE_SEPARATOR.join([sentence.lemmas for sentence in self.sentences]))

    def _split_into_pieces(self) -> TextPieces:
        if not self.has_layout:
            return layout.split_into_pieces(self.joined, "")
        return layout.concatenate_pieces([sentence.split_into_pieces() for sentence in self.sentences])

    @property
    def text(self) -> str:
        """The passage as written."""
        if not self.has_layout:
            return to_plain_text(self.joined)
        return "".join(self._split_into_pieces().pieces)

    def compute_token_spans(self) -> list[Span]:
        """Return each token's span in `text`, in code points. The tokens of a contraction may share one."""
        return self._split_into_pieces().compute_token_spans()

    def compute_keyword_spans(self) -> list[Span]:
        """Return the keyword's spans in `text`, in code points."""
        _, spans = self.compute_text_and_spans()
        return spans

    def compute_text_and_spans(self, width: int | None = None) -> tuple[str, list[Span]]:
        """Return the text, with at most `width` tokens on each side, and the keyword's spans in it."""
        if not self.discontinuous_spans:
            left, keyword, right = self.split_at_keyword(width)
            return left + keyword + right, [(len(left), len(left) + len(keyword))]
        texts = [segment.text for segment in self.split_segments(width)]
        offsets = list(accumulate(map(len, texts)))
        return "".join(texts), list(zip(offsets[:-1:2], offsets[1::2], strict=True))

    def split_segments(self, width: int | None = None) -> list[TextSegment]:
        """Return the text as alternating context and keyword segments. The first and the last are context.

        Args:
            width: The maximum number of tokens on each side, or None for the whole passage.
        """
        if self.discontinuous_spans or self.has_layout:
            texts = self._split_into_pieces().cut_at_spans(self.spans, width)
        else:
            texts = list(self.split_stored_words(width))
        return [TextSegment(text, index % 2 == 1) for index, text in enumerate(texts)]

    def split_at_keyword(self, width: int | None = None) -> tuple[str, str, str]:
        """Return the text before, of and after the keyword, including the spaces next to the keyword.

        The middle part of a discontinuous keyword includes the text between its spans.

        Args:
            width: The maximum number of tokens on each side, or None for the whole passage.
        """
        if not self.has_layout:
            return self.split_stored_words(width)
        left, keyword, right = self._split_into_pieces().cut_at_spans([(self.start, self.stop)], width)
        return left, keyword, right

    def split_stored_words(self, width: int | None = None) -> tuple[str, str, str]:
        """Return `split_at_keyword` for the words that searches match, which are the text if there is no layout."""
        joined = self.joined
        # Its character offsets equal those of `joined`.
        delimited = joined.replace(NO_SPACE_SEPARATOR, SPACE_SEPARATOR) + SPACE_SEPARATOR
        left_start = 0
        left_token_count = self.start
        if width is not None and width < self.start:
            left_start = _skip_tokens(delimited, 0, self.start - width)
            left_token_count = width
        keyword_start = _skip_tokens(delimited, left_start, left_token_count)
        keyword_stop = _skip_tokens(delimited, keyword_start, self.stop - self.start) - 1
        right_stop = None
        if width is not None:
            right_stop = _skip_tokens(delimited, keyword_stop + 1, width) - 1
        left = to_plain_text(joined[left_start:keyword_start])
        keyword = to_plain_text(joined[keyword_start:keyword_stop])
        right = to_plain_text(joined[keyword_stop:right_stop])
        return left, keyword, right

    @property
    def left(self) -> str:
        """The text before the keyword, without surrounding spaces."""
        left, _, _ = self.split_at_keyword()
        return left.strip()

    @property
    def keyword(self) -> str:
        """The text from the keyword's first token to its last."""
        _, keyword, _ = self.split_at_keyword()
        return keyword

    @property
    def keyword_label(self) -> str:
        """The text of the keyword's spans, with an ellipsis between them."""
        return " … ".join([segment.text for segment in self.split_segments(0) if segment.is_keyword])

    @property
    def right(self) -> str:
        """The text after the keyword, without surrounding spaces."""
        _, _, right = self.split_at_keyword()
        return right.strip()

    def get_sentence_text(self) -> str:
        """Return the text of the sentence that contains the keyword."""
        return self.remove_context_sentences().text

    def remove_context_sentences(self) -> Line:
        """Return a copy that has only the sentence, or the sentences, that the keyword is in."""
        sentences = []
        removed_token_count = 0
        sentence_start = 0
        for sentence in self.sentences:
            sentence_stop = sentence_start + sentence.length
            if sentence_stop <= self.start:
                removed_token_count = sentence_stop
            elif sentence_start < self.stop:
                sentences.append(sentence)
            sentence_start = sentence_stop
        line = replace(self, sentences=tuple(sentences), offset=self.offset + removed_token_count)
        return line.with_spans(layout.shift_spans(self.spans, -removed_token_count))

    def get_sentence_span(self) -> tuple[int, int]:
        """Return the start and stop token index of the sentence that contains the keyword."""
        start_index = 0
        for sentence in self.sentences:
            if self.start < start_index + sentence.length:
                break
            start_index += sentence.length
        return start_index, start_index + sentence.length


class Concordance(NamedTuple):
    """The result of a corpus query."""

    hits: int
    """The total number of matches, which may exceed the number of `lines`."""
    lines: list[Line]


def build_line_id(document: str, token_index: int, multiword: str = "") -> str:
    """Return a corpus line's id: the document id and the keyword's position in the document, from 1.

    The id of a multiword lemma's line also has the lemma, `multiword`, because the lines of its first word and of
    other multiwords can start at the same token.
    """
    line_id = f"{document}:{token_index + 1}"
    return f"{line_id}:{multiword}" if multiword else line_id


def compute_passage_range(
    sentence_starts: Any, sentence_index: Any, limits: tuple[Any, Any] | None = None
) -> tuple[Any, Any]:
    """Return the start and stop index of the sentences that are stored with a line.

    The passage has one context sentence on each side, and a second if the first is short. The function adds booleans
    instead of branching, so that the indices can be either integers or NumPy arrays.

    Args:
        sentence_starts: The index of each sentence's first token, followed by the end of the last sentence.
        sentence_index: The index of the keyword's sentence.
        limits: The start and stop sentence index that the passage must lie within. By default, all sentences.
    """
    min_start, max_stop = limits or (0, len(sentence_starts) - 1)

    start = sentence_index - (sentence_index > min_start)
    left_token_count = sentence_starts[sentence_index] - sentence_starts[start]
    start -= (start > min_start) & (left_token_count < SHORT_SENTENCE_TOKENS)

    next_index = sentence_index + 1
    stop = next_index + (next_index < max_stop)
    right_token_count = sentence_starts[stop] - sentence_starts[next_index]
    stop += (stop < max_stop) & (right_token_count < SHORT_SENTENCE_TOKENS)
    return start, stop
