"""Searching, sorting, collocates and frequencies on a seeded random corpus."""

import json
import math
import random
import sys
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from sensetag import Corpus
from sensetag.annotation.methods.sorting import sort_lines
from sensetag.errors import SensetagError
from sensetag.index import collocation, corpus_index, hits
from sensetag.index.arrays import mmap_string_array, mmap_uint32_array, save_string_array, save_uint32_array
from sensetag.index.building import postings, token_stream
from sensetag.language.rules import UNDETERMINED

TAG_BY_WORD = {"bank": "NN", "Bank": "NN", "river": "NN", "éel": "NN", "run": "VB", "old": "JJ", "of": "IN", ",": ","}
SUFFIX_BY_TAG = {"NN": ".n", "VB": ".v", "JJ": ".a"}


def generate_documents():
    """Return (genre, sentences) pairs."""
    generator = random.Random(2)
    documents = []
    for genre in ("news", "lore", "news", "verse"):
        sentences = [generator.choices(list(TAG_BY_WORD), k=generator.randint(4, 12)) for _ in range(25)]
        documents.append((genre, sentences))
    return documents


DOCUMENTS = generate_documents()


def get_lemma(word):
    return word.lower() + SUFFIX_BY_TAG.get(TAG_BY_WORD[word], "")


def list_lemmatised_sentences(genre=None):
    lemmatised_sentences = []
    for document_genre, sentences in DOCUMENTS:
        if genre in (None, document_genre):
            lemmatised_sentences += [list(map(get_lemma, words)) for words in sentences]
    return lemmatised_sentences


def count_lemmas(sentences):
    counts = Counter()
    for lemmas in sentences:
        counts.update(lemmas)
    return counts


def list_context_windows(sentences, keyword, window):
    left_tokens, right_tokens = window
    contexts = []
    for lemmas in sentences:
        for position, lemma in enumerate(lemmas):
            if lemma == keyword:
                left_context = lemmas[max(0, position - left_tokens) : position]
                right_context = lemmas[position + 1 : position + 1 + right_tokens]
                contexts.append(left_context + right_context)
    return contexts


def list_ids(lines):
    return [line.id for line in lines]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    directory = tmp_path_factory.mktemp("searching")
    rows = []
    for document_index, (genre, sentences) in enumerate(DOCUMENTS):
        rows.append(f'<text id="t{document_index}" genre="{genre}">')
        for words in sentences:
            token_rows = [f"{word}\t{TAG_BY_WORD[word]}\t{word.lower()}" for word in words]
            rows += ["<s>", *token_rows, "</s>"]
    (directory / "c.vrt").write_text("\n".join(rows), "utf-8")
    return Corpus.index(directory / "c.vrt", directory / "index")


@pytest.mark.parametrize("genre", [None, "news"])
@pytest.mark.parametrize(("window", "batch_size"), [((5, 5), 1 << 16), ((0, 2), 8), ((3, 1), 40)])
def test_collocates_match_reference_counts(corpus, monkeypatch, window, batch_size, genre):
    monkeypatch.setattr(collocation, "_BATCH", batch_size)
    where = {"genre": genre} if genre else {}
    sentences = list_lemmatised_sentences(genre)
    frequencies = count_lemmas(sentences)
    contexts = list_context_windows(sentences, "bank.n", window)
    expected_counts = count_lemmas(contexts)
    del expected_counts[","]

    collocates = corpus.collocates("bank", window, where=where)
    assert {collocate.lemma: collocate.count for collocate in collocates} == expected_counts
    expected_scores = []
    for lemma, count in expected_counts.items():
        dice = 2 * count / (frequencies["bank.n"] + frequencies[lemma])
        expected_scores.append(14 + math.log2(dice))
    assert [collocate.log_dice for collocate in collocates] == pytest.approx(sorted(expected_scores, reverse=True))
    concordance = corpus.kwic("bank.n", near="of", window=window, where=where)
    assert concordance.hits == sum("of" in context for context in contexts)


@pytest.mark.parametrize("order", ["L1", "L2", "R1", "R1:pos", "keyword", "keyword:lemma"])
@pytest.mark.parametrize("query", ["bank", '[class="n"] []? "of"'])
def test_sorted_pages_match_sort_of_all_hits(corpus, monkeypatch, query, order):
    results = corpus.search(query)
    expected_lines = sort_lines(results.lines(9999), order, {}, [], UNDETERMINED)
    monkeypatch.setattr(hits, "HIT_BATCH_SIZE", 16)
    paged_lines = results.lines(7, sort=order) + results.lines(20, sort=order, skip=7)
    assert list_ids(paged_lines) == list_ids(expected_lines[:27])
    expected_sample = sort_lines(results.lines(9, 1), order, {}, [], UNDETERMINED)
    assert list_ids(results.lines(9, 1, sort=order)) == list_ids(expected_sample)


def test_random_pages_never_repeat_a_line(corpus):
    results = corpus.search("bank.n", where=[("genre", "NEWS"), ("genre", "verse")])
    paged_lines = []
    for skip in range(0, results.hits + 50, 50):
        paged_lines += results.lines(50, 3, skip=skip)
    assert sorted(list_ids(paged_lines)) == sorted(set(list_ids(results.lines(9999))))
    assert {line.document.metadata["genre"] for line in paged_lines} == {"news", "verse"}


def test_find_sentence_indices_matches_binary_search(corpus, monkeypatch):
    monkeypatch.setattr(corpus_index, "_STRIDE", 16)
    index = corpus_index.CorpusIndex(corpus.path)
    positions = np.linspace(0, corpus.token_count - 1, 100).astype(np.uint32)
    expected_indices = index.sentence_bounds.searchsorted(positions, "right") - 1
    assert (index.find_sentence_indices(positions) == expected_indices).all()


def test_frequencies_apply_filters(corpus):
    expected_counts = count_lemmas(list_lemmatised_sentences("lore"))
    assert dict(corpus.frequencies(everything=True, where={"genre": "lore"})) == expected_counts
    assert {lemma for lemma, _ in corpus.frequencies(word_class="noun", containing="R")} == {"river.n"}
    assert {lemma for lemma, _ in corpus.frequencies(containing="n")} == {"bank.n", "run.v"}
    assert corpus.frequency_list()[0] == corpus.frequencies(1)[0] == ("bank.n", corpus.search("bank.n").hits)


def test_search_commands_report_consistent_results(corpus, cli):
    options = ("--window", "0,1", "--where", "genre=lore")
    [collocate] = cli("collocates", corpus.path, "bank.n", "--class", "v", *options)["collocates"]
    concordance = cli("kwic", corpus.path, "bank.n", "--near", collocate["lemma"], "--sort", "R2", *options)
    assert concordance["hits"] == collocate["count"]
    assert concordance["lines"][0]["metadata"] == {"genre": "lore"}
    assert f"{collocate['log_dice']:.2f}" in cli.run_command("collocates", corpus.path, "bank", *options).output
    assert len(cli("frequencies", corpus.path, "--class", "n", "--containing", "e")["lemmas"]) == 2


def test_search_commands_reject_invalid_arguments(corpus, cli):
    assert "does not occur" in cli.run_expecting_error("collocates", corpus.path, "zebra.n")
    assert "window" in cli.run_expecting_error("collocates", corpus.path, "bank.n", "--window", "0")
    assert "sorted by" in cli.run_expecting_error("kwic", corpus.path, "bank", "--sort", "sense")
    assert "news" in cli.run_expecting_error("kwic", corpus.path, "bank", "--where", "genre=nws")


def test_index_rejects_corpus_over_token_limit(write, tmp_path, monkeypatch):
    monkeypatch.setattr(token_stream, "MAX_INDEX_TOKENS", 3)
    with pytest.raises(SensetagError, match="3 tokens at most"):
        Corpus.index(write("c.vrt", "a\tNN\ta\n" * 4), tmp_path / "index")


def test_postings_sort_preserves_highest_positions():
    keys = postings._sort_run_keys((token_stream.MAX_INDEX_TOKENS - 3, np.array([1, 0, 1], np.uint32)))
    assert postings._extract_sorted_positions(keys).tolist() == [
        token_stream.MAX_INDEX_TOKENS - offset for offset in (2, 3, 1)
    ]


def write_shifted_index(corpus, directory, token_count):
    """Copy `corpus` to the end of a sparse index of `token_count` tokens, after a document that is never read."""
    offset = token_count - corpus.token_count
    for path in corpus.path.iterdir():
        (directory / path.name).write_bytes(path.read_bytes())
    with (directory / "tokens.u32").open("wb") as token_file:
        token_file.seek(4 * offset)
        token_file.write((corpus.path / "tokens.u32").read_bytes())
    for name, leading_positions in (("postings", []), ("sentences", [0]), ("documents", [0])):
        shifted_positions = mmap_uint32_array(corpus.path / f"{name}.u32").astype(np.int64) + offset
        save_uint32_array(directory / f"{name}.u32", np.concatenate([leading_positions, shifted_positions]))
    documents = mmap_string_array(corpus.path / "documents.arrow")
    padding_document = pa.array(['["gap", {}]'], documents.type)
    save_string_array(directory / "documents.arrow", pa.concat_arrays([padding_document, documents]))
    manifest = {**corpus._index.manifest, "tokens": token_count, "files": {}}
    (directory / corpus_index.INDEX_MANIFEST_FILENAME).write_text(json.dumps(manifest))


STRUCTURE_QUERIES = [
    '<s> "old"',
    '"old" []? </s>',
    'a:"old" []* [word=a.word] within s',
    '<s/> containing "old"',
    "old bank",
]


def collect_search_outputs(corpus, queries):
    outputs = []
    for query in queries:
        for where in ({}, {"genre": "news"}):
            results = corpus.search(query, where=where)
            for page_options in ({}, {"seed": 1}, {"sort": "L1"}, {"sort": "R2"}):
                lines = results.lines(400, **page_options)
                outputs.append([(line.id, line.split_at_keyword()) for line in lines])
            outputs.append(results.collocates())
            outputs.append(results.near("of").hits)
    return outputs


@pytest.mark.skipif(sys.platform == "win32", reason="needs sparse files")
@pytest.mark.parametrize("token_count", [2**31 + 400, token_stream.MAX_INDEX_TOKENS])
def test_search_positions_do_not_overflow(corpus, tmp_path, token_count):
    write_shifted_index(corpus, tmp_path, token_count)
    queries = ("bank.n", '"old" []* "of" within s', '[]+ "run" [] within text', *STRUCTURE_QUERIES)
    assert collect_search_outputs(Corpus(tmp_path), queries) == collect_search_outputs(corpus, queries)
    (tmp_path / "tokens.u32").unlink()


@pytest.mark.skipif(sys.platform == "win32", reason="needs sparse files")
@pytest.mark.parametrize("token_count", [2**31 + 40, token_stream.MAX_INDEX_TOKENS])
def test_multiword_positions_do_not_overflow(write, tmp_path, token_count):
    """The multiwords have evidence at any corpus size, because their words occur only in them."""
    sentences = ["They/PRP pick/VBP it/PRP up/RP", "We/PRP pick/VBP up/RP the/DT ice/NN cream/NN"] * 10
    rows = ['<text genre="news">']
    for sentence in sentences:
        tokens = [token.split("/") for token in sentence.split()]
        rows += ["<s>", *(f"{word}\t{tag}\t{word.lower()}" for word, tag in tokens), "</s>"]
    corpus = Corpus.index(write("c.vrt", "\n".join([*rows, "</text>"])), tmp_path / "index")
    shifted_directory = tmp_path / "shifted"
    shifted_directory.mkdir()
    write_shifted_index(corpus, shifted_directory, token_count)
    shifted_corpus = Corpus(shifted_directory)

    assert [line.keyword_label for line in shifted_corpus.search("pick_up.v").lines()] == ["pick … up", "pick up"] * 10
    assert shifted_corpus.search("ice_cream.n").hits == 10
    queries = ("pick_up.v", "ice_cream.n")
    assert collect_search_outputs(shifted_corpus, queries) == collect_search_outputs(corpus, queries)
    (shifted_directory / "tokens.u32").unlink()


def test_frequencies_exclude_punctuation_in_corpus_without_classes(write, tmp_path):
    corpus = Corpus.index(write("c.vrt", "hus\tq1\thus\n?\tq2\t?\n" * 3), tmp_path / "index")
    assert corpus.frequencies() == [("hus", 3)]
    assert len(corpus.frequencies(everything=True)) == 2
