"""An open project file, and the resolution of user-typed lemma and annotator names."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.language.rules import UNDETERMINED, Language
from sensetag.progress import Progress, ignore_progress
from sensetag.records.lexicon import WORD_CLASSES, build_lemma_key, build_lemma_name, split_lemma
from sensetag.records.roles import Role, get_role
from sensetag.store import settings
from sensetag.store.database import ProjectStore
from sensetag.store.tables import annotator_table, sample_table


class Workspace(ProjectStore):
    """An open project file with an in-memory cache."""

    def __init__(self, path: Path, create: bool = False) -> None:
        super().__init__(path, create)
        self.cache: dict[object, Any] = {}
        """Values that are expensive to compute from the file. Each key identifies the file state that it is for."""


def _list_lemma_spellings(query: str, language: Language) -> list[str]:
    """Return the canonical name of `query` and, if it differs, the name without optional marks."""
    return list(dict.fromkeys([build_lemma_name(query, language=language), build_lemma_key(query, language)]))


def list_lemma_candidates(query: str, language: Language = UNDETERMINED) -> list[str]:
    """Return the lemmas that `query` may refer to, starting with its normalised form."""
    candidates = []
    for lemma in _list_lemma_spellings(query, language):
        headword, word_class = split_lemma(lemma)
        if word_class:
            candidates += [lemma, headword]
        else:
            candidates += [lemma, *(f"{lemma}.{letter}" for letter in WORD_CLASSES)]
    return candidates


def select_unique_lemma(query: str, candidates: list[str], language: Language = UNDETERMINED) -> str | None:
    """Return the exact match for `query`, or else the only candidate, or None if there are no `candidates`.

    Raises:
        SensetagError: If there are several candidates and no exact match.
    """
    for lemma in _list_lemma_spellings(query, language):
        if lemma in candidates:
            return lemma
    if len(candidates) > 1:
        raise SensetagError(f"{query} could be {' or '.join(sorted(candidates))}. Say which.")
    return candidates[0] if candidates else None


def resolve_lemma(db: Database, query: str) -> str:
    """Return the project's lemma that `query` refers to. Raise `SensetagError` unless there is exactly one."""
    language = settings.get_project_language(db)
    candidates = sample_table.filter_existing_lemmas(db, list_lemma_candidates(query, language))
    lemma = select_unique_lemma(query, candidates, language)
    if lemma is None:
        raise SensetagError(f"{query} is not in this project. `sensetag status` lists the lemmas that are.")
    return lemma


def normalize_annotator_name(name: str) -> str:
    """Return `name` in NFC, with single spaces. Raise `SensetagError` if it is blank."""
    normalized_name = " ".join(unicodedata.normalize("NFC", name).split())
    if not normalized_name:
        raise SensetagError("An annotator needs a name.")
    return normalized_name


def resolve_annotator(db: Database, name: str) -> str:
    """Return the existing annotator or role that matches `name` case-insensitively, or else `name` normalised."""
    normalized_name = normalize_annotator_name(name)
    for existing_name in (*annotator_table.get_identities(db), *Role):
        if existing_name.casefold() == normalized_name.casefold():
            return existing_name
    return normalized_name


def resolve_existing_annotator(db: Database, name: str | None) -> str | None:
    """Resolve `name`, rejecting an unknown one: in a report it would look like an annotator with no work."""
    if name is None:
        return None
    annotator = resolve_annotator(db, name)
    annotators = annotator_table.list_annotators(db)
    if annotator not in annotators and get_role(annotator) is None:
        annotator_list = ", ".join(annotators) or "none yet"
        raise SensetagError(f"Nobody here is called {annotator}. The annotators are: {annotator_list}.")
    return annotator


def resolve_unreserved_annotator(db: Database, name: str) -> str:
    """Resolve `name`, rejecting the reserved name of a role."""
    annotator = resolve_annotator(db, name)
    if get_role(annotator):
        raise SensetagError(f"{annotator} is not a name that an annotator can have.")
    return annotator


def require_lead(db: Database) -> None:
    """Raise `SensetagError` if the file is an annotator's pack."""
    if owner := settings.PACK_OWNER.get_value(db):
        raise SensetagError(f"This is {owner}'s pack. That is done in the lead's project file.")


def resolve_authorized_annotator(db: Database, name: str) -> str:
    """Resolve `name`. A pack accepts only its owner, because merging it imports no other annotator's work."""
    annotator = resolve_annotator(db, name)
    owner = settings.PACK_OWNER.get_value(db)
    if owner and annotator != owner:
        raise SensetagError(f"This is {owner}'s pack, so work in it is {owner}'s. Ask the lead for one of your own.")
    return annotator


def map_over_lemmas[Result](
    workspace: Workspace,
    read_lemma: Callable[[Database, str], Result],
    lemmas: Iterable[str] | None = None,
    progress: Progress = ignore_progress,
) -> Iterator[Result]:
    """Apply `read_lemma` to `lemmas`, by default those in the sample, in batched read transactions."""
    with workspace.read_transaction() as db:
        cell_by_lemma = sample_table.get_cell_by_lemma(db)
        if lemmas is None:
            lemmas = sorted(cell_by_lemma)
        resolved_lemmas = []
        for lemma in lemmas:
            if lemma in cell_by_lemma:
                resolved_lemmas.append(lemma)
            else:
                resolved_lemmas.append(resolve_lemma(db, lemma))
    return workspace.read_in_batches(read_lemma, resolved_lemmas, progress, "Counting senses")
