"""Attach a changed dictionary, and answer the product's questions from the meanings of the glosses."""

from sensetag import AmbiguousSensesError
from tests.histories import inputs, observation
from tests.histories.inputs import DictionaryRow
from tests.histories.observation import require
from tests.histories.oracle import events
from tests.histories.refusals import allow_refusal_during_conflict


def _replace_row(edition, old_row, new_row):
    return edition._replace(rows=tuple(new_row if row == old_row else row for row in edition.rows))


def _replace_meaning(edition, chooser):
    """Delete one row, and put a new meaning at its position with its id."""
    row = chooser.choose_one(edition.rows)
    return _replace_row(edition, row, DictionaryRow(lemma=row.lemma, id=row.id, meaning=chooser.generate_name("new")))


def _edit_dictionary(edition, chooser):
    if chooser.choose_boolean(0.35):
        edition = _replace_meaning(edition, chooser)
    if chooser.choose_boolean():
        rows = sorted(chooser.shuffle_candidates(edition.rows), key=lambda row: row.lemma)
        edition = edition._replace(rows=tuple(rows))
    if chooser.choose_boolean():
        edition = edition.renumber_rows()
    if chooser.choose_boolean(0.3):
        edition = edition._replace(is_punctuated=not edition.is_punctuated)
    if chooser.choose_boolean(0.2):
        edition = edition._replace(has_ids=not edition.has_ids)
    return edition


def _list_paraphrasable_rows(world, lead, edition, stored_senses):
    """Return the rows whose sense every copy has had from the start, and that a tag in `lead` uses."""
    meanings = set()
    for heads in lead.replica.get_heads_by_key(events.TAG).values():
        meanings.update(head.value.meaning for head in heads)
    meanings &= world.initial_meanings & stored_senses.keys()
    rows = [row for row in edition.rows if row.meaning in meanings]
    return [row for row in rows if stored_senses[row.meaning].source == "dictionary"]


def _build_sense_map(edition, stored_senses, meanings):
    """Return the row id for each of `meanings`, by (lemma, stored id). A table without ids is numbered by row."""
    numbered_edition = edition if edition.has_ids else edition.renumber_rows()
    rows = [row for row in numbered_edition.rows if row.meaning in meanings and row.meaning in stored_senses]
    return {(row.lemma, stored_senses[row.meaning].id): row.id for row in rows}


def _answer_question(question):
    """Return the id of the candidate that has the sense's meaning, or `keep` if the dictionary has none."""
    meaning = inputs.parse_meaning(question.sense.gloss)
    for candidate in question.candidates:
        if inputs.parse_meaning(candidate.sense.gloss) == meaning:
            return candidate.sense.id
    return "keep"


def _attach_and_answer(world, lead, path, sense_map):
    old_senses = observation.read_stored_senses(lead.project)
    try:
        lead.project.attach(inventory=path, sense_map=sense_map or None)
    except AmbiguousSensesError as error:
        is_unchanged = observation.read_stored_senses(lead.project) == old_senses
        require(is_unchanged, "a question changes nothing", f"the senses of {lead} changed")
        answers = {(question.lemma, question.sense.id): _answer_question(question) for question in error.questions}
        world.describe_step(f"{lead}: attach it again with the answers {answers}")
        world.statistics["answered questions"] += len(answers)
        lead.project.attach(inventory=path, sense_map=sense_map | answers)


def _get_presentation(sense):
    """Omit the suffix that distinguishes two senses with one id, because it is not part of either sense."""
    return sense.id.partition("~")[0], sense.gloss, sense.source


def _record_attached_senses(lead, old_senses):
    """Record a new number or spelling as a change to the sense that preserves its state."""
    new_senses = observation.read_stored_senses(lead.project)
    for meaning, old_sense in old_senses.items():
        require(meaning in new_senses, "attaching loses no sense", f"{meaning} is not in {lead}")
        is_changed = _get_presentation(new_senses[meaning]) != _get_presentation(old_sense)
        states = set(lead.replica.get_values(events.SENSE, meaning))
        if is_changed and len(states) == 1 and None not in states:
            lead.replica.write_values(events.SENSE, meaning, states)
    lead.record_new_senses()


def attach_dictionary(world, chooser):
    lead = world.choose_lead_copy(chooser)
    old_senses = observation.read_stored_senses(lead.project)
    edition = _edit_dictionary(chooser.choose_one(lead.replica.get_values(events.DICTIONARY)), chooser)
    # The product asks only about senses in use. Earlier paraphrases may be of others, so they are mapped unasked.
    sense_map = _build_sense_map(edition, old_senses, world.paraphrased_meanings)
    rows = _list_paraphrasable_rows(world, lead, edition, old_senses)
    if rows and chooser.choose_boolean(0.3):
        row = chooser.choose_one(rows)
        edition = _replace_row(edition, row, row._replace(paraphrase=chooser.generate_name("p")))
        world.paraphrased_meanings.add(row.meaning)
        if old_senses[row.meaning].status != events.ACTIVE:
            sense_map |= _build_sense_map(edition, old_senses, [row.meaning])

    path = world.create_path("dictionary.csv")
    edition.write_file(path)
    world.describe_step(f"{lead}: attach the dictionary {edition}, with the map {sense_map}")
    with allow_refusal_during_conflict(lead):
        _attach_and_answer(world, lead, path, sense_map)
    _record_attached_senses(lead, old_senses)
    lead.replica.write_value(events.DICTIONARY, None, edition)
    return lead
