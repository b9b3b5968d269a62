"""Dictionary versions, seeded values, and the caches in the data directory."""

import hashlib
import os
from types import SimpleNamespace

import numpy as np
import pytest

from sensetag import Project
from sensetag.formats import encoder
from sensetag.inventory import wordnets
from sensetag.progress import ignore_progress
from sensetag.project import nltk_data
from sensetag.project.methods.seeded_random import hash_to_unit_interval, iter_shuffled_indices
from sensetag.suggestions import line_encoding
from tests.compatibility.stored_snapshots import assert_matches_snapshot, dump_rows, dump_schema, query_database
from tests.support.synthetic_lines import make_line

RELEASED_STAMP = "202596abdddf3873"
OMW_TAB = '# W\teng\n00000001-n\tlemma\tcafé\n00000001-n\teng:def\t0\tit\'s "small"\n00000001-n\teng:exe\t0\ta café\n'
DICTIONARIES = {
    "table.csv": "lemma,id,gloss,examples,synonyms,parent\nbank.n,1,it's café,a|b,lender,\nbank.n,1a,a branch,,,1\n",
    "numbered.csv": "lemma,gloss\ncrane.n,a wader\nbank.n,a lender\nbank.n,a slope\n",
    "senseval.xml": '<dictionary><lexelt item="bank.n"><sense id="m" synset="bank lender" gloss="for money"/>'
    "</lexelt></dictionary>",
    "mnemonics.txt": "bank%1:14:00:: bank n money\nbank%1:17:01:: bank n river\n",
    "omw.tab": OMW_TAB,
    "lmf.xml": '<LexicalResource>\n<Lexicon id="w" label="W" language="en" version="">\n<LexicalEntry id="e">'
    '<Lemma writtenForm="bank" partOfSpeech="n"/><Sense id="s" synset="y" n="1"><Example>my bank</Example></Sense>'
    '</LexicalEntry>\n<Synset id="y" ili="i1"><Definition>for money</Definition><Example>a bank</Example>'
    '<SynsetRelation relType="hypernym" target="z"/></Synset>\n</Lexicon></LexicalResource>',
}
PRINCETON_FILES = {
    "data.noun": '  1 WordNet 3.0 in miniature\n00000001 06 n 02 goose 0 gander 0 000 | a bird; "a wild goose"\n',
    "index.noun": "goose n 1 0 1 0 00000001\n",
    "noun.exc": "geese goose\n",
    "cntlist.rev": "goose%1:06:00:: 1 7\n",
}


@pytest.fixture
def data_directory(no_public_data, tmp_path):
    return tmp_path / "data"


def test_dictionary_versions_match_release(data_directory, tmp_path, write):
    output_lines = []
    for file_name, text in DICTIONARIES.items():
        with Project.new(tmp_path / f"{file_name}.sensetag", inventory=write(file_name, text)) as project:
            version = project.info().dictionary.version
        output_lines.append(f"{file_name} {version}\n")
    assert_matches_snapshot("dictionary_versions", "".join(output_lines))


def test_wordnet_cache_matches_release(data_directory, tmp_path, write):
    source = write("omw.tab", OMW_TAB).resolve()
    os.utime(source, ns=(10**18, 10**18))
    with Project.new(tmp_path / "p.sensetag", inventory=source) as project:
        stamp = project.info().dictionary.stamp
    [cache_path] = (data_directory / "wordnets").iterdir()
    digest = hashlib.sha256(f"{source}{stamp}".encode()).hexdigest()
    assert cache_path.name == f"{digest[:16]}.v1.sqlite"
    # The converter has changed, so 0.2.0's conversion serves only the projects that were attached to it.
    assert stamp != RELEASED_STAMP
    assert_matches_snapshot("wordnet_cache", f"{RELEASED_STAMP}\n{dump_schema(cache_path)}{dump_rows(cache_path)}")


def test_english_wordnet_cache_matches_release(data_directory, tmp_path, write, monkeypatch):
    for file_name, text in PRINCETON_FILES.items():
        write(f"wordnet/{file_name}", text)
    monkeypatch.setattr(nltk_data, "require_packages", lambda *names: tmp_path / "wordnet")
    lemmatiser = wordnets.load_english_lemmatiser(ignore_progress)
    assert lemmatiser.lemma_counts["goose.n"] == 7
    assert lemmatiser.irregular_forms == {"geese.n": ["goose"]}
    assert_matches_snapshot("english_wordnet_cache", dump_rows(data_directory / "wordnets/wordnet.v1.sqlite"))


class ModelFile:
    """A path with the same text and modification time on every machine."""

    def __str__(self):
        return "models/model.onnx"

    def stat(self):
        return SimpleNamespace(st_mtime_ns=10**18)


class ConstantEncoder:
    """A fake encoder that returns the same vector for every line."""

    dimension_count = 2

    def __init__(self, directory):
        self.directory = directory

    def encode_lines(self, lines):
        return np.array([[0.5, -2.0]] * len(lines))

    def encode_senses(self, lemma, senses):
        return None


def test_vector_cache_matches_release(data_directory, tmp_path, monkeypatch):
    monkeypatch.setattr(encoder, "SentenceEncoder", ConstantEncoder)
    monkeypatch.setattr(encoder, "find_onnx_file", lambda directory: ModelFile())
    line_encoding.compute_vectors(str(tmp_path), [make_line("The naïve [bank] isn't open.")], [], ignore_progress)
    cache_path = data_directory / "vectors.sqlite"
    [(key, vector)] = query_database(cache_path, "SELECT hex(key), hex(vector) FROM vectors")
    assert_matches_snapshot("vector_cache", f"{dump_schema(cache_path)}{key} {vector}\n")


def test_seeded_values_match_release():
    hash_value = hash_to_unit_interval(7, "lemma", "café.n")
    indices = list(iter_shuffled_indices(10, 7, "lines"))
    assert_matches_snapshot("seeded_values", f"{hash_value}\n{indices}\n")
