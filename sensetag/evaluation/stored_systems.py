"""Store systems' answers in a project, with the line ids and sense identities that they denote."""

from collections.abc import Iterable

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.evaluation.answer_matching import ColumnChoice, ScoringKey, SystemAnswers
from sensetag.evaluation.project_keys import build_scoring_key
from sensetag.evaluation.records.scores import SystemExistsError
from sensetag.files.sources import FileName
from sensetag.formats.common.safe_names import build_instance_ids
from sensetag.gold import gold_standard
from sensetag.progress import Progress
from sensetag.project.workspace import Workspace, require_lead
from sensetag.records.gold import GoldLemma, GoldSnapshot, GoldTag
from sensetag.records.lexicon import list_selectable_senses
from sensetag.store import settings
from sensetag.store.tables import gold_queries, sample_table, sense_table, system_table


def list_stored_systems(workspace: Workspace) -> list[str]:
    """Return the names of the systems that the project stores."""
    with workspace.read_transaction() as db:
        return system_table.list_system_names(db)


def add_systems(
    workspace: Workspace,
    answer_paths: Iterable[FileName],
    overwrite: bool,
    encoding: str | None,
    column: ColumnChoice,
    release: str | None,
    progress: Progress,
) -> list[str]:
    """Store all of the answer files in one transaction, and return their system names.

    The files use the sense ids of `release`, or if it is None, those that `id_history` selects. Raises
    `SystemExistsError` if a name is already in use and `overwrite` is false.
    """
    if release is None:
        snapshot = _load_all_lines(workspace, progress)
    else:
        snapshot = gold_standard.load_gold_snapshot(workspace, release, None, progress)
    systems = build_scoring_key(workspace, snapshot).read_answer_files(answer_paths, encoding, column)
    with workspace.write_transaction() as db:
        require_lead(db)
        existing_names = [name for name in system_table.list_system_names(db) if name in systems]
        if existing_names and not overwrite:
            raise SystemExistsError(existing_names)
        for name, system in systems.items():
            system_table.save_system_answers(db, name, system.answers)
    return list(systems)


def remove_system(workspace: Workspace, name: str) -> None:
    """Delete a stored system. Raises `SensetagError` if there is none with that `name`."""
    with workspace.write_transaction() as db:
        require_lead(db)
        system_names = system_table.list_system_names(db)
        if name not in system_names:
            choices = ", ".join(system_names) or "none yet"
            raise SensetagError(f"There is no system named {name}. The systems are: {choices}.")
        system_table.delete_system(db, name)


def load_stored_systems(workspace: Workspace, key: ScoringKey) -> dict[str, SystemAnswers]:
    """Return the answers of each stored system, by name."""
    with workspace.read_transaction() as db:
        blobs = system_table.get_system_blobs(db)
    systems = {}
    for name, blob in blobs.items():
        systems[name] = key.resolve_stored_answers(name, system_table.decode_system_answers(name, blob))
    return systems


def _load_all_lines(workspace: Workspace, progress: Progress) -> GoldSnapshot:
    """Return the sample's lines with no senses, so that answers to lines that are tagged later get identities too."""
    with workspace.read_transaction() as db:
        lemma_names = sample_table.list_sample_lemmas(db)
        metadata = {
            "sense_parents": settings.SENSE_PARENTS.get_value(db),
            "subsenses": settings.SUBSENSE_COUNTS.get_value(db),
        }
    lemmas = workspace.read_in_batches(_read_lemma_lines, lemma_names, progress, "Reading the lines")
    lemmas_with_lines = [lemma for lemma in lemmas if lemma.all_tags]
    if not lemmas_with_lines:
        raise SensetagError("There is no gold standard yet: the project has no lines.")
    return GoldSnapshot(lemmas=lemmas_with_lines, metadata=metadata)


def _read_lemma_lines(db: Database, lemma: str) -> GoldLemma:
    positions = gold_queries.get_line_positions(db, lemma)
    instance_ids = build_instance_ids(lemma, [(line_id, rank) for line_id, rank, _ in positions])
    tags = []
    for (line_id, _, document_id), instance_id in zip(positions, instance_ids, strict=True):
        tags.append(GoldTag(line_id, instance_id, document_id, senses=(), ruled=False, votes=()))
    return GoldLemma(lemma=lemma, senses=list_selectable_senses(sense_table.get_lemma_senses(db, lemma)), all_tags=tags)
