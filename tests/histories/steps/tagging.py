"""Tags, rulings, spot checks, rules and proposed senses."""

from tests.histories import inputs, invariants, observation
from tests.histories.choices import StepNotApplicable
from tests.histories.observation import require
from tests.histories.oracle import events, gold
from tests.histories.oracle.events import CHECKER, LEAD, Rule, SenseState, TagKey, TagValue
from tests.histories.world import ANNOTATORS, Pack


class OpenSheet:
    """A product's `Sheet`, addressed by uses and meanings."""

    def __init__(self, file, person, sheet):
        self.file = file
        self.person = person
        self.sheet = sheet
        self.lines = observation.index_lines_by_use(sheet.lines)
        meaning_by_id = observation.index_meanings_by_id(sheet.senses)
        self.sense_ids = {meaning: sense_id for sense_id, meaning in meaning_by_id.items()}

    def get_opinion(self, use):
        return gold.get_opinion(self.file.replica, TagKey(self.person, use), self.file.entry)


def _choose_desk(world, chooser):
    """Return a file and the annotator who works in it."""
    file = chooser.choose_one(world.list_open_files())
    if isinstance(file, Pack):
        return file, file.owner
    return file, chooser.choose_one(ANNOTATORS)


def _open_sheet(file, person, chooser):
    lemma = chooser.choose_one(file.list_lemmas())
    return OpenSheet(file, person, file.project.sheet(lemma, file.get_annotator_name(person)))


def _choose_meaning(sheet, use, chooser):
    """Prefer a meaning that depends only on `use`, so that annotators often agree."""
    meanings = sorted(sheet.sense_ids.keys() - {events.NO_SENSE_FITS})
    if meanings and chooser.choose_boolean(0.7):
        return meanings[sum(use.marker.encode()) % len(meanings)]
    return chooser.choose_one(sheet.sense_ids)


def _apply_tag(world, sheet, uses, meaning):
    """Give `uses` the tag `meaning`, or clear them if it is None."""
    file = sheet.file
    world.describe_step(f"{file}: {sheet.person} tags {', '.join(map(str, uses))} as {meaning or 'nothing'}")
    sense_ids = [sheet.sense_ids[meaning]] if meaning else []
    change = sheet.sheet.tag([sheet.lines[use] for use in uses], sense_ids)

    values_by_use = gold.group_tag_values(file.replica)
    writes = []
    for use in uses:
        if sheet.lines[use].id not in change.tags:
            is_redundant = sheet.get_opinion(use).meaning == meaning
            require(is_redundant, "a tag is stored", f"{sheet.person}'s tag on {use} in {file} was ignored")
            continue
        value = file.entry.build_tag_value(meaning, events.TYPED) if meaning else TagValue()
        if meaning and sheet.person == LEAD:
            value = value._replace(basis=gold.compute_ruling_basis(values_by_use[use]))
        writes.append((events.TAG, TagKey(sheet.person, use), value))
    file.record_undoable_step(sheet.person, sheet.sheet.lemma, writes)


def tag_lines(world, chooser):
    file, person = _choose_desk(world, chooser)
    sheet = _open_sheet(file, person, chooser)
    for use in chooser.choose_several(sheet.lines, chooser.random.randint(1, 4)):
        _apply_tag(world, sheet, [use], _choose_meaning(sheet, use, chooser))
    return file


def clear_tags(world, chooser):
    file, person = _choose_desk(world, chooser)
    sheet = _open_sheet(file, person, chooser)
    tagged_uses = [use for use in sheet.lines if sheet.get_opinion(use).entered]
    _apply_tag(world, sheet, chooser.choose_several(tagged_uses, chooser.random.randint(1, 3)), None)
    return file


def rule_on_line(world, chooser):
    lead = world.choose_lead_copy(chooser)
    tagged_uses = [use for use in gold.group_tag_values(lead.replica) if use.lemma in lead.views]
    use = chooser.choose_one(use for use in tagged_uses if use in lead.views[use.lemma].lines)
    line_id = lead.views[use.lemma].lines[use].id
    sheet = OpenSheet(lead, LEAD, lead.project.disputes(use.lemma, [line_id]))
    meaning = chooser.choose_one(sheet.sense_ids)
    _apply_tag(world, sheet, [use], None if chooser.choose_boolean(0.1) else meaning)
    return lead


def spot_check_line(world, chooser):
    lead = world.choose_lead_copy(chooser)
    tagged_keys = lead.replica.get_heads_by_key(events.TAG)
    reviewed_uses = {key.use for key in tagged_keys if key.person in (LEAD, CHECKER)}
    if not invariants.get_gold(lead).keys() - reviewed_uses:
        raise StepNotApplicable
    if not any(result.checked < result.drawn for result in lead.project.spot_check()):
        world.describe_step(f"{lead}: draw a spot check")
        lead.project.draw_spot_check(1, seed=chooser.random.randint(1, 9))
    for lemma in lead.views:
        sheet = OpenSheet(lead, CHECKER, lead.project.sheet(lemma, lead.get_annotator_name(CHECKER)))
        for use in sheet.lines:
            if not sheet.get_opinion(use).entered:
                _apply_tag(world, sheet, [use], _choose_meaning(sheet, use, chooser))
    return lead


def add_and_accept_rule(world, chooser):
    file, person = _choose_desk(world, chooser)
    sheet = _open_sheet(file, person, chooser)
    markers = {use.marker for use in sheet.lines if (person, use.marker) not in world.rule_markers}
    marker = chooser.choose_one(markers)
    meaning = chooser.choose_one(sheet.sense_ids)
    world.describe_step(f"{file}: {person} adds and accepts the rule that {marker} is {meaning}")
    world.rule_markers.add((person, marker))
    sheet.sheet.add_rule(invariants.build_rule_pattern(marker), sheet.sense_ids[meaning])
    rule = Rule(lemma=sheet.sheet.lemma, marker=marker, meaning=meaning)
    file.record_undoable_step(person, rule.lemma, [(events.RULE, (person, rule), True)])

    sheet.sheet.accept_rule(len(sheet.sheet.rules))
    writes = []
    for use in sheet.lines:
        opinion = sheet.get_opinion(use)
        if use.marker == marker and (opinion.is_reopened or not opinion.entered):
            writes.append((events.TAG, TagKey(person, use), file.entry.build_tag_value(meaning, origin=marker)))
    file.record_undoable_step(person, rule.lemma, writes)
    return file


def remove_rule(world, chooser):
    candidates = {}
    for file in world.list_open_files():
        for (person, rule), heads in file.replica.get_heads_by_key(events.RULE).items():
            if all(head.value for head in heads):
                candidates[f"{file}: {person} removes the rule for {rule.marker}"] = (file, person, rule)
    description = chooser.choose_one(candidates)
    file, person, rule = candidates[description]
    if rule.lemma not in file.list_lemmas():
        raise StepNotApplicable
    world.describe_step(description)
    invariants.check_sheet(file, person, rule.lemma)
    sheet = file.project.sheet(rule.lemma, file.get_annotator_name(person))
    patterns = [sheet_rule.pattern for sheet_rule in sheet.rules]
    sheet.remove_rule(patterns.index(invariants.build_rule_pattern(rule.marker)) + 1)
    file.record_undoable_step(person, rule.lemma, [(events.RULE, (person, rule), False)])
    return file


def propose_sense(world, chooser):
    pack = chooser.choose_one(world.packs)
    sheet = _open_sheet(pack, pack.owner, chooser)
    use = chooser.choose_one(sheet.lines)
    meaning = chooser.generate_name("proposal")
    world.describe_step(f"{pack}: {pack.owner} proposes the sense {meaning} of {use.lemma}")
    sheet.sheet.add_sense(inputs.build_gloss(meaning))
    state = SenseState(status=events.PROPOSED)
    pack.record_undoable_step(pack.owner, use.lemma, [(events.SENSE, meaning, state)])
    pack.entry.states[meaning] = state
    _apply_tag(world, OpenSheet(pack, pack.owner, sheet.sheet), [use], meaning)
    return pack


def review_sheet(world, chooser):
    lead = world.choose_lead_copy(chooser)
    person = chooser.choose_one(ANNOTATORS)
    world.describe_step(f"{lead}: read {person}'s sheets")
    for lemma in lead.views:
        invariants.check_sheet(lead, person, lemma)
    return lead
