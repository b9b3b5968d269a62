"""Durability when a process is killed at a random time. `make soak` sets SENSETAG_KILLS to 200."""

import os
import random
import shutil
import subprocess
import sys
import time

import pytest

import sensetag
from sensetag import Project
from sensetag.store import backups
from tests.compatibility.test_released import assert_summary_equals, extract_fixture
from tests.support import kill_target
from tests.support.teams import BANK, ProjectCopies, dump_merge_tables, get_senses_by_line, list_line_ids

JOBS = ("tag", "merge", "draw", "migrate")
KILL_COUNT = int(os.environ.get("SENSETAG_KILLS", len(JOBS)))
WARM_UP_STEP_COUNT = 3


@pytest.fixture(scope="module")
def team_directory(tutorial_folder, tmp_path_factory):
    """A directory with a project that has tags, and two returned packs."""
    directory = shutil.copytree(tutorial_folder, tmp_path_factory.mktemp("kills") / "team")
    with Project(directory / "t.sensetag") as lead, ProjectCopies(directory.parent) as copies:
        lead.tag(list_line_ids(lead)[:9], "river", "Di")
        for annotator in ("Ann", "Bo"):
            pack = copies.open_pack(lead, annotator)
            for row in pack.status(annotator):
                pack.tag(list_line_ids(pack, row.lemma, annotator), "U", annotator)
            pack.send_back(directory / f"pack {annotator}.sensetag")
    return directory


def run_and_kill_job(job, directory, rng):
    """Kill a process that runs `job`, and return the number of steps that it acknowledged.

    The warm-up steps are not interrupted: they import modules, and the last one measures the duration of a step.
    """
    max_delay_steps = 40 if job == "tag" else 2
    command = [sys.executable, kill_target.__file__, job, directory]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "0\n"
            assert process.stdout.readline() == "1\n"
            start_time = time.monotonic()
            assert process.stdout.readline() == "2\n"
            step_seconds = time.monotonic() - start_time
            time.sleep(rng.uniform(0, max_delay_steps * step_seconds))
            assert process.poll() is None
        finally:
            process.kill()
        return WARM_UP_STEP_COUNT + process.stdout.read().count("\n")


def dump_state(project):
    return dump_merge_tables(project), len(project.rounds())


def assert_has_acknowledged_tags(project, step_count):
    """The interrupted step may or may not have committed."""
    line_ids = list_line_ids(project)
    steps = [kill_target.get_step_tag(step, line_ids) for step in range(step_count + 1)]
    senses_by_line = get_senses_by_line(project, "Cy")
    sense_by_line = {line_id: sense for line_id, (sense,) in senses_by_line.items()}
    assert sense_by_line in (dict(steps[:-1]), dict(steps))


def assert_step_is_atomic(project, directory, is_acknowledged):
    """An acknowledged step is complete. An interrupted step is complete or absent."""
    with Project(directory / "t.sensetag") as original, Project(directory / "0.sensetag") as completed:
        state_before = dump_state(original)
        state_after = dump_state(completed)
    assert state_before != state_after
    if is_acknowledged:
        assert dump_state(project) == state_after
    else:
        assert dump_state(project) in (state_before, state_after)
    assert len(get_senses_by_line(project, "Di", BANK)) == 9


@pytest.mark.parametrize("seed", range(KILL_COUNT))
def test_acknowledged_writes_survive_process_kill(seed, team_directory, tmp_path, monkeypatch, record_property):
    job = JOBS[seed % len(JOBS)]
    directory = tmp_path / "work"
    monkeypatch.setenv("SENSETAG_DATA", str(tmp_path / "data"))
    expected_contents = None
    if job == "migrate":
        expected_contents = extract_fixture(1, directory)
    else:
        shutil.copytree(team_directory, directory)

    step_count = run_and_kill_job(job, directory, random.Random(seed))

    has_journal = any(directory.glob("*-journal"))
    record_property("in a transaction", f"{job} {has_journal}")
    if job == "tag":
        paths = [directory / "t.sensetag"]
    else:
        paths = [directory / f"{step_count - 1}.sensetag", directory / f"{step_count}.sensetag"]
    for path in paths:
        if not path.exists():
            continue
        assert sensetag.check(path) == []
        assert all(map(backups.is_valid_backup, sensetag.backups(path)))
        with Project(path) as project:
            if job == "tag":
                assert_has_acknowledged_tags(project, step_count)
            elif job == "migrate":
                assert_summary_equals(project, expected_contents)
            else:
                assert_step_is_atomic(project, directory, is_acknowledged=path == paths[0])
            project.tag(list_line_ids(project)[0], "money", "Ann")
    shutil.rmtree(tmp_path)
