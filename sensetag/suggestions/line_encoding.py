"""Load the optional encoder, and compute vectors for a lemma's lines.

An `encoder_name` is a key of `encoder.MODELS` or the path of a model directory.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import batched
from pathlib import Path

import numpy as np

from sensetag.files import trusted_paths
from sensetag.files.app_paths import get_data_directory
from sensetag.formats import encoder
from sensetag.progress import Progress
from sensetag.project.methods.content_hashes import compute_vector_key
from sensetag.records.lexicon import Sense
from sensetag.records.text.lines import Line
from sensetag.records.vectors import LemmaEmbeddings
from sensetag.store import vector_cache

_BATCH_SIZE = 25
_CACHE_DTYPE = "<f2"
"""Cached vectors are little-endian 16-bit floats."""


def _get_model_directory(encoder_name: str) -> Path:
    if encoder_name in encoder.MODELS:
        return get_data_directory() / "encoders" / encoder_name
    return Path(encoder_name)


@lru_cache(maxsize=1)
def _load_encoder(model_directory: Path) -> encoder.SentenceEncoder:
    return encoder.SentenceEncoder(model_directory)


def is_encoder_ready(encoder_name: str | None) -> bool:
    """Return whether the encoder is installed on this computer. If not, a project uses the default suggestions.

    An untrusted directory, which only a project file names, is never accessed.
    """
    if encoder_name is None:
        return False
    if encoder_name not in encoder.MODELS and not trusted_paths.is_trusted_path(encoder_name):
        return False
    if not encoder.is_encoder_installed():
        return False
    return encoder.find_onnx_file(_get_model_directory(encoder_name)) is not None


def prepare_encoder(encoder_name: str, progress: Progress) -> str:
    """Check that the encoder loads, and return the normalized name to store in the project.

    A built-in model is downloaded if it is missing. Any other directory is marked as trusted.
    """
    model_key = encoder_name.lower()
    if model_key not in encoder.MODELS:
        model_directory = Path(encoder_name).resolve()
        _load_encoder(model_directory)
        trusted_paths.mark_path_trusted(str(model_directory))
        return str(model_directory)

    model_directory = _get_model_directory(model_key)
    if not is_encoder_ready(model_key):
        encoder.download_encoder_model(encoder.MODELS[model_key].name, model_directory, progress)
    _load_encoder(model_directory)
    return model_key


def compute_vectors(
    encoder_name: str, lines: Sequence[Line], senses: Sequence[Sense], progress: Progress
) -> LemmaEmbeddings:
    """Return vectors for `lines` and `senses`. Line vectors are read from and saved to the vector cache."""
    model_directory = _get_model_directory(encoder_name)
    model = _load_encoder(model_directory)
    onnx_path = encoder.find_onnx_file(model_directory)
    model_mtime_ns = onnx_path.stat().st_mtime_ns if onnx_path else None
    keys = [compute_vector_key(encoder.ENCODING_VERSION, str(onnx_path), model_mtime_ns, line) for line in lines]

    cache_path = get_data_directory() / "vectors.sqlite"
    vector_by_key = vector_cache.get_cached_vectors(cache_path, keys)
    missing_indices = [index for index, key in enumerate(keys) if key not in vector_by_key]
    for batch_index, batch in enumerate(batched(missing_indices, _BATCH_SIZE, strict=False)):
        progress("Encoding lines", batch_index * _BATCH_SIZE / len(missing_indices))
        vectors = model.encode_lines([lines[index] for index in batch]).astype(_CACHE_DTYPE)
        new_vectors = {keys[index]: vector.tobytes() for index, vector in zip(batch, vectors, strict=True)}
        vector_cache.save_cached_vectors(cache_path, new_vectors)
        vector_by_key.update(new_vectors)

    vector_bytes = b"".join(vector_by_key[key] for key in keys)
    line_vectors = np.frombuffer(vector_bytes, _CACHE_DTYPE).reshape(len(keys), model.dimension_count)
    return LemmaEmbeddings(lines=line_vectors.astype(np.float32), senses=model.encode_senses(lines[0].lemma, senses))
