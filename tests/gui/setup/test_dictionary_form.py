"""The dictionary form."""

import wn
from PySide6.QtCore import Qt

from sensetag.gui.setup.dictionary_form import DictionaryForm
from sensetag.progress import ignore_progress
from tests.inventory.test_lmf_elements import BASE, EXTENSION, build_resource
from tests.support.sample_wordnet import LMF


def show_form(qtbot):
    form = DictionaryForm()
    qtbot.addWidget(form)
    form.show()
    return form


def test_form_lists_wordnets_in_file(qtbot, write, blank):
    form = show_form(qtbot)
    qtbot.keyClicks(form.file_field, str(write("port.xml", LMF)))
    qtbot.waitUntil(form.file_wordnet_combo.isVisible)
    qtbot.keyClick(form.file_wordnet_combo, Qt.Key.Key_Down)
    attach_dictionary = form.build_attach_task()
    assert attach_dictionary(blank, ignore_progress).messages == ["Havn 1 (da): 1 lemma, 1 sense."]


def test_form_lists_installed_wordnets(qtbot, write, blank, tmp_path, monkeypatch):
    monkeypatch.setattr(wn.config, "data_directory", tmp_path / "wn")
    wn.add(write("port.xml", LMF), progress_handler=None)
    form = show_form(qtbot)
    qtbot.waitUntil(form.installed_wordnet_radio.isEnabled)
    qtbot.keyClick(form.installed_wordnet_combo, Qt.Key.Key_Down)
    attach_dictionary = form.build_attach_task()
    attach_dictionary(blank, ignore_progress)
    assert blank.info().dictionary.wordnet == "wn:havn:1"


def test_form_accepts_typing_of_unknown_home_directory(qtbot):
    form = show_form(qtbot)
    with qtbot.captureExceptions() as exceptions:
        qtbot.keyClicks(form.file_field, "~no-such-user")
    assert exceptions == []
    assert form.custom_file_radio.isChecked()


def test_form_offers_wordnet_with_its_extensions_first(qtbot, write, blank):
    form = show_form(qtbot)
    qtbot.keyClicks(form.file_field, str(write("both.xml", build_resource(BASE, EXTENSION))))
    qtbot.waitUntil(form.file_wordnet_combo.isVisible)
    assert form.file_wordnet_combo.currentText() == "L 1 (en) with its extensions"
    form.build_attach_task()(blank, ignore_progress)
    assert [sense.id for sense in blank.senses("smtp.n")] == ["x-1"]
