"""Read a file through the public API, and translate its ids into the oracle's uses and meanings."""

import re
from typing import NamedTuple

from sensetag import SensetagError
from tests.histories import inputs
from tests.histories.oracle.events import NO_SENSE_FITS, SenseState


class InvariantViolation(Exception):
    """The product disagrees with the oracle. Shrinking preserves `invariant`, the name of the property."""

    def __init__(self, invariant, detail):
        super().__init__(f"{invariant}: {detail}")
        self.invariant = invariant


def require(condition, invariant, detail):
    if not condition:
        raise InvariantViolation(invariant, detail)


class LemmaView(NamedTuple):
    lines: dict
    """The `Line` of each use."""
    sense_ids: dict
    """The sense id of each meaning."""
    states: dict
    """The `SenseState` of each meaning."""
    private_meanings: frozenset
    gold: dict
    """The meaning of each gold use."""


def parse_line_use(line):
    left, _, _ = line.split_at_keyword()
    return inputs.parse_use(line.lemma, line.document.id, line.text, len(left))


def index_lines_by_use(lines):
    line_by_use = {}
    for line in lines:
        use = parse_line_use(line)
        other_line = line_by_use.setdefault(use, line)
        require(other_line is line, "no use is drawn twice", f"lines {other_line.id} and {line.id} are both {use}")
    return line_by_use


def index_meanings_by_id(senses):
    """Return the meaning of each sense id and of the escape."""
    meaning_by_id = {NO_SENSE_FITS: NO_SENSE_FITS}
    for sense in senses:
        require(sense.gloss, "every sense has a gloss", f"sense {sense.id!r} has none")
        meaning = inputs.parse_meaning(sense.gloss)
        require(meaning not in meaning_by_id.values(), "a meaning is one sense", f"{meaning} is two senses")
        require(sense.id not in meaning_by_id, "sense ids are unique", f"{sense.id!r} is two senses")
        meaning_by_id[sense.id] = meaning
    return meaning_by_id


def _build_sense_states(senses, meaning_by_id):
    states = {}
    for sense in senses:
        wording = inputs.parse_wording(sense.gloss)
        state = SenseState(status=sense.status, into=meaning_by_id.get(sense.into), wording=wording)
        states[meaning_by_id[sense.id]] = state
    return states


def read_entry_states(project, lemma):
    senses = [sense for sense, _ in project.revise(lemma).senses()]
    return _build_sense_states(senses, index_meanings_by_id(senses))


def _read_lemma_view(project, lemma, gold_line_ids):
    senses = [sense for sense, _ in project.revise(lemma).senses()]
    meaning_by_id = index_meanings_by_id(senses)
    rows = project.lines(lemma)
    line_by_use = index_lines_by_use(row.line for row in rows)
    gold = {}
    for use, row in zip(line_by_use, rows, strict=True):
        if row.line.id in gold_line_ids:
            gold[use] = "|".join(meaning_by_id.get(sense_id, f"unknown id {sense_id}") for sense_id in row.tag.senses)
    return LemmaView(
        lines=line_by_use,
        sense_ids={meaning: sense_id for sense_id, meaning in meaning_by_id.items()},
        states=_build_sense_states(senses, meaning_by_id),
        private_meanings=frozenset(meaning_by_id[sense.id] for sense in senses if sense.is_private),
        gold=gold,
    )


def read_lemma_views(project):
    """Return a `LemmaView` of each lemma that is in the sample or has gold lines."""
    gold_ids_by_lemma = project.counted_lines("gold")
    lemmas = sorted({*project.lemmas(), *gold_ids_by_lemma})
    return {lemma: _read_lemma_view(project, lemma, gold_ids_by_lemma.get(lemma, ())) for lemma in lemmas}


def parse_conflict_meaning(conflict):
    """Return the meaning of the sense that `conflict` is about, or None if it is about something else."""
    match = re.match(r"the sense “(\w+)", conflict.subject)
    return match and inputs.parse_meaning(match.group(1))


def read_conflicted_meanings(project):
    return frozenset(map(parse_conflict_meaning, project.conflicts())) - {None}


def read_stored_senses(project):
    """Return the `Sense` of each meaning, including those of lemmas that have left the sample."""
    sense_by_meaning = {}
    for lemma in inputs.LEMMAS:
        try:
            reviser = project.revise(lemma)
        except SensetagError:
            continue
        sense_by_meaning.update(
            {inputs.parse_meaning(sense.gloss): sense for sense, _ in reviser.senses() if sense.gloss}
        )
    return sense_by_meaning
