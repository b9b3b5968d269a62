"""One lemma's sense distribution, with its charts."""

from typing import NamedTuple

from sensetag.dominance import observations
from sensetag.dominance.methods import sense_profile, study_charts
from sensetag.dominance.records.sense_profile import SenseProfile
from sensetag.dominance.sense_labels import read_sense_labels
from sensetag.project.workspace import Workspace, resolve_existing_annotator, resolve_lemma
from sensetag.records.charts import Chart


class LemmaStudy(NamedTuple):
    """One lemma's sense profile and its two charts."""

    lemma: str
    profile: SenseProfile
    distribution: Chart
    """Each sense's proportion."""
    discovery: Chart
    """The number of distinct senses against the number of lines read."""


def build_lemma_study(workspace: Workspace, lemma: str, annotator: str | None) -> LemmaStudy:
    """Profile `lemma`, as the user typed it, from the tags of `annotator`, or of all annotators if it is None."""
    with workspace.read_transaction() as db:
        lemma = resolve_lemma(db, lemma)
        annotator = resolve_existing_annotator(db, annotator)
        sample = observations.read_random_sample(db, lemma, annotator)
        labels = read_sense_labels(db, lemma)
    profile = sense_profile.compute_sense_profile(sample.sense_ids)
    return LemmaStudy(
        lemma=lemma,
        profile=profile,
        distribution=study_charts.build_sense_distribution_chart(lemma, profile, labels),
        discovery=study_charts.build_sense_accumulation_chart(lemma, profile),
    )
