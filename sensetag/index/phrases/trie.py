"""Find the strings of some phrases: candidate positions descend a trie together, one level per token.

A string is a phrase's words in one sentence, ignoring case. In a noun or a verb, the tokens that have that word class
may be inflected: took place, points of view.
"""

from typing import NamedTuple

import numpy as np

from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.phrases.tokenisations import HEADED_WORD_CLASSES, PHRASE_CLASSES, Phrases, find_indices
from sensetag.index.phrases.type_table import BIT_BY_WORD_CLASS, Readings, TypeTable


class Strings(NamedTuple):
    """Parallel arrays with one element per string."""

    phrase_indices: np.ndarray
    first_positions: np.ndarray
    gap_lengths: np.ndarray
    """The number of other tokens between the first word and the second."""
    has_class_token: np.ndarray
    """False for a noun or a verb none of whose tokens has that class."""
    starts_sentence: np.ndarray
    ends_sentence: np.ndarray

    @classmethod
    def concatenate_strings(cls, batches: list[Strings]) -> Strings:
        """Concatenate `batches`, of which there must be at least one."""
        return cls._make(map(np.concatenate, zip(*batches, strict=True)))

    def select_strings(self, selector: np.ndarray) -> Strings:
        """Return the strings that `selector` selects: indices or a mask."""
        return Strings._make(column[selector] for column in self)

    def compute_last_positions(self, phrases: Phrases) -> np.ndarray:
        """Return the position of each string's last word."""
        return self.first_positions + self.gap_lengths + (phrases.lengths.take(self.phrase_indices) - 1)


class _TrieLevel(NamedTuple):
    """The nodes at one depth of the trie. A node's id is its index in `edge_keys`."""

    edge_keys: np.ndarray
    """For each node, `parent id * word id count + word id`, sorted."""
    phrase_indices: np.ndarray
    """For each class code and node, the phrase that ends at the node, or -1."""
    has_children: np.ndarray


class _Paths(NamedTuple):
    """Parallel arrays with one element per path: a sequence of readings from one candidate position."""

    candidate_indices: np.ndarray
    node_ids: np.ndarray
    class_bits: np.ndarray
    """The union of the readings' bits, as is `inflected_bits`."""
    inflected_bits: np.ndarray

    def select_paths(self, indices: np.ndarray) -> _Paths:
        return _Paths._make(column.take(indices) for column in self)


class PhraseTrie:
    """The trie of `phrases`. It is read-only once built, so threads can share it."""

    def __init__(self, index: CorpusIndex, phrases: Phrases, type_table: TypeTable) -> None:
        self._index = index
        self._type_table = type_table
        self._class_codes = np.unique(phrases.class_codes).tolist()
        self.representative_indices = np.arange(len(phrases.starts))
        """For each phrase, the phrase under which it is found: the trie holds only one of several duplicates."""
        self._levels: list[_TrieLevel] = []
        self._build_levels(phrases)

    def _build_levels(self, phrases: Phrases) -> None:
        """Fill `_levels` and `representative_indices`. The root level is implicit: its node ids are word ids."""
        # These two arrays have one element per phrase that has a word at the current depth.
        phrase_indices = np.arange(len(phrases.starts))
        node_ids = phrases.word_ids[phrases.starts].astype(np.int64)
        for depth in range(1, phrases.lengths.max()):
            word_ids = phrases.word_ids[phrases.starts[phrase_indices] + depth]
            edge_keys, node_ids = np.unique(node_ids * self._type_table.word_id_count + word_ids, return_inverse=True)

            is_complete = phrases.lengths[phrase_indices] == depth + 1
            complete_phrases = phrase_indices[is_complete]
            cells = (phrases.class_codes[complete_phrases], node_ids[is_complete])
            phrase_table = np.full((len(PHRASE_CLASSES), len(edge_keys)), -1, np.int32)
            phrase_table[cells] = complete_phrases
            self.representative_indices[complete_phrases] = phrase_table[cells]

            phrase_indices = phrase_indices[~is_complete]
            node_ids = node_ids[~is_complete]
            has_children = np.zeros(len(edge_keys), bool)
            has_children[node_ids] = True
            self._levels.append(_TrieLevel(edge_keys=edge_keys, phrase_indices=phrase_table, has_children=has_children))

    def _list_readings_at(self, positions: np.ndarray) -> Readings:
        types = self._index.token_types.take(positions, mode="clip").astype(np.intp)
        return self._type_table.list_readings(types)

    def _extend_paths(self, paths: _Paths, level: _TrieLevel, next_positions: np.ndarray) -> _Paths:
        """Extend each path by each reading of the token at its `next_positions`, and keep those still in the trie."""
        readings = self._list_readings_at(next_positions)
        edge_keys = paths.node_ids.take(readings.token_indices).astype(np.int64) * self._type_table.word_id_count
        edge_keys += readings.word_ids
        node_ids = find_indices(edge_keys, level.edge_keys)
        reading_indices = np.flatnonzero(node_ids >= 0)
        path_indices = readings.token_indices.take(reading_indices)
        return _Paths(
            candidate_indices=paths.candidate_indices.take(path_indices),
            node_ids=node_ids.take(reading_indices),
            class_bits=paths.class_bits.take(path_indices) | readings.class_bits.take(reading_indices),
            inflected_bits=paths.inflected_bits.take(path_indices) | readings.inflected_bits.take(reading_indices),
        )

    def find_strings(self, positions: np.ndarray, gap_lengths: np.ndarray) -> Strings:
        """Return the strings that start at `positions`, and skip their `gap_lengths` tokens after the first word."""
        bounds = self._index.sentence_bounds
        next_bound_indices = bounds.searchsorted(positions.astype(np.uint32), "right")
        starts_sentence = bounds.take(next_bound_indices - 1) == positions
        origins = positions + gap_lengths
        # The depth at which each candidate reaches the last token of its sentence.
        max_depths = bounds.take(next_bound_indices) - origins - 1

        paths = _Paths(*self._list_readings_at(positions))
        batches = []
        for depth, level in enumerate(self._levels, 1):
            paths = paths.select_paths(np.flatnonzero(max_depths.take(paths.candidate_indices) >= depth))
            paths = self._extend_paths(paths, level, origins.take(paths.candidate_indices) + depth)
            for class_code in self._class_codes:
                word_class = PHRASE_CLASSES[class_code]
                class_bit = BIT_BY_WORD_CLASS.get(word_class, 0)
                phrase_indices = level.phrase_indices[class_code].take(paths.node_ids)
                # Only a token of the phrase's own class may be inflected.
                is_match = (phrase_indices >= 0) & ((paths.inflected_bits | class_bit) == class_bit)
                path_indices = np.flatnonzero(is_match)
                candidate_indices = paths.candidate_indices.take(path_indices)
                has_class_token = (paths.class_bits.take(path_indices) & class_bit) > 0
                strings = Strings(
                    phrase_indices=phrase_indices.take(path_indices),
                    first_positions=positions.take(candidate_indices),
                    gap_lengths=gap_lengths.take(candidate_indices),
                    has_class_token=has_class_token | (word_class not in HEADED_WORD_CLASSES),
                    starts_sentence=starts_sentence.take(candidate_indices),
                    ends_sentence=max_depths.take(candidate_indices) == depth,
                )
                batches.append(strings)
            paths = paths.select_paths(np.flatnonzero(level.has_children.take(paths.node_ids)))
        return Strings.concatenate_strings(batches)
