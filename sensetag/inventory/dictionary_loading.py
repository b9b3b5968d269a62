"""Read a dictionary in any supported format, to attach it or to preview it."""

from contextlib import suppress
from typing import NamedTuple

from sensetag.errors import InputError
from sensetag.files.sources import FileName, InputFile, open_input_files
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.table_reader import get_table_notes
from sensetag.formats.dictionaries import dictionary_table
from sensetag.formats.dictionaries.dictionary_formats import detect_dictionary_format
from sensetag.formats.dictionaries.structured.lift_package import find_lift_files, select_lift_sources
from sensetag.inventory import wordnets
from sensetag.progress import Progress
from sensetag.project.methods.content_hashes import compute_dictionary_version
from sensetag.records.lexicon import DictionaryInfo, Sense
from sensetag.records.table_options import ColumnRole, TableOptions


class LoadedDictionary(NamedTuple):
    """A dictionary's metadata and the entries to store. A wordnet's entries remain in its converted database."""

    info: DictionaryInfo
    entries: dict[str, list[Sense]]


def load_dictionary(
    inventory: FileName,
    options: TableOptions,
    progress: Progress,
    current_dictionary: DictionaryInfo | None = None,
    language: str = "",
) -> LoadedDictionary:
    """Read `inventory`, which may be a new version of the `current_dictionary` of a project in `language`."""
    context = ReadContext(options)
    context.language = language
    return read_inventory(inventory, context, progress, current_dictionary)


def _resolve_converted_source(inventory: FileName, context: ReadContext) -> str | None:
    """Return the source string of a dictionary that is converted to a database, or None for any other."""
    encoding = context.options.encoding
    if wordnets.is_named_wordnet(inventory):
        return wordnets.resolve_wordnet_source(inventory, encoding)
    path, selector = wordnets.split_selector(str(inventory))
    if wordnets.is_wiktionary_file(path, encoding):
        if context.max_entry_count is not None:
            return None
        language = selector or context.language
        return f"{path.resolve()}#{language}" if language else str(path.resolve())
    if find_lift_files(path):
        return None
    return wordnets.resolve_wordnet_source(inventory, encoding)


def read_inventory(
    inventory: FileName, context: ReadContext, progress: Progress, current_dictionary: DictionaryInfo | None
) -> LoadedDictionary:
    """Read `inventory` as `load_dictionary` does, with the caller's `context`."""
    options = context.options
    if wordnet_source := _resolve_converted_source(inventory, context):
        info = wordnets.prepare_wordnet(wordnet_source, options.encoding, progress, options.skip_bad_rows)
        return LoadedDictionary(info=info, entries={})

    progress("Reading the dictionary", 0)
    path, selector = wordnets.split_selector(str(inventory))
    context.language = selector or context.language
    context.progress = progress
    with open_input_files(find_lift_files(path) or [path], options.encoding) as sources:
        source, context.companion_source = select_lift_sources(sources)
        if current_dictionary and current_dictionary.columns and not options.columns:
            _restore_column_roles(source, context, current_dictionary)
        context.notes += get_table_notes(source)
        content = detect_dictionary_format(source).read_dictionary(source, context)
    columns: tuple[ColumnRole, ...] = ()
    if context.options.columns:
        columns = tuple(ColumnRole(column.reference, column.role) for column in context.layout.columns)
    info = DictionaryInfo(
        name=source.path.stem,
        version=compute_dictionary_version(content.entries),
        notes=tuple(context.list_notes()),
        language=content.language,
        lemmas=len(content.entries),
        senses=sum(map(len, content.entries.values())),
        numbered=content.has_generated_ids,
        columns=columns,
        has_header=context.layout.has_header or not columns,
    )
    return LoadedDictionary(info=info, entries=content.entries)


def _restore_column_roles(source: InputFile, context: ReadContext, current_dictionary: DictionaryInfo) -> None:
    """Use the column roles of `current_dictionary` if `source` has its columns.

    A table with no header has nothing else to be recognized by, so it must also have the same name.
    """
    if not current_dictionary.has_header and source.path.stem != current_dictionary.name:
        return
    if context.options.header not in (None, current_dictionary.has_header):
        return
    options = context.options._replace(columns=current_dictionary.columns, header=current_dictionary.has_header)
    with suppress(InputError):
        dictionary_table.open_dictionary_table(source, ReadContext(options))
        context.options = options
        context.notes.append(f"The columns of {source.path.name} were given the same roles as in the last dictionary.")
