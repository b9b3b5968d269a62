"""A spot check's result stands, whatever happens afterwards."""

import shutil
from itertools import count

import pytest

from sensetag import CHECKER, LEAD, Project
from sensetag.annotation import blind_checks
from sensetag.store.log import stored_values
from sensetag.store.tables import judgement_table, version_table
from tests.support.teams import BANK

LINE_IDS = [f"line-{index}" for index in range(4)]
ERROR_ID = LINE_IDS[0]


@pytest.fixture
def lead(write, tmp_path):
    """Ann and Bo agree on `money` for four lines, which are all drawn for a spot check."""
    senses = "".join(f"{BANK},{sense},{sense} gloss\n" for sense in ("money", "river", "store"))
    lines = "".join(f"{line_id},{BANK},{line_id} by the,bank,today\n" for line_id in LINE_IDS)
    with Project.new(tmp_path / "p.sensetag", inventory=write("s.csv", f"lemma,sense,gloss\n{senses}")) as project:
        project.import_files(write("l.csv", f"id,lemma,left,keyword,right\n{lines}"))
        for annotator in ("Ann", "Bo"):
            project.tag(LINE_IDS, "money", annotator)
        project.draw_spot_check()
        yield project


def check_lines(project):
    project.tag(LINE_IDS[1:], "money", CHECKER)
    project.tag([ERROR_ID], "river", CHECKER)


def count_results(project):
    [result] = project.spot_check()
    return result.checked, result.errors


def retag_as_annotators(project):
    for annotator in ("Ann", "Bo"):
        project.tag(LINE_IDS, "river", annotator)


def undo_and_retag(project):
    project.undo(CHECKER)
    assert count_results(project) == (4, 1)
    project.tag([ERROR_ID], "money", CHECKER)


LATER_EDITS = {
    "retag": lambda project: project.tag([ERROR_ID], "money", CHECKER),
    "clear": lambda project: project.tag(LINE_IDS, [], CHECKER),
    "undo": undo_and_retag,
    "annotators": retag_as_annotators,
    "ruling": lambda project: project.tag([ERROR_ID], "river", LEAD),
    "merge senses": lambda project: project.revise(BANK).merge("river", "money"),
    "split sense": lambda project: project.revise(BANK).split("money", ["firm", "building"]),
    "rename": lambda project: project.rename_annotator("Ann", "Zoe"),
    "deal": lambda project: project.assign(["Ann", "Bo"]),
}


@pytest.mark.parametrize("edit_name", LATER_EDITS)
def test_stored_result_survives_later_edit(lead, edit_name):
    check_lines(lead)
    LATER_EDITS[edit_name](lead)
    assert count_results(lead) == (4, 1)


@pytest.mark.parametrize("edit_name", LATER_EDITS)
def test_result_derived_from_the_log_survives_later_edit(lead, monkeypatch, edit_name):
    """Without `store_new_checks`, the file has what a format 2 file has: only the judgement log."""
    minutes = count()
    monkeypatch.setattr(judgement_table, "get_utc_timestamp", lambda: f"2100-01-01T00:{next(minutes):02}:00Z")
    with monkeypatch.context() as patch:
        patch.setattr(blind_checks, "_store_checks", lambda db, checks: None)
        check_lines(lead)
        lead.tag([ERROR_ID], "store", CHECKER)
    assert count_results(lead) == (4, 1)
    LATER_EDITS[edit_name](lead)
    assert count_results(lead) == (4, 1)


def test_result_survives_a_merge_into_an_older_copy(lead, tmp_path):
    older_path = shutil.copy(lead.path, tmp_path / "older.sensetag")
    check_lines(lead)
    lead.tag([ERROR_ID], "money", CHECKER)
    retag_as_annotators(lead)
    with Project(older_path) as older_copy:
        older_copy.merge(lead.path)
        assert count_results(older_copy) == (4, 1)


def test_note_before_the_first_tag_is_not_a_check(lead):
    sheet = lead.sheet(BANK, CHECKER)
    sheet.mark(sheet.lines, note="hard")
    assert count_results(lead) == (0, 0)
    check_lines(lead)
    assert count_results(lead) == (4, 1)


@pytest.mark.parametrize("end_pass", [Project.end_blind_pass, Project.spot_check])
def test_tag_can_be_corrected_only_during_its_blind_pass(lead, end_pass):
    lead.begin_blind_pass()
    lead.tag(LINE_IDS, "store", CHECKER)
    check_lines(lead)
    end_pass(lead)
    lead.begin_blind_pass()
    lead.tag([ERROR_ID], "money", CHECKER)
    assert count_results(lead) == (4, 1)


def test_invalid_stored_result_is_derived_from_the_log(lead):
    check_lines(lead)
    with lead._workspace.write_transaction() as db:
        stored_values.BLIND_CHECK.set_value(db, ERROR_ID, {ERROR_ID: {"checker": [[]], "agreed": None}})
    assert count_results(lead) == (4, 1)


def test_result_survives_renumbering(lead, write):
    check_lines(lead)
    senses = f"{BANK},river,money gloss\n{BANK},store,river gloss\n{BANK},money,store gloss\n"
    lead.attach(inventory=write("renumbered.csv", f"lemma,sense,gloss\n{senses}"))
    assert {row.tag.senses for row in lead.sheet(BANK, "Ann").rows()} == {("river",)}
    assert count_results(lead) == (4, 1)


def test_result_survives_a_restore_and_a_later_check_of_the_same_line(lead, tmp_path, monkeypatch):
    backup = lead.back_up()
    check_lines(lead)
    lead.save_copy(tmp_path / "checked.sensetag")
    lead.restore(backup)
    assert count_results(lead) == (0, 0)
    monkeypatch.setattr(version_table, "get_version_time", lambda: "2100-01-01T00:00:00.000000Z")
    lead.tag([ERROR_ID], "money", CHECKER)
    lead.merge(tmp_path / "checked.sensetag")
    assert count_results(lead) == (4, 1)
