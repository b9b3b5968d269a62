"""Files that give one id to different lines, and their keys."""

import json
from itertools import permutations

import pytest

from sensetag import SensetagError
from sensetag.importing.line_ids import get_original_id
from tests.importing.helpers import build_bank_table, read_gold
from tests.support.nltk_packages import build_line_table

REAL_DATA_SETS = ("semeval2007", "senseval2", "senseval3")


def write_all_words_set(write, directory, source, word, lemmas=("bank", "bank")):
    """Write a data set whose sentences begin with `word`, which is also the sense of each instance."""
    sentences = ""
    key_rows = ""
    for index, lemma in enumerate(lemmas):
        instance_id = f"d000.s00{index}.t000"
        sentences += (
            f'<sentence id="d000.s00{index}"><wf lemma="x" pos="X">{word}</wf>\n'
            f'<instance id="{instance_id}" lemma="{lemma}" pos="NOUN">{lemma}</instance></sentence>\n'
        )
        key_rows += f"{instance_id} {lemma}%1:00:00::{word}\n"
    xml = f'<corpus lang="en" source="{source}">\n<text id="d000">\n{sentences}</text></corpus>'
    name = source or "test"
    return write(f"{directory}/{name}.data.xml", xml), write(f"{directory}/{name}.gold.key.txt", key_rows)


def assert_each_line_has_its_own_sense(project, expected_count):
    gold = read_gold(project)
    assert len(gold) == expected_count
    for left, senses in gold.values():
        assert senses.rpartition(":")[2] == left.split()[0]


@pytest.mark.parametrize("sources", [("a", "b"), ("test", "test"), ("", "")])
@pytest.mark.parametrize("is_together", [False, True])
def test_data_sets_with_equal_ids_and_lemmas_keep_their_gold(blank, write, tmp_path, sources, is_together):
    write_all_words_set(write, "sets/first", sources[0], "old")
    write_all_words_set(write, "sets/second", sources[1], "new")
    directories = [tmp_path / "sets/first", tmp_path / "sets/second"]
    for paths in [directories] if is_together else directories:
        blank.import_files(paths)
    assert_each_line_has_its_own_sense(blank, 4)

    for paths in (directories[1], directories[0], directories[::-1]):
        report = blank.import_files(paths)
        assert (report.lines, report.tags) == (0, 0)


def test_later_key_finds_its_data_set_by_name_or_is_rejected(blank, write):
    first_xml, first_key = write_all_words_set(write, "first", "a", "old")
    second_xml, second_key = write_all_words_set(write, "second", "b", "new")
    blank.import_files(first_xml)
    blank.import_files(second_xml)
    with pytest.raises(SensetagError, match="could be the key of several files"):
        blank.import_files([], key=write("answers.txt", second_key.read_text()))
    blank.import_files([second_key, first_key])
    assert_each_line_has_its_own_sense(blank, 4)


def test_later_key_finds_its_data_set_by_sense_keys(blank, write):
    first_xml, first_key = write_all_words_set(write, "first", "test", "old", ("bank", "crane"))
    second_xml, second_key = write_all_words_set(write, "second", "test", "new", ("bank", "seal"))
    blank.import_files([first_xml, second_xml])
    blank.import_files(second_key)
    blank.import_files(first_key)
    assert_each_line_has_its_own_sense(blank, 4)


def test_key_of_an_absent_data_set_is_rejected(blank, write):
    first_xml, _ = write_all_words_set(write, "first", "a", "old")
    _, second_key = write_all_words_set(write, "second", "b", "new", ("crane", "seal"))
    with pytest.raises(SensetagError, match="another data set's key"):
        blank.import_files(first_xml, key=second_key)


def write_record(write, word):
    record = {"id": "n0", "lemma": "bank.n", "text": f"{word} bank", "start": 4, "end": 8, "senses": [word]}
    return write(f"{word}.jsonl", json.dumps(record))


def write_senseval_sample(write, word):
    instance = f'<instance id="n0"><answer senseid="{word}"/><context>{word} <head>bank</head></context></instance>'
    return write(f"{word}.xml", f'<lexelt item="bank.n">\n{instance}</lexelt>')


def write_conllu(write, word):
    rows = f"1\t{word}\t_\tX\t_\t_\t_\t_\t_\t_\n2\tbank\t_\tNOUN\t_\t_\t_\t_\t_\tSense={word}\n"
    return write(f"{word}.conllu", f"# newdoc id = d\n{rows}\n")


def write_table(write, word):
    return write(f"{word}.csv", build_bank_table(word, text=word))


@pytest.mark.parametrize("write_file", [write_record, write_senseval_sample, write_conllu, write_table])
@pytest.mark.parametrize("is_together", [False, True])
def test_one_id_with_different_text_is_two_lines(blank, write, write_file, is_together):
    paths = [write_file(write, word) for word in ("old", "new", "big")]
    for path in [paths] if is_together else paths:
        report = blank.import_files(path)
    assert "kept apart" in report.notes[-1]
    assert_each_line_has_its_own_sense(blank, 3)
    assert len(set(map(get_original_id, read_gold(blank)))) == 1
    assert blank.import_files(paths[::-1]).lines == 0


def test_one_id_and_text_with_another_lemma_is_two_lines(blank, write):
    for lemma in ("bank.n", "bank.v", "bank"):
        blank.import_files(write("lines.csv", build_line_table(f"{lemma},a,they,bank,here,Ann,")))
    assert {row.lemma: row.lines for row in blank.status()} == {"bank.n": 1, "bank.v": 1}


def test_later_key_finds_the_table_that_has_all_its_ids_or_is_rejected(blank, write):
    blank.import_files(write("old.csv", build_bank_table("", text="old")))
    blank.import_files(write("new.csv", build_bank_table("", "", text="new")))
    blank.import_files(write("second.key", "n0 new\nn1 new\n"))
    old_key_path = write("first.key", "n0 old\n")
    with pytest.raises(SensetagError, match="could be the key of several files"):
        blank.import_files(old_key_path)
    blank.import_files(write("old.csv", build_bank_table("", text="old")), key=old_key_path)
    assert_each_line_has_its_own_sense(blank, 3)


def read_key_rows(path):
    return sorted(path.read_text().splitlines())


@pytest.mark.parametrize("names", list(permutations(REAL_DATA_SETS))[::5])
def test_real_keys_imported_later_reach_their_own_data_sets(data, blank, write, tmp_path, names):
    directory = data / "raganato-wsd-eval"
    for name in names:
        blank.import_files(directory / name / f"{name}.data.xml")
    expected_rows = []
    for name in names:
        key_rows = read_key_rows(directory / name / f"{name}.gold.key.txt")
        blank.import_files([], key=write("answers.txt", "\n".join(key_rows)))
        prefix = "" if name == names[0] else f"{name}."
        expected_rows += [prefix + row for row in key_rows]
    assert read_key_rows(blank.export("unified", tmp_path / "out").files[1]) == sorted(expected_rows)
