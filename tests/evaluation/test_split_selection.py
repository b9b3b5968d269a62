"""The partition that is scored, and the exclusion of training lines."""

import pytest

import sensetag
from sensetag import SensetagError
from sensetag.evaluation.split_selection import SplitRequest, select_split
from sensetag.gold.records import SplitAssignment, SplitParameters
from tests.evaluation.helpers import export_file, format_answers, get_gold_senses, read_unified_key

PARTITION_BY_LINE_ID = {str(index): "train" if index < 80 else "dev" if index < 90 else "test" for index in range(100)}


def export_key(project, directory, partition, **options):
    return export_file(project, directory, "unified", f".{partition}.gold.key.txt", **options)


def build_memorized_answers(project, training_path):
    """Return answers to every line that are correct only on the lines of `training_path`."""
    return format_answers(dict.fromkeys(get_gold_senses(project), "U") | read_unified_key(training_path))


@pytest.mark.parametrize(
    ("answered_indices", "is_exported", "expected_partition"),
    [
        (range(94, 100), False, "test"),
        (range(95, 100), False, "all"),
        (range(80, 90), False, "dev"),
        (range(70, 100), False, "all"),
        (range(80), True, "test"),
        (range(100), True, "test"),
        (range(80, 100), True, "test"),
        (range(80, 90), True, "dev"),
        (range(90), True, "dev"),
    ],
)
def test_automatic_partition_follows_answers_and_exports(answered_indices, is_exported, expected_partition):
    assignment = SplitAssignment(PARTITION_BY_LINE_ID, frozenset(), frozenset(map(str, range(80))), is_exported)
    request = SplitRequest("auto", None, [SplitParameters()] * is_exported, lambda _: assignment)
    selection = select_split(request, [set(map(str, answered_indices))], is_complete=len(answered_indices) == 100)
    assert selection.partition == expected_partition


def test_training_answers_earn_nothing_by_default(gold_project, tmp_path, write, cli):
    training_path = export_key(gold_project, tmp_path / "out", "train", split=True)
    memorized_path = write("memorized", build_memorized_answers(gold_project, training_path))
    gold_project.add_systems([training_path, memorized_path])

    for answer_paths in ([training_path], [memorized_path], []):
        output = cli("score", *answer_paths, "--project", gold_project.path)
        assert output["part"] == "test"
        assert {system["correct"] for system in output["systems"]} == {0}
    assert "on the test part" in gold_project.report(tmp_path / "report.html").read_text("utf-8")


def test_clearing_tags_moves_no_training_line_into_test(gold_project, tmp_path, write):
    training_path = export_key(gold_project, tmp_path / "out", "train", split=True)
    answer_path = write("memorized", build_memorized_answers(gold_project, training_path))
    gold_project.tag(list(get_gold_senses(gold_project))[:5], [], "Ann")
    assert gold_project.score(answer_path, part="test").systems[0].correct == 0


def test_split_of_release_applies_to_current_gold_and_conversely(gold_project, tmp_path, write):
    gold_project.freeze("1.0")
    for seed, exported_release, scored_release in ((1, "1.0", None), (2, None, "1.0")):
        options = {"split": (50, 0, 50), "seed": seed, "release": exported_release}
        training_path = export_key(gold_project, tmp_path / str(seed), "train", **options)
        answer_path = write("memorized", build_memorized_answers(gold_project, training_path))
        assert gold_project.score(answer_path, release=scored_release).systems[0].correct == 0


def test_training_lines_of_every_possible_split_are_excluded(gold_project, tmp_path, write):
    training_path = export_key(gold_project, tmp_path / "first", "train", split=(50, 0, 50), seed=1)
    test_path = export_key(gold_project, tmp_path / "second", "test", split=(50, 0, 50), seed=2)
    memorized_path = write("memorized", build_memorized_answers(gold_project, training_path))
    test_line_count = len(read_unified_key(test_path))

    results = gold_project.score(memorized_path)
    assert results.systems[0].correct == 0
    assert 0 < results.systems[0].lines < test_line_count
    assert "exported for training in another split" in results.notes[1]
    assert gold_project.score(memorized_path, seed=99).systems[0].correct == 0

    results = gold_project.score(training_path)
    assert results.split.seed == 1
    assert results.systems[0].correct == 0
    assert gold_project.score(test_path).systems[0].lines == test_line_count
    assert gold_project.score(memorized_path, split=(50, 0, 50), seed=2).systems[0].lines == test_line_count


def test_score_is_refused_if_other_split_trains_on_every_test_line(gold_project, tmp_path, write):
    gold_project.export("csv", tmp_path / "first", split=(100, 0, 0))
    gold_project.export("csv", tmp_path / "second", split=True)
    with pytest.raises(SensetagError, match="Give the split and seed"):
        gold_project.score(write("answers", format_answers(get_gold_senses(gold_project))))


@pytest.mark.parametrize("partition", ["train", "all"])
def test_requested_training_lines_are_scored_with_warning(gold_project, tmp_path, partition):
    training_path = export_key(gold_project, tmp_path / "out", "train", split=True)
    training_count = len(read_unified_key(training_path))
    results = gold_project.score(training_path, part=partition)
    assert results.systems[0].correct == training_count
    assert f"include {training_count} training lines" in results.notes[0]


def test_training_key_of_export_is_scored_with_warning(gold_project, tmp_path):
    training_path = export_key(gold_project, tmp_path / "out", "train", split=True)
    assert "training part of an export" in sensetag.score(training_path, training_path).notes[0]
