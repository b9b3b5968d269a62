"""Stored systems keep their meaning when senses are renumbered or merged."""

from dataclasses import replace

import pytest

from sensetag import SensetagError
from sensetag.store import blobs
from sensetag.store.tables import judgement_table, sense_table
from tests.evaluation.helpers import LEMMAS, LINE_CSV_HEADER, export_file, format_answers, get_gold_senses

SWAPPED_IDS = {"1a": "2", "2": "1a"}


def renumber_senses(project, new_ids):
    with project._workspace.write_transaction() as db:
        for lemma in LEMMAS:
            senses = sense_table.get_lemma_senses(db, lemma)
            renumbered_senses = [replace(sense, id=new_ids.get(sense.id, sense.id)) for sense in senses]
            sense_table.save_senses(db, [(lemma, renumbered_senses)])
            judgement_table.recompute_current_tags(db, lemma)


def store_blob(project, rows):
    with project._workspace.write_transaction() as db:
        db.execute("INSERT INTO systems VALUES ('system', ?)", [blobs.encode_blob(rows)])


def get_recall(project, **options):
    return project.score(**options).systems[0].recall


@pytest.fixture
def answer_path(gold_project, write):
    return write("system", format_answers(get_gold_senses(gold_project)))


def test_stored_system_follows_renumbered_senses(gold_project, answer_path):
    gold_project.freeze("1.0")
    gold_project.add_systems(answer_path)
    renumber_senses(gold_project, SWAPPED_IDS)
    assert get_recall(gold_project) == 1
    assert get_recall(gold_project, release="1.0") == 1


def test_system_added_after_renumbering_is_scored_against_earlier_release(gold_project, write):
    gold_project.freeze("1.0")
    renumber_senses(gold_project, SWAPPED_IDS)
    gold_project.add_systems(write("system", format_answers(get_gold_senses(gold_project))))
    assert get_recall(gold_project) == 1
    assert get_recall(gold_project, release="1.0") == 1


def test_system_can_be_added_with_ids_of_release(gold_project, answer_path, cli):
    gold_project.freeze("1.0")
    renumber_senses(gold_project, SWAPPED_IDS)
    cli("system", "add", gold_project.path, answer_path, "--release", "1.0")
    assert get_recall(gold_project) == 1


def test_stored_system_follows_merges_until_each_release(gold_project, answer_path):
    gold_project.freeze("before")
    gold_project.add_systems(answer_path)
    gold_project.revise("bank.n").merge("1a", "1b")
    gold_project.freeze("between")
    gold_project.revise("bank.n").merge("1b", "2")
    assert [get_recall(gold_project, release=release) for release in ("before", "between", None)] == [1, 1, 1]


def test_unknown_sense_earns_nothing_when_its_id_is_reused(gold_project, write):
    gold_project.add_systems(write("system", format_answers(dict.fromkeys(get_gold_senses(gold_project), "3"))))
    renumber_senses(gold_project, {"2": "3"})
    [system] = gold_project.score().systems
    assert (system.correct, system.faults.unknown_senses) == (0, ("3",))


def test_answers_to_lines_tagged_later_keep_their_senses(gold_project, write):
    renumber_senses(gold_project, SWAPPED_IDS)
    sense_by_line_id = get_gold_senses(gold_project)
    line_ids = [
        line_id for line_id, sense_id in sense_by_line_id.items() if line_id.startswith("run") and sense_id == "2"
    ]
    gold_project.tag(line_ids, [], "Ann")
    gold_project.add_systems(write("system", format_answers(sense_by_line_id)))
    gold_project.tag(line_ids, "2", "Ann")
    assert get_recall(gold_project) == 1


def test_format_2_answers_use_ids_as_identities(gold_project):
    sense_by_line_id = get_gold_senses(gold_project)
    store_blob(gold_project, [[1, "", line_id, [f"{sense_id}/0.5"]] for line_id, sense_id in sense_by_line_id.items()])
    renumber_senses(gold_project, SWAPPED_IDS)
    assert get_recall(gold_project) == 0.5


@pytest.mark.parametrize("senses", [[], [["1", -1]], [[None, None]], [["1", "x"]], 7])
def test_invalid_stored_senses_are_reported(gold_project, senses):
    store_blob(gold_project, [[1, "", "bank.n-0", ["1"], "bank.n-0", senses]])
    with pytest.raises(SensetagError, match="damaged"):
        gold_project.score()


@pytest.mark.parametrize("exports", ["", "before", "after", "before and after"])
def test_answers_with_earlier_ids_keep_their_meaning(gold_project, answer_path, tmp_path, exports):
    if "before" in exports:
        gold_project.export("csv", tmp_path / "before")
    renumber_senses(gold_project, SWAPPED_IDS)
    if "after" in exports:
        gold_project.export("csv", tmp_path / "after")
    results = gold_project.score(answer_path)
    assert results.systems[0].recall == 1
    assert results.notes[0].startswith("Sense ids have changed in this project (bank.n, run.v). system is read with")
    gold_project.add_systems(answer_path)
    assert get_recall(gold_project) == 1


def test_answers_with_current_ids_get_no_note(gold_project, write, tmp_path):
    gold_project.export("csv", tmp_path / "out")
    renumber_senses(gold_project, SWAPPED_IDS)
    results = gold_project.score(write("system", format_answers(get_gold_senses(gold_project))))
    assert results.systems[0].recall == 1
    assert not any("ids have changed" in note for note in results.notes)


@pytest.mark.parametrize("sense_id", ["1b", "2"])
def test_constant_answer_is_read_with_exported_ids_regardless_of_its_score(gold_project, write, tmp_path, sense_id):
    key_path = export_file(gold_project, tmp_path / "out", "senseval", ".key")
    path = write("system", format_answers(dict.fromkeys(get_gold_senses(gold_project), sense_id)))
    expected_recall = gold_project.score(path).systems[0].recall
    renumber_senses(gold_project, {"1b": "2", "2": "1b"})
    results = gold_project.score([path, key_path])
    assert [system.recall for system in results.systems] == [1, expected_recall]
    assert any("its answers do not show which it uses" in note for note in results.notes)


def test_stored_system_gets_warning_if_other_ids_fit_better(gold_project, write):
    renumber_senses(gold_project, SWAPPED_IDS)
    line_id = next(line_id for line_id, sense_id in get_gold_senses(gold_project).items() if sense_id == "2")
    gold_project.add_systems(write("system", format_answers({line_id: "1a"})))
    assert any("would score higher with the earlier ids" in note for note in gold_project.score().notes)


def test_answers_may_use_ids_that_withdrawn_lines_hold(gold_project, write):
    gold_project.withdraw(next(entry.id for entry in gold_project.history() if entry.kind == "import"))
    rows = [f"bank.n-{index},bank.n,other {index},bank,here,Ann,2" for index in range(3)]
    gold_project.import_files(write("right.csv", "\n".join([LINE_CSV_HEADER, *rows])))
    answer_path = write("system", format_answers({f"bank.n-{index}": "2" for index in range(3)}))
    assert gold_project.score(answer_path).systems[0].recall == 1
