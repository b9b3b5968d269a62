"""Scores on a gold standard that leaves out many disputed lines."""

import csv
from collections import Counter, defaultdict

import pytest
from pytest import approx

import sensetag
from tests.evaluation.helpers import LINE_CSV_HEADER, format_answers


def import_votes(project, write, votes_by_line_id):
    """Import Ann's and Bo's vote on each line. A line's id is its lemma, a hyphen and a number."""
    rows = [LINE_CSV_HEADER]
    for line_id, votes in votes_by_line_id.items():
        lemma, _, _ = line_id.partition("-")
        for annotator, sense_id in zip(("Ann", "Bo"), votes, strict=True):
            rows.append(f"{line_id},{lemma},{line_id},word,here,{annotator},{sense_id}")
    project.import_files(write("votes.csv", "\n".join(rows)))


@pytest.fixture
def answer_path(blank, write):
    """Ann always says a. Bo says a on 20 lines and b on 20, and the system differs from Bo on 2 of the first 20."""
    import_votes(blank, write, {f"w.n-{index}": ("a", "a" if index < 20 else "b") for index in range(40)})
    return write("system", format_answers({f"w.n-{index}": "a" if index < 18 else "b" for index in range(40)}))


def test_comparison_is_undecided_if_rulings_can_reverse_it(blank, answer_path, cli, tmp_path):
    output = cli("score", answer_path, "--project", blank.path, "--compare", "system", "commonest")
    assert output["systems"][0]["recall"] == 0.9
    assert output["systems"][0]["with_disputed"] == {"low": 18 / 40, "high": 38 / 40}
    assert output["bounds"][0]["with_disputed"] == {"low": 20 / 40, "high": 1}
    assert output["comparison"]["with_disputed"] == {"low": -22 / 40, "high": 18 / 40}
    assert "disagree on 20 lines (50%)" in output["notes"][0]

    results = blank.score(answer_path)
    assert results.summary.endswith("Left out as disputed: 20 lines (50%).")
    assert results.compare("system", "commonest").summary.endswith("so neither is shown to be better.")
    blank.add_systems(answer_path)
    assert "45.0–95.0%" in blank.report(tmp_path / "report.html").read_text("utf-8")


def test_system_that_answered_only_gold_lines_has_no_range(blank, answer_path, write):
    results = blank.score(write("gold_only", format_answers({f"w.n-{index}": "a" for index in range(20)})))
    assert results.systems[0].with_disputed is None
    assert results.compare("gold_only", "commonest").summary.endswith("only for lines on which annotators agree.")


def test_rulings_remove_warning(blank, answer_path):
    blank.tag([f"w.n-{index}" for index in range(20, 40)], "b", sensetag.LEAD)
    results = blank.score(answer_path)
    assert results.systems[0].recall == 38 / 40
    assert results.systems[0].with_disputed is None
    assert results.notes == []


def test_masc_ranges_contain_scores_after_adjudication(data, blank, write):
    ratings_by_line_id = defaultdict(list)
    for path in sorted((data / "masc-amt-senses/munged").glob("*.tsv")):
        for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t"):
            ratings_by_line_id[f"{path.stem.replace('-', '.')}-{row['item']}"].append(row["rating"])
    import_votes(blank, write, {line_id: ratings[:2] for line_id, ratings in ratings_by_line_id.items()})
    blank.add_systems(write("third", format_answers({key: ratings[2] for key, ratings in ratings_by_line_id.items()})))
    before = blank.score()
    assert before.compare("third", "commonest").summary.endswith("so neither is shown to be better.")

    line_ids_by_ruling = defaultdict(list)
    for line_id, (first, second, _, *others) in ratings_by_line_id.items():
        if first != second:
            [(ruling, _)] = Counter(others).most_common(1)
            line_ids_by_ruling[line_id.partition("-")[0], ruling].append(line_id)
    for (_, ruling), line_ids in line_ids_by_ruling.items():
        blank.tag(line_ids, ruling, sensetag.LEAD)
    after = blank.score()

    assert [after.systems[0].recall, after.bounds[0].recall] == approx([0.695, 0.593], abs=0.001)
    for score_before, score_after in ((before.systems[0], after.systems[0]), (before.bounds[0], after.bounds[0])):
        assert score_before.with_disputed.low < score_after.recall < score_before.with_disputed.high
