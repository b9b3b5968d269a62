"""Property tests: random edit histories in packs, merged in several orders and compared with a reference model."""

import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sensetag import SensetagError
from tests.collaboration.helpers import SMALL_PROJECT_LINE_COUNT
from tests.support.teams import BANK, ProjectCopies, dump_merge_tables

# Repetition increases an operation's probability.
OPERATIONS = [
    *["tag"] * 4,
    *["clear", "note", "undo", "undo", "redo", "add_rule", "remove_rule", "propose", "snapshot", "snapshot"],
]
JUDGEMENT_TIME_COLUMN = 10


class Step(NamedTuple):
    pack_index: int
    operation: str
    line_index: int
    choice: int
    """Selects the operation's argument."""


def build_history_strategy(operations):
    steps = st.tuples(
        st.integers(0, 2), st.sampled_from(operations), st.integers(0, SMALL_PROJECT_LINE_COUNT - 1), st.integers(0, 7)
    )
    return st.lists(steps.map(Step._make), min_size=20, max_size=45)


@contextmanager
def create_temporary_copies():
    with tempfile.TemporaryDirectory() as directory, ProjectCopies(Path(directory)) as copies:
        yield copies


def drop_empty_values(state):
    return {key: value for key, value in state.items() if value}


class ModelledPack:
    """Apply each step to a pack and to a reference model, which is a stack of complete states.

    A state's keys are ("senses", line id), ("note", line id), ("proposed", gloss) and "rules".
    """

    def __init__(self, pack):
        self.pack = pack
        self.owner = pack.info().owner
        self.states = [{}]
        self._redo_stack = []

    def apply_step(self, step):
        match step.operation:
            case "undo":
                self.pack.undo(self.owner)
                if len(self.states) > 1:
                    self._redo_stack.append(self.states.pop())
            case "redo":
                self.pack.redo(self.owner)
                if self._redo_stack:
                    self.states.append(self._redo_stack.pop())
            case _:
                state = drop_empty_values(self.states[-1] | self._edit_pack(step))
                if state != self.states[-1]:
                    self.states.append(state)
                    self._redo_stack.clear()

    def _edit_pack(self, step):
        """Apply an edit to the pack, and return the expected updates to the state."""
        sheet = self.pack.sheet(BANK, self.owner)
        line = sheet.lines[step.line_index]
        rules = self.states[-1].get("rules", ())
        match step.operation:
            case "tag":
                labels = [[sense.id] for sense in reversed(sheet.senses)] + [["U"], ["money", "river"]]
                senses = labels[step.choice % len(labels)]
                sheet.tag([line], senses)
                return {("senses", line.id): tuple(senses)}
            case "clear":
                sheet.tag([line], [])
                return {("senses", line.id): ()}
            case "note" if line.id not in sheet.conflicts:
                note = f"{self.owner} {step.choice}" if step.choice else ""
                sheet.mark([line], note=note)
                return {("note", line.id): note}
            case "add_rule":
                pattern = f'[word="w{step.choice}"]'
                sheet.add_rule(pattern, "money")
                return {"rules": (*rules, pattern)}
            case "remove_rule" if rules:
                rule_index = step.choice % len(rules)
                sheet.remove_rule(rule_index + 1)
                return {"rules": rules[:rule_index] + rules[rule_index + 1 :]}
            case "propose":
                gloss = f"idea {step.choice}"
                if gloss not in [sense.gloss for sense in sheet.senses]:
                    sheet.add_sense(gloss)
                    return {("proposed", gloss): True}
        return {}


def read_state(project, annotator):
    """Return the annotator's work as a `ModelledPack` state, without proposed senses."""
    sheet = project.sheet(BANK, annotator)
    state = {"rules": tuple(rule.pattern for rule in sheet.rules)}
    for row in sheet.rows():
        state["senses", row.line.id] = row.tag.senses
        state["note", row.line.id] = row.tag.note
    return drop_empty_values(state)


def randomize_timestamps(path, generator):
    with closing(sqlite3.connect(path)) as db, db:
        for (judgement_id,) in db.execute("SELECT id FROM judgements").fetchall():
            timestamp = f"{generator.randint(1970, 2099)}-01-01T00:00:00Z"
            db.execute("UPDATE judgements SET time = ? WHERE id = ?", [timestamp, judgement_id])


def dump_without_timestamps(project):
    tables = dump_merge_tables(project)
    judgements = {row[:JUDGEMENT_TIME_COLUMN] + row[JUDGEMENT_TIME_COLUMN + 1 :] for row in tables["judgements"]}
    return tables | {"judgements": judgements}


def assert_merge_invariants(copies, lead, paths, generator):
    """Assert that merging `paths` is idempotent and independent of order and timestamps. Return the merged project."""
    merged = copies.open_copy(lead)
    source_contents = [path.read_bytes() for path in paths]
    original_content = merged.path.read_bytes()
    preview = merged.merge(paths, preview=True)
    assert merged.path.read_bytes() == original_content
    assert merged.merge(paths) == preview
    expected = dump_without_timestamps(merged)
    assert all(file.summary.endswith("nothing new.") for file in merged.merge(paths).files)
    assert dump_without_timestamps(merged) == expected
    assert [path.read_bytes() for path in paths] == source_contents

    merged_in_reverse = copies.open_copy(lead)
    for path in reversed(paths):
        merged_in_reverse.merge(path)
    assert dump_without_timestamps(merged_in_reverse) == expected

    merged_shuffled = copies.open_copy(lead)
    for path in paths:
        randomize_timestamps(path, generator)
    shuffled_paths = generator.sample(paths * 2, 2 * len(paths))
    assert merged_shuffled.merge(shuffled_paths).conflicts == preview.conflicts
    assert dump_without_timestamps(merged_shuffled) == expected
    return merged


@settings(max_examples=15)
@given(history=build_history_strategy(OPERATIONS), generator=st.randoms(use_true_random=True))
def test_merge_yields_final_state_of_each_annotator(small_team, history, generator):
    lead, packs = small_team
    with create_temporary_copies() as copies:
        models = [ModelledPack(copies.open_copy(pack)) for pack in packs]
        snapshot_paths = []
        for step in history:
            model = models[step.pack_index]
            if step.operation == "snapshot":
                snapshot_paths.append(copies.copy_project_file(model.pack))
            else:
                model.apply_step(step)
        final_paths = [copies.copy_project_file(model.pack) for model in models]
        merged = assert_merge_invariants(copies, lead, snapshot_paths + final_paths, generator)
        proposed_senses = {(sense.author, sense.gloss) for _, sense in merged.proposed_senses()}
        for model in models:
            state = model.states[-1]
            expected = {key: value for key, value in state.items() if key[0] != "proposed"}
            assert read_state(merged, model.owner) == expected
            assert proposed_senses >= {(model.owner, gloss) for _, gloss in state.keys() - expected.keys()}

        merged_without_snapshots = copies.open_copy(lead)
        merged_without_snapshots.merge(final_paths)
        assert dump_without_timestamps(merged_without_snapshots) == dump_without_timestamps(merged)


@settings(max_examples=15)
@given(history=build_history_strategy([*OPERATIONS, "sync", "sync"]), generator=st.randoms(use_true_random=True))
def test_merge_makes_copies_of_one_pack_converge(small_team, history, generator):
    lead, packs = small_team
    with create_temporary_copies() as copies:
        models = [ModelledPack(copies.open_copy(packs[0])) for _ in range(3)]
        snapshot_paths = []
        for step in history:
            model = models[step.pack_index]
            if step.operation == "snapshot":
                snapshot_paths.append(copies.copy_project_file(model.pack))
            elif step.operation == "sync":
                other_model = models[step.pack_index - 1 - step.choice % 2]
                model.pack.merge(other_model.pack.path)
            else:
                # The model does not simulate merges, so it is reset to the pack's current state.
                model.states = [read_state(model.pack, "Ann")]
                model.apply_step(step)
        final_paths = [copies.copy_project_file(model.pack) for model in models]
        merged = assert_merge_invariants(copies, lead, snapshot_paths + final_paths, generator)
        for model in models:
            model.pack.merge(final_paths)
            assert read_state(model.pack, "Ann") == read_state(merged, "Ann")
            assert model.pack.sheet(BANK, "Ann").conflicts == merged.sheet(BANK, "Ann").conflicts


@settings(max_examples=15)
@given(history=build_history_strategy(["tag", "tag", "clear", "undo", "redo"]))
def test_merge_preserves_final_tag_of_every_copy(small_team, history):
    lead, packs = small_team
    with create_temporary_copies() as copies:
        models = [ModelledPack(copies.open_copy(packs[0])) for _ in range(3)]
        for step in history:
            models[step.pack_index].apply_step(step)
        merged = copies.open_copy(lead)
        # The other annotators' packs are still out, and their tags would be awaited.
        merged.unassign()
        report = merged.merge([model.pack.path for model in models])
        sheet = merged.sheet(BANK, "Ann")
        assert report.conflicts == len(sheet.conflicts)
        for line, gold_row in zip(sheet.lines, merged.lines(BANK), strict=True):
            expected_labels = {model.states[-1].get(("senses", line.id), ()) for model in models} - {()}
            merged_labels = sheet.conflicts.get(line.id, [sheet.get_tag(line).senses])
            assert set(merged_labels) - {()} == expected_labels
            assert bool(gold_row.tag.senses) == (len(expected_labels) == 1)


@settings(max_examples=8)
@given(history=build_history_strategy(["tag", "note", "add_rule", "propose"]), corrupt_index=st.integers(0, 3))
def test_merge_rolls_back_if_any_file_is_corrupt(small_team, history, corrupt_index):
    lead, packs = small_team
    with create_temporary_copies() as copies:
        models = [ModelledPack(copies.open_copy(pack)) for pack in packs]
        for step in history:
            models[step.pack_index].apply_step(step)
        corrupt_pack = copies.open_copy(packs[0])
        corrupt_pack.tag(corrupt_pack.lines(BANK)[0].line.id, "money", "Ann")
        with closing(sqlite3.connect(corrupt_pack.path)) as db, db:
            db.execute("UPDATE judgements SET line = 'nowhere'")
        paths = [model.pack.path for model in models]
        paths.insert(corrupt_index, corrupt_pack.path)

        merged = copies.open_copy(lead)
        original_content = merged.path.read_bytes()
        with pytest.raises(SensetagError, match=f"{corrupt_pack.path.name}.*damaged"):
            merged.merge(paths)
        assert merged.path.read_bytes() == original_content
