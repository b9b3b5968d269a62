"""Add an export to the project's export history. An export is never refused, or a file upgraded, for the record."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from sqlite_utils import Database

from sensetag.gold.export_plan import LABELS_PARTITION, ExportPlan
from sensetag.project import export_history
from sensetag.project.workspace import Workspace
from sensetag.records.backups import ProjectWriteError
from sensetag.records.export import ExportedFile, ExportedInstance, ExportedTags, ExportRecord
from sensetag.records.gold import GoldLemma, GoldTag
from sensetag.store.tables import line_table

_SENSEVAL_FORMAT = "senseval"


def _is_writable_as_is(workspace: Workspace) -> bool:
    return not workspace.needs_upgrade and workspace.find_write_error() is None


def _list_numbered_instances(db: Database, lemmas: Sequence[GoldLemma]) -> list[ExportedInstance]:
    """Return the instances whose ids derive from their lines' ranks, which differ between copies of a project."""
    instances = []
    for lemma in lemmas:
        fingerprints = line_table.get_line_fingerprints(db, lemma.lemma)
        for tag in lemma.all_tags:
            if tag.instance != tag.id and tag.id in fingerprints:
                instances.append(ExportedInstance(tag.instance, lemma.lemma, tag.id, fingerprints[tag.id]))
    return instances


def record_gold_export(
    workspace: Workspace,
    plan: ExportPlan,
    manifest: Mapping[str, Any],
    release_name: str | None,
    lemmas: Sequence[GoldLemma],
    select_tags: Callable[[str, GoldLemma], list[GoldTag]],
) -> None:
    """Record an export. `select_tags` returns a lemma's tags in the named partition, or in all for an empty name."""
    if not _is_writable_as_is(workspace):
        return

    @cache
    def compute_partition_digest(partition_name: str) -> str:
        pairs: list[export_history.TaggedLineId] = []
        for lemma in lemmas:
            tags = select_tags(partition_name, lemma)
            if partition_name == LABELS_PARTITION:
                pairs += [(tag.id, vote.senses) for tag in tags for vote in tag.votes]
            else:
                pairs += [(tag.id, tag.senses) for tag in tags]
        return export_history.compute_tag_digest(pairs)

    files = []
    for data_file, description in zip(plan.data_files, manifest["files"], strict=True):
        partition_name = data_file.partition_name
        tag_digest = None if partition_name is None else compute_partition_digest(partition_name)
        files.append(ExportedFile(data_file.path.name, partition_name, description["sha256"], tag_digest))
    options = manifest["options"]
    record = ExportRecord(
        format=manifest["format"],
        release=release_name,
        policy=manifest["policy"],
        is_coarse=bool(options["coarse"]),
        split=options["split"],
        seed=int(options["seed"]),
        tag_digest=compute_partition_digest(""),
        files=tuple(files),
    )

    senses_by_line_id: dict[str, tuple[str, ...]] = {}
    identities_by_lemma = {}
    for lemma in lemmas:
        senses_by_line_id |= {tag.id: tag.senses for tag in select_tags("", lemma)}
        identities_by_lemma[lemma.lemma] = {sense.id: sense.identity for sense in lemma.senses}
    with suppress(ProjectWriteError), workspace.write_transaction() as db:
        instances = _list_numbered_instances(db, lemmas) if record.format == _SENSEVAL_FORMAT else []
        export_history.save_export(db, record, ExportedTags(senses_by_line_id, identities_by_lemma), instances)


def record_silver_export(workspace: Workspace, line_count: int) -> None:
    """Record a silver export that avoids the sentences of `line_count` project lines."""
    if _is_writable_as_is(workspace):
        with suppress(ProjectWriteError), workspace.write_transaction() as db:
            export_history.save_silver_export(db, line_count)
