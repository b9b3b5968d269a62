"""Commands that open the window."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

import click

import sensetag
from sensetag.cli.common.arguments import project_argument
from sensetag.files.open_observer import use_observer
from sensetag.files.protected_paths import suspend_input_tracking

WINDOWED_PROGRAM_NAME = "sensetag-window"


def launch_window(project_opener: Callable[[], sensetag.Project] | None = None, file_path: Path | None = None) -> None:
    """Run the window, on the project that `project_opener` returns or on the file at `file_path`."""
    from sensetag.gui.launch import run_gui

    with suspend_input_tracking(), use_observer(None):
        run_gui(project_opener, file_path)


def windowed() -> None:
    """Run `sensetag-window [FILE]`, which a double click starts.

    On Windows it has no console, so `sys.stdout` and `sys.stderr` are None.
    """
    from sensetag.cli import main

    if sys.stdout is None:
        sys.stdout = _open_null_stream()
    if sys.stderr is None:
        sys.stderr = _open_null_stream()
    main(sys.argv[1:], WINDOWED_PROGRAM_NAME)


def _open_null_stream() -> TextIO:
    return Path(os.devnull).open("w", encoding="utf-8")


@click.command("open")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
def open_file(files: tuple[Path, ...]) -> None:
    """Open a project in the window, which also reports any error in opening it."""
    launch_window(file_path=files[0])


@click.command("open")
@project_argument
def open_project(project_path: str) -> None:
    """Open a project in the window."""
    if sensetag.has_older_format(project_path):
        # The window shows the migration's progress.
        launch_window(file_path=Path(project_path))
    else:
        launch_window(lambda: sensetag.Project(project_path))


@click.command("demo")
@click.option("--fresh", is_flag=True, help="Recreate the tutorial, discarding your work in it.")
def open_tutorial(fresh: bool) -> None:
    """Open the tutorial. It needs no network."""
    launch_window(lambda: sensetag.Project.tutorial(fresh=fresh))


COMMANDS = [open_project, open_tutorial]
