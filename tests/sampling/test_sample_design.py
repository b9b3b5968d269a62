"""Tests of choosing, revising and saving a scheme, and of filling its grid."""

from dataclasses import replace

import pytest

from sensetag import SensetagError
from tests.sampling.helpers import build_single_cell_scheme, get_line_ids, get_sampled_lemmas


def test_paper_scheme_has_published_totals(project):
    grid = project.grid("kilgarriff-1997")
    assert grid.total_lines == 54_800
    assert sum(cell.quota for cell in grid.cells) == 200
    line_counts = [grid.get_cell(name).lines_per_lemma for name in ("AZ", "AY", "BZ", "CX", "DW")]
    assert line_counts == [400, 360, 360, 240, 160]


def test_paper_scheme_reproduces_table_from_bnc_frequency_list(data, cli, tmp_path):
    path = tmp_path / "p.sensetag"
    cli("new", path, "--frequencies", data / "bnc-kilgarriff/all.num.o5", "--inventory", "wordnet")

    cells = cli("grid", path, "--scheme", "kilgarriff-1997")["cells"]
    lemma_counts = []
    token_millions = []
    for band_letter in "ABCD":
        band_cells = [cell for cell in cells if cell["name"].startswith(band_letter)]
        lemma_counts.append(sum(cell["lemmas"] for cell in band_cells))
        token_millions.append(sum(cell["tokens"] for cell in band_cells) / 1e6)
    assert lemma_counts[:3] == [200, 1000, 5000]
    assert token_millions == pytest.approx([6.6, 7.1, 4.4, 1.0], abs=0.06)

    sample = cli("sample", path, "--scheme", "kilgarriff-1997")
    assert len(sample["lemmas"]) == 200
    assert sum(row["lines"] for row in sample["lemmas"]) == 54_800
    assert sample["has_lines"] is False

    revised_grid = cli("scheme", path, "--lemmas", 100, "--hours", 50, "--lines-per-hour", 400)
    assert sum(cell["quota"] for cell in revised_grid["cells"]) == 100
    assert 19_000 < revised_grid["total_lines"] <= 20_000


def test_revise_scheme_sets_word_classes_and_bands(cli, project):
    cells = cli("scheme", project.path, "--classes", "Noun,v", "--bands", "2x3")["cells"]
    assert [cell["name"] for cell in cells[:7]] == ["AX.n", "BX.n", "AY.n", "BY.n", "AZ.n", "BZ.n", "AX.v"]
    assert sum(cell["lemmas"] for cell in cells) == 15

    assert cli("scheme", project.path, "--by", "count")["cells"] == cells
    assert project.grid().scheme.grids[0].frequency_by == "count"

    with pytest.raises(SensetagError, match="hold the same lemmas"):
        project.revise_scheme(classes=["n", "all"])


def test_attach_axis_splits_grid_and_quotas(project, write, tmp_path):
    project.revise_scheme(build_single_cell_scheme(7))
    axis_path = write("axis.csv", "Lemma;Kind;Note\nkettle;Concrete;\ncrane.n;concrete ;x\ninterest;abstract;\n")
    with pytest.raises(SensetagError, match="Kind, Note"):
        project.attach(axis=axis_path)

    project.attach(axis=axis_path, axis_column="kind")
    grid = project.grid()
    assert [cell.name for cell in grid.cells] == ["AZ.abstract", "AZ.concrete", "AZ.other"]
    assert [cell.lemmas for cell in grid.cells] == [1, 2, 14]
    assert [cell.quota for cell in grid.cells] == [1, 2, 4]
    assert {"kettle.n", "crane.n", "interest.n"} < get_sampled_lemmas(project.sample())

    scheme_path = tmp_path / "s.toml"
    project.save_scheme(scheme_path)
    assert project.grid(scheme_path) == grid

    project.attach(axis="none")
    assert project.grid().scheme == build_single_cell_scheme(7)


def test_attach_polysemy_overrides_dictionary_sense_counts(project, write):
    project.attach(polysemy=write("counts.csv", "lemma,senses\nkettle,12\nbank.n,3\nzebra,9\n"))
    sense_counts = {}
    for cell in project.grid().cells:
        sense_counts.update((entry.lemma, entry.senses) for entry in cell.members)
    assert sense_counts["kettle.n"] == 12
    assert sense_counts["bank.n"] == 3
    assert sense_counts["line.n"] == 0
    assert len(sense_counts) == 17

    project.attach(polysemy=write("other.csv", "lemma,id,gloss\nkettle.n,1,a\nkettle.n,2,b\n"))
    assert project.grid().cell_by_lemma["kettle.n"].name == "DX"
    assert len(project.senses("kettle")) == 1


def test_scheme_file_round_trips(project, tmp_path):
    paper_scheme = project.grid("kilgarriff-1997").scheme
    count_grid = replace(paper_scheme.grids[0], frequency=(50, 20, 5), frequency_by="count")
    scheme = paper_scheme.replace_grid(0, count_grid)
    scheme_path = tmp_path / "s.toml"

    project.save_scheme(scheme_path, scheme)

    assert project.grid(scheme_path).scheme == scheme
    cell = project.grid(scheme).get_cell("AY")
    assert [entry.lemma for entry in cell.members] == ["bank.n", "interest.n"]


@pytest.mark.parametrize(
    ("valid_text", "invalid_text", "message"),
    [
        ("[1, 4, 9]", "[4, 1, 9]", "each must exceed the previous"),
        ("[1, 4, 9]", "[1, 4]", "3 rows"),
        ("quotas", "quota", "`quota`"),
    ],
)
def test_invalid_scheme_file_error_names_file_and_cause(project, tmp_path, valid_text, invalid_text, message):
    scheme_path = tmp_path / "s.toml"
    project.save_scheme(scheme_path)
    scheme_path.write_text(scheme_path.read_text().replace(valid_text, invalid_text))
    with pytest.raises(SensetagError, match=rf"s\.toml.*{message}"):
        project.grid(scheme_path)


def test_grid_command_reports_progress_per_cell(cli, project):
    line_ids = get_line_ids(project, "kettle.n")
    project.tag(line_ids[:3], "pot", "Ann")
    project.tag(line_ids[3], "U", "Ann")

    cells = cli("grid", project.path, "--progress")["cells"]

    cell_by_name = {cell["name"]: cell for cell in cells}
    expected = {"lines": 16, "tagged": 16, "doubled": 4, "agreement": 0.75, "dominance": 1}
    assert {key: cell_by_name["DW"][key] for key in expected} == expected
    assert cell_by_name["AZ"]["tagged"] == 0
    assert cell_by_name["AZ"]["agreement"] is None
    assert cell_by_name["AW"]["lines"] is None


def test_revise_scheme_rejects_grid_index_out_of_range(project):
    with pytest.raises(SensetagError, match="grid is 9"):
        project.revise_scheme(grid=9, bands=(2, 2))
