"""The corpus's name and the project's language."""

import pytest

from sensetag import Corpus, Project
from sensetag.project.methods.corpus_language import detect_text_language, find_declared_language, select_language
from sensetag.store import settings

FRENCH_TEXT = "Le chat de la voisine est dans le jardin et il regarde les oiseaux qui chantent pour une amie ."
ENGLISH_TEXT = "The cat of the house is in the garden and it looks at the birds ."


def format_vertical(text, attributes=""):
    rows = "".join(f"{word}\tNOUN\t{word}\n" for word in text.split())
    return f'<doc id="d"{attributes}>\n<s>\n{rows}</s>\n</doc>\n'


def get_language(project):
    with project._workspace.read_transaction() as db:
        return settings.LANGUAGE.get_value(db)


def test_corpus_keeps_the_name_of_its_file_across_indexes_and_copies(blank, write, tmp_path):
    path = write("Le Monde.vrt", format_vertical(FRENCH_TEXT))
    for _ in range(2):
        corpus = Corpus.index_for(blank, path)
        assert blank.info().corpus == "Le Monde"
    blank.attach(corpus)
    blank.save_copy(tmp_path / "copy.sensetag")
    with Project(tmp_path / "copy.sensetag") as copy:
        assert copy.info().corpus == "Le Monde"


def test_corpus_of_several_files_is_named_after_their_directory(blank, write):
    Corpus.index_for(blank, [write(f"letters/{name}.vrt", format_vertical(ENGLISH_TEXT)) for name in "ab"])
    assert blank.info().corpus == "letters"


def test_project_index_without_a_recorded_name_is_named_after_the_project(blank, write, tmp_path):
    blank.attach(Corpus.index(write("c.vrt", format_vertical(FRENCH_TEXT)), tmp_path / "fr.sensetag-2.index"))
    assert blank.info().corpus == "fr"


@pytest.mark.parametrize(
    ("text", "attributes", "options", "expected"),
    [
        (FRENCH_TEXT, "", {}, "fr"),
        (FRENCH_TEXT, "", {"language": "fr-CA"}, "fr-CA"),
        ("Banka posluje .", ' lang="sl"', {}, "sl"),
        (ENGLISH_TEXT, ' language="de"', {}, "en"),
        ("Banks lend .", "", {}, "en"),
    ],
)
def test_project_language_follows_the_corpus(blank, write, text, attributes, options, expected):
    Corpus.index_for(blank, write("c.vrt", format_vertical(text, attributes)), **options)
    assert get_language(blank) == expected


@pytest.mark.parametrize("is_dictionary_first", [True, False])
def test_project_language_follows_the_dictionary_if_the_corpus_gives_none(blank, write, is_dictionary_first):
    dictionary_path = write("wn-data-slv.tab", "# sloWNet\tslv\thttp://example.org\tCC\n08420278-n\tslv:lemma\tbanka\n")
    if is_dictionary_first:
        blank.attach(inventory=dictionary_path)
    Corpus.index_for(blank, write("c.vrt", format_vertical("Banka posluje .")))
    if not is_dictionary_first:
        blank.attach(inventory=dictionary_path)
    assert get_language(blank) == "sl"


def test_real_slovene_corpus_is_recognised(blank, data):
    Corpus.index_for(blank, data / "vertical/siparl")
    assert (blank.info().corpus, get_language(blank)) == ("siparl", "sl")


def test_long_text_in_an_unknown_language_is_undetermined():
    assert detect_text_language({"the": 3}, 5000) == "und"
    assert detect_text_language({}, 50) == ""


def test_declared_language_must_be_a_tag_on_most_documents():
    assert find_declared_language([{"Language": "de|en"}, {"lang": "de"}, {}]) == "de"
    assert find_declared_language([{"language": "de"}, {"language": "Python"}, {}]) == ""


def test_english_dictionary_does_not_override_recognised_text():
    assert select_language(declared_language="", text_language="fr", dictionary_language="en") == "fr"
