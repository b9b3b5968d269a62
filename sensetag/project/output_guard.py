"""Decide whether a pack or a copy of the open project may replace an existing project file."""

from contextlib import closing
from pathlib import Path

from sqlite_utils import Database

from sensetag.errors import InputError, SensetagError
from sensetag.files import protected_paths
from sensetag.project.workspace import Workspace
from sensetag.records.formatting import format_count
from sensetag.store import settings
from sensetag.store.database import ProjectStore
from sensetag.store.tables import judgement_table, operation_table, rule_table, sense_table


class _UnsafeReplacementError(Exception):
    """Replacing the file would lose work. The message is the problem and its remedy."""


def _count_unmerged_tags(existing: Database, current: Database) -> int:
    """Return the number of (line, annotator) pairs that have a judgement which `current` lacks."""
    current_ids = judgement_table.get_judgement_ids(current)
    rows = judgement_table.get_judgement_rows(existing, None)
    return len({(row.line_id, row.annotator) for row in rows if row.id not in current_ids})


def _count_unmerged_rules(existing: Database, current: Database) -> int:
    """Return the number of rules that `current` lacks, or has in an earlier or a concurrent version."""
    current_rules = {rule.id: rule for rule in rule_table.get_rule_rows(current, None)}
    unmerged_count = 0
    for rule in rule_table.get_rule_rows(existing, None):
        current_rule = current_rules.get(rule.id)
        is_superseded = current_rule is not None and current_rule.version > rule.version
        # An annotator may have been renamed since.
        is_equal = current_rule is not None and current_rule._replace(annotator=rule.annotator) == rule
        if not is_superseded and not is_equal:
            unmerged_count += 1
    return unmerged_count


def _count_unmerged_senses(existing: Database, current: Database) -> int:
    """Return the number of proposed senses that `current` lacks."""
    unmerged_count = 0
    for lemma in sense_table.list_lemmas_with_proposed_senses(existing):
        current_ids = {sense.identity for sense in sense_table.get_lemma_senses(current, lemma)}
        senses = sense_table.get_lemma_senses(existing, lemma)
        proposed_ids = {sense.identity for sense in senses if sense.is_private}
        unmerged_count += len(proposed_ids - current_ids)
    return unmerged_count


def _count_unmerged_operations(existing: Database, current: Database) -> int:
    """Return the number of the lead's operations that `current` lacks."""
    existing_ids = {operation.id for operation in operation_table.list_operations(existing)}
    current_ids = {operation.id for operation in operation_table.list_operations(current)}
    return len(existing_ids - current_ids)


def _require_contained_work(existing: Database, current: Database, is_full_copy: bool) -> None:
    if settings.PROJECT_ID.get_value(existing) != settings.PROJECT_ID.get_value(current):
        name = settings.PROJECT_NAME.get_value(existing)
        raise _UnsafeReplacementError(f"belongs to another sensetag project, “{name}”. Choose another output path.")

    owner = settings.PACK_OWNER.get_value(existing)
    current_owner = settings.PACK_OWNER.get_value(current)
    if not owner and (current_owner or not is_full_copy):
        raise _UnsafeReplacementError("is a lead's project file, which no pack may replace. Choose another path.")

    count_by_noun = {
        "tag": _count_unmerged_tags(existing, current),
        "rule": _count_unmerged_rules(existing, current),
        "proposed sense": _count_unmerged_senses(existing, current),
        "logged change": 0 if owner else _count_unmerged_operations(existing, current),
    }
    losses = " and ".join(format_count(count, noun) for noun, count in count_by_noun.items() if count)
    description = f"{owner}'s pack" if owner else "a lead's project file"
    if losses:
        remedy = "Merge it first (`sensetag merge`), or choose another output path."
        if current_owner not in (None, owner):
            remedy = "Choose another output path."
        raise _UnsafeReplacementError(f"is {description}, and replacing it would lose {losses}. {remedy}")


def require_replaceable_project(workspace: Workspace, path: Path, is_full_copy: bool = False) -> None:
    """Raise `InputError` if `path` is a project file whose replacement could lose work.

    `path` may be absent, a file that is not a project, or a pack of this project whose judgements, rules and proposed
    senses are all in `workspace`. If the output is a copy of the lead's file (`is_full_copy`), `path` may also be an
    earlier copy of it with no change of its own. The file is not modified.
    """
    protected_paths.require_unprotected_path(path, allow_project=True)
    if not protected_paths.is_project_file(path):
        return
    if workspace.path.exists() and path.samefile(workspace.path):
        raise InputError(path, "is the project that is open. Name another file.")

    with workspace.read_transaction() as current:
        try:
            with closing(ProjectStore(path, read_only=True)) as store, store.read_transaction() as existing:
                _require_contained_work(existing, current, is_full_copy)
        except _UnsafeReplacementError as error:
            raise InputError(path, str(error)) from None
        except SensetagError as error:
            problem = "is a sensetag project or pack that cannot be read, so it may hold unmerged work."
            raise InputError(path, f"{problem} Move it, or choose another output path.") from error
