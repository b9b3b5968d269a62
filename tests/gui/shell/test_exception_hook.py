"""Reporting an uncaught exception."""

import sys

import pytest

import sensetag
from sensetag.files.app_paths import get_data_directory
from sensetag.gui.shell import exception_hook


def raise_key_error(*_):
    raise KeyError("<b>odd")


@pytest.mark.qt_no_exception_capture
def test_exception_hook_shows_message_logs_error_and_preserves_tags(annotator, project, monkeypatch):
    # Registers the current hook for restoration at teardown.
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    exception_hook.install_exception_hook(annotator.window)
    annotator.press_keys("1")
    with monkeypatch.context() as patch:
        patch.setattr("sensetag.store.tables.history_table.push_undo_step", raise_key_error)
        annotator.press_keys("2", "Return")

    log_path = get_data_directory() / "errors.log"
    assert str(log_path) in annotator.answer_message_box()
    assert "KeyError: '<b>odd'" in log_path.read_text("utf-8")
    assert annotator.tag_view.desk.sheet.tagged_count == 1
    annotator.press_keys("3")
    assert annotator.read_saved_senses(3) == ["money", "store", ""]
    assert sensetag.check(project.path) == []
