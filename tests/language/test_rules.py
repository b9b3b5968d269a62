"""The rules of languages. Expected values come from each language's orthography."""

import pickle

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.errors import SensetagError
from sensetag.language.arrays import build_match_key_array, lowercase_array, rank_strings
from sensetag.language.rules import UNDETERMINED, get_language
from sensetag.language.tags import parse_language_tag

MIXED_TEXT = st.text("aIİıΣσς é\u0301\u00ad\0.ﬁאָبَـи银行𠮷カーกัน😀\u200c\n", max_size=12)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pt_BR", "pt-BR"),
        (" PT-br ", "pt-BR"),
        ("deu", "de"),
        ("ger", "de"),
        ("German", "de"),
        ("deutsch", "de"),
        ("Thai", "th"),
        ("čeština", "cs"),
        ("en_GB.UTF-8", "en-GB"),
        ("zh-hant", "zh-Hant"),
        ("iw", "he"),
        ("und", "und"),
    ],
)
def test_parse_language_tag_returns_canonical_tag(text, expected):
    assert parse_language_tag(text) == expected


@pytest.mark.parametrize(("text", "message"), [("Germn", "not a language"), ("", "BCP 47"), ("jp", "Japanese is ja")])
def test_parse_language_tag_rejects_other_text(text, message):
    with pytest.raises(SensetagError, match=message):
        parse_language_tag(text)


def test_invalid_stored_tag_gives_default_rules():
    assert get_language("no such language") is UNDETERMINED


@pytest.mark.parametrize(
    ("tag", "text", "expected"),
    [
        ("tr", "İş", "iş"),
        ("tr", "IŞIK", "ışık"),
        ("az", "I", "ı"),
        ("en", "IT", "it"),
        ("el", "ΟΔΟΣ", "οδος"),
        ("he", "סֵפֶר", "ספר"),
        ("ar", "كِتَـــابٌ", "كتاب"),
        ("ar", "ﻛﺘﺎﺏ", "كتاب"),
        ("ru", "За\u0301мок", "замок"),
        ("en", "ﬁe\u00adld", "field"),
        ("ja", "ｶﾞｽ", "ガス"),
        ("fr", "e\u0301te\u0301", "été"),
    ],
)
def test_match_key_removes_optional_differences(tag, text, expected):
    assert get_language(tag).build_match_key(text) == expected


@pytest.mark.parametrize(
    "word", ["น้ำ", "किताब", "việt", "čaj", "мой", "ѓавол", "maße", "سأل", "می\u200cرود", "ẹ\u0301"]
)
def test_match_key_keeps_distinctive_marks(word):
    assert UNDETERMINED.build_match_key(word) == word


@given(st.lists(MIXED_TEXT), st.sampled_from(["en", "tr", "lt"]))
def test_array_functions_equal_string_functions(strings, tag):
    language = get_language(tag)
    array = pa.array(strings, pa.string())
    assert lowercase_array(array, language).to_pylist() == list(map(language.lowercase, strings))
    assert build_match_key_array(array, language).to_pylist() == list(map(language.build_match_key, strings))


@pytest.mark.parametrize(
    ("tag", "words"),
    [
        ("cs", "cena cukr čaj hrad chata"),
        ("sv", "apa zon åka äta öga"),
        ("de", "Affe Äpfel Zone"),
        ("de-u-co-phonebk", "Äpfel Affe Zone"),
        ("tr", "cam çam ışık ip"),
        ("cmn", "爱 北 中"),
        ("th", "กา เกม ขา"),
    ],
)
def test_sort_key_follows_alphabet(tag, words):
    language = pickle.loads(pickle.dumps(get_language(tag)))
    assert sorted(set(words.split()), key=language.build_sort_key) == words.split()


@given(st.lists(st.text("aAb_-.,1 ", max_size=3), min_size=50), st.lists(st.text("aáä’ß\t", max_size=2), max_size=3))
def test_rank_strings_equals_order_of_sort_keys(ascii_strings, other_strings):
    strings = ascii_strings + other_strings
    ranks = rank_strings(pa.array(strings), UNDETERMINED).tolist()
    sort_keys = [UNDETERMINED.build_sort_key(text.lower()) for text in strings]
    assert min(ranks) > 0
    assert sorted(range(len(ranks)), key=ranks.__getitem__) == sorted(range(len(ranks)), key=sort_keys.__getitem__)


@pytest.mark.parametrize(
    ("tag", "text", "word"),
    [
        ("zh", "😀𠮷我今天去银行取钱。", "银行"),
        ("ja", "私は銀行へ行きました。", "銀行"),
        ("und", "ฉันไปธนาคารเมื่อวาน", "ธนาคาร"),
        ("en", "A well-known fact.", "well-known"),
        ("he", 'דובר צה"ל אמר', 'צה"ל'),
    ],
)
def test_split_words_finds_word(tag, text, word):
    assert word in [text[start:stop] for start, stop in get_language(tag).split_words(text)]


@given(MIXED_TEXT)
def test_segments_cover_all_text_but_whitespace(text):
    for spans in (UNDETERMINED.split_words(text), UNDETERMINED.split_sentences(text)):
        joined_segments = "".join(text[start:stop] for start, stop in spans)
        assert "".join(joined_segments.split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("tag", "sentences"),
    [
        ("en", ["Mr. Lee met J. Smith\nthere. ", "“Why?” ", "Nobody knew."]),
        ("zh", ["😀他说：“好。”", "我走了！"]),
        ("hi", ["यह किताब है। ", "वह घर है।"]),
    ],
)
def test_split_sentences_finds_boundaries(tag, sentences):
    text = "".join(sentences)
    spans = get_language(tag).split_sentences(text)
    assert [text[start:stop] for start, stop in spans] == [sentence.strip() for sentence in sentences]


@pytest.mark.parametrize(
    ("tag", "text", "expected"),
    [
        ("und", "bug חדש בתוכנה", True),
        ("he", "Microsoft Word נפתח", True),
        ("he", "the plural of the word ספר", False),
        ("en", "He wrote שלום", False),
        ("arb", "123", True),
    ],
)
def test_text_direction_follows_words_and_language(tag, text, expected):
    assert get_language(tag).is_text_right_to_left(text) == expected


def test_language_properties_come_from_cldr():
    assert [get_language(tag).is_unspaced for tag in ("cmn", "ja", "th", "ko", "und")] == [True] * 3 + [False] * 2
    assert (get_language("fas").name, get_language("fas").script) == ("Persian", "Arab")


@pytest.mark.parametrize(
    ("tag", "first_spelling", "second_spelling", "is_match"),
    [
        ("ar", "\u0671ِنْتَشَر", "انتشر", True),
        ("ar", "أمل", "امل", False),
        ("fa", "\u0643تاب\u064a", "\u06a9تاب\u06cc", True),
        ("pes", "\u0643تاب", "\u06a9تاب", True),
        ("ps", "سړ\u064a", "سړ\u06cc", False),
    ],
)
def test_arabic_script_letter_variants(tag, first_spelling, second_spelling, is_match):
    language = get_language(tag)
    assert (language.build_match_key(first_spelling) == language.build_match_key(second_spelling)) == is_match
