"""Build XLSX files whose worksheet XML is modified."""

import zipfile

from sensetag.formats.common.xlsx_writer import write_xlsx_rows
from tests.support.sample_files import SAMPLE_LINE_TABLE, build_zip_archive

WORKSHEET_NAME = "xl/worksheets/sheet1.xml"


def read_archive_members(path):
    """Return the text of each member of the ZIP file at `path`, by name."""
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def build_workbook(directory, transform_xml):
    """Return the bytes of a workbook with one line, after applying `transform_xml` to its worksheet."""
    path = directory / "w.xlsx"
    rows = [line.split(",") for line in SAMPLE_LINE_TABLE.splitlines()[:2]]
    write_xlsx_rows(rows, path, [9])
    members = read_archive_members(path)
    members[WORKSHEET_NAME] = transform_xml(members[WORKSHEET_NAME])
    return build_zip_archive(members)
