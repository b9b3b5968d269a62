"""Tests for the sense classifier."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from sensetag.records.lexicon import Sense
from sensetag.records.vectors import LemmaEmbeddings
from sensetag.suggestions.methods.classifier import Suggester
from tests.support.synthetic_lines import TOPIC_WORDS_BY_SENSE, generate_bank_lines, make_line, make_tagged_line

pytestmark = pytest.mark.filterwarnings("error")

UNGLOSSED_SENSES = [Sense("s1"), Sense("s2")]
GLOSSED_SENSES = [
    Sense("s1", "a firm that keeps money", ("the bank gave us a loan",)),
    Sense("s2", "land beside water", ("we sat on the banks of the river",)),
]

PRINT_RESULTS_SCRIPT = """
from sensetag.suggestions.methods import classifier, rule_mining, word_sketch
from tests.support.synthetic_lines import generate_bank_lines

lines, gold = generate_bank_lines(90)
labels = {index: [gold[index]] for index in range(50)}
suggestions = classifier.Suggester(lines, []).suggest_senses(labels)
print(suggestions, suggestions.get_evidence_words(60))
print(rule_mining.mine_rules(lines, labels))
print(word_sketch.build_word_sketch(lines, {}))
"""


def build_labels(gold, line_count):
    """Return the labels of the first `line_count` lines."""
    return {index: [sense_id] for index, sense_id in enumerate(gold[:line_count])}


def compute_accuracy(suggestions, gold):
    return np.mean([suggested == expected for suggested, expected in zip(suggestions.senses, gold, strict=True)])


def test_suggest_returns_none_without_senses_or_labels():
    lines, _ = generate_bank_lines(3)
    suggestions = Suggester(lines, []).suggest_senses({0: []})
    assert suggestions.senses == (None,) * 3
    assert suggestions.confidences == (0,) * 3
    assert suggestions.get_evidence_words(0) == ()


def test_suggest_defaults_to_first_sense_with_low_confidence():
    lines, _ = generate_bank_lines(10)
    suggestions = Suggester(lines, UNGLOSSED_SENSES).suggest_senses({})
    assert set(suggestions.senses) == {"s1"}
    assert max(suggestions.confidences) < 0.5


def test_suggest_uses_glosses_and_examples_without_labels():
    lines, gold = generate_bank_lines(80)
    suggestions = Suggester(lines, GLOSSED_SENSES).suggest_senses({})
    assert compute_accuracy(suggestions, gold) > 0.85


def test_suggest_uses_mnemonic_sense_ids_as_glosses():
    lines, gold = generate_bank_lines(80)
    mnemonic_by_id = {"s1": "money", "s2": "river"}
    mnemonic_gold = [mnemonic_by_id[sense_id] for sense_id in gold]
    suggestions = Suggester(lines, [Sense("river"), Sense("money")]).suggest_senses({})
    assert compute_accuracy(suggestions, mnemonic_gold) > 0.7


@pytest.mark.parametrize("senses", [[], UNGLOSSED_SENSES, GLOSSED_SENSES])
def test_suggest_gains_accuracy_and_confidence_from_labels(senses):
    lines, gold = generate_bank_lines(120)
    suggester = Suggester(lines, senses)
    early_suggestions = suggester.suggest_senses(build_labels(gold, 6))
    later_suggestions = suggester.suggest_senses(build_labels(gold, 40))
    assert compute_accuracy(later_suggestions, gold) > 0.95
    assert np.mean(early_suggestions.confidences) < np.mean(later_suggestions.confidences) <= 1


def test_suggest_prefers_labels_to_contradicting_glosses():
    lines, gold = generate_bank_lines(120)
    opposite_by_id = {"s1": "s2", "s2": "s1"}
    swapped_gold = [opposite_by_id[sense_id] for sense_id in gold]
    suggestions = Suggester(lines, GLOSSED_SENSES).suggest_senses(build_labels(swapped_gold, 60))
    assert compute_accuracy(suggestions, swapped_gold) > 0.9


def test_suggest_returns_low_confidence_for_random_labels():
    lines, _ = generate_bank_lines(200)
    random_sense_ids = np.random.default_rng(0).choice(["a", "b", "c"], 150).tolist()
    suggestions = Suggester(lines, []).suggest_senses(build_labels(random_sense_ids, 150))
    assert np.mean(suggestions.confidences[150:]) < 0.5


def test_suggest_accepts_multiple_senses_per_line():
    lines, gold = generate_bank_lines(60)
    labels = {**build_labels(gold, 30), 0: ["s1", "s2", "s1"], 1: []}
    suggestions = Suggester(lines, UNGLOSSED_SENSES).suggest_senses(labels)
    assert compute_accuracy(suggestions, gold) > 0.9


def test_evidence_lists_discriminative_words_of_line():
    lines, gold = generate_bank_lines(120)
    suggestions = Suggester(lines, UNGLOSSED_SENSES).suggest_senses(build_labels(gold, 60))
    for index in range(60, 80):
        words = suggestions.get_evidence_words(index)
        assert 1 <= len(words) <= 3
        assert set(words) <= set(lines[index].words) - {"bank", "."}
        assert words[0] in TOPIC_WORDS_BY_SENSE[gold[index]]


def test_suggest_uses_part_of_speech_tags():
    lines = [make_tagged_line(f"bank/NN x/{tag}", 0) for tag in ("VB", "IN") * 6]
    gold = ["s1", "s2"] * 6
    suggestions = Suggester(lines, []).suggest_senses(build_labels(gold, 8))
    assert compute_accuracy(suggestions, gold) == 1


def test_suggest_supports_script_without_spaces():
    texts = ["他每天都[打]电话给妈妈", "孩子们在操场[打]篮球比赛", "请你明天[打]电话来", "我们下午去[打]篮球吧"]
    lines = [make_line(text, "打") for text in texts]
    suggestions = Suggester(lines, []).suggest_senses({0: ["call"], 1: ["play"]})
    assert suggestions.senses[2:] == ("call", "play")
    assert suggestions.get_evidence_words(2)[0] == "电话"


def test_suggest_distinguishes_identical_lines_by_embeddings():
    gold = ["s1", "s2"] * 15
    sense_vectors = np.eye(2, 8, dtype=np.float32)
    noise = np.random.default_rng(0).normal(0, 0.1, (30, 8)).astype(np.float32)
    line_vectors = np.tile(sense_vectors, (15, 1)) + noise
    lines = [make_line("the [bank]")] * 30

    supervised_suggester = Suggester(lines, [], LemmaEmbeddings(line_vectors))
    assert compute_accuracy(supervised_suggester.suggest_senses(build_labels(gold, 4)), gold) == 1
    dictionary_suggester = Suggester(lines, UNGLOSSED_SENSES, LemmaEmbeddings(line_vectors, sense_vectors))
    assert compute_accuracy(dictionary_suggester.suggest_senses({}), gold) == 1
    with pytest.raises(ValueError, match="30 vectors for 2 lines"):
        Suggester(lines[:2], [], LemmaEmbeddings(line_vectors))


@pytest.mark.parametrize("line_count", [0, 1, 2, 5])
@pytest.mark.parametrize("senses", [[], UNGLOSSED_SENSES[:1], GLOSSED_SENSES, [Sense("s1", "…", ("", "bank"))]])
@pytest.mark.parametrize("has_embeddings", [False, True])
def test_suggest_accepts_degenerate_input(line_count, senses, has_embeddings):
    embeddings = None
    if has_embeddings:
        embeddings = LemmaEmbeddings(np.ones((line_count, 4), np.float32), np.ones((len(senses), 4), np.float32))
    suggester = Suggester([make_line("[bank]")] * line_count, senses, embeddings)
    for labels in ({}, build_labels(["s1"], line_count)):
        suggestions = suggester.suggest_senses(labels)
        assert len(suggestions.senses) == line_count
        assert all(0 <= confidence <= 1 for confidence in suggestions.confidences)
        assert not any(map(suggestions.get_evidence_words, range(line_count)))


def test_suggest_retains_rare_sense_when_subsampling_labels():
    lines, gold = generate_bank_lines(5100)
    for index in (701, 702, 703, 5099):
        lines[index] = make_line("the pilot made the plane [bank] steeply left")
        gold[index] = "s3"
    suggestions = Suggester(lines, UNGLOSSED_SENSES).suggest_senses(build_labels(gold, 1800))
    assert compute_accuracy(suggestions, gold) > 0.98
    assert suggestions.senses[5099] == "s3"


def test_suggest_is_independent_of_threads_and_label_order():
    lines, gold = generate_bank_lines(60)
    suggester = Suggester(lines, GLOSSED_SENSES)
    labels = build_labels(gold, 20)
    reversed_labels = dict(reversed(labels.items()))
    with ThreadPoolExecutor(3) as executor:
        forward_result, _, reversed_result = executor.map(suggester.suggest_senses, [labels, {}, reversed_labels])
    expected_confidences = suggester.suggest_senses(labels).confidences
    assert forward_result.confidences == expected_confidences
    assert reversed_result.confidences == expected_confidences


def test_results_are_independent_of_hash_seed():
    repository_directory = Path(__file__).parents[2]
    outputs = set()
    for hash_seed in ("1", "2"):
        environment = {**os.environ, "PYTHONPATH": str(repository_directory), "PYTHONHASHSEED": hash_seed}
        outputs.add(subprocess.check_output([sys.executable, "-c", PRINT_RESULTS_SCRIPT], env=environment))
    assert len(outputs) == 1
