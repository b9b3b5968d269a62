"""Find the strings of some multiwords in a corpus, and select those that are uses."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from sensetag.files.threads import map_in_threads
from sensetag.index.arrays import sort_unique_values
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.phrases.association import compute_use_mask
from sensetag.index.phrases.bigram_filter import BigramFilter
from sensetag.index.phrases.constructions import Construction
from sensetag.index.phrases.particles import NO_VERB, find_phrasal_verbs, has_particle_tags
from sensetag.index.phrases.separable_verbs import has_separable_verbs
from sensetag.index.phrases.shapes import classify_strings
from sensetag.index.phrases.token_roles import Role, build_role_mask, get_type_roles
from sensetag.index.phrases.tokenisations import PHRASE_CLASSES, Phrases
from sensetag.index.phrases.trie import PhraseTrie, Strings
from sensetag.index.phrases.type_table import TypeTable
from sensetag.progress import Progress

_TASK_TOKEN_COUNT = 1 << 22
"""The number of tokens of the text that a thread scans as one task."""
_TASK_POSTING_COUNT = 1 << 18
_MAX_UNSCANNED_PHRASES = 4
"""This many phrases are found from the postings of their rarest words. For more, the text is scanned."""

type _Task = Callable[[], Strings]


class PhraseFinder:
    """Finds `phrases`, of which there must be at least one, in `index`."""

    def __init__(self, index: CorpusIndex, phrases: Phrases) -> None:
        self._index = index
        self._phrases = phrases
        self._type_table = TypeTable(index, phrases.vocabulary)
        self._word_counts = self._type_table.count_word_tokens(phrases)
        self._trie = PhraseTrie(index, phrases, self._type_table)
        self._is_two_word_verb = (phrases.class_codes == PHRASE_CLASSES.index("v")) & (phrases.lengths == 2)
        self.representative_indices = self._trie.representative_indices
        """For each phrase, the phrase under which it is found."""

    def find_adjacent_words(self, progress: Progress) -> Strings:
        """Return the strings without a gap. A noun or a verb needs a token of its class, but no other evidence."""
        strings, _ = self._run_tasks(list(self._iter_contiguous_tasks()), progress)
        return strings.select_strings(strings.has_class_token)

    def find_candidates(self, progress: Progress) -> Strings:
        """Return the strings that their tags and parse allow or, if there are none, all the strings."""
        strings, constructions = self._find_all_strings(progress)
        is_allowed = constructions != Construction.EXCLUDED
        return strings.select_strings(is_allowed) if is_allowed.any() else strings

    def find_uses(self, progress: Progress) -> Strings:
        """Return the strings that have evidence, including phrasal verbs with an object before the particle."""
        strings, constructions = self._find_all_strings(progress)
        use_mask = compute_use_mask(self._index, self._phrases, self._word_counts, strings, constructions)
        return strings.select_strings(np.flatnonzero(use_mask))

    def _find_all_strings(self, progress: Progress) -> tuple[Strings, np.ndarray]:
        return self._run_tasks([*self._iter_contiguous_tasks(), *self._iter_discontinuous_tasks()], progress)

    def _run_tasks(self, tasks: list[_Task], progress: Progress) -> tuple[Strings, np.ndarray]:
        """Return the strings that `tasks` find, and the `Construction` of each."""

        def run_task(task: _Task) -> tuple[Strings, np.ndarray]:
            strings = task()
            return strings, classify_strings(self._index, self._phrases, strings)

        string_batches = []
        construction_batches = []
        for task_index, (strings, constructions) in enumerate(map_in_threads(run_task, tasks)):
            progress("Finding multiwords", task_index / len(tasks))
            string_batches.append(strings)
            construction_batches.append(constructions)
        return Strings.concatenate_strings(string_batches), np.concatenate(construction_batches)

    def _match_contiguous(self, positions: np.ndarray) -> Strings:
        return self._trie.find_strings(positions, np.zeros(len(positions), np.int32))

    def _match_in_range(self, bigram_filter: BigramFilter, start: int) -> Strings:
        stop = min(start + _TASK_TOKEN_COUNT, len(self._index.token_types))
        return self._match_contiguous(bigram_filter.find_candidate_positions(start, stop))

    def _list_anchored_positions(self) -> np.ndarray:
        """Return the positions at which a phrase would start if it included a token of its rarest word."""
        batches = [np.empty(0, np.int64)]
        for start, length in zip(self._phrases.starts.tolist(), self._phrases.lengths.tolist(), strict=True):
            word_index = int(self._word_counts[start : start + length].argmin())
            types = self._type_table.find_word_types(self._phrases.word_ids[start + word_index])
            for positions in self._index.iter_occurrences(types, _TASK_POSTING_COUNT):
                batches.append(positions[positions >= word_index].astype(np.int64) - word_index)
        return sort_unique_values(np.concatenate(batches))

    def _iter_contiguous_tasks(self) -> Iterator[_Task]:
        """Yield at least one task."""
        if len(self._phrases.starts) <= _MAX_UNSCANNED_PHRASES:
            positions = self._list_anchored_positions()
            for start in range(0, max(1, len(positions)), _TASK_POSTING_COUNT):
                yield partial(self._match_contiguous, positions[start : start + _TASK_POSTING_COUNT])
            return
        bigram_filter = BigramFilter(self._index, self._phrases, self._type_table)
        for start in range(0, len(self._index.token_types), _TASK_TOKEN_COUNT):
            yield partial(self._match_in_range, bigram_filter, start)

    def _match_at_particles(self, positions: np.ndarray) -> Strings:
        positions = positions.astype(np.int64)
        verb_positions = find_phrasal_verbs(self._index, positions)
        has_verb = verb_positions != NO_VERB
        gap_lengths = (positions - verb_positions - 1).astype(np.int32)
        strings = self._trie.find_strings(verb_positions[has_verb], gap_lengths[has_verb])
        return strings.select_strings(self._is_two_word_verb.take(strings.phrase_indices))

    def _iter_discontinuous_tasks(self) -> Iterator[_Task]:
        index = self._index
        if not self._is_two_word_verb.any() or has_separable_verbs(index):
            return
        is_second_word = np.zeros(self._type_table.word_id_count, bool)
        is_second_word[self._phrases.word_ids[self._phrases.starts[self._is_two_word_verb] + 1]] = True
        roles = [Role.PARTICLE, Role.ADVERB]
        if not has_particle_tags(index) or index.syntax is not None:
            roles.append(Role.PREPOSITION)
        is_particle_type = is_second_word.take(self._type_table.word_id_by_type)
        is_particle_type &= build_role_mask(*roles).take(get_type_roles(index))
        for positions in index.iter_occurrences(np.flatnonzero(is_particle_type), _TASK_POSTING_COUNT):
            yield partial(self._match_at_particles, positions)
