"""Finding a multiword around the keyword of one line."""

from dataclasses import replace

import pytest

from sensetag.language.rules import get_language
from sensetag.records.text.lines import Document
from sensetag.records.text.phrase_spans import find_phrase_spans, list_applicable_phrases
from sensetag.records.text.running_text import build_line_from_text


def build_line(marked_text, lemma):
    """Return an unlemmatised line, whose keyword is between the two `|` of `marked_text`."""
    return build_line_from_text("1", lemma, Document("d", {}), tuple(marked_text.split("|")))


def mark_spans(line, spans):
    return " + ".join(" ".join(line.words[start:stop]) for start, stop in spans)


@pytest.mark.parametrize(
    ("marked_text", "line_lemma", "lemma", "expected"),
    [
        ("She |picked| it up and went up", "pick.v", "pick_up.v", "picked + up"),
        ("He |took| off", "take.v", "take_off.v", "took off"),
        ("He kicked the old |bucket|", "bucket.n", "kick_the_bucket.v", "kicked the + bucket"),
        ("So the |bucket| was kicked", "bucket.n", "kick_the_bucket.v", "the bucket + kicked"),
        ("She |made| up her own mind", "make.v", "make_up_one's_mind.v", "made up + mind"),
        ("Er |hört| auf dem Weg damit auf .", "hören.v", "aufhören.v", "hört + auf"),
        ("Das |kommt| nicht in Frage", "kommen.v", "in_frage_kommen.v", "kommt + in Frage"),
    ],
)
def test_spans_allow_inflection_and_gaps(marked_text, line_lemma, lemma, expected):
    line = build_line(marked_text, line_lemma)
    assert mark_spans(line, find_phrase_spans(line, lemma)) == expected


def test_clause_final_prefix_is_preferred_to_preposition():
    line = build_line("Er |hört| auf dem Weg damit auf .", "hören.v")
    assert find_phrase_spans(line, "aufhören.v") == ((1, 2), (6, 7))


@pytest.mark.parametrize("lemma", ["pick_out.v", "give_up.v", "pick.v", "apple.n"])
def test_lemma_that_does_not_include_keyword_has_no_spans(lemma):
    assert find_phrase_spans(build_line("I give up and |pick| an apple", "pick.v"), lemma) is None


def test_parse_overrides_distance_and_other_sentences_are_ignored(index_sentences):
    sentences = [
        "pick/VERB/pick/0/root apples/NOUN/apple/1/obj up/ADP/up/4/case north/NOUN/north/2/nmod up/ADP/up/1/prt",
        "out/ADV/out/0/root",
    ]
    [line] = index_sentences(sentences).kwic("pick.v").lines
    line = replace(line, lemma="pick.v")
    assert find_phrase_spans(line, "pick_up.v") == ((0, 1), (4, 5))
    assert find_phrase_spans(line, "pick_out.v") is None


def test_applicable_lemmas_are_ranked_and_follow_language():
    line = build_line("They |set| up a shop off the road", "set.v")
    lemmas = ["set.v", "set_off.v", "set_out.v", "upset.v", "set_up.v", "shop_off.v"]
    assert list_applicable_phrases(line, lemmas, get_language("en")) == ["set_up.v", "set_off.v"]
    german_line = build_line("Er |hört| bald auf", "hören.v")
    assert list_applicable_phrases(german_line, ["zuhören.v", "aufhören.v"], get_language("de")) == ["aufhören.v"]
