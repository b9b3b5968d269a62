"""The commands that assign lines and exchange packs."""


def test_assign_sets_shows_and_clears_the_plan(cli, run_text_command, project_path):
    assert "Nothing is assigned" in run_text_command("assign", project_path)
    team = cli("assign", project_path, "Ann", "Bo", "--overlap", "pilot", "--pilot-lines", 5)
    assert team["plan"] == {"annotators": ["Ann", "Bo"], "overlap": "pilot", "pilot_lines": 5, "share": 0.2}
    assert team["annotators"][0] == {"annotator": "Ann", "lemmas": 17, "lines": 85, "tagged": 0}
    assert cli("assign", project_path) == team
    assert cli("status", project_path, "--annotator", "Bo")["lines"] == 85
    assert "0 lines unassigned" in run_text_command(
        "assign", project_path, "Ann", "Bo", "--overlap", "share", "--share", 0.5
    )
    assert "takes two" in cli.run_expecting_error("assign", project_path, "Ann")
    for invalid_arguments in (("Ann", "--clear"), ("--overlap", "once"), ("Ann", "Bo", "--share", 2)):
        assert cli.run_command("assign", project_path, *invalid_arguments).exit_code == 2
    assert cli("assign", project_path, "--clear")["plan"] is None


def test_refer_assigns_disputed_lines_to_a_third_annotator(cli, run_text_command, project_path, line_ids):
    assert "Assign the work first" in cli.run_expecting_error("refer", project_path)
    cli("assign", project_path, "Ann", "Bo")
    assert "For 2 there is nobody left" in run_text_command("refer", project_path)
    cli("assign", project_path, "Ann", "Bo", "Cy")
    assert cli("refer", project_path) == {"referred": 2, "stuck": 0}


def test_merge_imports_the_tags_of_a_returned_pack(cli, run_text_command, project_path, tmp_path, blank):
    pack_path = tmp_path / "ann.sensetag"
    copy_path = tmp_path / "sent.sensetag"
    assert cli("pack", project_path, "--annotator", "Ann", "--out", pack_path)["lines"] >= 532
    assert pack_path.name in cli.run_expecting_error("pack", project_path, "--annotator", "Ann", "--out", pack_path)
    assert "Wrote" in run_text_command("pack", project_path, "--annotator", "Ann", "--out", pack_path, "--overwrite")
    line_id = cli("lines", pack_path, "bank.n")["lines"][0]["id"]
    cli("tag", pack_path, line_id, "money", "--annotator", "Ann")
    assert "Ann's pack" in cli.run_expecting_error("assign", pack_path, "Ann", "Bo")
    assert cli("send", pack_path, "--out", copy_path) == {"file": str(copy_path)}
    assert "Wrote" in run_text_command("send", pack_path, "--out", copy_path, "--overwrite")

    assert (
        run_text_command("merge", project_path, copy_path, "--preview")
        == "sent.sensetag (Ann): 1 new tag.\nNothing was changed.\n"
    )
    report = cli("merge", project_path, copy_path, pack_path)
    assert (report["tags"], report["conflicts"], len(report["files"])) == (1, 0, 2)
    assert cli("merge", project_path, copy_path)["tags"] == 0
    assert "another project" in cli.run_expecting_error("merge", blank.path, copy_path)
    assert "nowhere.sensetag" in cli.run_expecting_error("merge", project_path, tmp_path / "nowhere.sensetag")


def test_turns_starts_and_stops_a_shared_desk(cli, project):
    assert cli("turns", project.path) == {"shared_desk": True}
    assert not project.info().for_lead
    cli("turns", project.path, "--stop")
    assert project.info().for_lead
