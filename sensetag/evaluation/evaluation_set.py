"""Select the gold lines to score: those of the systems' data sets, and of one partition of a train/dev/test split."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from sensetag.errors import SensetagError
from sensetag.evaluation.answer_matching import ScoringKey, SystemPredictions
from sensetag.evaluation.cell_assignment import GridPlacement
from sensetag.evaluation.data_sets import OTHER_LINES_NAME
from sensetag.evaluation.estimation import SamplingDesign
from sensetag.evaluation.records.scores import ALL_PARTITIONS, AUTO_PARTITION
from sensetag.evaluation.split_selection import SplitRequest, SplitSelection, select_split
from sensetag.gold.records import SplitParameters
from sensetag.records.formatting import format_count
from sensetag.records.gold import TRAIN, GoldLemma, GoldTag

_MIN_COMPLETE_PROPORTION = 0.95
"""A system that answered at least this proportion of the gold lines is assumed to have been run on all of them."""


class EvaluationSet(NamedTuple):
    """The data that systems are scored on."""

    key: ScoringKey
    title: str
    lemmas: list[GoldLemma]
    """Each lemma has only the lines that are scored."""
    training_tags: Mapping[str, list[GoldTag]] | None = None
    """Unscored lines by lemma, from which the commonest sense is learned."""
    partition: str | None = None
    placement: GridPlacement = GridPlacement()
    design: SamplingDesign | None = None
    notes: Sequence[str] = ()
    split: SplitParameters = SplitParameters()
    scope_by_system: Mapping[str, Container[str]] = {}
    """The line ids of a system's data sets, if the systems answered different data sets."""
    is_key_coarse: bool = False
    """Whether the key has only root senses, so that coarse scores need no sense hierarchy."""


def build_evaluation_set(
    key: ScoringKey, title: str, predictions_by_system: Mapping[str, SystemPredictions]
) -> EvaluationSet:
    """Select the key's gold lines. If data sets share instance ids, select only the sets that the systems answered."""
    gold_ids = {tag.id for lemma in key.lemmas for tag in lemma.all_tags if tag.senses}
    evaluation_set = EvaluationSet(key=key, title=title, lemmas=select_lines(key.lemmas, gold_ids))
    if len(key.data_sets) < 2:
        return evaluation_set

    groups = [(data_set.name, gold_ids.intersection(data_set.line_ids.values())) for data_set in key.data_sets]
    groups.append((OTHER_LINES_NAME, gold_ids.difference(*(line_ids for _, line_ids in groups))))
    scope_by_system = {}
    scope_titles = {}
    for system_name, predictions in predictions_by_system.items():
        answered_groups = [(name, ids) for name, ids in groups if not ids.isdisjoint(predictions.answers)] or groups
        scope_by_system[system_name] = set[str]().union(*(line_ids for _, line_ids in answered_groups))
        scope_titles[system_name] = " and ".join(name for name, _ in answered_groups)

    scored_ids = set[str]().union(*scope_by_system.values())
    if not scored_ids:
        return evaluation_set
    if scored_ids != gold_ids:
        scored_names = [name for name, line_ids in groups if line_ids and line_ids <= scored_ids]
        evaluation_set = evaluation_set._replace(
            title=f"{' and '.join(scored_names)} in {title}", lemmas=select_lines(key.lemmas, scored_ids)
        )
    if any(scope != scored_ids for scope in scope_by_system.values()):
        scopes_text = "; ".join(f"{name} on {scope_title}" for name, scope_title in scope_titles.items())
        note = f"Each system is scored on the data sets that it answered: {scopes_text}. The bounds cover them all."
        evaluation_set = evaluation_set._replace(scope_by_system=scope_by_system, notes=[note])
    return evaluation_set


def apply_split(
    evaluation_set: EvaluationSet, predictions_by_system: Mapping[str, SystemPredictions], request: SplitRequest
) -> EvaluationSet:
    """Restrict `evaluation_set` to the requested partition. Raises `SensetagError` if no line remains."""
    incomplete_systems = _list_incomplete_systems(evaluation_set, predictions_by_system)
    answered_ids = [predictions.answers.keys() for predictions in predictions_by_system.values()]
    selection = select_split(request, answered_ids, is_complete=not incomplete_systems)
    if selection.partition == ALL_PARTITIONS:
        notes = _describe_training_lines(collect_line_ids(evaluation_set.lemmas), selection)
        if request.partition == AUTO_PARTITION and incomplete_systems:
            notes.append(
                f"All lines are scored, though many are unanswered in {', '.join(incomplete_systems)}. "
                f"If that is one part of an export, give its part, release and split (now {selection.parameters})."
            )
        return evaluation_set._replace(notes=[*notes, *evaluation_set.notes], split=selection.parameters)

    notes = []
    if request.partition == AUTO_PARTITION:
        reason = "because a system answered only that"
        if selection.training_ids or request.parameters:
            reason = "so that no system earns credit on its training lines"
        notes.append(f"Only the {selection.partition} part is scored, {reason}.")
    scored_ids, exclusion_notes = _select_partition_ids(evaluation_set, selection)
    return evaluation_set._replace(
        title=f"the {selection.partition} part ({selection.parameters}) of {evaluation_set.title}",
        lemmas=select_lines(evaluation_set.lemmas, scored_ids),
        training_tags=_select_training_tags(evaluation_set.key, selection),
        partition=selection.partition,
        notes=[*notes, *exclusion_notes, *evaluation_set.notes],
        split=selection.parameters,
    )


def select_lines(lemmas: Sequence[GoldLemma], line_ids: Container[str]) -> list[GoldLemma]:
    """Return the lemmas that have any of `line_ids`, each with only those lines."""
    selected_lemmas = []
    for lemma in lemmas:
        if tags := [tag for tag in lemma.all_tags if tag.id in line_ids]:
            selected_lemmas.append(lemma._replace(all_tags=tags))
    return selected_lemmas


def collect_line_ids(lemmas: Sequence[GoldLemma]) -> set[str]:
    """Return the ids of all lines of `lemmas`."""
    return {tag.id for lemma in lemmas for tag in lemma.all_tags}


def _select_partition_ids(evaluation_set: EvaluationSet, selection: SplitSelection) -> tuple[set[str], list[str]]:
    """Return the partition's line ids less those that another split trains on, and notes on any training lines."""
    partition = selection.partition
    gold_ids = collect_line_ids(evaluation_set.lemmas)
    line_ids = {line_id for line_id in gold_ids if selection.partition_by_line_id.get(line_id) == partition}
    if not line_ids:
        raise SensetagError(
            f"The {partition} part of the split ({selection.parameters}) has no lines. Choose another part or split."
        )
    if partition == TRAIN:
        return line_ids, _describe_training_lines(line_ids, selection)

    held_out_ids = line_ids - selection.training_ids
    if held_out_ids == line_ids:
        return line_ids, []
    remedy = "Give the split and seed of the export that the systems were trained on."
    if not held_out_ids:
        raise SensetagError(
            f"Every line of the {partition} part ({selection.parameters}) was exported for training in another "
            f"split. {remedy}"
        )
    count_text = format_count(len(line_ids) - len(held_out_ids), "line")
    return held_out_ids, [f"Left out, having been exported for training in another split: {count_text}. {remedy}"]


def _describe_training_lines(scored_ids: set[str], selection: SplitSelection) -> list[str]:
    """Return a warning if any of `scored_ids` was exported for training."""
    training_count = len(scored_ids & selection.training_ids)
    if not training_count:
        return []
    return [
        f"The scored lines include {format_count(training_count, 'training line')} of an export. For a system that "
        "was trained on them, these scores measure its fit, and not its accuracy on new lines."
    ]


def _select_training_tags(key: ScoringKey, selection: SplitSelection) -> dict[str, list[GoldTag]] | None:
    """Return the train partition's tags by lemma, or None if there are none or they are the lines being scored."""
    if selection.partition == TRAIN:
        return None
    training_ids = {line_id for line_id, name in selection.partition_by_line_id.items() if name == TRAIN}
    return {lemma.lemma: lemma.all_tags for lemma in select_lines(key.lemmas, training_ids)} or None


def _list_incomplete_systems(
    evaluation_set: EvaluationSet, predictions_by_system: Mapping[str, SystemPredictions]
) -> list[str]:
    gold_ids = collect_line_ids(evaluation_set.lemmas)
    system_names = []
    for name, predictions in predictions_by_system.items():
        scope = evaluation_set.scope_by_system.get(name, gold_ids)
        line_ids = {line_id for line_id in gold_ids if line_id in scope}
        if len(predictions.answers.keys() & line_ids) < _MIN_COMPLETE_PROPORTION * len(line_ids):
            system_names.append(name)
    return system_names
