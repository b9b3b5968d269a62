"""Tokens per second through `sensetag index`, for BNC XML, TEI and plain text, each at two sizes.

The input is generated: Zipfian words, with the markup and file sizes of real corpora.
Plain text requires NLTK's tagger.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import sensetag
from benchmarks.support.generated_documents import (
    TOKENS_PER_DOCUMENT,
    generate_bnc_document,
    generate_tei_document,
    generate_text_document,
)
from benchmarks.timing import ResultTable, create_argument_parser, format_duration, measure_cli
from sensetag.files.workers import count_usable_cores

MAX_TENFOLD_GROWTH = 12


class InputFormat(NamedTuple):
    """A corpus format to measure."""

    label: str
    generate_document: Callable[[int], str]
    suffix: str
    min_tokens_per_second: float | None = None
    """The target at the larger size."""
    needs_tagger: bool = False


INPUT_FORMATS = {
    "bnc": InputFormat(
        label="BNC XML", generate_document=generate_bnc_document, suffix=".xml", min_tokens_per_second=1e6
    ),
    "tei": InputFormat(label="TEI with <w>", generate_document=generate_tei_document, suffix=".xml"),
    "text": InputFormat(
        label="Plain text, tagged and lemmatised",
        generate_document=generate_text_document,
        suffix=".txt",
        needs_tagger=True,
    ),
}


def _write_documents(input_format: InputFormat, directory: Path, token_count: float) -> None:
    """Add documents to `directory` until it holds about `token_count` tokens."""
    document_count = max(1, round(token_count / TOKENS_PER_DOCUMENT))
    for seed in range(document_count):
        path = directory / f"{seed}{input_format.suffix}"
        if not path.exists():
            path.write_text(input_format.generate_document(seed), "utf-8")


def _measure_indexing(table: ResultTable, label: str, directory: Path, min_tokens_per_second: float | None) -> float:
    """Index the documents in `directory`, print the rate, and return the seconds taken."""
    index_path = directory.with_name("index")
    usage = measure_cli("index", directory, "--out", index_path)
    token_count = sensetag.Corpus(index_path).token_count
    tokens_per_second = token_count / usage.seconds
    target = ""
    is_met = None
    if min_tokens_per_second:
        target = f"≥ {min_tokens_per_second / 1e6:g}M tokens/s"
        is_met = tokens_per_second >= min_tokens_per_second
    table.add_row(
        f"{label}, {token_count:,} tokens",
        f"{tokens_per_second / 1e6:.2f}M tokens/s",
        peer_value=f"{format_duration(usage.seconds)}, {usage.megabytes:.0f} MB",
        target=target,
        is_met=is_met,
    )
    return usage.seconds


def measure_format(table: ResultTable, input_format: InputFormat, token_count: float) -> None:
    """Measure indexing a tenth of `token_count` tokens, and then all of them."""
    label = input_format.label
    if input_format.needs_tagger and (missing_packages := sensetag.missing_data(for_plain_text=True)):
        print(f"{label}: skipped, because this data is missing: {', '.join(missing_packages)}")
        return
    with TemporaryDirectory() as scratch_directory:
        directory = Path(scratch_directory, "files")
        directory.mkdir()
        if input_format.needs_tagger:
            # The preview converts WordNet, which happens once and is not timed.
            _write_documents(input_format, directory, TOKENS_PER_DOCUMENT)
            sensetag.Corpus.preview(directory)
        _write_documents(input_format, directory, token_count / 10)
        small_seconds = _measure_indexing(table, label, directory, min_tokens_per_second=None)
        _write_documents(input_format, directory, token_count)
        large_seconds = _measure_indexing(table, label, directory, input_format.min_tokens_per_second)
    growth = large_seconds / small_seconds
    table.add_row(
        f"{label}, ten times the input",
        f"{growth:.1f}× the time",
        target=f"≤ {MAX_TENFOLD_GROWTH}×",
        is_met=growth <= MAX_TENFOLD_GROWTH,
    )


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the benchmark with the command-line `arguments`."""
    parser = create_argument_parser(__doc__)
    parser.add_argument("--tokens", type=float, default=2e7, help="the larger size; the smaller is a tenth of it")
    parser.add_argument("--only", choices=INPUT_FORMATS, help="measure only this format")
    options = parser.parse_args(arguments)
    print(f"{count_usable_cores()} cores. Memory is that of the largest process.")
    table = ResultTable("time, memory")
    for name, input_format in INPUT_FORMATS.items():
        if options.only in (None, name):
            measure_format(table, input_format, options.tokens)


if __name__ == "__main__":
    main()
