"""Write packs: small project files that each hold one annotator's work."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlite_utils import Database

from sensetag.collaboration.exchange import into_pack
from sensetag.collaboration.records import MergedFile
from sensetag.errors import SensetagError
from sensetag.formats.encoder import MODELS
from sensetag.inventory.phrase_entries import read_phrase_entries
from sensetag.progress import Progress
from sensetag.project import backup, output_guard
from sensetag.project.workspace import Workspace, require_lead, resolve_unreserved_annotator
from sensetag.records.backups import ProjectWriteError
from sensetag.store import settings
from sensetag.store.database import ProjectStore
from sensetag.store.log import handouts
from sensetag.store.log.handouts import Handout
from sensetag.store.tables import annotator_table, judgement_table, pack_table, sample_table, version_table
from sensetag.store.tables.pack_table import HandoutRow


def write_pack(
    workspace: Workspace, annotator: str, output_path: Path, overwrite: bool, progress: Progress
) -> MergedFile:
    """Write the pack of `annotator` to `output_path`, and return a summary of its content.

    The pack is built from an empty file, so not even its free pages contain another annotator's work.
    """
    backup.require_different_file(workspace, output_path)
    if overwrite:
        output_guard.require_replaceable_project(workspace, output_path)
    with _create_pack_store(output_path, overwrite) as store, workspace.write_transaction() as db:
        require_lead(db)
        owner = resolve_unreserved_annotator(db, annotator)
        annotator_table.add_annotator(db, owner)
        progress(f"Copying lines to {output_path.name}", 0)
        handout = handouts.build_handout(db, owner, shareable_encoders=MODELS)
        if not handout.lemmas:
            raise SensetagError(f"{owner} has no lines to tag. Draw a sample, or assign lines to {owner}.")
        # A wordnet that is missing from this computer must not stop the pack. Phrases can still be typed.
        with suppress(SensetagError):
            handout = handout._replace(phrases=read_phrase_entries(db, handout.lemmas))
        report = MergedFile(file=output_path.name, annotators=[owner], updated=True)
        with store.write_transaction() as pack:
            into_pack.fill_new_pack(db, pack, _record_pack(db, handout), handout, report)
    return report


def write_reply(workspace: Workspace, output_path: Path, overwrite: bool) -> None:
    """Copy a pack, to send it back. The lead's file is refused, because it holds everyone's tags."""
    with workspace.read_transaction() as db:
        if not settings.PACK_OWNER.get_value(db):
            raise SensetagError(
                "This is the lead's file, which holds everyone's tags. Only a pack can be sent back. "
                "To give an annotator their lines, make a pack."
            )
    backup.save_project_copy(workspace, output_path, overwrite)


def build_pack_filename(workspace: Workspace, annotator: str) -> str:
    """Return a file name with the next issue number, so that a new pack never overwrites one with unsent work."""
    with workspace.read_transaction() as db:
        issue_number = settings.PACK_ISSUE.get_value(db) + 1
    safe_name = "".join(character if character.isalnum() or character in " -" else "_" for character in annotator)
    return f"{workspace.path.stem} - {safe_name} {issue_number}.sensetag"


def _record_pack(db: Database, handout: Handout) -> HandoutRow:
    """Await the handout's lines instead of those of its owner's earlier packs. Return the row for the pack."""
    identity = annotator_table.get_identity(db, handout.owner)
    earlier_ids = [pack_id for pack_id, owner in pack_table.get_pack_owners(db).items() if owner == identity]
    pack_table.close_packs(db, earlier_ids)
    line_ids_by_lemma = {}
    for lemma, lemma_handout in handout.lemmas.items():
        optional_ids = {*lemma_handout.reserve_ids, *lemma_handout.unassigned_ids}
        line_ids_by_lemma[lemma] = [line_id for line_id in lemma_handout.line_ids if line_id not in optional_ids]
    pack_id = judgement_table.generate_unique_id()
    pack_table.add_pack(db, pack_id, identity, line_ids_by_lemma)
    sample_table.mark_lemmas_packed(db, handout.lemmas)
    settings.PACK_ISSUE.set_value(db, settings.PACK_ISSUE.get_value(db) + 1)
    time = version_table.get_version_time()
    return HandoutRow(id=pack_id, earlier=" ".join(earlier_ids), time=time, content=handouts.encode_handout(handout))


@contextmanager
def _create_pack_store(output_path: Path, overwrite: bool) -> Iterator[ProjectStore]:
    with backup.replace_merged_file(output_path, overwrite) as temporary_path:
        try:
            with closing(ProjectStore(temporary_path, create=True)) as store:
                yield store
        except ProjectWriteError as error:
            if error.path != temporary_path:
                raise
            raise SensetagError(f"Cannot write {output_path}: it {error.problem}. Choose another location.") from error
