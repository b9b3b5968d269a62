"""Fixtures that index small corpora."""

import pytest

from sensetag import Corpus
from sensetag.index.building import postings
from tests.index.random_treebank import format_conllu


@pytest.fixture(scope="package")
def letter_corpus(tmp_path_factory):
    """Index the random treebank. Very short sort runs exercise the boundaries between runs."""
    directory = tmp_path_factory.mktemp("letters")
    conllu_path = directory / "c.conllu"
    conllu_path.write_text(format_conllu())
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(postings, "SORT_RUN_TOKEN_COUNT", 16)
        return Corpus.index(conllu_path, directory / "index")


@pytest.fixture
def index_text(write, tmp_path):
    """Return a function that writes a corpus file and indexes it."""

    def write_and_index(filename, text):
        return Corpus.index(write(filename, text), tmp_path / "index")

    return write_and_index


@pytest.fixture
def index_words(index_text):
    """Return a function that indexes a list of words as nouns, each its own lemma."""

    def format_and_index(words):
        return index_text("c.vrt", "".join(f"{word}\tNN\t{word}\n" for word in words))

    return format_and_index
