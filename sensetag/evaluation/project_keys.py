"""Build the key that a project's systems are scored against."""

import re
from collections import ChainMap

from sqlite_utils import Database

from sensetag.evaluation.answer_matching import ScoringKey
from sensetag.evaluation.data_sets import ImportedFiles, list_all_words_data_sets, list_suffixed_data_sets
from sensetag.evaluation.id_history import read_id_history
from sensetag.formats.gold.sense_map import build_entry_sense_map
from sensetag.importing.line_ids import get_original_id
from sensetag.project.workspace import Workspace
from sensetag.records.answers import SenseMap
from sensetag.records.gold import GoldSnapshot
from sensetag.records.history import IMPORT
from sensetag.store.tables import line_states, line_table, operation_table, sense_table
from sensetag.store.tables.operation_table import ItemKind

_IMPORT_SUMMARY = re.compile(r"Imported (?P<file_names>.+): ")


def build_scoring_key(workspace: Workspace, snapshot: GoldSnapshot) -> ScoringKey:
    """Combine the snapshot with its sense hierarchies, the project's current entries and its data sets."""
    lemma_names = [lemma.lemma for lemma in snapshot.lemmas]
    current_entries = workspace.read_in_batches(sense_table.get_lemma_senses, lemma_names)
    entries = dict(zip(lemma_names, current_entries, strict=True))
    with workspace.read_transaction() as db:
        lemma_by_line_id = line_table.get_all_line_lemmas(db)
        for line_id in line_states.get_withdrawn_line_ids(db):
            del lemma_by_line_id[line_id]
        has_suffixed_ids = any("~" in line_id and get_original_id(line_id) != line_id for line_id in lemma_by_line_id)
        imports = _read_imports(db) if has_suffixed_ids else []
        # A release's ids are frozen.
        id_history = None if snapshot.metadata.get("release") else read_id_history(db, snapshot.lemmas, entries)
    data_sets = list_all_words_data_sets(lemma_by_line_id, snapshot.lemmas)
    if imports:
        data_sets += list_suffixed_data_sets(lemma_by_line_id, imports)
    return ScoringKey(snapshot.lemmas, _build_sense_maps(snapshot), entries, data_sets, id_history)


def _read_imports(db: Database) -> list[ImportedFiles]:
    """Return each import's lines and the stems of its file names, oldest first."""
    imports = []
    for operation in operation_table.list_operations(db):
        if operation.kind != IMPORT:
            continue
        summary_match = _IMPORT_SUMMARY.match(operation.summary)
        file_names = summary_match["file_names"].split(", ") if summary_match else [operation.id]
        stems = [name.partition(".")[0] or name for name in file_names]
        line_ids = operation_table.read_items(db, operation.id).get(ItemKind.LINES, set())
        imports.append(ImportedFiles(names=list(dict.fromkeys(stems)), line_ids=line_ids))
    return imports


def _build_sense_maps(snapshot: GoldSnapshot) -> dict[str, SenseMap]:
    """Return each lemma's sense hierarchy.

    An imported sense map also provides parents for senses that are in no entry. An entry's own nesting overrides it.
    """
    imported_parents = snapshot.metadata.get("sense_parents") or {}
    imported_counts = snapshot.metadata.get("subsenses") or {}
    sense_maps = {}
    for lemma in snapshot.lemmas:
        sense_map = build_entry_sense_map(lemma.senses, imported_counts)
        if imported_parents:
            entry_parents = {sense.id: sense.parent for sense in lemma.senses}
            sense_map = SenseMap(
                parents=ChainMap(entry_parents, imported_parents),
                subsense_counts=ChainMap(dict(sense_map.subsense_counts), imported_counts),
                senses=sense_map.senses.union(imported_parents, imported_counts),
            )
        sense_maps[lemma.lemma] = sense_map
    return sense_maps
