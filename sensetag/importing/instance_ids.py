"""Match a key by the instance ids of the project's Senseval exports.

An instance id derives from its line's rank, so it may denote another line after a restore or a merge of copies.
"""

from collections.abc import Mapping, Sequence

from sqlite_utils import Database

from sensetag.formats.common.safe_names import build_instance_ids, decode_name, decode_sense_id
from sensetag.importing.batch import ImportedFile
from sensetag.importing.current_tags import read_current_judgements
from sensetag.importing.data_sets import LineIdsByKeyId
from sensetag.importing.stored_lines import StoredLines
from sensetag.inventory.methods.numbering_evidence import select_numbering
from sensetag.project import export_history
from sensetag.records.answers import AnswerRow
from sensetag.store.tables import gold_queries

type _LineIdByInstance = Mapping[str, str | None]


def _get_current_instances(db: Database, lemmas: set[str]) -> dict[str, str]:
    line_ids = {}
    for lemma in lemmas:
        ranks = [(line_id, rank) for line_id, rank, _ in gold_queries.get_line_positions(db, lemma)]
        for (line_id, _), instance_id in zip(ranks, build_instance_ids(lemma, ranks), strict=True):
            if instance_id != line_id:
                line_ids[instance_id] = line_id
    return line_ids


def _select_instances(
    db: Database, rows: Sequence[AnswerRow], lemmas: set[str], candidates: Sequence[_LineIdByInstance]
) -> _LineIdByInstance:
    """Return the first of `candidates`, unless `rows` agree decisively better with the lines' tags under another."""
    judgements = read_current_judgements(db, lemmas)
    agreeing_rows: list[set[int]] = [set() for _ in candidates]
    for index, row in enumerate(rows):
        sense_ids = {decode_sense_id(decode_name(row.item), tag) for tag in row.tags}
        for line_ids, row_indexes in zip(candidates, agreeing_rows, strict=True):
            line_judgements = judgements.get(line_ids.get(row.id) or "", {}).values()
            if any(set(judgement.tag.senses) == sense_ids for judgement in line_judgements):
                row_indexes.add(index)
    selected_index, _ = select_numbering(agreeing_rows)
    return candidates[selected_index]


def match_instance_ids(db: Database, key: ImportedFile, stored_lines: StoredLines) -> LineIdsByKeyId:
    """Return the line of each instance id in `key`. The latest export that has the most of them is the default."""
    key_ids = {row.id for row in key.key_rows}
    lemmas = {decode_name(row.item) for row in key.key_rows}.intersection(stored_lines.lemma_by_id.values())
    if not lemmas:
        return {}
    records = {record.instances_key: record for record in export_history.list_exports(db) if record.instances_key}
    instance_maps: list[_LineIdByInstance] = [
        *(export_history.resolve_exported_instances(db, record) for record in records.values()),
        _get_current_instances(db, lemmas),
    ]
    candidates: list[_LineIdByInstance] = []
    for instance_map in instance_maps:
        candidate = {key_id: instance_map[key_id] for key_id in key_ids & instance_map.keys()}
        if candidate not in candidates:
            candidates.append(candidate)
    candidates.sort(key=len, reverse=True)
    line_ids = _select_instances(db, key.key_rows, lemmas, candidates) if len(candidates) > 1 else candidates[0]
    return {key_id: [line_id] for key_id, line_id in line_ids.items() if line_id and stored_lines.is_present(line_id)}
