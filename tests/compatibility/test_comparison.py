"""The comparison allows additions, and nothing else."""

from types import SimpleNamespace

import pytest

from tests.compatibility.comparison import find_changes
from tests.compatibility.normalization import abbreviate

ROWS = [{"id": f"line {index}", "count": index} for index in range(40)]
OPTIONS = ["argument required text", "--out text"]


@pytest.mark.parametrize(
    ("released", "actual", "is_compatible"),
    [
        ("(a, b=1)", "(a, b=1, c=None, *, d='')", True),
        ("(a, *, b=1)", "(a, *, c=2, b=1)", True),
        ("(a, b=1)", "(a, c=2, b=1)", False),
        ("(a, b=1)", "(a, b=2)", False),
        ("(a, b=1)", "(a, *, b=1)", False),
        ("(a, b=1)", "(a)", False),
        ("(a)", "(a, b)", False),
        ("(a)", "(a, *, b)", False),
        ("(a)", "attribute", False),
        (OPTIONS, [*OPTIONS, "--seed integer"], True),
        (OPTIONS, [*OPTIONS, "--seed required integer"], False),
        (OPTIONS, [OPTIONS[0], "--out required text"], False),
        (OPTIONS, OPTIONS[:1], False),
    ],
)
def test_signature_may_only_gain_optional_parameters(released, actual, is_compatible):
    snapshot = {"signatures": {"member": released}, "results": {}}
    recorder = SimpleNamespace(signatures={"member": actual}, results={})
    assert (find_changes(snapshot, recorder) == {}) == is_compatible


@pytest.mark.parametrize(
    ("document", "is_compatible"),
    [
        ({"rows": ROWS, "total": 1, "notes": []}, True),
        ({"rows": [row | {"share": 0.5} for row in ROWS], "total": 1}, True),
        ({"rows": ROWS}, False),
        ({"rows": ROWS, "total": True}, False),
        ({"rows": ROWS[:-1], "total": 1}, False),
        ({"rows": [*ROWS[:-1], {"id": "line 39"}], "total": 1}, False),
        ({"rows": [*ROWS[:-1], {"id": "line 39", "count": 0}], "total": 1}, False),
    ],
)
def test_json_document_may_only_gain_keys(document, is_compatible):
    snapshot = {"signatures": {}, "results": {"$ command": abbreviate({"rows": ROWS, "total": 1})}}
    recorder = SimpleNamespace(signatures={}, results={"$ command": document})
    assert (find_changes(snapshot, recorder) == {}) == is_compatible
