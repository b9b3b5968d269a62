"""Values that a project file stores as zlib-compressed JSON."""

import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from typing import Any

from sensetag.errors import SensetagError
from sensetag.files.sources import MAX_COMPRESSION_RATIO, MAX_IN_MEMORY_BYTES, RATIO_EXEMPT_BYTES

_BATCH_SIZE = 5000


def encode_blob(values: Sequence[object], compression_level: int = zlib.Z_DEFAULT_COMPRESSION) -> bytes:
    """Return `values` as a compressed JSON array.

    It is serialized in batches, because `json.dumps` holds the GIL for the whole of a call.
    """
    fragments = []
    for batch in batched(values, _BATCH_SIZE, strict=False):  # The last batch may be shorter.
        array_text = json.dumps(batch)
        fragments.append(array_text.removeprefix("[").removesuffix("]"))
    text = f"[{', '.join(fragments)}]"
    return zlib.compress(text.encode(), compression_level)


def _parse_integer(digits: str) -> int:
    """Wrap `int` in a Python function, so that `json.loads` lets other threads acquire the GIL."""
    return int(digits)


@contextmanager
def decode_blob(blob: bytes, error_message: str) -> Iterator[Any]:
    """Yield the JSON value in `blob`.

    Raise SensetagError with `error_message` if the blob is corrupt or exceeds the size limit, or if the `with` block
    fails because the value has an unexpected shape.
    """
    max_bytes = min(MAX_IN_MEMORY_BYTES, RATIO_EXEMPT_BYTES + MAX_COMPRESSION_RATIO * len(blob))
    with translate_shape_errors(error_message):
        decompressor = zlib.decompressobj()
        text = decompressor.decompress(blob, max_bytes)
        if not decompressor.eof:
            raise SensetagError(error_message)
        yield json.loads(text, parse_int=_parse_integer)


@contextmanager
def translate_shape_errors(error_message: str) -> Iterator[None]:
    """Raise SensetagError with `error_message` if the block fails because a stored value has an unexpected shape."""
    try:
        yield
    except (zlib.error, ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        raise SensetagError(error_message) from error
