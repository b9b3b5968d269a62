"""Test the reader of vertical files, and its detection of columns and structures."""

import csv
import gzip
import io
import lzma
from itertools import permutations

import pytest

from sensetag import Corpus, SensetagError
from sensetag.files import sources
from sensetag.formats.corpora import token_rows
from tests.formats.corpora.vertical_samples import ROWS, build_vertical, format_rows

VERTICAL = build_vertical()
LEMMA_BEFORE_TAG_ROWS = [(word, lemma, tag) for word, tag, lemma in ROWS]
SUFFIXED_LEMMA_ROWS = [(word, tag.lower(), f"{lemma}-x", "more") for word, tag, lemma in ROWS]
DETECTION_ROWS = [
    *ROWS,
    ("Dogs", "NNS", "dog"),
    ("were", "VBD", "be"),
    ("closing", "VBG", "close"),
    ("the", "DT", "the"),
]


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        pytest.param("c.vrt", VERTICAL.encode(), id="utf-8"),
        pytest.param("c.vrt", VERTICAL.encode("utf-8-sig"), id="byte-order-mark"),
        pytest.param("c.vrt", VERTICAL.replace("\n", "\r\n").encode("utf-16"), id="utf-16-crlf"),
        pytest.param("c.vrt", VERTICAL.replace("\n", "\r").encode(), id="carriage-returns"),
        pytest.param("c.vrt", VERTICAL.rstrip().encode(), id="no-final-newline"),
        pytest.param("c.txt", build_vertical(separator="  ").encode(), id="space-separated"),
        pytest.param("c.vrt", build_vertical(LEMMA_BEFORE_TAG_ROWS).encode(), id="lemma-before-tag"),
        pytest.param("c.vrt", build_vertical(SUFFIXED_LEMMA_ROWS).encode(), id="class-suffixes"),
        pytest.param("c.vrt", f"Word\tPOS\tLemma\n{VERTICAL}".encode(), id="header"),
        pytest.param("c.vrt", f"<!-- word,pos,lemma,more -->\n{VERTICAL}".encode(), id="comment"),
        pytest.param("c.vrt.gz", gzip.compress(VERTICAL.encode()), id="gzip"),
        pytest.param("c.vrt.xz", lzma.compress(VERTICAL.encode()), id="xz"),
    ],
)
def test_vertical_variants_produce_the_same_corpus(index_text, file_name, content):
    corpus = index_text(content, file_name)
    assert (corpus.token_count, corpus.sentence_count, corpus.document_count) == (8, 2, 1)
    assert corpus.frequencies() == [("café.n", 2), ("close.v", 2)]
    [line, _] = corpus.kwic('[lemma="café"]').lines
    assert (line.id, line.left, line.keyword, line.right) == ("a:2", "The", "cafés", "closed. The cafés closed.")
    assert line.document.metadata == {"genre": "news"}


def test_vertical_result_is_independent_of_chunk_boundaries(index_text, monkeypatch):
    monkeypatch.setattr(sources.InputFile.iter_chunks, "__defaults__", (7,))
    # Each chunk becomes a block of its own.
    monkeypatch.setattr(token_rows, "_DECODED_PART_BYTES", sources.BLOCK_BYTES)
    corpus = index_text(VERTICAL.replace("\n", "\r\n") * 3)
    assert (corpus.token_count, corpus.sentence_count, corpus.document_count) == (24, 6, 3)
    line_ids = [line.id for line in corpus.kwic('"The"').lines]
    assert line_ids[::2] == ["a:1", "a~2:1", "a~3:1"]


def test_vertical_applies_glue_and_keeps_tokens_that_resemble_markup(index_text):
    corpus = index_text("<s>\nx\tNN\tx\n<g/>\n<\tSYM\t<\n<g/>\n&amp;\tCC\t&amp;\n,\t,\t,\n</s>\n")
    assert corpus.kwic('"x"').lines[0].text == "x<& ,"


def test_sentences_end_at_full_stops_without_sentence_tags(index_text):
    assert index_text(format_rows(ROWS * 3) + "\n").sentence_count == 3


@pytest.mark.parametrize(("row_index", "expected_count"), [(0, 5), (2, 6), (4, 5)])
def test_sentences_end_at_full_stops_despite_one_blank_row(index_text, row_index, expected_count):
    rows = ROWS * 5
    rows.insert(row_index, ("", "", ""))
    assert index_text(format_rows(rows)).sentence_count == expected_count


def test_sentences_follow_tags_or_regular_blank_rows(index_text):
    with_tags = build_vertical(ROWS * 5).replace("cafés", "\ncafés")
    assert index_text(with_tags).sentence_count == 2
    with_blank_rows = (format_rows(ROWS * 2) + "\n") * 4
    assert index_text(with_blank_rows).sentence_count == 4


@pytest.mark.parametrize("title_rows", [[], [["My corpus", "", ""], ["", "", ""]], [["# Exported: today"]]])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_vertical_reads_spreadsheet_exports(index_text, separator, quoting, title_rows):
    rows = [('"', "``", '"'), ("1,200", "CD", "1,200"), (";", ":", ";"), (",", ",", ","), ("dogs", "NNS", ""), *ROWS]
    output = io.StringIO()
    writer = csv.writer(output, delimiter=separator, quoting=quoting)
    writer.writerows([*title_rows, ("Word", "POS", "Lemma"), *rows])
    corpus = index_text(output.getvalue(), "c.csv")
    [line] = corpus.kwic("café.n").lines
    expected_tokens = [(word, tag, lemma or word) for word, tag, lemma in rows]
    assert list(zip(line.words, line.tags, line.lemmas, strict=True)) == expected_tokens
    assert (corpus.token_count, corpus.sentence_count) == (9, 1)


def test_vertical_keeps_quotation_marks_that_are_tokens(index_text):
    corpus = index_text(format_rows([('"', "``", '"'), ('"so"', "RB", "so"), *ROWS]))
    assert corpus.kwic("café.n").lines[0].words[:2] == ['"', '"so"']


def test_vertical_rejects_header_without_word_column(index_text):
    with pytest.raises(SensetagError, match="must include `word`"):
        index_text("pos\tlemma\nDT\tthe\nNN\tdog\n")


def test_vertical_rejects_empty_word_and_replaces_blank_word(index_text):
    with pytest.raises(SensetagError, match="line 7: the word is empty"):
        index_text(build_vertical([*ROWS, ("", "NN", "bank")]))
    corpus = index_text(build_vertical([*ROWS, ("\xa0", "SYM", "\xa0")]))
    [line] = corpus.kwic('[pos="SYM"]', 1).lines
    assert line.keyword == "_"


@pytest.mark.parametrize("has_number_column", [False, True])
@pytest.mark.parametrize("column_order", list(permutations(range(3))))
def test_column_detection_handles_any_order(write, column_order, has_number_column):
    rows = []
    for row_index, row in enumerate(DETECTION_ROWS):
        cells = [row[column_index] for column_index in column_order]
        if has_number_column:
            cells.insert(0, str(row_index))
        rows.append(cells)
    [line, _] = Corpus.preview(write("c.vrt", build_vertical(rows))).lines
    assert [(token.word, token.tag, token.lemma) for token in line.tokens] == DETECTION_ROWS


def test_column_detection_prefers_lemmas_to_lowercased_words(write):
    rows = [(word, word.lower(), f"{lemma}-x", tag) for word, tag, lemma in DETECTION_ROWS]
    preview = Corpus.preview(write("c.vrt", build_vertical(rows)))
    assert preview.choices["columns"] == "word,-,lemma,pos"


def test_structures_are_detected_or_taken_from_options(index_text):
    sentence = f"<satz>\n{format_rows(ROWS)}</satz>\n"
    turns = "".join(f'<turn who="{speaker}">\n{sentence}{sentence}</turn>\n' for speaker in "AB")
    books = "".join(f'<buch id="{book_id}" jahr="199{book_id}">\n{turns}</buch>\n' for book_id in (1, 2))
    text = f"<corpus>\n{books}</corpus>\n"

    corpus = index_text(text)
    assert (corpus.sentence_count, corpus.fields()) == (8, {"jahr": ["1991", "1992"]})

    corpus = index_text(text, document="turn", sentence="turn")
    assert (corpus.sentence_count, corpus.document_count) == (4, 4)
    assert corpus.kwic("café.n").lines[-1].document.metadata == {"buch_id": "2", "buch_jahr": "1992", "who": "B"}

    with pytest.raises(SensetagError, match="no <chapter>"):
        index_text(text, document="chapter")


def test_vertical_reads_real_treetagger_output(data):
    text = (data / "treetagger/sample_text_treetagged.txt").read_text("utf-8")
    rows = [line.split() for line in text.splitlines()]
    expected_tokens = [(word, tag, word if lemma in ("<unknown>", "@card@") else lemma) for word, tag, lemma in rows]
    expected_sentence_count = sum(tag == "SENT" for _, tag, _ in rows)

    preview = Corpus.preview(data / "treetagger", 99)
    tokens = []
    for line in preview.lines:
        tokens += [(token.word, token.tag, token.lemma) for token in line.tokens]
    assert tokens == expected_tokens
    assert (preview.tagset, len(preview.lines)) == ("TreeTagger English", expected_sentence_count)
    assert "sample_text.txt" in preview.notes[0]
