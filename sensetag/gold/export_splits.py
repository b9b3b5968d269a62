"""Compute and store splits. Once a split is exported, its lines and documents never change partition."""

from collections.abc import Mapping
from copy import deepcopy
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.gold import gold_standard, split_storage
from sensetag.gold.methods.document_splits import group_lines_by_document, split_gold_lines
from sensetag.gold.methods.split_extension import SplitExtender
from sensetag.gold.passage_reading import read_passage_keys
from sensetag.gold.records import DEFAULT_SPLIT_SEED, PartitionMembers, SplitAssignment, SplitParameters, SplitState
from sensetag.progress import Progress, ignore_progress
from sensetag.project.workspace import Workspace
from sensetag.records.backups import ProjectWriteError
from sensetag.records.export import ExportOptions
from sensetag.records.formatting import format_count
from sensetag.records.gold import DEFAULT_SPLIT_PERCENTAGES, TRAIN, GoldSnapshot
from sensetag.store import settings
from sensetag.store.tables import export_queries


class _StoredSplit(NamedTuple):
    """What a project stores about one split."""

    project_state: SplitState
    release_state: SplitState
    """It has no lines unless a release is requested and has been exported with this split."""
    checked_digest: str
    is_legacy: bool
    """Whether the split was exported in project format 2, which stored only its parameters."""
    existing_line_ids: set[str]


class SplitPlan(NamedTuple):
    """A split of a snapshot, with what `store_split` needs to store it."""

    parameters: SplitParameters
    assignment: SplitAssignment
    release_key: str | None
    stored: _StoredSplit
    project_state: SplitState
    release_state: SplitState
    is_reproducible: bool
    """Whether computing the split again gives the same assignment, even if it is not stored and the project changes."""

    def list_empty_partitions(self) -> list[str]:
        """Return the partitions that have a nonzero proportion and no gold line."""
        filled_names = set(self.assignment.partition_by_line_id.values())
        return [name for name in self.parameters.list_partition_names() if name not in filled_names]

    def count_divergent_lines(self) -> int:
        """Return the number of a release's lines that the project's own split has in another partition."""
        if not self.release_key:
            return 0
        project_partitions = self.project_state.build_partition_map()
        release_partitions = self.assignment.partition_by_line_id.items()
        return sum(project_partitions.get(line_id, name) != name for line_id, name in release_partitions)


def list_exported_splits(db: Database) -> list[SplitParameters]:
    """Return the splits that the project or any of its releases was exported with, latest first."""
    splits = {key: header.parameters for key, header in split_storage.read_split_headers(db).items()}
    for parameters in list_legacy_splits(db):
        splits.setdefault(parameters.key, parameters)
    return list(splits.values())


def build_split_parameters(proportions: tuple[float, float, float] | None, seed: int | None) -> SplitParameters:
    """Validate `proportions` as an export does, and substitute the default for a value that is None."""
    if seed is None:
        seed = DEFAULT_SPLIT_SEED
    options = ExportOptions(split=proportions)
    return SplitParameters(options.split or DEFAULT_SPLIT_PERCENTAGES, int(seed))


def list_legacy_splits(db: Database) -> list[SplitParameters]:
    """Return the splits that were exported in project format 2, which stored only their parameters."""
    return [build_split_parameters(split.proportions, split.seed) for split in settings.EXPORT_SPLITS.get_value(db)]


def compute_split(
    workspace: Workspace, snapshot: GoldSnapshot, parameters: SplitParameters, progress: Progress = ignore_progress
) -> SplitAssignment:
    """Return the partitions that an export of `snapshot` would have. Nothing is written."""
    return plan_split(workspace, snapshot, parameters, progress).assignment


def plan_split(
    workspace: Workspace, snapshot: GoldSnapshot, parameters: SplitParameters, progress: Progress
) -> SplitPlan:
    """Extend the stored split, in memory, to all gold lines of `snapshot`."""
    release_key = None
    with workspace.read_transaction() as db:
        if snapshot.release_name:
            release_key = f"{parameters.key} release {export_queries.get_release_identity(db, snapshot.release_name)}"
        stored = _read_stored_split(db, parameters, release_key)
    gold_ids = _collect_gold_ids(snapshot)

    project_state = stored.project_state
    release_state = stored.release_state
    is_release_stored = bool(release_state.collect_line_ids())
    is_reproducible = is_release_stored
    if not is_release_stored:
        preferred_partitions: Mapping[str, str] = {}
        if legacy_state := _compute_legacy_release_state(workspace, snapshot, parameters, progress):
            release_state = legacy_state
            preferred_partitions = legacy_state.build_partition_map()
            is_reproducible = True
        elif stored.is_legacy and not project_state.collect_line_ids():
            preferred_partitions = _compute_legacy_partitions(snapshot, parameters)
        project_state = _extend_state(workspace, snapshot, parameters, stored, preferred_partitions, progress)
        if not legacy_state:
            is_reproducible = not release_key and project_state == stored.project_state
            if release_key:
                release_state = _restrict_state(project_state, gold_ids)

    state = release_state if release_key else project_state
    partition_by_line_id = {
        line_id: name for line_id, name in state.build_partition_map().items() if line_id in gold_ids
    }
    assignment = SplitAssignment(
        partition_by_line_id=partition_by_line_id,
        excluded_ids=frozenset(gold_ids - partition_by_line_id.keys()),
        training_ids=frozenset(state.partitions.get(TRAIN, PartitionMembers()).line_ids),
        is_stored=is_release_stored or stored.is_legacy or bool(stored.project_state.collect_line_ids()),
    )
    return SplitPlan(parameters, assignment, release_key, stored, project_state, release_state, is_reproducible)


def _collect_gold_ids(snapshot: GoldSnapshot) -> set[str]:
    return {tag.id for lemma in snapshot.lemmas for tag in lemma.all_tags if tag.senses}


def _read_stored_split(db: Database, parameters: SplitParameters, release_key: str | None) -> _StoredSplit:
    header = split_storage.read_split_headers(db).get(parameters.key)
    release_state = split_storage.create_split_state(parameters)
    if release_key:
        release_state = split_storage.read_split_state(db, release_key, parameters)
    return _StoredSplit(
        project_state=split_storage.read_split_state(db, parameters.key, parameters),
        release_state=release_state,
        checked_digest=header.state_digest if header else "",
        is_legacy=any(split.key == parameters.key for split in list_legacy_splits(db)),
        existing_line_ids=set(export_queries.list_line_ids(db)),
    )


def _extend_state(
    workspace: Workspace,
    snapshot: GoldSnapshot,
    parameters: SplitParameters,
    stored: _StoredSplit,
    preferred_partitions: Mapping[str, str],
    progress: Progress,
) -> SplitState:
    """Return the project's state with the gold lines of `snapshot`. No text is read if the state is up to date."""
    known_ids = stored.project_state.collect_line_ids()
    gold_ids = _collect_gold_ids(snapshot)
    is_checked = stored.checked_digest == split_storage.compute_state_digest(
        stored.project_state, stored.existing_line_ids
    )
    if is_checked and gold_ids <= known_ids:
        return stored.project_state

    state = deepcopy(stored.project_state)
    extender = SplitExtender(state, parameters, read_passage_keys(workspace, known_ids | gold_ids, progress))
    if not is_checked:
        extender.exclude_conflicting_lines()
    extender.add_lines(snapshot.lemmas, preferred_partitions)
    return state


def _restrict_state(state: SplitState, line_ids: set[str]) -> SplitState:
    """Return a state that has only `line_ids`, and no documents or sentences."""
    partitions = {name: PartitionMembers(members.line_ids & line_ids) for name, members in state.partitions.items()}
    return SplitState(partitions, state.excluded_ids & line_ids)


def _fills_all_partitions(partition_by_line_id: Mapping[str, str], parameters: SplitParameters) -> bool:
    return set(partition_by_line_id.values()) == set(parameters.list_partition_names())


def _compute_legacy_partitions(snapshot: GoldSnapshot, parameters: SplitParameters) -> dict[str, str]:
    """Return the partitions that sensetag 0.2.0 gives `snapshot`, or an empty dict if it refuses the split."""
    partition_by_line_id = split_gold_lines(snapshot.lemmas, parameters.seed, parameters.proportions)
    return partition_by_line_id if _fills_all_partitions(partition_by_line_id, parameters) else {}


def _compute_legacy_release_state(
    workspace: Workspace, snapshot: GoldSnapshot, parameters: SplitParameters, progress: Progress
) -> SplitState | None:
    """Return sensetag 0.2.0's split of a release that it froze, less duplicates, or None if there is no such split."""
    if not gold_standard.is_legacy_release(snapshot.metadata):
        return None
    legacy_partitions = _compute_legacy_partitions(snapshot, parameters)
    if not legacy_partitions:
        return None
    gold_ids = set(legacy_partitions)
    state = split_storage.create_split_state(parameters)
    extender = SplitExtender(state, parameters, read_passage_keys(workspace, gold_ids, progress))
    extender.add_lines(snapshot.lemmas, legacy_partitions)
    if not _fills_all_partitions(state.build_partition_map(), parameters):
        return None
    return _restrict_state(state, gold_ids)


def require_filled_partitions(plan: SplitPlan, snapshot: GoldSnapshot) -> None:
    """Raise `SensetagError` if a new split has an empty partition. A stored split is exported as it is."""
    if plan.assignment.is_stored or not plan.list_empty_partitions():
        return
    partition_names = plan.parameters.list_partition_names()
    document_count = len(group_lines_by_document(snapshot.lemmas))
    raise SensetagError(
        f"The lines come from {format_count(document_count, 'document')}, and there are too few documents, or too "
        f"few distinct sentences, to fill {len(partition_names)} partitions that share no document or sentence. "
        "Set a partition's proportion to 0, or export with no split."
    )


def store_split(workspace: Workspace, plan: SplitPlan) -> None:
    """Store the split of `plan` as the latest one.

    Raises:
        SensetagError: If the split cannot be stored and is not reproducible, or was changed by another process.
    """
    try:
        if write_error := workspace.find_write_error():
            raise write_error
        with workspace.write_transaction() as db:
            _save_plan(db, plan)
        # If `store_legacy_splits` had stored the same state, the transaction was empty and did not upgrade the file.
        workspace.upgrade_file()
    except ProjectWriteError as error:
        if not plan.is_reproducible:
            raise SensetagError(
                f"The split {plan.parameters} must be stored in the project, so that its lines never change "
                f"partition, but {error.path} {error.problem}. Export from a writable copy and keep that copy, or "
                "export with no split."
            ) from error


def store_legacy_splits(workspace: Workspace) -> None:
    """Store the splits that were exported in project format 2. Call it before a file is upgraded.

    This does not upgrade the file: the splits are saved by the write that does. Nothing is stored in a read-only file.
    """
    if workspace.find_write_error():
        return
    with workspace.read_transaction() as db:
        stored_keys = split_storage.read_split_headers(db).keys()
        splits = {split.key: split for split in list_legacy_splits(db) if split.key not in stored_keys}
    if not splits or not gold_standard.compute_gold_counts(workspace).gold:
        return
    snapshot = gold_standard.load_gold_snapshot(workspace)
    for parameters in reversed(splits.values()):
        plan = plan_split(workspace, snapshot, parameters, ignore_progress)
        with workspace.write_transaction(mark_changed=not workspace.needs_upgrade) as db:
            _save_plan(db, plan)


def _save_plan(db: Database, plan: SplitPlan) -> None:
    stored = _read_stored_split(db, plan.parameters, plan.release_key)
    if (stored.project_state, stored.release_state) != (plan.stored.project_state, plan.stored.release_state):
        raise SensetagError(f"Another export changed the split {plan.parameters} meanwhile. Export again.")
    split_storage.save_split_state(db, plan.parameters.key, plan.project_state)
    state_digest = stored.checked_digest
    if not stored.release_state.collect_line_ids():
        state_digest = split_storage.compute_state_digest(plan.project_state, plan.stored.existing_line_ids)
        if plan.release_key:
            split_storage.save_split_state(db, plan.release_key, plan.release_state)
    split_storage.save_split_header(db, plan.parameters, state_digest)
