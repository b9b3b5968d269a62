"""Agreement on real labels, compared with NLTK.

Usage: python -m benchmarks.agreement
"""

import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from nltk.metrics.agreement import AnnotationTask
from nltk.metrics.distance import binary_distance, masi_distance
from nltk.probability import FreqDist

from benchmarks import crowd_sets
from benchmarks.crowd_sets import CrowdRow
from benchmarks.support.data_files import write_csv
from benchmarks.timing import ResultTable, measure_best_time
from sensetag import Project
from sensetag.collaboration.methods import agreement_measures
from sensetag.collaboration.methods.ratings import LemmaRatings
from sensetag.collaboration.records import Rating

TOLERANCE = 1e-9

type RatingsByLemma = Mapping[str, list[Rating]]


class LemmaStatistics(NamedTuple):
    """One lemma's observed agreement and alpha. A value is None if it is undefined."""

    observed: float | None
    alpha: float | None


def write_line_table(rows: Sequence[CrowdRow], path: Path) -> Path:
    """Write `rows` as a line table, and return `path`."""
    return write_csv(path, CrowdRow._fields, rows)


def _build_nltk_task(ratings: Sequence[Rating], has_label_sets: bool) -> AnnotationTask:
    if has_label_sets:
        set_labels = [(rating.annotator, rating.line, frozenset(rating.senses)) for rating in ratings]
        return AnnotationTask(set_labels, masi_distance)
    single_labels = [(rating.annotator, rating.line, rating.senses[0]) for rating in ratings]
    return AnnotationTask(single_labels, binary_distance)


def compute_nltk_statistics(ratings_by_lemma: RatingsByLemma, has_label_sets: bool) -> dict[str, LemmaStatistics]:
    """Return each lemma's statistics as NLTK computes them, with the MASI distance if labels are sets of senses.

    NLTK does not expose observed agreement, so it is derived from alpha.
    """
    statistics = {}
    for lemma, ratings in ratings_by_lemma.items():
        task = _build_nltk_task(ratings, has_label_sets)
        rating_counts = Counter(rating.line for rating in ratings)
        label_counts = FreqDist(row["labels"] for row in task.data if rating_counts[row["item"]] > 1)
        alpha = task.alpha()
        observed = 1 - (1 - alpha) * task.Disagreement(label_counts)
        statistics[lemma] = LemmaStatistics(observed=observed, alpha=alpha)
    return statistics


def _compute_sensetag_statistics(ratings_by_lemma: RatingsByLemma) -> dict[str, LemmaStatistics]:
    statistics = {}
    for lemma, ratings in ratings_by_lemma.items():
        lemma_ratings = LemmaRatings(lemma, ratings)
        _, observed = agreement_measures.compute_observed_agreement(lemma_ratings)
        alpha = agreement_measures.compute_alpha(lemma_ratings)
        statistics[lemma] = LemmaStatistics(observed=observed, alpha=alpha)
    return statistics


def _compute_max_difference(actual: dict[str, LemmaStatistics], expected: dict[str, LemmaStatistics]) -> float:
    differences = []
    for lemma, expected_statistics in expected.items():
        for actual_value, expected_value in zip(actual[lemma], expected_statistics, strict=True):
            if actual_value is None or expected_value is None:
                raise RuntimeError(f"The agreement on {lemma} is undefined.")
            differences.append(abs(actual_value - expected_value))
    return max(differences)


def measure_data_set(
    table: ResultTable, name: str, rows: Sequence[CrowdRow], directory: Path, min_speedup: float | None
) -> None:
    """Import `rows` into a new project in `directory`, and compare its statistics and their speed with NLTK's."""
    ratings_by_lemma = crowd_sets.group_ratings_by_lemma(rows)
    has_label_sets = any("|" in row.sense for row in rows)
    expected = compute_nltk_statistics(ratings_by_lemma, has_label_sets)

    def compute_nltk_alphas() -> list[float]:
        return [_build_nltk_task(ratings, has_label_sets).alpha() for ratings in ratings_by_lemma.values()]

    nltk_seconds = measure_best_time(compute_nltk_alphas, budget_seconds=3)
    with Project.new(directory / f"{name}.sensetag") as project:
        project.import_files(write_line_table(rows, directory / f"{name}.csv"))
        report = project.agreement().report
        overall = report.overall
        table.add_row(f"{name}: items; labels; pairs", f"{overall.items:,}; {overall.labels:,}; {len(report.pairs):,}")
        table.add_row(
            f"{name}: observed; alpha; kappa", f"{overall.observed:.3f}; {overall.alpha:.3f}; {overall.kappa:.3f}"
        )

        reported = {
            lemma: LemmaStatistics(observed=row.observed, alpha=row.alpha) for lemma, row in report.lemmas.items()
        }
        computed = _compute_sensetag_statistics(ratings_by_lemma)
        difference = max(_compute_max_difference(computed, expected), _compute_max_difference(reported, expected))
        table.add_row(
            f"{name}: greatest difference from NLTK",
            f"{difference:.0e}",
            target=f"< {TOLERANCE}",
            is_met=difference < TOLERANCE,
        )

        seconds = measure_best_time(lambda: _compute_sensetag_statistics(ratings_by_lemma))
        table.add_comparison(f"{name}: observed and alpha, from memory", seconds, nltk_seconds, min_speedup)
        seconds = measure_best_time(lambda: project.agreement().report)
        table.add_comparison(f"{name}: the whole report, from the file", seconds, nltk_seconds)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the benchmark. It has no options."""
    with tempfile.TemporaryDirectory() as directory:
        table = ResultTable("nltk.metrics")
        measure_data_set(table, "MASC", crowd_sets.read_masc_rows(), Path(directory), min_speedup=2)
        measure_data_set(table, "Erk", crowd_sets.read_erk_rows(), Path(directory), min_speedup=None)


if __name__ == "__main__":
    main()
