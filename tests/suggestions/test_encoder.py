"""Tests for the optional sentence encoder and its use in suggestions."""

import shutil
import sys

import numpy as np
import pytest

from sensetag.errors import Cancelled, SensetagError
from sensetag.formats.encoder import (
    MODELS,
    SentenceEncoder,
    download_encoder_model,
    find_onnx_file,
    is_encoder_installed,
)
from sensetag.records.lexicon import Sense
from sensetag.records.vectors import LemmaEmbeddings
from sensetag.suggestions.methods.classifier import Suggester
from tests.support.synthetic_lines import make_line

requires_encoder_extra = pytest.mark.skipif(not is_encoder_installed(), reason="the encoder extra is not installed")

LINES = [
    make_line("She paid her wages into the [bank] on Friday."),
    make_line("Otters slid down the muddy [bank] into the stream."),
    make_line("The [bank] refused him a mortgage."),
    make_line("Reeds grew along the [banks] of the canal."),
]


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory):
    try:
        return download_encoder_model(MODELS["english"].name, tmp_path_factory.mktemp("model"))
    except SensetagError as error:
        pytest.skip(f"the English model is not available: {error}")


@pytest.fixture(scope="module")
def encoder(model_directory):
    return SentenceEncoder(model_directory)


@pytest.fixture
def corrupt_model_directory(tmp_path):
    for filename in ("tokenizer.json", "model.onnx"):
        (tmp_path / filename).write_text("not a model")
    return tmp_path


def list_proposals(project):
    return [row.proposal for row in project.lines("bank.n", "Ann")]


def test_encoder_rejects_directory_without_model(tmp_path):
    with pytest.raises(SensetagError, match="not a model's folder"):
        SentenceEncoder(tmp_path)


def test_encoder_error_names_missing_extra(corrupt_model_directory, monkeypatch):
    for module_name in ("onnxruntime", "huggingface_hub"):
        monkeypatch.setitem(sys.modules, module_name, None)
    with pytest.raises(SensetagError, match="`encoder` extra"):
        SentenceEncoder(corrupt_model_directory)
    with pytest.raises(SensetagError, match="`encoder` extra"):
        download_encoder_model("some/model", corrupt_model_directory)


@requires_encoder_extra
def test_encoder_rejects_corrupt_tokenizer(corrupt_model_directory):
    with pytest.raises(SensetagError, match="usable text encoder"):
        SentenceEncoder(corrupt_model_directory)


def test_encoder_rejects_corrupt_onnx_file(model_directory, corrupt_model_directory):
    shutil.copy(model_directory / "tokenizer.json", corrupt_model_directory)
    with pytest.raises(SensetagError, match="usable text encoder"):
        SentenceEncoder(corrupt_model_directory)


@requires_encoder_extra
def test_download_reports_connection_error(tmp_path, monkeypatch):
    def raise_connection_error(*args, **kwargs):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", raise_connection_error)
    with pytest.raises(SensetagError, match="could not be downloaded: no route"):
        download_encoder_model("some/model", tmp_path)
    assert find_onnx_file(tmp_path) is None


def test_download_fetches_only_required_files(model_directory):
    paths = [path for path in model_directory.rglob("*") if path.is_file()]
    filenames = {path.relative_to(model_directory).as_posix() for path in paths}
    model_filenames = {filename for filename in filenames if not filename.startswith(".cache")}
    assert model_filenames == {"tokenizer.json", "onnx/model.onnx"}


def test_encode_lines_is_independent_of_batch(encoder):
    assert np.array_equal(encoder.encode_lines(LINES)[2], encoder.encode_lines(LINES[2:3])[0])
    assert encoder.encode_lines([]).shape == (0, encoder.dimension_count)


def test_encode_lines_accepts_long_and_non_ascii_lines(encoder):
    texts = ["word " * 900 + "[bank]" + " word" * 900, "[\u200b]", "😀 [银行]"]
    vectors = encoder.encode_lines([make_line(text) for text in texts])
    assert np.isfinite(vectors).all()


def test_suggester_uses_gloss_vectors_without_word_overlap(encoder):
    senses = [Sense("s1", "financial institution"), Sense("s2", "sloping land beside water"), Sense("s3")]
    embeddings = LemmaEmbeddings(encoder.encode_lines(LINES), encoder.encode_senses("bank.n", senses))
    assert not embeddings.senses[2].any()
    assert Suggester(LINES, senses, embeddings).suggest_senses({}).senses == ("s1", "s2", "s1", "s2")


def test_encode_lines_reports_progress_and_can_be_cancelled(encoder):
    proportions = []

    def record_progress(stage, proportion):
        proportions.append(proportion)

    def raise_cancelled(stage, proportion):
        raise Cancelled

    encoder.encode_lines(LINES, record_progress)
    assert proportions == [0, 0.25, 0.5, 0.75, 1]
    with pytest.raises(Cancelled):
        encoder.encode_lines(LINES, raise_cancelled)


@requires_encoder_extra
def test_project_uses_encoder_and_caches_vectors(model_directory, project, monkeypatch):
    default_proposals = list_proposals(project)
    project.set_proposals(encoder=str(model_directory))
    encoder_proposals = list_proposals(project)
    assert encoder_proposals != default_proposals

    monkeypatch.delattr(SentenceEncoder, "encode_lines")
    assert list_proposals(project) == encoder_proposals

    project.set_proposals(encoder="none")
    assert list_proposals(project) == default_proposals
