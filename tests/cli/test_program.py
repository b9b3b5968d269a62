"""Text output and exit codes."""

import sys

import pytest


def test_text_output_has_one_table_row_per_item(run_text_command, project_path):
    assert "bank.n" in run_text_command("status", project_path)
    table_lines = run_text_command("grid", project_path, "--cell", "az").splitlines()
    assert table_lines[2].split() == ["line.n", "90", "12"]


def test_invalid_input_exits_with_1(cli, project_path, tmp_path):
    assert "absent.vrt: no such file" in cli.run_expecting_error("index", "absent.vrt", "--out", tmp_path / "index")
    assert "not in this project" in cli.run_expecting_error("lines", project_path, "zebra.n")


def test_invalid_usage_exits_with_2(cli, project_path):
    assert cli.run_command("tag", project_path, "x").exit_code == 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_window_reports_a_missing_display_without_a_traceback(run_process):
    result = run_process()
    assert result.returncode == 1
    assert "ssh -X" in result.stderr
    assert "Traceback" not in result.stderr
