"""Tests of frequency lists that have word forms, unknown suffixes or bad rows."""

import pytest

from sensetag import SensetagError
from sensetag.formats.common.read_context import ReadContext
from sensetag.inventory.frequency_loading import load_frequencies
from sensetag.records.entries.word_class_map import UnknownWordClassesError

FORM_LIST = "the 90\nwere 50\nhis 45\ngeese 30\nbuilding 25\nbuild 20\nyears 15\nyear 10\ngoose 5\nnews 4\nhi 1\n"
SUFFIX_LIST = "Item,Frequency\nin-v,30\nmiza-s,9\nokno-s,8\npisati-g,7\nlep-p,2\n"


def load_list(path, language=""):
    context = ReadContext()
    context.language = language
    return load_frequencies(path, context, {}), " ".join(context.list_notes())


def test_english_word_forms_count_for_their_lemmas(data, write):
    frequencies, notes = load_list(write("list.txt", FORM_LIST))
    expected = {
        "the": 90,
        "be": 50,
        "his": 45,
        "goose": 35,
        "building": 25,
        "build": 20,
        "year": 25,
        "news": 4,
        "hi": 1,
    }
    assert frequencies == expected
    assert "3 word forms (were, geese, years)" in notes


@pytest.mark.parametrize(
    ("header", "language", "expected_note"), [("lemma freq\n", "en", ""), ("", "de", "lemma of its own")]
)
def test_list_of_lemmas_or_in_another_language_is_unchanged(write, header, language, expected_note):
    frequencies, notes = load_list(write("list.txt", (header + FORM_LIST).replace(" ", "\t")), language)
    assert frequencies["years"] == 15
    assert expected_note in notes


def test_word_forms_without_wordnet_are_noted(write, no_public_data):
    frequencies, notes = load_list(write("list.txt", FORM_LIST))
    assert frequencies["years"] == 15
    assert "get WordNet 3.0" in notes


def test_antconc4_word_list_uses_type_where_headword_is_empty(write):
    text = "Type\tPOS\tHeadword\tRank\tFreq\tRange\tNormFreq\nmoor\t\t\t1\t12\t2\t120.5\nｑｕａｙ\t\t\t2\t3\t1\t30.1\n"
    assert load_list(write("list.txt", text))[0] == {"moor": 12, "quay": 3}


@pytest.mark.parametrize("word_classes", ["s=n, -g=verb", {"s": "n", "g": "v"}])
def test_unknown_suffixes_are_named_and_can_be_mapped(create_project, write, word_classes):
    path = write("list.csv", SUFFIX_LIST)
    with pytest.raises(UnknownWordClassesError, match=r"s \(miza, okno\), v \(in\), g \(pisati\), p \(lep\)"):
        create_project(None, frequencies=path)
    project = create_project(None, frequencies=path, word_classes=word_classes)
    assert project.creation_notes == (
        "Left out 2 rows of words other than nouns, verbs, adjectives and adverbs (v, p).",
    )
    assert load_frequencies(path, ReadContext(), {"s": "n", "g": "v"}) == {"miza.n": 9, "okno.n": 8, "pisati.v": 7}


@pytest.mark.parametrize(
    ("text", "word_classes", "message"),
    [
        ("moor-n\t3\nbleak-a\t2\n", None, "lempos suffixes whose word classes are not known"),
        ("lemma,pos,freq\nmiza,s,3\npisati,g,2\nlep,p,1\n", None, "parts of speech whose word classes are not known"),
        (SUFFIX_LIST, "q=n", "no suffix or class 'q'"),
        (SUFFIX_LIST, "s=thing", "Expected LABEL=CLASS"),
    ],
)
def test_ambiguous_classes_and_invalid_maps_are_refused(create_project, write, text, word_classes, message):
    with pytest.raises(SensetagError, match=message):
        create_project(None, frequencies=write("list.txt", text), word_classes=word_classes)


def test_bad_rows_can_be_skipped(create_project, write):
    path = write("list.csv", "lemma,freq\nmoor,3\nquay,many\n,2\n")
    with pytest.raises(SensetagError, match="line 3"):
        create_project(None, frequencies=path)
    assert create_project(None, frequencies=path, skip_bad_rows=True).creation_notes[0] == "Skipped 2 bad rows."
