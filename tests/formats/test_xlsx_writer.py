"""The xlsx writer stores text verbatim, enforces the format's limits and is deterministic."""

import zipfile

import openpyxl
import pytest
import python_calamine

from sensetag import SensetagError
from sensetag.formats.common import xlsx_writer
from sensetag.formats.common.xlsx_writer import write_xlsx_rows


@pytest.fixture
def workbook_path(tmp_path):
    """Return the path to write a workbook to."""
    return tmp_path / "lines.xlsx"


def test_write_xlsx_rows_stores_strings_verbatim(workbook_path):
    row = ["=1+1", "{=A1}", "mailto:ann", "007", "1e5", " padded ", "a\x01\rb", "_x0041_", "<r>a</r>", "a" * 32_767]
    write_xlsx_rows([row], workbook_path, [9])
    with python_calamine.load_workbook(workbook_path) as workbook:
        assert workbook.get_sheet_by_name("Lines", load_merged_cells=False).to_python() == [row]
    for cell in openpyxl.load_workbook(workbook_path).active[1]:
        assert cell.data_type == "s"
        assert cell.hyperlink is None


def test_write_xlsx_rows_stores_numbers_and_empty_cells_under_frozen_header(workbook_path):
    write_xlsx_rows([["token", "tokens"], [None, 2]], workbook_path, [9])
    worksheet = openpyxl.load_workbook(workbook_path).active
    assert list(worksheet.values) == [("token", "tokens"), (None, 2)]
    assert worksheet.freeze_panes == "A2"


def test_write_xlsx_rows_uses_fixed_timestamps(workbook_path):
    write_xlsx_rows([["a"]], workbook_path, [9])
    properties = openpyxl.load_workbook(workbook_path).properties
    assert properties.created.year == properties.modified.year == 2000
    with zipfile.ZipFile(workbook_path) as archive:
        assert {member.date_time for member in archive.infolist()} == {(1980, 1, 31, 0, 0, 0)}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        pytest.param(["a" * 32_768], "characters of a cell", id="long"),
        pytest.param(["😀" * 16_384], "characters of a cell", id="long in UTF-16"),
        pytest.param(["a"] * 16_385, "16,384 columns", id="wide"),
        pytest.param(["_x0041_x0042_"], "escape sequence", id="overlapping escapes"),
        pytest.param(["_x0041\x01"], "escape sequence", id="escape before control character"),
    ],
)
def test_write_xlsx_rows_rejects_row_that_would_be_altered(row, message, workbook_path):
    with pytest.raises(SensetagError, match=message):
        write_xlsx_rows([row], workbook_path, [9])


def test_write_xlsx_rows_rejects_too_many_rows(workbook_path, monkeypatch):
    monkeypatch.setattr(xlsx_writer, "MAX_WORKSHEET_ROWS", 2)
    write_xlsx_rows([["a"]] * 2, workbook_path, [9])
    with pytest.raises(SensetagError, match="2 rows"):
        write_xlsx_rows([["a"]] * 3, workbook_path, [9])


def test_write_xlsx_rows_raises_os_error_for_missing_directory(tmp_path):
    with pytest.raises(FileNotFoundError):
        write_xlsx_rows([["a"]], tmp_path / "missing" / "lines.xlsx", [9])
