"""Long reads are split into short transactions, between which writes can commit."""

import pytest

from sensetag import Project
from sensetag.store import database


@pytest.fixture(autouse=True)
def single_item_batches(monkeypatch):
    """Read each item in its own transaction, and fail at once on a lock."""
    monkeypatch.setattr(database, "_BATCH_SECONDS", 0)
    monkeypatch.setattr(database, "LOCK_TIMEOUT_SECONDS", 0)


def test_tag_commits_while_export_reads_gold_standard(project, tmp_path):
    last_lemma = project.lemmas()[-1]
    line_id = project.lines(last_lemma)[0].line.id
    changes = []
    with Project(project.path) as second_project:

        def tag_during_read(stage, proportion):
            if stage.startswith("Settling") and proportion and not changes:
                changes.append(second_project.tag(line_id, "U", "Ann"))

        project.export("csv", tmp_path / "gold", progress=tag_during_read)
    assert changes


def test_status_for_selected_lemmas_matches_full_status(project):
    full_status = project.status()
    assert [row.lemma for row in full_status] == project.lemmas()
    assert project.status(None, [full_status[-1].lemma, "absent.n"]) == full_status[-1:]
