"""Find words of Chinese, Japanese, Thai and similar scripts that the corpus has split into several tokens.

A hit is two or more consecutive tokens of one sentence that spell the word. The last may be inflected. If the word
has a class, so has at least one of the tokens.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.hits import HIT_BATCH_SIZE, HitSpans
from sensetag.language.segmentation import has_unspaced_letters
from sensetag.progress import Progress, ignore_progress
from sensetag.records.lexicon import split_lemma

_NO_STATE = -1
_MAX_HEADWORD_LENGTH = 40
_PROGRESS_STAGE = "Finding words that span several tokens"


def can_span_tokens(lemma: str) -> bool:
    """Return whether `lemma` is one word in a script without spaces."""
    return "_" not in lemma and len(lemma) <= _MAX_HEADWORD_LENGTH and has_unspaced_letters(lemma)


class _Matches(NamedTuple):
    """Token sequences of one length that spell a headword."""

    first_positions: np.ndarray
    token_count: int
    states: np.ndarray


class _SpellingAutomaton:
    """An automaton over tokens, whose states are the prefixes of `headwords`. The first states are the headwords."""

    def __init__(self, index: CorpusIndex, headwords: Sequence[str]) -> None:
        self._index = index
        self._headword_count = len(headwords)
        word_keys = index.get_match_keys("word")
        lemma_keys = index.get_match_keys("lemma")
        # Only a token that is a part of some headword gets a piece id.
        substrings = {word[start:stop] for word in headwords for start, stop in _iter_proper_spans(len(word))}
        all_keys = pa.concat_arrays([word_keys, lemma_keys])
        pieces = pc.unique(all_keys.filter(pc.is_in(all_keys, pa.array(substrings, pa.string()))))
        self._piece_count = len(pieces) + 1
        self._word_pieces = self._find_type_pieces("word", word_keys, pieces)
        self._lemma_pieces = self._find_type_pieces("lemma", lemma_keys, pieces)
        self._build_transitions(headwords, {piece: piece_id for piece_id, piece in enumerate(pieces.to_pylist())})

    def _find_type_pieces(self, attribute_name: str, keys: pa.Array, pieces: pa.Array) -> np.ndarray:
        piece_by_value = pc.index_in(keys, pieces).fill_null(len(pieces)).to_numpy()
        return piece_by_value.take(self._index.get_attribute(attribute_name).value_index_by_type)

    def _build_transitions(self, headwords: Sequence[str], id_by_piece: dict[str, int]) -> None:
        state_by_prefix = {headword: state for state, headword in enumerate(headwords)}
        self._start_state = state_by_prefix.setdefault("", len(headwords))
        # The last key is greater than any other, so that every binary search ends inside the array.
        target_by_key = {np.iinfo(np.int64).max: _NO_STATE}
        for headword in headwords:
            reachable_offsets = {0}
            for start, stop in _iter_proper_spans(len(headword)):
                if start in reachable_offsets and (piece_id := id_by_piece.get(headword[start:stop])) is not None:
                    reachable_offsets.add(stop)
                    key = state_by_prefix[headword[:start]] * self._piece_count + piece_id
                    target_by_key[key] = state_by_prefix.setdefault(headword[:stop], len(state_by_prefix))
        sorted_keys = sorted(target_by_key)
        self._keys = np.array(sorted_keys, np.int64)
        self._targets = np.array([target_by_key[key] for key in sorted_keys], np.int64)

    def _advance_states(self, states: np.ndarray | int, pieces: np.ndarray) -> np.ndarray:
        keys = states * self._piece_count + pieces.astype(np.int64)
        key_indices = self._keys.searchsorted(keys)
        return np.where(self._keys[key_indices] == keys, self._targets[key_indices], _NO_STATE)

    def iter_matches(self, progress: Progress) -> Iterator[_Matches]:
        """Yield every sequence of two or more tokens that spells a headword."""
        state_by_type = self._advance_states(self._start_state, self._word_pieces)
        first_types = np.flatnonzero(state_by_type != _NO_STATE)
        candidate_count = self._index.type_counts[first_types].sum()
        for batch_index, positions in enumerate(self._index.iter_occurrences(first_types, HIT_BATCH_SIZE)):
            progress(_PROGRESS_STAGE, batch_index * HIT_BATCH_SIZE / candidate_count)
            yield from self._extend_sequences(positions, state_by_type[self._index.token_types[positions]])

    def _extend_sequences(self, positions: np.ndarray, states: np.ndarray) -> Iterator[_Matches]:
        token_count = 1
        while len(positions):
            types = self._index.token_types.take(positions.astype(np.int64) + token_count, mode="clip")
            token_count += 1
            word_pieces = self._word_pieces[types]
            lemma_pieces = self._lemma_pieces[types]
            is_inflected = word_pieces != lemma_pieces
            inflected_states = self._advance_states(states[is_inflected], lemma_pieces[is_inflected])
            yield self._select_matches(positions[is_inflected], token_count, inflected_states)
            states = self._advance_states(states, word_pieces)
            yield self._select_matches(positions, token_count, states)
            positions = positions[states != _NO_STATE]
            states = states[states != _NO_STATE]

    def _select_matches(self, positions: np.ndarray, token_count: int, states: np.ndarray) -> _Matches:
        """Return the sequences whose state is a whole headword, and that end in the sentence in which they start."""
        is_headword = (states != _NO_STATE) & (states < self._headword_count)
        positions = positions[is_headword]
        sentence_stops = self._index.sentence_bounds[self._index.find_sentence_indices(positions) + 1]
        is_in_sentence = sentence_stops - positions >= token_count
        return _Matches(positions[is_in_sentence], token_count, states[is_headword][is_in_sentence])


def _iter_proper_spans(length: int) -> Iterator[tuple[int, int]]:
    """Yield the start and stop of each part of a string of `length`, but not of the whole, by ascending start."""
    for start in range(length):
        for stop in range(start + 1, length + bool(start)):
            yield start, stop


def _iter_lemma_matches(index: CorpusIndex, lemmas: Sequence[str], progress: Progress) -> Iterator[_Matches]:
    """Yield the matches of `lemmas`. In the results, a state is an index into `lemmas`."""
    state_by_headword: dict[str, int] = {}
    lemma_indices_by_class: dict[str, np.ndarray] = {}
    for lemma_index, (headword, word_class) in enumerate(map(split_lemma, lemmas)):
        if word_class not in lemma_indices_by_class:
            lemma_indices_by_class[word_class] = np.full(len(lemmas), _NO_STATE)
        state = state_by_headword.setdefault(headword, len(state_by_headword))
        lemma_indices_by_class[word_class][state] = lemma_index
    word_classes = index.get_attribute("class")
    type_masks = {word_class: word_classes.compute_equality_mask(word_class) for word_class in lemma_indices_by_class}

    for positions, token_count, states in _SpellingAutomaton(index, list(state_by_headword)).iter_matches(progress):
        types = index.token_types[positions[:, None] + np.arange(token_count)]
        for word_class, lemma_index_by_state in lemma_indices_by_class.items():
            lemma_indices = lemma_index_by_state[states]
            is_hit = lemma_indices != _NO_STATE
            if word_class:
                is_hit &= type_masks[word_class][types].any(axis=1)
            yield _Matches(positions[is_hit], token_count, lemma_indices[is_hit])


def find_split_word_hits(index: CorpusIndex, lemma: str, progress: Progress = ignore_progress) -> HitSpans:
    """Return the hits of `lemma` that span several tokens, in text order."""
    batches = [
        HitSpans(matches.first_positions, matches.first_positions + np.uint32(matches.token_count - 1))
        for matches in _iter_lemma_matches(index, [lemma], progress)
    ]
    return HitSpans.concatenate_spans(batches).sort_by_position()


def count_split_words(
    index: CorpusIndex,
    lemmas: Sequence[str],
    position_filter: Callable[[np.ndarray], np.ndarray] | None,
    progress: Progress,
) -> Counter[str]:
    """Count the hits of each of `lemmas` that span several tokens. `position_filter` masks their first positions."""
    unspaced_lemmas = list(filter(can_span_tokens, lemmas))
    if not unspaced_lemmas:
        return Counter()
    counts = np.zeros(len(unspaced_lemmas), np.int64)
    for positions, _, lemma_indices in _iter_lemma_matches(index, unspaced_lemmas, progress):
        if position_filter:
            lemma_indices = lemma_indices[position_filter(positions)]
        np.add.at(counts, lemma_indices, 1)
    return +Counter(dict(zip(unspaced_lemmas, counts.tolist(), strict=True)))
