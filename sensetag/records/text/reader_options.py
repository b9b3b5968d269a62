"""The options of corpus readers, the format that they detect, and the preview of their output."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sensetag.language.rules import get_language
from sensetag.records.text.lines import Document

NLTK_TAGGER = "nltk"
NO_TAGGER = "none"
CORPUS_FORMATS = {
    "vertical": "Vertical",
    "conllu": "CoNLL-U",
    "bnc": "BNC XML",
    "tei": "TEI",
    "semcor": "SemCor",
    "unified": "Unified WSD XML",
    "tagged": "word/TAG text",
    "table": "Table of texts",
    "jsonl": "JSON Lines",
    "numbered": "Numbered lines",
    "html": "HTML",
    "pdf": "PDF",
    "text": "Plain text",
}
"""The title of each corpus format."""


@dataclass(frozen=True)
class ReaderOptions:
    """Reader options. A field set to None is detected from the file's content."""

    language: str = "en"
    format: str | None = None
    """A key of `CORPUS_FORMATS`."""
    encoding: str | None = None
    columns: Sequence[str] | None = None
    """The attribute in each column of a vertical file, such as `word`, `pos` or `lemma`. `-` skips a column."""
    document: str | None = None
    """The name of the structure that delimits documents in a vertical file."""
    sentence: str | None = None
    """The name of the structure that delimits sentences in a vertical file."""
    text_column: str | None = None
    """The column of a table, or the field of JSON records, that contains the text."""
    tagger: str | None = None
    """For plain text: `NLTK_TAGGER`, `NO_TAGGER`, or a spaCy pipeline's name or directory."""
    tags: Mapping[str, str] = field(default_factory=dict)
    """The user's mapping from part-of-speech tags to keys of `tagsets.CLASS_NAMES`."""
    skip_bad_rows: bool = False
    """Whether to skip and report a row or a file that cannot be read, instead of refusing the corpus."""

    @property
    def language_code(self) -> str:
        """The code by which taggers know `language`: `en-GB` gives `en`, and `cmn` gives `zh`."""
        return get_language(self.language).macrolanguage


@dataclass
class DetectedFormat:
    """The options and problems that the readers detected in a corpus."""

    notes: list[str] = field(default_factory=list)
    """Messages for the user."""
    detected_options: dict[str, str] = field(default_factory=dict)
    """The first value used for each applicable field of `ReaderOptions`."""
    missing_packages: dict[str, str] = field(default_factory=dict)
    """The title of each data package whose absence degraded the processing of plain text, by package name."""
    seen_structures: set[str] = field(default_factory=set)
    """The structure names from the options that occurred in the files."""

    def record_options(self, **options: str) -> None:
        """Add `options` to `detected_options`. An option that is already recorded keeps its value."""
        self.detected_options = options | self.detected_options


class Paragraph(NamedTuple):
    """Running text that has not been tokenised. A sentence never spans two paragraphs."""

    text: str
    """The text as written. Any white space at its end separates it from the next paragraph."""
    document: Document | None = None
    """The document that starts at this paragraph, if any."""
    is_continued: bool = False
    """Whether the next paragraph is the rest of this one, which was too long."""

    @property
    def separated_text(self) -> str:
        """The text, with a space added if nothing else would separate it from the next paragraph."""
        if self.is_continued or not self.text or self.text[-1].isspace():
            return self.text
        return f"{self.text} "
