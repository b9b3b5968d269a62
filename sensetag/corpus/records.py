"""Records that only the corpus feature returns: previews and collocates."""

from typing import NamedTuple

from sensetag.project.methods.corpus_language import detect_sample_language
from sensetag.records.formatting import format_count
from sensetag.records.text.lines import Document
from sensetag.records.text.reader_options import CORPUS_FORMATS


class PreviewToken(NamedTuple):
    """One token in a corpus preview."""

    word: str
    tag: str
    word_class: str
    """A key of `tagsets.CLASS_NAMES`."""
    lemma: str


class PreviewLine(NamedTuple):
    """One sentence in a corpus preview."""

    document: Document
    text: str
    tokens: list[PreviewToken]

    @property
    def about(self) -> str:
        """The document's id and metadata, on one line."""
        fields = {"Document": self.document.id, **self.document.metadata}
        description = " · ".join(f"{name}: {value}" for name, value in fields.items())
        return description.replace("\n", " ")


class PreviewTag(NamedTuple):
    """One part-of-speech tag in a corpus preview."""

    tag: str
    tokens: int
    """The number of previewed tokens that have the tag."""
    word_class: str
    """A key of `tagsets.CLASS_NAMES`."""
    examples: list[str]
    """Words that have the tag."""


class CorpusPreviewResult(NamedTuple):
    """The start of a corpus, as the indexer would read it."""

    files: int
    """The number of files in the corpus."""
    choices: dict[str, str]
    """`format`, `encoding` and whichever of `columns`, `document`, `sentence`, `text_column` and `tagger` apply."""
    tagset: str
    """The name of the detected tag set. Empty if none fits."""
    lines: list[PreviewLine]
    tags: list[PreviewTag]
    """The tags in the first several thousand tokens, by descending frequency."""
    notes: list[str]
    """Messages for the user."""
    missing: dict[str, str]
    """The title of each missing data package that would improve plain text, by the name `download_data` takes."""
    tag_classes: dict[str, str]
    """The user's mapping from tags to word classes, after parsing."""

    def detect_language(self) -> str:
        """Return the language of the previewed lines: `und` if it is only known not to be English, or "" if unknown."""
        return detect_sample_language([token.word for line in self.lines for token in line.tokens])

    @property
    def summary(self) -> str:
        """The format, the number of files and the detected options, on one line."""
        format_title = CORPUS_FORMATS[self.choices["format"]]
        phrases = [format_title, format_count(self.files, "file")]
        options = {**self.choices, "tags": self.tagset}
        for name, value in options.items():
            if value and name != "format":
                phrases.append(f"{name.replace('_', ' ')}: {value}")
        return " · ".join(phrases)


DEFAULT_WINDOW_TOKENS = 5


MAX_WINDOW_TOKENS = 50


class Collocate(NamedTuple):
    """A lemma that occurs near the hits of a query."""

    lemma: str
    count: int  # type: ignore[assignment]
    """The number of its occurrences in the hits' windows."""
    frequency: int
    """The number of its occurrences in the corpus or subcorpus."""
    log_dice: float
