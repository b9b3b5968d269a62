"""Match another file's lines with this file's by their text, and copy those that are missing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.records.text.fingerprints import build_id_suffix
from sensetag.records.text.lines import Line
from sensetag.store.tables import judgement_table, line_states, line_table, sample_table
from sensetag.store.tables.line_table import LineAttributes, LineIdentity


class CopiedLines(NamedTuple):
    """The correspondence between the source's lines and the target's, after copying."""

    renamed_ids: dict[str, str]
    """The target's id, by the source's, for each line whose ids differ."""
    lemma_by_line: dict[str, str]
    """The lemma of each of the source's lines, by the target's id."""
    new_ids: set[str]


def _get_original_identity(identity: LineIdentity) -> LineIdentity:
    """Return `identity` with the id that its line had before any file found that id taken."""
    line_id, lemma, fingerprint = identity
    if "~" not in line_id:
        return identity
    return line_id.removesuffix(build_id_suffix(lemma, fingerprint)), lemma, fingerprint


def _match_by_original_id(source_lines: Iterable[LineIdentity], target_lines: Iterable[LineIdentity]) -> dict[str, str]:
    target_ids = {_get_original_identity(identity): identity[0] for identity in target_lines}
    matches = {}
    for identity in source_lines:
        if target_id := target_ids.get(_get_original_identity(identity)):
            matches[identity[0]] = target_id
    return matches


def _match_by_judgements(source: Database, target: Database, source_ids: Collection[str]) -> dict[str, str]:
    """Match the lines that an earlier merge found to be the same, by a judgement that both files have."""
    source_lines = judgement_table.get_line_ids_by_judgement(source, line_ids=source_ids)
    target_lines = judgement_table.get_judged_lines(target, source_lines)
    return {source_lines[judgement_id]: target_id for judgement_id, target_id in target_lines.items()}


def _group_by_use(
    lines: Iterable[Line], attributes: Mapping[str, LineAttributes], line_ids: Collection[str]
) -> dict[tuple[str, str], list[str]]:
    ids_by_use = defaultdict(list)
    for line in lines:
        if line.id in line_ids and line.document.id:
            ids_by_use[line.document.id, attributes[line.id].fingerprint].append(line.id)
    return ids_by_use


def _match_across_editions(
    source: Database, target: Database, lemma: str, source_ids: Collection[str], target_ids: Collection[str]
) -> dict[str, str]:
    """Match lines that two files drew from different editions of the corpus, in which their positions differ."""
    source_attributes = line_table.get_line_attributes(source, lemma)
    target_attributes = line_table.get_line_attributes(target, lemma)
    source_uses = _group_by_use(line_table.get_text_only_lines(source, lemma), source_attributes, source_ids)
    target_uses = _group_by_use(line_table.get_text_only_lines(target, lemma), target_attributes, target_ids)
    matches = {}
    for use in source_uses.keys() & target_uses.keys():
        if len(source_uses[use]) == len(target_uses[use]) == 1:
            [source_id] = source_uses[use]
            [target_id] = target_uses[use]
            if source_attributes[source_id].edition != target_attributes[target_id].edition:
                matches[source_id] = target_id
    return matches


def _match_lines(
    source: Database, target: Database, source_lines: set[LineIdentity], target_lines: set[LineIdentity]
) -> dict[str, str]:
    """Return the target's id, by the source's, for the arguments' lines. They have no identity in common."""
    if not source_lines or not target_lines:
        return {}
    matches = _match_by_original_id(source_lines, target_lines)
    target_texts = {(lemma, fingerprint) for _, lemma, fingerprint in target_lines}
    lemma_by_candidate = {}
    for line_id, lemma, fingerprint in source_lines:
        if line_id not in matches and (lemma, fingerprint) in target_texts:
            lemma_by_candidate[line_id] = lemma
    if not lemma_by_candidate:
        return matches

    matches |= _match_by_judgements(source, target, lemma_by_candidate)
    target_ids = {line_id for line_id, _, _ in target_lines}.difference(matches.values())
    for lemma in set(lemma_by_candidate.values()):
        matches |= _match_across_editions(source, target, lemma, lemma_by_candidate.keys() - matches, target_ids)
    return matches


def _insert_lines(source: Database, target: Database, lemma: str, new_ids: Mapping[str, str]) -> None:
    """Copy the lines of `lemma` whose ids are keys of `new_ids`, under the ids that are its values."""
    attributes = line_table.get_line_attributes(source, lemma)
    lines = []
    line_attributes = []
    for line in line_table.get_lemma_lines(source, lemma, include_inactive=True):
        if line.id not in new_ids:
            continue
        line_attributes.append(attributes[line.id])
        lines.append(line if new_ids[line.id] == line.id else replace(line, id=new_ids[line.id]))
    line_table.insert_line_rows(target, lines, line_attributes)
    line_states.activate_reserve_lines(target, lemma)


def find_moved_lines(source: Database, target: Database, lines: CopiedLines) -> dict[str, tuple[int, int]]:
    """Return the source's and the target's position of each line on which they differ, by the target's id."""
    target_positions = line_table.get_line_positions(target)
    moved_lines = {}
    for source_id, position in line_table.get_line_positions(source).items():
        line_id = lines.renamed_ids.get(source_id, source_id)
        if position != target_positions[line_id]:
            moved_lines[line_id] = (position, target_positions[line_id])
    return moved_lines


def copy_lemmas(source: Database, target: Database, lemmas: Iterable[str]) -> None:
    """Add those of `lemmas` that `target` lacks."""
    source_cells = sample_table.get_stored_cells(source)
    for lemma in sorted(set(lemmas).difference(sample_table.list_stored_lemmas(target))):
        sample_table.save_lemma(target, lemma, source_cells.get(lemma))


def copy_lines(
    source: Database, target: Database, source_keys: set[str], line_ids: Collection[str] | None = None
) -> CopiedLines:
    """Copy the lines that `target` lacks, restricted to `line_ids` unless that is None.

    `source_keys` is the result of `get_line_keys` for `source`.
    A line whose id `target` has given to other text is stored under that id with a suffix.
    """
    target_keys = line_table.get_line_keys(target)
    unmatched_lines = set(map(line_table.parse_line_key, source_keys - target_keys))
    lemma_by_line = line_table.get_all_line_lemmas(source)
    if line_ids is not None:
        unmatched_lines = {identity for identity in unmatched_lines if identity[0] in line_ids}
        lemma_by_line = {line_id: lemma for line_id, lemma in lemma_by_line.items() if line_id in line_ids}
    if not unmatched_lines:
        return CopiedLines(renamed_ids={}, lemma_by_line=lemma_by_line, new_ids=set())

    target_lines = set(map(line_table.parse_line_key, target_keys - source_keys))
    target_ids = _match_lines(source, target, unmatched_lines, target_lines)
    used_ids = set(line_table.get_all_line_lemmas(target))
    new_ids_by_lemma: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for line_id, lemma, fingerprint in sorted(unmatched_lines):
        if line_id in target_ids:
            continue
        new_id = line_id
        while new_id in used_ids:
            new_id += build_id_suffix(lemma, fingerprint)
        used_ids.add(new_id)
        new_ids_by_lemma[lemma][line_id] = new_id

    copy_lemmas(source, target, new_ids_by_lemma)
    new_ids: set[str] = set()
    for lemma, lemma_ids in sorted(new_ids_by_lemma.items()):
        _insert_lines(source, target, lemma, lemma_ids)
        target_ids |= lemma_ids
        new_ids.update(lemma_ids.values())
    return CopiedLines(
        renamed_ids={line_id: target_id for line_id, target_id in target_ids.items() if line_id != target_id},
        lemma_by_line={target_ids.get(line_id, line_id): lemma for line_id, lemma in lemma_by_line.items()},
        new_ids=new_ids,
    )
