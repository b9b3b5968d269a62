"""The methods of `Project` that assign, exchange and review a team's work."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sensetag.annotation import line_annotations, work_status
from sensetag.api.base import ProjectBase
from sensetag.collaboration.records import MergedFile, MergeReport, SpotCheckResult, Team
from sensetag.files.sources import FileName, to_path_list
from sensetag.progress import Progress, ignore_progress
from sensetag.records.history import Annotator
from sensetag.records.lexicon import Sense
from sensetag.records.team import AssignmentPlan

if TYPE_CHECKING:
    from sensetag.collaboration.agreement_study import AgreementStudy
    from sensetag.collaboration.revising import SenseReviser
    from sensetag.collaboration.ruling_sheet import RulingSheet


class TeamMixin(ProjectBase):
    """Assign lines, exchange packs, measure agreement and adjudicate.

    Rulings and sense revisions are stored under the name `LEAD`, and a spot check's tags under `CHECKER`.
    Pass those as the annotator to `tag`, `sheet`, `status`, `undo` and `redo`.
    """

    def assign(
        self, annotators: Sequence[str], overlap: str = "twice", *, pilot_lines: int = 50, share: float = 0.2
    ) -> Team:
        """Assign the lemmas' lines to annotators, or reassign them.

        Args:
            annotators: The annotators' names.
            overlap: `pilot` (everyone tags the same lines), `twice` (two annotators tag each line), `share` (two tag
                a proportion of the lines) or `once`.
            pilot_lines: The number of lines per lemma, for `pilot`.
            share: The proportion of lines that are tagged twice, for `share`.
        """
        from sensetag.collaboration.assigning import apply_assignment_plan

        plan = AssignmentPlan(annotators=tuple(annotators), overlap=overlap, pilot_lines=pilot_lines, share=share)
        return apply_assignment_plan(self._workspace, plan)

    def unassign(self) -> Team:
        """Clear the assignments, so that every annotator has every line."""
        from sensetag.collaboration.assigning import apply_assignment_plan

        return apply_assignment_plan(self._workspace, None)

    def team(self) -> Team:
        """Return the assignment plan and each annotator's workload."""
        from sensetag.collaboration.assigning import get_team_status

        return get_team_status(self._workspace)

    def list_annotators(self) -> list[Annotator]:
        """Return the annotators, sorted by name."""
        from sensetag.collaboration.annotators import list_annotators

        return list_annotators(self._workspace)

    def rename_annotator(self, old_name: str, new_name: str) -> None:
        """Change an annotator's name. They remain one person, also in packs that were made earlier.

        Args:
            old_name: The current name.
            new_name: The new name.
        """
        from sensetag.collaboration.annotators import rename_annotator

        rename_annotator(self._workspace, old_name, new_name)

    def refer_disputes(self) -> tuple[int, int]:
        """Assign each disputed line to one more annotator. Two annotators who agree then settle it.

        Returns:
            The number of lines referred, and the number for which no annotator remains.
        """
        from sensetag.collaboration.assigning import refer_disputed_lines

        return refer_disputed_lines(self._workspace)

    def pack(
        self, annotator: str, out: FileName, *, overwrite: bool = False, progress: Progress = ignore_progress
    ) -> MergedFile:
        """Write a pack: a project file with one annotator's lines, senses, guidelines and own work.

        Args:
            annotator: The annotator's name.
            out: The output file.
            overwrite: Replace an existing file.
            progress: The progress callback.
        """
        from sensetag.collaboration.packing import write_pack

        return write_pack(self._workspace, annotator, Path(out), overwrite, progress)

    def pack_name(self, annotator: str) -> str:
        """Return a file name for an annotator's next pack, distinct from those of earlier packs.

        Args:
            annotator: The annotator's name.
        """
        from sensetag.collaboration.packing import build_pack_filename

        return build_pack_filename(self._workspace, annotator)

    def send_back(self, out: FileName, *, overwrite: bool = False) -> None:
        """Write a consistent copy of this pack, to send to the lead.

        Args:
            out: The output file.
            overwrite: Replace an existing file.
        """
        from sensetag.collaboration.packing import write_reply

        write_reply(self._workspace, Path(out), overwrite)

    def merge(
        self, files: FileName | Iterable[FileName], *, preview: bool = False, progress: Progress = ignore_progress
    ) -> MergeReport:
        """Merge other files into this project atomically: all of them, or none.

        Args:
            files: Packs or copies of this project.
            preview: Return the report without changing the project.
            progress: The progress callback.
        """
        from sensetag.collaboration.merging import merge_files

        return merge_files(self._workspace, to_path_list(files), preview, progress)

    @staticmethod
    def home_of(pack: FileName, among: Iterable[FileName]) -> Path | None:
        """Return the file that a pack should be merged into, or None.

        That is the lead's project, or else the same annotator's first pack.

        Args:
            pack: The pack's path.
            among: The candidate project files.
        """
        from sensetag.collaboration.merging import find_merge_target

        return find_merge_target(Path(pack), map(Path, among))

    def noted_lines(self) -> dict[str, list[str]]:
        """Return the ids of the lines on which any annotator has a note or an unsure flag, by lemma."""
        return line_annotations.list_noted_lines(self._workspace)

    def agreement(self, *, coarse: bool = False, progress: Progress = ignore_progress) -> AgreementStudy:
        """Measure the agreement between annotators on the current tags.

        Args:
            coarse: Count each sense as its top ancestor.
            progress: The progress callback.
        """
        from sensetag.collaboration.agreement_study import AgreementStudy

        return AgreementStudy(self._workspace, coarse, progress)

    def disputes(self, lemma: str, also: Collection[str] = ()) -> RulingSheet:
        """Return a sheet of a lemma's disputed and ruled lines. Tags on that sheet are rulings.

        Args:
            lemma: The lemma, such as `bank.n`.
            also: The ids of other lines to include.
        """
        from sensetag.collaboration.ruling_sheet import RulingSheet

        return RulingSheet(self._workspace, lemma, also)

    def draw_spot_check(self, size: int = 50, seed: int = 1) -> list[SpotCheckResult]:
        """Draw agreed, singly tagged and rule-accepted lines, to be tagged blind as `CHECKER`.

        Args:
            size: The number of lines of each of the three kinds.
            seed: The random seed.
        """
        from sensetag.collaboration.assigning import draw_spot_check_lines

        return draw_spot_check_lines(self._workspace, size, seed)

    def spot_check(self) -> list[SpotCheckResult]:
        """Return the spot check's error rate for each kind of line."""
        from sensetag.collaboration.assigning import compute_spot_check_results

        return compute_spot_check_results(self._workspace)

    def revise(self, lemma: str) -> SenseReviser:
        """Return an editor that adds, rewords, nests, merges, splits, retires and approves a lemma's senses.

        Args:
            lemma: The lemma, such as `bank.n`.
        """
        from sensetag.collaboration.revising import SenseReviser

        return SenseReviser(self._workspace, lemma)

    def proposed_senses(self) -> list[tuple[str, Sense]]:
        """Return a (lemma, sense) pair for each sense that an annotator has added and the lead has yet to review."""
        from sensetag.collaboration.revising import list_proposed_senses

        return list_proposed_senses(self._workspace)

    def set_shared_desk(self, shared: bool) -> None:
        """Set whether annotators take turns at this file.

        Args:
            shared: If true, the window hides the lead's views.
        """
        work_status.set_shared_desk(self._workspace, shared)
