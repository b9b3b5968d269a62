"""Select the grain of a project's scores from the grains that it was exported with."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sensetag.evaluation.answer_matching import ScoringKey, SystemPredictions
from sensetag.evaluation.records.scores import COARSE, FINE


class GrainSelection(NamedTuple):
    """A grain, and an explanation if the project has a coarse export."""

    grain: str
    notes: tuple[str, ...] = ()


def select_export_grain(
    exported_grains: Collection[str], key: ScoringKey, all_predictions: Iterable[SystemPredictions]
) -> GrainSelection:
    """Return `COARSE` if every export was coarse, or if some export was and no system answers with a subsense."""
    if COARSE not in exported_grains:
        return GrainSelection(FINE)
    if FINE not in exported_grains:
        return GrainSelection(COARSE, ("Scores are coarse-grained, as the gold standard's export was.",))
    if any(_has_subsense_answer(key, predictions) for predictions in all_predictions):
        note = "Scores are fine-grained, because a system answers with subsenses. For a coarse export, give its grain."
        return GrainSelection(FINE, (note,))
    return GrainSelection(COARSE, ("Scores are coarse-grained: an export was, and no system answers with a subsense.",))


def _has_subsense_answer(key: ScoringKey, predictions: SystemPredictions) -> bool:
    for lemma in key.lemmas:
        parents = key.sense_maps[lemma.lemma].parents
        for answer in {predictions.answers.get(tag.id, ()) for tag in lemma.all_tags}:
            if any(parents.get(sense_id) for sense_id, _ in answer):
                return True
    return False
