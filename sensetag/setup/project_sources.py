"""Create a project and attach its sources: corpus or frequency list, dictionary, polysemy counts, extra axis."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.errors import InputError, SensetagError
from sensetag.files.atomic_write import replace_atomically
from sensetag.files.sources import FileName, open_input_files
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.dictionaries import lemma_columns
from sensetag.formats.dictionaries.dictionary_formats import TABLE_FORMAT, detect_dictionary_format
from sensetag.formats.dictionaries.sense_map_table import SenseMapRow
from sensetag.index.corpus_index import CorpusIndex
from sensetag.inventory import (
    dictionary,
    dictionary_loading,
    dictionary_replacement,
    frequency_loading,
    sense_map_resolution,
    wordnets,
)
from sensetag.inventory.records import SenseMapping
from sensetag.language.rules import get_language
from sensetag.language.tags import parse_language_tag
from sensetag.progress import Progress
from sensetag.project.corpus_link import (
    get_text_language,
    open_project_index,
    save_corpus_link,
    store_named_language,
    update_project_language,
)
from sensetag.project.line_locations import relocate_stored_lines
from sensetag.project.workspace import Workspace, require_lead
from sensetag.records.entries.word_class_map import WordClassesArgument, parse_word_class_map
from sensetag.records.lexicon import DictionaryInfo, Sense, split_lemma
from sensetag.records.table_options import ColumnsArgument, TableOptions, parse_column_roles
from sensetag.sampling import lexicon, sample_design
from sensetag.setup.records import AttachReport
from sensetag.store import settings
from sensetag.store.log import operations
from sensetag.store.tables import judgement_table, sample_table, sense_table

NO_SOURCE = "none"


class ProjectSources(NamedTuple):
    """The sources to attach. A field set to None is unchanged. `NO_SOURCE` removes `polysemy` or `axis`."""

    corpus: FileName | None = None
    inventory: FileName | None = None
    frequencies: FileName | None = None
    polysemy: FileName | None = None
    axis: FileName | None = None
    axis_column: str | None = None
    encoding: str | None = None
    columns: ColumnsArgument | None = None
    """The column roles of `inventory`. `header` also applies only to it."""
    header: bool | None = None
    skip_bad_rows: bool = False
    word_classes: WordClassesArgument | None = None
    """The class of each lempos suffix or part-of-speech label in `frequencies`."""
    sense_map: FileName | SenseMapping | None = None
    """The successors in `inventory` of stored senses."""
    language: str | None = None
    """A tag or a language's name."""
    corpus_name: str = ""
    """The name of `corpus`, if it is not that of its directory."""


class _Axis(NamedTuple):
    """An extra sampling axis. A `name` of None removes the project's axis."""

    name: str | None
    level_by_lemma: dict[str, str]


class _LoadedSources(NamedTuple):
    """The contents of `ProjectSources`. A field is None if its source was not passed."""

    corpus_index: CorpusIndex | None
    inventory: tuple[DictionaryInfo, dict[str, list[Sense]]] | None
    frequencies: dict[str, int] | None
    polysemy: Mapping[str, int] | None
    axis: _Axis | None
    sense_map_rows: list[SenseMapRow]
    notes: list[str]


def create_project(path: Path, sources: ProjectSources, progress: Progress, name: str = "") -> AttachReport:
    """Create a project file atomically, and attach `sources`. `name` defaults to the stem of `path`.

    Raises:
        InputError: If `path` exists.
    """
    if path.exists():
        raise InputError(path, "already exists. Choose another name for the new project.")
    with replace_atomically(path) as temporary_path, closing(Workspace(temporary_path, create=True)) as workspace:
        with workspace.write_transaction() as db:
            settings.PROJECT_ID.set_value(db, judgement_table.generate_unique_id())
            settings.PROJECT_NAME.set_value(db, name or path.stem)
            settings.CREATED_AT.set_value(db, sample_table.get_utc_timestamp())
        report = attach_sources(workspace, sources, progress)
        with workspace.write_transaction() as db:
            operations.log_missing_dictionary(db)
    return report


def _reject_directory(path: FileName) -> None:
    if Path(path).is_dir():
        raise InputError(path, "is a directory; expected a file. Choose a file in it.")


def _read_frequencies(
    path: FileName, sources: ProjectSources, language: str, progress: Progress
) -> tuple[dict[str, int], list[str]]:
    """Return each lemma's frequency, and notes about how the list was read."""
    _reject_directory(path)
    context = ReadContext(TableOptions(encoding=sources.encoding, skip_bad_rows=sources.skip_bad_rows))
    context.language = language
    context.progress = progress
    frequencies = frequency_loading.load_frequencies(path, context, parse_word_class_map(sources.word_classes))
    return frequencies, context.list_notes()


def _read_polysemy_table(path: FileName, encoding: str | None, language: str) -> dict[str, int] | None:
    """Read a table of sense counts. Return None if `path` is a dictionary instead."""
    if wordnets.resolve_wordnet_source(path, encoding):
        return None
    with open_input_files([wordnets.split_selector(str(path))[0]], encoding) as [source]:
        if detect_dictionary_format(source) is not TABLE_FORMAT:
            return None
        return lemma_columns.read_polysemy(source, get_language(language))


def _read_polysemy(path: FileName, encoding: str | None, language: str, progress: Progress) -> Mapping[str, int]:
    """Read each lemma's sense count from a table of counts or from any dictionary."""
    if path == NO_SOURCE:
        return {}
    if sense_counts := _read_polysemy_table(path, encoding, language):
        return sense_counts
    dictionary_info, entries = dictionary_loading.load_dictionary(
        path, TableOptions(encoding), progress, None, language
    )
    if not dictionary_info.wordnet:
        return {lemma: len(senses) for lemma, senses in entries.items()}
    with wordnets.open_wordnet(dictionary_info) as db:
        return sense_table.count_dictionary_senses(db)


def _read_axis(path: FileName, column: str | None, encoding: str | None, language: str) -> _Axis:
    if path == NO_SOURCE:
        return _Axis(name=None, level_by_lemma={})
    _reject_directory(path)
    with open_input_files([Path(path)], encoding) as [source, *_]:
        axis_name, level_by_lemma = lemma_columns.read_axis(source, column, get_language(language))
    return _Axis(name=axis_name, level_by_lemma=level_by_lemma)


def _load_sources(
    sources: ProjectSources,
    corpus_index: CorpusIndex | None,
    current_dictionary: DictionaryInfo | None,
    language: str,
    progress: Progress,
) -> _LoadedSources:
    inventory = frequencies = polysemy = axis = None
    sense_map_rows = []
    notes: list[str] = []
    if sources.sense_map:
        sense_map_rows = sense_map_resolution.load_sense_map(sources.sense_map, sources.encoding)
    if sources.inventory:
        options = TableOptions(
            encoding=sources.encoding,
            columns=parse_column_roles(sources.columns),
            header=sources.header,
            skip_bad_rows=sources.skip_bad_rows,
        )
        inventory = dictionary_loading.load_dictionary(
            sources.inventory, options, progress, current_dictionary, language
        )
    lemma_language = language or (inventory.info.language if inventory else "")
    if sources.frequencies:
        frequencies, notes = _read_frequencies(sources.frequencies, sources, lemma_language, progress)
    if sources.polysemy:
        polysemy = _read_polysemy(sources.polysemy, sources.encoding, lemma_language, progress)
    if sources.axis:
        axis = _read_axis(sources.axis, sources.axis_column, sources.encoding, lemma_language)
    return _LoadedSources(
        corpus_index=corpus_index,
        inventory=inventory,
        frequencies=frequencies,
        polysemy=polysemy,
        axis=axis,
        sense_map_rows=sense_map_rows,
        notes=notes,
    )


def _store_corpus(workspace: Workspace, db: Database, corpus_index: CorpusIndex, name: str) -> None:
    """Link `corpus_index`, and remove any frequency list."""
    save_corpus_link(workspace, db, corpus_index, name)
    sample_table.replace_lemma_attributes(db, "frequency", {})
    settings.FREQUENCY_LIST_NAME.set_value(db, None)


def _store_frequencies(db: Database, path: FileName, frequencies: Mapping[str, int]) -> None:
    """Store a frequency list, and unlink any corpus."""
    sample_table.replace_lemma_attributes(db, "frequency", frequencies)
    settings.FREQUENCY_LIST_NAME.set_value(db, Path(path).name)
    settings.CORPUS.set_value(db, None)
    settings.SPECTRUM.set_value(db, None)


def _store_polysemy(db: Database, path: FileName, sense_counts: Mapping[str, int]) -> None:
    sample_table.replace_lemma_attributes(db, "polysemy", sense_counts)
    source_name = Path(path).name if sense_counts else None
    settings.POLYSEMY_SOURCE_NAME.set_value(db, source_name)


def _store_axis(workspace: Workspace, db: Database, axis: _Axis) -> None:
    sample_table.replace_lemma_attributes(db, "level", axis.level_by_lemma)
    settings.AXIS_NAME.set_value(db, axis.name)
    sample_design.apply_axis_to_scheme(workspace, db)


def _rebuild_lexicon(
    workspace: Workspace, db: Database, project_dictionary: dictionary.ProjectDictionary, progress: Progress
) -> None:
    """Rebuild the lexicon from the frequency list or the corpus, if the project has either."""
    progress("Counting the lexicon", 0)
    if frequencies := sample_table.get_lemma_attributes(db, "frequency"):
        classified_count = 0
        for lemma in frequencies:
            _, word_class = split_lemma(lemma)
            if word_class:
                classified_count += 1
        has_word_classes = 2 * classified_count > len(frequencies)
        lexicon.rebuild_lexicon(db, frequencies, has_word_classes, project_dictionary)
    elif settings.CORPUS.get_value(db):
        corpus_index = open_project_index(workspace, db)
        lexicon.rebuild_lexicon_from_corpus(db, corpus_index, project_dictionary, progress)


def attach_sources(workspace: Workspace, sources: ProjectSources, progress: Progress) -> AttachReport:
    """Attach `sources` in one transaction, after reading all of them. Every tag keeps its line and its meaning.

    Raises:
        AmbiguousSensesError: If `sense_map` does not give the successor of a used sense that has no certain one.
        SensetagError: If `sources` has both `corpus` and `frequencies`, or the project is not the lead's copy.
    """
    if sources.corpus and sources.frequencies:
        raise SensetagError("Give a corpus or a frequency list, not both: a corpus supplies its own frequencies.")
    if sources.word_classes and not sources.frequencies:
        raise SensetagError("Word classes are mapped only in a frequency list. Give `--frequencies` too.")
    if sources.sense_map and not sources.inventory:
        raise SensetagError("A sense map needs the new dictionary that it refers to. Give `--inventory` too.")
    named_language = None if sources.language is None else parse_language_tag(sources.language)
    corpus_index = CorpusIndex(Path(sources.corpus)) if sources.corpus else None
    with workspace.read_transaction() as db:
        current_dictionary = dictionary.get_dictionary_info(db)
        language = named_language or get_text_language(db, corpus_index)
    loaded = _load_sources(sources, corpus_index, current_dictionary, language, progress)
    report = AttachReport(notes=loaded.notes)
    with workspace.write_transaction() as db:
        require_lead(db)
        if named_language:
            store_named_language(workspace, db, named_language)
        if loaded.corpus_index:
            report.lines = relocate_stored_lines(db, loaded.corpus_index, progress)
            _store_corpus(workspace, db, loaded.corpus_index, sources.corpus_name)
        if sources.frequencies and loaded.frequencies:
            _store_frequencies(db, sources.frequencies, loaded.frequencies)
        if sources.polysemy and loaded.polysemy is not None:
            _store_polysemy(db, sources.polysemy, loaded.polysemy)
        if loaded.inventory:
            dictionary_info, entries = loaded.inventory
            report.senses = dictionary_replacement.replace_dictionary(
                db, dictionary_info, entries, loaded.sense_map_rows, progress
            )
            update_project_language(workspace, db)
        with dictionary.open_dictionary(db, progress) as project_dictionary:
            if loaded.corpus_index or loaded.inventory or loaded.frequencies or sources.polysemy:
                _rebuild_lexicon(workspace, db, project_dictionary, progress)
        if loaded.axis:
            _store_axis(workspace, db, loaded.axis)
    return report
