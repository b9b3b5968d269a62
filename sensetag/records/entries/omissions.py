"""Count what a dictionary's reader leaves out, so that the user is told."""

from collections import Counter, defaultdict
from enum import Enum

from sensetag.records.formatting import format_truncated_list

_MAX_EXAMPLE_COUNT = 3


class Omission(Enum):
    """A kind of omitted item: its singular, its plural and the reason."""

    OTHER_LANGUAGE = ("entry", "entries", "in other languages")
    OTHER_CLASS = ("sense", "senses", "of words other than nouns, verbs, adjectives and adverbs")
    NO_SENSE = ("entry", "entries", "with no sense")
    EMPTY_SENSE = ("sense", "senses", "with no definition, translation or example")
    DUPLICATE = ("entry", "entries", "identical to another")
    DELETED = ("entry", "entries", "marked as deleted")
    INFLECTED_FORM = ("sense", "senses", "whose definition only names an inflected form or a misspelling")
    REDIRECT = ("redirect", "redirects", "to other pages")
    QUOTATION = ("quotation", "quotations", "of senses that have enough examples")
    OTHER_WRITING_SYSTEM = ("entry", "entries", "with no headword in that writing system")
    OTHER_FORM = ("inflected or variant form", "inflected or variant forms", "of lemmas")
    NO_WORD = ("sense", "senses", "with no word, or with a placeholder for a lexical gap")


class OmissionLog:
    """The count and the first examples of each kind of omitted item."""

    def __init__(self) -> None:
        self._counts = Counter[Omission]()
        self._examples: defaultdict[Omission, list[str]] = defaultdict(list)

    def add_items(self, omission: Omission, example: str = "", item_count: int = 1) -> None:
        """Count `item_count` omitted items. `example` is their headword or language."""
        self._counts[omission] += item_count
        examples = self._examples[omission]
        # One more than is shown, so that the list ends in an ellipsis.
        if example and len(examples) <= _MAX_EXAMPLE_COUNT and example not in examples:
            examples.append(example)

    def list_notes(self) -> list[str]:
        """Return a sentence for each kind that has omitted items."""
        notes = []
        for omission in Omission:
            if item_count := self._counts[omission]:
                singular, plural, reason = omission.value
                note = f"Left out {item_count:,} {singular if item_count == 1 else plural} {reason}"
                if examples := self._examples[omission]:
                    note += f" ({format_truncated_list(examples, _MAX_EXAMPLE_COUNT)})"
                notes.append(f"{note}.")
        return notes
