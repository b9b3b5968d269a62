"""Lemmas, word classes, senses and dictionaries."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sensetag.language.rules import UNDETERMINED, Language
from sensetag.records.formatting import format_count
from sensetag.records.table_options import ColumnRole

WORD_CLASSES = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}
"""The name of each word class, by its letter."""

SENSE_KEY_PATTERN = re.compile(r"(?P<headword>.+)%(?P<synset_type>[1-5]):\d\d:\d\d:.*")
SENSE_KEY_WORD_CLASSES = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
"""The word class letter, by the digit after the % in a WordNet sense key."""

UNASSIGNABLE = "U"
PROPER_NAME = "P"
NOT_THIS_LEMMA = "not-this-lemma"
ESCAPES = {UNASSIGNABLE: "No sense fits", PROPER_NAME: "Proper name", NOT_THIS_LEMMA: "Not this lemma"}
"""The label of each escape: an id that can replace a sense id in a tag of any lemma."""

# The values of `Sense.status`.
ACTIVE = "active"
PROPOSED = "proposed"
MERGED = "merged"
RETIRED = "retired"

SUPERSEDED = "superseded"
"""The `Sense.source` of a sense that a sense map merged into a sense of a new dictionary, whose text replaces it."""

_WORD_CLASS_BY_ALIAS = {
    **dict.fromkeys(("n", "nn", "noun", "nouns"), "n"),
    **dict.fromkeys(("v", "vb", "verb", "verbs"), "v"),
    **dict.fromkeys(("a", "j", "s", "adj", "adjective", "adjectives"), "a"),
    **dict.fromkeys(("r", "adv", "adverb", "adverbs"), "r"),
}
_BEFORE_CLASS_SUFFIX = re.compile(r"(?=\.[A-Za-z]+\s*$)")
"""The suffix is lowercased separately. Before `.n`, Unicode would not treat a Greek Σ as the end of its word."""
_MIN_MNEMONIC_LENGTH = 3
_MAX_MNEMONIC_HYPHENS = 3
"""Generated ids have more, as in kaikki.org's `en-bank-en-noun-QwErTyUi`."""

type SenseSuccessors = Mapping[str, str | None]
"""Maps a sense to the id of the sense that its tags count for, or to None if it is retired."""


def parse_word_class(name: str) -> str | None:
    """Return the letter of a word class name such as `Noun` or `adj.`, or None if `name` is unknown."""
    alias = name.strip().rstrip(".").lower()
    return _WORD_CLASS_BY_ALIAS.get(alias)


def build_lemma_name(headword: str, word_class: str = "", language: Language = UNDETERMINED) -> str:
    """Return the canonical name of a lemma: `Take place` and `v` give `take_place.v`."""
    headword = unicodedata.normalize("NFC", headword)
    parts = _BEFORE_CLASS_SUFFIX.split(headword) if "Σ" in headword else [headword]
    headword = "_".join("".join(map(language.lowercase, parts)).split())
    return f"{headword}.{word_class}" if word_class else headword


def build_lemma_key(lemma: str, language: Language = UNDETERMINED) -> str:
    """Return the name that `lemma` has in a corpus index: the canonical name of its match key."""
    if "Σ" in lemma:
        lemma = build_lemma_name(lemma, language=language)
    return "_".join(language.build_match_key(lemma).split())


def split_lemma(lemma: str) -> tuple[str, str]:
    """Return the headword and the word class letter, which is empty if `lemma` has none."""
    headword, _, word_class = lemma.rpartition(".")
    if headword and word_class in WORD_CLASSES:
        return headword, word_class
    return lemma, ""


def build_lemma_sort_key(lemma: str, language: Language) -> tuple[bytes, str]:
    """Return the key that orders lemmas by headword, in the alphabetical order of `language`, and then by class."""
    headword, _ = split_lemma(lemma)
    return language.build_sort_key(headword), lemma


def sort_lemmas(lemmas: Iterable[str], language: Language) -> list[str]:
    """Return `lemmas` in the alphabetical order of `language`."""
    return sorted(lemmas, key=lambda lemma: build_lemma_sort_key(lemma, language))


class LemmaCount(NamedTuple):
    """A lemma and its number of occurrences."""

    lemma: str
    frequency: int


@dataclass(frozen=True)
class Sense:
    """One sense of a lemma."""

    id: str
    gloss: str = ""
    examples: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    parent: str = ""
    """The id of the sense of which this is a subsense. Empty for a top-level sense."""
    source: str = "dictionary"
    """`dictionary`, `reworded` (edited since), `label` (an id that the dictionary lacks), `added` or `SUPERSEDED`."""
    status: str = ACTIVE
    """`ACTIVE`, `PROPOSED` (awaiting the lead's approval), `MERGED` or `RETIRED`. A sense is never deleted."""
    into: str = ""
    """The id of the sense that it was merged into."""
    author: str = ""
    """The annotator who proposed it. Empty once the lead has approved it."""
    identity: str = ""
    """What judgements and rules store. Unlike `id`, it never changes. It defaults to `id`."""

    def __post_init__(self) -> None:
        if not self.identity:
            object.__setattr__(self, "identity", self.id)

    @property
    def is_selectable(self) -> bool:
        """Whether the sense is neither merged nor retired."""
        return self.status in (ACTIVE, PROPOSED)

    @property
    def is_private(self) -> bool:
        """Whether the sense is visible only to its author and the lead."""
        return bool(self.author)

    @property
    def label(self) -> str:
        """A short display text: the mnemonic, synonyms, gloss or id, whichever is the first non-empty one."""
        return self.mnemonic or ", ".join(self.synonyms) or self.gloss or self.id

    @property
    def mnemonic(self) -> str:
        """The id if it resembles a word, and otherwise the empty string."""
        if len(self.id) < _MIN_MNEMONIC_LENGTH or self.id in ESCAPES or self.id.count("-") > _MAX_MNEMONIC_HYPHENS:
            return ""
        has_digit = any(map(str.isdigit, self.id))
        return "" if has_digit else self.id


def get_sense_identities(senses: Sequence[Sense]) -> dict[str, str]:
    """Return each sense's identity, by id."""
    return {sense.id: sense.identity for sense in senses}


def get_sense_ids(senses: Sequence[Sense]) -> dict[str, str]:
    """Return each sense's id, by identity."""
    return {sense.identity: sense.id for sense in senses}


def build_sense_identity(sense_id: str, gloss: str) -> str:
    """Return the identity of a sense that is added to an entry.

    Two copies of a project that add one id get the same identity only if they also give it the same gloss.
    """
    if not gloss:
        return sense_id
    digest = hashlib.blake2b(gloss.encode(errors="replace"), digest_size=4).hexdigest()
    return f"{sense_id}#{digest}"


def assign_unused_identities(new_senses: Sequence[Sense], stored_senses: Sequence[Sense]) -> list[Sense]:
    """Return `new_senses` with identities that none of `stored_senses` has."""
    used_identities = {sense.identity for sense in stored_senses}
    senses = []
    for sense in new_senses:
        identity = build_sense_identity(sense.id, sense.gloss)
        while identity in used_identities:
            identity += "#"
        used_identities.add(identity)
        senses.append(replace(sense, identity=identity))
    return senses


def resolve_sense_ids(senses: Sequence[Sense]) -> SenseSuccessors:
    """Return the current id for each *identity* that differs from it: a renumbered, merged or retired sense's."""
    merged_ids = resolve_merged_ids(senses)
    successors = {}
    for sense in senses:
        current_id = merged_ids.get(sense.id, sense.id)
        if current_id != sense.identity:
            successors[sense.identity] = current_id
    return successors


def resolve_merged_ids(senses: Sequence[Sense]) -> SenseSuccessors:
    """Return the id of the final successor of each merged or retired sense, by *id*.

    The successor is None if the chain of merges ends in a retired sense or is cyclic.
    """
    successors = {sense.id: sense.into or None for sense in senses if sense.status in (MERGED, RETIRED)}
    for sense_id, successor_id in successors.items():
        # An acyclic chain has at most this many links.
        for _ in range(len(successors)):
            if successor_id is None or successor_id not in successors:
                break
            successor_id = successors[successor_id]
        is_cyclic = successor_id in successors
        successors[sense_id] = None if is_cyclic else successor_id
    return successors


def extends_merge_target(sense: Sense) -> bool:
    """Return whether `sense` is merged, and its text is added to its target's.

    A merged proposal was never approved, and the target of a superseded sense already covers its meaning.
    """
    return sense.status == MERGED and not sense.is_private and sense.source != SUPERSEDED


def build_parent_map(senses: Sequence[Sense]) -> dict[str, str]:
    """Return the parent's id by sense id, for the senses that have a parent."""
    return {sense.id: sense.parent for sense in senses if sense.parent}


def find_root_sense(sense: str, parents: Mapping[str, str]) -> str:
    """Return the id of the root ancestor of `sense`. The root of a cycle is its smallest id."""
    path = [sense]
    while parent := parents.get(path[-1]):
        if parent in path:
            cycle = path[path.index(parent) :]
            return min(cycle)
        path.append(parent)
    return path[-1]


def list_selectable_senses(senses: Sequence[Sense], annotator: str | None = None) -> list[Sense]:
    """Return the active senses and those that `annotator` proposed. None includes every annotator's proposals."""
    selectable_senses = []
    for sense in senses:
        is_visible_proposal = sense.status == PROPOSED and annotator in (None, sense.author)
        if sense.status == ACTIVE or is_visible_proposal:
            selectable_senses.append(sense)
    return selectable_senses


@dataclass(frozen=True)
class DictionaryInfo:
    """The identity, source and size of a project's dictionary."""

    name: str
    version: str
    wordnet: str = ""
    """A wordnet's source: `wordnet`, `wn:ID` or a path. Empty for a table, which is stored in the project."""
    notes: tuple[str, ...] = ()
    """Messages from reading the dictionary."""
    language: str = ""
    lemmas: int = 0
    """The number of lemmas."""
    senses: int = 0
    """The number of senses."""
    stamp: str = ""
    """A fingerprint of the wordnet's files at the time of conversion."""
    numbered: bool = False
    """Whether the senses were numbered sequentially because the file had no ids."""
    encoding: str = ""
    """The encoding that the user named, with which a wordnet is converted again."""
    columns: tuple[ColumnRole, ...] = ()
    """The role of every column of a table, if the user assigned any. They apply to its next version."""
    has_header: bool = True
    """Whether the table of `columns` has a header row."""

    @property
    def title(self) -> str:
        """The name and version."""
        return f"{self.name} {self.version}".strip()

    @property
    def summary(self) -> str:
        """The title, language and size as a message for the user."""
        language_suffix = f" ({self.language})" if self.language else ""
        lemmas_text = format_count(self.lemmas, "lemma")
        senses_text = format_count(self.senses, "sense")
        return f"{self.title}{language_suffix}: {lemmas_text}, {senses_text}."
