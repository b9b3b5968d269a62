"""The matcher's results, compared with `re` and with CQP, and its use of time and memory."""

import re
import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sensetag import Corpus
from sensetag.errors import Cancelled
from sensetag.formats.common.tagset_files import load_tagsets
from sensetag.index.line_tokens import LineTokens
from sensetag.index.query import candidates, matcher
from tests.index.random_treebank import SENTENCE_TEXTS, TOKEN_PATTERNS, WORD_A, WORD_B, WORD_C, Pattern

REPEATABLE_PATTERNS = [
    *TOKEN_PATTERNS,
    Pattern(cql='"a" "b"?', regex=f"{WORD_A.regex}{WORD_B.regex}?"),
    Pattern(cql='"a" | "c" []', regex=f"{WORD_A.regex}|{WORD_C.regex}."),
]
QUANTIFIERS = ["?", "*", "+", "{2}", "{0,2}", "{1,3}", "{2,}"]


def build_sequence(left, right):
    return Pattern(cql=f"{left.cql} {right.cql}", regex=left.regex + right.regex)


def build_alternation(left, right):
    return Pattern(cql=f"({left.cql} | {right.cql})", regex=f"(?:{left.regex}|{right.regex})")


def build_repetition(operand, quantifier):
    return Pattern(cql=f"({operand.cql}){quantifier}", regex=f"(?:{operand.regex}){quantifier}")


def extend_pattern_strategy(subpatterns):
    return st.one_of(
        st.builds(build_sequence, subpatterns, subpatterns),
        st.builds(build_alternation, subpatterns, subpatterns),
        st.builds(build_repetition, st.sampled_from(REPEATABLE_PATTERNS), st.sampled_from(QUANTIFIERS)),
    )


TOKEN_STRATEGY = st.sampled_from(TOKEN_PATTERNS)
PATTERN_STRATEGY = st.recursive(TOKEN_STRATEGY, extend_pattern_strategy, max_leaves=5)


def find_reference_spans(regex, texts):
    """Apply CQP's strategy by brute force: the shortest match from each start, then the longest for each end."""
    start_by_stop = {}
    offset = 0
    for text in texts:
        for start in range(len(text)):
            for stop in range(start + 1, len(text) + 1):
                if re.fullmatch(regex, text[start:stop]):
                    start_by_stop.setdefault(offset + stop, offset + start)
                    break
        offset += len(text)
    return sorted((start, stop) for stop, start in start_by_stop.items())


def search_line_ids(corpus, query, line_count, seed=None):
    """Return the number of hits of `query`, and the ids of its lines."""
    hit_count, lines = corpus.kwic(query, line_count, seed)
    return hit_count, [line.id for line in lines]


@settings(max_examples=200)
@given(
    subpattern=PATTERN_STRATEGY,
    required_token=TOKEN_STRATEGY,
    required_token_is_first=st.booleans(),
    within_sentence=st.booleans(),
    # 0 always scans the text, and 9 always reads the postings.
    scan_threshold=st.sampled_from([0, 9]),
)
def test_matcher_agrees_with_reference_implementation(
    letter_corpus, subpattern, required_token, required_token_is_first, within_sentence, scan_threshold
):
    if required_token_is_first:
        pattern = build_sequence(required_token, subpattern)
    else:
        pattern = build_sequence(subpattern, required_token)
    if within_sentence:
        query = f"{pattern.cql} within s"
        texts = SENTENCE_TEXTS
    else:
        query = pattern.cql
        texts = ["".join(SENTENCE_TEXTS)]

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(matcher, "_CANDIDATE_BATCH_SIZE", 8)
        monkeypatch.setattr(candidates, "_SCAN_THRESHOLD", scan_threshold)
        lines = letter_corpus.kwic(query, 1000).lines

    spans = [(line.offset + line.start, line.offset + line.stop) for line in lines]
    assert spans == find_reference_spans(pattern.regex, texts)


@given(keyword=TOKEN_STRATEGY, context_token=TOKEN_STRATEGY, gap_quantifier=st.sampled_from(["", "?", "*"]))
def test_rule_matching_agrees_with_reference_implementation(letter_corpus, keyword, context_token, gap_quantifier):
    gap = Pattern(cql="", regex="")
    if gap_quantifier:
        gap = Pattern(cql=f"[]{gap_quantifier}", regex=f".{gap_quantifier}")
    regex = re.compile(keyword.regex + gap.regex + context_token.regex)
    is_match_by_position = []
    for text in SENTENCE_TEXTS:
        is_match_by_position += [bool(regex.match(text, start)) for start in range(len(text))]
    expected = [position for position, is_match in enumerate(is_match_by_position) if is_match]

    # Every token is the keyword of one line, so a line's index equals its position.
    line_tokens = LineTokens(letter_corpus.kwic("[]", 1000).lines, load_tagsets())
    query = f"@{keyword.cql} {gap.cql} {context_token.cql} within s"
    assert line_tokens.find_matching_line_indices(query) == expected


@pytest.mark.parametrize("query", [*(pattern.cql for pattern in TOKEN_PATTERNS), '"z"'])
def test_single_token_fast_path_agrees_with_matcher(letter_corpus, query):
    # A quantifier makes the search use the matcher instead of reading the postings directly.
    matcher_query = query + "{1}"
    assert search_line_ids(letter_corpus, query, 7) == search_line_ids(letter_corpus, matcher_query, 7)
    assert search_line_ids(letter_corpus, query, 1000, seed=1) == search_line_ids(letter_corpus, matcher_query, 1000)


def test_match_length_limit_equals_cqp_limit(index_words):
    corpus = index_words(["a", *["x"] * 499, "b", "c"])
    assert corpus.kwic('"a" []* "b"').hits == 1
    assert corpus.kwic('"a" []* "c"').hits == 0


def test_unbounded_pattern_has_bounded_memory_and_is_cancellable(index_words, monkeypatch):
    corpus = index_words([*["x"] * 499, "the"] * 1000)
    monkeypatch.setattr(matcher, "_CANDIDATE_BATCH_SIZE", 50)
    tracemalloc.start()
    hit_count = corpus.kwic('[]* "the"', 0).hits
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert hit_count == 1000
    assert peak_bytes < 4 * corpus.token_count

    def cancel_after_half(stage, proportion):
        if proportion > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        corpus.kwic('[]* "the"', progress=cancel_after_half)


def test_leading_loop_finishes_in_few_steps(index_words):
    corpus = index_words(["x", "y", "the"] * 2000)
    reported_stages = []

    def record_progress(stage, proportion):
        reported_stages.append(stage)

    assert corpus.kwic('[]* "the"', 0, progress=record_progress).hits == 2000
    assert len(reported_stages) < 20


def test_seeded_sample_is_reproducible_and_has_no_duplicates(letter_corpus):
    def sample_line_ids(seed):
        return [line.id for line in letter_corpus.kwic('"a"', 5, seed).lines]

    line_ids = sample_line_ids(seed=1)
    assert sample_line_ids(seed=1) == line_ids
    assert sample_line_ids(seed=2) != line_ids
    assert len(set(line_ids)) == 5


def test_hit_counts_equal_cqp_reference(data, tmp_path):
    reference_text = (data.parent / "reference.md").read_text("utf-8")
    reference_rows = re.findall(r"^\| (\d+) \| `(.*)` \|$", reference_text, re.MULTILINE)
    expected = {query.replace(r"\|", "|"): int(hit_count) for hit_count, query in reference_rows}
    assert len(expected) == 10

    vertical_path = tmp_path / "c.vrt"
    subprocess.run([sys.executable, data.parent / "tools/make_corpus.py", "1e7", vertical_path, "1"], check=True)
    corpus = Corpus.index(vertical_path, tmp_path / "index")
    assert corpus.token_count == 10_000_000
    assert corpus.sentence_count == 489_640
    assert corpus.document_count == 416
    assert {query: corpus.kwic(query, 0).hits for query in expected} == expected
