"""The command line. Commands load the API when they run, so that `--help` loads none of it."""

import gc
import os

import click

from sensetag.cli import (
    backup,
    corpus,
    dictionaries,
    dominance,
    gold,
    history,
    importing,
    indexing,
    project,
    review,
    revision,
    rules,
    sampling,
    scoring,
    tagging,
    team,
    window,
)
from sensetag.cli.program import Program

# Commands allocate millions of small objects and few cycles. At the default thresholds, garbage collection takes
# a third of the time of `sensetag import`.
_GC_THRESHOLDS = (200_000, 30, 100)

# The sections of `--help`, in workflow order.
COMMANDS_BY_HEADING: dict[str, list[click.Command]] = {
    "Window and corpus": [*window.COMMANDS, *indexing.COMMANDS, *corpus.COMMANDS, *dictionaries.COMMANDS],
    "Project and sample": [
        *project.SETUP_COMMANDS,
        *importing.COMMANDS,
        *sampling.COMMANDS,
        *project.SETTINGS_COMMANDS,
    ],
    "Tagging": [*tagging.COMMANDS, *rules.COMMANDS],
    "Teams": [*team.COMMANDS, *review.COMMANDS, *revision.COMMANDS],
    "Sense dominance": dominance.COMMANDS,
    "Gold and scores": [*gold.COMMANDS, *scoring.COMMANDS],
    "History and backups": [*history.COMMANDS, *backup.COMMANDS],
}


@click.group(
    cls=Program,
    commands_by_heading=COMMANDS_BY_HEADING,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="sensetag")
@click.pass_context
def main(context: click.Context) -> None:
    """Build word-sense gold standards. With no command, or with a .sensetag file, open the window."""
    # The matrices are small, and OpenBLAS's idle threads would busy-wait on the core that the window needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(*_GC_THRESHOLDS)
    if context.invoked_subcommand is None:
        window.launch_window()
