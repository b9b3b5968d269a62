"""No result depends on the annotators' names."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from sensetag import Project
from sensetag.collaboration.methods.agreement_measures import build_agreement_report
from sensetag.collaboration.methods.dawid_skene import fit_dawid_skene
from sensetag.collaboration.methods.ratings import LemmaRatings
from sensetag.dominance.methods.random_sample import select_majority_sense
from sensetag.records.tags import TYPED, Tag

NAMES = ["Ann", "Bo", "Cy", "Di"]
LEMMAS = ["bank.n", "crane.n", "seal.n"]
SENSES = ["a", "b", "c"]
LINE_COUNT = 14


def create_project(directory):
    senses_path = directory / "senses.csv"
    sense_rows = [f"{lemma},{sense},gloss {sense}\n" for lemma in LEMMAS for sense in SENSES]
    senses_path.write_text("lemma,sense,gloss\n" + "".join(sense_rows))
    lines_path = directory / "lines.csv"
    line_rows = [
        f"{lemma}-{index},{lemma},number {index},{lemma[:-2]},today,g{index % 2}\n"
        for lemma in LEMMAS
        for index in range(LINE_COUNT)
    ]
    lines_path.write_text("id,lemma,left,keyword,right,genre\n" + "".join(line_rows))
    project = Project.new(directory / "p.sensetag", inventory=senses_path)
    project.import_files(lines_path)
    return project


def list_assigned_ids(project, names):
    return [[[line.id for line in project.sheet(lemma, name).lines] for lemma in LEMMAS] for name in names]


def compute_results(directory, names, seed):
    """Deal, tag at random and refer. Return every result, with each annotator's index instead of their name."""
    generator = random.Random(seed)
    results = {}
    with create_project(directory) as project:
        project.assign(names, "twice")
        results["dealt"] = list_assigned_ids(project, names)
        for step in ("referred", "exhausted"):
            for name, ids_by_lemma in zip(names, list_assigned_ids(project, names), strict=True):
                for line_ids in filter(None, ids_by_lemma):
                    senses = generator.choices(SENSES, k=len(line_ids))
                    for sense in sorted(set(senses)):
                        selected_ids = [
                            line_id for line_id, label in zip(line_ids, senses, strict=True) if label == sense
                        ]
                        project.tag(selected_ids, sense, name)
            results[f"dominance {step}"] = project.analyse().points
            results[step] = (project.refer_disputes(), list_assigned_ids(project, names))
        study = project.agreement()
        results["agreement"] = (study.report.overall, study.report.lemmas, study.merges)
        results["pairs"] = {frozenset(map(names.index, pair)): row for pair, row in study.report.pairs.items()}
        results["reliability"] = {names.index(row.annotator): row.accuracy for row in study.reliability}
        results["advice"] = [[row.proposal for row in project.disputes(lemma).rows()] for lemma in LEMMAS]
        results["profiles"] = [project.profile(lemma).profile for lemma in LEMMAS]
        results["domains"] = project.domains("genre").study
        results["checks"] = project.draw_spot_check(3)
        project.assign(names[1:], "share")
        results["dealt again"] = list_assigned_ids(project, names)
    return results


@settings(max_examples=4)
@given(names=st.permutations(NAMES).filter(lambda names: names != NAMES), seed=st.integers(0, 1000))
def test_permuting_names_changes_no_result(tmp_path_factory, names, seed):
    expected = compute_results(tmp_path_factory.mktemp("sorted"), NAMES, seed)
    assert compute_results(tmp_path_factory.mktemp("permuted"), names, seed) == expected


@given(names=st.permutations(NAMES), seed=st.integers(0, 1000))
def test_estimates_are_identical_even_if_every_line_is_a_tie(names, seed):
    generator = random.Random(seed)
    labels_by_line = [generator.sample("abcd", 4) for _ in range(12)]

    def build_ratings(annotators):
        rows = [
            (f"line-{index}", annotator, (label,), TYPED)
            for index, labels in enumerate(labels_by_line)
            for annotator, label in zip(annotators, labels, strict=True)
        ]
        return LemmaRatings("bank.n", rows)

    assert fit_dawid_skene(build_ratings(names)).lines == fit_dawid_skene(build_ratings(NAMES)).lines
    expected = build_agreement_report([build_ratings(NAMES)], {}).overall
    assert build_agreement_report([build_ratings(names)], {}).overall == expected


def test_renaming_an_annotator_leaves_dominance_unchanged(tmp_path):
    with create_project(tmp_path) as project:
        line_ids = [row.line.id for row in project.lines("bank.n")]
        project.tag(line_ids, "a", "Ann")
        project.tag(line_ids[::2], "b", "Bo")
        project.tag(line_ids[1::2], "c", "Bo")
        expected = project.analyse().points
        project.rename_annotator("Ann", "Zoe")
        assert project.analyse().points == expected


def test_tie_favours_no_sense_and_survives_renumbering():
    line_ids = [f"d:{index}" for index in range(1000)]
    tags = [Tag(senses=("1",)), Tag(senses=("2",))]
    labels = [select_majority_sense(tags, line_id, {}) for line_id in line_ids]
    assert 450 < labels.count("1") < 550
    swapped_ids = {"1": "2", "2": "1"}
    assert [swapped_ids[select_majority_sense(tags, line_id, swapped_ids)] for line_id in line_ids] == labels
