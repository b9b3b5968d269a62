"""NLTK's averaged perceptron tagger, vectorized over all the sentences of a batch.

The weights are summed in NLTK's order and precision, so the tags equal NLTK's, ties included.
A feature row is the index of a feature's weights in the weight matrix. Row 0, for unknown features, is all zeros.
"""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np


class _ContextFeature(NamedTuple):
    """A feature of a neighbouring word."""

    offset: int
    prefix: str
    value_start: int
    """The index in the word at which the feature's value starts."""


_CONTEXT_FEATURES = [
    _ContextFeature(offset=-1, prefix="i-1 word ", value_start=0),
    _ContextFeature(offset=-1, prefix="i-1 suffix ", value_start=-3),
    _ContextFeature(offset=-2, prefix="i-2 word ", value_start=0),
    _ContextFeature(offset=1, prefix="i+1 word ", value_start=0),
    _ContextFeature(offset=1, prefix="i+1 suffix ", value_start=-3),
    _ContextFeature(offset=2, prefix="i+2 word ", value_start=0),
]
_TAG_WORD_PREFIX = "i-1 tag+i word "
_START_PADDING = ("-START-", "-START2-")
_PADDING = (*_START_PADDING, "-END-", "-END2-")
_UNTAGGED = -1
_MAX_CACHED_WORDS = 300_000


class _PaddedBatch(NamedTuple):
    """Sentences in one sequence, each with two padding elements before it and two after it."""

    word_indices: np.ndarray
    tag_indices: np.ndarray
    token_positions: np.ndarray
    """Each token's index in the padded arrays."""


def _normalize_word(word: str) -> str:
    """Return the form of `word` that NLTK uses in word features."""
    if "-" in word and not word.startswith("-"):
        return "!HYPHEN"
    if word[0].isdigit():
        return "!YEAR" if len(word) == 4 and word.isdigit() else "!DIGITS"
    return word.lower()


class PerceptronTagger:
    """A tagger built from NLTK's model.

    `weights` maps each feature to its weight for each tag. `unambiguous_tags` maps the words that always have
    one tag to that tag.
    """

    def __init__(
        self, weights: Mapping[str, Mapping[str, float]], unambiguous_tags: Mapping[str, str], tags: Iterable[str]
    ) -> None:
        # Of equal scores, NLTK selects the tag that sorts last, and numpy the first column.
        self.tags = sorted(tags, reverse=True)
        history_tags = [*self.tags, *_START_PADDING]
        index_by_tag = {tag: index for index, tag in enumerate(history_tags)}
        self._tag_index_by_word = {word: index_by_tag[tag] for word, tag in unambiguous_tags.items()}
        self._row_by_feature = {feature: row for row, feature in enumerate(weights, 1)}
        self._weights = self._build_weight_matrix(weights, index_by_tag)
        self._previous_tag_rows = self._find_rows("i-1 tag", history_tags)
        self._second_previous_tag_rows = self._find_rows("i-2 tag", history_tags)
        self._tag_pair_rows = np.array([self._find_rows(f"i tag+i-2 tag {tag}", history_tags) for tag in history_tags])
        self._tag_word_index_by_word, self._tag_word_rows = self._build_tag_word_table(index_by_tag)
        self._get_word_features = lru_cache(_MAX_CACHED_WORDS)(self._compute_word_features)

    def tag_tokens(self, words: Sequence[str], word_indices: np.ndarray, sentence_starts: np.ndarray) -> np.ndarray:
        """Return each token's index in `self.tags`.

        `word_indices` holds each token's index in `words`, and `sentence_starts` holds token offsets.
        """
        padded_words, padded_tags, token_positions = self._pad_sentences(words, word_indices, sentence_starts)
        suffix_rows, initial_rows, word_rows, tag_word_indices, *context_rows = self._build_feature_table(words)
        base_scores = self._weights[self._row_by_feature.get("bias", 0)] + self._weights[suffix_rows]
        base_scores += self._weights[initial_rows]

        # A tag depends on the two before it, so each round tags the tokens whose two predecessors are tagged.
        is_ambiguous = np.zeros(len(padded_words) + 2, bool)
        is_ambiguous[token_positions] = padded_tags[token_positions] == _UNTAGGED
        has_tagged_history = ~is_ambiguous[token_positions - 1] & ~is_ambiguous[token_positions - 2]
        positions = token_positions[is_ambiguous[token_positions] & has_tagged_history]
        while len(positions):
            current_words = padded_words[positions]
            previous_tags = padded_tags[positions - 1]
            second_previous_tags = padded_tags[positions - 2]
            feature_rows = [
                self._previous_tag_rows[previous_tags],
                self._second_previous_tag_rows[second_previous_tags],
                self._tag_pair_rows[previous_tags, second_previous_tags],
                word_rows[current_words],
                self._tag_word_rows[tag_word_indices[current_words], previous_tags],
            ]
            for feature, rows in zip(_CONTEXT_FEATURES, context_rows, strict=True):
                feature_rows.append(rows[padded_words[positions + feature.offset]])
            scores = base_scores[current_words]
            for rows in feature_rows:
                scores += self._weights.take(rows, axis=0)
            padded_tags[positions] = scores.argmax(axis=1)
            positions = np.where(is_ambiguous[positions + 1], positions + 1, positions + 2)
            positions = positions[is_ambiguous[positions]]
        return padded_tags[token_positions]

    def _build_weight_matrix(
        self, weights: Mapping[str, Mapping[str, float]], index_by_tag: Mapping[str, int]
    ) -> np.ndarray:
        """Return a matrix with a row for each feature and a column for each tag."""
        matrix = np.zeros((len(weights) + 1, len(self.tags)))
        rows = np.repeat(np.arange(1, len(weights) + 1), list(map(len, weights.values())))
        columns = [index_by_tag[tag] for tag in chain.from_iterable(weights.values())]
        matrix[rows, columns] = list(chain.from_iterable(weight_by_tag.values() for weight_by_tag in weights.values()))
        return matrix

    def _build_tag_word_table(self, index_by_tag: Mapping[str, int]) -> tuple[dict[str, int], np.ndarray]:
        """Return an index for each word, and the rows of the "previous tag and word" features by word and tag index."""
        row_by_tag_and_word = {}
        for feature, row in self._row_by_feature.items():
            if feature.startswith(_TAG_WORD_PREFIX):
                tag, word = feature.removeprefix(_TAG_WORD_PREFIX).split(" ", 1)
                row_by_tag_and_word[tag, word] = row
        words = {word for _, word in row_by_tag_and_word}
        index_by_word = {word: index for index, word in enumerate(words, 1)}
        table = np.zeros((len(words) + 1, len(index_by_tag)), np.int32)
        for (tag, word), row in row_by_tag_and_word.items():
            table[index_by_word[word], index_by_tag[tag]] = row
        return index_by_word, table

    def _find_rows(self, feature_name: str, values: Iterable[str]) -> np.ndarray:
        return np.array([self._row_by_feature.get(f"{feature_name} {value}", 0) for value in values], np.int32)

    def _compute_word_features(self, word: str, normalized_word: str = "") -> bytes:
        """Return, as packed integers, the feature rows that `word` contributes to itself and to its neighbours."""
        normalized_word = normalized_word or _normalize_word(word)
        get_row = self._row_by_feature.get
        rows = [
            get_row(f"i suffix {word[-3:]}", 0),
            get_row(f"i pref1 {word[:1]}", 0),
            get_row(f"i word {normalized_word}", 0),
            self._tag_word_index_by_word.get(normalized_word, 0),
        ]
        rows += [get_row(feature.prefix + normalized_word[feature.value_start :], 0) for feature in _CONTEXT_FEATURES]
        return array("i", rows).tobytes()

    def _build_feature_table(self, words: Sequence[str]) -> np.ndarray:
        """Return the values of `_compute_word_features`, with a column for each of `words` and then `_PADDING`."""
        packed_features = list(map(self._get_word_features, words))
        packed_features += [self._get_word_features("", padding) for padding in _PADDING]
        table = np.frombuffer(b"".join(packed_features), np.intc).reshape(len(packed_features), -1)
        return np.ascontiguousarray(table.T)

    def _pad_sentences(
        self, words: Sequence[str], word_indices: np.ndarray, sentence_starts: np.ndarray
    ) -> _PaddedBatch:
        """Pad each sentence, and tag the unambiguous words. The padding's word indices follow those of `words`."""
        token_count = len(word_indices)
        sentence_lengths = np.diff(sentence_starts, append=token_count)
        sentence_indices = np.repeat(np.arange(len(sentence_starts)), sentence_lengths)
        token_positions = np.arange(token_count) + len(_PADDING) * sentence_indices + len(_START_PADDING)
        start_positions = token_positions[sentence_starts]
        stop_positions = start_positions + sentence_lengths

        padded_words = np.empty(token_count + len(_PADDING) * len(sentence_starts), np.int32)
        padded_words[token_positions] = word_indices
        padded_words[start_positions - 2] = len(words)
        padded_words[start_positions - 1] = len(words) + 1
        padded_words[stop_positions] = len(words) + 2
        padded_words[stop_positions + 1] = len(words) + 3

        tag_index_by_word_index = np.array([self._tag_index_by_word.get(word, _UNTAGGED) for word in words])
        padded_tags = np.empty_like(padded_words)
        padded_tags[token_positions] = tag_index_by_word_index[word_indices]
        # NLTK orders the start padding one way for words and the other way for tags.
        padded_tags[start_positions - 1] = len(self.tags)
        padded_tags[start_positions - 2] = len(self.tags) + 1
        return _PaddedBatch(word_indices=padded_words, tag_indices=padded_tags, token_positions=token_positions)
