"""Matching, describing and discovering patterns through a sheet."""

import pytest

from sensetag.records.text.cues import build_cql_pattern, list_token_cues, toggle_token_cue


@pytest.mark.parametrize(
    ("pattern", "expected_ids"),
    [
        ('"river" [lemma="bank"]', "a"),
        ('[lemma="bank"] "rate"', "b"),
        ('@[] "rate"', "b"),
        ('"river" []{0,3} @[]', "ac"),
        ('"river" []{0,4} @[] | @[] []{0,4} "river"', "abc"),
        ('"river"', "abc"),
        ('@"banks"', "c"),
        ('@"river"', ""),
        ('"steep" []* @[]', ""),
        ("<s> [] @[]", "bd"),
        ("@[] [] </s>", "c"),
        ("<s> [] @[] [] [] </s>", "d"),
        ('a:[] []* @[] []* b:[] :: a.word = b.word | b.lc = "all"', "d"),
        ('a:"the" []+ [word = a.word] @[]', "c"),
        ('<s/> containing "rate"', "b"),
        ('@[] within (<s/> !containing "river")', "d"),
        ('(meet [lemma="bank"] "river" -1 -1)', "a"),
        ('@[] [lc="RATE"];', "b"),
    ],
)
def test_matches_anchors_pattern_at_keyword(small_sheet, pattern, expected_ids):
    matched_ids = sorted(line.id for line in small_sheet.matches(pattern))
    assert matched_ids == list(expected_ids)


def test_matches_supports_word_class_attribute(sheet):
    matched_lines = sheet.matches('[class="a"] @[]')
    assert matched_lines
    assert matched_lines == sheet.matches('[pos="JJ.?"] @[]')


@pytest.mark.parametrize(
    ("pattern", "expected_description"),
    [
        ('@[] [lemma="rate"%c]', "followed by “rate”"),
        ('[lemma="bank"] "of" "the"', "followed by “of” then “the”"),
        ('"river" []{0,4} @[] | @[] []{0,4} "river"', "“river” within 5 words"),
        ("<s> @[]", "preceded by the start of a sentence"),
        (
            "a:[] @[] b:[] :: a.word = b.word",
            "preceded by any word (a), followed by any word (b), where a's word is b's word",
        ),
        ('@[] "of" within (<s/> containing "river")', "followed by “of”, within a sentence, containing “river”"),
        ('"river" []* @[] within s', "“river” somewhere before, in one sentence"),
        ('("a" | "the") "steep"? "r.*"', "“a” or “the” then perhaps “steep” then a word like r.*"),
    ],
)
def test_describe_returns_english_description(small_sheet, pattern, expected_description):
    assert small_sheet.describe(pattern) == expected_description


def test_describe_names_tags_and_classes(sheet):
    expected = "the keyword is “banks”, preceded by an adjective, anything but a word tagged IN 2 words after"
    assert sheet.describe('[class="a"] @"banks" [] [pos!="IN"]') == expected


def test_rule_on_untagged_lines_reports_the_missing_tags(small_sheet):
    pattern = '[pos="JJ"] @[]'
    message = "These lines have no part-of-speech tags, and so no “pos”. Use word or lemma."
    assert small_sheet.list_pattern_problems(pattern) == [message]
    small_sheet.add_rule(pattern, "U")
    [report] = small_sheet.rule_reports()
    assert report.description == f"preceded by a word tagged JJ. {message}"


def test_token_cues_match_their_source_line(sheet):
    line = sheet.lines[0]
    for token_index in range(line.start - 7, line.stop + 3):
        for cue in list_token_cues(line, token_index):
            assert line in sheet.matches(build_cql_pattern([cue]))

    cues = toggle_token_cue([], line, line.start - 4)
    cues = toggle_token_cue(cues, line, line.stop + 3)
    assert line in sheet.matches(build_cql_pattern(cues))
    assert toggle_token_cue(cues, line, line.stop + 3) == cues[:1]


def test_sketch_counts_equal_match_counts(project):
    sheet = project.sheet("interest.n", "Ann")
    entries = sheet.sketch()
    assert ("next word", "rate") in [(entry.slot, entry.word) for entry in entries]
    for entry in entries:
        assert len(sheet.matches(entry.pattern)) == entry.lines


def test_offers_derive_from_tags_and_exclude_existing_rules(project):
    sheet = project.sheet("interest.n", "Ann")
    assert sheet.offers() == []
    sheet.tag(sheet.matches('@[] "in"')[1:], ["attention"])
    sheet.tag(sheet.matches('@[] [lemma="rate"]'), ["money"])

    offer = sheet.offers()[0]
    assert offer.description == "followed by “in”"
    assert offer.sense == "attention"
    assert offer.wrong == 0
    assert offer.untagged == 1

    sheet.add_rule(offer.pattern, offer.sense)
    assert offer not in sheet.offers()
