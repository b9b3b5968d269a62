"""Download a small ONNX sentence encoder, and compute vectors for lines and senses with it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sensetag.errors import InputError, SensetagError
from sensetag.files.installation import format_missing_extra_message
from sensetag.progress import Progress, ignore_progress
from sensetag.records.entries.entry_text import format_definition, format_headword, split_at_headword
from sensetag.records.lexicon import Sense
from sensetag.records.text.lines import Line
from sensetag.records.vectors import Float32Array

ENCODING_VERSION = 1
"""Part of the vector cache's key. Increment it whenever the same text and model would give a different vector."""

_TOKENIZER_FILE = "tokenizer.json"
_ONNX_FILES = ("model.onnx", "onnx/model.onnx")
_EXTRA_MODULES = ("onnxruntime", "tokenizers", "huggingface_hub")
_MAX_WORD_PIECES = 40
"""The limit on the word pieces of the keyword, and of the context on each side of it."""
_CONTEXT_DECAY_PIECES = 3.0
"""The distance, in word pieces, over which a neighbour's weight in the context mean falls by a factor of e."""
_MAX_EXAMPLES = 4
_MIN_NORM = 1e-9
_FATAL_LOG_LEVEL = 4
_TOKENIZER_DOWNLOAD_PROPORTION = 0.05


class EncoderModelInfo(NamedTuple):
    """A model that can be downloaded."""

    name: str
    """The repository's name on Hugging Face."""
    languages: str
    size_megabytes: int


MODELS = {
    "english": EncoderModelInfo(name="Xenova/all-MiniLM-L6-v2", languages="English", size_megabytes=91),
    "multilingual": EncoderModelInfo(
        name="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", languages="50 languages", size_megabytes=480
    ),
}


def is_encoder_installed() -> bool:
    """Return whether the `encoder` extra is installed, without importing it."""
    return all(find_spec(module) for module in _EXTRA_MODULES)


@contextmanager
def _guard_extra_imports() -> Iterator[None]:
    """Disable telemetry, and convert an `ImportError` to a `SensetagError` that names the `encoder` extra.

    onnxruntime and huggingface_hub send usage reports unless these variables are set before they are imported.
    """
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    try:
        yield
    except ImportError as error:
        raise SensetagError(f"{format_missing_extra_message('The encoder', 'encoder')} ({error})") from error


def find_onnx_file(directory: Path) -> Path | None:
    """Return the ONNX file in `directory`, or None if it or the tokenizer is missing."""
    if not (directory / _TOKENIZER_FILE).is_file():
        return None
    for file_name in _ONNX_FILES:
        if (directory / file_name).is_file():
            return directory / file_name
    return None


def download_encoder_model(name: str, directory: Path, progress: Progress = ignore_progress) -> Path:
    """Download the tokenizer and the ONNX file of the Hugging Face model `name`, and return `directory`."""
    # On Python 3.15 the hub's client installs but onnxruntime does not, so the download would be wasted.
    if not is_encoder_installed():
        raise SensetagError(format_missing_extra_message("The encoder", "encoder"))
    stage = f"Downloading {name}"
    progress(stage, 0.0)
    _download_first_available(name, [_TOKENIZER_FILE], directory)
    progress(stage, _TOKENIZER_DOWNLOAD_PROPORTION)
    _download_first_available(name, _ONNX_FILES[::-1], directory)
    progress(stage, 1.0)
    return directory


def _download_first_available(model_name: str, file_names: Sequence[str], directory: Path) -> None:
    """Download the first of `file_names` that the model has. Raise `SensetagError` on failure."""
    with _guard_extra_imports():
        import huggingface_hub
        from huggingface_hub.errors import RemoteEntryNotFoundError

    for file_name in file_names:
        try:
            huggingface_hub.hf_hub_download(model_name, file_name, local_dir=directory)
            return
        except RemoteEntryNotFoundError:
            continue
        except Exception as error:  # huggingface_hub propagates the errors of its HTTP library and of the disk.
            raise SensetagError(
                f"{model_name} could not be downloaded: {_summarize_error(error)}. Check the name and the connection, "
                "or choose a directory that contains the model."
            ) from error
    raise SensetagError(f"{model_name} has no {' or '.join(file_names)} to download. Choose an ONNX model.")


def _summarize_error(error: Exception) -> str:
    """Return the first sentence of the message of `error`, or its class name if it has none."""
    lines = str(error).strip().splitlines()
    if not lines:
        return type(error).__name__
    return lines[0].split(". ")[0].rstrip(".")


class SentenceEncoder:
    """Computes vectors with the model in `directory`. Raises `InputError` if the model is missing or unusable.

    A vector is the keyword's last hidden state, followed by a weighted mean of its neighbours' states.
    Texts are not batched, so a vector depends only on `Line.split_at_keyword()` and the model.
    """

    def __init__(self, directory: Path, thread_count: int = 1) -> None:
        onnx_path = find_onnx_file(directory)
        if onnx_path is None:
            problem = f"is not a model's folder. Choose one with {_TOKENIZER_FILE} and {' or '.join(_ONNX_FILES)}."
            raise InputError(directory, problem)
        with _guard_extra_imports():
            import onnxruntime
            import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count
        options.log_severity_level = _FATAL_LOG_LEVEL
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(directory / _TOKENIZER_FILE))
            tokenizer.padding = None
            tokenizer.truncation = None
            self._tokenizer = tokenizer.compile()
            self._prefix_ids, self._suffix_ids = self._detect_special_token_ids()
            self._session = onnxruntime.InferenceSession(str(onnx_path), options, ["CPUExecutionProvider"])
            self._input_names = [node.name for node in self._session.get_inputs()]
            self.dimension_count = len(self._compute_vector("a", "a", "a"))
        except Exception as error:  # Neither library has a base class for its errors.
            problem = f"holds no usable text encoder ({_summarize_error(error)}). Download it again or choose another."
            raise InputError(directory, problem) from error

    def encode_lines(self, lines: Sequence[Line], progress: Progress = ignore_progress) -> Float32Array:
        """Return a matrix with one vector for each line."""
        vectors = np.zeros((len(lines), self.dimension_count), np.float32)
        for index, line in enumerate(lines):
            progress("Encoding lines", index / len(lines))
            vectors[index] = self._compute_vector(*line.split_at_keyword())
        progress("Encoding lines", 1.0)
        return vectors

    def encode_senses(self, lemma: str, senses: Sequence[Sense], progress: Progress = ignore_progress) -> Float32Array:
        """Return one vector for each sense: the mean over its first examples and definition, or zeros if none."""
        vectors = np.zeros((len(senses), self.dimension_count), np.float32)
        headword = format_headword(lemma)
        for index, sense in enumerate(senses):
            progress("Encoding senses", index / len(senses))
            text_vectors = []
            for example in sense.examples[:_MAX_EXAMPLES]:
                left, keyword, right = split_at_headword(example, lemma) or ("", headword, f": {example}")
                text_vectors.append(self._compute_vector(left, keyword, right))
            if definition := format_definition(sense):
                text_vectors.append(self._compute_vector("", headword, f": {definition}"))
            if text_vectors:
                vectors[index] = np.mean(text_vectors, axis=0)
        progress("Encoding senses", 1.0)
        return vectors

    def _detect_special_token_ids(self) -> tuple[list[int], list[int]]:
        """Return the ids that the tokenizer adds before and after a text."""
        word_ids = self._tokenize_text("a")
        all_ids = list(self._tokenizer.encode("a").ids)
        word_start = all_ids.index(word_ids[0])
        return all_ids[:word_start], all_ids[word_start + len(word_ids) :]

    def _tokenize_text(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text.strip(), add_special_tokens=False).ids)

    def _compute_hidden_states(self, piece_ids: list[int]) -> np.ndarray:
        """Run the model, and return the output that has one row for each word piece."""
        input_ids = np.array([piece_ids], np.int64)
        inputs = {
            "input_ids": input_ids,
            "attention_mask": np.ones_like(input_ids),
            "token_type_ids": np.zeros_like(input_ids),
        }
        for output in self._session.run(None, {name: inputs[name] for name in self._input_names}):
            if output.shape[:-1] == input_ids.shape:
                return output[0]
        raise ValueError("the model has no output with one vector per token")

    def _compute_vector(self, left: str, keyword: str, right: str) -> Float32Array:
        left_ids = self._prefix_ids + self._tokenize_text(left)[-_MAX_WORD_PIECES:]
        keyword_ids = self._tokenize_text(keyword)[:_MAX_WORD_PIECES]
        right_ids = self._tokenize_text(right)[:_MAX_WORD_PIECES] + self._suffix_ids
        states = self._compute_hidden_states(left_ids + keyword_ids + right_ids)

        first_keyword_position = len(left_ids)
        last_keyword_position = first_keyword_position + max(1, len(keyword_ids)) - 1
        positions = np.arange(len(states))
        distances = np.abs(positions - positions.clip(first_keyword_position, last_keyword_position))
        weights = np.stack([distances == 0, np.exp(-distances / _CONTEXT_DECAY_PIECES)])
        halves = weights @ states
        halves /= np.linalg.norm(halves, axis=1, keepdims=True).clip(_MIN_NORM)
        return halves.ravel().astype(np.float32)
