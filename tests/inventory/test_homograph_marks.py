"""Tests of homograph marks and other typography in headwords."""

import json

import pytest

from sensetag.records.entries.headwords import build_headword_map
from tests.inventory.helpers import get_glosses, get_notes, get_sense_ids

ENTRY_TEMPLATES = {
    "d.csv": ("lemma,class,id,gloss\n{}", "{word},n,1,{gloss}\n"),
    "d.tei": ("<TEI>{}</TEI>", "<entry><form><orth>{word}</orth></form><pos>n</pos><def>{gloss}</def></entry>"),
    "d.lift": (
        "<lift>{}</lift>",
        '<entry><lexical-unit><form lang="en"><text>{word}</text></form></lexical-unit><sense>'
        '<grammatical-info value="n"/><gloss lang="en"><text>{gloss}</text></gloss></sense></entry>',
    ),
    "d.jsonl": ("{}", '{{"word": {quoted_word}, "pos": "noun", "senses": [{{"glosses": ["{gloss}"]}}]}}\n'),
    "senseval.xml": ("<dictionary>{}</dictionary>", '<lexelt item="{word}.n"><sense id="1" gloss="{gloss}"/></lexelt>'),
    "lmf.xml": (
        '<LexicalResource><Lexicon id="w" version="1">{}</Lexicon></LexicalResource>',
        '<LexicalEntry id="e{index}"><Lemma writtenForm="{word}" partOfSpeech="n"/><Sense id="s{index}" '
        'synset="y{index}"/></LexicalEntry><Synset id="y{index}"><Definition>{gloss}</Definition></Synset>',
    ),
    "d.tab": ("{}", "0000000{index}-n\tlemma\t{word}\n0000000{index}-n\tdef\t0\t{gloss}\n"),
}
GLOSS_BY_WORD = {
    "mole¹": "animal",
    "mole²": "spy",
    "km": "length",
    "km²": "area",
    "ｂａｔ (1)": "club",
    "bat (2)": "mammal",
}


def normalize_headwords(*written_forms):
    headword_map = build_headword_map(written_forms)
    return [headword_map.get_headword(form).text for form in written_forms]


@pytest.mark.parametrize("file_name", ENTRY_TEMPLATES)
def test_homographs_are_one_lemma_in_every_format(create_project, write, no_public_data, file_name):
    file_template, entry_template = ENTRY_TEMPLATES[file_name]
    entries = [
        entry_template.format(index=index, word=word, quoted_word=json.dumps(word), gloss=gloss)
        for index, (word, gloss) in enumerate(GLOSS_BY_WORD.items())
    ]
    project = create_project(write(file_name, file_template.format("".join(entries))))
    assert get_glosses(project, "mole.n") == ["animal", "spy"]
    assert get_glosses(project, "bat.n") == ["club", "mammal"]
    assert get_glosses(project, "km.n") == ["length"]
    assert len(set(get_sense_ids(project, "mole.n"))) == 2
    assert "Removed the homograph number from 4 headwords" in get_notes(project)


@pytest.mark.parametrize(
    "marked_forms",
    [
        ("mole 1", "mole 2"),
        ("mole1", "mole2"),
        ("mole_1", "mole_2"),
        ("mole₁", "mole₂"),
        ("mole I", "mole II"),
        ("¹mole", "²mole"),
        ("mole", "mole²"),
        ("mole", "mole (2)"),
        ("mole#2", "mole [3]"),
        ("mole（１）", "mole②"),
    ],
)
def test_marks_are_removed(marked_forms):
    assert normalize_headwords(*marked_forms) == ["mole", "mole"]


@pytest.mark.parametrize(
    "written_forms",
    [
        ("CO", "CO₂"),
        ("O₂", "O₃", "H₂O"),
        ("m", "m²", "m³", "kg/m³", "км²"),
        ("vitamin B₁", "vitamin B₂", "vitamin B1", "vitamin B2", "L1", "L2", "MP3"),
        ("type", "type 1", "type 2"),
        ("catch", "catch 22", "cloud 9"),
        ("Elizabeth I", "Elizabeth II"),
        ("¹⁴C", "10²", "1", "2", "1/2", "C#"),
        ("fig", "fig.", "etc.", "e.g.", "mole", "bat"),
    ],
)
def test_numbers_and_stops_that_belong_to_words_are_kept(written_forms):
    assert normalize_headwords(*written_forms) == list(written_forms)


def test_marks_are_removed_before_class_suffix_and_from_short_words_in_series():
    assert normalize_headwords("mole¹.n", "mole².v", "do¹", "do²") == ["mole.n", "mole.v", "do", "do"]


def test_doubtful_number_is_named():
    [note] = build_headword_map(["mole", "mole 2"]).notes
    assert "Kept the number in 1 headword as part of the word (mole 2)" in note


def test_final_full_stop_is_removed_or_named(create_project, write):
    project = create_project(
        write("d.csv", "lemma,class,gloss\nmole,n,animal\nmole.,n,spy\nbat,n,club\nseal.,n,stamp\n")
    )
    assert get_glosses(project, "mole.n") == ["animal", "spy"]
    assert "Removed the final punctuation of 1 headword (mole.)" in get_notes(project)
    assert "Kept the final full stop of 1 headword, as in an abbreviation (seal.)" in get_notes(project)
    assert normalize_headwords("mole.", "bat.", "e.g.") == ["mole", "bat", "e.g."]
