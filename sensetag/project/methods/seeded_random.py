"""Seeded random values that are identical on every platform and Python version."""

import hashlib
import random
from collections.abc import Iterator

_DIGEST_BYTES = 6
_DIGEST_RANGE = 2 ** (8 * _DIGEST_BYTES)


def hash_to_unit_interval(*parts: str | int) -> float:
    """Return a number in [0, 1) that depends only on `parts`. They are hashed as text, so none may be a record."""
    text = "\0".join(map(str, parts))
    digest = hashlib.blake2b(text.encode(), digest_size=_DIGEST_BYTES).digest()
    return int.from_bytes(digest) / _DIGEST_RANGE


def iter_shuffled_indices(size: int, *seed: str | int) -> Iterator[int]:
    """Yield `range(size)` in random order. The cost of each item does not depend on `size`.

    This is a sparse Fisher–Yates shuffle on `random()`, the only method whose sequence Python guarantees.
    """
    integer_seed = int(hash_to_unit_interval(*seed) * _DIGEST_RANGE)
    draw_uniform = random.Random(integer_seed).random
    swapped_values: dict[int, int] = {}
    for index in range(size):
        swap_index = index + int(draw_uniform() * (size - index))
        yield swapped_values.get(swap_index, swap_index)
        swapped_values[swap_index] = swapped_values.pop(index, index)
