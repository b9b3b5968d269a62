"""The selection of Word-in-Context pairs."""

from collections import Counter

from sensetag.gold.methods.wic_pairs import build_wic_pairs
from sensetag.records.gold import GoldLemma, GoldTag
from sensetag.records.lexicon import Sense


def build_pair_senses(line_senses):
    """Return the senses of both lines of each pair. Each item of `line_senses` has one sense per character."""
    tags = [
        GoldTag(id=str(index), instance="", document="", senses=tuple(senses), ruled=False, votes=())
        for index, senses in enumerate(line_senses)
    ]
    lemma = GoldLemma(lemma="w.n", senses=[Sense("1"), Sense("2")], all_tags=tags)
    return [("".join(first.senses), "".join(second.senses)) for first, second in build_wic_pairs(lemma, tags, seed=1)]


def test_pairs_exclude_escapes_and_lines_with_several_senses():
    pairs = build_pair_senses(["1", "1", "1", "2"] + ["U", "P", "12"] * 4)
    assert sorted(map(sorted, pairs)) == [["1", "1"], ["1", "2"]]


def test_lemma_with_one_sense_has_no_pairs():
    assert build_pair_senses(["1"] * 8) == []


def test_order_within_pair_does_not_reveal_more_frequent_sense():
    pair_counts = Counter(build_pair_senses(["1"] * 300 + ["2"] * 100))
    assert pair_counts["1", "1"] == 100
    assert pair_counts["1", "2"] + pair_counts["2", "1"] == 100
    assert 35 <= pair_counts["1", "2"] <= 65
