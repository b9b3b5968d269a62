"""Summarize tagging progress, agreement and dominance for each cell of a sampling scheme."""

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.annotation import work_status
from sensetag.collaboration.methods.agreement_measures import compute_agreement
from sensetag.collaboration.methods.ratings import LemmaRatings
from sensetag.dominance import observations
from sensetag.progress import Progress
from sensetag.project.workspace import Workspace, map_over_lemmas
from sensetag.records.sampling import CellProgress
from sensetag.records.scheme import SchemeSpec
from sensetag.store.tables import judgement_table


class LemmaTaggingSummary(NamedTuple):
    """One lemma's contribution to the progress of its cell."""

    lemma: str
    ratings: LemmaRatings
    dominance: float | None
    """The commonest sense's proportion, or None if the random sample has no senses."""


def read_tagging_summary(db: Database, lemma: str) -> LemmaTaggingSummary:
    """Summarize all annotators' tags on `lemma`."""
    rating_rows = judgement_table.get_rating_rows(db, lemma)
    point = None
    if rating_rows:
        sample = observations.read_random_sample(db, lemma, annotator=None)
        point = observations.compute_observed_dominance(sample)
    return LemmaTaggingSummary(
        lemma=lemma, ratings=LemmaRatings(lemma, rating_rows), dominance=point.observed if point else None
    )


def compute_cell_progress(workspace: Workspace, scheme: SchemeSpec, progress: Progress) -> dict[str, CellProgress]:
    """Group the project's lemmas by their cells under `scheme`, and return each cell's progress by name."""
    # Deferred, because the sampling package imports the index, and therefore pyarrow.
    from sensetag.sampling import sample_design

    cell_by_lemma = sample_design.load_filled_grid(workspace, scheme).cell_by_lemma
    lemma_rows = work_status.compute_lemma_progress(workspace, annotator=None, lemmas=cell_by_lemma)
    progress_by_lemma = {row.lemma: row for row in lemma_rows if row.lines}
    summaries_by_cell = defaultdict(list)
    for summary in map_over_lemmas(workspace, read_tagging_summary, progress_by_lemma, progress):
        cell_name = cell_by_lemma[summary.lemma].name
        summaries_by_cell[cell_name].append(summary)

    progress_by_cell = {}
    for cell_name, summaries in summaries_by_cell.items():
        agreement = compute_agreement([summary.ratings for summary in summaries])
        proportions = [summary.dominance for summary in summaries if summary.dominance is not None]
        progress_by_cell[cell_name] = CellProgress(
            sampled=len(summaries),
            lines=sum(progress_by_lemma[summary.lemma].lines for summary in summaries),
            tagged=sum(progress_by_lemma[summary.lemma].tagged for summary in summaries),
            doubled=agreement.items,
            agreement=agreement.observed,
            dominance=fmean(proportions) if proportions else None,
        )
    return progress_by_cell
