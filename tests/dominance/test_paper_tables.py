"""The recomputed tables of Kilgarriff (2004)."""

import json

import pytest

from sensetag.dominance.methods.paper_tables import (
    build_paper_table_1,
    build_paper_table_2,
    build_paper_table_3,
    find_size_class_bounds,
)
from sensetag.dominance.observations import load_spectrum
from sensetag.formats import sense_counts

BROWN = load_spectrum("brown")
BNC = load_spectrum("bnc")


def build_table_3_rows(semcor_part):
    counts_by_lemma = sense_counts.read_semcor_sense_counts(semcor_part)
    return build_paper_table_3(counts_by_lemma.values(), BNC).rows


def test_table_1_reproduces_the_printed_bnc_counts():
    # The round trip verifies that the rows are JSON-serializable.
    rows = json.loads(json.dumps(build_paper_table_1(BROWN, BNC).rows))
    assert list(rows[0].values()) == ["Brown", 1, 16278, 15805, "16278.00", "15805.00"]
    assert list(rows[-1].values()) == ["BNC", 100, 262, 262, "244.37", "241.00"]
    bnc_rows = [row for row in rows if row["spectrum"] == "BNC"]
    for row in bnc_rows:
        assert row["computed_raw"] == row["printed_raw"]
        assert 1 <= float(row["printed_smoothed"]) / float(row["computed_smoothed"]) <= 1.014


def test_table_2_reproduces_the_printed_bnc_values_for_two_senses():
    rows = build_paper_table_2(BROWN, BNC).rows
    row_by_key = {(row["spectrum"], row["lines"], row["senses"]): row for row in rows}
    assert len(row_by_key) == 36
    assert list(row_by_key["BNC", 100, 3].values()) == pytest.approx(["BNC", 100, 3, 0.8703, 0.8618, 0.8953], abs=6e-5)
    brown_row = row_by_key["Brown", 100, 4]
    assert [brown_row["printed"], brown_row["without_ties"]] == pytest.approx([0.7362, 0.7332], abs=6e-5)
    two_sense_rows = [row for row in rows if row["spectrum"] == "BNC" and row["senses"] == 2]
    assert all(abs(row["printed"] - row["without_ties"]) < 0.001 for row in two_sense_rows)


@pytest.mark.parametrize(
    ("semcor_part", "expected_cells"),
    [("brown1", [(55, 74.91), (42, 64.29), (26, 48.46)]), ("all", [(99, 74.24), (44, 62.27), (27, 44.44)])],
)
def test_table_3_matches_reference_values(semcor_part, expected_cells):
    rows = build_table_3_rows(semcor_part)
    cells = [(row["computed_words"], round(100 * row["computed_share"], 2)) for row in rows[:3]]
    assert cells == expected_cells
    assert [row["printed_bnc"] for row in rows[3:6]] == [0.8894, 0.7421, 0.5816]


def test_size_class_bounds_minimize_the_deviation_of_the_mean():
    assert find_size_class_bounds([19, 20, 20, 25, 35, 36], 25) == (20, 35)
    assert build_table_3_rows("brown1")[3]["range"] == "20–31"


def test_table_3_has_no_computed_proportions_without_lemmas():
    rows = build_paper_table_3([], BNC).rows
    assert {(row["computed_words"], row["computed_share"]) for row in rows} == {(0, None)}
