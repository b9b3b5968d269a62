"""The preview of a dictionary, which needs no project."""

from sensetag.files.sources import FileName
from sensetag.language.tags import UNDETERMINED_TAG, normalize_language_tag
from sensetag.progress import Progress, ignore_progress
from sensetag.records.lexicon import DictionaryInfo
from sensetag.records.table_options import ColumnsArgument, SourcePreview, TableOptions, parse_column_roles


def preview_dictionary(
    inventory: FileName,
    count: int = 10,
    *,
    columns: ColumnsArgument | None = None,
    header: bool | None = None,
    skip_bad_rows: bool = False,
    encoding: str | None = None,
    language: str = "",
    replaces: DictionaryInfo | None = None,
    progress: Progress = ignore_progress,
) -> SourcePreview:
    """Return a dictionary's first senses as they would be read. An error in the file is the result's `problem`.

    Args:
        inventory: A dictionary, as for `Project.new`. A wordnet is converted into the cache that attaching it uses.
        count: The number of senses.
        columns: A table's column roles: in order, as `["lemma", "-", "gloss"]`, or by heading or 1-based number, as
            `{"lemma": "Stichwort", "gloss": 3}`. Other columns get their roles from their headings.
        header: Whether a table has a header row. None detects it.
        skip_bad_rows: Whether to skip and report the rows that cannot be read.
        encoding: The file's encoding. None detects it.
        language: The project's language, which selects among those of a multilingual file.
        replaces: The project's `info().dictionary`, whose column roles apply to a table with the same headings.
        progress: The progress callback.
    """
    from sensetag.setup import source_previews

    options = TableOptions(encoding, parse_column_roles(columns), header=header, skip_bad_rows=skip_bad_rows)
    tag = normalize_language_tag(language) or UNDETERMINED_TAG
    selector = "" if tag == UNDETERMINED_TAG else tag
    return source_previews.preview_dictionary(inventory, options, replaces, selector, count, progress)
