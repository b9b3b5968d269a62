"""Map pointer positions to words, and draft rules or sort by clicking them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.tag.helpers import get_proposals
from tests.support.nltk_packages import build_line_table


def get_token_centre(lines, row_index, token_index):
    return lines.get_token_rects(row_index, [token_index])[0].center()


def get_context_word_centre(lines, row_index, keyword_offset):
    token_index = lines.displayed_lines[row_index].start + keyword_offset
    return get_token_centre(lines, row_index, token_index)


def find_token_indexes(lines, positions):
    hits = map(lines.find_token_at, positions)
    return [token_index for _, token_index in hits]


def launch_with_line(user, project, write, csv_row):
    project.import_files(write("lines.csv", build_line_table(csv_row)))
    project.sign_in_annotator("Ann")
    user.launch_app(project.path)


def test_word_clicks_draft_rule_and_sense_key_saves_it(annotator):
    lines = annotator.tag_view.lines
    panel = annotator.tag_view.tool_tabs.rules_panel
    right_contexts = [line.words[line.stop : line.stop + 2] for line in lines.displayed_lines]
    row_index = right_contexts.index(["of", "the"])
    QTest.mouseDClick(lines.viewport(), Qt.MouseButton.LeftButton, pos=get_context_word_centre(lines, row_index, 1))
    assert panel.status_label.text() == "followed by “of”"
    assert panel.pattern_field.text() == '@[] [lemma="of"%c]'

    annotator.click_widget(lines.viewport(), get_context_word_centre(lines, 0, -1))
    assert panel.status_label.text().startswith("preceded by")

    annotator.click_widget(lines.viewport(), get_context_word_centre(lines, 0, -1))
    annotator.press_keys("2")
    [report] = panel.table.records
    assert report.description == "followed by “of”"
    assert report.rule.sense == "river"
    assert {proposal.origin for proposal in get_proposals(annotator)} == {"rule"}

    annotator.press_keys("Ctrl+Return")
    assert annotator.tag_view.tool_tabs.context_pane.isVisible()


def test_word_menu_sorts_on_clicked_offset(annotator):
    lines = annotator.tag_view.lines
    position = get_context_word_centre(lines, 1, 4)
    QApplication.sendEvent(lines.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, position, position))
    menu = QApplication.activePopupWidget()
    actions = menu.actions()
    assert "within 5 words" in actions[0].text()
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(actions[-1]).center())
    assert annotator.tag_view.desk.order == "R4:pos"


def test_token_positions_are_correct_after_astral_and_combining_characters(user, blank, write):
    launch_with_line(user, blank, write, "bank.n,1,😀😀 e\u0301 <i>x</i>,bank,shut,Ann,1")
    lines = user.tag_view.lines
    [line] = lines.displayed_lines
    token_indexes = list(range(len(line.words)))
    positions = [get_token_centre(lines, 0, index) for index in token_indexes]
    assert find_token_indexes(lines, positions) == token_indexes
    assert "<i>x</i> bank" in user.tag_view.tool_tabs.context_pane.toPlainText()


def test_token_positions_are_mirrored_for_right_to_left_text(user, blank, write):
    launch_with_line(user, blank, write, "עין,1,ראיתי את,עין,המים הקרים,Ann,1")
    lines = user.tag_view.lines
    positions = [get_token_centre(lines, 0, index) for index in range(5)]
    x_coordinates = [position.x() for position in positions]
    assert x_coordinates == sorted(x_coordinates, reverse=True)
    assert find_token_indexes(lines, positions) == list(range(5))
