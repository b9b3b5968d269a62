"""Regular expressions on the values of a token attribute."""

import re

import pytest

from sensetag import Corpus
from sensetag.errors import PatternError
from sensetag.index import attribute
from sensetag.index.cql import regex_matching


def test_regex_handles_non_ascii_letters_and_flags(index_words):
    corpus = index_words(["Été", "e\u0301te\u0301", "ete", "a.b", "axb"])
    expected_hit_counts = {
        '"été"%c': 2,
        '"ete"%cd': 3,
        r'"\w+"': 4,
        r'"[\w.]+"': 5,
        '"a.b"': 2,
        '"a.b"%l': 1,
        "“ete”": 1,
        "a.b": 1,
        '"[[:alpha:]]+"': 4,
        '"[[:upper:]][[:lower:]]+"': 1,
        '".*[^[:alnum:]].*"': 1,
    }
    assert {query: corpus.kwic(query).hits for query in expected_hit_counts} == expected_hit_counts


def test_first_character_prefilter_keeps_every_match(index_words, monkeypatch):
    monkeypatch.setattr(attribute, "_MIN_SLICED_VALUE_COUNT", 0)
    words = ["a", "ab", "Ab", "b", "bb", "|", "a|b", ".", "]", "k", "\u212a", "éa", "~", "1"]
    corpus = index_words(words)
    regexes = [
        "a?b",
        "a*b+",
        "a{0}b",
        "a.|b.",
        "(a|b)b",
        "a(b|c)?",
        "[^a].*",
        "[a|]",
        r"a\|b|~",
        r"\.|\d",
        "k",
        "[]a]",
        "[a-b]?b",
        "~|(?i:a)b",
        ".a",
    ]
    for regex in regexes:
        for cql_flag, re_flag in (("", re.NOFLAG), ("%c", re.IGNORECASE)):
            query = f'"{regex}"{cql_flag}'
            keywords = [line.keyword for line in corpus.kwic(query).lines]
            expected = [word for word in words if re.fullmatch(regex, word, re_flag)]
            assert keywords == expected, query


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"caf[[:print:]]"', "café cafe\u0301"),
        ('"caf."', "café cafe\u0301"),
        (r'".*\bü.*"', "über-all"),
        (r'".*[^\W\d]\B\d"', "ж٣"),
        (r'"\w{3,5}"', "café cafe\u0301 किताब Anna"),
        ('"[[:punct:]]"', '" $ «'),
        ('"[[:upper:]][[:^upper:]]+"', "Anna"),
        (r'"\p{Lu}.*"%c', "Anna"),
        (r'"(.)nn\1"%c', "Anna"),
        (r'"(?!c).{4}"', "Anna"),
        (r'"\x{AB}|\Q$\E"', "$ «"),
        (r'"\""%l', '"'),
        ('""""', '"'),
        ('"UBER-ALL"%cd', "über-all"),
    ],
)
def test_regex_reads_classes_and_escapes_of_pcre(index_words, query, expected):
    corpus = index_words(["café", "cafe\u0301", "über-all", "ж٣", "किताब", "Anna", '"', "$", "«"])
    assert [line.keyword for line in corpus.kwic(query).lines] == expected.split()


def test_ignore_case_follows_the_language(write, tmp_path):
    path = write("c.vrt", "".join(f"{word}\tNOUN\t{word}\n" for word in ["İş", "iş", "Iş", "ış"]))
    corpus = Corpus.index(path, tmp_path / "index", language="tr")
    for query, expected in {
        '"iş"%c': "İş iş",
        '[lc="Iş"]': "Iş ış",
        '"(?i)[ıx]."': "Iş ış",
        '"[^i]ş"%c': "Iş ış",
    }.items():
        assert [line.keyword for line in corpus.kwic(query).lines] == expected.split(), query


def test_backtracking_regex_times_out(index_words, monkeypatch):
    monkeypatch.setattr(regex_matching, "_BASE_BACKTRACKING_SECONDS", 0.05)
    with pytest.raises(PatternError, match="takes too long"):
        index_words(["a" * 60 + "!"]).search(r'"(a|aa)+\1.(?<!!)"')
