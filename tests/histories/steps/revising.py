"""The lead's revisions of senses and guidelines."""

from tests.histories import inputs, observation
from tests.histories.observation import require
from tests.histories.oracle import events, gold
from tests.histories.oracle.events import CHECKER, LEAD, SenseState, TagKey
from tests.histories.refusals import allow_refusal_during_conflict
from tests.histories.world import ANNOTATORS


def _choose_entry(world, chooser):
    """Return a lead's copy, one of its lemmas, and that lemma's `LemmaView`."""
    lead = world.choose_lead_copy(chooser)
    lemma = chooser.choose_one(lead.views)
    return lead, lemma, lead.views[lemma]


def _list_meanings(view, *statuses):
    return [meaning for meaning, state in view.states.items() if state.status in statuses]


def _record_states(lead, lemma, state_by_meaning):
    writes = [(events.SENSE, meaning, state) for meaning, state in state_by_meaning.items()]
    lead.record_undoable_step(LEAD, lemma, writes)


def _has_other_tag(lead, use, meaning):
    opinions = [gold.get_opinion(lead.replica, TagKey(person, use), lead.entry) for person in ANNOTATORS]
    return any(opinion.meaning not in (None, meaning) for opinion in opinions)


def _check_lapsed_reviews(lead, lemma, retired_meaning):
    """Check that each line whose ruling or spot check had `retired_meaning` is on the lead's sheet."""
    sheet = lead.project.disputes(lemma)
    lines = observation.index_lines_by_use(sheet.lines)
    for use, values_by_person in gold.group_tag_values(lead.replica).items():
        ruled_meanings = {value.meaning for value in values_by_person.get(LEAD, ())} - {None}
        checked_meanings = {value.meaning for value in values_by_person.get(CHECKER, ())}
        if retired_meaning in ruled_meanings:
            require(use in lines, "a lapsed ruling returns to the lead", f"{use} is not on the sheet of {lead}")
        elif retired_meaning in checked_meanings and not ruled_meanings and _has_other_tag(lead, use, retired_meaning):
            require(use in lines, "a lapsed spot check returns to the lead", f"{use} is not on the sheet of {lead}")


def add_sense(world, chooser):
    lead, lemma, _ = _choose_entry(world, chooser)
    meaning = chooser.generate_name("added")
    world.describe_step(f"{lead}: add the sense {meaning} to {lemma}")
    lead.project.revise(lemma).add(inputs.build_gloss(meaning))
    _record_states(lead, lemma, {meaning: SenseState()})
    return lead


def reword_sense(world, chooser):
    lead, lemma, view = _choose_entry(world, chooser)
    meaning = chooser.choose_one(_list_meanings(view, events.ACTIVE))
    wording = chooser.generate_name("wording")
    world.describe_step(f"{lead}: reword {meaning} with {wording}")
    with allow_refusal_during_conflict(lead, [meaning]):
        lead.project.revise(lemma).reword(view.sense_ids[meaning], inputs.build_gloss(meaning, wording))
    _record_states(lead, lemma, {meaning: SenseState(wording=wording)})
    return lead


def merge_senses(world, chooser):
    lead, lemma, view = _choose_entry(world, chooser)
    target = chooser.choose_one(_list_meanings(view, events.ACTIVE))
    meaning = chooser.choose_one(set(_list_meanings(view, events.ACTIVE, events.PROPOSED)) - {target})
    world.describe_step(f"{lead}: merge the sense {meaning} into {target}")
    with allow_refusal_during_conflict(lead, [meaning]):
        lead.project.revise(lemma).merge(view.sense_ids[meaning], view.sense_ids[target])
    _record_states(lead, lemma, {meaning: view.states[meaning]._replace(status=events.MERGED, into=target)})
    return lead


def split_sense(world, chooser):
    lead, lemma, view = _choose_entry(world, chooser)
    meaning = chooser.choose_one(_list_meanings(view, events.ACTIVE))
    new_meanings = [chooser.generate_name("part"), chooser.generate_name("part")]
    world.describe_step(f"{lead}: split {meaning} into {' and '.join(new_meanings)}")
    with allow_refusal_during_conflict(lead, [meaning]):
        lead.project.revise(lemma).split(view.sense_ids[meaning], list(map(inputs.build_gloss, new_meanings)))
    states = dict.fromkeys(new_meanings, SenseState())
    states[meaning] = view.states[meaning]._replace(status=events.RETIRED)
    _record_states(lead, lemma, states)
    _check_lapsed_reviews(lead, lemma, meaning)
    return lead


def retire_sense(world, chooser):
    lead, lemma, view = _choose_entry(world, chooser)
    meaning, _ = chooser.choose_pair(_list_meanings(view, events.ACTIVE, events.PROPOSED))
    world.describe_step(f"{lead}: retire {meaning}")
    with allow_refusal_during_conflict(lead, [meaning]):
        lead.project.revise(lemma).retire(view.sense_ids[meaning])
    _record_states(lead, lemma, {meaning: view.states[meaning]._replace(status=events.RETIRED)})
    _check_lapsed_reviews(lead, lemma, meaning)
    return lead


def approve_sense(world, chooser):
    lead = world.choose_lead_copy(chooser)
    lemma = chooser.choose_one(lemma for lemma, view in lead.views.items() if _list_meanings(view, events.PROPOSED))
    view = lead.views[lemma]
    meaning = chooser.choose_one(_list_meanings(view, events.PROPOSED))
    world.describe_step(f"{lead}: approve {meaning}")
    with allow_refusal_during_conflict(lead, [meaning]):
        lead.project.revise(lemma).approve(view.sense_ids[meaning])
    _record_states(lead, lemma, {meaning: SenseState()})
    return lead


def write_guidelines(world, chooser):
    lead = world.choose_lead_copy(chooser)
    lemma = chooser.choose_one([None, *lead.views])
    text = chooser.generate_name("guideline")
    world.describe_step(f"{lead}: write {text} for {lemma or 'all lemmas'}")
    lead.project.set_guidelines(text, lemma)
    lead.replica.write_value(events.GUIDELINES, lemma, text)
    return lead
