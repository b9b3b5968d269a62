"""Fixtures for a tutorial project that two annotators have tagged."""

import pytest

from tests.support.teams import BANK, list_line_ids

SENSE_IDS_BY_ANNOTATOR = {
    "Ann": ["money", "river", "money", "money", "river", "money"],
    "Bo": ["store", "money", "store", "money", "river", "store"],
}


@pytest.fixture
def line_ids(project):
    """Tag the first six lines of bank.n as Ann and Bo, who agree on two. Return all the lemma's line ids."""
    line_ids = list_line_ids(project)
    for annotator, sense_ids in SENSE_IDS_BY_ANNOTATOR.items():
        for line_id, sense_id in zip(line_ids, sense_ids, strict=False):
            project.tag(line_id, [sense_id], annotator)
    sheet = project.sheet(BANK, "Bo")
    sheet.mark(sheet.lines[:1], note="a <b>data</b> bank")
    return line_ids


@pytest.fixture
def lead(user, project, line_ids):
    """Return the driver, with the Review view open on the tagged project."""
    user.launch_app(project.path)
    user.press_keys("Ctrl+4")
    return user
