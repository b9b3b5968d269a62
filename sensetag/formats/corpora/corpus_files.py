"""Read all the files of a corpus: skip documentation, apply metadata tables, and run each file's reader."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import NamedTuple

from sensetag.errors import BadFileError, InputError, SensetagError
from sensetag.files.sources import InputFile
from sensetag.files.workers import WorkerPool
from sensetag.formats.common.workbooks import is_workbook
from sensetag.formats.corpora import text_table
from sensetag.formats.corpora.corpus_items import CorpusItem
from sensetag.formats.corpora.documents import html_files
from sensetag.formats.corpora.format_readers import READERS, CorpusFormat, detect_format
from sensetag.formats.corpora.omissions import OmissionLog
from sensetag.formats.corpora.rows import json_texts
from sensetag.formats.corpora.unsupported_formats import UnsupportedFormat
from sensetag.formats.dictionaries import frequency_list
from sensetag.progress import Progress
from sensetag.records.formatting import format_truncated_list, validate_choice
from sensetag.records.text.lines import Document
from sensetag.records.text.reader_options import CORPUS_FORMATS, DetectedFormat, Paragraph, ReaderOptions
from sensetag.records.text.tokens import TokenBlock

_PAGE_FORMATS = (CorpusFormat.HTML, CorpusFormat.PDF)
_UNTAGGED_FORMATS = (CorpusFormat.TABLE, CorpusFormat.TEXT, CorpusFormat.JSONL, CorpusFormat.NUMBERED, *_PAGE_FORMATS)
_FORMATS_WITH_OWN_DOCUMENTS = (CorpusFormat.BNC, CorpusFormat.TEI, CorpusFormat.UNIFIED, *_UNTAGGED_FORMATS)
"""The formats whose readers always start a document before the first token."""
_TEXT_PROPORTION_OF_PAGES = 0.05
"""The assumed proportion of an HTML or PDF file's bytes that are text."""
_PAGE_RESOURCE_DIRECTORY = re.compile(r"(?P<page_name>.+)(_files|\.fld|-Dateien|_fichiers|_archivos|_bestanden)")
"""Browsers and Word save a page's images, styles and frames in such a directory."""
_DOCUMENTATION_NAME = re.compile(r"(readme|licen[cs]e)([._-]|$)|(copying|install|contents|notice|source|cats)(\.|$)")
_DATA_SUFFIXES = (".vrt", ".vert", ".conllu", ".xml", ".jsonl", ".parquet", ".csv", ".tsv", ".xlsx", ".key")
_MAX_SAMPLED_FILES = 200
_MAX_BLANK_FILE_BYTES = 1000
_PROGRESS_STAGE = "Reading the corpus"


def is_documentation_file(source: InputFile) -> bool:
    """Return whether `source` is a README or similar file that was found in a directory, not named by the user.

    A data suffix overrides the name: `notice.csv` may hold the lines of a lemma.
    """
    name = source.path.name.lower()
    return not source.is_explicit and bool(_DOCUMENTATION_NAME.match(name)) and not name.endswith(_DATA_SUFFIXES)


@dataclass
class _ReadSummary:
    """What one pass over the files has to report in its notes."""

    unknown_file_names: list[str] = field(default_factory=list)
    untagged_file_names: list[str] = field(default_factory=list)
    blank_file_names: list[str] = field(default_factory=list)
    names_by_unsupported_format: dict[UnsupportedFormat, list[str]] = field(default_factory=dict)
    non_unicode_files: list[InputFile] = field(default_factory=list)
    has_plain_text: bool = False
    examined_file_count: int = 0


class _FileContext(NamedTuple):
    """What applies to all the items of one file, including those of its jobs."""

    metadata: dict[str, str]
    """Default metadata for the documents that paragraphs start."""
    is_skippable: bool
    """Whether the corpus has other files, so that an error in this one need not stop it."""


def _run_reader(context: _FileContext, read_items: Callable[[], Iterable[CorpusItem]]) -> Iterator[CorpusItem]:
    """Yield the result of `read_items` with `context` applied. A skippable file's error becomes its last item."""
    try:
        for item in read_items():
            if isinstance(item, partial):
                yield partial(_run_reader, context, item)  # type: ignore[misc]
            elif context.metadata and isinstance(item, Paragraph) and item.document:
                metadata = {**context.metadata, **item.document.metadata}
                yield item._replace(document=item.document._replace(metadata=metadata))
            else:
                yield item
    except InputError as error:
        if not context.is_skippable:
            raise
        yield BadFileError(error.file, error.problem, error.line)


def _find_page_resources(files: Sequence[InputFile]) -> set[str]:
    """Return the names of the files in the resource directory of one of the saved web pages in `files`."""
    page_paths = {source.path.with_suffix("") for source in files if html_files.has_html_suffix(source)}
    resource_names = set()
    for source in files if page_paths else ():
        directory = source.path.parent
        match = _PAGE_RESOURCE_DIRECTORY.fullmatch(directory.name)
        if match and not source.is_explicit and directory.parent / match["page_name"] in page_paths:
            resource_names.add(source.name)
    return resource_names


class CorpusFileReader:
    """Reads `files` according to `options`, and records detected options and notes in `detected_format`."""

    def __init__(self, files: Sequence[InputFile], options: ReaderOptions, detected_format: DetectedFormat) -> None:
        if options.format:
            validate_choice("corpus format", options.format, CORPUS_FORMATS)
        self._options = options
        self._detected_format = detected_format
        self._metadata_by_file_name: dict[str, dict[str, str]] = {}
        self._documentation_names = [source.path.name for source in files if is_documentation_file(source)]
        self._resource_names = _find_page_resources(files)
        self._summary = _ReadSummary()
        self._is_finished = False
        self._omission_log = OmissionLog(options.skip_bad_rows)
        self.files: list[InputFile] = []
        """The files that may hold text: all but documentation, metadata tables and the resources of web pages."""
        for source in files:
            if source.name in self._resource_names:
                continue
            file_metadata = self._read_file_metadata(source, len(files))
            for name, metadata in file_metadata.items():
                self._metadata_by_file_name.setdefault(str(source.path.parent / name), {}).update(metadata)
                self._metadata_by_file_name.setdefault(name, metadata)
            if not file_metadata and not is_documentation_file(source):
                self.files.append(source)
        self._has_several_directories = len({source.path.parent for source in self.files}) > 1

    def read_items(self, pool: WorkerPool, progress: Progress) -> Iterator[TokenBlock | Paragraph]:
        """Yield `TokenBlock`s, and `Paragraph`s that are yet to be tagged. The readers' jobs run in `pool`."""
        yield from self._omission_log.filter_items(pool.iter_results(self._read_files(progress)))
        self._validate_structure_names()
        self._add_summary_notes()
        self._is_finished = True

    def add_preview_notes(self) -> None:
        """Add the notes that are known when a preview stops `read_items` early. Some more files are examined."""
        if self._is_finished:
            return
        for source in self.files[self._summary.examined_file_count :][:_MAX_SAMPLED_FILES]:
            with suppress(InputError):
                self._select_format(source)
            source.clear_head_cache()
        previous_note_count = len(self._detected_format.notes)
        self._add_summary_notes()
        if len(self._detected_format.notes) > previous_note_count:
            self._detected_format.notes[-1] += " The preview counts only the start of the corpus."

    def _read_files(self, progress: Progress) -> Iterator[CorpusItem]:
        completed_bytes = 0
        total_bytes = max(1, sum(source.size for source in self.files))
        for source in self.files:
            progress(_PROGRESS_STAGE, completed_bytes / total_bytes)
            reported_bytes = None
            for item in self._read_file(source):
                if source.bytes_read != reported_bytes:
                    reported_bytes = source.bytes_read
                    progress(_PROGRESS_STAGE, (completed_bytes + reported_bytes) / total_bytes)
                yield item
            source.clear_head_cache()
            completed_bytes += source.size

    def _read_file_metadata(self, source: InputFile, file_count: int) -> dict[str, dict[str, str]]:
        """Return the metadata that `source` holds about other files, by file name.

        NLTK's corpora list each file's genre in `cats.txt`. Other corpora use a table.
        """
        if source.path.name == "cats.txt" and not source.is_explicit:
            rows = (line.split() for line in source.read_decoded_text().splitlines())
            return {row[0]: {"genre": row[1]} for row in rows if len(row) > 1}
        if file_count == 1 or self._options.format == CorpusFormat.TABLE or self._options.text_column:
            return {}
        file_metadata = text_table.read_file_metadata(source)
        source.clear_head_cache()
        return file_metadata

    def _select_format(self, source: InputFile) -> CorpusFormat | None:
        """Return the format in which to read `source`, or None to skip it. Add a skipped file to the summary."""
        summary = self._summary
        summary.examined_file_count += 1
        if not source.head_bytes.strip() or (source.size <= _MAX_BLANK_FILE_BYTES and not source.head_lines):
            summary.blank_file_names.append(source.path.name)
            return None
        corpus_format = detect_format(source, self._options)
        if isinstance(corpus_format, UnsupportedFormat):
            if source.is_explicit:
                raise InputError(source.name, corpus_format.problem)
            general_format = corpus_format._replace(detail="")
            summary.names_by_unsupported_format.setdefault(general_format, []).append(source.path.name)
            return None
        if corpus_format is None:
            if source.is_explicit:
                problem = "is in no known corpus format. Save it as plain text, or specify the format (--format)."
                raise InputError(source.name, problem)
            summary.unknown_file_names.append(source.path.name)
            return None
        if self._options.format:
            return corpus_format
        if len(self.files) == 1 and frequency_list.is_bnc_frequency_list(source):
            raise InputError(source.name, "is a frequency list, not a corpus. Pass it as one (--frequencies).")
        if source.is_explicit:
            return corpus_format
        if corpus_format in _UNTAGGED_FORMATS and self._is_mainly_tagged:
            summary.untagged_file_names.append(source.path.name)
            return None
        is_json = corpus_format == CorpusFormat.JSONL
        if is_json and len(self.files) > 1 and not json_texts.has_text_field(source, self._options):
            summary.unknown_file_names.append(source.path.name)
            return None
        return corpus_format

    @cached_property
    def _is_mainly_tagged(self) -> bool:
        """Whether most text in a sample of the files is tagged. Plain text is then the tagger's input, or notes."""
        tagged_bytes = 0
        untagged_bytes = 0.0
        sampling_step = 1 + len(self.files) // _MAX_SAMPLED_FILES
        for source in self.files[::sampling_step]:
            # An unreadable file is reported when it is read.
            with suppress(InputError):
                corpus_format = detect_format(source, self._options)
                if corpus_format in _PAGE_FORMATS:
                    untagged_bytes += _TEXT_PROPORTION_OF_PAGES * source.size
                elif corpus_format in _UNTAGGED_FORMATS:
                    untagged_bytes += source.size
                elif isinstance(corpus_format, CorpusFormat):
                    tagged_bytes += source.size
            source.clear_head_cache()
        return tagged_bytes > untagged_bytes

    def _record_file(self, source: InputFile, corpus_format: CorpusFormat) -> None:
        """Record the format and encoding of `source`. Only the first non-Unicode file gets its own notes."""
        summary = self._summary
        if corpus_format in (CorpusFormat.TEXT, *_PAGE_FORMATS):
            summary.has_plain_text = True
        self._detected_format.record_options(format=corpus_format.value)
        if is_workbook(source) or corpus_format == CorpusFormat.PDF:
            return
        if corpus_format == CorpusFormat.HTML:
            html_files.apply_declared_encoding(source)
        if source.notes:
            if not summary.non_unicode_files:
                self._detected_format.notes += source.notes
            summary.non_unicode_files.append(source)
        self._detected_format.record_options(encoding=source.encoding.removesuffix("-sig"))

    def _read_file(self, source: InputFile) -> Iterator[CorpusItem]:
        """Yield the items of `source`, unless it is left out."""
        is_skippable = len(self.files) > 1
        try:
            corpus_format = self._select_format(source)
        except InputError as error:
            if not is_skippable:
                raise
            yield BadFileError(error.file, error.problem, error.line)
            return
        if corpus_format is None:
            return
        self._record_file(source, corpus_format)
        metadata = self._build_file_metadata(source, corpus_format)
        if corpus_format == CorpusFormat.TEXT:
            yield Paragraph("", Document(source.path.stem, metadata))
            metadata = {}
        elif corpus_format not in _FORMATS_WITH_OWN_DOCUMENTS:
            yield TokenBlock(types=[], type_indices=(), documents=[(0, Document(source.path.stem, metadata))])
        read_items = partial(READERS[corpus_format].read_file, source, self._options, self._detected_format)
        yield from _run_reader(_FileContext(metadata=metadata, is_skippable=is_skippable), read_items)

    def _build_file_metadata(self, source: InputFile, corpus_format: CorpusFormat) -> dict[str, str]:
        path = source.path
        metadata = {}
        if corpus_format in (CorpusFormat.TEXT, *_PAGE_FORMATS) and self._has_several_directories:
            metadata["folder"] = PurePosixPath(path.parent.name).stem
        for name in (str(path), str(path.parent / path.stem), path.name, path.stem):
            if name in self._metadata_by_file_name:
                metadata.update(self._metadata_by_file_name[name])
                break
        return metadata

    def _validate_structure_names(self) -> None:
        """Raise `SensetagError` if no file had the document or sentence element that the options name."""
        for name in (self._options.document, self._options.sentence):
            if name and name not in self._detected_format.seen_structures:
                raise SensetagError(f"The vertical files contain no <{name}> element. Check the structure's name.")

    def _add_summary_notes(self) -> None:
        summary = self._summary
        self._detected_format.notes += self._omission_log.list_notes()
        encodings = [f"{source.path.name} ({source.encoding})" for source in summary.non_unicode_files[1:]]
        self._add_note("{} more file(s) were not Unicode: {}", encodings)
        self._add_note("Left out {} file(s) in no known corpus format: {}", summary.unknown_file_names)
        for unsupported_format, names in summary.names_by_unsupported_format.items():
            description = unsupported_format.description
            self._add_note(f"Left out {{}} file(s), each {description}: {{}}. {unsupported_format.remedy}.", names)
        self._add_note("Left out {} empty file(s): {}", summary.blank_file_names)
        resource_names = sorted(PurePosixPath(name).name for name in self._resource_names)
        self._add_note("Left out {} file(s) that were saved with web pages: {}", resource_names)
        self._add_note(
            "Left out {} untagged file(s) that lay beside the tagged ones; name them to have them read: {}",
            summary.untagged_file_names,
        )
        if summary.has_plain_text:
            self._add_note("Left out {} file(s) that seem to be about the corpus: {}", self._documentation_names)

    def _add_note(self, template: str, file_names: list[str]) -> None:
        """Add a note with the count and the list of `file_names`, unless there are none."""
        if file_names:
            note = template.format(f"{len(file_names):,}", format_truncated_list(file_names))
            self._detected_format.notes.append(note)
