"""Structure tags, labels, query operators and attribute names, compared with brute force or with known hits."""

import re
from itertools import accumulate, pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sensetag import Corpus
from sensetag.errors import PatternError, QueryWarning
from sensetag.formats.common.tagset_files import load_tagsets
from sensetag.index.line_tokens import LineTokens
from sensetag.index.query import labels, matcher
from sensetag.suggestions.rulebook import RuleEngine
from tests.index.random_treebank import SENTENCE_TEXTS, SENTENCES, TOKEN_PATTERNS, WORD_A, Pattern
from tests.index.test_matcher import TOKEN_STRATEGY, build_sequence, extend_pattern_strategy

TEXT = "".join(SENTENCE_TEXTS)
WORDS = "".join(SENTENCES)
SENTENCE_BOUNDS = list(accumulate(map(len, SENTENCES), initial=0))
SENTENCE_START = Pattern(cql="<s>", regex=f"(?=[{''.join(text[0] for text in SENTENCE_TEXTS)}])")
SENTENCE_END = Pattern(cql="</s>", regex=f"(?<=[{''.join(text[-1] for text in SENTENCE_TEXTS)}])")
LOOKAHEAD = Pattern(cql='[: word="a" :]', regex=f"(?={WORD_A.regex})")

TREEBANK = """\
# newdoc id = d1
# meta::genre = news
1 Banks bank NOUN NNS _ 2 nsubj _ _
2 bank bank VERB VBP _ 0 root _ _
3 on on ADP IN _ 4 case _ _
4 London London PROPN NNP _ 2 obl _ _
5 . . PUNCT . _ 2 punct _ _

# newdoc id = d2
# meta::genre = fiction
1 Her she PRON PRP$ _ 2 nmod _ _
2 bank bank NOUN NN _ 3 nsubj _ _
3 paid pay VERB VBD _ 0 root _ _
4 $ $ SYM $ _ 3 obj _ _

1 The the DET DT _ 3 det _ _
2 the the DET DT _ 3 det _ _
3 end end NOUN NN _ 0 root _ _
"""


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    directory = tmp_path_factory.mktemp("treebank")
    rows = [row if row.startswith("#") else row.replace(" ", "\t") for row in TREEBANK.split("\n")]
    (directory / "c.conllu").write_text("\n".join(rows), "utf-8")
    return Corpus.index(directory / "c.conllu", directory / "index")


def search_spans(corpus, query):
    return [(line.offset + line.start, line.offset + line.stop) for line in corpus.search(query).lines(1000)]


def select_standard_matches(spans):
    """Apply CQP's strategy to all the matching `spans`: the shortest from each start, then the longest for each end."""
    stop_by_start = dict(sorted(spans, reverse=True))
    start_by_stop = {stop: start for start, stop in stop_by_start.items()}
    return sorted((start, stop) for stop, start in start_by_stop.items())


@st.composite
def draw_pattern_with_assertions(draw):
    # An opening and a closing tag in one sequence would make a region, which the reference does not model.
    tag = draw(st.sampled_from([SENTENCE_START, SENTENCE_END]))
    leaves = st.sampled_from([tag, tag, tag, LOOKAHEAD, *TOKEN_PATTERNS[:4]])
    subpatterns = st.recursive(leaves, extend_pattern_strategy, max_leaves=3)
    return build_sequence(build_sequence(draw(subpatterns), draw(TOKEN_STRATEGY)), draw(subpatterns))


@settings(max_examples=100)
@given(pattern=draw_pattern_with_assertions())
def test_assertions_agree_with_reference_implementation(letter_corpus, pattern):
    spans = []
    for stop in range(1, len(TEXT) + 1):
        regex = re.compile(f"{pattern.regex}(?<={TEXT[stop - 1]})")
        spans += [(start, stop) for start in range(stop) if regex.match(TEXT, start)]
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(matcher, "_CANDIDATE_BATCH_SIZE", 8)
        assert search_spans(letter_corpus, pattern.cql) == select_standard_matches(spans)


@pytest.mark.parametrize(
    ("query", "regex"),
    [
        ("<s> []* </s>", ".*"),
        ('<s> "a" []* </s>', "a.*"),
        ('<s> []* "d" []* "a" </s>', ".*d.*a"),
        ('<s> "a"* "b"? </s>', "a*b?"),
        ('<s/> containing "a" "b"', ".*ab.*"),
        ('<s/> !containing "c" containing "b"', "[^c]*b[^c]*"),
        ("<s> a:[] []* b:[] </s> :: a.word = b.word", r"(.).*\1"),
        ("<s/> :: match.word != matchend.word", r"(.).*(?!\1)."),
    ],
)
def test_region_matches_one_whole_sentence(letter_corpus, query, regex):
    sentence_spans = pairwise(SENTENCE_BOUNDS)
    expected = [(start, stop) for start, stop in sentence_spans if re.fullmatch(regex, WORDS[start:stop])]
    assert expected
    assert search_spans(letter_corpus, query) == expected


@pytest.mark.parametrize("max_thread_count", [100, 1 << 20])
@pytest.mark.parametrize(
    ("query", "regex"),
    [
        ("a:[] b:[] :: a.word = b.word", r"(.)\1"),
        ("1:[] []{1,3} 2:[] & 1.lc = 2.lemma", r"(.).{1,3}\1"),
        ('x:"b|c" []* [word = x.word]', r"([bc]).*\1"),
        ('"d" []{0,3} a:[] []{0,2} b:[] "c" :: a.word = b.word', r"d.{0,3}(.).{0,2}\1c"),
        ('a:"b"? "a" b:[] :: a -> b.word != a.word', "ba[^b]|a."),
        ('a:"b"? "a" :: a.word != "x"', "ba"),
        ('"c" []* "d" within 3', "c.{0,2}d"),
    ],
)
def test_labels_agree_with_back_references(letter_corpus, monkeypatch, query, regex, max_thread_count):
    monkeypatch.setattr(labels, "_MAX_THREAD_COUNT", max_thread_count)
    all_spans = product(range(len(WORDS) + 1), repeat=2)
    spans = [(start, stop) for start, stop in all_spans if re.fullmatch(regex, WORDS[start:stop])]
    assert spans
    assert search_spans(letter_corpus, query) == select_standard_matches(spans)


def test_rule_with_labels_requires_the_keyword_at_its_mark(letter_corpus):
    line_tokens = LineTokens(letter_corpus.kwic("[]", 1000).lines, load_tagsets())
    expected = []
    for sentence, offset in zip(SENTENCES, SENTENCE_BOUNDS, strict=False):
        for index in range(len(sentence)):
            if set(sentence[max(0, index - 2) : index]) & set(sentence[index + 1 :]):
                expected.append(offset + index)
    assert line_tokens.find_matching_line_indices("a:[] []? @[] []* b:[] :: a.word = b.word within s") == expected


@pytest.mark.parametrize(
    ("query", "expected_keywords"),
    [
        ('[tag="NNS"]', "Banks"),
        ('[tag="NN.*"]', "Banks London bank end"),
        ('[tag="NOUN"]', "Banks bank end"),
        ('[upos="PROPN" & xpos="NNP" & pos="PROPN"]', "London"),
        ('[head_xpos="VBD"]', "bank $"),
        ('[xpos="PRP$"] | "$"', "Her $"),
        ('"^bank$"', "bank bank"),
        ('[lempos="bank-n"]', "Banks bank"),
        ('[lempos=".*-v|on-i"]', "bank on paid"),
        ('[lempos_lc="london-n"]', "London"),
        ('[lc="the"];', "The the"),
        ('[lemma_lc="london"]', "London"),
        ('[word=="."]', "."),
        ('[class="n" & word!=="bank" & word!=lemma]', "Banks"),
        ("[word='(?i)BANKS'] | ‘on’ | “end” | „paid“", "Banks on paid end"),
        ('[lemma="bank"] within <doc genre="news"/>', "Banks bank"),
        ('[lemma="bank"] !within <doc genre="news" & id="d1" />', "bank"),
        ('[class="v"] :: match.text_genre="fiction"', "paid"),
        ('[class="v" & doc.genre!="fiction"]', "bank"),
        ('<text_genre="fic.*"> []', "Her"),
        ("[] </text>", ". end"),
        ('[class="n"] within ("Her" []{0,2} "paid")', "bank"),
        ('(meet [class="n"] [class="v"] 1 1)', "Banks bank"),
        ('MU(meet [class="n"] "the" s)', "end"),
        ("(1:[] 2:[] & 1.lc = 2.lc) within <s/>", "The the"),
    ],
)
def test_query_finds_expected_words(treebank, query, expected_keywords):
    results = treebank.search(query)
    assert " ".join(line.keyword for line in results.lines()) == expected_keywords
    assert results.warnings == []


def test_rules_use_xpos_and_metadata_of_lines(treebank):
    engine = RuleEngine("bank", treebank.search('[lemma="bank"]').lines())
    assert [line.keyword for line in engine.find_matching_lines('@[tag="NNS"]')] == ["Banks"]
    matching_lines = engine.find_matching_lines('@[lempos="bank-n"] within <doc genre="fiction"/>')
    assert [line.document.id for line in matching_lines] == ["d2"]
    [problem] = engine.list_pattern_problems('@[] within <doc genr="news"/>')
    assert problem.startswith("These lines have no metadata field “genr”. The nearest is “genre”.")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ('[class="N"]', "no class “N”. The nearest is “n”"),
        ('[tag="nns"]', "no tag “nns”. The nearest is “NNS”"),
        ('[pos="NNS"]', 'there is one in xpos. Write xpos="NNS"'),
        ('"bank" [head_pos="J.*"]', "no tag “J.*”"),
        ('[dep_dobj="x"]', "no relation “dobj”. The nearest is “obj”"),
        ('[lempos="the-d"]', "no lempos “the-d”. Use one of: the-x"),
        ('[lempos=".*-r"]', "no lempos that ends in “-r”"),
        ('[lemmas="bank"]', "no attribute “lemmas”. The nearest is “lemma”"),
        ('[text_year!="1961"]', "no metadata field “year”. Use one of: genre, id"),
        ('[] within <doc genre="News"/>', "no document whose genre is “News”. The nearest is “news”"),
        ("<p> []", "no structure “p”"),
        ('<s id="1"/>', "attributes of sentences are not indexed"),
        ('a:[] :: b.word="x"', "No token has the label “b”"),
        ('[] :: word="x"', "each attribute needs a label"),
        ('[] ("a" within s)', "apply to a whole pattern"),
        ("[word=$list]", "“$list” are not supported"),
        ("/np[]", "Macros such as “/np”"),
        ('(?longest) "a"+', "“(?longest)” is not supported"),
        ('"a" cut 5', "“cut” is not supported"),
        ('"a" within 2 s', "“within 2 s” is not supported"),
        ("1:[] & f(1.word) > 5", "function “f” is not supported"),
        ('ws("a", "b", "c")', "function “ws” is not supported"),
        ('~"car-n"', "thesaurus"),
        ('[word contains "a"]', "“contains” is not supported"),
        ('"a"%x', "no flag “%x”"),
        ('"[:alpha:]+"', "[[:alpha:]]"),
        ('"(?R)"', "(?R) is not supported"),
        (r'"\y"', r"\y is not supported"),
        ("bank*", "“*” is no operator in plain words"),
    ],
)
def test_query_is_refused_by_name(treebank, query, message):
    with pytest.raises(PatternError, match=re.escape(message)):
        treebank.search(query)


def test_query_with_hits_warns_of_a_missing_tag(treebank):
    with pytest.warns(QueryWarning, match="no tag “NNZ”"):
        assert treebank.kwic('[tag="NNS|NNZ"]').hits == 1


def test_corpus_without_tags_refuses_tag_attributes(index_text):
    corpus = index_text("c.vrt", "<s>\none\ntwo\n</s>\n")
    for query in ('[pos!="NN"]', '[class="n"]', '[lempos="one-n"]', "a:[] b:[] :: a.tag = b.tag"):
        with pytest.raises(PatternError, match="no part-of-speech tags"):
            corpus.search(query)


def test_hit_of_a_long_document_is_truncated_in_its_line(index_words):
    results = index_words(["x"] * 2000).search("<doc/>")
    [line] = results.lines()
    assert (results.hits, line.stop - line.start) == (1, 501)


@pytest.mark.parametrize(
    ("query", "expected_hint"),
    [
        ('"on London"', "a plain search, with no quotation marks, has 1 hit."),
        ('[] "london"', "No token has the word “london”."),
        ('[word="bank$"]', 'write "bank" without the $.'),
        ('[lemma="pay-v"]', 'write lempos="pay-v".'),
    ],
)
def test_word_that_no_token_spells_gets_a_hint(treebank, query, expected_hint):
    results = treebank.search(query)
    [warning] = results.warnings
    assert results.hits == 0
    assert expected_hint in warning


@pytest.mark.parametrize("query", ['"absent"', '"end" "London"', '"on London" | "end"'])
def test_other_searches_get_no_hint(treebank, query):
    assert treebank.search(query).warnings == []


def test_lempos_with_no_suffix_is_refused(treebank):
    with pytest.raises(PatternError, match="A lempos ends in one of: -n"):
        treebank.search('[lempos="pay_v"]')
