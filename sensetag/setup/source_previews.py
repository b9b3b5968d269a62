"""Preview a dictionary or the files of an import, by reading them as attaching or importing would."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice, takewhile

from sensetag.errors import BadRowError, Cancelled, MissingDataError, ReaderOptionError, SensetagError
from sensetag.files.sources import FileName
from sensetag.formats.common.bad_rows import is_skipped_row_summary
from sensetag.formats.common.read_context import ReadContext
from sensetag.importing.batch import ImportRequest
from sensetag.importing.line_import import read_import_batch
from sensetag.inventory import wordnets
from sensetag.inventory.dictionary_loading import read_inventory
from sensetag.language.scripts import find_main_script
from sensetag.progress import Progress
from sensetag.project.workspace import Workspace
from sensetag.records.formatting import format_count
from sensetag.records.lexicon import DictionaryInfo, Sense
from sensetag.records.table_options import SourcePreview, TableOptions
from sensetag.records.tags import ImportedLabel
from sensetag.records.text.layout import to_single_line
from sensetag.records.text.lines import Line
from sensetag.store.tables import sense_table

_MAX_LEMMA_COUNT = 2_000
"""A reader of very large dictionaries stops here."""
_MAX_LINE_COUNT = 20_000
"""No further file of an import is read after this many lines."""
_CONTEXT_TOKEN_COUNT = 12

type _PreviewReader = Callable[[ReadContext], SourcePreview]


def preview_dictionary(
    inventory: FileName,
    options: TableOptions,
    current_dictionary: DictionaryInfo | None,
    language: str,
    row_count: int,
    progress: Progress,
) -> SourcePreview:
    """Return the first `row_count` senses of `inventory`, for a project with `current_dictionary`."""

    def read_senses(context: ReadContext) -> SourcePreview:
        context.language = language
        info, entries = read_inventory(inventory, context, progress, current_dictionary)
        if info.wordnet:
            with wordnets.open_wordnet(info, progress) as db:
                lemmas = _select_preview_lemmas(list(sense_table.count_dictionary_senses(db)), row_count)
                entries = {lemma: sense_table.get_lemma_senses(db, lemma, "dictionary") for lemma in lemmas}
        rows = (_build_sense_row(lemma, sense) for lemma, senses in entries.items() for sense in senses)
        summary = f"The start of {info.name}." if context.is_truncated else info.summary
        return SourcePreview(summary=summary, rows=list(islice(rows, row_count)), notes=list(info.notes))

    return _run_preview(read_senses, options, _MAX_LEMMA_COUNT)


def _select_preview_lemmas(lemmas: list[str], count: int) -> list[str]:
    """Return the first `count` of a wordnet's sorted `lemmas` that start with a letter of its main script.

    Numbers and Latin abbreviations sort first, and would otherwise fill the preview of an Arabic wordnet.
    """
    script = find_main_script(lemma[:1] for lemma in lemmas)
    return list(islice((lemma for lemma in lemmas if find_main_script([lemma[:1]]) == script), count))


def preview_lines(workspace: Workspace, request: ImportRequest, row_count: int, progress: Progress) -> SourcePreview:
    """Return the first `row_count` lines in the files of `request`. Tags in a separate key are not shown."""
    read_lines = partial(_read_lines, workspace, request, row_count, progress)
    return _run_preview(read_lines, request.options, _MAX_LINE_COUNT)


def _run_preview(read_preview: _PreviewReader, options: TableOptions, max_entry_count: int) -> SourcePreview:
    """Return the preview, with any error as its `problem`. After a bad row, the other rows are still shown."""
    context = ReadContext(options, max_entry_count)
    try:
        preview = read_preview(context)
    except Cancelled, MissingDataError:
        raise
    except BadRowError as error:
        preview = SourcePreview(problem=str(error))
        if not options.skip_bad_rows:
            preview = _run_preview(read_preview, options._replace(skip_bad_rows=True), max_entry_count)
        preview.problem = str(error)
        # The last notes report the skipped rows, but nothing has been skipped yet.
        preview.notes = list(takewhile(lambda note: not is_skipped_row_summary(note), preview.notes))
        preview.remedy = "To continue without it, pass --skip-bad-rows."
        preview.bad_row_count = max(1, preview.bad_row_count)
        return preview
    except ReaderOptionError as error:
        preview = SourcePreview(problem=error.description, remedy=error.remedy)
    except SensetagError as error:
        preview = SourcePreview(problem=str(error))
    preview.layout = context.layout
    preview.bad_row_count = len(context.bad_rows.messages)
    preview.offset_choices = context.offset_choices
    return preview


def _build_sense_row(lemma: str, sense: Sense) -> dict[str, str]:
    return {
        "lemma": lemma,
        "id": sense.id,
        "parent": sense.parent,
        "gloss": sense.gloss or ", ".join(sense.synonyms),
        "examples": " | ".join(sense.examples),
    }


def _read_lines(
    workspace: Workspace, request: ImportRequest, row_count: int, progress: Progress, context: ReadContext
) -> SourcePreview:
    batch = read_import_batch(workspace, request, context, progress)
    labels_by_line: dict[tuple[str, str], list[ImportedLabel]] = {}
    for label in batch.labels:
        labels_by_line.setdefault((label.file_name, label.line_id), []).append(label)
    rows = [
        _build_line_row(line, labels_by_line.get((batch.file_name_by_line[line], line.id), ()))
        for line in batch.lines[:row_count]
    ]
    standoff_lines = [line for file in batch.files.values() for line in file.standoff_lines]
    lemmas = {line.lemma for line in batch.lines} | {line.lemma for line in standoff_lines}
    counts = [
        format_count(len(batch.lines) + len(standoff_lines), "line"),
        format_count(len(lemmas), "lemma"),
        format_count(sum(bool(label.senses) for label in batch.labels), "tag"),
    ]
    if key_row_count := sum(len(file.key_rows) for file in batch.files.values()):
        counts.append(f"{format_count(key_row_count, 'answer')} in keys")
    prefix = "In the first files: " if context.is_truncated else ""
    return SourcePreview(summary=f"{prefix}{', '.join(counts)}.", rows=rows, notes=batch.notes)


def _build_line_row(line: Line, labels: Iterable[ImportedLabel]) -> dict[str, str]:
    left, _, right = line.split_at_keyword(_CONTEXT_TOKEN_COUNT)
    return {
        "lemma": line.lemma,
        "left": to_single_line(left).strip(),
        "keyword": to_single_line(line.keyword_label),
        "right": to_single_line(right).strip(),
        "sense": "; ".join("|".join(label.senses) for label in labels),
        "annotator": "; ".join(label.annotator for label in labels if label.annotator),
    }
