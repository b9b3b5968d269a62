"""Build the answers of the baselines, which are the lower bounds for system scores."""

from collections.abc import Mapping, Sequence

from sensetag.evaluation.methods.answer_credit import build_uniform_answer
from sensetag.evaluation.records.scores import Answer
from sensetag.gold.methods.baselines import predict_baseline_answers
from sensetag.records.gold import GoldLemma, GoldTag
from sensetag.records.lexicon import find_root_sense


def build_baseline_answers(
    lemma: GoldLemma, training_tags: Sequence[GoldTag] | None, coarse_parents: Mapping[str, str]
) -> dict[str, list[Answer]]:
    """Return each baseline's answers to the lemma's lines, by baseline name.

    `coarse_parents` is the sense hierarchy at the coarse grain, where the baselines choose among root senses, as
    they do in a coarse export. It is empty at the other grains.
    """
    if coarse_parents:
        root_senses = [sense for sense in lemma.senses if find_root_sense(sense.id, coarse_parents) == sense.id]
        lemma = lemma._replace(senses=root_senses, all_tags=_coarsen_tags(lemma.all_tags, coarse_parents))
        if training_tags is not None:
            training_tags = _coarsen_tags(training_tags, coarse_parents)

    answers_by_baseline = {}
    for name, line_senses in predict_baseline_answers(lemma, training_tags).items():
        answer_by_senses = {sense_ids: build_uniform_answer(sense_ids) for sense_ids in set(line_senses)}
        answers_by_baseline[name] = [answer_by_senses[sense_ids] for sense_ids in line_senses]
    return answers_by_baseline


def _coarsen_tags(tags: Sequence[GoldTag], parents: Mapping[str, str]) -> list[GoldTag]:
    """Return `tags` with each sense replaced by its root."""
    roots_by_senses = {}
    for sense_ids in {tag.senses for tag in tags}:
        root_ids = [find_root_sense(sense_id, parents) for sense_id in sense_ids]
        roots_by_senses[sense_ids] = tuple(dict.fromkeys(root_ids))
    return [tag._replace(senses=roots_by_senses[tag.senses]) for tag in tags]
