"""Select pairs of lines for the Word-in-Context task of Pilehvar and Camacho-Collados (2019)."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest

from sensetag.project.methods.seeded_random import iter_shuffled_indices
from sensetag.records.gold import GoldLemma, GoldTag
from sensetag.records.lexicon import ESCAPES, build_parent_map, find_root_sense

type WicPair = tuple[GoldTag, GoldTag]

_LINES_PER_BALANCED_SET = 4
"""One same-sense pair and one different-sense pair."""


def build_wic_pairs(lemma: GoldLemma, tags: Sequence[GoldTag], seed: int) -> list[WicPair]:
    """Return equally many same-sense and different-sense pairs, so that the lemma does not predict the label.

    No line is used twice. Lines with a tag in `ESCAPES` or with several senses are excluded, and two subsenses of one
    sense do not count as different.
    """
    groups = _group_by_root_sense(lemma, tags, seed)
    different_sense_pairs = _pop_different_sense_pairs(groups)
    same_sense_pairs = _build_same_sense_pairs(groups)
    pairs = []
    # The longer list is truncated, which balances the labels.
    for same_sense_pair, different_sense_pair in zip(same_sense_pairs, different_sense_pairs, strict=False):
        pairs.append(same_sense_pair)
        pairs.append(different_sense_pair)
    return _shuffle_pairs(pairs, seed, lemma.lemma)


def _group_by_root_sense(lemma: GoldLemma, tags: Sequence[GoldTag], seed: int) -> list[list[GoldTag]]:
    """Return the eligible tags in random order, grouped by their root sense."""
    parents = build_parent_map(lemma.senses)
    tags_by_root_id = defaultdict(list)
    for tag_index in iter_shuffled_indices(len(tags), seed, "wic", lemma.lemma):
        tag = tags[tag_index]
        if len(tag.senses) == 1 and tag.senses[0] not in ESCAPES:
            tags_by_root_id[find_root_sense(tag.senses[0], parents)].append(tag)
    return list(tags_by_root_id.values())


def _pop_different_sense_pairs(groups: list[list[GoldTag]]) -> list[WicPair]:
    """Remove up to half of the tags from `groups`, each time pairing one from each of the two largest groups."""
    if len(groups) < 2:
        return []
    max_pair_count = sum(len(group) for group in groups) // _LINES_PER_BALANCED_SET
    pairs = []
    for _ in range(max_pair_count):
        groups.sort(key=len, reverse=True)
        if groups[1]:
            first_tag = groups[0].pop()
            second_tag = groups[1].pop()
            pairs.append((first_tag, second_tag))
    return pairs


def _build_same_sense_pairs(groups: list[list[GoldTag]]) -> list[WicPair]:
    """Pair the tags that have the same sense, and interleave the senses round-robin."""
    tags_by_senses = defaultdict(list)
    for tag in chain.from_iterable(groups):
        tags_by_senses[tag.senses].append(tag)
    # The last tag of an odd number stays unpaired.
    pairs_per_sense = [zip(tags[::2], tags[1::2], strict=False) for tags in tags_by_senses.values()]
    interleaved_pairs = chain.from_iterable(zip_longest(*pairs_per_sense))
    return [pair for pair in interleaved_pairs if pair is not None]


def _shuffle_pairs(pairs: list[WicPair], seed: int, lemma: str) -> list[WicPair]:
    """Shuffle the pairs and the order within each. Otherwise the more frequent sense would always come first."""
    # Each pair is drawn twice. Its first draw sets its position, and its second draw sets its orientation.
    pairs_by_index = {}
    for draw in iter_shuffled_indices(2 * len(pairs), seed, "wic order", lemma):
        pair_index, is_swapped = divmod(draw, 2)
        first_tag, second_tag = pairs[pair_index]
        pairs_by_index[pair_index] = (second_tag, first_tag) if is_swapped else (first_tag, second_tag)
    return list(pairs_by_index.values())
