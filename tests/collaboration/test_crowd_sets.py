"""Agreement on published human annotations, imported through a line table."""

import pytest

from benchmarks import crowd_sets
from benchmarks.agreement import compute_nltk_statistics, write_line_table
from tests.collaboration.helpers import MASC_REFERENCE_STATISTICS, summarize_lemma_statistics


def test_imported_masc_matches_reference(data, blank, tmp_path):
    blank.import_files(write_line_table(crowd_sets.read_masc_rows(data), tmp_path / "masc.csv"))
    assert summarize_lemma_statistics(blank.agreement().report) == MASC_REFERENCE_STATISTICS


def test_imported_erk_multi_sense_labels_match_nltk(data, blank, tmp_path):
    rows = crowd_sets.read_erk_rows(data)
    import_report = blank.import_files(write_line_table(rows, tmp_path / "erk.csv"))
    assert import_report.tags == len(rows)

    study = blank.agreement()
    expected = compute_nltk_statistics(crowd_sets.group_ratings_by_lemma(rows), has_label_sets=True)
    assert study.report.lemmas.keys() == expected.keys()
    for lemma, statistics in study.report.lemmas.items():
        assert (statistics.observed, statistics.alpha) == pytest.approx(expected[lemma])
    assert len(study.report.pairs) == 28
    assert len(study.reliability) == 8
    assert all("would raise" in study.describe(merge) for merge in study.merges)

    for lemma in expected:
        sheet = blank.disputes(lemma)
        sheet.accept(sheet.lines)
    assert blank.gold_counts().gold == len({row.id for row in rows})
