"""The properties that hold for a file after every step."""

from tests.histories import observation
from tests.histories.observation import require
from tests.histories.oracle import events, gold
from tests.histories.oracle.events import TagKey
from tests.histories.world import Pack


def _check_sample(lead, lemmas):
    possible_samples = gold.list_possible_samples(lead.replica)
    is_possible = any(smallest <= set(lemmas) <= largest for smallest, largest in possible_samples)
    expected = " or ".join(str(sorted(largest)) for _, largest in possible_samples)
    require(is_possible, "the sample is the last round", f"{lead} has {lemmas}; expected {expected}")


def _check_senses(lead):
    """Check that each sense has the state of its head, and that differing heads are shown as a conflict."""
    for meaning, state in lead.entry.states.items():
        if meaning in lead.entry.conflicted_meanings:
            continue
        head_states = set(lead.replica.get_values(events.SENSE, meaning))
        require(len(head_states) == 1, "conflicts are shown", f"{meaning} in {lead} has the heads {head_states}")
        expected_states = gold.list_possible_states(lead.replica, meaning)
        detail = f"{meaning} in {lead} is {state}; expected one of {expected_states}"
        require(state in expected_states, "a sense has its last revision", detail)


def _check_gold(lead, statistics):
    predictions = gold.predict_gold(lead.replica, lead.entry, lead.views.keys())
    actual_gold = get_gold(lead)
    for use, meaning in actual_gold.items():
        prediction = predictions.get(use, gold.Prediction(None, "nobody has tagged it"))
        if meaning != prediction.meaning:
            detail = f"{use} in {lead} is {meaning}; expected {prediction.meaning or 'no gold'}: {prediction.reason}"
            raise observation.InvariantViolation("the gold is sound", detail)

    for use, prediction in predictions.items():
        if prediction.is_required and use not in actual_gold:
            detail = f"{use} in {lead} is not gold; expected {prediction.meaning}: {prediction.reason}"
            raise observation.InvariantViolation("the gold is complete", detail)
        if prediction.is_required:
            statistics["required"] += 1
        elif prediction.meaning:
            statistics["undetermined"] += 1
        else:
            statistics["forbidden"] += 1


def get_gold(lead):
    """Return the meaning of each gold use, as last read from the product."""
    meaning_by_use = {}
    for view in lead.views.values():
        meaning_by_use.update(view.gold)
    return meaning_by_use


def _check_guidelines(lead):
    for lemma in (None, *lead.views):
        text = lead.project.guidelines(lemma)
        expected_texts = lead.replica.get_values(events.GUIDELINES, lemma, "")
        detail = f"{lead} has {text!r} for {lemma}; expected one of {expected_texts}"
        require(text in expected_texts, "guidelines arrive", detail)


def _check_release_names(lead):
    names = sorted(release.name for release in lead.project.releases())
    expected_names = sorted(lead.replica.get_heads_by_key(events.RELEASE))
    require(names == expected_names, "releases arrive", f"{lead} has {names}; expected {expected_names}")


def check_lead_copy(lead, statistics):
    """Read `lead.views` and `lead.entry` from the product, and compare them with the oracle."""
    lead.views = observation.read_lemma_views(lead.project)
    states = {}
    for view in lead.views.values():
        states.update(view.states)
    lead.entry = gold.Entry(
        states=states,
        conflicted_meanings=observation.read_conflicted_meanings(lead.project),
        private_meanings=frozenset().union(*(view.private_meanings for view in lead.views.values())),
    )
    _check_sample(lead, list(lead.views))
    _check_senses(lead)
    _check_gold(lead, statistics)
    _check_guidelines(lead)
    _check_release_names(lead)


def build_rule_pattern(marker):
    return f'@[] [word="{marker}"]'


def _check_rules(file, person, sheet, meaning_by_id):
    actual_rules = {rule.pattern: meaning_by_id.get(rule.sense) if rule.enabled else None for rule in sheet.rules}
    for (author, rule), heads in file.replica.get_heads_by_key(events.RULE).items():
        if author != person or rule.lemma != sheet.lemma:
            continue
        detail = f"{person}'s {rule} in {file}"
        pattern = build_rule_pattern(rule.marker)
        require((pattern in actual_rules) in [head.value for head in heads], "rules arrive", detail)
        if pattern in actual_rules:
            meaning = actual_rules.pop(pattern)
            require(meaning == file.entry.resolve_meaning(rule.meaning), "a rule keeps its meaning", detail)
    require(not actual_rules, "rules arrive", f"{person} has the unknown rules {actual_rules} in {file}")


def check_sheet(file, person, lemma):
    """Compare one annotator's tags, rules and selectable senses with the oracle."""
    sheet = file.project.sheet(lemma, file.get_annotator_name(person))
    meaning_by_id = observation.index_meanings_by_id(sheet.senses)
    for meaning in meaning_by_id.values():
        is_selectable = file.entry.resolve_meaning(meaning) == meaning
        require(is_selectable, "a sheet has the current senses", f"{person} can choose {meaning} in {file}")
    for use, line in observation.index_lines_by_use(sheet.lines).items():
        meanings = [meaning_by_id.get(sense_id, sense_id) for sense_id in sheet.get_tag(line).senses]
        opinion = gold.get_opinion(file.replica, TagKey(person, use), file.entry)
        expected_meanings = [opinion.meaning] if opinion.meaning else []
        if meanings != expected_meanings:
            detail = f"{person}'s tag on {use} in {file} is {meanings}; expected {expected_meanings}"
            raise observation.InvariantViolation("a tag keeps its meaning", detail)
    _check_rules(file, person, sheet, meaning_by_id)


def check_file(file, statistics):
    if isinstance(file, Pack):
        for lemma in file.list_lemmas():
            check_sheet(file, file.owner, lemma)
    else:
        check_lead_copy(file, statistics)


def check_integrity(file):
    errors = file.project.check()
    require(not errors, "check() is clean", f"{file}: {errors}")
