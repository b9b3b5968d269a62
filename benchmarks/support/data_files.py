"""The location of the public data, and helpers that write the benchmarks' input files."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

SHARED_DIRECTORY = Path(__file__).resolve().parents[3] / "shared"
DATA_DIRECTORY = SHARED_DIRECTORY / "data"
CORPUS_GENERATOR_PATH = SHARED_DIRECTORY / "tools/make_corpus.py"


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> Path:
    """Write `header` and `rows` as a UTF-8 CSV file, and return `path`."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)
    return path
