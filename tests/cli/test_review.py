"""The commands that measure agreement, adjudicate and spot-check."""

import pytest

from sensetag import CHECKER


def test_agreement_reports_statistics_confusion_merges_and_reliability(
    cli, run_text_command, project_path, line_ids, project
):
    report = cli("agreement", project_path, "--confusion", "bank", "--merges", "--reliability")
    [bank] = report["lemmas"]
    assert (bank["lemma"], bank["items"]) == ("bank.n", 12)
    assert (bank["observed"], bank["alpha"], bank["kappa"]) == pytest.approx((10 / 12, 1 - 23 * 4 / 280, 2 / 3))
    assert (report["cells"][0]["cell"], report["pairs"][0]["annotators"]) == ("AY", ["Ann", "Bo"])
    assert report["origins"][0]["origin"] == "both by hand"
    assert report["confusion"]["counts"] == [[6, 2], [2, 4]]
    assert (report["merges"][0]["after"], report["merges"][0]["alpha_after"], report["reliability"]) == (1, None, [])

    text_output = run_text_command(
        "agreement", project_path, "--by", "pair", "--confusion", "bank", "--merges", "--reliability"
    )
    for expected_text in ("Ann & Bo", "83.3%", "too few to rely on", "from 83% to 100%", "needs three annotators"):
        assert expected_text in text_output
    project.tag(line_ids, "money", "Cy")
    assert len(cli("agreement", project_path, "--reliability")["reliability"]) == 3
    assert "accuracy" in run_text_command("agreement", project_path, "--reliability")
    cli("revise", "nest", project_path, "bank.n", "river", "money")
    coarse = cli("agreement", project_path, "--coarse")["overall"]
    assert (coarse["observed"], coarse["alpha"]) == (1, None)
    assert "not in this project" in cli.run_expecting_error("agreement", project_path, "--confusion", "nonesuch")


def test_review_commands_report_no_results_without_double_tagging(cli, run_text_command, project_path, blank):
    for path in (project_path, blank.path):
        report = cli("agreement", path, "--merges", "--reliability")
        assert (report["lemmas"], report["overall"]["observed"]) == ([], None)
        assert "No line has two labels" in run_text_command("agreement", path, "--merges")
        assert run_text_command("disputes", path) == "Nothing is disputed.\n"
        assert run_text_command("spotcheck", path) == "No lines have been drawn.\n"
    assert cli("disputes", project_path, "bank.n") == {"lines": []}


def test_adjudicate_rules_on_disputed_lines_and_can_be_undone(cli, run_text_command, project_path, line_ids):
    cli("mark", project_path, line_ids[10], "--note", "muddy", "--annotator", "Bo")
    assert "Ann: money | Bo: river (muddy)" in run_text_command("disputes", project_path, "bank")
    assert cli("adjudicate", project_path, *line_ids[10:], "--sense", "river")["lines"] == 2
    dispute = cli("disputes", project_path, "bank")["lines"][0]
    assert (dispute["id"], dispute["pair"], dispute["ruling"], dispute["advice"]) == (
        line_ids[10],
        ["money", "river"],
        ["river"],
        None,
    )
    assert [(tag["annotator"], tag["note"]) for tag in dispute["tags"]] == [("Ann", ""), ("Bo", "muddy")]
    assert "clear 1 line" in run_text_command("adjudicate", project_path, line_ids[10])
    assert cli("disputes", project_path) == {"lemmas": [{"lemma": "bank.n", "open": 1, "ruled": 1}]}
    assert "Undone" in run_text_command("undo", project_path, "--lead")
    assert run_text_command("disputes", project_path).split()[-3:] == ["bank.n", "0", "2"]
    assert cli("redo", project_path, "--lead")["lines"] == 1
    assert "no sense 'nonesuch'" in cli.run_expecting_error(
        "adjudicate", project_path, line_ids[0], "--sense", "nonesuch"
    )
    assert "no line 'nowhere'" in cli.run_expecting_error("adjudicate", project_path, "nowhere", "--sense", "river")
    assert cli.run_command("undo", project_path).exit_code == 2


def test_spotcheck_counts_a_different_blind_tag_as_an_error(cli, run_text_command, project_path):
    [lemma] = cli("spotcheck", project_path, "--draw", 1, "--seed", 3)["lemmas"]
    assert f"Waiting: {lemma}" in run_text_command("spotcheck", project_path)
    [line] = cli("lines", project_path, lemma, "--annotator", CHECKER)["lines"]
    assert (line["senses"], line["suggestion"]) == ([], None)
    cli("tag", project_path, line["id"], "U", "--annotator", CHECKER)
    report = cli("spotcheck", project_path)
    assert (report["lemmas"], report["results"][0]["errors"], report["results"][0]["rate"]) == ([], 1, 1)
    assert "1 of 1 checked; 1 differed" in run_text_command("spotcheck", project_path)
