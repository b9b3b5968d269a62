"""Importing line tables and their labels."""

import pytest

from sensetag import Project, SensetagError
from tests.support.nltk_packages import build_line_table

SPECIAL_CHARACTER_ROWS = [
    "km/h.n,a,😀 at 9,km/h,\x01 <b>&amp;,Ann,km/h%1:28:00::",
    "achilles'_heel.n,b,e\u0301te\u0301 his,Achilles' heel,.,Ann,achilles'_heel%1:07:00::|two words|U",
    "3-d.a,c,,3-D,,Ann,first%5:00:00:ordinal:00",
    "été.n,d,l',été,!,Ann,1",
]


@pytest.fixture
def populated_project(blank, write):
    """A project with no dictionary, into which `SPECIAL_CHARACTER_ROWS` have been imported."""
    blank.import_files(write("lines.csv", build_line_table(*SPECIAL_CHARACTER_ROWS)))
    return blank


def test_import_preserves_ids_text_and_metadata_and_is_idempotent(blank, write):
    table = build_line_table(
        'bank.n,x,"By the (river),",bank,’s edge.,Ann,slope,news',
        'bank.n,x,"By the (river),",bank,’s edge.,Bo,,',
        header="lemma,id,left,keyword,right,annotator,sense,genre",
    )
    path = write("lines.csv", table)

    first_report = blank.import_files(path)
    second_report = blank.import_files(path)

    assert (first_report.lines, first_report.tags) == (1, 1)
    assert (second_report.lines, second_report.tags) == (0, 0)
    [row] = blank.lines("bank", "Ann")
    assert row.line.id == "x"
    assert (row.line.left, row.line.keyword, row.line.right) == ("By the (river),", "bank", "’s edge.")
    assert row.line.document.metadata == {"genre": "news"}
    assert row.tag.senses == ("slope",)
    assert row.tag.origin == "imported"
    assert [sense.id for sense in blank.senses("bank.n")] == ["slope"]


def test_import_identifies_rows_without_ids_by_text(blank, write):
    table = build_line_table("bank.n,,a,bank,b,Ann,1", "bank.n,,a,bank,b,Bo,1", "bank.n,,a,bank,b,Ann,2")
    report = blank.import_files(write("lines.csv", table))
    assert (report.lines, report.tags) == (2, 3)


def test_import_treats_tsv_quotation_marks_as_literal(blank, write):
    text = 'lemma\tid\tleft\tkeyword\tright\nbank\t1\t" The\tbank\tshut\nbank\t2\tno\tbank\there "\n'
    blank.import_files(write("lines.tsv", text))
    assert sorted(row.line.text for row in blank.lines("bank")) == ['" The bank shut', 'no bank here "']


def test_import_preserves_typed_tag(populated_project, write):
    populated_project.tag("d", "2", "Ann")
    report = populated_project.import_files(write("lines.csv", build_line_table(*SPECIAL_CHARACTER_ROWS)))
    assert report.tags == 0
    assert populated_project.lines("été", "Ann")[0].tag.senses == ("2",)
    assert "were kept" in report.notes[0]


def test_import_rolls_back_when_it_would_replace_a_tag(populated_project, write):
    table = build_line_table("new.n,n,a,new,one,,", "été.n,d,l',été,!,Ann,2")
    with pytest.raises(SensetagError, match="would replace 1 tag imported for “Ann"):
        populated_project.import_files(write("conflicting.csv", table))
    assert len(populated_project.status()) == 4


def test_import_stores_and_reports_labels_missing_from_dictionary(project, write):
    report = project.import_files(write("lines.csv", build_line_table("Bank,x,a,bank,b,Ann,older-key")))
    assert report.unknown_senses == [("bank.n", "older-key")]
    assert project.lines("bank.n", "Ann")[-1].tag.senses == ("older-key",)


def test_import_parses_senses_like_tag_command(project, write):
    table = build_line_table("bank.n,x,a,bank,b,Ann,x", "bank.n,u,a,bank,b,Ann,u|1", "bank.n,n,a,bank,b,Ann,2")
    assert project.import_files(write("lines.csv", table)).unknown_senses == []
    senses_by_line = {row.line.id: row.tag.senses for row in project.lines("bank.n", "Ann") if row.tag.senses}
    assert senses_by_line == {"x": ("not-this-lemma",), "u": ("U", "money"), "n": ("river",)}

    invalid_table = build_line_table("bank.n,z,a,bank,b,Ann,X|money")
    with pytest.raises(SensetagError, match="line id z: A line that is not"):
        project.import_files(write("lines.csv", invalid_table))


@pytest.mark.parametrize("file_name", ["notice.csv", "source.n.tsv", "license.txt", "key.txt"])
def test_import_reads_line_table_named_like_documentation_or_key(file_name, blank, write, tmp_path):
    write("lines/README.txt", "The columns are\nlemma, left, keyword, right\n")
    write("lines/NOTICE.txt", "All of this was made up.\n")
    write("lines/bank.csv", build_line_table("bank.n,a,the,bank,shut,Ann,1"))
    write(f"lines/{file_name}", build_line_table("other.n,b,the,other,one,Ann,1"))
    report = blank.import_files(tmp_path / "lines")
    assert (report.lines, report.tags) == (2, 2)


def test_csv_round_trip_preserves_column_like_fields_and_formula_like_senses(blank, write, tmp_path):
    blank.attach(inventory=write("dictionary.csv", "lemma,id,gloss\nbank.n,+1,-ing forms\nbank.n,2,other\n"))
    header = "lemma,id,left,keyword,right,sense,meta:Note:"
    table = build_line_table("bank.n,a,the,bank,shut,+1,a draft", header=header)
    blank.import_files(write("lines.csv", table), "Ann")
    output_directory = tmp_path / "export"
    blank.export("csv", output_directory)

    with Project.new(tmp_path / "reimported.sensetag") as reimported_project:
        reimported_project.import_files(output_directory, "Ann")
        [row] = reimported_project.lines("bank.n", "Ann")
        senses = reimported_project.senses("bank.n")

    assert row.line.document.metadata == {"Note:": "a draft"}
    assert row.tag.note == ""
    assert [(sense.id, sense.gloss) for sense in senses] == [("+1", "-ing forms"), ("2", "other")]
