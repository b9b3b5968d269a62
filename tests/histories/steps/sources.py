"""Attach changed corpora, draw the sample, and import tables."""

from tests.histories import inputs, templates
from tests.histories.arrivals import record_arrival
from tests.histories.choices import StepNotApplicable
from tests.histories.observation import require
from tests.histories.oracle import events
from tests.histories.oracle.events import TagKey, TagValue
from tests.histories.refusals import allow_refused_round
from tests.histories.world import ANNOTATORS

_MAX_LINE_COUNT = 9


def attach_corpus(world, chooser):
    lead = world.choose_lead_copy(chooser)
    edition_index = chooser.choose_one(range(inputs.CORPUS_EDITION_COUNT))
    world.describe_step(f"{lead}: attach edition {edition_index} of the corpus")
    lead.project.attach(corpus=world.templates.get_index_path(edition_index))
    return lead


def _list_excluded_lemmas(lead):
    heads_by_lemma = lead.replica.get_heads_by_key(events.EXCLUSION)
    return {lemma for lemma, heads in heads_by_lemma.items() if all(head.value for head in heads)}


def _record_dropped_assignments(lead):
    """A round may delete the lines of a lemma that has no work, and so their assignments."""
    worked_lemmas = {key.use.lemma for key in lead.replica.get_heads_by_key(events.TAG)}
    old_values = lead.replica.get_values(events.ASSIGNMENTS)
    new_values = []
    for assignments in old_values:
        if assignments:
            certain_keys = frozenset(key for key in assignments.certain if key.use.lemma in worked_lemmas)
            assignments = assignments._replace(certain=certain_keys)
        new_values.append(assignments)
    if new_values != old_values:
        lead.replica.write_values(events.ASSIGNMENTS, None, new_values)


def _record_round(lead, sample, is_afresh=False):
    """Record the lemmas that the product drew. The oracle cannot predict a random draw."""
    lemmas = frozenset(row.lemma for row in sample.lemmas)
    excluded_lemmas = lemmas & _list_excluded_lemmas(lead)
    require(not excluded_lemmas, "exclusions hold", f"{lead} drew {sorted(excluded_lemmas)}")
    lead.replica.write_value(events.SAMPLE, None, lemmas)
    lead.record_new_senses()
    if is_afresh or lead.views.keys() - lemmas:
        _record_dropped_assignments(lead)


def _draw_sample(world, chooser, top_up):
    lead = world.choose_lead_copy(chooser)
    lemma_count = chooser.choose_one([2, 3])
    line_count = chooser.choose_one(range(templates.INITIAL_LINE_COUNT, _MAX_LINE_COUNT + 1))
    seed = None if top_up else chooser.random.randint(1, 9)
    verb = "top up to" if top_up else f"draw afresh, with seed {seed},"
    world.describe_step(f"{lead}: {verb} {lemma_count} lemmas of {line_count} lines")
    with allow_refused_round(lead):
        sample = lead.project.sample(seed, templates.build_scheme(lemma_count, line_count), top_up=top_up)
    _record_round(lead, sample, is_afresh=not top_up)
    return lead


def top_up_sample(world, chooser):
    return _draw_sample(world, chooser, top_up=True)


def draw_afresh(world, chooser):
    return _draw_sample(world, chooser, top_up=False)


def exclude_lemma(world, chooser):
    lead = world.choose_lead_copy(chooser)
    # One lemma is never excluded, so that a draw is always possible.
    lemma = chooser.choose_one(lead.views.keys() & inputs.LEMMAS[1:])
    world.describe_step(f"{lead}: exclude {lemma}")
    with allow_refused_round(lead):
        sample = lead.project.exclude(lemma, "It is too hard.")
    lead.replica.write_value(events.EXCLUSION, lemma, True)
    _record_round(lead, sample)
    return lead


def release_lemma(world, chooser):
    lead = world.choose_lead_copy(chooser)
    lemma = chooser.choose_one(_list_excluded_lemmas(lead))
    world.describe_step(f"{lead}: release {lemma}")
    with allow_refused_round(lead):
        sample = lead.project.release(lemma, "It is needed.")
    lead.replica.write_value(events.EXCLUSION, lemma, False)
    _record_round(lead, sample)
    return lead


def _build_new_line_record(lemma, chooser):
    """Return a use that is not in the corpus, and its table row. Tables reuse a few ids for different text."""
    marker = chooser.generate_name("x")
    headword = inputs.get_headword(lemma)
    use = events.Use(lemma=lemma, marker=marker, document="", sentence=f"the {headword} {marker}")
    line_id = f"note-{chooser.random.randint(1, 4)}"
    return use, {"id": line_id, "lemma": lemma, "left": "the", "keyword": headword, "right": f"{marker}."}


def _build_stored_line_record(line):
    return {"id": line.id, "lemma": line.lemma, "left": line.left, "keyword": line.keyword, "right": line.right}


def import_table(world, chooser):
    """Import one annotator's tags on a new line, and on stored lines that they have not judged."""
    lead = world.choose_lead_copy(chooser)
    lemma = chooser.choose_one(lead.views)
    person = chooser.choose_one(ANNOTATORS)
    view = lead.views[lemma]
    meanings = [meaning for meaning, state in view.states.items() if state.status == events.ACTIVE]
    if not meanings:
        raise StepNotApplicable

    new_use, new_record = _build_new_line_record(lemma, chooser)
    record_by_use = {new_use: new_record}
    for use in chooser.shuffle_candidates(view.lines)[:2]:
        is_judged = lead.replica.get_heads(events.TAG, TagKey(person, use))
        if use.document and not is_judged:
            record_by_use[use] = _build_stored_line_record(view.lines[use])
    meaning_by_use = {use: chooser.choose_one(meanings) for use in record_by_use}
    name = lead.get_annotator_name(person)
    for use, record in record_by_use.items():
        record.update(annotator=name, sense=view.sense_ids[meaning_by_use[use]])
    path = world.create_path("table.csv")
    inputs.write_table(list(record_by_use.values()), path)

    labels = ", ".join(
        f"{use} with id {record_by_use[use]['id']} as {meaning}" for use, meaning in meaning_by_use.items()
    )
    world.describe_step(f"{lead}: import {person}'s tags: {labels}")
    with record_arrival(lead, "import"):
        lead.project.import_files(path)
        lead.replica.write_value(events.IMPORTED_USE, new_use, True)
        for use, meaning in meaning_by_use.items():
            lead.replica.write_value(events.TAG, TagKey(person, use), TagValue(meaning=meaning, origin=events.IMPORTED))
    return lead
