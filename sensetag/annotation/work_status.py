"""Project status: the signed-in annotator, tagging progress and rate, and the saved cursor."""

from collections.abc import Collection

from sqlite_utils import Database

from sensetag.annotation import completion, line_annotations
from sensetag.annotation.records import ProjectInfo, TaggingRate
from sensetag.inventory import dictionary
from sensetag.progress import Progress, ignore_progress
from sensetag.project.workspace import (
    Workspace,
    require_lead,
    resolve_annotator,
    resolve_authorized_annotator,
    resolve_existing_annotator,
    resolve_unreserved_annotator,
)
from sensetag.records.desk import CursorState
from sensetag.records.lexicon import sort_lemmas
from sensetag.records.roles import Role, get_role
from sensetag.records.tags import LemmaProgress
from sensetag.records.team import DISPUTED, STALE
from sensetag.store import settings
from sensetag.store.tables import annotator_table, assignment_table, count_queries, history_table, sample_table
from sensetag.suggestions import proposal_settings

_SECONDS_PER_HOUR = 3600


def get_project_info(workspace: Workspace) -> ProjectInfo:
    """Return a summary of the project's inputs, annotators and settings."""
    with workspace.read_transaction() as db:
        corpus = settings.CORPUS.get_value(db)
        return ProjectInfo(
            corpus=corpus.name if corpus else None,
            tokens=corpus.token_count if corpus else 0,
            dictionary=dictionary.get_dictionary_info(db),
            frequency_list=settings.FREQUENCY_LIST_NAME.get_value(db),
            polysemy=settings.POLYSEMY_SOURCE_NAME.get_value(db),
            axis=settings.AXIS_NAME.get_value(db),
            can_sample=settings.LEXICON_REVISION.get_value(db) is not None,
            lemmas=sample_table.count_lemmas_with_lines(db),
            seed=sample_table.get_last_seed(db),
            annotators=annotator_table.list_annotators(db),
            last_annotator=settings.LAST_ANNOTATOR.get_value(db),
            proposals=proposal_settings.read_proposal_settings(db),
            owner=settings.PACK_OWNER.get_value(db),
            shared_desk=settings.IS_SHARED_DESK.get_value(db),
            about=settings.DESCRIPTION.get_value(db),
            language=settings.get_project_language(db).tag,
        )


def list_lemma_names(workspace: Workspace) -> list[str]:
    """Return the project's lemmas, in alphabetical order."""
    with workspace.read_transaction() as db:
        return sort_lemmas(sample_table.list_sample_lemmas(db), settings.get_project_language(db))


def _read_ruling_progress(workspace: Workspace, db: Database, lemma: str, cell: str | None) -> LemmaProgress:
    """Count the lines of `lemma` that have a ruling or need one."""
    verdict_counts = line_annotations.count_verdicts(workspace, db, lemma)
    ruled_count = sum(count for (_, is_ruled), count in verdict_counts.items() if is_ruled)
    pending_count = verdict_counts[DISPUTED, False] + verdict_counts[STALE, False]
    return LemmaProgress(lemma=lemma, cell=cell, lines=ruled_count + pending_count, tagged=ruled_count)


def compute_lemma_progress(
    workspace: Workspace,
    annotator: str | None,
    lemmas: Collection[str] | None = None,
    progress: Progress = ignore_progress,
) -> list[LemmaProgress]:
    """Count the lines and the tagged lines of each of `lemmas`, or of every lemma if it is None.

    If `annotator` is None, a line that awaits another annotator is not yet tagged, as `completion` defines.
    For `Role.LEAD`, the lines are those that need a ruling or have one. For a role, or an annotator under an
    assignment plan, lemmas in which they have no lines are omitted.
    """
    with workspace.read_transaction() as db:
        annotator = resolve_existing_annotator(db, annotator)
        cell_by_lemma = sample_table.get_cell_by_lemma(db)
        language = settings.get_project_language(db)
        role = get_role(annotator) if annotator else None
        has_line_subset = role is not None or bool(annotator and settings.PLAN.get_value(db))
        if role is Role.CHECKER and lemmas is None:
            lemmas = assignment_table.get_annotator_lemmas(db, role)

    def read_progress(db: Database, lemma: str) -> LemmaProgress:
        cell = cell_by_lemma[lemma]
        if role is Role.LEAD:
            return _read_ruling_progress(workspace, db, lemma, cell)
        if annotator is None:
            counts = completion.compute_lemma_completion(db, lemma)
            return LemmaProgress(lemma=lemma, cell=cell, lines=counts.lines, tagged=counts.tagged)
        if has_line_subset:
            line_count = assignment_table.count_annotator_lines(db, lemma, annotator)
        else:
            line_count = count_queries.count_active_lines(db, lemma)
        tagged_count = count_queries.count_tagged_lines(db, lemma, annotator) if line_count else 0
        return LemmaProgress(lemma=lemma, cell=cell, lines=line_count, tagged=tagged_count)

    selected_lemmas = set(cell_by_lemma)
    if lemmas is not None:
        selected_lemmas.intersection_update(lemmas)
    rows = workspace.read_in_batches(read_progress, sort_lemmas(selected_lemmas, language), progress, "Counting lines")
    return [row for row in rows if row.lines or not has_line_subset]


def _measure_active_time(workspace: Workspace, annotator: str | None) -> tuple[float, int]:
    """Return the recorded seconds, and the number of lines decided in that time that are still tagged.

    The judgement log is read in batches, one transaction each, so that it does not block the next tag.
    """
    total_seconds = 0.0
    tag_keys: set[str] = set()
    last_judgement_id = ""
    while True:
        with workspace.read_transaction() as db:
            id_range = count_queries.get_next_judgement_range(db, last_judgement_id)
            if id_range is None:
                return total_seconds, len(tag_keys)
            resolved_annotator = resolve_existing_annotator(db, annotator)
            durations = count_queries.get_judgement_durations(db, id_range, resolved_annotator)
        _, last_judgement_id = id_range
        total_seconds += sum(seconds for seconds, _ in durations)
        tag_keys.update(tag_key for _, tag_key in durations if tag_key is not None)


def compute_tagging_rate(workspace: Workspace, annotator: str | None) -> TaggingRate:
    """Return the active time, the rate and the estimated remaining time of `annotator`, or of everyone if None."""
    untagged_count = sum(row.lines - row.tagged for row in compute_lemma_progress(workspace, annotator))
    active_seconds, tagged_count = _measure_active_time(workspace, annotator)
    lines_per_hour = _SECONDS_PER_HOUR * tagged_count / active_seconds if active_seconds else None
    hours_left = untagged_count / lines_per_hour if lines_per_hour else None
    return TaggingRate(hours=active_seconds / _SECONDS_PER_HOUR, lines_per_hour=lines_per_hour, hours_left=hours_left)


def sign_in_annotator(workspace: Workspace, annotator: str) -> str:
    """Register `annotator` as the current user, and return the name as it is stored."""
    with workspace.write_transaction() as db:
        annotator = resolve_unreserved_annotator(db, annotator)
        annotator = resolve_authorized_annotator(db, annotator)
        annotator_table.add_annotator(db, annotator)
        settings.LAST_ANNOTATOR.set_value(db, annotator)
    return annotator


def load_cursor_state(workspace: Workspace, annotator: str) -> CursorState:
    """Return the lemma, line, sort order and mode that were last saved for `annotator`."""
    with workspace.read_transaction() as db:
        return history_table.get_cursor_state(db, resolve_annotator(db, annotator))


def save_cursor_state(workspace: Workspace, annotator: str, cursor_state: CursorState) -> None:
    """Store `cursor_state` for `annotator`, without marking the project as changed."""
    with workspace.write_transaction(mark_changed=False) as db:
        history_table.upsert_cursor_state(db, resolve_annotator(db, annotator), cursor_state)


def set_shared_desk(workspace: Workspace, shared: bool) -> None:
    """Enable or disable shared-desk mode. Either implies a change of user, so the annotator is signed out."""
    with workspace.write_transaction() as db:
        require_lead(db)
        settings.IS_SHARED_DESK.set_value(db, shared)
        settings.LAST_ANNOTATOR.set_value(db, None)
