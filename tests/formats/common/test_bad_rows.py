"""The policy for rows that cannot be parsed."""

import pytest

from sensetag.errors import BadRowError
from sensetag.formats.common.bad_rows import BadRowLog


def test_bad_row_is_refused_by_default():
    with pytest.raises(BadRowError, match=r"a\.csv, line 3: no keyword"):
        BadRowLog().report_row(BadRowError("a.csv", "no keyword", 3))


def test_skipped_rows_are_counted_and_the_first_are_named():
    log = BadRowLog(should_skip=True)
    assert log.list_notes() == []
    for line_number in range(1, 8):
        log.report_row(BadRowError("a.csv", "no keyword", line_number))
    summary, *row_notes = log.list_notes()
    assert summary == "Skipped 7 bad rows. The first 5 are listed."
    assert row_notes == [f"a.csv, line {line_number}: no keyword" for line_number in range(1, 6)]
