"""Find and count the uses of a lemma, whether it is one token or several.

A multiword's tokens also count for their own lemmas. A separable verb's token does not count for the bare verb.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from enum import Enum, auto

import numpy as np

from sensetag.errors import SensetagError
from sensetag.index.arrays import compute_membership_mask
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.hits import Hits, HitSpans, TypeHits
from sensetag.index.phrases.finder import PhraseFinder
from sensetag.index.phrases.separable_verbs import get_separable_verbs
from sensetag.index.phrases.tokenisations import HEADED_WORD_CLASSES, Phrases, encode_multiwords
from sensetag.index.phrases.trie import Strings
from sensetag.index.unspaced_words import can_span_tokens, find_split_word_hits
from sensetag.progress import Progress, ignore_progress
from sensetag.records.lexicon import split_lemma
from sensetag.records.text.cues import escape_cql_literal

type PositionFilter = Callable[[np.ndarray], np.ndarray]
"""Takes positions, and returns a mask of those to count."""


class UseDefinition(Enum):
    """What counts as a use of a lemma. A project keeps the definition with which its sample was drawn."""

    SINGLE_TOKENS = auto()
    """The tokens whose entry is the lemma."""
    ADJACENT_WORDS = auto()
    """Those, and a multiword's words side by side."""
    EVIDENCE = auto()
    """A multiword needs evidence, and a separable verb includes its separated uses.

    A word of a script without spaces includes the token sequences that spell it.
    """


def _find_strings(finder: PhraseFinder, definition: UseDefinition, progress: Progress) -> Strings:
    if definition is UseDefinition.EVIDENCE:
        return finder.find_uses(progress)
    return finder.find_adjacent_words(progress)


def _convert_to_hits(strings: Strings, phrases: Phrases) -> HitSpans:
    gaps = None
    if strings.gap_lengths.any():
        gap_starts = np.ones(len(strings.gap_lengths), np.int32)
        gaps = np.column_stack([gap_starts, gap_starts + strings.gap_lengths])[:, None, :]
    return HitSpans(
        first_positions=strings.first_positions.astype(np.uint32),
        last_positions=strings.compute_last_positions(phrases).astype(np.uint32),
        gaps=gaps,
    )


def _merge_hits(*hit_lists: Hits) -> HitSpans:
    return HitSpans.concatenate_spans([hits.take_first_hits(hits.hit_count) for hits in hit_lists]).sort_by_position()


def _reassign_separable_verbs(index: CorpusIndex, lemma: str, token_hits: TypeHits) -> Hits:
    """Return `token_hits` without the tokens of other, separable verbs, and with the separated uses of `lemma`."""
    verbs = get_separable_verbs(index)
    if not verbs.lemmas:
        return token_hits
    all_tokens = token_hits.take_first_hits(token_hits.hit_count)
    is_reassigned = compute_membership_mask(verbs.verb_positions, all_tokens.first_positions)
    if lemma not in verbs.lemmas:
        return all_tokens.select_hits(~is_reassigned) if is_reassigned.any() else token_hits

    is_use = verbs.lemma_indices == verbs.lemmas.index(lemma)
    is_separated = verbs.verb_positions != verbs.prefix_positions
    position_pairs = np.column_stack([verbs.verb_positions, verbs.prefix_positions])[is_use & is_separated]
    return _merge_hits(
        all_tokens.select_hits(~is_reassigned),
        HitSpans.from_positions(verbs.verb_positions[is_use & ~is_separated].astype(np.uint32)),
        HitSpans.from_token_positions(np.sort(position_pairs, axis=1)),
    )


def _encode_unjoined_multiwords(index: CorpusIndex, lemmas: Sequence[str]) -> Phrases | None:
    """Return the phrases of `lemmas`, or None if there are none or the corpus joins its multiwords."""
    if not any("_" in lemma for lemma in lemmas):
        return None
    phrases = encode_multiwords(lemmas, index.language)
    if not len(phrases.starts) or index.has_joined_multiwords:
        return None
    return phrases


def find_lemma_hits(
    index: CorpusIndex,
    lemma: str,
    progress: Progress = ignore_progress,
    definition: UseDefinition = UseDefinition.EVIDENCE,
) -> Hits:
    """Return the uses of `lemma`."""
    token_hits = TypeHits(index, index.find_entry_types(lemma))
    hits: Hits = token_hits
    if definition is UseDefinition.EVIDENCE and lemma.endswith(".v"):
        hits = _reassign_separable_verbs(index, lemma, token_hits)
    if definition is UseDefinition.EVIDENCE and can_span_tokens(lemma):
        return _merge_hits(hits, find_split_word_hits(index, lemma, progress))
    phrases = _encode_unjoined_multiwords(index, [lemma])
    if phrases is None or definition is UseDefinition.SINGLE_TOKENS:
        return hits
    strings = _find_strings(PhraseFinder(index, phrases), definition, progress)
    return _merge_hits(hits, _convert_to_hits(strings, phrases))


def find_unconfirmed_hits(index: CorpusIndex, lemma: str, progress: Progress = ignore_progress) -> HitSpans:
    """Return the likeliest strings of a multiword that has no use with evidence, for a person to judge."""
    phrases = encode_multiwords([lemma], index.language)
    if not len(phrases.starts):
        return HitSpans.concatenate_spans([])
    strings = PhraseFinder(index, phrases).find_candidates(progress)
    return _convert_to_hits(strings, phrases).sort_by_position()


def find_requested_hits(index: CorpusIndex, lemma: str, progress: Progress = ignore_progress) -> Hits:
    """Return the uses of a lemma that a person has chosen or, if it has none, its unconfirmed strings."""
    hits = find_lemma_hits(index, lemma, progress)
    return hits if hits.hit_count else find_unconfirmed_hits(index, lemma, progress)


def find_possible_hits(index: CorpusIndex, lemma: str) -> Hits:
    """Return everything that a line of `lemma` may have been drawn from, under any definition. Hits may repeat."""
    if "_" not in lemma and not can_span_tokens(lemma) and lemma not in get_separable_verbs(index).lemmas:
        return TypeHits(index, index.find_entry_types(lemma))
    adjacent_words = find_lemma_hits(index, lemma, definition=UseDefinition.ADJACENT_WORDS)
    return _merge_hits(find_lemma_hits(index, lemma), find_unconfirmed_hits(index, lemma), adjacent_words)


def _build_string_query(lemma: str) -> str:
    """Return a CQL query for the words of the multiword `lemma`, side by side."""
    headword, word_class = split_lemma(lemma)
    tokens = []
    for word in map(escape_cql_literal, headword.split("_")):
        can_inflect = word_class in HEADED_WORD_CLASSES or not word_class
        tokens.append(f'[word="{word}"%c | lemma="{word}"%c]' if can_inflect else f'"{word}"%c')
    return " ".join(tokens)


def search_lemma_hits(index: CorpusIndex, lemma: str, progress: Progress = ignore_progress) -> Hits:
    """Return the uses of `lemma`. Raise `SensetagError` if it is a multiword that has only unconfirmed strings."""
    hits = find_lemma_hits(index, lemma, progress)
    if not hits.hit_count and find_unconfirmed_hits(index, lemma, progress).hit_count:
        raise SensetagError(
            f"The words of {lemma} occur together, but their tags, dependencies and association do not show that "
            f"they are this multiword. To see them, search for {_build_string_query(lemma)}"
        )
    return hits


def count_separable_verb_changes(index: CorpusIndex, position_filter: PositionFilter | None = None) -> dict[str, int]:
    """Return what separated uses add to each separable verb's token count, and subtract from each bare verb's."""
    verbs = get_separable_verbs(index)
    positions = verbs.verb_positions
    lemma_indices = verbs.lemma_indices
    if position_filter is not None:
        is_counted = position_filter(positions.astype(np.uint32))
        positions = positions[is_counted]
        lemma_indices = lemma_indices[is_counted]
    use_counts = np.bincount(lemma_indices, minlength=len(verbs.lemmas))
    changes = Counter(dict(zip(verbs.lemmas, use_counts.tolist(), strict=True)))

    entries = index.get_attribute("entry")
    token_entries = entries.value_index_by_type.take(index.token_types.take(positions))
    entry_indices, token_counts = np.unique(token_entries, return_counts=True)
    changes.subtract(dict(zip(entries.values.take(entry_indices).to_pylist(), token_counts.tolist(), strict=True)))
    return changes


def count_multiword_phrases(
    index: CorpusIndex,
    lemmas: Sequence[str],
    position_filter: PositionFilter | None,
    progress: Progress,
    definition: UseDefinition,
) -> dict[str, int]:
    """Return how often each multiword among `lemmas` is used as several tokens, omitting counts of 0.

    With `position_filter`, count only the uses whose first position it accepts.
    """
    phrases = _encode_unjoined_multiwords(index, lemmas)
    if phrases is None or definition is UseDefinition.SINGLE_TOKENS:
        return {}
    finder = PhraseFinder(index, phrases)
    strings = _find_strings(finder, definition, progress)
    phrase_indices = strings.phrase_indices
    if position_filter is not None:
        phrase_indices = phrase_indices[position_filter(strings.first_positions.astype(np.uint32))]
    phrase_counts = np.bincount(phrase_indices, minlength=len(phrases.starts))[finder.representative_indices]
    lemma_counts = np.bincount(phrases.lemma_indices, phrase_counts).astype(np.int64)
    occurring_indices = np.flatnonzero(lemma_counts).tolist()
    return {lemmas[lemma_index]: int(lemma_counts[lemma_index]) for lemma_index in occurring_indices}
