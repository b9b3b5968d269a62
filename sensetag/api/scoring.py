"""Scoring of systems against a key file or a project, and the project's report."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sensetag.api.base import ProjectBase
from sensetag.files.sources import FileName, to_path_list
from sensetag.progress import Progress, ignore_progress
from sensetag.records.lexicon import Sense
from sensetag.records.text.lines import Line

if TYPE_CHECKING:
    from sensetag.evaluation.score_results import ScoringResults

type AnswerFiles = FileName | Iterable[FileName]


def score(
    answers: AnswerFiles, key: FileName, *, progress: Progress = ignore_progress, **options: Any
) -> ScoringResults:
    """Score systems against a key file.

    Args:
        answers: One answer file for each system.
        key: The file of correct answers.
        progress: The progress callback.
        **options: Any of these keys.
            `grain`: `fine`, `mixed` or `coarse`. The default is that of the key's export, or else `fine`.
            `sense_map`: A file that states which senses are subsenses of which. The default is the export's.
            `train`: The key of the training lines. They are not scored, and the commonest sense is learned from them.
                The default is the train partition of the key's export.
            `frequencies`: A frequency list, which assigns the key's lemmas to the grid's cells.
            `word_classes`: The class of each of that list's suffixes or labels, as for `Project.new`.
            `corpus`: A corpus index, instead of `frequencies`.
            `inventory`: The key's dictionary, as for `Project.new`.
            `polysemy`: Another source of sense counts, as for `Project.new`.
            `scheme`: The scheme that defines the grid, as for `Project.grid`.
            `encoding`: The files' encoding. By default it is detected.
            `column`: The heading of a table's answers, as for `Project.add_systems`.
    """
    from sensetag.evaluation.key_scoring import KeyScoringOptions, score_against_key

    return score_against_key(to_path_list(answers), key, KeyScoringOptions(**options), progress)


class ScoringMixin(ProjectBase):
    """Store systems' answers, and score them against the project's gold standard."""

    def score(
        self, answers: AnswerFiles = (), *, progress: Progress = ignore_progress, **options: Any
    ) -> ScoringResults:
        """Score systems against the gold standard.

        Args:
            answers: One answer file for each system. With none, the systems stored in the project are scored.
            progress: The progress callback.
            **options: Any of these keys.
                `grain`: `fine`, `mixed` or `coarse`. The default is `coarse` for a coarse export, or else `fine`.
                `release`: The name of a frozen release to use instead of the current gold standard.
                `policy`: A gold policy to use instead of the project's.
                `part`: `all`, `train`, `dev` or `test`. Once a split has been exported, the default is `test`, or
                    `dev` if a system answered only that. Until then it is `all`.
                `split`: The export's proportions of train, dev and test. With neither `split` nor `seed`, the split
                    is that of the project's export that the answers fit, or else of its latest export.
                `seed`: The export's seed.
                `scheme`: The scheme that defines the grid, as for `grid`.
                `encoding`: The files' encoding. By default it is detected.
                `column`: The heading of a table's answers, as for `add_systems`.
        """
        from sensetag.evaluation.project_scoring import ProjectScoringOptions, score_systems

        return score_systems(self._workspace, to_path_list(answers), ProjectScoringOptions(**options), progress)

    def systems(self) -> list[str]:
        """Return the names of the systems stored in the project."""
        from sensetag.evaluation.stored_systems import list_stored_systems

        return list_stored_systems(self._workspace)

    def add_systems(
        self,
        answers: AnswerFiles,
        *,
        overwrite: bool = False,
        encoding: str | None = None,
        column: str | Mapping[str, str] | None = None,
        release: str | None = None,
        progress: Progress = ignore_progress,
    ) -> list[str]:
        """Store systems' answers in the project, and return the systems' names.

        Args:
            answers: One answer file for each system. A system is named after its file.
            overwrite: Replace a stored system of the same name.
            encoding: The files' encoding. None detects it.
            column: The heading of the answers in every table, or a mapping from a file's path to its heading. None
                detects it, and raises an error if several columns qualify.
            release: The frozen release whose sense ids the answers use. None means the current ids.
            progress: The progress callback.
        """
        from sensetag.evaluation.stored_systems import add_systems

        return add_systems(self._workspace, to_path_list(answers), overwrite, encoding, column, release, progress)

    def remove_system(self, name: str) -> None:
        """Delete a system's answers from the project.

        Args:
            name: The system's name.
        """
        from sensetag.evaluation.stored_systems import remove_system

        remove_system(self._workspace, name)

    def get_lines_and_senses(self, lemma: str) -> tuple[dict[str, Line], list[Sense]]:
        """Return a lemma's lines by id, and its senses, with which to display `ScoringResults.wrong`.

        Args:
            lemma: The lemma, such as `bank.n`.
        """
        from sensetag.evaluation.project_scoring import get_lines_and_senses

        return get_lines_and_senses(self._workspace, lemma)

    def report(
        self, out: FileName, *, overwrite: bool = False, progress: Progress = ignore_progress, **options: Any
    ) -> Path:
        """Write the project's tables and plots as one HTML file, and return its path.

        Args:
            out: The output file.
            overwrite: Replace an existing file.
            progress: The progress callback.
            **options: `grain`, `release`, `policy`, `part`, `split`, `seed`, `scheme`, `encoding` and `column`,
                as for `score`.
        """
        from sensetag.evaluation.project_scoring import ProjectScoringOptions
        from sensetag.evaluation.report.html_report import write_report

        return write_report(self._workspace, Path(out), overwrite, ProjectScoringOptions(**options), progress)
