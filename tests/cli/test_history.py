"""The commands for the history, conflicts and annotators' names."""

import shutil

from sensetag import Project


def test_merge_is_listed_withdrawn_and_reinstated(cli, run_text_command, project, project_path, tmp_path):
    copy_path = shutil.copy(project_path, tmp_path / "copy.sensetag")
    cli("guidelines", copy_path, "--set", "Read it all.")
    cli("merge", project_path, copy_path)
    [entry] = [entry for entry in cli("history", project_path)["entries"] if entry["withdrawable"]]
    assert "(from copy.sensetag)" in run_text_command("history", project_path)

    assert cli("withdraw", project_path, entry["id"])["withdrawn"] is True
    assert project.guidelines() != "Read it all."
    assert "[withdrawn] Merged copy.sensetag" in run_text_command("history", project_path)
    assert cli("reinstate", project_path, entry["id"]) == entry
    assert project.guidelines() == "Read it all."


def test_conflict_is_reported_listed_and_resolved(cli, run_text_command, project, project_path, tmp_path):
    with Project(shutil.copy(project_path, tmp_path / "copy.sensetag")) as copy:
        copy.set_policy("union")
    project.set_policy("majority")
    assert "1 conflict for the lead" in run_text_command("merge", project_path, copy.path)
    assert "the gold policy" in run_text_command("conflicts", project_path)
    [conflict] = cli("conflicts", project_path)["conflicts"]
    [option_id] = [option["id"] for option in conflict["options"] if "union" in option["summary"]]
    assert cli("conflicts", project_path, "--keep", conflict["id"], option_id) == {"conflicts": []}
    assert project.policy() == "union"


def test_annotator_is_renamed_and_listed(cli, project_path, line_ids):
    renamed = cli("annotator", "rename", project_path, "Ann", "Zoë")
    assert renamed == cli("annotator", "list", project_path)
    assert renamed["annotators"] == [{"name": name, "kind": "human"} for name in ("Bo", "Tutorial", "Zoë")]
