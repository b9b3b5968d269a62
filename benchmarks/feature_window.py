"""The child process of `benchmarks.features`: runs every step in the window, and writes the timings as JSON."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING
from unittest import mock

from PySide6.QtWidgets import QFileDialog

from benchmarks.window.driver import run_in_window
from benchmarks.window.records import FeatureInputs, WindowTimings

if TYPE_CHECKING:
    from sensetag.gui.shell.main_window import MainWindow


def measure_window(inputs_json: str, output_path: str, launch_time: float) -> None:
    """Write a `WindowTimings` to `output_path`, given a `FeatureInputs` as JSON.

    `launch_time` is the Unix time at which this process was started. File dialogs are cancelled without being shown.
    """
    inputs = FeatureInputs(**json.loads(inputs_json))

    def start_steps(window: MainWindow) -> None:
        window.repaint()
        timings = WindowTimings(shown_seconds={"open": time.time() - launch_time})

        # These imports must not count towards the launch time.
        from benchmarks.window.feature_steps import FeatureSteps
        from benchmarks.window.step_runner import StepRunner

        def write_timings_and_close() -> None:
            Path(output_path).write_text(json.dumps(asdict(timings)))
            window.close_project(create_backup=False)
            window.close()

        steps = FeatureSteps(window, inputs, timings).generate_steps()
        StepRunner(window, steps, timings, write_timings_and_close).start_timer()

    with (
        mock.patch.object(QFileDialog, "getOpenFileName", return_value=("", "")),
        mock.patch.object(QFileDialog, "getOpenFileNames", return_value=([], "")),
        mock.patch.object(QFileDialog, "getExistingDirectory", return_value=""),
        mock.patch.object(QFileDialog, "exec", return_value=0),
    ):
        run_in_window(inputs.project_path, start_steps)
