"""Find a project's stored lines in an index, whose text may have changed since they were drawn."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.index.concordance import build_concordance_lines
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.hits import HitSpans, TypeHits
from sensetag.index.multiwords import find_possible_hits
from sensetag.project.methods.line_matching import match_lines
from sensetag.records.text.lines import Line
from sensetag.records.text.locations import LineLocation

_MAX_UNFILTERED_HITS = 500
"""Above this hit count, only the hits that are near a line's stored position or share its context are decoded."""
_NEARBY_HIT_COUNT = 5
_CONTEXT_DISTANCES = (-2, -1, 1, 2)
_CONTEXT_WORDS_IN_COMMON = 2


class LineLocator:
    """Locates stored lines in `index`."""

    def __init__(self, index: CorpusIndex) -> None:
        self._index = index

    def locate_lines(self, lines: Sequence[Line]) -> dict[str, LineLocation]:
        """Return the location of each of `lines` that is in the corpus, by line id.

        `lines` are all the stored lines of one lemma. A line that has moved never gets another line's position.
        """
        locations = self._locate_unmoved_lines(lines)
        pending_lines = [line for line in lines if line.id not in locations]
        if not pending_lines:
            return locations
        hits = self._find_candidate_hits(pending_lines)
        candidates = build_concordance_lines(
            self._index, hits.first_positions, hits.last_positions + 1, lines[0].lemma, hits.gaps
        )
        positions = hits.first_positions.tolist()
        taken_positions = {location.position for location in locations.values()}
        taken_indices = [index for index, position in enumerate(positions) if position in taken_positions]
        for line_id, (index, is_edited) in match_lines(pending_lines, candidates, taken_indices).items():
            locations[line_id] = LineLocation(position=positions[index], line=candidates[index], is_edited=is_edited)
        return locations

    @cached_property
    def _bounds_by_document(self) -> dict[str, tuple[int, int]]:
        bounds = self._index.document_bounds.tolist()
        documents = self._index.read_documents(np.arange(len(bounds) - 1))
        return {document.id: (bounds[index], bounds[index + 1]) for index, document in enumerate(documents)}

    def _get_stored_position(self, line: Line) -> int | None:
        """Return the corpus position for the document id and offset of `line`, or None if the index has none."""
        document_start, document_stop = self._bounds_by_document.get(line.document.id, (0, 0))
        passage_start = document_start + line.offset
        if line.offset < 0 or passage_start + line.stop > document_stop:
            return None
        return passage_start + line.start

    def _locate_unmoved_lines(self, lines: Sequence[Line]) -> dict[str, LineLocation]:
        """Return the locations of the lines that have their stored passage at their stored position."""
        positioned_lines = []
        positions = []
        for line in lines:
            position = self._get_stored_position(line)
            if position is not None:
                positioned_lines.append(line)
                positions.append(position)
        if not positions:
            return {}
        starts = np.array(positions, np.int64)
        stops = starts + [line.stop - line.start for line in positioned_lines]
        corpus_lines = build_concordance_lines(self._index, starts, stops, lines[0].lemma)
        locations = {}
        for line, position, corpus_line in zip(positioned_lines, positions, corpus_lines, strict=True):
            if line.start == corpus_line.start and (
                line.joined == corpus_line.joined or line.words == corpus_line.words
            ):
                located_line = corpus_line.with_spans(line.spans) if line.discontinuous_spans else corpus_line
                locations[line.id] = LineLocation(position=position, line=located_line, is_edited=False)
        return locations

    def _find_candidate_hits(self, lines: Sequence[Line]) -> HitSpans:
        """Return the hits of the lemma of `lines`, and of their keywords' forms, which may now have another lemma."""
        words = self._index.get_attribute("word")
        forms = {line.words[line.start] for line in lines if line.stop - line.start == 1}
        is_keyword_form = np.zeros(len(words.value_index_by_type), bool)
        for form in forms:
            is_keyword_form |= words.compute_equality_mask(form)
        lemma_hits = find_possible_hits(self._index, lines[0].lemma)
        form_hits = TypeHits(self._index, np.flatnonzero(is_keyword_form))
        hits = HitSpans.concatenate_spans([hits.take_first_hits(hits.hit_count) for hits in (lemma_hits, form_hits)])
        _, first_indices = np.unique(hits.first_positions, return_index=True)
        hits = hits.select_hits(first_indices)
        if hits.hit_count <= _MAX_UNFILTERED_HITS:
            return hits
        return hits.select_hits(self._compute_nearby_mask(hits, lines) | self._compute_context_mask(hits, lines))

    def _compute_nearby_mask(self, hits: HitSpans, lines: Sequence[Line]) -> np.ndarray:
        """Return a mask of the sorted `hits` that are nearest to the stored position of one of `lines`."""
        is_nearby = np.zeros(hits.hit_count, bool)
        positions = [position for position in map(self._get_stored_position, lines) if position is not None]
        for hit_index in hits.first_positions.searchsorted(positions).tolist():
            is_nearby[max(0, hit_index - _NEARBY_HIT_COUNT) : hit_index + _NEARBY_HIT_COUNT] = True
        return is_nearby

    @cached_property
    def _lowercase_words(self) -> pa.DictionaryArray:
        """The lower-case form of each distinct word, dictionary-encoded."""
        return pc.dictionary_encode(pc.utf8_lower(self._index.get_attribute("word").values))

    def _read_hit_context_codes(self, hits: HitSpans, distance: int) -> np.ndarray:
        """Return the code in `_lowercase_words` of the word at `distance` from each hit."""
        keyword_positions = hits.first_positions if distance < 0 else hits.last_positions
        types = self._index.token_types.take(keyword_positions.astype(np.int64) + distance, mode="clip")
        value_indices = self._index.get_attribute("word").value_index_by_type.take(types)
        return self._lowercase_words.indices.to_numpy().take(value_indices).astype(np.int64)

    def _read_line_context_codes(self, lines: Sequence[Line]) -> dict[int, np.ndarray]:
        """Return the code of each line's word at each of `_CONTEXT_DISTANCES`. It is -1 for an unknown word."""
        words_by_distance = defaultdict(list)
        for line in lines:
            for distance in _CONTEXT_DISTANCES:
                token_index = distance + (line.start if distance < 0 else line.stop - 1)
                words_by_distance[distance].append(
                    line.words[token_index] if 0 <= token_index < len(line.words) else ""
                )
        words = pc.utf8_lower(pa.array([word for words in words_by_distance.values() for word in words], pa.string()))
        # The vocabulary is searched for the few context words, which avoids building a hash table of it.
        vocabulary = self._lowercase_words.dictionary
        known_codes = np.flatnonzero(pc.is_in(vocabulary, words).to_numpy(zero_copy_only=False))
        known_indices = pc.index_in(words, vocabulary.take(known_codes)).fill_null(-1).to_numpy()
        codes = np.append(known_codes, -1)[known_indices]
        return dict(zip(_CONTEXT_DISTANCES, codes.reshape(len(_CONTEXT_DISTANCES), -1), strict=True))

    def _compute_context_mask(self, hits: HitSpans, lines: Sequence[Line]) -> np.ndarray:
        """Return a mask of the `hits` that have two of the four words around the keyword of one of `lines`."""
        hit_codes = {distance: self._read_hit_context_codes(hits, distance) for distance in _CONTEXT_DISTANCES}
        line_codes = self._read_line_context_codes(lines)
        code_count = len(self._lowercase_words.dictionary) + 1
        has_common_context = np.zeros(hits.hit_count, bool)
        for first, second in combinations(_CONTEXT_DISTANCES, _CONTEXT_WORDS_IN_COMMON):
            hit_pairs = hit_codes[first] * code_count + hit_codes[second]
            line_pairs = line_codes[first] * code_count + line_codes[second]
            has_common_context |= np.isin(hit_pairs, line_pairs)
        return has_common_context
