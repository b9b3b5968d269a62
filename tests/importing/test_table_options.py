"""Column roles, previews and bad rows, for dictionary tables, line tables and concordances."""

import json

import openpyxl
import pytest

import sensetag
from sensetag.errors import BadRowError, SensetagError
from tests.importing.helpers import BANK_DICTIONARY, build_bank_table, read_tags

GERMAN_DICTIONARY = "Wörterbuch\nNr;Stichwort;Bedeutung\n1;Bank;Sitz, im Park\n2;Bank;Geldhaus\n"
GERMAN_LINES = "Wort;Beleg;Lesart\nBank;Die **Bank** ist zu.;2\nBank;Auf der **Bank** saß er.;1\n"
KWIC_HEADER = "lemma,left,keyword,right"


def list_glosses(project, lemma):
    return [(sense.id, sense.gloss) for sense in project.senses(lemma)]


def list_contexts(project, lemma):
    return sorted(row.line.split_at_keyword() for row in project.lines(lemma))


@pytest.mark.parametrize(
    "columns",
    ["id,lemma,gloss", "lemma=stichwort,gloss=3", {"lemma": 2, "gloss": "Bedeutung"}, ["id", "lemma", "gloss"]],
)
def test_columns_assign_the_roles_of_a_dictionary(blank, write, columns):
    blank.attach(inventory=write("wb.csv", GERMAN_DICTIONARY), columns=columns)
    assert list_glosses(blank, "bank") == [("1", "Sitz, im Park"), ("2", "Geldhaus")]
    assert "Left out 1 row above the table in wb.csv." in blank.info().dictionary.notes


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (None, "no column is headed lemma or gloss.*--columns"),
        ("lemma=Wort", "no column 'Wort'. It has 3 columns: Nr, Stichwort, Bedeutung"),
        ("id,lemma,glos", "no role 'glos'"),
        ("gloss,lemma,gloss", "two columns both give the gloss"),
    ],
)
def test_invalid_columns_are_refused_with_the_cause(blank, write, columns, message):
    with pytest.raises(SensetagError, match=message):
        blank.attach(inventory=write("wb.csv", GERMAN_DICTIONARY), columns=columns)


def test_project_remembers_the_roles_for_the_next_version(blank, write):
    blank.attach(inventory=write("wb.csv", GERMAN_DICTIONARY), columns="id,lemma,gloss")
    with sensetag.Project(blank.path) as reopened:
        reopened.attach(inventory=write("wb2.csv", "Bedeutung,Nr,Stichwort\nBurg,1,Schloss\n"))
        assert list_glosses(reopened, "schloss") == [("1", "Burg")]
        reopened.attach(inventory=write("other.csv", BANK_DICTIONARY))
        assert len(reopened.senses("bank.n")) == 3


def test_first_row_that_may_be_data_is_reported_or_read(blank, write):
    path = write("wb.tsv", "Bank\tSitz\nBank\tGeldhaus\n")
    blank.attach(inventory=path, columns="lemma,gloss")
    assert any("was read as the header" in note for note in blank.info().dictionary.notes)
    blank.attach(inventory=path, columns="lemma,gloss", header=False)
    assert list_glosses(blank, "bank") == [("1", "Sitz"), ("2", "Geldhaus")]


def test_cli_preview_shows_unrecognised_columns_and_writes_nothing(cli, write, tmp_path):
    arguments = ("new", tmp_path / "new.sensetag", "--inventory", write("wb.csv", GERMAN_DICTIONARY), "--preview")
    result = cli.run_command(*arguments, "--json")
    assert result.exit_code == 1
    assert [column["heading"] for column in json.loads(result.stdout)["columns"]] == ["Nr", "Stichwort", "Bedeutung"]
    assert cli(*arguments, "--columns", "id,lemma,gloss")["rows"][1]["gloss"] == "Geldhaus"
    assert not (tmp_path / "new.sensetag").exists()


def test_cli_previews_and_imports_lines_with_the_same_options(cli, blank, write):
    arguments = ("import", blank.path, write("belege.csv", GERMAN_LINES), "--columns", "lemma,sentence,sense")
    content = blank.path.read_bytes()
    first_row = cli(*arguments, "--preview")["rows"][0]
    assert [first_row[name] for name in ("left", "keyword", "right", "sense")] == ["Die", "Bank", "ist zu.", "2"]
    assert blank.path.read_bytes() == content
    assert cli(*arguments)["tags"] == 2


@pytest.mark.parametrize(
    "bad_row", ['bank,2,"an open quote', "bank,2,too,wide", "bank,1,same id", "bank,2,#NOM?", "bank,03. Mrz,a date"]
)
def test_bad_dictionary_row_is_named_and_can_be_skipped(blank, write, bad_row):
    path = write("d.csv", f'lemma,id,gloss\nbank,1,money\n{bad_row}\nbank,3,"river, side"\n')
    with pytest.raises(BadRowError, match="line 3"):
        blank.attach(inventory=path)
    preview = sensetag.preview_dictionary(path)
    assert "line 3" in preview.problem
    assert (preview.bad_row_count, len(preview.rows), preview.notes) == (1, 2, [])
    blank.attach(inventory=path, skip_bad_rows=True)
    assert list_glosses(blank, "bank") == [("1", "money"), ("3", "river, side")]
    assert "Skipped 1 bad row." in blank.info().dictionary.notes


def test_senses_below_a_skipped_headword_do_not_join_the_previous_entry(blank, write):
    text = "lemma,id,gloss\nbank,1,money\ncrane,1,a,bird\n,2,a hoist\nseal,1,a stamp\n"
    blank.attach(inventory=write("d.csv", text), skip_bad_rows=True)
    assert list_glosses(blank, "bank") == [("1", "money")]
    assert "Skipped 2 bad rows." in blank.info().dictionary.notes


@pytest.mark.parametrize("cell", ["#NAME?", "#¿NOMBRE?", "#ИМЯ?", "#WERT!", "#N/A", "#DIV/0!", "Err:509", "#NÁZEV?"])
def test_spreadsheet_error_is_not_taken_for_text(blank, write, cell):
    path = write("lines.csv", f"{KWIC_HEADER}\nbank.n,the,bank,{cell}\nbank.n,#WOW!,bank,#NAME\n")
    with pytest.raises(BadRowError, match="line 2: the right cell is the spreadsheet error"):
        blank.import_files(path)
    assert blank.import_files(path, skip_bad_rows=True).lines == 1


def test_unread_sheets_are_counted(blank, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["About this file"])
    for name in ("Nouns", "Old"):
        sheet = workbook.create_sheet(name)
        sheet.append(KWIC_HEADER.split(","))
        sheet.append(["bank.n", name, "bank", "shut"])
    workbook["Old"].sheet_state = "hidden"
    workbook.save(tmp_path / "lines.xlsx")
    report = blank.import_files(tmp_path / "lines.xlsx")
    assert report.lines == 1
    assert report.notes == ["Left out 2 sheets of lines.xlsx: Sheet (1 row, other columns), Old (2 rows, hidden)"]


@pytest.mark.parametrize(
    "text",
    [
        "File\tLeft Context\tHit\tRight Context\na\tthe old\tbank\tshut\nb\tan\t\tx\n",
        "a.txt\tdown by the old\tbank\tof the river\nb.txt\tcut short\n",
        '# Query: [lemma="bank"]\n1) A | the old < bank > shut\n2) A | no keyword\n3) B | the old < bank > shut\n',
    ],
)
def test_bad_concordance_row_is_skipped_once(blank, write, text):
    path = write("kwic.txt", text)
    with pytest.raises(BadRowError):
        blank.import_files(path, lemma="bank")
    assert "Skipped 1 bad row." in blank.import_files(path, lemma="bank", skip_bad_rows=True).notes


def test_antconc_4_hit_loses_the_characters_after_its_word(blank, write):
    rows = [
        "we have \tCO2, \tand more of it ",
        "so much of the \tCO2: (1) \tin the air ",
        "it was all \tCO2'\ts own fault ",
    ]
    lines = ["File\tLeft Context\tHit\tRight Context", *(f"a.txt\t{row}" for row in rows)]
    blank.import_files(write("kwic.txt", "\n".join(lines)), lemma="co2")
    assert list_contexts(blank, "co2") == [
        ("it was all ", "CO2", "'s own fault"),
        ("so much of the ", "CO2", ": (1) in the air"),
        ("we have ", "CO2", ", and more of it"),
    ]


def test_antconc_4_token_table_joins_its_columns(blank, write):
    header = "kwic_id,doc_id,doc_token_id,doc_file_name,hit_size,S1,S2,S3,L2,L1,R0,R1,R2,"
    rows = '1,0,5,a.txt,2,1,1,1,"Well, ",it ,took ,place. ,Then ,\n2,1,0,b.txt,2,1,1,1,,,Take ,place ,now,'
    blank.import_files(write("kwic.csv", f"{header}\n{rows}"), lemma="take_place.v")
    assert list_contexts(blank, "take_place.v") == [("", "Take place", " now"), ("Well, it ", "took place", ". Then")]
    assert {row.line.document.id for row in blank.lines("take_place.v")} == {"a.txt", "b.txt"}


def test_decimal_sense_ids_are_restored_in_import_and_score(blank, write):
    blank.attach(inventory=write("d.csv", "lemma,id,gloss\nbank.n,1,a\nbank.n,1.1,b\nbank.n,1.10,c\nbank.n,2.0,d\n"))
    report = blank.import_files(write("lines.csv", build_bank_table("1.0", "1.1", "1.10", "2.0")))
    assert report.warnings == []
    assert read_tags(blank) == {"imported": {"n0": "1", "n1": "1.1", "n2": "1.10", "n3": "2.0"}}

    key_path = write("gold.key", "bank.n a 1\nbank.n b 1.1\nbank.n c 1.10\nbank.n d 10\n")
    answers_path = write("system.csv", "id,sense\na,1.0\nb,1.10\nc,1.1\nd,10.0\n")
    assert sensetag.score(answers_path, key_path).systems[0].recall == 0.5


def test_decimal_sense_id_that_may_have_lost_a_zero_is_reported(blank, write):
    blank.attach(inventory=write("d.csv", "lemma,id,gloss\nbank.n,1,a\nbank.n,1.1,b\nbank.n,1.10,c\n"))
    report = blank.import_files(write("lines.csv", build_bank_table("1.0", "1.1")))
    assert "1.1 or 1.10 (bank.n)" in report.notes[0]


def test_wordnet_preview_starts_with_its_main_script(write):
    words = ["2", "emf", "قلم", "كتاب", "نهر"]
    rows = "".join(f"0000000{number}-n\tarb:lemma\t{word}\n" for number, word in enumerate(words, 1))
    preview = sensetag.preview_dictionary(write("wn-data-arb.tab", f"# Test\tarb\t-\tCC0\n{rows}"))
    assert [row["lemma"] for row in preview.rows] == ["قلم.n", "كتاب.n", "نهر.n"]
