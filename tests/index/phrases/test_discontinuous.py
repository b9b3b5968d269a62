"""Separable verbs, and phrasal verbs with an object before the particle."""

import pytest

from sensetag import Project
from sensetag.formats.common.tagset_files import load_tagsets
from sensetag.index.line_tokens import LineTokens
from sensetag.records.text.cues import Cue, build_cql_pattern, list_token_cues
from sensetag.suggestions.methods.keyword_contexts import build_line_context
from sensetag.suggestions.methods.line_cues import build_cue_postings

ENGLISH_SENTENCES = [
    "She/PRP picked/VBD/pick it/PRP up/RP quickly/RB",
    "He/PRP picked/VBD/pick the/DT old/JJ book/NN up/RP ./.",
    "We/PRP pick/VBP up/RP litter/NN",
    "They/PRP pick/VBP apples/NNS/apple up/IN the/DT hill/NN",
    "They/PRP pick/VBP fruit/NN and/CC hurry/VBP up/RP",
    "They/PRP pick/VBP",
    "Prices/NNS/price up/RP",
]


def list_keywords(corpus, query):
    return [line.keyword_label for line in corpus.kwic(query).lines]


def build_german_sentences(relation, separated_lemma="hören", joined_lemma="aufhören"):
    return [
        f"Es/PRON/es/2/nsubj hört/VERB/{separated_lemma}/0/root bald/ADV/bald/2/advmod auf/ADP/auf/2/{relation}",
        f"Nicht/PART/nicht/2/advmod aufhören/VERB/{joined_lemma}/0/root",
        "Sie/PRON/sie/2/nsubj hört/VERB/hören/0/root auf/ADP/auf/4/case Eva/PROPN/Eva/2/obl",
    ]


@pytest.mark.parametrize("options", [{}, {"language": "de-AT"}])
@pytest.mark.parametrize(
    "sentences",
    [
        build_german_sentences("compound:prt"),
        build_german_sentences("svp"),
        build_german_sentences("compound:prt", "aufhören"),
        build_german_sentences("compound:prt", "auf_hören", "auf_hören"),
        build_german_sentences("compound:prt", "hören", "auf+hören"),
    ],
)
def test_separated_use_counts_only_for_separable_verb(index_sentences, sentences, options):
    corpus = index_sentences(sentences, **options)
    assert dict(corpus.frequencies(word_class="v")) == {"aufhören.v": 2, "hören.v": 1}
    assert list_keywords(corpus, "aufhören.v") == ["hört … auf", "aufhören"]
    assert [line.right for line in corpus.kwic("hören.v").lines] == ["auf Eva"]


def test_prefix_may_precede_verb(index_sentences):
    sentence = "op/ADP/op/3/compound:prt te/ADP/te/3/mark bellen/VERB/bellen/0/root"
    assert list_keywords(index_sentences([sentence], language="nl"), "opbellen.v") == ["op … bellen"]


@pytest.mark.parametrize(
    "rest",
    [
        "om/ADP/om/1/compound:prt het/DET/het/2/fixed leven/NOUN/leven/2/fixed",
        "op/ADP/op/3/case naam/NOUN/naam/1/compound:prt",
        "kijken/VERB/kijken/1/compound:prt",
    ],
)
def test_rest_of_idiom_is_not_prefix(index_sentences, rest):
    corpus = index_sentences([f"kwam/VERB/komen/0/root {rest}"], language="nl")
    assert list_keywords(corpus, "komen.v") == ["kwam"]


def test_treebank_compounds_are_closed_with_default_language(index_sentences):
    sentence = "ijsbeer/NOUN/ijs_beer/2/nsubj slaapt/VERB/slapen/0/root"
    assert dict(index_sentences([sentence]).frequencies()) == {"ijsbeer.n": 1, "slapen.v": 1}


def test_german_verb_may_be_prefix(index_sentences):
    sentence = "lernt/VERB/lernen/0/root ihn/PRON/er/1/obj kennen/VERB/kennen/1/compound:prt"
    assert list_keywords(index_sentences([sentence], language="de"), "kennenlernen.v") == ["lernt … kennen"]


def test_marked_lemma_selects_among_particles(index_sentences):
    sentence = "ziet/VERB/uit_zien/0/root er/ADV/er/1/compound:prt goed/ADJ/goed/1/advmod uit/ADP/uit/1/compound:prt"
    assert list_keywords(index_sentences([sentence], language="nl"), "uitzien.v") == ["ziet … uit"]


def test_verb_that_happens_to_start_with_its_prefix_is_prefixed(index_sentences):
    sentence = "angelt/VERB/angeln/0/root an/ADP/an/1/compound:prt"
    assert dict(index_sentences([sentence], language="de").frequencies()) == {"anangeln.v": 1}


def test_prefix_tag_is_linked_to_main_clause_verb(index_sentences):
    sentences = [
        "Er/PPER nahm/VVFIN/nehmen Brot/NN ,/$, das/PRELS er/PPER kaufte/VVFIN/kaufen ,/$, mit/PTKVZ",
        "Er/PPER kam/VVFIN/kommen an/PTKVZ und/KON hörte/VVFIN/hören ,/$, scheint/VVFIN/scheinen ,/$, auf/PTKVZ",
        "Zurück/PTKVZ",
        "Gilt/VVFIN/gelten es/PPER ab/PTKVZ zu/PTKZU fahren/VVINF",
    ]
    verbs = dict(index_sentences(sentences).frequencies(word_class="v"))
    assert verbs == dict.fromkeys(
        ["mitnehmen.v", "kaufen.v", "ankommen.v", "aufhören.v", "scheinen.v", "gelten.v", "abfahren.v"], 1
    )


def test_english_particle_is_not_prefix(index_sentences):
    sentences = ["set/VERB/set/0/root up/ADP/up/1/compound:prt", "upset/VERB/upset/0/root"]
    corpus = index_sentences(sentences)
    assert dict(corpus.frequencies(multiwords=["set_up.v"])) == {"set.v": 1, "set_up.v": 1, "upset.v": 1}


def test_verb_whose_lemma_includes_particle_is_counted_once(index_sentences):
    corpus = index_sentences(["pick/VERB/pick_up/0/root up/ADP/up/1/compound:prt"])
    assert corpus.search("pick_up.v").hits == 1
    assert dict(corpus.frequencies(multiwords=["pick_up.v"])) == {"pick_up.v": 1}


def test_separable_verb_is_drawn_as_often_as_grid_says(index_sentences, write_dictionary, tmp_path):
    corpus = index_sentences(build_german_sentences("compound:prt"), language="de")
    with Project.new(tmp_path / "p.sensetag", corpus, write_dictionary("aufhören.v", "hören.v")) as project:
        frequencies = {entry.lemma: entry.frequency for cell in project.grid().cells for entry in cell.members}
        assert frequencies == {"aufhören.v": 2, "hören.v": 1}
        project.sample()
        assert {line.keyword_label for line in project.sheet("aufhören.v", "Ann").lines} == {"hört … auf", "aufhören"}
        assert [line.keyword_label for line in project.sheet("hören.v", "Ann").lines] == ["hört"]


def test_phrasal_verb_is_found_around_object_from_tags(index_sentences):
    corpus = index_sentences(ENGLISH_SENTENCES)
    assert list_keywords(corpus, "pick_up.v") == ["picked … up", "picked … up", "pick up"]
    assert dict(corpus.frequencies(multiwords=["pick_up.v"], containing="pick")) == {"pick.v": 6, "pick_up.v": 3}


def test_phrasal_verb_is_found_around_object_without_particle_tags(index_sentences):
    sentences = ["picked/VERB/pick it/PRON up/ADP ./PUNCT", "picked/VERB/pick fruit/NOUN up/ADP the/DET hill/NOUN"]
    assert [line.keyword for line in index_sentences(sentences).kwic("pick_up.v").lines] == ["picked it up"]


def test_parse_links_particle_across_clause(index_sentences):
    sentence = (
        "pick/VERB/pick/0/root what/PRON/what/1/obj you/PRON/you/4/nsubj drop/VERB/drop/2/acl up/ADP/up/1/compound:prt"
    )
    corpus = index_sentences([sentence])
    assert dict(corpus.frequencies(multiwords=["pick_up.v", "drop_up.v"], containing="_")) == {"pick_up.v": 1}
    assert list_keywords(corpus, "pick_up.v") == ["pick … up"]


def test_collocates_include_gap_once(index_sentences):
    corpus = index_sentences(ENGLISH_SENTENCES[1:2])

    def count_collocates(window):
        return {collocate.lemma: collocate.count for collocate in corpus.collocates("pick_up.v", window)}

    assert count_collocates(5) == {"he": 1, "the": 1, "old.a": 1, "book.n": 1}
    assert count_collocates(1) == {"he": 1, "the": 1, "book.n": 1}
    assert count_collocates((0, 1)) == {"the": 1}


@pytest.fixture
def phrasal_lines(index_sentences):
    return index_sentences(ENGLISH_SENTENCES).kwic("pick_up.v").lines


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ('@[] "it"', [0]),
        ('"book" @"up"', [1]),
        ('@[lemma="pick"] []{1,3} "up"', [0, 1]),
        ('@"up" "quickly"', [0]),
        ('@"old"', []),
        ('"old" "book"', [1]),
    ],
)
def test_rule_matches_at_either_span(phrasal_lines, pattern, expected):
    assert LineTokens(phrasal_lines, load_tagsets()).find_matching_line_indices(pattern) == expected


def test_cues_in_gap_agree_with_their_patterns(phrasal_lines):
    line_tokens = LineTokens(phrasal_lines, load_tagsets())
    for offsets in ((1, 1), (-1, -1), (-5, 5)):
        postings = build_cue_postings(phrasal_lines, "lemma", *offsets)
        for word in ("it", "book"):
            pattern = build_cql_pattern([Cue("lemma", word, *offsets)])
            assert postings.get(word, []) == line_tokens.find_matching_line_indices(pattern)
    line = phrasal_lines[1]
    clicked_cue = list_token_cues(line, line.words.index("book"))[0]
    assert clicked_cue == Cue("lemma", "book", -1, -1)


def test_features_treat_gap_as_context(phrasal_lines):
    context = build_line_context(phrasal_lines[1])
    assert context.keyword == "picked up"
    assert context.right[:4] == ["the", "old", "book", "."]
    assert context.tags[3:] == ["VBD", "DT", "JJ", "NN"]
