"""Constants and queries that several collaboration test modules use."""

from sensetag import LEAD

SMALL_PROJECT_LINE_COUNT = 4
"""The number of lines in the `small_team` fixture."""

MASC_REFERENCE_STATISTICS = {
    "add.v": (967, 24_095, 0.6987, 0.4650),
    "board.n": (960, 23_999, 0.9265, 0.7490),
    "find.v": (950, 15_170, 0.2667, 0.1188),
    "time.n": (1_229, 30_725, 0.5561, 0.3897),
}
"""In the format of `summarize_lemma_statistics`."""


def summarize_lemma_statistics(report):
    """Return each lemma's item count, label count, and rounded observed agreement and alpha."""
    return {
        lemma: (statistics.items, statistics.labels, round(statistics.observed, 4), round(statistics.alpha, 4))
        for lemma, statistics in report.lemmas.items()
    }


def list_ruling_progress(project):
    """Return each lemma with its number of lines to rule on and its number of rulings."""
    return [(row.lemma, row.lines, row.tagged) for row in project.status(LEAD)]
