"""The embeddings that an encoder computes for a lemma's lines and senses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Float32Array = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class LemmaEmbeddings:
    """Two matrices from one model, with the same number of columns."""

    lines: Float32Array
    """One row per line, in the order of the lines."""
    senses: Float32Array | None = None
    """One row per sense, in the order of the senses. The row of a sense with no text to encode is zero."""
