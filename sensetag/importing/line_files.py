"""Classify the files of an import, and read their lines, keys, sense maps and dictionaries."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path

from sensetag.errors import InputError, SensetagError
from sensetag.files.sources import FileName, InputFile, open_input_files
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.role_table import ColumnRoleError
from sensetag.formats.common.table_reader import get_table_notes
from sensetag.formats.common.workbooks import is_workbook
from sensetag.formats.concordances import concordance_exports, concordance_tables
from sensetag.formats.corpora.corpus_files import is_documentation_file
from sensetag.formats.dictionaries import dictionary_table, senseval_dictionary
from sensetag.formats.gold import answers, cas, inception, record_reader, sense_map
from sensetag.importing.batch import DEFAULT_ANNOTATOR, ImportBatch, ImportedFile, ImportRequest
from sensetag.importing.line_formats import LineFormat, read_line_file
from sensetag.progress import Progress
from sensetag.project import nltk_data
from sensetag.records.formatting import format_count, format_truncated_list, validate_choice
from sensetag.records.lexicon import Sense
from sensetag.records.table_options import TableLayout
from sensetag.records.tags import ImportedLines

_NLTK_PACKAGE_NAMES = ("semcor", "senseval")
_DATA_FILE_SUFFIX = ".data.txt"
_LABEL_FILE_SUFFIX = ".gold.txt"
_TEXT_ROLES = ("left", "keyword", "right", "sentence")
_SENSES_FILE_NAME = "senses.csv"
_KEY_FILE_PATTERN = re.compile(r"(^|[._-])key(\.txt)?$", re.IGNORECASE)
_SENSE_MAP_FILE_PATTERN = re.compile(r"sense[_-]?map(\.txt)?$", re.IGNORECASE)
_SIDECAR_FILE_PATTERN = re.compile(r"(\.manifest\.json|\.card\.md|\.dtd|^TypeSystem\.xml)$")


def _is_line_text_file(source: InputFile) -> bool:
    """Return whether `source` is a text file of lines, such as `key.txt` or `notice.txt` named after its lemma.

    A README never is, although it may describe the layout.
    """
    file_name = source.path.name.lower()
    if not file_name.endswith(".txt") or file_name.startswith("readme"):
        return False
    return concordance_tables.matches_layout(source) or concordance_exports.is_concordance_export(source)


def _is_ignored_file(source: InputFile) -> bool:
    if _SIDECAR_FILE_PATTERN.search(source.path.name):
        return True
    return is_documentation_file(source) and not _is_line_text_file(source)


def _is_senses_table(source: InputFile) -> bool:
    """Return whether `source` is a dictionary table named `senses.csv`. A line table may have that name too."""
    if source.path.name.lower() != _SENSES_FILE_NAME:
        return False
    header = "".join(source.head_lines[:1]).lower()
    return "gloss" in header and "keyword" not in header


def _is_senseval_dictionary(source: InputFile) -> bool:
    if is_workbook(source) or record_reader.is_parquet(source):
        return False
    return senseval_dictionary.is_senseval_dictionary(source)


def _add_line_file(batch: ImportBatch, file_name: str, content: ImportedLines) -> None:
    batch.files[file_name] = ImportedFile(
        name=file_name,
        default_annotator=content.annotator or DEFAULT_ANNOTATOR,
        id_prefix=content.id_prefix,
        aliases=content.aliases,
        standoff_lines=content.standoff_lines,
        has_export_layout=content.has_export_layout,
        has_raw_labels=content.has_raw_labels,
    )
    for line in content.lines:
        batch.add_line(file_name, line)
    batch.labels += [label._replace(file_name=file_name) for label in content.labels]


def _read_inception_projects(sources: Sequence[InputFile], batch: ImportBatch, context: ReadContext) -> list[InputFile]:
    """Add the annotators' documents of any INCEpTION project among `sources` to `batch`. Return the other files."""
    inception_files = inception.separate_inception_files(sources)
    batch.notes += inception_files.notes
    for document in inception_files.documents:
        content = cas.read_cas(document.file, context, document.original_file)
        content.labels = [label._replace(annotator=document.annotator) for label in content.labels]
        _add_line_file(batch, document.file.name, content)
        document.file.clear_head_cache()
    return inception_files.other_files


def _read_senses_table(source: InputFile, context: ReadContext) -> dict[str, list[Sense]]:
    """Read a dictionary that accompanies lines. The assigned columns are those of the lines, and do not apply to it."""
    dictionary_context = ReadContext()
    dictionary_context.language = context.language
    dictionary_context.bad_rows = context.bad_rows
    entries = dictionary_table.read_dictionary_table(source, dictionary_context).entries
    context.notes += dictionary_context.notes
    return entries


def _pair_label_files(sources: Sequence[InputFile]) -> dict[str, InputFile]:
    """Return `NAME.gold.txt` by the name of `NAME.data.txt`. In CoarseWSD-20 and WiC it has a label for each line."""
    source_by_name = {source.name: source for source in sources}
    label_file_by_name = {}
    for source in sources:
        if source.name.endswith(_DATA_FILE_SUFFIX):
            label_file_name = source.name.removesuffix(_DATA_FILE_SUFFIX) + _LABEL_FILE_SUFFIX
            if label_file_name in source_by_name:
                label_file_by_name[source.name] = source_by_name[label_file_name]
    return label_file_by_name


class _LineFileReader:
    """Reads the files of one import. A data set's directory also has tables that have no text, which are left out."""

    def __init__(self, request: ImportRequest, context: ReadContext) -> None:
        self._request = request
        self._context = context
        self.first_failure: tuple[ColumnRoleError, TableLayout] | None = None
        """The error and the columns of the first table that was left out."""

    def read_lines(self, source: InputFile, label_file: InputFile | None) -> ImportedLines | None:
        """Return the content of `source`, or None if it is left out."""
        context = self._context
        row_senses = label_file.read_decoded_text().rstrip().split("\n") if label_file else []
        lemma = self._request.lemma
        previous_layout = context.layout
        try:
            return read_line_file(source, self._request.format, lemma, context, row_senses)
        except ColumnRoleError as error:
            if source.is_explicit or any(column.role in _TEXT_ROLES for column in context.layout.columns):
                raise
            self.first_failure = self.first_failure or (error, context.layout)
            context.layout = previous_layout
            return None


def _read_non_key_files(
    sources: Sequence[InputFile], batch: ImportBatch, context: ReadContext, progress: Progress
) -> list[InputFile]:
    """Add every file except keys, whose columns depend on the lines' ids, to `batch`. Return the keys."""
    key_files = []
    skipped_names = []
    proper_name_count = 0
    label_file_by_name = _pair_label_files(sources)
    label_file_names = {source.name for source in label_file_by_name.values()}
    line_reader = _LineFileReader(batch.request, context)
    for index, source in enumerate(sources):
        progress("Reading lines", index / len(sources))
        if context.max_entry_count and len(batch.lines) >= context.max_entry_count:
            context.is_truncated = True
            break
        if _is_ignored_file(source) or source.name in label_file_names:
            continue
        file_name = source.path.name
        if _KEY_FILE_PATTERN.search(file_name) and not _is_line_text_file(source):
            key_files.append(source)
        elif _SENSE_MAP_FILE_PATTERN.search(file_name):
            batch.sense_map_by_file[source.name] = sense_map.read_sense_map(source)
        elif file_name.endswith(dictionary_table.EXPORT_SUFFIX) or _is_senses_table(source):
            batch.entries_by_file[source.name] = _read_senses_table(source, context)
        elif _is_senseval_dictionary(source):
            batch.entries_by_file[source.name] = senseval_dictionary.read_senseval_dictionary(source, context)
        elif content := line_reader.read_lines(source, label_file_by_name.get(source.name)):
            _add_line_file(batch, source.name, content)
            proper_name_count += content.skipped_name_count
            if not record_reader.is_parquet(source):
                batch.notes += get_table_notes(source)
        else:
            skipped_names.append(file_name)
        source.clear_head_cache()
    if line_reader.first_failure and not batch.files and not key_files:
        error, context.layout = line_reader.first_failure
        raise error
    if skipped_names:
        count_text = format_count(len(skipped_names), "file")
        batch.notes.append(f"Left out {count_text} in no known format: {format_truncated_list(skipped_names)}")
    if proper_name_count:
        batch.notes.append(
            f"Left out {proper_name_count:,} proper names that SemCor files under person, group or location."
        )
    return key_files


def _resolve_nltk_names(file_names: Iterable[FileName]) -> list[FileName]:
    """Replace `semcor` and `senseval` with the paths of NLTK's copies, unless a local file has that name."""
    paths: list[FileName] = []
    for file_name in file_names:
        if file_name in _NLTK_PACKAGE_NAMES and not Path(file_name).exists():
            paths.append(nltk_data.require_packages(str(file_name)))
        else:
            paths.append(file_name)
    return paths


def _list_known_ids(batch: ImportBatch, stored_ids: Iterable[str]) -> Container[str]:
    """Return the ids by which a key's id column is detected."""
    known_ids = {*stored_ids, *(line.id for line in batch.lines)}
    for file in batch.files.values():
        known_ids.update(file.aliases)
    return known_ids


def _require_content(batch: ImportBatch, project_has_lines: bool) -> None:
    """Raise if `batch` is empty. Sense maps and entries count only if the project has lines to apply them to."""
    if batch.lines or any(file.is_key or file.standoff_lines for file in batch.files.values()):
        return
    if project_has_lines and (batch.sense_map_by_file or batch.entries_by_file):
        return
    problem = "No lines were found. Choose a line table, a concordance, or a gold standard's files."
    raise SensetagError(" ".join([problem, *batch.notes]))


def read_import_files(
    request: ImportRequest, stored_lemmas: Mapping[str, str], progress: Progress, context: ReadContext | None = None
) -> ImportBatch:
    """Read all the files of `request`. `stored_lemmas` maps the id of each line in the project to its lemma."""
    context = context or ReadContext(request.options)
    context.stored_line_ids = stored_lemmas
    if request.format:
        validate_choice("import format", request.format, [line_format.value for line_format in LineFormat])
    batch = ImportBatch(request)
    with (
        open_input_files(_resolve_nltk_names(request.files), request.options.encoding) as sources,
        open_input_files(request.keys) as explicit_key_files,
        open_input_files(request.sense_maps) as sense_map_files,
    ):
        classified_names = {source.name for source in (*explicit_key_files, *sense_map_files)}
        source_by_name = {source.name: source for source in sources if source.name not in classified_names}
        other_sources = _read_inception_projects(list(source_by_name.values()), batch, context)
        key_files = _read_non_key_files(other_sources, batch, context, progress) + explicit_key_files
        batch.notes += context.list_notes()
        for source in sense_map_files:
            batch.sense_map_by_file[source.name] = sense_map.read_sense_map(source)
        if key_files:
            known_ids = _list_known_ids(batch, stored_lemmas)
            for source in key_files:
                key_rows = answers.read_key_rows(source, known_ids)
                if not key_rows:
                    raise InputError(source.name, "gives no line a sense with a weight above 0.")
                batch.files[source.name] = ImportedFile(name=source.name, key_rows=key_rows)

    _require_content(batch, project_has_lines=bool(stored_lemmas))
    if not batch.labels and not key_files and any(file.aliases for file in batch.files.values()):
        batch.notes.append("These lines have no tags. If they have a key, import it with them (--key).")
    return batch
