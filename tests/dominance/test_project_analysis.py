"""The dominance analysis of a project, through the API."""

import random
from itertools import product
from statistics import fmean

import pytest

import sensetag
from tests.support.nltk_packages import build_line_table


@pytest.fixture
def sheet(project):
    return project.sheet("bank.n", "Ann")


def get_bank_point(project, **options):
    points = project.dominance(lemmas=["bank"], **options)
    return points[0] if points else None


def test_dominance_counts_only_the_tagged_prefix(project, sheet):
    sheet.tag(sheet.lines[10:30], ["store"])
    assert get_bank_point(project) is None
    sheet.tag(sheet.lines[:3], ["money"])
    sheet.tag(sheet.lines[3:4], ["river", "money"])
    sheet.tag(sheet.lines[4:5], ["U"])
    point = get_bank_point(project)
    assert (point.lemma, point.lines, point.senses, point.observed, point.finished) == ("bank.n", 4, 2, 0.75, False)
    assert point.expected == pytest.approx(sensetag.model(4, 2).expected)


def test_dominance_counts_all_lines_of_a_finished_lemma(project, sheet):
    sheet.tag(sheet.lines, ["money"])
    point = get_bank_point(project)
    assert (point.lines, point.senses, point.observed, point.finished) == (45, 1, 1.0, True)
    assert point.expected == pytest.approx(1)


def test_dominance_excludes_a_prefix_accepted_from_a_rule(project, sheet):
    excluded_line = sheet.lines[9]
    next_word = excluded_line.words[excluded_line.stop]
    sheet.add_rule(f'@[] [word!="{next_word}"]', "money")
    change = sheet.accept_rule()
    assert sheet.lines[0].id in change.tags
    assert get_bank_point(project) is None


def test_dominance_uses_the_majority_unless_an_annotator_is_passed(project, sheet):
    for annotator, sense in (("Ann", "money"), ("Bo", "river"), ("Cy", "river")):
        project.tag(sheet.lines[0].id, sense, annotator)
    project.tag(sheet.lines[1].id, "river", "Ann")
    assert get_bank_point(project).observed == 1.0
    assert get_bank_point(project, annotator="Ann").observed == 0.5


def test_corpus_spectrum_equals_the_spectrum_of_the_project_index(project):
    [corpus_point] = project.dominance("corpus", lemmas=["bark"])
    [index_point] = project.dominance(project.corpus().path, lemmas=["bark"])
    [bnc_point] = project.dominance(lemmas=["bark"])
    assert corpus_point.expected == index_point.expected
    assert index_point.expected != bnc_point.expected


def generate_cued_rows():
    """Generate 40 lemmas of 80 lines. Sense 2 has probability 0.4, and 90% of its lines contain `cue`."""
    generator = random.Random(1)
    rows = []
    for lemma_index, line_index in product(range(40), range(80)):
        is_minority_sense = generator.random() < 0.4
        has_cue = is_minority_sense and generator.random() < 0.9
        right_context = "cue" if has_cue else "b"
        sense = 2 if is_minority_sense else 1
        rows.append(f"w{lemma_index}.n,{lemma_index}-{line_index},a,w,{right_context},Key,{sense}")
    return rows


def copy_missing_tags(key_sheet, sheet, line_count):
    """Copy the tags of `key_sheet` to the untagged lines among the first `line_count` of `sheet`."""
    untagged_lines = [line for line in key_sheet.lines[:line_count] if not sheet.get_tag(line).senses]
    for sense in "12":
        if sense_lines := [line for line in untagged_lines if key_sheet.get_tag(line).senses == (sense,)]:
            sheet.tag(sense_lines, [sense])


def test_estimate_is_unbiased_if_a_rule_is_accepted_first(blank, write):
    """Sense 1 has 60% of the lines. A rule that matches only sense 2 is accepted before any line is read."""
    blank.import_files(write("lines.csv", build_line_table(*generate_cued_rows())))
    naive_estimates = []
    prefix_estimates = []
    for row in blank.status():
        sheet = blank.sheet(row.lemma, "Ann")
        key_sheet = blank.sheet(row.lemma, "Key")
        sheet.add_rule('@[] "cue"', "2")
        sheet.accept_rule()
        copy_missing_tags(key_sheet, sheet, line_count=30)
        naive_estimates.append(sheet.count_senses()["1"] / sheet.tagged_count)
        profile = blank.profile(row.lemma, "Ann").profile
        proportion_by_sense = {proportion.sense: proportion.share for proportion in profile.shares}
        prefix_estimates.append(proportion_by_sense["1"])
    assert fmean(naive_estimates) < 0.42
    assert fmean(prefix_estimates) == pytest.approx(0.6, abs=0.04)
    assert all(22 <= point.lines <= 30 for point in blank.dominance(annotator="Ann"))


def test_recompute_lemmas_matches_a_new_analysis(project, sheet):
    stale_analysis = project.analyse()
    sheet.tag(sheet.lines[:9], ["money"])
    project.tag([row.line.id for row in project.lines("bark.n")], [], "Tutorial")
    expected_points = project.dominance()
    assert stale_analysis.recompute_lemmas(["bank.n", "bark.n"]).points == expected_points
    assert stale_analysis.points != expected_points


def test_monosemy_report_counts_unassignable_lines_and_added_senses(project):
    sheet = project.sheet("kettle.n", "Tutorial")
    sheet.add_sense("a hollow left by ice")
    added_sense_id = sheet.senses[-1].id
    for line, label in zip(sheet.lines[:3], ["U", added_sense_id, "P"], strict=True):
        sheet.tag([line], [label])
    report = project.analyse().monosemous
    assert report.lemmas == [("kettle.n", 15, 2)]
    assert report.share == 2 / 15


@pytest.mark.parametrize("view", ["lines", "senses", "residuals"])
def test_chart_rows_contain_the_plotted_values(project, view):
    analysis = project.analyse()
    chart = analysis.chart(view, sensetag.Layers(semcor=True))
    rows = chart.to_rows()
    plotted_values = {row["lemma"]: row[chart.y.title] for row in rows if row["lemma"]}
    if view == "residuals":
        expected_values = {point.lemma: point.observed - point.expected for point in analysis.points}
    else:
        expected_values = {point.lemma: point.observed for point in analysis.points}
    assert plotted_values == pytest.approx(expected_values)
    assert {row["series"].split(",")[0] for row in rows} == {"Model", "Lemmas", "Mean", "SemCor"}
