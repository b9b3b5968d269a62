"""Compute a line's verdict from its annotations."""

from collections import Counter
from collections.abc import Collection
from functools import lru_cache

from sensetag.project.methods.content_hashes import compute_ruling_basis
from sensetag.records.gold import UNANIMOUS, UNION
from sensetag.records.lexicon import NOT_THIS_LEMMA
from sensetag.records.roles import Role
from sensetag.records.team import (
    AWAITING,
    DISPUTED,
    GOLD,
    NO_TAG,
    OTHER_LEMMA,
    PACKED,
    REFERRED,
    SPOT_CHECK_KINDS,
    STALE,
    UNAPPROVED,
    LineAnnotations,
    LineResolution,
)


def compute_ruling_digest(annotations: LineAnnotations) -> str:
    """Return a digest of the tags that a ruling resolves. It uses identities, so revisions and renaming preserve it."""
    judgements = annotations.opinions | annotations.reopened
    if annotations.spot_check:
        judgements[Role.CHECKER] = annotations.spot_check
    senses_by_annotator = {}
    for annotator, judgement in judgements.items():
        identity = annotations.annotator_identities.get(annotator, annotator)
        senses_by_annotator[identity] = [tag.senses for tag in judgement.original_tags]
    return compute_ruling_basis(senses_by_annotator)


def list_pending_annotators(annotations: LineAnnotations) -> list[str]:
    """Return those who are to tag the line and have not.

    They are its assignees or, if it has none, those whose tags were reopened; and anyone who has it in a pack.
    """
    assignments = annotations.assignments
    expected_annotators = [annotator for annotator, kind in assignments.items() if kind not in SPOT_CHECK_KINDS]
    if all(assignments[annotator] == PACKED for annotator in expected_annotators):
        expected_annotators += [annotator for annotator in annotations.reopened if annotator not in assignments]
    return [annotator for annotator in expected_annotators if annotator not in annotations.opinions]


def find_agreed_senses(annotations: LineAnnotations) -> tuple[str, ...]:
    """Return the senses that all annotators chose or, on a referred line, that a strict plurality chose.

    The result is empty if there is no agreement.
    """
    votes = tuple([judgement.tag.senses for judgement in annotations.opinions.values()])
    is_referred = REFERRED in annotations.assignments.values()
    return _select_winning_vote(votes, is_referred)


@lru_cache(maxsize=4096)
def _select_winning_vote(votes: tuple[tuple[str, ...], ...], is_referred: bool) -> tuple[str, ...]:
    """Compare `votes` as sets, and return the smallest vote for the winning set. An empty vote is a conflict."""
    if not votes or not all(votes):
        return ()
    (winning_set, winning_count), *runners_up = Counter(map(frozenset, votes)).most_common(2)
    if runners_up:
        [(_, runner_up_count)] = runners_up
        if not is_referred or winning_count == runner_up_count:
            return ()
    return min(senses for senses in votes if frozenset(senses) == winning_set)


def _pool_senses(annotations: LineAnnotations, policy: str) -> tuple[str, ...]:
    """Return the senses that a majority chose or, under `UNION`, that anyone chose, in descending vote order.

    The result is empty if it would combine a sense with `NOT_THIS_LEMMA`, or if a union would have to include
    one annotator's conflicting tags.
    """
    votes = [judgement.tag.senses for judgement in annotations.opinions.values()]
    if policy == UNION and not all(votes):
        return ()
    voted_ids: list[str] = []
    for senses in sorted(votes):
        voted_ids.extend(senses)
    min_count = 1 if policy == UNION else len(votes) // 2 + 1
    pooled_ids = tuple(sense_id for sense_id, count in Counter(voted_ids).most_common() if count >= min_count)
    if NOT_THIS_LEMMA in pooled_ids and len(pooled_ids) > 1:
        return ()
    return pooled_ids


def _fails_spot_check(annotations: LineAnnotations, senses: tuple[str, ...], policy: str) -> bool:
    """Return whether a spot check contradicts `senses`. Under `UNION`, a non-empty subset confirms them."""
    if not annotations.spot_check:
        # A check whose sense was split or retired confirms nothing.
        return Role.CHECKER in annotations.reopened
    checker_senses = set(annotations.spot_check.tag.senses)
    if policy == UNION:
        return not checker_senses or not checker_senses.issubset(senses)
    return checker_senses != set(senses)


def _is_unanimous_for(annotations: LineAnnotations, senses: tuple[str, ...]) -> bool:
    """Return whether there are judgements, and all of them, including any spot check, have exactly `senses`."""
    judgements = list(annotations.opinions.values())
    if annotations.spot_check:
        judgements.append(annotations.spot_check)
    sense_sets = {frozenset(judgement.tag.senses) for judgement in judgements}
    return sense_sets == {frozenset(senses)}


def compute_verdict(
    annotations: LineAnnotations, unapproved_ids: Collection[str] = (), policy: str = UNANIMOUS
) -> LineResolution:
    """Resolve a line from its ruling or, if it has none, from its annotators' tags under `policy`.

    `unapproved_ids` are the proposed senses that await the lead's approval.
    """
    ruling = annotations.ruling
    if ruling and (ruling.conflicting_senses or annotations.is_ruling_retired):
        # The ruling no longer gives a sense, but it may have rejected the annotators' senses.
        return LineResolution(verdict=STALE)
    if ruling and ruling.tag.senses:
        is_ruled = True
        senses = ruling.tag.senses
        if ruling.tag.rule != compute_ruling_digest(annotations) and not _is_unanimous_for(annotations, senses):
            return LineResolution(verdict=STALE)
    elif annotations.opinions:
        is_ruled = False
        senses = () if policy == UNANIMOUS else _pool_senses(annotations, policy)
        if not senses:
            senses = find_agreed_senses(annotations)
        if not senses or _fails_spot_check(annotations, senses, policy):
            return LineResolution(verdict=DISPUTED)
        if (annotations.assignments or annotations.reopened) and list_pending_annotators(annotations):
            return LineResolution(verdict=AWAITING)
    else:
        return LineResolution(verdict=NO_TAG)

    if NOT_THIS_LEMMA in senses:
        verdict = OTHER_LEMMA
    elif unapproved_ids and any(sense_id in unapproved_ids for sense_id in senses):
        verdict = UNAPPROVED
    else:
        verdict = GOLD
    return LineResolution(verdict=verdict, senses=senses, is_ruled=is_ruled)
