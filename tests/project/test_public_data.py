"""Downloading and copying NLTK's data packages."""

import socket

import pytest

import sensetag
from sensetag import Project, SensetagError
from sensetag.errors import Cancelled, MissingDataError
from sensetag.files import downloads
from sensetag.files.app_paths import get_data_directory
from tests.support.nltk_packages import build_nltk_packages, serve_nltk_data

pytestmark = pytest.mark.usefixtures("no_public_data")


def list_data_files():
    return [path for path in get_data_directory().rglob("*") if path.is_file()]


def test_study_downloads_nothing_implicitly(monkeypatch):
    with serve_nltk_data(monkeypatch) as requested_paths, pytest.raises(MissingDataError, match="SemCor and WordNet"):
        Project.semcor_study()
    assert requested_paths == []


def test_download_reports_progress_and_enables_study(monkeypatch):
    reports = []

    def record_progress(stage, proportion):
        reports.append((stage, proportion))

    with serve_nltk_data(monkeypatch):
        sensetag.download_data(progress=record_progress)
    assert ("Downloading SemCor", 1) in reports
    with Project.semcor_study() as study:
        assert [point[:4] for point in study.dominance()] == [("quay.n", 12, 2, 0.75)]
        assert study.senses("quay")[0].synonyms == ("wharf",)


@pytest.mark.parametrize("is_reachable", [True, False])
def test_download_failure_keeps_nothing_and_names_remedy(monkeypatch, tmp_path, is_reachable):
    with serve_nltk_data(monkeypatch, truncated=True):
        if not is_reachable:
            monkeypatch.setenv("SENSETAG_NLTK_INDEX", (tmp_path / "missing.xml").as_uri())
        with pytest.raises(SensetagError, match=r"download failed.*wordnet\.zip and semcor\.zip.*choose the folder"):
            sensetag.download_data()
    assert sensetag.missing_data() == ["wordnet", "semcor"]
    assert list_data_files() == []


@pytest.mark.parametrize(
    ("attribute_overrides", "expected_message"),
    [
        ({"sha256_checksum": "0" * 64}, "expected SHA256 hash"),
        ({"sha256_checksum": None, "checksum": "0" * 32}, "expected MD5 hash"),
        ({"sha256_checksum": None, "checksum": None}, "no valid entry for wordnet"),
        ({"size": 10}, "over the limit of 10 bytes"),
    ],
)
def test_download_rejects_file_that_differs_from_index(monkeypatch, attribute_overrides, expected_message):
    with (
        serve_nltk_data(monkeypatch, attribute_overrides=attribute_overrides),
        pytest.raises(SensetagError, match=expected_message),
    ):
        sensetag.download_data()
    assert list_data_files() == []


@pytest.mark.parametrize("omitted_attribute", ["sha256_checksum", "checksum"])
def test_download_accepts_index_with_one_hash(monkeypatch, omitted_attribute):
    with serve_nltk_data(monkeypatch, attribute_overrides={omitted_attribute: None}):
        sensetag.download_data()
    assert sensetag.missing_data() == []


def test_download_cancellation_keeps_nothing(monkeypatch):
    def cancel_transfer(stage, proportion):
        if stage.startswith("Downloading"):
            raise Cancelled

    with serve_nltk_data(monkeypatch), pytest.raises(Cancelled):
        sensetag.download_data(progress=cancel_transfer)
    assert list_data_files() == []


def test_download_times_out_on_unresponsive_server(monkeypatch):
    monkeypatch.setattr(downloads, "_TIMEOUT_SECONDS", 0.05)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as server:
        _, port = server.getsockname()
        monkeypatch.setenv("SENSETAG_NLTK_INDEX", f"http://127.0.0.1:{port}/index.xml")
        with pytest.raises(SensetagError, match=r"download failed \(timed out after 0\.05 seconds\)"):
            sensetag.download_data()


def test_data_command_copies_packages_from_directory(cli, write, tmp_path):
    assert "neither WordNet nor SemCor" in cli.run_expecting_error("data", "--folder", tmp_path)
    write("mine/corpora/wordnet.zip", build_nltk_packages()["wordnet"])
    write("mine/semcor/brown1/tagfiles/br-a01.xml", "<contextfile>")
    assert cli("data", "--folder", tmp_path / "mine")["missing"] == []
