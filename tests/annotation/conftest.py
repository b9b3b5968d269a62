"""Sheets shared by the annotation tests."""

import pytest

from tests.support.nltk_packages import build_line_table


@pytest.fixture
def sheet(project):
    """Ann's sheet of the tutorial's bank.n, with no suggestions."""
    return project.sheet("bank.n", "Ann")


@pytest.fixture
def suggested_sheet(project):
    """Ann's sheet of the tutorial's bank.n, with suggestions."""
    return project.sheet("bank.n", "Ann", suggest=True)


@pytest.fixture
def small_sheet(blank, write):
    """Ann's sheet of four lines, with ids a to d, in the `blank` project."""
    table = build_line_table(
        "bank.n,a,the river,bank,was steep,,",
        "bank.n,b,a,bank,rate by the river,,",
        "bank.n,c,the river bank and the,banks,closed,,",
        "bank.n,d,no,bank,at all,,",
    )
    blank.import_files(write("lines.csv", table))
    return blank.sheet("bank.n", "Ann")
