"""The Context, Sketch, Offered and Plot tabs."""


def test_space_expands_context_pane(annotator):
    pane = annotator.tag_view.tool_tabs.context_pane
    initial_height = pane.height()
    annotator.press_keys("Space")
    assert pane.height() > initial_height
    assert annotator.tag_view.lines.current_line.text in pane.toPlainText()


def test_sketch_previews_pattern_and_sense_key_saves_rule(annotator):
    annotator.press_keys("Ctrl+K", "Left")
    entry = annotator.tag_view.tool_tabs.sketch_panel.tables["nearby words"].selected_record
    assert entry.word == "river"
    assert len(annotator.tag_view.lines.displayed_lines) == entry.lines
    annotator.press_keys("2", "Ctrl+Return")
    assert annotator.read_saved_senses(45).count("river") == entry.lines


def test_enter_saves_offered_rule(user, project, qtbot):
    sheet = project.sheet("interest.n", "Tutorial")
    sheet.tag(sheet.matches('@[] "in"')[1:], ["attention"])
    sheet.tag(sheet.matches('@[] [lemma="rate"]'), ["money"])
    user.launch_app(project.path)
    user.click_row(user.tag_view.lemma_list.table, 7)
    qtbot.waitUntil(lambda: bool(user.tag_view.tool_tabs.offers_panel.table.records))
    user.press_keys("Ctrl+J", "Return")
    assert [rule.sense for rule in user.tag_view.desk.sheet.rules] == ["money", "attention"]


def test_plot_updates_after_tagging(annotator, qtbot):
    tool_tabs = annotator.tag_view.tool_tabs
    tab_bar = tool_tabs.tabBar()
    annotator.click_widget(tab_bar, tab_bar.tabRect(tab_bar.count() - 1).center())

    def get_plotted_proportions():
        _, proportions = tool_tabs.live_plot.plot.get_lemma_coordinates("bank.n")
        return list(proportions)

    assert get_plotted_proportions() == []
    annotator.type_text("1112")
    qtbot.waitUntil(lambda: get_plotted_proportions() == [0.75])
