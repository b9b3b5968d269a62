"""Plain search finds words as they are written."""

import random
import unicodedata

import pytest

from sensetag import Corpus


def format_sentence(*words):
    """Return CoNLL-U for `words`. `im=in+dem` is a range, `x/y` gives a lemma, and a final `>` means no space after."""
    rows = []
    token_id = 1
    for word in words:
        misc = "SpaceAfter=No" if word.endswith(">") else "_"
        written_form, _, parts = word.removesuffix(">").rpartition("=")
        tokens = parts.split("+")
        if written_form:
            rows.append([f"{token_id}-{token_id + len(tokens) - 1}", written_form, *"_______", misc])
            misc = "_"
        for token in tokens:
            form, _, lemma = token.partition("/")
            rows.append([str(token_id), form, lemma or form, "NOUN", *"_____", misc])
            token_id += 1
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    sentences = [
        ["Im=In+dem", "Garten", "in", "dem", "Haus", "indem"],
        ["Don’t=Do/do+n’t", "didn't=did/do+n't", "isnt=is/be+nt", "cannot=can+not", "can", "not"],
        ["well>", "->", "known", "well", "-", "known", "e‐mail", "l'>", "homme", "C##"],
        ["והבית=ו+ה+בית", "בבית=ב+ה_+בית", "צה״ל", "שָׁלוֹם"],
        ["किताब", "کتاب\u200cها", "café", unicodedata.normalize("NFD", "Café"), "ﬁeld", "ตา>", "ต่าง>", "ต่า"],
    ]
    directory = tmp_path_factory.mktemp("plain")
    (directory / "c.conllu").write_text("".join(format_sentence(*words) for words in sentences), "utf-8")
    return Corpus.index(directory / "c.conllu", directory / "index")


@pytest.mark.parametrize(
    ("query", "expected_keywords"),
    [
        ("im", ["Im"]),
        ("im Garten", ["Im Garten"]),
        ("in dem", ["Im", "in dem"]),
        ("indem", ["indem"]),
        ("don't", ["Don’t", "didn't"]),
        ("didn’t isnt", ["didn't isnt"]),
        ("bent", []),
        ("cannot", ["cannot"]),
        ("well-known", ["well-known"]),
        ("e-mail l’homme", ["e‐mail l'homme"]),
        ("C##", ["C##"]),
        ("-", ["-", "-"]),
        ("והבית", ["והבית"]),
        ("הבית", ["הבית"]),
        ("בבית", ["בבית"]),
        ('צה"ל שלום', ["צה״ל שָׁלוֹם"]),
        ("किताब کتاب\u200cها", ["किताब کتاب\u200cها"]),
        ("cafe\u0301", ["café", "Cafe\u0301"]),
        ("field", ["ﬁeld"]),
        ("ต", ["ตา"]),
        ("haus.n indem", ["Haus indem"]),
    ],
)
def test_search_finds_words_as_written(treebank, query, expected_keywords):
    results = treebank.search(query)
    assert [line.keyword for line in results.lines()] == expected_keywords
    assert results.hits == len(expected_keywords)


def test_search_joins_clitics_and_hyphens_where_spacing_is_unknown(index_words):
    corpus = index_words(["do", "n't", "well", "-", "known", "to", "day"])
    assert [corpus.search(query).hits for query in ("don't", "well-known", "today")] == [1, 1, 0]


def test_search_finds_unspaced_strings_in_any_segmentation(index_text):
    generator = random.Random(1)
    sentences = [
        ["".join(generator.choices("银行河岸", k=generator.randint(1, 3))) for _ in range(8)] for _ in range(20)
    ]
    corpus = index_text("c.conllu", "".join(format_sentence(*(f"{word}>" for word in words)) for words in sentences))
    for length in [1, 2, 3, 4, 5] * 6:
        query = "".join(generator.choices("银行河岸", k=length))
        spans = set()
        for sentence_index, words in enumerate(sentences):
            positions = [8 * sentence_index + index for index, word in enumerate(words) for _ in word]
            starts = [start for start in range(len(positions)) if "".join(words).startswith(query, start)]
            spans |= {(positions[start], positions[start + length - 1] + 1) for start in starts}
        expected = [
            span
            for span in sorted(spans)
            if not any(first <= span[0] and span[1] <= stop for first, stop in spans - {span})
        ]
        lines = corpus.search(query).lines(1000)
        assert [(line.offset + line.start, line.offset + line.stop) for line in lines] == expected, query


def test_search_counts_in_english_web_treebank(data, tmp_path):
    corpus = Corpus.index(data / "conllu-en-ewt/en_ewt-ud-dev.conllu", tmp_path / "index")
    assert corpus.search("don't").hits == 43
    assert corpus.search('[tag="NNS"]').hits == 928


@pytest.mark.parametrize(
    ("query", "expected_keywords"),
    [("ΠΟΤΕ", ["πότε", "ποτέ", "ΠΟΤΕ"]), ("ΠΌΤΕ", ["πότε"]), ("πότε", ["πότε"]), ("ΤΟΥΣ ΜΑΪΟΥΣ", ["τους Μάιους"])],
)
def test_greek_capitals_match_any_accents(write, tmp_path, query, expected_keywords):
    source = write("c.conllu", format_sentence("πότε", "ποτέ", "ΠΟΤΕ", "τους", "Μάιους"))
    corpus = Corpus.index(source, tmp_path / "index", language="el")
    assert [line.keyword for line in corpus.search(query).lines()] == expected_keywords


def test_separable_verb_finds_its_separated_uses_once(write, tmp_path):
    rows = [
        "1 Es es PRON _ _ 2 nsubj _ _",
        "2 fängt fangen VERB _ _ 0 root _ _",
        "3 bald bald ADV _ _ 2 advmod _ _",
        "4 an an ADP _ _ 2 compound:prt _ _",
        "",
        "1 Anfangen Anfangen NOUN _ _ 2 nsubj _ _",
        "2 anfangen anfangen VERB _ _ 0 root _ _",
    ]
    source = write("c.conllu", "\n".join(rows).replace(" ", "\t") + "\n\n")
    lines = Corpus.index(source, tmp_path / "index", language="de").search("anfangen").lines()
    assert [line.keyword for line in lines] == ["fängt bald an", "Anfangen", "anfangen"]
