"""Tests of wordnets in Princeton's database format."""

import tarfile
import zipfile

from sensetag.files.sources import open_input_files
from sensetag.formats.dictionaries.princeton import PrincetonDatabase
from tests.inventory.helpers import get_sense_ids, get_senses_by_id
from tests.support import nltk_packages


def test_nltk_wordnet_provides_senses_and_version(data, create_project):
    project = create_project("wordnet")
    assert [len(project.senses(lemma)) for lemma in ("works.n", "book.n", "bank.n")] == [4, 11, 10]
    assert get_sense_ids(project, "bank.n")[:2] == ["bank%1:17:01::", "bank%1:14:00::"]
    assert "golf" in get_senses_by_id(project, "drive.n")["drive%1:04:03::"].gloss
    assert project.info().dictionary.version == "3.0"


def test_computed_sense_keys_and_numbers_match_sense_index(data):
    archive_path = data / "nltk_data/corpora/wordnet.zip"
    with zipfile.ZipFile(archive_path) as archive:
        index_text = archive.read("wordnet/index.sense").decode()
    expected = set()
    for index_line in index_text.splitlines():
        sense_key, _, sense_number, _ = index_line.split()
        expected.add((sense_key, int(sense_number)))

    actual = set()
    with open_input_files([archive_path]) as input_files:
        database = PrincetonDatabase(input_files, "")
        for word_class in "nvar":
            for _, senses in database.read_entries(word_class):
                actual.update((sense.id, sense_number) for sense_number, sense in enumerate(senses, 1))
    assert actual == expected


def test_princeton_database_is_found_in_directories_and_archives(create_project, write, tmp_path):
    zip_path = write("wordnet.zip", nltk_packages.build_nltk_packages()["wordnet"])
    parent_directory = tmp_path / "share"
    with zipfile.ZipFile(zip_path) as archive:
        archive.extractall(parent_directory / "old")
        archive.extractall(parent_directory / "new")
    write("share/old/wordnet/data.adj", "  1 WordNet 2.1 Copyright\n")
    database_directory = parent_directory / "new/wordnet"
    (database_directory / "data.noun").rename(database_directory / "NOUN.DAT")
    (database_directory / "data.verb").unlink()
    (database_directory / "index.verb").unlink()
    tar_path = tmp_path / "db.tgz"
    with tarfile.open(tar_path, "w:gz") as archive:
        archive.add(database_directory, "dict")

    project = create_project(f"{parent_directory}#old/wordnet")
    assert project.info().dictionary.title == "WordNet 2.1"
    for inventory in (parent_directory, database_directory / "index.noun", tar_path, zip_path):
        project = create_project(inventory)
        assert project.info().dictionary.version == "3.0"
        assert get_sense_ids(project, "quay.n")[1] == "quay%1:15:00::"
