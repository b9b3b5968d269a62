"""The senses, lines, rules and settings that a merge copies, and its report and backup."""

from contextlib import closing

import pytest

from sensetag import Project
from sensetag.store import settings
from sensetag.store.database import ProjectStore
from sensetag.suggestions import line_encoding
from tests.support.nltk_packages import build_line_table
from tests.support.teams import BANK, list_rule_patterns

LONG_LABEL = "a label that is longer than any generated id"


@pytest.fixture
def lead(unlabelled):
    return unlabelled


def list_sense_ids(project):
    return [sense.id for sense in project.senses(BANK)]


def read_proposal_settings(project):
    with closing(ProjectStore(project.path, read_only=True)) as store, store.read_transaction() as db:
        return settings.PROPOSALS.get_value(db)


def test_sense_order_is_independent_of_merge_order(lead, project_copies):
    lead.revise(BANK).add("from the lead")
    [lead_sense_id] = list_sense_ids(lead)
    paths = []
    proposed_ids = []
    for annotator, labels in (("Ann", [LONG_LABEL, "10"]), ("Bo", ["9"])):
        pack = project_copies.open_pack(lead, annotator)
        sheet = pack.sheet(BANK, annotator)
        sheet.add_sense(f"from {annotator}")
        proposed_ids.append(sheet.senses[-1].id)
        for label in labels:
            sheet.add_sense("", label)
        paths.append(pack.path)

    for ordered_paths in (paths, paths[::-1]):
        lead_copy = project_copies.open_copy(lead)
        lead_copy.merge(ordered_paths)
        assert list_sense_ids(lead_copy) == [lead_sense_id, "9", "10", LONG_LABEL, *sorted(proposed_ids)]


def test_merge_without_new_senses_keeps_sense_order(lead, project_copies):
    lead.revise(BANK).add("", "z")
    lead.revise(BANK).add("", "a")
    lead.merge(project_copies.open_pack(lead, "Ann").path)
    assert list_sense_ids(lead) == ["z", "a"]


def test_reinstated_proposal_awaits_approval_and_reinstated_label_does_not(lead, project_copies):
    pack = project_copies.open_pack(lead, "Ann")
    sheet = pack.sheet(BANK, "Ann")
    sheet.add_sense("her own idea")
    sheet.add_sense("", "river")
    proposed_id = sheet.senses[0].id
    pack_copy = project_copies.open_copy(pack)
    pack_copy.tag("p", proposed_id, "Ann")
    pack_copy.tag("q", "river", "Ann")
    pack.undo("Ann")
    pack.undo("Ann")

    lead.merge([pack.path, pack_copy.path])

    assert lead.counted_lines("unapproved") == {BANK: ["p"]}
    assert lead.counted_lines("gold") == {BANK: ["q"]}


def test_sense_retired_in_copy_of_lead_file_stays_retired(lead, project_copies):
    lead_copy = project_copies.open_copy(lead)
    lead_copy.revise(BANK).add("", "money")
    lead_copy.revise(BANK).add("", "river")
    lead_copy.tag("p", "money", "Ann")
    lead_copy.tag("q", "river", "Ann")
    lead_copy.revise(BANK).retire("river")
    lead.merge(lead_copy.path)
    assert list_sense_ids(lead) == ["money"]
    assert lead.counted_lines("gold") == {BANK: ["p"]}


def test_merged_lines_survive_new_sample(project, project_copies, write):
    lead_copy = project_copies.open_copy(project)
    lead_copy.import_files(write("l.csv", build_line_table("zebra.n,imported,a,zebra,b,,")))
    project.merge(lead_copy.path)
    project.sample(7)
    assert [row.line.id for row in project.lines("zebra.n")] == ["imported"]


def test_pack_contains_owner_rules_for_each_of_its_lemmas(lead, project_copies, write):
    lead.import_files(write("m.csv", build_line_table("crane.n,r,a,crane,b,,", "crane.n,s,c,crane,d,,")))
    for lemma in (BANK, "crane.n"):
        for annotator in ("Ann", "Bo"):
            lead.sheet(lemma, annotator).add_rule(f'[word="{annotator}"]', "U")
    lead.assign(["Ann", "Bo"], "once")
    for owner in ("Ann", "Bo"):
        pack = project_copies.open_pack(lead, owner)
        [lemma] = pack.lemmas()
        assert list_rule_patterns(pack, owner, lemma) == [f'[word="{owner}"]']


@pytest.mark.parametrize(
    ("lead_encoder", "own_encoder", "expected_encoder"),
    [("english", None, "english"), ("/leads/model", None, None), ("english", "/own/model", "/own/model")],
)
def test_pack_gets_proposal_settings_without_lead_encoder_path(
    lead, project_copies, monkeypatch, lead_encoder, own_encoder, expected_encoder
):
    monkeypatch.setattr(line_encoding, "prepare_encoder", lambda encoder, progress: encoder)
    pack = project_copies.open_pack(lead, "Ann")
    pack.set_proposals(encoder=own_encoder)
    lead.set_proposals(enabled=False, encoder=lead_encoder)
    pack.merge(project_copies.open_pack(lead, "Ann").path)
    proposal_settings = read_proposal_settings(pack)
    assert proposal_settings.encoder == expected_encoder
    assert proposal_settings.enabled is False


def test_report_names_annotators_whose_work_was_copied(lead, project_copies, tmp_path):
    lead.tag("p", "U", "Ann")
    lead.tag("p", "U", "Bo")
    assert lead.pack("Ann", tmp_path / "ann.sensetag").annotators == ["Ann"]
    assert lead.merge(project_copies.copy_project_file(lead)).files[0].annotators == ["Ann", "Bo"]


def test_copy_of_same_pack_issue_is_not_an_update(lead, project_copies):
    pack = project_copies.open_pack(lead, "Ann")
    assert pack.merge(project_copies.copy_project_file(pack)).files[0].updated is False


def test_merge_creates_backup_and_preview_does_not(lead, project_copies):
    pack = project_copies.open_pack(lead, "Ann")
    backup_count = len(lead.backups())
    lead.merge(pack.path, preview=True)
    assert len(lead.backups()) == backup_count
    lead.merge(pack.path)
    assert len(lead.backups()) == backup_count + 1


def test_merge_target_is_lead_file_or_else_pack_of_same_owner(lead, project, project_copies):
    new_path, old_path, bo_path = (project_copies.open_pack(lead, owner).path for owner in ("Ann", "Ann", "Bo"))
    assert Project.home_of(new_path, [project.path, old_path, lead.path]) == lead.path
    assert Project.home_of(new_path, [project.path, bo_path, old_path]) == old_path
    assert Project.home_of(new_path, [project.path, bo_path]) is None
    assert Project.home_of(lead.path, [lead.path]) is None


def test_report_sums_over_lemmas_and_files(lead, project_copies, write):
    lead.import_files(write("m.csv", build_line_table("crane.n,r,a,crane,b,,")))
    line_id_by_lemma = {BANK: "p", "crane.n": "r"}
    for lemma in line_id_by_lemma:
        lead.revise(lemma).add("from the lead")
    ann_pack = project_copies.open_pack(lead, "Ann")
    bo_pack = project_copies.open_pack(lead, "Bo")
    for lemma, line_id in line_id_by_lemma.items():
        lead.tag(line_id, "P", "Ann")
        ann_pack.tag(line_id, "U", "Ann")
        ann_pack.sheet(lemma, "Ann").add_sense("her own idea")
        ann_pack.sheet(lemma, "Ann").add_rule('[word="a"]', "U")

    report = lead.merge([ann_pack.path, bo_pack.path])

    counts = [(file.tags, file.conflicts, file.senses, file.rules) for file in report.files]
    assert counts == [(2, 2, 2, 2), (0, 0, 0, 0)]
