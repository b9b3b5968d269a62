"""The window reports a refused output, and the project at that path is unchanged."""

import shutil

from sensetag.gui.charts import chart_panel


def test_saving_plot_over_project_shows_refusal(user, project, tmp_path, monkeypatch):
    output_path = shutil.copy(project.path, tmp_path / "plot.png")
    content = output_path.read_bytes()
    monkeypatch.setattr(chart_panel, "choose_save_path", lambda *_: output_path)
    user.launch_app(project.path)
    user.click_widget("Analyse")
    user.click_widget("Save…")
    assert "is a sensetag project or pack" in user.answer_message_box()
    assert output_path.read_bytes() == content
