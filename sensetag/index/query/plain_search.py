"""Find plain words as they are written in the text, however the text was tokenised.

The query's characters are the nodes of a lattice. An edge is a token, or a written form of several tokens, that
spells a range of them. A hit is a path through the lattice whose edges are consecutive in the text.
"""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.errors import PatternError
from sensetag.index.arrays import compute_membership_mask, convert_to_numpy_mask, pack_uint32_pairs
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.hits import Hits, HitSpans, TypeHits
from sensetag.index.multiwords import find_lemma_hits
from sensetag.index.phrases.separable_verbs import get_separable_verbs
from sensetag.index.query.search_keys import (
    KeyList,
    SearchKeys,
    build_search_keys,
    get_search_keys,
    is_greek_in_capitals,
    remove_accents,
)
from sensetag.index.query.span_filters import Spans
from sensetag.index.query.type_sets import POSTING_BATCH_SIZE
from sensetag.index.query.word_joins import compute_join_mask, has_punctuation
from sensetag.language.segmentation import has_unspaced_letters
from sensetag.progress import Progress
from sensetag.records.lexicon import build_lemma_key, build_lemma_name

MAX_SEARCH_CHARACTERS = 300
_LEMMA_NAME_PATTERN = re.compile(r".+\.[nvar]")

type _Range = tuple[int, int]
"""The start and the stop of some characters of the query."""


class _Edge(NamedTuple):
    """The tokens of `types` and the written forms at `forms`, which all spell the characters `start:stop`."""

    start: int
    stop: int
    types: np.ndarray
    """Sorted."""
    forms: Spans


class _Paths(NamedTuple):
    """Parallel arrays with one element per partial hit."""

    origins: np.ndarray
    """The end of the partial hit that is not being extended."""
    tips: np.ndarray


def _split_query(query: str) -> list[str]:
    """Split `query` at white space, except between two letters of a script that is written without spaces."""
    words: list[str] = []
    for word in query.split():
        if words and has_unspaced_letters(words[-1][-1]) and has_unspaced_letters(word[0]):
            words[-1] += word
        else:
            words.append(word)
    return words


def _remove_enclosed_spans(spans: Spans) -> HitSpans:
    """Return `spans` in text order, without each one that lies inside another."""
    order = np.argsort(pack_uint32_pairs(spans.first_positions, np.iinfo(np.uint32).max - spans.last_positions))
    last_positions = spans.last_positions[order]
    is_outermost = np.diff(np.maximum.accumulate(last_positions), prepend=-1) > 0
    first_positions = spans.first_positions[order]
    return HitSpans(first_positions[is_outermost].astype(np.uint32), last_positions[is_outermost].astype(np.uint32))


class _Lattice:
    """The edges of one query in one corpus."""

    def __init__(self, index: CorpusIndex, words: list[str], progress: Progress) -> None:
        self._index = index
        self._progress = progress
        self._words = words
        query_keys = build_search_keys(pa.array(words), index.language)
        self._corpus_keys = get_search_keys(index)
        if is_greek_in_capitals(" ".join(words)):
            query_keys = remove_accents(query_keys)
            self._corpus_keys = SearchKeys(*(KeyList(remove_accents(keys.values)) for keys in self._corpus_keys))
        self._keys = query_keys.to_pylist()
        self._text = "".join(self._keys)
        self._word_bounds = list(accumulate(map(len, self._keys), initial=0))
        self._ranges_by_substring: defaultdict[str, list[_Range]] = defaultdict(list)
        for word_start, word_stop in pairwise(self._word_bounds):
            for start in range(word_start, word_stop):
                for stop in range(start + 1, word_stop + 1):
                    self._ranges_by_substring[self._text[start:stop]].append((start, stop))

    def find_hits(self) -> Hits:
        """Return the hits, as `TypeHits` if each is one token that its type decides."""
        if not self._text:
            return HitSpans.concatenate_spans([])
        edges = self._build_edges()
        no_types = np.empty(0, np.intp)
        whole_types = no_types
        for edge_index, edge in enumerate(edges):
            if edge.stop - edge.start == len(self._text):
                whole_types = edge.types
                edges[edge_index] = edge._replace(types=no_types)
        spans = self._find_paths(edges)
        if not len(spans.first_positions):
            return TypeHits(self._index, whole_types)
        positions = np.concatenate([no_types, *self._index.iter_occurrences(whole_types, POSTING_BATCH_SIZE)])
        return _remove_enclosed_spans(Spans(*(np.concatenate([ends, positions]) for ends in spans)))

    def _iter_key_ranges(self, key: str) -> Iterator[_Range]:
        """Yield the ranges of the query that a token with `key` spells.

        In a script without spaces, the first token may start before the query, and the last may end after it.
        """
        yield from self._ranges_by_substring.get(key, ())
        first_word = self._keys[0]
        last_word = self._keys[-1]
        can_start_inside = has_unspaced_letters(self._text[0])
        can_end_inside = has_unspaced_letters(self._text[-1])
        key_starts = range(len(key)) if can_start_inside else [0]
        # A combining mark belongs to the letter before it.
        key_stops = [
            stop for stop in range(1, len(key)) if can_end_inside and unicodedata.category(key[stop])[0] != "M"
        ]
        for key_start in key_starts:
            if first_word.startswith(key[key_start:]):
                yield 0, len(key) - key_start
            if key.startswith(self._text, key_start) and key_start + len(self._text) in key_stops:
                yield 0, len(self._text)
        for key_stop in key_stops:
            if last_word.endswith(key[:key_stop]):
                yield len(self._text) - key_stop, len(self._text)

    def _select_keys(self, keys: KeyList) -> np.ndarray:
        """Return a mask that includes all of `keys` for which `_iter_key_ranges` yields a range."""
        is_selected = keys.compute_membership_mask(self._ranges_by_substring)
        for character in filter(has_unspaced_letters, {self._text[0], self._text[-1]}):
            is_selected |= convert_to_numpy_mask(pc.match_substring(keys.values, character))
        return is_selected

    def _iter_keyed_types(self, name: str, keys: KeyList, key_mask: np.ndarray) -> Iterator[tuple[int, str]]:
        """Yield each type whose value of the attribute `name` is in `key_mask`, with that value's key."""
        value_index_by_type = self._index.get_attribute(name).value_index_by_type
        types = np.flatnonzero(key_mask.take(value_index_by_type))
        return zip(types.tolist(), keys.values.take(value_index_by_type[types]).to_pylist(), strict=True)

    def _get_word(self, offset: int) -> str:
        """Return the key of the word that has the character at `offset`."""
        return self._keys[bisect_right(self._word_bounds, offset) - 1]

    def _iter_typed_ranges(self) -> Iterator[tuple[_Range, int]]:
        """Yield each range of the query with each type that spells it, or that has it as its lemma.

        A lemma matches a whole word, or a part of a word with punctuation: *don't* is *do* and *n't*.
        """
        index = self._index
        word_keys, lemma_keys, _ = self._corpus_keys
        for type_id, key in self._iter_keyed_types("word", word_keys, self._select_keys(word_keys)):
            for character_range in self._iter_key_ranges(key):
                yield character_range, type_id
        lemma_mask = lemma_keys.compute_membership_mask(self._ranges_by_substring)
        for type_id, key in self._iter_keyed_types("lemma", lemma_keys, lemma_mask):
            for start, stop in self._ranges_by_substring[key]:
                word = self._get_word(start)
                if key == word or has_punctuation(word):
                    yield (start, stop), type_id
        for word, word_range in zip(self._words, pairwise(self._word_bounds), strict=True):
            if _LEMMA_NAME_PATTERN.fullmatch(word):
                for type_id in index.find_entry_types(build_lemma_name(word, language=index.language)).tolist():
                    yield word_range, type_id

    def _build_edges(self) -> list[_Edge]:
        """Return the edges that lie on some path through the lattice, sorted by their range."""
        types_by_range = defaultdict(set)
        for character_range, type_id in self._iter_typed_ranges():
            types_by_range[character_range].add(type_id)
        form_keys = self._corpus_keys.written_forms
        forms_by_range = defaultdict(list)
        for form_index in np.flatnonzero(self._select_keys(form_keys)).tolist():
            for character_range in self._iter_key_ranges(form_keys.values[form_index].as_py()):
                forms_by_range[character_range].append(form_index)

        ranges = sorted(types_by_range.keys() | forms_by_range.keys())
        reachable_nodes = {0}
        for start, stop in ranges:
            if start in reachable_nodes:
                reachable_nodes.add(stop)
        live_nodes = {len(self._text)}
        edges = []
        for start, stop in reversed(ranges):
            if start in reachable_nodes and stop in live_nodes:
                live_nodes.add(start)
                form_mask = np.zeros(len(form_keys.values), bool)
                form_mask[forms_by_range[start, stop]] = True
                forms = Spans(*(ends.astype(np.int64) for ends in self._index.written_forms.find_ranges(form_mask)))
                edges.append(_Edge(start, stop, np.array(sorted(types_by_range[start, stop]), np.intp), forms))
        return edges[::-1]

    def _find_paths(self, edges: list[_Edge]) -> Spans:
        """Return the span of each path, by extending in both directions from the character with the rarest edges."""
        counts = np.zeros(len(self._text), np.int64)
        for edge in edges:
            counts[edge.start : edge.stop] += int(self._index.type_counts[edge.types].sum()) + len(edge.forms[0])
        anchor = int(counts.argmin())
        results = [_Paths(np.empty(0, np.int64), np.empty(0, np.int64))]
        for edge in edges:
            if edge.start <= anchor < edge.stop:
                for spans in self._iter_edge_spans(edge):
                    self._progress("Searching", 0)
                    paths = self._extend_paths(_Paths(*spans), edge.stop, edges, is_forward=True)
                    results.append(self._extend_paths(_Paths(*paths[::-1]), edge.start, edges, is_forward=False))
        last_positions, first_positions = np.concatenate(results, axis=1)
        return Spans(first_positions, last_positions)

    def _iter_edge_spans(self, edge: _Edge) -> Iterator[Spans]:
        yield edge.forms
        for postings in self._index.iter_occurrences(edge.types, POSTING_BATCH_SIZE):
            positions = postings.astype(np.int64)
            yield Spans(positions, positions)

    def _extend_paths(self, paths: _Paths, node: int, edges: list[_Edge], is_forward: bool) -> _Paths:
        """Extend `paths`, which have reached `node`, to the end of the query or to its start."""
        step = 1 if is_forward else -1
        final_node = len(self._text) if is_forward else 0
        arrivals = defaultdict(list, {node: [paths]})
        for current_node in range(node, final_node, step):
            if current_node not in arrivals:
                continue
            origins, tips = np.concatenate(arrivals.pop(current_node), axis=1)
            positions = tips + step
            can_continue = (positions >= 0) & (positions < len(self._index.token_types))
            if current_node not in self._word_bounds:
                gaps = np.maximum(tips, positions)[can_continue]
                adjacent_characters = self._text[current_node - 1 : current_node + 1]
                can_continue[can_continue] = compute_join_mask(
                    self._index, gaps, self._get_word(current_node), adjacent_characters
                )
            if not can_continue.any():
                continue
            for edge in edges:
                source, target = (edge.start, edge.stop)[::step]
                if source == current_node:
                    arrivals[target] += self._follow_edge(edge, origins[can_continue], positions[can_continue], step)
        no_paths = _Paths(paths.origins[:0], paths.tips[:0])
        return _Paths(*np.concatenate([no_paths, *arrivals[final_node]], axis=1))

    def _follow_edge(self, edge: _Edge, origins: np.ndarray, positions: np.ndarray, step: int) -> list[_Paths]:
        """Return the paths that enter `edge` at one of `positions`, with their tips at its far end."""
        is_token = compute_membership_mask(edge.types, self._index.token_types.take(positions))
        near_ends, far_ends = edge.forms[::step]
        is_form = compute_membership_mask(near_ends, positions)
        form_tips = far_ends[near_ends.searchsorted(positions[is_form])]
        # A form of one token may repeat that token's path.
        is_token[is_form] &= form_tips != positions[is_form]
        return [_Paths(origins[is_token], positions[is_token]), _Paths(origins[is_form], form_tips)]


def find_plain_hits(index: CorpusIndex, query: str, progress: Progress) -> Hits:
    """Return the occurrences of the words of `query`, each by its written form or by its lemma."""
    if len(query) > MAX_SEARCH_CHARACTERS:
        raise PatternError(f"A search for words may have {MAX_SEARCH_CHARACTERS} characters at most")
    hits = _Lattice(index, _split_query(query), progress).find_hits()
    verb = f"{build_lemma_key(query, index.language)}.v"
    if verb not in get_separable_verbs(index).lemmas:
        return hits
    return _add_verb_hits(hits, find_lemma_hits(index, verb, progress))


def _add_verb_hits(hits: Hits, verb_hits: Hits) -> HitSpans:
    """Return the uses of a separable verb, whose tokens have other lemmas, and the `hits` that start elsewhere."""
    spans = hits.take_first_hits(hits.hit_count)
    verb_spans = verb_hits.take_first_hits(verb_hits.hit_count)
    other_spans = spans.select_hits(~np.isin(spans.first_positions, verb_spans.first_positions))
    return HitSpans.concatenate_spans([other_spans, verb_spans]).sort_by_position()
