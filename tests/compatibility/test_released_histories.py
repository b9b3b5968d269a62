"""Files from 0.2.0 read, undo, merge and export as they did in it. `tests/released/histories.py` describes them."""

import hashlib
import json
import os
import shutil
import zipfile
from functools import partial
from itertools import permutations
from pathlib import Path

import pytest

import sensetag
from sensetag import LEAD, Project
from tests.compatibility.stored_snapshots import query_database
from tests.released import observations
from tests.released.observations import BANK, CRANE, read_lead_state
from tests.released.write_histories import ARCHIVE_PATH

read_pack_state = partial(observations.read_pack_state, annotator="Ann")

CHANGED_MEMBERS = {
    "status {}": ("lemmas", "lines", "tagged"),  # Only the sample counts, and a line awaits all its annotators.
    "assign {}": ("annotators/lemmas", "annotators/lines", "annotators/tagged"),  # Only the sample counts.
    "gold {} --list stale": ("untagged", "awaiting"),  # Only the sample counts.
    "dominance {} --spectrum zipf": ("lemmas",),  # As for `status`.
    "domains {}": ("senses", "baselines"),  # Only the sample counts, and names do not settle disputed lines.
    "senses {} bank.n": ("senses/gloss",),  # A sense includes the glosses of those merged into it.
    "lines {} bank.n --annotator Ann": ("lines/confidence",),  # Suggestions use those glosses.
    "score --project {} --release 1.0 --part all --grain fine": ("notes",),  # New warnings.
    "score --project {} --release 1.0 --part test --split 50,0,50 --seed 4 --grain fine": ("notes",),
}
"""By command, the members that differ on purpose for `lead.sensetag`. The features' own tests check their values."""


@pytest.fixture(scope="module")
def extracted_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("histories")
    with zipfile.ZipFile(ARCHIVE_PATH) as archive:
        archive.extractall(directory)
    return directory


@pytest.fixture(scope="module")
def expected(extracted_directory):
    return json.loads((extracted_directory / "expected.json").read_text("utf-8"))


@pytest.fixture(autouse=True)
def working_directory(extracted_directory, tmp_path, monkeypatch):
    shutil.copytree(extracted_directory, tmp_path / "files")
    monkeypatch.chdir(tmp_path / "files")
    monkeypatch.setenv("SENSETAG_DATA", str(tmp_path / "data"))


def upgrade_file(file_name):
    with Project(file_name) as project:
        project.upgrade()
    assert query_database(file_name, "PRAGMA user_version") != [(2,)]


def read_project_bytes():
    return {path.name: path.read_bytes() for path in Path().glob("*.sensetag*")}


def find_changed_paths(released, actual, path=""):
    """Return the paths, without list indexes, at which `actual` differs. Keys that `released` lacks are ignored."""
    changed_paths = set()
    if isinstance(released, dict) and isinstance(actual, dict):
        for key, value in released.items():
            changed_paths |= find_changed_paths(value, actual.get(key, "<absent>"), f"{path}/{key}")
    elif isinstance(released, list) and isinstance(actual, list) and len(released) == len(actual):
        for released_item, actual_item in zip(released, actual, strict=True):
            changed_paths |= find_changed_paths(released_item, actual_item, path)
    elif actual != (pytest.approx(released, abs=1e-4) if isinstance(released, float) else released):
        print(f"{path}: released {released!r}, actual {actual!r}")
        changed_paths.add(path)
    return changed_paths


@pytest.mark.parametrize("is_upgraded", [False, True])
@pytest.mark.parametrize(("kind", "file_name"), [("lead", "lead.sensetag"), ("pack", "ann-1.sensetag")])
def test_reading_commands_match_release_and_change_no_byte(kind, file_name, is_upgraded, expected):
    if is_upgraded:
        upgrade_file(file_name)
    original_bytes = read_project_bytes()
    released_documents = expected[f"{kind} commands"]
    documents = observations.run_commands(released_documents, file_name)
    assert read_project_bytes() == original_bytes
    changed_paths = find_changed_paths(released_documents, documents)
    for command, members in CHANGED_MEMBERS.items() if kind == "lead" else ():
        for member in members:
            member_paths = {path for path in changed_paths if f"{path}/".startswith(f"/{command}/{member}/")}
            assert member_paths, f"{member!r} of {command!r} no longer differs"
            changed_paths -= member_paths
    assert changed_paths == set()


def test_commands_that_only_write_other_files_change_no_byte():
    original_bytes = read_project_bytes()
    commands = (
        "history {}",
        "conflicts {}",
        "annotator list {}",
        "backups {} --now",
        "export {} --format jsonl --out gold",
        "export {} --format csv --out gold --release 1.0",
        "rule export {} --out rules.json --annotator Bo",
        "rule silver {} --out silver --annotator Bo",
        "report {} --out report.html",
        "send ann-1.sensetag --out reply",
    )
    observations.run_commands(commands, "lead.sensetag")
    assert read_project_bytes() == original_bytes


def test_fixture_has_valid_and_stale_rulings_conflicts_and_hidden_suggestions(expected):
    state = expected["lead state"]
    assert 0 < state["stale"] < len(state[f"{BANK} {LEAD}"]["tags"])
    assert state[f"{BANK} Ann"]["conflicts"]
    assert {status for *_, status, _ in state[BANK]} == {"active", "merged", "retired", "proposed"}
    assert query_database("lead.sensetag", "SELECT 1 FROM judgements WHERE hidden")
    assert query_database("lead.sensetag", "SELECT 1 FROM lines WHERE reserve AND active")
    assert query_database("lead.sensetag", "SELECT 1 FROM assignments WHERE kind = 'referred'")


@pytest.mark.parametrize(
    ("name", "annotator", "key", "read_state"),
    [
        ("lead", LEAD, f"{LEAD} stack", read_lead_state),
        ("lead", "Bo", "Bo stack", read_lead_state),
        ("ann-1", "Ann", "ann-1 stack", read_pack_state),
        ("labels-ann", "Ann", "labels-ann stack", partial(observations.read_label_sheet, annotator="Ann")),
    ],
)
def test_every_undo_and_redo_step_matches_release(name, annotator, key, read_state, expected):
    with Project(f"{name}.sensetag") as project:
        assert find_changed_paths(expected[key], observations.replay_stack(project, annotator, read_state)) == set()
        assert project.check() == []


def test_release_exports_same_records_after_later_changes(expected):
    with Project("lead.sensetag") as project:
        project.revise(BANK).merge("river", "money")
        project.rename_annotator("Ann", "Zoe")
        project.merge("office.sensetag")
        checksums = observations.export_release(project, Path("release"))
    assert find_changed_paths(expected["release"], checksums) == set()


def test_exported_split_survives_upgrade_by_a_change_of_tags(expected):
    with Project("lead.sensetag") as project:
        for line_id in expected["test lines"][:5]:
            for annotator in observations.ANNOTATORS:
                project.tag(line_id, [], annotator)
        test_line_ids = observations.export_test_line_ids(project, Path("current"))
    assert test_line_ids
    assert set(test_line_ids) <= set(expected["test lines"])


def test_rulings_stay_valid_when_annotators_are_renamed(expected):
    with Project("lead.sensetag") as project:
        counts = project.gold_counts()
        project.rename_annotator("Ann", "Zoe")
        assert project.gold_counts() == counts
        assert counts.stale == expected["lead state"]["stale"]


@pytest.mark.parametrize("names", [("ann-1", "ann-2", "bo"), ("bo", "ann-2", "ann-1")])
def test_packs_of_several_issues_merge_as_in_release(names, expected):
    with Project("lead.sensetag") as project:
        for name in names:
            project.merge(f"{name}.sensetag")
        assert find_changed_paths(expected["merged packs"], read_lead_state(project)) == set()
        assert project.merge([f"{name}.sensetag" for name in names]).tags == 0
        assert project.conflicts() == project.check() == []


@pytest.mark.parametrize(("target", "source"), list(permutations(["ann-1", "ann-2"])))
def test_later_issue_updates_pack_as_in_release(target, source, expected):
    with Project(f"{target}.sensetag") as pack:
        pack.merge(f"{source}.sensetag")
        assert find_changed_paths(expected[f"updated {target}"], read_pack_state(pack)) == set()
        assert pack.check() == []


def test_old_pack_is_updated_by_new_pack_and_sent_back(expected):
    with Project("lead.sensetag") as project, Project("ann-1.sensetag") as pack:
        project.set_guidelines("Newer.", BANK)
        project.pack("Ann", "ann-3.sensetag")
        pack.merge(["ann-3.sensetag", "ann-2.sensetag"])
        assert pack.guidelines(BANK) == "Newer."
        assert find_changed_paths(expected["updated ann-1"], read_pack_state(pack)) == set()
        pack.send_back("reply.sensetag")
        project.merge(["reply.sensetag", "bo.sensetag"])
        assert find_changed_paths(expected["merged packs"], read_lead_state(project)) == set()
        assert project.check() == pack.check() == []


def test_copies_of_one_file_that_are_upgraded_separately_merge_to_nothing(expected):
    shutil.copy("lead.sensetag", "twin.sensetag")
    upgrade_file("twin.sensetag")
    with Project("lead.sensetag") as project:
        project.upgrade()
        version_ids = query_database(project.path, "SELECT id FROM versions")
        project.merge("twin.sensetag")
        assert query_database(project.path, "SELECT id FROM versions") == version_ids
        assert [entry.kind for entry in project.history()].count("upgrade") == 1
        assert read_lead_state(project) == expected["lead state"]


@pytest.mark.parametrize(("target", "source"), list(permutations(["lead", "office"])))
def test_diverged_copies_merge_to_their_union(target, source, expected):
    upgrade_file(f"{source}.sensetag")
    with Project(f"{target}.sensetag") as project:
        project.merge(f"{source}.sensetag")
        assert find_changed_paths(expected["merged office"], read_lead_state(project)) == set()
        assert project.guidelines(CRANE) == "Toys count."
        assert {release.name for release in project.releases()} == {"1.0", "2.0"}
        assert project.conflicts() == project.check() == []


def test_old_backup_is_restored_and_replaced_file_is_merged(expected, tmp_path):
    """The backup has the directory and the name that 0.2.0 gives it."""
    path_digest = hashlib.sha256(os.path.normcase(Path("lead.sensetag").resolve()).encode()).hexdigest()[:12]
    directory = tmp_path / "data/backups" / f"lead-{path_digest}"
    directory.mkdir(parents=True)
    shutil.copy("backup.sensetag", directory / "20270101T000000.000000Z request 70 0123456789ab.sensetag")
    [backup] = sensetag.backups("lead.sensetag")
    with Project("lead.sensetag") as project:
        lemmas = project.lemmas()
    restoration = sensetag.restore("lead.sensetag", backup)
    with Project("lead.sensetag") as project:
        assert read_lead_state(project) == expected["backup state"]
        project.merge(restoration.set_aside)
        assert find_changed_paths(expected["lead state"], read_lead_state(project)) == set()
        assert project.lemmas() == lemmas
        assert project.policy() == "majority"
        assert project.systems() == ["system"]
        assert project.conflicts() == project.check() == []


def read_tagged_glosses(project, annotator):
    """Return the gloss of each tag of `annotator`, in line order, and then of each rule."""
    sheet = project.sheet(BANK, annotator)
    gloss_by_id = {sense.id: sense.gloss for sense in sheet.senses}
    sense_ids = [row.tag.senses[0] for row in sheet.rows() if row.tag.senses]
    sense_ids += [rule.sense for rule in sheet.rules]
    return [gloss_by_id.get(sense_id, sense_id) for sense_id in sense_ids]


@pytest.mark.parametrize("lead_name", ["labels", "labels-merged"])
@pytest.mark.parametrize("annotators", list(permutations(["Ann", "Bo"])))
def test_equal_labels_with_opposite_glosses_become_four_senses(lead_name, annotators):
    with Project(f"{lead_name}.sensetag") as project:
        for annotator in annotators:
            with Project(f"labels-{annotator.lower()}.sensetag") as pack:
                glosses = read_tagged_glosses(pack, annotator)
            project.merge(pack.path)
            assert read_tagged_glosses(project, annotator) == glosses
        assert len(project.revise(BANK).senses()) == 4
        assert project.agreement().report.lemmas[BANK].observed == 0
        assert project.check() == []


@pytest.mark.parametrize(("lead_name", "successor_id"), [("labels-merged", "b"), ("labels-revised", "c")])
@pytest.mark.parametrize("pack_names", [(), ("labels-ann", "update"), ("update", "labels-ann")])
def test_labels_that_release_merged_are_not_duplicated(lead_name, successor_id, pack_names, expected):
    """If there are `pack_names`, the second is merged into the first, which is sent back."""
    pack_path = "labels-ann.sensetag"
    with Project(f"{lead_name}.sensetag") as project:
        entry = [sense for sense, _ in project.revise(BANK).senses()]
        if pack_names:
            project.pack("Ann", "update.sensetag")
            pack_path, other_path = (f"{name}.sensetag" for name in pack_names)
            with Project(pack_path) as pack:
                pack.merge(other_path)
                assert pack.senses(BANK) == project.senses(BANK)
        project.merge(pack_path)
        assert [sense for sense, _ in project.revise(BANK).senses()] == entry
        _, pack_sheet = expected["labels-ann stack"][-1]
        sheet = observations.read_label_sheet(project, "Ann")
        for key in ("tags", "rules"):
            assert json.dumps(sheet[key]) == json.dumps(pack_sheet[key]).replace('"b"', f'"{successor_id}"')
        assert project.check() == sensetag.check(pack_path) == []


def test_copy_with_an_undone_revision_conflicts_and_does_not_reapply_it(expected):
    with Project("lead.sensetag") as project:
        project.merge("before-undo.sensetag")
        assert [conflict.subject for conflict in project.conflicts()] == ["the sense “branch” of bank.n"]
        assert read_lead_state(project)[BANK] == expected["lead state"][BANK]


def test_pack_from_before_a_renumbering_by_release_keeps_its_meanings():
    glosses = ["where money is kept", "a slope", "A reserve.", "a row of switches", "a bench for rowers", "a slope"]
    with Project("renumbered.sensetag") as project:
        for tag_count in (5, 0):
            assert project.merge("renumbered-ann.sensetag").tags == tag_count
            assert read_tagged_glosses(project, "Ann") == glosses
            assert len(project.senses(BANK)) == 6
        assert project.check() == []
        project.pack("Ann", "update.sensetag")
    with Project("update.sensetag") as pack:
        pack.merge("renumbered-ann.sensetag")
        assert read_tagged_glosses(pack, "Ann") == glosses


def test_pack_from_before_a_renumbering_by_release_refuses_an_update():
    with Project("renumbered.sensetag") as project:
        project.pack("Ann", "update.sensetag")
    original_bytes = read_project_bytes()
    with Project("renumbered-ann.sensetag") as pack, pytest.raises(sensetag.SensetagError, match="numbers the senses"):
        pack.merge("update.sensetag")
    assert read_project_bytes() == original_bytes


def test_pack_from_before_a_renumbering_by_format_3_accepts_an_update(write):
    dictionary = "lemma,id,gloss\nbank.n,money,sloping land\nbank.n,river,a reserve\n"
    with Project("backup.sensetag") as project, Project("ann-1.sensetag") as pack:
        project.merge(pack.path)
        glosses = read_tagged_glosses(project, "Ann")
        project.attach(inventory=write("new.csv", dictionary))
        project.pack("Ann", "update.sensetag")
        pack.merge("update.sensetag")
        assert read_tagged_glosses(pack, "Ann") == glosses
