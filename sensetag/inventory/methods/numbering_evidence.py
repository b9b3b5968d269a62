"""Infer which numbering of the senses a file uses, from the agreement of its rows with the project's tags."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from sensetag.inventory.methods.gloss_comparison import normalize_gloss
from sensetag.records.lexicon import Sense

_MIN_MCNEMAR_STATISTIC = 5
"""Five rows against none reach it. The two-sided p-value is about 0.025."""
_MIN_AGREEMENT_RATIO = 2

type RowIndexes = set[int]


def find_successor(former_sense: Sense, entry: Sequence[Sense]) -> Sense | None:
    """Return the sense of `entry` that has the identity of `former_sense`, or else the only one with its gloss."""
    for sense in entry:
        if sense.identity == former_sense.identity:
            return sense
    gloss_key = normalize_gloss(former_sense.gloss)
    candidates = [sense for sense in entry if gloss_key and normalize_gloss(sense.gloss) == gloss_key]
    return candidates[0] if len(candidates) == 1 else None


def select_informative_rows(rows: Iterable[tuple[str, Hashable]]) -> RowIndexes:
    """Return the indexes of the (lemma, senses) `rows` whose lemma has varying senses.

    A constant answer is no evidence: it always agrees best when it is read as the most frequent sense.
    """
    indexes_by_lemma = defaultdict(list)
    senses_by_lemma = defaultdict(set)
    for index, (lemma, senses) in enumerate(rows):
        if senses:
            indexes_by_lemma[lemma].append(index)
            senses_by_lemma[lemma].add(senses)
    return {
        index for lemma, indexes in indexes_by_lemma.items() if len(senses_by_lemma[lemma]) > 1 for index in indexes
    }


def is_decisively_better(agreeing_rows: RowIndexes, rival_rows: RowIndexes) -> bool:
    """Return whether the difference between two numberings' agreeing rows is both large and significant."""
    win_count = len(agreeing_rows - rival_rows)
    loss_count = len(rival_rows - agreeing_rows)
    if win_count <= _MIN_AGREEMENT_RATIO * loss_count:
        return False
    return (win_count - loss_count) ** 2 >= _MIN_MCNEMAR_STATISTIC * (win_count + loss_count)


def select_numbering(agreeing_rows: Sequence[RowIndexes]) -> tuple[int, bool]:
    """Return the index of the numbering to use, and whether it is decisively better than every other.

    The first numbering is the default. Another replaces it only if it is decisively better.
    """
    best_index = max(range(len(agreeing_rows)), key=lambda index: len(agreeing_rows[index]))
    if not is_decisively_better(agreeing_rows[best_index], agreeing_rows[0]):
        best_index = 0
    rivals = [rows for index, rows in enumerate(agreeing_rows) if index != best_index]
    return best_index, all(is_decisively_better(agreeing_rows[best_index], rival_rows) for rival_rows in rivals)
