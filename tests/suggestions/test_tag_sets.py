"""Tests for part-of-speech tagsets, and for their effect on rules, sketches and suggestions."""

import pytest

from sensetag import Corpus, Project, SensetagError
from sensetag.formats.common.tagset_files import load_tagsets
from sensetag.records.text.tagsets import interpret_tags
from sensetag.suggestions.methods.features import FeatureExtractor

TAGGED_SENTENCE = "Gamle/71p/gammel banker/12f/bank ligger/30n/ligge ved/55/ved Aarhus/19/Aarhus ./99/."
VERTICAL_SENTENCE = TAGGED_SENTENCE.replace("/", "\t").replace(" ", "\n") + "\n"
VERTICAL_TEXT = "word\tpos\tlemma\n" + VERTICAL_SENTENCE * 3
TAG_CLASSES = {"1*": "noun", "19": "name", "3*": "V", "7*": "adj", "55": "preposition"}


@pytest.mark.parametrize(
    ("expected_name", "tag_class_pairs"),
    [
        ("STTS", "ART: ADJA:a NN:n VVFIN:v VMFIN: ADV:r APPRART:p NE:name $.:"),
        ("TreeTagger English", "PP: VVZ:v VHP:v VDD:v NNS:n NP:name JJR:a RB:r IN/that: IN:p SENT:"),
        ("Penn Treebank", "DT: NN:n VBZ:v JJ:a .:"),
        ("MULTEXT-East", "Ncmsn:n Npfsl:name Vmr3s-n:v Va-r3s-n: Agpmsn:a Rgp:r Sl:p Pp3msn: Cc: Q: Z:"),
    ],
)
def test_interpret_tags_detects_built_in_tagset(expected_name, tag_class_pairs):
    expected_classes = dict(pair.rsplit(":", 1) for pair in tag_class_pairs.split())
    tagset_name, meanings = interpret_tags(dict.fromkeys(expected_classes, 1), load_tagsets())
    assert tagset_name == expected_name
    assert {tag: meaning.class_key for tag, meaning in meanings.items()} == expected_classes


def test_multext_east_word_classes_agree_with_universal_tags(data):
    corpus_path = data / "vertical/siparl"
    multext_preview = Corpus.preview(corpus_path, 99, columns="word,lemma,pos")
    universal_preview = Corpus.preview(corpus_path, 99, columns=None)
    agreements = []
    for multext_line, universal_line in zip(multext_preview.lines, universal_preview.lines, strict=True):
        for multext_token, universal_token in zip(multext_line.tokens, universal_line.tokens, strict=True):
            agreements.append(multext_token.word_class == universal_token.word_class)
    assert multext_preview.tagset == "MULTEXT-East"
    assert sum(agreements) > 0.95 * len(agreements)


def test_index_maps_unknown_tags_with_tag_table(cli, write, tmp_path):
    corpus_path = write("c.vrt", VERTICAL_TEXT)
    assert cli("index", corpus_path, "--preview")["tagset"] is None

    table_rows = "".join(f"{tag};{word_class}\n" for tag, word_class in TAG_CLASSES.items())
    table_path = write("t.csv", "Tag;Word class\n" + table_rows)
    index_path = tmp_path / "index"
    assert cli("index", corpus_path, "--tags", table_path, "--out", index_path)["tagset"] == "your own"
    assert dict(Corpus(index_path).frequencies()) == {"bank.n": 3, "gammel.a": 3, "ligge.v": 3}


@pytest.mark.parametrize(
    ("table_rows", "expected_message"),
    [("12f,thing", "line 2: 'thing' is not a word class"), ("55,p\n55,n", "line 3: 55 already")],
)
def test_index_rejects_invalid_tag_table(cli, write, table_rows, expected_message):
    corpus_path = write("c.vrt", VERTICAL_TEXT)
    table_path = write("t.csv", f"tag,class\n{table_rows}\n")
    assert expected_message in cli.run_expecting_error("index", corpus_path, "--tags", table_path, "--preview")


def test_preview_rejects_unknown_word_class(write):
    with pytest.raises(SensetagError, match="not a word class"):
        Corpus.preview(write("c.vrt", VERTICAL_TEXT), tags={"55": "x"})


def test_tag_mapping_overrides_built_in_tagset(write):
    corpus_path = write("c.txt", "Dogs/NNS can/MD bark/VB\n")
    preview = Corpus.preview(corpus_path, language="und", tags={"md": "verb"})
    assert preview.tagset == "Penn Treebank, adjusted"
    assert [token.word_class for token in preview.lines[0].tokens] == ["n", "v", "v"]


def test_tag_mapping_applies_to_rules_sketches_and_suggestions_in_pack(write, tmp_path, monkeypatch):
    inventory_path = write("d.csv", "lemma,class,id,gloss\nbank,n,1,for money\nbank,n,2,of sand\n")
    corpus_path = write("c.vrt", VERTICAL_TEXT)
    pack_path = tmp_path / "ann.sensetag"
    with Project.new(tmp_path / "p.sensetag", inventory=inventory_path) as project:
        Corpus.index_for(project, corpus_path, language="da", tags=TAG_CLASSES)
        project.pin("bank.n", "for the test")
        project.sample(seed=1)
        project.pack("Ann", pack_path)
        Corpus.index(corpus_path, project.corpus().path, language="da")
        with pytest.raises(SensetagError, match="has changed"):
            project.corpus()

    tag_mappers = []
    original_init = FeatureExtractor.__init__

    def record_tag_mapper(extractor, contexts, context_count, get_coarse_tag):
        tag_mappers.append(get_coarse_tag)
        original_init(extractor, contexts, context_count, get_coarse_tag)

    monkeypatch.setattr(FeatureExtractor, "__init__", record_tag_mapper)
    with Project(pack_path) as pack:
        sheet = pack.sheet("bank.n", "Ann")
        assert len(sheet.matches('[class="a"] [lemma="bank"] [class="v"]')) == 3
        assert any(entry.word == "gammel" and "modifier" in entry.slot for entry in sheet.sketch())
        sheet.suggest()

    get_coarse_tag = tag_mappers[0]
    assert get_coarse_tag("12f") == get_coarse_tag("11")
    assert get_coarse_tag("11") != get_coarse_tag("19")
