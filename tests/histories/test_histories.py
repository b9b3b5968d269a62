"""A short run of the state machine. `SENSETAG_STEPS` lengthens it, and `SENSETAG_PROCESSES` parallelizes it."""

import ast
import faulthandler
import os
import sys
from pathlib import Path

import pytest

from tests.histories import machine, oracle
from tests.histories.runner import RunOptions, run_histories

_DEFAULT_STEP_COUNT = 1000


def test_gold_agrees_with_oracle_after_every_step():
    if "SENSETAG_STEPS" in os.environ:
        # A long run exceeds pytest's `faulthandler_timeout`.
        faulthandler.cancel_dump_traceback_later()
    options = RunOptions(
        step_count=int(os.environ.get("SENSETAG_STEPS", _DEFAULT_STEP_COUNT)),
        process_count=int(os.environ.get("SENSETAG_PROCESSES", 1)),
        shrink_timeout_seconds=30,
    )
    report = run_histories(options)
    if report.failures:
        pytest.fail(report.failures[0].message, pytrace=False)
    assert [name for name in machine.list_action_names() if not report.statistics[name]] == []
    assert report.statistics["undetermined"] < report.statistics["required"] / 10


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(1130, id="revision of a sense whose lemma came in a withdrawn merge"),
        pytest.param(1696, id="one of two spot checks has a split sense"),
        pytest.param(1716, id="reworded sense after a withdrawn dictionary conflict"),
        pytest.param(1858, id="reworded sense with the other copy's id"),
        pytest.param(2370, id="undo restores a removed rule after a withdrawal"),
    ],
)
def test_rare_history_agrees_with_oracle(seed):
    report = run_histories(RunOptions(step_count=1, first_seed=seed, shrink_timeout_seconds=5))
    assert [failure.message for failure in report.failures] == []


def test_oracle_imports_only_itself_and_standard_library():
    imported_modules = set()
    for path in Path(oracle.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported_modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported_modules.add(node.module)
    external_modules = {name for name in imported_modules if not name.startswith(oracle.__name__)}
    assert external_modules
    assert {name.partition(".")[0] for name in external_modules} <= sys.stdlib_module_names
