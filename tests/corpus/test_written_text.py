"""Corpus readers keep the text as written, while searches match the cleaned words."""

import random

import pytest

from sensetag import Corpus
from sensetag.formats.corpora import plain_text

FIELD_SPELLINGS = ["field", "\ufb01eld", "fi\xadeld", "fi-\neld", "fi\xad\neld", "fi\u2060eld"]
FRAGMENTS = [
    *"ab_-.\"'() \n\t!",
    *["The ", "cannot", "n't", "``", "''", "...", "\n\n", "  ", "fi-\neld", "银行", "。", "😀", "שָׁלוֹם"],
    *["\ufb01", "\ufdfa", "\ufe70", "e\u0301", "\u1100\u1161", "\u0600"],
    *"\xad\u200b\u200d\u200f\xa0\u3000\u2028\x0c\x1e\x1f",
]


@pytest.fixture
def index_file(write, tmp_path):
    def index_content(content, file_name="a.txt", **options):
        return Corpus.index(write(file_name, content.encode()), tmp_path / "index", **options)

    return index_content


@pytest.fixture(params=["none", "nltk"])
def tagger(request):
    if request.param == "nltk":
        request.getfixturevalue("data")
    return request.param


def read_whole_text(corpus):
    [line] = corpus.kwic('"Start" []* "Stop"').lines
    return line.text


def test_search_finds_every_typeset_spelling(index_file, tagger):
    text = "".join(f"The {spelling} is wet.\n\n" for spelling in FIELD_SPELLINGS) + "The _field_ is a field\u200b too."
    lines = index_file(text, tagger=tagger).kwic('[word="field"]').lines
    assert [line.keyword for line in lines] == [*FIELD_SPELLINGS, "field", "field"]
    assert lines[-1].get_sentence_text() == "The _field_ is a field\u200b too."
    assert all(line.text in text for line in lines)


@pytest.mark.parametrize(
    ("text", "query", "keyword"),
    [
        ("It is well-known, and a well-\nknown case.", '"a" @"well-known"', "well-\nknown"),
        ("In the pre-\nand post-war years.", '"and"', "and"),
        ("A cafe\u0301 opened.", '"café"', "cafe\u0301"),
        ("The snake_case name.", '"snake_case"', "snake_case"),
    ],
)
def test_cleaning_keeps_words_apart_and_whole(index_file, tagger, text, query, keyword):
    [line] = index_file(text, tagger=tagger).kwic(query).lines
    assert line.text == text
    assert line.keyword.endswith(keyword)


@pytest.mark.parametrize("seed", range(3))
def test_random_text_is_reproduced(index_file, tagger, seed):
    text = f"Start here. {''.join(random.Random(seed).choices(FRAGMENTS, k=150))} Stop"
    assert read_whole_text(index_file(text, tagger=tagger, format="text")) == text


def test_long_paragraph_is_split_without_changing_text(index_file, monkeypatch):
    monkeypatch.setattr(plain_text, "MAX_PARAGRAPH_CHARACTERS", 12)
    text = "Start 我们去银行。他在河边。她打毛衣。 One.  Two words.   Stop"
    assert read_whole_text(index_file(text, tagger="none")) == text


def test_spacing_of_plain_text_is_never_inferred(index_file):
    assert read_whole_text(index_file("Start ( here ) , Stop", tagger="none")) == "Start ( here ) , Stop"


@pytest.mark.parametrize(
    "template",
    [
        "<TEI><text><body><s>{}</s></body></text></TEI>",
        '<bncDoc xml:id="A"><teiHeader/><wtext><s>{}</s></wtext></bncDoc>',
    ],
)
def test_token_elements_keep_their_characters(index_file, template):
    words = ["Start ", "fi\xadeld ", "10\xa0000 ", "Stop"]
    tokens = "".join(f'<w c5="NN1" hw="x" pos="SUBST">{word}</w>' for word in words)
    corpus = index_file(template.format(tokens), "a.xml")
    assert read_whole_text(corpus) == "".join(words)
    assert corpus.kwic('[word="field"]').hits == 1
