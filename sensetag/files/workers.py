"""An ordered, bounded process pool that starts workers only for long-running input.

Jobs and results are serialised with pickle, and pass only between this process and its own workers.
"""

import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Self

from sensetag.errors import InputError, SensetagError

MAX_IN_PROCESS_SECONDS = 0.4
"""Jobs run in the calling process until they have taken this long in total. Only then are workers started."""
MAX_WORKER_COUNT = 16

_PENDING_JOBS_PER_WORKER = 3

type Job = partial[Iterable[Any]]
type _PendingResult = Future[list[Any]] | list[Any]


def count_usable_cores() -> int:
    """Return the number of cores that this process may use, at most `MAX_WORKER_COUNT`."""
    return min(os.process_cpu_count() or 1, MAX_WORKER_COUNT)


def _run_job_in_worker(job: Job) -> list[Any]:
    try:
        return list(job())
    except InputError:
        raise
    except SensetagError as error:
        # Another subclass cannot be deserialised, because its constructor does not take the message.
        raise SensetagError(str(error)) from None


@contextmanager
def _translate_worker_errors() -> Iterator[None]:
    try:
        yield
    except (BrokenExecutor, MemoryError, OSError) as error:
        raise SensetagError("A worker process stopped. Free some memory, and try again.") from error


def _is_ready(result: _PendingResult) -> bool:
    return isinstance(result, list) or result.done()


def _wait_for_result(result: _PendingResult) -> list[Any]:
    if isinstance(result, list):
        return result
    with _translate_worker_errors():
        return result.result()


class WorkerPool:
    """A context manager that runs jobs on `worker_count` cores, by default all. Exiting it kills the workers."""

    def __init__(self, worker_count: int | None = None) -> None:
        self._worker_count = worker_count or count_usable_cores()
        self._in_process_seconds = 0.0
        self._executor: Executor | None = None
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self._cleanup.close()

    def iter_results(self, items: Iterable[Any]) -> Iterator[Any]:
        """Yield `items` in order, with each `Job` replaced by the items that it returns.

        `items` is read at most `_PENDING_JOBS_PER_WORKER` items per worker ahead, which bounds memory.

        Raises:
            SensetagError: If a job raises it, or a worker dies.
        """
        max_pending_count = _PENDING_JOBS_PER_WORKER * self._worker_count
        pending: deque[_PendingResult] = deque()
        for item in items:
            if isinstance(item, partial):
                pending.append(self._start_job(item))
            else:
                pending.append([item])
            while pending and (len(pending) > max_pending_count or _is_ready(pending[0])):
                yield from _wait_for_result(pending.popleft())
        while pending:
            yield from _wait_for_result(pending.popleft())

    def _start_job(self, job: Job) -> _PendingResult:
        if self._worker_count > 1 and self._in_process_seconds >= MAX_IN_PROCESS_SECONDS:
            return self._submit_job(job)
        start_time = time.perf_counter()
        result = list(job())
        self._in_process_seconds += time.perf_counter() - start_time
        return result

    def _submit_job(self, job: Job) -> Future[list[Any]]:
        from sensetag.files.loky_executor import open_executor

        with _translate_worker_errors():
            if self._executor is None:
                self._executor = self._cleanup.enter_context(open_executor(self._worker_count))
            return self._executor.submit(_run_job_in_worker, job)
