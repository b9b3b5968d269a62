"""Select lines and senses so that the tagging order does not bias sense proportions."""

from collections.abc import Mapping, Sequence

from sensetag.project.methods.seeded_random import hash_to_unit_interval
from sensetag.records.lexicon import ESCAPES
from sensetag.records.tags import RULE, SUGGESTION, Tag

_PROPOSAL_ORIGINS = (RULE, SUGGESTION)


def compute_random_prefix_length(line_tags: Sequence[Sequence[Tag]]) -> int:
    """Return how many leading lines form a random sample. `line_tags` has each line's tags, in random order.

    If every line is tagged, all count. Otherwise the prefix ends before the first untagged line, and excludes
    trailing lines that were only accepted from proposals: lines that a rule matched are not a random sample.
    """
    untagged_indices = (index for index, tags in enumerate(line_tags) if not tags)
    prefix_length = next(untagged_indices, None)
    if prefix_length is None:
        return len(line_tags)
    while prefix_length > 0 and all(tag.origin in _PROPOSAL_ORIGINS for tag in line_tags[prefix_length - 1]):
        prefix_length -= 1
    return prefix_length


def select_majority_sense(tags: Sequence[Tag], line_id: str, identity_by_id: Mapping[str, str]) -> str:
    """Return the sense or escape that is the most frequent first choice in `tags`.

    A tag that has both a sense and an escape counts as the sense. A tie is broken by a hash of `line_id` and each
    sense's identity, so that it favours no annotator and no sense, whatever their names.
    """
    first_choices = []
    for tag in tags:
        sense_ids = (label for label in tag.senses if label not in ESCAPES)
        first_choices.append(next(sense_ids, tag.senses[0]))
    distinct_choices = set(first_choices)
    if len(distinct_choices) == 1:
        return first_choices[0]

    def get_rank(label: str) -> tuple[int, float]:
        return first_choices.count(label), hash_to_unit_interval("tie", line_id, identity_by_id.get(label, label))

    return max(distinct_choices, key=get_rank)
