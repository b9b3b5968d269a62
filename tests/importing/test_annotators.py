"""Whose an import's tags are, and when they replace earlier ones."""

import json

import pytest

from sensetag import SensetagError
from tests.importing.helpers import build_bank_table, list_imports, read_gold, read_tags
from tests.support.nltk_packages import build_line_table

ANN_TAGS = {"n0": "money", "n1": "river"}
BO_TAGS = {"n0": "money", "n1": "store"}


@pytest.fixture
def ann_path(write):
    return write("ann.csv", build_bank_table("money", "river"))


@pytest.fixture
def bo_path(write):
    return write("bo.csv", build_bank_table("money", "store"))


def test_differing_files_in_one_import_get_an_annotator_each(blank, ann_path, bo_path):
    report = blank.import_files([ann_path, bo_path])

    assert read_tags(blank) == {"ann": ANN_TAGS, "bo": BO_TAGS}
    assert (report.lines, report.tags, report.replaced) == (2, 4, 0)
    assert "annotator of its own: ann, bo" in report.notes[0]
    for paths in ([bo_path, ann_path], [ann_path], [bo_path]):
        assert blank.import_files(paths).tags == 0
    assert read_tags(blank) == {"ann": ANN_TAGS, "bo": BO_TAGS}
    assert len(list_imports(blank)) == 1


def test_files_with_equal_names_are_named_after_their_directories(blank, write):
    ann_path = write("ann/tags.csv", build_bank_table("money", "river"))
    bo_path = write("bo/tags.csv", build_bank_table("money", "store"))
    blank.import_files([ann_path, bo_path])
    with pytest.raises(SensetagError, match="1 tag imported for “bo/tags"):
        blank.import_files(write("bo/tags.csv", build_bank_table("store", "store")))
    assert read_tags(blank) == {"ann/tags": ANN_TAGS, "bo/tags": BO_TAGS}


def test_file_imported_earlier_is_not_counted_twice_beside_another(blank, ann_path, bo_path):
    blank.import_files(ann_path)
    blank.import_files([ann_path, bo_path])
    assert read_tags(blank) == {"imported": ANN_TAGS, "bo": BO_TAGS}


def test_disjoint_files_share_one_annotator(blank, write, ann_path):
    blank.import_files([ann_path, write("dev.csv", build_bank_table("store", first_id=2))])
    blank.import_files(write("test.csv", build_bank_table("river", first_id=3)))
    assert read_tags(blank) == {"imported": ANN_TAGS | {"n2": "store", "n3": "river"}}


def test_copy_of_a_file_adds_no_agreement(blank, write, ann_path):
    copy_path = write("copy.csv", ann_path.read_text())
    assert "counted once" in blank.import_files([ann_path, copy_path], "Ann").notes[0]
    assert "repeats the tags of Ann" in blank.import_files(copy_path).notes[0]
    assert read_tags(blank) == {"Ann": ANN_TAGS}
    assert "agrees on all of them" in blank.import_files(copy_path, "Bo").notes[0]


@pytest.mark.parametrize("annotator", [None, "Ann"])
def test_later_file_replaces_tags_only_when_asked(blank, ann_path, bo_path, annotator):
    name = annotator or "imported"
    blank.import_files(ann_path, annotator)
    with pytest.raises(SensetagError, match=f"bo.csv would replace 1 tag imported for “{name}.*--annotator.*--replace"):
        blank.import_files(bo_path, annotator)
    assert read_tags(blank) == {name: ANN_TAGS}

    report = blank.import_files(bo_path, annotator, replace=True)
    assert report.summary == "Imported 0 new lines and 0 new tags. Replaced 1 tag."
    assert read_tags(blank) == {name: BO_TAGS}

    blank.withdraw(list_imports(blank)[0].id)
    assert read_tags(blank) == {name: ANN_TAGS}


def test_cli_reports_replaced_tags(blank, cli, ann_path, bo_path):
    cli("import", blank.path, ann_path)
    assert "--replace" in cli.run_expecting_error("import", blank.path, bo_path)
    assert cli("import", blank.path, bo_path, "--replace") == {
        "lines": 0,
        "tags": 0,
        "replaced": 1,
        "unknown_senses": [],
    }


def test_replace_keeps_typed_tags(blank, ann_path, bo_path):
    blank.import_files(ann_path, "Ann")
    blank.tag("n1", "money", "Ann")
    assert blank.import_files(bo_path, "Ann", replace=True).replaced == 0
    assert read_tags(blank) == {"Ann": {"n0": "money", "n1": "money"}}


@pytest.mark.parametrize("gold_annotator", [None, "Ann"])
def test_system_key_does_not_change_the_gold_unless_named(blank, write, gold_annotator):
    gold_key_path = write("gold.key", "n0 money\nn1 river\n")
    blank.import_files(write("lines.csv", build_bank_table("", "")), gold_annotator, key=gold_key_path)
    expected_gold = read_gold(blank)
    system_path = write("system.key", "n0 money\nn1 store\n")

    with pytest.raises(SensetagError, match="Nothing was imported"):
        blank.import_files(system_path)
    assert read_gold(blank) == expected_gold

    assert "differs on 1. The gold standard may change" in blank.import_files(system_path, "System").notes[0]


def test_gold_key_can_replace_the_key_that_replaced_it(blank, write):
    gold_key_path = write("gold.key", "n0 money\nn1 river\n")
    blank.import_files(write("lines.csv", build_bank_table("", "")), key=gold_key_path)
    blank.export("csv", blank.path.parent / "out")
    blank.import_files(write("system.key", "n0 money\nn1 store\n"), replace=True)
    assert blank.import_files(gold_key_path, replace=True).replaced == 1
    assert read_tags(blank) == {"imported": ANN_TAGS}


def test_key_that_contradicts_its_data_file_is_rejected(blank, write, ann_path):
    with pytest.raises(SensetagError, match="different tags from imported: river and store"):
        blank.import_files(ann_path, key=write("system.key", "n0 money\nn1 store\n"))
    assert blank.status() == []


def test_two_labels_for_one_line_in_one_file_are_rejected(blank, write):
    record = {"id": "a", "lemma": "bank.n", "text": "a bank", "start": 2, "end": 6}
    text = "\n".join(json.dumps(record | {"senses": [sense]}) for sense in ("money", "river"))
    with pytest.raises(SensetagError, match="line 2: line 1 gives 'a' another sense"):
        blank.import_files(write("lines.jsonl", text))

    table = build_line_table("bank.n,a,a,bank,,Ann,money", "bank.n,a,a,bank,,,river")
    with pytest.raises(SensetagError, match="two tags from Ann"):
        blank.import_files(write("lines.csv", table), "ann")


def test_later_row_with_only_a_note_keeps_the_sense(blank, write):
    rows = ["bank.n,a,a,bank,,money,", "bank.n,a,a,bank,,,unclear"]
    blank.import_files(write("lines.csv", build_line_table(*rows, header="lemma,id,left,keyword,right,sense,note")))
    [row] = blank.lines("bank.n", "imported")
    assert (row.tag.senses, row.tag.note) == (("money",), "unclear")


def test_withdrawn_file_returns_when_imported_again(blank, ann_path):
    blank.import_files(ann_path)
    blank.withdraw(list_imports(blank)[0].id)
    assert blank.status() == []

    report = blank.import_files(ann_path)
    assert (report.lines, report.tags, report.notes) == (2, 2, [])
    assert read_tags(blank) == {"imported": ANN_TAGS}


def test_lines_of_an_excluded_lemma_stay_out_of_the_sample(project, ann_path):
    project.exclude("bank.n", "too frequent")
    report = project.import_files(ann_path, "Ann")
    assert "stay out of the sample" in report.notes[-1]
    assert "bank.n" not in [row.lemma for row in project.status()]


@pytest.mark.parametrize("annotator", [None, "Cy"])
def test_file_adds_no_annotator_after_its_annotator_is_renamed_and_retags(blank, ann_path, annotator):
    blank.import_files(ann_path, annotator)
    blank.rename_annotator(annotator or "imported", "Dee")
    blank.tag("n0", "store", "Dee")
    assert blank.import_files(ann_path, annotator).tags == 0
    assert read_tags(blank) == {"Dee": ANN_TAGS | {"n0": "store"}}


def test_withdrawal_keeps_tag_that_later_import_repeats(blank, write):
    blank.import_files(write("short.csv", build_bank_table("river")), "Ann")
    blank.import_files(write("long.csv", build_bank_table("river", "money")), "Ann")
    blank.withdraw(list_imports(blank)[-1].id)
    assert read_tags(blank) == {"Ann": {"n0": "river", "n1": "money"}}
