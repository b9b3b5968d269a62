"""Run every benchmark with its default options. Each module can also be run alone."""

from benchmarks import (
    agreement,
    corpus,
    desk,
    dictionaries,
    effort,
    exports,
    features,
    model,
    multiwords,
    particle_verbs,
    reading,
    scoring,
    team_merge,
)

BENCHMARKS = (
    corpus,
    reading,
    dictionaries,
    desk,
    features,
    effort,
    model,
    multiwords,
    particle_verbs,
    team_merge,
    agreement,
    exports,
    scoring,
)


def main() -> None:
    """Print each benchmark's title and results."""
    for benchmark in BENCHMARKS:
        docstring = benchmark.__doc__ or benchmark.__name__
        title = docstring.splitlines()[0]
        print(f"\n{title}", flush=True)
        benchmark.main([])


if __name__ == "__main__":
    main()
