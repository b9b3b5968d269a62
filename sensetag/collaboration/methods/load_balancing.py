"""Assign lemmas to annotators so that their line counts are approximately equal."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from sensetag.records.team import AssignmentPlan

_ROUNDING_DECIMALS = 6


class AssignableLemma(NamedTuple):
    """One lemma's lines in their random order, its reserve lines, and the annotators who have tagged each line."""

    lemma: str
    line_ids: Sequence[str]
    reserve_line_ids: Sequence[str]
    annotators_by_line: Mapping[str, Collection[str]]


class LineAssignment(NamedTuple):
    """One line assigned to one annotator."""

    lemma: str
    annotator: str
    line_id: str


class _Priority(IntEnum):
    """An annotator's priority for a lemma, from the number of its lines that they have tagged."""

    NOT_STARTED = 0
    STARTED = 1
    MAIN_CONTRIBUTOR = 2
    """They have tagged at least half as many lines as the annotator who has tagged most."""


def assign_lines(
    plan: AssignmentPlan, lemmas: Sequence[AssignableLemma], pilot_line_count: int = 0
) -> Iterator[LineAssignment]:
    """Yield an assignment for every tag that `plan` requires. Existing tags count, whoever made them.

    A lemma with tags beyond its first `pilot_line_count` lines stays with the annotators who made them. The others are
    assigned, largest first, to the annotator with the lowest load. Ties go to the pair of annotators with the fewest
    lemmas in common, so that agreement can be measured for every pair.
    """
    required_counts = {lemma.lemma: _compute_required_tag_counts(plan, lemma) for lemma in lemmas}
    priorities = {lemma.lemma: _compute_priorities(plan, lemma, pilot_line_count) for lemma in lemmas}

    def get_sort_key(lemma: AssignableLemma) -> tuple[bool, int, str]:
        is_started = any(priorities[lemma.lemma].values())
        missing_count = _count_missing_tags(lemma, required_counts[lemma.lemma])
        return not is_started, -missing_count, lemma.lemma

    balancer = _LoadBalancer(plan)
    for lemma in sorted(lemmas, key=get_sort_key):
        yield from balancer.assign_lemma(lemma, required_counts[lemma.lemma], priorities[lemma.lemma])


class _LoadBalancer:
    """Track each annotator's line count, and each pair's lemma count, while lemmas are assigned."""

    def __init__(self, plan: AssignmentPlan) -> None:
        self._plan = plan
        self._loads = dict.fromkeys(plan.annotators, 0)
        self._pair_counts: Counter[frozenset[str]] = Counter()

    def assign_lemma(
        self, lemma: AssignableLemma, required_counts: Mapping[str, int], priorities: Mapping[str, _Priority]
    ) -> Iterator[LineAssignment]:
        """Yield the assignments of one lemma, and add them to the loads."""
        ranking = self._rank_annotators(lemma, priorities)
        if len(ranking) > 1:
            self._pair_counts[frozenset(ranking[:2])] += 1
        reserve_ids = set(lemma.reserve_line_ids)
        for line_id, required_count in required_counts.items():
            previous_annotators = lemma.annotators_by_line.get(line_id, ())
            missing_count = required_count
            if self._plan.overlap != "pilot":
                missing_count = max(0, required_count - len(previous_annotators))
            candidates = [annotator for annotator in ranking if annotator not in previous_annotators]
            for annotator in candidates[:missing_count]:
                if line_id not in reserve_ids:
                    self._loads[annotator] += 1
                yield LineAssignment(lemma=lemma.lemma, annotator=annotator, line_id=line_id)
            # A tagged line stays assigned, so that it returns to its annotator if a sense revision reopens it.
            for annotator in previous_annotators:
                if annotator in self._loads:
                    yield LineAssignment(lemma=lemma.lemma, annotator=annotator, line_id=line_id)

    def _rank_annotators(self, lemma: AssignableLemma, priorities: Mapping[str, _Priority]) -> list[str]:
        """Return the annotators in the order in which they receive the lemma's lines."""
        loads = self._loads
        primary = min(loads, key=lambda annotator: (-priorities[annotator], loads[annotator]))
        min_load = min(loads.values())
        # Loads that differ by less than half the lemma's line count are treated as equal.
        bucket_size = max(1, len(lemma.line_ids) // 2)

        def get_sort_key(annotator: str) -> tuple[int, ...]:
            load_bucket = (loads[annotator] - min_load) // bucket_size
            common_lemma_count = self._pair_counts[frozenset((primary, annotator))]
            return -priorities[annotator], load_bucket, common_lemma_count, loads[annotator]

        partners = [annotator for annotator in loads if annotator != primary]
        return [primary, *sorted(partners, key=get_sort_key)]


def _compute_required_tag_counts(plan: AssignmentPlan, lemma: AssignableLemma) -> dict[str, int]:
    """Return each line's required tag count. Double-tagged lines are a prefix of the random order: a random sample."""
    match plan.overlap:
        case "pilot":
            return dict.fromkeys(lemma.line_ids[: plan.pilot_lines], len(plan.annotators))
        case "once":
            proportion = 0.0
        case "twice":
            proportion = 1.0
        case _:
            proportion = plan.share
    line_ids = [*lemma.line_ids, *lemma.reserve_line_ids]
    if proportion == 1:
        return dict.fromkeys(line_ids, 2)
    double_count = math.ceil(round(proportion * len(lemma.line_ids), _ROUNDING_DECIMALS))
    return dict.fromkeys(line_ids[:double_count], 2) | dict.fromkeys(line_ids[double_count:], 1)


def _compute_priorities(plan: AssignmentPlan, lemma: AssignableLemma, pilot_line_count: int) -> dict[str, _Priority]:
    """Return each annotator's priority. Pilot lines are excluded, or the fastest annotator would get every lemma."""
    pilot_ids = set(lemma.line_ids[:pilot_line_count])
    tag_counts: Counter[str] = Counter()
    for line_id, annotators in lemma.annotators_by_line.items():
        if line_id not in pilot_ids:
            for annotator in annotators:
                tag_counts[annotator] += 1
    max_count = max(tag_counts[annotator] for annotator in plan.annotators)

    priorities = {}
    for annotator in plan.annotators:
        if not tag_counts[annotator]:
            priorities[annotator] = _Priority.NOT_STARTED
        elif 2 * tag_counts[annotator] >= max_count:
            priorities[annotator] = _Priority.MAIN_CONTRIBUTOR
        else:
            priorities[annotator] = _Priority.STARTED
    return priorities


def _count_missing_tags(lemma: AssignableLemma, required_counts: Mapping[str, int]) -> int:
    missing_count = 0
    for line_id, required_count in required_counts.items():
        tag_count = len(lemma.annotators_by_line.get(line_id, ()))
        missing_count += max(0, required_count - tag_count)
    return missing_count
