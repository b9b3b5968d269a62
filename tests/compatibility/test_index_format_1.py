"""An index of format 1, and a project that 0.2.0 drew from it, whose lines have *in dem* for the source's *im*.

The fixture also has the source, a dictionary, and the project's exports with and without text.
"""

import json
import zipfile
from pathlib import Path

import pytest

from sensetag import Corpus, Project

FIXTURE_PATH = Path(__file__).parents[1] / "released/index-format-1.zip"
LEMMA = "garten.n"
LINE_IDS = ["de:17", "de:29", "de:5"]


@pytest.fixture
def directory(tmp_path):
    with zipfile.ZipFile(FIXTURE_PATH) as archive:
        archive.extractall(tmp_path)
    return tmp_path


@pytest.fixture
def reindexed_corpus(directory):
    return Corpus.index(directory / "de.conllu", directory / "new.index", language="de")


def list_line_ids(project):
    return sorted(row.line.id for row in project.lines(LEMMA))


def test_index_of_format_1_is_searchable(directory):
    assert json.loads((directory / "de.index/sensetag-index.json").read_text())["format"] == 1
    corpus = Corpus(directory / "de.index")
    [line] = corpus.kwic("Wald").lines
    assert line.get_sentence_text() == "Ben sitzt in dem Wald."
    assert corpus.kwic("in dem").hits == 5


def test_reindexed_corpus_has_the_stored_lines(directory, reindexed_corpus):
    assert reindexed_corpus.kwic("Wald").lines[0].get_sentence_text() == "Ben sitzt im Wald."
    with Project(directory / "de.sensetag") as project:
        project.attach(reindexed_corpus)
        project.sample()
        assert list_line_ids(project) == LINE_IDS
        report = project.export("jsonl", directory / "out", standoff=True)
    old_records = map(json.loads, (directory / "standoff/de.standoff.jsonl").read_text().splitlines())
    new_records = map(json.loads, report.files[0].read_text().splitlines())
    assert [record | {"token_spans": ""} for record in old_records] == list(new_records)


@pytest.mark.parametrize("export_name", ["standoff/de.standoff.jsonl", "text/de.jsonl"])
def test_released_export_matches_lines_from_reindexed_corpus(directory, reindexed_corpus, export_name):
    with Project.new(directory / "new.sensetag", reindexed_corpus, directory / "d.csv") as project:
        project.pin(LEMMA, "required")
        project.sample()
        report = project.import_files(directory / export_name, "Ann")
        assert report.tags == len(LINE_IDS)
        assert list_line_ids(project) == LINE_IDS
