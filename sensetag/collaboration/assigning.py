"""Assign lines to annotators, refer disputes to additional annotators, and draw lines for a spot check."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.annotation import blind_checks, line_annotations, work_status
from sensetag.annotation.blind_checks import BlindCheck
from sensetag.annotation.methods import verdicts
from sensetag.collaboration.methods.load_balancing import AssignableLemma, assign_lines
from sensetag.collaboration.records import SpotCheckResult, Team, Workload
from sensetag.errors import SensetagError
from sensetag.project.methods.intervals import compute_wilson_interval
from sensetag.project.methods.seeded_random import hash_to_unit_interval
from sensetag.project.workspace import Workspace, require_lead, resolve_unreserved_annotator
from sensetag.records.roles import Role
from sensetag.records.tags import RULE
from sensetag.records.team import (
    ASSIGNED,
    DISPUTED,
    GOLD,
    REFERRED,
    SPOT_CHECK_KINDS,
    AssignmentPlan,
    LineAnnotations,
    LineResolution,
)
from sensetag.store import settings
from sensetag.store.tables import annotator_table, assignment_table, line_states, sample_table
from sensetag.store.tables.assignment_table import AssignmentRow


class _SpotCheckCandidate(NamedTuple):
    lemma: str
    line_id: str


def get_team_status(workspace: Workspace) -> Team:
    """Return the assignment plan, each annotator's workload, and the number of unassigned lines."""
    with workspace.read_transaction() as db:
        plan = settings.PLAN.get_value(db)
        annotators = annotator_table.list_annotators(db)
        lemmas = list(sample_table.get_cell_by_lemma(db))
    unassigned_count = 0
    if plan:
        unassigned_count = sum(workspace.read_in_batches(assignment_table.count_unassigned_lines, lemmas))
    workloads = [_compute_workload(workspace, annotator) for annotator in annotators]
    return Team(plan=plan, workloads=workloads, unassigned=unassigned_count)


def apply_assignment_plan(workspace: Workspace, plan: AssignmentPlan | None) -> Team:
    """Replace the assignments with those of `plan`. If it is None, every annotator has every line. No tag changes."""
    with workspace.write_transaction() as db:
        require_lead(db)
        annotators: tuple[str, ...] = ()
        if plan:
            annotators = _register_annotators(db, plan.annotators)
            plan = replace(plan, annotators=annotators)
        assignment_table.delete_assignments(db, annotators)
        if previous_plan := settings.PLAN.get_value(db):
            retained_annotators = {*annotators, settings.LAST_ANNOTATOR.get_value(db)}
            annotator_table.delete_unused_annotators(db, set(previous_plan.annotators) - retained_annotators)
        settings.PLAN.set_value(db, plan)
        if plan:
            _insert_plan_assignments(db, plan)
    return get_team_status(workspace)


def refer_disputed_lines(workspace: Workspace) -> tuple[int, int]:
    """Assign each disputed line with no pending annotator to one more, the same for a whole lemma where possible.

    Return the number of lines referred, and the number that every annotator in the plan has already tagged.
    """
    with workspace.write_transaction() as db:
        require_lead(db)
        plan = settings.PLAN.get_value(db)
        if plan is None:
            raise SensetagError("Assign the work first: without an assignment plan, every annotator has every line.")
        referral_counts = dict.fromkeys(plan.annotators, 0)
        referrals = []
        exhausted_count = 0
        for lemma in sample_table.get_cell_by_lemma(db):
            ranking = sorted(plan.annotators, key=referral_counts.__getitem__)
            for line_id, (annotations, resolution) in line_annotations.resolve_line_verdicts(db, lemma).items():
                if not _is_referable(annotations, resolution):
                    continue
                candidates = [annotator for annotator in ranking if annotator not in annotations.opinions]
                if candidates:
                    referral_counts[candidates[0]] += 1
                    referrals.append(
                        AssignmentRow(lemma=lemma, annotator=candidates[0], line_id=line_id, kind=REFERRED)
                    )
                else:
                    exhausted_count += 1
        assignment_table.insert_assignments(db, referrals)
    return len(referrals), exhausted_count


def draw_spot_check_lines(workspace: Workspace, size: int, seed: int) -> list[SpotCheckResult]:
    """Add up to `size` random gold lines of each kind to the spot check, in which they are tagged again blind."""
    if size < 1:
        raise SensetagError(f"The spot check size is {size}; expected at least one line.")
    with workspace.write_transaction() as db:
        require_lead(db)
        candidates_by_kind = _list_spot_check_candidates(db)
        if not any(candidates_by_kind.values()):
            raise SensetagError("There are no agreed lines left to check.")
        annotator_table.add_annotator(db, Role.CHECKER)
        for kind, candidates in candidates_by_kind.items():
            candidates.sort(key=lambda candidate: hash_to_unit_interval(seed, "check", candidate.line_id))
            rows = [
                AssignmentRow(lemma=lemma, annotator=Role.CHECKER, line_id=line_id, kind=kind)
                for lemma, line_id in candidates[:size]
            ]
            assignment_table.insert_assignments(db, rows)
    return compute_spot_check_results(workspace)


def compute_spot_check_results(workspace: Workspace) -> list[SpotCheckResult]:
    """Return the error rate of each kind of line that has been drawn.

    An error is a blind tag that differed from the senses that the annotators agreed on at the time. The results
    reveal the lines' tags, so the checker can no longer correct them.
    """
    blind_checks.end_blind_pass(workspace)
    with workspace.read_transaction() as db:
        sample_lemmas = set(sample_table.list_sample_lemmas(db))
        assignments = assignment_table.get_annotator_assignments(db, Role.CHECKER)
        assignments = [row for row in assignments if row.lemma in sample_lemmas]
        checks = blind_checks.read_blind_checks(db, {row.line_id: row.lemma for row in assignments})

    results = []
    for kind in SPOT_CHECK_KINDS:
        drawn_lines = [checks.get(row.line_id) for row in assignments if row.kind == kind]
        if drawn_lines:
            results.append(_summarize_spot_check(kind, drawn_lines))
    return results


def _compute_workload(workspace: Workspace, annotator: str) -> Workload:
    rows = [row for row in work_status.compute_lemma_progress(workspace, annotator) if row.lines]
    line_count = sum(row.lines for row in rows)
    tagged_count = sum(row.tagged for row in rows)
    return Workload(annotator=annotator, lemmas=len(rows), lines=line_count, tagged=tagged_count)


def _register_annotators(db: Database, names: Sequence[str]) -> tuple[str, ...]:
    """Add the annotators to the project, and return their normalized names without case-insensitive duplicates."""
    annotator_by_key: dict[str, str] = {}
    for name in names:
        annotator = resolve_unreserved_annotator(db, name)
        if annotator.casefold() not in annotator_by_key:
            annotator_by_key[annotator.casefold()] = annotator
            annotator_table.add_annotator(db, annotator)
    return tuple(annotator_by_key.values())


def _insert_plan_assignments(db: Database, plan: AssignmentPlan) -> None:
    pilot_line_count = settings.PILOT_LINE_COUNT.get_value(db)
    if plan.overlap == "pilot":
        pilot_line_count = max(pilot_line_count, plan.pilot_lines)
    settings.PILOT_LINE_COUNT.set_value(db, pilot_line_count)
    lemmas = [_read_assignable_lemma(db, lemma) for lemma in sample_table.get_cell_by_lemma(db)]
    assignments = assign_lines(plan, lemmas, pilot_line_count)
    assignment_table.insert_assignments(db, ((*assignment, ASSIGNED) for assignment in assignments))


def _read_assignable_lemma(db: Database, lemma: str) -> AssignableLemma:
    reserve_flags = line_states.get_reserve_flags(db, lemma)
    annotations_by_line = line_annotations.read_line_annotations(db, lemma)
    return AssignableLemma(
        lemma=lemma,
        line_ids=[line_id for line_id, is_reserve in reserve_flags.items() if not is_reserve],
        reserve_line_ids=[line_id for line_id, is_reserve in reserve_flags.items() if is_reserve],
        annotators_by_line={
            line_id: list(annotations.opinions) for line_id, annotations in annotations_by_line.items()
        },
    )


def _is_referable(annotations: LineAnnotations, resolution: LineResolution) -> bool:
    """Return whether an additional annotator could resolve the line.

    They cannot resolve a conflict between one annotator's copies of the project, or a disagreement with a spot check.
    """
    return (
        resolution.verdict == DISPUTED
        and not verdicts.find_agreed_senses(annotations)
        and not verdicts.list_pending_annotators(annotations)
        and all(judgement.tag.senses for judgement in annotations.opinions.values())
    )


def _list_spot_check_candidates(db: Database) -> dict[str, list[_SpotCheckCandidate]]:
    """Return the gold lines that have no ruling and are not yet drawn, by spot check kind."""
    candidates_by_kind: dict[str, list[_SpotCheckCandidate]] = {kind: [] for kind in SPOT_CHECK_KINDS}
    for lemma in sample_table.get_cell_by_lemma(db):
        for line_id, (annotations, resolution) in line_annotations.resolve_line_verdicts(db, lemma).items():
            if resolution.verdict != GOLD or resolution.is_ruled or Role.CHECKER in annotations.assignments:
                continue
            if any(judgement.tag.origin == RULE for judgement in annotations.opinions.values()):
                kind = "rule"
            elif len(annotations.opinions) > 1:
                kind = "agreed"
            else:
                kind = "single"
            candidates_by_kind[kind].append(_SpotCheckCandidate(lemma=lemma, line_id=line_id))
    return candidates_by_kind


def _summarize_spot_check(kind: str, drawn_lines: Sequence[BlindCheck | None]) -> SpotCheckResult:
    """Return the result for one kind. An element of `drawn_lines` is None if the line has not been checked."""
    checks = [check for check in drawn_lines if check and check.agreed_senses is not None]
    checked_count = len(checks)
    error_count = sum(check.is_error for check in checks)
    result = SpotCheckResult(
        kind=kind, drawn=len(drawn_lines), checked=checked_count, errors=error_count, rate=None, low=None, high=None
    )
    if not checked_count:
        return result
    low, high = compute_wilson_interval(error_count, checked_count)
    return result._replace(rate=error_count / checked_count, low=low, high=high)
