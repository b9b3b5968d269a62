"""`sensetag --help`, and the manual's coverage of the commands."""

import re
from pathlib import Path

import click

from sensetag.cli import COMMANDS_BY_HEADING, main

MANUAL_PATH = Path(__file__).parents[2] / "docs/cli.md"


def collect_leaf_commands(group, prefix=""):
    """Return every command that is not a group, by its full name, such as `rule add`."""
    commands = {}
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            commands.update(collect_leaf_commands(command, f"{name} "))
        else:
            commands[f"{prefix}{name}"] = command
    return commands


def parse_help_sections(help_text):
    """Return the lines under each heading that follows the options."""
    sections = re.findall(r"^(\w.*):\n((?: .*\n)+)", help_text, re.MULTILINE)
    return {heading: body.splitlines() for heading, body in sections if heading != "Options"}


def test_help_lists_every_command_under_exactly_one_heading(run_process):
    sections = parse_help_sections(run_process("--help", COLUMNS="80").stdout)
    assert list(sections) == list(COMMANDS_BY_HEADING)
    listed_names = []
    for help_lines in sections.values():
        for help_line in help_lines:
            name, summary = help_line.split(maxsplit=1)
            listed_names.append(name)
            assert summary.endswith(".")
            assert not summary.endswith("..."), f"the summary of {name} is truncated"
    assert sorted(listed_names) == sorted(main.commands)


def test_help_loads_neither_the_api_nor_a_heavy_library(run_process):
    import_log = run_process("--help", PYTHONPROFILEIMPORTTIME="1").stderr
    modules = {line.rpartition("|")[2].strip() for line in import_log.splitlines()}
    assert {"click", "sensetag.cli"} <= modules
    assert modules & {"sensetag.api", "sensetag.gui", "numpy", "pyarrow", "PySide6", "nltk", "lxml"} == set()


def test_manual_documents_every_command_and_option():
    manual_lines = MANUAL_PATH.read_text("utf-8").splitlines()
    undocumented_names = []
    for name, command in collect_leaf_commands(main).items():
        rows = [line for line in manual_lines if line.startswith((f"| `{name} ", f"| `{name}`"))]
        if not rows:
            undocumented_names.append(name)
            continue
        options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
        for option in options:
            flag = (option.secondary_opts or option.opts)[0]
            if flag != "--json" and flag not in rows[0]:
                undocumented_names.append(f"{name} {flag}")
    assert undocumented_names == []
