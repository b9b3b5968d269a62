"""The index gives back each sentence as written, its annotation, and keywords of several spans."""

import numpy as np
import pyarrow.compute as pc
import pytest

from sensetag.formats.corpora.block_builder import TokenBlockBuilder
from sensetag.index.building.builder import build_index
from sensetag.index.concordance import MAX_CONTEXT_TOKENS, build_concordance_lines
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.hits import HitSpans
from sensetag.progress import ignore_progress
from sensetag.records.text.fingerprints import compute_line_fingerprint
from sensetag.records.text.layout import WrittenToken
from sensetag.records.text.lines import Document
from sensetag.records.text.passages import build_written_sentence

GERMAN = "\u200fEr hört\xa0im  Garten auf , don't \ufb01x\u200b"
GERMAN_SPANS = [
    ("Er", 1, 3),
    ("hört", 4, 8),
    ("in", 9, 11),
    ("dem", 9, 11),
    ("Garten", 13, 19),
    ("auf", 20, 23),
    (",", 24, 25),
    ("do", 26, 31),
    ("n't", 26, 31),
    ("fix", 32, 34),
]
CHINESE = "他打毛衣。"
CHINESE_SPANS = [("他", 0, 1), ("打", 1, 2), ("毛衣", 2, 4), ("。", 4, 5)]


def build_tokens(spans):
    return [WrittenToken(word, "", word, start, stop) for word, start, stop in spans]


def index_sentences(directory, sentences):
    """Index each (text, spans, separator, annotation), with two blocks if there are several."""
    blocks = []
    for block_sentences in (sentences[:1], sentences[1:]):
        builder = TokenBlockBuilder()
        for text, spans, separator, annotation in block_sentences:
            builder.start_sentence(None if blocks else Document("d", {}))
            builder.add_written_tokens(text, build_tokens(spans), separator, annotation)
        blocks.append(builder.build_block())
    build_index(blocks, directory, [], lambda word, _: word, {"notes": [], "language": "und"}, ignore_progress)
    return CorpusIndex(directory)


def build_line(index, *positions):
    hits = HitSpans.from_token_positions(np.array([positions]))
    [line] = build_concordance_lines(index, hits.first_positions, hits.last_positions + 1, "x", hits.gaps)
    return line


@pytest.fixture
def index(tmp_path):
    sentences = [
        (GERMAN, GERMAN_SPANS, "\n\n", "first\n"),
        (CHINESE, CHINESE_SPANS, "", ""),
        (CHINESE, CHINESE_SPANS, " ", "第三"),
    ]
    return index_sentences(tmp_path / "index", sentences)


def test_line_has_source_text_and_annotations(index):
    line = build_line(index, 11)
    assert line.split_at_keyword() == (f"{GERMAN}\n\n他", "打", f"毛衣。{CHINESE}")
    assert [sentence.text for sentence in line.sentences] == [GERMAN, CHINESE, CHINESE]
    assert [sentence.annotation for sentence in line.sentences] == ["first\n", "", "第三"]
    assert line.sentences[0][:5] == build_written_sentence(GERMAN, build_tokens(GERMAN_SPANS), "\n\n")[:5]


def test_contraction_tokens_share_span_unless_they_concatenate(index):
    line = build_line(index, 3)
    written_forms = [line.text[start:stop] for start, stop in line.compute_token_spans()[:10]]
    assert written_forms == ["Er", "hört", "im", "im", "Garten", "auf", ",", "do", "n't", "\ufb01x"]
    assert line.split_at_keyword(1) == ("hört\xa0", "im", "  Garten")


def test_written_forms_find_token_ranges(index):
    forms = index.written_forms
    assert forms.values.to_pylist() == ["im", "don't", "\ufb01x"]
    first_positions, last_positions = forms.find_ranges(np.asarray(pc.not_equal(forms.values, "don't")))
    assert (first_positions.tolist(), last_positions.tolist()) == ([2, 9], [3, 9])


def test_discontinuous_keyword_has_one_segment_per_span(index):
    line = build_line(index, 1, 5)
    assert line.spans == ((1, 2), (5, 6))
    assert line.compute_keyword_spans() == [(4, 8), (20, 23)]
    assert line.keyword_label == "hört … auf"
    assert [segment.text for segment in line.split_segments(1)] == ["Er ", "hört", "\xa0im  Garten ", "auf", " ,"]
    assert compute_line_fingerprint(line) != compute_line_fingerprint(line.with_spans([(1, 6)]))


def test_hit_operations_keep_gaps(index):
    batches = [HitSpans.from_token_positions(np.array(rows)) for rows in ([[4, 5]], [[1, 5]], [[0, 2, 6]])]
    hits = HitSpans.concatenate_spans(batches).sort_by_position()
    lines = build_concordance_lines(index, hits.first_positions, hits.last_positions + 1, "x", hits.gaps)
    assert [line.keyword_indices for line in lines] == [[0, 2, 6], [1, 5], [4, 5]]


def test_annotations_are_read_across_chunks(tmp_path):
    index = index_sentences(tmp_path / "index", [("a", [("a", 0, 1)], " ", f"é{number}") for number in range(50)])
    for position in range(2, 48):
        annotations = [sentence.annotation for sentence in build_line(index, position).sentences]
        assert annotations == [f"é{number}" for number in range(position - 2, position + 3)]


def test_truncated_sentence_has_no_annotation(tmp_path):
    token_count = MAX_CONTEXT_TOKENS + 5
    spans = [("a", offset, offset + 1) for offset in range(token_count)]
    index = index_sentences(tmp_path / "index", [("a" * token_count, spans, " ", "whole")])
    annotations = [build_line(index, position).sentences[0].annotation for position in (0, 200, token_count - 1)]
    assert annotations == ["", "whole", ""]
