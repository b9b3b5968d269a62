"""The values that differ from the release on purpose. `changes/SCENARIO.json` has them by reason, key and path.

python -m tests.compatibility.intended_changes [SCENARIO...]

That command writes the working tree's values, and removes the entries that no longer differ. It files new and altered
values under an empty reason, which the test refuses: review each one, and move it under the reason for it.
"""

import json
import sys
import tempfile
from pathlib import Path

from tests.compatibility.comparison import find_changes
from tests.compatibility.normalization import format_json
from tests.compatibility.scenarios import SCENARIOS, read_snapshot, run_scenario

CHANGE_DIRECTORY = Path(__file__).resolve().parent / "changes"


def read_intended_changes(name):
    """Return the reason and the new value of each change in scenario `name`, by key and path."""
    file_path = CHANGE_DIRECTORY / f"{name}.json"
    groups = json.loads(file_path.read_text("utf-8")) if file_path.exists() else {}
    changes = {}
    for reason, values_by_key in groups.items():
        for key, value_by_path in values_by_key.items():
            for path, value in value_by_path.items():
                changes[key, path] = (reason, value)
    return changes


def write_intended_changes(name, changes):
    """The inverse of `read_intended_changes`."""
    groups = {}
    for (key, path), (reason, value) in changes.items():
        groups.setdefault(reason, {}).setdefault(key, {})[path] = value
    file_path = CHANGE_DIRECTORY / f"{name}.json"
    file_path.unlink(missing_ok=True)
    if groups:
        file_path.write_text(format_json(groups) + "\n", encoding="utf-8", newline="\n")


def compute_actual_changes(name, directory):
    """Run scenario `name` in the empty `directory`, and return each new value, by key and path."""
    snapshot = read_snapshot(name)
    released_member_lists = [members.split() for members in snapshot["record_members"]]
    return find_changes(snapshot, run_scenario(name, directory, released_member_lists))


def update_intended_changes(name):
    intended_changes = read_intended_changes(name)
    with tempfile.TemporaryDirectory() as directory:
        actual_changes = compute_actual_changes(name, Path(directory))
    changes = {}
    for location, value in actual_changes.items():
        reason, intended_value = intended_changes.get(location, ("", None))
        changes[location] = (reason if value == intended_value else "", value)
    write_intended_changes(name, changes)


if __name__ == "__main__":
    for scenario_name in sys.argv[1:] or SCENARIOS:
        update_intended_changes(scenario_name)
