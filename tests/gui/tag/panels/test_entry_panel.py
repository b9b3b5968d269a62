"""Add a sense and edit the guidelines from the desk."""


def test_add_sense_requires_gloss_and_assigns_next_key(annotator):
    annotator.press_keys("Ctrl+M", "Return")
    assert annotator.active_window.error_label.text() == "Say what the sense means."
    annotator.type_text("a <b>tilt")
    annotator.press_keys("Return", "6")
    assert annotator.read_saved_senses(1) == [annotator.tag_view.desk.sheet.senses[5].id]


def test_guidelines_are_saved_and_shown_as_plain_text(annotator):
    annotator.click_widget("Guidelines…")
    annotator.type_text("Canals <i>count as rivers.")
    annotator.click_widget("Save")
    annotator.restart_app()
    label = annotator.tag_view.entry_panel.guidelines_label
    assert label.text() == "Canals <i>count as rivers."
    assert label.isVisible()
