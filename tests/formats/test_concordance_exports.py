"""Tests for detecting and reading the concordances that other tools export."""

import openpyxl
import pytest

from sensetag import SensetagError
from sensetag.files.sources import open_input_files
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.concordances.concordance_exports import is_concordance_export, read_concordance_export
from sensetag.formats.concordances.query import infer_lemma_from_query
from sensetag.language.rules import UNDETERMINED
from tests.formats.concordance_samples import (
    CQPWEB_HEADER,
    EXPORTS,
    EXPORTS_WITH_QUERY,
    HITS,
    UNNUMBERED_COLUMNS,
    format_csv,
    format_hits,
)

EXPECTED_LINES = [
    ("A1", "They didn't trust the", "bank", ", or its staff. Nobody did"),
    ("A1", 'He said " fine " and both', "banks", "of the river and/or lake flooded"),
    ("B2", "A loan; she asked her", "bank", "for one in the spring"),
]


@pytest.fixture
def read_export(write, tmp_path):
    """Return a function that writes an export, asserts that it is detected, and reads it."""

    def write_and_read_export(file_name, lemma=None, content=None):
        content = content or EXPORTS[file_name]
        path = tmp_path / file_name
        if isinstance(content, list):
            workbook = openpyxl.Workbook()
            for row in content:
                workbook.active.append(row)
            workbook.save(path)
        else:
            write(file_name, content)
        with open_input_files([path]) as [source]:
            assert is_concordance_export(source)
            return read_concordance_export(source, lemma, ReadContext())

    return write_and_read_export


@pytest.mark.parametrize("file_name", EXPORTS)
def test_read_export_returns_identical_lines_for_every_layout(read_export, file_name):
    lemma = None if file_name in EXPORTS_WITH_QUERY else "Bank.n"
    lines = read_export(file_name, lemma).lines
    actual_lines = [(line.document.id.removesuffix(".txt"), line.left, line.keyword, line.right) for line in lines]
    assert actual_lines == EXPECTED_LINES
    assert {line.lemma for line in lines} == {"bank.n"}


@pytest.mark.parametrize("file_name", ["antconc4.txt", "kontext.xlsx"])
def test_read_export_requires_lemma_if_file_has_no_query(read_export, file_name):
    with pytest.raises(SensetagError, match="such as `bank` or"):
        read_export(file_name)


def test_line_ids_are_independent_of_order_and_layout(read_export):
    content = format_hits("1\t" + UNNUMBERED_COLUMNS, [*reversed(HITS), HITS[0]])
    reordered_lines = read_export("sorted.txt", "bank", content).lines
    line_ids = [line.id for line in read_export("sketch.csv").lines]
    assert [line.id for line in reordered_lines] == [*reversed(line_ids), f"{line_ids[0]}~2"]


def test_read_export_stores_references_as_metadata(read_export):
    document = read_export("kontext.csv").lines[0].document
    assert document.metadata == {"doc.title": "A Long Enough Title", "doc.id": "A1"}


def test_read_export_converts_sense_column_to_labels(read_export):
    rows = [[*CQPWEB_HEADER, "Genre", "Sense"], ["1", *HITS[0], "news", "1|2"]]
    imported = read_export("tagged.csv", "bank.n", format_csv(rows, ";"))
    [line] = imported.lines
    assert line.document.metadata == {"Text ID": "A1", "Genre": "news"}
    assert [(label.line_id, label.senses) for label in imported.labels] == [(line.id, ("1", "2"))]


@pytest.mark.parametrize(
    ("file_name", "appended_text", "expected_message"),
    [
        ("kontext.txt", "4) B2 | no keyword here\n", "line 12: expected a reference"),
        ("cqpweb-bare.txt", "4\tB2\tcut short\n", "line 4: this row has 3 cells"),
        ("antconc4.txt", "B2\ta\t\tb\n", "line 5: the keyword is empty"),
        ("kontext.jsonl", "\n{", "line 4: this is not a line"),
    ],
)
def test_read_export_reports_number_of_invalid_line(read_export, file_name, appended_text, expected_message):
    with pytest.raises(SensetagError, match=expected_message):
        read_export(file_name, "bank.n", EXPORTS[file_name] + appended_text)


@pytest.mark.parametrize(
    ("query", "form_count", "expected_lemma"),
    [
        ('[lempos="hard-j"]', 1, "hard.a"),
        ('[lempos_lc="hard-a"]', 1, "hard.r"),
        ('[lemma="Bank"%c] within <s/>', 1, "bank"),
        ('[lemma="bank" & tag="N.*|V.*"]', 1, None),
        ('[lc="bank" | lemma_lc="bank"]', 2, "bank"),
        ('[lc="banks" | lemma_lc="banks"]', 1, None),
        ('[lemma="bank" | lemma="shore"]', 2, None),
        ('[lemma="bank.*"]', 2, None),
        ('[lemma!="bank"]', 2, None),
        ('[word="banks"]', 1, None),
        ('[lemma="take"] [lemma="place"]', 2, None),
        ("{bank}_V*", 2, "bank.v"),
        ("bank", 2, "bank"),
        ("banks", 1, None),
    ],
)
def test_infer_lemma_requires_unambiguous_query(query, form_count, expected_lemma):
    keywords = ["a", "b"][:form_count]
    assert infer_lemma_from_query(f"query: {query}", keywords, UNDETERMINED) == expected_lemma


@pytest.mark.parametrize(
    "text",
    [
        "Lemma,left,keyword,right\nbank.n,on the steep,bank,of the river\n",
        "headword\tid\tgloss\nbank\t1\twhere money is kept\n",
        "Well, it was, after all, only a bank.\nNobody came.\n",
        "<s>\nThe\tDT\tthe\nbank\tNN\tbank\n</s>\n",
        "",
    ],
)
def test_is_concordance_export_rejects_other_formats(write, text):
    with open_input_files([write("other.txt", text)]) as [source]:
        assert not is_concordance_export(source)


def test_read_export_parses_real_antconc_file(data):
    with open_input_files([data / "antconc-kwic/hansard/antconc_results.txt"]) as [source]:
        assert is_concordance_export(source)
        lines = read_concordance_export(source, "it", ReadContext()).lines
    assert len({line.id for line in lines}) == 565
    assert {line.keyword.lower() for line in lines} == {"it"}
    first_line = lines[0]
    assert first_line.document.id == "19900129a8_1.txt"
    assert first_line.left.endswith("in 1976,")
    assert first_line.right.startswith("was stated")
