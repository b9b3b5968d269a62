"""The methods of `Project` that import lines and tags."""

from collections.abc import Iterable

from sensetag.api.base import ProjectBase
from sensetag.files.sources import FileName, to_path_list
from sensetag.language.tags import parse_language_tag
from sensetag.progress import Progress, ignore_progress
from sensetag.project.backup import try_create_backup
from sensetag.records.table_options import ColumnsArgument, SourcePreview, TableOptions, parse_column_roles
from sensetag.records.tags import ImportReport


class ImportingMixin(ProjectBase):
    """Import lines and tags."""

    def import_files(
        self,
        files: FileName | Iterable[FileName],
        annotator: str | None = None,
        *,
        key: FileName | Iterable[FileName] = (),
        sense_map: FileName | Iterable[FileName] = (),
        lemma: str | None = None,
        format: str | None = None,
        encoding: str | None = None,
        replace: bool = False,
        independent: bool = False,
        language: str | None = None,
        columns: ColumnsArgument | None = None,
        header: bool | None = None,
        offsets: str | None = None,
        skip_bad_rows: bool = False,
        progress: Progress = ignore_progress,
    ) -> ImportReport:
        """Import lines and tags from line tables, concordances or gold standards.

        Args:
            files: The files to import. `semcor` and `senseval` name NLTK's copies of those corpora.
            annotator: The annotator of the tags whose file names none.
            key: Senseval or all-words keys that hold the lines' tags.
            sense_map: Files that state which senses are subsenses of which.
            lemma: The lemma of the lines whose file names none.
            format: `table`, `concordance`, `senseval`, `unified`, `semcor`, `jsonl`, `conllu` or `cas`.
                None detects it.
            encoding: The files' encoding. None detects it.
            replace: Whether the files' tags may replace the same annotator's earlier imported tags.
            independent: Whether to import the rows that repeat one of this project's exports, because the annotator
                tagged them without seeing it.
            language: A BCP 47 tag or a language's name, which becomes the project's language.
            columns: A table's column roles: in order, as `["lemma", "-", "sentence"]`, or by heading or 1-based
                number, as `{"sentence": "Beleg", "sense": 3}`. Other columns get their roles from their headings.
            header: Whether a table has a header row. None detects it.
            offsets: How a table counts its keywords' positions, such as `characters,1-based,inclusive`. What it
                does not say is determined from the data.
            skip_bad_rows: Whether to skip and report the rows that cannot be read.
            progress: The progress callback.

        Raises:
            SensetagError: The import would replace tags and `replace` is false, or it needs an `annotator`.
                Nothing is stored.
        """
        from sensetag.gold.legacy_splits import recover_exported_splits
        from sensetag.importing.batch import ImportRequest
        from sensetag.importing.line_import import import_files

        request = ImportRequest(
            files=to_path_list(files),
            annotator=annotator,
            keys=to_path_list(key or ()),
            sense_maps=to_path_list(sense_map or ()),
            lemma=lemma,
            format=format,
            options=TableOptions(
                encoding, parse_column_roles(columns), header=header, skip_bad_rows=skip_bad_rows, offsets=offsets
            ),
            replace=replace,
            independent=independent,
            language=None if language is None else parse_language_tag(language),
        )
        try_create_backup(self._workspace, "import")
        report = import_files(self._workspace, request, progress)
        report.notes += recover_exported_splits(self._workspace, request.files, progress)
        return report

    def preview_import(
        self,
        files: FileName | Iterable[FileName],
        count: int = 10,
        *,
        lemma: str | None = None,
        format: str | None = None,
        columns: ColumnsArgument | None = None,
        header: bool | None = None,
        offsets: str | None = None,
        skip_bad_rows: bool = False,
        encoding: str | None = None,
        language: str | None = None,
        progress: Progress = ignore_progress,
    ) -> SourcePreview:
        """Return an import's first lines as they would be read. An error in a file is the result's `problem`.

        Args:
            files: The files to import.
            count: The number of lines.
            lemma: As for `import_files`.
            format: As for `import_files`.
            columns: As for `import_files`.
            header: As for `import_files`.
            offsets: As for `import_files`.
            skip_bad_rows: As for `import_files`.
            encoding: As for `import_files`.
            language: As for `import_files`.
            progress: The progress callback.
        """
        from sensetag.importing.batch import ImportRequest
        from sensetag.setup import source_previews

        options = TableOptions(
            encoding, parse_column_roles(columns), header=header, skip_bad_rows=skip_bad_rows, offsets=offsets
        )
        request = ImportRequest(
            files=to_path_list(files),
            lemma=lemma,
            format=format,
            options=options,
            language=None if language is None else parse_language_tag(language),
        )
        return source_previews.preview_lines(self._workspace, request, count, progress)
