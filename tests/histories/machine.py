"""Generate a history from a seed, run it, and shrink it if it fails."""

import os
import traceback
from collections import Counter
from contextlib import closing
from itertools import batched
from random import Random
from time import process_time
from typing import NamedTuple
from unittest import mock

from tests.histories import invariants
from tests.histories.choices import Chooser, StepNotApplicable
from tests.histories.determinism import patch_ids_and_clock
from tests.histories.observation import InvariantViolation
from tests.histories.refusals import StepRefused
from tests.histories.steps import (
    copies,
    dictionaries,
    exporting,
    reconciling,
    revising,
    sources,
    tagging,
    team,
    undoing,
)
from tests.histories.world import World

HISTORY_LENGTH = 90
"""The number of steps that a history attempts. Those that are not applicable are skipped, and are not counted."""

_CORE_WEIGHTS = {tagging.tag_lines: 22, tagging.review_sheet: 2, exporting.export_gold: 1}
_WEIGHTS_BY_GROUP = {
    "edits": {tagging.clear_tags: 3, undoing.undo_step: 5, undoing.redo_step: 3},
    "rulings": {tagging.rule_on_line: 6, tagging.spot_check_line: 2},
    "rules": {tagging.add_and_accept_rule: 2, tagging.remove_rule: 2},
    "revisions": {
        revising.add_sense: 1,
        revising.reword_sense: 2,
        revising.merge_senses: 2,
        revising.split_sense: 2,
        revising.retire_sense: 1,
        revising.write_guidelines: 1,
    },
    "dictionaries": {dictionaries.attach_dictionary: 3},
    "corpora": {sources.attach_corpus: 2, sources.top_up_sample: 2},
    "draws": {sources.top_up_sample: 1, sources.draw_afresh: 1, sources.exclude_lemma: 2, sources.release_lemma: 4},
    "imports": {sources.import_table: 3, exporting.export_gold: 1, exporting.import_own_export: 2},
    "assignments": {team.assign_lines: 2, team.clear_assignments: 2},
    "names": {team.rename_annotator: 2},
    "packs": {
        team.write_pack: 3,
        team.update_pack: 2,
        team.copy_pack: 2,
        team.merge_pack_copy: 3,
        team.merge_pack: 5,
        tagging.propose_sense: 2,
        revising.approve_sense: 5,
    },
    "copies": {copies.copy_project: 4, copies.merge_copy: 4, copies.merge_mutually: 2, reconciling.resolve_conflict: 4},
    "withdrawals": {reconciling.withdraw_arrival: 3, reconciling.reinstate_arrival: 2},
    "backups": {copies.back_up_project: 2, copies.restore_backup: 2, copies.merge_set_aside_file: 2},
    "exports": {exporting.export_split: 4, exporting.freeze_release: 1, exporting.export_release: 2},
}
"""Each history enables a random subset of these groups, so that rare combinations of steps occur densely."""
GROUP_NAMES = tuple(_WEIGHTS_BY_GROUP)
_GROUP_PROBABILITY = 0.65
_INTEGRITY_CHECK_INTERVAL = 20
_SHRINK_RUN_LENGTHS = (None, 8, 4, 2, 1, 1)


class Step(NamedTuple):
    action: object
    seed: int


class History(NamedTuple):
    has_ids: bool
    """Whether the first dictionary has an id column."""
    steps: list


class Failure(NamedTuple):
    invariant: str
    detail: str
    trace: list


class HistoryResult(NamedTuple):
    applied_steps: list
    statistics: Counter
    """The number of predictions of each kind, and of applied steps by action name."""
    failure: Failure | None


def list_action_names():
    actions = set(_CORE_WEIGHTS).union(*_WEIGHTS_BY_GROUP.values())
    return sorted(action.__name__ for action in actions)


def generate_history(seed, excluded_groups=()):
    random = Random(seed)
    weights = Counter(_CORE_WEIGHTS)
    for group_name, group_weights in _WEIGHTS_BY_GROUP.items():
        if random.random() < _GROUP_PROBABILITY and group_name not in excluded_groups:
            weights.update(group_weights)
    actions = random.choices(list(weights), list(weights.values()), k=HISTORY_LENGTH)
    step_seeds = random.sample(range(1000, 10_000), HISTORY_LENGTH)
    steps = list(map(Step, actions, step_seeds, strict=True))
    return History(has_ids=random.random() < 0.5, steps=steps)


def _apply_steps(world, steps, applied_steps):
    invariants.check_file(world.lead_copies["A"], world.statistics)
    for step in steps:
        applied_steps.append(step)
        world.trace.append([])
        try:
            with patch_ids_and_clock(step.seed):
                file = step.action(world, Chooser(step.seed))
        except StepNotApplicable:
            applied_steps.pop()
            world.trace.pop()
            continue
        except StepRefused as refusal:
            world.describe_step("(refused)")
            file = refusal.file
        world.statistics[step.action.__name__] += 1
        invariants.check_file(file, world.statistics)
        if len(applied_steps) % _INTEGRITY_CHECK_INTERVAL == 0:
            invariants.check_integrity(file)
    for file in world.list_open_files():
        invariants.check_integrity(file)


def _describe_exception(error, trace):
    if isinstance(error, InvariantViolation):
        return Failure(invariant=error.invariant, detail=str(error), trace=trace)
    last_frame = traceback.extract_tb(error.__traceback__)[-1]
    invariant = f"no {type(error).__name__} in {last_frame.name}"
    return Failure(invariant=invariant, detail="".join(traceback.format_exception(error, limit=-5)), trace=trace)


def run_history(templates, history):
    applied_steps = []
    with closing(World(templates, history.has_ids)) as world:
        failure = None
        try:
            with mock.patch.dict(os.environ, SENSETAG_DATA=str(world.create_path("data"))):
                _apply_steps(world, history.steps, applied_steps)
        except Exception as error:
            failure = _describe_exception(error, world.trace)
    return HistoryResult(applied_steps=applied_steps, statistics=world.statistics, failure=failure)


def _list_removals(steps, run_length):
    """Return sets of steps to try removing: runs of `run_length` or, if it is None, all the steps of each action."""
    if run_length:
        return list(map(set, batched(reversed(steps), run_length, strict=False)))
    actions = dict.fromkeys(step.action for step in steps)
    return [{step for step in steps if step.action is action} for action in actions]


def shrink_history(templates, history, result, timeout_seconds):
    """Remove steps while the same invariant fails, and return the shortest failing result.

    `timeout_seconds` is processor time.
    """
    deadline = process_time() + timeout_seconds
    for run_length in _SHRINK_RUN_LENGTHS:
        for removed_steps in _list_removals(result.applied_steps[:-1], run_length):
            if process_time() >= deadline:
                return result
            steps = [step for step in result.applied_steps if step not in removed_steps]
            candidate = run_history(templates, history._replace(steps=steps))
            if candidate.failure and candidate.failure.invariant == result.failure.invariant:
                result = candidate
    return result


def format_failure(seed, history, failure):
    id_description = "with" if history.has_ids else "without"
    lines = [f"Seed {seed} fails. A is a new project whose dictionary is {id_description} ids."]
    for step_number, descriptions in enumerate(failure.trace, 1):
        lines.append(f"{step_number:3}. " + "\n     ".join(descriptions))
    lines.append(failure.detail)
    lines.append(f"To repeat it: python -m tests.histories --seed {seed} --steps 1")
    return "\n".join(lines)
