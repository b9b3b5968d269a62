"""Finding, counting and sampling multiword lemmas."""

import json
import random
from contextlib import suppress

import pytest

from sensetag import Project
from sensetag.errors import SensetagError
from sensetag.index.phrases import association, bigram_filter, finder
from sensetag.index.phrases.constructions import Construction
from sensetag.sampling import lexicon
from sensetag.store import settings
from sensetag.store.tables import sample_table

SENTENCES = [
    "It/PRP/it took/VBD/take place/NN/place there/RB/there",
    "Talks/NNS/talk TAKE/VBP/take PLACE/NN/place",
    "They/PRP/they took/VBD/take places/NNS/place",
    "A/DT/a take/NN/take place/NN/place",
    "We/PRP/we take/VBP/take",
    "Place/NN/place matters/VBZ/matter",
    "Points/NNS/point of/IN/of view/NN/view differ/VBP/differ of/IN/of course/NN/course",
    "The/DT/the city/NN/city cat/NN/cat 's/POS/'s cradles/NNS/cradle",
]
JOINED_SENTENCE = "It/PRP/it took_place/VBD/take_place"


def format_vertical(sentences, genre="news"):
    """Return a vertical-format document of `sentences`, whose tokens are `word/tag/lemma`."""
    rows = [f'<text id="{genre}" genre="{genre}">']
    for sentence in sentences:
        token_rows = sentence.replace("/", "\t").split(" ")
        rows += ["<s>", *token_rows, "</s>"]
    rows.append("</text>")
    return "\n".join(rows) + "\n"


def generate_sentence(generator, tags):
    """Return a random sentence of one-letter words, some of which differ from their lemma."""
    tokens = []
    for _ in range(generator.randint(1, 12)):
        lemma = generator.choice("abc")
        word = generator.choice([lemma, lemma, lemma.upper(), *"abcd"])
        tag = generator.choice(tags)
        tokens.append(f"{word}/{tag}/{lemma}")
    return " ".join(tokens)


def generate_multiword(generator, class_suffixes):
    """Return a random lemma of 2 to 5 one-letter words."""
    words = generator.choices("abcd", k=generator.randint(2, 5))
    return "_".join(words) + generator.choice(class_suffixes)


@pytest.fixture
def dictionary_path(write):
    """Write a dictionary with two senses for each of some multiwords and their component words."""
    rows = ["lemma,id,gloss\n"]
    for lemma in ("take.v", "take_place.v", "take_place.n", "place.n", "point_of_view.n", "view.n"):
        rows += [f"{lemma},1,g\n", f"{lemma},2,g\n"]
    return write("d.csv", "".join(rows))


def test_multiword_search_applies_inflection_class_and_sentence_rules(index_text):
    corpus = index_text("c.vrt", format_vertical(SENTENCES))
    expected_keywords = {
        "take_place.v": ["took place", "TAKE PLACE"],
        "point_of_view.n": ["Points of view"],
        "of_course.r": ["of course"],
        "cat's_cradle.n": ["cat's cradles"],
    }
    for lemma, keywords in expected_keywords.items():
        assert [line.keyword for line in corpus.kwic(lemma).lines] == keywords, lemma
    assert corpus.search("point_of_view").hits == 1
    frequencies = dict(corpus.frequencies(multiwords=expected_keywords, containing="_"))
    assert frequencies == {lemma: len(keywords) for lemma, keywords in expected_keywords.items()}


@pytest.mark.parametrize("tags", [["NN", "VB", "JJ", "IN", "RP", "RB"], ["?"]])
def test_bulk_counts_equal_individual_search_counts(index_text, monkeypatch, tags):
    generator = random.Random(1)
    sentences = [generate_sentence(generator, tags) for _ in range(150)]
    # The second document repeats the sentences that start in the first 900 characters.
    lore_sentence_count = "\n".join(sentences).count("\n", 0, 900) + 1
    corpus = index_text("c.vrt", format_vertical(sentences) + format_vertical(sentences[:lore_sentence_count], "lore"))
    class_suffixes = [".n", ".v", ".a"] if corpus.tagset else [""]
    lemmas = {generate_multiword(generator, class_suffixes) for _ in range(50)}
    lemmas |= {f"{first}_{second}{class_suffixes[-2:][0]}" for first in "abc" for second in "abcd"}
    # Random words are not associated, so the thresholds are lowered until some phrases pass and others fail.
    for construction in (Construction.COMPLETE, Construction.PRODUCTIVE, Construction.UNTAGGED):
        monkeypatch.setitem(association._THRESHOLDS, construction, association._Thresholds(-1, 1))
    monkeypatch.setattr(finder, "_TASK_TOKEN_COUNT", 64)
    monkeypatch.setattr(bigram_filter, "_CHUNK_TOKEN_COUNT", 8)

    for where in ({}, {"genre": "lore"}):
        expected = {}
        for lemma in lemmas:
            with suppress(SensetagError):
                if hit_count := corpus.search(lemma, where=where).hits:
                    expected[lemma] = hit_count
        assert len(expected) > 10
        assert dict(corpus.frequencies(multiwords=lemmas, containing="_", where=where)) == expected


def test_multiword_is_sampled_and_tagged_independently_of_its_first_word(index_text, dictionary_path, tmp_path):
    corpus = index_text("c.vrt", format_vertical(SENTENCES * 20) + format_vertical(SENTENCES, "lore"))
    with Project.new(tmp_path / "p.sensetag", corpus, dictionary_path) as project:
        assert project.multiwords() == ["point_of_view.n", "take_place.n", "take_place.v"]
        assert "point_of_view.n" in project.grid().cell_by_lemma
        project.sample()
        for lemma in ("take.v", "take_place.v"):
            project.pin(lemma, "required")
        sheet = project.sheet("take_place.v", "Ann")
        assert {line.keyword for line in sheet.lines} == {"took place", "TAKE PLACE"}
        assert all(line.id.endswith(":take_place.v") for line in sheet.lines)

        initial_line_count = len(sheet.lines)
        project.tag(sheet.lines[0].id, "not-this-lemma", annotator="Ann")
        assert len(project.lines("take_place.v")) == initial_line_count + 1

        grid = project.revise_scheme(where=[("genre", "lore")], classes=["v"])
        frequency_by_lemma = {}
        for cell in grid.cells:
            for member in cell.members:
                frequency_by_lemma[member.lemma] = member.frequency
        assert frequency_by_lemma == {"take.v": 4, "take_place.v": 2}


def test_search_ignores_separate_tokens_when_corpus_joins_multiwords(index_text):
    corpus = index_text("c.vrt", format_vertical([JOINED_SENTENCE, "We/PRP/we take/VBP/take place/NN/place"]))
    assert [line.id for line in corpus.kwic("take_place.v").lines] == ["news:2"]


def test_search_counts_separate_tokens_when_joined_tokens_are_rare(index_text):
    corpus = index_text("c.vrt", format_vertical([*SENTENCES * 20, JOINED_SENTENCE]))
    assert corpus.search("take_place.v").hits == 41
    assert dict(corpus.frequencies(multiwords=["take_place.v"]))["take_place.v"] == 41


def test_attach_preserves_sample_drawn_without_multiwords(index_text, dictionary_path, tmp_path):
    corpus = index_text("c.vrt", format_vertical(SENTENCES * 20))
    with Project.new(tmp_path / "p.sensetag", corpus, dictionary_path) as project:
        with project._workspace.write_transaction() as db:
            single_word_entries = [entry for entry in sample_table.get_lexicon_entries(db) if "_" not in entry.lemma]
            sample_table.replace_lexicon(db, single_word_entries)
            settings.COUNTS_MULTIWORDS.set_value(db, False)
            settings.REQUIRES_EVIDENCE.set_value(db, False)
            lexicon.invalidate_lexicon_cache(db)
        sampled_lemmas = project.sample().lemmas
        project.attach(corpus=corpus)
        assert project.multiwords() == []
        assert project.sample(top_up=True).lemmas == sampled_lemmas


def test_silver_export_applies_rule_to_unsampled_multiword_hits(index_text, dictionary_path, tmp_path):
    sentences = [f"{index}/CD/{index} {sentence}" for index, sentence in enumerate(SENTENCES * 300)]
    corpus = index_text("c.vrt", format_vertical(sentences))
    with Project.new(tmp_path / "p.sensetag", corpus, dictionary_path) as project:
        project.pin("take_place.v", "required")
        project.sample()
        project.sheet("take_place.v", "Ann").add_rule('@[] "there"', "1")
        [export_path] = project.export_silver(tmp_path, "Ann").files
        exported_ids = {json.loads(row)["id"] for row in export_path.read_text("utf-8").splitlines()}
        assert len(exported_ids) > 50
        matching_lines = corpus.kwic('"took" "place"', 300).lines
        assert exported_ids <= {f"{line.id}:take_place.v" for line in matching_lines}
