"""A string is a use of a multiword only with evidence."""

import pytest

from sensetag import Project
from sensetag.errors import SensetagError
from sensetag.formats.common.tagset_files import load_tagsets
from sensetag.index.multiwords import UseDefinition
from sensetag.index.phrases.token_roles import load_role_patterns
from sensetag.index.subcorpus import Subcorpus
from sensetag.sampling import lexicon
from sensetag.store import settings
from sensetag.store.tables import sample_table

SENTENCES = [
    "We/PRP stayed/VBD/stay at/IN home/NN ./.",
    "In/IN this/DT case/NN it/PRP took/VBD/take place/NN ./.",
    "They/PRP went/VBD/go to/TO town/NN ./.",
    "They/PRP are/VBP/be going/VBG/go to/TO win/VB ./.",
    "They/PRP went/VBD/go by/IN bus/NN to/TO the/DT high/JJ school/NN ./.",
    "They/PRP went/VBD/go west/RB to/TO a/DT town/NN ./.",
    "They/PRP went/VBD/go on/RP ./.",
    "It/PRP went/VBD/go on/IN sale/NN ./.",
    "It/PRP depends/VBZ/depend on/IN luck/NN ,/, of/IN course/NN ./.",
]
LEMMAS = ["at_home.n", "in_this.r", "go_to.v", "go_on.v", "depend_on.v", "take_place.v", "high_school.n", "of_course.r"]


def count_multiwords(corpus, lemmas):
    return dict(corpus.frequencies(multiwords=lemmas, containing="_", everything=True))


@pytest.fixture
def corpus(index_sentences):
    return index_sentences([f"{index}/CD ,/, {sentence}" for index, sentence in enumerate(SENTENCES * 20)])


def test_chance_strings_are_not_counted(corpus):
    assert count_multiwords(corpus, LEMMAS) == dict.fromkeys(LEMMAS[3:], 20)


def test_particle_is_evidence_where_preposition_is_not(corpus):
    assert {line.right[0] for line in corpus.kwic("go_on.v", 50).lines} == {"."}


def test_compound_of_frequent_words_needs_association(index_sentences):
    sentences = ["good/JJ day/NN", "hot/JJ dog/NN", *["good/JJ idea/NN", "long/JJ day/NN"] * 20]
    assert count_multiwords(index_sentences(sentences), ["good_day.n", "hot_dog.n"]) == {"hot_dog.n": 1}


def test_start_of_longer_expression_is_not_adverb(index_sentences):
    sentences = ["She/PRP sat/VBD in/IN front/NN ./."] * 2
    sentences += ["She/PRP sat/VBD in/IN front/NN of/IN us/PRP"] * 4
    assert count_multiwords(index_sentences(sentences), ["in_front.r"]) == {"in_front.r": 2}


def test_words_that_parse_does_not_connect_are_not_use(index_sentences):
    sentences = [
        "a/DET/a/3/det side/NOUN/side/3/compound door/NOUN/door/0/root",
        "On/ADP/on/2/case side/NOUN/side/4/obl doors/NOUN/door/5/nsubj being/VERB/be/5/advcl shut/VERB/shut/0/root",
    ]
    assert [line.keyword for line in index_sentences(sentences).kwic("side_door.n").lines] == ["side door"]


def test_untagged_corpus_relies_on_association(index_text):
    sentences = ["of course we go to town", "we go by bus to a town", "go on to it", "go west to it", "go east"]
    corpus = index_text("c.vrt", "".join(f"{word}\n" for sentence in sentences * 10 for word in sentence.split()))
    assert not corpus.tagset
    assert count_multiwords(corpus, ["of_course", "go_to"]) == {"of_course": 10}


def test_preposition_that_often_lacks_object_counts_as_particle(index_sentences):
    sentences = [
        *["give/VERB up/ADP hope/NOUN", "give/VERB in/ADP secret/NOUN"] * 4,
        *["give/VERB bread/NOUN to/ADP the/DET very/ADV old/ADJ man/NOUN next/ADJ door/NOUN"] * 40,
        *["stand/VERB up/ADP ./PUNCT", "in/ADP town/NOUN"] * 6,
    ]
    assert count_multiwords(index_sentences(sentences), ["give_up.v", "give_in.v"]) == {"give_up.v": 4}


def test_lemmas_that_mark_compounds_are_not_joined_multiwords(index_sentences):
    corpus = index_sentences(["basisschool/NOUN/basis_school rode/ADJ kool/NOUN"], language="nl")
    assert corpus.search("rode_kool.n").hits == 1


def test_every_tag_set_has_roles():
    assert {tagset.name for tagset in load_tagsets()} == load_role_patterns().keys()


def test_search_without_evidence_gives_query_for_strings(corpus):
    with pytest.raises(SensetagError, match=r"go_to\.v occur together") as error:
        corpus.search("go_to.v")
    _, query = str(error.value).split("search for ")
    assert corpus.search(query).hits == 40
    assert corpus.search("kick_the_bucket.v").hits == 0


def test_pin_without_evidence_draws_strings_with_notice(corpus, write_dictionary, tmp_path):
    with Project.new(tmp_path / "p.sensetag", corpus, write_dictionary(*LEMMAS, "go.v")) as project:
        assert "go_to.v" not in project.sample().lemmas
        assert "go_to.v" not in project.grid().cell_by_lemma
        sample = project.pin("go to.v", "required")
        assert any(notice.startswith("go_to.v: no use has evidence") for notice in sample.shortfalls)
        assert {line.keyword for line in project.sheet("go_to.v", "Ann").lines} == {"went to"}
        with pytest.raises(SensetagError, match="not on the grid"):
            project.pin("go_by.v", "It occurs, but is not in the dictionary")


def test_sample_drawn_from_adjacent_words_keeps_its_grid(corpus, write_dictionary, tmp_path):
    with Project.new(tmp_path / "p.sensetag", corpus, write_dictionary(*LEMMAS)) as project:
        frequencies = Subcorpus(corpus._index).count_lemma_frequencies(LEMMAS, definition=UseDefinition.ADJACENT_WORDS)
        with project._workspace.write_transaction() as db:
            sample_table.replace_lexicon(db, lexicon._build_entries(frequencies, dict.fromkeys(LEMMAS, 2)))
            settings.REQUIRES_EVIDENCE.set_value(db, False)
            lexicon.invalidate_lexicon_cache(db)
        project.sample()
        project.attach(corpus=corpus)
        assert project.multiwords() == sorted(LEMMAS)
        assert not any("no use has evidence" in notice for notice in project.pin("go_to.v", "required").shortfalls)
        assert {line.keyword for line in project.sheet("go_to.v", "Ann").lines} == {"went to", "going to"}
