"""Display and accept suggestions, in the list and in page mode."""

from PySide6.QtWidgets import QAbstractItemView

from sensetag.gui.tag import line_list
from tests.gui.tag.helpers import get_proposals


def test_relearning_changes_only_off_screen_suggestions(annotator):
    old_proposals = get_proposals(annotator)
    assert "% sure" in annotator.tag_view.hint_label.text()
    annotator.press_keys("5")
    new_proposals = get_proposals(annotator)
    stop_index = annotator.tag_view.lines.get_visible_rows().stop
    assert new_proposals[1:stop_index] == old_proposals[1:stop_index]
    assert new_proposals[stop_index:] != old_proposals[stop_index:]
    annotator.press_keys("Return")
    tag = annotator.read_saved_tags()[1]
    assert tag.senses == (old_proposals[1].sense,)
    assert tag.origin == "suggestion"


def test_undo_restores_previous_suggestions(annotator):
    list_proposals = get_proposals(annotator)
    annotator.press_keys("5", "Ctrl+Z")
    assert get_proposals(annotator) == list_proposals
    annotator.press_keys("Ctrl+P")
    page_proposals = get_proposals(annotator)
    annotator.press_keys("End", "5", "Return", "Ctrl+Z", "Ctrl+Z")
    assert get_proposals(annotator) == page_proposals


def test_page_accept_keeps_correction_and_undo_restores_page(annotator):
    annotator.press_keys("Ctrl+P")
    lines = annotator.tag_view.lines
    page = list(lines.displayed_lines)
    expected_senses = [(proposal.sense,) if proposal else () for proposal in get_proposals(annotator)]
    assert page == lines.viewport_lines

    annotator.press_keys("End", "5")
    expected_senses[-1] = ("row",)
    assert list(lines.displayed_lines) == page

    annotator.press_keys("Return")
    sheet = annotator.tag_view.desk.sheet
    assert [sheet.get_tag(line).senses for line in page] == expected_senses
    assert not any(sheet.get_tag(line).senses for line in lines.displayed_lines)

    annotator.press_keys("Ctrl+Z")
    assert list(lines.displayed_lines) == page
    assert sheet.tagged_count == 1
    annotator.restart_app()
    assert annotator.tag_view.desk.is_showing_page


def test_page_mode_finishes_lemma_and_opens_next(annotator):
    view = annotator.tag_view
    annotator.press_keys("Ctrl+P")
    for _ in range(20):
        if not view.lines.displayed_lines:
            break
        can_accept = get_proposals(annotator)[0] or annotator.read_saved_senses(1)[0]
        annotator.press_keys("Return" if can_accept else "1")
    assert "bank.n is finished" in view.hint_label.text()
    annotator.press_keys("Return")
    assert view.desk.sheet.lemma == "crane.n"
    assert view.lines.displayed_lines


def test_enter_accepts_only_visible_proposals(annotator):
    lines = annotator.tag_view.lines
    desk = annotator.tag_view.desk
    visible_proposals = get_proposals(annotator)[: lines.visible_row_count]
    proposal_count = sum(map(bool, visible_proposals))
    annotator.press_keys("Ctrl+A", "Return")
    assert "45 lines" in annotator.answer_message_box(f"Accept the {proposal_count} on screen")
    assert 0 < desk.sheet.tagged_count <= lines.visible_row_count < 45

    annotator.press_keys("Ctrl+Z", "Ctrl+P", "Space")
    assert lines.visible_row_count < len(lines.displayed_lines)
    annotator.press_keys("Return")
    assert 0 < desk.sheet.tagged_count <= lines.visible_row_count


def test_type_ahead_enter_does_not_accept_new_page(annotator, monkeypatch):
    monkeypatch.setattr(line_list, "TYPE_AHEAD_SECONDS", 60)
    annotator.press_keys("Ctrl+P", "Return")
    assert annotator.tag_view.desk.sheet.tagged_count == 0


def test_proposal_dialog_shows_anchoring_and_disables_proposals(annotator):
    annotator.press_keys("Return", "Return")
    annotator.trigger_menu_action("Switch off, hide, check anchoring…")
    statistics = annotator.active_window.findChild(QAbstractItemView).records[0]
    assert statistics.annotator is None
    assert statistics.shown == 2
    assert statistics.shown_agreement == 1.0
    annotator.press_keys("Space")
    annotator.click_widget("Save")
    assert not any(get_proposals(annotator))
    annotator.press_keys("Ctrl+P")
    assert "switched proposals off" in annotator.answer_message_box()


def test_desk_reloads_changes_made_by_command_line(annotator, cli, qtbot):
    page = annotator.window.page
    line = annotator.tag_view.lines.displayed_lines[1]
    page.file_poll_timer.stop()
    cli("proposals", page.project.path, "--off")
    cli("tag", page.project.path, line.id, "row", "--annotator", "Tutorial")
    annotator.press_keys("Return")
    assert "switched proposals off" in annotator.answer_message_box()
    page.file_poll_timer.start(10)
    qtbot.waitUntil(lambda: annotator.tag_view.desk.sheet.tagged_count == 1)
    page.file_poll_timer.stop()
    assert not any(get_proposals(annotator))


def test_undo_restores_a_dismissed_proposal_before_the_previous_page(annotator):
    sheet = annotator.tag_view.desk.sheet
    annotator.press_keys("Ctrl+P", "Return")
    tagged_count = sheet.tagged_count
    proposals = get_proposals(annotator)
    assert all(proposals[-3:])
    annotator.press_keys("End", "Del", "Up", "Del", "Up", "5", "Ctrl+Z")
    assert get_proposals(annotator) == [*proposals[:-2], None, None]
    annotator.press_keys("Ctrl+Z")
    assert get_proposals(annotator) == [*proposals[:-1], None]
    annotator.press_keys("Ctrl+Z", "Ctrl+Shift+Z")
    assert get_proposals(annotator) == [*proposals[:-1], None]
    annotator.press_keys("Return", "Ctrl+Z", "Ctrl+Z")
    assert get_proposals(annotator) == proposals
    assert sheet.tagged_count == tagged_count
    annotator.press_keys("Ctrl+Z")
    assert sheet.tagged_count == 0
