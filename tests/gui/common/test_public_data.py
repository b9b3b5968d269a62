"""The prompt for missing public data, as the SemCor study triggers it."""

from PySide6.QtWidgets import QFileDialog

from sensetag.gui.common.command_names import CommandName
from sensetag.gui.shell.views import ViewName
from tests.support.nltk_packages import build_nltk_packages, serve_nltk_data


def open_study(user):
    user.launch_app()
    user.click_widget(user.window.welcome_page.cards[CommandName.OPEN_STUDY])


def test_data_prompt_reports_failed_download_and_allows_retry(user, no_public_data, monkeypatch):
    open_study(user)
    with serve_nltk_data(monkeypatch, truncated=True):
        user.click_widget("Download")
    assert "choose the folder" in user.active_window.error_label.text()

    with serve_nltk_data(monkeypatch):
        user.click_widget("Download")
    user.wait_until_idle()
    fit_page = user.get_view(ViewName.ANALYSE).fit_page
    assert [point.lemma for point in fit_page.table.records] == ["quay.n"]
    user.click_row(fit_page.table, 0)
    user.press_keys("Return")
    user.click_widget("SemCor")
    assert user.tag_view.toolbar.count_label.text() == "12 of 12 tagged"


def test_data_prompt_copies_packages_from_directory(user, no_public_data, monkeypatch, write, tmp_path):
    for package_name, content in build_nltk_packages().items():
        write(f"packages/{package_name}.zip", content)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "packages"))
    open_study(user)
    user.click_widget("Choose a folder…")
    assert user.window.windowTitle().startswith("SemCor study")
