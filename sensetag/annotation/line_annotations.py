"""Read every annotator's judgements on a lemma's lines, and compute each line's verdict."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from sqlite_utils import Database

from sensetag.annotation.methods.verdicts import compute_verdict, list_pending_annotators
from sensetag.annotation.records import LineOutcome
from sensetag.project.workspace import Workspace
from sensetag.records.gold import UNANIMOUS, Vote
from sensetag.records.lexicon import PROPOSED, resolve_sense_ids
from sensetag.records.roles import Role
from sensetag.records.tags import CurrentJudgement, resolve_current_tag
from sensetag.records.team import PACKED, LineAnnotations, LineResolution
from sensetag.store.tables import (
    annotator_table,
    assignment_table,
    count_queries,
    gold_queries,
    judgement_table,
    pack_table,
    sense_table,
)

_NO_ASSIGNMENTS: dict[str, str] = {}


class _LemmaContext:
    """What the verdicts of one lemma's lines depend on, besides their judgements."""

    def __init__(self, db: Database, lemma: str) -> None:
        self.assignments_by_line = assignment_table.get_assignments_by_line(db, lemma)
        for annotator, line_id in pack_table.list_awaited_lines(db, lemma):
            self.assignments_by_line.setdefault(line_id, {}).setdefault(annotator, PACKED)
        senses = sense_table.get_lemma_senses(db, lemma)
        conflicting_identities = sense_table.get_conflicting_identities(db, lemma)
        successors = resolve_sense_ids(senses)
        self.unapproved_ids = {sense.id for sense in senses if sense.status == PROPOSED}
        for identity in conflicting_identities:
            self.unapproved_ids.add(successors.get(identity) or identity)
        self._successors = successors
        self._annotator_identities = annotator_table.get_renamed_identities(db)

    def _has_retired_sense(self, judgement: CurrentJudgement) -> bool:
        resolved_tags = [resolve_current_tag([tag], self._successors) for tag in judgement.original_tags if tag.senses]
        return not all(tag.senses for tag in resolved_tags)

    def build_annotations(
        self, judgements: Iterable[tuple[str, CurrentJudgement]], assignments: dict[str, str]
    ) -> LineAnnotations | None:
        """Group one line's (annotator, judgement) pairs. Return None if the line has no tag, conflict or ruling."""
        opinions = {}
        reopened = {}
        for annotator, judgement in judgements:
            if judgement.tag.senses or judgement.conflicting_senses:
                opinions[annotator] = judgement
            elif any(tag.senses for tag in judgement.original_tags):
                reopened[annotator] = judgement
        if not opinions and not reopened:
            return None
        ruling = opinions.pop(Role.LEAD, None) or reopened.pop(Role.LEAD, None)
        spot_check = opinions.pop(Role.CHECKER, None)
        if spot_check and self._has_retired_sense(spot_check):
            # Two copies checked the line. The check whose sense is retired may have contradicted the annotators.
            reopened[Role.CHECKER] = spot_check
            spot_check = None
        return LineAnnotations(
            opinions=opinions,
            assignments=assignments,
            reopened=reopened,
            ruling=ruling,
            spot_check=spot_check,
            is_ruling_retired=ruling is not None and self._has_retired_sense(ruling),
            annotator_identities=self._annotator_identities,
        )


def _read_annotations(db: Database, lemma: str, context: _LemmaContext) -> dict[str, LineAnnotations]:
    judgements_by_line = defaultdict(list)
    for line_id, annotator, judgement in judgement_table.get_lemma_judgements(db, lemma):
        judgements_by_line[line_id].append((annotator, judgement))

    annotations_by_line = {}
    for line_id, judgements in judgements_by_line.items():
        assignments = context.assignments_by_line.get(line_id, _NO_ASSIGNMENTS)
        if annotations := context.build_annotations(judgements, assignments):
            annotations_by_line[line_id] = annotations
    return annotations_by_line


def read_line_annotations(db: Database, lemma: str) -> dict[str, LineAnnotations]:
    """Return the annotations of `lemma` by line id, omitting lines with no tag, conflict or ruling."""
    return _read_annotations(db, lemma, _LemmaContext(db, lemma))


def resolve_line_verdicts(db: Database, lemma: str) -> dict[str, tuple[LineAnnotations, LineResolution]]:
    """Return each annotated line's annotations and its resolution under the unanimous policy, by line id."""
    context = _LemmaContext(db, lemma)
    return {
        line_id: (annotations, compute_verdict(annotations, context.unapproved_ids))
        for line_id, annotations in _read_annotations(db, lemma, context).items()
    }


def compute_line_outcomes(db: Database, lemma: str, policy: str = UNANIMOUS) -> dict[str, LineOutcome]:
    """Return each annotated line's verdict and votes under `policy`, by line id.

    This is faster than `resolve_line_verdicts`, because lines with equal judgements share one cached outcome.
    """
    context = _LemmaContext(db, lemma)

    @cache
    def compute_outcome(
        rows: tuple[gold_queries.JudgementRow, ...], assignments: tuple[tuple[str, str], ...]
    ) -> LineOutcome | None:
        judgements = map(gold_queries.parse_judgement_row, rows)
        annotations = context.build_annotations(judgements, dict(assignments))
        if annotations is None:
            return None
        votes = tuple(
            Vote(annotator=annotator, senses=judgement.tag.senses, origin=judgement.tag.origin)
            for annotator, judgement in annotations.opinions.items()
            if judgement.tag.senses
        )
        resolution = compute_verdict(annotations, context.unapproved_ids, policy)
        return LineOutcome(
            verdict=resolution.verdict,
            senses=resolution.senses,
            is_ruled=resolution.is_ruled,
            votes=votes,
            has_pending_annotators=bool(list_pending_annotators(annotations)),
        )

    outcomes = {}
    for line_id, judgement_rows in gold_queries.get_judgement_rows_by_line(db, lemma).items():
        line_assignments = context.assignments_by_line.get(line_id, _NO_ASSIGNMENTS)
        if outcome := compute_outcome(tuple(judgement_rows), tuple(line_assignments.items())):
            outcomes[line_id] = outcome
    return outcomes


def list_noted_lines(workspace: Workspace) -> dict[str, list[str]]:
    """Return the ids of the lines that have a note or an "unsure" flag, by lemma."""
    with workspace.read_transaction() as db:
        return judgement_table.get_noted_line_ids(db)


def count_verdicts(
    workspace: Workspace, db: Database, lemma: str, policy: str = UNANIMOUS
) -> Counter[tuple[str, bool]]:
    """Count the annotated lines of `lemma` by (verdict, is_ruled).

    The adjudicator's counts are requested after every ruling, so they are cached until the lemma changes.
    """
    cache_key = ("verdicts", lemma, policy)
    fingerprint = count_queries.compute_lemma_fingerprint(db, lemma)
    if cache_entry := workspace.cache.get(cache_key):
        cached_fingerprint, cached_counts = cache_entry
        if cached_fingerprint == fingerprint:
            return cached_counts
    outcomes = compute_line_outcomes(db, lemma, policy)
    counts = Counter([(outcome.verdict, outcome.is_ruled) for outcome in outcomes.values()])
    workspace.cache[cache_key] = (fingerprint, counts)
    return counts
