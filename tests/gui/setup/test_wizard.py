"""The new-project wizard."""

from tests.gui.widget_actions import toggle_checkbox


def test_wizard_draws_sample_from_frequency_list(user, write, tmp_path):
    user.launch_app().press_keys("Ctrl+N")
    wizard = user.active_window
    user.fill_field(wizard.corpus_form.files_field, write("f.csv", "lemma,frequency\nhus,900\nbil,400\n"))
    toggle_checkbox(user, wizard.corpus_form.frequency_list_checkbox)
    user.fill_field(wizard.file_field, tmp_path / "p")
    for button_text in ("Next", "Skip", "Draw the sample"):
        user.click_widget(button_text)
    assert user.window.page.project.get_lemma_states() == {"hus": "drawn", "bil": "drawn"}
