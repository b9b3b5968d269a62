"""The dialog that maps a frequency list's suffixes to word classes."""

from PySide6.QtCore import Qt

from sensetag.gui.setup.word_class_dialog import WordClassDialog
from tests.gui.widget_actions import toggle_checkbox


def test_wizard_asks_for_unknown_lempos_suffixes(user, qtbot, write, tmp_path):
    user.launch_app().press_keys("Ctrl+N")
    wizard = user.active_window
    user.fill_field(wizard.corpus_form.files_field, write("f.csv", "Item,Frequency\nmiza-s,900\npisati-g,400\n"))
    toggle_checkbox(user, wizard.corpus_form.frequency_list_checkbox)
    user.fill_field(wizard.file_field, tmp_path / "p")
    user.click_widget("Next")
    dialog = user.active_window
    assert isinstance(dialog, WordClassDialog)
    assert not dialog.submit_button.isEnabled()
    qtbot.keyClick(dialog.combo_by_label["s"], Qt.Key.Key_N)
    qtbot.keyClick(dialog.combo_by_label["g"], Qt.Key.Key_V)
    for button_text in ("Use these", "Skip", "Draw the sample"):
        user.click_widget(button_text)
    assert user.window.page.project.get_lemma_states() == {"miza.n": "drawn", "pisati.v": "drawn"}
