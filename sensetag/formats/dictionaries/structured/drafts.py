"""Entries as a reader finds them, before they are grouped by lemma and their senses get ids."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sensetag.formats.common.read_context import ReadContext
from sensetag.language.rules import get_language
from sensetag.records.entries.omissions import OmissionLog
from sensetag.records.formatting import format_truncated_list
from sensetag.records.lexicon import build_lemma_name

READING_STAGE = "Reading the dictionary"


class SenseDraft(NamedTuple):
    """A sense with its subsenses."""

    gloss: str
    id: str = ""
    """An id that does not depend on the sense's position."""
    number: str = ""
    """Its number or letter among its siblings, as printed."""
    word_class: str | None = ""
    """A class letter, "" if it is not known, or None for a class other than noun, verb, adjective and adverb."""
    examples: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    subsenses: tuple[SenseDraft, ...] = ()


class EntryDraft(NamedTuple):
    """One entry, or one homograph of it."""

    headword: str
    senses: tuple[SenseDraft, ...]
    homograph: str = ""
    variants: tuple[str, ...] = ()
    """Other spellings of `headword`."""


class DraftContext:
    """The state of reading one structured dictionary: the caller's options, and what the reader reports."""

    def __init__(self, read_context: ReadContext) -> None:
        self.requested_language = read_context.language
        self.companion_source = read_context.companion_source
        self.bad_rows = read_context.bad_rows
        self.progress = read_context.progress
        self.language = ""
        """The language of the headwords that were read."""
        self.notes: list[str] = []
        self.omissions = OmissionLog()
        self.unknown_labels = Counter[str]()
        """The part-of-speech labels that were not recognized."""
        self._read_context = read_context

    def build_headword_key(self, headword: str) -> str:
        """Return the lemma name of `headword` without a class, by the case rules of the dictionary's language."""
        return build_lemma_name(headword, language=get_language(self.language or self.requested_language))

    def limit_entries[T](self, entries: Iterable[T]) -> Iterator[T]:
        """Yield all `entries`, or as many as a preview needs."""
        for entry_index, entry in enumerate(entries):
            if entry_index == self._read_context.max_entry_count:
                self._read_context.is_truncated = True
                return
            yield entry

    def describe_empty_result(self) -> str:
        """Return the problem with a dictionary from which no sense was read."""
        return " ".join(["has no senses of nouns, verbs, adjectives or adverbs.", *self.omissions.list_notes()])

    def list_notes(self) -> list[str]:
        """Return the messages for the user, except those of `bad_rows`."""
        notes = [*self.notes, *self.omissions.list_notes()]
        if self.unknown_labels:
            labels = format_truncated_list([repr(label) for label, _ in self.unknown_labels.most_common()], 10)
            notes.append(f"These parts of speech were not recognized, so their senses serve every class: {labels}.")
        return notes
