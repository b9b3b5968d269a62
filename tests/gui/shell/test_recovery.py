"""Recovery from write errors, corruption and a missing index."""

import sqlite3
import threading

import pytest
from PySide6.QtWidgets import QLabel

from sensetag import Project
from sensetag.gui.common import guarded_message_box
from sensetag.gui.common.messages import run_with_error_dialog
from sensetag.gui.shell import recovery, save_status
from sensetag.gui.shell.views import ViewName
from sensetag.store import database
from tests.project.test_backups import corrupt_table
from tests.store.test_write_failures import only_posix, simulate_full_disk
from tests.support.teams import list_line_ids


@pytest.fixture
def copy_path(tmp_path, monkeypatch):
    """The path that the user selects for a copy of the project."""
    path = tmp_path / "elsewhere.sensetag"
    monkeypatch.setattr(recovery, "choose_save_path", lambda *_: path)
    return path


def poll_save_status(user):
    """Poll the project file now, and return the save status bar."""
    user.window.page.file_poll_timer.timeout.emit()
    user.wait_until_idle()
    return user.window.page.save_status_bar


def make_unwritable(path, cause, other_connection):
    match cause:
        case "read-only":
            path.chmod(0o444)
        case "in use":
            other_connection.execute("BEGIN IMMEDIATE")
        case "moved":
            path.rename(path.with_name("moved"))
        case "deleted":
            path.unlink()


def wait_for_closing_backup():
    for thread in threading.enumerate():
        if thread.name == "last backup":
            thread.join()


def is_missing_index_reported(user):
    labels = user.get_view(ViewName.CORPUS).findChildren(QLabel)
    return any("not there" in label.text() for label in labels if label.isVisible())


@pytest.mark.parametrize(
    "cause", ["read-only", "in use", pytest.param("moved", marks=only_posix), pytest.param("deleted", marks=only_posix)]
)
def test_write_error_is_reported_and_tagging_continues_in_copy(cause, annotator, project, copy_path, monkeypatch):
    monkeypatch.setattr(database, "LOCK_TIMEOUT_SECONDS", 0.01)
    annotator.press_keys("1", "2")
    other_connection = sqlite3.connect(project.path, isolation_level=None)
    make_unwritable(project.path, cause, other_connection)
    if cause != "in use":
        status_bar = poll_save_status(annotator)
        assert cause in status_bar.error_label.text()
        assert status_bar.isVisible()

    annotator.press_keys("1", "Return", "Esc", "Space", "2", "Return")
    assert annotator.tag_view.desk.sheet.tagged_count == 2
    assert annotator.tag_view.lines.selected_rows == [2]
    assert cause in annotator.answer_message_box("Carry on in a copy…")

    annotator.press_keys("3")
    other_connection.close()
    assert annotator.window.page.project.path == copy_path
    assert annotator.read_saved_senses(4) == ["money", "river", "store", ""]
    assert not poll_save_status(annotator).isVisible()


def test_note_rejected_by_full_disk_is_saved_in_copy(annotator, copy_path, monkeypatch):
    note = "long " * 5999 + "end"
    annotator.press_keys("Down", "N")
    annotator.tag_view.note_field.insert(note)
    with simulate_full_disk(annotator.window.page.project, monkeypatch):
        annotator.press_keys("Return")
        assert annotator.window.page.save_status_bar.isVisible()
        assert "disk is full" in annotator.active_window.text()
    annotator.click_widget("Carry on in a copy…")
    annotator.press_keys("Return")
    assert annotator.window.page.project.path == copy_path
    assert annotator.read_saved_tags()[1].note == note


def test_unsaved_note_prevents_closing_only_once(annotator, project):
    annotator.press_keys("N")
    annotator.type_text("unsaved")
    project.path.chmod(0o444)
    assert not annotator.window.close()
    annotator.wait_until_idle()
    assert "not saved" in annotator.answer_message_box()
    assert annotator.window.close()
    annotator.window.deleteLater()
    annotator.window = None


def test_error_box_accepts_keys_after_keyboard_is_idle(annotator, project, monkeypatch):
    project.path.chmod(0o444)
    annotator.press_keys("1")
    monkeypatch.setattr(guarded_message_box, "KEYBOARD_IDLE_SECONDS", 0)
    annotator.press_keys("Esc", "Down")
    annotator.qtbot.wait(450)
    assert annotator.active_window is annotator.window

    project.path.chmod(0o644)
    annotator.press_keys("2")
    assert annotator.read_saved_senses(2) == ["", "river"]
    assert not poll_save_status(annotator).isVisible()


def test_lock_wait_shows_notice_and_then_saves_tag(annotator, project, monkeypatch):
    other_connection = sqlite3.connect(project.path, isolation_level=None)
    other_connection.execute("BEGIN IMMEDIATE")
    lock_wait_label = annotator.window.page.save_status_bar.lock_wait_label

    def release_lock_if_notice_is_visible():
        if lock_wait_label.isVisible():
            other_connection.close()

    monkeypatch.setattr(lock_wait_label, "repaint", release_lock_if_notice_is_visible)
    annotator.press_keys("1")
    assert annotator.read_saved_senses(1) == ["money"]
    assert not lock_wait_label.isVisible()


def test_backups_are_created_on_open_work_and_close_and_can_be_restored(user, project, monkeypatch):
    monkeypatch.setattr(save_status, "FIRST_BACKUP_DELAY_SECONDS", 0)
    user.launch_app(project.path)
    user.press_keys("1")
    user.window.page.save_status_bar.backup_timer.timeout.emit()
    user.wait_until_idle()
    user.press_keys("2")
    user.quit_app()
    wait_for_closing_backup()
    assert [backup.occasion for backup in project.backups()] == ["close", "work", "open"]

    project.close()
    user.launch_app(project.path)
    user.trigger_menu_action("Restore…")
    user.press_keys("Down")
    user.click_widget("Restore")
    assert "before restoring" in user.answer_message_box()
    assert user.read_saved_senses(2) == ["money", ""]
    [replaced_path] = project.path.parent.glob("* before restoring *")
    with Project(replaced_path) as replaced_project:
        assert replaced_project.sheet("bank.n", "Tutorial").tagged_count == 2


def test_corrupt_file_offers_latest_good_backup(user, project):
    truncated_size = 9000
    project.tag(list_line_ids(project)[0], "river", "Tutorial")
    backup = project.back_up()
    project.close()
    project.path.write_bytes(project.path.read_bytes()[:truncated_size])

    user.launch_app()
    run_with_error_dialog(user.window, lambda: user.window.open_path(project.path))
    user.wait_until_idle()
    assert project.path.stat().st_size == truncated_size
    assert backup.when in user.answer_message_box("Restore that backup")
    user.answer_message_box()
    assert user.read_saved_senses(2) == ["river", ""]


def test_check_command_detects_corruption_and_offers_backup(annotator, project):
    annotator.trigger_menu_action("Check the file")
    assert "is sound" in annotator.answer_message_box()
    project.back_up()
    corrupt_table(project.path, "lexicon")
    annotator.trigger_menu_action("Check the file")
    assert "latest good backup" in annotator.answer_message_box()


def test_views_open_without_index_and_corpus_view_locates_it(user, project, tmp_path):
    original_index_path = project.path.with_suffix(".index")
    project.attach(original_index_path)
    moved_index_path = original_index_path.rename(tmp_path / "moved.index")
    user.launch_app(project.path)
    user.press_keys("1")
    for menu_text in ("Sample", "Review", "Analyse", "Export", "Score", "Corpus"):
        user.trigger_menu_action(menu_text)
        assert user.active_window is user.window
    assert is_missing_index_reported(user)

    user.click_widget("Locate the corpus…")
    user.type_text(str(moved_index_path))
    user.click_widget("Use this")
    assert user.active_window is user.window
    assert not is_missing_index_reported(user)
    assert project.corpus().path.resolve() == moved_index_path
    assert user.read_saved_senses(1) == ["money"]
