"""The entry point of both executables of the stand-alone app."""

import json
import multiprocessing
import os
import sys
from functools import partial
from itertools import starmap
from pathlib import Path

from sensetag.files import workers

_CERTIFICATE_PATHS = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)


def restore_library_path() -> None:
    """Keep child processes, such as a file manager, from loading the bundle's libraries."""
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original_path := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original_path
    # A worker does need those libraries, so its bootloader must set the path again.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"


def select_system_certificates() -> None:
    """Use this system's certificates. OpenSSL defaults to the build machine's path, and requests to its own list."""
    for path in _CERTIFICATE_PATHS:
        if Path(path).exists():
            selected_path = os.environ.setdefault("SSL_CERT_FILE", path)
            os.environ.setdefault("REQUESTS_CA_BUNDLE", selected_path)
            return


def write_worker_report(report_path: Path) -> None:
    """Run a job in the worker pool, and write both process ids as JSON for smoke.py."""
    workers.MAX_IN_PROCESS_SECONDS = 0
    job = partial(starmap, os.getpid, [()])
    with workers.WorkerPool(2) as pool:
        [worker_pid] = pool.iter_results([job])
    report_path.write_text(json.dumps({"parent_pid": os.getpid(), "worker_pid": worker_pid}), "utf-8")


def run_app() -> None:
    """Run a worker, the worker check, the window or the command line."""
    if sys.platform == "linux":
        restore_library_path()
    if sys.platform != "win32":
        select_system_certificates()
    # In a worker or a resource tracker process, this call does not return.
    multiprocessing.freeze_support()
    if report_path := os.environ.get("SENSETAG_WORKER_CHECK"):
        write_worker_report(Path(report_path))
        return

    from sensetag import cli

    if Path(sys.executable).stem.lower() == "sensetag-window":
        cli.window.windowed()
    else:
        cli.main()


if __name__ == "__main__":
    run_app()
