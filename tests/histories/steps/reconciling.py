"""Withdraw and reinstate imports and merges, and resolve conflicts between copies."""

from tests.histories import inputs, observation
from tests.histories.choices import StepNotApplicable
from tests.histories.observation import require
from tests.histories.oracle import events
from tests.histories.oracle.events import SenseState

_REGISTER_BY_SUBJECT = {
    "the sample": (events.SAMPLE, None),
    "the assignments": (events.ASSIGNMENTS, None),
    "the guidelines for all lemmas": (events.GUIDELINES, None),
    **{f"the guidelines for {lemma}": (events.GUIDELINES, lemma) for lemma in inputs.LEMMAS},
    **{f"whether {lemma} is in the sample": (events.EXCLUSION, lemma) for lemma in inputs.LEMMAS},
}


def _choose_arrival(world, chooser, is_withdrawn):
    candidates = {}
    for lead in world.lead_copies.values():
        withdrawn_arrivals = lead.replica.list_withdrawn_arrivals()
        for [arrival] in lead.replica.get_heads_by_key(events.ARRIVAL).values():
            if (arrival in withdrawn_arrivals) == is_withdrawn:
                candidates[lead.name, arrival.key] = (lead, arrival)
    return candidates[chooser.choose_one(candidates)]


def _get_history_entry(lead, arrival):
    return next(entry for entry in lead.project.history() if entry.id == arrival.key)


def withdraw_arrival(world, chooser):
    lead, arrival = _choose_arrival(world, chooser, is_withdrawn=False)
    entry = _get_history_entry(lead, arrival)
    if not entry.is_withdrawable:
        raise StepNotApplicable
    world.describe_step(f"{lead}: withdraw the {entry.kind} {entry.id}: {entry.summary}")
    lead.project.withdraw(entry.id)
    lead.replica.withdraw_arrival(arrival)
    return lead


def reinstate_arrival(world, chooser):
    lead, arrival = _choose_arrival(world, chooser, is_withdrawn=True)
    entry = _get_history_entry(lead, arrival)
    if not entry.is_withdrawn:
        raise StepNotApplicable
    world.describe_step(f"{lead}: reinstate the {entry.kind} {entry.id}: {entry.summary}")
    lead.project.reinstate(entry.id)
    lead.replica.reinstate_arrival(arrival)
    return lead


def _parse_option_state(summary):
    """Return the state that an option's summary, such as `merged into “river” (1: money)`, offers the lead."""
    wording = inputs.parse_wording(summary.rpartition(": ")[2])
    if summary.startswith(events.MERGED):
        into = inputs.parse_meaning(summary.partition("“")[2])
        return SenseState(status=events.MERGED, into=into, wording=wording)
    status = next((status for status in (events.RETIRED, events.PROPOSED) if summary.startswith(status)), events.ACTIVE)
    return SenseState(status=status, wording=wording)


def _record_companion_choices(lead, ended_conflicts, chosen_option):
    """Senses that one step changed are chosen together. No other conflict may end."""
    for conflict in ended_conflicts:
        meaning = observation.parse_conflict_meaning(conflict)
        options = [option for option in conflict.options if option.time == chosen_option.time]
        require(meaning and options, "only the chosen conflict ends", conflict.subject)
        lead.replica.write_value(events.SENSE, meaning, _parse_option_state(options[0].summary))


def resolve_conflict(world, chooser):
    lead = world.choose_lead_copy(chooser)
    conflicts = lead.project.conflicts()
    conflict_by_subject = {conflict.subject: conflict for conflict in conflicts}
    conflict = conflict_by_subject[chooser.choose_one(conflict_by_subject)]
    option_by_summary = {option.summary: option for option in conflict.options}
    option = option_by_summary[chooser.choose_one(option_by_summary)]
    world.describe_step(f"{lead}: resolve the conflict over {conflict.subject} as {option.summary}")
    lead.project.resolve_conflict(conflict.id, option.id)
    remaining_ids = [other_conflict.id for other_conflict in lead.project.conflicts()]
    require(conflict.id not in remaining_ids, "a resolved conflict ends", conflict.subject)

    if meaning := observation.parse_conflict_meaning(conflict):
        lead.replica.write_value(events.SENSE, meaning, _parse_option_state(option.summary))
        ended_conflicts = [other for other in conflicts if other is not conflict and other.id not in remaining_ids]
        _record_companion_choices(lead, ended_conflicts, option)
    elif conflict.subject in _REGISTER_BY_SUBJECT:
        kind, key = _REGISTER_BY_SUBJECT[conflict.subject]
        values = lead.replica.get_values(kind, key)
        if kind == events.GUIDELINES:
            values = [text for text in values if text in option.summary]
        elif kind == events.SAMPLE:
            chosen_lemmas = {lemma for lemma in inputs.LEMMAS if lemma in option.summary}
            require(chosen_lemmas in values, "a conflict offers each copy's round", option.summary)
            values = [frozenset(chosen_lemmas)]
        lead.replica.write_values(kind, key, values)
    return lead
