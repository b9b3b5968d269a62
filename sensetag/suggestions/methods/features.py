"""Extract weighted sparse features from keyword contexts.

The features are language-independent. Prefixes approximate stems, suffixes approximate parts of speech, and
frequency within the lemma's own lines replaces a list of function words.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, count
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sensetag.suggestions.methods.keyword_contexts import LOCAL_RADIUS, LOCAL_WIDTH, KeywordContext, list_subwords
from sensetag.suggestions.methods.sparse_matrix import (
    IntArray,
    SparseMatrix,
    concatenate_ranges_by_length,
    stack_weighted_blocks,
)

type CoarseTagMapper = Callable[[str], str]
"""Maps the part-of-speech tags of one word class to the same label."""

_MAX_FULL_CONTEXT_COUNT = 5000
"""With more contexts than this, fewer features are extracted from each, to bound memory."""
_FULL_WINDOW_RADIUS = 50
_REDUCED_WINDOW_RADIUS = 20

_STEM_LENGTH = 4
_EVIDENCE_STEM_LENGTH = 6
_SUFFIX_LENGTHS = (1, 2, 3)
_SUFFIX_OFFSETS = (-2, -1, 1, 2)
_NGRAM_SPANS = ((-2, -1), (-1, 0), (-1, 1), (0, 1), (1, 2))
"""The first and last offsets of the bigrams and the trigram that contain or adjoin the keyword."""

_FUNCTION_WORD_RATE = 0.08
"""A word with at least this many occurrences per context is treated as a function word."""
_MIN_FUNCTION_WORD_COUNT = 3

_GLOSS_TOKEN_DISTANCE = 5
"""The distance assumed for every token of a context that has no keyword."""
_NEARBY_DECAY_TOKENS = 5
_DIRECTIONAL_DECAY_TOKENS = 4
_WINDOW_DECAY_EXPONENT = -0.25

_MIN_FEATURE_WEIGHT = 0.03
_WEIGHT_BITS = 8
_MAX_QUANTIZED_WEIGHT = 2**_WEIGHT_BITS - 1


class _FeatureEntries(NamedTuple):
    """Parallel arrays with one element per occurrence of a feature in a context."""

    rows: IntArray
    feature_ids: IntArray
    weights: NDArray


class FeatureExtractor:
    """Builds two feature matrices with one row per context: one for unsupervised similarity, one for the classifier.

    The weights were tuned on *interest*, *line*, *hard* and *serve*.
    """

    def __init__(
        self, contexts: Iterable[KeywordContext], context_count: int, get_coarse_tag: CoarseTagMapper | None = None
    ) -> None:
        """Read `contexts` once. Without `get_coarse_tag`, a tag's first character is its coarse label."""
        self._context_count = context_count
        self._get_coarse_tag = get_coarse_tag or itemgetter(slice(1))
        self._uses_full_features = context_count <= _MAX_FULL_CONTEXT_COUNT
        self._radius = _FULL_WINDOW_RADIUS if self._uses_full_features else _REDUCED_WINDOW_RADIUS
        self._index_contexts(contexts)
        self._build_shared_blocks()

    def _index_contexts(self, contexts: Iterable[KeywordContext]) -> None:
        """Convert words, tags and documents to integer ids. Word id 0 is padding."""
        radius = self._radius
        tags: list[str] = []
        document_keys: list[Hashable] = []

        def iterate_padded_rows() -> Iterator[list[str]]:
            yield [""]  # Reserves id 0.
            for context in contexts:
                tags.extend(context.tags)
                # A context without a document gets a unique key.
                document_keys.append(context.document_id or len(document_keys))
                left = context.left[-radius:]
                right = context.right[:radius]
                left_padding = [""] * (radius - len(left))
                right_padding = [""] * (radius - len(right))
                yield [*left_padding, *left, context.keyword, *right, *right_padding]

        spelling_ids, spellings = _build_vocabulary(chain.from_iterable(iterate_padded_rows()))
        word_id_by_spelling, self._vocabulary = _build_vocabulary(map(str.casefold, spellings))
        self._word_ids = word_id_by_spelling[spelling_ids[1:]].reshape(self._context_count, -1)
        self._local_word_ids = self._word_ids[:, radius - LOCAL_RADIUS : radius + LOCAL_RADIUS + 1]
        self._has_keyword = self._word_ids[:, radius] > 0
        self._stem_ids = self._index_substrings(slice(_STEM_LENGTH))[self._word_ids]
        self._tag_ids, self._tag_vocabulary = _build_vocabulary(tags)
        self._document_ids = _assign_ids(document_keys)

    def _build_shared_blocks(self) -> None:
        """Build the feature blocks that both matrices contain."""
        stem_ids = self._stem_ids
        has_keyword = self._has_keyword[:, None]
        offsets = np.arange(-self._radius, self._radius + 1, dtype=np.float32)
        distances = np.where(has_keyword, np.abs(offsets), _GLOSS_TOKEN_DISTANCE).clip(1)
        is_context_token = (self._word_ids > 0) & (offsets != 0)
        self._window_weights = is_context_token * distances**_WINDOW_DECAY_EXPONENT

        nearby_weights = is_context_token * np.exp(-distances / _NEARBY_DECAY_TOKENS)
        self._nearby_block = self._build_block(_select_entries(stem_ids, nearby_weights), idf_exponent=1)

        # A stem to the left of the keyword and the same stem to its right are separate features.
        directional_ids = stem_ids * 2 + (offsets > 0)
        directional_weights = (is_context_token & has_keyword) * np.exp(-distances / _DIRECTIONAL_DECAY_TOKENS)
        directional_entries = _select_entries(directional_ids, directional_weights)
        self._directional_block = self._build_block(directional_entries, idf_exponent=0.5)

        adjacent_slots = [(1, stem_ids[:, self._radius + offset]) for offset in (-1, 1)]
        self._adjacent_block = self._build_slot_block(adjacent_slots, idf_exponent=1)
        self._suffix_block = self._build_suffix_block()
        self._ngram_block = self._build_ngram_block(self._local_word_ids)
        self._document_block = self._build_slot_block([(1, self._document_ids)])

    def build_stem_matrix(self) -> IntArray:
        """Return a row of stem ids for each context, with the keyword in the middle and 0 for no token.

        Words that share their first six characters share an id.
        """
        return self._index_substrings(slice(_EVIDENCE_STEM_LENGTH))[self._word_ids]

    def build_topic_features(self) -> SparseMatrix:
        """Return the features that measure similarity between contexts without any sense tags."""
        weighted_blocks = [
            (2.0, self._build_window_block(idf_exponent=1)),
            (1.0, self._nearby_block),
            (0.6, self._directional_block),
            (0.15, self._adjacent_block),
            (0.1, self._suffix_block),
            (0.2, self._ngram_block),
            (0.3, self._document_block),
        ]
        if self._uses_full_features:
            weighted_blocks.append((2.0, self._build_subword_block()))
        return stack_weighted_blocks(weighted_blocks)

    def build_classifier_features(self) -> SparseMatrix:
        """Return the features on which the classifier is trained."""
        keyword_ids = self._local_word_ids[:, LOCAL_RADIUS]
        local_shape_ids = self._index_word_shapes()[self._local_word_ids]
        weighted_blocks = [
            (1.0, self._build_slot_block([(1, keyword_ids)])),
            (0.75, self._build_window_block(idf_exponent=0.4)),
            (0.5, self._nearby_block),
            (0.4, self._directional_block),
            (0.4, self._adjacent_block),
            (0.5, self._suffix_block),
            (0.3, self._ngram_block),
            (0.4, self._build_ngram_block(local_shape_ids)),
            (0.3, self._document_block),
        ]
        if any(self._tag_vocabulary):
            weighted_blocks.append((0.4, self._build_tag_block()))
        return stack_weighted_blocks(weighted_blocks)

    def _index_substrings(self, characters: slice) -> IntArray:
        """Return an id for each vocabulary word, shared by the words that are equal in the `characters` slice."""
        return _assign_ids(map(itemgetter(characters), self._vocabulary))

    def _index_word_shapes(self) -> IntArray:
        """Return a shape id for each vocabulary word.

        Function words and punctuation keep their identity. Other tokens collapse to two shapes: number and word.
        """
        word_counts = np.bincount(self._word_ids.ravel(), minlength=len(self._vocabulary))
        min_count = max(_MIN_FUNCTION_WORD_COUNT, _FUNCTION_WORD_RATE * self._context_count)
        function_word_mask = word_counts >= min_count
        shapes: list[Hashable] = []
        for word, is_function_word in zip(self._vocabulary, function_word_mask.tolist(), strict=True):
            if is_function_word or not word[:1].isalnum():
                shapes.append(word)
            else:
                shapes.append(word[0].isdigit())
        return _assign_ids(shapes)

    def _build_window_block(self, idf_exponent: float) -> SparseMatrix:
        """Return features for the stems of the whole window."""
        return self._build_block(_select_entries(self._stem_ids, self._window_weights), idf_exponent)

    def _build_suffix_block(self) -> SparseMatrix:
        """Return features for the suffixes of the keyword's neighbours."""
        slots = []
        for length in _SUFFIX_LENGTHS:
            suffix_ids = self._index_substrings(slice(-length, None))[self._local_word_ids]
            for offset in _SUFFIX_OFFSETS:
                slots.append((1 / abs(offset), suffix_ids[:, LOCAL_RADIUS + offset]))
        return self._build_slot_block(slots)

    def _build_tag_block(self) -> SparseMatrix:
        """Return features for the fine and coarse part-of-speech tags of the local window."""
        fine_ids = self._tag_ids.reshape(-1, LOCAL_WIDTH)
        coarse_ids = _assign_ids(map(self._get_coarse_tag, self._tag_vocabulary))[fine_ids]
        slots = []
        for tag_ids in (fine_ids, coarse_ids):
            for column in range(LOCAL_WIDTH):
                distance = max(1, abs(column - LOCAL_RADIUS))
                slots.append((1 / distance, tag_ids[:, column]))
        return self._build_slot_block(slots)

    def _build_ngram_block(self, local_ids: IntArray) -> SparseMatrix:
        """Return features for `_NGRAM_SPANS`. `local_ids` has one column per token of the local window."""
        slots = []
        for first_offset, last_offset in _NGRAM_SPANS:
            ngrams = local_ids[:, LOCAL_RADIUS + first_offset : LOCAL_RADIUS + last_offset + 1]
            slots.append((1, _assign_ids(map(tuple, ngrams.tolist()))))
        return self._build_slot_block(slots)

    def _build_subword_block(self) -> SparseMatrix:
        """Return features for character n-grams, which relate inflections and compounds."""
        word_entries = _select_entries(self._word_ids, self._window_weights)
        subwords_by_word = list(map(list_subwords, self._vocabulary))
        subword_ids = _assign_ids(chain.from_iterable(subwords_by_word))
        subword_counts = np.array(list(map(len, subwords_by_word)))
        subword_offsets = subword_counts.cumsum() - subword_counts

        repeat_counts = subword_counts[word_entries.feature_ids]
        subword_indices = concatenate_ranges_by_length(subword_offsets[word_entries.feature_ids], repeat_counts)
        subword_entries = _FeatureEntries(
            rows=np.repeat(word_entries.rows, repeat_counts),
            feature_ids=subword_ids[subword_indices],
            weights=np.repeat(word_entries.weights, repeat_counts),
        )
        del subword_indices  # Lowers peak memory.
        return self._build_block(subword_entries, idf_exponent=0.75)

    def _build_slot_block(self, slots: Sequence[tuple[float, IntArray]], idf_exponent: float = 0) -> SparseMatrix:
        """Return one categorical feature per slot for each context that has a keyword.

        A slot is a weight and an array of one value id per context.
        """
        value_ids = np.stack([slot_values for _, slot_values in slots], axis=1)
        feature_ids = value_ids * len(slots) + np.arange(len(slots))
        weights = np.outer(self._has_keyword, [weight for weight, _ in slots])
        return self._build_block(_select_entries(feature_ids, weights), idf_exponent)

    def _build_block(self, entries: _FeatureEntries, idf_exponent: float) -> SparseMatrix:
        """Return rows normalized to unit length, from which the features of only one row are then dropped.

        A feature that repeats in a row keeps its maximum weight, which is multiplied by the feature's inverse
        document frequency to the power `idf_exponent`.
        """
        feature_count = int(entries.feature_ids.max(initial=0)) + 1

        # One sort of packed integers orders the entries by row, then column, then descending weight.
        packed = (entries.rows * feature_count + entries.feature_ids) << _WEIGHT_BITS
        packed |= (_MAX_QUANTIZED_WEIGHT - entries.weights * _MAX_QUANTIZED_WEIGHT).astype(np.intp)
        packed.sort()
        is_first_in_cell = np.diff(packed >> _WEIGHT_BITS, prepend=-1) > 0
        packed = packed[is_first_in_cell]
        rows, columns = np.divmod(packed >> _WEIGHT_BITS, feature_count)
        quantized_weights = _MAX_QUANTIZED_WEIGHT - (packed & _MAX_QUANTIZED_WEIGHT)

        document_frequencies = np.bincount(columns, minlength=feature_count)
        idf_weights = np.log((self._context_count + 1) / document_frequencies.clip(1)) ** idf_exponent
        values = quantized_weights * idf_weights[columns]
        row_norms = np.sqrt(np.bincount(rows, weights=values**2))
        values /= row_norms[rows]

        is_shared_feature = document_frequencies > 1
        shared_entries = np.flatnonzero(is_shared_feature[columns])
        compacted_columns = is_shared_feature.cumsum() - 1
        return SparseMatrix(
            rows=rows[shared_entries],
            columns=compacted_columns[columns[shared_entries]],
            values=values[shared_entries].astype(np.float32),
            row_count=self._context_count,
            column_count=int(is_shared_feature.sum()),
        )


def _build_vocabulary[T: Hashable](values: Iterable[T]) -> tuple[IntArray, list[T]]:
    """Return each value's id, and the distinct values. Ids are assigned in order of first occurrence."""
    id_by_value: defaultdict[T, int] = defaultdict(count().__next__)
    value_ids = np.fromiter(map(id_by_value.__getitem__, values), np.intp)
    return value_ids, list(id_by_value)


def _assign_ids(values: Iterable[Hashable]) -> IntArray:
    """Return an id for each value. Equal values share an id."""
    value_ids, _ = _build_vocabulary(values)
    return value_ids


def _select_entries(feature_ids: IntArray, weights: NDArray) -> _FeatureEntries:
    """Return the cells of `feature_ids` whose weight exceeds `_MIN_FEATURE_WEIGHT`."""
    is_selected = weights > _MIN_FEATURE_WEIGHT
    rows, _ = np.nonzero(is_selected)
    return _FeatureEntries(rows=rows, feature_ids=feature_ids[is_selected], weights=weights[is_selected])
