"""Additions to a dictionary entry: missing senses, and the lead's guidelines."""

from dataclasses import replace

from sensetag.annotation.actions import AnnotatorAction, record_action
from sensetag.errors import SensetagError
from sensetag.inventory import dictionary
from sensetag.project.workspace import Workspace, require_lead, resolve_lemma
from sensetag.records.lexicon import ESCAPES, PROPOSED, RETIRED, Sense, assign_unused_identities, list_selectable_senses
from sensetag.records.tags import Change
from sensetag.store import settings
from sensetag.store.tables import annotator_table, judgement_table, sample_table

_ID_SUFFIX_LENGTH = 12


def generate_sense_id() -> str:
    """Return an id for an added sense that is unique across machines."""
    return f"new-{judgement_table.generate_unique_id()[:_ID_SUFFIX_LENGTH]}"


def require_unused_gloss(action: AnnotatorAction, gloss: str) -> None:
    """Raise `SensetagError` if a sense that the annotator can choose has the non-empty `gloss`."""
    existing_glosses = {sense.gloss for sense in list_selectable_senses(action.senses, action.annotator)}
    if gloss and gloss in existing_glosses:
        raise SensetagError(f"{action.lemma} already has that sense: the gloss {gloss!r} is in use.")


def create_sense(action: AnnotatorAction, gloss: str, name: str) -> Sense:
    """Return a new sense for the lemma of `action`. The caller inserts it into `action.senses`.

    Its id is unique across machines, except that in a project with no dictionary a non-empty `name` is the id.

    Raises:
        SensetagError: Both `gloss` and `name` are blank, or the gloss or the id is in use.
    """
    gloss = " ".join(gloss.split())
    name = " ".join(name.split())
    if not gloss and not name:
        raise SensetagError("Say what the sense means.")
    if name and dictionary.get_dictionary_info(action.db) is None:
        sense_id = name
        source = "label"
    else:
        sense_id = generate_sense_id()
        source = "added"

    require_unused_gloss(action, gloss)
    # In a pack, only the lead may have retired the sense that has the id.
    can_reuse_id = not settings.PACK_OWNER.get_value(action.db)
    used_ids = {sense.id for sense in action.senses if sense.status != RETIRED or not can_reuse_id}
    if sense_id in ESCAPES or sense_id in used_ids:
        raise SensetagError(f"{action.lemma} already has that sense: the id {sense_id!r} is in use.")

    sense = Sense(id=sense_id, gloss=gloss, synonyms=(name,) if name else (), source=source)
    if source == "added":
        return sense
    # A retired sense with this name and gloss is the same sense, so its tags count again.
    for retired_sense in action.senses:
        if (retired_sense.id, retired_sense.gloss) == (sense_id, gloss):
            action.senses.remove(retired_sense)
            return replace(sense, identity=retired_sense.identity)
    [sense] = assign_unused_identities([sense], action.senses)
    return sense


def _is_team_project(action: AnnotatorAction) -> bool:
    """Return whether the project is a pack or has an annotator other than `action.annotator`."""
    if settings.PACK_OWNER.get_value(action.db):
        return True
    return any(annotator != action.annotator for annotator in annotator_table.list_annotators(action.db))


def append_sense(action: AnnotatorAction, sense: Sense) -> None:
    """Append `sense` to the entry. In a team it is `PROPOSED`: its author can use it, and it awaits the lead."""
    if sense.source == "added" and action.role is None and _is_team_project(action):
        sense = replace(sense, status=PROPOSED, author=action.annotator)
    action.senses.append(sense)


def add_sense(workspace: Workspace, lemma: str, gloss: str, name: str, annotator: str) -> Change:
    """Append a new sense to the entry of `lemma`."""
    with record_action(workspace, annotator, lemma=lemma) as action:
        append_sense(action, create_sense(action, gloss, name))
        action.label = "add a sense"
    return action.change


def get_guidelines(workspace: Workspace, lemma: str | None) -> str:
    """Return the guidelines for `lemma` or, if it is None, for the whole project."""
    with workspace.read_transaction() as db:
        if lemma:
            return sample_table.get_lemma_guidelines(db, resolve_lemma(db, lemma))
        return settings.GUIDELINES.get_value(db)


def set_guidelines(workspace: Workspace, text: str, lemma: str | None) -> None:
    """Store `text` as the guidelines for `lemma` or, if it is None, for the whole project. Only the lead may."""
    with workspace.write_transaction() as db:
        require_lead(db)
        if lemma:
            sample_table.save_lemma_guidelines(db, resolve_lemma(db, lemma), text.strip())
        else:
            settings.GUIDELINES.set_value(db, text.strip())
