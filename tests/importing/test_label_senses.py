"""The meaning of imported labels."""

import pytest

from tests.importing.helpers import BANK_DICTIONARY, build_bank_table, read_tags


@pytest.fixture
def bank_project(blank, write):
    blank.attach(inventory=write("dictionary.csv", BANK_DICTIONARY))
    return blank


def read_glosses(project, annotator="imported"):
    gloss_by_id = {sense.id: sense.gloss for sense in project.senses("bank.n")}
    return [gloss_by_id[sense_id] for _, sense_id in sorted(read_tags(project)[annotator].items())]


@pytest.mark.parametrize("dictionary_name", ["senses.csv", "other.csv.senses.csv"])
def test_tags_follow_the_imported_glosses(bank_project, write, tmp_path, dictionary_name):
    entries = "bank.n,1,Side of a river.\nbank.n,2,tilt of an aircraft\nbank.n,3,a store of blood\nbank.n,4,a row\n"
    write(f"other/{dictionary_name}", "lemma,id,gloss\n" + entries)
    write("other/lines.csv", build_bank_table("1", "2", "3", "4"))

    report = bank_project.import_files(tmp_path / "other")

    assert read_glosses(bank_project) == ["side of a river", "tilt of an aircraft", "a store", "a row"]
    sense_lists = [note.rpartition(": ")[2] for note in report.notes]
    assert sense_lists == ["1 → 2 (bank.n)", "2 → 2-imported (bank.n)", "3 (bank.n)"]
    expected_senses = bank_project.senses("bank.n")
    assert bank_project.import_files(tmp_path / "other").tags == 0
    assert bank_project.senses("bank.n") == expected_senses


def test_each_directory_uses_its_own_dictionary(blank, write, tmp_path):
    for index, gloss in enumerate(["money", "river"]):
        write(f"sets/{gloss}/x.senses.csv", f"lemma,id,gloss\nbank.n,1,{gloss}\n")
        write(f"sets/{gloss}/x.csv", build_bank_table("1", first_id=index))
    blank.import_files(tmp_path / "sets")
    assert read_glosses(blank) == ["money", "river"]


def test_labels_are_current_ids_after_the_senses_are_renumbered(bank_project, write):
    bank_project.import_files(write("first.csv", build_bank_table("1")))
    renumbered = "lemma,id,gloss\nbank.n,1,side of a river\nbank.n,2,a store\nbank.n,3,a firm that keeps money\n"
    bank_project.attach(inventory=write("new.csv", renumbered))
    bank_project.import_files(write("second.csv", build_bank_table("1", first_id=1)))
    assert read_glosses(bank_project) == ["a firm that keeps money", "side of a river"]


def test_numbers_stay_labels_with_no_dictionary(blank, write):
    blank.import_files(write("first.csv", build_bank_table("money", "river")))
    blank.import_files(write("second.csv", build_bank_table("2", first_id=2)))
    assert read_tags(blank)["imported"]["n2"] == "2"


def test_unknown_number_does_not_change_other_numbers_in_a_second_import(project, write):
    path = write("lines.csv", build_bank_table("2", "70"))
    assert project.import_files(path, "Ann").unknown_senses == [("bank.n", "70")]
    assert project.import_files(path, "Ann").tags == 0
    assert read_tags(project)["Ann"] == {"n0": "river", "n1": "70"}


def test_line_break_in_a_key_cell_does_not_split_the_sense(blank, write):
    key_path = write("key.csv", 'id,sense\nn0,"river\nside"\n')
    blank.import_files(write("lines.csv", build_bank_table("")), key=key_path)
    assert read_tags(blank)["imported"] == {"n0": "river side"}
    assert [sense.id for sense in blank.senses("bank.n")] == ["river side"]
