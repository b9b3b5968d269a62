"""The methods of `Project` that annotators use."""

from collections.abc import Collection, Sequence
from pathlib import Path

from sensetag.annotation import (
    actions,
    blind_checks,
    completion,
    entry_editing,
    pages,
    rule_editing,
    tagging,
    work_status,
)
from sensetag.annotation.records import RuleImportReport, TaggingRate
from sensetag.annotation.sheet import Sheet
from sensetag.api.base import ProjectBase
from sensetag.files.sources import FileName
from sensetag.gold import gold_standard
from sensetag.gold.records import ExportReport
from sensetag.progress import Progress, ignore_progress
from sensetag.records.completion import LemmaCompletion
from sensetag.records.desk import NO_LINE_FILTER, RANDOM_ORDER, CursorState, LineFilter, TaggedLine
from sensetag.records.lexicon import Sense
from sensetag.records.tags import Change, LemmaProgress
from sensetag.suggestions import proposal_settings
from sensetag.suggestions.records import AnchoringStatistics


class TaggingMixin(ProjectBase):
    """Read and tag lines, and manage guidelines, proposals and rules."""

    def guidelines(self, lemma: str | None = None) -> str:
        """Return the lead's guidelines.

        Args:
            lemma: The lemma, or None for the guidelines that apply to all lemmas.
        """
        return entry_editing.get_guidelines(self._workspace, lemma)

    def set_guidelines(self, text: str, lemma: str | None = None) -> None:
        """Replace the lead's guidelines.

        Args:
            text: The new guidelines.
            lemma: The lemma, or None for the guidelines that apply to all lemmas.
        """
        entry_editing.set_guidelines(self._workspace, text, lemma)

    def sheet(self, lemma: str, annotator: str, *, suggest: bool = False) -> Sheet:
        """Return one annotator's in-memory view of a lemma, with their tags, rules and proposals.

        Args:
            lemma: The lemma, such as `bank.n`.
            annotator: The annotator's name, or `CHECKER`.
            suggest: Also compute suggestions, as `Sheet.suggest` does.
        """
        sheet = Sheet(self._workspace, lemma, annotator)
        if suggest:
            sheet.suggest()
        return sheet

    def lines(
        self, lemma: str, annotator: str | None = None, order: str = RANDOM_ORDER, only: LineFilter = NO_LINE_FILTER
    ) -> list[TaggedLine]:
        """Return a lemma's lines with their tags.

        Args:
            lemma: The lemma, such as `bank.n`.
            annotator: Return this annotator's tags and proposals. None returns the agreed tags.
            order: `random`, `sense`, `keyword`, or a context position such as `L1` or `R1:pos`.
            only: The filter that lines must pass.
        """
        if annotator is None:
            return gold_standard.list_agreed_rows(self._workspace, lemma, order, only)
        return self.sheet(lemma, annotator, suggest=True).rows(order, only)

    def page(self, sheet: Sheet, size: int = 20) -> list[TaggedLine]:
        """Return `sheet.page(size)`, and store the page in the project for a later `accept_page`.

        Args:
            sheet: The annotator's sheet.
            size: The maximum number of lines.
        """
        return pages.create_stored_page(self._workspace, sheet, size)

    def accept_page(self, lemma: str, annotator: str) -> Change:
        """Accept the proposals that `page` last returned, on the lines that are still untagged.

        Args:
            lemma: The page's lemma.
            annotator: The page's annotator.
        """
        return pages.accept_stored_page(self._workspace, lemma, annotator)

    def tag(self, line_ids: str | Sequence[str], senses: str | Sequence[str], annotator: str) -> Change:
        """Replace an annotator's tags on lines.

        Args:
            line_ids: One line id, or several of the same lemma.
            senses: Sense ids or escapes (`U`, `P`, `X`). An empty list clears the tags.
            annotator: The annotator's name, `LEAD` or `CHECKER`.
        """
        return tagging.tag_lines(self._workspace, _to_string_list(line_ids), _to_string_list(senses), annotator)

    def list_phrase_senses(self, line_id: str) -> list[Sense]:
        """Return the senses of the dictionary's phrasal verbs and idioms that a line's keyword could belong to.

        Args:
            line_id: The line's id.
        """
        from sensetag.annotation.phrase_tagging import list_phrase_senses

        return list_phrase_senses(self._workspace, line_id)

    def tag_phrase(self, line_id: str, sense_id: str, annotator: str) -> Change:
        """Tag a line with a phrase's sense, which joins the entry of the line's lemma.

        Args:
            line_id: The line's id.
            sense_id: The id of one of `list_phrase_senses`.
            annotator: The annotator's name, `LEAD` or `CHECKER`.
        """
        from sensetag.annotation.phrase_tagging import tag_phrase_sense

        return tag_phrase_sense(self._workspace, line_id, sense_id, annotator)

    def tag_new_phrase(self, line_id: str, phrase: str, gloss: str, annotator: str) -> Change:
        """Tag a line with a phrase's sense that the dictionary lacks. In a team, the lead must approve the sense.

        Args:
            line_id: The line's id.
            phrase: The phrase's words, such as `kick the bucket`.
            gloss: Its meaning.
            annotator: The annotator's name, `LEAD` or `CHECKER`.
        """
        from sensetag.annotation.phrase_tagging import tag_new_phrase

        return tag_new_phrase(self._workspace, line_id, phrase, gloss, annotator)

    def mark(
        self,
        line_ids: str | Sequence[str],
        annotator: str,
        *,
        note: str | None = None,
        unsure: bool | None = None,
        example: bool | None = None,
    ) -> Change:
        """Set an annotator's note or flags on lines. A value of None is unchanged.

        Args:
            line_ids: One line id, or several of the same lemma.
            annotator: The annotator's name.
            note: The note's text.
            unsure: Whether the annotator is unsure of the tag.
            example: Whether the line is pinned as an example of its sense.
        """
        return tagging.mark_lines(self._workspace, _to_string_list(line_ids), annotator, note, unsure, example)

    def undo(self, annotator: str) -> Change | None:
        """Reverse an annotator's last action. Return None if there is nothing to undo.

        Args:
            annotator: The annotator's name, `LEAD` or `CHECKER`.
        """
        return actions.undo_or_redo_action(self._workspace, annotator, undo=True)

    def redo(self, annotator: str) -> Change | None:
        """Repeat an annotator's last undone action. Return None if there is nothing to redo.

        Args:
            annotator: The annotator's name, `LEAD` or `CHECKER`.
        """
        return actions.undo_or_redo_action(self._workspace, annotator, undo=False)

    def lemmas(self) -> list[str]:
        """Return the names of the project's lemmas."""
        return work_status.list_lemma_names(self._workspace)

    def status(
        self,
        annotator: str | None = None,
        lemmas: Collection[str] | None = None,
        *,
        progress: Progress = ignore_progress,
    ) -> list[LemmaProgress]:
        """Return each lemma's number of lines and number of tagged lines.

        Args:
            annotator: Count only this annotator's lines and tags. None counts as `completion` does.
            lemmas: Return only these lemmas.
            progress: The progress callback.
        """
        return work_status.compute_lemma_progress(self._workspace, annotator, lemmas, progress)

    def completion(
        self, lemmas: Collection[str] | None = None, *, progress: Progress = ignore_progress
    ) -> list[LemmaCompletion]:
        """Return how many of each lemma's lines are tagged and how many await an annotator, and whether it is finished.

        Args:
            lemmas: Return only these lemmas.
            progress: The progress callback.
        """
        return completion.list_lemma_completion(self._workspace, lemmas, progress)

    def begin_blind_pass(self) -> None:
        """Let `CHECKER` correct the lines that they first tag from now on. Otherwise the first tag is the result.

        The caller must show no verdict, dispute or other annotator's tag until the pass ends. It ends with
        `end_blind_pass`, `spot_check` or `close`.
        """
        blind_checks.begin_blind_pass(self._workspace)

    def end_blind_pass(self) -> None:
        """Make the results of the spot check's tagged lines final."""
        blind_checks.end_blind_pass(self._workspace)

    def pace(self, annotator: str | None = None) -> TaggingRate:
        """Return the hours worked, the tagging rate and the estimated hours remaining.

        Args:
            annotator: Measure only this annotator. None measures all annotators.
        """
        return work_status.compute_tagging_rate(self._workspace, annotator)

    def set_proposals(
        self,
        *,
        enabled: bool | None = None,
        hidden_share: float | None = None,
        encoder: str | None = None,
        progress: Progress = ignore_progress,
    ) -> None:
        """Change how senses are proposed. A value of None is unchanged.

        Args:
            enabled: Whether rules and suggestions propose senses.
            hidden_share: The proportion of suggestions to hide, in order to measure anchoring.
            encoder: `english` or `multilingual` (downloaded if necessary), a model's directory, or `"none"`.
            progress: The progress callback.
        """
        proposal_settings.update_proposal_settings(self._workspace, enabled, hidden_share, encoder, progress)

    def anchoring(self) -> list[AnchoringStatistics]:
        """Return the agreement with shown and with hidden suggestions: for all annotators, then for each."""
        return proposal_settings.measure_anchoring(self._workspace)

    def export_rules(self, path: FileName, annotator: str, *, overwrite: bool = False) -> int:
        """Write all of an annotator's rules as JSON, and return their number.

        Args:
            path: The output file.
            annotator: The annotator's name.
            overwrite: Replace an existing file.
        """
        return rule_editing.export_rules(self._workspace, Path(path), annotator, overwrite)

    def import_rules(self, path: FileName, annotator: str) -> RuleImportReport:
        """Add the rules in a file to an annotator's rules.

        Args:
            path: A file that `export_rules` wrote.
            annotator: The annotator's name.
        """
        return rule_editing.import_rules(self._workspace, path, annotator)

    def get_silver_path(self, out: FileName) -> Path:
        """Return the path that `export_silver` would write.

        Args:
            out: The output directory.
        """
        from sensetag.gold.silver_export import get_silver_path

        return get_silver_path(self._workspace, Path(out))

    def export_silver(
        self, out: FileName, annotator: str, *, overwrite: bool = False, progress: Progress = ignore_progress
    ) -> ExportReport:
        """Apply an annotator's rules to the rest of the corpus, and write the matches as a JSON Lines file.

        Args:
            out: The output directory.
            annotator: The annotator's name.
            overwrite: Replace an existing file.
            progress: The progress callback.
        """
        from sensetag.gold.silver_export import export_silver_standard

        return export_silver_standard(self._workspace, Path(out), annotator, overwrite, progress)

    def sign_in_annotator(self, annotator: str) -> str:
        """Make an annotator the window's current one, and return the name as it is stored.

        Args:
            annotator: The annotator's name. A new name is added to the project.
        """
        return work_status.sign_in_annotator(self._workspace, annotator)

    def load_cursor_state(self, annotator: str) -> CursorState:
        """Return the lemma, line and sort order at which an annotator left the window.

        Args:
            annotator: The annotator's name.
        """
        return work_status.load_cursor_state(self._workspace, annotator)

    def save_cursor_state(self, annotator: str, cursor_state: CursorState) -> None:
        """Store an annotator's position in the window.

        Args:
            annotator: The annotator's name.
            cursor_state: The current lemma, line and sort order.
        """
        work_status.save_cursor_state(self._workspace, annotator, cursor_state)


def _to_string_list(values: str | Sequence[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)
