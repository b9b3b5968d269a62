"""Files with no glosses, imported after the senses were renumbered."""

import pytest

from sensetag import Project
from tests.importing.helpers import BANK_DICTIONARY, build_bank_table, list_imports, read_tags

MONEY = "a firm that keeps money"
RIVER = "side of a river"
STORE = "a store"
GLOSSES = [MONEY, RIVER, STORE]


def attach_dictionary(project, write, glosses, sense_ids="123", sense_map=None):
    rows = [f"bank.n,{sense_id},{gloss}\n" for sense_id, gloss in zip(sense_ids, glosses, strict=True)]
    project.attach(inventory=write("edition.csv", "lemma,id,gloss\n" + "".join(rows)), sense_map=sense_map)


def read_glosses(project, annotator="imported"):
    gloss_by_id = {sense.id: sense.gloss for sense in project.senses("bank.n")}
    return [gloss_by_id[sense_id] for _, sense_id in sorted(read_tags(project)[annotator].items())]


@pytest.fixture
def bank_project(blank, write):
    attach_dictionary(blank, write, GLOSSES)
    return blank


@pytest.mark.parametrize("labels", ["1", "123123"])
@pytest.mark.parametrize("is_withdrawn", [False, True])
def test_known_file_keeps_its_meaning_after_two_renumberings(bank_project, write, labels, is_withdrawn):
    path = write("lines.csv", build_bank_table(*labels))
    bank_project.import_files(path)
    expected_glosses = read_glosses(bank_project)
    if is_withdrawn:
        bank_project.withdraw(list_imports(bank_project)[0].id)
    attach_dictionary(bank_project, write, [RIVER, STORE, MONEY])
    attach_dictionary(bank_project, write, [STORE, MONEY, RIVER])

    report = bank_project.import_files(path, replace=True)

    assert read_glosses(bank_project) == expected_glosses
    assert report.replaced == 0
    assert "lines.csv repeats an earlier import, so it was read with the earlier ids" in report.notes[0]


def test_known_file_keeps_sense_that_dictionary_has_dropped(bank_project, write):
    path = write("lines.csv", build_bank_table(*"123"))
    bank_project.import_files(path)
    bank_project.withdraw(list_imports(bank_project)[0].id)
    attach_dictionary(bank_project, write, [MONEY, "tilt of an aircraft", STORE], sense_map={("bank.n", "2"): "keep"})
    bank_project.import_files(path)
    assert read_glosses(bank_project) == GLOSSES


def test_known_file_with_sense_numbers_keeps_its_meaning_after_reordering(blank, write):
    attach_dictionary(blank, write, GLOSSES, ["money", "river", "store"])
    path = write("lines.csv", build_bank_table(*"123"))
    blank.import_files(path)
    attach_dictionary(blank, write, [RIVER, STORE, MONEY], ["river", "store", "money"])
    blank.import_files(path, replace=True)
    assert read_glosses(blank) == GLOSSES


@pytest.mark.parametrize(("labels", "note_count"), [("123123122", 1), ("312312311", 0)])
def test_second_annotator_is_read_with_ids_that_agree_with_first(bank_project, write, labels, note_count):
    bank_project.import_files(write("ann.csv", build_bank_table(*"123123123")))
    attach_dictionary(bank_project, write, [RIVER, STORE, MONEY])
    report = bank_project.import_files(write("bo.csv", build_bank_table(*labels)), annotator="Bo")
    assert read_glosses(bank_project, "Bo") == [*GLOSSES, *GLOSSES, MONEY, RIVER, RIVER]
    assert sum("renumbered" in note for note in report.notes) == note_count


def test_ambiguous_file_gets_warning_whose_remedy_works(bank_project, write):
    bank_project.import_files(write("lines.csv", build_bank_table("", "", "")))
    attach_dictionary(bank_project, write, [RIVER, STORE, MONEY])
    path = write("tags.csv", build_bank_table(*"123"))

    [note] = bank_project.import_files(path).notes
    assert note.startswith("The senses of bank.n were renumbered in this project. tags.csv has no glosses")
    assert read_glosses(bank_project) == [RIVER, STORE, MONEY]

    bank_project.withdraw(list_imports(bank_project)[0].id)
    bank_project.import_files([path, write("senses.csv", BANK_DICTIONARY)])
    assert read_glosses(bank_project) == GLOSSES


def test_file_whose_ids_kept_their_meaning_gets_no_note(bank_project, write):
    bank_project.import_files(write("lines.csv", build_bank_table("")))
    attach_dictionary(bank_project, write, [MONEY, STORE, RIVER])
    assert bank_project.import_files(write("tags.csv", build_bank_table("1"))).notes == []


def test_senseval_key_from_another_copy_tags_the_exported_lines(bank_project, write, tmp_path):
    bank_project.import_files(write("first.csv", build_bank_table(*"12")))
    copy_path = tmp_path / "copy.sensetag"
    bank_project.save_copy(copy_path)
    with Project(copy_path) as copy:
        copy.import_files(write("copy.csv", build_bank_table(*"123", first_id=2, text="a")))
        key_path = next(path for path in copy.export("senseval", tmp_path / "out").files if path.suffix == ".key")
    bank_project.import_files(write("own.csv", build_bank_table(*"333", first_id=2)))
    bank_project.merge(copy_path)

    bank_project.import_files(key_path, annotator="Bo", independent=True)

    tags = read_tags(bank_project)
    assert len(tags["Bo"]) == 5
    assert tags["Bo"].items() <= tags["imported"].items()
    assert tags["Bo"].keys().isdisjoint({"n2", "n3", "n4"})
    assert bank_project.score(key_path).systems[0].precision == 1


def test_copies_that_attach_different_first_dictionaries_keep_their_glosses(blank, write, tmp_path):
    blank.save_copy(tmp_path / "copy.sensetag")
    with Project(tmp_path / "copy.sensetag") as copy:
        attach_dictionary(blank, write, GLOSSES)
        blank.import_files(write("ann.csv", build_bank_table("1")), "Ann")
        attach_dictionary(copy, write, [RIVER, STORE, MONEY])
        copy.import_files(write("bo.csv", build_bank_table("1", first_id=1)), "Bo")
    blank.merge(tmp_path / "copy.sensetag")
    assert (read_glosses(blank, "Ann"), read_glosses(blank, "Bo")) == ([MONEY], [RIVER])
