"""The dominance model, computed with an empty cache.

Usage: python -m benchmarks.model
"""

from collections.abc import Callable, Sequence

import sensetag
from benchmarks.timing import ResultTable, measure_best_time
from sensetag.dominance.methods.dominance_model import compute_dominance_curves


def _measure_uncached(function: Callable[[int, int], object], line_count: int, sense_count: int) -> float:
    def call_uncached() -> None:
        compute_dominance_curves.cache_clear()
        function(line_count, sense_count)

    return measure_best_time(call_uncached)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the benchmark. It has no options."""
    table = ResultTable()
    seconds = _measure_uncached(sensetag.model_curves, line_count=500, sense_count=10)
    table.add_duration("all curves up to 500 lines and 10 senses", seconds, limit_seconds=0.2)
    seconds = _measure_uncached(sensetag.model, line_count=5000, sense_count=30)
    table.add_duration("5,000 lines and 30 senses", seconds)


if __name__ == "__main__":
    main()
