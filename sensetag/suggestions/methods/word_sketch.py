"""Build a word sketch: a lemma's recurring collocates by slot. It needs no sense tags."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sensetag.records.lexicon import WORD_CLASSES, split_lemma
from sensetag.records.text.cues import CUE_WINDOW_TOKENS, Cue, build_cql_pattern
from sensetag.records.text.lines import Line
from sensetag.records.text.tagsets import PREPOSITION_CLASS
from sensetag.suggestions.methods.line_cues import build_cue_postings, extract_cue_values, find_function_words, is_word
from sensetag.suggestions.methods.relations import RELATION_SLOTS, SlotFiller, find_recurring_relations

MODIFIERS_SLOT = "modifiers"
WORD_BEFORE_SLOT = "word before"
NEXT_WORD_SLOT = "next word"
PREPOSITION_BEFORE_SLOT = "preposition before"
PREPOSITION_AFTER_SLOT = "preposition after"
NEARBY_WORDS_SLOT = "nearby words"

SKETCH_SLOTS = (
    *RELATION_SLOTS,  # Includes MODIFIERS_SLOT.
    WORD_BEFORE_SLOT,
    NEXT_WORD_SLOT,
    PREPOSITION_BEFORE_SLOT,
    PREPOSITION_AFTER_SLOT,
    NEARBY_WORDS_SLOT,
)

type _Span = tuple[int, int]
"""The first and last token offsets from the keyword."""

_PREVIOUS_TOKEN_SPAN = (-1, -1)
_NEXT_TOKEN_SPAN = (1, 1)
_WINDOW_SPAN = (-CUE_WINDOW_TOKENS, CUE_WINDOW_TOKENS)

_MODIFIER_CLASSES = {"n": ("a", "n"), "v": ("r",), "a": ("r",), "r": ("r",), "": ("a", "n", "r")}
"""The word classes that modify each word class of keyword."""
_MIN_LINE_COUNT = 2
_REDUNDANT_PROPORTION = 0.8
"""A nearby word is redundant if the other slots account for this proportion of its lines."""
_MAX_LOG_DICE = 14


@dataclass(frozen=True)
class SketchCollocate:
    """A word in one slot of a sketch, with its CQL pattern and association score."""

    slot: str
    word: str
    pattern: str
    count: int
    """The number of lines that the pattern matches."""
    log_dice: float


def compute_log_dice(joint_frequency: float, keyword_frequency: float, collocate_frequency: float) -> float:
    """Return Rychlý's logDice, the score by which Sketch Engine ranks collocates.

    It is 14 for words that occur only together, and 1 less for each halving of their overlap.
    """
    return _MAX_LOG_DICE + math.log2(2 * joint_frequency / (keyword_frequency + collocate_frequency))


def build_word_sketch(
    lines: Sequence[Line],
    word_class_by_tag: Mapping[str, str],
    background_frequencies: Mapping[str, float] | None = None,
    max_per_slot: int = 15,
) -> list[SketchCollocate]:
    """Return the collocates of at least two lines, in the order of `SKETCH_SLOTS` and then by descending logDice.

    `background_frequencies` maps a lowercased lemma to its frequency in a corpus sample with `len(lines)`
    occurrences of the keyword. The default is the lemma's frequency in `lines`.
    """
    if not lines:
        return []
    relation_fillers = [filler for filler in find_recurring_relations(lines) if is_word(filler.word)]
    positional_fillers = _find_positional_fillers(lines, word_class_by_tag)
    fillers = _merge_fillers(relation_fillers, positional_fillers)

    lemma_counts: Counter[str] = Counter()
    for line in lines:
        lemma_counts.update(map(str.lower, line.lemmas))
    frequencies = {**lemma_counts, **(background_frequencies or {})}

    collocates = []
    for filler in _remove_redundant_nearby_words(fillers):
        frequency = max(filler.line_count, frequencies[filler.word])
        log_dice = compute_log_dice(filler.line_count, len(lines), frequency)
        collocate = SketchCollocate(
            slot=filler.slot, word=filler.word, pattern=filler.pattern, count=filler.line_count, log_dice=log_dice
        )
        collocates.append(collocate)
    collocates.sort(key=lambda collocate: (-collocate.log_dice, collocate.word))

    sketch = []
    for slot in SKETCH_SLOTS:
        slot_collocates = [collocate for collocate in collocates if collocate.slot == slot]
        sketch.extend(slot_collocates[:max_per_slot])
    return sketch


def _find_positional_fillers(lines: Sequence[Line], word_class_by_tag: Mapping[str, str]) -> list[SlotFiller]:
    """Return the words that recur immediately before, immediately after, or near the keyword."""
    _, keyword_class = split_lemma(lines[0].lemma)
    modifier_classes = _MODIFIER_CLASSES[keyword_class]
    function_words = find_function_words(lines)

    fillers = []
    for span in (_PREVIOUS_TOKEN_SPAN, _NEXT_TOKEN_SPAN, _WINDOW_SPAN):
        word_class_by_lemma = _find_dominant_word_classes(lines, word_class_by_tag, span)
        for word, line_indices in build_cue_postings(lines, "lemma", *span).items():
            if len(line_indices) < _MIN_LINE_COUNT or not is_word(word):
                continue
            word_class = word_class_by_lemma.get(word)
            slot = _select_slot(span, word_class, modifier_classes)
            # Articles, pronouns and other function words occur near every keyword.
            is_closed_class = word_class is not None and word_class not in WORD_CLASSES
            if slot == NEARBY_WORDS_SLOT and (word in function_words or is_closed_class):
                continue
            pattern = build_cql_pattern([Cue("lemma", word, *span)])
            fillers.append(SlotFiller(slot=slot, word=word, pattern=pattern, line_count=len(line_indices)))
    return fillers


def _find_dominant_word_classes(
    lines: Sequence[Line], word_class_by_tag: Mapping[str, str], span: _Span
) -> dict[str, str]:
    """Return the most frequent word class of each lemma that has a part-of-speech tag within `span`."""
    if not any(word_class_by_tag.values()):
        return {}
    class_counts_by_lemma: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for line in lines:
        lemmas = extract_cue_values(line, "lemma", *span)
        tags = extract_cue_values(line, "pos", *span)
        for lemma, tag in zip(lemmas, tags, strict=True):
            if tag:
                class_counts_by_lemma[lemma][word_class_by_tag.get(tag, "")] += 1
    return {lemma: max(counts, key=counts.__getitem__) for lemma, counts in class_counts_by_lemma.items()}


def _select_slot(span: _Span, word_class: str | None, modifier_classes: Sequence[str]) -> str:
    if span == _WINDOW_SPAN:
        return NEARBY_WORDS_SLOT
    if span == _NEXT_TOKEN_SPAN:
        return PREPOSITION_AFTER_SLOT if word_class == PREPOSITION_CLASS else NEXT_WORD_SLOT
    if word_class == PREPOSITION_CLASS:
        return PREPOSITION_BEFORE_SLOT
    if word_class in modifier_classes:
        return MODIFIERS_SLOT
    return WORD_BEFORE_SLOT


def _merge_fillers(relation_fillers: list[SlotFiller], positional_fillers: list[SlotFiller]) -> list[SlotFiller]:
    """Concatenate both lists. If the parse has modifiers, they replace those inferred from position.

    A positional modifier that the parse does not confirm moves to `WORD_BEFORE_SLOT`.
    """
    parsed_modifiers = {filler.word for filler in relation_fillers if filler.slot == MODIFIERS_SLOT}
    fillers = list(relation_fillers)
    for filler in positional_fillers:
        if filler.slot != MODIFIERS_SLOT or not parsed_modifiers:
            fillers.append(filler)
        elif filler.word not in parsed_modifiers:
            fillers.append(filler._replace(slot=WORD_BEFORE_SLOT))
    return fillers


def _remove_redundant_nearby_words(fillers: Sequence[SlotFiller]) -> list[SlotFiller]:
    """Drop each nearby word that is nearly always adjacent or related to the keyword: another slot lists it."""
    other_slot_counts: Counter[str] = Counter()
    for filler in fillers:
        if filler.slot != NEARBY_WORDS_SLOT:
            other_slot_counts[filler.word] += filler.line_count

    def is_redundant(filler: SlotFiller) -> bool:
        threshold = _REDUNDANT_PROPORTION * filler.line_count
        return filler.slot == NEARBY_WORDS_SLOT and other_slot_counts[filler.word] >= threshold

    return [filler for filler in fillers if not is_redundant(filler)]
