"""Vectorized operations on numpy and Arrow arrays, and the files in which the index stores arrays."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def convert_to_numpy_mask(mask: pa.Array) -> np.ndarray:
    """Convert an Arrow boolean array, which is bit-packed, to a numpy one."""
    return mask.to_numpy(zero_copy_only=False)


def take_by_indices(table: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Return `table[indices]`. Arrow uses 32-bit indices directly, whereas numpy would first widen them all."""
    return pc.take(table, indices).to_numpy()


def concatenate_ranges(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Return the concatenation of `range(start, stop)` for each pair of `starts` and `stops`.

    Each element is its index in the result plus a shift that is constant within its range.
    """
    starts = starts.astype(np.int64)
    lengths = stops - starts
    shifts = starts - (np.cumsum(lengths) - lengths)
    values = np.repeat(shifts, lengths)
    values += np.arange(lengths.sum())
    return values


def compute_run_start_mask(values: np.ndarray) -> np.ndarray:
    """Return a mask of the elements that start a run of equal values."""
    mask = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=mask[1:])
    return mask


def sort_unique_values(values: np.ndarray) -> np.ndarray:
    """Return the distinct `values`, sorted. `np.unique` hashes, which is slower on the index's arrays."""
    values = np.sort(values)
    return values[compute_run_start_mask(values)]


def compute_membership_mask(sorted_values: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Return a mask of the `queries` that occur in `sorted_values`, by binary search."""
    if not len(sorted_values):
        return np.zeros(len(queries), bool)
    indices = sorted_values.searchsorted(queries.astype(sorted_values.dtype, copy=False))
    return sorted_values.take(indices, mode="clip") == queries


def find_slice_between(sorted_values: np.ndarray, low: int, high: int) -> slice:
    """Return the slice of `sorted_values` in which `low <= value < high`."""
    # Bounds of a different dtype would make numpy convert every value.
    bounds = np.array([low, high], sorted_values.dtype)
    start, stop = sorted_values.searchsorted(bounds)
    return slice(start, stop)


def pack_uint32_pairs(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    """Pack pairs of 32-bit integers into 64-bit keys, which sort by `high` and then by `low`."""
    return (high.astype(np.uint64) << np.uint64(32)) | low.astype(np.uint64)


def unpack_uint32_pairs(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the high and the low halves of keys from `pack_uint32_pairs`."""
    high = (pairs >> np.uint64(32)).astype(np.uint32)
    low = pairs.astype(np.uint32)
    return high, low


def save_uint32_array(path: Path, values: np.ndarray) -> None:
    """Write `values` as little-endian unsigned 32-bit integers, with no header."""
    values.astype("<u4", copy=False).tofile(path)


def mmap_uint32_array(path: Path) -> np.ndarray:
    """Memory-map a file of little-endian unsigned 32-bit integers, read-only."""
    if not path.stat().st_size:
        # An empty file cannot be mapped.
        return np.empty(0, "<u4")
    return np.asarray(np.memmap(path, "<u4", "r"))


def save_string_array(path: Path, strings: pa.Array) -> None:
    """Write `strings` as an Arrow IPC file of one batch with one column."""
    batch = pa.record_batch([strings], ["value"])
    with path.open("wb") as file, pa.ipc.new_file(file, batch.schema) as writer:
        writer.write(batch)


def mmap_string_array(path: Path) -> pa.Array:
    """Memory-map a file that `save_string_array` wrote."""
    reader = pa.ipc.open_file(pa.memory_map(str(path)))
    return reader.get_batch(0).column(0)
