"""Predict which uses are gold, and with which meaning, from the events that a file has received."""

from collections import defaultdict
from typing import NamedTuple

from tests.histories.oracle import events
from tests.histories.oracle.events import CHECKER, LEAD, SenseState, TagKey


class Entry(NamedTuple):
    """The state of every meaning in one file."""

    states: dict
    conflicted_meanings: frozenset = frozenset()
    private_meanings: frozenset = frozenset()
    """Proposals that were never approved. Merging one does not extend the gloss that annotators read."""

    def get_state(self, meaning):
        return self.states.get(meaning, SenseState())

    def list_merge_chain(self, meaning):
        """Return `meaning` and the meanings that it was successively merged into."""
        chain = [meaning]
        while (successor := self.get_state(chain[-1]).into) and successor not in chain:
            chain.append(successor)
        return chain

    def resolve_meaning(self, meaning):
        """Return the meaning that a tag counts for, or None if it is retired or its merges form a cycle."""
        last_meaning = self.list_merge_chain(meaning)[-1]
        if self.get_state(last_meaning).status in (events.MERGED, events.RETIRED):
            return None
        return last_meaning

    def resolve_gloss(self, gloss):
        """Return the meaning that a tag on `gloss` counts for, or None unless all its meanings are still one sense."""
        meanings = set(map(self.resolve_meaning, gloss))
        return meanings.pop() if len(meanings) == 1 else None

    def build_tag_value(self, meaning, origin):
        other_meanings = sorted(self.states.keys() - self.private_meanings - {meaning})
        merged_meanings = tuple(other for other in other_meanings if self.resolve_meaning(other) == meaning)
        return events.TagValue(meaning=meaning, origin=origin, merged_meanings=merged_meanings)

    def has_conflict(self, glosses):
        meanings = set().union(*glosses)
        return any(self.conflicted_meanings.intersection(self.list_merge_chain(meaning)) for meaning in meanings)


class Opinion(NamedTuple):
    """One person's concurrent tags on one use."""

    entered: frozenset
    """The glosses that were chosen."""
    resolved: frozenset
    """The meanings that they now count for."""
    has_retired_meaning: bool

    @property
    def meaning(self):
        """The only resolved meaning, or None."""
        if len(self.resolved) != 1:
            return None
        [meaning] = self.resolved
        return meaning

    @property
    def is_reopened(self):
        return len(self.entered) == 1 and not self.resolved


class Prediction(NamedTuple):
    meaning: str | None
    """The only meaning that the use may have in the gold, or None if it must not be gold."""
    reason: str
    is_required: bool = False


def build_opinion(tag_values, entry):
    entered = frozenset(value.gloss for value in tag_values if value.gloss)
    resolved = frozenset(map(entry.resolve_gloss, entered))
    return Opinion(entered=entered, resolved=resolved - {None}, has_retired_meaning=None in resolved)


def get_opinion(replica, tag_key, entry):
    return build_opinion(replica.get_values(events.TAG, tag_key, events.TagValue()), entry)


def group_tag_values(replica):
    """Return the values of the heads by use, and then by person."""
    values_by_use = defaultdict(dict)
    for (person, use), heads in replica.get_heads_by_key(events.TAG).items():
        values_by_use[use][person] = [head.value for head in heads]
    return values_by_use


def compute_ruling_basis(values_by_person):
    """Return what the lead sees when ruling: the glosses that each other person has chosen."""
    pairs = []
    for person, values in values_by_person.items():
        glosses = frozenset(value.gloss for value in values)
        if person != LEAD and any(glosses):
            pairs.append((person, glosses))
    return frozenset(pairs)


def _predict_from_ruling(values_by_person, opinions, entry):
    ruling = opinions[LEAD]
    if ruling.has_retired_meaning:
        return Prediction(None, "the ruling's sense was split or retired")
    if not ruling.meaning:
        return Prediction(None, "two copies rule differently")
    if entry.has_conflict(ruling.entered):
        return Prediction(None, "the ruling's sense is in conflict")

    other_opinions = [opinion for person, opinion in opinions.items() if person != LEAD]
    is_certain = not any(entry.has_conflict(opinion.entered) for opinion in other_opinions)
    basis = compute_ruling_basis(values_by_person)
    basis_matches = [value.basis == basis for value in values_by_person[LEAD] if value.meaning]
    if all(basis_matches):
        return Prediction(ruling.meaning, "the lead ruled on these tags", is_certain)

    current_opinions = [opinion for opinion in other_opinions if not opinion.is_reopened]
    if {opinion.meaning for opinion in current_opinions} == {ruling.meaning}:
        is_certain &= not any(opinion.has_retired_meaning for opinion in other_opinions)
        return Prediction(ruling.meaning, "everyone agrees with the ruling", is_certain)
    if any(basis_matches):
        return Prediction(ruling.meaning, "one of two equal rulings saw these tags")
    return Prediction(None, "a tag changed after the ruling")


def list_awaited_packs(replica):
    """Return the `PackIssue` of each pack that has not come back to any copy, by serial number."""
    heads_by_serial = replica.get_heads_by_key(events.PACK)
    return {serial: heads[0].value for serial, heads in heads_by_serial.items() if _is_awaited(heads)}


def _is_awaited(pack_heads):
    return all(head.value.awaited_lines for head in pack_heads)


def _list_possible_assignees(assignments, use):
    """Return the certain assignees of `use`, alone and with each other possible assignee."""
    if assignments is None:
        return [set()]
    certain_people = {key.person for key in assignments.certain if key.use == use}
    return [certain_people, *(certain_people | {key.person} for key in assignments.possible if key.use == use)]


def _list_awaiting_outcomes(replica, use, opinions):
    """Return whether someone has yet to tag `use`, once for each possible set of assignments."""
    reopened_people = {person for person, opinion in opinions.items() if opinion.is_reopened}
    finished_people = opinions.keys() - reopened_people
    outcomes = []
    for assignments in replica.get_values(events.ASSIGNMENTS):
        for assignees in _list_possible_assignees(assignments, use):
            expected_people = assignees or reopened_people
            outcomes.append(bool(expected_people - finished_people))
    for owner, awaited_lines in list_awaited_packs(replica).values():
        if owner in finished_people:
            continue
        if TagKey(owner, use) in awaited_lines.certain:
            return [True]
        if TagKey(owner, use) in awaited_lines.possible:
            outcomes.append(True)
    return outcomes


def _predict_from_tags(replica, use, opinions, entry):
    if CHECKER in opinions and opinions[CHECKER].has_retired_meaning:
        return Prediction(None, "the spot check's sense was split or retired")
    current_opinions = {person: opinion for person, opinion in opinions.items() if not opinion.is_reopened}
    if not current_opinions.keys() - {CHECKER}:
        return Prediction(None, "no annotator has a tag")
    meanings = {opinion.meaning for opinion in current_opinions.values()}
    if len(meanings) > 1 or None in meanings:
        return Prediction(None, "the tags differ")
    if any(entry.has_conflict(filter(entry.resolve_gloss, opinion.entered)) for opinion in current_opinions.values()):
        return Prediction(None, "a tag's sense is in conflict")

    awaiting_outcomes = _list_awaiting_outcomes(replica, use, opinions)
    if all(awaiting_outcomes):
        return Prediction(None, "an annotator has yet to tag it")
    is_certain = not any(awaiting_outcomes)
    is_certain &= not any(opinion.has_retired_meaning for opinion in current_opinions.values())
    is_certain &= not any(entry.has_conflict(opinion.entered) for opinion in opinions.values())
    [meaning] = meanings
    return Prediction(meaning, "the tags agree", is_certain)


def _predict_use(replica, use, values_by_person, entry):
    opinions = {}
    for person, values in values_by_person.items():
        opinion = build_opinion(values, entry)
        if opinion.entered:
            opinions[person] = opinion
    if LEAD in opinions:
        prediction = _predict_from_ruling(values_by_person, opinions, entry)
    else:
        prediction = _predict_from_tags(replica, use, opinions, entry)
    if entry.get_state(prediction.meaning).status == events.PROPOSED:
        return Prediction(None, "the sense is not approved")
    if prediction.meaning in map(entry.resolve_meaning, entry.conflicted_meanings):
        # A sense that is in conflict was merged into this one.
        return prediction._replace(is_required=False)
    return prediction


def predict_gold(replica, entry, sample_lemmas):
    """Return a `Prediction` for each use that was ever tagged. No other use may be gold."""
    predictions = {}
    for use, values_by_person in group_tag_values(replica).items():
        if use.lemma in sample_lemmas:
            predictions[use] = _predict_use(replica, use, values_by_person, entry)
        else:
            predictions[use] = Prediction(None, "the lemma is not in the sample")
    return predictions


def list_possible_samples(replica):
    """Return the smallest and the largest set of lemmas in the sample, once for each concurrent sampling round.

    The two differ if one copy excluded a lemma while another released it.
    """
    imported_lemmas = {use.lemma for use in replica.get_heads_by_key(events.IMPORTED_USE)}
    exclusions = {
        lemma: replica.get_values(events.EXCLUSION, lemma) for lemma in replica.get_heads_by_key(events.EXCLUSION)
    }
    excluded_by_any = {lemma for lemma, values in exclusions.items() if any(values)}
    excluded_by_all = {lemma for lemma, values in exclusions.items() if all(values)}
    samples = [lemmas | imported_lemmas for lemmas in replica.get_values(events.SAMPLE)]
    return [(lemmas - excluded_by_any, lemmas - excluded_by_all) for lemmas in samples]


def list_possible_states(replica, meaning):
    """Return the states that a sense which is not in conflict may have."""
    states = {head.value for head in replica.get_heads(events.SENSE, meaning)}
    if not states:
        # A sense whose arrival was withdrawn stays, in its last state, while a tag uses it.
        return {SenseState(), *(event.value for event in replica.list_events(events.SENSE) if event.key == meaning)}
    heads_by_meaning = replica.get_heads_by_key(events.SENSE)
    entry = Entry(states={key: heads[0].value for key, heads in heads_by_meaning.items()})
    if entry.get_state(entry.list_merge_chain(meaning)[-1]).into == meaning:
        # Two copies merged senses in opposite directions, so one sense of the cycle stays active.
        states.add(entry.get_state(meaning)._replace(status=events.ACTIVE, into=None))
    return states
