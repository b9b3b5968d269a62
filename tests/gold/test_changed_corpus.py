"""Stand-off and silver exports after a changed corpus is attached."""

import pytest

from sensetag import Corpus, Project
from tests.gold.export_contents import read_export_bytes, read_json_lines

SENTENCE_COUNT = 400
LEMMA = "bank.n"


def build_words(index):
    return ["Visitor", f"v{index}", "saw", "the", "bank", "near", f"town{index}", f"on{index}", f"day{index}", "."]


@pytest.fixture
def index_sentences(write, tmp_path):
    def index_corpus(name, sentences):
        rows = ['<text id="d">']
        for words in sentences:
            rows += ["<s>", *(f"{word}\t{'NN' if word == 'bank' else 'DT'}\t{word}" for word in words), "</s>"]
        return Corpus.index(write(f"{name}/c.vrt", "\n".join([*rows, "</text>"])), tmp_path / f"{name}.index")

    return index_corpus


@pytest.fixture
def tagged_project(index_sentences, write, tmp_path):
    corpus = index_sentences("original", map(build_words, range(SENTENCE_COUNT)))
    dictionary_path = write("d.csv", "lemma,id,gloss\nbank.n,1,money\nbank.n,2,river\n")
    with Project.new(tmp_path / "p.sensetag", corpus, dictionary_path) as project:
        project.pin(LEMMA, "required")
        project.sample()
        project.tag([row.line.id for row in project.lines(LEMMA)], "1", "Ann")
        yield project


def get_sentence_index(line):
    return int(line.words[line.start - 3].removeprefix("v"))


def attach_changed_corpus(project, index_sentences):
    """Add a sentence at the start, and edit the first line's sentence. Return that line and the corpus's words."""
    edited_line = project.lines(LEMMA)[0].line
    sentences = [build_words(index) for index in [SENTENCE_COUNT, *range(SENTENCE_COUNT)]]
    sentences[get_sentence_index(edited_line) + 1][0] = "Tourist"
    project.attach(index_sentences("changed", sentences))
    return edited_line, [word for words in sentences for word in words]


def test_standoff_positions_are_those_of_the_attached_corpus(tagged_project, index_sentences, tmp_path):
    tagged_project.freeze("1")
    release_contents = read_export_bytes(tagged_project.export("csv", tmp_path / "a", standoff=True, release="1"))
    edited_line, corpus_words = attach_changed_corpus(tagged_project, index_sentences)

    report = tagged_project.export("jsonl", tmp_path / "out", standoff=True)
    token_by_line_id = {record["id"]: record["token"] for record in read_json_lines(report.files[0])}
    assert token_by_line_id.pop(edited_line.id) is None
    assert "no position for 1 line " in report.notes[0]
    for row in tagged_project.lines(LEMMA)[1:]:
        assert corpus_words[token_by_line_id[row.line.id] - 4] == f"v{get_sentence_index(row.line)}"
    later_report = tagged_project.export("csv", tmp_path / "b", standoff=True, release="1")
    assert read_export_bytes(later_report) == release_contents


def test_silver_omits_moved_and_edited_project_sentences(tagged_project, index_sentences, tmp_path):
    attach_changed_corpus(tagged_project, index_sentences)
    tagged_project.sheet(LEMMA, "Ann").add_rule("@[]", "1")
    records = read_json_lines(tagged_project.export_silver(tmp_path, "Ann").files[0])
    lines_by_id, _ = tagged_project.get_lines_and_senses(LEMMA)
    silver_words = {word for record in records for word in record["text"].split()}
    assert len(records) == SENTENCE_COUNT + 1 - len(lines_by_id)
    assert silver_words.isdisjoint(f"v{get_sentence_index(line)}" for line in lines_by_id.values())
    assert lines_by_id.keys().isdisjoint(record["id"] for record in records)
