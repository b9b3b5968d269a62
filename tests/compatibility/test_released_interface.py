"""Compare commands, API members and exports with snapshots of release 0.2.0, overlaid with the intended changes.

Select scenarios with `-k`, as in `-k cli_export` or `-k api_`. `regenerate.py` writes the snapshots.
"""

import pytest

from tests.compatibility.intended_changes import CHANGE_DIRECTORY, compute_actual_changes, read_intended_changes
from tests.compatibility.scenarios import SCENARIOS

MAX_MESSAGE_COUNT = 60


def list_mismatches(intended_changes, actual_changes):
    messages = []
    for location, value in actual_changes.items():
        if location not in intended_changes:
            messages.append(f"{location} differs from the snapshot: {value!r}")
    for location, (reason, intended_value) in intended_changes.items():
        if location not in actual_changes:
            messages.append(f"{location} equals the snapshot; remove its entry from `changes`")
        elif actual_changes[location] != intended_value:
            messages.append(f"{location} is {actual_changes[location]!r}; expected {intended_value!r}")
        elif not reason:
            messages.append(f"{location} has no reason in `changes`")
    return messages


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario_matches_release(name, tmp_path):
    if messages := list_mismatches(read_intended_changes(name), compute_actual_changes(name, tmp_path)):
        pytest.fail("\n".join(messages[:MAX_MESSAGE_COUNT]), pytrace=False)


def test_every_change_file_has_a_scenario():
    assert {path.stem for path in CHANGE_DIRECTORY.iterdir()} <= SCENARIOS.keys()


@pytest.mark.parametrize(
    ("intended_changes", "actual_changes", "message"),
    [
        ({}, {"key": 1}, "differs from the snapshot"),
        ({"key": ("reason", 1)}, {}, "remove its entry"),
        ({"key": ("reason", 1)}, {"key": 2}, "is 2; expected 1"),
        ({"key": ("", 1)}, {"key": 1}, "has no reason"),
    ],
)
def test_unlisted_obsolete_and_unexplained_changes_fail(intended_changes, actual_changes, message):
    [mismatch] = list_mismatches(intended_changes, actual_changes)
    assert message in mismatch
