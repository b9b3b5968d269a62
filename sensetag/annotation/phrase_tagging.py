"""Tag a line with a sense of the phrasal verb or idiom that its keyword belongs to."""

from dataclasses import replace

from sqlite_utils import Database

from sensetag.annotation import entry_editing
from sensetag.annotation.actions import AnnotatorAction, get_common_lemma, record_action
from sensetag.errors import SensetagError
from sensetag.inventory.phrase_entries import read_phrase_entries
from sensetag.project.workspace import Workspace
from sensetag.records.entries.phrase_senses import build_phrase_sense, format_phrase, get_sense_phrase
from sensetag.records.lexicon import Sense, build_lemma_name, resolve_merged_ids, split_lemma
from sensetag.records.tags import TYPED, Change
from sensetag.records.text.lines import Line
from sensetag.records.text.phrase_spans import find_phrase_spans, list_applicable_phrases
from sensetag.store import settings
from sensetag.store.tables import line_table


def _read_line(db: Database, line_id: str) -> Line:
    lines = line_table.get_lemma_lines(db, get_common_lemma(db, [line_id]), include_inactive=True)
    return next(line for line in lines if line.id == line_id)


def _list_candidate_senses(db: Database, line: Line) -> list[Sense]:
    entries = read_phrase_entries(db, [line.lemma])
    senses = []
    for phrase in list_applicable_phrases(line, entries):
        senses += [build_phrase_sense(phrase, sense) for sense in entries[phrase]]
    return senses


def list_phrase_senses(workspace: Workspace, line_id: str) -> list[Sense]:
    """Return the senses of the dictionary's phrases whose words are in the line, the closest phrase first."""
    with workspace.read_transaction() as db:
        return _list_candidate_senses(db, _read_line(db, line_id))


def _ensure_entry_sense(action: AnnotatorAction, sense: Sense) -> str:
    """Return the id that the phrase sense `sense` has in the entry, after adding it if it is absent."""
    # The gloss decides, because another edition of the dictionary may give the id to another sense.
    for stored_sense in action.senses:
        if get_sense_phrase(stored_sense) and stored_sense.gloss == sense.gloss and not stored_sense.is_private:
            sense_id = resolve_merged_ids(action.senses).get(stored_sense.id, stored_sense.id)
            if sense_id is None:
                raise SensetagError(f"The project lead has retired the sense “{sense.gloss}”. Choose another.")
            return sense_id
    used_ids = {stored_sense.id for stored_sense in action.senses}
    while sense.id in used_ids:
        sense = replace(sense, id=f"{sense.id}-new")
    action.add_shared_senses([sense])
    return sense.id


def _store_tag(action: AnnotatorAction, line_id: str, sense_id: str) -> None:
    action.label = "tag 1 line as a phrase"
    old_tag = action.read_tags([line_id])[line_id]
    action.set_tag(line_id, old_tag.replace_senses((sense_id,), TYPED))


def tag_phrase_sense(workspace: Workspace, line_id: str, sense_id: str, annotator: str) -> Change:
    """Tag the line with one of `list_phrase_senses`. The sense joins the entry, and stays if the tag is undone."""
    with record_action(workspace, annotator, line_ids=[line_id]) as action:
        candidates = _list_candidate_senses(action.db, _read_line(action.db, line_id))
        sense = next((candidate for candidate in candidates if candidate.id == sense_id), None)
        if sense is None:
            raise SensetagError(f"No phrase in the line {line_id!r} has the sense {sense_id!r}.")
        _store_tag(action, line_id, _ensure_entry_sense(action, sense))
    return action.change


def tag_new_phrase(workspace: Workspace, line_id: str, words: str, gloss: str, annotator: str) -> Change:
    """Tag the line with a new sense of a phrase. In a team, the sense awaits the lead's approval."""
    gloss = " ".join(gloss.split())
    if not words.strip() or not gloss:
        raise SensetagError("Give the phrase, and say what it means.")
    with record_action(workspace, annotator, line_ids=[line_id]) as action:
        headword, typed_word_class = split_lemma(words.strip())
        _, word_class = split_lemma(action.lemma)
        phrase = build_lemma_name(headword, typed_word_class or word_class, settings.get_project_language(action.db))
        if phrase == action.lemma or not find_phrase_spans(_read_line(action.db, line_id), phrase):
            raise SensetagError(
                f"“{format_phrase(phrase)}” is not a phrase of this line. "
                "Give the keyword and at least one other word of its sentence."
            )
        sense = build_phrase_sense(phrase, Sense(id=entry_editing.generate_sense_id(), gloss=gloss))
        entry_editing.require_unused_gloss(action, sense.gloss)
        entry_editing.append_sense(action, sense)
        _store_tag(action, line_id, sense.id)
    return action.change
