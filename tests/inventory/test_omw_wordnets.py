"""Tests of the Open Multilingual Wordnet's files, whose missing glosses come from WordNet 3.0."""

import pytest

from sensetag.records.lexicon import Sense


def test_tab_file_without_english_wordnet_notes_missing_glosses(create_project, write, no_public_data):
    rows = [
        "# Havn\tdan\t\tfree",
        "00000001-n\tdan:lemma\tkaj",
        "00000001-n\tlemma\tbolværk",
        "00000002-n\tlemma\tkaj",
        "00000002-n\tdan:def\t0\tet kvarter",
    ]
    project = create_project(write("havn.tab", "\n".join(rows)))
    assert project.senses("kaj.n") == [
        Sense(id="00000001-n", synonyms=("bolværk",)),
        Sense(id="00000002-n", gloss="et kvarter"),
    ]
    assert "get WordNet 3.0" in project.info().dictionary.notes[0]


@pytest.mark.parametrize("file_name", ["omw-da.xml", "dan"])
def test_danish_wordnet_gets_english_glosses_in_lmf_and_tab_formats(data, create_project, file_name):
    project = create_project(data / "omw-small" / file_name)
    dictionary_info = project.info().dictionary
    assert dictionary_info.name == "DanNet"
    assert dictionary_info.senses == 5859
    abbey_sense, monastery_sense = project.senses("kloster.n")
    assert abbey_sense.gloss.startswith("(English: abbey) a ")
    assert monastery_sense.gloss.startswith("(English: monastery")


def test_lexical_gaps_and_editorial_marks_are_not_words(create_project, write, no_public_data):
    rows = [
        "00000001-n\tlemma\tGAP!",
        "00000002-n\tlemma\t!?miza",
        "00000002-n\tlemma\t!Kung",
        "00000002-n\tlemma\t!ספר",
    ]
    project = create_project(write("w.tab", "\n".join(rows)))
    assert project.senses("miza.n")[0].synonyms == ("!Kung", "ספר")
    assert project.info().dictionary.lemmas == 3
