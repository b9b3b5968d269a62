"""Compare a project's dictionary with its corpus or frequency list."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc
from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.frequency import FrequencyList
from sensetag.index.subcorpus import Subcorpus
from sensetag.inventory import dictionary
from sensetag.language.arrays import build_match_key_array
from sensetag.language.rules import get_language
from sensetag.project.corpus_link import open_project_index
from sensetag.project.workspace import Workspace, list_lemma_candidates
from sensetag.setup.methods.coverage_causes import CoverageEvidence, assess_coverage
from sensetag.setup.records import DictionaryCoverage
from sensetag.store import settings
from sensetag.store.tables import sample_table, sense_table

_MAX_CORPUS_LEMMAS = 200_000
_MAX_SAMPLED_TYPES = 10_000


def _list_missing_lemmas(
    project_dictionary: dictionary.ProjectDictionary, lemmas: Collection[str], found_lemmas: Collection[str]
) -> list[str]:
    """Return those of the dictionary's `lemmas` that none of the corpus's `found_lemmas` stands for."""
    matched_lemmas = set()
    for found_lemma in found_lemmas:
        for lemma in list_lemma_candidates(found_lemma):
            matched_lemmas.update([lemma, *project_dictionary.list_spellings(lemma)])
    return [lemma for lemma in lemmas if lemma not in matched_lemmas]


def _is_lemmatised(index: CorpusIndex) -> bool:
    """Return whether any of a sample of the types has a lemma that differs from its word."""
    type_count = len(index.type_counts)
    types = np.arange(0, type_count, 1 + type_count // _MAX_SAMPLED_TYPES)
    words = build_match_key_array(index.get_attribute("word").get_type_values(types), index.language)
    lemmas = build_match_key_array(index.get_attribute("lemma").get_type_values(types), index.language)
    return pc.any(pc.not_equal(words, lemmas)).as_py()


def _add_corpus_evidence(evidence: CoverageEvidence, index: CorpusIndex) -> CoverageEvidence:
    other_entries = FrequencyList.from_counts(
        index.get_attribute("entry").values, index.entry_counts * ~index.content_word_mask
    )
    return replace(
        evidence,
        corpus_lemmas=Subcorpus(index).build_frequency_list().lemmas[:_MAX_CORPUS_LEMMAS].to_pylist(),
        other_entries=other_entries.lemmas[:_MAX_CORPUS_LEMMAS].to_pylist(),
        is_lemmatised=_is_lemmatised(index),
        has_keyed_entries=index.has_keyed_entries,
    )


def _describe_casing_mismatch(db: Database, index: CorpusIndex) -> str:
    """Return a warning if the index's lemmas were put in lower case by the rules of another language."""
    language = settings.get_project_language(db)
    if not language.has_special_casing or (index.language.has_special_casing and index.has_keyed_entries):
        return ""
    return (
        f"The corpus was not indexed with {language.name}'s rules for capital letters, so some capitalised words are "
        f"counted as other lemmas. Index it again with the language {language.tag}."
    )


def compute_dictionary_coverage(workspace: Workspace) -> DictionaryCoverage | None:
    """Return the coverage, or None if the project lacks a dictionary, or has neither a frequency list nor an index."""
    with workspace.read_transaction() as db:
        dictionary_info = dictionary.get_dictionary_info(db)
        if dictionary_info is None:
            return None
        frequencies = sample_table.get_lemma_attributes(db, "frequency")
        try:
            index = None if frequencies else open_project_index(workspace, db)
        except SensetagError:
            return None
        found_lemmas = {entry.lemma for entry in sample_table.get_lexicon_entries(db)}
        with dictionary.open_dictionary(db) as project_dictionary:
            lemmas = list(sense_table.count_dictionary_senses(project_dictionary.db))
            missing_lemmas = _list_missing_lemmas(project_dictionary, lemmas, found_lemmas)
        evidence = CoverageEvidence(
            dictionary_lemmas=lemmas,
            missing_lemmas=missing_lemmas,
            found_lemmas=found_lemmas,
            corpus_lemmas=sorted(frequencies, key=frequencies.__getitem__, reverse=True),
            dictionary_language=get_language(dictionary_info.language),
            corpus_language=settings.get_project_language(db),
        )
        if index is None:
            return assess_coverage(evidence)
        casing_warning = _describe_casing_mismatch(db, index)
    coverage = assess_coverage(_add_corpus_evidence(evidence, index))
    return replace(coverage, warning=f"{coverage.warning} {casing_warning}".strip())
