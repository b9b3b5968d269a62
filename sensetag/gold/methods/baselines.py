"""Baseline systems, which predict a line's sense without reading its context.

`predict_baseline_answers` is their only definition. The data card and all scores use it.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sensetag.records.gold import COMMONEST_SENSE_BOUND, DEV, TEST, TRAIN, GoldLemma, GoldTag
from sensetag.records.lexicon import ESCAPES

FIRST_SENSE_BASELINE = "first sense"
RANDOM_BASELINE = "random"
BASELINE_NAMES = (COMMONEST_SENSE_BOUND, FIRST_SENSE_BASELINE, RANDOM_BASELINE)

_FOLD_COUNT = 10

type SenseIds = tuple[str, ...]
"""The senses of one answer, which have equal weight. Empty for no answer."""


def predict_baseline_answers(lemma: GoldLemma, training_tags: Sequence[GoldTag] | None) -> dict[str, list[SenseIds]]:
    """Return each baseline's answer to each of `lemma.all_tags`, by baseline name.

    The commonest sense is learned from `training_tags` or, if that is None, by cross-validation over documents.
    Senses that are known only from tags are not dictionary senses, because they would leak the key.
    """
    dictionary_ids = tuple(sense.id for sense in lemma.senses if sense.source != "label")
    line_count = len(lemma.all_tags)
    if training_tags is None:
        commonest_answers = _cross_validate_commonest_sense(lemma.all_tags, dictionary_ids)
    else:
        commonest_answers = [_find_commonest_sense(_count_senses(training_tags), dictionary_ids)] * line_count
    return {
        COMMONEST_SENSE_BOUND: commonest_answers,
        FIRST_SENSE_BASELINE: [dictionary_ids[:1]] * line_count,
        RANDOM_BASELINE: [dictionary_ids] * line_count,
    }


def compute_baseline_accuracies(
    lemmas: Iterable[GoldLemma], partition_by_line_id: Mapping[str, str]
) -> dict[str, float | None]:
    """Return each baseline's recall on the lines that are scored by default, or None if it answers none of them.

    Those are the test partition, or else the dev partition. If there is neither, they are all gold lines.
    """
    partitions = set(partition_by_line_id.values())
    scored_partition = next((name for name in (TEST, DEV) if name in partitions), None)
    credit_by_baseline: defaultdict[str, float] = defaultdict(float)
    line_count = 0
    for lemma in lemmas:
        scored_tags = lemma.gold_tags
        training_tags = None
        if scored_partition and TRAIN in partitions:
            training_tags = [tag for tag in scored_tags if partition_by_line_id.get(tag.id) == TRAIN]
        if scored_partition:
            scored_tags = [tag for tag in scored_tags if partition_by_line_id.get(tag.id) == scored_partition]
        line_count += len(scored_tags)
        gold_senses = [tag.senses for tag in scored_tags]
        for name, answers in predict_baseline_answers(lemma._replace(all_tags=scored_tags), training_tags).items():
            if any(answers):
                credit_by_baseline[name] += _sum_credits(answers, gold_senses)

    accuracies: dict[str, float | None] = dict.fromkeys(BASELINE_NAMES)
    for name, credit in credit_by_baseline.items():
        accuracies[name] = credit / line_count
    return accuracies


def _sum_credits(answers: Sequence[SenseIds], gold_senses: Sequence[SenseIds]) -> float:
    """Return the total weight that `answers` give to their lines' `gold_senses`."""
    total_credit = 0.0
    for (answer, senses), line_count in Counter(zip(answers, gold_senses, strict=True)).items():
        if answer:
            total_credit += line_count * len(set(answer) & set(senses)) / len(answer)
    return total_credit


def _count_senses(tags: Iterable[GoldTag]) -> Counter[str]:
    """Count the senses of `tags`, excluding escapes."""
    sense_ids: list[str] = []
    for tag in tags:
        sense_ids += tag.senses
    return Counter([sense_id for sense_id in sense_ids if sense_id not in ESCAPES])


def _find_commonest_sense(sense_counts: Counter[str], dictionary_ids: SenseIds) -> SenseIds:
    """Return the sense with the highest count, or the dictionary's first sense if there are no counts.

    Ties go to the dictionary's order and then to the smallest id, so the order of the lines has no effect.
    """
    if not sense_counts:
        return dictionary_ids[:1]
    candidate_ids = [*dictionary_ids, *sorted(sense_counts)]
    return (max(candidate_ids, key=lambda sense_id: sense_counts[sense_id]),)


def _cross_validate_commonest_sense(tags: Sequence[GoldTag], dictionary_ids: SenseIds) -> list[SenseIds]:
    """Assign the documents to folds, and answer each fold's lines with the commonest sense of the other folds."""
    line_folds = []
    tags_by_fold = defaultdict(list)
    for tag in tags:
        document_id = tag.document or tag.id
        fold = zlib.crc32(document_id.encode(errors="replace")) % _FOLD_COUNT
        line_folds.append(fold)
        tags_by_fold[fold].append(tag)

    sense_counts = _count_senses(tags)
    answer_by_fold = {}
    for fold, fold_tags in tags_by_fold.items():
        answer_by_fold[fold] = _find_commonest_sense(sense_counts - _count_senses(fold_tags), dictionary_ids)
    return [answer_by_fold[fold] for fold in line_folds]
