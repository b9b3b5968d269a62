"""The lemmas that a key's items denote."""

import pytest

from sensetag.evaluation.key_reading import read_key_file


@pytest.mark.parametrize(
    ("items", "expected_counts"),
    [
        (["IŞIK.n", "ışık.n", "Işık.n"], {"ışık.n": 3}),
        (["İş.n", "iş.n"], {"iş.n": 2}),
        (["kır.n", "kir.n", "KIR.n", "KİR.n"], {"kır.n": 2, "kir.n": 2}),
        (["Ice.n", "ice.n", "ışık.n"], {"ice.n": 2, "ışık.n": 1}),
    ],
)
def test_items_that_differ_in_case_are_one_lemma(write, items, expected_counts):
    rows = [f"{item} line{index} a\n" for index, item in enumerate(items)]
    lemmas = read_key_file(write("gold.key", "".join(rows)), None)
    assert {lemma.lemma: len(lemma.all_tags) for lemma in lemmas} == expected_counts
