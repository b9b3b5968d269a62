"""Detect an answer file that is a copy of the gold standard."""

from collections.abc import Sequence

from sensetag.evaluation.answer_matching import SystemPredictions
from sensetag.records.gold import GoldLemma

_MIN_EXPORT_MATCH_PROPORTION = 0.98
"""An export still counts as the gold if a few tags have changed since it was written."""


def is_copy_of_gold(lemmas: Sequence[GoldLemma], predictions: SystemPredictions) -> bool:
    """Return whether the answers to the lines of `lemmas` are exactly their gold senses.

    A system that gives each lemma one sense can be correct by chance, so it counts only if the file is an export.
    """
    answered_count = 0
    match_count = 0
    has_varying_answers = False
    for lemma in lemmas:
        distinct_answers = set()
        for tag in lemma.all_tags:
            if answer := predictions.answers.get(tag.id):
                answered_count += 1
                match_count += {sense_id for sense_id, _ in answer} == set(tag.senses)
                distinct_answers.add(answer)
        has_varying_answers |= len(distinct_answers) > 1
    if predictions.equals_export:
        return answered_count > 0
    if predictions.has_export_columns:
        return match_count > 0 and match_count >= _MIN_EXPORT_MATCH_PROPORTION * answered_count
    return has_varying_answers and match_count == answered_count
