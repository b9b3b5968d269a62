"""Match one lemma's stored lines, one to one, with its occurrences in a changed corpus.

The passes run from the strongest evidence to the weakest, and each sees only what the earlier ones left unmatched:

1. The same passage: first in a document with the same id, then in any document.
2. A similar sentence between the same two neighbours. It precedes pass 3, which would choose a duplicate elsewhere.
3. The same fingerprint, in another context.
4. A sentence that is more similar to the stored one than any other is.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from sensetag.records.text.fingerprints import compute_line_fingerprint
from sensetag.records.text.lines import Line

_WINDOW_CHARACTERS = 12
_RARE_WORD_COUNT = 6
_SHORTLIST_SIZE = 8
_MIN_SIMILARITY_BETWEEN_NEIGHBOURS = 0.5
_MIN_SIMILARITY_WITH_CONTEXT = 0.6
"""The threshold for a candidate that has the same document id or one of the same neighbours."""
_MIN_SIMILARITY_WITHOUT_CONTEXT = 0.8
_SEPARATOR_PATTERN = re.compile(r"[\s\x1f]+")


class LineMatch(NamedTuple):
    """The candidate that a stored line was matched with."""

    candidate_index: int
    is_edited: bool


def _normalize_text(text: str) -> str:
    return unicodedata.normalize("NFC", _SEPARATOR_PATTERN.sub("", text).casefold())


def _count_common_prefix(text: str, other_text: str) -> int:
    character_pairs = zip(text, other_text, strict=False)
    mismatch_indices = (index for index, (first, second) in enumerate(character_pairs) if first != second)
    return next(mismatch_indices, min(len(text), len(other_text)))


class _Occurrence:
    """A line's text in the forms that matching compares. Strings are case-folded, and have no whitespace."""

    def __init__(self, line: Line) -> None:
        self.line = line
        self.token_index = line.offset + line.start
        self.left_text = _normalize_text("".join(line.words[: line.start]))
        self.right_text = _normalize_text("".join(line.words[line.start :]))
        """The passage from the start of the keyword."""
        self.window = (self.left_text[-_WINDOW_CHARACTERS:], self.right_text[:_WINDOW_CHARACTERS])

    @cached_property
    def sentence_words(self) -> tuple[list[str], list[str]]:
        """The words of the keyword's sentence before the keyword, and those after it."""
        line = self.line
        sentence_start, sentence_stop = line.get_sentence_span()
        left_words = [word.casefold() for word in line.words[sentence_start : line.start]]
        right_words = [word.casefold() for word in line.words[line.stop : sentence_stop]]
        return left_words, right_words

    @cached_property
    def sentence_id(self) -> tuple[str, int]:
        """The document id and the sentence's first token index, which the keywords of one sentence share."""
        sentence_start, _ = self.line.get_sentence_span()
        return self.line.document.id, self.line.offset + sentence_start

    @cached_property
    def sentence_texts(self) -> tuple[str, str, str]:
        """The previous sentence, the keyword's sentence and the next. A document boundary is the empty string."""
        sentence_start, _ = self.line.get_sentence_span()
        texts = ["", *(_normalize_text(sentence.words) for sentence in self.line.sentences), ""]
        sentence_index = 0
        while sentence_start > 0:
            sentence_start -= self.line.sentences[sentence_index].length
            sentence_index += 1
        previous_text, text, next_text = texts[sentence_index : sentence_index + 3]
        return previous_text, text, next_text

    @property
    def neighbours(self) -> list[tuple[str, str]]:
        """A (side, text) pair for each adjacent sentence."""
        previous_text, _, next_text = self.sentence_texts
        return [(side, text) for side, text in (("previous", previous_text), ("next", next_text)) if text]

    def has_same_document(self, other: _Occurrence) -> bool:
        """Return whether both are in documents with one id."""
        return self.line.document.id == other.line.document.id

    def has_same_passage(self, other: _Occurrence) -> bool:
        """Return whether the passages are equal where they overlap. Their lengths depend on sentence boundaries."""
        shorter_left, longer_left = sorted((self.left_text, other.left_text), key=len)
        shorter_right, longer_right = sorted((self.right_text, other.right_text), key=len)
        if not longer_left.endswith(shorter_left) or not longer_right.startswith(shorter_right):
            return False
        _, sentence_text, _ = self.sentence_texts
        return sentence_text in shorter_left + shorter_right

    def count_common_characters(self, other: _Occurrence) -> int:
        """Return the length of the text around the keyword that both passages have."""
        left_count = _count_common_prefix(self.left_text[::-1], other.left_text[::-1])
        return left_count + _count_common_prefix(self.right_text, other.right_text)

    def compute_similarity(self, other: _Occurrence) -> float:
        """Return the Dice coefficient of the two sentences' aligned words, with the keywords aligned."""
        match_count = 1
        word_count = 2
        for words, other_words in zip(self.sentence_words, other.sentence_words, strict=True):
            blocks = SequenceMatcher(None, words, other_words, autojunk=False).get_matching_blocks()
            match_count += sum(block.size for block in blocks)
            word_count += len(words) + len(other_words)
        return 2 * match_count / word_count


class _Pairing(NamedTuple):
    """A possible match. The one with the lowest `cost` is accepted first."""

    cost: tuple[float, ...]
    stored_index: int
    candidate_index: int


def _group_indices[Key](keys_by_index: Iterable[Iterable[Key]]) -> dict[Key, list[int]]:
    indices_by_key = defaultdict(list)
    for index, keys in enumerate(keys_by_index):
        for key in keys:
            indices_by_key[key].append(index)
    return dict(indices_by_key)


class _LineMatcher:
    """The state of the passes. `matches` maps an index into `stored_lines` to its match."""

    def __init__(self, stored_lines: Sequence[Line], candidates: Sequence[Line], taken_indices: Iterable[int]) -> None:
        self._stored = [_Occurrence(line) for line in stored_lines]
        self._candidates = [_Occurrence(line) for line in candidates]
        self._taken_indices = set(taken_indices)
        self.matches: dict[int, LineMatch] = {}

    @cached_property
    def _indices_by_window(self) -> dict[tuple[str, str], list[int]]:
        return _group_indices([candidate.window] for candidate in self._candidates)

    @cached_property
    def _indices_by_fingerprint(self) -> dict[str, list[int]]:
        return _group_indices([compute_line_fingerprint(candidate.line)] for candidate in self._candidates)

    @cached_property
    def _indices_by_neighbour(self) -> dict[tuple[str, str], list[int]]:
        return _group_indices(candidate.neighbours for candidate in self._candidates)

    @cached_property
    def _indices_by_word(self) -> dict[str, list[int]]:
        sentence_words = (candidate.sentence_words for candidate in self._candidates)
        return _group_indices({*left_words, *right_words} for left_words, right_words in sentence_words)

    def run_pass(self, score_candidates: Callable[[_Occurrence], dict[int, float]], is_edit: bool = False) -> None:
        """Match unmatched lines with the candidates that `score_candidates` returns, highest score first.

        Between equal scores, the same document id is preferred, and then the nearest token position.
        """
        pairings = []
        for stored_index, stored in enumerate(self._stored):
            if stored_index in self.matches:
                continue
            for candidate_index, score in score_candidates(stored).items():
                candidate = self._candidates[candidate_index]
                distance = abs(stored.token_index - candidate.token_index)
                cost = (-score, not stored.has_same_document(candidate), distance)
                pairings.append(_Pairing(cost=cost, stored_index=stored_index, candidate_index=candidate_index))
        for _, stored_index, candidate_index in sorted(pairings):
            if stored_index in self.matches or candidate_index in self._taken_indices:
                continue
            stored = self._stored[stored_index]
            _, stored_text, _ = stored.sentence_texts
            _, candidate_text, _ = self._candidates[candidate_index].sentence_texts
            # A sentence at the start or end of a document can gain words, and still contain the stored passage.
            has_new_text = candidate_text not in stored.left_text + stored.right_text
            is_edited = stored_text != candidate_text and (is_edit or has_new_text)
            self.matches[stored_index] = LineMatch(candidate_index=candidate_index, is_edited=is_edited)
            self._taken_indices.add(candidate_index)

    def score_same_passages(self, stored: _Occurrence) -> dict[int, float]:
        """Return the candidates with the passage of `stored`. The same document outranks a longer overlap."""
        scores: dict[int, float] = {}
        for candidate_index in self._indices_by_window.get(stored.window, ()):
            candidate = self._candidates[candidate_index]
            if not stored.has_same_passage(candidate):
                continue
            overlap_length = min(len(stored.left_text), len(candidate.left_text))
            overlap_length += min(len(stored.right_text), len(candidate.right_text))
            overlap_proportion = overlap_length / (1 + len(stored.left_text) + len(stored.right_text))
            scores[candidate_index] = stored.has_same_document(candidate) + overlap_proportion
        return scores

    def score_same_fingerprints(self, stored: _Occurrence) -> dict[int, float]:
        """Return the candidates with the fingerprint of `stored`, scored by the context that they have in common."""
        candidate_indices = self._indices_by_fingerprint.get(compute_line_fingerprint(stored.line), ())
        return {index: stored.count_common_characters(self._candidates[index]) for index in candidate_indices}

    def _list_anchored_indices(self, stored: _Occurrence) -> list[int]:
        """Return the candidates that are next to a neighbour of `stored`, if only one sentence is."""
        anchored_indices = []
        for neighbour in stored.neighbours:
            indices = self._indices_by_neighbour.get(neighbour, [])
            if len({self._candidates[index].sentence_id for index in indices}) == 1:
                anchored_indices.extend(indices)
        return anchored_indices

    def score_same_neighbours(self, stored: _Occurrence) -> dict[int, float]:
        """Return the similar candidates that have both neighbours of `stored`."""
        scores = {}
        for candidate_index in self._list_anchored_indices(stored):
            candidate = self._candidates[candidate_index]
            if candidate.neighbours == stored.neighbours:
                scores[candidate_index] = stored.compute_similarity(candidate)
        return {index: score for index, score in scores.items() if score >= _MIN_SIMILARITY_BETWEEN_NEIGHBOURS}

    def _list_overlapping_indices(self, stored: _Occurrence) -> list[int]:
        """Return the candidates that have most of the rarest words of the sentence of `stored`."""
        left_words, right_words = stored.sentence_words
        words = dict.fromkeys([*left_words, *right_words])
        postings = sorted((self._indices_by_word[word] for word in words if word in self._indices_by_word), key=len)
        overlap_counts: Counter[int] = Counter()
        for indices in postings[:_RARE_WORD_COUNT]:
            overlap_counts.update(indices)
        return [index for index, _ in overlap_counts.most_common(_SHORTLIST_SIZE)]

    def score_similar_sentences(self, stored: _Occurrence) -> dict[int, float]:
        """Return the candidates in the sentence that is most similar to that of `stored`, unless there is a tie."""
        anchored_indices = self._list_anchored_indices(stored)
        shortlist = {*anchored_indices, *self._list_overlapping_indices(stored)}
        similarities = {index: stored.compute_similarity(self._candidates[index]) for index in shortlist}
        max_similarity = max(similarities.values(), default=0)
        best_candidates = {
            index: self._candidates[index] for index in shortlist if similarities[index] == max_similarity
        }
        best_texts = {candidate.sentence_texts[1] for candidate in best_candidates.values()}
        # A deleted sentence's neighbour moves into its position, and is not an edit of it.
        if len(best_texts) != 1 or any(text in best_texts for _, text in stored.neighbours):
            return {}
        scores = {}
        for index, candidate in best_candidates.items():
            has_context = index in anchored_indices or stored.has_same_document(candidate)
            if max_similarity >= (_MIN_SIMILARITY_WITH_CONTEXT if has_context else _MIN_SIMILARITY_WITHOUT_CONTEXT):
                scores[index] = max_similarity
        return scores


def match_lines(
    stored_lines: Sequence[Line], candidates: Sequence[Line], taken_indices: Iterable[int] = ()
) -> dict[str, LineMatch]:
    """Return the match of each of `stored_lines` that has one, by line id.

    `taken_indices` are the `candidates` that other lines already have. They still count as rivals in pass 4.
    """
    matcher = _LineMatcher(stored_lines, candidates, taken_indices)
    matcher.run_pass(matcher.score_same_passages)
    matcher.run_pass(matcher.score_same_neighbours, is_edit=True)
    matcher.run_pass(matcher.score_same_fingerprints)
    matcher.run_pass(matcher.score_similar_sentences, is_edit=True)
    return {stored_lines[index].id: match for index, match in matcher.matches.items()}
