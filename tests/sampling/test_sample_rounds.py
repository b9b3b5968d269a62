"""Tests of drawing a sample, topping it up and overriding its lemmas."""

import shutil
from collections import Counter
from statistics import fmean

import pytest

from sensetag import Grid, Project, Scheme, SensetagError
from sensetag.errors import Cancelled
from tests.sampling.helpers import TUTORIAL_LEMMA_COUNT, build_single_cell_scheme, get_line_ids, get_sampled_lemmas


@pytest.fixture
def brown_project(brown, tmp_path):
    with Project.new(tmp_path / "b.sensetag", brown, "wordnet") as project:
        yield project


def build_two_band_scheme(top_band_size, quotas):
    grid = Grid(word_class="all", frequency=(top_band_size,), polysemy=(), quotas=(quotas,), lines=((1, 1),))
    return Scheme((grid,))


def test_default_scheme_has_no_shortfall_on_brown_corpus(brown_project):
    grid = brown_project.grid()
    sample = brown_project.sample(1)
    line_counts = [row.lines for row in sample.lemmas]
    assert not sample.shortfalls
    assert len(sample.lemmas) > 180
    assert min(line_counts) >= 40
    assert sum(line_counts) == grid.total_lines
    assert sum(row.lines for row in brown_project.status()) == grid.total_lines


def test_sample_reports_every_shortfall(brown_project):
    grid = brown_project.grid("kilgarriff-1997")
    sample = brown_project.sample(1, "kilgarriff-1997")
    drawn_counts = Counter(row.cell for row in sample.lemmas)
    underfilled_cells = [cell.name for cell in grid.cells if drawn_counts[cell.name] < cell.quota]
    assert underfilled_cells
    assert [message[:2] for message in sample.shortfalls] == underfilled_cells
    for row in sample.lemmas:
        assert row.lines == grid.get_cell(row.cell).lines_per_lemma


def test_sample_is_determined_by_seed(project):
    def draw_line_ids(seed):
        project.sample(seed, build_single_cell_scheme(TUTORIAL_LEMMA_COUNT, 10))
        return get_line_ids(project, "bank.n")

    line_ids = draw_line_ids(5)
    assert draw_line_ids(6) != line_ids
    assert draw_line_ids(5) == line_ids
    assert len(set(line_ids)) == 10


def test_sample_from_frequency_list_needs_no_dictionary(write, tmp_path):
    frequency_path = write("f.csv", "lemma,frequency\nhus,900\nbil,40\n")
    with Project.new(tmp_path / "p.sensetag", frequencies=frequency_path) as project:
        sample = project.sample(1, build_single_cell_scheme(2, 100))
        assert get_sampled_lemmas(sample) == {"hus"}
        assert project.info().lemmas == 0


def test_redraw_keeps_tagged_lemmas_and_adds_missing_lines(project):
    project.sample(1, build_single_cell_scheme(TUTORIAL_LEMMA_COUNT, 5))
    initial_ids = get_line_ids(project, "bank.n")
    project.tag(initial_ids[0], "money", "Ann")

    project.sample(1, build_single_cell_scheme(TUTORIAL_LEMMA_COUNT, 12))
    line_ids = get_line_ids(project, "bank.n")
    assert line_ids[:5] == initial_ids
    assert len(line_ids) == 12

    sample = project.sample(2, build_single_cell_scheme(1, 90))
    assert "bank.n" in sample.kept
    assert "crane.n" not in [row.lemma for row in project.status()]
    assert project.lines("bank.n", "Ann")[0].tag.senses == ("money",)


def test_cancelled_draw_rolls_back(project):
    def cancel_halfway(stage, proportion):
        if proportion > 0.5:
            raise Cancelled

    initial_status = project.status()
    with pytest.raises(Cancelled):
        project.sample(9, build_single_cell_scheme(TUTORIAL_LEMMA_COUNT, 3), progress=cancel_halfway)
    assert project.status() == initial_status


def test_missing_index_prevents_sampling_but_not_tagging_or_export(project, tmp_path):
    moved_index = tmp_path / "elsewhere"
    shutil.move(project.path.with_suffix(".index"), moved_index)
    with project._workspace.write_transaction() as db:
        db.execute("""UPDATE settings SET value = json_set(value, '$.places[1]', 'gone') WHERE key = 'corpus'""")

    project.tag(get_line_ids(project, "bank.n")[0], "money", "Ann")
    assert project.export("jsonl", tmp_path / "out").lines > 1
    with pytest.raises(SensetagError, match="locate it again"):
        project.sample()

    project.attach(corpus=moved_index)
    assert project.sample().lemmas


def test_top_up_keeps_lemmas_and_lines_with_another_seed(project):
    initial_sample = project.sample(1, build_single_cell_scheme(3, 5))
    initial_lemmas = get_sampled_lemmas(initial_sample)
    initial_ids_by_lemma = {lemma: get_line_ids(project, lemma) for lemma in initial_lemmas}

    sample = project.sample(99, build_single_cell_scheme(8, 12), top_up=True)

    assert initial_lemmas < get_sampled_lemmas(sample)
    assert {row.inclusion for row in sample.lemmas} == {8 / 17}
    for lemma, initial_ids in initial_ids_by_lemma.items():
        line_ids = get_line_ids(project, lemma)
        assert line_ids[: len(initial_ids)] == initial_ids
        assert len(set(line_ids)) == max(12, len(initial_ids))
    assert [len(sampling_round.lemmas) for sampling_round in project.rounds()[-2:]] == [3, 8]


def test_inclusion_probabilities_give_unbiased_totals_after_bands_change(write, tmp_path):
    frequencies = {f"w{rank}": 1000 - 9 * rank for rank in range(100)}
    csv_rows = [f"{lemma},{frequency}\n" for lemma, frequency in frequencies.items()]
    frequency_path = write("f.csv", "lemma,frequency\n" + "".join(csv_rows))
    initial_scheme = build_two_band_scheme(20, quotas=(10, 10))
    revised_scheme = build_two_band_scheme(60, quotas=(30, 12))

    estimates = []
    with Project.new(tmp_path / "p.sensetag", frequencies=frequency_path) as project:
        for seed in range(25):
            project.sample(seed, initial_scheme)
            sample = project.sample(seed, revised_scheme, top_up=True)
            estimates.append(sum(frequencies[row.lemma] / row.inclusion for row in sample.lemmas))
    assert fmean(estimates) == pytest.approx(sum(frequencies.values()), rel=0.015)


def test_overrides_update_sample_and_are_logged(project):
    drawn_lemmas = get_sampled_lemmas(project.sample(1, build_single_cell_scheme(4)))
    pinned_lemma = min(project.grid().cell_by_lemma.keys() - drawn_lemmas)
    replaced_lemma, excluded_lemma = sorted(drawn_lemmas)[:2]

    sample = project.pin(pinned_lemma.upper(), "asked for")
    expected_probabilities = dict.fromkeys(drawn_lemmas, 4 / 16) | {pinned_lemma: None}
    assert {row.lemma: row.inclusion for row in sample.lemmas} == expected_probabilities
    assert len(project.lines(pinned_lemma)) >= 10

    sample = project.replace(replaced_lemma, "mostly mistagged")
    assert len(sample.added) == 1
    assert len(sample.lemmas) == 5
    assert replaced_lemma not in get_sampled_lemmas(sample)
    assert {row.inclusion for row in sample.lemmas} == {4 / 15, None}

    expected_lemmas = get_sampled_lemmas(sample) - {excluded_lemma}
    assert get_sampled_lemmas(project.exclude(excluded_lemma, "a name")) == expected_lemmas

    redrawn_lemmas = get_sampled_lemmas(project.sample(2, build_single_cell_scheme(TUTORIAL_LEMMA_COUNT)))
    assert pinned_lemma in redrawn_lemmas
    assert redrawn_lemmas.isdisjoint({replaced_lemma, excluded_lemma})

    project.release(replaced_lemma, "retagged")
    assert replaced_lemma in get_sampled_lemmas(project.sample(top_up=True))

    logged_overrides = [(override.kind, override.reason) for override in project.choices()]
    assert logged_overrides[:2] == [("pin", "asked for"), ("replace", "mostly mistagged")]
    round_kinds = [sampling_round.kind for sampling_round in project.rounds()]
    assert round_kinds[1:] == ["draw", "pin", "replace", "exclude", "draw", "release", "top-up"]

    with pytest.raises(SensetagError, match="not on the grid"):
        project.replace("zebra", "x")
    with pytest.raises(SensetagError, match="not drawn at random"):
        project.replace(pinned_lemma, "x")
    with pytest.raises(SensetagError, match="reason"):
        project.replace(replaced_lemma, " ")


def test_exclude_keeps_tags(project):
    initial_tags = [row.tag for row in project.lines("bark.n")]
    assert project.exclude("bark.n", "too easy").kept == ["bark.n"]
    assert [row.tag for row in project.lines("bark.n")] == initial_tags
    assert project.get_lemma_states()["bark.n"] == "excluded"
