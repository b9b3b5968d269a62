"""Importing a project's own exports, unchanged or edited."""

import csv
import shutil

import openpyxl
import pytest

from sensetag import LEAD, Corpus, Project, SensetagError
from sensetag.files.app_paths import get_resource_path
from sensetag.project import export_history
from sensetag.records.export import EXPORT_FORMATS
from tests.compatibility.test_released import extract_fixture
from tests.importing.helpers import BANK_DICTIONARY, list_imports, read_gold, read_tags
from tests.support.nltk_packages import build_line_table

IMPORTABLE_FORMATS = [name for name in EXPORT_FORMATS if name != "wic"]
DICTIONARY = "lemma,id,gloss,parent\nbank.n,1,money,\nbank.n,1.10,a branch,1\nbank.n,2,river,\nbank.n,3,store,\n"
LINE_COUNT = 12


@pytest.fixture
def team(tmp_path, write):
    """Ann and Bo agree on all lines but n0, on which the lead has ruled, and n1, which is disputed."""
    rows = [f"bank.n,n{index},Šumava {index},bank,- shut {index},,,d{index}" for index in range(LINE_COUNT)]
    table = build_line_table(*rows, header="lemma,id,left,keyword,right,annotator,sense,document")
    with Project.new(tmp_path / "team.sensetag", inventory=write("dictionary.csv", DICTIONARY)) as project:
        project.import_files(write("lines.csv", table))
        for annotator in ("Ann", "Bo"):
            project.tag([f"n{index}" for index in range(0, LINE_COUNT, 2)], "1.10", annotator)
            project.tag([f"n{index}" for index in range(1, LINE_COUNT, 2)], "2", annotator)
        project.tag(["n0", "n1"], "3", "Bo")
        project.tag("n0", "3", LEAD)
        yield project


def read_state(project):
    return read_tags(project), read_gold(project), project.senses("bank.n"), len(list_imports(project))


def assert_import_changes_nothing(project, paths):
    expected_state = read_state(project)
    for annotator in (None, "Cy"):
        report = project.import_files(paths, annotator)
        assert (report.lines, report.tags, report.replaced) == (0, 0, 0)
        assert "own export" in report.notes[-1]
    assert read_state(project) == expected_state


def change_gold(project):
    for annotator in ("Ann", "Bo"):
        project.tag("n2", "3", annotator)
        project.tag("n3", [], annotator)


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows, encoding="utf-8", delimiter=","):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return path


def export_and_edit(project, tmp_path, **senses_by_line_id):
    rows = read_rows(project.export("csv", tmp_path / "out").files[0])
    for row in rows:
        row["sense"] = senses_by_line_id.get(row["id"], row["sense"])
    return write_rows(tmp_path / "returned.csv", rows)


@pytest.fixture(params=["recorded", "unrecorded"])
def export_records(request, monkeypatch):
    """Version 0.2.0 and read-only projects keep no record of their exports."""
    if request.param == "unrecorded":
        monkeypatch.setattr(export_history, "list_exports", lambda db: [])


@pytest.mark.usefixtures("export_records")
@pytest.mark.parametrize("format_name", IMPORTABLE_FORMATS)
def test_export_is_recognized_after_the_gold_changes(team, tmp_path, format_name):
    team.freeze("1.0")
    option_sets = [{"raw": True}, {"coarse": True, "split": (2, 1, 1)}, {"release": "1.0"}, {"policy": "union"}]
    if EXPORT_FORMATS[format_name].supports_standoff:
        option_sets.append({"standoff": True, "raw": True})
    for index, options in enumerate(option_sets):
        team.export(format_name, tmp_path / f"out{index}", **options)
    change_gold(team)
    for index in range(len(option_sets)):
        assert_import_changes_nothing(team, tmp_path / f"out{index}")


@pytest.mark.usefixtures("export_records")
@pytest.mark.parametrize(
    ("format_name", "pattern"), [("csv", "*.test.csv"), ("senseval", "*.key"), ("unified", "*.txt")]
)
def test_single_file_of_a_split_is_recognized(team, tmp_path, format_name, pattern):
    team.export(format_name, tmp_path / "out", split=(2, 1, 1))
    paths = sorted((tmp_path / "out").glob(pattern))
    assert paths
    for path in paths:
        assert_import_changes_nothing(team, path)


def test_export_is_recognized_in_a_copy_made_before_it(team, tmp_path):
    copy_path = shutil.copy(team.path, tmp_path / "copy.sensetag")
    team.export("jsonl", tmp_path / "out", raw=True)
    with Project(copy_path) as copy:
        assert_import_changes_nothing(copy, tmp_path / "out")


def test_raw_labels_are_recognized_under_other_names(team, tmp_path):
    team.export("csv", tmp_path / "out", raw=True)
    team.rename_annotator("Ann", "Anna")
    assert_import_changes_nothing(team, tmp_path / "out")


@pytest.mark.usefixtures("export_records")
def test_export_is_recognized_after_a_spreadsheet_saves_it(team, tmp_path):
    rows = read_rows(team.export("csv", tmp_path / "out").files[0])
    workbook = openpyxl.Workbook()
    workbook.active.append(list(rows[0]))
    for row in rows:
        workbook.active.append(list((row | {"sense": float(row["sense"])}).values()))
    workbook.save(tmp_path / "saved.xlsx")
    assert_import_changes_nothing(team, tmp_path / "saved.xlsx")

    for row in rows:
        row["sense"] = row["sense"].replace("1.10", "1,1")
    rows[0]["right"] = "#NAME?"
    assert_import_changes_nothing(team, write_rows(tmp_path / "saved.csv", rows, "latin-1", ";"))


def test_edited_export_needs_an_annotator_and_adds_only_the_edits(team, tmp_path):
    # The edit of n0 restores a sense that Ann gave, so only the record of the export shows that it is an edit.
    path = export_and_edit(team, tmp_path, n0="1.10", n4="2")
    with pytest.raises(SensetagError, match=r"other senses in 2 of its 11 tags.*--annotator"):
        team.import_files(path)

    report = team.import_files(path, "Cy")
    assert "do not count as agreement" in report.notes[0]
    assert read_tags(team)["Cy"] == {"n0": "1.10", "n4": "2"}
    assert team.import_files(path, "Cy").tags == 0


def test_independent_imports_every_row_of_an_export(team, cli, tmp_path):
    path = export_and_edit(team, tmp_path, n4="2")
    assert cli("import", team.path, path, "--annotator", "Cy", "--independent")["tags"] == LINE_COUNT - 1


def test_note_on_an_unedited_row_is_imported_without_its_sense(team, tmp_path):
    rows = read_rows(team.export("csv", tmp_path / "out").files[0])
    rows = [row | {"note": "check" if row["id"] == "n4" else ""} for row in rows]
    team.import_files(write_rows(tmp_path / "returned.csv", rows), "Cy")
    tags = {row.line.id: (row.tag.senses, row.tag.note) for row in team.lines("bank.n", "Cy")}
    assert {line_id: tag for line_id, tag in tags.items() if any(tag)} == {"n4": ((), "check")}


def test_edits_keep_their_meaning_after_the_senses_are_renumbered(blank, write, tmp_path):
    blank.attach(inventory=write("old.csv", BANK_DICTIONARY))
    blank.import_files(write("lines.csv", build_line_table("bank.n,a,a,bank,,Ann,1", "bank.n,b,b,bank,,Ann,1")))
    path = export_and_edit(blank, tmp_path, b="2")
    renumbered = "lemma,id,gloss\nbank.n,1,side of a river\nbank.n,2,a store\nbank.n,3,a firm that keeps money\n"
    blank.attach(inventory=write("new.csv", renumbered))

    blank.import_files(path, "Cy")

    gloss_by_id = {sense.id: sense.gloss for sense in blank.senses("bank.n")}
    assert {line_id: gloss_by_id[sense] for line_id, sense in read_tags(blank)["Cy"].items()} == {
        "b": "side of a river"
    }


def test_later_version_of_another_projects_export_replaces_when_asked(team, blank, tmp_path):
    first_path = team.export("jsonl", tmp_path / "first").files[0]
    change_gold(team)
    second_path = team.export("jsonl", tmp_path / "second").files[0]
    assert blank.import_files(first_path).tags == LINE_COUNT - 1

    with pytest.raises(SensetagError, match="would replace 1 tag imported"):
        blank.import_files(second_path)
    assert blank.import_files(second_path, replace=True).replaced == 1


def test_withdrawn_export_returns_when_imported_again(team, blank, tmp_path):
    team.export("senseval", tmp_path / "out")
    blank.import_files(tmp_path / "out")
    expected_state = read_tags(blank), blank.senses("bank.n")
    blank.withdraw(list_imports(blank)[0].id)
    assert blank.import_files(tmp_path / "out").lines == LINE_COUNT - 1
    assert (read_tags(blank), blank.senses("bank.n")) == expected_state


def test_table_that_lost_the_export_layout_is_recognized_by_its_tags(team, tmp_path):
    rows = read_rows(team.export("csv", tmp_path / "out").files[0])
    rows = [{column: row[column] for column in ("sense", "id", "lemma", "left", "keyword", "right")} for row in rows]
    assert team.import_files(write_rows(tmp_path / "reordered.csv", rows)).tags == 0


def test_workbook_with_no_documents_and_numeric_ids_is_recognized(blank, write, tmp_path):
    blank.import_files(write("lines.csv", build_line_table("bank.n,007,a,bank,,Ann,1", "bank.n,008,b,bank,,Ann,2")))
    path = blank.export("xlsx", tmp_path / "out").files[0]
    assert_import_changes_nothing(blank, path)
    workbook = openpyxl.load_workbook(path)
    for [cell] in workbook.active["A2:A3"]:
        cell.value = int(cell.value)
    workbook.save(path)
    assert_import_changes_nothing(blank, path)


def test_export_does_not_restore_withdrawn_tags_under_another_name(blank, write, tmp_path):
    blank.import_files(write("first.csv", build_line_table("bank.n,a,a,bank,,Ann,1")))
    blank.import_files(write("wrong.csv", build_line_table("bank.n,b,b,bank,,Bo,2")))
    blank.export("jsonl", tmp_path / "out")
    blank.withdraw(list_imports(blank)[0].id)
    assert_import_changes_nothing(blank, tmp_path / "out")


def test_gold_beside_its_raw_labels_is_noted_in_a_fresh_project(team, blank, tmp_path):
    team.export("csv", tmp_path / "out", raw=True)
    assert "raises agreement" in blank.import_files(tmp_path / "out").notes[0]


def test_unrecorded_export_is_recognized_after_an_upgrade_and_a_later_export(tmp_path):
    extract_fixture(2, tmp_path)
    [lead_path] = [path for path in tmp_path.glob("*.sensetag") if path.with_suffix(".index").exists()]
    unrecorded_copy = shutil.copy(lead_path, tmp_path / "earlier.sensetag")
    with Project(unrecorded_copy) as earlier_project:
        path = earlier_project.export("csv", tmp_path / "earlier").files[0]
    [row, *_] = [row for row in read_rows(path) if row["lemma"] == "bank.n"]
    with Project(lead_path) as project:
        other_sense_id = next(sense.id for sense in project.senses("bank.n") if sense.id != row["sense"])
        project.tag(row["id"], other_sense_id, LEAD)
        project.export("csv", tmp_path / "later")
        assert_import_changes_nothing(project, path)


def test_standoff_export_is_recognized_after_the_corpus_is_edited(project, write, tmp_path):
    corpus_text = get_resource_path("tutorial/corpus.vrt").read_text("utf-8")
    edited_text = corpus_text.replace("\n</s>\n", "\n</s>\n<s>\nWell\tUH\twell\t-\n</s>\n")
    project.attach(Corpus.index(write("edited.vrt", edited_text), tmp_path / "edited.index"))
    project.export("csv", tmp_path / "out", standoff=True)
    assert_import_changes_nothing(project, tmp_path / "out")
