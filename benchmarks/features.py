"""Every feature through the API, the command line and the window, at three sizes.

Usage: python -m benchmarks.features [--work DIRECTORY] [--sizes tutorial,paper,tenfold] [--ways API,CLI,window] [--all]

Run it with a display (xvfb-run is sufficient), or with QT_QPA_PLATFORM=offscreen. It needs 8 GB of disk.
Times are in milliseconds. `shown` is the time until the window shows the result. `block` is the longest time for which
it was unresponsive meanwhile, with an asterisk if over 100 ms. `growth` is the ratio of the tenfold size's time to the
paper's, through the API or else the window. At the tenfold size, jobs on the whole project run only in the window, and
those from `report` onwards only with --all, which takes about five minutes more. In the window, `status` is the Team
page, which also computes the counts that `disputes` and `gold counts` then show.
"""

import json
import os
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from unittest import mock

from benchmarks.feature_calls import build_whole_project_features, prepare_inputs, prepare_quick_features
from benchmarks.sizes import ProjectSize, ensure_project
from benchmarks.timing import create_argument_parser, measure_best_time, measure_cli, measure_script
from benchmarks.window.records import FeatureInputs, WindowTimings
from sensetag import Project

MAX_BLOCKED_SECONDS = 0.1
MAX_MEGABYTES = 300

_NAME_WIDTH = 28
_WINDOW_SCRIPT = """
import sys
from benchmarks.feature_window import measure_window
measure_window(sys.argv[1], sys.argv[2], float(sys.argv[3]))
"""


class Interface(StrEnum):
    """A value of `--ways`."""

    API = "API"
    CLI = "CLI"
    WINDOW = "window"


class Column(StrEnum):
    """A column that the table has for each size."""

    API = "API"
    CLI = "CLI"
    SHOWN = "shown"
    BLOCK = "block"


type FeatureSeconds = dict[tuple[ProjectSize, Column], float]


class FeatureResults:
    """The measurements of all runs."""

    def __init__(self) -> None:
        self.seconds_by_feature: defaultdict[str, FeatureSeconds] = defaultdict(dict)
        self.window_timings_by_size: dict[ProjectSize, WindowTimings] = {}


def measure_window(results: FeatureResults, size: ProjectSize, inputs: FeatureInputs) -> None:
    """Measure the features in the window, in a child process."""
    timings_path = Path(inputs.project_path).with_name("window.json")
    measure_script(_WINDOW_SCRIPT, json.dumps(asdict(inputs)), timings_path, time.time())
    timings = WindowTimings(**json.loads(timings_path.read_text()))
    results.window_timings_by_size[size] = timings
    for name, seconds in timings.shown_seconds.items():
        results.seconds_by_feature[name][size, Column.SHOWN] = seconds
    for name, seconds in timings.blocked_seconds.items():
        results.seconds_by_feature[name][size, Column.BLOCK] = seconds


def measure_calls(results: FeatureResults, size: ProjectSize, inputs: FeatureInputs, interface: Interface) -> None:
    """Measure the features through the API or the command line."""
    project = Project(inputs.project_path)
    try:
        if interface == Interface.CLI:
            # The first command that writes within ten minutes makes a backup, which is timed separately.
            project.back_up()
        quick_features = prepare_quick_features(project, inputs)
        features = dict(quick_features)
        if size != ProjectSize.TENFOLD:
            features |= build_whole_project_features(project, inputs)
        for name, feature in features.items():
            feature_seconds = results.seconds_by_feature[name]
            if interface == Interface.CLI:
                feature_seconds[size, Column.CLI] = measure_cli(*feature.cli_arguments).seconds
            else:
                project._workspace.cache.clear()
                max_runs = 3 if name in quick_features else 1
                feature_seconds[size, Column.API] = measure_best_time(feature.api_call, max_runs)
    finally:
        project.close(back_up=False)


def _format_cell(seconds: float | None, column: Column) -> str:
    if seconds is None:
        return ""
    text = f"{seconds * 1000:,.0f}"
    if column == Column.BLOCK and seconds > MAX_BLOCKED_SECONDS:
        return f"{text}*"
    return text


def _format_growth(feature_seconds: FeatureSeconds) -> str:
    for column in (Column.API, Column.SHOWN):
        paper_seconds = feature_seconds.get((ProjectSize.PAPER, column))
        tenfold_seconds = feature_seconds.get((ProjectSize.TENFOLD, column))
        if paper_seconds and tenfold_seconds:
            return f"{tenfold_seconds / paper_seconds:.1f}×"
    return ""


def _select_omitted_steps(results: FeatureResults, prefix: str) -> set[str]:
    """Return the steps whose names start with `prefix`, except the one that blocks longest and any over the limit."""
    blocked_seconds = {}
    for name, feature_seconds in results.seconds_by_feature.items():
        if name.startswith(prefix):
            blocked_seconds[name] = max(feature_seconds.get((size, Column.BLOCK), 0) for size in ProjectSize)
    ranked_names = sorted(blocked_seconds, key=lambda name: blocked_seconds[name])
    return {name for name in ranked_names[:-1] if blocked_seconds[name] <= MAX_BLOCKED_SECONDS}


def _format_row(name: str, feature_seconds: FeatureSeconds, sizes: Sequence[ProjectSize]) -> str:
    row = name[: _NAME_WIDTH - 1].ljust(_NAME_WIDTH)
    for size in sizes:
        for column in Column:
            cell = _format_cell(feature_seconds.get((size, column)), column)
            row += f"{cell:>7} "
    return f"{row}{_format_growth(feature_seconds):>6}"


def print_results(results: FeatureResults, sizes: Sequence[ProjectSize]) -> None:
    """Print the table of times, and the window's memory at each size."""
    indent = " " * _NAME_WIDTH
    column_headings = "".join(f"{column:>7} " for column in Column)
    print(indent + "".join(f"{size:>30}  " for size in sizes))
    print(indent + column_headings * len(sizes) + "growth")
    omitted_names = _select_omitted_steps(results, "menu: ") | _select_omitted_steps(results, "page: ")
    for name, feature_seconds in results.seconds_by_feature.items():
        if name not in omitted_names:
            print(_format_row(name, feature_seconds, sizes))
    print("Of the menus' commands and the views' other pages, only the worst and those that block are listed.")
    for size, timings in results.window_timings_by_size.items():
        line = f"Memory after every view and page, {size}: {timings.peak_megabytes:.0f} MB (target {MAX_MEGABYTES})"
        if timings.private_megabytes:
            line += f"; {timings.private_megabytes:.0f} MB is its own, not mapped files"
        print(line)


def parse_sizes(text: str) -> list[ProjectSize]:
    """Parse a comma-separated list of sizes."""
    return [ProjectSize(name) for name in text.split(",")]


def parse_interfaces(text: str) -> list[Interface]:
    """Parse a comma-separated list of interfaces."""
    return [Interface(name) for name in text.split(",")]


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the benchmark with the command-line `arguments`."""
    parser = create_argument_parser(__doc__)
    parser.add_argument("--work", type=Path, metavar="DIRECTORY", help="keep the projects here, and reuse them")
    parser.add_argument("--sizes", default=list(ProjectSize), type=parse_sizes)
    parser.add_argument("--ways", default=list(Interface), type=parse_interfaces)
    parser.add_argument("--all", action="store_true", help="also run the longest jobs at the tenfold size")
    options = parser.parse_args(arguments)
    results = FeatureResults()
    # Backups and the window's preferences are written to SENSETAG_DATA.
    with (
        tempfile.TemporaryDirectory() as scratch_directory,
        mock.patch.dict(os.environ, SENSETAG_DATA=scratch_directory),
    ):
        run_directory = Path(scratch_directory, "run")
        for size in options.sizes:
            source_path = ensure_project(options.work or Path(scratch_directory), size)
            runs_longest_jobs = options.all or size != ProjectSize.TENFOLD
            for interface in options.ways:
                inputs = prepare_inputs(source_path, run_directory, runs_longest_jobs)
                if interface == Interface.WINDOW:
                    measure_window(results, size, inputs)
                else:
                    measure_calls(results, size, inputs, interface)
                shutil.rmtree(run_directory)
                shutil.rmtree(Path(scratch_directory, "backups"), ignore_errors=True)
    print_results(results, options.sizes)


if __name__ == "__main__":
    main()
