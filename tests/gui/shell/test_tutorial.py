"""Opening and restarting the tutorial."""

from sensetag.gui.common.command_names import CommandName
from tests.support import windows_rules


def test_tutorial_opens_without_public_data_and_credits_its_author(user, no_public_data):
    user.launch_app()
    user.click_widget(user.window.welcome_page.cards[CommandName.OPEN_TUTORIAL])
    project = user.window.page.project
    assert "model-written and model-labelled" in project.info().about
    assert {row.tagged / row.lines for row in project.status()} == {0, 1}
    assert len({row.cell for row in project.status()}) >= 6

    user.press_keys("1")
    user.trigger_menu_action("Restart the tutorial…")
    user.answer_message_box("Restart")
    assert user.read_saved_senses(1) == [""]


def test_tutorial_restarts_under_windows_file_locks_after_corpus_search(user):
    with windows_rules.enforce_windows_file_locks():
        user.launch_app()
        user.window.open_tutorial(fresh=True)
        user.wait_until_idle()
        user.press_keys("1")
        user.click_widget("Corpus")
        user.type_text("bank")
        user.press_keys("Return")
        user.click_widget("Sample")
        user.trigger_menu_action("Restart the tutorial…")
        user.answer_message_box("Restart")
        assert user.active_window is user.window, user.active_window.text()
        assert user.read_saved_senses(1) == [""]
