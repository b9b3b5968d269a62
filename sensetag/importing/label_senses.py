"""Convert the senses in imported labels to the project's sense ids."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlite_utils import Database

from sensetag.errors import InputError, SensetagError
from sensetag.formats.dictionaries.sense_numbers import parse_float_integer
from sensetag.importing.batch import ImportBatch
from sensetag.importing.label_numbering import NumberingSelector, SensesByLabel
from sensetag.importing.sense_import import LABEL_SOURCE, list_numbered_ids, normalize_imported_sense, save_entry
from sensetag.inventory import dictionary
from sensetag.inventory.methods.numbering_evidence import find_successor
from sensetag.inventory.methods.sense_names import parse_sense_ids
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.lexicon import ESCAPES, NOT_THIS_LEMMA, RETIRED, Sense
from sensetag.records.tags import ImportedLabel
from sensetag.store.log.former_numberings import list_former_numberings
from sensetag.store.tables import sense_table

_WORD = re.compile(r"\w+")
_SENSE_KEY = re.compile(r".+%\d:\d\d:\d\d:")


@dataclass
class GlossDifferences:
    """The imported senses whose glosses differ from those that the project has for their ids, as text for messages."""

    moved: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    reworded: list[str] = field(default_factory=list)
    remapped_lemmas: set[str] = field(default_factory=set)
    """The lemmas in which an imported id does not denote the project's sense of that id."""

    def list_notes(self) -> list[str]:
        """Return a message for each kind of difference."""
        outcomes = [
            (self.moved, "that the project has under another id. The tags follow the glosses"),
            (self.added, "whose id has another gloss in the project. Each is kept as a separate sense"),
            (self.reworded, "with the project's id and a reworded gloss. The tags take the project's sense"),
        ]
        notes = []
        for descriptions, outcome in outcomes:
            if distinct_descriptions := list(dict.fromkeys(descriptions)):
                count_text = format_count(len(distinct_descriptions), "sense")
                sense_list = format_truncated_list(distinct_descriptions)
                notes.append(f"The imported dictionary has {count_text} {outcome}: {sense_list}")
        return notes


def _split_gloss(sense: Sense) -> list[str]:
    return _WORD.findall(sense.gloss.casefold())


def _is_rewording(imported_sense: Sense, stored_sense: Sense) -> bool:
    """Return whether one gloss only extends the other, or the id is a sense key, which all WordNet versions share."""
    shorter_words, longer_words = sorted([_split_gloss(imported_sense), _split_gloss(stored_sense)], key=len)
    return longer_words[: len(shorter_words)] == shorter_words or bool(_SENSE_KEY.match(stored_sense.id))


def _build_unused_id(sense_id: str, senses: Sequence[Sense]) -> str:
    used_ids = {sense.id for sense in senses}
    new_id = f"{sense_id}-imported"
    number = 1
    while new_id in used_ids:
        number += 1
        new_id = f"{sense_id}-imported-{number}"
    return new_id


def _resolve_glossed_sense(lemma: str, sense: Sense, senses: list[Sense], differences: GlossDifferences) -> str:
    """Return the id of the sense in `senses` that has the meaning of `sense`. If none has, append one."""
    namesake = next((stored for stored in senses if stored.id == sense.id), None)
    if namesake and _split_gloss(namesake) == _split_gloss(sense):
        return sense.id
    for stored in senses:
        if stored.status != RETIRED and _split_gloss(stored) == _split_gloss(sense):
            differences.moved.append(f"{sense.id} → {stored.id} ({lemma})")
            differences.remapped_lemmas.add(lemma)
            return stored.id
    if namesake is None:
        senses.append(replace(sense, parent="", source=LABEL_SOURCE))
        return sense.id
    if not _split_gloss(namesake):
        return sense.id
    if _is_rewording(sense, namesake):
        differences.reworded.append(f"{sense.id} ({lemma})")
        return sense.id
    new_id = _build_unused_id(sense.id, senses)
    senses.append(Sense(id=new_id, gloss=sense.gloss, examples=sense.examples, source="added"))
    differences.added.append(f"{sense.id} → {new_id} ({lemma})")
    differences.remapped_lemmas.add(lemma)
    return new_id


def _count_common_characters(first_name: str, second_name: str) -> int:
    """Return the length of the longest common prefix."""
    for index, (first_character, second_character) in enumerate(zip(first_name, second_name, strict=False)):
        if first_character != second_character:
            return index
    return min(len(first_name), len(second_name))


def _find_nearest_entry(batch: ImportBatch, file_name: str, lemma: str) -> Sequence[Sense]:
    """Return the entry of `lemma` in the imported dictionary whose path is most like `file_name`."""
    names = [name for name, entries in batch.entries_by_file.items() if lemma in entries]
    if not names:
        return ()
    nearest_name = max(names, key=lambda name: _count_common_characters(name, file_name))
    return batch.entries_by_file[nearest_name][lemma]


def _map_ids_by_gloss(
    db: Database, lemma: str, entry: Sequence[Sense], labels: Sequence[ImportedLabel], differences: GlossDifferences
) -> dict[str, str]:
    """Return the project's id for each sense of `entry` that has a gloss and that `labels` use."""
    used_ids = {sense_id for label in labels for sense_id in label.senses}.difference(ESCAPES)
    stored_senses = sense_table.get_lemma_senses(db, lemma)
    senses = list(stored_senses)
    project_ids = {}
    for entry_sense in entry:
        sense = normalize_imported_sense(lemma, entry_sense)
        if sense.id in used_ids and _split_gloss(sense):
            project_ids[sense.id] = _resolve_glossed_sense(lemma, sense, senses, differences)
    if senses != stored_senses:
        save_entry(db, lemma, senses, stored_senses)
    return project_ids


def _select_former_senses(
    db: Database, batch: ImportBatch, groups: Mapping[tuple[str, str], Sequence[ImportedLabel]], has_dictionary: bool
) -> dict[str, SensesByLabel]:
    """Return, by file name, the senses of the labels that have no glosses and use an earlier numbering."""
    numberings = list_former_numberings(db)
    if not numberings:
        return {}
    labels_by_file: dict[str, dict[str, Sequence[ImportedLabel]]] = {}
    for (file_name, lemma), labels in groups.items():
        has_glosses = any(sense.gloss for sense in _find_nearest_entry(batch, file_name, lemma))
        if not has_glosses and not batch.files[file_name].has_project_sense_ids:
            labels_by_file.setdefault(file_name, {})[lemma] = labels
    selector = NumberingSelector(db, numberings, has_dictionary, batch.notes)
    return {name: selector.select_senses(batch.files[name], labels) for name, labels in labels_by_file.items()}


def _map_former_ids(
    db: Database, lemma: str, sense_by_label: Mapping[str, Sense], differences: GlossDifferences
) -> dict[str, str]:
    """Return the current id of each former sense. One that the entry lacks is added to it."""
    stored_senses = sense_table.get_lemma_senses(db, lemma)
    senses = list(stored_senses)
    project_ids = {}
    for label, former_sense in sense_by_label.items():
        if successor := find_successor(former_sense, stored_senses):
            project_ids[label] = successor.id
        else:
            project_ids[label] = _resolve_glossed_sense(lemma, former_sense, senses, differences)
    if senses != stored_senses:
        save_entry(db, lemma, senses, stored_senses)
    differences.remapped_lemmas.add(lemma)
    return project_ids


def _parse_label_senses(
    db: Database, lemma: str, labels: Sequence[ImportedLabel], project_ids: Mapping[str, str], has_dictionary: bool
) -> list[ImportedLabel]:
    """Apply `project_ids`, and parse numbers and escapes as typed input. With no dictionary, a number is an id."""
    if not project_ids and all(label.has_exact_ids and NOT_THIS_LEMMA not in label.senses for label in labels):
        return list(labels)
    entry_ids = list_numbered_ids(sense_table.get_lemma_senses(db, lemma))
    parse_cache: dict[tuple[str, ...], tuple[str, ...]] = {}
    parsed_labels = []
    for label in labels:
        sense_ids = tuple(dict.fromkeys(project_ids.get(sense_id, sense_id) for sense_id in label.senses))
        if not label.has_exact_ids or NOT_THIS_LEMMA in sense_ids:
            if sense_ids not in parse_cache:
                try:
                    parse_cache[sense_ids] = parse_sense_ids(
                        sense_ids, entry_ids, has_dictionary, allow_numbers=has_dictionary
                    )
                except SensetagError as error:
                    raise InputError(f"{lemma}, line id {label.line_id}", str(error)) from error
            sense_ids = parse_cache[sense_ids]
        parsed_labels.append(label if sense_ids == label.senses else label._replace(senses=sense_ids))
    return parsed_labels


def _remove_line_breaks(label: ImportedLabel) -> ImportedLabel:
    """Replace line breaks in sense ids with spaces. A stored tag separates its senses with line breaks."""
    if "\n" not in "".join(label.senses):
        return label
    return label._replace(senses=tuple(" ".join(sense_id.split()) for sense_id in label.senses))


def resolve_label_senses(db: Database, batch: ImportBatch, lemma_by_line: Mapping[str, str]) -> GlossDifferences:
    """Convert the senses of `batch.labels` to the project's ids, in place. The import's own glosses take precedence."""
    groups: dict[tuple[str, str], list[ImportedLabel]] = {}
    for label in batch.labels:
        group_key = (label.file_name, lemma_by_line[label.line_id])
        groups.setdefault(group_key, []).append(_remove_line_breaks(label))

    has_dictionary = dictionary.get_dictionary_info(db) is not None
    differences = GlossDifferences()
    former_senses = _select_former_senses(db, batch, groups, has_dictionary)
    batch.labels = []
    for (file_name, lemma), labels in groups.items():
        project_ids = {}
        entry = _find_nearest_entry(batch, file_name, lemma)
        if sense_by_label := former_senses.get(file_name, {}).get(lemma):
            project_ids = _map_former_ids(db, lemma, sense_by_label, differences)
        elif entry and not batch.files[file_name].has_project_sense_ids:
            project_ids = _map_ids_by_gloss(db, lemma, entry, labels, differences)
        batch.labels += _parse_label_senses(db, lemma, labels, project_ids, has_dictionary)
    return differences


def restore_integer_ids(db: Database, batch: ImportBatch, stored_lemmas: Mapping[str, str]) -> None:
    """Replace `1.0` with `1` in `batch.labels`, unless the lemma has a sense `1.0`.

    A program that wrote `1.0` has also written `1.10` as `1.1`, so a note names the labels that may be affected.
    """
    float_file_names = {label.file_name for label in batch.labels if any(map(parse_float_integer, label.senses))}
    if not float_file_names:
        return
    lemma_by_line = {**{line.id: line.lemma for line in batch.lines}, **stored_lemmas}
    indexes_by_group: dict[tuple[str, str], list[int]] = {}
    for index, label in enumerate(batch.labels):
        if label.file_name in float_file_names:
            indexes_by_group.setdefault((label.file_name, lemma_by_line.get(label.line_id, "")), []).append(index)
    doubtful_labels = []
    with dictionary.open_dictionary(db) as project_dictionary:
        for (file_name, lemma), indexes in indexes_by_group.items():
            senses = sense_table.get_lemma_senses(db, lemma) or project_dictionary.get_senses(lemma)
            known_ids = {sense.id for sense in (*senses, *_find_nearest_entry(batch, file_name, lemma))}
            used_ids = {sense_id for index in indexes for sense_id in batch.labels[index].senses}
            integer_ids = {sense_id: parse_float_integer(sense_id) or sense_id for sense_id in used_ids - known_ids}
            for index in indexes:
                label = batch.labels[index]
                sense_ids = dict.fromkeys(integer_ids.get(sense_id, sense_id) for sense_id in label.senses)
                batch.labels[index] = label._replace(senses=tuple(sense_ids))
            doubtful_labels += [
                f"{sense_id} or {sense_id}0 ({lemma})"
                for sense_id in sorted(used_ids)
                if "." in sense_id and f"{sense_id}0" in known_ids - used_ids
            ]
    if doubtful_labels:
        batch.notes.append(
            "The senses were saved as decimal numbers, which drops a final 0. These were read as the first of the "
            f"two; if that is wrong, save the column as text: {format_truncated_list(doubtful_labels)}"
        )
