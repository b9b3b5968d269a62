"""A project's language in the window."""

from sensetag import Project
from tests.language.test_projects import CZECH_WORDS, write_conllu


def import_lines(tmp_path, write, rows):
    with Project.new(tmp_path / "p.sensetag") as project:
        project.import_files(write("lines.csv", "\n".join(["lemma,left,keyword,right", *rows])))
        project.sign_in_annotator("Ann")
    return project.path


def test_language_dialog_reorders_lemmas_and_rejects_unknown_name(user, write, tmp_path):
    user.launch_app(import_lines(tmp_path, write, [f"{word},ta,{word},je" for word in CZECH_WORDS]))
    assert list(user.tag_view.lemma_list.table.records) != CZECH_WORDS
    user.trigger_menu_action("Set the language…")
    dialog = user.active_window
    user.type_text("Czeck")
    user.press_keys("Return")
    assert "not a language" in dialog.error_label.text()
    user.fill_field(dialog.fields["Language"], "Czech")
    user.press_keys("Return")
    assert list(user.tag_view.lemma_list.table.records) == CZECH_WORDS
    assert user.window.page.project.language == "cs"


def test_desk_direction_follows_sentence_with_latin_keyword(user, write, tmp_path):
    user.launch_app(import_lines(tmp_path, write, ["mail.n,שלחתי לך,mail,ארוך מאוד"]))
    assert user.tag_view.lines.is_right_to_left


def test_desk_direction_follows_sentence_with_hebrew_keyword(user, write, tmp_path):
    user.launch_app(import_lines(tmp_path, write, ["שלום,The word,שלום,means peace"]))
    assert not user.tag_view.lines.is_right_to_left


def test_wizard_sets_language_and_warns_of_dictionary_that_does_not_fit(user, write, tmp_path):
    user.launch_app().press_keys("Ctrl+N")
    wizard = user.active_window
    user.fill_field(wizard.corpus_form.files_field, write_conllu(tmp_path / "c.conllu", ["дом/дом/NOUN"]))
    user.fill_field(wizard.corpus_form.language_field, "Russian")
    user.fill_field(wizard.file_field, tmp_path / "p")
    user.click_widget("Next")
    user.fill_field(wizard.dictionary_form.file_field, write("d.csv", "lemma,gloss\ndom.n,house\n"))
    user.click_widget("Next")
    assert wizard.project.language == "ru"
    assert wizard.coverage_label.isVisible()
    assert "Cyrillic" in wizard.coverage_label.text()
    user.click_widget("Finish later")
