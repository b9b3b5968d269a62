"""Find the dictionary's entries for the phrases that a lemma can be part of."""

import re
from collections import defaultdict
from collections.abc import Iterable

from sqlite_utils import Database

from sensetag.inventory.dictionary import open_dictionary
from sensetag.language.segmentation import has_unspaced_letters
from sensetag.records.lexicon import Sense, split_lemma
from sensetag.store.tables import sense_table


def _list_component_words(lemma: str) -> list[str]:
    """Return the words of a multiword. For a single verb, return its suffixes, since its prefix may be separable."""
    headword, word_class = split_lemma(lemma)
    if "_" in headword:
        return headword.split("_")
    if word_class == "v":
        return [headword[start:] for start in range(1, len(headword))]
    return []


def read_phrase_entries(db: Database, lemmas: Iterable[str]) -> dict[str, list[Sense]]:
    """Return the senses of each dictionary lemma that contains a word of one of `lemmas`.

    A multiword's words are all required. In a script without spaces, any longer headword that contains the lemma
    counts. In a pack, the dictionary holds only these entries.
    """
    word_sets_by_first_word = defaultdict(list)
    for lemma in lemmas:
        headword, _ = split_lemma(lemma)
        words = headword.split("_")
        word_sets_by_first_word[words[0]].append(set(words))

    unspaced_words = [re.escape(word) for word in word_sets_by_first_word if has_unspaced_letters(word)]
    unspaced_pattern = re.compile("|".join(f"{word}[^.]|.{word}" for word in unspaced_words))

    # For one lemma, SQLite discards almost all of the dictionary several times faster than the loop does.
    substring = next(iter(word_sets_by_first_word)) if len(word_sets_by_first_word) == 1 else ""
    entries = {}
    with open_dictionary(db) as dictionary:
        for phrase in sense_table.list_dictionary_lemmas(dictionary.db, substring):
            phrase_words = _list_component_words(phrase)
            word_sets = [word_set for word in phrase_words for word_set in word_sets_by_first_word.get(word, ())]
            is_compound = bool(unspaced_words and unspaced_pattern.search(phrase))
            if is_compound or any(word_set.issubset(phrase_words) for word_set in word_sets):
                entries[phrase] = dictionary.get_senses(phrase)
    return entries
