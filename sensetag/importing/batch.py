"""The options and the content of one import."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from sensetag.files.sources import FileName
from sensetag.records.answers import AnswerRow, SenseMap
from sensetag.records.lexicon import Sense
from sensetag.records.table_options import TableOptions
from sensetag.records.tags import ImportedLabel, StandoffLine
from sensetag.records.text.lines import Line

DEFAULT_ANNOTATOR = "imported"
_FORMAT_SUFFIXES = re.compile(r"(\.(data|gold|key|xml|txt|csv|tsv|xlsx|jsonl|parquet|conllup?|cupt|xmi|gz|xz))+$")

type EntriesByLemma = Mapping[str, Sequence[Sense]]


class ImportRequest(NamedTuple):
    """The files and options of one import. A `format` of None is detected from each file."""

    files: Sequence[FileName]
    annotator: str | None = None
    """The annotator of the labels that name none."""
    keys: Sequence[FileName] = ()
    sense_maps: Sequence[FileName] = ()
    lemma: str | None = None
    """The lemma of the lines whose file names none."""
    format: str | None = None
    options: TableOptions = TableOptions()
    replace: bool = False
    """Whether a label may replace the same annotator's earlier imported tag."""
    independent: bool = False
    """Whether to import the labels that repeat this project's own tags, instead of recognizing an export."""
    language: str | None = None
    """The tag that becomes the project's language."""


@dataclass
class ImportedFile:
    """The properties of one file of lines, or of one key."""

    name: str
    """The path, with forward slashes."""
    default_annotator: str = DEFAULT_ANNOTATOR
    id_prefix: str = ""
    """The data set's name and a full stop, if the format states the name."""
    aliases: dict[str, str] = field(default_factory=dict)
    """The line id by the id that a key would use."""
    standoff_lines: list[StandoffLine] = field(default_factory=list)
    key_rows: list[AnswerRow] = field(default_factory=list)
    has_export_layout: bool = False
    has_raw_labels: bool = False
    has_changed_ids: bool = False
    """Whether any of its lines is stored under another id than the file's."""
    has_unnamed_labels: bool = False
    """Whether the import chose the annotator of any of its labels."""
    has_project_sense_ids: bool = False
    """Whether its labels have already been converted to the project's current sense ids."""

    @property
    def is_key(self) -> bool:
        """Whether the file has labels for lines that it does not contain."""
        return bool(self.key_rows)

    @property
    def base_name(self) -> str:
        """The name without its directory, for messages."""
        return PurePosixPath(self.name).name

    @property
    def directory(self) -> PurePosixPath:
        """The directory or archive that contains the file."""
        return PurePosixPath(self.name).parent

    @property
    def stem(self) -> str:
        """`base_name` without format suffixes. A data file and its key usually have the same."""
        return _FORMAT_SUFFIXES.sub("", self.base_name) or self.base_name


@dataclass
class ImportBatch:
    """The combined content of an import's files.

    Until `line_ids.assign_line_ids` has run, a line id is unique only within its file.
    """

    request: ImportRequest
    files: dict[str, ImportedFile] = field(default_factory=dict)
    """By name."""
    lines: list[Line] = field(default_factory=list)
    file_name_by_line: dict[Line, str] = field(default_factory=dict)
    labels: list[ImportedLabel] = field(default_factory=list)
    entries_by_file: dict[str, EntriesByLemma] = field(default_factory=dict)
    sense_map_by_file: dict[str, SenseMap] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add_line(self, file_name: str, line: Line) -> None:
        """Append `line`, which was read from `file_name`."""
        self.lines.append(line)
        self.file_name_by_line[line] = file_name

    def group_lines_by_file(self) -> dict[str, list[Line]]:
        """Return `lines` by file name."""
        lines_by_file: dict[str, list[Line]] = {}
        for line in self.lines:
            lines_by_file.setdefault(self.file_name_by_line[line], []).append(line)
        return lines_by_file
