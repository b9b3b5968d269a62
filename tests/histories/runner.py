"""Run consecutive seeds in worker processes until a number of steps have been applied."""

import os
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import NamedTuple
from unittest import mock

from tests.histories import machine
from tests.histories.templates import Templates

_MEMORY_DIRECTORY = Path("/dev/shm")


class RunOptions(NamedTuple):
    step_count: int
    first_seed: int = 1
    process_count: int = 1
    max_failure_count: int = 1
    shrink_timeout_seconds: float = 60
    excluded_groups: tuple = ()


class SeedResult(NamedTuple):
    step_count: int
    statistics: Counter
    invariant: str | None = None
    """The name of the invariant that failed."""
    message: str = ""


@dataclass
class RunReport:
    history_count: int = 0
    step_count: int = 0
    seconds: float = 0
    statistics: Counter = field(default_factory=Counter)
    failures: list = field(default_factory=list)
    """The `SeedResult` of each history that failed."""

    def add_result(self, result):
        self.history_count += 1
        self.step_count += result.step_count
        self.statistics.update(result.statistics)
        if result.invariant:
            self.failures.append(result)


def _run_seed(templates, seed, options):
    history = machine.generate_history(seed, options.excluded_groups)
    result = machine.run_history(templates, history)
    seed_result = SeedResult(step_count=len(result.applied_steps), statistics=result.statistics)
    if not result.failure:
        return seed_result
    failure = machine.shrink_history(templates, history, result, options.shrink_timeout_seconds).failure
    return seed_result._replace(invariant=failure.invariant, message=machine.format_failure(seed, history, failure))


def _create_executor(process_count):
    if process_count == 1:
        return ThreadPoolExecutor(1)
    return ProcessPoolExecutor(process_count)


def run_histories(options):
    """Return a `RunReport`. The run ends with the history that reaches `step_count` or `max_failure_count`."""
    report = RunReport()
    start_time = monotonic()
    seeds = count(options.first_seed)
    parent_directory = _MEMORY_DIRECTORY if os.access(_MEMORY_DIRECTORY, os.W_OK) else None
    with (
        TemporaryDirectory(prefix="sensetag-histories-", dir=parent_directory) as directory,
        _create_executor(options.process_count) as executor,
    ):
        templates = Templates(Path(directory))
        with mock.patch.dict(os.environ, SENSETAG_DATA=str(templates.directory / "data")):
            templates.build_files()
        futures = set()
        while report.step_count < options.step_count and len(report.failures) < options.max_failure_count:
            while len(futures) < options.process_count:
                futures.add(executor.submit(_run_seed, templates, next(seeds), options))
            finished_futures, futures = wait(futures, return_when=FIRST_COMPLETED)
            for future in finished_futures:
                report.add_result(future.result())
        for future in futures:
            report.add_result(future.result())
    report.seconds = monotonic() - start_time
    return report
