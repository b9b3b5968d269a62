"""Present a lemma's lines to the matcher as a `SearchableText`."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.index.attribute import TokenAttribute, TokenColumn, encode_document_fields
from sensetag.index.cql.parsing import parse_cql
from sensetag.index.dependencies import DependencyArcs
from sensetag.index.entries import build_entry_attribute
from sensetag.index.query.diagnosis import list_query_problems
from sensetag.index.query.matcher import PatternMatcher
from sensetag.index.query.type_sets import ConditionEvaluator
from sensetag.language.rules import UNDETERMINED, Language
from sensetag.progress import Progress, ignore_progress
from sensetag.records.text.lines import NO_SPACE_SEPARATOR, SPACE_SEPARATOR, Line, Sentence, encode_arc
from sensetag.records.text.tagsets import TagFeatures, TagSet, interpret_tags, list_name_tags


def _encode_joined_tokens(sentence_texts: list[str]) -> TokenAttribute:
    """Split each sentence's joined tokens at their separators, and encode all the tokens as one attribute."""
    texts = pa.array([text.replace(NO_SPACE_SEPARATOR, SPACE_SEPARATOR) for text in sentence_texts], pa.string())
    return TokenAttribute.encode_strings(pc.split_pattern(texts, SPACE_SEPARATOR).flatten())


class LineTokens:
    """The concatenated passages of some lines.

    Each line is a document. Each token is a separate type, whose number equals the token's position.
    """

    def __init__(
        self,
        lines: Sequence[Line],
        tagsets: Sequence[TagSet],
        language: Language = UNDETERMINED,
        read_xpos_tags: Callable[[Sentence], list[str] | None] = lambda _: None,
    ) -> None:
        """`read_xpos_tags` returns a sentence's XPOS tags from its annotation, or None if it has none."""
        self._read_xpos_tags = read_xpos_tags
        self.language = language
        self._documents = [line.document for line in lines]
        self._tagsets = tagsets
        self._attributes: dict[str, TokenAttribute] = {}
        self._sentences = list(chain.from_iterable(line.sentences for line in lines))

        self.sentence_bounds = np.cumsum([0, *(sentence.length for sentence in self._sentences)])
        first_sentence_indices = np.cumsum([0, *(len(line.sentences) for line in lines)])
        self.document_bounds = self.sentence_bounds[first_sentence_indices]
        self.token_types = np.arange(self.sentence_bounds[-1])
        self.type_counts = np.ones(len(self.token_types), np.uint8)

        span_rows = [(line_index, *span) for line_index, line in enumerate(lines) for span in line.spans]
        self._line_index_by_span, span_starts, span_stops = np.array(span_rows, np.int64).reshape(-1, 3).T
        line_starts = self.document_bounds.take(self._line_index_by_span)
        self._span_starts = line_starts + span_starts
        self._span_stops = line_starts + span_stops

    @cached_property
    def _tag_interpretation(self) -> tuple[str, dict[str, TagFeatures]]:
        tags = self.get_attribute("pos")
        tag_counts = np.bincount(tags.value_index_by_type).tolist()
        count_by_tag = dict(zip(tags.values.to_pylist(), tag_counts, strict=True))
        return interpret_tags(count_by_tag, self._tagsets)

    @property
    def tagset_name(self) -> str:
        """The name of the tag set of these lines, or an empty string if none fits."""
        tagset_name, _ = self._tag_interpretation
        return tagset_name

    @property
    def name_tags(self) -> list[str]:
        """The tags in these lines that mark proper names."""
        _, features_by_tag = self._tag_interpretation
        return list_name_tags(features_by_tag)

    def get_word_class_by_tag(self) -> dict[str, str]:
        """Return the word class of each tag in these lines, in the order of the `pos` attribute's values."""
        _, features_by_tag = self._tag_interpretation
        return {tag: features.word_class for tag, features in features_by_tag.items()}

    @cached_property
    def document_fields(self) -> dict[str, TokenAttribute]:
        """Each metadata field of the lines' documents, by its case-folded name. Line indices serve as the types."""
        return encode_document_fields(self._documents)

    @cached_property
    def xpos_tags(self) -> TokenColumn | None:
        """The tags from CoNLL-U's XPOS column, or None if the lines have none."""
        tags = []
        for sentence in self._sentences:
            tags += self._read_xpos_tags(sentence) or [""] * sentence.length
        if not any(tags):
            return None
        return TokenColumn(TokenAttribute.encode_strings(pa.array(tags, pa.string())), self.token_types)

    def get_attribute(self, name: str) -> TokenAttribute:
        """Return the attribute `word`, `pos`, `lemma`, `class` or `entry`, building it on first use."""
        if name not in self._attributes:
            self._attributes[name] = self._build_attribute(name)
        return self._attributes[name]

    def _build_attribute(self, name: str) -> TokenAttribute:
        match name:
            case "word":
                return _encode_joined_tokens([sentence.words for sentence in self._sentences])
            case "pos":
                return _encode_joined_tokens([sentence.tags for sentence in self._sentences])
            case "lemma":
                return _encode_joined_tokens([sentence.lemmas for sentence in self._sentences])
            case "class":
                word_class_by_tag_index = pa.array(self.get_word_class_by_tag().values(), pa.string())
                tag_index_by_type = self.get_attribute("pos").value_index_by_type
                return TokenAttribute.encode_strings(word_class_by_tag_index.take(tag_index_by_type))
            case "entry":
                lemmas = self.get_attribute("lemma")
                word_classes = self.get_attribute("class").get_type_values(self.token_types)
                words = self.get_attribute("word").get_type_values(self.token_types)
                return build_entry_attribute(lemmas, words, word_classes, self.language)
        raise ValueError(f"unknown attribute {name!r}; expected word, pos, lemma, class or entry")

    @cached_property
    def syntax(self) -> DependencyArcs:
        """The dependency arcs of all the lines."""
        arcs = []
        for sentence in self._sentences:
            for arc, (head, relation) in zip(sentence.arcs, sentence.list_dependencies(), strict=True):
                if head is None:
                    # If truncating a long sentence removed the head, the stored offset would point into another line.
                    arcs.append(encode_arc(0, relation))
                else:
                    arcs.append(arc)
        encoded_arcs = TokenAttribute.encode_strings(pa.array(arcs, pa.string()))
        return DependencyArcs.from_arcs(encoded_arcs.value_index_by_type, encoded_arcs.values)

    def iter_occurrences(self, types: np.ndarray, batch_size: int) -> Iterator[np.ndarray]:
        """Yield the positions of `types`, which equal the types themselves, `batch_size` at a time."""
        for start in range(0, len(types), batch_size):
            yield types[start : start + batch_size]

    def list_pattern_problems(self, pattern: str) -> list[str]:
        """Return a message for each attribute, metadata field and tag that `pattern` names and these lines lack."""
        problems = list_query_problems(parse_cql(pattern), self, ConditionEvaluator(self), "These lines have")
        return [f"{problem.message}." for problem in problems]

    def find_matching_line_indices(self, pattern: str, progress: Progress = ignore_progress) -> list[int]:
        """Return the indices of the lines that a rule's CQL `pattern` matches, at any span of their keyword."""
        matcher = PatternMatcher(parse_cql(pattern), self, progress)
        is_matched = matcher.match_at_keywords(self._span_starts, self._span_stops, progress)
        return np.unique(self._line_index_by_span[is_matched]).tolist()
