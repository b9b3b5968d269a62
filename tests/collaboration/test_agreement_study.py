"""The object that `Project.agreement` returns."""

import pytest

from sensetag import Project, SensetagError
from tests.support.teams import BANK, CRANE

LINE_TABLE_HEADER = "lemma,left,keyword,right,annotator,sense\n"


def test_study_reports_merges_confusion_and_coarse_agreement(project, line_ids):
    study = project.agreement()
    overall = study.report.overall
    assert (overall.items, overall.labels, overall.observed) == (10, 20, pytest.approx(0.6))
    assert study.describe(study.merges[0]) == "bank.n: merging senses 1 and 2 would raise agreement from 60% to 90%"
    assert set(study.confusion("bank").get_line_ids("river", "money")) == {line_ids[2], line_ids[4], line_ids[7]}
    with pytest.raises(SensetagError, match="tagged twice"):
        study.confusion(CRANE)
    project.revise(BANK).nest("store", "money")
    assert project.agreement(coarse=True).report.overall.observed == pytest.approx(0.7)


def test_study_names_label_missing_from_dictionary(write, tmp_path):
    dictionary_path = write("d.csv", "lemma,id,gloss\nbat.n,club,a club\nbat.n,animal,an animal\n")
    lines_path = write("l.csv", LINE_TABLE_HEADER + "bat.n,a,bat,,Ann,club\nbat.n,a,bat,,Bo,wink\n")
    with Project.new(tmp_path / "p.sensetag", inventory=dictionary_path) as project:
        project.import_files(lines_path)
        study = project.agreement()
        assert "from 0% to 100%" in study.describe(study.merges[0])
        assert set(study.confusion("bat.n").senses) <= set(study.get_sense_labels("bat.n"))


def test_describe_quotes_numeric_sense_ids(blank, write):
    blank.import_files(write("l.csv", LINE_TABLE_HEADER + "bat.n,a,bat,,Ann,2\nbat.n,a,bat,,Bo,7\n"))
    study = blank.agreement()
    assert "senses “2” and “7”" in study.describe(study.merges[0])
