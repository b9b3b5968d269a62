"""Run a scenario in isolation, and read its snapshot."""

import json
from pathlib import Path

import nltk.data
import pytest

from tests.compatibility.api_scenarios import API_SCENARIOS
from tests.compatibility.cli_scenarios import CLI_SCENARIOS
from tests.compatibility.recorder import Recorder

SCENARIOS = CLI_SCENARIOS | API_SCENARIOS
SNAPSHOT_DIRECTORY = Path(__file__).resolve().parent / "snapshots"


def read_snapshot(name):
    return json.loads((SNAPSHOT_DIRECTORY / f"{name}.json").read_text(encoding="utf-8"))


def run_scenario(name, directory, released_member_lists=None):
    """Run scenario `name` in the empty `directory`, without the user's data or the network. Return its recorder."""
    directory = directory.resolve()
    recorder = Recorder(released_member_lists)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        patch.setenv("SENSETAG_DATA", str(directory / "data"))
        patch.setenv("SENSETAG_NLTK_INDEX", (directory / "mirror/index.xml").as_uri())
        patch.setenv("WN_DATA_DIR", str(directory / "wn"))
        patch.delenv("NLTK_DATA", raising=False)
        patch.setattr(nltk.data, "path", [])
        SCENARIOS[name](recorder)
    return recorder
