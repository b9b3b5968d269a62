"""Opening, routing and returning packs."""

import shutil

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLabel

from sensetag import Project
from sensetag.gui.launch import open_file_when_idle
from sensetag.gui.shell import pack_commands
from tests.gui.self_check import run_self_check
from tests.support.teams import get_senses_by_line, list_line_ids


@pytest.fixture
def pack_path(project, tmp_path):
    """The path of Ann's pack, from a project that is assigned to Ann and Bo."""
    path = tmp_path / "Ann 1.sensetag"
    project.assign(["Ann", "Bo"])
    project.pack("Ann", path)
    return path


def launch_with_file(user, path):
    """Start the window as a double click on `path` does."""
    user.launch_app()
    open_file_when_idle(user.window, path)
    user.wait_until_idle()


def add_to_recent_projects(user, path):
    user.launch_app(path)
    user.quit_app()


def read_visible_labels(user):
    return " ".join(label.text() for label in user.window.findChildren(QLabel) if label.isVisible())


def test_returned_pack_merges_into_lead_project(user, project, pack_path, tmp_path):
    with Project(pack_path) as pack:
        pack.tag(list_line_ids(project)[0], ["money"], "Ann")
    add_to_recent_projects(user, project.path)
    report = run_self_check(tmp_path, "-m", "sensetag", pack_path)
    assert report["title"] == f"{project.path.stem} – sensetag"

    launch_with_file(user, pack_path)
    assert "1 new tag" in user.answer_message_box("Merge")
    assert len(get_senses_by_line(project)) == 1


def test_pack_opened_by_itself_is_not_routed_again(user, project, pack_path):
    add_to_recent_projects(user, project.path)
    launch_with_file(user, pack_path)
    user.answer_message_box("Open it by itself")
    assert user.window.page.project.path == pack_path
    user.quit_app()

    launch_with_file(user, pack_path)
    assert user.active_window is user.window
    assert user.window.page.project.path == pack_path


def test_updated_pack_merges_into_pack_with_unsent_work(user, project, pack_path, tmp_path):
    user.launch_app(pack_path)
    user.press_keys("1", "2")
    user.quit_app()
    updated_pack_path = tmp_path / "Ann 2.sensetag"
    project.set_guidelines("Read the whole sentence.")
    project.pack("Ann", updated_pack_path)

    launch_with_file(user, updated_pack_path)
    assert "Your work stays" in user.answer_message_box("Merge")
    assert user.window.page.project.path == pack_path
    assert user.tag_view.desk.sheet.tagged_count == 2
    assert "Read the whole sentence." in read_visible_labels(user)


def test_home_of_ignores_unrelated_files_and_prefers_lead_project(project, pack_path, blank, tmp_path, write):
    other_pack_path = tmp_path / "Bo.sensetag"
    project.pack("Bo", other_pack_path)
    unrelated_paths = [other_pack_path, blank.path, write("letter.sensetag", "Dear Ann"), tmp_path / "gone.sensetag"]
    copy_path = shutil.copy(pack_path, tmp_path / "copy.sensetag")
    assert Project.home_of(pack_path, unrelated_paths) is None
    assert Project.home_of(pack_path, [*unrelated_paths, copy_path]) == copy_path
    assert Project.home_of(pack_path, [copy_path, project.path]) == project.path
    assert Project.home_of(project.path, [project.path, pack_path]) is None


def test_new_pack_shows_instructions_and_directory_of_returned_copy(user, pack_path, tmp_path, monkeypatch):
    opened_urls = []
    monkeypatch.setattr(pack_commands, "choose_save_path", lambda *_: tmp_path / "back.sensetag")
    monkeypatch.setattr(QDesktopServices, "openUrl", opened_urls.append)
    user.launch_app(pack_path)
    assert "only a suggestion" in read_visible_labels(user)
    user.press_keys("1")
    user.restart_app()
    assert "only a suggestion" not in read_visible_labels(user)

    user.click_widget("Send back…")
    assert "Nothing has been sent yet" in user.answer_message_box("Show the folder")
    assert opened_urls == [QUrl.fromLocalFile(tmp_path)]
