"""Write each type's positions, using an external distribution sort so that memory does not grow with the corpus.

A token's sort key is `type << 32 | position`. The types are partitioned into buckets, each with its own region of
a temporary file. The first pass sorts one run of the text at a time, and appends its keys to their buckets. The
second pass sorts each bucket, and writes the positions.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np

from sensetag.files.threads import map_in_threads

SORT_RUN_TOKEN_COUNT = 1 << 22
_KEY_BYTES = 8


def _sort_run_keys(run: tuple[int, np.ndarray]) -> np.ndarray:
    """Return the sorted keys of one run, given as its first position and the types of its tokens."""
    run_start, types = run
    keys = np.empty(len(types), "<u8")
    # In little-endian order, the low half of each key precedes the high half.
    key_halves = keys.view("<u4")
    key_halves[0::2] = np.arange(run_start, run_start + len(types), dtype="<u4")
    key_halves[1::2] = types
    keys.sort()
    return keys


def _extract_sorted_positions(keys: np.ndarray) -> np.ndarray:
    """Sort `keys` in place, unless they are already sorted, and return their positions."""
    if (keys[1:] < keys[:-1]).any():
        keys.sort()
    return keys.astype("<u4")


def _partition_types(posting_offsets: np.ndarray) -> np.ndarray:
    """Return the first type of each bucket, followed by the number of types.

    A type whose postings include a multiple of `SORT_RUN_TOKEN_COUNT` gets a bucket of its own. Therefore a bucket
    either fits in one run or holds a single type, whose keys arrive already sorted.
    """
    type_count = len(posting_offsets) - 1
    run_starts = np.arange(0, int(posting_offsets[-1]), SORT_RUN_TOKEN_COUNT)
    boundary_types = np.searchsorted(posting_offsets, run_starts, "right") - 1
    return np.unique(np.concatenate([boundary_types, boundary_types + 1, [0, type_count]]))


def _distribute_keys(
    token_file: BinaryIO,
    bucket_file: BinaryIO,
    bucket_types: np.ndarray,
    bucket_offsets: np.ndarray,
    report_progress: Callable[[float], None],
) -> None:
    """Sort each run of `token_file`, and append its keys to their buckets. This is the first half of the progress.

    `bucket_types` and `bucket_offsets` are the bounds of the buckets, as types and as key offsets in `bucket_file`.
    """
    token_count = int(bucket_offsets[-1])
    write_offsets = bucket_offsets[:-1].copy()
    split_keys = bucket_types[1:-1].astype("<u8") << np.uint64(32)
    run_starts = range(0, token_count, SORT_RUN_TOKEN_COUNT)
    runs = ((run_start, np.fromfile(token_file, "<u4", SORT_RUN_TOKEN_COUNT)) for run_start in run_starts)
    for run_index, keys in enumerate(map_in_threads(_sort_run_keys, runs)):
        report_progress(0.5 * run_index * SORT_RUN_TOKEN_COUNT / token_count)
        for bucket_index, bucket_keys in enumerate(np.split(keys, keys.searchsorted(split_keys))):
            bucket_file.seek(_KEY_BYTES * int(write_offsets[bucket_index]))
            bucket_file.write(bucket_keys.data)
            write_offsets[bucket_index] += len(bucket_keys)


def _iter_bucket_keys(
    bucket_file: BinaryIO, bucket_offsets: np.ndarray, report_progress: Callable[[float], None]
) -> Iterator[np.ndarray]:
    """Yield the keys of each bucket, at most one run at a time. This is the second half of the progress."""
    token_count = int(bucket_offsets[-1])
    bucket_file.seek(0)
    for bucket_start, bucket_stop in pairwise(bucket_offsets.tolist()):
        report_progress(0.5 + 0.5 * bucket_start / token_count)
        for start in range(bucket_start, bucket_stop, SORT_RUN_TOKEN_COUNT):
            yield np.fromfile(bucket_file, "<u8", min(SORT_RUN_TOKEN_COUNT, bucket_stop - start))


def write_postings(directory: Path, type_counts: np.ndarray, report_progress: Callable[[float], None]) -> None:
    """Read `tokens.u32` in `directory`, and write `postings.u32`: the positions of type 0, then of type 1, and so on.

    `type_counts` holds the number of tokens of each type. `report_progress` receives the completed proportion.
    """
    posting_offsets = np.concatenate([[0], np.cumsum(type_counts)])
    bucket_types = _partition_types(posting_offsets)
    bucket_offsets = posting_offsets[bucket_types]
    bucket_path = directory / "postings.tmp"
    with bucket_path.open("w+b") as bucket_file:
        with (directory / "tokens.u32").open("rb") as token_file:
            _distribute_keys(token_file, bucket_file, bucket_types, bucket_offsets, report_progress)
        key_batches = _iter_bucket_keys(bucket_file, bucket_offsets, report_progress)
        with (directory / "postings.u32").open("wb") as posting_file:
            for positions in map_in_threads(_extract_sorted_positions, key_batches):
                posting_file.write(positions.data)
    bucket_path.unlink()
