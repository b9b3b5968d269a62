"""Words that a corpus has split into several tokens."""

import random

from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.multiwords import find_lemma_hits
from sensetag.index.subcorpus import Subcorpus
from tests.language.test_projects import create_project, draw_keywords, index_sentences


def test_counts_and_hits_equal_a_scan_of_the_tokens(tmp_path):
    generator = random.Random(1)

    def generate_word(max_length):
        return "".join(generator.choices("山水人", k=generator.randint(1, max_length)))

    sentences = [[(generate_word(2), generator.choice(["NOUN", "VERB"])) for _ in range(6)] for _ in range(40)]
    texts = [" ".join(f"{word}/{word}/{tag}" for word, tag in sentence) for sentence in sentences]
    index = CorpusIndex(index_sentences(tmp_path, texts, language="zh").path)
    lemmas = sorted({f"{generate_word(5)}.{generator.choice('nv')}" for _ in range(60)})

    expected_spans = {lemma: [] for lemma in lemmas}
    for sentence_index, sentence in enumerate(sentences):
        for start in range(6):
            for stop in range(start + 1, 7):
                for word_class in {tag[0].lower() for _, tag in sentence[start:stop]}:
                    lemma = "".join(word for word, _ in sentence[start:stop]) + f".{word_class}"
                    expected_spans.get(lemma, []).append((6 * sentence_index + start, 6 * sentence_index + stop - 1))

    expected_counts = {lemma: len(spans) for lemma, spans in expected_spans.items() if spans}
    assert Subcorpus(index).count_lemma_frequencies(lemmas) == expected_counts
    for lemma in lemmas:
        hits = find_lemma_hits(index, lemma).take_first_hits(1000)
        assert list(zip(hits.first_positions, hits.last_positions, strict=True)) == expected_spans[lemma]


def test_split_word_is_drawn_with_its_last_token_inflected(tmp_path):
    sentences = ["毎日/毎日/NOUN 勉強/勉強/VERB し/する/AUX た/た/AUX", "勉強/勉強/NOUN は/は/ADP"]
    corpus = index_sentences(tmp_path, sentences, language="ja")
    with create_project(tmp_path, corpus, ["勉強する.v,1,to study"]) as project:
        assert [keyword.replace(" ", "") for keyword in draw_keywords(project, "勉強する.v")] == ["勉強し"]


def test_compound_around_keyword_is_offered_as_phrase(tmp_path):
    corpus = index_sentences(tmp_path, ["เขา/เขา/PRON ดื่ม/ดื่ม/VERB น้ำ/น้ำ/NOUN ชา/ชา/NOUN"], language="th")
    entries = ["น้ำ.n,1,water", "น้ำชา.n,1,tea", "น้ำตา.n,1,tears", "แม่น้ำ.n,1,river"]
    with create_project(tmp_path, corpus, entries) as project:
        draw_keywords(project, "น้ำ.n")
        (line,) = project.sheet("น้ำ.n", "Ann").lines
        (sense,) = project.list_phrase_senses(line.id)
        assert sense.gloss.endswith("tea")
        project.tag_phrase(line.id, sense.id, "Ann")
        project.tag_new_phrase(line.id, "ดื่มน้ำ", "to drink", "Bo")
