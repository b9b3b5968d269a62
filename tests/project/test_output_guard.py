"""Which project files a pack, a copy or the tutorial may replace."""

import shutil

import pytest

from sensetag import Corpus, Project
from sensetag.errors import InputError
from sensetag.project.output_guard import require_replaceable_project


@pytest.fixture
def pack_path(project, tmp_path):
    path = tmp_path / "ann.sensetag"
    project.pack("Ann", path)
    return path


def tag_lines(path, line_count, sense="money"):
    with Project(path) as pack:
        line_ids = [row.line.id for row in pack.lines("bank.n")[:line_count]]
        pack.tag(line_ids, sense, "Ann")


def assert_refused(project, path, message_pattern):
    content = path.read_bytes()
    with pytest.raises(InputError, match=message_pattern):
        require_replaceable_project(project._workspace, path, is_full_copy=True)
    assert path.read_bytes() == content


def assert_replaceable(project, path):
    assert require_replaceable_project(project._workspace, path, is_full_copy=True) is None


def test_absent_path_ordinary_file_and_unused_pack_are_replaceable(project, pack_path, write, tmp_path):
    for path in (tmp_path / "absent", write("notes.sensetag", "text"), write("empty.sensetag", ""), pack_path):
        assert_replaceable(project, path)


def test_pack_is_replaceable_only_while_all_its_tags_are_merged(project, pack_path):
    tag_lines(pack_path, 3)
    tag_lines(pack_path, 2, "river")
    assert_refused(project, pack_path, "is Ann's pack, and replacing it would lose 3 tags. Merge it first")
    project.merge(pack_path)
    assert_replaceable(project, pack_path)
    tag_lines(pack_path, 1)
    assert_refused(project, pack_path, r"would lose 1 tag\.")


def test_pack_with_unmerged_rule_or_rule_edit_is_refused(project, pack_path, cli):
    cli("rule", "add", pack_path, "bank.n", '"river" @[]', "river", "--annotator", "Ann")
    assert_refused(project, pack_path, r"would lose 1 rule\.")
    project.merge(pack_path)
    assert_replaceable(project, pack_path)
    cli("rule", "edit", pack_path, "bank.n", 1, "--sense", "money", "--annotator", "Ann")
    assert_refused(project, pack_path, r"would lose 1 rule\.")


def test_pack_with_unmerged_proposed_sense_is_refused(project, pack_path, cli):
    cli("senses", pack_path, "bank.n", "--add", "a row of switches", "--annotator", "Ann")
    assert_refused(project, pack_path, r"would lose 1 proposed sense\.")
    project.merge(pack_path)
    assert_replaceable(project, pack_path)


def test_other_project_and_its_pack_are_refused(project, pack_path, blank):
    assert_refused(project, blank.path, "belongs to another sensetag project, “blank”")
    assert_refused(blank, pack_path, "belongs to another sensetag project")


def test_open_project_is_refused_through_a_link(project, tmp_path):
    (tmp_path / "link").hardlink_to(project.path)
    assert_refused(project, tmp_path / "link", "the project that is open")


def test_pack_never_replaces_leads_file(project, pack_path):
    with Project(pack_path) as pack:
        assert_refused(pack, project.path, "is a lead's project file")


def test_new_pack_never_replaces_leads_copy(project, tmp_path):
    copy_path = shutil.copy(project.path, tmp_path / "copy.sensetag")
    with pytest.raises(InputError, match="no pack may replace"):
        project.pack("Ann", copy_path, overwrite=True)


def test_leads_copy_is_replaceable_only_without_changes_of_its_own(project, tmp_path):
    copy_path = tmp_path / "copy.sensetag"
    project.save_copy(copy_path)
    project.set_guidelines("Only in the original.", "bank.n")
    assert_replaceable(project, copy_path)
    with Project(copy_path) as copy:
        copy.set_guidelines("Only in the copy.")
    assert_refused(project, copy_path, "is a lead's project file, and replacing it would lose 1 logged change")
    project.merge(copy_path)
    assert_replaceable(project, copy_path)


def test_truncated_pack_is_refused(project, pack_path):
    pack_path.write_bytes(pack_path.read_bytes()[:5000])
    assert_refused(project, pack_path, "cannot be read, so it may hold unmerged work")


def test_fresh_tutorial_refuses_other_project_and_pack(blank, pack_path, tmp_path):
    for path in (blank.path, pack_path):
        content = path.read_bytes()
        with pytest.raises(InputError, match="other than the tutorial"):
            Project.tutorial(path, fresh=True)
        assert path.read_bytes() == content
        assert not path.with_suffix(".index").exists()


def test_fresh_tutorial_replaces_tutorial_and_reuses_its_index(project):
    project.close()
    tag_lines(project.path, 2)
    with Project.tutorial(project.path, fresh=True) as tutorial:
        assert not any(row.tag.senses for row in tutorial.lines("bank.n"))
    assert sorted(path.name for path in project.path.parent.iterdir()) == ["t.index", "t.sensetag"]


def test_fresh_tutorial_replaces_damaged_file_at_default_path(no_public_data):
    with Project.tutorial() as tutorial:
        path = tutorial.path
    path.write_bytes(path.read_bytes()[:5000])
    with Project.tutorial(fresh=True) as tutorial:
        assert tutorial.check() == []


def test_tutorial_keeps_unrelated_index_with_same_stem(write, tmp_path):
    Corpus.index(write("mine.vrt", "<s>\nbanks\tNNS\tbank\n</s>\n"), tmp_path / "study.index")
    Project.tutorial(tmp_path / "study.sensetag").close()
    assert Corpus(tmp_path / "study.index").token_count == 1
    assert Corpus(tmp_path / "study.2.index").token_count > 1
