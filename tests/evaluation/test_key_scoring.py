"""Scoring against a key file."""

import re
import zlib

import pytest
from pytest import approx

import sensetag

SENSE_MAP_TEXT = "1\n2\n3.1 2 3\n3.2 2 3\n3.1a 2 3.1 2 3\n3.1b 2 3.1 2 3\n4.1 3 4\n4.2 3 4\n4.3 3 4\n"
GRID_KEY_TEXT = "day.n day.1 a\nday.n day.2 b\nyew.n yew.1 a\nsee.v see.1 a\nfit.a fit.1 a\nodd.a odd.1 a\n"
UNIQUE_SENSES_KEY_TEXT = "".join(f"w w.{index} sense{index}\n" for index in range(30)) + "v v.1 only\n"
USAGE_ERROR_EXIT_CODE = 2


@pytest.fixture
def score_text(write):
    """A function that scores the text of an answer file against the text of a key."""

    def score_text(answer_text, key_text, **options):
        return sensetag.score(write("system.txt", answer_text), write("key", key_text), **options)

    return score_text


@pytest.fixture
def key_path(write):
    return write("key", "w w.1 a\nw w.2 b\nw w.3 b\n")


@pytest.fixture
def answer_path(write):
    """Answers with a repeated line, an unknown sense, an unknown id and an omitted line, under a baseline's name."""
    return write("random.txt", "w w.1 a\nw w.1 b\nw w.2 zz\nw w.9 a\n")


@pytest.fixture
def grid_options(write):
    """A frequency list with three word classes, and a scheme with a grid for nouns only."""
    scheme_text = "[[grid]]\nclass='n'\nfrequency=[1]\npolysemy=[1]\nquotas=[[0,0],[0,0]]\nlines=[[1,1],[1,1]]\n"
    return {
        "frequencies": write("f.csv", "lemma,frequency\nday.n,90\nyew.n,5\nsee.v,3\nfit.a,2\n"),
        "scheme": write("s.toml", scheme_text),
    }


@pytest.mark.parametrize(
    ("gold", "answer", "expected_credit"),
    [
        ("A B", "A", 1),
        ("A B", "A/.5 B/.5", 1),
        ("A B", "A/.3 C/.7", 0.3),
        ("A B", "A/.3 B/.4 C/.3", 0.7),
        ("A B 1", "A B C", 2 / 3),
        ("2", "3", 0),
        ("3", "3", 1),
        ("3", "3.1", 1),
        ("3", "3.1b", 1),
        ("3.1", "3", 0.5),
        ("3.1 3.2", "3", 1),
        ("3.1a", "3", 0.25),
        ("3.1a 4.2", "4", 1 / 3),
        ("3.1a 4.2", "3.1", 0.5),
        ("3.1a 4.2", "3.1 4.2", 0.75),
        ("3.1a 4.2", "3.1 4", 5 / 12),
    ],
)
def test_mixed_grain_credit_matches_melamed_and_resnik_examples(score_text, write, gold, answer, expected_credit):
    sense_map_path = write("map", SENSE_MAP_TEXT)
    results = score_text(f"w w.1 {answer}", f"w w.1 {gold}\nw w.2 1", sense_map=sense_map_path, grain="mixed")
    assert results.systems[0].correct == approx(expected_credit)


@pytest.mark.parametrize(
    ("answer", "expected_credit", "expected_attempted"),
    [("a/94 b/6", 0.94, 1), ("a/0.9 b", 0.5, 1), ("a/0.3 b/0.2", 0.3, 0.5), ("a/0,5 b/1,5", 0.25, 1), ("a/0", 0, 0)],
)
def test_weights_are_normalized_to_at_most_one(score_text, answer, expected_credit, expected_attempted):
    [system] = score_text(f"w w.1 {answer} !! why", "w w.1 a").systems
    assert system.correct == approx(expected_credit)
    assert system.attempted == approx(expected_attempted)


def test_slash_in_sense_id_is_not_parsed_as_weight(score_text):
    key_text = "x x.1 km/h%1:28:00::\nx x.2 1/2\nx x.3 achilles'_heel%1:07:00::\nx x.4 1/3\n"
    answer_text = "x x.1 km/h%1:28:00::/2\nx x.2 1/2\nx x.3 achilles'_heel%1:07:00::/2\nx x.4 1/2\n"
    assert score_text(answer_text, key_text).systems[0].correct == 3


@pytest.mark.parametrize("answer_text", ["art art.1 b\nart art.2 b\n", "art.1 b\nart.2 b\n", "art.n art.1 art.1\n"])
@pytest.mark.parametrize("key_text", ["art art.1 a\nart art.2 a\n", "art.1 a\nart.2 a\n"])
def test_incorrect_answers_get_zero_credit_in_every_column_layout(score_text, answer_text, key_text):
    assert score_text(answer_text, key_text).systems[0].correct == 0


def test_json_output_lists_issues_and_scores_first_answer(cli, answer_path, key_path):
    [system] = cli("score", answer_path, "--key", key_path)["systems"]
    assert system["name"] == "random.txt"
    assert system["precision"] == 0.5
    assert system["recall"] == approx(1 / 3)
    assert system["unknown_ids"] == ["w.9"]
    assert system["unknown_senses"] == ["zz"]
    assert system["repeats"] == ["w.1"]
    assert system["unanswered"] == 1


def test_text_output_lists_issues_and_prediction_errors(cli, answer_path, key_path):
    options = ["--wrong", "random", "--by", "lemma", "--grain", "coarse"]
    result = cli.run_command("score", answer_path, "--key", key_path, *options)
    for expected_text in ("w.9", "zz", "1 line unanswered", "No sense has a parent"):
        assert expected_text in result.stderr
    assert re.search(r"w\.3 +b +no answer", result.stdout)


def test_score_rejects_inputs_that_do_not_match_key(cli, write, answer_path, key_path):
    message = cli.run_expecting_error("score", write("other", "v v.1 a"), "--key", key_path)
    assert "other, line 1: v.1 is no line" in message
    sense_map_path = write("map", SENSE_MAP_TEXT)
    message = cli.run_expecting_error("score", answer_path, "--key", key_path, "--sense-map", sense_map_path)
    assert "none of the key's senses" in message


def test_score_rejects_invalid_option_combinations(cli, answer_path, key_path):
    assert "no grid" in cli.run_expecting_error("score", answer_path, "--key", key_path, "--by", "cell")
    for arguments in ([answer_path], ["--key", key_path], [answer_path, "--key", key_path, "--part", "test"]):
        assert cli.run_command("score", *arguments).exit_code == USAGE_ERROR_EXIT_CODE


def test_system_names_include_directory_when_file_names_collide(write):
    paths = [write(f"{directory}/out.txt", "w w.1 a") for directory in ("a", "b")]
    results = sensetag.score(paths, paths[0])
    assert [system.name for system in results.systems] == ["a/out", "b/out"]


def test_all_words_key_infers_lemmas_from_sense_keys(score_text):
    two_column_text = "d0.t1 bank%1:14:00::\nd0.t2 bank%2:40:00::\nd0.t3 dry%5:00:00:a:00\n"
    three_column_text = two_column_text.replace("d0.", "d0 d0.")
    for key_text in (two_column_text, three_column_text):
        results = score_text(two_column_text, key_text)
        assert list(results.lemmas("system")) == ["bank.n", "bank.v", "dry.a"]


def test_commonest_sense_baseline_with_low_coverage_adds_note(score_text):
    key_text = "".join(f"w w.{index} a\n" for index in range(10))
    assert score_text(key_text, key_text).notes == []
    key_text += "".join(f"x{index} x{index}.1 b\n" for index in range(10))
    assert "only 10 of the 20 lines" in score_text(key_text, key_text).notes[0]


def test_cross_validated_baseline_excludes_scored_line_and_its_document(score_text):
    results = score_text(UNIQUE_SENSES_KEY_TEXT, UNIQUE_SENSES_KEY_TEXT)
    assert {bound.name: bound.correct for bound in results.bounds} == {"commonest sense": 0}
    single_document_text = "".join(f"d0.s{index}.t0 bank%1:14:00::\n" for index in range(30))
    assert not score_text(single_document_text, single_document_text).bounds


def test_lines_of_training_key_are_not_scored(score_text, write):
    training_text = "w w.1 sense1\nw w.2 sense2\nv v.1 only\nw w.98 sense7\nw w.99 sense7\n"
    results = score_text(training_text, UNIQUE_SENSES_KEY_TEXT, train=write("train", training_text))
    [system] = results.systems
    assert (system.correct, system.lines, system.faults.unscored) == (0, 28, 3)
    assert results.bounds[0].correct == 1
    assert "training key too: 3 lines" in results.notes[0]


def test_key_cannot_be_its_own_training_key(key_path):
    with pytest.raises(sensetag.SensetagError, match="contains every line of the key"):
        sensetag.score(key_path, key_path, train=key_path)


def test_training_key_of_other_data_set_with_same_ids_excludes_nothing(score_text, write):
    key_text = "d0.s0.t0 bank%1:14:00::\nd0.s0.t1 run%2:38:00::\nd0.s0.t2 dry%3:00:01::\n"
    training_text = "d0.s0.t0 bank%1:17:01::\nd0.s0.t1 dry%3:00:01::\nd0.s0.t2 run%2:38:00::\n"
    results = score_text(key_text, key_text, train=write("train", training_text))
    assert results.systems[0].lines == 3
    assert results.bounds[0].correct == 2


def test_cell_assignment_adds_grid_for_every_word_class(write, grid_options):
    answer_path = write("system.txt", GRID_KEY_TEXT.replace("fit.1 a", "fit.1 b"))
    results = sensetag.score(answer_path, write("key", GRID_KEY_TEXT), **grid_options)
    assert results.cell_by_lemma == {"day.n": "AZ.n", "yew.n": "BY.n", "see.v": "AY.v", "fit.a": "AY.a"}
    assert [grid.title for grid in results.grids] == ["All together", "Nouns", "Verbs", "Adjectives"]
    recall_by_cell = results.cells("system")
    assert recall_by_cell["AY"].value == 0.5
    assert recall_by_cell["AZ"].low is None
    assert "1 lemma (odd.a)" in results.notes[1]
    assert not results.estimates.systems


def test_cell_assignment_and_random_baseline_use_dictionary_senses(write, grid_options):
    dictionary_path = write("d.csv", "lemma,id,gloss\nyew.n,b,wood\nyew.n,a,tree\n")
    answer_path = write("system.txt", GRID_KEY_TEXT)
    results = sensetag.score(answer_path, write("key", GRID_KEY_TEXT), inventory=dictionary_path, **grid_options)
    assert results.cell_by_lemma == {"yew.n": "AZ"}
    assert results.lemmas("random")["yew.n"].value == 0.5


def test_answers_after_unknown_id_are_scored(score_text):
    assert score_text("w w.9 a\nw w.1 a\n", "w w.1 a\n").systems[0].correct == 1


def test_system_name_keeps_suffix_that_is_not_a_file_type(write, key_path):
    assert sensetag.score(write("bert.large", "w w.1 a"), key_path).systems[0].name == "bert.large"


def test_only_answers_with_weight_below_threshold_are_partial(score_text):
    key_text = "".join(f"w w.{index} a\n" for index in range(4))
    [system] = score_text("w w.0 a/0.5\nw w.1 a/0.99\nw w.2 a\n", key_text).systems
    assert system.faults.partial == 1
    assert system.faults.unanswered == 1


def test_credit_for_nested_gold_senses_is_at_most_one(score_text, write):
    results = score_text("w w.1 3.1", "w w.1 3 3.1", sense_map=write("map", SENSE_MAP_TEXT), grain="mixed")
    assert results.systems[0].correct == 1


@pytest.mark.parametrize(
    ("sense_keys", "expected_lemmas"),
    [
        (["art%2:06:00::", "art%1:06:00::", "art%1:09:00::"], ["art.n"]),
        (["fine_art%1:06:00::", "fine_art%1:06:00::", "art%1:09:00::"], ["art.n"]),
        (["fine_art%1:06:00::"], ["art"]),
        (["bank%1:14:00::", "run%2:38:00::"], ["bank.n", "run.v"]),
    ],
)
def test_item_without_word_class_gets_lemma_from_its_sense_keys(score_text, sense_keys, expected_lemmas):
    key_text = "".join(f"art art.{index} {sense_key}\n" for index, sense_key in enumerate(sense_keys))
    assert list(score_text(key_text, key_text).lemmas("system")) == expected_lemmas


@pytest.mark.parametrize(("second_item", "expected_interval"), [("w", (0.2366, 0.7634)), ("v", (0, 1))])
def test_overall_interval_is_over_lines_only_for_single_lemma(score_text, second_item, expected_interval):
    answered_text = "".join(f"w line{index} a\n" for index in range(5))
    unanswered_text = "".join(f"{second_item} line{index} a\n" for index in range(5, 10))
    [system] = score_text(answered_text, answered_text + unanswered_text).systems
    assert (system.low, system.high) == approx(expected_interval, abs=1e-4)


def test_dictionary_hierarchy_applies_to_key_with_lemma_prefixes(score_text, write):
    dictionary_path = write("d.csv", "lemma,id,gloss,parent\nw.n,1,a,\nw.n,1a,b,1\nw.n,2,c,\n")
    key_text = "w.n w.1 w.n:1a\nw.n w.2 w.n:2\n"
    results = score_text("w.n w.1 w.n:1\nw.n w.2 w.n:1\n", key_text, inventory=dictionary_path, grain="coarse")
    assert [error.id for error in results.wrong("system")] == ["w.2"]


@pytest.mark.parametrize("option", ["scheme", "polysemy"])
def test_grid_option_requires_frequencies(key_path, grid_options, option):
    with pytest.raises(sensetag.SensetagError, match="requires a frequency list"):
        sensetag.score(key_path, key_path, **{option: grid_options["scheme"]})


def test_cross_validation_excludes_all_documents_of_test_fold(score_text):
    # A document's fold is the CRC-32 of its id modulo 10.
    documents = [name for name in (f"d{index}" for index in range(100)) if zlib.crc32(name.encode()) % 10 == 0]
    key_text = "".join(f"{document}.s0.t0 bank%1:14:00::\n" for document in documents[:2])
    assert not score_text(key_text, key_text).bounds


def write_answers(write, name, senses_by_lemma):
    """Write a key or an answer file in which each character of a lemma's senses is the sense of one line."""
    rows = []
    for lemma, senses in senses_by_lemma.items():
        rows += [f"{lemma} {lemma}.{index} {sense}\n" for index, sense in enumerate(senses)]
    return write(name, "".join(rows))


def test_comparison_counts_wins_and_losses_and_estimates_gain_by_cell(write, grid_options):
    key_senses = {"day.n": "aaaab", "see.v": "aaaaa", "fit.a": "aaaaa", "yew.n": "aaaaa"}
    key_path = write_answers(write, "key", key_senses)
    first_path = write_answers(write, "first", key_senses | {"day.n": "aaaaa", "see.v": "aaabb", "fit.a": "aaabb"})
    second_path = write_answers(write, "second", key_senses | {"see.v": "bbbaa", "fit.a": "abbab"})

    comparison = sensetag.score([first_path, second_path], key_path, **grid_options).compare("first", "second")

    assert comparison.difference == approx(1 / 20)
    assert comparison.wins == 2
    assert comparison.losses == 1
    # The cell has see.v and fit.a. Each gains 1 line, and the systems differ on 8 of their 10 lines.
    margin = 1.96 * 8**0.5 / 10
    assert comparison.cells["AY"] == approx((0.2, 0.2 - margin, 0.2 + margin, 2, 10), abs=1e-4)


def test_unknown_senses_of_all_rows_are_reported(score_text):
    [system] = score_text("w w.1 y\nw w.2 z\nw w.3 a\n", "w w.1 a\nw w.2 a\nw w.3 a\n").systems
    assert system.faults.unknown_senses == ("y", "z")
