"""Identify a dictionary's senses in the same way in every copy, whichever edition each copy has attached."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from sqlite_utils import Database

from sensetag.records.lexicon import Sense, assign_unused_identities
from sensetag.store.tables import version_table

_DICTIONARY_KIND = "dictionary"
_DIGEST_BYTES = 6


def _build_gloss_key(gloss: str) -> str:
    """Return a key that is equal for glosses that differ only in letter case, punctuation and spacing."""
    characters = unicodedata.normalize("NFKC", gloss).casefold()
    return "".join(character for character in characters if unicodedata.category(character)[0] not in "CPZ")


class SenseIdentifier:
    """Gives a sense the id that its gloss had in the project's first dictionary, or else a digest of the gloss."""

    def __init__(self, db: Database) -> None:
        self._db = db

    @cached_property
    def _versions(self) -> list[version_table.Version]:
        return version_table.get_versions(self._db, _DICTIONARY_KIND, [""]).get("", [])

    @cached_property
    def _first_rows_by_lemma(self) -> dict[str, list[tuple[str, str]]]:
        """The (id, gloss) pairs of the first dictionary. It is empty for a wordnet, whose rows are not stored."""
        rows_by_lemma = defaultdict(list)
        root_versions = [version for version in self._versions if not version.replaces]
        if len(root_versions) == 1 and (value := version_table.read_value(self._db, root_versions[0])):
            for lemma, _, sense_id, gloss, *_ in value["rows"]:
                rows_by_lemma[lemma].append((sense_id, gloss))
        return dict(rows_by_lemma)

    def _build_identity(self, lemma: str, gloss_key: str) -> str:
        first_rows = self._first_rows_by_lemma.get(lemma, ())
        first_ids = [sense_id for sense_id, gloss in first_rows if _build_gloss_key(gloss) == gloss_key]
        if len(first_ids) == 1:
            return first_ids[0]
        return "#" + hashlib.blake2b(gloss_key.encode(errors="replace"), digest_size=_DIGEST_BYTES).hexdigest()

    def identify_senses(self, lemma: str, senses: Sequence[Sense], stored_senses: Sequence[Sense]) -> list[Sense]:
        """Return `senses`, with new identities for those that come from a later dictionary and are not yet stored."""
        identified_senses = list(senses)
        if not stored_senses:
            if not any(version.replaces for version in self._versions):
                return identified_senses
            if all(sense.identity == sense.id for sense in senses):
                # Another copy may have taken these ids from an earlier dictionary.
                identified_senses = assign_unused_identities(senses, [])

        stored_identities = {sense.identity for sense in stored_senses}
        for index, sense in enumerate(identified_senses):
            if sense.source != "dictionary" or sense.identity in stored_identities or not self._first_rows_by_lemma:
                continue
            gloss_keys = [_build_gloss_key(other_sense.gloss) for other_sense in identified_senses]
            identity = self._build_identity(lemma, gloss_keys[index])
            is_unused = all(other_sense.identity != identity for other_sense in (*stored_senses, *identified_senses))
            if is_unused and gloss_keys[index] and gloss_keys.count(gloss_keys[index]) == 1:
                identified_senses[index] = replace(sense, identity=identity)
        return identified_senses
