"""Start and stop loky's worker processes.

Unlike multiprocessing's workers, they do not import the user's script, so it needs no `__main__` guard.
They run `sys.executable`, so on Windows the workers of a windowed program have no console.
"""

import gc
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from loky import ProcessPoolExecutor
from loky.backend.context import LokyContext, get_context
from loky.backend.process import LokyProcess

_STDOUT_DESCRIPTOR = 1
_ENVIRONMENT_LOCK = threading.Lock()


class _WorkerProcess(LokyProcess):
    def kill(self) -> None:
        """Stop the process. loky calls this if psutil and pgrep are absent, but does not implement it on POSIX."""
        self.terminate()


class _WorkerContext(LokyContext):
    Process = _WorkerProcess


def _exit_with_parent(read_parent_pipe: Callable[[], bytes]) -> None:
    """Exit when the parent's end of the pipe closes. loky's workers would otherwise outlive a killed parent."""
    with suppress(EOFError, OSError):
        read_parent_pipe()
    os._exit(0)


def _initialize_worker(read_parent_pipe: Callable[[], bytes]) -> None:
    threading.Thread(target=_exit_with_parent, args=(read_parent_pipe,), daemon=True).start()
    # The parent handles Ctrl+C, and then kills the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Jobs allocate many small objects and few reference cycles.
    gc.set_threshold(200_000, 30, 100)
    # A library's output must not corrupt the parent's, which may be JSON.
    os.dup2(os.open(os.devnull, os.O_WRONLY), _STDOUT_DESCRIPTOR)
    # Unless this is set, loky enables faulthandler, which fails in a windowed program because it has no stderr.
    os.environ.setdefault("PYTHONFAULTHANDLER", "")


def _build_worker_environment() -> dict[str, str]:
    return {
        # loky starts processes with `-m` and `-c`, which would put the current directory first on `sys.path`.
        "PYTHONSAFEPATH": "1",
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
    }


@contextmanager
def _override_environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set `variables` in this process's environment for the duration of the block."""
    with _ENVIRONMENT_LOCK:
        original_environment = os.environ.copy()
        os.environ.update(variables)
        try:
            yield
        finally:
            for name in variables:
                if name in original_environment:
                    os.environ[name] = original_environment[name]
                else:
                    del os.environ[name]


@contextmanager
def open_executor(worker_count: int) -> Iterator[ProcessPoolExecutor]:
    """Start `worker_count` workers, and kill them when the block ends."""
    # loky's start method does not support frozen programs. PyInstaller supports "spawn": see packaging/app.py.
    context = get_context("spawn") if getattr(sys, "frozen", False) else _WorkerContext()
    environment = _build_worker_environment()
    # Without psutil or pgrep, loky kills only the worker and warns about its children. Our workers have none.
    warnings.filterwarnings("ignore", "Failed to kill subprocesses", module="loky")
    worker_connection, parent_connection = context.Pipe(duplex=False)
    with worker_connection, parent_connection, ExitStack() as cleanup:
        # `env` does not reach the resource tracker processes, nor workers that are started by "spawn".
        with _override_environment(environment):
            executor = ProcessPoolExecutor(
                worker_count,
                context=context,
                initializer=_initialize_worker,
                initargs=(worker_connection.recv_bytes,),
                env=environment,
            )
            # loky leaves its feeder thread blocked if killed workers have not read every job. This unblocks it.
            cleanup.callback(executor._call_queue._reader.close)
            cleanup.callback(executor.shutdown, kill_workers=True)
            # The first submission starts all the workers.
            executor.submit(os.getpid)
        yield executor
