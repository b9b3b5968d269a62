"""Tests of the options for drawing lines: subcorpus, spread, duplicates and reserves."""

from collections import Counter

import pytest

from sensetag import Corpus, Project, SensetagError
from tests.sampling.helpers import TUTORIAL_LEMMA_COUNT, build_single_cell_scheme


def count_lines_by_genre(project, lemma):
    return Counter(row.line.document.metadata["genre"] for row in project.lines(lemma))


def test_sample_restricts_lines_to_subcorpus_and_spreads_them_across_field(project, tmp_path):
    conditions = [("Genre", "NEWS"), ("genre", "fiction")]
    project.revise_scheme(build_single_cell_scheme(TUTORIAL_LEMMA_COUNT, 8), where=conditions)
    scheme_path = tmp_path / "s.toml"
    project.save_scheme(scheme_path)
    assert project.grid(scheme_path).scheme == project.grid().scheme

    corpus_lines = project.corpus().kwic("bank.n", 99).lines
    expected_frequency = sum(line.document.metadata["genre"] in ("news", "fiction") for line in corpus_lines)
    frequencies = {entry.lemma: entry.frequency for entry in project.grid().cells[0].members}
    assert frequencies["bank.n"] == expected_frequency
    project.sample()
    assert set(count_lines_by_genre(project, "bank.n")) <= {"news", "fiction"}

    project.revise_scheme(build_single_cell_scheme(TUTORIAL_LEMMA_COUNT, 20), spread="genre")
    project.sample()
    assert set(count_lines_by_genre(project, "line.n").values()) == {4}


def test_revise_scheme_rejects_unknown_field_or_value(project):
    with pytest.raises(SensetagError, match="values are: business"):
        project.revise_scheme(where=[("genre", "sport")])
    with pytest.raises(SensetagError, match="no year"):
        project.revise_scheme(spread="year")


def test_sample_skips_duplicate_sentences_and_draws_reserves(write, tmp_path):
    sentences = [f"<s>\nw{index % 6}\tJJ\tw\nbank\tNN\tbank\n</s>\n" for index in range(60)]
    corpus = Corpus.index(write("c.vrt", "".join(sentences)), tmp_path / "index")
    dictionary_path = write("d.csv", "lemma,id,gloss\nbank.n,1,x\n")
    with Project.new(tmp_path / "p.sensetag", corpus, dictionary_path) as project:
        project.revise_scheme(build_single_cell_scheme(1, 10), skip_duplicates=True)
        assert project.sample().shortfalls == ["bank.n: 6 of 10 lines; the corpus has no more."]
        assert len({row.line.get_sentence_text() for row in project.lines("bank.n")}) == 6

        project.revise_scheme(skip_duplicates=False, reserves=0.8)
        project.sample()
        sheet = project.sheet("bank.n", "Ann")
        sheet.tag(sheet.lines, ["X"])
        assert len(sheet.lines) == 18
