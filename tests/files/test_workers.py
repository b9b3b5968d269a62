"""The worker pool: order, bounded memory, errors, cancellation and process lifetime."""

import json
import os
import subprocess
import sys
import textwrap
import threading
import time
from functools import partial
from itertools import count
from pathlib import Path

import pytest

from sensetag.errors import Cancelled, InputError, SensetagError
from sensetag.files import workers
from sensetag.files.workers import WorkerPool

TIMEOUT_SECONDS = 60
REPOSITORY_DIRECTORY = Path(__file__).resolve().parents[2]
SCRIPT_HEADER = f"""
import os, sys, time
from functools import partial
from itertools import starmap
sys.path.append({str(REPOSITORY_DIRECTORY)!r})
from sensetag.files import workers
workers.MAX_IN_PROCESS_SECONDS = 0
pid_job = partial(starmap, os.getpid, [()])
"""


@pytest.fixture
def pool(monkeypatch):
    """A pool that runs every job in a worker."""
    monkeypatch.setattr(workers, "MAX_IN_PROCESS_SECONDS", 0)
    with WorkerPool(2) as worker_pool:
        yield worker_pool


def list_process_id():
    return [os.getpid()]


def raise_input_error():
    raise InputError("a.xml", "is invalid.", 5)


def sleep_with_payload(payload):
    time.sleep(TIMEOUT_SECONDS)
    return [payload]


def write_script(write, body):
    return write("scripts/script.py", SCRIPT_HEADER + textwrap.dedent(body))


def test_pool_runs_short_jobs_in_process():
    with WorkerPool(2) as worker_pool:
        assert list(worker_pool.iter_results([partial(list_process_id)])) == [os.getpid()]


def test_pool_preserves_order_and_reports_dead_worker(pool):
    items = [0, partial(range, 1, 3), 3, partial(range, 4, 5)]
    assert list(pool.iter_results(items)) == [0, 1, 2, 3, 4]
    with pytest.raises(SensetagError, match="worker process stopped"):
        list(pool.iter_results([partial(os._exit, 1)]))


def test_pool_propagates_error_message_and_restores_environment(pool):
    original_environment = os.environ.copy()
    with pytest.raises(SensetagError, match=r"^a\.xml, line 5: is invalid\.$"):
        list(pool.iter_results([partial(raise_input_error)]))
    assert os.environ == original_environment


def test_pool_reads_bounded_number_of_jobs_ahead(pool):
    job_numbers = count()
    jobs = (partial(list, [job_number]) for job_number in job_numbers)
    assert next(pool.iter_results(jobs)) == 0
    assert next(job_numbers) <= 7


@pytest.mark.parametrize("payload_bytes", [1, 1 << 20])
def test_pool_stops_running_and_queued_jobs_on_cancel(monkeypatch, caplog, payload_bytes):
    def iter_jobs():
        for _ in range(6):
            yield partial(sleep_with_payload, bytes(payload_bytes))
        raise Cancelled

    monkeypatch.setattr(workers, "MAX_IN_PROCESS_SECONDS", 0)
    original_threads = set(threading.enumerate())
    start_time = time.monotonic()
    with pytest.raises(Cancelled), WorkerPool(2) as worker_pool:
        list(worker_pool.iter_results([partial(list_process_id)]))
        list(worker_pool.iter_results(iter_jobs()))
    assert time.monotonic() - start_time < TIMEOUT_SECONDS / 2
    for thread in set(threading.enumerate()) - original_threads:
        thread.join(TIMEOUT_SECONDS / 6)
        assert not thread.is_alive()
    assert not caplog.records


def test_pool_leaves_no_process_when_parent_is_killed(write):
    script_path = write_script(
        write,
        """
        with workers.WorkerPool(2) as pool:
            print(*pool.iter_results([pid_job]), flush=True)
            list(pool.iter_results([partial(time.sleep, 100)]))
        """,
    )
    with subprocess.Popen([sys.executable, script_path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as parent:
        assert int(parent.stdout.readline()) != parent.pid
        parent.kill()
        # Every descendant inherits the stderr pipe, so it reaches end of file only after they have all exited.
        parent.communicate(timeout=TIMEOUT_SECONDS)


def test_pool_imports_nothing_from_current_directory_and_prints_nothing(write, tmp_path):
    for module_name in ("loky", "multiprocessing", "sensetag", "signal"):
        write(f"{module_name}.py", "open('imported', 'w').close()")
    script_path = write_script(
        write,
        """
        os.environ["PATH"] = ""
        with workers.WorkerPool(2) as pool:
            [worker_pid, _] = pool.iter_results([pid_job, partial(starmap, os.write, [(1, b"noise")])])
        print(worker_pid != os.getpid())
        """,
    )
    result = subprocess.run([sys.executable, script_path], cwd=tmp_path, capture_output=True, timeout=TIMEOUT_SECONDS)
    assert result.stderr == b""
    assert result.stdout.split() == [b"True"]
    assert not (tmp_path / "imported").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="the fake executable is a shell script")
def test_frozen_app_runs_as_its_own_worker(write, tmp_path):
    executable = tmp_path / "app"
    bootloader_path = write(
        "bootloader.py",
        textwrap.dedent(f"""
            import multiprocessing, multiprocessing.spawn, runpy, sys
            sys.path.append({str(REPOSITORY_DIRECTORY)!r})
            if "-c" in sys.argv:
                exec(sys.argv[-1])
                sys.exit()
            sys.frozen = True
            sys.executable = {str(executable)!r}
            multiprocessing.set_executable(sys.executable)
            multiprocessing.freeze_support = multiprocessing.spawn.freeze_support
            runpy.run_path({str(REPOSITORY_DIRECTORY / "packaging/app.py")!r}, run_name="__main__")
        """),
    )
    write("app", f'#!/bin/sh\nexec "{sys.executable}" "{bootloader_path}" "$@"\n').chmod(0o755)
    report_path = tmp_path / "report.json"
    environment = os.environ | {"SENSETAG_WORKER_CHECK": str(report_path)}
    subprocess.run([executable], env=environment, check=True, timeout=TIMEOUT_SECONDS)
    report = json.loads(report_path.read_bytes())
    assert report["worker_pid"] != report["parent_pid"]
