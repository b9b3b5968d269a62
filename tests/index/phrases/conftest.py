"""Small tagged and parsed corpora, written one sentence to a string."""

import pytest

from sensetag import Corpus


def _format_token_rows(sentence):
    """Return CoNLL-U rows for tokens written as `word/tag[/lemma]`, or as `word/tag/lemma/head/relation`."""
    rows = []
    for token_id, token in enumerate(sentence.split(), 1):
        word, tag, *other_fields = token.split("/")
        lemma, head, relation = (*other_fields, *(word.lower(), "_", "_")[len(other_fields) :])
        rows.append(f"{token_id}\t{word}\t{lemma}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n")
    return "".join(rows)


@pytest.fixture
def index_sentences(write, tmp_path):
    """Return a function that indexes a list of sentences."""

    def write_and_index(sentences, **options):
        text = "".join(f"{_format_token_rows(sentence)}\n" for sentence in sentences)
        return Corpus.index(write("c.conllu", text), tmp_path / "index", **options)

    return write_and_index


@pytest.fixture
def write_dictionary(write):
    """Return a function that writes a dictionary with two senses for each of its arguments."""

    def write_lemmas(*lemmas):
        return write("d.csv", "lemma,id,gloss\n" + "".join(f"{lemma},1,g\n{lemma},2,h\n" for lemma in lemmas))

    return write_lemmas
