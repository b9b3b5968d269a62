"""`Project`: creating, opening and closing a project file, and attaching its sources."""

from pathlib import Path
from typing import Self, TypedDict, Unpack

from sensetag.annotation import work_status
from sensetag.annotation.records import ProjectInfo
from sensetag.api.backup import BackupMixin
from sensetag.api.corpus import Corpus
from sensetag.api.dominance import DominanceMixin
from sensetag.api.gold import GoldMixin
from sensetag.api.history import HistoryMixin
from sensetag.api.importing import ImportingMixin
from sensetag.api.sampling import SamplingMixin
from sensetag.api.scoring import ScoringMixin
from sensetag.api.tagging import TaggingMixin
from sensetag.api.team import TeamMixin
from sensetag.files.app_paths import get_data_directory
from sensetag.files.sources import FileName
from sensetag.inventory import dictionary
from sensetag.inventory.records import SenseMapping
from sensetag.language.rules import get_language
from sensetag.progress import Progress, ignore_progress
from sensetag.project.backup import close_workspace, try_create_backup
from sensetag.records.entries.word_class_map import WordClassesArgument
from sensetag.records.lexicon import Sense
from sensetag.records.table_options import ColumnsArgument
from sensetag.setup.records import AttachReport, DictionaryCoverage


class ExtraSourceOptions(TypedDict, total=False):
    """The sources other than the corpus and the inventory, which `Project.new` describes."""

    frequencies: FileName | None
    polysemy: FileName | None
    axis: FileName | None
    axis_column: str | None
    encoding: str | None
    language: str | None
    columns: ColumnsArgument | None
    header: bool | None
    skip_bad_rows: bool
    word_classes: WordClassesArgument | None


class Project(
    ImportingMixin,
    SamplingMixin,
    TaggingMixin,
    TeamMixin,
    HistoryMixin,
    DominanceMixin,
    GoldMixin,
    ScoringMixin,
    BackupMixin,
):
    """Open a project. Every change is on disk when its method returns.

    Args:
        path: A `.sensetag` file.
        progress: The progress callback for migrating a file from an older sensetag.
    """

    creation_notes: tuple[str, ...] = ()
    """In the project that `new` returns: the messages from reading its frequency list."""

    @classmethod
    def new(
        cls,
        path: FileName,
        corpus: FileName | None = None,
        inventory: FileName | None = None,
        *,
        progress: Progress = ignore_progress,
        **more: Unpack[ExtraSourceOptions],
    ) -> Self:
        """Create a project, and open it.

        Args:
            path: The `.sensetag` file to create.
            corpus: A corpus index.
            inventory: `wordnet`, `wn:ID`, or a dictionary's file or directory.
            progress: The progress callback.
            **more: Any of these keys.
                `frequencies`: A frequency list, instead of a corpus.
                `word_classes`: The class of each of its lempos suffixes or labels, such as `{"s": "n", "g": "v"}`.
                `polysemy`: Another dictionary, or a table of lemma and senses, from which to count senses.
                `axis`: A table of the lemmas' levels on a further axis of the grid.
                `axis_column`: The column of that table that holds the levels.
                `language`: A BCP 47 tag or a language's name. By default, or with `und`, the sources decide it.
                `encoding`: The files' encoding. By default it is detected.
                `columns`, `header`, `skip_bad_rows`: How to read `inventory`; see `preview_dictionary`.
        """
        from sensetag.setup.project_sources import ProjectSources, create_project

        sources = ProjectSources(corpus=corpus, inventory=inventory, **more)
        report = create_project(Path(path), sources, progress)
        project = cls(path)
        project.creation_notes = tuple(report.notes)
        return project

    @classmethod
    def tutorial(
        cls, path: FileName | None = None, *, fresh: bool = False, progress: Progress = ignore_progress
    ) -> Self:
        """Open the tutorial project, creating it if it does not exist.

        Args:
            path: The project file. The default is in the user's data directory.
            fresh: Recreate the project, discarding any work in it.
            progress: The progress callback.
        """
        project_path = _resolve_example_path(path, "Tutorial.sensetag")
        if fresh or not project_path.exists():
            from sensetag.setup.example_projects import create_tutorial_project

            create_tutorial_project(project_path, progress)
        return cls(project_path)

    @classmethod
    def semcor_study(cls, path: FileName | None = None, *, progress: Progress = ignore_progress) -> Self:
        """Open a project of SemCor's text and tags with WordNet 3.0, creating it if it does not exist.

        Args:
            path: The project file. The default is in the user's data directory.
            progress: The progress callback.
        """
        project_path = _resolve_example_path(path, "SemCor study.sensetag")
        if not project_path.exists():
            from sensetag.setup.example_projects import create_semcor_project

            create_semcor_project(project_path, progress)
        return cls(project_path)

    def close(self, *, back_up: bool = True) -> None:
        """Close the project file.

        Args:
            back_up: Create a backup if the project has changed and its last backup is not recent.
        """
        close_workspace(self._workspace, back_up)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()

    def has_external_changes(self) -> bool:
        """Return whether another process has written to the file since the last call."""
        return self._workspace.has_external_changes()

    def info(self) -> ProjectInfo:
        """Return the project's sources, annotators and settings."""
        return work_status.get_project_info(self._workspace)

    def attach(
        self,
        corpus: FileName | None = None,
        inventory: FileName | None = None,
        *,
        progress: Progress = ignore_progress,
        sense_map: FileName | SenseMapping | None = None,
        **more: Unpack[ExtraSourceOptions],
    ) -> AttachReport:
        """Set, replace or relocate the project's sources. A source that is omitted is unchanged.

        No line or tag is lost. With a changed dictionary, each tag follows its sense. A backup is made first.

        Args:
            corpus: A corpus index.
            inventory: `wordnet`, `wn:ID`, or a dictionary's file or directory.
            progress: The progress callback.
            sense_map: The successors in `inventory` of the project's senses: a table of lemma, old id and new id, or
                a mapping such as `{("bank.n", "2"): "3"}` or `{"bank.n": {"2": "3"}}`. The lemma may be omitted if
                the old id is unique in the project. The new id may be `"keep"` or `"retire"`.
            **more: `frequencies`, `polysemy`, `axis`, `axis_column`, `language`, `encoding`, `columns`, `header`,
                `skip_bad_rows` and `word_classes`, as for `new`. The value `"none"` removes `polysemy` or `axis`.
                Without `columns`, the roles assigned to the current dictionary's columns apply to a table that has the
                same headings.

        Returns:
            A report, whose `senses` has the changes to the project's senses if `inventory` is given.

        Raises:
            AmbiguousSensesError: A sense is in use, has no certain successor, and is not in `sense_map`. Nothing is
                changed. The error's `questions` list the candidates.
        """
        from sensetag.setup.project_sources import ProjectSources, attach_sources

        sources = ProjectSources(corpus=corpus, inventory=inventory, sense_map=sense_map, **more)
        try_create_backup(self._workspace, "attach")
        report = attach_sources(self._workspace, sources, progress)
        report.coverage = self.coverage()
        return report

    def coverage(self) -> DictionaryCoverage | None:
        """Return how many of the dictionary's lemmas the corpus or frequency list has, or None if either is absent.

        If they are few, the result's `warning` gives examples and the likely cause.
        """
        from sensetag.setup.coverage import compute_dictionary_coverage

        return compute_dictionary_coverage(self._workspace)

    def corpus(self) -> Corpus:
        """Open the project's corpus index."""
        from sensetag.project.corpus_link import open_project_index

        with self._workspace.read_transaction() as db:
            corpus_index = open_project_index(self._workspace, db)
        corpus = Corpus(corpus_index.directory)
        corpus._index.sort_language = get_language(self.language)
        return corpus

    def senses(self, lemma: str) -> list[Sense]:
        """Return a lemma's senses.

        Args:
            lemma: The lemma, such as `bank.n`.
        """
        return dictionary.look_up_senses(self._workspace, lemma)


def _resolve_example_path(path: FileName | None, default_filename: str) -> Path:
    if path:
        return Path(path)
    return get_data_directory() / "examples" / default_filename
