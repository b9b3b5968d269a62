"""Export formats and options, and the input of the export writers."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sensetag.errors import SensetagError
from sensetag.records.gold import DEFAULT_SPLIT_PERCENTAGES, PARTITIONS, GoldLemma, GoldTag
from sensetag.records.text.lines import Line
from sensetag.records.text.locations import MovedLine
from sensetag.records.text.tagsets import TagSet

type GoldLines = list[tuple[GoldTag, Line]]


class ExportFormat(NamedTuple):
    """The description of an export format."""

    title: str
    description: str
    supports_standoff: bool = True
    """Whether the format can omit the corpus text."""


EXPORT_FORMATS = {
    "senseval": ExportFormat(
        title="Senseval lexical sample", description="XML, key, sense map and dictionary for the official scorer"
    ),
    "unified": ExportFormat(title="Unified all-words", description="The XML and key that most neural systems read"),
    "jsonl": ExportFormat(title="JSON Lines", description="An object per line, for Hugging Face datasets"),
    "parquet": ExportFormat(title="Parquet", description="The same as a table, and much smaller"),
    "csv": ExportFormat(title="CSV", description="The line table"),
    "xlsx": ExportFormat(title="Excel", description="The line table, as a workbook"),
    "conllu": ExportFormat(title="CoNLL-U", description="Tokens, with the sense in MISC", supports_standoff=False),
    "wic": ExportFormat(title="WiC pairs", description="Pairs of uses: half with the same sense, half without"),
    "cas": ExportFormat(
        title="UIMA CAS", description="For INCEpTION: a document per lemma, and a type system", supports_standoff=False
    ),
}


def _normalize_split(split: Iterable[float] | bool | None) -> tuple[float, ...] | None:
    """Return `split` as three floats, or None for no split. True selects `DEFAULT_SPLIT_PERCENTAGES`."""
    if not split:
        return None
    if split is True:
        return DEFAULT_SPLIT_PERCENTAGES
    proportions = tuple(map(float, split))
    is_in_range = all(0 <= proportion < math.inf for proportion in proportions)
    if len(proportions) != len(PARTITIONS) or not is_in_range or not any(proportions):
        split_text = ",".join(f"{proportion:g}" for proportion in proportions)
        raise SensetagError(
            f"Invalid split {split_text}: expected three shares, for train, dev and test, such as 80,10,10."
        )
    return proportions


@dataclass(frozen=True)
class ExportOptions:
    """The options that all export formats accept."""

    release: str | None = None
    """The name of a frozen release to export instead of the current gold standard."""
    policy: str | None = None
    """A key of `POLICIES` that overrides the project's policy."""
    raw: bool = False
    """Add a file of every annotator's labels, including those on lines that are not gold."""
    coarse: bool = False
    """Replace each sense with its root ancestor."""
    split: tuple[float, float, float] | None = None
    """The relative sizes of train, dev and test."""
    seed: int = 1
    """The random seed for the split and for WiC pairs."""
    standoff: bool = False
    """Omit the corpus text and the glosses, and identify each line by its document and token position."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "split", _normalize_split(self.split))


class ExportPartition(NamedTuple):
    """The content of one output file."""

    name: str
    """`train`, `dev` or `test`. Empty if the export is not split."""
    gold_lemmas: list[GoldLemma]
    """The lemmas of the whole export."""
    select_gold_tags: Callable[[GoldLemma], list[GoldTag]]
    """Returns those of a lemma's tags that belong to this partition."""
    read_lines: Callable[[str], Mapping[str, Line]]
    """Reads a lemma's lines from the project, keyed by line id."""
    metadata: Mapping[str, Any]
    """The gold standard's metadata, as JSON values."""
    metadata_fields: list[str]
    """The names of the document metadata fields in the whole export."""
    tagsets: Sequence[TagSet]
    options: ExportOptions
    moved_lines: Mapping[str, MovedLine | None]
    """For a stand-off export, the lines that the corpus has elsewhere than where they were drawn, or lacks (None)."""
    has_span_fields: bool = True
    """False for a release frozen in project format 2, whose bytes must not change. Its keywords have one span."""

    @property
    def language(self) -> str:
        """The language of the exported text."""
        return self.metadata["language"]

    def iter_lemmas(self) -> Iterator[tuple[GoldLemma, GoldLines]]:
        """Yield each lemma that has tags in this partition, with those tags and their lines."""
        for gold_lemma in self.gold_lemmas:
            if tags := self.select_gold_tags(gold_lemma):
                line_by_id = self.read_lines(gold_lemma.lemma)
                yield gold_lemma, [(tag, line_by_id[tag.id]) for tag in tags]

    def iter_lines(self) -> Iterator[tuple[GoldTag, Line]]:
        """Yield each tag in this partition with its line, grouped by lemma."""
        for _, gold_lines in self.iter_lemmas():
            yield from gold_lines


class ExportedFile(NamedTuple):
    """The stored description of one data file of an export."""

    name: str
    partition: str | None
    """`train`, `dev`, `test` or `labels`. Empty if the export is not split, and None for a file of senses."""
    sha256: str
    tag_digest: str | None
    """The digest of the line ids and senses in its partition. None for a file of senses."""


class ExportRecord(NamedTuple):
    """The stored description of one export."""

    format: str
    release: str | None
    policy: str
    is_coarse: bool
    split: tuple[float, float, float] | None
    seed: int
    tag_digest: str
    """The digest of the line ids and gold senses of all partitions together."""
    files: tuple[ExportedFile, ...]
    tags_key: str = ""
    """The key of its stored `ExportedTags`, which exports of the same gold standard share."""
    instances_key: str = ""
    """The key of its stored `ExportedInstance` list. It is empty unless the files have Senseval instance ids."""


class ExportedInstance(NamedTuple):
    """The line that a Senseval instance id denoted. Another copy may give the line another id, or its id to another."""

    id: str
    lemma: str
    line_id: str
    fingerprint: str


class ExportedTags(NamedTuple):
    """The gold standard of one export, with the ids that its files have."""

    senses_by_line_id: Mapping[str, tuple[str, ...]]
    identities_by_lemma: Mapping[str, Mapping[str, str]]
    """Each sense's identity, by lemma and exported sense id."""
