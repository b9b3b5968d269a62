"""Tests of dictionaries that are CSV files, TSV files or workbooks."""

import datetime

import openpyxl
import pytest

from sensetag import SensetagError
from sensetag.records.lexicon import Sense
from tests.inventory.helpers import get_sense_ids

VALID_CSV = 'lemma,class,id,gloss,examples\nbank,n,1,"lends, and keeps",a|b\nbank,n,2,a slope,\nbank,v,1,to tilt,\n'


def build_workbook(**rows_by_sheet):
    workbook = openpyxl.Workbook()
    for sheet_name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(sheet_name)
        for row in rows:
            sheet.append(row)
    return workbook


def format_hierarchy(senses):
    """Return `ID<PARENT` for each subsense, and `ID` for each top-level sense."""
    return [f"{sense.id}<{sense.parent}" if sense.parent else sense.id for sense in senses]


@pytest.mark.parametrize(
    "text",
    [
        VALID_CSV,
        VALID_CSV.replace(",", ";").replace("lends;", "lends,"),
        VALID_CSV.replace(",", "\t").replace("lends\t", "lends,").replace('"', ""),
        'My "dictionary, 2nd edition\n\n' + VALID_CSV.replace("\nbank,v", "\n,,,,\n\nbank,v"),
        VALID_CSV.replace("lemma,class,id,gloss", " Headword , POS,Sense_ID,DEFINITION").replace(
            "bank,n", "Bank , Noun"
        ),
        VALID_CSV.replace("class,", "").replace("bank,", "bank.").replace("\n", "\r\n"),
    ],
)
def test_table_dialects_give_same_senses(create_project, write, text):
    senses = create_project(write("d.csv", text)).senses("bank.n")
    assert [sense.id for sense in senses] == ["1", "2"]
    assert [sense.gloss for sense in senses] == ["lends, and keeps", "a slope"]
    assert [sense.examples for sense in senses] == [("a", "b"), ()]


def test_tsv_quotation_marks_do_not_join_rows(create_project, write):
    path = write("d.tsv", 'lemma\tid\tgloss\nrule\t1\t"as a rule\nrule\t2\ta ruler of 12"\n')
    senses = create_project(path).senses("rule")
    assert [sense.gloss for sense in senses] == ['"as a rule', 'a ruler of 12"']


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VALID_CSV + "bank,n,2,again,\n", "'2' twice, on line 3 and line 5"),
        (VALID_CSV + "bank,n,U,reserved,\n", "line 5: the id U is kept"),
        (VALID_CSV + "bank,nuon,3,odd,\n", "line 5: the class 'nuon'"),
        ("lemma,id,gloss\n,3,whose\n", "line 2: the lemma is empty"),
        (VALID_CSV + "bank,v,,no id,\n", "line 5: this sense of bank.v has no id"),
        ("lemma,id,gloss,parent\nbank,1,x,2\nbank,2,y,1\n", "line 2: the parent '2'"),
        ("lemma,id,gloss\nbank,1.1,x\nbank,02-Jan,y\n", "line 3: the id '02-Jan' looks like a date"),
        (VALID_CSV + "bank,n,3,a,b,c\n", "line 5: the row has more cells"),
        (VALID_CSV + 'bank,n,3,"open\nbank,n,4,shut,\n', "line 5: a quotation mark"),
        ("lemma,id,gloss,parent\nbank,1,x,9\n", "line 2: the parent '9'"),
        ("lemma,what\nbank,x\n", "line 1: no column is headed gloss"),
        ("", "no column is headed"),
    ],
)
def test_invalid_table_raises_and_creates_no_project(create_project, write, tmp_path, text, message):
    with pytest.raises(SensetagError, match=f"d.csv.*{message}"):
        create_project(write("d.csv", text))
    assert [path.name for path in tmp_path.iterdir()] == ["d.csv"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lemma,sense,subsense,gloss\nbank,1,,w\n,,a,x\n,1,2,y\n,2,,z", ["1", "1a<1", "1.2<1", "2"]),
        ("lemma,sense,gloss\nbank,1,w\n,a,x\n,2,y\n,a,z", ["1", "1a<1", "2", "2a<2"]),
        ("lemma,hom,sense,gloss\nbank,1,1,w\n,,1a,x\nbank,2,1,y", ["1:1", "1:1a<1:1", "2:1"]),
        ("lemma,id,gloss,parent\nbank,1,w,\nbank,1a,x,\nbank,b,y,1", ["1", "1a", "b<1"]),
        ("lemma;No.;gloss\nbank;1;w\nbank;01. Jan;x\nbank;1,2;y", ["1", "1.1<1", "1,2<1"]),
        ("lemma,id,gloss\nbank,1.0,w\nbank,1.1,x", ["1.0", "1.1<1.0"]),
        ("lemma,id,gloss,parent\nbank,1,w,NA\nbank,2,x,1.0", ["1", "2<1"]),
        ("word,meaning\nbank,w\nbank,x", ["1", "2"]),
    ],
)
def test_sense_numbering_determines_hierarchy(create_project, write, text, expected):
    project = create_project(write("d.csv", text))
    assert format_hierarchy(project.senses("bank")) == expected


def test_duplicate_subsense_letter_is_rejected(create_project, write):
    path = write("d.csv", "lemma,sense,gloss\nbank,1,w\n,a,x\n,2,y\n,(a),z\n,a,z")
    with pytest.raises(SensetagError, match="'2a' twice"):
        create_project(path)


def test_workbook_header_is_found_after_preamble(create_project, tmp_path):
    rows = [["Title"], [], ["Lemma", "ID", "Gloss"], ["bank", 1.0, "lends"], ["bank", 1.1, "its building"]]
    workbook = build_workbook(Senses=rows)
    workbook.active.append(["Read me first"])
    path = tmp_path / "d.xlsx"
    workbook.save(path)
    assert get_sense_ids(create_project(path), "bank.n") == ["1", "1.1"]


def test_workbook_with_merged_cells_date_ids_and_hidden_sheet_is_read(create_project, tmp_path):
    header = ["Headword", "POS", "Sense no.", "Def.", "Example 1", "Example 2", "Synonyms"]
    float_id_rows = [[None, None, float(f"1.{subsense}"), f"kind {subsense}"] for subsense in range(3, 12)]
    noun_rows = [
        header,
        ["bank", "noun"],
        [None, None, 1, "lends", "a", "b", "lender; house"],
        [None, None, None, None, "c"],
        [None, None, datetime.datetime(2024, 1, 1), "its building"],
        [None, None, datetime.datetime(2024, 2, 1), "its staff"],
        *float_id_rows,
        [None, None, 2, "a slope"],
        [None, None, "2a", "of a river"],
        ["by", "prep.", 1, "near"],
        [None, None, 2, "through"],
    ]
    workbook = build_workbook(Nouns=noun_rows, Verbs=[header, ["bank", "v", 1, "to tilt"]], Old=noun_rows)
    workbook["Nouns"].merge_cells("A2:A17")
    workbook["Old"].sheet_state = "hidden"
    path = tmp_path / "d.xlsx"
    workbook.save(path)

    project = create_project(path)

    senses = project.senses("bank.n")
    expected_subsenses = [f"1.{subsense}<1" for subsense in range(1, 12)]
    assert format_hierarchy(senses) == ["1", *expected_subsenses, "2", "2a<2"]
    assert senses[0] == Sense(id="1", gloss="lends", examples=("a", "b", "c"), synonyms=("lender", "house"))
    dictionary_info = project.info().dictionary
    assert dictionary_info.lemmas == 2
    assert dictionary_info.senses == 15
    sheet_note, omission_note, date_note = dictionary_info.notes
    assert "Left out 1 sheet" in sheet_note
    assert "hidden" in sheet_note
    assert omission_note.startswith("Left out 2 sense")
    assert date_note.startswith("Ids that a sprea")


def test_workbook_error_names_sheet(create_project, tmp_path):
    header = ["lemma", "id", "gloss"]
    workbook = build_workbook(A=[header, ["ark", 1, "a boat"]], B=[header, [None, 2, "whose?"]])
    path = tmp_path / "d.xlsx"
    workbook.save(path)
    with pytest.raises(SensetagError, match="line 2 of the sheet B: the lemma is empty"):
        create_project(path)
