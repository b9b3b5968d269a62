"""Assign lines, rename annotators, and write, update and merge packs."""

from tests.histories import invariants, observation
from tests.histories.arrivals import record_arrival
from tests.histories.choices import StepNotApplicable
from tests.histories.determinism import patch_clock
from tests.histories.observation import require
from tests.histories.oracle import events, gold
from tests.histories.oracle.events import Assignments, PackIssue, TagKey
from tests.histories.world import ANNOTATORS, MAX_PACK_COUNT, FileModel, Pack


def _list_sheet_uses(file, person):
    name = file.get_annotator_name(person)
    uses = set()
    for lemma in file.list_lemmas():
        uses.update(observation.index_lines_by_use(file.project.sheet(lemma, name).lines))
    return uses


def _build_assignments(lead, keys):
    return Assignments(certain=keys.difference(lead.replica.get_heads_by_key(events.TAG)), possible=keys)


def _stop_awaiting_packs(lead, owners):
    for serial, issue in gold.list_awaited_packs(lead.replica).items():
        if issue.owner in owners:
            lead.replica.write_value(events.PACK, serial, issue._replace(awaited_lines=None))


def assign_lines(world, chooser):
    lead = world.choose_lead_copy(chooser)
    people = sorted(chooser.choose_several(ANNOTATORS, chooser.random.randint(2, 3)))
    overlap = chooser.choose_one(["once", "twice", "pilot"])
    world.describe_step(f"{lead}: assign {', '.join(people)} with overlap {overlap}")
    lead.project.assign([lead.get_annotator_name(person) for person in people], overlap, pilot_lines=2)
    keys = set()
    for person in people:
        keys.update(TagKey(person, use) for use in _list_sheet_uses(lead, person))
    lead.replica.write_value(events.ASSIGNMENTS, None, _build_assignments(lead, frozenset(keys)))
    _stop_awaiting_packs(lead, set(ANNOTATORS).difference(people))
    return lead


def clear_assignments(world, chooser):
    lead = world.choose_lead_copy(chooser)
    if not any(lead.replica.get_values(events.ASSIGNMENTS)):
        raise StepNotApplicable
    world.describe_step(f"{lead}: unassign")
    lead.project.unassign()
    lead.replica.write_value(events.ASSIGNMENTS, None, None)
    _stop_awaiting_packs(lead, ANNOTATORS)
    return lead


def rename_annotator(world, chooser):
    """Give an annotator a name that may sort differently."""
    lead = world.choose_lead_copy(chooser)
    person = chooser.choose_one(ANNOTATORS)
    name = lead.get_annotator_name(person)
    if name not in lead.list_annotator_names():
        raise StepNotApplicable
    new_name = f"{chooser.generate_name(chooser.choose_one('AMZ'))} {person}"
    world.describe_step(f"{lead}: rename {name} to {new_name}")
    lead.project.rename_annotator(name, new_name)
    lead.replica.write_value(events.NAME, person, new_name)
    return lead


def _select_pack_events(replica, owner, uses):
    """Return the imported lines among `uses`, and the visible tags and rules of `owner` with their ancestors."""
    lemmas = {use.lemma for use in uses}
    pack_events = set()
    for event in replica.get_visible_events():
        if event.kind == events.TAG:
            is_selected = event.key.person == owner and event.key.use in uses
        elif event.kind == events.RULE:
            person, rule = event.key
            is_selected = person == owner and rule.lemma in lemmas
        else:
            is_selected = event.kind == events.IMPORTED_USE and event.key in uses
        if is_selected:
            pack_events.update([event, *event.ancestors])
    return pack_events


def _record_pack_issue(world, lead, owner, uses):
    """Await the new pack instead of its owner's earlier ones. Return the serial numbers of them all."""
    heads_by_serial = lead.replica.get_heads_by_key(events.PACK)
    earlier_serials = [serial for serial, heads in heads_by_serial.items() if heads[0].value.owner == owner]
    _stop_awaiting_packs(lead, [owner])
    keys = frozenset(TagKey(owner, use) for use in uses)
    awaited_lines = Assignments(certain=keys, possible=keys)
    if any(plans := lead.replica.get_values(events.ASSIGNMENTS)):
        awaited_lines = _build_assignments(lead, keys)
        if len(plans) == 1:
            awaited_lines = Assignments(certain=keys & plans[0].certain, possible=keys & plans[0].possible)
    serial = world.generate_serial()
    lead.replica.write_value(events.PACK, serial, PackIssue(owner=owner, awaited_lines=awaited_lines))
    return [*earlier_serials, serial]


def _issue_pack(world, lead, owner, name):
    uses = _list_sheet_uses(lead, owner)
    path = world.create_path("pack.sensetag")
    # Only the time orders the packs of two copies, so this clock never goes backwards.
    with patch_clock(world.generate_serial()):
        lead.project.pack(lead.get_annotator_name(owner), path)
    serials = _record_pack_issue(world, lead, owner, uses)
    invariants.check_lead_copy(lead, world.statistics)

    pack = Pack(name, path, FileModel(lead.replica.create_replica(())), owner, serials)
    packed_uses = set()
    for lemma in pack.list_lemmas():
        packed_uses.update(observation.index_lines_by_use(row.line for row in pack.project.lines(lemma)))
        pack.update_entry(lead.views[lemma].states, lead.views[lemma].private_meanings)
    pack.replica.receive_events(_select_pack_events(lead.replica, owner, packed_uses))
    withdrawn_events = lead.replica.get_withdrawn_events()
    pack.replica.suppressed_events = frozenset(event for event in withdrawn_events if event.kind == events.TAG)
    return pack


def _require_lines(lead, owner):
    if not _list_sheet_uses(lead, owner):
        raise StepNotApplicable


def _check_pack_lines(pack, lead):
    """An unassigned line leaves the sheet when its tag is cleared, so judged lines are not required."""
    judged_uses = {key.use for key in pack.replica.get_heads_by_key(events.TAG)}
    missing_uses = _list_sheet_uses(lead, pack.owner) - _list_sheet_uses(pack, pack.owner) - judged_uses
    require(not missing_uses, "a pack has its owner's lines", f"{pack} lacks {sorted(missing_uses)}")


def _check_pack_entries(pack, lead):
    """The pack may have more senses than `lead`: its owner's proposals, and those of another copy's pack."""
    for lemma in lead.views:
        lead_sheet = lead.project.sheet(lemma, lead.get_annotator_name(pack.owner))
        if not lead_sheet.lines:
            continue
        pack_sheet = pack.project.sheet(lemma, pack.get_annotator_name(pack.owner))
        missing_glosses = {sense.gloss for sense in lead_sheet.senses} - {sense.gloss for sense in pack_sheet.senses}
        require(not missing_glosses, "a pack has the lead's senses", f"{pack} lacks {sorted(missing_glosses)}")
        detail = f"{pack} has {pack_sheet.guidelines}; expected {lead_sheet.guidelines}"
        require(pack_sheet.guidelines == lead_sheet.guidelines, "a pack has the lead's guidelines", detail)


def _open_in_slot(world, chooser, pack):
    if len(world.packs) == MAX_PACK_COUNT:
        discarded_pack = chooser.choose_one(world.packs)
        discarded_pack.project.close(back_up=False)
        world.packs.remove(discarded_pack)
    world.packs.append(pack)


def write_pack(world, chooser):
    lead = world.choose_lead_copy(chooser)
    owner = chooser.choose_one(ANNOTATORS)
    _require_lines(lead, owner)
    name = chooser.generate_name(f"{owner}-")
    world.describe_step(f"{lead}: write the pack {name}")
    pack = _issue_pack(world, lead, owner, name)
    _open_in_slot(world, chooser, pack)
    _check_pack_lines(pack, lead)
    _check_pack_entries(pack, lead)
    return pack


def update_pack(world, chooser):
    """Merge a new pack into its owner's old one, which may come from another copy."""
    lead = world.choose_lead_copy(chooser)
    pack = chooser.choose_one(world.packs)
    _require_lines(lead, pack.owner)
    world.describe_step(f"{pack}: merge a new pack from {lead}")
    new_pack = _issue_pack(world, lead, pack.owner, "new")
    new_pack.project.close(back_up=False)
    pack.project.merge(new_pack.project.path)
    pack.replica.receive_events(new_pack.replica.events)
    pack.replica.suppressed_events = new_pack.replica.suppressed_events
    pack.serials.update(new_pack.serials)
    pack.update_entry(new_pack.entry.states, new_pack.entry.private_meanings)
    _check_pack_lines(pack, lead)
    _check_pack_entries(pack, lead)
    return pack


def copy_pack(world, chooser):
    """Give the owner's pack to their second laptop."""
    source = chooser.choose_one(world.packs)
    name = chooser.generate_name(f"{source.owner}-")
    world.describe_step(f"{source}: send a copy as {name}")
    path = world.create_path("pack.sensetag")
    source.project.send_back(path)
    pack = Pack(name, path, source.model.copy(), source.owner, source.serials)
    pack.replica.suppressed_events = source.replica.suppressed_events
    pack.update_entry(source.entry.states, source.entry.private_meanings)
    _open_in_slot(world, chooser, pack)
    return pack


def merge_pack_copy(world, chooser):
    """Merge two laptops' copies of one issue."""
    target = chooser.choose_one(world.packs)
    source = chooser.choose_one(pack for pack in world.packs if pack is not target and pack.serials == target.serials)
    world.describe_step(f"{target}: merge {source}")
    target.project.merge(source.project.path)
    target.replica.receive_events(source.replica.events)
    target.entry.states.update(source.entry.states | target.entry.states)
    return target


def merge_pack(world, chooser):
    lead = world.choose_lead_copy(chooser)
    pack = chooser.choose_one(world.packs)
    world.describe_step(f"{lead}: merge {pack}")
    with record_arrival(lead, "merge", is_from_pack=True):
        lead.project.merge(pack.project.path)
        lead.replica.receive_events(pack.replica.events)
        lead.record_new_senses(pack.entry.states)
        for serial in pack.serials:
            if serial in gold.list_awaited_packs(lead.replica) or not lead.replica.get_heads(events.PACK, serial):
                lead.replica.write_value(events.PACK, serial, PackIssue(owner=pack.owner, awaited_lines=None))
    return lead
