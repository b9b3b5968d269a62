"""A wordnet in the WN-LMF data model, before its conversion to a dictionary."""

from dataclasses import dataclass, field
from typing import NamedTuple


class WordnetInfo(NamedTuple):
    """The metadata of one wordnet in a file, a directory or wn's database."""

    id: str
    name: str
    version: str = ""
    language: str = ""
    extends: str = ""
    """The id of the base wordnet, if this one is an extension."""
    requires: tuple[str, ...] = ()
    """The ids of the wordnets whose synsets this one depends on."""

    @property
    def title(self) -> str:
        """The name, version and language."""
        title = f"{self.name} {self.version}".strip()
        if self.language:
            title += f" ({self.language})"
        return title


class WordSense(NamedTuple):
    """A link between a lexical entry and a synset."""

    entry: str
    """A key of `Wordnet.entries`."""
    id: str
    synset: str
    """A key of `Wordnet.synsets`."""
    number: int = 0
    """Its position among the senses of all its lemma's entries, or 0 if the wordnet does not specify it."""
    identifier: str = ""
    """An external identifier, such as a sense key."""
    examples: tuple[str, ...] = ()


class Synset(NamedTuple):
    """A concept that one or more senses share."""

    ili: str = ""
    """Its id in the Interlingual Index."""
    gloss: str = ""
    examples: tuple[str, ...] = ()
    hypernym: str = ""
    """The id of its hypernym synset."""
    members: tuple[str, ...] = ()
    """The ids of its senses, or of their entries, in order. Empty if the wordnet does not specify an order."""


@dataclass
class Wordnet:
    """The entries, senses and synsets of one wordnet."""

    entries: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The written form and part of speech, by entry id."""
    senses: list[WordSense] = field(default_factory=list)
    synsets: dict[str, Synset] = field(default_factory=dict)
    """The synsets by id."""
    index_by_entry: dict[str, str] = field(default_factory=dict)
    """The normalized form of each entry that has one."""
    gloss_by_sense: dict[str, str] = field(default_factory=dict)
    """The definitions that were written for one sense of a synset, by sense id."""
    other_form_count: int = 0
    """The number of inflected and variant forms, which are not lemmas."""
