"""The commands that report on dominance, domains and the paper's tables."""

import pytest

from tests.support.nltk_packages import build_line_table


def generate_genre_rows():
    """Generate 200 lines. All travel lines and 20% of news lines have the sense `river`; the rest have `money`."""
    rows = []
    for index in range(200):
        genre = "travel" if index % 2 else "news"
        is_river = genre == "travel" or index % 10 == 0
        sense = "river" if is_river else "money"
        rows.append(f"=bank.n,{index},a,bank,b,Ann,{sense},{genre}")
    return rows


def test_domains_command_reports_senses_and_exports_the_lexicon(cli, blank, write, tmp_path):
    table = build_line_table(*generate_genre_rows(), header="lemma,id,left,keyword,right,annotator,sense,Genre")
    blank.import_files(write("lines.csv", table))
    lexicon_path = tmp_path / "lexicon.csv"
    result = cli("domains", blank.path, "--lexicon", lexicon_path)
    assert [(row["domain"], row["sense"]) for row in result["senses"]] == [("news", "money"), ("travel", "river")]
    assert result["changes"][0]["verdict"] == "changes"
    assert result["baselines"]["gain"] == pytest.approx(0.3)
    first_row = lexicon_path.read_text("utf-8-sig").splitlines()[1]
    assert first_row.startswith("'=bank.n,news,money,80,100")
    assert "already exists" in cli.run_expecting_error("domains", blank.path, "--lexicon", lexicon_path)
    assert "They have: Genre" in cli.run_expecting_error("domains", blank.path, "--field", "year")


def test_plot_options_write_png_pdf_and_csv(cli, project, tmp_path, qapp):
    commands = [
        ("dominance", project.path, "--view", "senses", "--plot"),
        ("dominance", project.path, "--view", "residuals", "--plot"),
        ("profile", project.path, "draw.v", "--plot"),
        ("profile", project.path, "draw.v", "--curve"),
        ("domains", project.path, "--lemma", "light", "--plot"),
        ("spectrum", "brown", "--plot"),
    ]
    for index, (*arguments, option) in enumerate(commands):
        png_path = tmp_path / f"{index}.png"
        pdf_path = tmp_path / f"{index}.pdf"
        csv_path = tmp_path / f"{index}.csv"
        cli(*arguments, option, png_path, option, pdf_path, option, csv_path)
        assert png_path.read_bytes().startswith(b"\x89PNG")
        assert pdf_path.read_bytes().startswith(b"%PDF")
        assert len(csv_path.read_text("utf-8").splitlines()) > 3
    assert ".png or .pdf" in cli.run_expecting_error("spectrum", "bnc", "--plot", tmp_path / "x.svg")


def test_table_command_reports_printed_and_computed_values(cli):
    rows = cli("table", 2)["rows"]
    row_by_key = {(row["spectrum"].lower(), row["lines"], row["senses"]): row for row in rows}
    bnc_row = row_by_key["bnc", 10, 2]
    assert bnc_row["printed"] == pytest.approx(0.8321, abs=5e-5)
    assert bnc_row["without_ties"] == pytest.approx(0.8321, abs=5e-5)
    assert "74.91" in cli.run_command("table", 3).stdout
    assert "16,278" in cli.run_command("table", 1).stdout


def test_model_command_reports_a_distribution_with_the_expected_mean(cli):
    result = cli("model", "--lines", 20, "--senses", 3, "--distribution", "--raw")
    mean_line_count = sum(row["lines"] * row["chance"] for row in result["distribution"])
    assert mean_line_count / 20 == pytest.approx(result["expected"])
