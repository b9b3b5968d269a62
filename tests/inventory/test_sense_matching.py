"""Tests of matching a lemma's stored senses to a new entry, and of the entry that results."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.inventory.methods.entry_rebuilding import EntryBuilder
from sensetag.inventory.methods.gloss_comparison import is_light_edit, normalize_gloss
from sensetag.inventory.methods.sense_matching import EntryUpdate, SenseMatcher
from sensetag.inventory.records import KEEP, RETIRE
from sensetag.records.lexicon import MERGED, RETIRED, Sense, resolve_sense_ids

BIRD = "a tall wading bird with a long neck"
MACHINE = "a machine that lifts heavy loads"
CAMERA = "a moving platform for a film camera"
SIPHON = "a bent tube for drawing liquor from casks"


def build_rows(*glosses):
    return [Sense(str(number), gloss) for number, gloss in enumerate(glosses, 1)]


def build_update(stored_senses, new_rows, **options):
    """Return an update in which every stored sense is tagged, and was in the previous dictionary."""
    sense_ids = frozenset(sense.id for sense in stored_senses)
    defaults = {"previous_rows": stored_senses, "used_ids": sense_ids, "tagged_ids": sense_ids}
    return EntryUpdate(lemma="crane.n", stored_senses=stored_senses, new_rows=new_rows, **(defaults | options))


def match_senses(stored_senses, new_rows, **options):
    """Return the certain matches, and each question's likely id."""
    matcher = SenseMatcher(build_update(stored_senses, new_rows, **options))
    return matcher.row_id_by_stored_id, {question.sense.id: question.likely_id for question in matcher.list_questions()}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("side of a river", " Side of a  RIVER.", True),
        ("a well-known person's name", "A well known person’s name", True),
        ("cafe\u0301", "café", True),
        ("河岸。", "河岸", True),
        ("about 1.5 litres", "about 15 litres", False),
        ("the note C#", "the note C", False),
        ("a charge of +1", "a charge of -1", False),
        ("résumé", "resume", False),
    ],
)
def test_normalize_gloss_ignores_only_case_punctuation_and_spacing(first, second, expected):
    assert (normalize_gloss(first) == normalize_gloss(second)) is expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (MACHINE, "a machine that lifts very heavy loads", True),
        (MACHINE, "The machnie that lifts a heavy load", True),
        ("the colour of an organisation", "the color of an organization", True),
        ("河流的两岸", "河流的两岸地带", True),
        ("an adult male of the red deer", "an adult female of the red deer", False),
        ("a member of the clergy", "a male member of the clergy", False),
        ("money paid to a landlord", "money paid by a landlord", False),
        ("able to be seen from far away", "not able to be seen from far away", False),
        ("an act that is legal in most countries", "an act that is illegal in most countries", False),
        ("a coin worth 100000 cents", "a coin worth 1000000 cents", False),
        ("change of gas to liquid", "change of liquid to gas", False),
        ("a bird", "a bird trap made of wire", False),
        ("", "a bird", False),
    ],
)
def test_is_light_edit_rejects_decisive_changes(first, second, expected):
    assert is_light_edit(first, second) is expected


def test_equal_gloss_overrides_equal_id():
    matches, questions = match_senses(build_rows(BIRD, MACHINE), build_rows(MACHINE.upper(), f"{BIRD}."))
    assert matches == {"1": "2", "2": "1"}
    assert questions == {}


@pytest.mark.parametrize("has_explicit_ids", [True, False])
def test_unrelated_gloss_at_same_id_is_a_question_with_no_likely_match(has_explicit_ids):
    matches, questions = match_senses(
        build_rows(BIRD, MACHINE), build_rows(BIRD, SIPHON), has_explicit_ids=has_explicit_ids
    )
    assert matches == {"1": "1"}
    assert questions == {"2": ""}


def test_light_edit_is_certain_only_with_same_explicit_id():
    stored_senses = build_rows(BIRD, MACHINE)
    edited_gloss = "a machine that lifts very heavy loads"
    assert match_senses(stored_senses, build_rows(BIRD, edited_gloss)) == ({"1": "1", "2": "2"}, {})
    assert match_senses(stored_senses, build_rows(edited_gloss, BIRD)) == ({"1": "2"}, {"2": "1"})
    assert match_senses(stored_senses, build_rows(BIRD, edited_gloss), has_explicit_ids=False)[1] == {"2": "2"}


def test_light_edit_with_rival_is_a_question():
    new_rows = build_rows("an adult wild red deer", "an adult farmed red deer")
    matches, questions = match_senses(build_rows("an adult red deer"), new_rows)
    assert matches == {}
    assert list(questions) == ["1"]


def test_sense_key_needs_compatible_gloss():
    stored_senses = [Sense("crane%1:06:00::", MACHINE)]
    reworded_row = Sense("crane%1:06:00::", "a tall machine for moving heavy loads")
    assert match_senses(stored_senses, [reworded_row])[0] == {"crane%1:06:00::": "crane%1:06:00::"}
    assert match_senses(stored_senses, [replace(reworded_row, gloss=SIPHON)])[0] == {}


def test_mnemonic_id_with_unrelated_gloss_is_another_sense():
    stored_senses = [Sense("bird", BIRD)]
    new_rows = [Sense("bird", SIPHON)]
    assert match_senses(stored_senses, new_rows, used_ids=frozenset(), tagged_ids=frozenset()) == ({}, {})


def test_mnemonic_id_with_similar_gloss_is_evidence_only_for_untagged_sense():
    stored_senses = [Sense("bird", "a tall wading bird")]
    new_rows = [Sense("bird", "a large wading bird")]
    assert match_senses(stored_senses, new_rows) == ({}, {"bird": "bird"})
    assert match_senses(stored_senses, new_rows, tagged_ids=frozenset()) == ({"bird": "bird"}, {})


def test_dropped_sense_is_not_a_question_if_every_row_is_matched():
    stored_senses = build_rows("an adult male deer", "an adult female deer")
    assert match_senses(stored_senses, build_rows("an adult female deer")) == ({"2": "1"}, {})


def test_row_that_absorbed_a_sense_is_its_likely_match():
    stored_senses = build_rows("a long pole for lifting loads from the decks of ships in port", "a camera boom")
    new_rows = build_rows("a long pole for lifting loads from the decks of ships in port, or a camera boom")
    new_rows[0] = replace(new_rows[0], examples=("a crane shot",))
    stored_senses[1] = replace(stored_senses[1], examples=("a crane shot",))
    assert match_senses(stored_senses, new_rows) == ({"1": "1"}, {"2": "1"})


def test_duplicate_glosses_are_distinguished_by_examples_or_parents():
    stored_senses = [Sense("1", "figurative", ("a crane of a man",)), Sense("2", "figurative", ("craned in",))]
    new_rows = [replace(stored_senses[1], id="1"), replace(stored_senses[0], id="2")]
    assert match_senses(stored_senses, new_rows)[0] == {"1": "2", "2": "1"}

    def build_nested_rows(first_gloss, second_gloss):
        subsenses = [Sense("1a", "figurative", parent="1"), Sense("2a", "figurative", parent="2")]
        return build_rows(first_gloss, second_gloss) + subsenses

    matches, _ = match_senses(build_nested_rows(BIRD, MACHINE), build_nested_rows(MACHINE, BIRD))
    assert matches == {"1": "2", "2": "1", "1a": "2a", "2a": "1a"}


@pytest.mark.parametrize("gloss", ["", "rare"])
def test_indistinguishable_senses_follow_ids_only_if_entry_is_not_renumbered(gloss):
    stored_senses = build_rows(gloss, gloss, BIRD)
    assert match_senses(stored_senses, build_rows(gloss, gloss, BIRD, CAMERA))[1] == {}
    matches, questions = match_senses(stored_senses, build_rows(CAMERA, gloss, gloss, BIRD))
    assert matches == {"3": "4"}
    assert list(questions) == ["1", "2"]


def test_bare_labels_match_explicit_ids_but_not_row_numbers():
    labels = [Sense("1", source="label"), Sense("machine", source="label")]
    new_rows = build_rows(BIRD, MACHINE)
    assert match_senses(labels, new_rows, previous_rows=None) == ({"1": "1"}, {"machine": "2"})
    matches, questions = match_senses(labels, new_rows, previous_rows=None, has_explicit_ids=False)
    assert matches == {}
    assert questions == {"1": "1", "machine": "2"}


def test_reworded_sense_is_a_question_if_previous_dictionary_is_unavailable():
    stored_senses = [Sense("1", "Gruidae", source="reworded")]
    new_rows = build_rows(MACHINE, BIRD)
    assert match_senses(stored_senses, new_rows, previous_rows=build_rows(BIRD)) == ({"1": "2"}, {})
    assert match_senses(stored_senses, new_rows, previous_rows=None) == ({}, {"1": ""})


def test_rejected_proposal_does_not_retire_new_row():
    stored_senses = [Sense("1", BIRD), Sense("new-1", MACHINE, source="added", status=RETIRED)]
    matches, questions = match_senses(stored_senses, build_rows(BIRD, MACHINE), previous_rows=build_rows(BIRD))
    assert matches == {"1": "1"}
    assert questions == {}


def test_builder_removes_cycle_between_leads_parent_and_dictionarys():
    previous_rows = build_rows(BIRD, MACHINE)
    stored_senses = [replace(previous_rows[0], parent="2"), previous_rows[1]]
    new_rows = [previous_rows[0], replace(previous_rows[1], parent="1")]
    update = build_update(stored_senses, new_rows, previous_rows=previous_rows)
    entry = EntryBuilder(update, SenseMatcher(update).row_id_by_stored_id, {}).build_entry()
    assert [sense.parent for sense in entry] == ["2", ""]


GLOSS_LISTS = st.lists(st.sampled_from([BIRD, MACHINE, CAMERA, SIPHON]), unique=True)


@given(st.lists(st.tuples(GLOSS_LISTS, st.booleans()), min_size=2, max_size=5), st.data())
def test_identity_keeps_its_gloss_through_any_dictionaries_and_reattaching_changes_nothing(dictionaries, data):
    entry = []
    previous_rows = None
    had_explicit_ids = True
    gloss_by_identity = {}
    for glosses, has_explicit_ids in dictionaries:
        rows = build_rows(*glosses)
        update = build_update(
            entry,
            rows,
            previous_rows=previous_rows,
            had_explicit_ids=had_explicit_ids,
            has_explicit_ids=has_explicit_ids,
        )
        matcher = SenseMatcher(update)
        answer_strategy = st.sampled_from([KEEP, RETIRE])
        answers = {question.sense.id: data.draw(answer_strategy) for question in matcher.list_questions()}
        entry = EntryBuilder(update, matcher.row_id_by_stored_id, answers).build_entry()

        assert len({sense.id for sense in entry}) == len(entry)
        assert gloss_by_identity.keys() <= {sense.identity for sense in entry}
        for sense in entry:
            assert gloss_by_identity.setdefault(sense.identity, sense.gloss) == sense.gloss
        assert sorted(sense.gloss for sense in entry) == sorted(set(gloss_by_identity.values()))
        if has_explicit_ids:
            assert [(sense.id, sense.gloss) for sense in entry[: len(rows)]] == [(row.id, row.gloss) for row in rows]

        previous_rows = rows
        had_explicit_ids = has_explicit_ids
        repeated_update = build_update(
            entry, rows, previous_rows=rows, had_explicit_ids=has_explicit_ids, has_explicit_ids=has_explicit_ids
        )
        repeated_matcher = SenseMatcher(repeated_update)
        assert repeated_matcher.list_questions() == []
        assert EntryBuilder(repeated_update, repeated_matcher.row_id_by_stored_id, {}).build_entry() == entry


def test_builder_merges_senses_that_share_a_successor():
    update = build_update(build_rows(MACHINE, CAMERA, BIRD), build_rows(BIRD, "any lifting device"))
    entry = EntryBuilder(update, {"3": "1"}, {"1": "2", "2": "2"}).build_entry()
    assert [(sense.id, sense.status) for sense in entry] == [("1", "active"), ("2", "active"), ("2-old", MERGED)]
    assert resolve_sense_ids(entry) == {"3": "1", "1": "2"}


@pytest.mark.parametrize("sense_id", ["crane%1:06:00::", "device", "2"])
def test_reused_id_with_unrelated_gloss_has_no_likely_match(sense_id):
    assert match_senses([Sense(sense_id, MACHINE)], [Sense(sense_id, SIPHON)]) == ({}, {sense_id: ""})


@pytest.mark.parametrize(
    ("old_gloss", "new_gloss"),
    [("an adult male of the red deer", "an adult female of the red deer"), ("fit to be eaten", "not fit to be eaten")],
)
def test_gloss_with_changed_negation_or_sex_is_no_likely_match(old_gloss, new_gloss):
    assert match_senses(build_rows(old_gloss), build_rows(new_gloss)) == ({}, {"1": ""})
