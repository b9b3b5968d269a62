"""Fixtures for the command-line tests."""

import os
import subprocess
import sys

import pytest


@pytest.fixture
def run_process():
    """Return a function that runs `python -m sensetag` in a new process with no display."""

    def run_without_display(*arguments, **extra_environment):
        environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
        environment.update(extra_environment)
        command = [sys.executable, "-m", "sensetag", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=60)

    return run_without_display


@pytest.fixture
def run_text_command(cli):
    """Return a function that runs a command without `--json`, asserts that it succeeds, and returns its stdout."""

    def read_stdout(*arguments):
        result = cli.run_command(*arguments)
        assert result.exit_code == 0, result.output
        return result.stdout

    return read_stdout


@pytest.fixture
def project_path(project):
    return project.path


@pytest.fixture
def line_ids(project):
    """The ids of twelve lines of bank.n that Ann and Bo have tagged. They disagree on the last two."""
    tagged_ids = [row.line.id for row in project.lines("bank.n")[:12]]
    for annotator, money_end in (("Ann", 12), ("Bo", 10)):
        project.tag(tagged_ids[4:money_end], "money", annotator)
        project.tag(tagged_ids[:4] + tagged_ids[money_end:], "river", annotator)
    return tagged_ids
