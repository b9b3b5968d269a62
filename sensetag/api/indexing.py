"""The methods of `Corpus` that build an index."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Self, TypedDict, Unpack

from sensetag.api.base import ProjectBase
from sensetag.corpus.records import CorpusPreviewResult
from sensetag.files.sources import FileName, to_path_list
from sensetag.language.tags import UNDETERMINED_TAG
from sensetag.progress import Progress, ignore_progress
from sensetag.records.text.locations import LineLocationReport


class IndexingOptions(TypedDict, total=False):
    """The reader options, which `Corpus.index` describes."""

    language: str
    format: str | None
    encoding: str | None
    columns: str | Sequence[str] | None
    document: str | None
    sentence: str | None
    text_column: str | None
    tagger: str | None
    tags: FileName | Mapping[str, str] | None
    skip_bad_rows: bool


class IndexingMixin:
    """Preview and index corpus files."""

    notes: list[str]
    line_report: LineLocationReport = LineLocationReport()
    """Which of a project's drawn lines the corpus has. It is empty unless `index_for` returned the corpus."""

    def __init__(self, path: FileName) -> None:
        self.path = Path(path)

    @staticmethod
    def is_index(path: FileName) -> bool:
        """Return whether a path is a corpus index.

        Args:
            path: The path to test.
        """
        from sensetag.index.corpus_index import is_index_directory

        return is_index_directory(Path(path))

    @classmethod
    def index(
        cls,
        files: FileName | Iterable[FileName],
        out: FileName,
        *,
        progress: Progress = ignore_progress,
        **options: Unpack[IndexingOptions],
    ) -> Self:
        """Index corpus files, and open the index.

        Args:
            files: Files, directories or zip archives.
            out: The index directory. An existing index is replaced only when the new one is complete.
            progress: The progress callback.
            **options: Any of these keys. One that is omitted is detected from the files, except for `language`.
                `language`: A BCP 47 tag or a language's name, which selects the tagger and the rules for case.
                    The default is `en`.
                `format`: The files' format.
                `encoding`: The files' encoding.
                `columns`: A vertical file's columns, such as `word,pos,lemma`. `-` skips a column.
                `document`: The structure that marks a document in a vertical file.
                `sentence`: The structure that marks a sentence in a vertical file.
                `text_column`: The table column or the JSON field that holds the texts.
                `tagger`: For plain text, `nltk`, `none`, or a spaCy pipeline's name or directory.
                `tags`: A mapping from tags to word classes, or the path of a table of them.
                `skip_bad_rows`: Whether to skip a row or a file that cannot be read. `notes` reports each. By
                    default it raises `BadRowError`.
        """
        from sensetag.corpus.indexing import build_reader_options, index_corpus

        index_corpus(to_path_list(files), Path(out), build_reader_options(**options), progress)
        return cls(out)

    @classmethod
    def index_for(
        cls,
        project: ProjectBase,
        files: FileName | Iterable[FileName],
        *,
        progress: Progress = ignore_progress,
        **options: Unpack[IndexingOptions],
    ) -> Self:
        """Index corpus files into a directory beside a project, and attach the index as the project's corpus.

        If the project has drawn lines, the first of the result's `notes` says how many are in the new corpus, and
        its `line_report` lists those that are not.

        Args:
            project: An open `Project`.
            files: Files, directories or zip archives.
            progress: The progress callback.
            **options: `language`, `format`, `encoding`, `columns`, `document`, `sentence`, `text_column`, `tagger`,
                `tags` and `skip_bad_rows`, as for `index`. The default `language` is the project's.
        """
        from sensetag.corpus.indexing import build_reader_options
        from sensetag.setup.corpus_attachment import index_and_attach_corpus

        if "language" not in options and project.language != UNDETERMINED_TAG:
            options["language"] = project.language
        reader_options = build_reader_options(**options)
        paths = to_path_list(files)
        index_directory, line_report = index_and_attach_corpus(project._workspace, paths, reader_options, progress)
        corpus = cls(index_directory)
        corpus.line_report = line_report
        if line_report.summary:
            corpus.notes = [line_report.summary, *corpus.notes]
        return corpus

    @staticmethod
    def preview(
        files: FileName | Iterable[FileName],
        lines: int = 10,
        *,
        progress: Progress = ignore_progress,
        **options: Unpack[IndexingOptions],
    ) -> CorpusPreviewResult:
        """Return the first sentences as `index` would read them with the same options.

        Args:
            files: Files, directories or zip archives.
            lines: The maximum number of sentences.
            progress: The progress callback.
            **options: `language`, `format`, `encoding`, `columns`, `document`, `sentence`, `text_column`, `tagger`,
                `tags` and `skip_bad_rows`, as for `index`.
        """
        from sensetag.corpus.indexing import build_reader_options
        from sensetag.corpus.previewing import preview_corpus

        return preview_corpus(to_path_list(files), build_reader_options(**options), lines, progress)

    @staticmethod
    def spacy_pipelines() -> list[str]:
        """Return the names of the installed spaCy pipelines. Each is a valid `tagger` option."""
        from sensetag.formats.taggers.spacy_tagger import list_spacy_pipelines

        return list_spacy_pipelines()
