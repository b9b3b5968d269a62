"""Writing packs, updating them, and merging them into the lead's file."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import astuple

import pytest

from sensetag import LEAD, Project, SensetagError
from tests.support.teams import BANK, CRANE, dump_merge_tables, get_senses_by_line, list_line_ids, list_rule_patterns


def test_pack_contains_no_data_of_other_annotators(project, project_copies, tmp_path):
    project.assign(["Ann", "Bartholomew", "Cymbeline"], "pilot")
    sheet = project.sheet(BANK, "Bartholomew")
    sheet.add_sense("a secret proposal")
    proposed_id = sheet.senses[-1].id
    sheet.tag(sheet.lines[:5], [proposed_id])
    sheet.mark(sheet.lines[:5], note="a secret note")
    sheet.add_rule('[word="secretpattern"]', "money")
    project.tag(sheet.lines[0].id, "river", LEAD)
    project.mark(sheet.lines[0].id, LEAD, note="a secret ruling")
    project.mark(sheet.lines[0].id, "Ann", note="her own note")
    project.sign_in_annotator("Bartholomew")

    content = project_copies.open_pack(project, "Ann").path.read_bytes()
    assert b"her own note" in content
    private_strings = ["Bartholomew", "Cymbeline", "Tutorial", LEAD, "a secret ", "secretpattern", proposed_id]
    private_strings += ["t.index", tmp_path.name, tmp_path.parent.name]
    assert [text for text in private_strings if text.encode() in content] == []


def test_pack_works_without_corpus_or_wordnet(project, ann_pack, no_public_data):
    shutil.rmtree(project.path.with_suffix(".index"))
    assert ann_pack.info().owner == ann_pack.info().last_annotator == "Ann"
    sheet = ann_pack.sheet(BANK, "Ann")
    assert [astuple(line) for line in sheet.lines] == [astuple(line) for line in project.sheet(BANK, "Ann").lines]
    assert sheet.senses == project.senses(BANK)
    sheet.tag(sheet.lines[:6], ["money"])
    sheet.tag(sheet.lines[6:9], ["river"])
    sheet.add_rule('[word="the"] [lemma="bank"]', "money")
    assert {row.proposal.origin for row in ann_pack.lines(BANK, "Ann") if row.proposal} == {"rule", "suggestion"}


def test_pack_omits_wordnet_path(project, project_copies, no_public_data):
    with closing(sqlite3.connect(project.path)) as db, db:
        db.execute("UPDATE settings SET value = json_set(value, '$.wordnet', '/leads/wn') WHERE key = 'dictionary'")
    pack = project_copies.open_pack(project, "Ann")
    assert b"/leads/wn" not in pack.path.read_bytes()
    assert pack.tag(list_line_ids(pack)[0], "1", "Ann").tags
    with pytest.raises(SensetagError, match="neither the project nor"):
        pack.senses("zebra.n")


def test_pack_contains_only_assigned_lines(project, project_copies):
    project.assign(["Ann", "Bo"], "once")
    for owner in ("Ann", "Bo"):
        pack = project_copies.open_pack(project, owner)
        assert pack.status(owner) == project.status(owner)
        assignments = dump_merge_tables(project)["assignments"]
        assigned_ids = {line_id for _, annotator, line_id, _ in assignments if annotator == owner}
        assert {line_id for _, _, line_id, *_ in dump_merge_tables(pack)["lines"]} == assigned_ids


def test_pack_rejects_writes_by_anyone_but_owner(ann_pack, tmp_path):
    with pytest.raises(SensetagError, match="Ann's pack"):
        ann_pack.tag(list_line_ids(ann_pack)[0], "money", "Bo")
    with pytest.raises(SensetagError, match="Ann's pack"):
        ann_pack.revise(BANK).retire("money")
    with pytest.raises(SensetagError, match="Ann's pack"):
        ann_pack.pack("Bo", tmp_path / "bo.sensetag")
    assert not list(tmp_path.glob("*bo.sensetag*"))


@pytest.mark.parametrize("has_plan", [False, True])
def test_merge_activates_each_reserve_line_once(project, project_copies, has_plan):
    if has_plan:
        project.assign(["Ann", "Bo"])
    ann_pack = project_copies.open_pack(project, "Ann")
    original_ids = list_line_ids(ann_pack)
    assert ann_pack.tag(original_ids[0], "X", "Ann").lines
    [reserve_id] = set(list_line_ids(ann_pack)) - set(original_ids)
    ann_pack.tag(reserve_id, "money", "Ann")
    for _ in range(2):
        project.merge(ann_pack.path)
        ann_pack.merge(project_copies.open_pack(project, "Ann").path)
        assert list_line_ids(ann_pack) == list_line_ids(project) == [*original_ids, reserve_id]
    assert get_senses_by_line(project)[reserve_id] == ("money",)

    bo_pack = project_copies.open_pack(project, "Bo")
    assert list_line_ids(bo_pack, BANK, "Bo") == [*original_ids, reserve_id]
    bo_pack.tag(original_ids[:2], "X", "Bo")
    project.merge(bo_pack.path)
    bo_pack.merge(project_copies.open_pack(project, "Bo").path)
    assert list_line_ids(bo_pack, BANK, "Bo") == list_line_ids(project)
    assert len(list_line_ids(project)) == len(original_ids) + 2


def test_merge_preview_counts_removed_tags_and_rules(project, ann_pack):
    sheet = ann_pack.sheet(BANK, "Ann")
    sheet.tag(sheet.lines[:3], ["money"])
    sheet.add_rule('[word="a"]', "money")
    assert "3 new tags, 1 new or changed rule" in project.merge(ann_pack.path).files[0].summary
    assert "nothing new" in project.merge(ann_pack.path, preview=True).files[0].summary
    sheet.tag(sheet.lines[:1], [])
    sheet.mark(sheet.lines[5:6], note="only a note")
    sheet.remove_rule(1)
    [file_report] = project.merge(ann_pack.path, preview=True).files
    assert file_report.tags == 2
    assert file_report.rules == 1


def test_merge_names_invalid_file_and_changes_nothing(project, ann_pack, blank, write, tmp_path):
    ann_pack.tag(list_line_ids(ann_pack)[:3], "money", "Ann")
    pack_content = ann_pack.path.read_bytes()
    original_content = project.path.read_bytes()
    for path, message in (
        (blank.path, "another project, “blank”"),
        (write("letter.sensetag", "Dear lead, " * 50), "not a sensetag project"),
        (write("empty.sensetag", ""), "not a sensetag project"),
        (write("half.sensetag", pack_content[: len(pack_content) // 2]), "cut short"),
        (write("nearly.sensetag", pack_content[:-10]), "cut short"),
        (tmp_path / "missing.sensetag", "no such project"),
        (project.path, "the project that is open"),
    ):
        with pytest.raises(SensetagError, match=message) as error_info:
            project.merge([ann_pack.path, path])
        assert path.name in str(error_info.value)
        assert project.path.read_bytes() == original_content


def test_merge_into_pack_rejects_files_of_other_owners(project, ann_pack, project_copies):
    bo_pack = project_copies.open_pack(project, "Bo")
    with pytest.raises(SensetagError, match="Bo's pack"):
        ann_pack.merge(bo_pack.path)
    with pytest.raises(SensetagError, match="the lead's file"):
        ann_pack.merge(project.path)


def test_pack_update_preserves_unsent_work(project, project_copies):
    project.assign(["Ann", "Bo"], "pilot", pilot_lines=5)
    pack = project_copies.open_pack(project, "Ann")
    first_issue_path = project_copies.copy_project_file(pack)
    sheet = pack.sheet(BANK, "Ann")
    sheet.tag(sheet.lines[:2], ["store"])
    sheet.add_sense("her own idea")
    sheet.add_rule('[word="a"]', "money")
    project.assign(["Ann", "Bo"], "twice")
    project.revise(BANK).merge("store", "money")
    project.revise(BANK).add("to do with aircraft")
    project.set_guidelines("Read the whole sentence.")
    project.set_guidelines("Mind the birds.", CRANE)

    [file_report] = pack.merge(project_copies.open_pack(project, "Ann").path).files
    assert file_report.updated is True
    assert file_report.senses == 1
    assert not pack.merge(first_issue_path).files[0].updated
    assert list_line_ids(pack) == list_line_ids(project)
    assert get_senses_by_line(pack) == dict.fromkeys(list_line_ids(pack)[:2], ("money",))
    assert [sense.gloss for sense in pack.senses(BANK)[-2:]] == ["to do with aircraft", "her own idea"]
    assert pack.guidelines() == "Read the whole sentence."
    assert pack.guidelines(CRANE) == "Mind the birds."

    project.merge(pack.path)
    assert get_senses_by_line(project) == get_senses_by_line(pack)
    assert list_rule_patterns(project) == ['[word="a"]']


def test_merge_includes_tags_on_reassigned_lemma(project, ann_pack, project_copies):
    project.assign(["Ann", "Bo"], "once")
    lemma = project.status("Bo")[0].lemma
    line_id = list_line_ids(ann_pack, lemma)[0]
    ann_pack.tag(line_id, "U", "Ann")
    ann_pack.merge(project_copies.open_pack(project, "Ann").path)
    project.merge(ann_pack.path)
    assert list_line_ids(ann_pack, lemma) == [line_id]
    assert get_senses_by_line(project, lemma=lemma) == {line_id: ("U",)}


def test_send_back_writes_complete_copy_and_overwrites_only_on_request(project, ann_pack, write):
    ann_pack.tag(list_line_ids(ann_pack)[:3], "money", "Ann")
    output_path = write("out.sensetag", "precious")
    with pytest.raises(SensetagError, match="already exists"):
        ann_pack.send_back(output_path)
    with pytest.raises(SensetagError, match="already exists"):
        project.pack("Ann", output_path)
    with pytest.raises(SensetagError, match="the project that is open"):
        ann_pack.send_back(ann_pack.path, overwrite=True)
    assert output_path.read_text() == "precious"

    ann_pack.send_back(output_path, overwrite=True)
    with Project(output_path) as sent_pack:
        assert dump_merge_tables(sent_pack) == dump_merge_tables(ann_pack)
    output_path.chmod(0o444)
    assert project.merge(output_path).tags == 3


def test_pack_name_is_sanitized_and_numbered(project, project_copies):
    assert project.pack_name("A/B") == "t - A_B 1.sensetag"
    project_copies.open_pack(project, "A/B")
    assert project.pack_name("A/B") == "t - A_B 2.sensetag"


def test_merge_reinstates_label_withdrawn_by_one_annotator(blank, project_copies, write):
    blank.import_files(write("lines.csv", f"id,lemma,left,keyword,right\na,{BANK},by the,bank,today\n"))
    ann_pack = project_copies.open_pack(blank, "Ann")
    bo_pack = project_copies.open_pack(blank, "Bo")
    ann_pack.sheet(BANK, "Ann").add_sense("", "river")
    ann_pack.undo("Ann")
    bo_pack.tag(list_line_ids(bo_pack, BANK, "Bo"), "river", "Bo")
    for paths in ([ann_pack.path, bo_pack.path], [bo_pack.path, ann_pack.path]):
        lead = project_copies.open_copy(blank)
        lead.merge(paths)
        assert list(get_senses_by_line(lead, "Bo").values()) == [("river",)]
