"""Every command and member that the release documented is in a snapshot, and is still documented.

`documented_names.json` lists the names in the release's docs/cli.md and docs/api.md. Newer names need no snapshot.
"""

import json
import re
from pathlib import Path

from tests.compatibility.scenarios import SCENARIOS, read_snapshot

DOCS_DIRECTORY = Path(__file__).resolve().parents[2] / "docs"
RELEASED_NAMES = json.loads(Path(__file__).with_name("documented_names.json").read_text(encoding="utf-8"))
WINDOW_COMMANDS = {"open", "demo"}


def read_document(name):
    return (DOCS_DIRECTORY / name).read_text(encoding="utf-8")


def merge_snapshot_sections(section):
    return {key: value for name in SCENARIOS for key, value in read_snapshot(name)[section].items()}


def list_documented_commands():
    """Return the name and the usage cell of each command in the tables of docs/cli.md."""
    return re.findall(r"^\| `([a-z]+(?: [a-z]+\b(?!\\))?)(.*?) \| ", read_document("cli.md"), re.MULTILINE)


def list_documented_members():
    """Return qualified names, with the prefixes that the scenarios pass to `Recorder.wrap`."""
    text = read_document("api.md")
    sections = re.findall(r"^\| `(\w+)(?:`|\()[^|]*\|(.*)", text, re.MULTILINE)
    sections += [("sensetag", cell) for cell in re.findall(r"^\| (?:Functions|Values) \|(.*)", text, re.MULTILINE)]
    sections += re.findall(r"`(search|score)` gives([^.]*)", text)
    members = {f"{prefix}.{name}" for prefix, cell in sections for name in re.findall(r"`(\w+)[`(]", cell)}
    return members - {"disputes.Sheet"}


def test_every_released_command_succeeds_with_json():
    results = merge_snapshot_sections("results")
    command_lines = [key for key, result in results.items() if "--json" in key and result["exit_code"] == 0]
    names = RELEASED_NAMES["commands"].keys() - WINDOW_COMMANDS
    assert {"index", "rule add", "table", "restore"} <= names
    assert [name for name in names if not any(line.startswith(f"$ {name} ") for line in command_lines)] == []


def test_every_released_option_is_pinned():
    signatures = merge_snapshot_sections("signatures")
    for name, options in RELEASED_NAMES["commands"].items():
        assert set(options) <= set(" ".join(signatures[f"sensetag {name}"]).split()), name


def test_every_released_member_is_pinned():
    assert set(RELEASED_NAMES["members"]) - merge_snapshot_sections("signatures").keys() == set()


def test_every_released_command_and_option_is_still_documented():
    usage_by_name = dict(list_documented_commands())
    for name, options in RELEASED_NAMES["commands"].items():
        assert set(options) <= set(re.findall(r"--[a-z-]+", usage_by_name[name])), name


def test_every_released_member_is_still_documented():
    assert set(RELEASED_NAMES["members"]) - list_documented_members() == set()
