"""Run the window's self-check in a subprocess."""

import json
import os
import subprocess
import sys


def run_self_check(report_directory, *python_arguments):
    """Run Python with `python_arguments`, and return the report that the window writes before it quits."""
    report_path = report_directory / "self_check.json"
    environment = {**os.environ, "SENSETAG_SELF_CHECK": str(report_path)}
    subprocess.run([sys.executable, *python_arguments], env=environment, check=True, timeout=100)
    return json.loads(report_path.read_bytes())
