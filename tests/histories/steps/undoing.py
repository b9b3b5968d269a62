"""Undo and redo. A register is restored only if it still has the value that the step left."""

from collections import Counter

from tests.histories import invariants, observation
from tests.histories.choices import StepNotApplicable
from tests.histories.observation import require
from tests.histories.oracle import events
from tests.histories.refusals import allow_refusal_during_conflict
from tests.histories.world import Pack

_INVARIANT = "undo restores only unchanged values"


def _is_replayable(file, steps):
    if not steps or steps[-1].lemma not in file.list_lemmas():
        return False
    # A proposal that is undone in a pack stays proposed for the lead, so it is not an event.
    return not isinstance(file, Pack) or steps[-1].changes[0].kind != events.SENSE


def _replay_tag(file, key, source, target, is_applied):
    """A step need not apply to conflicting tags, whose order the oracle does not know, or after a withdrawal."""
    current = file.get_current_values(events.TAG, key)
    detail = f"{key.person}'s tag on {key.use} in {file} was {current}, and the step left {source}"
    if Counter(current) != Counter(source):
        require(not is_applied, _INVARIANT, detail)
    elif len(current) == 1 and all(event.key != key for event in file.replica.get_withdrawn_events()):
        require(is_applied, _INVARIANT, detail)
    if is_applied:
        file.replica.write_values(events.TAG, key, target)


def _replay_rule(file, key, source, target, has_rule):
    current = file.get_current_values(events.RULE, key)
    if len(current) > 1 or len(source) > 1:
        allowed = [*current, *target]
    elif current == source:
        allowed = target
    else:
        allowed = current
    require(has_rule in allowed, _INVARIANT, f"{key} in {file} exists: {has_rule}; expected one of {allowed}")
    if [has_rule] != current:
        file.replica.write_value(events.RULE, key, has_rule)


def _replay_sense(file, meaning, source, target, actual):
    """The wording is restored independently of the status. A dictionary that was attached since may have changed it."""
    current = file.entry.states[meaning]
    expected = current
    if (current.status, current.into) == (source.status, source.into):
        expected = target._replace(wording=current.wording)
    allowed = [expected]
    if current.wording == source.wording:
        allowed = [expected._replace(wording=target.wording)]
        if any(head.ancestors for head in file.replica.get_heads(events.DICTIONARY)):
            allowed.append(expected)
    require(actual in allowed, _INVARIANT, f"{meaning} in {file} is {actual}; expected one of {allowed}")
    if actual != current:
        file.replica.write_value(events.SENSE, meaning, actual)


def _replay_step(world, chooser, is_undo):
    verb = "undoes" if is_undo else "redoes"
    candidates = {}
    for file in world.list_open_files():
        stacks = file.model.undo_stacks if is_undo else file.model.redo_stacks
        for person, steps in stacks.items():
            if _is_replayable(file, steps):
                candidates[f"{file}: {person} {verb} a step"] = (file, person)
    description = chooser.choose_one(candidates)
    file, person = candidates[description]
    source_stack = file.model.undo_stacks[person]
    target_stack = file.model.redo_stacks[person]
    if not is_undo:
        source_stack, target_stack = target_stack, source_stack
    step = source_stack[-1]
    lines = observation.index_lines_by_use(row.line for row in file.project.lines(step.lemma))
    if any(change.kind == events.TAG and change.key.use not in lines for change in step.changes):
        raise StepNotApplicable

    world.describe_step(description)
    name = file.get_annotator_name(person)
    with allow_refusal_during_conflict(file, [change.key for change in step.changes]):
        result = file.project.undo(name) if is_undo else file.project.redo(name)
    target_stack.append(source_stack.pop())
    require(result and result.lemma == step.lemma, _INVARIANT, f"expected a step on {step.lemma}; got {result}")

    changed_uses = {use for use, line in lines.items() if line.id in result.tags}
    for change in step.changes:
        source = change.after if is_undo else change.before
        target = change.before if is_undo else change.after
        if change.kind == events.TAG:
            _replay_tag(file, change.key, source, target, change.key.use in changed_uses)
        elif change.kind == events.RULE:
            _, rule = change.key
            patterns = [sheet_rule.pattern for sheet_rule in file.project.sheet(step.lemma, name).rules]
            _replay_rule(file, change.key, source, target, invariants.build_rule_pattern(rule.marker) in patterns)
        elif state := observation.read_entry_states(file.project, step.lemma).get(change.key):
            _replay_sense(file, change.key, *source, *target, state)
    return file


def undo_step(world, chooser):
    return _replay_step(world, chooser, is_undo=True)


def redo_step(world, chooser):
    return _replay_step(world, chooser, is_undo=False)
