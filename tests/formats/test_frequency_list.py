"""Tests for detecting and reading frequency lists."""

import numpy as np
import openpyxl
import pytest

from sensetag import Corpus, SensetagError
from sensetag.files.sources import open_input_files
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.dictionaries import frequency_list
from sensetag.inventory import wordnets
from sensetag.progress import ignore_progress

FREQUENCIES_WITH_CLASSES = {"bank.n": 1234, "café.n": 7, "take_place.v": 20}
FREQUENCIES_WITHOUT_CLASSES = {"bank": 1234, "café": 7, "take_place": 20}


def reject_lemmatisation(word, features):
    """Fail the test, because the list contains lemmas and must not be lemmatised."""
    raise AssertionError(f"unexpected lemmatisation of {word!r}")


def read_frequencies(path, lemmatise=reject_lemmatisation):
    """Return each lemma's frequency in the list at `path`."""
    with open_input_files([path]) as [source]:
        return frequency_list.read_frequency_list(source, lemmatise, ReadContext(), {}).frequencies


def format_ranked_rows(template, count_step):
    """Return 40 rows whose counts start at 500 and change by `count_step` per rank."""
    return "".join(template.format(rank=rank, count=500 + count_step * rank) for rank in range(40))


@pytest.mark.parametrize(
    "text",
    [
        "5 1234 bank n\n1 99 the det\n7 7 caf&eacute; n\n6 20 take_place v\n",
        "sort-order frequency word word-class\r\n5 1234 bank n\r\n7 7 café n\r\n6 20 take_place v\r\n",
        'My list\n\nLemma,POS,Freq\nBank,noun,"1,230"\nbank,N,4\ncafé,n,7\ntake place,Verb,20\nof,prep,9\n',
        "count;headword;class\n1.234;bank;n\n7;café;n\n20;take place;v\n1.261;Total;\n",
        "word\tlemma\ttag\tfrequency\nbanks\tbank\tNNS\t1 234\ncafé\tcafé\tNN\t7\n"
        "took place\ttake place\tVBD\t20\nAl\tAl\tNNP\t3",
        "lemma,class,frequency\nbank,SUBST,1.234E+03\ncafé,ｎ,7.00\ntake place.v,,2.0e1\nnever,n,0E+00\n",
        "bank.n\t1234\ncafé.n\t7\ntake place.v\t20\n",
    ],
)
def test_read_list_parses_word_classes(write, text):
    assert read_frequencies(write("list.txt", text)) == FREQUENCIES_WITH_CLASSES


@pytest.mark.parametrize(
    "text",
    [
        "word,count\nbank,1234\ncafé,7\ntake place,20\n",
        "word freq\nbank 1234\ncafé 7\ntake place 20\n",
        'bank,"1,234"\ncafé,7\ntake place,20\n',
        "bank 1,234\ncafé 7\ntake place 20\n",
        "   1234 bank\n      7 café\n     20 take place\n",
        "1'234;bank\n7;café\n20;take place\n",
    ],
)
def test_read_list_accepts_lemmas_without_classes(write, text):
    assert read_frequencies(write("list.txt", text)) == FREQUENCIES_WITHOUT_CLASSES


def test_read_list_accepts_lemmas_that_match_headings(write):
    path = write("list.csv", "word,9\ncount,8\ntotal,7\n")
    assert read_frequencies(path) == {"word": 9, "count": 8, "total": 7}


@pytest.mark.parametrize("header_rows", [[], [("Lemma", "Frequency")]])
def test_read_list_accepts_workbook_with_optional_header(tmp_path, header_rows):
    path = tmp_path / "list.xlsx"
    workbook = openpyxl.Workbook()
    for row in [*header_rows, ("bank", 1234.0), ("café", 7), ("take place", 20)]:
        workbook.active.append(row)
    workbook.save(path)
    assert read_frequencies(path) == FREQUENCIES_WITHOUT_CLASSES


@pytest.mark.parametrize(
    "text",
    [
        "99 !!WHOLE_CORPUS !!ANY 4\n50 the at0 4\n9 bank nn1 2\n8 banks nn2 2\n7 bank nn1-vvb 1\n6 banks np0 1\n"
        "5 banked vvd-vvn 1\n",
        "word,pos,freq\nthe,DT,50\nbank,NN,9\nbanks,NNS,8\nBanks,NNP,6\nbanked,VBD,5\n",
    ],
)
def test_read_list_lemmatises_tagged_word_forms(write, text):
    frequencies = read_frequencies(write("list.txt", text), lambda word, features: word[:4])
    assert frequencies == {"bank.n": 17, "bank.v": 5}


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("lemma,freq\nbank,12\nquay,1.234\n", "line 3.*thousands or a decimal"),
        ("lemma\tfreq\nbank\t1,234\nquay\t5678\n", "line 2.*thousands or a decimal"),
        ("lemma,freq\nbank,1,234\n", "line 2.*more cells"),
        ("lemma,freq\nbank,12.5\n", "line 2.*not a count"),
        ("lemma,freq\nbank,1.2E+06\n", "line 2.*not a count"),
        ("lemma,freq\nbank,-3\n", "line 2.*not a count"),
        ("lemma,freq\n,3\n", "line 2.*lemma is empty"),
        ("lemma,uses\nbank,3\n", "no column is headed frequency"),
        ("class,freq\nn,3\n", "no column is headed lemma"),
        ("lemma,class,freq\nbank,Präposition,3\n", "no nouns"),
        ("lemma,class,freq\nbank,k1,3\n", r"classes are not known: k1 \(bank\)"),
        ("9 bank nn1 2\n8 banks nn2 2\n7 bank\n", "line 3.*frequency, word, tag"),
        ("bank n 12\nquay n 3\n", "not a frequency list"),
        ("", "not a frequency list"),
    ],
)
def test_read_list_reports_invalid_input(write, text, expected_message):
    with pytest.raises(SensetagError, match=expected_message):
        read_frequencies(write("list.txt", text))


def test_read_list_parses_bnc_lemma_list(data):
    frequencies = read_frequencies(data / "bnc-kilgarriff/lemma.al")
    assert len(frequencies) == 6094
    assert frequencies["abandon.v"] == 4249
    assert frequencies["about.r"] == 52561


def test_bnc_form_list_reproduces_published_frequency_bands(data):
    lemmatiser = wordnets.load_english_lemmatiser(ignore_progress)
    frequencies = read_frequencies(data / "bnc-kilgarriff/all.num.o5", lemmatiser.lemmatise_word)
    nouns = [lemma for lemma in frequencies if lemma.endswith(".n") and lemma in lemmatiser.lemma_counts]
    nouns.sort(key=frequencies.get)
    nouns.reverse()
    bands = np.split(np.array(nouns), [200, 1200, 6200])
    band_totals_in_millions = [sum(map(frequencies.get, band)) / 1e6 for band in bands]
    assert band_totals_in_millions == pytest.approx([6.6, 7.1, 4.4, 1.0], abs=0.1)

    band_by_letter = dict(zip("ABCD", bands, strict=True))
    appendix_lines = (data / "bnc-noun-bands/paper-appendix.tsv").read_text().splitlines()
    appendix_rows = [line.split("\t") for line in appendix_lines[1:]]
    same_band_count = sum(f"{headword}.n" in band_by_letter[cell[0]] for cell, headword in appendix_rows)
    assert same_band_count == pytest.approx(189, abs=2)


def test_read_list_splits_sketch_engine_lempos(write):
    preamble = '"corpus","x"\n"subcorpus","-"\n\n'
    table = "Item,Frequency,Relative frequency\nthe-x,9,0.5\nhard-j,4,0.2\nhard-a,2,0.1\n"
    assert read_frequencies(write("list.csv", preamble + table)) == {"hard.a": 4, "hard.r": 2}


@pytest.mark.parametrize("template", ["{count} word{rank} nn1 4\n", "{rank} {count} word{rank} n\n"])
def test_index_rejects_frequency_list_but_accepts_numbered_tokens(write, tmp_path, template):
    list_path = write("list", format_ranked_rows(template, count_step=-1))
    with pytest.raises(SensetagError, match="is a frequency list"):
        Corpus.index([list_path], tmp_path / "list_index", language="und")
    tokens_path = write("tokens", format_ranked_rows(template, count_step=1))
    assert Corpus.index([tokens_path], tmp_path / "tokens_index", language="und").frequencies()
