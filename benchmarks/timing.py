"""Timing, peak memory and the result table, shared by all benchmarks."""

import argparse
import math
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

# The unit of `ru_maxrss` is bytes on macOS and kibibytes on Linux.
_MAX_RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024

# A process inherits its parent's peak memory, so a small launcher process starts the measured command.
_LAUNCHER_SCRIPT = """
import resource, subprocess, sys, time
start_time = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
max_rss = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start_time, max_rss)
"""
_ROW_FORMAT = "{:<66} {:>16} {:>22} {:>14}  {}"
_VERDICT_LABELS = {True: "yes", False: "NO", None: "-"}


class ResourceUsage(NamedTuple):
    """A process's elapsed time and peak resident memory."""

    seconds: float
    megabytes: float


def create_argument_parser(description: str | None) -> argparse.ArgumentParser:
    """Return a parser whose help keeps the line breaks of `description`."""
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)


def measure_best_time(operation: Callable[[], object], max_runs: int = 5, budget_seconds: float = 1.0) -> float:
    """Return the minimum seconds of `operation` over up to `max_runs` runs. No run starts after `budget_seconds`."""
    best_seconds = math.inf
    deadline = time.perf_counter() + budget_seconds
    for _ in range(max_runs):
        start_time = time.perf_counter()
        operation()
        best_seconds = min(best_seconds, time.perf_counter() - start_time)
        if time.perf_counter() > deadline:
            break
    return best_seconds


def convert_max_rss_to_megabytes(max_rss: int) -> float:
    """Convert a value of `getrusage`'s `ru_maxrss` to megabytes."""
    return max_rss * _MAX_RSS_UNIT_BYTES / 1e6


def measure_command(*command: object) -> ResourceUsage:
    """Run `command` and return its resource usage. Requires Linux or macOS.

    Raises RuntimeError if the command fails.
    """
    launcher_command = [sys.executable, "-c", _LAUNCHER_SCRIPT, *map(str, command)]
    result = subprocess.run(launcher_command, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{result.stderr}")
    seconds, max_rss = result.stdout.split()
    return ResourceUsage(seconds=float(seconds), megabytes=convert_max_rss_to_megabytes(int(max_rss)))


def measure_cli(*arguments: object) -> ResourceUsage:
    """Run sensetag's command line with `arguments` and return its resource usage."""
    return measure_command(sys.executable, "-m", "sensetag", *arguments)


def measure_script(script: str, *arguments: object) -> ResourceUsage:
    """Run the Python source `script` in a new interpreter and return its resource usage."""
    return measure_command(sys.executable, "-c", script, *arguments)


def format_duration(seconds: float) -> str:
    """Format `seconds`, in milliseconds if it is less than 1."""
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.1f} ms"


class ResultTable:
    """Prints each result immediately, and records the labels of the rows that missed their target."""

    def __init__(self, peer_heading: str = "peer") -> None:
        self.missed_labels: list[str] = []
        print(_ROW_FORMAT.format("work", "figure", peer_heading, "target", "met"), flush=True)

    def add_row(
        self, label: str, value: str, peer_value: str = "", target: str = "", is_met: bool | None = None
    ) -> None:
        """Print a row. `is_met` is None if there is no target, or no peer value to compare with."""
        if is_met is False:
            self.missed_labels.append(label)
        print(_ROW_FORMAT.format(label, value, peer_value, target, _VERDICT_LABELS[is_met]), flush=True)

    def add_duration(self, label: str, seconds: float, limit_seconds: float | None = None) -> None:
        """Print a duration. Its target, if any, is to be less than `limit_seconds`."""
        if limit_seconds is None:
            self.add_row(label, format_duration(seconds))
            return
        target = f"< {limit_seconds:g} s"
        if limit_seconds < 1:
            target = f"< {limit_seconds * 1000:g} ms"
        self.add_row(label, format_duration(seconds), target=target, is_met=seconds < limit_seconds)

    def add_comparison(
        self, label: str, seconds: float, peer_seconds: float | None, min_speedup: float | None = None
    ) -> None:
        """Print a duration and the peer's. The target, if any, is to be `min_speedup` times as fast as the peer."""
        peer_value = ""
        target = ""
        is_met = None
        if peer_seconds:
            peer_value = f"{format_duration(peer_seconds)} ({peer_seconds / seconds:.1f}×)"
        if min_speedup:
            target = f"≥ {min_speedup:g}×"
        if peer_seconds and min_speedup:
            is_met = peer_seconds >= min_speedup * seconds
        self.add_row(label, format_duration(seconds), peer_value, target, is_met)
