"""The result of each spot-checked line, stored when the checker first tags it. No later edit changes it.

A line that was checked in a format 2 file has no stored result, so it is derived from the judgement log.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.annotation import line_annotations
from sensetag.annotation.methods.verdicts import find_agreed_senses
from sensetag.project.workspace import Workspace
from sensetag.records.lexicon import SenseSuccessors, get_sense_identities, resolve_sense_ids
from sensetag.records.roles import Role, get_role
from sensetag.records.tags import CurrentJudgement, resolve_current_tag
from sensetag.records.team import LineAnnotations
from sensetag.store.log import stored_values
from sensetag.store.tables import assignment_table, judgement_table, sense_table
from sensetag.store.tables.judgement_table import JudgementLogRow

_CORRECTABLE_CACHE_KEY = "correctable blind checks"


class BlindCheck(NamedTuple):
    """The checker's first tag on a line, and the annotators' agreed senses at that time, as sense identities."""

    checker_senses: tuple[str, ...]
    agreed_senses: tuple[str, ...] | None
    """Empty if the annotators disagreed, and None if the line had no annotator's tag."""

    @property
    def is_error(self) -> bool:
        """Whether the checker differed from the annotators."""
        return self.agreed_senses is not None and set(self.checker_senses) != set(self.agreed_senses)


def _get_storage_key(line_id: str) -> str:
    """Return the id without the suffix that a merge may add. One key per line keeps each version small."""
    return line_id.partition("~")[0]


def _parse_blind_check(value: object) -> BlindCheck | None:
    """Parse a stored result. Return None for an invalid one, which a file from someone else may hold."""
    match value:
        case {"checker": list(checker_senses), "agreed": list() | None as agreed_senses}:
            if all(isinstance(identity, str) for identity in [*checker_senses, *(agreed_senses or ())]):
                return BlindCheck(tuple(checker_senses), None if agreed_senses is None else tuple(agreed_senses))
    return None


def _get_stored_checks(db: Database, line_ids: Iterable[str]) -> dict[str, BlindCheck]:
    checks = {}
    for line_id in line_ids:
        value = stored_values.BLIND_CHECK.get_value(db, _get_storage_key(line_id)).get(line_id)
        if check := _parse_blind_check(value):
            checks[line_id] = check
    return checks


def _store_checks(db: Database, checks: Mapping[str, BlindCheck]) -> None:
    for line_id, check in checks.items():
        key = _get_storage_key(line_id)
        agreed_senses = None if check.agreed_senses is None else list(check.agreed_senses)
        value = {"checker": list(check.checker_senses), "agreed": agreed_senses}
        stored_values.BLIND_CHECK.set_value(db, key, stored_values.BLIND_CHECK.get_value(db, key) | {line_id: value})


def _build_blind_check(
    checker_ids: Sequence[str], annotations: LineAnnotations | None, identity_by_id: Mapping[str, str]
) -> BlindCheck:
    def get_identities(sense_ids: Sequence[str]) -> tuple[str, ...]:
        return tuple(identity_by_id.get(sense_id, sense_id) for sense_id in sense_ids)

    agreed_senses = None
    if annotations and annotations.opinions:
        agreed_senses = get_identities(sorted(find_agreed_senses(annotations)))
    return BlindCheck(checker_senses=get_identities(checker_ids), agreed_senses=agreed_senses)


def _find_first_tagged_row(rows: Sequence[JudgementLogRow]) -> JudgementLogRow | None:
    """Return the first of one author's judgements that has senses: by `replaces`, and by time between copies."""
    successors_by_id = defaultdict(list)
    row_ids = {row.id for row in rows}
    pending_rows = []
    for row in rows:
        replaced_ids = row_ids.intersection(row.replaced_ids)
        if not replaced_ids:
            pending_rows.append(row)
        for replaced_id in replaced_ids:
            successors_by_id[replaced_id].append(row)
    first_rows = []
    while pending_rows:
        row = pending_rows.pop()
        if row.senses:
            first_rows.append(row)
        else:
            pending_rows.extend(successors_by_id.pop(row.id, ()))
    return min(first_rows, key=lambda row: (row.time, row.id), default=None)


def _replay_opinions(rows: Sequence[JudgementLogRow], successors: SenseSuccessors) -> dict[str, CurrentJudgement]:
    """Return the judgement that each annotator would have if the log of a line held only `rows`."""
    replaced_ids = {judgement_id for row in rows for judgement_id in row.replaced_ids}
    head_tags_by_annotator = defaultdict(list)
    for row in rows:
        if row.id not in replaced_ids and get_role(row.annotator) is None:
            head_tags_by_annotator[row.annotator].append(row.tag)
    return {
        annotator: CurrentJudgement(tag=resolve_current_tag(head_tags, successors))
        for annotator, head_tags in head_tags_by_annotator.items()
        if any(tag.senses for tag in head_tags)
    }


def _derive_checks(db: Database, lemma_by_line: Mapping[str, str]) -> dict[str, BlindCheck]:
    """Compare the checker's first tag on each line with the annotators' tags at its time in the log."""
    rows_by_line = defaultdict(list)
    for row in judgement_table.get_line_judgement_rows(db, lemma_by_line):
        rows_by_line[row.line_id].append(row)
    checks = {}
    for line_id, rows in rows_by_line.items():
        first_row = _find_first_tagged_row([row for row in rows if row.annotator == Role.CHECKER])
        if first_row is None:
            continue
        lemma = lemma_by_line[line_id]
        senses = sense_table.get_lemma_senses(db, lemma)
        identity_by_id = get_sense_identities(senses)
        # The log has no time for a revision. A merged sense counts as its successor, and a retired one as itself.
        successors = {identity: sense_id for identity, sense_id in resolve_sense_ids(senses).items() if sense_id}
        earlier_rows = [row for row in rows if row.time <= first_row.time]
        # An annotator's clock may have been ahead of the checker's.
        opinions = _replay_opinions(earlier_rows, successors) or _replay_opinions(rows, successors)
        assignments = assignment_table.get_assignments_by_line(db, lemma).get(line_id, {})
        annotations = LineAnnotations(opinions=opinions, assignments=assignments, reopened={})
        checker_tag = resolve_current_tag([first_row.tag], successors)
        checks[line_id] = _build_blind_check(checker_tag.senses, annotations, identity_by_id)
    return checks


def read_blind_checks(db: Database, lemma_by_line: Mapping[str, str]) -> dict[str, BlindCheck]:
    """Return the result of each line of `lemma_by_line` that has been checked, by line id."""
    checks = _get_stored_checks(db, lemma_by_line)
    unstored_lines = {}
    for lemma in set(lemma_by_line.values()):
        for line_id in judgement_table.get_current_judgements(db, lemma, Role.CHECKER):
            if line_id in lemma_by_line and line_id not in checks:
                unstored_lines[line_id] = lemma
    if unstored_lines:
        checks |= _derive_checks(db, unstored_lines)
    return checks


def store_derived_checks(db: Database, lemma: str, line_ids: Iterable[str] | None = None) -> None:
    """Store the results that exist only in the log, for `line_ids` or for all of `lemma`, before they can change."""
    judged_ids = judgement_table.get_current_judgements(db, lemma, Role.CHECKER, line_ids)
    stored_checks = _get_stored_checks(db, judged_ids)
    if unstored_lines := {line_id: lemma for line_id in judged_ids if line_id not in stored_checks}:
        _store_checks(db, _derive_checks(db, unstored_lines))


def store_new_checks(db: Database, lemma: str, line_ids: Collection[str], correctable_ids: set[str] | None) -> None:
    """Store the result of each of `line_ids` that the checker has just tagged, unless its result is final.

    The ids of the stored results are added to `correctable_ids`, which is None outside a blind pass.
    """
    final_ids = _get_stored_checks(db, line_ids).keys() - (correctable_ids or set())
    annotations_by_line = line_annotations.read_line_annotations(db, lemma)
    identity_by_id = get_sense_identities(sense_table.get_lemma_senses(db, lemma))
    checks = {}
    for line_id in line_ids:
        annotations = annotations_by_line.get(line_id)
        if line_id not in final_ids and annotations and annotations.spot_check:
            checks[line_id] = _build_blind_check(annotations.spot_check.tag.senses, annotations, identity_by_id)
    _store_checks(db, checks)
    if correctable_ids is not None:
        correctable_ids.update(checks)


def get_correctable_ids(workspace: Workspace) -> set[str] | None:
    """Return the ids of the lines that were first tagged in the current blind pass, or None if there is no pass."""
    return workspace.cache.get(_CORRECTABLE_CACHE_KEY)


def begin_blind_pass(workspace: Workspace) -> None:
    """Let the checker correct the lines that they first tag from now on, until `end_blind_pass`."""
    workspace.cache.setdefault(_CORRECTABLE_CACHE_KEY, set())


def end_blind_pass(workspace: Workspace) -> None:
    """Make every stored result final."""
    workspace.cache.pop(_CORRECTABLE_CACHE_KEY, None)
