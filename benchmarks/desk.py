"""Tagging by key in the window, on a project of the 1997 paper's size.

Usage: python -m benchmarks.desk [--work DIRECTORY]

Run it with a display (xvfb-run is sufficient), or with QT_QPA_PLATFORM=offscreen.
"""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from unittest import mock

from benchmarks.sizes import provide_paper_project
from benchmarks.timing import ResultTable, measure_cli, measure_script
from benchmarks.window.records import DeskTimings

MAX_MEGABYTES = 300

_WINDOW_SCRIPT = """
import sys
from benchmarks.window.desk_script import measure_window
measure_window(sys.argv[1], sys.argv[2], float(sys.argv[3]))
"""


def _compute_quantile(values: Sequence[float], proportion: float) -> float:
    index = int(proportion * (len(values) - 1))
    return sorted(values)[index]


def _run_window(source_path: Path, scratch_directory: Path) -> DeskTimings:
    project_path = shutil.copy(source_path, scratch_directory)
    timings_path = scratch_directory / "window.json"
    with mock.patch.dict(os.environ, SENSETAG_DATA=str(scratch_directory)):
        measure_script(_WINDOW_SCRIPT, project_path, timings_path, time.time())
    return DeskTimings(**json.loads(timings_path.read_text()))


def measure_desk(source_path: Path, scratch_directory: Path) -> None:
    """Measure startup and tagging on a copy of the project at `source_path`."""
    table = ResultTable("")
    help_seconds = min(measure_cli("--help").seconds for _ in range(3))
    table.add_duration("CLI: --help", help_seconds, limit_seconds=0.2)

    timings = _run_window(source_path, scratch_directory)
    table.add_duration("window: launch to first line", timings.launch_seconds, limit_seconds=1)
    seconds = _compute_quantile(timings.key_seconds, 0.5)
    table.add_duration("window: key to saved and repainted, median", seconds)
    seconds = _compute_quantile(timings.key_seconds, 0.99)
    table.add_duration("window: key to saved and repainted, 99th percentile", seconds, limit_seconds=0.05)
    seconds = _compute_quantile(timings.suggestion_seconds, 0.95)
    table.add_duration("window: key to new suggestions, 95th percentile", seconds, limit_seconds=0.1)
    table.add_duration("window: next lemma, slowest", max(timings.next_lemma_seconds), limit_seconds=0.1)
    table.add_row(
        "window: peak memory, tagging",
        f"{timings.peak_megabytes:.0f} MB",
        target=f"< {MAX_MEGABYTES} MB",
        is_met=timings.peak_megabytes < MAX_MEGABYTES,
    )


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the benchmark with the command-line `arguments`."""
    with provide_paper_project(arguments, __doc__) as project_path, tempfile.TemporaryDirectory() as directory:
        measure_desk(project_path, Path(directory))


if __name__ == "__main__":
    main()
