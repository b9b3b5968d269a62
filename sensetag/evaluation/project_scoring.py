"""Score systems against a project's gold standard."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.dominance.methods.random_sample import compute_random_prefix_length
from sensetag.errors import SensetagError
from sensetag.evaluation.answer_matching import ColumnChoice, ScoringKey, SystemAnswers, SystemPredictions
from sensetag.evaluation.cell_assignment import assign_lemmas_to_cells
from sensetag.evaluation.estimation import SamplingDesign
from sensetag.evaluation.evaluation_set import EvaluationSet, apply_split, build_evaluation_set
from sensetag.evaluation.grain_selection import GrainSelection, select_export_grain
from sensetag.evaluation.methods.stratified_estimates import LemmaInclusion
from sensetag.evaluation.project_keys import build_scoring_key
from sensetag.evaluation.records.scores import (
    ALL_PARTITIONS,
    AUTO_GRAIN,
    AUTO_PARTITION,
    COARSE,
    FINE,
    PARTITION_CHOICES,
)
from sensetag.evaluation.score_results import ScoringResults
from sensetag.evaluation.split_selection import SplitRequest
from sensetag.evaluation.stored_systems import load_stored_systems
from sensetag.files.sources import FileName
from sensetag.gold import export_splits, gold_standard, legacy_splits
from sensetag.progress import Progress
from sensetag.project import export_history
from sensetag.project.workspace import Workspace, resolve_lemma
from sensetag.records.formatting import validate_choice
from sensetag.records.gold import GoldLemma, GoldSnapshot, Vote
from sensetag.records.lexicon import Sense, list_selectable_senses
from sensetag.records.scheme import Scheme, SchemeSpec
from sensetag.records.tags import TYPED, Tag
from sensetag.records.text.lines import Line
from sensetag.sampling import sample_design
from sensetag.store.tables import line_table, sense_table


class ProjectScoringOptions(NamedTuple):
    """The keyword options of `Project.score` and `Project.report`."""

    grain: str = AUTO_GRAIN
    release: str | None = None
    policy: str | None = None
    part: str = AUTO_PARTITION
    split: tuple[float, float, float] | None = None
    seed: int | None = None
    scheme: SchemeSpec = None
    encoding: str | None = None
    column: ColumnChoice = None


def score_systems(
    workspace: Workspace, answer_paths: Sequence[FileName], options: ProjectScoringOptions, progress: Progress
) -> ScoringResults:
    """Score each answer file or, if `answer_paths` is empty, each system that the project stores."""
    validate_choice("part", options.part, PARTITION_CHOICES)
    if options.column and not answer_paths:
        raise SensetagError("A stored system has no columns. Pass --column when you add the system.")
    snapshot = gold_standard.load_gold_snapshot(workspace, options.release, options.policy, progress)
    split_request = _build_split_request(workspace, snapshot, options, progress)

    progress("Reading the answers", 0)
    key = build_scoring_key(workspace, snapshot)
    if answer_paths:
        systems = key.read_answer_files(answer_paths, options.encoding, options.column)
    else:
        systems = load_stored_systems(workspace, key)
    predictions_by_system = {name: _build_predictions(workspace, key, system) for name, system in systems.items()}
    evaluation_set = build_evaluation_set(key, _format_snapshot_title(snapshot), predictions_by_system)
    evaluation_set = apply_split(evaluation_set, predictions_by_system, split_request)

    grain_selection = GrainSelection(options.grain)
    if options.grain == AUTO_GRAIN:
        exported_grains = _list_exported_grains(workspace, snapshot)
        grain_selection = select_export_grain(exported_grains, key, predictions_by_system.values())
    notes = [*evaluation_set.notes, *grain_selection.notes]
    if evaluation_set.split and evaluation_set.partition != ALL_PARTITIONS and not snapshot.release_name:
        notes += legacy_splits.describe_recomputed_split(workspace, evaluation_set.split)
    for system in systems.values():
        notes += system.notes

    progress("Scoring", 0)
    evaluation_set = _add_grid_and_design(workspace, evaluation_set._replace(notes=notes), snapshot, options.scheme)
    return ScoringResults(evaluation_set, predictions_by_system, grain_selection.grain)


def get_lines_and_senses(workspace: Workspace, lemma_name: str) -> tuple[dict[str, Line], list[Sense]]:
    """Return a lemma's lines by id, including inactive lines, and its selectable senses."""
    with workspace.read_transaction() as db:
        lemma = resolve_lemma(db, lemma_name)
        lines = line_table.get_lemma_lines(db, lemma, include_inactive=True)
        senses = sense_table.get_lemma_senses(db, lemma)
    lines_by_id = {line.id: line for line in lines}
    return lines_by_id, list_selectable_senses(senses)


def _build_split_request(
    workspace: Workspace, snapshot: GoldSnapshot, options: ProjectScoringOptions, progress: Progress
) -> SplitRequest:
    parameters = None
    if options.split or options.seed is not None:
        parameters = export_splits.build_split_parameters(options.split, options.seed)
    with workspace.read_transaction() as db:
        exported_splits = export_splits.list_exported_splits(db)
    return SplitRequest(
        partition=options.part,
        parameters=parameters,
        exported_splits=exported_splits,
        compute_assignment=partial(export_splits.compute_split, workspace, snapshot, progress=progress),
    )


def _build_predictions(workspace: Workspace, key: ScoringKey, system: SystemAnswers) -> SystemPredictions:
    """Match a system's answers, and compare them with the tags of each export, which may differ from the gold now."""
    tags = [(answer.line_id or answer.row.id, answer.row.tags) for answer in system.answers]
    with workspace.read_transaction() as db:
        export = export_history.find_export_by_tags(db, tags)
    return key.build_predictions(system)._replace(equals_export=export is not None)


def _list_exported_grains(workspace: Workspace, snapshot: GoldSnapshot) -> set[str]:
    """Return the grains that the snapshot's release was exported with or, if it was not, those of all exports."""
    with workspace.read_transaction() as db:
        exports = export_history.list_exports(db)
    release = snapshot.metadata["release"]
    release_exports = [export for export in exports if release and export.release == release]
    return {COARSE if export.is_coarse else FINE for export in release_exports or exports}


def _format_snapshot_title(snapshot: GoldSnapshot) -> str:
    if release := snapshot.metadata["release"]:
        return f"release {release}"
    return f"the gold standard (policy: {snapshot.metadata['policy']})"


def _add_grid_and_design(
    workspace: Workspace, evaluation_set: EvaluationSet, snapshot: GoldSnapshot, requested_scheme: SchemeSpec
) -> EvaluationSet:
    """Add the lemmas' grid cells and, if the gold standard was sampled, its sampling design.

    A subcorpus is counted in the corpus index, which may have been deleted. The overall scores do not depend on it,
    so a failure becomes a note unless a scheme was requested explicitly.
    """
    sample_metadata = snapshot.metadata["sample"]
    try:
        scheme = requested_scheme or None
        if scheme is None and sample_metadata:
            scheme = Scheme.from_dict(sample_metadata["scheme"])
        with workspace.read_transaction() as db:
            placement = assign_lemmas_to_cells(workspace, db, evaluation_set.lemmas, scheme)
        evaluation_set = evaluation_set._replace(placement=placement)
        if sample_metadata:
            design = _load_sampling_design(workspace, snapshot)
            evaluation_set = evaluation_set._replace(design=design)
    except SensetagError as error:
        if requested_scheme:
            raise
        notes = [*evaluation_set.notes, f"There is no grid. {error}"]
        evaluation_set = evaluation_set._replace(notes=notes)
    return evaluation_set


def _load_sampling_design(workspace: Workspace, snapshot: GoldSnapshot) -> SamplingDesign:
    sample_metadata = snapshot.metadata["sample"]
    inclusion_by_lemma = {}
    for lemma_name, row in sample_metadata["lemmas"].items():
        if row["inclusion"]:
            inclusion_by_lemma[lemma_name] = LemmaInclusion(cell_name=row["cell"], probability=row["inclusion"])

    drawn_lemmas = [lemma for lemma in snapshot.lemmas if lemma.lemma in inclusion_by_lemma]
    random_line_ids: set[str] = set()
    for line_ids in workspace.read_in_batches(_list_random_line_ids, drawn_lemmas):
        random_line_ids.update(line_ids)

    scheme = Scheme.from_dict(sample_metadata["scheme"])
    with workspace.read_transaction() as db:
        filled_grid = sample_design.fill_project_grid(workspace, db, scheme)
    return SamplingDesign(
        filled_grid=filled_grid, drawn_lemmas=inclusion_by_lemma, random_line_ids=frozenset(random_line_ids)
    )


def _list_random_line_ids(db: Database, lemma: GoldLemma) -> list[str]:
    """Return the prefix of the lemma's randomly ordered lines that is still a random sample."""
    tags_by_votes: dict[tuple[Vote, ...], list[Tag]] = {}
    tags_by_line = {}
    for gold_tag in lemma.all_tags:
        if gold_tag.ruled:
            tags_by_line[gold_tag.id] = [Tag(senses=gold_tag.senses, origin=TYPED)]
            continue
        tags = tags_by_votes.get(gold_tag.votes)
        if tags is None:
            tags = [Tag(senses=vote.senses, origin=vote.origin) for vote in gold_tag.votes]
            tags_by_votes[gold_tag.votes] = tags
        tags_by_line[gold_tag.id] = tags
    line_ids = line_table.get_active_line_ids(db, lemma.lemma)
    prefix_length = compute_random_prefix_length([tags_by_line.get(line_id, ()) for line_id in line_ids])
    return line_ids[:prefix_length]
