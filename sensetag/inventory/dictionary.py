"""Load and query the project's dictionary, whether it is a table, a Senseval dictionary or a wordnet."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.inventory import wordnets
from sensetag.inventory.methods import entry_merging
from sensetag.language.hebrew import spell_hebrew_in_full
from sensetag.progress import Progress, ignore_progress
from sensetag.project.workspace import Workspace, list_lemma_candidates, select_unique_lemma
from sensetag.records.entries.entry_text import combine_merged_senses
from sensetag.records.lexicon import (
    ESCAPES,
    WORD_CLASSES,
    DictionaryInfo,
    Sense,
    assign_unused_identities,
    build_lemma_key,
    build_lemma_name,
    list_selectable_senses,
    split_lemma,
)
from sensetag.store import settings
from sensetag.store.tables import sample_table, sense_table

_CLASS_SUFFIXES = {f".{word_class}" for word_class in WORD_CLASSES}


@dataclass
class ProjectDictionary:
    """Read access to the `dictionary` table of a project or of a converted wordnet.

    An entry without a word class applies to every class of its headword. A lemma without a word class has the
    senses of all its headword's entries. A lemma without optional marks has the senses of every marked spelling.
    """

    db: Database

    @cached_property
    def _spellings_by_key(self) -> dict[str, list[str]]:
        """The dictionary's lemmas that have optional marks, by each name that they can have in a corpus."""
        spellings_by_key = defaultdict(list)
        for lemma in sense_table.list_non_ascii_dictionary_lemmas(self.db):
            for key in dict.fromkeys([build_lemma_key(lemma), build_lemma_key(spell_hebrew_in_full(lemma))]):
                if key != lemma:
                    spellings_by_key[key].append(lemma)
        return dict(spellings_by_key)

    def _read_entry(self, lemma: str) -> list[Sense]:
        senses = sense_table.get_lemma_senses(self.db, lemma, "dictionary")
        if senses and lemma.isascii():
            return senses
        entries = {lemma: senses} if senses else {}
        for spelling in self._spellings_by_key.get(lemma, ()):
            entries[spelling] = sense_table.get_lemma_senses(self.db, spelling, "dictionary")
        return entry_merging.merge_homographs(lemma, entries)

    def find_entries(self, lemma_input: str) -> dict[str, list[Sense]]:
        """Return the senses of each dictionary lemma that `lemma_input` can denote."""
        entries: dict[str, list[Sense]] = {}
        for lemma in list_lemma_candidates(lemma_input):
            # A lemma with marks denotes only its own entry, if it has one.
            is_same_spelling = all(split_lemma(lemma)[0] == split_lemma(other)[0] for other in entries)
            if is_same_spelling and (senses := self._read_entry(lemma)):
                entries[lemma] = senses
        return entries

    def get_senses(self, lemma: str) -> list[Sense]:
        """Return the senses of the entry for `lemma` or, if it has none, of all the entries that it can denote."""
        if senses := self._read_entry(lemma):
            return senses
        return entry_merging.concatenate_entries(self.find_entries(lemma))

    def get_sense_counts(self) -> dict[str, int]:
        """Return the number of senses of each lemma, under its own spelling and under those without marks."""
        written_counts = sense_table.count_dictionary_senses(self.db)
        sense_counts = dict(written_counts)
        for key, spellings in self._spellings_by_key.items():
            is_ambiguous = len(spellings) > 1 or key in written_counts
            sense_counts[key] = len(self._read_entry(key)) if is_ambiguous else written_counts[spellings[0]]
        return sense_counts

    def list_spellings(self, lemma: str) -> list[str]:
        """Return the dictionary's lemmas with optional marks that `lemma` stands for."""
        return self._spellings_by_key.get(lemma, [])


def normalize_sense_counts(sense_counts: Mapping[str, int], has_word_classes: bool) -> dict[str, int]:
    """Return `sense_counts` keyed by the lemmas of a corpus with or without word classes (`has_word_classes`).

    With classes, a bare headword's count applies to each class that has no count. Without classes, a headword's
    count is that of its bare entry or, if it has none, the sum over its classes.
    """
    if has_word_classes and all(lemma[-2:] in _CLASS_SUFFIXES and len(lemma) > 2 for lemma in sense_counts):
        return dict(sense_counts)

    normalized_counts = Counter[str]()
    for lemma, sense_count in sense_counts.items():
        headword, word_class = split_lemma(lemma)
        if not has_word_classes:
            if not word_class or headword not in sense_counts:
                normalized_counts[headword] += sense_count
        elif word_class:
            normalized_counts[lemma] += sense_count
        else:
            for class_letter in WORD_CLASSES:
                suffixed_lemma = f"{headword}.{class_letter}"
                if suffixed_lemma not in sense_counts:
                    normalized_counts[suffixed_lemma] += sense_count
    return normalized_counts


def get_dictionary_info(db: Database) -> DictionaryInfo | None:
    """Return the metadata of the project's dictionary, or None if it has no dictionary."""
    return settings.DICTIONARY.get_value(db)


@contextmanager
def open_dictionary(db: Database, progress: Progress = ignore_progress) -> Iterator[ProjectDictionary]:
    """Open the dictionary of the project in `db`. It is empty if the project has none."""
    dictionary_info = get_dictionary_info(db)
    if dictionary_info and dictionary_info.wordnet:
        with wordnets.open_wordnet(dictionary_info, progress) as wordnet_db:
            yield ProjectDictionary(wordnet_db)
    else:
        yield ProjectDictionary(db)


def add_label_senses(db: Database, lemma: str, sense_ids: Iterable[str]) -> bool:
    """Add a sense to `lemma` for each of `sense_ids` that is neither stored nor an escape.

    Return whether any sense was added.
    """
    stored_senses = sense_table.get_lemma_senses(db, lemma)
    stored_ids = {sense.id for sense in stored_senses}
    new_ids = set(sense_ids).difference(stored_ids, ESCAPES)
    if not new_ids:
        return False
    # Sorting by length first puts numeric ids in numeric order.
    sorted_ids = sorted(new_ids, key=lambda sense_id: (len(sense_id), sense_id))
    label_senses = [Sense(id=sense_id, source="label") for sense_id in sorted_ids]
    sense_table.save_senses(db, [(lemma, stored_senses + assign_unused_identities(label_senses, stored_senses))])
    return True


def look_up_senses(workspace: Workspace, lemma_input: str) -> list[Sense]:
    """Return the senses of the project lemma that `lemma_input` denotes, or else of the dictionary lemma.

    Raise `SensetagError` if `lemma_input` is ambiguous or matches no lemma.
    """
    with workspace.read_transaction() as db:
        lemma_input = build_lemma_name(lemma_input, language=settings.get_project_language(db))
        project_lemmas = sample_table.filter_existing_lemmas(db, list_lemma_candidates(lemma_input))
        if lemma := select_unique_lemma(lemma_input, project_lemmas):
            senses = combine_merged_senses(sense_table.get_lemma_senses(db, lemma))
            return list_selectable_senses(senses)
        with open_dictionary(db) as dictionary:
            entries = dictionary.find_entries(lemma_input)
    if lemma := select_unique_lemma(lemma_input, list(entries)):
        return entries[lemma]
    raise SensetagError(
        f"{build_lemma_name(lemma_input)} is in neither the project nor its dictionary. Check the spelling."
    )
