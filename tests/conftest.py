import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from sensetag import Corpus, Project
from sensetag.cli import main

os.environ["QT_QPA_PLATFORM"] = os.environ.get("SENSETAG_TEST_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED_DIRECTORY = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session", autouse=True)
def isolated_directories(tmp_path_factory):
    """Redirect the data directory and the NLTK index, so that no test reads the user's data or uses the network."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SENSETAG_DATA", str(home / "data"))
        patch.setenv("SENSETAG_NLTK_INDEX", (home / "no-index.xml").as_uri())
        patch.setenv("NLTK_DATA", str(SHARED_DIRECTORY / "data/nltk_data"))
        yield


@pytest.fixture
def no_public_data(tmp_path, monkeypatch):
    import nltk.data

    monkeypatch.setenv("SENSETAG_DATA", str(tmp_path / "data"))
    monkeypatch.delenv("NLTK_DATA")
    monkeypatch.setattr(nltk.data, "path", [])


@pytest.fixture(scope="session")
def data():
    if not (SHARED_DIRECTORY / "data").is_dir():
        pytest.skip("needs the real corpora and dictionaries in ../shared/data")
    return SHARED_DIRECTORY / "data"


@pytest.fixture(scope="session")
def brown(data, tmp_path_factory):
    return Corpus.index(data / "nltk_data/corpora/brown.zip", tmp_path_factory.mktemp("brown") / "brown.index")


@pytest.fixture(scope="session")
def tutorial_folder(tmp_path_factory, isolated_directories):
    directory = tmp_path_factory.mktemp("tutorial")
    Project.tutorial(directory / "t.sensetag").close()
    return directory


@pytest.fixture
def project(tutorial_folder, tmp_path):
    """A private copy of the tutorial."""
    shutil.copytree(tutorial_folder, tmp_path / "tutorial")
    with Project(tmp_path / "tutorial/t.sensetag") as open_project:
        yield open_project


@pytest.fixture
def write(tmp_path):
    def write_file(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return path

    return write_file


@pytest.fixture
def blank(tmp_path):
    with Project.new(tmp_path / "blank.sensetag") as open_project:
        yield open_project


class CliDriver:
    def run_command(self, *arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    def __call__(self, *arguments):
        result = self.run_command(*arguments, "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def run_expecting_error(self, *arguments):
        result = self.run_command(*arguments)
        assert result.exit_code == 1, result.output
        return result.stderr


@pytest.fixture
def cli():
    return CliDriver()
