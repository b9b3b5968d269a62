"""The window's offers to merge lost work back, and its upgrade of older files."""

import pytest

import sensetag
from sensetag.gui import launch
from sensetag.gui.shell import pack_commands
from sensetag.gui.shell.save_status import RECOVER_LABEL
from tests.compatibility.test_released import extract_fixture
from tests.support.file_versions import isolate_data_directory, overwrite_in_place, tag_lines  # noqa: F401


def test_overwrite_while_tagging_is_reported_and_one_click_recovers(user, project):
    older_content = project.path.read_bytes()
    project.close()
    user.launch_app(project.path)
    user.press_keys("1", "2")
    overwrite_in_place(project.path, older_content)
    user.press_keys("3")
    assert "replaced by another version" in user.answer_message_box(RECOVER_LABEL)
    assert "Merged back: 2 tags" in user.window.statusBar().currentMessage()
    assert not user.window.page.save_status_bar.isVisible()
    user.press_keys("3")
    assert user.read_saved_senses(4) == ["money", "river", "store", ""]


@pytest.mark.parametrize(("button", "expected_sense"), [(RECOVER_LABEL, "river"), ("Do without it", "")])
def test_banner_offers_newer_work_until_answered(button, expected_sense, user, project):
    older_content = project.path.read_bytes()
    tag_lines(project, [0, 1], "river", "Tutorial")
    project.close()
    overwrite_in_place(project.path, older_content)
    user.launch_app(project.path)
    assert "newer work than t.sensetag: 2 tags" in user.window.page.save_status_bar.error_label.text()
    user.click_widget(button)
    assert not user.window.page.save_status_bar.isVisible()
    assert user.read_saved_senses(2) == [expected_sense] * 2
    user.restart_app()
    assert not user.window.page.save_status_bar.isVisible()


@pytest.mark.parametrize("is_writable", [True, False])
def test_older_file_is_upgraded_on_opening_if_writable(is_writable, user, tmp_path):
    extract_fixture(1, tmp_path / "released")
    path = tmp_path / "released/t.sensetag"
    if not is_writable:
        path.chmod(0o444)
    user.window = launch._create_window_for_file(path)
    assert user.window.page is None
    user.window.show()
    user.wait_until_idle()
    if is_writable:
        assert "has been upgraded" in user.answer_message_box()
    assert user.window.page.project.path == path
    assert sensetag.has_older_format(path) != is_writable


def test_send_back_from_overwritten_pack_does_not_invite_more_tagging(user, project, tmp_path, monkeypatch):
    pack_path = tmp_path / "ann.sensetag"
    project.pack("Ann", pack_path)
    older_content = pack_path.read_bytes()
    monkeypatch.setattr(pack_commands, "choose_save_path", lambda *_: tmp_path / "sent.sensetag")
    user.launch_app(pack_path).press_keys("1", "2")
    overwrite_in_place(pack_path, older_content)
    user.press_keys("3")
    user.answer_message_box()
    user.click_widget("Send back…")
    assert user.answer_message_box().endswith("sent.sensetag")
