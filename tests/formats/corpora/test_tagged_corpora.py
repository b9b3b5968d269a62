"""Test the readers of word/TAG text, CoNLL-U and SemCor, and compare token counts with real corpora."""

import re
import zipfile

import pytest

from sensetag import Corpus, SensetagError
from sensetag.errors import MissingDataError


def format_conllu_row(word_id, form, lemma, tag, misc="_"):
    return "\t".join([word_id, form, lemma, tag, "_", "_", "_", "_", "_", misc]) + "\n"


def count_matching_lines(pattern, paths):
    return sum(len(re.findall(pattern, path.read_text("utf-8"), re.MULTILINE)) for path in paths)


def test_tagged_text_requires_wordnet_only_for_english(index_text, no_public_data):
    text = "Dogs/NNS bark/VBP ./.\n"
    with pytest.raises(MissingDataError, match="sensetag data --download"):
        index_text(text, "c.txt")
    assert index_text(text, "c.txt", language="und").frequencies() == [("bark.v", 1), ("dogs.n", 1)]


@pytest.mark.parametrize(
    "text",
    [
        "The/DT geese/NNS were/VBD planed/VBN faster/RBR by/IN Banks/NNP",
        "The/at geese/nns-tl were/bed planed/vbn faster/rbr by/in Banks/np",
        "The_AT0 geese_NN2 were_VBD planed_VVN-VVD faster_AV0 by_PRP Banks_NP0",
        "The/DET geese/NOUN were/VERB planed/VERB faster/ADV by/ADP Banks/PROPN",
    ],
    ids=["penn", "brown", "claws-c5", "universal"],
)
def test_tagged_text_is_lemmatized_for_each_tagset(data, index_text, text):
    lemmas = [lemma for lemma, _ in index_text(text, "c.txt").frequencies()]
    assert [lemma for lemma in lemmas if not lemma.endswith(".r")] == ["be.v", "goose.n", "plane.v"]
    assert len(lemmas) == 4


def test_tagged_text_reads_brown_corpus(brown):
    assert (brown.token_count, brown.sentence_count, brown.document_count) == (1_161_192, 57_340, 500)
    assert brown.tagset == "Brown"
    assert brown.frequencies(1)[0].lemma == "be.v"
    assert brown.kwic('"Fulton"').lines[0].document == ("ca01", {"genre": "news"})


def test_conllu_excludes_ranges_and_empty_nodes_and_reports_malformed_row(index_text):
    rows = [
        format_conllu_row("1", "I", "I", "PRON"),
        format_conllu_row("2-3", "can't", "_", "_"),
        format_conllu_row("2", "ca", "can", "AUX"),
        format_conllu_row("3", "n't", "not", "PART"),
        format_conllu_row("3.1", "go", "go", "VERB"),
        format_conllu_row("4", "swim", "swim", "VERB", misc="SpaceAfter=No"),
        format_conllu_row("5", "!", "!", "PUNCT"),
    ]
    sentence = "".join(rows) + "\n"
    corpus = index_text(f"# newdoc id = d1\n{sentence}", "c.conllu")
    [line] = corpus.kwic("swim.v").lines
    assert (corpus.token_count, line.id, line.text) == (5, "d1:4", "I can't swim!")
    with pytest.raises(SensetagError, match=r"c\.conllu, line 9:"):
        index_text(f"{sentence}1\tbroken\n", "c.conllu")


@pytest.mark.parametrize("directory_name", ["conllu-en-ewt", "conllu-ud-valid"])
def test_conllu_token_count_equals_word_row_count(data, tmp_path, directory_name):
    directory = data / directory_name
    word_row_count = count_matching_lines(r"^\d+\t", directory.glob("*.conllu"))
    assert Corpus.index(directory, tmp_path / "index").token_count == word_row_count


def test_semcor_token_count_equals_element_count(data, tmp_path):
    archive_path = data / "nltk_data/corpora/semcor.zip"
    with zipfile.ZipFile(archive_path) as archive:
        contents = [archive.read(name) for name in archive.namelist() if name.endswith(".xml")]
    element_count = sum(xml.count(b"</wf>") + xml.count(b"</punc>") for xml in contents)
    corpus = Corpus.index(archive_path, tmp_path / "index")
    assert (corpus.token_count, corpus.document_count) == (element_count, 352)


@pytest.mark.parametrize(
    ("directory_name", "lemma"),
    [("vertical/brown", "jury.n"), ("vertical/siparl", "točka.n"), ("semcor-sgml", "take_place.v")],
)
def test_token_per_line_corpus_token_count_equals_row_count(data, tmp_path, directory_name, lemma):
    directory = data / directory_name
    paths = [path for path in directory.rglob("*") if path.suffix in (".vrt", ".vert") or path.name.startswith("br-")]
    token_row_count = count_matching_lines(r"^([^<\n].*\t|<wf|<punc)", paths)
    corpus = Corpus.index(directory, tmp_path / "index")
    assert corpus.token_count == token_row_count
    assert lemma in dict(corpus.frequencies())
