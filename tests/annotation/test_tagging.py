"""Tagging, undo and redo, and the persistence of tags."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sensetag import Project, SensetagError
from sensetag.store import database

OPERATIONS = st.sampled_from(["money", "river", "X", "toggle", "clear", "undo", "redo"])
START_INDEXES = st.integers(0, 2)


def get_senses_by_line(sheet):
    return {row.line.id: row.tag.senses for row in sheet.rows() if row.tag.senses}


def read_stored_senses(project, annotator="Ann"):
    return get_senses_by_line(project.sheet("bank.n", annotator))


def test_tag_parses_ids_numbers_and_escapes_and_rejects_invalid_input(project, sheet):
    line_id = sheet.lines[0].id
    expected_senses = {line_id: ("river", "money", "U")}
    project.tag(line_id, ["2", "money", "u"], " ann ")
    assert read_stored_senses(project) == expected_senses

    with pytest.raises(SensetagError, match="no sense 'nonesuch'"):
        project.tag(line_id, ["nonesuch"], "Ann")
    with pytest.raises(SensetagError, match="cannot have a sense too"):
        project.tag(line_id, ["X", "money"], "Ann")
    with pytest.raises(SensetagError, match="no line 'nowhere'"):
        project.tag([line_id, "nowhere"], "money", "Ann")
    assert read_stored_senses(project) == expected_senses


def test_tags_and_undo_history_are_isolated_per_annotator(project, sheet):
    sheet.tag(sheet.lines[:3], ["money"])
    assert read_stored_senses(project, "Bo") == {}
    assert project.undo("Bo") is None


def test_copy_of_open_project_contains_all_tags(project, sheet, tmp_path):
    sheet.tag(sheet.lines[:7], ["money"])
    copy_path = shutil.copy(project.path, tmp_path / "copy #1?.sensetag")
    with Project(copy_path) as copied_project:
        assert len(read_stored_senses(copied_project)) == 7


def test_undo_history_persists_after_reopening_and_only_appends(project, sheet):
    sheet.tag(sheet.lines[:2], ["money"])
    sheet.mark(sheet.lines[:1], note="check")
    sheet.tag(sheet.lines[:1], ["river"])
    project.undo("Ann")

    with Project(project.path) as reopened_project:
        tag = reopened_project.lines("bank.n", "Ann")[0].tag
        assert tag.senses == ("money",)
        assert tag.note == "check"
        assert reopened_project.redo("Ann").label == "tag 1 line"
        for expected_label in ("tag 1 line", "note on 1 line", "tag 2 lines"):
            assert reopened_project.undo("Ann").label == expected_label
        assert read_stored_senses(reopened_project) == {}

    with closing(sqlite3.connect(project.path)) as connection:
        cursor = connection.execute("SELECT count(*), count(replaces) FROM judgements WHERE annotator = 'Ann'")
        assert cursor.fetchone() == (10, 8)


def apply_edit(sheet, lines, operation):
    match operation:
        case "toggle":
            return sheet.toggle(lines, "U")
        case "clear":
            return sheet.tag(lines, [])
        case sense_input:
            return sheet.tag(lines, [sense_input])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.lists(st.tuples(OPERATIONS, START_INDEXES)), st.uuids())
def test_undo_and_redo_match_two_stack_model(project, steps, annotator_uuid):
    # Examples share the project, so each uses a new annotator.
    sheet = project.sheet("bank.n", f"{annotator_uuid}-{len(project.info().annotators)}")
    states = [{}]
    state_index = 0
    for operation, start_index in steps:
        if operation in ("undo", "redo"):
            if operation == "undo":
                change = project.undo(sheet.annotator)
                target_index = max(state_index - 1, 0)
            else:
                change = project.redo(sheet.annotator)
                target_index = min(state_index + 1, len(states) - 1)
            if change is not None:
                sheet.apply(change)
                assert target_index != state_index
            state_index = target_index
        else:
            change = apply_edit(sheet, sheet.lines[start_index : start_index + 2], operation)
            if change.tags:
                state_index += 1
                states[state_index:] = [read_stored_senses(project, sheet.annotator)]
        assert read_stored_senses(project, sheet.annotator) == states[state_index]
        assert get_senses_by_line(sheet) == states[state_index]


def test_not_this_lemma_tag_activates_reserve_line(project, sheet):
    line_count = len(sheet.lines)
    change = sheet.tag(sheet.lines[:2], ["X"])
    assert change.lines
    assert len(sheet.lines) == line_count + 2
    sheet.apply(project.undo("Ann"))
    assert len(sheet.lines) == line_count


def test_toggle_ignores_senses_of_stale_ruling(project, sheet):
    lines = sheet.lines[:2]
    sheet.tag(lines, ["money"])
    project.sheet("bank.n", "Bo").tag(lines, ["river"])
    project.disputes("bank.n").tag(lines, ["money"])
    project.sheet("bank.n", "Bo").tag(lines[:1], ["store"])
    ruling_sheet = project.disputes("bank.n")
    ruling_sheet.toggle(lines, "row")
    assert [ruling_sheet.get_tag(line).senses for line in lines] == [("row",), ("money", "row")]


def test_tag_reports_lock_timeout_and_succeeds_after_release(project, sheet, monkeypatch):
    monkeypatch.setattr(database, "LOCK_TIMEOUT_SECONDS", 0.01)
    with Project(project.path) as short_timeout_project:
        with closing(sqlite3.connect(project.path, isolation_level=None)) as locking_connection:
            locking_connection.execute("BEGIN")
            locking_connection.execute("SELECT * FROM lines").fetchone()
            with pytest.raises(SensetagError, match=r"in use by another program.*not saved"):
                short_timeout_project.tag(sheet.lines[0].id, "money", "Ann")
        short_timeout_project.tag(sheet.lines[1].id, "money", "Ann")
    assert list(read_stored_senses(project)) == [sheet.lines[1].id]
