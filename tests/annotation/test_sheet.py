"""A sheet's filters, sort orders, examples, entry additions, timing and edit plans."""

import inspect

import pytest

from sensetag import LineFilter, SensetagError
from sensetag.annotation.sheet import Sheet


def select_lines(sheet, **conditions):
    return sheet.list_sorted_lines(line_filter=LineFilter(**conditions))


def test_line_filter_applies_each_condition(suggested_sheet):
    sheet = suggested_sheet
    typed_line, marked_line, accepted_line = sheet.lines[:3]
    sheet.tag([typed_line, marked_line], ["river"])
    sheet.accept([accepted_line])
    sheet.mark([marked_line], unsure=True, note="Ask the LEAD")

    assert select_lines(sheet, sense="river", origin="typed") == [typed_line, marked_line]
    assert select_lines(sheet, unsure=True) == [marked_line]
    assert select_lines(sheet, noted=True) == [marked_line]
    assert select_lines(sheet, text="the lead") == [marked_line]
    assert select_lines(sheet, origin="suggestion") == [accepted_line]
    assert select_lines(sheet, untagged=True) == sheet.lines[3:]

    news_lines = select_lines(sheet, metadata=(("genre", "news"),))
    assert {line.document.metadata["genre"] for line in news_lines} == {"news"}
    river_lines = select_lines(sheet, text="RIVER bank")
    assert river_lines
    assert river_lines == select_lines(sheet, pattern='"river" @[]')


def test_list_sorted_lines_sorts_by_context(sheet):
    second_right_words = []
    for line in sheet.list_sorted_lines("R2"):
        words = line.words[line.stop + 1 : line.stop + 2]
        second_right_words.append([word.lower() for word in words])
    assert second_right_words == sorted(second_right_words)

    left_pos_tags = [line.tags[line.start - 1].lower() for line in sheet.list_sorted_lines("l1:pos") if line.start]
    assert left_pos_tags == sorted(left_pos_tags)


def test_list_sorted_lines_sorts_by_sense_with_untagged_lines_last(sheet):
    sheet.tag([sheet.lines[5]], ["river"])
    sheet.tag([sheet.lines[9]], ["money"])
    assert sheet.list_sorted_lines("sense")[:3] == [sheet.lines[9], sheet.lines[5], sheet.lines[0]]


def test_example_flag_requires_unchanged_first_sense(sheet):
    line = sheet.lines[0]
    with pytest.raises(SensetagError, match="its sense before pinning"):
        sheet.mark([line], example=True)
    sheet.tag([line], ["money"])
    sheet.mark([line], example=True)
    sheet.toggle([line], "U")
    assert sheet.list_examples() == [("money", line)]
    sheet.tag([line], ["river"])
    assert sheet.list_examples() == []


def test_resampling_retains_lemmas_with_added_sense_or_guidelines(cli, project):
    added_sense = cli("senses", project.path, "crane.n", "--add", "a fly", "--annotator", "Ann")["senses"][-1]
    assert added_sense["gloss"] == "a fly"
    assert added_sense["source"] == "added"
    cli("guidelines", project.path, "run.v", "--set", "Prefer <manage>.")

    project.sample(2)

    assert project.senses("crane.n")[-1].id == added_sense["id"]
    assert project.sheet("run.v", "Bo").guidelines == ["", "Prefer <manage>."]


def test_status_computes_rate_from_capped_decision_times(cli, project, sheet):
    assert cli("status", project.path)["hours_left"] is None
    # The last duration is capped at 60 s, so 7 lines take 70 s.
    decision_seconds = iter([4, 6, 3600])
    sheet.get_decision_seconds = lambda: next(decision_seconds)
    for lines in (sheet.lines[:1], sheet.lines[1:6], sheet.lines[6:7]):
        sheet.tag(lines, ["money"])
    status = cli("status", project.path, "--annotator", "Ann")
    assert status["lines_per_hour"] == pytest.approx(360)
    assert status["hours_left"] == pytest.approx((status["lines"] - 7) / 360)


def test_plan_counts_overwritten_untagged_and_off_screen_lines(sheet):
    lines = sheet.lines[:4]
    sheet.tag(lines[:1], ["money"])
    sheet.tag(lines[1:2], ["river"])
    visible_ids = {line.id for line in lines[:3]}

    plan = sheet.plan_tag(lines, ["river"], visible_ids)
    assert plan.overwritten_lines == lines[:1]
    assert plan.untagged_lines == lines[2:]
    assert plan.off_screen_count == 1

    assert sheet.plan_tag(lines, [], visible_ids).overwritten_lines == lines[:2]
    assert sheet.plan_toggle(lines, "money", visible_ids).overwritten_lines == lines[1:2]
    assert not sheet.plan_tag(lines[:1], ["river"], visible_ids).requires_confirmation
    assert not sheet.plan_tag(lines[1:3], ["river"], visible_ids).requires_confirmation


def test_public_method_docstrings_name_every_parameter():
    for method_name, method in inspect.getmembers(Sheet, inspect.isfunction):
        if method_name.startswith("_"):
            continue
        docstring = inspect.getdoc(method)
        assert docstring, method_name
        _, _, args_section = docstring.partition("Args:")
        for parameter_name in inspect.signature(method).parameters.keys() - {"self"}:
            assert f"\n    {parameter_name}: " in args_section, method_name
