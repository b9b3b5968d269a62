"""Scoring against a project's gold standard."""

import json
import random

import pytest
from pytest import approx

import sensetag
from sensetag import Grid, Project, Scheme, SensetagError
from tests.evaluation.helpers import LINE_CSV_HEADER, export_file

PARENT_BY_SENSE = {"1": "", "1 a": "1", "1/b": "1", "é": "1 a", "ü": "1 a", "2": ""}


@pytest.fixture
def tagged_project(tmp_path, write):
    """Two lemmas whose sense ids collide and need escaping, each with 40 lines tagged by Ann."""
    dictionary_rows = ["lemma,id,gloss,parent"]
    dictionary_rows += [f"café.n,{sense_id},g,{parent}" for sense_id, parent in PARENT_BY_SENSE.items()]
    dictionary_rows += [f"run.v,{sense_id},g," for sense_id in PARENT_BY_SENSE]
    dictionary_path = write("d.csv", "\n".join(dictionary_rows))

    rng = random.Random(1)
    line_rows = [LINE_CSV_HEADER]
    for lemma in ("café.n", "run.v"):
        for index in range(40):
            sense_id = rng.choice(list(PARENT_BY_SENSE))
            line_rows.append(f"{lemma} line {index},{lemma},a {lemma} {index},word,b,Ann,{sense_id}")

    with Project.new(tmp_path / "small.sensetag", inventory=dictionary_path) as project:
        project.import_files(write("l.csv", "\n".join(line_rows)))
        yield project


@pytest.fixture
def sampled_project(tmp_path, write):
    """A sample of two of the three most frequent lemmas, two of the next six, and one pinned in a cell with no quota.

    Each line's sense id is the name of its lemma's cell.
    """
    frequency_rows = ["lemma,frequency"]
    for index, frequency in enumerate([600] * 3 + [50] * 6 + [10] * 3):
        frequency_rows.append(f"w{index:02}.n,{frequency}")
    frequency_path = write("f.csv", "\n".join(frequency_rows))
    grid = Grid(word_class="n", frequency=(3, 6), polysemy=(), quotas=((2, 2, 0),), lines=((4, 4, 4),))

    with Project.new(tmp_path / "drawn.sensetag", frequencies=frequency_path) as project:
        project.pin("w11.n", "a favourite")
        sample = project.sample(1, Scheme((grid,)))
        line_rows = [LINE_CSV_HEADER]
        for lemma in sample.lemmas:
            for index in range(4):
                line_rows.append(f"{lemma.lemma}{index},{lemma.lemma},a,w,b,Ann,{lemma.cell}")
        project.import_files(write("l.csv", "\n".join(line_rows)))
        yield project


def list_line_ids(project, lemma):
    return [row.line.id for row in project.lines(lemma)]


def build_constant_answers(project, sense_id):
    """Return JSON Lines that answer every line of the project with `sense_id`."""
    json_lines = []
    for lemma_progress in project.status():
        for line_id in list_line_ids(project, lemma_progress.lemma):
            json_lines.append(json.dumps({"id": line_id, "senses": [sense_id]}) + "\n")
    return "".join(json_lines)


def build_random_weighted_answers(key_path):
    """Return answers that give each line two senses, weighted 3:1, from random lines of the same item."""
    rng = random.Random(2)
    key_rows = [line.split() for line in key_path.read_text().splitlines()]
    answer_lines = []
    for item, line_id, _ in key_rows:
        item_senses = [sense_id for row_item, _, sense_id in key_rows if row_item == item]
        first_sense, second_sense = rng.sample(item_senses, 2)
        answer_lines.append(f"{item} {line_id} {first_sense}/3 {second_sense}/1\n")
    return "".join(answer_lines)


@pytest.mark.parametrize(
    ("format_name", "suffix"),
    [("senseval", ".key"), ("unified", ".key.txt"), ("jsonl", "l.jsonl"), ("csv", "l.csv"), ("xlsx", ".xlsx")],
)
def test_export_gets_full_credit_against_project_and_itself(tagged_project, tmp_path, format_name, suffix):
    export_path = export_file(tagged_project, tmp_path, format_name, suffix)
    for results in (tagged_project.score(export_path), sensetag.score(export_path, export_path)):
        [system] = results.systems
        assert system.correct == 80
        assert system.lines == 80
        assert system.faults.sentences == []


@pytest.mark.parametrize("grain", ["fine", "mixed", "coarse"])
def test_project_scores_equal_exported_key_scores(tagged_project, tmp_path, write, grain):
    key_path = export_file(tagged_project, tmp_path, "senseval", ".key")
    answer_path = write("s", build_random_weighted_answers(key_path))
    project_results = tagged_project.score(answer_path, grain=grain)
    key_results = sensetag.score(answer_path, key_path, sense_map=key_path.with_suffix(".sensemap"), grain=grain)

    project_recalls = [statistic.value for statistic in project_results.lemmas("s").values()]
    key_recalls = [statistic.value for statistic in key_results.lemmas("s").values()]
    assert project_recalls == approx(key_recalls)
    fine_credit = tagged_project.score(answer_path).systems[0].correct
    exceeds_fine_credit = project_results.systems[0].correct > fine_credit
    assert exceeds_fine_credit == (grain != "fine")


def test_score_selects_partition_that_system_answered(tagged_project, tmp_path, write, cli):
    partition_path = export_file(tagged_project, tmp_path, "senseval", ".test.key", split=True)
    complete_path = write("ones", build_constant_answers(tagged_project, "1"))
    output = cli("score", partition_path, complete_path, "--project", tagged_project.path)
    assert output["part"] == "test"
    assert output["systems"][0]["recall"] == 1
    assert [system["lines"] for system in output["systems"]] == [8, 8]
    assert "Only the test part" in output["notes"][0]
    assert tagged_project.score(partition_path, part="all").systems[0].recall == 0.1


def test_score_uses_and_validates_explicit_split_options(tagged_project, tmp_path, cli):
    answer_path = export_file(tagged_project, tmp_path, "senseval", ".test.key", split=(50, 0, 50), seed=7)
    command = ["score", answer_path, "--project", tagged_project.path]
    assert tagged_project.score(answer_path).systems[0].recall == 1
    assert cli(*command, "--split", "50,0,50", "--seed", 7)["systems"][0]["recall"] == 1
    assert "has no lines" in cli.run_expecting_error(*command, "--split", "50,0,50", "--part", "dev")
    assert "three shares" in cli.run_expecting_error(*command, "--split", "50,50")


def test_score_selects_exported_split_that_matches_answers(tagged_project, tmp_path, write):
    splits = [((50, 0, 50), 7), ((60, 20, 20), 3)]
    key_paths = []
    for percentages, seed in splits:
        directory = tmp_path / str(seed)
        key_paths.append(export_file(tagged_project, directory, "senseval", ".test.key", split=percentages, seed=seed))

    for key_path, split in zip(key_paths, splits, strict=True):
        for results in (tagged_project.score(key_path), tagged_project.score(key_path, part="test")):
            assert results.split == split
            assert results.part == "test"
            assert results.systems[0].recall == 1
    complete_path = write("ones", build_constant_answers(tagged_project, "1"))
    assert tagged_project.score(complete_path, part="test").split == splits[-1]


def test_commonest_sense_is_learned_from_training_partition(tagged_project, tmp_path, write):
    training_path = export_file(tagged_project, tmp_path, "jsonl", ".train.jsonl", split=(30, 0, 70))
    training_records = [json.loads(line) for line in training_path.read_text("utf-8").splitlines()]
    training_ids = [record["id"] for record in training_records if record["lemma"] == "run.v"]
    tagged_project.tag(list_line_ids(tagged_project, "run.v"), "2", "Ann")
    tagged_project.tag(training_ids, "ü", "Ann")
    answer_path = write("s", build_constant_answers(tagged_project, "2"))

    results = tagged_project.score(answer_path, part="test", split=(30, 0, 70))

    baseline_answers = {error.answer for error in results.wrong("commonest") if error.lemma == "run.v"}
    assert baseline_answers == {(("ü", 1),)}
    recalls = [results.lemmas(name)["run.v"].value for name in ("s", "commonest", "first", "random")]
    assert recalls == approx([1, 0, 0, 1 / 6])


def test_upper_bound_includes_disputed_lines_excluded_from_gold(tagged_project, write):
    line_ids = list_line_ids(tagged_project, "café.n")[:10]
    tagged_project.tag(line_ids, "é", "Ann")
    tagged_project.tag(line_ids[:6], "é", "Bo")
    tagged_project.tag(line_ids[6:], "ü", "Bo")
    answer_path = write("s", build_constant_answers(tagged_project, "1"))

    results = tagged_project.score(answer_path)

    system = results.systems[0]
    assert system.lines == 76
    assert system.faults.unscored == 4
    assert system.faults.unknown_ids == ()
    upper_bound = results.bounds[-1]
    assert upper_bound.kind == "upper bound"
    assert upper_bound.recall == 0.6
    assert upper_bound.lines == 10
    assert tagged_project.score(answer_path, grain="coarse").bounds[-1].recall == 1
    assert tagged_project.score(answer_path, policy="union").systems[0].lines == 80


def test_score_resolves_merged_senses_and_release_ignores_later_tags(tagged_project, tmp_path):
    tagged_project.freeze("1.0")
    answer_path = export_file(tagged_project, tmp_path, "senseval", ".key")
    tagged_project.revise("run.v").merge("ü", "é")
    assert tagged_project.score(answer_path).systems[0].recall == 1

    tagged_project.tag(list_line_ids(tagged_project, "run.v"), "U", "Ann")
    assert tagged_project.score(answer_path).systems[0].recall == 0.5
    assert tagged_project.score(answer_path, release="1.0").systems[0].recall == 1


def test_stored_systems_are_added_atomically_overwritten_on_request_and_removed(tagged_project, write, cli):
    project_path = tagged_project.path
    first_path = write("one.jsonl", build_constant_answers(tagged_project, "1"))
    second_path = write("two.jsonl", build_constant_answers(tagged_project, "2"))
    assert cli.run_command("score", "--project", project_path).exit_code == 2
    assert cli("system", "add", project_path, first_path) == {"systems": ["one"]}
    original_scores = tagged_project.score(first_path).systems

    write("one.jsonl", second_path.read_text())
    assert "already has one" in cli.run_expecting_error("system", "add", project_path, second_path, first_path)
    with pytest.raises(SensetagError, match="no line of the gold"):
        tagged_project.add_systems([second_path, write("bad", "x y")])
    assert tagged_project.score().systems == original_scores

    cli("system", "add", project_path, first_path, second_path, "--overwrite")
    assert cli("score", "--project", project_path, "--compare", "ONE", "t")["comparison"]["difference"] == 0

    cli("system", "remove", project_path, "one")
    assert cli("system", "list", project_path) == {"systems": ["two"]}
    assert "The systems are: two" in cli.run_expecting_error("system", "remove", project_path, "one")


def test_estimates_weight_by_inclusion_and_frequency_and_report_coverage(sampled_project, write, cli):
    answer_path = write("s", build_constant_answers(sampled_project, "AZ"))
    output = cli("score", answer_path, "--project", sampled_project.path)

    [system] = output["systems"]
    assert system["recall"] == approx(2 / 5)
    assert system["lexicon"]["value"] == approx(3 / 9)
    assert system["text"]["value"] == approx(1800 / 2100)
    coverage = output["estimates"]
    assert coverage["uncovered"] == ["CZ"]
    assert coverage["lemma_share"] == 0.75
    assert coverage["token_share"] == approx(2100 / 2130)
    assert "not drawn: 1 lemma" in coverage["summary"]


def test_estimates_use_only_tagged_prefix_of_random_order(sampled_project, write):
    lemma = next(lemma_progress.lemma for lemma_progress in sampled_project.status() if lemma_progress.cell == "BZ")
    line_ids = list_line_ids(sampled_project, lemma)
    sampled_project.tag(line_ids[1], [], "Ann")
    answer_path = write("s", "".join(f"{line_id} BZ\n" for line_id in line_ids[2:]))

    estimate = sampled_project.score(answer_path, part="all").estimates.systems[0]

    assert estimate.lexicon.value == 0
    assert estimate.lexicon.lines == 13


def test_estimates_include_ruled_lines_and_baselines(sampled_project, write):
    lemma = next(lemma_progress.lemma for lemma_progress in sampled_project.status() if lemma_progress.cell == "BZ")
    sampled_project.tag(list_line_ids(sampled_project, lemma)[0], "BZ", sensetag.LEAD)

    estimates = sampled_project.score(write("s", build_constant_answers(sampled_project, "AZ"))).estimates

    assert [estimate.name for estimate in estimates.systems] == ["s", "commonest sense"]
    assert estimates.systems[0].lexicon.lines == 16


def test_requested_scheme_overrides_scheme_of_sample(sampled_project, write):
    answer_path = write("s", build_constant_answers(sampled_project, "AZ"))
    grid = Grid(word_class="n", frequency=(12,), polysemy=(), quotas=((0, 0),), lines=((1, 1),))
    assert set(sampled_project.score(answer_path).cell_by_lemma.values()) == {"AZ", "BZ", "CZ"}
    assert set(sampled_project.score(answer_path, scheme=Scheme((grid,))).cell_by_lemma.values()) == {"AZ"}


@pytest.mark.parametrize(("gold", "answer", "expected_credit"), [("1a", "1", 1 / 3), ("1", "1b", 1), ("1a", "1b", 0)])
def test_imported_sense_map_covers_senses_that_no_line_has(blank, write, gold, answer, expected_credit):
    lines_path = write("l.csv", f"{LINE_CSV_HEADER}\np,w.n,a,w,b,Ann,{gold}\n")
    blank.import_files(lines_path, sense_map=write("map", "1a 3 1\n1b 3 1\n"))
    results = blank.score(write("s", f"w.n p {answer}\n"), grain="mixed")
    assert results.systems[0].correct == approx(expected_credit)


def test_agreement_bound_is_charted_but_has_no_answers(tagged_project, write):
    tagged_project.tag(list_line_ids(tagged_project, "run.v")[:4], "2", "Bo")
    results = tagged_project.score(write("s", build_constant_answers(tagged_project, "1")))
    bound_name = "annotators' agreement"

    assert [series.name for series in results.chart("s").series] == ["s", "commonest sense", bound_name]
    assert [series.name for series in results.chart(bound_name).series] == [bound_name, "commonest sense"]
    for first, second in (("s", bound_name), (bound_name, "s")):
        with pytest.raises(SensetagError, match="matches 0 systems"):
            results.compare(first, second)
    with pytest.raises(SensetagError, match="matches 0 systems"):
        results.wrong(bound_name)
