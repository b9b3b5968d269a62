"""The adjudication sheet of one lemma: the object that `Project.disputes` returns.

A ruling is a tag stored under the lead's name, with a digest of the tags that it resolved. The annotators' tags are
never modified.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from sqlite_utils import Database

from sensetag.annotation import line_annotations, tagging
from sensetag.annotation.sheet import Sheet
from sensetag.collaboration.methods.confusion import find_most_confused_pair
from sensetag.collaboration.methods.dawid_skene import fit_dawid_skene
from sensetag.collaboration.methods.ratings import LemmaRatings
from sensetag.project.workspace import Workspace
from sensetag.records.desk import NO_LINE_FILTER, RANDOM_ORDER, LineFilter, Opinion
from sensetag.records.roles import Role, get_role
from sensetag.records.tags import ADVICE, UNTAGGED, Change, CurrentJudgement, Proposal, Tag
from sensetag.records.team import DISPUTED, STALE
from sensetag.records.text.lines import Line
from sensetag.store.tables import judgement_table

_STALE_RULING_ANNOTATOR = "earlier ruling"


class RulingSheet(Sheet):
    """A sheet of a lemma's disputed and ruled lines, whose tags are rulings. A stale ruling appears as no tag.

    Args:
        workspace: The open project.
        lemma: The lemma, such as `bank.n`, or `bank` if that is unambiguous.
        extra_line_ids: The ids of other lines to include.
    """

    def __init__(self, workspace: Workspace, lemma: str, extra_line_ids: Collection[str] = ()) -> None:
        self._extra_line_ids = frozenset(extra_line_ids)
        self._included_line_ids = set(extra_line_ids)
        self._cached_advice: dict[str, Proposal] | None = None
        super().__init__(workspace, lemma, Role.LEAD)

    def apply(self, change: Change) -> Change:
        """Reload the sheet after a change to its lemma, and return `change`.

        Every such change causes a reload, because an undo can restore a ruling that has since become stale.

        Args:
            change: The result of a write through any object. A change to another lemma is ignored.
        """
        if change.lemma != self.lemma:
            return change
        is_by_lead = get_role(change.annotator) is Role.LEAD
        if change.senses:
            self._included_line_ids = set(self._extra_line_ids)
        elif is_by_lead:
            self._included_line_ids.update(change.tags)
        if change.senses or not is_by_lead:
            self._cached_advice = None
        self._load_state()
        return change

    def toggle(self, lines: Iterable[Line], sense: str) -> Change:
        """Toggle a sense in the rulings on some lines. The senses of a stale ruling are discarded.

        Args:
            lines: The lines to rule on.
            sense: The sense to add or remove.
        """
        selected_lines = list(lines)
        line_ids = [line.id for line in selected_lines]
        unruled_ids = {line.id for line in selected_lines if not self.get_tag(line).senses}
        self._require_current_senses()
        seconds = self.get_decision_seconds()
        change = tagging.toggle_sense(self._workspace, line_ids, sense, self.annotator, seconds, unruled_ids)
        return self.apply(change)

    def opinions(self, line: Line) -> list[Opinion]:
        """Return every annotator's tag and note on a line, its spot check tag, and its ruling if that is stale.

        Args:
            line: An element of `lines`.
        """
        untagged_notes = self._untagged_notes_by_line.get(line.id, [])
        if line.id not in self._verdicts_by_line:
            return untagged_notes
        annotations, resolution = self._verdicts_by_line[line.id]
        judgements = {
            **annotations.opinions,
            Role.CHECKER: annotations.spot_check,
            _STALE_RULING_ANNOTATOR: annotations.ruling if resolution.verdict == STALE else None,
        }
        opinions = []
        for annotator, judgement in judgements.items():
            if judgement:
                opinions.extend(self._build_opinions(annotator, judgement))
        opinions.extend(note for note in untagged_notes if note.annotator not in judgements)
        return opinions

    def get_votes(self, line: Line) -> list[tuple[str, ...]]:
        """Return the sense ids of each opinion on a line, except a stale ruling and notes without a tag.

        Args:
            line: An element of `lines`.
        """
        votes = []
        for opinion in self.opinions(line):
            if opinion.tag.senses and opinion.annotator != _STALE_RULING_ANNOTATOR:
                votes.append(opinion.tag.senses)
        return votes

    def pair(self, line: Line) -> tuple[str, str]:
        """Return the ids of the two senses most confused on a line.

        The ids are equal if the line is undisputed, and empty if it has no votes.

        Args:
            line: An element of `lines`.
        """
        if votes := self.get_votes(line):
            return find_most_confused_pair(votes)
        return "", ""

    def list_sorted_lines(self, order: str = RANDOM_ORDER, line_filter: LineFilter = NO_LINE_FILTER) -> list[Line]:
        """Return the lines grouped by `pair`, largest group first.

        Args:
            order: The sort order within a group, such as `random`, `sense`, `keyword`, `L1` or `R1:pos`.
            line_filter: The conditions that a line must meet. Notes and unsure flags of any annotator match.
        """
        lines = super().list_sorted_lines(order, line_filter)
        pair_by_line = {line: self.pair(line) for line in lines}
        group_sizes = Counter(pair_by_line.values())
        return sorted(lines, key=lambda line: (-group_sizes[pair_by_line[line]], pair_by_line[line]))

    def proposal(self, line: Line) -> Proposal | None:
        """Return the Dawid–Skene estimate of a line's most probable sense.

        Return None if the line has a ruling or fewer than two labels, or the lemma has fewer than three annotators.

        Args:
            line: An element of `lines`.
        """
        if self.get_tag(line).senses:
            return None
        if self._cached_advice is None:
            self._cached_advice = self._compute_advice()
        return self._cached_advice.get(line.id)

    def _compute_advice(self) -> dict[str, Proposal]:
        with self._workspace.read_transaction() as db:
            ratings = LemmaRatings(self.lemma, judgement_table.get_rating_rows(db, self.lemma))
        estimate = fit_dawid_skene(ratings)
        if estimate is None:
            return {}
        return {
            line_id: Proposal(sense=best.sense, origin=ADVICE, confidence=best.probability)
            for line_id, best in estimate.lines.items()
        }

    def _read_allowed_line_ids(self, db: Database) -> Collection[str] | None:
        """Reload the verdicts and notes, and return the ids of the sheet's lines."""
        self._verdicts_by_line = line_annotations.resolve_line_verdicts(db, self.lemma)
        self._untagged_notes_by_line: dict[str, list[Opinion]] = {}
        for line_id, annotator, tag in judgement_table.get_untagged_notes(db, self.lemma):
            notes = self._untagged_notes_by_line.setdefault(line_id, [])
            notes.append(Opinion(annotator=annotator, tag=tag, conflict=False))
        for line_id, (_, resolution) in self._verdicts_by_line.items():
            if resolution.is_ruled or resolution.verdict in (DISPUTED, STALE):
                self._included_line_ids.add(line_id)
        return self._included_line_ids

    def _read_tags(self, db: Database) -> dict[str, Tag]:
        """Return the rulings by line id, with the senses of stale rulings removed."""
        rulings = super()._read_tags(db)
        for line_id, (_, resolution) in self._verdicts_by_line.items():
            if resolution.verdict == STALE and line_id in rulings:
                rulings[line_id] = rulings[line_id].replace_senses((), "")
        return rulings

    def _get_filter_tags(self) -> Mapping[str, Tag]:
        """Return each line's ruling combined with every annotator's note and unsure flag, for filters to match."""
        combined_tags = {}
        for line in self.lines:
            ruling = self.get_tag(line)
            tags = [ruling, *(opinion.tag for opinion in self.opinions(line))]
            notes = "\n".join(tag.note for tag in tags if tag.note)
            combined_tags[line.id] = ruling._replace(note=notes, unsure=any(tag.unsure for tag in tags))
        return combined_tags

    def _build_opinions(self, annotator: str, judgement: CurrentJudgement) -> list[Opinion]:
        """Return one opinion, or one per conflicting tag if the annotator's copies of the project disagree."""
        if not judgement.conflicting_senses:
            return [Opinion(annotator=annotator, tag=judgement.tag, conflict=False)]
        return [
            Opinion(annotator=annotator, tag=UNTAGGED._replace(senses=senses, note=judgement.tag.note), conflict=True)
            for senses in self._list_conflicting_ids(judgement)
        ]
