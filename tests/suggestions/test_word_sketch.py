"""Tests for word sketches."""

import pytest

from sensetag.suggestions.methods.word_sketch import SKETCH_SLOTS, build_word_sketch, compute_log_dice
from tests.support.synthetic_lines import FILLER_WORDS, generate_bank_lines, make_line, make_tagged_line


def list_slot_words(sketch, slot):
    return [collocate.word for collocate in sketch if collocate.slot == slot]


def test_log_dice_has_published_properties():
    assert compute_log_dice(7, 7, 7) == 14
    assert compute_log_dice(1, 16_000, 16_000) == pytest.approx(0, abs=0.05)
    assert compute_log_dice(20, 100, 300) == pytest.approx(compute_log_dice(10, 100, 300) + 1)


def test_sketch_without_pos_tags_lists_adjacent_words_except_punctuation():
    lines = [make_line("the River [bank] , she said")] * 3
    lines += [make_line("a [bank] loan")] * 2
    lines += [make_line("one [bank] only")]
    sketch = build_word_sketch(lines, {})
    assert list_slot_words(sketch, "word before") == ["river", "a"]
    assert list_slot_words(sketch, "next word") == ["loan"]
    assert "river" not in list_slot_words(sketch, "nearby words")
    assert sketch[0].pattern == '[lemma="river"%c] @[]'
    assert sketch[0].count == 3
    assert sketch[0].log_dice == compute_log_dice(3, 6, 3)
    assert build_word_sketch([], {}) == []


def test_sketch_with_pos_tags_lists_modifiers_and_prepositions():
    texts = ["the/DT steep/JJ bank/NN of/IN the/DT river/NN", "money/NN in/IN bank/NN vaults/NN"]
    lines = [make_tagged_line(text, 2) for text in texts * 2]
    sketch = build_word_sketch(lines, {"JJ": "a", "NN": "n", "IN": "p"})
    words_by_slot = {slot: list_slot_words(sketch, slot) for slot in SKETCH_SLOTS[-6:]}
    assert list(words_by_slot.items()) == [
        ("modifiers", ["steep"]),
        ("word before", []),
        ("next word", ["vaults"]),
        ("preposition before", ["in"]),
        ("preposition after", ["of"]),
        ("nearby words", ["money", "river"]),
    ]


def test_sketch_ranks_word_with_high_corpus_frequency_lower():
    lines = [make_line("the [bank]")] * 5 + [make_line("river [bank]")] * 2
    default_sketch = build_word_sketch(lines, {})
    corpus_sketch = build_word_sketch(lines, {}, background_frequencies={"the": 900, "river": 0.1})
    assert list_slot_words(default_sketch, "word before") == ["the", "river"]
    assert list_slot_words(corpus_sketch, "word before") == ["river", "the"]


def test_sketch_excludes_function_words_from_nearby_words():
    lines, _ = generate_bank_lines(100)
    lines += [make_line("the vault of a [bank] and it was then to")] * 10
    nearby_words = list_slot_words(build_word_sketch(lines, {}), "nearby words")
    assert "vault" in nearby_words
    assert set(nearby_words).isdisjoint(FILLER_WORDS)
