"""Status, the grid and dominance agree on which lemmas are finished."""

import pytest

from sensetag import LEAD
from sensetag.records.completion import format_completion
from tests.support.teams import BANK, ProjectCopies, list_line_ids


@pytest.fixture
def line_ids(project):
    return list_line_ids(project)


def assert_completion(project, tagged_count, awaiting_count, is_finished):
    [completion] = project.completion([BANK])
    assert (completion.tagged, completion.awaiting, completion.finished) == (tagged_count, awaiting_count, is_finished)
    [status] = project.status(lemmas=[BANK])
    assert (status.lines, status.tagged) == (completion.lines, tagged_count)
    [point] = project.analyse(lemmas=[BANK]).points
    assert point.finished is is_finished
    tagged_total = sum(row.tagged for row in project.completion())
    assert sum(cell.tagged for cell in project.board().values()) == tagged_total


def test_lines_await_the_second_assignee(project, line_ids, cli, tmp_path):
    project.assign(["Ann", "Bo"], "twice")
    project.tag(line_ids, "money", "Ann")
    assert_completion(project, 0, len(line_ids), is_finished=False)
    assert project.analyse(annotator="Ann", lemmas=[BANK]).points[0].finished
    assert f"Awaiting another annotator: {len(line_ids)}." in format_completion(project.completion([BANK]))
    status = cli("status", project.path)
    assert status["awaiting"] == project.gold_counts().awaiting >= len(line_ids)
    assert BANK not in status["finished"]
    project.report(tmp_path / "report.html")
    assert format_completion(project.completion()) in (tmp_path / "report.html").read_text("utf-8")

    project.tag(line_ids[1:], "river", "Bo")
    assert_completion(project, len(line_ids) - 1, 1, is_finished=False)
    project.tag(line_ids[:1], "money", LEAD)
    assert_completion(project, len(line_ids), 0, is_finished=True)
    assert BANK in cli("status", project.path)["finished"]


def test_referred_dispute_awaits_the_third_annotator(project, line_ids):
    project.tag(line_ids, "money", "Ann")
    project.tag(line_ids, "money", "Bo")
    project.tag(line_ids[:2], "river", "Bo")
    project.assign(["Ann", "Bo", "Cy"], "twice")
    assert_completion(project, len(line_ids), 0, is_finished=True)
    project.refer_disputes()
    assert_completion(project, len(line_ids) - 2, 2, is_finished=False)
    project.tag(line_ids[:2], "river", "Cy")
    assert_completion(project, len(line_ids), 0, is_finished=True)


def test_lines_await_a_pack_that_is_still_out(project, line_ids, tmp_path):
    project.tag(line_ids, "money", "Ann")
    with ProjectCopies(tmp_path) as copies:
        pack = copies.open_pack(project, "Bo")
        assert_completion(project, 0, len(line_ids), is_finished=False)
        pack.tag(line_ids, "money", "Bo")
        project.merge(pack.path)
    assert_completion(project, len(line_ids), 0, is_finished=True)


def test_lemma_that_left_the_sample_is_not_dealt_counted_or_analysed(project, line_ids):
    project.tag(line_ids, "money", "Ann")
    project.tag(line_ids, "money", "Bo")
    project.draw_spot_check(10_000)
    drawn_count = sum(result.drawn for result in project.spot_check())
    project.exclude(BANK, "a test")

    assert BANK not in project.lemmas()
    assert BANK not in {row.lemma for row in [*project.status(), *project.completion(), *project.analyse().points]}
    assert BANK not in project.agreement().report.lemmas
    assert BANK not in {row.lemma for row in project.domains("genre").study.senses}
    assert sum(result.drawn for result in project.spot_check()) == drawn_count - len(line_ids)
    [workload] = [workload for workload in project.assign(["Cy"], "once").workloads if workload.annotator == "Cy"]
    assert workload.lines == sum(row.lines - row.tagged for row in project.status())
