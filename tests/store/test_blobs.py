"""Encoding and decoding of compressed JSON blobs."""

import pytest

from sensetag.store import blobs


@pytest.mark.parametrize("row_count", [0, 1, 5000, 5001])
def test_blob_round_trips_at_batch_boundaries(row_count):
    rows = [[index, f"line {index}"] for index in range(row_count)]
    with blobs.decode_blob(blobs.encode_blob(rows), "damaged") as decoded_rows:
        assert decoded_rows == rows
