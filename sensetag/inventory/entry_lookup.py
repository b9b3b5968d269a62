"""Look up the entries of a project's lemmas in a dictionary that may spell some of them differently."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sensetag.inventory.dictionary import ProjectDictionary
from sensetag.inventory.methods.gloss_comparison import compute_spelling_similarity, normalize_gloss
from sensetag.records.lexicon import Sense, split_lemma
from sensetag.store.tables import sense_usage_queries

_MIN_SPELLING_SIMILARITY = 0.8


class LemmaEntries(NamedTuple):
    """A dictionary's entries for the project's lemmas."""

    rows_by_lemma: dict[str, list[Sense]]
    """The list is empty for a lemma that the dictionary lacks."""
    spelling_by_lemma: dict[str, str]
    """The dictionary's lemma for each project lemma that it spells differently."""


def _select_spelling(lemma: str, senses: Sequence[Sense], lemmas_by_gloss: Mapping[str, set[str]]) -> str | None:
    """Return the only dictionary lemma that shares a gloss with `senses`, and whose spelling resembles `lemma`."""
    headword, word_class = split_lemma(lemma)
    candidates: set[str] = set()
    for sense in senses:
        candidates.update(lemmas_by_gloss.get(normalize_gloss(sense.gloss), ()))
    spellings = []
    for candidate in candidates:
        candidate_headword, candidate_class = split_lemma(candidate)
        is_same_class = word_class == candidate_class or not word_class or not candidate_class
        if is_same_class and compute_spelling_similarity(headword, candidate_headword) >= _MIN_SPELLING_SIMILARITY:
            spellings.append(candidate)
    return spellings[0] if len(spellings) == 1 else None


def look_up_entries(dictionary: ProjectDictionary, senses_by_lemma: Mapping[str, Sequence[Sense]]) -> LemmaEntries:
    """Return the entry for each lemma in `senses_by_lemma`, which has the stored senses."""
    rows_by_lemma = {lemma: dictionary.get_senses(lemma) for lemma in senses_by_lemma}
    missing_lemmas = [lemma for lemma, rows in rows_by_lemma.items() if not rows]
    glosses: set[str] = set()
    for lemma in missing_lemmas:
        glosses.update(sense.gloss for sense in senses_by_lemma[lemma] if normalize_gloss(sense.gloss))
    if not glosses:
        return LemmaEntries(rows_by_lemma=rows_by_lemma, spelling_by_lemma={})

    lemmas_by_gloss = defaultdict(set)
    for dictionary_lemma, gloss in sense_usage_queries.list_lemmas_with_glosses(dictionary.db, glosses):
        lemmas_by_gloss[normalize_gloss(gloss)].add(dictionary_lemma)
    spelling_by_lemma = {}
    for lemma in missing_lemmas:
        if spelling := _select_spelling(lemma, senses_by_lemma[lemma], lemmas_by_gloss):
            spelling_by_lemma[lemma] = spelling
            rows_by_lemma[lemma] = dictionary.get_senses(spelling)
    return LemmaEntries(rows_by_lemma=rows_by_lemma, spelling_by_lemma=spelling_by_lemma)
