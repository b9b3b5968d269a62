"""Seeded random key, wheel and mouse events. The frame buffer before each event is compared with the file after it."""

from collections import Counter
from functools import partial
from itertools import pairwise, product
from random import Random

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from sensetag import CHECKER, Project
from tests.gui.tag.frame_oracle import FrameOracle
from tests.support.nltk_packages import build_line_table

LEMMAS = ("bank.n", "crane.n")
SENSE_BY_KEY = {"1": "s1", "2": "s2", "3": "s3", "U": "U"}
CUE_WORDS = {"s1": "loan cash rate", "s2": "river mud reed", "s3": "blood data seed"}
LINE_COUNT = 40
STEP_COUNT = 160
NAVIGATION_KEYS = ("Down", "Up", "PgDown", "PgUp", "Home", "End", ".", "Shift+Down", "Shift+PgDown", "Ctrl+A", "Ctrl+G")
LAYOUT_KEYS = ("Space", "Ctrl+=", "Ctrl+-", "Right", "Ctrl+Down", "Ctrl+P", "Esc")


def create_project(project, write, desk_name):
    """Three annotators disagree on every line for adjudication, and agree for the spot check."""
    random = Random(0)
    entries = [f"{lemma},{sense},{CUE_WORDS[sense]}" for lemma, sense in product(LEMMAS, CUE_WORDS)]
    project.attach(inventory=write("d.csv", "\n".join(["lemma,id,gloss", *entries])))
    rows = []
    for lemma in LEMMAS:
        for index in range(LINE_COUNT):
            sense, other_sense = random.sample(list(CUE_WORDS), 2)
            text = f"w{index} {random.choice(CUE_WORDS[sense].split())},{lemma[:-2]},near v{index % 7}"
            votes = {"Bo": sense, "Cy": sense, "Di": other_sense if desk_name == "adjudication" else sense}
            rows += [f"{lemma},{lemma}{index},{text},{name},{vote}" for name, vote in votes.items()]
    project.import_files(write("l.csv", build_line_table(*rows)))
    project.sign_in_annotator("Ann")
    if desk_name == "spot check":
        project.draw_spot_check(2 * LINE_COUNT)
    elif desk_name != "adjudication":
        project.sheet(LEMMAS[0], "Ann").add_rule('@[] "near" "v1"', "s3")


def open_desk(user, desk_name):
    if desk_name in ("list", "page"):
        if desk_name == "page":
            user.press_keys("Ctrl+P")
        return user.tag_view
    user.press_keys("Ctrl+4")
    review = user.get_view("Review")
    page = review.ruling if desk_name == "adjudication" else review.check
    review.show_page(page)
    user.wait_until_idle()
    return page


def read_stored_senses(project, desk_name):
    """Return the senses that the desk named `desk_name` has stored, by line id."""
    annotator = CHECKER if desk_name == "spot check" else "Ann"
    senses_by_line_id = {}
    for lemma in LEMMAS:
        sheet = project.disputes(lemma) if desk_name == "adjudication" else project.sheet(lemma, annotator)
        for line in sheet.lines:
            senses_by_line_id[line.id] = sheet.get_tag(line).senses
    return senses_by_line_id


class RandomSession:
    """Sends random events to a desk, and checks each stored change against the frame that preceded it."""

    def __init__(self, user, desk_view, oracle, read_senses, seed):
        self.user = user
        self.view = desk_view.lines
        self.oracle = oracle
        self.read_senses = read_senses
        self.random = Random(seed)
        self.stored_senses = read_senses()
        self.is_frame_current = True
        self.counts = Counter()

    def send_key(self, name):
        combination = QKeySequence(name)[0]
        QTest.keyClick(self.view, combination.key(), combination.keyboardModifiers())

    def read_frame(self):
        return self.oracle.read_frame(self.view)

    def read_changes(self):
        """Return (old senses, new senses) by line id, since the previous call."""
        previous_senses = self.stored_senses
        self.stored_senses = self.read_senses()
        changes = {}
        for line_id, senses in self.stored_senses.items():
            if senses != previous_senses[line_id]:
                changes[line_id] = (previous_senses[line_id], senses)
        return changes

    def repaint_frame(self):
        self.user.wait_until_idle()
        QApplication.processEvents()
        self.is_frame_current = True
        frame = self.read_frame()
        for upper, lower in pairwise(frame):
            assert (lower.call.row_index, lower.top) == (upper.call.row_index + 1, upper.top + upper.height)
        assert all(row.is_whole for row in frame[1:-1])
        return frame

    def press_edit_key(self):
        key = self.random.choice([*SENSE_BY_KEY, "Return", "Return", "Return", "Del", "+", "Ctrl+Return"])
        whole_rows = {row.call.line_id: row.call for row in self.read_frame() if row.is_whole}
        selected_ids = {line_id for line_id, call in whole_rows.items() if call.is_selected}
        self.send_key(key)
        if key == "+":
            self.send_key("2")
            if self.view.pending_prefix:
                # The prefix of a rejected sequence would apply to the next key.
                self.send_key("Esc")
        changes = self.read_changes()
        if box := QApplication.activeModalWidget():
            assert not changes
            self.answer_question(box)
            return
        assert changes.keys() <= whole_rows.keys()
        for line_id, (old_senses, new_senses) in changes.items():
            assert len(changes) == 1 or not old_senses
            if key.endswith("Return"):
                assert (old_senses, new_senses) == ((), (SENSE_BY_KEY[whole_rows[line_id].proposed_key],))
            elif key != "+":
                assert new_senses == (() if key == "Del" else (SENSE_BY_KEY[key],))
        if self.is_frame_current and key in SENSE_BY_KEY:
            assert changes.keys() <= selected_ids
            for line_id in selected_ids - changes.keys():
                assert self.stored_senses[line_id] == (SENSE_BY_KEY[key],)
        self.counts["stored"] += len(changes)
        if changes and key in SENSE_BY_KEY and self.random.random() < 0.3:
            assert all(row.is_whole for row in self.repaint_frame() if row.call.is_selected)
        else:
            self.is_frame_current = False

    def answer_question(self, box):
        assert isinstance(box, QMessageBox)
        text = box.text()
        for key in (Qt.Key.Key_Return, Qt.Key.Key_Space, Qt.Key.Key_R, Qt.Key.Key_1):
            QTest.keyClick(box.focusWidget() or box, key)
        assert box.isVisible()
        label = self.random.choice(sorted(button.text() for button in box.buttons()))
        self.user.wait_until_idle()
        self.user.answer_message_box(label)
        changes = self.read_changes()
        overwritten_count = sum(bool(old_senses) for old_senses, _ in changes.values())
        if label.startswith(("Replace", "Change")) or overwritten_count:
            assert not label.startswith(("Only", "Accept", "Tag"))
            assert f"change {overwritten_count} existing" in text
        assert label != "Cancel" or not changes
        self.counts["asked"] += 1
        self.repaint_frame()

    def turn_wheel(self):
        viewport = self.view.viewport()
        position = QPointF(viewport.rect().center())
        angle = QPoint(0, 120 * self.random.choice((-20, -3, -1, 1, 3)))
        buttons = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
        event = QWheelEvent(position, position, QPoint(), angle, *buttons, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(viewport, event)
        self.is_frame_current = False

    def click_row(self):
        if frame := self.repaint_frame():
            row = self.random.choice([frame[0], frame[-1], *frame])
            position = QPoint(20, row.top + self.random.randrange(row.height))
            QTest.mouseClick(self.view.viewport(), Qt.MouseButton.LeftButton, pos=position)
            selected_rows = [
                (other.call.line_id, other.is_whole) for other in self.repaint_frame() if other.call.is_selected
            ]
            assert selected_rows == [(row.call.line_id, True)]

    def press_navigation_key(self):
        self.send_key(self.random.choice(NAVIGATION_KEYS))
        self.is_frame_current = False

    def change_layout(self):
        if self.random.random() < 0.3:
            self.user.window.resize(1366, self.random.randrange(560, 790))
        else:
            self.send_key(self.random.choice(LAYOUT_KEYS))
        self.repaint_frame()

    def wait_for_relearning(self):
        QApplication.processEvents()
        self.view.viewport().repaint()
        before = {row.call.line_id: row.call.proposed_key for row in self.read_frame()}
        is_waiting_for_page = not self.view.selectionModel().hasSelection()
        for row in self.repaint_frame():
            if before.get(row.call.line_id) and not is_waiting_for_page:
                assert row.call.proposed_key == before[row.call.line_id]

    def press_undo_key(self):
        self.send_key("Ctrl+Z")
        self.read_changes()
        self.repaint_frame()

    def run_steps(self):
        weights = {
            self.press_edit_key: 10,
            self.press_navigation_key: 4,
            self.turn_wheel: 2,
            self.click_row: 2,
            self.change_layout: 2,
            self.wait_for_relearning: 3,
            self.press_undo_key: 1,
        }
        for step in self.random.choices(list(weights), list(weights.values()), k=STEP_COUNT):
            step()
        assert not self.read_changes()


@pytest.mark.usefixtures("restore_text_size")
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("desk_name", ["list", "page", "adjudication", "spot check"])
def test_random_events_store_only_what_was_painted(user, blank, write, monkeypatch, desk_name, seed):
    create_project(blank, write, desk_name)
    oracle = FrameOracle(monkeypatch)
    desk_view = open_desk(user.launch_app(blank.path), desk_name)
    with Project(blank.path) as project:
        read_senses = partial(read_stored_senses, project, desk_name)
        session = RandomSession(user, desk_view, oracle, read_senses, f"{desk_name} {seed}")
        session.run_steps()
    assert session.counts["stored"] >= 10
    assert session.counts["asked"] >= 1
