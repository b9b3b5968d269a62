"""Score systems against a key file, without a project."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from sensetag.errors import InputError, SensetagError
from sensetag.evaluation.answer_matching import ColumnChoice, ScoringKey
from sensetag.evaluation.cell_assignment import GridPlacement, assign_lemmas_to_cells
from sensetag.evaluation.data_sets import list_all_words_data_sets
from sensetag.evaluation.evaluation_set import build_evaluation_set, collect_line_ids, select_lines
from sensetag.evaluation.key_exports import add_export_senses, apply_export_lines
from sensetag.evaluation.key_reading import UNKNOWN_LEMMA, read_key_file, read_sense_map_file
from sensetag.evaluation.records.scores import AUTO_GRAIN, COARSE, FINE
from sensetag.evaluation.score_results import ScoringResults
from sensetag.files.sources import FileName
from sensetag.formats.common.export_manifest import KeyExport, find_key_export
from sensetag.formats.common.safe_names import decode_sense_id
from sensetag.formats.gold.sense_map import build_entry_sense_map
from sensetag.inventory.dictionary import open_dictionary
from sensetag.progress import Progress
from sensetag.project.workspace import Workspace
from sensetag.records.answers import SenseMap
from sensetag.records.entries.word_class_map import WordClassesArgument
from sensetag.records.formatting import format_count
from sensetag.records.gold import TRAIN, GoldLemma
from sensetag.records.lexicon import Sense, split_lemma
from sensetag.records.scheme import SchemeSpec
from sensetag.setup.project_sources import ProjectSources, create_project


class KeyScoringOptions(NamedTuple):
    """The keyword options of `sensetag.score`."""

    grain: str = AUTO_GRAIN
    sense_map: FileName | None = None
    train: FileName | None = None
    """The key of the training lines, which are not scored. The commonest sense is learned from them."""
    frequencies: FileName | None = None
    corpus: FileName | None = None
    inventory: FileName | None = None
    word_classes: WordClassesArgument | None = None
    polysemy: FileName | None = None
    scheme: SchemeSpec = None
    encoding: str | None = None
    column: ColumnChoice = None


def score_against_key(
    answer_paths: Sequence[FileName], key_path: FileName, options: KeyScoringOptions, progress: Progress
) -> ScoringResults:
    """Score each answer file against the key at `key_path`."""
    export = find_key_export(key_path)
    lemmas = read_key_file(key_path, options.encoding)
    has_training_key = options.train or export.training_key_path
    if export.lines_path and (not has_training_key or _has_unknown_lemma(lemmas)):
        lemmas = apply_export_lines(lemmas, export.lines_path)
    training_lemmas, training_ids = _read_training_key(lemmas, export, options)
    if export.dictionary_path and not options.inventory:
        lemmas = add_export_senses(lemmas, export.dictionary_path)
    lemmas, placement = _apply_lexicon_sources(lemmas, options, progress)

    sense_map = _read_sense_map(lemmas, export, options)
    sense_maps = {lemma.lemma: sense_map or build_entry_sense_map(lemma.senses, {}) for lemma in lemmas}
    lemma_by_line_id = {tag.id: lemma.lemma for lemma in lemmas for tag in lemma.all_tags}
    key = ScoringKey(lemmas, sense_maps, data_sets=list_all_words_data_sets(lemma_by_line_id, ()))
    systems = key.read_answer_files(answer_paths, options.encoding, options.column)
    predictions_by_system = {name: key.build_predictions(system) for name, system in systems.items()}

    evaluation_set = build_evaluation_set(key, Path(key_path).name, predictions_by_system)
    scored_lemmas = select_lines(evaluation_set.lemmas, lemma_by_line_id.keys() - training_ids)
    if not scored_lemmas:
        raise SensetagError("Every line of the answered data set is in the training key, so none can be scored.")
    evaluation_set = evaluation_set._replace(
        lemmas=scored_lemmas,
        training_tags={lemma.lemma: lemma.all_tags for lemma in training_lemmas} or None,
        placement=placement,
        notes=[*evaluation_set.notes, *_build_notes(lemmas, export, len(training_ids))],
        is_key_coarse=export.is_coarse,
    )
    grain = options.grain
    if grain == AUTO_GRAIN:
        grain = COARSE if export.is_coarse else FINE
    return ScoringResults(evaluation_set, predictions_by_system, grain)


def _has_unknown_lemma(lemmas: Sequence[GoldLemma]) -> bool:
    return any(lemma.lemma == UNKNOWN_LEMMA for lemma in lemmas)


def _build_notes(lemmas: Sequence[GoldLemma], export: KeyExport, training_line_count: int) -> list[str]:
    notes = []
    if training_line_count:
        notes.append(f"Left out, being in the training key too: {format_count(training_line_count, 'line')}.")
    if export.partition == TRAIN:
        notes.append(
            "The key is the training part of an export. For a system that was trained on it, these scores measure "
            "its fit, and not its accuracy on new lines."
        )
    if _has_unknown_lemma(lemmas):
        notes.append(f"Lines whose lemma the key does not tell are counted as one lemma, {UNKNOWN_LEMMA}.")
    return notes


def _read_sense_map(lemmas: Sequence[GoldLemma], export: KeyExport, options: KeyScoringOptions) -> SenseMap | None:
    """Read the requested sense map, or else the export's. Return None if there is neither."""
    if not options.sense_map:
        return read_sense_map_file(export.sense_map_path, "utf-8") if export.sense_map_path else None
    sense_map = read_sense_map_file(options.sense_map, options.encoding)
    if not _contains_any_sense(sense_map, lemmas):
        raise InputError(options.sense_map, "contains none of the key's senses. Pass the sense map for this key.")
    return sense_map


def _contains_any_sense(sense_map: SenseMap, lemmas: Sequence[GoldLemma]) -> bool:
    for lemma in lemmas:
        for sense in lemma.senses:
            if sense.id in sense_map.senses:
                return True
    return False


def _read_training_key(
    key_lemmas: Sequence[GoldLemma], export: KeyExport, options: KeyScoringOptions
) -> tuple[list[GoldLemma], set[str]]:
    """Return the lemmas of the requested training key, or else of the export's, and the key's lines that it has."""
    path = options.train or export.training_key_path
    if not path:
        return [], set()
    training_lemmas = read_key_file(path, options.encoding)
    if _has_unknown_lemma(training_lemmas) and (lines_path := find_key_export(path).lines_path):
        training_lemmas = apply_export_lines(training_lemmas, lines_path)
    training_ids = _find_shared_lines(key_lemmas, training_lemmas)
    if training_ids == collect_line_ids(key_lemmas):
        raise InputError(path, "contains every line of the key, so none can be scored. Pass the key of the test part.")
    shares_lemma = not {lemma.lemma for lemma in key_lemmas}.isdisjoint(lemma.lemma for lemma in training_lemmas)
    if options.train and not shares_lemma and not training_ids:
        raise InputError(path, "contains no lines of the key's lemmas. Pass the key of the training part.")
    return training_lemmas, training_ids


def _find_shared_lines(key_lemmas: Sequence[GoldLemma], training_lemmas: Sequence[GoldLemma]) -> set[str]:
    """Return the ids of the key's lines that are also training lines.

    Separate all-words data sets use the same ids, which then mostly have different lemmas and denote different lines.
    """
    training_headwords: dict[str, str] = {}
    for lemma in training_lemmas:
        headword, _ = split_lemma(lemma.lemma)
        training_headwords.update((tag.instance, headword) for tag in lemma.all_tags)
    shared_id_count = 0
    line_ids = set()
    for lemma in key_lemmas:
        headword, _ = split_lemma(lemma.lemma)
        for tag in lemma.all_tags:
            training_headword = training_headwords.get(tag.instance)
            if training_headword is None:
                continue
            shared_id_count += 1
            if headword == training_headword or UNKNOWN_LEMMA in (headword, training_headword):
                line_ids.add(tag.id)
    return line_ids if 2 * len(line_ids) > shared_id_count else set()


def _apply_lexicon_sources(
    lemmas: list[GoldLemma], options: KeyScoringOptions, progress: Progress
) -> tuple[list[GoldLemma], GridPlacement]:
    """Add the dictionary's senses to the lemmas, and assign the lemmas to grid cells.

    A temporary project reads the sources, so that they are interpreted exactly as in any other project.
    """
    has_frequencies = options.corpus or options.frequencies
    if not has_frequencies and (options.scheme or options.polysemy):
        raise SensetagError("The grid requires a frequency list or a corpus. Pass --frequencies or --corpus.")
    if not has_frequencies and not options.inventory:
        return lemmas, GridPlacement()
    sources = ProjectSources(
        corpus=options.corpus,
        inventory=options.inventory,
        frequencies=options.frequencies,
        word_classes=options.word_classes,
        polysemy=options.polysemy,
        encoding=options.encoding,
    )
    with tempfile.TemporaryDirectory() as directory:
        project_path = Path(directory, "grid.sensetag")
        create_project(project_path, sources, progress)
        with (
            closing(Workspace(project_path)) as workspace,
            workspace.read_transaction() as db,
            open_dictionary(db) as dictionary,
        ):
            lemmas = [_add_dictionary_senses(lemma, dictionary.get_senses(lemma.lemma)) for lemma in lemmas]
            placement = assign_lemmas_to_cells(workspace, db, lemmas, options.scheme)
    return lemmas, placement


def _add_dictionary_senses(lemma: GoldLemma, dictionary_senses: list[Sense]) -> GoldLemma:
    """Put the dictionary's senses before the lemma's other senses, with ids in the form that the key uses."""
    are_all_ids_encoded = all(sense.id != decode_sense_id(lemma.lemma, sense.id) for sense in lemma.senses)
    if lemma.senses and are_all_ids_encoded:
        dictionary_senses = [_add_lemma_prefix(lemma.lemma, sense) for sense in dictionary_senses]
    dictionary_ids = {sense.id for sense in dictionary_senses}
    key_only_senses = [sense for sense in lemma.senses if sense.id not in dictionary_ids]
    return lemma._replace(senses=dictionary_senses + key_only_senses)


def _add_lemma_prefix(lemma: str, sense: Sense) -> Sense:
    parent_id = f"{lemma}:{sense.parent}" if sense.parent else ""
    return Sense(f"{lemma}:{sense.id}", parent=parent_id)
