"""The counts and baselines in an export's manifest."""

from sensetag.gold.methods.gold_statistics import compute_gold_statistics
from sensetag.records.gold import GoldLemma, GoldTag, Vote
from sensetag.records.lexicon import Sense


def build_tag(line_id, sense_id, vote_count=1, is_ruled=False):
    votes = tuple(Vote(annotator=name, senses=(sense_id,), origin="typed") for name in "ABC"[:vote_count])
    return GoldTag(id=line_id, instance=line_id, document="", senses=(sense_id,), ruled=is_ruled, votes=votes)


def test_statistics_sum_over_lines_and_lemmas():
    dictionary_tags = [build_tag("a", "2"), build_tag("b", "2"), build_tag("c", "2", 2), build_tag("d", "1", 3, True)]
    label_tags = [build_tag("e", "x"), build_tag("f", "x"), build_tag("g", "y", 3)]
    lemmas = [
        GoldLemma(lemma="v.n", senses=[Sense(sense_id) for sense_id in "1234"], all_tags=dictionary_tags),
        GoldLemma(lemma="w.n", senses=[Sense(sense_id, source="label") for sense_id in "xy"], all_tags=label_tags),
    ]
    partition_by_line_id = dict.fromkeys("ae", "train") | dict.fromkeys("bcdfg", "test")

    statistics = compute_gold_statistics(lemmas, partition_by_line_id)

    assert statistics["annotators"] == 3
    assert statistics["settled_by"] == {"one annotator": 4, "ruling": 1, "several annotators": 2}
    assert statistics["origins"] == {"typed": 12}
    assert statistics["agreement"]["items"] == 3
    # Of the 5 test lines, the commonest sense gets b, c and f, and the first sense gets d. Random gets 3/4.
    assert statistics["baselines"] == {"commonest sense": 0.6, "first sense": 0.2, "random": 0.15}


def test_commonest_sense_baseline_falls_back_to_first_sense():
    lemma = GoldLemma(lemma="w.n", senses=[Sense("1"), Sense("2")], all_tags=[build_tag("a", "1")])
    baselines = compute_gold_statistics([lemma], {"a": "test"})["baselines"]
    assert baselines == {"commonest sense": 1, "first sense": 1, "random": 0.5}
