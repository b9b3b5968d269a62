"""The result of attaching sources to a project."""

from dataclasses import dataclass, field
from enum import StrEnum

from sensetag.inventory.records import DictionaryChanges
from sensetag.records.text.locations import LineLocationReport


@dataclass
class AttachReport:
    """What attaching sources did to the work that the project already had."""

    senses: DictionaryChanges | None = None
    """None if no dictionary was attached."""
    lines: LineLocationReport | None = None
    """How many drawn lines were found in the corpus. None if no corpus was attached."""
    notes: list[str] = field(default_factory=list)
    """Messages from reading the frequency list."""
    coverage: DictionaryCoverage | None = None
    """None unless the project has a dictionary, and a corpus or a frequency list."""

    @property
    def warning(self) -> str:
        """The warning of `coverage`, or the empty string."""
        return self.coverage.warning if self.coverage else ""


class CoverageCause(StrEnum):
    """Why few of a dictionary's lemmas occur in a corpus."""

    SCRIPT = "script"
    UNSEGMENTED = "unsegmented"
    WORD_CLASSES = "word-classes"
    MARKS = "marks"
    LANGUAGE = "language"
    NO_LEMMAS = "no-lemmas"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class DictionaryCoverage:
    """How many of the dictionary's lemmas occur in the project's corpus or frequency list."""

    lemma_count: int
    found_count: int
    cause: CoverageCause | None = None
    """The likely cause if few are found, and otherwise None."""
    missing_examples: tuple[str, ...] = ()
    """Some lemmas that are not found, if there is a `cause`."""
    warning: str = ""
    """The counts, examples, cause and remedy as a message for the user. It is empty if nothing is wrong."""
