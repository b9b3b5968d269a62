"""Build and load the lexicon: the lemmas that can be sampled, with their frequencies and sense counts."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.multiwords import UseDefinition, find_lemma_hits, find_unconfirmed_hits
from sensetag.index.subcorpus import Subcorpus
from sensetag.inventory.dictionary import ProjectDictionary, normalize_sense_counts, open_dictionary
from sensetag.progress import Progress, ignore_progress
from sensetag.project.corpus_link import open_project_index
from sensetag.project.workspace import Workspace
from sensetag.records.lexicon import build_lemma_key, split_lemma
from sensetag.records.sampling import LexiconEntry
from sensetag.records.scheme import NO_LEVEL
from sensetag.sampling.methods.grid_filling import Lexicon
from sensetag.store import settings
from sensetag.store.tables import judgement_table, sample_table

type _FieldConditions = tuple[tuple[str, str], ...]

_NOUN_WITH_ARTICLE = re.compile(r"(the|a)_.*\.n")
"""A lexicon of adjacent words omits such lemmas as `the_city.n`."""


def _load_sense_counts(db: Database, has_word_classes: bool, dictionary: ProjectDictionary) -> dict[str, int]:
    """Return the sense count of each lemma in the dictionary or, if there is none, in the polysemy source.

    If the project has both, the counts come from the polysemy source, and a lemma that it omits has 0.
    """
    dictionary_counts = dictionary.get_sense_counts()
    polysemy_counts = Counter(sample_table.get_lemma_attributes(db, "polysemy"))
    for lemma, sense_count in list(polysemy_counts.items()):
        if not lemma.isascii() and (key := build_lemma_key(lemma)) != lemma:
            polysemy_counts[key] += sense_count
    if not dictionary_counts or not polysemy_counts:
        return normalize_sense_counts(dictionary_counts or polysemy_counts, has_word_classes)
    dictionary_lemmas = normalize_sense_counts(dictionary_counts, has_word_classes)
    sense_counts = normalize_sense_counts(polysemy_counts, has_word_classes)
    return {lemma: sense_counts.get(lemma, 0) for lemma in dictionary_lemmas}


def _build_entries(frequencies: Mapping[str, int], sense_counts: Mapping[str, int]) -> list[LexiconEntry]:
    """Return an entry for each lemma in both mappings, or for each in `frequencies` if `sense_counts` is empty."""
    return [
        LexiconEntry(lemma, frequency, sense_counts.get(lemma, 0))
        for lemma, frequency in frequencies.items()
        if lemma in sense_counts or not sense_counts
    ]


def rebuild_lexicon(
    db: Database, frequencies: Mapping[str, int], has_word_classes: bool, dictionary: ProjectDictionary
) -> None:
    """Replace the stored lexicon with one built from a frequency list.

    `has_word_classes` is whether the lemmas in `frequencies` have a class suffix, as in `bank.n`.
    """
    sense_counts = _load_sense_counts(db, has_word_classes, dictionary)
    sample_table.replace_lexicon(db, _build_entries(frequencies, sense_counts))
    if settings.CORPUS.get_value(db):
        settings.REQUIRES_EVIDENCE.set_value(db, True)
    invalidate_lexicon_cache(db)


def get_use_definition(db: Database) -> UseDefinition:
    """Return the definition with which the stored lexicon was counted."""
    if settings.REQUIRES_EVIDENCE.get_value(db):
        return UseDefinition.EVIDENCE
    if settings.COUNTS_MULTIWORDS.get_value(db):
        return UseDefinition.ADJACENT_WORDS
    return UseDefinition.SINGLE_TOKENS


def _matches_stored_lexicon(
    db: Database, corpus: Subcorpus, sense_counts: Mapping[str, int], has_word_classes: bool
) -> bool:
    """Return whether the stored lexicon equals the one that `corpus` gives under the project's definition."""
    definition = get_use_definition(db)
    frequencies = corpus.count_lemma_frequencies(list(sense_counts), definition=definition)
    if not frequencies:
        frequencies = dict(corpus.build_frequency_list(not has_word_classes, definition))
    entries = _build_entries(frequencies, sense_counts)
    differences = set(entries) ^ set(sample_table.get_lexicon_entries(db))
    return all(_NOUN_WITH_ARTICLE.fullmatch(entry.lemma) for entry in differences)


def rebuild_lexicon_from_corpus(
    db: Database, index: CorpusIndex, dictionary: ProjectDictionary, progress: Progress = ignore_progress
) -> None:
    """Replace the stored lexicon with one counted in the corpus at `index`.

    A project whose sample was drawn under an earlier `UseDefinition` keeps its lexicon while its sources are unchanged.
    Recounting would move the band boundaries, and therefore change the inclusion probabilities.
    """
    has_word_classes = bool(index.manifest["tagset"])
    corpus = Subcorpus(index)
    sense_counts = _load_sense_counts(db, has_word_classes, dictionary)
    if index.has_keyed_entries:
        # A spelling with optional marks would count the same tokens as its key.
        sense_counts = {
            lemma: count for lemma, count in sense_counts.items() if lemma.isascii() or lemma == build_lemma_key(lemma)
        }

    has_sample = bool(sample_table.get_sampling_rounds(db))
    has_earlier_sample = has_sample and get_use_definition(db) is not UseDefinition.EVIDENCE
    if has_earlier_sample and _matches_stored_lexicon(db, corpus, sense_counts, has_word_classes):
        return

    if sense_counts:
        frequencies = corpus.count_lemma_frequencies(list(sense_counts), progress)
    else:
        frequencies = dict(corpus.build_frequency_list())
    sample_table.replace_lexicon(db, _build_entries(frequencies, sense_counts))
    settings.COUNTS_MULTIWORDS.set_value(db, bool(sense_counts))
    settings.REQUIRES_EVIDENCE.set_value(db, True)
    invalidate_lexicon_cache(db)


def build_unconfirmed_entries(workspace: Workspace, db: Database, lemmas: Iterable[str]) -> list[LexiconEntry]:
    """Return an entry for each of the dictionary's multiwords among `lemmas` that has only unconfirmed strings.

    The lexicon lacks these, so they are never drawn at random, but they can be pinned.
    """
    multiwords = [lemma for lemma in lemmas if "_" in lemma]
    if not multiwords or not settings.CORPUS.get_value(db):
        return []
    index = open_project_index(workspace, db)
    entries = []
    with open_dictionary(db, ignore_progress) as dictionary:
        for lemma in multiwords:
            senses = dictionary.get_senses(lemma)
            if not senses or find_lemma_hits(index, lemma).hit_count:
                continue
            if string_count := find_unconfirmed_hits(index, lemma).hit_count:
                entries.append(LexiconEntry(lemma, string_count, len(senses)))
    return entries


def list_multiwords(workspace: Workspace) -> list[str]:
    """Return the multiword lemmas of the lexicon, such as `take_place.v`."""
    with workspace.read_transaction() as db:
        entries = sample_table.get_lexicon_entries(db)
    return [entry.lemma for entry in entries if "_" in entry.lemma]


def invalidate_lexicon_cache(db: Database) -> None:
    """Store a new revision id, so that `load_lexicon` reloads the lexicon."""
    settings.LEXICON_REVISION.set_value(db, judgement_table.generate_unique_id())


def _recount_in_subcorpus(db: Database, subcorpus: Subcorpus, entries: list[LexiconEntry]) -> list[LexiconEntry]:
    """Return the `entries` that occur in `subcorpus`, with their frequencies there."""
    lemmas = [entry.lemma for entry in entries]
    frequencies = subcorpus.count_lemma_frequencies(lemmas, definition=get_use_definition(db))
    return [entry._replace(frequency=frequencies[entry.lemma]) for entry in entries if entry.lemma in frequencies]


def _assign_levels(entries: list[LexiconEntry], level_by_lemma: Mapping[str, str]) -> list[LexiconEntry]:
    """Return `entries` with the further axis's level of each lemma, or else of its headword."""
    entries_with_levels = []
    for entry in entries:
        level = level_by_lemma.get(entry.lemma)
        if not level:
            headword, _ = split_lemma(entry.lemma)
            level = level_by_lemma.get(headword, NO_LEVEL)
        entries_with_levels.append(entry._replace(level=level))
    return entries_with_levels


def load_lexicon(workspace: Workspace, db: Database, where: _FieldConditions = ()) -> Lexicon:
    """Return the lexicon, counted in the subcorpus that the (field, value) pairs in `where` select.

    The last result is cached in `workspace`, because the grid is refilled after every edit to the scheme.
    Raise `SensetagError` if the project has neither a corpus nor a frequency list.
    """
    revision = settings.LEXICON_REVISION.get_value(db)
    if revision is None:
        raise SensetagError("The grid needs a corpus or a frequency list. Add one (File menu, or `sensetag attach`).")
    cache_key = (revision, where)
    cached_lexicon = workspace.cache.get(cache_key)
    if cached_lexicon is not None:
        return cached_lexicon

    entries = sample_table.get_lexicon_entries(db)
    if where:
        subcorpus = Subcorpus(open_project_index(workspace, db), where)
        entries = _recount_in_subcorpus(db, subcorpus, entries)
    if level_by_lemma := sample_table.get_lemma_attributes(db, "level"):
        entries = _assign_levels(entries, level_by_lemma)
    lexicon = Lexicon(entries)
    workspace.cache = {cache_key: lexicon}
    return lexicon
