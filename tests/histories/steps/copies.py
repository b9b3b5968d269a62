"""Copy, back up, restore and merge the lead's file."""

import shutil

from tests.histories import invariants
from tests.histories.arrivals import record_arrival
from tests.histories.choices import StepNotApplicable
from tests.histories.observation import require
from tests.histories.oracle import events
from tests.histories.world import LEAD_COPY_NAMES, ClosedFile, LeadCopy


def copy_project(world, chooser):
    """Copy the lead's file to a free name or, less often, in place of another copy."""
    source = world.choose_lead_copy(chooser)
    name = chooser.choose_one(set(LEAD_COPY_NAMES) - {source.name})
    if name in world.lead_copies and chooser.choose_boolean(0.8):
        raise StepNotApplicable
    path = world.create_path("study.sensetag")
    if chooser.choose_boolean():
        world.describe_step(f"{source}: save a copy as {name}")
        source.project.save_copy(path)
    else:
        world.describe_step(f"{source}: copy the file as {name}")
        shutil.copy(source.project.path, path)
    if name in world.lead_copies:
        world.lead_copies[name].project.close(back_up=False)
    world.lead_copies[name] = LeadCopy(name, path, source.model.copy())
    return world.lead_copies[name]


def back_up_project(world, chooser):
    lead = world.choose_lead_copy(chooser)
    world.describe_step(f"{lead}: back up")
    if backup := lead.project.back_up():
        lead.backups.append((backup, lead.model.copy()))
    return lead


def restore_backup(world, chooser):
    lead = chooser.choose_one(lead for lead in world.lead_copies.values() if lead.backups)
    index = chooser.choose_one(index for index, (backup, _) in enumerate(lead.backups) if backup.path.exists())
    backup, model = lead.backups[index]
    name = chooser.generate_name("aside-")
    world.describe_step(f"{lead}: restore its backup {index + 1}, and set the file aside as {name}")
    result = lead.project.restore(backup.path)
    world.closed_files.append(ClosedFile(name=name, path=result.set_aside, replica=lead.replica))
    # What was exported stays exported, so a restore keeps the splits.
    split_events = [event for event in lead.replica.get_visible_events() if event.kind == events.SPLIT]
    lead.model = model.copy()
    lead.replica.receive_events(split_events)
    return lead


def _merge_file(world, target, source, source_path):
    world.describe_step(f"{target}: merge {source}")
    with record_arrival(target, "merge"):
        target.project.merge(source_path)
        target.replica.receive_events(source.replica.events)


def merge_copy(world, chooser):
    target, source = chooser.choose_pair(world.lead_copies.values())
    _merge_file(world, target, source, source.project.path)
    return target


def merge_set_aside_file(world, chooser):
    target = world.choose_lead_copy(chooser)
    source = chooser.choose_one(world.closed_files)
    _merge_file(world, target, source, source.path)
    return target


def _summarize_conflict(conflict):
    """Omit the file that each option came from, which differs between copies."""
    return conflict.id, conflict.subject, [option._replace(arrival="") for option in conflict.options]


def _summarize_copy(lead):
    """Return what must be equal in two copies that have received the same events."""
    project = lead.project
    people = {key.person for key in lead.replica.get_heads_by_key(events.TAG)}
    senses = {}
    for lemma in lead.views:
        senses[lemma] = [
            (sense.id, sense.gloss, sense.status, sense.into) for sense, _ in project.revise(lemma).senses()
        ]
    return {
        "gold": invariants.get_gold(lead),
        "lines": {lemma: set(view.lines) for lemma, view in lead.views.items()},
        "senses": senses,
        "guidelines": [project.guidelines(lemma) for lemma in (None, *lead.views)],
        "releases": sorted(project.releases()),
        "conflicts": sorted(map(_summarize_conflict, project.conflicts())),
        "names": sorted(map(lead.get_annotator_name, people)),
    }


def merge_mutually(world, chooser):
    first, second = chooser.choose_pair(world.lead_copies.values())
    _merge_file(world, first, second, second.project.path)
    invariants.check_lead_copy(first, world.statistics)
    _merge_file(world, second, first, first.project.path)
    invariants.check_lead_copy(second, world.statistics)
    second_summary = _summarize_copy(second)
    for subject, value in _summarize_copy(first).items():
        detail = f"{first} has {value}, and {second} has {second_summary[subject]}"
        require(value == second_summary[subject], f"copies converge on their {subject}", detail)
    return second
